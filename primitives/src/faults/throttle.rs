//! Lowers the target's CPU quota or disk limits, and restores them unless someone else changed
//! them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use faultd_proto::quantity::whole;
use faultd_proto::v1::{NoteCode, ThrottleEvidence, ThrottleFault, evidence, throttle_evidence};
use serde::{Deserialize, Serialize};

use crate::error::error;
use crate::fault::worker::NoWorker;
use crate::fault::{
    Applying, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing, mark, process_gone,
};
use crate::linux::cgroup;
use crate::linux::cgroup::Cgroup;
use crate::linux::process::Process;
use crate::storage::{Bandwidth, Flow, Folder};
use crate::{Health, Observation, Result, Target, Undo};

/// The kernel refuses a smaller quota.
const MIN_QUOTA_MICROS: u64 = 1000;

/// One value in a cgroup file.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Setting {
    file: PathBuf,
    /// For a disk limit, the `major:minor` that its line starts with.
    device: Option<String>,
    /// For `io.max`, the key within that line.
    key: Option<String>,
    before: String,
    during: String,
}

impl Setting {
    fn name(&self) -> String {
        let file = self
            .file
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        [Some(file), self.device.clone(), self.key.clone()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn read(&self) -> Result<Option<String>> {
        Ok(cgroup::read(&self.file)?.map(|text| self.pick(&text).to_owned()))
    }

    fn pick<'a>(&self, text: &'a str) -> &'a str {
        let Some(device) = &self.device else {
            return text;
        };
        cgroup::disk_limit(text, device, self.key.as_deref())
    }

    fn write(&self, value: &str) -> Result<()> {
        let line = match (&self.device, &self.key) {
            (Some(device), Some(key)) => format!("{device} {key}={value}"),
            (Some(device), None) => format!("{device} {value}"),
            (None, _) => value.to_owned(),
        };
        cgroup::write(&self.file, &line)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Throttle {
    target: Process,
    cgroup: Cgroup,
    settings: Vec<Setting>,
    throttled_before: Duration,
}

fn lowered(
    file: PathBuf,
    device: Option<String>,
    key: Option<String>,
    during: String,
    planning: &mut Planning,
) -> Result<Setting> {
    let mut setting = Setting {
        file,
        device,
        key,
        before: String::new(),
        during,
    };
    planning.claim(
        format!("setting {} {}", setting.file.display(), setting.name()),
        &setting.name(),
    )?;
    setting.before = setting.read()?.ok_or_else(|| {
        error!(
            Unsupported,
            "the target's cgroup has no {}; enable its controller for the runtime's cgroups",
            setting.name()
        )
    })?;
    Ok(setting)
}

fn cpu_setting(cores: f64, cgroup: &Cgroup, planning: &mut Planning) -> Result<Setting> {
    let folder = cgroup.folder("cpu")?;
    let period = cgroup
        .cpu_quota(folder)?
        .map_or(100_000, |(_, period)| period);
    let quota = whole(cores * period as f64).max(MIN_QUOTA_MICROS);
    let (file, during) = if cgroup.is_v2() {
        ("cpu.max", format!("{quota} {period}"))
    } else {
        ("cpu.cfs_quota_us", quota.to_string())
    };
    let setting = lowered(folder.join(file), None, None, during, planning)?;
    let limit = cgroup.cpu_limit()?;
    if cores >= limit {
        return Err(error!(
            Refused,
            "the target is limited to {limit} cores already; ask for less"
        ));
    }
    Ok(setting)
}

fn disk_settings(
    fault: &ThrottleFault,
    cgroup: &Cgroup,
    planning: &mut Planning,
) -> Result<Vec<Setting>> {
    let limits = [
        (fault.read_bytes_per_second, "rbps", "read_bps"),
        (fault.write_bytes_per_second, "wbps", "write_bps"),
        (fault.read_iops.into(), "riops", "read_iops"),
        (fault.write_iops.into(), "wiops", "write_iops"),
    ];
    let mut settings = Vec::new();
    for (limit, key, v1_name) in limits.into_iter().filter(|(limit, ..)| *limit > 0) {
        let path = Path::new(if fault.path.is_empty() {
            "/"
        } else {
            &fault.path
        });
        let device = Folder::find(planning.target, path)?.disk()?;
        let (file, key) = if cgroup.is_v2() {
            ("io.max".into(), Some(key.into()))
        } else {
            (format!("blkio.throttle.{v1_name}_device"), None)
        };
        let setting = lowered(
            cgroup.folder("blkio")?.join(file),
            Some(device),
            key,
            limit.to_string(),
            planning,
        )?;
        if setting
            .before
            .parse()
            .is_ok_and(|before: u64| (1..=limit).contains(&before))
        {
            return Err(error!(
                Refused,
                "{} is {} already; ask for less",
                setting.name(),
                setting.before
            ));
        }
        settings.push(setting);
    }
    if let Some(disk) = settings
        .first()
        .and_then(|setting| setting.device.as_deref())
    {
        let given = |limit: u64| Some(limit).filter(|limit| *limit > 0);
        for (flow, bytes, operations) in [
            (Flow::Read, fault.read_bytes_per_second, fault.read_iops),
            (Flow::Write, fault.write_bytes_per_second, fault.write_iops),
        ] {
            let most = Bandwidth::under(given(bytes), given(operations.into()));
            Bandwidth { cgroup, disk, flow }.bound(0..=most, planning)?;
        }
    }
    if !cgroup.is_v2() && (fault.write_bytes_per_second > 0 || fault.write_iops > 0) {
        planning.note(
            NoteCode::WeakerThanAsked,
            "cgroup v1 limits direct and synced writes only; buffered writes are not slowed",
        );
    }
    Ok(settings)
}

impl Throttle {
    /// Puts back each value that is still ours. `cgroup` is where the target's is now.
    fn restore(&self, cgroup: &Cgroup, context: &Undoing) -> Result<()> {
        let restore = |setting: &Setting| {
            let file = cgroup.carry_over(&self.cgroup, &setting.file);
            let setting = Setting {
                file,
                ..setting.clone()
            };
            let value = setting.read()?;
            // On v1, one controller's folder can be renamed alone, and takes the limit along.
            if value.is_none() && !cgroup.is_v2() && !cgroup.processes()?.is_empty() {
                return Err(error!(
                    Refused,
                    "{} was moved; move it back",
                    setting.file.display()
                ));
            }
            if value.as_ref() == Some(&setting.during) {
                setting.write(&setting.before)?;
                if setting.read()?.as_ref() == Some(&setting.during) {
                    return Err(error!(
                        System,
                        "{} is still {}",
                        setting.name(),
                        setting.during
                    ));
                }
            }
            context.step("restored")
        };
        // Every setting gets its try before a failure is reported.
        let results: Vec<_> = self.settings.iter().map(restore).collect();
        results.into_iter().collect()
    }
}

impl Fault for Throttle {
    type Spec = ThrottleFault;
    type Job = NoWorker;
    const NAME: &str = "throttle";
    const REACH: Reach = Reach::Kernel;

    fn check_node() -> Result<()> {
        Cgroup::root()?.require("cpu")
    }

    fn lock(target: &Target) -> Result<String> {
        target.cgroup_lock()
    }

    fn plan(fault: &ThrottleFault, planning: &mut Planning) -> Result<Self> {
        let cgroup = planning.expendable_cgroup("throttle")?;
        let mut settings = disk_settings(fault, &cgroup, planning)?;
        if fault.cores > 0.0 {
            settings.push(cpu_setting(fault.cores, &cgroup, planning)?);
        }
        Ok(Self {
            target: planning.target.process()?,
            throttled_before: cgroup.throttled_time()?,
            cgroup,
            settings,
        })
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        mark::set(&self.cgroup, self, context)?;
        for setting in &self.settings {
            if setting.read()?.as_ref() != Some(&setting.before) {
                return Err(error!(
                    Refused,
                    "someone changed {} just now; try again with a new UID",
                    setting.name()
                ));
            }
            setting.write(&setting.during)?;
            context.step("lowered")?;
        }
        Ok(())
    }

    fn observe(&self, _context: &Observing) -> Result<Observation> {
        if !self.target.is_alive()? || !self.cgroup.exists()? {
            return Ok(process_gone(self.target).into());
        }
        let mut settings = Vec::new();
        for setting in &self.settings {
            settings.push(throttle_evidence::Setting {
                name: setting.name(),
                before: setting.before.clone(),
                during: setting.during.clone(),
                changed_by_others: setting.read()?.as_ref() != Some(&setting.during),
            });
        }
        let health = settings
            .iter()
            .find(|setting| setting.changed_by_others)
            .map_or(Health::Working, |setting| {
                Health::Disturbed(format!(
                    "someone else changed {}, so their value stays",
                    setting.name
                ))
            });
        let throttled_seconds = self
            .cgroup
            .throttled_time()?
            .saturating_sub(self.throttled_before)
            .as_secs_f64();
        let lowered: Vec<_> = settings
            .iter()
            .map(|setting| format!("{} lowered to {}", setting.name, setting.during))
            .collect();
        let summary = format!(
            "{}; CPU held back for {throttled_seconds:.1}s",
            lowered.join(", ")
        );
        Ok(Observation::new(
            health,
            summary,
            evidence::Kind::Throttle(ThrottleEvidence {
                settings,
                throttled_seconds,
            }),
        ))
    }

    fn lift(&self, context: &Undoing) -> Result<()> {
        match mark::find(&self.cgroup, context)? {
            Some(cgroup) => self.restore(&cgroup, context),
            None => Ok(()),
        }
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        if let Some(cgroup) = mark::find(&self.cgroup, context)? {
            self.restore(&cgroup, context)?;
            cgroup.unmark(&context.tag())?;
        }
        Ok(Undo::default())
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<()> {
        // Cgroups do not outlive a reboot.
        Ok(())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        mark::scan::<Self>(scan)
    }
}
