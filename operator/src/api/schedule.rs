//! Schedule: an Experiment or a Workflow at each tick of a timetable.

use std::time::Duration;

use croner::Cron;
use croner::parser::{CronParser, Seconds};
use faultd_proto::text::quoted;
use faultd_proto::{Invalid, invalid, quantity};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde_json::Value;

use super::experiment::Experiment;
use super::verdict::Verdict;
use super::workflow::{self, Summary};
use super::{Condition, Phase, RUN_NOW, Span, after, parse, spec, starting_by, status};
use crate::cluster::{EXPERIMENT, Kind, Meta, WORKFLOW};

pub const MAX_HISTORY: usize = 100;

/// The condition that says whether the spec can run, and if not, why.
pub const VALID: &str = "Valid";

/// Without `passWithin`, a pass is overdue after this many ticks, and this long.
const TICKS_TO_PASS: usize = 3;
const LEAST_TIME_TO_PASS: Duration = Duration::from_hours(24);

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, schemars::JsonSchema)]
pub enum Concurrency {
    #[default]
    Forbid,
    Allow,
}

spec! {
    /// An Experiment or a Workflow at each tick.
    #[schemars(extend("required" = ["schedule"]))]
    pub struct Spec {
        /// Five cron fields, @daily and the like, or @every 1h.
        pub schedule: String,
        /// Such as Europe/Berlin. Default: UTC.
        pub time_zone: Option<String>,
        /// Whether a tick runs while an earlier run is unfinished. Default: Forbid.
        pub concurrency_policy: Concurrency,
        /// A run that cannot start this soon after its tick is skipped. Default: 60.
        #[schemars(range(min = 1, max = 86_400))]
        pub starting_deadline_seconds: Option<u64>,
        /// Skip ticks while true.
        pub suspend: bool,
        /// Finished runs to keep. Default: 30.
        #[schemars(range(min = 0, max = MAX_HISTORY))]
        pub history_limit: Option<usize>,
        /// Alert when no run has passed for this long. Default: three ticks, and at least 24h.
        pub pass_within: Option<Span>,
        #[schemars(with = "super::experiment::Spec")]
        pub experiment: Option<Value>,
        #[schemars(with = "workflow::Spec")]
        pub workflow: Option<Value>,
    }
}

status! {
    pub struct Status {
        /// No tick at or before this one ever starts, whatever becomes of `runs`.
        pub last_tick: Option<Timestamp>,
        pub next_tick: Option<Timestamp>,
        pub runs: Vec<Run>,
        pub conditions: Vec<Condition>,
        /// No request for a run with this number or a lower one ever starts again.
        pub requests: u32,
        /// Of the run that finished last.
        pub last_verdict: Option<Verdict>,
        pub last_end_time: Option<Timestamp>,
        pub last_passed: Option<Timestamp>,
        /// Since when a pass is awaited. Unset while the schedule is suspended.
        pub awaited_since: Option<Timestamp>,
        pub pass_due: Option<Timestamp>,
    }

    pub struct Run {
        pub tick: Timestamp,
        /// If someone asked for it: the request's number, and who. `tick` is then its time.
        pub request: u32,
        pub by: String,
        /// Why it did not run. One entry stands for all the ticks until the next.
        pub skipped: String,
        pub name: String,
        /// Only the object with this UID is ever let through its gate.
        pub uid: String,
        pub phase: Phase,
        pub message: String,
        pub start_time: Option<Timestamp>,
        pub end_time: Option<Timestamp>,
        pub result: Summary,
    }
}

pub enum Timetable {
    Cron(Box<Cron>, TimeZone),
    /// Counted from the schedule's creation.
    Every(Duration, Timestamp),
}

pub struct Schedule {
    pub spec: Spec,
    pub timetable: Timetable,
}

impl Timetable {
    pub fn parse(text: &str, zone: Option<&str>, created: Timestamp) -> Result<Self, Invalid> {
        let name = zone.unwrap_or("UTC");
        let zone = TimeZone::get(name).map_err(|_| {
            invalid!(
                "{} is not a time zone; write it as in Europe/Berlin",
                quoted(name)
            )
        })?;
        if let Some(interval) = text.trim().strip_prefix("@every ") {
            let interval = Some(quantity::duration(interval.trim())?)
                .filter(|interval| interval.as_secs() > 0 && interval.subsec_nanos() == 0);
            return Ok(Self::Every(
                interval.ok_or_else(|| invalid!("@every takes whole seconds, 1s or more"))?,
                created,
            ));
        }
        let cron = CronParser::builder()
            .seconds(Seconds::Disallowed)
            .sloppy_ranges(true)
            .build()
            .parse(text.trim());
        Ok(Self::Cron(
            cron.map_err(|error| {
                invalid!(
                    "{} is not a schedule ({error}); write five cron fields, or @every 1h",
                    quoted(text)
                )
            })?
            .into(),
            zone,
        ))
    }

    /// Among the first few ticks after `time`.
    pub fn shortest_gap(&self, time: Timestamp) -> Option<Duration> {
        /// Enough to show a cron's shortest gap, which its minutes and hours decide.
        const SAMPLED_TICKS: usize = 64;
        let first: Vec<_> = self.ticks_after(time).take(SAMPLED_TICKS).collect();
        let gaps = first.windows(2).map(|pair| pair[1].duration_since(pair[0]));
        gaps.min().map(|gap| gap.unsigned_abs())
    }

    pub fn ticks_after(&self, time: Timestamp) -> impl Iterator<Item = Timestamp> {
        std::iter::successors(self.next(time), |tick| self.next(*tick))
    }

    /// The first tick after `time`.
    pub fn next(&self, time: Timestamp) -> Option<Timestamp> {
        match self {
            Self::Cron(cron, zone) => {
                let whole = Timestamp::from_second(time.as_second()).ok()?;
                cron.iter_after(whole.to_zoned_datetime(zone.clone()))
                    .map(|tick| tick.timestamp())
                    .find(|tick| *tick > time)
            }
            Self::Every(interval, origin) => {
                let passed = u64::try_from(time.as_second() - origin.as_second()).unwrap_or(0)
                    / interval.as_secs();
                Some(after(
                    *origin,
                    Duration::from_secs((passed + 1) * interval.as_secs()),
                ))
            }
        }
    }
}

pub fn starting_deadline(seconds: Option<u64>) -> Duration {
    Duration::from_secs(seconds.unwrap_or(60))
}

impl Status {
    /// Why the schedule cannot run.
    pub fn mistake(&self) -> Option<&str> {
        let valid = self.conditions.iter().find(|found| found.r#type == VALID)?;
        (valid.status == "False").then_some(&valid.message)
    }
}

/// The kind and the spec of what a Schedule with this spec runs.
pub fn body(spec: &Value) -> (Kind, &Value) {
    match &spec["workflow"] {
        Value::Null => (EXPERIMENT, &spec["experiment"]),
        workflow => (WORKFLOW, workflow),
    }
}

/// The value of the annotation that asks this Schedule for a run.
pub fn request_text(uid: &str, number: u32) -> String {
    format!("{uid}/{number}")
}

/// The number of the latest request that was made of this very Schedule, or 0.
pub fn request_number(schedule: &Meta) -> u32 {
    let text = schedule.annotations.get(RUN_NOW);
    let parts = text.and_then(|text| text.split_once('/'));
    let own = parts.filter(|(uid, _)| *uid == schedule.uid);
    own.and_then(|(_, number)| number.parse().ok()).unwrap_or(0)
}

impl Schedule {
    pub fn parse(spec: &Value, created: Timestamp) -> Result<Self, Invalid> {
        let spec: Spec = parse(spec)?;
        match (&spec.experiment, &spec.workflow) {
            (Some(experiment), None) => {
                Experiment::parse(experiment).map_err(|error| error.at("experiment"))?;
            }
            (None, Some(workflow)) => {
                workflow::Spec::parse(workflow).map_err(|error| error.at("workflow"))?;
            }
            _ => return Err(invalid!("give either experiment or workflow")),
        }
        let mut runs = spec.experiment.iter().chain(&spec.workflow);
        if runs.any(|run| !run["once"].is_null()) {
            return Err(invalid!(
                "once would let only the first tick run; leave it out, as no tick runs twice"
            ));
        }
        if spec.history_limit > Some(MAX_HISTORY)
            || spec
                .starting_deadline_seconds
                .is_some_and(|seconds| !(1..=86_400).contains(&seconds))
        {
            return Err(invalid!(
                "historyLimit may be up to {MAX_HISTORY}, \
                 and startingDeadlineSeconds from 1 to 86400"
            ));
        }
        Ok(Self {
            timetable: Timetable::parse(&spec.schedule, spec.time_zone.as_deref(), created)?,
            spec,
        })
    }

    pub fn starting_deadline(&self) -> Duration {
        starting_deadline(self.spec.starting_deadline_seconds)
    }

    /// For a date such as the 30th of February.
    pub fn check_ticks(&self, now: Timestamp) -> Result<(), Invalid> {
        match self.timetable.next(now) {
            Some(_) => Ok(()),
            None => Err(invalid!(
                "the schedule {} never comes; to run it only by hand, give any other and suspend it",
                quoted(&self.spec.schedule)
            )),
        }
    }

    /// When a pass that is awaited since this time is overdue.
    pub fn pass_due(&self, since: Timestamp) -> Option<Timestamp> {
        if let Some(Span(within)) = self.spec.pass_within {
            return Some(after(since, within));
        }
        let last_chance = self.timetable.ticks_after(since).nth(TICKS_TO_PASS - 1)?;
        Some(last_chance.max(after(since, LEAST_TIME_TO_PASS)))
    }

    /// The kind and the spec of the run for `tick`, which cannot start after its window.
    pub(crate) fn run_at(&self, tick: Timestamp) -> (Kind, Value) {
        let (kind, spec) = self.spec.workflow.clone().map_or(
            (EXPERIMENT, self.spec.experiment.clone().unwrap_or_default()),
            |spec| (WORKFLOW, spec),
        );
        (
            kind,
            starting_by(spec, after(tick, self.starting_deadline())),
        )
    }
}
