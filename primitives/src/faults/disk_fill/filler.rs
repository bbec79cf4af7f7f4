//! The disk-fill worker.

use std::fs::File;
use std::mem::ManuallyDrop;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, fchown};
use std::time::Duration;

use caps::Capability;
use rustix::fs::{FallocateFlags, Mode, OFlags};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use super::pod_end::exit_with;
use super::{BALLAST, Fill};
use crate::Result;
use crate::error::Doing;
use crate::fault::worker::{Job, Progress, Reporter, Work};
use crate::linux::privileges::NOBODY;
use crate::storage::Space;
use crate::storage::files::{create, create_unlinked, noise};
use crate::target::node_room;

const BLOCK: u64 = 4096;

/// The most that is taken between two looks at the filesystem, which others use too.
const STEP_BYTES: u64 = 256 << 20;
const STEP_INODES: u64 = 256;

/// How long the agent lets the worker free the space, before it does that itself.
const WIND_DOWN_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Default, Clone, Copy, Serialize, Deserialize)]
#[serde(default)]
pub struct Taken {
    /// The inodes that it has taken; or for a fill of space, the number of the ballast's
    /// descriptor.
    pub count: u64,
    pub giving_way: bool,
}

impl Job for Fill {
    type Report = Taken;
    const KEEPS: &[Capability] = &[];

    fn set_up(self) -> Result<Work<Taken>> {
        let parent = self.folder.open_or_fail()?;
        let what = format!("make {} in the target", self.name);
        if self.is_held() {
            return self.set_up_held(parent, &what);
        }
        // A folder of the worker's own, so that it can go on without privileges.
        rustix::fs::mkdirat(&parent, &self.name, Mode::RWXU).doing(&what)?;
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let folder =
            File::from(rustix::fs::openat(&parent, &self.name, flags, Mode::empty()).doing(&what)?);
        fchown(&folder, Some(NOBODY), Some(NOBODY)).doing(&what)?;
        if self.goal.is_of_inodes() {
            return Ok(Work::new(move |reporter| {
                let make = |name: &str| create(&folder, name, OFlags::empty());
                let taken = self.take_inodes(&folder, make, |taken| {
                    reporter.publish(Progress::Working, taken)
                })?;
                reporter.publish(Progress::Settled, taken)
            }));
        }
        let ballast = create(&folder, BALLAST, OFlags::empty()).doing(&what)?;
        fchown(&ballast, Some(NOBODY), Some(NOBODY)).doing(&what)?;
        // So the space comes back at the deadline with no agent alive, wherever the file is by
        // then.
        let kept = ballast.try_clone().doing(&what)?;
        let free_space = move || {
            let _ = kept.set_len(0);
        };
        let work = Work::new(move |reporter| self.take_space(&ballast, reporter));
        Ok(work.winding_down(WIND_DOWN_TIMEOUT, free_space))
    }
}

impl Fill {
    /// Only root may write in a volume, and a folder of ours would travel with it.
    fn set_up_held(self, parent: File, what: &str) -> Result<Work<Taken>> {
        let owner = self.pod_end()?;
        let make = |_: &str| create_unlinked(&parent, &self.name, OFlags::empty());
        if self.goal.is_of_inodes() {
            let taken =
                self.take_inodes(&parent, |name| make(name).map(std::mem::forget), |_| Ok(()))?;
            return Ok(Work::new(move |reporter| {
                exit_with(owner)?;
                reporter.publish(Progress::Settled, taken)
            }));
        }
        // It stays open until the worker exits.
        let ballast = ManuallyDrop::new(make("").doing(what)?);
        Ok(Work::new(move |reporter| {
            exit_with(owner)?;
            self.take_space(&ballast, reporter)
        }))
    }

    fn take_space(&self, ballast: &File, reporter: &Reporter<Taken>) -> Result<()> {
        let mut report = Taken {
            count: ballast.as_raw_fd().unsigned_abs().into(),
            giving_way: false,
        };
        let mut taken = 0;
        let mut step_limit = STEP_BYTES;
        loop {
            let space = Space::of(ballast)?;
            let wanted = space.shortfall(self.goal, taken);
            let room = space.room(self.goal, self.floor);
            let memory = self.memory_share()?;
            let allowed = self.share_of(room, BLOCK << 8).min(memory).min(step_limit);
            let step = wanted.min(allowed) / BLOCK * BLOCK;
            if step == 0 {
                let is_at_floor = self.floor.bytes > 0 && wanted > room + (1 << 20);
                report.giving_way = is_at_floor || (memory < BLOCK && wanted >= BLOCK);
                return reporter.publish(Progress::Settled, report);
            }
            match allocate(ballast, taken, step) {
                Ok(()) => taken += step,
                // The filesystem needs a few blocks of its own to record the last ones.
                Err(reason) if reason.raw_os_error() == Some(libc::ENOSPC) => step_limit = step / 2,
                Err(reason) => return Err(reason).doing("fill the disk"),
            }
            if taken > 0 {
                reporter.publish(Progress::Working, report)?;
            }
        }
    }

    /// How much of the room above the eviction floor to take at once, though at least `least`.
    /// Fills of other pods see the same room, and together they must not pass the floor.
    fn share_of(&self, room: u64, least: u64) -> u64 {
        if self.floor.bytes == 0 {
            room
        } else {
            (room / 16).max(least).min(room)
        }
    }

    /// How much of the node's memory to take at once. Fills of other pods may have been planned
    /// at the same moment, and have counted on the same room.
    fn memory_share(&self) -> Result<u64> {
        Ok(if self.folder.in_memory {
            node_room()? / 16
        } else {
            u64::MAX
        })
    }

    fn take_inodes<T>(
        &self,
        folder: &File,
        make: impl Fn(&str) -> rustix::io::Result<T>,
        progress: impl Fn(Taken) -> Result<()>,
    ) -> Result<Taken> {
        let mut taken = Taken::default();
        loop {
            let space = Space::of(folder)?;
            let wanted = space.shortfall(self.goal, 0);
            let room = space.room(self.goal, self.floor);
            if wanted.min(room) == 0 || self.memory_share()? < BLOCK {
                return Ok(Taken {
                    giving_way: wanted > 0,
                    ..taken
                });
            }
            for _ in 0..wanted.min(self.share_of(room, 1)).min(STEP_INODES) {
                match make(&taken.count.to_string()) {
                    Ok(_) => taken.count += 1,
                    Err(Errno::NOSPC) => return Ok(taken),
                    Err(reason) => return Err(reason).doing("make a file"),
                }
            }
            progress(taken)?;
        }
    }
}

fn allocate(file: &File, offset: u64, length: u64) -> std::io::Result<()> {
    match rustix::fs::fallocate(file, FallocateFlags::empty(), offset, length) {
        Err(Errno::OPNOTSUPP) => {}
        result => return Ok(result?),
    }
    let mut block = vec![0; 1 << 20];
    for start in (0..length).step_by(block.len()) {
        noise(&mut block);
        let size =
            usize::try_from(length - start).map_or(block.len(), |left| left.min(block.len()));
        file.write_all_at(&block[..size], offset + start)?;
    }
    file.sync_data()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_released_workers_report_is_read() {
        let taken = crate::fault::worker::report::released::<Taken>().job;
        assert_eq!((taken.count, taken.giving_way), (7, true));
    }
}
