//! One experiment's life, as a state machine with no I/O.

mod clock;
mod stored;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use faultd_primitives::{Conduct, Error, ErrorKind, Health, Observation, Undo};
use faultd_proto::digest;
use faultd_proto::v1::{
    Acted, Event, Evidence, Experiment, InjectRequest, Outcome, ResolvedTarget, State,
};

pub use self::stored::cancelled;
use super::world::Now;

const MAX_EVENTS: usize = 64;

/// Readings that may fail in a row before a fault no longer counts as verified.
const MAX_FAILED_READINGS: u32 = 3;

/// Where an experiment stands. An `ending` is the outcome that was asked for while a step ran,
/// and takes effect when that step is over.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Slow work that the target does not feel. Before the first apply, the clock waits for it.
    Preparing {
        holds_clock: bool,
        ending: Option<Outcome>,
    },
    Applying {
        ending: Option<Outcome>,
    },
    Active,
    /// Its container is gone, and it waits for the successor.
    Following,
    Recovering(Outcome),
    Ended {
        is_stored: bool,
    },
}

impl Phase {
    fn state(self) -> State {
        match self {
            Self::Preparing { .. } | Self::Applying { .. } | Self::Following => State::Injecting,
            Self::Active => State::Active,
            Self::Recovering(_) => State::Recovering,
            Self::Ended { .. } => State::Ended,
        }
    }

    pub fn is_starting(self) -> bool {
        matches!(self, Self::Preparing { .. } | Self::Applying { .. })
    }
}

/// A plan, with what was learnt in making it.
pub struct Planned<P> {
    pub plan: P,
    pub conduct: Conduct,
    pub target: ResolvedTarget,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Entry<P> {
    pub record: Experiment,
    pub digest: Vec<u8>,
    /// `None` when nothing is left to undo.
    pub plan: Option<Arc<P>>,
    /// Grows with each undo that fails, for callers who wait on the next try.
    pub failed_undos: u32,
    /// Grows with each call that asks for the end, to cut a back-off short.
    pub stop_requests: u32,
    phase: Phase,
    boot_id: String,
    /// Time since boot, as are the next two.
    deadline: Option<Duration>,
    lease_until: Option<Duration>,
    stopped_at: Option<Duration>,
    /// An undo has taken the effect off, and only queues are left to drain.
    is_off: bool,
    /// The record as callers still see it, while a change is on its way to the disk.
    withheld: Option<Box<Experiment>>,
    failed_readings: u32,
    /// What the earlier containers of its pod have made of `acted`.
    acted_before: Acted,
}

impl<P> Entry<P> {
    fn assemble(record: Experiment, digest: Vec<u8>, phase: Phase, boot_id: String) -> Self {
        Self {
            acted_before: record.acted(),
            record,
            digest,
            plan: None,
            failed_undos: 0,
            stop_requests: 0,
            phase,
            boot_id,
            deadline: None,
            lease_until: None,
            stopped_at: None,
            is_off: false,
            withheld: None,
            failed_readings: 0,
        }
    }

    /// Its record has no state until it is [`Self::planned`], which is how a dry run's stays.
    pub fn new(request: &InjectRequest, caller: &str, boot_id: &str, now: Now) -> Self {
        let record = Experiment {
            uid: request.uid.clone(),
            target: request.target.clone(),
            fault: request.fault.clone(),
            duration: request.duration,
            lease: request.lease,
            follow: request.follow,
            labels: request.labels.clone(),
            caller: caller.to_owned(),
            acted: Acted::No.into(),
            create_time: Some(now.wall.into()),
            ..Default::default()
        };
        let digest = digest::digest(request).to_vec();
        let phase = Phase::Applying { ending: None };
        let mut entry = Self::assemble(record, digest, phase, boot_id.to_owned());
        entry.start_clock(now);
        entry
    }

    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The record as callers may see it.
    pub fn told(&self) -> &Experiment {
        self.withheld.as_deref().unwrap_or(&self.record)
    }

    /// Keeps the next changes from callers until [`Self::disclose`].
    pub fn withhold(&mut self) {
        self.withheld = Some(Box::new(self.record.clone()));
    }

    pub fn disclose(&mut self, stored: Result<(), &str>, now: Now) {
        self.withheld = None;
        match (self.phase, stored) {
            (Phase::Ended { .. }, _) => {
                self.phase = Phase::Ended {
                    is_stored: stored.is_ok(),
                }
            }
            // A restart would not know that it had started, so it must not run.
            (_, Err(cause)) => self.stop(Outcome::Failed, cause, "", now),
            (_, Ok(())) => {}
        }
    }

    /// Whether callers may know that it has.
    pub fn is_ended(&self) -> bool {
        self.told().state() == State::Ended
    }

    /// Whether callers have yet to learn how its apply went.
    pub fn is_being_applied(&self) -> bool {
        self.told().state() == State::Injecting
            && (self.withheld.is_some() || self.phase != Phase::Following)
    }

    /// The outcome that it has ended or will end with.
    pub fn ending(&self) -> Option<Outcome> {
        match self.phase {
            Phase::Preparing { ending, .. } | Phase::Applying { ending } => ending,
            Phase::Active | Phase::Following => None,
            Phase::Recovering(outcome) => Some(outcome),
            Phase::Ended { .. } => Some(self.record.outcome()),
        }
    }

    fn enter(&mut self, phase: Phase, message: &str, caller: &str, now: Now) {
        self.phase = phase;
        self.record.set_state(phase.state());
        // The first event stays, because it says who asked.
        if self.record.events.len() == MAX_EVENTS {
            self.record.events.remove(1);
        }
        self.record.events.push(Event {
            time: Some(now.wall.into()),
            state: phase.state().into(),
            message: message.into(),
            caller: caller.into(),
        });
    }

    /// Puts on the record what a dry run shows too.
    pub fn describe(&mut self, planned: &Planned<P>) {
        self.record.resolved_target = Some(planned.target.clone());
        self.record.notes = planned.notes.clone();
        self.record.note_codes = planned
            .conduct
            .note_codes
            .iter()
            .map(|&code| code.into())
            .collect();
    }

    pub fn planned(&mut self, planned: Planned<P>, now: Now) {
        let is_first = self.phase != Phase::Following;
        self.describe(&planned);
        self.plan = Some(Arc::new(planned.plan));
        self.is_off = false;
        self.acted_before = self.record.acted();
        self.record.evidence = None;
        self.record.evidence_time = None;
        self.record.error.clear();
        let phase = if planned.conduct.prepares {
            Phase::Preparing {
                holds_clock: is_first,
                ending: None,
            }
        } else {
            self.may_act();
            Phase::Applying { ending: None }
        };
        if is_first {
            self.enter(phase, "planned", &self.record.caller.clone(), now);
        } else {
            let message = format!(
                "planned for the successor, {:.12}",
                planned.target.container_id
            );
            self.enter(phase, &message, "", now);
        }
    }

    pub fn prepared(&mut self, plan: P, now: Now) {
        self.plan = Some(Arc::new(plan));
        match self.phase {
            Phase::Preparing {
                holds_clock,
                ending: None,
            } => {
                if holds_clock {
                    self.start_clock(now);
                }
                self.may_act();
                self.phase = Phase::Applying { ending: None };
            }
            _ => self.give_up(Outcome::Failed, "it was ended before it was applied", now),
        }
    }

    /// From here until the result of the apply is stored, nobody can know whether it acted.
    fn may_act(&mut self) {
        if self.record.acted() == Acted::No {
            self.record.set_acted(Acted::Unknown);
        }
    }

    fn did_nothing(&mut self) {
        self.record.set_acted(self.acted_before);
    }

    /// The first reason to end it stands. A step that is under way is left to finish.
    pub fn stop(&mut self, outcome: Outcome, cause: &str, caller: &str, now: Now) {
        self.stop_requests += 1;
        if self.ending().is_some() {
            return;
        }
        self.record.cause = cause.to_owned();
        self.stopped_at = Some(now.since_boot);
        let ending = Some(outcome);
        let phase = match self.phase {
            Phase::Preparing { holds_clock, .. } => Phase::Preparing {
                holds_clock,
                ending,
            },
            Phase::Applying { .. } => Phase::Applying { ending },
            _ => Phase::Recovering(outcome),
        };
        self.enter(phase, cause, caller, now);
    }

    /// As [`Self::stop`], when no step is to be waited for.
    pub fn give_up(&mut self, outcome: Outcome, cause: &str, now: Now) {
        self.stop(outcome, cause, "", now);
        if self.phase.is_starting() {
            self.enter(
                Phase::Recovering(self.ending().unwrap_or(outcome)),
                cause,
                "",
                now,
            );
        }
    }

    /// It was journalled, but will not be applied. A preparation is still to be undone.
    pub fn withdrawn(&mut self, outcome: Outcome, cause: &str, is_prepared: bool, now: Now) {
        self.did_nothing();
        if !is_prepared {
            self.plan = None;
        }
        self.give_up(outcome, cause, now);
    }

    /// Its preparation or its apply has failed.
    pub fn start_failed(&mut self, error: &Error, now: Now) {
        if error.nothing_done {
            self.did_nothing();
        }
        if error.kind == ErrorKind::NotFound && self.can_follow() {
            self.follow(&error.message, now);
        } else {
            self.give_up(Outcome::Failed, &error.message, now);
        }
    }

    /// `reading` is the first, taken straight after the apply.
    pub fn applied(&mut self, reading: Result<Observation, Error>, now: Now) {
        // A worker exits by itself soon after the deadline, and that is no failure.
        self.check_clock(now);
        if self.is_one_shot() {
            // The runtime or the kernel has confirmed a kill, even if its details are missing.
            self.note_evidence(reading.ok().and_then(|reading| reading.evidence), now);
            self.record.set_acted(Acted::Yes);
            self.record.cause = "it has acted".into();
            return self.ended(Outcome::Completed, now);
        }
        let Observation { health, evidence } = match reading {
            Ok(observation) => observation,
            Err(error) => {
                let cause = format!("it could not be read back: {error}");
                return self.give_up(Outcome::Failed, &cause, now);
            }
        };
        self.note_evidence(evidence, now);
        if matches!(health, Health::Working | Health::Completed(_)) {
            self.record.set_acted(Acted::Yes);
        }
        match health {
            Health::Working if self.ending().is_none() => {
                self.enter(Phase::Active, "applied and read back", "", now);
            }
            Health::Working => self.give_up(Outcome::Recovered, "applied, and ended at once", now),
            Health::Completed(cause) => self.give_up(Outcome::Completed, &cause, now),
            Health::TargetGone(cause) if self.can_follow() => self.follow(&cause, now),
            Health::TargetGone(cause) => self.give_up(Outcome::TargetGone, &cause, now),
            Health::Disturbed(cause) => self.give_up(Outcome::Failed, &cause, now),
        }
    }

    fn can_follow(&self) -> bool {
        self.record.follow && self.ending().is_none()
    }

    fn follow(&mut self, cause: &str, now: Now) {
        self.enter(
            Phase::Following,
            &format!("{cause}; waiting for its successor"),
            "",
            now,
        );
    }

    /// With no new evidence, the last stands, and so does its time.
    fn note_evidence(&mut self, evidence: Option<Evidence>, now: Now) {
        if evidence.is_some() {
            self.record.evidence = evidence;
            self.record.evidence_time = Some(now.wall.into());
        }
    }

    pub fn observed(&mut self, reading: Result<Observation, Error>, now: Now) {
        // A worker exits by itself soon after the deadline, and that is no disturbance.
        self.check_clock(now);
        if self.phase != Phase::Active {
            return;
        }
        let Observation { health, evidence } = match reading {
            Ok(observation) => observation,
            Err(error) => return self.reading_failed(error, now),
        };
        self.failed_readings = 0;
        self.record.error.clear();
        self.note_evidence(evidence, now);
        match health {
            Health::Working => {}
            Health::Completed(cause) => self.stop(Outcome::Completed, &cause, "", now),
            Health::TargetGone(cause) if self.can_follow() => self.follow(&cause, now),
            Health::TargetGone(cause) => self.stop(Outcome::TargetGone, &cause, "", now),
            Health::Disturbed(cause) => self.stop(Outcome::Disturbed, &cause, "", now),
        }
    }

    fn reading_failed(&mut self, error: Error, now: Now) {
        self.failed_readings += 1;
        if self.failed_readings >= MAX_FAILED_READINGS {
            let cause = format!("it can no longer be read back: {error}");
            self.stop(Outcome::Disturbed, &cause, "", now);
        }
        self.record.error = error.message;
    }

    /// A process has found it in the journal.
    pub fn adopted(&mut self, by: &str, boot_id: &str, now: Now) {
        if self.boot_id != boot_id {
            self.give_up(Outcome::Interrupted, "the node rebooted", now);
        } else if self.phase.is_starting() {
            // That it was cut short matters more than an ending that was asked for meanwhile.
            self.phase = Phase::Applying { ending: None };
            self.give_up(
                Outcome::Interrupted,
                "the agent died while injecting it",
                now,
            );
        } else {
            self.enter(self.phase, &format!("adopted by {by}"), "", now);
            self.check_clock(now);
        }
        if self.ending().is_some() {
            self.stopped_at.get_or_insert(now.since_boot);
        }
    }

    /// What the runtime shows of a kill whose reply was lost.
    pub fn investigated(&mut self, reading: Observation, now: Now) {
        if reading.health == Health::Working {
            self.record.set_acted(Acted::Yes);
            self.note_evidence(reading.evidence, now);
        }
    }

    pub fn undo_failed(&mut self, error: String) {
        self.record.error = error;
        self.failed_undos += 1;
    }

    pub fn undone(&mut self, undo: Undo, now: Now) {
        // An undo that could take no last reading hands the old evidence back. What one reads
        // beside a fault that never acted is someone else's doing.
        if undo.evidence != self.record.evidence && self.record.acted() != Acted::No {
            self.note_evidence(undo.evidence, now);
        }
        self.is_off = true;
        if undo.again_in.is_none() {
            self.plan = None;
        }
    }

    pub fn ended(&mut self, outcome: Outcome, now: Now) {
        self.plan = None;
        self.record.set_outcome(outcome);
        self.record.error.clear();
        self.record.end_time = Some(now.wall.into());
        let message = if self.is_one_shot() {
            "done"
        } else if self
            .record
            .evidence
            .as_ref()
            .is_some_and(Evidence::shows_remains)
        {
            "undone, but for what its evidence lists"
        } else {
            "verified clean"
        };
        self.enter(Phase::Ended { is_stored: false }, message, "", now);
    }
}
