//! Adds, appends to, changes the mode of, deletes or moves a file of the target.
//!
//! A request becomes a list of changes. Each knows its file by the inode, and is taken back only
//! where that removes nothing which the workload has written.

mod add;
mod append;
mod change;
mod chmod;
mod home;
mod keeper;
mod plan;
mod rename;
mod spot;
mod survey;
mod traces;

use faultd_proto::text::printable;
use faultd_proto::v1::{Evidence, FileEvidence, FileFault, evidence};
use serde::{Deserialize, Serialize};

use self::change::{Change, Step};
use self::home::Moment;
use self::keeper::{Appended, Keeper};
use crate::fault::worker::{self, Status, Worker};
use crate::fault::{
    Applying, Context, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing, process_gone,
};
use crate::linux::process::Process;
use crate::storage::{self, Storage};
use crate::{Error, ErrorKind, Health, Observation, Result, Target, Undo};

/// The most that a fault copies or appends.
const MAX_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Files {
    changes: Vec<Change>,
    /// The process whose exit ends the fault: the sandbox's where the files outlive the container.
    owner: Process,
    /// A sweep may find the plan after a reboot.
    boot_id: String,
    worker: Option<Worker>,
}

impl Files {
    fn moment(&self, context: &Context) -> Result<Moment> {
        let is_same_boot = self.boot_id == context.node.boot_id;
        Ok(Moment {
            is_same_boot,
            target_is_gone: !is_same_boot || !self.owner.is_alive()?,
        })
    }

    /// The worker's job, if there is anything for one to do.
    fn keeper(&self) -> Option<Keeper> {
        let homes = self.changes.iter().flat_map(Change::homes);
        let volumes: Vec<_> = homes
            .filter(|home| home.storage() == Storage::Volume)
            .cloned()
            .collect();
        let repeat = self.changes.iter().find_map(|change| match change {
            Change::Append(append) if append.repeats() => Some(append.clone()),
            _ => None,
        });
        (repeat.is_some() || !volumes.is_empty()).then_some(Keeper { volumes, repeat })
    }

    /// Returns what stays, and why.
    fn take_back(&self, context: &Context) -> Result<Vec<String>> {
        let moment = self.moment(context)?;
        // Once the worker lets go of a volume, only this keeps the kubelet from unmounting it.
        let homes = self.changes.iter().flat_map(Change::homes);
        let _held: Vec<_> = homes.map(|home| home.open(moment)).collect();
        if let Some(worker) = self.worker.as_ref().filter(|_| moment.is_same_boot) {
            worker.stop(context)?;
        }
        let mut stayed = Vec::new();
        for change in self.changes.iter().rev() {
            let stays = match change {
                Change::Add(add) if add.is_copy && !stayed.is_empty() => Some(format!(
                    "the copy {} stays, because it may be the only one",
                    add.spot()
                )),
                _ => change.take_back(moment)?,
            };
            stayed.extend(stays.as_deref().map(printable));
            context.step("change-undone")?;
        }
        Ok(stayed)
    }
}

fn evidence_of(figures: FileEvidence) -> Evidence {
    let mut summary = figures.changes.join("; ");
    if figures.appended_bytes > 0 {
        summary += &format!(" ({} bytes)", figures.appended_bytes);
    }
    if !figures.stayed.is_empty() {
        summary = format!("not all is as it was: {}", figures.stayed.join("; "));
    }
    Evidence {
        summary,
        kind: Some(evidence::Kind::File(figures)),
    }
}

impl Fault for Files {
    type Spec = FileFault;
    type Job = Keeper;
    const NAME: &str = "file";
    const REACH: Reach = Reach::Kernel;

    fn check_node() -> Result<()> {
        Ok(())
    }

    fn lock(_target: &Target) -> Result<String> {
        Ok(storage::PATHS_LOCK.into())
    }

    fn plan(fault: &FileFault, planning: &mut Planning) -> Result<Self> {
        storage::vet_privilege(planning)?;
        let changes = plan::changes(fault, planning)?;
        let mut homes = changes.iter().flat_map(Change::homes);
        let with_pod = homes.all(|home| home.storage() != Storage::Container);
        let mut homes = changes.iter().flat_map(Change::homes);
        if homes.any(|home| home.storage() != Storage::Container) {
            storage::vet_privilege_of_pod(planning)?;
        }
        let target = planning.target;
        let sandbox = target.sandbox_process.filter(|_| with_pod);
        let mut plan = Self {
            owner: sandbox.unwrap_or(target.process()?),
            changes,
            boot_id: planning.node.boot_id.clone(),
            worker: None,
        };
        if plan.keeper().is_some() {
            plan.worker = Some(Worker::outside_target()?.safe_from_oom_kills());
        }
        Ok(plan)
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        traces::leave(self, context).map_err(Error::before_acting)?;
        for number in 0..self.changes.len() {
            let as_first = |error| Error {
                nothing_done: number == 0,
                ..error
            };
            self.changes[number].make_ready().map_err(as_first)?;
            traces::update(self, context).map_err(as_first)?;
            context.checkpoint(self)?;
            // A refusal, unlike a failure, comes before anything has changed.
            self.changes[number]
                .make()
                .map_err(|error| match error.kind {
                    ErrorKind::System => error,
                    _ => as_first(error),
                })?;
            context.step("file-changed")?;
        }
        if let (Some(job), Some(worker)) = (self.keeper(), &mut self.worker) {
            worker.launch(context, &job)?;
            worker.go(context)?;
        }
        Ok(())
    }

    fn observe(&self, context: &Observing) -> Result<Observation> {
        let mut figures = FileEvidence::default();
        let mut health = Health::Working;
        for change in &self.changes {
            if let Some(cause) = change.disturbance()? {
                health = Health::Disturbed(printable(&cause));
            }
            figures.changes.push(printable(&change.describe()));
            if let Change::Append(append) = change {
                figures.appended_bytes = append.first_round_bytes()?;
            }
        }
        let status = self.worker.as_ref().map(Worker::status::<Appended>);
        if !self.owner.is_alive()? {
            return Ok(process_gone(self.owner).into());
        }
        match status.transpose()? {
            Some(Status::Running(_, report)) => figures.appended_bytes += report.job.bytes,
            Some(Status::Over(health)) => return Ok(health.into()),
            None => {}
        }
        // What was not read back is no evidence.
        let is_read = health == Health::Working || context.last_evidence.is_some();
        Ok(Observation {
            health,
            evidence: is_read.then(|| evidence_of(figures)),
        })
    }

    fn lift(&self, context: &Undoing) -> Result<()> {
        // An apply that is stuck has left its latest plan in the mark.
        let latest = traces::latest(context)?;
        latest.as_ref().unwrap_or(self).take_back(context)?;
        Ok(())
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        let stayed = self.take_back(context)?;
        traces::remove(context)?;
        let last = match context.last_evidence {
            Some(evidence::Kind::File(last)) => last.clone(),
            _ => FileEvidence::default(),
        };
        Ok(Undo {
            again_in: None,
            evidence: (!stayed.is_empty()).then(|| evidence_of(FileEvidence { stayed, ..last })),
        })
    }

    fn undo_after_reboot(&self, context: &Undoing) -> Result<Undo> {
        self.undo(context)
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        worker::scan(scan);
        traces::scan(scan)
    }
}
