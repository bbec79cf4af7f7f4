//! Disk load, charged to the target, on a file that has no name.

use std::fs::File;
use std::os::unix::fs::FileExt;

use faultd_proto::quantity::about_bytes;
use faultd_proto::v1::{DiskBurnEvidence, DiskBurnFault, evidence};
use memmap2::MmapMut;
use procfs::FromRead;
use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};

use super::filler::{create_unlinked, noise};
use super::folder::{FILE_PREFIX, Folder, remove_entry};
use super::space::Goal;
use crate::error::{Doing, error};
use crate::faults::Job;
use crate::faults::memory::Gauge;
use crate::plan::{Context, Fault, Planning, tag};
use crate::worker::{Report, Reporter, Work, Worker};
use crate::{Health, Observation, Result, Undo};

const FILE_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Burn {
    folder: Folder,
    name: String,
    read: bool,
    write: bool,
    block_bytes: u64,
    worker: Worker,
}

impl Burn {
    pub fn plan(fault: &DiskBurnFault, planning: &mut Planning) -> Result<Self> {
        let folder = Folder::find_writable(planning, &fault.path)?;
        if folder.in_memory {
            return Err(error!(
                Refused,
                "the folder is in memory, so there is no disk to load; give a folder on a disk"
            ));
        }
        folder.space()?.admit(Goal::Add(FILE_BYTES), folder.eviction_floor()?)?;
        let block_bytes =
            if fault.block_bytes == 0 { 1 << 20 } else { fault.block_bytes / 4096 * 4096 };
        if block_bytes > Gauge::new(planning.target, false, false)?.read()?.room() {
            return Err(error!(
                Refused,
                "a block of {} does not fit in the target's free memory; use a smaller one",
                about_bytes(block_bytes)
            ));
        }
        let name = format!("{FILE_PREFIX}{}", tag(planning.uid));
        Ok(Self {
            folder,
            name,
            read: fault.read,
            write: fault.write,
            block_bytes,
            worker: Worker::inside_target(planning)?,
        })
    }

    pub fn prepare(self) -> Result<Work> {
        // Direct, or the page cache would take the load, and the target's memory with it.
        let file = create_unlinked(&self.folder.open_or_fail()?, &self.name, OFlags::DIRECT)
            .doing("make a file for direct I/O")?;
        Ok(Box::new(move |reporter| self.work(&file, reporter).doing("load the disk")))
    }

    fn work(&self, file: &File, reporter: &Reporter) -> Result<(), Box<dyn std::error::Error>> {
        // A mapping is aligned, as direct I/O needs.
        let mut block = MmapMut::map_anon(self.block_bytes.try_into()?)?;
        noise(&mut block);
        let blocks = FILE_BYTES / self.block_bytes;
        // Only what has been written can be read from the disk; a few blocks are enough to read in turn.
        let blocks = if self.write { blocks } else { blocks.min(8) };
        for (turn, offset) in (0..blocks).map(|index| index * self.block_bytes).cycle().enumerate()
        {
            if self.write || (turn as u64) < blocks {
                file.write_all_at(&block, offset)?;
            }
            if self.read {
                file.read_exact_at(&mut block, offset)?;
            }
            if turn == 0 {
                reporter.publish(&Report { working: true, settled: true, ..Default::default() })?;
            }
        }
        Ok(())
    }
}

impl Fault for Burn {
    fn apply(&mut self, context: &Context) -> Result<()> {
        let job = Job::DiskBurn(self.clone());
        self.worker.start(context, job)
    }

    fn observe(&self, _context: &Context) -> Result<Observation> {
        let worker = match self.worker.check(self.folder.process)? {
            Ok((worker, _)) => worker,
            Err(health) => return Ok(health.into()),
        };
        let io = procfs::process::Io::from_file(format!("/proc/{}/io", worker.pid))
            .doing("read the worker's I/O counters")?;
        let evidence = DiskBurnEvidence {
            worker_pid: worker.pid,
            read_bytes: io.read_bytes,
            written_bytes: io.write_bytes,
        };
        let summary =
            format!("{} read, {} written", about_bytes(io.read_bytes), about_bytes(io.write_bytes));
        Ok(Observation::new(Health::Working, summary, evidence::Kind::DiskBurn(evidence)))
    }

    fn undo(&self, context: &Context) -> Result<Undo> {
        self.worker.stop(context)?;
        // The file has a name for an instant, and the worker may have died in it.
        self.folder
            .open()?
            .map_or(Ok(()), |folder| remove_entry(&folder, &self.name))
            .map(|()| Undo::default())
    }

    fn undo_after_reboot(&self, _context: &Context) -> Result<()> {
        self.folder.open_on_node()?.map_or(Ok(()), |folder| remove_entry(&folder, &self.name))
    }
}
