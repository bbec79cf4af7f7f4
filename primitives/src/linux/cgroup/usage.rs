//! What a cgroup may use, and what it does use.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use faultd_proto::values;
use procfs::{Current, CurrentSI};

use super::{Cgroup, missing, read, read_keyed, read_number};
use crate::Result;
use crate::error::Doing;

/// v1 shows no memory limit as a number close to the largest.
const NO_MEMORY_LIMIT: u64 = 1 << 62;

/// A cgroup that has a memory limit.
pub struct MemoryLevel {
    pub folder: PathBuf,
    pub limit: u64,
    pub working_set: u64,
}

pub struct NodeMemory {
    pub total: u64,
    pub available: u64,
    pub free: u64,
}

impl NodeMemory {
    pub fn read() -> Result<Self> {
        let memory = procfs::Meminfo::current().doing("read /proc/meminfo")?;
        Ok(Self {
            total: memory.mem_total,
            available: memory.mem_available.unwrap_or(memory.mem_free),
            free: memory.mem_free,
        })
    }
}

impl Cgroup {
    /// The CPUs that its processes may run on.
    pub(crate) fn cpus(&self) -> Result<BTreeSet<u16>> {
        let file = if self.is_v2() {
            "cpuset.cpus.effective"
        } else {
            "cpuset.effective_cpus"
        };
        for folder in self.lineage("cpuset").unwrap_or_default() {
            if let Some(list) = read(&folder.join(file))? {
                return Ok(values::cpu_list(&list)?);
            }
        }
        Ok(values::cpu_list(
            &read(Path::new("/sys/devices/system/cpu/online"))?.unwrap_or_default(),
        )?)
    }

    /// One folder's quota and period, in microseconds. The quota is `None` when there is none.
    pub(crate) fn cpu_quota(&self, folder: &Path) -> Result<Option<(Option<u64>, u64)>> {
        if self.is_v2() {
            let setting = read(&folder.join("cpu.max"))?.unwrap_or_default();
            return Ok(setting
                .split_once(' ')
                .and_then(|(quota, period)| Some((quota.parse().ok(), period.parse().ok()?))));
        }
        let quota = read_number(&folder.join("cpu.cfs_quota_us"))?;
        Ok(read_number(&folder.join("cpu.cfs_period_us"))?.map(|period| (quota, period)))
    }

    /// In cores: the least of its quota, its ancestors' and its CPUs.
    pub(crate) fn cpu_limit(&self) -> Result<f64> {
        let mut limit = self.cpus()?.len() as f64;
        for folder in self.lineage("cpu")? {
            if let Some((Some(quota), period)) = self.cpu_quota(folder)? {
                limit = limit.min(quota as f64 / period as f64);
            }
        }
        Ok(limit)
    }

    /// CPU time used so far. For the node, only that on `cpus` counts.
    pub(crate) fn cpu_time(&self, cpus: &BTreeSet<u16>) -> Result<Duration> {
        if self.is_root() {
            let times = procfs::KernelStats::current()
                .doing("read /proc/stat")?
                .cpu_time;
            let chosen = (0..).zip(times).filter(|(cpu, _)| cpus.contains(cpu));
            let busy = chosen.map(|(_, time)| {
                time.user_ms()
                    + time.nice_ms()
                    + time.system_ms()
                    + time.irq_ms().unwrap_or(0)
                    + time.softirq_ms().unwrap_or(0)
            });
            return Ok(Duration::from_millis(busy.sum()));
        }
        let folder = self.folder("cpuacct")?;
        let used = if self.is_v2() {
            read_keyed(&folder.join("cpu.stat"), "usage_usec")?.map(Duration::from_micros)
        } else {
            read_number(&folder.join("cpuacct.usage"))?.map(Duration::from_nanos)
        };
        used.ok_or_else(|| missing("cpu"))
    }

    pub(crate) fn throttled_time(&self) -> Result<Duration> {
        let stat = self.folder("cpu")?.join("cpu.stat");
        Ok(if self.is_v2() {
            Duration::from_micros(read_keyed(&stat, "throttled_usec")?.unwrap_or(0))
        } else {
            Duration::from_nanos(read_keyed(&stat, "throttled_time")?.unwrap_or(0))
        })
    }

    /// Everything that is charged to `folder`, page cache included.
    pub(crate) fn memory_charged(&self, folder: &Path) -> Result<u64> {
        let file = if self.is_v2() {
            "memory.current"
        } else {
            "memory.usage_in_bytes"
        };
        read_number(&folder.join(file))?.ok_or_else(|| missing("memory"))
    }

    /// As the kubelet counts it: without the cache that is first to be dropped.
    pub(crate) fn working_set(&self, folder: &Path) -> Result<u64> {
        let key = if self.is_v2() {
            "inactive_file"
        } else {
            "total_inactive_file"
        };
        Ok(self
            .memory_charged(folder)?
            .saturating_sub(read_keyed(&folder.join("memory.stat"), key)?.unwrap_or(0)))
    }

    /// It and its ancestors, where they have a memory limit, innermost first.
    pub(crate) fn memory_levels(&self) -> Result<Vec<MemoryLevel>> {
        let file = if self.is_v2() {
            "memory.max"
        } else {
            "memory.limit_in_bytes"
        };
        let mut levels = Vec::new();
        for folder in self.lineage("memory")? {
            if let Some(limit) =
                read_number(&folder.join(file))?.filter(|limit| *limit < NO_MEMORY_LIMIT)
            {
                levels.push(MemoryLevel {
                    folder: folder.to_owned(),
                    limit,
                    working_set: self.working_set(folder)?,
                });
            }
        }
        Ok(levels)
    }

    /// `None` once the folder is gone. On v2 the count includes the cgroups beneath, removed ones
    /// too.
    pub(crate) fn oom_kills(&self, folder: &Path) -> Result<Option<u64>> {
        read_keyed(
            &folder.join(if self.is_v2() {
                "memory.events"
            } else {
                "memory.oom_control"
            }),
            "oom_kill",
        )
    }
}
