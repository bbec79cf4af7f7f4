//! Uses up a filesystem's space or inodes.
//!
//! On storage that ends with the pod or stays on the node, the fill has a name, so that the kubelet
//! counts it as it would the workload's own files. On a volume it is unlinked and held open by the
//! worker, so that it is freed before the volume can leave the node.

mod filler;
mod pod_end;
mod whereabouts;

use std::fs::File;
use std::os::unix::fs::MetadataExt;

use faultd_proto::quantity::about_bytes;
use faultd_proto::v1::{DiskFillEvidence, DiskFillFault, NoteCode, disk_fill_fault, evidence};
use serde::{Deserialize, Serialize};

use self::filler::Taken;
use self::whereabouts::Whereabouts;
use crate::error::{Doing, error, unless_gone};
use crate::fault::worker::{Report, Status, Worker};
use crate::fault::{
    Applying, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing, process_gone, worker,
};
use crate::linux::host;
use crate::linux::netns::Netns;
use crate::linux::process::Process;
use crate::storage::{self, Floor, Folder, Goal, Space, Storage, files};
use crate::target::Gauge;
use crate::{Error, Health, Observation, Result, Target, Undo};

/// Inside the fill's folder: the file that takes the space.
const BALLAST: &str = "ballast";

/// Each held inode is an open descriptor, and all are made before the worker first answers.
const MAX_HELD_INODES: u64 = 200_000;

/// The kernel memory of an empty file in a tmpfs, rounded up.
const BYTES_PER_INODE: u64 = 2048;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fill {
    folder: Folder,
    name: String,
    goal: Goal,
    floor: Floor,
    /// The process whose exit ends the fill: the sandbox's where the storage outlives the
    /// container.
    owner: Option<Process>,
    /// Stands in for the owner where the runtime keeps no sandbox process.
    pod_network: Option<Netns>,
    worker: Worker,
    #[serde(default, skip_serializing_if = "Whereabouts::is_unknown")]
    whereabouts: Whereabouts,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    unlinked: bool,
}

impl Fill {
    fn is_held(&self) -> bool {
        self.unlinked || self.folder.storage == Storage::Volume
    }

    /// Only root may make files in a volume, so such a worker takes them all before it is ready.
    fn holds_inodes(&self) -> bool {
        self.is_held() && self.goal.is_of_inodes()
    }

    fn owner_gone(&self) -> Result<Option<Health>> {
        Ok(match (self.owner, &self.pod_network) {
            (Some(owner), _) if !owner.is_alive()? => Some(process_gone(owner)),
            (None, Some(network)) if network.open()?.is_none() => {
                Some(Health::TargetGone("the pod's sandbox is gone".into()))
            }
            _ => None,
        })
    }

    /// Bytes that the fill takes up; `None` when someone has removed it.
    fn allocated(
        &self,
        folder: &File,
        worker: Option<(Process, &Report<Taken>)>,
        inodes: u64,
    ) -> Result<Option<u64>> {
        let entry = host::path_of(folder).join(&self.name);
        let found = match (self.goal, worker) {
            (Goal::InodesPercent(_), _) if self.is_held() => return Ok(Some(0)),
            // The files are numbered, and are too many to count at each reading.
            (Goal::InodesPercent(_), _) if inodes > 0 => {
                let sample =
                    [0, inodes / 2, inodes - 1].map(|number| entry.join(number.to_string()));
                let found = sample.iter().find_map(|file| file.symlink_metadata().err());
                found.map_or_else(|| entry.symlink_metadata(), Err)
            }
            (Goal::InodesPercent(_), _) => entry.symlink_metadata(),
            // The worker reports the descriptor's number.
            (_, Some((worker, report))) if self.is_held() => {
                std::fs::metadata(format!("/proc/{}/fd/{}", worker.pid, report.job.count))
            }
            _ => entry.join(BALLAST).symlink_metadata(),
        };
        Ok(unless_gone(found)
            .doing("measure the fill")?
            .map(|metadata| metadata.blocks() * 512))
    }
}

impl Fault for Fill {
    type Spec = DiskFillFault;
    type Job = Self;
    const NAME: &str = "disk-fill";
    const REACH: Reach = Reach::Kernel;

    fn check_node() -> Result<()> {
        Ok(())
    }

    fn lock(target: &Target) -> Result<String> {
        target.cgroup_lock()
    }

    fn plan(fault: &DiskFillFault, planning: &mut Planning) -> Result<Self> {
        if fault.allow_eviction {
            planning.reach_node("allow-eviction can evict other pods")?;
        }
        let folder = Folder::find_writable(planning, &fault.path)?;
        let mut goal = match fault.level {
            Some(disk_fill_fault::Level::SizeBytes(bytes)) => Goal::Add(bytes),
            Some(disk_fill_fault::Level::Percent(percent)) => Goal::Percent(percent),
            Some(disk_fill_fault::Level::LeaveBytes(bytes)) => Goal::Leave(bytes),
            Some(disk_fill_fault::Level::InodesPercent(percent)) => Goal::InodesPercent(percent),
            None => return Err(error!(Invalid, "give one of size, percent, leave, inodes")),
        };
        let floor = if fault.allow_eviction {
            Floor::default()
        } else {
            folder.eviction_floor()?
        };
        let memory_room = folder.in_memory.then(|| {
            let gauge = Gauge::new(planning.target, false, false)?;
            planning.memory_room(&gauge)
        });
        let memory_room = memory_room.transpose()?;
        let wanted = match goal {
            Goal::Add(asked) if fault.up_to => {
                let most = asked.min(memory_room.unwrap_or(u64::MAX));
                let fitting = folder.admit_up_to(most, floor, planning)?;
                if fitting < asked {
                    let note = format!("there is room for about {}", about_bytes(fitting));
                    planning.note(NoteCode::WeakerThanAsked, note);
                }
                goal = Goal::Add(fitting);
                fitting
            }
            _ => folder.admit(goal, floor, planning)?,
        };
        let of_inodes = goal.is_of_inodes();
        if of_inodes && folder.storage == Storage::Volume && wanted > MAX_HELD_INODES {
            return Err(error!(
                Refused,
                "that is {wanted} inodes, and at most {MAX_HELD_INODES} can be held on a volume; \
                 ask for less"
            ));
        }

        let target = planning.target;
        let worker = if let Some(room) = memory_room {
            let bytes = wanted.saturating_mul(if of_inodes { BYTES_PER_INODE } else { 1 });
            planning.reserve_memory(bytes)?;
            if bytes > room {
                return Err(error!(
                    Refused,
                    "the folder is in memory, and the target has room for {} without an OOM \
                     kill; ask for less",
                    about_bytes(room)
                ));
            }
            Worker::inside_target(planning)?
        } else {
            Worker::outside_target()?
        };
        let with_pod =
            folder.storage != Storage::Container && !target.identity.sandbox_id.is_empty();
        Ok(Self {
            name: files::name_for(planning.uid),
            owner: if with_pod {
                target.sandbox_process
            } else {
                Some(folder.process)
            },
            pod_network: target.pod_network.clone().filter(|_| with_pod),
            folder,
            goal,
            floor,
            worker,
            whereabouts: Whereabouts::InPlace,
            unlinked: fault.unlinked,
        })
    }

    fn sharing(&self) -> Sharing {
        Sharing::Room
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        if let Some(on_node) = self.folder.on_node.as_ref().filter(|_| !self.is_held()) {
            storage::note_place(on_node, context).map_err(Error::before_acting)?;
        }
        let job = self.clone();
        let nothing_done = !self.holds_inodes();
        self.worker.launch(context, &job).map_err(|error| Error {
            nothing_done,
            ..error
        })?;
        // The fill is still empty. Before it takes any room, an undo must be able to follow it.
        if !self.is_held() {
            self.whereabouts = self.identify()?;
        }
        context.checkpoint(self)?;
        self.worker.go(context)
    }

    fn observe(&self, context: &Observing) -> Result<Observation> {
        let status = self.worker.status::<Taken>()?;
        if let Some(gone) = self.owner_gone()? {
            return Ok(gone.into());
        }
        let last = if let Some(evidence::Kind::DiskFill(last)) = context.last_evidence {
            last.clone()
        } else {
            Default::default()
        };
        let worker = match &status {
            Status::Running(worker, report) => Some((*worker, report)),
            // A named fill that is complete needs no worker, and one in memory loses it with the
            // container.
            Status::Over(_) if last.complete && !self.is_held() => None,
            Status::Over(health) => return Ok(health.clone().into()),
        };
        let Some(folder) = self.folder.open()? else {
            return Ok(Health::TargetGone("the folder is gone".into()).into());
        };
        let of_inodes = self.goal.is_of_inodes();
        let filled_inodes = worker
            .filter(|_| of_inodes)
            .map_or(last.filled_inodes, |(_, report)| report.job.count);
        let Some(filled_bytes) = self
            .allocated(&folder, worker, filled_inodes)?
            .filter(|bytes| *bytes >= last.filled_bytes / 2)
        else {
            return Ok(
                Health::Disturbed("someone moved, removed or emptied the fill".into()).into(),
            );
        };

        let space = Space::of(&folder)?;
        let evidence = DiskFillEvidence {
            filled_bytes,
            filled_inodes,
            available_bytes: space.available,
            used_percent: space.used_percent(),
            available_inodes: space.available_inodes,
            complete: worker.is_none_or(|(_, report)| report.settled && !report.job.giving_way),
            file: if self.is_held() {
                String::new()
            } else {
                self.folder
                    .path
                    .join(&self.name)
                    .to_string_lossy()
                    .into_owned()
            },
        };
        let progress = match worker {
            Some((_, report)) if report.job.giving_way => {
                ", less than asked, to stay clear of eviction"
            }
            _ if !evidence.complete => " so far",
            _ => "",
        };
        let summary = if of_inodes {
            format!(
                "{} inodes taken{progress}; {} are left",
                evidence.filled_inodes, space.available_inodes
            )
        } else {
            format!(
                "{} filled{progress}; {:.1}% in use, {} left",
                about_bytes(filled_bytes),
                evidence.used_percent,
                about_bytes(space.available)
            )
        };
        Ok(Observation::new(
            Health::Working,
            summary,
            evidence::Kind::DiskFill(evidence),
        ))
    }

    fn lift(&self, context: &Undoing) -> Result<()> {
        self.undo(context)?;
        Ok(())
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        self.worker.stop(context)?;
        context.step("worker-stopped")?;
        self.remove(self.folder.open()?, context)?;
        Ok(Undo::default())
    }

    fn undo_after_reboot(&self, context: &Undoing) -> Result<Undo> {
        self.remove(self.folder.open_on_node()?, context)?;
        Ok(Undo::default())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        worker::scan(scan);
        storage::scan(scan);
        Ok(())
    }
}
