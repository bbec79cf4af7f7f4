//! A workflow's decisions, with no I/O.
//!
//! [`advance`] moves the status on, and [`actions`] says what a stored status asks for. A pod or an
//! Experiment is made behind a gate, and only the one whose UID is on record is let through; so
//! whatever is made twice, late or by a stalled leader does nothing.

mod child;
mod ticks;

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use jiff::Timestamp;

use super::judge;
use crate::api::reading::Reading;
use crate::api::workflow::{Reference, Spec, Status, Step, Summary, Template, TemplateType};
use crate::api::{Ending, Phase, after, clipped};
use crate::controller::checks::decide as checks;

const TASK_DEADLINE: Duration = Duration::from_secs(3600);
const RETRY_PAUSE: Duration = Duration::from_secs(3);

/// A step's pod, Experiment or call, as it is now.
#[derive(Debug, Clone, PartialEq)]
pub struct Child {
    pub uid: String,
    pub state: ChildState,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ChildState {
    Gated,
    Running(Summary),
    Exited { code: i32, stdout: String },
    Finished(Phase, String, Summary),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Refusal {
    pub message: String,
    /// As a full quota does. Nothing has run, so another try is safe.
    pub may_pass: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Facts {
    pub now: Timestamp,
    /// What children's names start with.
    pub prefix: String,
    /// By name.
    pub children: HashMap<String, Child>,
    /// Children that could not be made, by name.
    pub refused: HashMap<String, Refusal>,
    /// The readings of Check steps, by index.
    pub readings: HashMap<usize, Reading>,
    pub interruption: Option<Ending>,
    /// How long an Experiment's faults can outlast its object.
    pub quiet_period: Duration,
    /// The UIDs of Experiments whose outage may be on, which that period does not bound.
    pub outages: BTreeSet<String>,
}

/// Each names a step by its index.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    Create(usize),
    Ungate(usize),
    StopExperiment(usize),
}

struct Pass<'a> {
    spec: &'a Spec,
    steps: &'a mut Vec<Step>,
    facts: &'a Facts,
    random: &'a mut fastrand::Rng,
}

pub fn is_in_finally(steps: &[Step], index: usize) -> bool {
    std::iter::successors(Some(index), |index| steps[*index].parent).last() != Some(0)
}

/// A step that is still stopping its own children counts already, so that its siblings stop at
/// once.
pub fn counts_as_failure(spec: &Spec, step: &Step) -> bool {
    let stop = step.stop.as_ref().filter(|_| !step.phase.is_final());
    let fate = stop.map_or(step.phase, |stop| stop.phase);
    let template = spec.template_of(step);
    fate == Phase::Failed && !template.is_ok_and(|template| template.continue_on_failure)
}

/// Whether it has a pod, an Experiment or a call whose end is not on record yet.
pub fn awaits_child(step: &Step) -> bool {
    step.phase == Phase::Running && !step.child.is_empty() && step.exit_code.is_none()
}

fn recorded_child<'a>(step: &Step, facts: &'a Facts) -> Option<&'a ChildState> {
    facts
        .children
        .get(&step.child)
        .filter(|child| child.uid == step.child_uid)
        .map(|child| &child.state)
}

pub fn advance(spec: &Spec, status: &mut Status, facts: &Facts, random: &mut fastrand::Rng) {
    let now = facts.now;
    if status.steps.is_empty() {
        status.progress.start_time = Some(now);
    }
    loop {
        let before = status.clone();
        note_ending(spec, status, facts);
        let is_watched = facts.interruption.is_none() && judge::is_watched(spec, status);
        let mut pass = Pass {
            spec,
            steps: &mut status.steps,
            facts,
            random,
        };
        if pass.steps.is_empty() {
            pass.start(&spec.roots[0], None);
        }
        let roots = pass.children_of(None);
        // As the last round left them, so that the entry's end is on record first.
        if pass.are_over(&roots) && !is_watched {
            pass.start_finally(roots.len() - 1);
        }
        (0..pass.steps.len()).for_each(|index| pass.visit(index));
        if before == *status {
            return judge::conclude(spec, status, is_watched, now);
        }
    }
}

/// Records why the workflow ends, and passes that on to its entry.
fn note_ending(spec: &Spec, status: &mut Status, facts: &Facts) {
    let now = facts.now;
    let is_open = status.progress.ending.is_none() || judge::is_watched(spec, status);
    let Status { progress, steps } = status;
    let Some(entry) = steps.first_mut() else {
        return;
    };
    let abort = checks::abort(&progress.checks, now);
    if entry.phase.is_final() && progress.ending.is_none() {
        progress.ending = Some(Ending::new(entry.phase, &entry.message, now));
    } else if let Some(ending) = abort.or(facts.interruption.clone().filter(|_| is_open)) {
        progress.end_with(ending);
    }
    if entry.phase.is_final() {
        progress.fault_end_time.get_or_insert(now);
    } else if let Some(ending) = &progress.ending {
        entry.stop.get_or_insert(Ending {
            phase: Phase::Aborted,
            ..ending.clone()
        });
    }
}

/// Only for a status that is stored.
pub fn actions(spec: &Spec, status: &Status, facts: &Facts) -> Vec<Action> {
    let action = |(index, step): (usize, &Step)| match (&step.stop, recorded_child(step, facts)) {
        _ if !awaits_child(step) => None,
        (Some(_), Some(_))
            if spec
                .template_of(step)
                .is_ok_and(|template| template.experiment.is_some()) =>
        {
            Some(Action::StopExperiment(index))
        }
        (Some(_), _) => None,
        (None, Some(ChildState::Gated)) => Some(Action::Ungate(index)),
        (None, _) => {
            let is_due =
                step.earlier.is_empty() || facts.now >= after(step.start_time, RETRY_PAUSE);
            (step.child_uid.is_empty() && !facts.children.contains_key(&step.child) && is_due)
                .then_some(Action::Create(index))
        }
    };
    status.steps.iter().enumerate().filter_map(action).collect()
}

/// Whether a stored status is done with this pod. One that it has not named is left alone, because
/// a stalled leader's status may be older than the pod.
pub fn is_spent(status: &Status, name: &str, uid: &str) -> bool {
    let is_needed = |step: &Step| {
        awaits_child(step) && step.stop.is_none() && ["", uid].contains(&step.child_uid.as_str())
    };
    status.steps.iter().any(|step| {
        (step.child == name && !is_needed(step))
            || step.earlier.iter().any(|earlier| earlier == name)
    })
}

impl Pass<'_> {
    fn children_of(&self, parent: Option<usize>) -> Vec<usize> {
        (0..self.steps.len())
            .filter(|index| self.steps[*index].parent == parent)
            .collect()
    }

    fn are_over(&self, indexes: &[usize]) -> bool {
        indexes
            .iter()
            .all(|index| self.steps[*index].phase.is_final())
    }

    /// Starts the one after the `done` that have run. Then it lifts each silence in turn.
    fn start_finally(&mut self, done: usize) {
        if let Some(next) = self.spec.roots.get(done + 1) {
            return self.start(next, None);
        }
        let is_silence = |step: &Step| {
            self.spec
                .template_of(step)
                .is_ok_and(|known| known.silence.is_some())
        };
        let lifts = self.steps.iter().filter(|step| step.lifts);
        let lifted: Vec<_> = lifts.map(Step::reference).collect();
        let made = self
            .steps
            .iter()
            .filter(|step| step.let_through && is_silence(step));
        if let Some(next) = made
            .map(Step::reference)
            .find(|made| !lifted.contains(made))
        {
            let index = self.steps.len();
            self.start(&next, None);
            self.steps[index].lifts = true;
        }
    }

    fn start(&mut self, reference: &Reference, parent: Option<usize>) {
        let mut step = Step {
            template: reference.template.clone(),
            arguments: reference.arguments.clone(),
            repeats: reference.repeats,
            parent,
            phase: Phase::Running,
            start_time: self.facts.now,
            ..Step::default()
        };
        match self.spec.instance(reference) {
            Ok(template) if template.is_job() || template.experiment.is_some() => {
                step.child = format!("{}-{}", self.facts.prefix, self.steps.len());
            }
            Ok(template) if template.template_type == TemplateType::Pick => {
                step.picked = self.random.choice(0..template.plan.len());
                let chosen = step
                    .picked
                    .map(|index| template.plan[index].template.clone());
                step.chosen = Some(chosen.into_iter().collect());
            }
            _ => {}
        }
        self.steps.push(step);
    }

    fn finish(&mut self, index: usize, phase: Phase, message: &str) {
        let step = &mut self.steps[index];
        step.phase = phase;
        step.message = clipped(message, 500);
        step.end_time = Some(self.facts.now);
        judge::step(self.spec, self.steps, index);
    }

    /// With the ending that its stop gave it, or else as completed.
    fn close(&mut self, index: usize) {
        let Ending { phase, message, .. } = self.steps[index].stop.clone().unwrap_or(Ending::new(
            Phase::Completed,
            "",
            self.facts.now,
        ));
        self.finish(index, phase, &message);
    }

    fn reason_to_stop(&self, index: usize, template: &Template) -> Option<Ending> {
        let step = &self.steps[index];
        let now = self.facts.now;
        if let Some(failed) = self
            .children_of(Some(index))
            .into_iter()
            .map(|child| &self.steps[child])
            .find(|child| counts_as_failure(self.spec, child))
        {
            let why = failed
                .stop
                .as_ref()
                .filter(|_| !failed.phase.is_final())
                .map_or(&failed.message, |stop| &stop.message);
            return Some(Ending::new(
                Phase::Failed,
                clipped(&format!("{}: {why}", failed.title()), 500),
                now,
            ));
        }
        if step
            .parent
            .is_some_and(|parent| self.steps[parent].stop.is_some())
        {
            return Some(Ending::new(Phase::Aborted, "its parent stopped it", now));
        }
        let is_waiting_task = template.is_job() && awaits_child(step);
        // An Experiment whose duration is the deadline ends by itself, and gets its full length.
        let times_itself = template
            .experiment
            .as_ref()
            .is_some_and(|given| *given != template.experiment_spec());
        let deadline = template
            .deadline
            .map(|span| span.0)
            .filter(|_| !times_itself)
            .or(is_waiting_task.then_some(TASK_DEADLINE));
        let has_hit_nobody = template.experiment.is_some() && step.result.victim_count == 0;
        let fails =
            is_waiting_task || has_hit_nobody || (template.check.is_some() && !template.continuous);
        let ending = if fails {
            Ending::new(Phase::Failed, "it had not succeeded by its deadline", now)
        } else {
            Ending::new(Phase::Completed, "", now)
        };
        deadline
            .filter(|deadline| now >= after(step.start_time, *deadline))
            .map(|_| ending)
    }

    fn visit(&mut self, index: usize) {
        let spec = self.spec;
        let (Phase::Running, Ok(template)) = (
            self.steps[index].phase,
            spec.template_of(&self.steps[index]),
        ) else {
            return;
        };
        if awaits_child(&self.steps[index]) {
            self.observe_child(index, template);
        }
        // A finally Task is better late than never, so its deadline runs from when its pod may
        // start.
        let step = &self.steps[index];
        let is_gated = recorded_child(step, self.facts) == Some(&ChildState::Gated);
        let is_held_back = is_in_finally(self.steps, index)
            && awaits_child(step)
            && (is_gated || step.child_uid.is_empty());
        if is_held_back && is_gated {
            self.steps[index].start_time = self.facts.now;
        }
        if self.steps[index].stop.is_none() && !self.steps[index].phase.is_final() {
            match self.reason_to_stop(index, template) {
                Some(stop) if stop.phase == Phase::Failed && is_held_back => {}
                Some(stop)
                    if stop.phase == Phase::Failed
                        && awaits_child(&self.steps[index])
                        && self.may_retry(index, template) =>
                {
                    self.fail(index, template, &stop.message)
                }
                stop => self.steps[index].stop = stop,
            }
        }
        let step = &self.steps[index];
        match template.template_type {
            _ if step.phase.is_final() || awaits_child(step) => {}
            TemplateType::Suspend if step.stop.is_some() => self.close(index),
            TemplateType::Suspend => {}
            TemplateType::Check => self.observe_check(index, template),
            TemplateType::Schedule => self.run_ticks(index, template),
            _ => self.run_children(index, template),
        }
    }

    fn run_children(&mut self, index: usize, template: &Template) {
        let started = self.children_of(Some(index));
        let step = &self.steps[index];
        let planned = template.planned(step);
        let next = planned.get(started.len()).filter(|_| step.stop.is_none());
        match next {
            Some(next)
                if template.template_type != TemplateType::Serial || self.are_over(&started) =>
            {
                self.start(next, Some(index))
            }
            None if self.are_over(&started) => self.close(index),
            _ => {}
        }
    }

    /// A reading that was taken counts, even in the pass that stops the step.
    fn observe_check(&mut self, index: usize, template: &Template) {
        let step = &mut self.steps[index];
        let reading = self.facts.readings.get(&index);
        if let Some(reading) = reading {
            step.result.checks = vec![Reading {
                name: template.name.clone(),
                ..reading.clone()
            }];
        }
        match reading {
            Some(reading) if reading.aborts => self.finish(index, Phase::Failed, &reading.reading),
            _ if step.stop.is_some() => self.close(index),
            Some(reading) if reading.failures == 0 && !template.continuous => self.close(index),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests;
