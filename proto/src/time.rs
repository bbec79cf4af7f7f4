//! Conversions between protobuf's time types and the standard library's.

use std::time::{Duration, SystemTime};

/// An unset or negative duration is zero.
pub fn duration(value: Option<prost_types::Duration>) -> Duration {
    value
        .and_then(|value| value.try_into().ok())
        .unwrap_or_default()
}

pub fn proto_duration(value: Duration) -> prost_types::Duration {
    value.try_into().unwrap_or(prost_types::Duration {
        seconds: i64::MAX,
        nanos: 0,
    })
}

pub fn instant(value: Option<prost_types::Timestamp>) -> Option<SystemTime> {
    value?.try_into().ok()
}

/// A duration as flags spell it: `1m30s`.
pub fn show(value: Duration) -> String {
    const DAY: u64 = 86_400;
    let spell = |value| {
        humantime::format_duration(value)
            .to_string()
            .replace(' ', "")
    };
    let days = value.as_secs() / DAY;
    // From here on humantime would count in months of 30.44 days.
    if days < 30 {
        return spell(value);
    }
    match value - Duration::from_secs(days * DAY) {
        Duration::ZERO => format!("{days}days"),
        rest => format!("{days}days{}", spell(rest)),
    }
}

/// A duration of either sign, in seconds.
pub fn signed_seconds(value: prost_types::Duration) -> f64 {
    value.seconds as f64 + f64::from(value.nanos) / 1e9
}

/// As [`show`], with a minus before a negative duration.
pub fn show_signed(value: prost_types::Duration) -> String {
    let sign = if signed_seconds(value) < 0.0 { "-" } else { "" };
    let whole = Duration::from_secs(value.seconds.unsigned_abs());
    let length = whole + Duration::from_nanos(value.nanos.unsigned_abs().into());
    format!("{sign}{}", show(length))
}
