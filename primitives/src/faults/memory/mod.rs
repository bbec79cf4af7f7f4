//! Memory pressure that stops short of an OOM kill, unless one is asked for.

mod ballast;

use std::path::PathBuf;
use std::time::Duration;

use faultd_proto::quantity::{about_bytes, whole};
use faultd_proto::v1::{MemoryEvidence, MemoryFault, MemoryMode, NoteCode, evidence, memory_fault};
use serde::{Deserialize, Serialize};

use self::ballast::Holding;
use crate::error::{Doing, error};
use crate::fault::worker::{Status, Worker};
use crate::fault::{
    Applying, Context, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing, worker,
};
use crate::linux::cgroup::Cgroup;
use crate::linux::process::Process;
use crate::runtime::KILLED;
use crate::target::Gauge;
use crate::{Health, Observation, Result, Target, Undo};

/// A worker that runs reports about once a second.
const SILENT_AFTER: Duration = Duration::from_secs(3);

const TMPFS_MAGIC: u64 = 0x0102_1994;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Level {
    Add(u64),
    Percent(f64),
    Leave(u64),
}

impl Level {
    /// Bytes still to take; negative when some must be given back.
    fn shortfall(self, held: u64, used: u64, limit: u64) -> i128 {
        match self {
            Self::Add(bytes) => i128::from(bytes) - i128::from(held),
            Self::Percent(percent) => {
                i128::from(whole(limit as f64 * percent / 100.0)) - i128::from(used)
            }
            Self::Leave(bytes) => i128::from(limit) - i128::from(bytes) - i128::from(used),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Memory {
    target: Process,
    gauge: Gauge,
    worker: Worker,
    level: Level,
    /// Set in cache mode: a folder on a disk, for the file that is read.
    cache_dir: Option<PathBuf>,
    bytes_per_second: u64,
    /// The count of OOM kills at the start, in the target's folder and then in its pod's.
    oom_baselines: Vec<(PathBuf, u64)>,
    /// The ID under which CRI may know that the container was OOM-killed.
    cri_container: Option<String>,
}

impl Memory {
    /// The count, and whether it is the pod's, because the container's own has gone with its
    /// folder.
    fn counted_oom_kills(&self) -> Result<(u64, bool)> {
        for (level, (folder, before)) in self.oom_baselines.iter().enumerate() {
            if let Some(now) = self.gauge.cgroup.oom_kills(folder)? {
                return Ok((now.saturating_sub(*before), level > 0));
            }
        }
        Ok((0, false))
    }

    fn oom_kills(&self, context: &Context) -> Result<u64> {
        let (counted, is_the_pods) = self.counted_oom_kills()?;
        // On cgroup v1 a pod does not count its containers' kills, and only the runtime remembers.
        let may_be_uncounted = self.gauge.allow_oom && !self.gauge.cgroup.is_v2();
        let asked = self
            .cri_container
            .as_ref()
            .filter(|_| may_be_uncounted || (is_the_pods && counted > 0));
        let exit = asked.and_then(|id| {
            context
                .node
                .executor
                .block_on(context.node.cri.exit(id))
                .ok()?
        });
        Ok(match exit {
            Some(exit) if exit.oom_killed => counted.max(1),
            // It was not killed, so the kills were a sibling's.
            Some(exit) if is_the_pods && exit.code.is_some_and(|code| code != KILLED) => 0,
            _ => counted,
        })
    }

    fn ended(&self, health: Health, context: &Observing) -> Result<Observation> {
        let oom_kills = self.oom_kills(context)?;
        let (Health::TargetGone(why) | Health::Disturbed(why), 1..) = (&health, oom_kills) else {
            return Ok(health.into());
        };
        let why = format!("the kernel's OOM killer struck, and {why}");
        let health = match health {
            _ if self.gauge.allow_oom => Health::Completed(why),
            Health::TargetGone(_) => Health::TargetGone(why),
            _ => Health::Disturbed(why),
        };
        let last = if let Some(evidence::Kind::Memory(last)) = context.last_evidence {
            *last
        } else {
            Default::default()
        };
        let summary = format!("{oom_kills} OOM kills in the target");
        Ok(Observation::new(
            health,
            summary,
            evidence::Kind::Memory(MemoryEvidence { oom_kills, ..last }),
        ))
    }
}

impl Fault for Memory {
    type Spec = MemoryFault;
    type Job = Self;
    const NAME: &str = "memory";
    const REACH: Reach = Reach::Kernel;
    const PREPARES: bool = true;

    fn check_node() -> Result<()> {
        Cgroup::root()?.require("memory")
    }

    fn lock(target: &Target) -> Result<String> {
        target.cgroup_lock()
    }

    fn plan(fault: &MemoryFault, planning: &mut Planning) -> Result<Self> {
        let cache = fault.mode() == MemoryMode::Cache;
        let gauge = Gauge::new(planning.target, cache || fault.count_cache, fault.allow_oom)?;
        let level = match fault.level {
            Some(memory_fault::Level::SizeBytes(bytes)) => Level::Add(bytes),
            Some(memory_fault::Level::Percent(percent)) => Level::Percent(percent),
            Some(memory_fault::Level::LeaveBytes(bytes)) => Level::Leave(bytes),
            None => return Err(error!(Invalid, "give one of size, percent, leave")),
        };
        if !matches!(level, Level::Add(_)) {
            planning.claim(
                format!("memory level {}", gauge.cgroup.main_folder()?.display()),
                "the target's memory level",
            )?;
        }
        let worker = Worker::inside_target(planning)?;

        let reading = gauge.read()?;
        if fault.allow_oom && !reading.has_own_limit {
            return Err(error!(
                Refused,
                "the target has no memory limit, so the OOM kill would be the node's; \
                 give it a limit"
            ));
        }
        if fault.allow_oom {
            planning.spare_caller(&gauge.cgroup)?;
        }
        let wanted = level.shortfall(0, reading.used, reading.limit).max(0);
        let wanted = u64::try_from(wanted).unwrap_or(u64::MAX);
        let room = planning.memory_room(&gauge)?;
        planning.reserve_memory(wanted.min(room))?;
        match (level, about_bytes(room)) {
            _ if wanted <= room => {}
            (Level::Add(bytes), room) => {
                let remedy = if reading.has_own_limit && !fault.allow_oom {
                    "ask for less, or use --allow-oom"
                } else {
                    "ask for less"
                };
                return Err(error!(
                    Refused,
                    "the target has room for {room}, not {}, without risk of an OOM kill; {remedy}",
                    about_bytes(bytes)
                ));
            }
            (_, room) => planning.note(
                NoteCode::WeakerThanAsked,
                format!(
                    "the level asked for is inside the safety margin, so about {room} will be taken"
                ),
            ),
        }

        let cache_dir = cache.then(|| planning.node.settings.scratch_dir.clone());
        if let Some(folder) = &cache_dir
            && u64::try_from(
                rustix::fs::statfs(folder)
                    .doing("examine the state folder")?
                    .f_type,
            ) == Ok(TMPFS_MAGIC)
        {
            return Err(error!(
                Refused,
                "cache mode reads a file in the agent's state folder, which is in memory; \
                 put it on a disk"
            ));
        }
        let mut oom_baselines = Vec::new();
        for folder in gauge.own_folders()? {
            oom_baselines.extend(
                gauge
                    .cgroup
                    .oom_kills(folder)?
                    .map(|kills| (folder.to_owned(), kills)),
            );
        }
        let identity = &planning.target.identity;
        Ok(Self {
            target: planning.target.process()?,
            cri_container: (!identity.sandbox_id.is_empty()).then(|| identity.container_id.clone()),
            bytes_per_second: fault.rate_bytes_per_second,
            gauge,
            worker,
            level,
            cache_dir,
            oom_baselines,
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

    fn observe(&self, context: &Observing) -> Result<Observation> {
        let (worker, report) = match self.worker.check::<Holding>(self.target)? {
            Status::Running(worker, report) => (worker, report),
            Status::Over(health) => return self.ended(health, context),
        };
        let resident = worker.status_field(if self.cache_dir.is_some() {
            "RssFile"
        } else {
            "RssAnon"
        });
        let resident_bytes = resident
            .and_then(|text| text.strip_suffix(" kB")?.parse().ok())
            .unwrap_or(0u64)
            << 10;
        let reading = self.gauge.read()?;
        let evidence = MemoryEvidence {
            worker_pid: worker.pid,
            // The kernel's figure includes the worker's own code and stack.
            held_bytes: report.job.bytes.min(resident_bytes),
            target_bytes: reading.used,
            limit_bytes: reading.limit,
            giving_way: report.job.giving_way,
            oom_kills: self.counted_oom_kills()?.0,
        };
        let mut summary = format!(
            "the worker holds {}{}; the target uses {} of {}",
            about_bytes(evidence.held_bytes),
            if evidence.giving_way {
                ", less than asked, to avoid an OOM kill"
            } else {
                ""
            },
            about_bytes(evidence.target_bytes),
            about_bytes(evidence.limit_bytes),
        );
        // The figures are the kernel's, but a worker that cannot run does not give way either.
        if let Some(age) = report.age().filter(|age| *age > SILENT_AFTER) {
            summary += &format!("; the worker last ran {}s ago", age.as_secs());
        }
        Ok(Observation::new(
            Health::Working,
            summary,
            evidence::Kind::Memory(evidence),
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
