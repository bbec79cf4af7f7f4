//! What is stored of a workflow's steps.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{Arguments, Reference};
use crate::api::reading::Reading;
use crate::api::verdict::{Finding, Verdict};
use crate::api::{Ending, Phase, Progress, check, experiment, status};

status! {
    pub struct Status {
        #[serde(flatten)]
        pub progress: Progress,
        /// The first is the entry. The other roots are the `finally` steps and the lifts.
        pub steps: Vec<Step>,
    }

    pub struct Step {
        pub template: String,
        pub arguments: Arguments,
        /// Its children are the repeats of its template.
        pub repeats: bool,
        /// It lifts the silence that its template made.
        pub lifts: bool,
        pub parent: Option<usize>,
        pub phase: Phase,
        pub message: String,
        pub start_time: Timestamp,
        pub end_time: Option<Timestamp>,
        /// Set once it is to end early.
        pub stop: Option<Ending>,
        /// The name of its pod, Experiment or call.
        pub child: String,
        /// Only the object with this UID is ever let through its gate.
        pub child_uid: String,
        /// Whether any of its tries had a UID on record, and so may have acted.
        pub let_through: bool,
        /// Since when its pod or call has been refused, for a reason that may pass.
        pub refused_since: Option<Timestamp>,
        /// When its Experiment was found to be gone.
        pub vanished: Option<Timestamp>,
        /// The pods of its earlier tries.
        pub earlier: Vec<String>,
        pub exit_code: Option<i32>,
        pub stdout: String,
        pub truncated: bool,
        /// What a Pick or a Task's branches chose.
        pub chosen: Option<Vec<String>>,
        /// Which entry of its plan a Pick chose. One template can be there with many arguments.
        pub picked: Option<usize>,
        /// For a Schedule: no tick at or before this one ever starts.
        pub last_tick: Option<Timestamp>,
        /// How many of its ticks came while no operator ran it.
        pub missed_ticks: u32,
        /// The steps beneath it that it did not get to.
        pub skipped: Vec<String>,
        pub result: Summary,
    }

    /// What stays on record of an Experiment or a check, whatever becomes of the object.
    pub struct Summary {
        pub zones: Vec<String>,
        pub victim_count: usize,
        /// The first few.
        pub victims: Vec<String>,
        pub outcomes: BTreeMap<String, usize>,
        pub checks: Vec<Reading>,
        /// Once it has finished. A step's takes in those beneath it.
        pub verdict: Option<Verdict>,
        /// The first few reasons for that, without those of the steps beneath it.
        pub findings: Vec<Finding>,
        pub fault_start_time: Option<Timestamp>,
        pub fault_end_time: Option<Timestamp>,
        /// When a fault that acts once was over.
        pub acted_time: Option<Timestamp>,
    }
}

impl Summary {
    const NAMED: usize = 5;
    const REASONS: usize = 2;

    pub fn of_experiment(status: &experiment::Status) -> Self {
        Self {
            zones: status.zones.iter().take(Self::NAMED).cloned().collect(),
            victim_count: status.distinct_victims().count(),
            victims: status
                .distinct_victims()
                .take(Self::NAMED)
                .map(|victim| victim.name.clone())
                .collect(),
            outcomes: status.outcomes.clone(),
            acted_time: status
                .progress
                .fault_end_time
                .filter(|_| status.deadline.is_none()),
            ..Self::of_progress(&status.progress)
        }
    }

    fn of_progress(progress: &Progress) -> Self {
        let reasons = progress.reasons.iter().take(Self::REASONS);
        let mut findings: Vec<_> = reasons.map(Finding::doubt).collect();
        if let Some(worst) = findings.first_mut() {
            worst.breach = progress.verdict == Some(Verdict::Failed);
        }
        Self {
            checks: progress
                .checks
                .iter()
                .map(Reading::without_series)
                .collect(),
            verdict: progress.verdict,
            findings,
            fault_start_time: progress.fault_start_time,
            fault_end_time: progress.fault_end_time,
            ..Self::default()
        }
    }

    pub fn of_workflow(status: &Status) -> Self {
        let mut all = Self::of_progress(&status.progress);
        for Step { result, .. } in &status.steps {
            all.zones.extend(
                result
                    .zones
                    .iter()
                    .filter(|zone| !all.zones.contains(zone))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
            all.victim_count += result.victim_count;
            all.victims.extend_from_slice(&result.victims);
            all.checks
                .extend(result.checks.iter().map(Reading::without_series));
            result.outcomes.iter().for_each(|(outcome, count)| {
                *all.outcomes.entry(outcome.clone()).or_default() += count
            });
        }
        all.victims.truncate(Self::NAMED);
        all.checks.truncate(check::MAX_CHECKS);
        all
    }
}

impl Step {
    pub fn reference(&self) -> Reference {
        Reference {
            template: self.template.clone(),
            arguments: self.arguments.clone(),
            repeats: self.repeats,
        }
    }

    pub fn title(&self) -> String {
        let title = self.reference().to_string();
        if self.lifts {
            format!("lift {title}")
        } else {
            title
        }
    }
}
