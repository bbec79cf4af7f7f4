//! The disk-fill worker.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, fchown};
use std::time::Duration;

use rustix::fs::{AtFlags, FallocateFlags, Mode, OFlags};
use rustix::io::Errno;

use super::fill::{BALLAST, Fill};
use super::space::{Goal, Space};
use crate::Result;
use crate::error::Doing;
use crate::linux::privileges::NOBODY;
use crate::linux::process;
use crate::worker::{Report, Reporter, Work};

const BLOCK: u64 = 4096;

/// The most that is taken between two looks at the filesystem, which others use too.
const STEP_BYTES: u64 = 256 << 20;
const STEP_INODES: u64 = 256;

pub fn create(folder: &File, name: &str, flags: OFlags) -> rustix::io::Result<File> {
    let flags = flags | OFlags::CREATE | OFlags::EXCL | OFlags::RDWR | OFlags::CLOEXEC;
    rustix::fs::openat(folder, name, flags, Mode::RUSR | Mode::WUSR).map(File::from)
}

/// A file that has no name, and so cannot outlast its descriptor.
pub fn create_unlinked(folder: &File, name: &str, flags: OFlags) -> rustix::io::Result<File> {
    let file = create(folder, name, flags);
    // A refused O_DIRECT leaves the file behind.
    let unlinked = rustix::fs::unlinkat(folder, name, AtFlags::empty());
    file.and_then(|file| unlinked.map(|()| file))
}

/// Data that a compressing filesystem cannot shrink.
pub fn noise(bytes: &mut [u8]) {
    fastrand::Rng::new().fill(bytes);
}

impl Fill {
    pub fn prepare(self) -> Result<Work> {
        let parent = self.folder.open_or_fail()?;
        let owner =
            self.owner.filter(|_| self.is_held()).map(|owner| owner.pidfd()).transpose()?.flatten();
        let what = format_args!("make {} in the target", self.name);
        let held_ballast = self.is_held() && !matches!(self.goal, Goal::InodesPercent(_));
        let mut held_inodes = 0;
        let (folder, ballast) = if self.is_held() && !held_ballast {
            // Only root may write in the volume, and a folder of ours would travel with it.
            held_inodes = self.hold_inodes(&parent)?;
            (parent.try_clone().doing(what)?, None)
        } else if held_ballast {
            let ballast = create_unlinked(&parent, &self.name, OFlags::empty()).doing(what)?;
            (parent.try_clone().doing(what)?, Some(ballast))
        } else {
            // A folder of the worker's own, so that it can go on without privileges.
            rustix::fs::mkdirat(&parent, &self.name, Mode::RWXU).doing(what)?;
            let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
            let folder = File::from(
                rustix::fs::openat(&parent, &self.name, flags, Mode::empty()).doing(what)?,
            );
            fchown(&folder, Some(NOBODY), Some(NOBODY)).doing(what)?;
            (folder, None)
        };
        drop(parent);
        Ok(Box::new(move |reporter| {
            if let Some(owner) = owner {
                // The pod's end frees the volume at once, whether or not an agent is there to see it.
                let watch = move || {
                    while !process::has_exited(&owner, Duration::from_secs(3600)).unwrap_or(true) {}
                    std::process::exit(0)
                };
                std::thread::Builder::new().spawn(watch).doing("start a thread")?;
            }
            match self.goal {
                Goal::InodesPercent(_) if self.is_held() => reporter.publish(&Report {
                    working: true,
                    settled: true,
                    count: held_inodes,
                    ..Default::default()
                }),
                Goal::InodesPercent(_) => self
                    .take_inodes(
                        &folder,
                        |name| create(&folder, name, OFlags::empty()).map(drop),
                        |report| reporter.publish(report),
                    )
                    .map(drop),
                _ => {
                    let ballast = ballast
                        .map_or_else(|| create(&folder, BALLAST, OFlags::empty()), Ok)
                        .doing("make the fill")?;
                    self.take_space(ballast, reporter)
                }
            }
        }))
    }

    fn take_space(&self, ballast: File, reporter: &Reporter) -> Result<()> {
        let mut report =
            Report { count: ballast.as_raw_fd().unsigned_abs().into(), ..Default::default() };
        let (mut taken, mut step_limit) = (0, STEP_BYTES);
        loop {
            let space = Space::of(&ballast)?;
            let (wanted, room) =
                (space.shortfall(self.goal, taken), space.room(self.goal, self.floor));
            let step = wanted.min(room).min(step_limit) / BLOCK * BLOCK;
            if step == 0 {
                report.giving_way = self.floor.bytes > 0 && wanted > room + (1 << 20);
                break;
            }
            match allocate(&ballast, taken, step) {
                Ok(()) => taken += step,
                // The filesystem needs a few blocks of its own to record the last ones.
                Err(reason) if reason.raw_os_error() == Some(libc::ENOSPC) => step_limit = step / 2,
                Err(reason) => return Err(reason).doing("fill the disk"),
            }
            report.working = taken > 0;
            reporter.publish(&report)?;
        }
        reporter.publish(&Report { working: true, settled: true, ..report })?;
        if self.is_held() {
            std::mem::forget(ballast);
        }
        Ok(())
    }

    fn hold_inodes(&self, folder: &File) -> Result<u64> {
        let make =
            |_: &str| create_unlinked(folder, &self.name, OFlags::empty()).map(std::mem::forget);
        self.take_inodes(folder, make, |_| Ok(()))
    }

    fn take_inodes(
        &self,
        folder: &File,
        make: impl Fn(&str) -> rustix::io::Result<()>,
        progress: impl Fn(&Report) -> Result<()>,
    ) -> Result<u64> {
        let mut report = Report { working: true, ..Default::default() };
        while !report.settled {
            let space = Space::of(folder)?;
            let (wanted, room) = (space.shortfall(self.goal, 0), space.room(self.goal, self.floor));
            (report.settled, report.giving_way) = (wanted.min(room) == 0, room == 0 && wanted > 0);
            for _ in 0..wanted.min(room).min(STEP_INODES) {
                match make(&report.count.to_string()) {
                    Ok(()) => report.count += 1,
                    Err(Errno::NOSPC) => report.settled = true,
                    Err(reason) => return Err(reason).doing("make a file"),
                }
            }
            progress(&report)?;
        }
        Ok(report.count)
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
