//! Ends the worker with the pod, which frees a volume whether or not an agent is there to see it.

use std::ffi::OsString;
use std::fs::File;
use std::os::fd::OwnedFd;
use std::time::Duration;

use rustix::fs::{AtFlags, OFlags};
use rustix::io::Errno;

use super::Fill;
use crate::Result;
use crate::error::Doing;
use crate::linux::netns::Netns;
use crate::linux::{host, process};

const REMOVAL_POLL: Duration = Duration::from_millis(100);

/// What shows that the pod has ended.
pub enum PodEnd {
    /// The pidfd of its sandbox.
    Exit(OwnedFd),
    /// Its network's mount point, and the folder of that. CRI-O keeps no process for a sandbox.
    Removal(File, OsString),
}

impl PodEnd {
    fn wait(&self) {
        match self {
            Self::Exit(pidfd) => {
                while !process::has_exited(pidfd, Duration::from_secs(3600)).unwrap_or(true) {}
            }
            Self::Removal(folder, name) => {
                let look = || rustix::fs::statat(folder, name.as_os_str(), AtFlags::empty());
                while look().err() != Some(Errno::NOENT) {
                    std::thread::sleep(REMOVAL_POLL);
                }
            }
        }
    }
}

impl Fill {
    pub(super) fn pod_end(&self) -> Result<Option<PodEnd>> {
        if let Some(owner) = self.owner {
            return Ok(owner.pidfd()?.map(PodEnd::Exit));
        }
        let point = self.pod_network.as_ref().and_then(Netns::mount_point);
        let Some((folder, name)) = point.and_then(|point| point.parent().zip(point.file_name()))
        else {
            return Ok(None);
        };
        let folder = host::open(folder, OFlags::PATH).doing("watch the pod's network")?;
        Ok(Some(PodEnd::Removal(folder, name.to_owned())))
    }
}

pub fn exit_with(end: Option<PodEnd>) -> Result<()> {
    let Some(end) = end else { return Ok(()) };
    let watch = move || {
        end.wait();
        std::process::exit(0)
    };
    std::thread::Builder::new()
        .spawn(watch)
        .doing("start a thread")?;
    Ok(())
}
