//! Uses up the target's `pids.max` with idle threads, which all go when their worker does.

use std::path::PathBuf;
use std::time::Duration;

use faultd_proto::quantity::about_bytes;
use faultd_proto::v1::{PidExhaustEvidence, PidExhaustFault, evidence};
use serde::{Deserialize, Serialize};

use super::memory::Gauge;
use super::{Job, expendable_cgroup};
use crate::error::{Doing, error};
use crate::linux::cgroup::read_number;
use crate::linux::process::Process;
use crate::plan::{Context, Fault, Planning};
use crate::worker::{Report, Reporter, Worker};
use crate::{Health, Observation, Result, Undo};

/// A thread takes four of a process's 65,530 mappings.
const MAX_THREADS: u64 = 16_000;

/// A thread's kernel stack, task and touched pages, rounded up.
const BYTES_PER_THREAD: u64 = 48 << 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PidExhaust {
    target: Process,
    worker: Worker,
    /// The folder whose limit is reached first; `None` where a count is taken.
    limited: Option<PathBuf>,
    count: Option<u64>,
}

fn usage(folder: &std::path::Path) -> Result<Option<(u64, u64)>> {
    Ok(read_number(&folder.join("pids.current"))?.zip(read_number(&folder.join("pids.max"))?))
}

impl PidExhaust {
    pub fn plan(fault: &PidExhaustFault, planning: &mut Planning) -> Result<Self> {
        let count = Some(u64::from(fault.count)).filter(|count| *count > 0);
        let cgroup = if count.is_some() {
            planning.target.cgroup()?
        } else {
            expendable_cgroup(planning, "pid-exhaust")?
        };
        let own_levels = if planning.target.identity.sandbox_id.is_empty() { 1 } else { 2 };
        let mut limits = Vec::new();
        for (level, folder) in cgroup.lineage("pids")?.into_iter().enumerate() {
            limits.extend(
                usage(folder)?
                    .map(|(current, limit)| (limit.saturating_sub(current), level, folder)),
            );
        }
        let (room, limited) = match (count, limits.into_iter().min()) {
            // The worker's own two threads need room as well.
            (Some(count), nearest) if nearest.is_none_or(|(room, ..)| count + 2 < room) => {
                (count, None)
            }
            (_, Some((room, level, folder))) if level < own_levels && !cgroup.is_root() => {
                (room, Some(folder.to_owned()))
            }
            _ => {
                return Err(error!(
                    Refused,
                    "the target has no pids.max of its own, so its neighbours would run out too; set the kubelet's podPidsLimit, or give a small count"
                ));
            }
        };
        if let Some(folder) = &limited {
            planning.claim(format!("pids {}", folder.display()), "the target's last PIDs")?;
        }

        let kernel = |name| read_number(&PathBuf::from("/proc/sys/kernel").join(name));
        let node_limit =
            kernel("pid_max")?.into_iter().chain(kernel("threads-max")?).min().unwrap_or(0);
        let most = MAX_THREADS.min(node_limit / 2);
        if room > most {
            return Err(error!(
                Refused,
                "the target has room for {room} more PIDs, and at most {most} can be taken safely; lower its pids.max"
            ));
        }
        let memory = Gauge::new(planning.target, false, false)?.read()?.room();
        if room * BYTES_PER_THREAD > memory {
            return Err(error!(
                Refused,
                "{room} threads would not fit in the target's free {}; lower its pids.max",
                about_bytes(memory)
            ));
        }
        Ok(Self {
            target: planning.target.process()?,
            limited,
            count,
            worker: Worker::inside_target(planning)?,
        })
    }
}

pub fn work(most: Option<u64>, reporter: &Reporter) -> Result<()> {
    let idle = || loop {
        std::thread::park();
    };
    let mut count = 0;
    loop {
        if Some(count) == most {
            return reporter.publish(&Report {
                working: true,
                settled: true,
                count,
                ..Default::default()
            });
        }
        match std::thread::Builder::new().stack_size(16 << 10).spawn(idle) {
            Ok(_) if count == MAX_THREADS => {
                return Err(error!(System, "the target's pids.max was raised out of reach"));
            }
            Ok(_) => count += 1,
            Err(reason) if reason.kind() == std::io::ErrorKind::WouldBlock => {
                reporter.publish(&Report {
                    working: true,
                    settled: true,
                    count,
                    ..Default::default()
                })?;
                // Then take whatever the workload has freed.
                std::thread::sleep(Duration::from_millis(100));
            }
            Err(reason) => return Err(reason).doing("start a thread"),
        }
    }
}

impl Fault for PidExhaust {
    fn apply(&mut self, context: &Context) -> Result<()> {
        self.worker.start(context, Job::PidExhaust(self.count))
    }

    fn observe(&self, _context: &Context) -> Result<Observation> {
        let worker = match self.worker.check(self.target)? {
            Ok((worker, _)) => worker,
            Err(health) => return Ok(health.into()),
        };
        let Some(limited) = &self.limited else {
            let current = worker
                .stat()?
                .and_then(|stat| stat.num_threads.try_into().ok())
                .unwrap_or_default();
            let evidence = PidExhaustEvidence { worker_pid: worker.pid, current, limit: 0 };
            return Ok(Observation::new(
                Health::Working,
                format!("the worker holds {current} PIDs"),
                evidence::Kind::PidExhaust(evidence),
            ));
        };
        let Some((current, limit)) = usage(limited)? else {
            return Ok(Health::Disturbed("someone removed the target's pids.max".into()).into());
        };
        let evidence = PidExhaustEvidence { worker_pid: worker.pid, current, limit };
        Ok(Observation::new(
            Health::Working,
            format!("{current} of {limit} PIDs are in use"),
            evidence::Kind::PidExhaust(evidence),
        ))
    }

    fn undo(&self, context: &Context) -> Result<Undo> {
        self.worker.stop(context).map(|()| Undo::default())
    }
}
