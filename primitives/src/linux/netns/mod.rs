//! Network namespaces, held by an identity and entered only for a moment.

mod holders;

use std::collections::BTreeSet;
use std::fs::File;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;
use rustix::thread::{LinkNameSpaceType, UnshareFlags};
use serde::{Deserialize, Serialize};

use super::host;
use super::process::Process;
use crate::Result;
use crate::error::{Doing, error, unless_gone};

/// How to find a namespace again. It holds no descriptor, so it never keeps one alive.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Netns {
    pub inode: u64,
    /// A process that lives as long as the target does.
    process: Option<Process>,
    /// Where the runtime has mounted it on the node.
    path: Option<PathBuf>,
}

pub struct OpenNetns {
    file: File,
    pub inode: u64,
}

impl Netns {
    /// `None` when neither the process nor the path leads to a namespace.
    pub fn find(process: Option<Process>, path: Option<PathBuf>) -> Result<Option<Self>> {
        let mut found = Self {
            inode: 0,
            process,
            path,
        };
        Ok(found.through_anchor()?.map(|opened| {
            found.inode = opened.inode;
            found
        }))
    }

    /// The name of its lock.
    pub fn name(&self) -> String {
        format!("network {}", self.inode)
    }

    pub fn is_the_nodes(&self) -> Result<bool> {
        Ok(OpenNetns::of_node()?.inode == self.inode)
    }

    fn through_anchor(&self) -> Result<Option<OpenNetns>> {
        match (self.process, &self.path) {
            (Some(process), _) => {
                let opened = OpenNetns::of_pid(process.pid)?;
                Ok(if process.is_alive()? { opened } else { None })
            }
            (None, Some(path)) => OpenNetns::at(path),
            (None, None) => Ok(None),
        }
    }

    /// `None` once the target is gone, though the namespace may linger.
    pub fn open(&self) -> Result<Option<OpenNetns>> {
        Ok(self
            .through_anchor()?
            .filter(|opened| opened.inode == self.inode))
    }

    /// A quick [`Self::open`], for a caller that holds the namespace so that its inode is not
    /// reused. It takes any process in it for the target, if that has the target's PID.
    pub(crate) fn seems_in_place(&self) -> bool {
        match self.process {
            Some(process) => std::fs::metadata(format!("/proc/{}/ns/net", process.pid))
                .is_ok_and(|found| found.ino() == self.inode),
            None => self.open().is_ok_and(|opened| opened.is_some()),
        }
    }

    /// As [`Self::open`], where its absence is an error.
    pub fn require(&self) -> Result<OpenNetns> {
        self.open()?
            .ok_or_else(|| error!(NotFound, "the target's network is gone"))
    }

    /// Moves the calling thread in, for good.
    pub fn enter(&self) -> Result<()> {
        self.require()?.enter()
    }

    /// The IDs that these users of the node have in a pod with a user namespace of its own.
    pub fn users_as_seen_inside(&self, users: &BTreeSet<u32>) -> Result<BTreeSet<u32>> {
        let Some(process) = self.process else {
            return Ok(users.clone());
        };
        let map = std::fs::read_to_string(format!("/proc/{}/uid_map", process.pid));
        let mut seen = BTreeSet::new();
        for line in map.doing("read the target's user IDs")?.lines() {
            let numbers: Vec<u32> = line.split_whitespace().flat_map(str::parse).collect();
            if let [inside, outside, count] = numbers[..] {
                let offsets = users.iter().filter_map(|user| user.checked_sub(outside));
                seen.extend(
                    offsets
                        .filter(|offset| *offset < count)
                        .map(|offset| inside + offset),
                );
            }
        }
        Ok(seen)
    }

    /// Where the runtime has mounted it on the node. That file goes when the pod stops.
    pub fn mount_point(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// `None` unless the runtime has it mounted on the node.
    pub fn through_mount(&self) -> Result<Option<OpenNetns>> {
        let mounted = self
            .path
            .as_deref()
            .map(OpenNetns::at)
            .transpose()?
            .flatten();
        Ok(mounted.filter(|opened| opened.inode == self.inode))
    }

    /// Finds the namespace for as long as anything on the node holds it. The kernel reuses
    /// inodes, so the caller must touch only what bears its own name there.
    pub fn open_lingering(&self) -> Result<Option<OpenNetns>> {
        if let Some(opened) = self.open()? {
            return Ok(Some(opened));
        }
        if let Some(opened) = self.through_mount()? {
            return Ok(Some(opened));
        }
        // A runtime removes a pod's interfaces along with its mount, so a mere process is all
        // that is worth a search then. Any other namespace may be held in any way.
        let holders = if self.path.is_some() {
            holders::processes()?
        } else {
            holders::all()?
        };
        for holder in holders.iter().filter(|holder| holder.inode == self.inode) {
            if let Some(opened) = holder.open()? {
                return Ok(Some(opened));
            }
        }
        Ok(None)
    }
}

/// Every network namespace on the node, once, with words for where it was found.
pub fn all() -> Result<impl Iterator<Item = Result<(String, OpenNetns)>>> {
    let mut seen = BTreeSet::new();
    Ok(holders::all()?.into_iter().filter_map(move |holder| {
        if seen.contains(&holder.inode) {
            return None;
        }
        let opened = holder.open().transpose()?;
        seen.insert(holder.inode);
        Some(opened.map(|opened| (holder.place, opened)))
    }))
}

impl OpenNetns {
    pub fn of_node() -> Result<Self> {
        Self::of_pid(1)?.ok_or_else(|| error!(System, "cannot open the node's network namespace"))
    }

    pub fn of_pid(pid: u32) -> Result<Option<Self>> {
        Self::from(File::open(format!("/proc/{pid}/ns/net")))
            .doing(format_args!("open the network of PID {pid}"))
    }

    pub fn at(path: &Path) -> Result<Option<Self>> {
        Self::from(host::open(path, OFlags::RDONLY)).doing(format_args!("open {}", path.display()))
    }

    fn from(file: std::io::Result<File>) -> std::io::Result<Option<Self>> {
        let Some(file) = unless_gone(file)? else {
            return Ok(None);
        };
        if !host::is_namespace(&file)? {
            return Ok(None);
        }
        Ok(Some(Self {
            inode: file.metadata()?.ino(),
            file,
        }))
    }

    /// Moves the calling thread in, for good.
    pub fn enter(&self) -> Result<()> {
        move_into(&self.file).doing("enter a network namespace")
    }

    /// Runs `work` inside. A socket that it opens stays in the namespace.
    pub fn run<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        visit(|| self.enter(), work)
    }
}

/// The number by which BPF programs know the calling thread's namespace.
#[allow(unsafe_code, reason = "this socket option has no safe wrapper")]
pub fn cookie() -> std::io::Result<u64> {
    let socket = std::os::unix::net::UnixDatagram::unbound()?;
    let mut cookie = 0u64;
    let mut length = u64::BITS / 8;
    // SAFETY: the kernel writes at most `length` bytes, which is the size of `cookie`.
    let status = unsafe {
        libc::getsockopt(
            socket.as_raw_fd(),
            libc::SOL_SOCKET,
            libc::SO_NETNS_COOKIE,
            (&raw mut cookie).cast(),
            &raw mut length,
        )
    };
    if status != 0 {
        return Err(std::io::Error::last_os_error());
    }
    Ok(cookie)
}

/// Runs `work` in an empty namespace, which goes when its last socket closes.
#[allow(unsafe_code, reason = "unshare has no safe wrapper")]
pub fn run_in_scratch<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    // SAFETY: only unsharing the descriptor table can break Rust's assumptions, and this does not.
    let enter = || unsafe { rustix::thread::unshare_unsafe(UnshareFlags::NEWNET) };
    visit(|| enter().doing("make a network namespace"), work)
}

fn visit<T>(enter: impl FnOnce() -> Result<()>, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let home = File::open("/proc/thread-self/ns/net").doing("open the agent's own network")?;
    enter()?;
    let _way_back = WayBack(home);
    work()
}

struct WayBack(File);

impl Drop for WayBack {
    fn drop(&mut self) {
        // Left behind, this thread would start other faults' workers in the target's network.
        if let Err(error) = move_into(&self.0) {
            eprintln!("error: cannot return from a network namespace: {error}");
            std::process::abort();
        }
    }
}

fn move_into(namespace: &File) -> rustix::io::Result<()> {
    rustix::thread::move_into_link_name_space(namespace.as_fd(), Some(LinkNameSpaceType::Network))
}
