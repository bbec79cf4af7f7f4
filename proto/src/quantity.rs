//! Amounts as people write them in Kubernetes, Go and tc.

use std::time::Duration;

use crate::text::quoted;
use crate::v1::Unit;
use crate::{Invalid, invalid};

/// Parses `0.5s`, `100ms` or `1m30s`.
pub fn duration(text: &str) -> Result<Duration, Invalid> {
    // humantime can panic on a sum that just overflows.
    if text.len() > 64
        || text
            .split(|c: char| !c.is_ascii_digit() && !c.is_whitespace())
            .any(|digits| digits.len() > 10)
    {
        return Err(invalid!(
            "{} is too long for a duration; write it as in 1m30s",
            quoted(text)
        ));
    }
    let text = text.trim();
    let remedy = "write it as in 100ms, 0.5s or 1m30s";
    if text.parse::<f64>().is_ok_and(|number| number != 0.0) {
        return Err(invalid!("{} has no unit; {remedy}", quoted(text)));
    }
    // To humantime, M is a month; whoever writes 5M for a drill means minutes.
    if text.contains('M') {
        return Err(invalid!(
            "{} is not a duration (units are lower case); {remedy}",
            quoted(text)
        ));
    }
    // tc says usec.
    humantime::parse_duration(&text.replace("usec", "us"))
        .map_err(|_| invalid!("{} is not a duration; {remedy}", quoted(text)))
}

/// As [`duration`], after an optional `-` or `+`.
pub fn signed_duration(text: &str) -> Result<prost_types::Duration, Invalid> {
    let text = text.trim();
    let length =
        crate::time::proto_duration(duration(text.strip_prefix(['-', '+']).unwrap_or(text))?);
    if !text.starts_with('-') {
        return Ok(length);
    }
    Ok(prost_types::Duration {
        seconds: -length.seconds,
        nanos: -length.nanos,
    })
}

/// Parses an amount in `unit`. A bare number is taken only where `bare` says that the context
/// names the unit, or where it is zero.
pub fn amount(unit: Unit, text: &str, bare: bool) -> Result<f64, Invalid> {
    let text = text.trim();
    let remedy = format!("write it as in {}", example(unit));
    let malformed = || invalid!("{} is not a valid amount; {remedy}", quoted(text));
    if let Ok(number) = text.parse::<f64>() {
        return match number {
            _ if !number.is_finite() => Err(malformed()),
            _ if bare || number == 0.0 || matches!(unit, Unit::Unspecified | Unit::Cores) => {
                Ok(number)
            }
            _ => Err(invalid!("{} has no unit; {remedy}", quoted(text))),
        };
    }
    let digits = text
        .find(|c: char| !c.is_ascii_digit() && !".-+".contains(c))
        .unwrap_or(text.len());
    let number: f64 = text[..digits].parse().map_err(|_| malformed())?;
    let suffix = text[digits..].trim_start();
    let ambiguous = |why: &str| invalid!("{} is ambiguous: {why}; {remedy}", quoted(text));
    match (unit, suffix) {
        (Unit::Percent, "%") => Ok(number),
        (Unit::Cores, "m") => Ok(number / 1000.0),
        (Unit::Bytes | Unit::BytesPerSecond, "m") => {
            Err(ambiguous("to Kubernetes, m is a thousandth"))
        }
        (Unit::Bytes, _) => Ok((number * byte_scale(suffix).ok_or_else(malformed)?).round()),
        (Unit::BytesPerSecond, _) => {
            Ok((number * byte_scale(suffix.trim_end_matches("/s")).ok_or_else(malformed)?).round())
        }
        (Unit::BitsPerSecond, _) if suffix.to_lowercase().ends_with("bps") => {
            Err(ambiguous("bps is bytes to tc, and bits to others"))
        }
        (Unit::BitsPerSecond, _) => Ok((number * bit_scale(suffix).ok_or_else(malformed)?).round()),
        _ => Err(malformed()),
    }
}

fn byte_scale(suffix: &str) -> Option<f64> {
    let one: bytesize::ByteSize = format!("1{suffix}").parse().ok()?;
    (!suffix.is_empty()).then_some(one.as_u64() as f64)
}

fn bit_scale(suffix: &str) -> Option<f64> {
    match suffix
        .to_lowercase()
        .trim_end_matches("/s")
        .strip_suffix("bit")
    {
        Some(prefix) => byte_scale(&format!("{prefix}B")),
        None => Some(
            8.0 * byte_scale(
                suffix
                    .strip_suffix("/s")
                    .filter(|unit| unit.ends_with('B'))?,
            )?,
        ),
    }
}

fn example(unit: Unit) -> &'static str {
    match unit {
        Unit::Bytes => "256Mi or 1GB",
        Unit::Percent => "5%",
        Unit::Cores => "0.5 or 500m",
        Unit::BitsPerSecond => "10mbit or 1MB/s",
        Unit::BytesPerSecond => "10Mi or 10MB/s",
        _ => "42",
    }
}

/// Shows an amount so that [`amount`] reads it back exactly.
pub fn show(unit: Unit, number: f64) -> String {
    let scaled = |base: f64, suffixes: &[&str]| {
        let mut number = number;
        let mut step = 0;
        while step + 1 < suffixes.len() && number != 0.0 && number % base == 0.0 {
            number /= base;
            step += 1;
        }
        format!("{number}{}", suffixes[step])
    };
    match unit {
        Unit::Percent => format!("{number}%"),
        Unit::Bytes | Unit::BytesPerSecond
            if number % 1e6 == 0.0 && number % 1_048_576.0 != 0.0 =>
        {
            scaled(1000.0, &["B", "kB", "MB", "GB", "TB", "PB"])
        }
        Unit::Bytes | Unit::BytesPerSecond => scaled(1024.0, &["B", "Ki", "Mi", "Gi", "Ti", "Pi"]),
        Unit::BitsPerSecond => scaled(1000.0, &["bit", "kbit", "mbit", "gbit", "tbit"]),
        _ => number.to_string(),
    }
}

/// A size rounded for reading, such as `1.5 GiB`.
pub fn about_bytes(bytes: u64) -> String {
    bytesize::ByteSize(bytes).display().iec().to_string()
}

/// Rounds to a whole number; what is negative becomes 0 and what is too large, the largest.
#[allow(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the cast saturates, as intended"
)]
pub fn whole(number: f64) -> u64 {
    number.round() as u64
}
