//! Network namespaces, held by an identity and entered only on a throwaway thread.

use std::fs::File;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;
use rustix::thread::LinkNameSpaceType;
use serde::{Deserialize, Serialize};

use super::host;
use super::process::{self, Process};
use crate::Result;
use crate::error::{Doing, error, unless_gone};

const NSFS_MAGIC: u64 = 0x6e73_6673;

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
        let mut found = Self { inode: 0, process, path };
        Ok(found.through_anchor()?.map(|opened| {
            found.inode = opened.inode;
            found
        }))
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
        Ok(self.through_anchor()?.filter(|opened| opened.inode == self.inode))
    }

    /// Finds the namespace for as long as a mount or a process holds it. The kernel reuses
    /// inodes, so the caller must touch only what bears its own name there.
    pub fn open_lingering(&self) -> Result<Option<OpenNetns>> {
        if let Some(opened) = self.open()? {
            return Ok(Some(opened));
        }
        let mounted = self.path.as_deref().map(OpenNetns::at).transpose()?.flatten();
        if let Some(opened) = mounted.filter(|opened| opened.inode == self.inode) {
            return Ok(Some(opened));
        }
        let of_processes = process::all_pids()?
            .into_iter()
            .filter_map(|pid| OpenNetns::of_pid(pid).ok().flatten());
        Ok({ of_processes }.find(|opened| opened.inode == self.inode))
    }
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
        let Some(file) = unless_gone(file)? else { return Ok(None) };
        // Once it is unmounted, the path is a plain file.
        if u64::try_from(rustix::fs::fstatfs(&file)?.f_type) != Ok(NSFS_MAGIC) {
            return Ok(None);
        }
        Ok(Some(Self { inode: file.metadata()?.ino(), file }))
    }

    /// Moves the calling thread in, for good.
    pub fn enter(&self) -> Result<()> {
        rustix::thread::move_into_link_name_space(
            self.file.as_fd(),
            Some(LinkNameSpaceType::Network),
        )
        .doing("enter a network namespace")
    }

    /// Runs `work` inside. A socket that it opens stays in the namespace.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        on_throwaway_thread(|| self.enter().and_then(|()| work()))
    }
}

/// Runs `work` in an empty namespace, which goes when its last socket closes.
#[allow(unsafe_code, reason = "unshare has no safe wrapper")]
pub fn run_in_scratch<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    on_throwaway_thread(|| {
        // SAFETY: only unsharing the descriptor table can break Rust's assumptions, and this does not.
        unsafe { rustix::thread::unshare_unsafe(rustix::thread::UnshareFlags::NEWNET) }
            .doing("make a network namespace")?;
        work()
    })
}

fn on_throwaway_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().spawn_scoped(scope, work).doing("start a thread")?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
