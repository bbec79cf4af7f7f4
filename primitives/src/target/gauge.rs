//! How much memory a target uses, and how much more it can safely take.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};

use crate::error::Doing;
use crate::linux::cgroup::{Cgroup, MemoryLevel, NodeMemory};
use crate::linux::host;
use crate::{Result, Target};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Gauge {
    pub cgroup: Cgroup,
    in_pod: bool,
    counts_cache: bool,
    pub allow_oom: bool,
}

pub struct Reading {
    pub used: u64,
    pub limit: u64,
    /// Bytes until the nearest safety margin; negative inside one.
    pub headroom: i128,
    /// Whether the target or its pod has a limit, as opposed to all pods or the node.
    pub has_own_limit: bool,
}

impl Reading {
    pub fn room(&self) -> u64 {
        u64::try_from(self.headroom).unwrap_or(0)
    }

    /// How often to look for a workload that grows: before it can use up the room and the margin,
    /// at one margin in 25 ms. Far from a limit, the worker then takes almost none of the target's
    /// CPU.
    pub fn glance_every(&self) -> Duration {
        Duration::from_millis(25 * (1 + self.room() / margin(self.limit)).min(10))
    }
}

/// Kept free below a cgroup's limit.
fn margin(limit: u64) -> u64 {
    (limit / 25).max(8 << 20)
}

/// Kept available on the node: well above the 100Mi at which the kubelet evicts.
fn node_floor(total: u64) -> u64 {
    (total / 20).max(256 << 20)
}

/// The bytes that no fault may take from the node.
pub fn least_available() -> Result<u64> {
    Ok(node_floor(NodeMemory::read()?.total))
}

/// The bytes that all of the node's faults together may still take.
pub fn node_room() -> Result<u64> {
    let node = NodeMemory::read()?;
    Ok(node.available.saturating_sub(node_floor(node.total)))
}

impl Gauge {
    pub fn new(target: &Target, counts_cache: bool, allow_oom: bool) -> Result<Self> {
        Ok(Self {
            cgroup: target.cgroup()?,
            in_pod: !target.identity.sandbox_id.is_empty(),
            counts_cache,
            allow_oom,
        })
    }

    /// The target's folder, and its pod's.
    pub fn own_folders(&self) -> Result<Vec<&Path>> {
        let count = if self.cgroup.is_root() {
            0
        } else {
            1 + usize::from(self.in_pod)
        };
        Ok(self
            .cgroup
            .lineage("memory")?
            .into_iter()
            .take(count)
            .collect())
    }

    /// The folder of the target's pod, or else its own, as a file to lock.
    pub fn open_outermost(&self) -> Result<File> {
        let folder = self
            .own_folders()?
            .pop()
            .unwrap_or(self.cgroup.folder("memory")?);
        host::open(folder, OFlags::RDONLY).doing(format_args!("open {}", folder.display()))
    }

    /// One file's worth of reading, to tell whether anything has moved.
    pub fn glance(&self) -> Result<u64> {
        if self.cgroup.is_root() {
            return Ok(NodeMemory::read()?.available);
        }
        self.cgroup.memory_charged(self.cgroup.folder("memory")?)
    }

    pub fn read(&self) -> Result<Reading> {
        let node = NodeMemory::read()?;
        let levels = self.cgroup.memory_levels()?;
        let own = self.own_folders()?;
        let is_own = |level: &MemoryLevel| own.contains(&level.folder.as_path());
        let folder = self.cgroup.folder("memory")?;
        let used = match (self.cgroup.is_root(), self.counts_cache) {
            (true, true) => node.total - node.free,
            (true, false) => node.total - node.available,
            (false, true) => self.cgroup.memory_charged(folder)?,
            (false, false) => self.cgroup.working_set(folder)?,
        };
        let guarded = levels
            .iter()
            .filter(|level| !(self.allow_oom && is_own(level)));
        let headroom = guarded
            .map(|level| {
                i128::from(level.limit)
                    - i128::from(level.working_set)
                    - i128::from(margin(level.limit))
            })
            .fold(
                i128::from(node.available) - i128::from(node_floor(node.total)),
                i128::min,
            );
        let limit = levels
            .iter()
            .map(|level| level.limit)
            .fold(node.total, u64::min);
        Ok(Reading {
            used,
            limit,
            headroom,
            has_own_limit: levels.iter().any(is_own),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_worker_looks_often_only_near_a_limit() {
        let every = |headroom: i128| {
            Reading {
                used: 0,
                limit: 200 << 20,
                headroom: headroom << 20,
                has_own_limit: true,
            }
            .glance_every()
            .as_millis()
        };
        assert_eq!(
            [-4, 0, 7, 8, 40, 180].map(every),
            [25, 25, 25, 50, 150, 250]
        );
    }
}
