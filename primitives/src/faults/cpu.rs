//! CPU load, from threads that spin for a share of every period.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use caps::Capability;
use faultd_proto::v1::{CpuEvidence, CpuFault, NoteCode, cpu_fault, evidence};
use faultd_proto::{quantity, time, values};
use rustix::thread::CpuSet;
use rustix::time::ClockId;
use serde::{Deserialize, Serialize};

use crate::error::{Doing, error};
use crate::fault::worker::{Job, Progress, Reporter, Status, Work, Worker};
use crate::fault::{Applying, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing, worker};
use crate::linux::cgroup::Cgroup;
use crate::linux::process::Process;
use crate::{Health, Observation, Result, Target, Undo, clock};

/// Half of the usual quota period, so that the load is spread within each.
const PERIOD: Duration = Duration::from_millis(50);
const REPORT_EVERY: Duration = Duration::from_secs(1);

/// How many seconds of a shortfall or a surplus are made up for later.
const MEMORY_SECONDS: f64 = 0.3;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Level {
    AddCores(f64),
    HoldPercent(f64),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cpu {
    target: Process,
    cgroup: Cgroup,
    worker: Worker,
    level: Level,
    cpus: BTreeSet<u16>,
    ramp: Duration,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    threads: Option<u32>,
}

impl Cpu {
    fn limit(&self) -> Result<f64> {
        let limit = self.worker.cgroup.cpu_limit()?.min(self.cpus.len() as f64);
        Ok(match (self.level, self.threads) {
            (Level::HoldPercent(_), Some(threads)) if !self.cgroup.is_root() => {
                limit.min(threads.into())
            }
            _ => limit,
        })
    }

    /// Takes the worker's own reading from outside.
    fn measure(&self, worker: Process) -> Result<Load> {
        let start = Instant::now();
        let worker_before = cpu_time(worker)?;
        let target_before = self.cgroup.cpu_time(&self.cpus)?;
        std::thread::sleep(4 * PERIOD);
        let cores =
            |now: Duration, before| now.saturating_sub(before).div_duration_f64(start.elapsed());
        Ok(Load {
            worker_cores: cores(cpu_time(worker)?, worker_before),
            target_cores: cores(self.cgroup.cpu_time(&self.cpus)?, target_before),
        })
    }

    fn sample(&self) -> Result<Sample> {
        Ok(Sample {
            at: Instant::now(),
            worker: clock::read(ClockId::ProcessCPUTime),
            target: self.cgroup.cpu_time(&self.cpus)?,
        })
    }

    fn work(&self, reporter: &Reporter<Load>) -> Result<()> {
        let mut limit = self.limit()?;
        let asked = self.threads.map(f64::from);
        let threads = match self.level {
            Level::AddCores(cores) => asked.unwrap_or(cores.ceil()),
            Level::HoldPercent(_) => asked.unwrap_or(f64::MAX).min(limit.ceil()),
        };
        let spin_nanos = Arc::new(AtomicU64::new(0));
        for _ in 0..quantity::whole(threads) {
            let spin_nanos = spin_nanos.clone();
            std::thread::Builder::new()
                .spawn(move || spin(&spin_nanos))
                .doing("start a thread")?;
        }

        let start = self.sample()?;
        let mut last = start;
        let mut last_reported = start;
        let mut owed = 0.0;
        loop {
            std::thread::sleep(PERIOD);
            let now = self.sample()?;
            let climbed = if self.ramp.is_zero() {
                1.0
            } else {
                (now.at - start.at).div_duration_f64(self.ramp).min(1.0)
            };
            let (goal, used) = match self.level {
                Level::AddCores(cores) => (cores * climbed, now.worker.saturating_sub(last.worker)),
                Level::HoldPercent(percent) => (
                    limit * percent / 100.0 * climbed,
                    now.target.saturating_sub(last.target),
                ),
            };
            owed = settle(
                owed,
                goal,
                (now.at - last.at).as_secs_f64(),
                used.as_secs_f64(),
            );
            spin_nanos.store(
                quantity::whole(spin_seconds(owed, goal) / threads * 1e9),
                Ordering::Relaxed,
            );
            last = now;

            let first = last_reported.at == start.at && now.at - start.at >= 2 * PERIOD;
            if first || now.at - last_reported.at >= REPORT_EVERY {
                let cores = |used: Duration| used.div_duration_f64(now.at - last_reported.at);
                reporter.publish(
                    Progress::Settled,
                    Load {
                        worker_cores: cores(now.worker.saturating_sub(last_reported.worker)),
                        target_cores: cores(now.target.saturating_sub(last_reported.target)),
                    },
                )?;
                // A throttle or an in-place resize may have moved it.
                limit = self.limit()?;
                last_reported = now;
            }
        }
    }
}

/// Cores over the last second or so.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Load {
    worker_cores: f64,
    target_cores: f64,
}

impl Job for Cpu {
    type Report = Load;
    const KEEPS: &[Capability] = &[];

    fn set_up(self) -> Result<Work<Load>> {
        let mut affinity = CpuSet::new();
        self.cpus
            .iter()
            .for_each(|cpu| affinity.set(usize::from(*cpu)));
        rustix::thread::sched_setaffinity(None, &affinity).doing("choose the worker's CPUs")?;
        Ok(Work::new(move |reporter| self.work(reporter)))
    }
}

#[derive(Clone, Copy)]
struct Sample {
    at: Instant,
    worker: Duration,
    target: Duration,
}

fn is_a_share(fault: &CpuFault) -> bool {
    matches!(fault.level, Some(cpu_fault::Level::Percent(_)))
}

fn cpu_time(process: Process) -> Result<Duration> {
    let ticks = process.stat()?.map_or(0, |stat| stat.utime + stat.stime);
    Ok(Duration::from_millis(
        ticks * 1000 / procfs::ticks_per_second(),
    ))
}

/// The CPU seconds still owed. Keeping this account, and not a rate, makes the long-run mean exact.
fn settle(owed: f64, goal_cores: f64, elapsed: f64, used: f64) -> f64 {
    let bound = goal_cores * MEMORY_SECONDS;
    (owed + goal_cores * elapsed - used).clamp(-2.0 * bound, bound)
}

/// CPU seconds to burn in the next period. A gain well below 1 keeps the delayed loop from
/// swinging.
fn spin_seconds(owed: f64, goal_cores: f64) -> f64 {
    (goal_cores * PERIOD.as_secs_f64() + 0.3 * owed).max(0.0)
}

fn spin(nanos_per_period: &AtomicU64) {
    loop {
        let end = Instant::now() + PERIOD;
        let enough = clock::read(ClockId::ThreadCPUTime)
            + Duration::from_nanos(nanos_per_period.load(Ordering::Relaxed));
        while clock::read(ClockId::ThreadCPUTime) < enough && Instant::now() < end {
            // Long enough that the time is user time, as a busy workload's is.
            std::hint::black_box((0..20_000u64).fold(1, |mixed: u64, step| {
                std::hint::black_box(mixed.wrapping_mul(31) ^ step)
            }));
        }
        std::thread::sleep(end.saturating_duration_since(Instant::now()));
    }
}

impl Fault for Cpu {
    type Spec = CpuFault;
    type Job = Self;
    const NAME: &str = "cpu";
    const REACH: Reach = Reach::Kernel;
    const PREPARES: bool = true;

    fn check_node() -> Result<()> {
        Cgroup::root()?.require("cpu")
    }

    fn lock(target: &Target) -> Result<String> {
        target.cgroup_lock()
    }

    fn plan(fault: &CpuFault, planning: &mut Planning) -> Result<Self> {
        let cgroup = planning.target.cgroup()?;
        let worker = Worker::inside_target(planning)?;
        let allowed = worker.cgroup.cpus()?;
        let cpus = if fault.cpus.is_empty() {
            allowed.clone()
        } else {
            values::cpu_list(&fault.cpus)?
        };
        if let Some(cpu) = cpus.difference(&allowed).next() {
            return Err(error!(
                Refused,
                "the target may not run on CPU {cpu}; choose from {allowed:?}"
            ));
        }
        // A cgroup gets its share however many threads it has. On the node, each would compete
        // with the kubelet.
        if cgroup.is_root() && fault.threads as usize > cpus.len() && !is_a_share(fault) {
            return Err(error!(
                Refused,
                "{} threads would crowd the node's own programs off its {} CPUs; ask for fewer",
                fault.threads,
                cpus.len()
            ));
        }
        let level = match fault.level {
            Some(cpu_fault::Level::Cores(cores))
                if cores > cpus.len() as f64 && fault.threads == 0 =>
            {
                return Err(error!(
                    Refused,
                    "{cores} cores do not fit on the target's {} CPUs; ask for fewer, or in a \
                     container give threads",
                    cpus.len()
                ));
            }
            Some(cpu_fault::Level::Cores(cores)) => Level::AddCores(cores),
            Some(cpu_fault::Level::Percent(percent)) => {
                // Only the node's use is measured by CPU, so only there can two levels stand side
                // by side.
                let measured = if cgroup.is_root() {
                    cpus.iter().map(ToString::to_string).collect()
                } else {
                    vec![cgroup.main_folder()?.display().to_string()]
                };
                for subject in measured {
                    planning.claim(format!("cpu level {subject}"), "the target's CPU level")?;
                }
                Level::HoldPercent(percent)
            }
            None => return Err(error!(Invalid, "give one of cores, percent")),
        };
        let plan = Self {
            target: planning.target.process()?,
            cgroup,
            worker,
            level,
            cpus,
            ramp: time::duration(fault.ramp),
            threads: Some(fault.threads).filter(|count| *count > 0),
        };
        let limit = plan.limit()?;
        if matches!(level, Level::AddCores(cores) if cores > limit) {
            planning.note(
                NoteCode::WeakerThanAsked,
                format!(
                    "the target's limit is {limit} cores, \
                     so it will be throttled and the load will stay below what was asked"
                ),
            );
        }
        Ok(plan)
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    fn prepare(&mut self, context: &Applying<Self>) -> Result<()> {
        let job = self.clone();
        self.worker.launch(context, &job)
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        self.worker.go(context)
    }

    fn observe(&self, _context: &Observing) -> Result<Observation> {
        let (worker, report) = match self.worker.check::<Load>(self.target)? {
            Status::Running(worker, report) => (worker, report),
            Status::Over(health) => return Ok(health.into()),
        };
        // A worker that cannot run cannot say so either.
        let is_held =
            self.worker.cgroup.is_frozen()? || worker.describe()?.is_some_and(|now| now.stopped);
        let is_stale = is_held || report.age().is_some_and(|age| age > 2 * REPORT_EVERY);
        let load = if is_stale {
            self.measure(worker)?
        } else {
            report.job
        };
        let evidence = CpuEvidence {
            worker_pid: worker.pid,
            worker_seconds: cpu_time(worker)?.as_secs_f64(),
            worker_cores: load.worker_cores,
            target_cores: load.target_cores,
            limit_cores: self.limit()?,
        };
        let summary = format!(
            "the worker {}uses {:.2} cores; the target {:.2} of {:.2}",
            if is_held {
                "is frozen or stopped, and "
            } else {
                ""
            },
            evidence.worker_cores,
            evidence.target_cores,
            evidence.limit_cores
        );
        Ok(Observation::new(
            Health::Working,
            summary,
            evidence::Kind::Cpu(evidence),
        ))
    }

    fn lift(&self, context: &Undoing) -> Result<()> {
        self.worker.stop(context)
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        self.worker.stop(context)?;
        Ok(Undo::default())
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<Undo> {
        // A worker does not outlive a reboot.
        Ok(Undo::default())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        worker::scan(scan);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean total use over 10 s, with a workload of the given cores and a worker that acts a
    /// period late.
    fn held_level(goal: f64, workload: f64) -> f64 {
        let period = PERIOD.as_secs_f64();
        let mut owed = 0.0;
        let mut ordered = [0.0; 2];
        let mut total = 0.0;
        for step in 0..240 {
            let used = workload * period + ordered[0];
            owed = settle(owed, goal, period, used);
            ordered = [ordered[1], spin_seconds(owed, goal)];
            total += if step >= 40 { used } else { 0.0 };
        }
        total / 10.0
    }

    #[test]
    fn a_released_workers_report_is_read() {
        let load = worker::report::released::<Load>().job;
        assert_eq!((load.worker_cores, load.target_cores), (0.25, 0.5));
    }

    #[test]
    fn the_loop_tops_up_to_the_goal_and_yields_above_it() {
        for workload in [0.0, 0.2, 0.49] {
            assert!(
                (held_level(0.5, workload) - 0.5).abs() < 0.002,
                "with a workload of {workload}"
            );
        }
        assert!((held_level(0.5, 0.8) - 0.8).abs() < 0.002);
    }
}
