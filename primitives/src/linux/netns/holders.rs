//! What keeps a network namespace alive: a thread in it, a mount of it, or an open descriptor.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;

use super::OpenNetns;
use crate::Result;
use crate::error::{Doing, unless_gone};
use crate::linux::{host, mounts, process};

pub struct Holder {
    pub inode: u64,
    /// For people.
    pub place: String,
    way: Way,
}

enum Way {
    /// A link in `/proc`.
    Link(PathBuf),
    /// A mount point, as this process sees it.
    Mount(u32, PathBuf),
}

impl Holder {
    /// `None` if it has let go since.
    pub fn open(&self) -> Result<Option<OpenNetns>> {
        // The descriptor may be of a pipe by now, whose open must not wait.
        let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
        let file = match &self.way {
            Way::Link(link) => {
                rustix::fs::open(link, flags, rustix::fs::Mode::empty()).map_err(Into::into)
            }
            Way::Mount(pid, point) => {
                host::open_root_of(*pid).and_then(|root| host::open_in(root, point, flags))
            }
        };
        let opened = OpenNetns::from(file.map(File::from));
        let opened = opened.doing(format_args!("open the network of {}", self.place))?;
        Ok(opened.filter(|opened| opened.inode == self.inode))
    }
}

/// The inode in a name such as `net:[4026531840]`.
fn inode_in(name: &Path) -> Option<u64> {
    name.to_str()?
        .strip_prefix("net:[")?
        .strip_suffix(']')?
        .parse()
        .ok()
}

/// A process may exit at any moment, and a security module may hide one. Any other failure, such
/// as a lack of descriptors, must not pass for "nothing there".
fn if_visible<T>(result: io::Result<T>) -> Result<Option<T>> {
    match result {
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::PermissionDenied | ErrorKind::InvalidInput
            ) =>
        {
            Ok(None)
        }
        result => unless_gone(result).doing("look for network namespaces"),
    }
}

fn through_link(pid: u32, link: PathBuf) -> Result<Option<Holder>> {
    let inode = if_visible(link.read_link())?.and_then(|name| inode_in(&name));
    Ok(inode.map(|inode| Holder {
        inode,
        place: format!("PID {pid}"),
        way: Way::Link(link),
    }))
}

fn entries(folder: String) -> Result<impl Iterator<Item = PathBuf>> {
    let entries = if_visible(std::fs::read_dir(folder))?;
    Ok(entries
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path()))
}

pub fn processes() -> Result<Vec<Holder>> {
    let mut holders = Vec::new();
    for pid in process::all_pids()? {
        holders.extend(through_link(pid, format!("/proc/{pid}/ns/net").into())?);
    }
    Ok(holders)
}

pub fn all() -> Result<Vec<Holder>> {
    let mut holders = processes()?;
    let mut mount_namespaces = BTreeSet::new();
    for pid in process::all_pids()? {
        // This process enters namespaces for a moment, and holds none.
        if pid == std::process::id() {
            continue;
        }
        let Some(mount_namespace) = if_visible(std::fs::read_link(format!("/proc/{pid}/ns/mnt")))?
        else {
            continue;
        };
        if mount_namespaces.insert(mount_namespace) {
            let table = if_visible(std::fs::read(format!("/proc/{pid}/mountinfo")))?;
            for mount in mounts::parse(&table.unwrap_or_default()) {
                let Some(inode) = inode_in(&mount.root) else {
                    continue;
                };
                let place = mount.point.display().to_string();
                holders.push(Holder {
                    inode,
                    place,
                    way: Way::Mount(pid, mount.point),
                });
            }
        }
        for thread in entries(format!("/proc/{pid}/task"))? {
            holders.extend(through_link(pid, thread.join("ns/net"))?);
        }
        for descriptor in entries(format!("/proc/{pid}/fd"))? {
            holders.extend(through_link(pid, descriptor)?);
        }
    }
    Ok(holders)
}
