//! What a timeline shows, apart from how it is drawn.

use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;

use crate::api::reading::{Outcome, Point, Reading};
use crate::plugin::console::faults;
use crate::plugin::console::run::{Run, child_of};
use crate::plugin::console::views::parts::{counted, span};
use crate::plugin::console::views::status::{Tone, standing};

pub type Stretch = Range<Timestamp>;

pub struct Timeline<'a> {
    pub extent: Stretch,
    /// Unset once the run has finished.
    pub now: Option<Timestamp>,
    /// When any fault was on.
    pub faults: Vec<Stretch>,
    pub lanes: Vec<Lane<'a>>,
    /// The latest time of which anything is known.
    last: Timestamp,
}

pub struct Lane<'a> {
    pub name: String,
    pub detail: String,
    pub tone: Tone,
    pub depth: usize,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    Bar {
        step: Option<Stretch>,
        fault: Option<Stretch>,
        /// Until when the fault is still to last.
        planned: Option<Timestamp>,
    },
    Readings(&'a [Point]),
}

pub fn tone_of(point: &Point) -> Tone {
    match point.outcome {
        Outcome::Held => Tone::Good,
        Outcome::Failed => Tone::Bad,
        Outcome::Unread => Tone::Doubt,
    }
}

/// The deadline of a fault that is on and has not been called off.
fn planned_end(run: &Run) -> Option<Timestamp> {
    let is_on = run.is_open() && run.progress().ending.is_none();
    run.experiment()?.deadline.filter(|_| is_on)
}

impl<'a> Timeline<'a> {
    pub fn of(run: &'a Run, children: &'a [Arc<Run>], now: Timestamp) -> Self {
        let progress = run.progress();
        let last = progress.end_time.unwrap_or(now);
        let mut timeline = Self {
            extent: run.began()..last,
            now: run.is_open().then_some(now),
            faults: Vec::new(),
            lanes: Vec::new(),
            last,
        };
        if run.experiment().is_some() {
            timeline.add_fault(run);
        }
        timeline.add_steps(run, children, None, 0);
        timeline.add_checks(&progress.checks, 0);
        timeline
    }

    fn cover(&mut self, time: Timestamp) {
        self.extent = self.extent.start.min(time)..self.extent.end.max(time);
    }

    fn stretch(&mut self, start: Timestamp, end: Option<Timestamp>) -> Stretch {
        let end = end.unwrap_or(self.last).max(start);
        self.cover(start);
        self.cover(end);
        start..end
    }

    fn fault(&mut self, start: Option<Timestamp>, end: Option<Timestamp>) -> Option<Stretch> {
        let stretch = self.stretch(start?, end);
        self.faults.push(stretch.clone());
        Some(stretch)
    }

    fn add_fault(&mut self, run: &Run) {
        let progress = run.progress();
        let Some(fault) = self.fault(progress.fault_start_time, progress.fault_end_time) else {
            return;
        };
        let planned = planned_end(run).inspect(|end| self.cover(*end));
        self.lanes.push(Lane {
            name: faults::joined(&run.faults),
            detail: format!(
                "{} for {}",
                counted(run.victim_count(), "victim"),
                span(fault.start, fault.end)
            ),
            tone: Tone::Fault,
            depth: 0,
            content: Content::Bar {
                step: None,
                fault: Some(fault),
                planned,
            },
        });
    }

    fn add_steps(
        &mut self,
        run: &'a Run,
        children: &'a [Arc<Run>],
        parent: Option<usize>,
        depth: usize,
    ) {
        let steps = run.steps().iter().enumerate();
        for (index, step) in steps.filter(|(_, step)| step.parent == parent) {
            let child = child_of(step, children);
            let result = &step.result;
            let own = self.stretch(step.start_time, step.end_time);
            let fault_end = result.fault_end_time.or(step.end_time);
            let (tone, word) = standing(step.phase, result.verdict);
            let lane = Lane {
                name: step.title(),
                detail: format!("{word}, {}", span(own.start, own.end)),
                tone,
                depth,
                content: Content::Bar {
                    step: Some(own),
                    fault: self.fault(result.fault_start_time, fault_end),
                    planned: child.and_then(planned_end).inspect(|end| self.cover(*end)),
                },
            };
            self.lanes.push(lane);
            // The step's own record of an Experiment's checks has no series.
            let checks = child.map_or(&result.checks, |child| &child.progress().checks);
            self.add_checks(checks, depth + 1);
            self.add_steps(run, children, Some(index), depth + 1);
        }
    }

    fn add_checks(&mut self, checks: &'a [Reading], depth: usize) {
        for check in checks {
            let Some(latest) = check.series.last() else {
                continue;
            };
            check.series.iter().for_each(|point| self.cover(point.time));
            let (tone, detail) = match (&check.finding, check.recovery_seconds) {
                (Some(finding), _) if finding.breach => (Tone::Bad, "breached".into()),
                (Some(_), _) => (Tone::Doubt, "proves nothing".into()),
                (None, Some(seconds)) if seconds > 0.0 && check.failures == 0 => {
                    (Tone::Good, format!("recovered in {seconds:.1}s"))
                }
                (None, _) => (tone_of(latest), format!("last read {}", check.reading)),
            };
            self.lanes.push(Lane {
                name: format!("check {}", check.name),
                detail,
                tone,
                depth,
                content: Content::Readings(&check.series),
            });
        }
    }

    /// From the end of each fault after which the check still failed, until it held or was last read.
    pub fn recoveries(&self, points: &[Point]) -> Vec<Stretch> {
        let recovery = |fault: &Stretch| {
            let later = &points[points.partition_point(|point| point.time < fault.end)..];
            let failing = later
                .iter()
                .take_while(|point| point.outcome == Outcome::Failed);
            let last_failure = failing.clone().last()?;
            let end = later.get(failing.count()).unwrap_or(last_failure);
            Some(fault.end..end.time)
        };
        self.faults.iter().filter_map(recovery).collect()
    }
}

/// A query's value, or the milliseconds that an answer took.
pub fn number_in(reading: &str) -> Option<(f64, &'static str)> {
    let first = reading.split(',').next()?;
    let latency = first
        .rsplit_once(" in ")
        .and_then(|(_, time)| time.strip_suffix("ms"));
    let (text, unit) = latency.map_or((first, ""), |time| (time, "ms"));
    let number = text
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())?;
    Some((number, unit))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cluster::EXPERIMENT;

    #[test]
    fn numbers_are_read_from_queries_and_latencies_and_never_from_codes() {
        for (reading, expected) in [
            ("0.25", Some((0.25, ""))),
            ("7, outside 0 to 5", Some((7.0, ""))),
            ("HTTP 200 in 12ms", Some((12.0, "ms"))),
            ("HTTP 200 in 612ms, over 500ms", Some((612.0, "ms"))),
            ("HTTP 503", None),
            ("2 of 3 available", None),
            ("no answer in time", None),
            ("inf, outside 0 to 5", None),
        ] {
            assert_eq!(number_in(reading), expected, "{reading}");
        }
    }

    #[test]
    fn a_recovery_runs_from_the_faults_end_to_the_first_reading_that_held() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let outcomes = [
            (0, "Held"),
            (8, "Failed"),
            (12, "Failed"),
            (15, "Held"),
            (20, "Held"),
        ];
        let series = outcomes.map(|(second, outcome)| {
            json!({"time": at(second), "stage": "After", "outcome": outcome, "reading": ""})
        });
        let status = json!({
            "phase": "Completed",
            "startTime": at(1),
            "faultStartTime": at(2),
            "faultEndTime": at(10),
            "endTime": at(21),
            "checks": [{"series": series}],
        });
        let resource = serde_json::from_value(json!({"metadata": {}, "status": status}));
        let run = Run::new(EXPERIMENT, resource.unwrap());
        let timeline = Timeline::of(&run, &[], at(99));
        assert_eq!(timeline.extent, at(0)..at(21));
        assert_eq!(timeline.faults, [at(2)..at(10)]);
        let points = &run.progress().checks[0].series;
        assert_eq!(timeline.recoveries(points), [at(10)..at(15)]);
    }
}
