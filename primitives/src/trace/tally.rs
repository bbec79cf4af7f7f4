//! What a worker that acts on calls has counted, and the evidence that is made of that.

use std::time::Duration;

use faultd_proto::v1::{CallEvidence, evidence};
use serde::{Deserialize, Serialize};

use crate::fault::Undoing;
use crate::fault::worker::{Status, Worker};
use crate::linux::process::Process;
use crate::{Health, Observation, Result, Undo};

/// A worker reports several times a second.
const SILENT_AFTER: Duration = Duration::from_secs(8);

/// The worker's report. Fields are only ever added.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub seen: u64,
    pub matched: u64,
    pub faulted: u64,
    pub missed: u64,
    pub traced_threads: u32,
    pub skipped_processes: u64,
    /// Programs that were started meanwhile, and then those of them that were caught late.
    pub started_programs: u64,
    pub late_programs: u64,
}

impl Tally {
    /// Counts a call that was chosen.
    pub fn count(&mut self, has_acted: bool) {
        self.faulted += u64::from(has_acted);
        self.missed += u64::from(!has_acted);
    }
}

/// The worker's latest tally. One that has fallen silent may be holding the target's threads up.
pub fn read_worker(worker: &Worker, target: Process) -> Result<Status<Tally>> {
    Ok(match worker.check(target)? {
        Status::Running(_, report) if report.age().is_some_and(|age| age > SILENT_AFTER) => {
            let why = "the worker has stopped answering; it is frozen or starved";
            Status::Over(Health::Disturbed(why.into()))
        }
        status => status,
    })
}

/// The part of a plan that holds such a worker.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CallWorker {
    pub worker: Worker,
    /// The fault ends with this process.
    target: Process,
    /// Where in the program it acts, if it does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    places: Vec<String>,
}

impl CallWorker {
    pub fn new(target: Process, places: Vec<String>) -> Result<Self> {
        Ok(Self {
            worker: Worker::outside_target()?,
            target,
            places,
        })
    }

    fn observation(&self, worker_pid: u32, tally: &Tally) -> Observation {
        let mut summary = format!(
            "{} calls seen, {} matched, {} faulted",
            tally.seen, tally.matched, tally.faulted
        );
        if tally.missed > 0 {
            summary += &format!(", {} missed", tally.missed);
        }
        if tally.skipped_processes > 0 {
            summary += &format!(
                "; {} processes could not be traced",
                tally.skipped_processes
            );
        }
        let evidence = CallEvidence {
            worker_pid,
            seen: tally.seen,
            matched: tally.matched,
            faulted: tally.faulted,
            missed: tally.missed,
            traced_threads: tally.traced_threads,
            skipped_processes: tally.skipped_processes,
            places: self.places.clone(),
        };
        Observation::new(Health::Working, summary, evidence::Kind::Calls(evidence))
    }

    pub fn observe(&self) -> Result<Observation> {
        Ok(match read_worker(&self.worker, self.target)? {
            Status::Running(worker, report) => self.observation(worker.pid, &report.job),
            Status::Over(health) => health.into(),
        })
    }

    /// All that the worker has put into the kernel goes with it.
    pub fn undo(&self, context: &Undoing) -> Result<Undo> {
        let last = self.worker.stop_and_read(context)?;
        Ok(Undo {
            evidence: last.and_then(|(pid, tally)| self.observation(pid, &tally).evidence),
            ..Undo::default()
        })
    }
}
