//! Chaos Mesh's cron, in the spelling that means the same to a Schedule.

use jiff::{SignedDuration, Timestamp};

use crate::api::schedule::Timetable;

const DAY_OF_WEEK: usize = 4;

/// Chaos Mesh's week ends here. Ours has Sunday again, as 7.
const SATURDAY: u8 = 6;

/// A year's changes of the clock, with some to spare.
const TRANSITIONS: usize = 4;

/// What becomes of a first field of seconds, which a Schedule does not have.
#[derive(Debug, PartialEq)]
pub enum Seconds {
    /// The five other fields, or the whole text if it has no such field.
    Same(String),
    /// As often, but this many seconds earlier.
    Earlier(String, u8),
    /// As often, but counted from the start and not by the clock.
    Interval(String),
    NoEqual,
}

pub fn without_seconds(cron: &str) -> Seconds {
    let fields: Vec<_> = cron.split_whitespace().collect();
    let [seconds, rest @ ..] = &fields[..] else {
        return Seconds::Same(String::new());
    };
    if rest.len() != DAY_OF_WEEK + 1 {
        return Seconds::Same(cron.to_owned());
    }
    let rest = rest.join(" ");
    match seconds.parse() {
        Ok(0) => return Seconds::Same(rest),
        Ok(second @ ..60) => return Seconds::Earlier(rest, second),
        _ => {}
    }
    let (start, step) = seconds.split_once('/').unwrap_or((seconds, "1"));
    let is_from_zero = ["*", "?", "0", "0-59"].contains(&start);
    match step.parse::<u8>() {
        Ok(60..) if is_from_zero => Seconds::Same(rest),
        Ok(step @ 1..) if is_from_zero && 60 % step == 0 && translate(&rest) == "* * * * *" => {
            Seconds::Interval(format!("@every {step}s"))
        }
        _ => Seconds::NoEqual,
    }
}

pub fn translate(cron: &str) -> String {
    let fields: Vec<_> = cron.split_whitespace().collect();
    if fields == ["@midnight"] {
        return "@daily".into();
    }
    if fields.len() != DAY_OF_WEEK + 1 {
        return cron.trim().to_owned();
    }
    let translated = fields.into_iter().enumerate();
    let translated = translated.map(|(place, field)| translate_field(field, place == DAY_OF_WEEK));
    translated.collect::<Vec<_>>().join(" ")
}

/// A day must match both day fields if either is a star, and else one is enough. To Chaos Mesh
/// `*/1`, `?` and `*,5` are stars too, and to us only `*` is.
fn translate_field(field: &str, is_day_of_week: bool) -> String {
    let mut parts = Vec::new();
    for part in field.split(',').filter(|part| !part.is_empty()) {
        let (range, step) = part.split_once('/').unwrap_or((part, "1"));
        let is_all = matches!(range.split('-').next(), Some("*" | "?"));
        if is_all && step.parse() == Ok(1) {
            return "*".into();
        }
        parts.push(if is_all {
            format!("*/{step}")
        } else if is_day_of_week && range != part && !range.contains('-') {
            format!("{range}-{SATURDAY}/{step}")
        } else {
            part.to_owned()
        });
    }
    parts.join(",")
}

/// Whether a time of it is one that the clocks skip in spring. Chaos Mesh leaves that day out, and
/// a Schedule runs once the gap is over.
pub fn can_fall_in_a_gap(cron: &str, zone: Option<&str>, now: Timestamp) -> bool {
    // The day of the change moves from year to year, so every day is tried.
    let time_of_day: Vec<_> = cron.split(' ').take(2).collect();
    // One that runs every hour has no day on which Chaos Mesh leaves it out.
    if time_of_day.get(1) == Some(&"*") {
        return false;
    }
    let daily = format!("{} * * *", time_of_day.join(" "));
    let Ok(Timetable::Cron(cron, zone)) = Timetable::parse(&daily, zone, now) else {
        return false;
    };
    let in_utc = Timetable::Cron(cron, jiff::tz::TimeZone::UTC);
    zone.following(now).take(TRANSITIONS).any(|change| {
        // The wall clock on either side of the change, read as if it were UTC.
        let wall = |time| time + SignedDuration::from_secs(zone.to_offset(time).seconds().into());
        let last_before = wall(change.timestamp() - SignedDuration::from_secs(1));
        let first_after = wall(change.timestamp());
        in_utc
            .next(last_before)
            .is_some_and(|tick| tick < first_after)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The days of March 2026 on which it runs. The first is a Sunday.
    fn days(cron: &str) -> Vec<i8> {
        let start: Timestamp = "2026-03-01T00:00:00Z".parse().unwrap();
        let timetable = Timetable::parse(&translate(cron), None, start).unwrap();
        let ticks = timetable.ticks_after(start);
        let dates = ticks.map(|tick| tick.to_zoned_datetime(jiff::tz::TimeZone::UTC).date());
        dates
            .take_while(|date| date.month() == 3 && date.day() <= 10)
            .map(|date| date.day())
            .collect()
    }

    #[test]
    fn it_runs_on_the_days_that_chaos_mesh_ran_it() {
        let weekdays = [2, 3, 4, 5, 6, 9, 10];
        for cron in [
            "0 9 */1 * 1-5",
            "0 9 ? ? MON-FRI",
            "0 9 3,*, * 1-5",
            " 0  9 ?/01 * 1-5",
        ] {
            assert_eq!(days(cron), weekdays, "{cron}");
        }
        assert_eq!(days("0 9 1 * */1"), [1]);
        assert_eq!(days("0 9 * * 1/2"), [2, 4, 6, 9]);
        assert_eq!(days("0 9 * * mon/2"), [2, 4, 6, 9]);
        assert_eq!(days("0 9 * * */3"), [1, 4, 7, 8]);
        assert_eq!(days("0 9 */5 * 1"), [1, 2, 6, 9]);
        assert_eq!(days("0 9 1-31 * 1").len(), 10);
    }

    #[test]
    fn a_field_of_seconds_goes_only_where_the_pace_stays_the_same() {
        for (cron, expected) in [
            ("0 9 * * 1", Seconds::Same("0 9 * * 1".into())),
            ("0 30 9 * * 1", Seconds::Same("30 9 * * 1".into())),
            ("15 */5 * * * ?", Seconds::Earlier("*/5 * * * ?".into(), 15)),
            ("*/30 * * * * ?", Seconds::Interval("@every 30s".into())),
            ("* * * * * *", Seconds::Interval("@every 1s".into())),
            ("*/45 * * * * *", Seconds::NoEqual),
            ("*/30 * 9 * * *", Seconds::NoEqual),
            ("0,10 * * * * *", Seconds::NoEqual),
        ] {
            assert_eq!(without_seconds(cron), expected, "{cron}");
        }
    }

    #[test]
    fn only_a_fixed_time_in_a_skipped_hour_is_warned_of() {
        let now = "2026-01-01T00:00:00Z".parse().unwrap();
        for (cron, zone, expected) in [
            ("30 2 * * 0", Some("Europe/Berlin"), true),
            ("0 3 * * *", Some("Europe/Berlin"), false),
            ("30 * * * *", Some("Europe/Berlin"), false),
            ("30 2 * * *", None, false),
            ("@every 1h", Some("Europe/Berlin"), false),
        ] {
            assert_eq!(can_fall_in_a_gap(cron, zone, now), expected, "{cron}");
        }
    }
}
