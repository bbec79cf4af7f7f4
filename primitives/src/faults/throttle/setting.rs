//! One value in a cgroup file.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::linux::cgroup;

pub const DEFAULT_PERIOD_MICROS: u64 = 100_000;

/// What a runtime rounds a quota up to, as a share of its period, when it passes it to systemd.
const SYSTEMD_STEPS_PER_PERIOD: u64 = 100;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Setting {
    pub file: PathBuf,
    /// For a disk limit, the `major:minor` that its line starts with.
    pub device: Option<String>,
    /// For `io.max`, the key within that line.
    pub key: Option<String>,
    pub before: String,
    pub during: String,
}

/// The quota and the period in the text of `cpu.max`, or of v1's file, which has no period.
fn parse_quota(text: &str) -> Option<(u64, u64)> {
    match text.split_once(' ') {
        Some((quota, period)) => Some((quota.parse().ok()?, period.parse().ok()?)),
        None => Some((text.parse().ok()?, DEFAULT_PERIOD_MICROS)),
    }
}

impl Setting {
    pub fn name(&self) -> String {
        let file = self.file.file_name().unwrap_or_default();
        let file = file.to_string_lossy().into_owned();
        [Some(file), self.device.clone(), self.key.clone()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn is_cpu(&self) -> bool {
        self.device.is_none()
    }

    pub fn read(&self) -> Result<Option<String>> {
        Ok(cgroup::read(&self.file)?.map(|text| self.pick(&text).to_owned()))
    }

    /// Its value in the text of its file.
    pub fn pick<'a>(&self, text: &'a str) -> &'a str {
        let Some(device) = &self.device else {
            return text;
        };
        cgroup::disk_limit(text, device, self.key.as_deref())
    }

    /// What to write to its file.
    pub fn line(&self, value: &str) -> String {
        match (&self.device, &self.key) {
            (Some(device), Some(key)) => format!("{device} {key}={value}"),
            (Some(device), None) => format!("{device} {value}"),
            (None, _) => value.to_owned(),
        }
    }

    pub fn write(&self, value: &str) -> Result<()> {
        cgroup::write(&self.file, &self.line(value))
    }

    /// False once the target has been resized to the throttle or below it.
    pub fn lowers(&self) -> bool {
        match (parse_quota(&self.before), parse_quota(&self.during)) {
            (Some((own, _)), Some((throttled, _))) if self.is_cpu() => own > throttled,
            _ => true,
        }
    }

    /// Whether `value` is the target's own limit, as systemd or the runtime would write it again.
    pub fn is_own_limit(&self, value: &str) -> bool {
        let rounded = parse_quota(&self.before).map(|(quota, period)| {
            let step = (period / SYSTEMD_STEPS_PER_PERIOD).max(1);
            (quota.next_multiple_of(step), period)
        });
        value == self.before
            || (self.is_cpu() && rounded.is_some() && parse_quota(value) == rounded)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn systemds_rounding_of_a_limit_is_still_that_limit() {
        let is_own = |before: &str, value| {
            let setting = Setting {
                file: "cpu.max".into(),
                device: None,
                key: None,
                before: before.into(),
                during: "10000 100000".into(),
            };
            setting.is_own_limit(value)
        };
        assert!(is_own("25500 100000", "26000 100000"));
        assert!(is_own("25500", "26000"));
        assert!(is_own("max 100000", "max 100000"));
        assert!(!is_own("25500 100000", "27000 100000"));
        assert!(!is_own("25500 100000", "max 100000"));
        assert!(!is_own("max 100000", "max 50000"));
    }
}
