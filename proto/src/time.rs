//! Conversions between protobuf's time types and the standard library's.

use std::time::{Duration, SystemTime};

/// An unset or negative duration is zero.
pub fn duration(value: Option<prost_types::Duration>) -> Duration {
    value.and_then(|value| value.try_into().ok()).unwrap_or_default()
}

pub fn proto_duration(value: Duration) -> prost_types::Duration {
    value.try_into().unwrap_or(prost_types::Duration { seconds: i64::MAX, nanos: 0 })
}

pub fn instant(value: Option<prost_types::Timestamp>) -> Option<SystemTime> {
    value?.try_into().ok()
}

/// A duration as flags spell it: `1m30s`.
pub fn show(value: Duration) -> String {
    humantime::format_duration(value).to_string().replace(' ', "")
}
