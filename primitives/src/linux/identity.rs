//! Acting as a process's user, so that a trick in its files gains it nothing.

use std::io;

use procfs::FromRead;
use procfs::process::Status;
use rustix::process::{Gid, Uid};
use rustix::thread::{CapabilitySet, CapabilitySets};

use super::process::Process;

/// A process's effective user and groups, as the node sees them.
#[derive(Debug, Clone)]
pub struct Identity {
    pub user: u32,
    pub group: u32,
    pub groups: Vec<u32>,
    pub capabilities: CapabilitySet,
}

/// Capabilities in a user namespace give nothing on the node.
fn on_node(process: Process, bits: u64) -> CapabilitySet {
    let namespace = |pid| std::fs::read_link(format!("/proc/{pid}/ns/user")).ok();
    if namespace(process.pid) != namespace(std::process::id()) {
        return CapabilitySet::empty();
    }
    CapabilitySet::from_bits_retain(bits)
}

/// The most that a process, or any program that it runs, may do to the node.
pub fn bounding_capabilities(process: Process) -> CapabilitySet {
    let digits = process.status_field("CapBnd").unwrap_or_default();
    on_node(
        process,
        u64::from_str_radix(&digits, 16).unwrap_or_default(),
    )
}

impl Identity {
    /// With only those of its capabilities that let it read files. `None` once it has exited.
    pub fn of(process: Process) -> Option<Self> {
        let bytes = std::fs::read(format!("/proc/{}/status", process.pid)).ok()?;
        // A process's name need not be UTF-8.
        let status = Status::from_read(String::from_utf8_lossy(&bytes).as_bytes()).ok()?;
        let of_reading = CapabilitySet::DAC_OVERRIDE | CapabilitySet::DAC_READ_SEARCH;
        Some(Self {
            user: status.euid,
            group: status.egid,
            groups: status.groups,
            capabilities: on_node(process, status.capeff) & of_reading,
        })
    }

    /// Runs `work` on a thread that has this identity.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
        let groups: Vec<_> = self.groups.iter().copied().map(Gid::from_raw).collect();
        super::on_own_thread(|| {
            if rustix::process::geteuid().as_raw() != self.user {
                rustix::thread::set_thread_groups(&groups)?;
            }
            rustix::thread::set_thread_res_gid(None, Gid::from_raw(self.group), None)?;
            rustix::thread::set_thread_res_uid(None, Uid::from_raw(self.user), None)?;
            let held = rustix::thread::capabilities(None)?;
            let effective = held.permitted & self.capabilities;
            rustix::thread::set_capabilities(None, CapabilitySets { effective, ..held })?;
            work()
        })
    }
}
