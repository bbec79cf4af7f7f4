//! From an experiment's victims and checks to its phase, conditions and verdict, with no I/O.

use std::collections::BTreeSet;

use faultd_proto::policy::OUTAGES;
use jiff::Timestamp;

use super::decide::{START_WINDOW, chosen_at};
use crate::api::experiment::{Experiment, Status, Victim, VictimState};
use crate::api::outage::NODE_DRAIN;
use crate::api::verdict::Finding;
use crate::api::{Phase, after, check, set_condition};
use crate::controller::checks::decide::{self as checks, Timeline};

fn is_ended(victim: &Victim) -> bool {
    victim.state == VictimState::Ended
}

fn had_it_all(victim: &Victim) -> bool {
    let ran_its_course = ["COMPLETED", "EXPIRED", "RECOVERED"].contains(&victim.outcome.as_str());
    victim.acted && ran_its_course && !victim.cut_short
}

/// A target that went away under the fault does not fail the run, though it leaves a doubt.
fn fell_short(victim: &Victim) -> bool {
    let went_away = victim.acted && victim.outcome == "TARGET_GONE";
    is_ended(victim) && !had_it_all(victim) && !went_away
}

fn describe(victim: &Victim) -> String {
    format!("{} {}: {}", victim.title(), victim.outcome, victim.evidence)
}

/// What the entries of the status are called.
fn entries(status: &Status) -> &'static str {
    if status.victims.iter().any(|victim| victim.part > 0) {
        "pairs of a victim and a fault"
    } else {
        "victims"
    }
}

pub fn timeline(status: &Status, experiment: &Experiment) -> Timeline {
    let is_one_shot = experiment.action.is_one_shot();
    let progress = &status.progress;
    // An agent answers a kill only once its grace period is over.
    let may_be_on = status.victims.iter().any(|victim| victim.may_have_acted);
    let since = progress
        .fault_start_time
        .or(progress.start_time.filter(|_| may_be_on));
    match (since, progress.fault_end_time) {
        (None, _) => Timeline::Before,
        (Some(since), None) => Timeline::During { since, is_one_shot },
        (Some(_), Some(ended)) => Timeline::After {
            ended,
            watched_until: after(ended, check::watch(experiment.spec.watch, is_one_shot)),
        },
    }
}

/// Whether it has checks that have more to say, and nothing else has ended it.
pub fn is_watched(status: &Status, experiment: &Experiment) -> bool {
    let progress = &status.progress;
    let was_aborted = progress.checks.iter().any(|reading| reading.aborts);
    let hit_nobody = progress.fault_end_time.is_some() && progress.fault_start_time.is_none();
    let given = &experiment.spec.checks;
    !given.is_empty()
        && (was_aborted || !progress.is_cut_short())
        && !hit_nobody
        && !checks::are_settled(given, &progress.checks, &timeline(status, experiment))
}

/// Notes when the fault began, and when it was over everywhere.
pub fn mark_times(status: &mut Status, now: Timestamp) {
    let Status {
        progress, victims, ..
    } = status;
    if victims.iter().any(|victim| victim.acted) {
        progress.fault_start_time.get_or_insert(now);
    }
    if progress.ending.is_some() && victims.iter().all(is_ended) {
        progress.fault_end_time.get_or_insert(now);
    }
}

/// Brings the phase, the counts and the conditions up to date with the victims.
pub fn conclude(status: &mut Status, is_watched: bool, now: Timestamp) {
    mark_times(status, now);
    // A kill may be waiting out its grace, but a lasting fault that has not started by now never
    // will.
    let missed = |victim: &&Victim| {
        victim.state == VictimState::Chosen
            && status.deadline.is_some()
            && now > after(chosen_at(status, victim), START_WINDOW)
    };
    let missed: Vec<_> = status.victims.iter().filter(missed).cloned().collect();
    let is_outage = OUTAGES.contains(&status.fault.as_str());
    let is_moot = super::executor::is_moot(status);
    let entries = entries(status);
    status.victim_count = status.distinct_victims().count();
    let Status {
        progress,
        victims,
        outcomes,
        ..
    } = status;
    let count =
        |holds: &dyn Fn(&Victim) -> bool| victims.iter().filter(|victim| holds(victim)).count();
    let all = victims.len();
    let acted = count(&|victim| victim.acted);
    let ended = count(&is_ended);
    let short = count(&fell_short);
    let waiting = count(&|victim| victim.state == VictimState::Chosen) - missed.len();
    let idle = count(&|victim| victim.acted && victim.no_packets);
    outcomes.clear();
    for victim in victims.iter().filter(|victim| is_ended(victim)) {
        *outcomes.entry(victim.outcome.clone()).or_default() += 1;
    }

    let hit = match count(&|victim| victim.may_have_acted) {
        0 => format!("{acted} of {all} {entries} were hit"),
        unknown => format!("{acted} of {all} {entries} were hit, and {unknown} may have been"),
    };
    let example = victims.iter().find(|victim| fell_short(victim));
    let example = example.or(missed.first()).map(describe).unwrap_or_default();
    let is_injected = progress.holds("Injected") || (acted > 0 && waiting == 0);
    set_condition(
        &mut progress.conditions,
        "Injected",
        is_injected,
        if is_injected { "Acted" } else { "NotYet" },
        &hit,
        now,
    );
    set_condition(
        &mut progress.conditions,
        "PartiallyInjected",
        acted > 0 && short + missed.len() > 0,
        "Counted",
        &example,
        now,
    );
    set_condition(
        &mut progress.conditions,
        "NoPacketsMatched",
        idle > 0,
        "Counted",
        &format!("no packet has matched on {idle} of {all} {entries}"),
        now,
    );
    // An agent ends its fault whatever happens, but an outage can be stuck.
    let open = victims.iter().find(|victim| !is_ended(victim));
    let holdup = open
        .filter(|_| is_outage)
        .map(|victim| format!(" ({}: {})", victim.name, victim.evidence))
        .unwrap_or_default();
    let (phase, message) = match progress.ending.clone() {
        None => (Phase::Running, hit),
        Some(ending) if ended < all => (
            Phase::Recovering,
            format!(
                "{} {entries} have yet to end{holdup}. {}",
                all - ended,
                ending.message
            ),
        ),
        Some(ending) if is_watched => (
            Phase::Recovering,
            format!(
                "the fault is over, and its checks go on. {}",
                ending.message
            ),
        ),
        Some(ending) if ending.phase != Phase::Completed => (ending.phase, ending.message),
        // A kill that the runtime proves has done its work, though its agent died meanwhile.
        Some(_) if short < all || (acted > 0 && status.deadline.is_none()) || is_moot => {
            (Phase::Completed, hit)
        }
        Some(_) => (
            Phase::Failed,
            format!("no victim is known to have had the whole fault: {hit}; {example}"),
        ),
    };
    progress.enter(phase, message.trim_end(), now);
    if phase.is_final() {
        let doubts = doubts(status);
        status.progress.judge(doubts, now);
    }
}

/// What keeps a fault that was left to run from proving anything.
fn doubts(status: &Status) -> Vec<Finding> {
    let Status {
        progress, victims, ..
    } = status;
    let mut doubts = Vec::new();
    if progress.is_cut_short() {
        return doubts;
    }
    let short: Vec<_> = victims
        .iter()
        .filter(|victim| !had_it_all(victim))
        .collect();
    if let Some(first) = short.first() {
        doubts.push(Finding::doubt(format!(
            "{} of {} {} did not have the whole fault; {}",
            short.len(),
            victims.len(),
            entries(status),
            describe(first)
        )));
    }
    if !status.held_back.is_empty() {
        let limit = &status.held_back;
        doubts.push(Finding::doubt(format!(
            "a new pod was spared because of {limit}"
        )));
    }
    let is_undrained = |victim: &&Victim| victim.acted && !victim.drained;
    if status.fault == NODE_DRAIN
        && let Some(node) = victims.iter().find(is_undrained)
    {
        doubts.push(Finding::doubt(format!(
            "a node was not drained in time; {}",
            describe(node)
        )));
    }
    if !victims.iter().any(|victim| victim.acted) {
        return doubts;
    }
    let touching = victims.iter().filter(|victim| victim.touched);
    let parts_that_touched: BTreeSet<_> = touching.map(|victim| victim.part).collect();
    let is_idle = |victim: &&Victim| victim.acted && !parts_that_touched.contains(&victim.part);
    if let Some(hit) = victims.iter().find(is_idle) {
        doubts.push(Finding::doubt(format!(
            "the fault touched nothing; {}",
            describe(hit)
        )));
    }
    if status.deadline.is_some() {
        doubts.extend(checks::unseen(&progress.checks));
    }
    doubts
}
