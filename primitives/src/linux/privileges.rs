//! The capabilities that the agent needs, and how a worker gives its own up.

use caps::{CapSet, Capability};
use rustix::process::{Gid, Uid};

use crate::Result;
use crate::error::{Doing, error};

/// The user and group `nobody`.
pub(crate) const NOBODY: u32 = 65534;

const NEEDED: [Capability; 12] = [
    Capability::CAP_SYS_ADMIN,
    Capability::CAP_SYS_PTRACE,
    Capability::CAP_SYS_RESOURCE,
    Capability::CAP_NET_ADMIN,
    Capability::CAP_NET_BIND_SERVICE,
    Capability::CAP_KILL,
    Capability::CAP_DAC_OVERRIDE,
    Capability::CAP_FOWNER,
    Capability::CAP_CHOWN,
    Capability::CAP_SETUID,
    Capability::CAP_SETGID,
    Capability::CAP_SETPCAP,
];

/// Fails unless this process can see and act on the whole node.
pub fn check() -> Result<()> {
    let held = caps::read(None, CapSet::Effective).doing("read the agent's capabilities")?;
    let missing: Vec<_> = NEEDED
        .iter()
        .filter(|needed| !held.contains(needed))
        .map(ToString::to_string)
        .collect();
    if !missing.is_empty() {
        return Err(error!(
            Unsupported,
            "the agent lacks {}; run it as root, or privileged",
            missing.join(", ")
        ));
    }
    if std::process::id() == 1 {
        return Err(error!(
            Unsupported,
            "the agent cannot see the node's processes; run it with hostPID"
        ));
    }
    Ok(())
}

pub(crate) fn has(capability: Capability) -> bool {
    caps::has_cap(None, CapSet::Effective, capability).unwrap_or(false)
}

/// Becomes `nobody`, with only the `kept` capabilities and no way back.
pub(crate) fn drop_to(group: u32, kept: &[Capability]) -> Result<()> {
    // These calls change one thread, and the threads that it starts afterwards.
    let threads = std::fs::read_dir("/proc/self/task")
        .doing("list the threads")?
        .count();
    if threads > 1 {
        return Err(error!(
            System,
            "{threads} threads run, and all but one would stay root"
        ));
    }
    let user = Uid::from_raw(NOBODY);
    let group = Gid::from_raw(group);
    caps::clear(None, CapSet::Bounding).doing("clear the bounding capabilities")?;
    caps::clear(None, CapSet::Inheritable).doing("clear the inheritable capabilities")?;
    rustix::thread::set_no_new_privs(true).doing("forbid new privileges")?;
    rustix::thread::set_thread_groups(&[]).doing("leave the supplementary groups")?;
    rustix::thread::set_thread_res_gid(group, group, group).doing("change group")?;
    // Otherwise leaving UID 0 would clear them all.
    rustix::thread::set_keep_capabilities(true).doing("keep capabilities")?;
    rustix::thread::set_thread_res_uid(user, user, user).doing("change user")?;
    let kept = kept.iter().copied().collect();
    caps::set(None, CapSet::Permitted, &kept).doing("drop capabilities")?;
    caps::set(None, CapSet::Effective, &kept).doing("drop capabilities")
}

/// For the calling thread, and for good.
pub(crate) fn give_up(capability: Capability) -> Result<()> {
    caps::drop(None, CapSet::Effective, capability).doing("drop a capability")?;
    caps::drop(None, CapSet::Permitted, capability).doing("drop a capability")
}

/// As [`give_up`].
pub(crate) fn give_up_all() -> Result<()> {
    caps::clear(None, CapSet::Permitted).doing("drop capabilities")
}

/// Runs `act` with the calling thread's effective user ID at 0. Needs CAP_SETUID.
pub(crate) fn as_root_user<T>(act: impl FnOnce() -> T) -> std::io::Result<T> {
    let user = rustix::process::geteuid();
    let held = rustix::thread::capabilities(None)?;
    rustix::thread::set_thread_res_uid(None, Uid::ROOT, None)?;
    let result = act();
    rustix::thread::set_thread_res_uid(None, user, None)?;
    // Leaving UID 0 has cleared the effective ones.
    rustix::thread::set_capabilities(None, held)?;
    Ok(result)
}
