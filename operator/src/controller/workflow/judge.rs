//! From a workflow's steps and checks to its phase, conditions and verdict, with no I/O.

use jiff::Timestamp;

use super::decide::{counts_as_failure, is_in_finally};
use crate::api::experiment::Experiment;
use crate::api::verdict::{Finding, Verdict};
use crate::api::workflow::{Spec, Status, Step, Template, TemplateType};
use crate::api::{Phase, Progress, after, check, set_condition};
use crate::controller::checks::decide::{self as checks, Timeline};

/// For each Experiment step whose fault may be on: whether that acts once.
fn faults_on(spec: &Spec, steps: &[Step]) -> Vec<bool> {
    let open = steps
        .iter()
        .filter(|step| !step.phase.is_final() && step.result.fault_end_time.is_none());
    // A step that repeats has the template of its children, and no child of its own.
    let open = open.filter(|step| !step.child.is_empty());
    let templates = open.filter_map(|step| spec.template_of(step).ok());
    let acts_once = |template: &Template| {
        let experiment = Experiment::parse(&template.experiment_spec());
        experiment.is_ok_and(|experiment| experiment.action.is_one_shot())
    };
    templates
        .filter(|template| template.experiment.is_some())
        .map(acts_once)
        .collect()
}

/// For the workflow's own checks. Between two faults they must recover as after the last.
pub fn timeline(spec: &Spec, status: &Status) -> Timeline {
    let hits = || {
        status
            .steps
            .iter()
            .filter(|step| step.result.fault_start_time.is_some())
    };
    let ends = hits().filter_map(|step| step.result.fault_end_time.or(step.end_time));
    let last_end = ends.max();
    if let Some(entry_end) = status.progress.fault_end_time {
        let kills = hits().filter_map(|step| step.result.acted_time);
        let watched = kills.map(|acted| after(acted, check::watch(spec.watch, true)));
        return Timeline::After {
            ended: last_end.unwrap_or(entry_end),
            watched_until: watched.fold(
                after(entry_end, check::watch(spec.watch, false)),
                Timestamp::max,
            ),
        };
    }
    let faults = faults_on(spec, &status.steps);
    match last_end {
        Some(ended) if faults.is_empty() => Timeline::After {
            ended,
            watched_until: Timestamp::MAX,
        },
        _ => {
            let latest = hits().filter_map(|step| step.result.fault_start_time).max();
            Timeline::During {
                since: latest.unwrap_or_default(),
                is_one_shot: !faults.is_empty() && faults.iter().all(|acts_once| *acts_once),
            }
        }
    }
}

/// Whether its steps are over, and `finally` waits for what its checks have yet to say.
pub fn is_watched(spec: &Spec, status: &Status) -> bool {
    let progress = &status.progress;
    let was_aborted = progress.checks.iter().any(|reading| reading.aborts);
    let is_in_finally = status
        .steps
        .iter()
        .skip(1)
        .any(|step| step.parent.is_none());
    !spec.checks.is_empty()
        && progress.fault_end_time.is_some()
        && !is_in_finally
        && (was_aborted || !progress.is_cut_short())
        && !checks::are_settled(&spec.checks, &progress.checks, &timeline(spec, status))
}

/// Gives a step that has just finished its verdict.
pub fn step(spec: &Spec, steps: &mut [Step], index: usize) {
    let Ok(template) = spec.template_of(&steps[index]) else {
        return;
    };
    let children = steps.iter().filter(|step| step.parent == Some(index));
    let beneath: Vec<_> = children
        .map(|child| child.result.verdict.unwrap_or_default())
        .collect();
    let step = &mut steps[index];
    let unstarted = template.planned(step).into_iter().skip(beneath.len());
    step.skipped = unstarted.map(ToString::to_string).collect();
    // A Schedule's plan is only the most that could run. It has missed something if nothing did.
    if template.schedule.is_some() {
        step.skipped.truncate(usize::from(beneath.is_empty()));
    }
    let findings = findings_of(step, template);
    let verdicts = findings.iter().map(Finding::verdict).chain(beneath);
    step.result.verdict = Some(verdicts.max().unwrap_or(Verdict::Passed));
    step.result.findings = findings;
}

fn findings_of(step: &Step, template: &Template) -> Vec<Finding> {
    let unfinished = || match step.message.as_str() {
        "" => Finding::doubt("it was stopped before it had finished"),
        message => Finding::doubt(message),
    };
    let finding = match template.template_type {
        TemplateType::Suspend => None,
        TemplateType::Check => finding_of_check(step, template),
        TemplateType::Experiment => match step.result.verdict {
            Some(Verdict::Passed) if step.phase == Phase::Completed => None,
            Some(Verdict::Failed | Verdict::Inconclusive) => return step.result.findings.clone(),
            _ => Some(unfinished()),
        },
        _ if !step.skipped.is_empty() => Some(Finding::doubt(format!(
            "it skipped {}",
            step.skipped.join(", ")
        ))),
        TemplateType::Schedule if step.missed_ticks > 0 => Some(Finding::doubt(format!(
            "it missed {} of its ticks",
            step.missed_ticks
        ))),
        TemplateType::Serial
        | TemplateType::Parallel
        | TemplateType::Pick
        | TemplateType::Schedule => None,
        TemplateType::Http | TemplateType::Silence => {
            (step.phase != Phase::Completed).then(unfinished)
        }
        TemplateType::Task => match &step.chosen {
            None => Some(unfinished()),
            Some(chosen) if chosen.is_empty() && !template.conditional_branches.is_empty() => {
                Some(Finding::doubt("none of its branches was taken"))
            }
            Some(_) => None,
        },
    };
    finding.into_iter().collect()
}

fn finding_of_check(step: &Step, template: &Template) -> Option<Finding> {
    let Some(last) = step.result.checks.first() else {
        return Some(Finding::doubt("its check was never read"));
    };
    let text = &last.reading;
    let is_late = step.phase == Phase::Failed && !template.continuous;
    match &last.finding {
        Some(finding) if last.aborts || last.failures == 0 => Some(finding.clone()),
        _ if last.failures == 0 => None,
        _ if is_late && last.unread < last.failures => Some(Finding::breach(format!(
            "its check had not held by its deadline: {text}"
        ))),
        _ => Some(Finding::doubt(format!(
            "its check did not hold at its end: {text}"
        ))),
    }
}

/// What its finished steps have found, and what its own checks have missed.
pub fn all_findings(progress: &Progress, steps: &[Step]) -> Vec<Finding> {
    let mut all = findings(steps);
    let lasted =
        |step: &Step| step.result.fault_start_time.is_some() && step.result.acted_time.is_none();
    if steps.iter().any(lasted) && !progress.is_cut_short() {
        all.extend(checks::unseen(&progress.checks));
    }
    all
}

fn findings(steps: &[Step]) -> Vec<Finding> {
    let mut all = Vec::new();
    for step in steps.iter().filter(|step| step.phase.is_final()) {
        let older = [Finding::doubt(
            "an older release ran it, and gave no verdict",
        )];
        let own = match step.result.verdict {
            Some(_) => &step.result.findings[..],
            None => &older,
        };
        all.extend(own.iter().map(|finding| finding.in_step(&step.title())));
    }
    all
}

pub fn conclude(spec: &Spec, status: &mut Status, is_watched: bool, now: Timestamp) {
    let Status { progress, steps } = status;
    let finally = || {
        let indexes = (0..steps.len()).filter(|index| is_in_finally(steps, *index));
        indexes.map(|index| &steps[index])
    };
    let failed = finally().find(|step| step.parent.is_none() && counts_as_failure(spec, step));
    // One that may fail without stopping the rest has still left something undone.
    let reported = failed.or(finally().find(|step| step.phase == Phase::Failed));
    let failure = reported
        .map(|step| format!("finally step {} failed: {}", step.title(), step.message))
        .unwrap_or_default();
    set_condition(
        &mut progress.conditions,
        "FinallyFailed",
        reported.is_some(),
        "Observed",
        &failure,
        now,
    );
    let mut roots = steps.iter().filter(|step| step.parent.is_none());
    let is_over = !is_watched && roots.all(|step| step.phase.is_final());
    match progress.ending.clone() {
        None => progress.enter(Phase::Running, "", now),
        Some(ending) if !is_over => progress.enter(Phase::Recovering, &ending.message, now),
        Some(ending) if ending.phase == Phase::Completed && failed.is_some() => {
            progress.enter(Phase::Failed, &failure, now)
        }
        Some(ending) => progress.enter(ending.phase, &ending.message, now),
    }
    let found = all_findings(progress, steps);
    progress.judge(found, now);
}
