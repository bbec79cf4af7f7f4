//! Workers: the agent's own binary, run again to hold a load inside the target.
//!
//! The agent sends a [`Brief`]; the worker prepares, drops its privileges and answers; only then
//! does the agent say go. A worker whose agent dies before that exits having done nothing, and
//! one that was told to go can always be found by its command line.

mod child;

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::child::main;
pub(crate) use self::child::{Reporter, Work};
use crate::error::{Doing, error};
use crate::faults::Job;
use crate::linux::cgroup::Cgroup;
use crate::linux::process::{self, OUR_NAME, Process};
use crate::plan::{Context, Planning};
use crate::{Error, Health, Result, clock};

/// The first argument of a worker.
pub const ROLE: &str = process::WORKER_ROLE;

const REPORT_BYTES: usize = 1024;
const START_PATIENCE: Duration = Duration::from_secs(20);
const EXIT_PATIENCE: Duration = Duration::from_secs(5);

/// How long apply waits for a worker to reach its level before it settles for "working".
const LEVEL_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Serialize, Deserialize)]
struct Brief {
    cgroup: Cgroup,
    /// Time since boot.
    deadline: Duration,
    job: Job,
}

/// What a worker says of itself. It lies in the worker's standard output, a memory file, where
/// any later agent can read it; so fields are only ever added.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Report {
    /// It has begun to have an effect.
    pub working: bool,
    /// It is at its level, or is climbing there at the pace that was asked for.
    pub settled: bool,
    pub giving_way: bool,
    pub count: u64,
    pub worker_cores: f64,
    pub target_cores: f64,
    pub failure: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Worker {
    /// The cgroup that it joins.
    pub cgroup: Cgroup,
    /// Unknown until it has started.
    pub process: Option<Process>,
}

pub(crate) enum Status {
    Running(Process, Report),
    Stopped(String),
}

/// What a paused target and its workers would fight over.
pub(crate) fn running_claim(cgroup: &Cgroup) -> Result<String> {
    Ok(format!("running {}", cgroup.main_folder()?.display()))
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
        if whole.is_frozen()? {
            return Err(error!(
                Refused,
                "the target is frozen, so a worker could not run in it; thaw it first"
            ));
        }
        Ok(Self { cgroup: planning.target.home_cgroup()?, process: None })
    }

    /// A worker that outlives the target's containers.
    pub fn outside_target() -> Result<Self> {
        Ok(Self { cgroup: Cgroup::refuge()?, process: None })
    }

    /// Returns once the job works.
    pub fn start(&mut self, context: &Context, job: Job) -> Result<()> {
        // A plan that failed to apply is not kept, so only here is it known which child to reap.
        let Err(error) = self.launch(context, job) else { return Ok(()) };
        self.stop(context)?;
        // A container that dies takes its worker along, and that is no failure of the fault's.
        let is_deserted = || {
            Ok(!self.cgroup.is_root()
                && (!self.cgroup.exists()? || self.cgroup.processes()?.is_empty()))
        };
        if clock::wait_until(Duration::from_millis(200), is_deserted)? {
            return Err(Error {
                nothing_done: error.nothing_done,
                ..error!(NotFound, "the target exited as the fault began")
            });
        }
        Err(error)
    }

    fn launch(&mut self, context: &Context, job: Job) -> Result<()> {
        let acts_early = matches!(&job, Job::DiskFill(fill) if fill.holds_inodes());
        let brief = Brief { cgroup: self.cgroup.clone(), deadline: context.deadline, job };
        let mut channel = self
            .prepare(context, &brief)
            .map_err(|error| Error { nothing_done: !acts_early, ..error })?;
        context.step("worker-prepared")?;
        channel.write_all(b"go\n").doing("start the worker")?;
        context.step("worker-started")?;

        let mut report = Report::default();
        clock::wait_until(LEVEL_PATIENCE, || match self.status()? {
            Status::Running(_, latest) => {
                report = latest;
                Ok(report.settled
                    || context.hurry.is_some_and(|hurry| hurry.load(Ordering::Relaxed)))
            }
            // Observing it says why, and an intended OOM kill is no failure.
            Status::Stopped(_) => {
                report.working = true;
                Ok(true)
            }
        })?;
        if report.working {
            Ok(())
        } else {
            Err(error!(System, "the worker had no effect in time; is the target starved?"))
        }
    }

    fn prepare(&mut self, context: &Context, brief: &Brief) -> Result<UnixStream> {
        let (mut channel, its_end) = UnixStream::pair().doing("make a socket pair")?;
        let report = File::from(
            rustix::fs::memfd_create("report", rustix::fs::MemfdFlags::CLOEXEC)
                .doing("make a memory file")?,
        );
        write_report(&report, &Report::default())?;
        let child = Command::new("/proc/self/exe")
            .arg0(OUR_NAME)
            .args([ROLE, &context.tag()])
            .env_clear()
            .current_dir("/")
            .stdin(OwnedFd::from(its_end))
            .stdout(report)
            .stderr(Stdio::null())
            .spawn()
            .doing("start a worker")?;
        self.process = Process::find(child.id())?;

        let mut ask = || {
            channel.set_read_timeout(Some(START_PATIENCE))?;
            channel.write_all(&[serde_json::to_vec(brief)?, b"\n".to_vec()].concat())?;
            let mut answer = String::new();
            BufReader::new(&channel).read_line(&mut answer)?;
            Ok::<Result<(), String>, std::io::Error>(serde_json::from_str(&answer)?)
        };
        ask().doing("hear from the worker")?.map_err(|reason| error!(System, "{reason}"))?;
        Ok(channel)
    }

    pub fn status(&self) -> Result<Status> {
        let Some(process) = self.process else {
            return Ok(Status::Stopped("the worker never started".into()));
        };
        let report = read_report(process.pid);
        // Checked after the read, so that the report cannot be a successor's.
        if !process.is_alive()?
            || (report.is_err()
                && clock::wait_until(Duration::from_secs(1), || Ok(!process.is_alive()?))?)
        {
            let end = process.exit_description()?.unwrap_or_else(|| "died".into());
            return Ok(Status::Stopped(format!("the worker (PID {}) {end}", process.pid)));
        }
        Ok(match report? {
            Report { failure: Some(reason), .. } => {
                Status::Stopped(format!("the worker failed: {reason}"))
            }
            report => Status::Running(process, report),
        })
    }

    /// The running worker, or why the fault is over.
    pub fn check(&self, target: Process) -> Result<Result<(Process, Report), Health>> {
        let status = self.status()?;
        // A dying container takes its workers along, a moment before or after its first process.
        let patience =
            Duration::from_millis(if matches!(status, Status::Stopped(_)) { 200 } else { 0 });
        let target_gone = clock::wait_until(patience, || Ok(!target.is_alive()?))?;
        Ok(match status {
            _ if target_gone => Err(crate::faults::process_gone(target)),
            Status::Stopped(reason) => Err(Health::Disturbed(reason)),
            Status::Running(process, report) => Ok((process, report)),
        })
    }

    pub fn stop(&self, context: &Context) -> Result<()> {
        if let Some(process) = self.process {
            return process.kill(EXIT_PATIENCE);
        }
        let tag = context.tag();
        let ours = process::helpers(ROLE)?.into_iter().filter(|(_, label)| *label == tag);
        { ours }.try_for_each(|(process, _)| process.kill(EXIT_PATIENCE))
    }
}

fn write_report(file: &File, report: &Report) -> Result<()> {
    let mut bytes = serde_json::to_vec(report).doing("encode the worker's report")?;
    bytes.resize(REPORT_BYTES, b' ');
    file.write_all_at(&bytes, 0).doing("write the worker's report")
}

fn read_report(pid: u32) -> Result<Report> {
    let file = File::open(format!("/proc/{pid}/fd/1")).doing("open the worker's report")?;
    let (mut earlier, mut later) = ([0; REPORT_BYTES], [1; REPORT_BYTES]);
    // A read can overlap a write; two that agree did not.
    while earlier != later {
        earlier = later;
        file.read_exact_at(&mut later, 0).doing("read the worker's report")?;
    }
    serde_json::from_slice(&later).doing("decode the worker's report")
}
