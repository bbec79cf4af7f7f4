//! How fast a target may use a disk, for the faults that must agree on it.
//!
//! A process cannot exit while a request of its waits in a throttle, not even for SIGKILL.

use std::ops::RangeInclusive;

use crate::Result;
use crate::fault::Planning;
use crate::linux::cgroup::{self, Cgroup};

/// The kernel may split a request into pieces this small, and a limit on IOPS counts each.
const BYTES_PER_OPERATION: u64 = 128 << 10;

#[derive(Debug, Clone, Copy)]
pub enum Flow {
    Read,
    Write,
}

/// One direction of one disk, as one cgroup may use it.
pub struct Bandwidth<'a> {
    pub cgroup: &'a Cgroup,
    /// `major:minor`.
    pub disk: &'a str,
    pub flow: Flow,
}

impl Bandwidth<'_> {
    /// The bytes per second that a limit on bytes and one on operations leave together.
    pub fn under(bytes: Option<u64>, operations: Option<u64>) -> u64 {
        let by_operations = operations.map(|count| count.saturating_mul(BYTES_PER_OPERATION));
        bytes
            .into_iter()
            .chain(by_operations)
            .min()
            .unwrap_or(u64::MAX)
    }

    /// The bytes per second that the limits of the cgroup and its ancestors leave now.
    pub fn limit(&self) -> Result<u64> {
        let (letter, word) = match self.flow {
            Flow::Read => ('r', "read"),
            Flow::Write => ('w', "write"),
        };
        let mut least = u64::MAX;
        for folder in self.cgroup.lineage("blkio").unwrap_or_default() {
            let read = |unit: &str| -> Result<Option<u64>> {
                let (file, key) = if self.cgroup.is_v2() {
                    ("io.max".to_owned(), Some(format!("{letter}{unit}")))
                } else {
                    (format!("blkio.throttle.{word}_{unit}_device"), None)
                };
                let text = cgroup::read(&folder.join(file))?.unwrap_or_default();
                let value = cgroup::disk_limit(&text, self.disk, key.as_deref());
                Ok(value.parse().ok().filter(|limit| *limit > 0))
            };
            least = least.min(Self::under(read("bps")?, read("iops")?));
        }
        Ok(least)
    }

    /// Conflicts with a fault that needs the bytes per second to be outside `range`.
    pub fn bound(&self, range: RangeInclusive<u64>, planning: &mut Planning) -> Result<()> {
        let folder = self.cgroup.main_folder()?.display();
        planning.bound(
            format!("{:?} {} in {folder}", self.flow, self.disk),
            range,
            "the disk, because a burn cannot end while a large block waits in a throttle",
        )
    }
}
