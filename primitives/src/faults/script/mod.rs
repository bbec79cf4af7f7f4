//! Delays a shell function or makes it exit, by a patched copy that is mounted over its script.

mod definitions;
mod prelude;

use std::path::Path;

use faultd_proto::time;
use faultd_proto::v1::{Evidence, NoteCode, ScriptEvidence, ScriptFault, evidence, script_fault};
use rustix::fs::{OFlags, PROC_SUPER_MAGIC};
use serde::{Deserialize, Serialize};

use self::prelude::{Effect, UPTIME};
use crate::error::error;
use crate::fault::worker::{self, NoWorker};
use crate::fault::{
    Applying, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing, mark, process_gone,
};
use crate::linux::cgroup::Cgroup;
use crate::linux::host;
use crate::storage::{self, Counter, Cover};
use crate::{Error, Health, Observation, Result, Target, Undo};

const MAX_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Script {
    cover: Cover,
    counter: Counter,
    function: String,
    /// Where the function's bodies start.
    lines: Vec<u32>,
    /// Only the agent that made the plan applies it.
    #[serde(skip)]
    effect: Option<Effect>,
}

fn vet_uptime(planning: &mut Planning) -> Result<()> {
    let pid = planning.target.process()?.pid;
    let found = host::open_root_of(pid)
        .and_then(|root| host::open_in(root, Path::new(UPTIME), OFlags::PATH));
    let Ok(found) = found else {
        return Err(error!(
            Refused,
            "the target has no {UPTIME}, by which the script ends the fault; mount /proc there"
        ));
    };
    let namespace = |pid| std::fs::read_link(format!("/proc/{pid}/ns/time")).ok();
    let is_the_kernels =
        rustix::fs::fstatfs(found).is_ok_and(|found| found.f_type == PROC_SUPER_MAGIC);
    if !is_the_kernels || namespace(pid) != namespace(std::process::id()) {
        let text =
            "the target has an uptime of its own, so only a running faultd ends the fault on time";
        planning.note(NoteCode::Unchecked, text);
    }
    Ok(())
}

impl Script {
    fn evidence(&self, faulted: u64) -> Evidence {
        Evidence {
            summary: format!("{faulted} calls of {} were hit", self.function),
            kind: Some(evidence::Kind::Script(ScriptEvidence {
                lines: self.lines.clone(),
                faulted,
            })),
        }
    }

    fn patched(&mut self, context: &Applying<Self>) -> Result<Vec<u8>> {
        let effect = worker::planned(&self.effect)?;
        let prelude = prelude::text(effect, &Counter::path(context.uid), context.deadline);
        let mut script = self.cover.read(MAX_BYTES)?;
        let bodies = definitions::bodies(&script, &self.function)?;
        for body in bodies.iter().rev() {
            script.splice(body.offset..body.offset, prelude.bytes());
        }
        self.lines = bodies.iter().map(|body| body.line).collect();
        Ok(script)
    }
}

impl Fault for Script {
    type Spec = ScriptFault;
    type Job = NoWorker;
    const NAME: &str = "script";
    const REACH: Reach = Reach::Kernel;

    fn check_node() -> Result<()> {
        Ok(())
    }

    fn lock(_target: &Target) -> Result<String> {
        Ok(storage::PATHS_LOCK.into())
    }

    fn plan(fault: &ScriptFault, planning: &mut Planning) -> Result<Self> {
        let process = planning.target.process()?;
        let cover = Cover::plan(planning, process, Path::new(&fault.path))?;
        definitions::bodies(&cover.read(MAX_BYTES)?, &fault.function)?;
        vet_uptime(planning)?;
        // A script may run what its function prints.
        if !fault.message.is_empty() {
            storage::vet_privilege(planning)?;
        }
        let effect = match fault.effect {
            Some(script_fault::Effect::Delay(delay)) => Effect::Delay(time::duration(Some(delay))),
            Some(script_fault::Effect::ExitCode(code)) => Effect::Exit(code, fault.message.clone()),
            None => return Err(error!(Invalid, "give one of delay, exit")),
        };
        Ok(Self {
            cover,
            counter: Counter::plan(planning.target)?,
            function: fault.function.clone(),
            lines: Vec::new(),
            effect: Some(effect),
        })
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        mark::set(&Cgroup::root()?, self, context)?;
        let script = self.patched(context).map_err(Error::before_acting)?;
        self.counter.create(context).map_err(Error::before_acting)?;
        context.step("counter-made")?;
        self.cover.put(&script, None, context)?;
        Ok(())
    }

    fn observe(&self, context: &Observing) -> Result<Observation> {
        let is_on = self.cover.is_on(context);
        let faulted = self.counter.read(context)?;
        let health = if !self.cover.process.is_alive()? {
            process_gone(self.cover.process)
        } else if !is_on? {
            Health::Disturbed("someone has unmounted or replaced the script".into())
        } else if faulted.is_none() {
            Health::Disturbed(format!(
                "someone has removed {}",
                Counter::path(context.uid)
            ))
        } else {
            Health::Working
        };
        Ok(Observation {
            health,
            evidence: faulted.map(|faulted| self.evidence(faulted)),
        })
    }

    fn needs_last_reading(&self) -> bool {
        false
    }

    fn lift(&self, context: &Undoing) -> Result<()> {
        // This also ends it in the shells that have read the copy already.
        self.counter.remove(context)
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        // The count must not keep the fault from ending.
        let faulted = self.counter.read(context).unwrap_or_default();
        self.lift(context)?;
        context.step("counter-removed")?;
        self.cover.remove_everywhere(context)?;
        context.step("uncovered")?;
        Cgroup::root()?.unmark(&context.tag())?;
        Ok(Undo {
            again_in: None,
            evidence: faulted.map(|faulted| self.evidence(faulted)),
        })
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<Undo> {
        // Neither a mount nor /dev/shm outlives a reboot.
        Ok(Undo::default())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        mark::scan_as(scan, "mount", |plan: &Self| plan.cover.to_string())
    }
}
