//! The clock of one container: its processes read the time through a patched vDSO.

use faultd_proto::text::quoted;
use faultd_proto::v1::{ClockEvidence, evidence};
use serde::{Deserialize, Serialize};

use super::patched::State;
use super::shifter::Shifting;
use super::vdso::Patch;
use super::{Clock, observation, proto_offset, restore, waiters};
use crate::error::{Doing, error};
use crate::fault::worker::{Status, Worker};
use crate::fault::{self, Applying, Fault, Planning, Scan, TAG_LENGTH, Undoing};
use crate::trace::{self, Scope, Tally};
use crate::{Observation, Result, Undo};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ContainerClock {
    pub worker: Worker,
    scope: Scope,
    /// The fault's tag, as the stub holds it.
    tag: u64,
    /// Nanoseconds.
    offset: i64,
}

/// Fails unless this node can shift a container's clock.
pub fn check_node() -> Result<Patch> {
    trace::check_node()?;
    Patch::for_this_kernel()
}

fn add_counts(evidence: &mut ClockEvidence, worker_pid: u32, tally: &Tally) {
    evidence.worker_pid = worker_pid;
    evidence.started_programs = tally.started_programs;
    evidence.late_programs = tally.late_programs;
    evidence.seen = tally.seen;
    evidence.faulted = tally.faulted;
}

impl ContainerClock {
    pub fn plan(offset: i64, planning: &mut Planning) -> Result<Self> {
        let patch = check_node()?;
        let scope = Scope::of_cgroup(planning, Clock::NAME)?;
        for found in scope.wanted()? {
            let pid = found.process.pid;
            if restore::read(&patch, pid).is_some_and(|(_, state)| state != State::Original) {
                return Err(error!(
                    Refused,
                    "the vDSO of {} (PID {pid}) is not the kernel's own; end what has patched it, \
                     or restart the process",
                    quoted(&found.name)
                ));
            }
        }
        Ok(Self {
            worker: Worker::outside_target()?,
            scope,
            tag: u64::from_str_radix(&fault::tag(planning.uid), 16).doing("read the tag")?,
            offset,
        })
    }

    pub fn prepare(&mut self, context: &Applying<Clock>) -> Result<()> {
        let job = Shifting {
            scope: self.scope.clone(),
            tag: self.tag,
            offset: self.offset,
        };
        self.worker.launch(context, &job)
    }

    pub fn observe(&self) -> Result<Observation> {
        let (worker, report) = match trace::read_worker(&self.worker, self.scope.first)? {
            Status::Running(worker, report) => (worker, report),
            Status::Over(health) => return Ok(health.into()),
        };
        let patch = Patch::for_this_kernel()?;
        let mut evidence = ClockEvidence::default();
        add_counts(&mut evidence, worker.pid, &report.job);
        for found in self.scope.wanted()? {
            match restore::read(&patch, found.process.pid) {
                Some((_, State::Patched { shift, is_whole }))
                    if is_whole && shift.tag == self.tag =>
                {
                    evidence.shifted_processes += 1;
                    evidence.offset = Some(proto_offset(shift.offset));
                }
                _ => evidence.unshifted_processes += u32::from(found.process.is_alive()?),
            }
        }
        Ok(observation(evidence))
    }

    pub fn lift(&self, context: &Undoing) -> Result<()> {
        self.worker.stop(context)?;
        let patch = Patch::for_this_kernel()?;
        let pids = restore::with_tag(&patch, self.tag)?;
        if restore::disarm(&patch, &pids) {
            return Ok(());
        }
        restore::restore(&patch, self.tag, pids)
    }

    pub fn undo(&self, context: &Undoing) -> Result<Undo> {
        let last_report = self.worker.stop_and_read::<Tally>(context)?;
        context.step("worker-stopped")?;
        let patch = Patch::for_this_kernel()?;
        let pids = restore::with_tag(&patch, self.tag)?;
        restore::disarm(&patch, &pids);

        let mut evidence = match context.last_evidence {
            Some(evidence::Kind::Clock(last)) => Some(last.clone()),
            _ => (!pids.is_empty()).then(ClockEvidence::default),
        };
        if let Some(evidence) = &mut evidence {
            if let Some((worker_pid, tally)) = &last_report {
                add_counts(evidence, *worker_pid, tally);
            }
            if self.offset > 0 && !pids.is_empty() {
                evidence.waiters = waiters::among(&pids);
            }
        }
        restore::restore(&patch, self.tag, pids)?;
        Ok(Undo {
            evidence: evidence.and_then(|evidence| observation(evidence).evidence),
            ..Undo::default()
        })
    }
}

pub fn scan(scan: &mut Scan) -> Result<()> {
    // Where no patch can be made, none was.
    let Ok(patch) = Patch::for_this_kernel() else {
        return Ok(());
    };
    for (pid, shift) in restore::patched_processes(&patch)? {
        if !(scan.is_live)(&format!("{:0TAG_LENGTH$x}", shift.tag)) {
            let remove = || restore::restore(&patch, shift.tag, vec![pid]);
            scan.found("clock", &format!("a patched vDSO in PID {pid}"), remove);
        }
    }
    Ok(())
}
