//! Uses up the target's `pids.max` with idle threads, which all go when their worker does.

use std::path::PathBuf;
use std::time::Duration;

use caps::Capability;
use faultd_proto::quantity::about_bytes;
use faultd_proto::v1::{PidExhaustEvidence, PidExhaustFault, evidence};
use serde::{Deserialize, Serialize};

use crate::error::{Doing, error};
use crate::fault::worker::{Job, NoReport, Progress, Reporter, Status, Work, Worker};
use crate::fault::{Applying, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing, worker};
use crate::linux::cgroup::Cgroup;
use crate::linux::process::Process;
use crate::target::{Gauge, pids};
use crate::{Health, Observation, Result, Target, Undo};

/// A thread takes four of a process's 65,530 mappings.
const MAX_THREADS: u64 = 16_000;

/// A thread's task and its other kernel objects, rounded up.
const TASK_BYTES: u64 = 20 << 10;
const KERNEL_STACK_BYTES: u64 = 16 << 10;
const TOUCHED_PAGES: u64 = 3;

/// A kernel stack takes at least a page, and some arm64 kernels have pages of 64 KiB.
fn bytes_per_thread(page: u64) -> u64 {
    TASK_BYTES + KERNEL_STACK_BYTES.max(page) + TOUCHED_PAGES * page
}

/// systemd gives every container a `pids.max` of some thousands, which no pod can change.
fn how_to_lower_the_limit(target: &Target) -> &'static str {
    if !target.identity.sandbox_id.is_empty() {
        "set a lower podPidsLimit for the kubelet, or give a small count"
    } else if target.containerd.is_some() {
        "run the container with a lower --pids-limit, or give a small count"
    } else {
        "lower its pids.max (for a systemd unit, TasksMax), or give a small count"
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PidExhaust {
    target: Process,
    worker: Worker,
    /// The folder whose limit is reached first; `None` where a count is taken.
    limited: Option<PathBuf>,
    count: Option<u64>,
}

impl Job for PidExhaust {
    type Report = NoReport;
    const KEEPS: &[Capability] = &[];

    fn set_up(self) -> Result<Work<NoReport>> {
        Ok(Work::new(move |reporter| take_pids(self.count, reporter)))
    }
}

fn take_pids(most: Option<u64>, reporter: &Reporter<NoReport>) -> Result<()> {
    let idle = || loop {
        std::thread::park();
    };
    let mut count = 0;
    while Some(count) != most {
        match std::thread::Builder::new().stack_size(16 << 10).spawn(idle) {
            Ok(_) if count == MAX_THREADS => {
                return Err(error!(
                    System,
                    "the target's pids.max was raised out of reach"
                ));
            }
            // Workers in other pods may be taking the same room.
            Ok(_) if count % 64 == 63 && pids::node_room()? == 0 => {
                return Err(error!(Refused, "the node is running out of PIDs"));
            }
            Ok(_) => count += 1,
            Err(reason) if reason.kind() == std::io::ErrorKind::WouldBlock => {
                reporter.publish(Progress::Settled, NoReport {})?;
                // Then take whatever the workload has freed.
                std::thread::sleep(Duration::from_millis(100));
            }
            Err(reason) => return Err(reason).doing("start a thread"),
        }
    }
    reporter.publish(Progress::Settled, NoReport {})
}

impl Fault for PidExhaust {
    type Spec = PidExhaustFault;
    type Job = Self;
    const NAME: &str = "pid-exhaust";
    const REACH: Reach = Reach::Kernel;
    const PREPARES: bool = true;

    fn check_node() -> Result<()> {
        Cgroup::root()?.require("pids")
    }

    fn lock(target: &Target) -> Result<String> {
        target.cgroup_lock()
    }

    fn plan(fault: &PidExhaustFault, planning: &mut Planning) -> Result<Self> {
        let count = Some(u64::from(fault.count)).filter(|count| *count > 0);
        let cgroup = if count.is_some() {
            planning.target.cgroup()?
        } else {
            planning.expendable_cgroup("pid-exhaust")?
        };
        let (room, limited) = match (count, pids::limits(&cgroup)?.into_iter().min()) {
            // The worker's own two threads need room as well.
            (Some(count), nearest)
                if nearest.as_ref().is_none_or(|limit| count + 2 < limit.room) =>
            {
                (count, None)
            }
            (_, Some(limit)) if limit.is_own(planning.target) && !cgroup.is_root() => {
                (limit.room, Some(limit.folder.to_owned()))
            }
            _ => {
                return Err(error!(
                    Refused,
                    "the target has no pids.max of its own, so its neighbours would run out too; \
                     set the kubelet's podPidsLimit, or give a small count"
                ));
            }
        };
        if let Some(folder) = &limited {
            // A count that reaches the limit starves the target as no count does.
            planning.spare_vital(&cgroup)?;
            planning.claim(worker::last_pids_claim(folder), "the target's last PIDs")?;
        }

        let remedy = how_to_lower_the_limit(planning.target);
        let most =
            MAX_THREADS.min(pids::node_room()?.saturating_sub(planning.reserved(pids::OF_NODE)));
        planning.reserve(pids::OF_NODE.into(), room);
        if room > most {
            return Err(error!(
                Refused,
                "the target has room for {room} more PIDs, \
                 and at most {most} can be taken safely; {remedy}"
            ));
        }
        let memory = planning.memory_room(&Gauge::new(planning.target, false, false)?)?;
        let needed = room * bytes_per_thread(rustix::param::page_size() as u64);
        planning.reserve_memory(needed)?;
        if needed > memory {
            return Err(error!(
                Refused,
                "{room} threads would not fit in the target's free {}; {remedy}",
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

    fn sharing(&self) -> Sharing {
        Sharing::Room
    }

    fn prepare(&mut self, context: &Applying<Self>) -> Result<()> {
        let job = self.clone();
        self.worker.launch(context, &job)
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        self.worker.go(context)
    }

    fn observe(&self, _context: &Observing) -> Result<Observation> {
        let worker = match self.worker.check::<NoReport>(self.target)? {
            Status::Running(worker, _) => worker,
            Status::Over(health) => return Ok(health.into()),
        };
        let Some(limited) = &self.limited else {
            let current = worker
                .stat()?
                .and_then(|stat| stat.num_threads.try_into().ok())
                .unwrap_or_default();
            let evidence = PidExhaustEvidence {
                worker_pid: worker.pid,
                current,
                limit: 0,
            };
            return Ok(Observation::new(
                Health::Working,
                format!("the worker holds {current} PIDs"),
                evidence::Kind::PidExhaust(evidence),
            ));
        };
        let Some((current, limit)) = pids::usage(limited)? else {
            return Ok(Health::Disturbed("someone removed the target's pids.max".into()).into());
        };
        let evidence = PidExhaustEvidence {
            worker_pid: worker.pid,
            current,
            limit,
        };
        Ok(Observation::new(
            Health::Working,
            format!("{current} of {limit} PIDs are in use"),
            evidence::Kind::PidExhaust(evidence),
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

    #[test]
    fn a_thread_costs_more_with_larger_pages() {
        assert_eq!(bytes_per_thread(4 << 10), 48 << 10);
        assert_eq!(bytes_per_thread(64 << 10), 276 << 10);
    }
}
