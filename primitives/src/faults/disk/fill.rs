//! Uses up a filesystem's space or inodes.
//!
//! On storage that ends with the pod or stays on the node, the fill has a name, so that the kubelet
//! counts it as it would the workload's own files. On a volume it is unlinked and held open by the
//! worker, so that it is freed before the volume can leave the node.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use faultd_proto::quantity::about_bytes;
use faultd_proto::v1::{DiskFillEvidence, DiskFillFault, disk_fill_fault, evidence};
use serde::{Deserialize, Serialize};

use super::folder::{FILE_PREFIX, Folder, PLACES_DIR, Storage, remove_entry};
use super::space::{Floor, Goal, Space};
use crate::error::{Doing, error, unless_gone};
use crate::faults::memory::Gauge;
use crate::faults::{Job, process_gone};
use crate::linux::host;
use crate::linux::netns::Netns;
use crate::linux::process::Process;
use crate::plan::{Context, Fault, Planning, tag};
use crate::worker::{Report, Status, Worker};
use crate::{Health, Observation, Result, Undo};

/// Inside the fill's folder: the file that takes the space.
pub const BALLAST: &str = "ballast";

/// Each held inode is an open descriptor, and all are made before the worker first answers.
const MAX_HELD_INODES: u64 = 200_000;

/// The kernel memory of an empty file in a tmpfs, rounded up.
const BYTES_PER_INODE: u64 = 2048;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fill {
    pub(super) folder: Folder,
    pub(super) name: String,
    pub(super) goal: Goal,
    pub(super) floor: Floor,
    /// The process whose exit ends the fill: the sandbox's where the storage outlives the container.
    pub(super) owner: Option<Process>,
    /// Stands in for the owner where the runtime keeps no sandbox process.
    pod_network: Option<Netns>,
    worker: Worker,
}

impl Fill {
    pub fn plan(fault: &DiskFillFault, planning: &mut Planning) -> Result<Self> {
        if fault.allow_eviction {
            planning.reach_node("allow-eviction can evict other pods")?;
        }
        let folder = Folder::find_writable(planning, &fault.path)?;
        let goal = match fault.level {
            Some(disk_fill_fault::Level::SizeBytes(bytes)) => Goal::Add(bytes),
            Some(disk_fill_fault::Level::Percent(percent)) => Goal::Percent(percent),
            Some(disk_fill_fault::Level::LeaveBytes(bytes)) => Goal::Leave(bytes),
            Some(disk_fill_fault::Level::InodesPercent(percent)) => Goal::InodesPercent(percent),
            None => return Err(error!(Invalid, "give one of size, percent, leave, inodes")),
        };
        let floor =
            if fault.allow_eviction { Floor::default() } else { folder.eviction_floor()? };
        let wanted = folder.space()?.admit(goal, floor)?;
        let of_inodes = matches!(goal, Goal::InodesPercent(_));
        if of_inodes && folder.storage == Storage::Volume && wanted > MAX_HELD_INODES {
            return Err(error!(
                Refused,
                "that is {wanted} inodes, and at most {MAX_HELD_INODES} can be held on a volume; ask for less"
            ));
        }

        let target = planning.target;
        let worker = if folder.in_memory {
            let room = Gauge::new(target, false, false)?.read()?.room();
            if wanted.saturating_mul(if of_inodes { BYTES_PER_INODE } else { 1 }) > room {
                return Err(error!(
                    Refused,
                    "the folder is in memory, and the target has room for {} without an OOM kill; ask for less",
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
            name: format!("{FILE_PREFIX}{}", tag(planning.uid)),
            owner: if with_pod { target.sandbox_process } else { Some(folder.process) },
            pod_network: target.pod_network.clone().filter(|_| with_pod),
            folder,
            goal,
            floor,
            worker,
        })
    }

    pub(super) fn is_held(&self) -> bool {
        self.folder.storage == Storage::Volume
    }

    /// Those are taken while the worker still has its privileges.
    pub fn holds_inodes(&self) -> bool {
        self.is_held() && matches!(self.goal, Goal::InodesPercent(_))
    }

    fn place_link(&self, context: &Context) -> PathBuf {
        context.node.settings.scratch_dir.join(PLACES_DIR).join(context.tag())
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
    fn allocated(&self, folder: &File, worker: Option<(Process, &Report)>) -> Result<Option<u64>> {
        let entry = host::path_of(folder).join(&self.name);
        let found = match (self.goal, worker) {
            (Goal::InodesPercent(_), _) if self.is_held() => return Ok(Some(0)),
            (Goal::InodesPercent(_), _) => entry.symlink_metadata(),
            // The worker reports the descriptor's number.
            (_, Some((worker, report))) if self.is_held() => {
                std::fs::metadata(format!("/proc/{}/fd/{}", worker.pid, report.count))
            }
            _ => entry.join(BALLAST).symlink_metadata(),
        };
        Ok(unless_gone(found).doing("measure the fill")?.map(|metadata| metadata.blocks() * 512))
    }

    fn remove(&self, folder: Option<File>, context: &Context) -> Result<()> {
        let is_missing = |folder: &File| {
            matches!(
                unless_gone(host::path_of(folder).join(&self.name).symlink_metadata()),
                Ok(None)
            )
        };
        // The workload may have renamed the folder, as log rotation does.
        let found = match folder {
            // A folder that cannot be read must fail the removal, and not pass for an empty one.
            Some(folder) if self.is_held() || !is_missing(&folder) => Some(folder),
            _ => self
                .folder
                .siblings()
                .find(|sibling| host::path_of(sibling).join(&self.name).symlink_metadata().is_ok()),
        };
        found.map_or(Ok(()), |folder| remove_entry(&folder, &self.name))?;
        context.step("fill-removed")?;
        // The link is only a hint for the scan, and its disk may be read-only.
        let _ = std::fs::remove_file(self.place_link(context));
        Ok(())
    }
}

impl Fault for Fill {
    fn apply(&mut self, context: &Context) -> Result<()> {
        if let Some(on_node) = self.folder.on_node.as_ref().filter(|_| !self.is_held()) {
            let link = self.place_link(context);
            let linked = std::fs::create_dir_all(link.with_file_name("")).and_then(|()| {
                unless_gone(std::fs::remove_file(&link))?;
                std::os::unix::fs::symlink(on_node, &link)
            });
            linked.doing("note where the fill is").map_err(crate::Error::before_acting)?;
        }
        let job = Job::DiskFill(self.clone());
        self.worker.start(context, job)
    }

    fn observe(&self, context: &Context) -> Result<Observation> {
        let status = self.worker.status()?;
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
            // A named fill that is complete needs no worker, and one in memory loses it with the container.
            Status::Stopped(_) if last.complete && !self.is_held() => None,
            Status::Stopped(reason) => return Ok(Health::Disturbed(reason.clone()).into()),
        };
        let Some(folder) = self.folder.open()? else {
            return Ok(Health::TargetGone("the folder is gone".into()).into());
        };
        let Some(filled_bytes) =
            self.allocated(&folder, worker)?.filter(|bytes| *bytes >= last.filled_bytes / 2)
        else {
            return Ok(Health::Disturbed("someone removed or emptied the fill".into()).into());
        };

        let space = Space::of(&folder)?;
        let of_inodes = matches!(self.goal, Goal::InodesPercent(_));
        let evidence = DiskFillEvidence {
            filled_bytes,
            filled_inodes: worker
                .filter(|_| of_inodes)
                .map_or(last.filled_inodes, |(_, report)| report.count),
            available_bytes: space.available,
            used_percent: space.used_percent(),
            available_inodes: space.available_inodes,
            complete: worker.is_none_or(|(_, report)| report.settled && !report.giving_way),
            file: if self.is_held() {
                String::new()
            } else {
                self.folder.path.join(&self.name).to_string_lossy().into_owned()
            },
        };
        let progress = match worker {
            Some((_, report)) if report.giving_way => {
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
        Ok(Observation::new(Health::Working, summary, evidence::Kind::DiskFill(evidence)))
    }

    fn undo(&self, context: &Context) -> Result<Undo> {
        self.worker.stop(context)?;
        context.step("worker-stopped")?;
        self.remove(self.folder.open()?, context).map(|()| Undo::default())
    }

    fn undo_after_reboot(&self, context: &Context) -> Result<()> {
        self.remove(self.folder.open_on_node()?, context)
    }
}
