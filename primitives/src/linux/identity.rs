//! Acting as a process's user, so that a trick in its files gains it nothing.

use std::io;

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

/// What a process may do to the node itself. Capabilities in a user namespace do not count.
pub fn capabilities(process: Process, field: &str) -> CapabilitySet {
    let namespace = |pid| std::fs::read_link(format!("/proc/{pid}/ns/user")).ok();
    let bits = process
        .status_field(field)
        .filter(|_| namespace(process.pid) == namespace(std::process::id()))
        .and_then(|digits| u64::from_str_radix(&digits, 16).ok());
    CapabilitySet::from_bits_retain(bits.unwrap_or_default())
}

impl Identity {
    /// With only those of its capabilities that let it read files. `None` once it has exited.
    pub fn of(process: Process) -> Option<Self> {
        // The real ID comes first, and then the effective one.
        let effective = |field| process.status_numbers(field).get(1).copied();
        let of_reading = CapabilitySet::DAC_OVERRIDE | CapabilitySet::DAC_READ_SEARCH;
        Some(Self {
            user: effective("Uid")?,
            group: effective("Gid")?,
            groups: process.status_numbers("Groups"),
            capabilities: capabilities(process, "CapEff") & of_reading,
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
