//! How many more threads a target and its node can take.

use std::path::{Path, PathBuf};

use procfs::Current;

use crate::Result;
use crate::error::Doing;
use crate::linux::cgroup::{Cgroup, read_number};

/// The subject of a plan's reservation.
pub const OF_NODE: &str = "pids of the node";

/// A cgroup's `pids.max`, and what is left of it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Limit<'a> {
    pub room: u64,
    /// How far above the target it is.
    level: usize,
    pub folder: &'a Path,
}

impl Limit<'_> {
    /// Whether no neighbour shares it.
    pub fn is_own(&self, target: &super::Target) -> bool {
        let in_pod = !target.identity.sandbox_id.is_empty();
        self.level <= usize::from(in_pod)
    }
}

/// The number in use, and the limit.
pub fn usage(folder: &Path) -> Result<Option<(u64, u64)>> {
    Ok(read_number(&folder.join("pids.current"))?.zip(read_number(&folder.join("pids.max"))?))
}

/// The limits of a cgroup and of those above it. The least is the one that is reached first.
pub fn limits(cgroup: &Cgroup) -> Result<Vec<Limit<'_>>> {
    let mut limits = Vec::new();
    // Without the controller there is no limit to be at.
    let lineage = cgroup.lineage("pids").unwrap_or_default();
    for (level, folder) in lineage.into_iter().enumerate() {
        limits.extend(usage(folder)?.map(|(current, limit)| Limit {
            room: limit.saturating_sub(current),
            level,
            folder,
        }));
    }
    Ok(limits)
}

/// How many more threads the node can spare. A quarter of its limit stays free for its workloads.
pub fn node_room() -> Result<u64> {
    let kernel = |name| read_number(&PathBuf::from("/proc/sys/kernel").join(name));
    let limit = kernel("pid_max")?
        .into_iter()
        .chain(kernel("threads-max")?)
        .min()
        .unwrap_or(0);
    let running = procfs::LoadAverage::current()
        .doing("count the node's threads")?
        .max;
    Ok((limit - limit / 4).saturating_sub(running.into()))
}
