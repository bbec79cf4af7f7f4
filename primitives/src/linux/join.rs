//! Gives the agent the view of the node that its runtime has.

use std::fs::File;
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::mpsc;

use rustix::fs::OFlags;
use rustix::thread::{LinkNameSpaceType, UnshareFlags, move_into_link_name_space};

use super::{host, privileges};
use crate::Result;
use crate::error::{Doing, unless_gone};

/// Where OpenShift pins the mount namespace of CRI-O and the kubelet, if it hides their mounts.
const KUBERNETES_MOUNTS: &str = "/run/kubens/mnt";

const NODE_CGROUPS: &str = "/proc/1/ns/cgroup";

/// Must be called before any thread is started, because only later ones inherit a namespace.
pub fn node() -> Result<()> {
    // Such an agent refuses every fault, and says why.
    if privileges::check().is_err() {
        return Ok(());
    }
    node_cgroups()?;
    kubernetes_mounts()
}

/// On cgroup v2, Docker gives even a privileged container a cgroup namespace of its own.
fn node_cgroups() -> Result<()> {
    let what = "enter the node's cgroup namespace";
    let name = |path| std::fs::read_link(path).doing(what);
    // On a node that is a rootless container, the agent may not enter even the one that it is in.
    if name(NODE_CGROUPS)? == name("/proc/self/ns/cgroup")? {
        return Ok(());
    }
    let namespace = File::open(NODE_CGROUPS).doing(what)?;
    move_into_link_name_space(namespace.as_fd(), Some(LinkNameSpaceType::ControlGroup)).doing(what)
}

/// Parks a thread in that namespace, which has all of the node's mounts too. The agent itself
/// stays where its own files are.
fn kubernetes_mounts() -> Result<()> {
    let what = "enter the mount namespace of Kubernetes";
    let pinned = unless_gone(host::open(Path::new(KUBERNETES_MOUNTS), OFlags::RDONLY));
    let Some(namespace) = pinned.doing(what)? else {
        return Ok(());
    };
    if !host::is_namespace(&namespace).doing(what)? {
        return Ok(());
    }
    let (entered, thread) = mpsc::channel();
    let stay = move || {
        let _ = entered.send(enter_mounts(&namespace).map(|()| rustix::thread::gettid()));
        loop {
            std::thread::park();
        }
    };
    std::thread::Builder::new().spawn(stay).doing(what)?;
    let thread = thread.recv().doing(what)?.doing(what)?;
    host::look_through(thread.as_raw_nonzero().get().unsigned_abs()).doing(what)
}

/// For the calling thread, and for good.
#[allow(unsafe_code, reason = "unshare has no safe wrapper")]
pub(crate) fn enter_mounts(namespace: &File) -> rustix::io::Result<()> {
    // SAFETY: only unsharing the descriptor table can break Rust's assumptions, and this does not.
    unsafe { rustix::thread::unshare_unsafe(UnshareFlags::FS) }?;
    move_into_link_name_space(namespace.as_fd(), Some(LinkNameSpaceType::Mount))
}

/// Gives the calling thread a copy of its mount namespace, for good.
#[allow(unsafe_code, reason = "unshare has no safe wrapper")]
pub(crate) fn unshare_mounts() -> rustix::io::Result<()> {
    // SAFETY: as above.
    unsafe { rustix::thread::unshare_unsafe(UnshareFlags::NEWNS) }
}
