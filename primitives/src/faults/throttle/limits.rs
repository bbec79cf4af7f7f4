//! Works out which settings a throttle lowers, and to what.

use std::path::{Path, PathBuf};

use faultd_proto::quantity::whole;
use faultd_proto::v1::{NoteCode, ThrottleFault};

use super::setting::{DEFAULT_PERIOD_MICROS, Setting};
use crate::Result;
use crate::error::error;
use crate::fault::Planning;
use crate::linux::cgroup::Cgroup;
use crate::linux::systemd::Neighbour;
use crate::storage::{Bandwidth, Flow, Folder};

/// The kernel refuses a smaller quota.
const MIN_QUOTA_MICROS: u64 = 1000;

pub fn choose(
    fault: &ThrottleFault,
    cgroup: &Cgroup,
    planning: &mut Planning,
) -> Result<Vec<Setting>> {
    let mut settings = disk_settings(fault, cgroup, planning)?;
    if fault.cores > 0.0 {
        settings.push(cpu_setting(fault.cores, cgroup, planning)?);
    }
    Ok(settings)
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
    setting.before = match setting.read()? {
        Some(value) => value,
        // The file will appear with no limit in it.
        None if planning.target.identity.node && Neighbour::fits(&planning.target.cgroup()?)? => {
            match setting.is_cpu() {
                true => format!("max {DEFAULT_PERIOD_MICROS}"),
                false => "max".into(),
            }
        }
        None => {
            return Err(error!(
                Unsupported,
                "the target's cgroup has no {}; have whoever made that cgroup enable its \
                 controller (for a user's systemd unit, with Delegate= on user@.service)",
                setting.name()
            ));
        }
    };
    Ok(setting)
}

fn cpu_setting(cores: f64, cgroup: &Cgroup, planning: &mut Planning) -> Result<Setting> {
    let folder = cgroup.folder("cpu")?;
    let period = cgroup
        .cpu_quota(folder)?
        .map_or(DEFAULT_PERIOD_MICROS, |(_, period)| period);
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
