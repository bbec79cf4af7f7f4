//! Workers: the agent's own binary, run again to hold a fault.
//!
//! The agent launches one with its [`Job`]. The worker sets up, drops its privileges and reports
//! that it is ready; only then does the agent say go. A worker whose agent dies before that exits,
//! and any worker can be found by its command line.

mod child;
mod descriptors;
mod job;
mod orders;
pub mod report;

use std::fs::File;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::fs::MemfdFlags;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use self::child::Assignment;
pub use self::child::{main, run};
use self::descriptors::{REPORT, hold_descriptor, read_report};
pub use self::job::{Job, NoReport, NoWorker, Work};
use self::orders::Order;
pub use self::report::{Progress, Report, Reporter};
use super::{Applying, Context, Fault, Planning, Scan, process_gone};
use crate::error::{Doing, error};
use crate::linux::cgroup::Cgroup;
use crate::linux::host;
use crate::linux::process::{self, OUR_NAME, Process};
use crate::{Error, Health, Result, clock};

/// The first argument of a worker.
pub const ROLE: &str = process::WORKER_ROLE;

const START_TIMEOUT: Duration = Duration::from_secs(20);
const EXIT_TIMEOUT: Duration = Duration::from_secs(5);

/// How long apply waits for a worker to reach its level before it settles for "working".
const LEVEL_TIMEOUT: Duration = Duration::from_secs(10);

/// A dying container takes its workers along, up to this long before or after its first process.
const DEATH_SPREAD: Duration = Duration::from_millis(200);

/// The two ends of `oom_score_adj`. Where the kernel picks a victim, a worker is the one to lose.
const PICKED_FIRST: i16 = 1000;
const NEVER_PICKED: i16 = -1000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Worker {
    /// The cgroup that it joins.
    pub cgroup: Cgroup,
    /// Unknown until it has started.
    pub process: Option<Process>,
    /// Set where it must not be the kernel's first victim.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    oom_score_adj: Option<i16>,
}

pub(crate) enum Status<R> {
    Running(Process, Report<R>),
    /// Why the fault is over.
    Over(Health),
}

/// A job that a plan holds but does not store, because only the agent that made it starts it.
pub(crate) fn planned<J>(job: &Option<J>) -> Result<&J> {
    job.as_ref()
        .ok_or_else(|| error!(System, "another agent made the plan"))
}

/// What a paused target and its workers would fight over.
pub(crate) fn running_claim(cgroup: &Cgroup) -> Result<String> {
    Ok(format!("running {}", cgroup.main_folder()?.display()))
}

/// What a worker cannot start without.
pub(crate) fn last_pids_claim(folder: &Path) -> String {
    format!("pids {}", folder.display())
}

impl Worker {
    /// A worker that is charged to the target, and dies with it.
    pub fn inside_target(planning: &mut Planning) -> Result<Self> {
        if planning.target.is_whole_node() {
            return Self::outside_target();
        }
        let whole = planning.target.cgroup()?;
        planning.share(
            running_claim(&whole)?,
            "the target's cgroup, because a paused target stops its workers",
        )?;
        // Without the controller there is no limit to be at.
        for folder in whole.lineage("pids").unwrap_or_default() {
            planning.need_now(last_pids_claim(folder), "the target's last PIDs")?;
        }
        if whole.is_frozen()? {
            return Err(error!(
                Refused,
                "the target is frozen, so a worker could not run in it; thaw it first"
            ));
        }
        let cgroup = planning.target.home_cgroup()?;
        let target = planning.target.process()?;
        let dies_together = cgroup.is_killed_whole()?;
        Ok(Self {
            // The kernel would kill the target along with the worker, so they rank alike. But it
            // spares a process that can never be picked, even from a group's end.
            oom_score_adj: target
                .oom_score_adj()
                .filter(|score| dies_together && *score != NEVER_PICKED),
            cgroup,
            process: None,
        })
    }

    /// A worker that outlives the target's containers.
    pub fn outside_target() -> Result<Self> {
        Ok(Self {
            cgroup: Cgroup::outside_pods()?,
            process: None,
            oom_score_adj: None,
        })
    }

    /// For one whose death would free next to nothing.
    pub fn safe_from_oom_kills(self) -> Self {
        Self {
            oom_score_adj: Some(NEVER_PICKED),
            ..self
        }
    }

    /// Returns once the worker is ready, and waits for [`Self::go`].
    pub fn launch<F: Fault>(&mut self, context: &Applying<F>, job: &F::Job) -> Result<()> {
        let agent = Process::find(std::process::id())?;
        let assignment = Assignment {
            fault: F::NAME.to_owned(),
            agent: agent.ok_or_else(|| error!(System, "cannot find this process in /proc"))?,
            cgroup: self.cgroup.clone(),
            viewer: host::viewer(),
            oom_score_adj: self.oom_score_adj.unwrap_or(PICKED_FIRST),
            job: serde_json::to_value(job).doing("encode the job")?,
        };
        let launched = self
            .spawn(context, &assignment)
            .and_then(|()| context.step("worker-prepared"));
        launched.or_else(|error| self.give_up(context, error))
    }

    fn spawn(&mut self, context: &Context, assignment: &Assignment) -> Result<()> {
        let memory = rustix::fs::memfd_create("report", MemfdFlags::CLOEXEC);
        let report = File::from(memory.doing("make a memory file")?);
        report::write(&report, &Report::<NoReport>::default())?;
        let mut child = Command::new("/proc/self/exe")
            .arg0(OUR_NAME)
            .args([ROLE, &context.tag()])
            .env_clear()
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(report)
            .stderr(Stdio::null())
            .spawn()
            .doing("start a worker")?;
        self.process = Process::find(child.id())?;
        if let Some(channel) = &mut child.stdin {
            channel
                .write_all(&orders::line(assignment)?)
                .doing("give the worker its job")?;
        }

        let is_ready = || match self.latest::<NoReport>()? {
            Status::Running(_, report) => report.error().map_or(Ok(report.ready), Err),
            Status::Over(_) => Err(error!(System, "the worker died as it started")),
        };
        if !clock::wait_until(START_TIMEOUT, is_ready)? {
            return Err(error!(
                System,
                "the worker was not ready in time; is the target starved?"
            ));
        }
        Ok(())
    }

    /// Returns once the job works.
    pub fn go<F>(&self, context: &Applying<F>) -> Result<()> {
        self.start_work(context)
            .or_else(|error| self.give_up(context, error))
    }

    fn start_work<F>(&self, context: &Applying<F>) -> Result<()> {
        let process = self
            .process
            .ok_or_else(|| error!(System, "the worker never started"))?;
        if !process.is_alive()? {
            return Err(error!(System, "the worker died before it began").before_acting());
        }
        orders::send(process, &Order::Go(context.deadline))?;
        context.step("worker-started")?;

        let mut has_begun = false;
        clock::wait_until(LEVEL_TIMEOUT, || match self.status::<NoReport>()? {
            Status::Running(_, report) => {
                has_begun = report.working;
                Ok(report.settled || context.is_hurried())
            }
            // Observing it says why, and an intended OOM kill is no failure.
            Status::Over(_) => {
                has_begun = true;
                Ok(true)
            }
        })?;
        if !has_begun {
            return Err(error!(
                System,
                "the worker had no effect in time; is the target starved?"
            ));
        }
        Ok(())
    }

    /// A plan that failed may not be kept, so only here is it sure to be known which child to reap.
    fn give_up(&self, context: &Context, error: Error) -> Result<()> {
        self.stop(context)?;
        // A container that dies takes its worker along, and that is no failure of the fault's.
        let is_deserted = || {
            Ok(!self.cgroup.is_root()
                && (!self.cgroup.exists()? || self.cgroup.processes()?.is_empty()))
        };
        if clock::wait_until(DEATH_SPREAD, is_deserted)? {
            let exited = error!(NotFound, "the target exited as the fault began");
            return Err(Error {
                nothing_done: error.nothing_done,
                ..exited
            });
        }
        Err(error)
    }

    /// The latest report of a live worker, even one that says that it has failed.
    fn latest<R: DeserializeOwned + Default>(&self) -> Result<Status<R>> {
        let Some(process) = self.process else {
            return Ok(Status::Over(Health::Disturbed(
                "the worker never started".into(),
            )));
        };
        let report = read_report(process);
        // A dying process closes its files a moment before it shows as dead.
        let timeout = if report.is_err() {
            Duration::from_secs(1)
        } else {
            Duration::ZERO
        };
        // Checked after the read, so that the report cannot be a successor's.
        if clock::wait_until(timeout, || Ok(!process.is_alive()?))? {
            let end = process.exit_description()?.unwrap_or_else(|| "died".into());
            let why = format!("the worker (PID {}) {end}", process.pid);
            return Ok(Status::Over(Health::Disturbed(why)));
        }
        Ok(Status::Running(process, report?))
    }

    pub fn status<R: DeserializeOwned + Default>(&self) -> Result<Status<R>> {
        Ok(match self.latest()? {
            Status::Running(
                _,
                Report {
                    failure: Some(reason),
                    ..
                },
            ) => Status::Over(Health::Disturbed(format!("the worker failed: {reason}"))),
            status => status,
        })
    }

    /// As [`Self::status`], for a fault that ends with the `target` process.
    pub fn check<R: DeserializeOwned + Default>(&self, target: Process) -> Result<Status<R>> {
        let status = self.status()?;
        let timeout = if matches!(status, Status::Over(_)) {
            DEATH_SPREAD
        } else {
            Duration::ZERO
        };
        if clock::wait_until(timeout, || Ok(!target.is_alive()?))? {
            return Ok(Status::Over(process_gone(target)));
        }
        Ok(status)
    }

    /// Passes a message to the job's [`Work::listening`].
    pub fn tell(&self, message: &impl Serialize) -> Result<()> {
        let message = serde_json::to_value(message).doing("encode an order")?;
        self.process.map_or(Ok(()), |process| {
            orders::send(process, &Order::Job(message))
        })
    }

    /// As [`Self::stop`]. Returns its PID and its last report, if it was still running.
    pub fn stop_and_read<R: DeserializeOwned + Default>(
        &self,
        context: &Context,
    ) -> Result<Option<(u32, R)>> {
        // While this is held, the report outlives its writer.
        let held = self
            .process
            .and_then(|process| Some((process.pid, hold_descriptor(process, REPORT).ok()??)));
        self.stop(context)?;
        Ok(held.and_then(|(pid, file)| {
            let report = report::read::<R>(&host::path_of(&file)).ok()?;
            report.working.then_some((pid, report.job))
        }))
    }

    pub fn stop(&self, context: &Context) -> Result<()> {
        if let Some(process) = self.process {
            return end(process);
        }
        let tag = context.tag();
        for (process, label) in process::helpers(ROLE)? {
            if label == tag {
                end(process)?;
            }
        }
        Ok(())
    }
}

/// Asks a worker to wind down, if it has that to do, and then kills it.
fn end(worker: Process) -> Result<()> {
    // Whatever goes wrong with those, the kill must still be tried.
    let _ = leave_target(worker);
    let _ = wind_down(worker);
    worker.kill(EXIT_TIMEOUT)
}

/// Exiting takes CPU time, which a throttled or frozen target would not give it.
fn leave_target(worker: Process) -> Result<()> {
    let outside = Cgroup::outside_pods()?;
    if Cgroup::of(worker)? != outside {
        outside.adopt(worker.pid)?;
    }
    Ok(())
}

fn wind_down(worker: Process) -> Result<()> {
    if let Some(timeout) = read_report::<NoReport>(worker)?.winds_down_within {
        orders::send(worker, &Order::Stop)?;
        clock::wait_until(timeout, || Ok(!worker.is_alive()?))?;
    }
    Ok(())
}

/// Finds the workers of every fault.
pub fn scan(scan: &mut Scan) {
    scan.once("workers", |scan| {
        for (process, tag) in process::helpers(ROLE)? {
            if !(scan.is_live)(&tag) {
                scan.found("worker", &format!("PID {}", process.pid), || end(process));
            }
        }
        Ok(())
    });
}
