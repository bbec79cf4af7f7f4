//! Catches the programs that enter a container from outside, as with `kubectl exec`, before their
//! first instruction. No traced thread starts those.

use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use rustix::fs::OFlags;

use super::Scope;
use crate::Result;
use crate::error::{Doing, unless_gone};
use crate::linux::fanotify::ExecWatch;
use crate::linux::ptrace::Thread;
use crate::linux::{host, mounts};

/// The kernel opens each program for the watcher, and denies the `exec` if that fails. So only
/// filesystems on which the worker can open anything are watched.
const LOCAL_FILESYSTEMS: [&str; 8] = [
    "overlay", "ext4", "xfs", "btrfs", "zfs", "tmpfs", "erofs", "squashfs",
];

/// How long an `exec` waits for a tracer that is busy.
const ATTENTION_TIMEOUT: Duration = Duration::from_secs(1);

/// Before Linux 6.8 a thread cannot be seized until its `exec` has gone on, so that is allowed
/// once the tracer has surely begun.
const SEIZE_TIMEOUT: Duration = Duration::from_millis(20);

/// A thread that waits in its `exec` until this is dropped.
pub struct Newcomer {
    pub thread: Thread,
    progress: Sender<()>,
}

impl Newcomer {
    pub fn is_about_to_be_seized(&self) {
        let _ = self.progress.send(());
    }
}

/// Writes to the eventfd `bell` after each newcomer.
pub fn open(scope: &Scope, bell: Arc<OwnedFd>) -> Result<Receiver<Newcomer>> {
    let (newcomers, received) = mpsc::channel();
    if !scope.has_own_mounts {
        return Ok(received);
    }
    let watch = ExecWatch::new().doing("watch for new programs")?;
    let root = host::open_root_of(scope.first.pid).doing("open the target's root")?;
    for mount in mounts::of(scope.first.pid)? {
        if !LOCAL_FILESYSTEMS.contains(&mount.filesystem.as_str()) {
            continue;
        }
        let place = unless_gone(host::open_in(&root, &mount.point, OFlags::PATH));
        if let Some(place) = place.doing("open a mount of the target's")? {
            // Another mount may cover this one.
            if mounts::id_of(&place)? == mount.id {
                watch.add(place).doing(
                    "watch for new programs, which needs CONFIG_FANOTIFY_ACCESS_PERMISSIONS",
                )?;
            }
        }
    }
    let scope = scope.clone();
    std::thread::Builder::new()
        .spawn(move || keep(&watch, &scope, &newcomers, &bell))
        .doing("start a thread")?;
    Ok(received)
}

/// If this returns, the watch closes and holds nothing up.
fn keep(watch: &ExecWatch, scope: &Scope, newcomers: &Sender<Newcomer>, bell: &OwnedFd) {
    // A program's interpreter is opened next, while the tracer may still wait for the same thread.
    let mut last_handed = None;
    while let Ok(held) = watch.next() {
        let thread = held.thread;
        let is_untraced = thread.status().is_ok_and(|status| status.tracer == 0);
        if is_untraced && last_handed != Some(thread) && scope.cgroup.holds(thread.0) {
            last_handed = Some(thread);
            let (progress, watched) = mpsc::channel();
            let _ = newcomers.send(Newcomer { thread, progress });
            let _ = rustix::io::write(bell, &1u64.to_ne_bytes());
            if watched.recv_timeout(ATTENTION_TIMEOUT).is_ok() {
                let _ = watched.recv_timeout(SEIZE_TIMEOUT);
            }
        }
        // It fails for a thread that has been killed meanwhile.
        let _ = watch.allow(&held);
    }
}
