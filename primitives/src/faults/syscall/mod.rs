//! Fails or delays system calls. Every call of a chosen process stops twice in the worker.

mod injector;
mod seccomp;

use faultd_proto::v1::SyscallFault;
use faultd_proto::{calls, time};
use serde::{Deserialize, Serialize};

use self::injector::Injection;
use crate::fault::{Applying, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing, worker};
use crate::trace::{self, CallWorker, Choice, Effect, Scope};
use crate::{Observation, Result, Target, Undo};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Syscall {
    calls: CallWorker,
    /// Only the agent that made the plan starts its worker.
    #[serde(skip)]
    job: Option<Injection>,
}

impl Fault for Syscall {
    type Spec = SyscallFault;
    type Job = Injection;
    const NAME: &str = "syscall";
    const REACH: Reach = Reach::Kernel;
    const PREPARES: bool = true;

    fn check_node() -> Result<()> {
        trace::check_node()
    }

    fn lock(target: &Target) -> Result<String> {
        target.cgroup_lock()
    }

    fn plan(fault: &SyscallFault, planning: &mut Planning) -> Result<Self> {
        let scope = Scope::of_processes(planning, Self::NAME, &fault.processes)?;
        let number = |name: &String| Ok(calls::syscall(name)?.id());
        Ok(Self {
            calls: CallWorker::new(scope.first, Vec::new())?,
            job: Some(Injection {
                scope,
                numbers: fault.calls.iter().map(number).collect::<Result<_>>()?,
                effect: Effect::new(&fault.error, time::duration(fault.delay))?,
                after: fault.after,
                choice: Choice::new(fault.choice),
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
        self.calls.observe()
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
