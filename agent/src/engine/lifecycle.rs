//! One experiment's life, as a state machine with no I/O.

use std::sync::Arc;
use std::time::Duration;

use faultd_primitives::{Error, ErrorKind, Health, Observation};
use faultd_proto::v1::{Acted, Event, Experiment, InjectRequest, Outcome, ResolvedTarget, State};
use faultd_proto::{digest, time};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::world::{Now, Row};

const MAX_EVENTS: usize = 64;

/// Readings that may fail in a row before a fault no longer counts as verified.
const MAX_FAILED_READINGS: u32 = 3;

/// The part of an entry that is stored as JSON beside its record. Add fields with defaults; rename none.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Custody<P> {
    boot_id: String,
    /// Time since boot, as is `lease_until`.
    pub deadline: Option<Duration>,
    pub lease_until: Option<Duration>,
    /// `None` when nothing is left to undo.
    pub plan: Option<Arc<P>>,
    /// It is INJECTING only in that it waits for its container's successor.
    pub following: bool,
    /// The number of the outcome that it will end with.
    ending: Option<i32>,
}

#[derive(Debug, Clone)]
pub struct Entry<P> {
    pub record: Experiment,
    pub digest: Vec<u8>,
    pub custody: Custody<P>,
    /// Grows with each undo that fails, for callers who wait on the next try.
    pub failed_undos: u32,
    /// Grows with each call that asks for the end, to cut a back-off short.
    pub urgings: u32,
    failed_readings: u32,
}

impl<P> Entry<P> {
    fn assemble(record: Experiment, digest: Vec<u8>, custody: Custody<P>) -> Self {
        Self { record, digest, custody, failed_undos: 0, urgings: 0, failed_readings: 0 }
    }

    pub fn new(request: &InjectRequest, caller: &str, boot_id: &str, now: Now) -> Self {
        let [duration, lease] = [request.duration, request.lease]
            .map(|given| given.map(|given| time::duration(Some(given))));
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
            deadline: duration.map(|duration| (now.wall + duration).into()),
            lease_expire_time: lease.map(|lease| (now.wall + lease).into()),
            ..Default::default()
        };
        let [deadline, lease_until] =
            [duration, lease].map(|span| span.map(|span| now.since_boot + span));
        let custody = Custody {
            boot_id: boot_id.to_owned(),
            deadline,
            lease_until,
            plan: None,
            following: false,
            ending: None,
        };
        Self::assemble(record, digest::digest(request).to_vec(), custody)
    }

    pub fn is_ended(&self) -> bool {
        self.record.state() == State::Ended
    }

    pub fn is_being_applied(&self) -> bool {
        self.record.state() == State::Injecting && !self.custody.following
    }

    pub fn is_one_shot(&self) -> bool {
        self.custody.deadline.is_none()
    }

    pub fn ending(&self) -> Option<Outcome> {
        self.custody.ending.map(|number| Outcome::try_from(number).unwrap_or(Outcome::Interrupted))
    }

    fn enter(&mut self, state: State, message: &str, caller: &str, now: Now) {
        self.record.set_state(state);
        if self.record.events.len() == MAX_EVENTS {
            self.record.events.remove(1);
        }
        self.record.events.push(Event {
            time: Some(now.wall.into()),
            state: state.into(),
            message: message.into(),
            caller: caller.into(),
        });
    }

    /// From here until the outcome of the apply is stored, nobody can know whether it acted.
    pub fn planned(&mut self, plan: P, target: ResolvedTarget, notes: Vec<String>, now: Now) {
        let (message, caller) = match self.custody.following {
            true => {
                (format!("planned for the successor, {:.12}", target.container_id), String::new())
            }
            false => ("planned".to_owned(), self.record.caller.clone()),
        };
        if self.record.acted() == Acted::No {
            self.record.set_acted(Acted::Unknown);
        }
        (self.record.resolved_target, self.record.notes, self.record.evidence) =
            (Some(target), notes, None);
        (self.custody.plan, self.custody.following) = (Some(Arc::new(plan)), false);
        self.record.error.clear();
        self.enter(State::Injecting, &message, &caller, now);
    }

    /// The first reason to end it stands. One that is being applied is left to finish that.
    pub fn stop(&mut self, outcome: Outcome, cause: &str, caller: &str, now: Now) {
        self.urgings += 1;
        if self.is_ended() || self.custody.ending.is_some() {
            return;
        }
        (self.custody.ending, self.record.cause) = (Some(outcome.into()), cause.to_owned());
        let state = if self.is_being_applied() { State::Injecting } else { State::Recovering };
        self.custody.following = false;
        self.enter(state, cause, caller, now);
    }

    /// When it must end, unless something ends it sooner.
    pub fn due(&self) -> Option<Duration> {
        self.custody.deadline.into_iter().chain(self.custody.lease_until).min()
    }

    pub fn check_clock(&mut self, now: Now) {
        match self.due().filter(|due| *due <= now.since_boot && self.custody.ending.is_none()) {
            Some(due) if Some(due) == self.custody.deadline => {
                self.stop(Outcome::Expired, "its deadline came", "", now)
            }
            Some(_) => self.stop(Outcome::LeaseLost, "its lease was not renewed", "", now),
            None => {}
        }
    }

    /// Returns false if it is too late.
    pub fn renew(&mut self, now: Now) -> bool {
        self.check_clock(now);
        let renewable = self.custody.ending.is_none();
        if renewable {
            let term = time::duration(self.record.lease);
            (self.custody.lease_until, self.record.lease_expire_time) =
                (Some(now.since_boot + term), Some((now.wall + term).into()));
        }
        renewable
    }

    /// The apply is over, or will never begin.
    fn abandon(&mut self, outcome: Outcome, cause: &str, now: Now) {
        self.stop(outcome, cause, "", now);
        if self.record.state() == State::Injecting {
            self.enter(State::Recovering, cause, "", now);
        }
    }

    /// It was journalled, but something has ended it before it could be applied.
    pub fn withdrawn(&mut self, outcome: Outcome, cause: &str, now: Now) {
        self.did_nothing();
        self.custody.plan = None;
        self.abandon(outcome, cause, now);
    }

    fn did_nothing(&mut self) {
        if self.record.acted() == Acted::Unknown {
            self.record.set_acted(Acted::No);
        }
    }

    pub fn apply_failed(&mut self, error: &Error, now: Now) {
        if error.nothing_done {
            self.did_nothing();
        }
        if error.kind == ErrorKind::NotFound && self.record.follow && self.custody.ending.is_none()
        {
            return self.follow(&error.message, now);
        }
        self.abandon(Outcome::Failed, &error.message, now);
    }

    /// `reading` is the first, taken straight after the apply.
    pub fn applied(&mut self, plan: P, reading: Result<Observation, Error>, now: Now) {
        self.custody.plan = Some(Arc::new(plan));
        let Observation { health, evidence } = match reading {
            Ok(observation) => observation,
            // The runtime or the kernel has confirmed a kill; only its details are missing.
            Err(_) if self.is_one_shot() => Health::Working.into(),
            Err(error) => {
                return self.abandon(
                    Outcome::Failed,
                    &format!("it could not be read back: {error}"),
                    now,
                );
            }
        };
        self.record.evidence = evidence;
        if self.is_one_shot() || matches!(health, Health::Working | Health::Completed(_)) {
            self.record.set_acted(Acted::Yes);
        }
        match health {
            _ if self.is_one_shot() => {
                (self.custody.ending, self.record.cause) =
                    (Some(Outcome::Completed.into()), "it has acted".into());
                self.ended(now);
            }
            Health::Working if self.custody.ending.is_none() => {
                self.enter(State::Active, "applied and read back", "", now)
            }
            Health::Working => self.abandon(Outcome::Recovered, "applied, and ended at once", now),
            Health::Completed(cause) => self.abandon(Outcome::Completed, &cause, now),
            Health::TargetGone(cause) if self.record.follow && self.custody.ending.is_none() => {
                self.follow(&cause, now)
            }
            Health::TargetGone(cause) => self.abandon(Outcome::TargetGone, &cause, now),
            Health::Disturbed(cause) => self.abandon(Outcome::Failed, &cause, now),
        }
    }

    fn follow(&mut self, cause: &str, now: Now) {
        self.custody.following = true;
        self.enter(State::Injecting, &format!("{cause}; waiting for its successor"), "", now);
    }

    pub fn observed(&mut self, reading: Result<Observation, Error>, now: Now) {
        // A worker exits by itself soon after the deadline, and that is no disturbance.
        self.check_clock(now);
        if self.record.state() != State::Active {
            return;
        }
        let Observation { health, evidence } = match reading {
            Ok(observation) => observation,
            Err(error) => {
                self.failed_readings += 1;
                if self.failed_readings >= MAX_FAILED_READINGS {
                    self.stop(
                        Outcome::Disturbed,
                        &format!("it can no longer be read back: {error}"),
                        "",
                        now,
                    );
                }
                self.record.error = error.message;
                return;
            }
        };
        (self.failed_readings, self.record.error) = (0, String::new());
        self.record.evidence = evidence.or(self.record.evidence.take());
        match health {
            Health::Working => {}
            Health::Completed(cause) => self.stop(Outcome::Completed, &cause, "", now),
            Health::TargetGone(cause) if self.record.follow => self.follow(&cause, now),
            Health::TargetGone(cause) => self.stop(Outcome::TargetGone, &cause, "", now),
            Health::Disturbed(cause) => self.stop(Outcome::Disturbed, &cause, "", now),
        }
    }

    /// A process has found it in the journal.
    pub fn inherited(&mut self, heir: &str, boot_id: &str, now: Now) {
        if self.custody.boot_id != boot_id {
            self.abandon(Outcome::Interrupted, "the node rebooted", now);
        } else if self.is_being_applied() {
            (self.custody.ending, self.record.cause) = (None, String::new());
            self.abandon(Outcome::Interrupted, "the agent died while injecting it", now);
        } else {
            self.enter(self.record.state(), &format!("adopted by {heir}"), "", now);
            self.check_clock(now);
        }
    }

    /// What the runtime shows of a kill whose reply was lost.
    pub fn investigated(&mut self, reading: Observation) {
        if reading.health == Health::Working {
            self.record.set_acted(Acted::Yes);
            self.record.evidence = reading.evidence;
        }
    }

    pub fn undo_failed(&mut self, error: String) {
        (self.record.error, self.failed_undos) = (error, self.failed_undos + 1);
    }

    pub fn ended(&mut self, now: Now) {
        self.record.set_outcome(self.ending().unwrap_or(Outcome::Interrupted));
        (self.custody.plan, self.record.error, self.record.end_time) =
            (None, String::new(), Some(now.wall.into()));
        self.enter(
            State::Ended,
            if self.is_one_shot() { "done" } else { "verified clean" },
            "",
            now,
        );
    }
}

impl<P: Serialize + DeserializeOwned> Entry<P> {
    pub fn to_row(&self) -> serde_json::Result<Row> {
        let custody =
            (!self.is_ended()).then(|| serde_json::to_string(&self.custody)).transpose()?;
        Ok(Row { record: self.record.clone(), digest: self.digest.clone(), custody })
    }

    pub fn from_row(row: Row) -> serde_json::Result<Self> {
        Ok(Self::assemble(
            row.record,
            row.digest,
            serde_json::from_str(&row.custody.unwrap_or_default())?,
        ))
    }
}

/// The record that fences a UID which no request has used.
pub fn cancelled(uid: &str, caller: &str, now: Now) -> Row {
    let (time, cause) = (Some(now.wall.into()), "it was recovered before any Inject");
    let record = Experiment {
        uid: uid.to_owned(),
        state: State::Ended.into(),
        outcome: Outcome::Cancelled.into(),
        acted: Acted::No.into(),
        cause: cause.into(),
        create_time: time,
        end_time: time,
        caller: caller.to_owned(),
        events: vec![Event {
            time,
            state: State::Ended.into(),
            message: cause.into(),
            caller: caller.to_owned(),
        }],
        ..Default::default()
    };
    Row { record, digest: Vec::new(), custody: None }
}
