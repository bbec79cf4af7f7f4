//! Fails or delays the target's operations on the files in a folder. It mounts nothing, and
//! changes no file.

mod holder;
mod hooks;
mod job;
mod names;
mod programs;
mod roots;
mod rule;

use std::path::Path;

use faultd_proto::time;
use faultd_proto::v1::{IoFault, IoOperation, NoteCode};
use serde::{Deserialize, Serialize};

use self::job::BadDisk;
use self::rule::Rule;
use crate::fault::{
    Applying, Fault, Observing, Planning, Probe, Reach, Scan, Sharing, Undoing, worker,
};
use crate::storage::Folder;
use crate::trace::{self, CallWorker, Effect, Scope};
use crate::{Error, Health, Observation, Result, Target, Undo};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Io {
    calls: CallWorker,
    folder: Folder,
    /// Only the agent that made the plan starts its worker.
    #[serde(skip)]
    job: Option<BadDisk>,
}

fn only_errors(reason: &Error) -> String {
    format!("no delay, and no error on fsync: {reason}")
}

fn operations(fault: &IoFault, planning: &mut Planning) -> Vec<i32> {
    if !fault.operations.is_empty() {
        return fault.operations.clone();
    }
    let mut all = rule::every_operation();
    if let Err(reason) = trace::check_node() {
        planning.note(NoteCode::WeakerThanAsked, only_errors(&reason));
        all.retain(|operation| *operation != i32::from(IoOperation::Fsync));
    }
    all
}

fn plan_tracing(planning: &mut Planning) -> Result<Scope> {
    let scope = trace::check_node().and_then(|()| Scope::of_cgroup(planning, Io::NAME));
    scope.map_err(|mut refusal| {
        refusal.message += " (io traces only for a delay or for fsync)";
        refusal
    })
}

impl Fault for Io {
    type Spec = IoFault;
    type Job = BadDisk;
    const NAME: &str = "io";
    const REACH: Reach = Reach::Kernel;
    const PREPARES: bool = true;

    fn check_node() -> Result<()> {
        static HOOK: Probe = Probe::new(hooks::try_one);
        programs::check_build()?;
        HOOK.check()
    }

    fn limits() -> Result<Vec<String>> {
        Ok(trace::check_node().err().iter().map(only_errors).collect())
    }

    fn lock(target: &Target) -> Result<String> {
        target.cgroup_lock()
    }

    fn plan(fault: &IoFault, planning: &mut Planning) -> Result<Self> {
        let cgroup = planning.expendable_cgroup(Self::NAME)?;
        let folder = Folder::find(planning.target, Path::new(&fault.path))?;
        let rule = Rule {
            cgroup,
            roots: roots::of(&folder)?,
            names: fault.names.clone(),
            operations: operations(fault, planning),
            effect: Effect::new(&fault.error, time::duration(fault.delay))?,
            percent: fault.percent.unwrap_or(100.0),
        };
        let scope = rule.needs_tracer().then(|| plan_tracing(planning));
        Ok(Self {
            calls: CallWorker::new(folder.process, Vec::new())?,
            folder,
            job: Some(BadDisk {
                rule,
                scope: scope.transpose()?,
                program_name: format!("io_{}", crate::fault::tag(planning.uid)),
            }),
        })
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    fn prepare(&mut self, context: &Applying<Self>) -> Result<()> {
        self.calls
            .worker
            .launch(context, worker::planned(&self.job)?)
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        self.calls.worker.go(context)
    }

    fn observe(&self, _context: &Observing) -> Result<Observation> {
        let mut observation = self.calls.observe()?;
        // The programs know the folder by its inode, which a new folder may be given.
        if observation.health == Health::Working
            && self.folder.open_in_target()?.is_none()
            && self.folder.process.is_alive()?
        {
            observation.health = Health::Disturbed("the folder was moved or removed".into());
        }
        Ok(observation)
    }

    fn needs_last_reading(&self) -> bool {
        false
    }

    fn lift(&self, context: &Undoing) -> Result<()> {
        self.calls.worker.stop(context)
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        self.calls.undo(context)
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<Undo> {
        Ok(Undo::default())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        worker::scan(scan);
        Ok(())
    }
}
