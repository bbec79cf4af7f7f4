//! The line that a `file` fault appends, with ChaosBlade's placeholders.

use std::time::SystemTime;

use jiff::Timestamp;
use jiff::fmt::strtime;
use jiff::tz::TimeZone;

use crate::text::quoted;
use crate::{Invalid, invalid};

const OPENING: &str = "@{";

/// A Wednesday in September, on which every field of a date has its full width.
const WIDEST_DATE: Timestamp = Timestamp::constant(1_790_202_600, 0);

enum Part {
    Text(String),
    Date(String),
    /// From the first, up to but not including the second.
    Random(u64, u64),
}

pub struct Template(Vec<Part>);

fn date(format: &str, time: Timestamp) -> Result<String, Invalid> {
    strtime::format(format, &time.to_zoned_datetime(TimeZone::UTC))
        .map_err(|error| invalid!("{} is not a date's format: {error}", quoted(format)))
}

/// `None` for text that only looks like one.
fn placeholder(inside: &str) -> Result<Option<Part>, Invalid> {
    if let Some(format) = inside.strip_prefix("DATE:") {
        let format = format.strip_prefix('+').unwrap_or(format);
        date(format, WIDEST_DATE)?;
        return Ok(Some(Part::Date(format.to_owned())));
    }
    let Some(range) = inside.strip_prefix("RANDOM:") else {
        return Ok(None);
    };
    let (least, bound) = range.split_once('-').unwrap_or_default();
    match (least.parse(), bound.parse()) {
        (Ok(least), Ok(bound)) if least < bound => Ok(Some(Part::Random(least, bound))),
        _ => Err(invalid!(
            "{} is not a range; write it as in @{{RANDOM:1-100}}",
            quoted(range)
        )),
    }
}

impl Template {
    /// Unless `expand` is set, all of `line` is text. It gets a line break if it has none.
    pub fn new(line: &str, expand: bool) -> Result<Self, Invalid> {
        let mut parts = Vec::new();
        let mut rest = line.strip_suffix('\n').unwrap_or(line);
        while let Some((before, after)) = rest.split_once(OPENING).filter(|_| expand) {
            let (inside, later) = after.split_once('}').unwrap_or_default();
            rest = after;
            if let Some(before) = before.strip_suffix('\\') {
                parts.push(Part::Text(format!("{before}{OPENING}")));
            } else if let Some(part) = placeholder(inside)? {
                parts.push(Part::Text(before.to_owned()));
                parts.push(part);
                rest = later;
            } else {
                parts.push(Part::Text(format!("{before}{OPENING}")));
            }
        }
        parts.push(Part::Text(format!("{rest}\n")));
        Ok(Self(parts))
    }

    /// `random` gives any number.
    pub fn fill(&self, time: SystemTime, mut random: impl FnMut() -> u64) -> String {
        let time = Timestamp::try_from(time).unwrap_or_default();
        let fill = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            // The format was tried when it was read.
            Part::Date(format) => date(format, time).unwrap_or_default(),
            Part::Random(least, bound) => (least + random() % (bound - least)).to_string(),
        };
        self.0.iter().map(fill).collect()
    }

    /// In bytes.
    pub(crate) fn longest_line(&self) -> usize {
        let length = |part: &Part| match part {
            Part::Text(text) => text.len(),
            Part::Date(format) => date(format, WIDEST_DATE).unwrap_or_default().len(),
            Part::Random(_, bound) => bound.to_string().len(),
        };
        self.0.iter().map(length).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(line: &str, expand: bool) -> String {
        let template = Template::new(line, expand).unwrap();
        template.fill(SystemTime::UNIX_EPOCH, || 12)
    }

    #[test]
    fn placeholders_are_filled_only_when_that_is_asked() {
        let line = r"@{DATE:+%Y-%m-%d %H:%M} took @{RANDOM:100-110}ms \@{DATE:+%s} @{x} $(id) @{";
        assert_eq!(
            filled(line, true),
            "1970-01-01 00:00 took 102ms @{DATE:+%s} @{x} $(id) @{\n"
        );
        assert_eq!(filled(line, false), format!("{line}\n"));
        assert_eq!(filled("one\n", false), "one\n");
    }

    #[test]
    fn a_bad_placeholder_is_refused() {
        for line in ["@{RANDOM:5-5}", "@{RANDOM:x}", "@{DATE:+%}"] {
            assert!(Template::new(line, true).is_err(), "{line}");
        }
    }
}
