//! What a step makes of its pod, Experiment or call.

use std::time::Duration;

use super::{Child, ChildState, Pass, Refusal, is_in_finally, recorded_child};
use crate::api::workflow::{Branch, MAX_STDOUT, Template};
use crate::api::{Ending, Phase, after, clipped};
use crate::controller::checks::decide as checks;

const RETRIES: usize = 3;

/// How long a stopped Task's pod may take to go, as on a dead node, before the workflow moves on.
const STOP_TIMEOUT: Duration = Duration::from_secs(120);

/// How long a `finally` step with no deadline waits for a refusal to pass.
const REFUSAL_TIMEOUT: Duration = Duration::from_secs(300);

impl Pass<'_> {
    pub(super) fn observe_child(&mut self, index: usize, template: &Template) {
        let facts = self.facts;
        let step = &mut self.steps[index];
        if step.child_uid.is_empty() {
            return match (
                facts.children.get(&step.child),
                facts.refused.get(&step.child),
            ) {
                _ if step.stop.is_some() => self.close(index),
                (
                    Some(Child {
                        uid,
                        state: ChildState::Gated,
                    }),
                    _,
                ) => {
                    step.child_uid = uid.clone();
                    step.let_through = true;
                    step.refused_since = None;
                }
                (Some(_), _) => self.fail(
                    index,
                    template,
                    "someone else started its pod or Experiment",
                ),
                (None, Some(refusal)) => self.refused(index, template, refusal),
                (None, None) => {}
            };
        }
        match (recorded_child(step, facts), &step.stop) {
            (Some(ChildState::Exited { code, stdout }), _) => {
                step.stdout = clipped(stdout, MAX_STDOUT);
                step.truncated = stdout.len() > MAX_STDOUT;
                self.exited(index, template, *code);
            }
            (Some(ChildState::Finished(phase, message, summary)), stop) => {
                let is_stopped = stop.is_some();
                step.result = summary.clone();
                match phase {
                    Phase::Completed => self.finish(index, Phase::Completed, message),
                    _ if is_stopped => self.close(index),
                    _ => self.fail(index, template, message),
                }
            }
            (Some(_), Some(stop))
                if template.is_job() && facts.now > after(stop.time, STOP_TIMEOUT) =>
            {
                self.close(index)
            }
            (Some(ChildState::Running(summary)), _) => {
                step.result = summary.clone();
                // Its siblings must not wait while it recovers.
                if let Some(abort) = checks::abort(&summary.checks, facts.now) {
                    step.stop.get_or_insert(Ending {
                        phase: Phase::Failed,
                        ..abort
                    });
                }
            }
            (Some(ChildState::Gated), _) => {}
            (None, Some(_)) if template.is_job() => self.close(index),
            (None, _) if template.is_call() => self.fail(
                index,
                template,
                "the operator restarted during its call, which may or may not have arrived",
            ),
            (None, _) if template.is_job() => self.fail(
                index,
                template,
                "its pod vanished before its result was stored, and is not made again",
            ),
            // Its finalizer may have been taken off by hand, so its faults count as over only once
            // their leases are.
            (None, _) => {
                let since = *step.vanished.get_or_insert(facts.now);
                step.stop.get_or_insert(Ending::new(
                    Phase::Failed,
                    "its Experiment was deleted before it finished",
                    facts.now,
                ));
                let has_outage = facts.outages.contains(&step.child_uid);
                if facts.now >= after(since, facts.quiet_period) && !has_outage {
                    self.close(index);
                }
            }
        }
    }

    fn refused(&mut self, index: usize, template: &Template, refusal: &Refusal) {
        if !refusal.may_pass || !is_in_finally(self.steps, index) {
            return self.fail(index, template, &refusal.message);
        }
        let now = self.facts.now;
        let step = &mut self.steps[index];
        step.message = clipped(&refusal.message, 500);
        let since = *step.refused_since.get_or_insert(now);
        if now
            >= after(
                since,
                template.deadline.map_or(REFUSAL_TIMEOUT, |span| span.0),
            )
        {
            self.finish(index, Phase::Failed, &refusal.message);
        }
    }

    fn exited(&mut self, index: usize, template: &Template, code: i32) {
        let step = &mut self.steps[index];
        step.exit_code = Some(code);
        if code != 0 && template.conditional_branches.is_empty() {
            return if step.stop.is_some() {
                self.close(index)
            } else {
                self.fail(index, template, &format!("it exited with code {code}"))
            };
        }
        if step.truncated
            && template
                .conditional_branches
                .iter()
                .any(Branch::reads_stdout)
        {
            let why = format!("its output is over {MAX_STDOUT} bytes, so no branch can rely on it");
            return self.finish(index, Phase::Failed, &why);
        }
        let taken = template.conditional_branches.iter().map(|branch| {
            branch
                .is_taken(&step.stdout, code)
                .map(|taken| taken.then(|| branch.target.clone()))
        });
        match taken.collect::<Result<Vec<_>, _>>() {
            Ok(taken) => step.chosen = Some(taken.into_iter().flatten().collect()),
            Err(mistake) => self.finish(index, Phase::Failed, &mistake.0),
        }
    }

    pub(super) fn may_retry(&self, index: usize, template: &Template) -> bool {
        // A silence that is made twice is lifted twice.
        let is_safe =
            template.silence.is_some() || (template.idempotent && is_in_finally(self.steps, index));
        is_safe && self.steps[index].earlier.len() < RETRIES
    }

    pub(super) fn fail(&mut self, index: usize, template: &Template, why: &str) {
        if !self.may_retry(index, template) {
            return self.finish(index, Phase::Failed, why);
        }
        let step = &mut self.steps[index];
        let next = format!("{}-{index}-{}", self.facts.prefix, step.earlier.len() + 1);
        step.earlier.push(std::mem::replace(&mut step.child, next));
        step.child_uid = String::new();
        step.exit_code = None;
        step.message = clipped(why, 500);
        step.start_time = self.facts.now;
    }
}
