//! What to do next for one resource, and what an answer means. No I/O.

use std::time::Duration;

use faultd_proto::time;
use jiff::Timestamp;

use super::{Acted, Outage, Outcome, Stage};
use crate::change::Standing;
use crate::transport::{Error, Fate};

/// A provider's reads lag behind its writes, so one look may show a faulted resource as normal.
/// That is believed once it has lasted this long.
const STEADY: Duration = Duration::from_secs(10);

/// How long a call with no answer may still take effect, after the last moment to send it.
const IN_FLIGHT: Duration = Duration::from_secs(30);

/// Between two tries of an undo that the provider has refused, or that shows no effect yet.
const UNDO_PAUSE: Duration = Duration::from_secs(15);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Task {
    Mark,
    Fault,
    Undo,
    Clear,
}

/// What the provider shows.
pub struct Sight {
    pub standing: Standing,
    /// The UID of another fault whose tags are on the resource.
    pub rival: Option<String>,
    /// That fault makes the same change, and so will undo it.
    pub is_rival_alike: bool,
    pub has_our_tags: bool,
    /// The provider's reason for a stop that nobody asked for.
    pub failure: Option<String>,
}

pub struct Circumstances {
    pub now: Timestamp,
    pub start_by: Timestamp,
    /// Why the fault must end now.
    pub end: Option<Outcome>,
    pub deadline: Option<Timestamp>,
    /// Every victim has its tags and its backstop.
    pub are_all_marked: bool,
    /// Another victim could not get them.
    pub is_called_off: bool,
    /// This copy of the outage may be behind what another process has done.
    pub may_be_stale: bool,
    /// For a state to arrive. A short one shortens the other waits too.
    pub timeout: Duration,
}

impl Circumstances {
    fn has_passed(&self, wait: Duration, since: Timestamp) -> bool {
        let elapsed = Duration::try_from(self.now.duration_since(since)).unwrap_or_default();
        elapsed >= wait.min(self.timeout)
    }
}

impl Outage {
    /// The outage must be stored between this and its task.
    pub(crate) fn decide(&mut self, sight: &Sight, around: &Circumstances) -> Option<Task> {
        match self.stage {
            Stage::Ended { .. } => return None,
            Stage::Clearing { .. } => return Some(Task::Clear),
            _ => {}
        }
        self.is_normal = sight.standing == Standing::Normal;
        if !self.is_normal {
            self.normal_since = None;
        }
        if around.may_be_stale && self.is_waiting() && sight.has_our_tags {
            self.acted = Acted::Unknown;
            self.begin_undo(Outcome::Recovered, around.now);
        }
        match (self.stage, &sight.standing) {
            (_, Standing::Gone) => self.clear(Outcome::TargetGone, "it no longer exists".into()),
            (Stage::Planned | Stage::Marked, _) => self.before_call(sight, around),
            (_, Standing::Taken(how)) => {
                self.clear(Outcome::Disturbed, format!("{how}, so it was left alone"))
            }
            (Stage::Sent { time }, _) => self.after_call(time, sight, around),
            (Stage::InEffect, _) => self.in_effect(sight, around),
            _ => self.undoing(sight, around),
        }
    }

    fn clear(&mut self, outcome: Outcome, finding: String) -> Option<Task> {
        self.stage = Stage::Clearing { outcome };
        self.finding = finding;
        self.trouble.clear();
        Some(Task::Clear)
    }

    pub(super) fn begin_undo(&mut self, outcome: Outcome, now: Timestamp) {
        self.stage = Stage::Undoing {
            outcome,
            since: now,
            last_try: None,
            is_accepted: false,
        };
    }

    fn before_call(&mut self, sight: &Sight, around: &Circumstances) -> Option<Task> {
        if around.is_called_off {
            let why = "another victim could not be prepared";
            return self.clear(Outcome::Cancelled, why.into());
        }
        if around.end.is_some() || around.now > around.start_by {
            let why = match self.trouble.as_str() {
                "" => "it was not started".into(),
                trouble => format!("it could not be started: {trouble}"),
            };
            return self.clear(Outcome::Cancelled, why);
        }
        if let Some(rival) = &sight.rival {
            return self.clear(Outcome::Refused, format!("the fault {rival} holds it"));
        }
        match &sight.standing {
            Standing::Faulted => {
                let state = self.change.describe(true);
                self.clear(Outcome::Unchanged, format!("it was {state} already"))
            }
            Standing::Changing(word) => self.clear(Outcome::Refused, format!("it is {word}")),
            Standing::Taken(how) => self.clear(Outcome::Refused, how.clone()),
            _ if self.stage == Stage::Planned => Some(Task::Mark),
            _ if !around.are_all_marked => None,
            // Of two runs that tag it at once, the one whose tags stay goes on.
            _ if !sight.has_our_tags && !self.change.action.is_one_shot() => {
                self.trouble = "its tags do not show".into();
                None
            }
            _ => {
                self.stage = Stage::Sent { time: around.now };
                self.acted = Acted::Unknown;
                Some(Task::Fault)
            }
        }
    }

    fn after_call(
        &mut self,
        sent: Timestamp,
        sight: &Sight,
        around: &Circumstances,
    ) -> Option<Task> {
        if self.change.action.is_one_shot() {
            let why = "nobody knows whether the reboot arrived, and it is not sent again";
            self.finding = why.into();
            self.stage = Stage::Ended {
                outcome: Outcome::Failed,
            };
            return None;
        }
        let wanted = self.change.describe(true);
        let is_overdue = around.has_passed(around.timeout, sent);
        let waited = time::show(around.timeout);
        match &sight.standing {
            Standing::Faulted => {
                self.note_effect();
                self.finding = format!("it is {wanted}");
                self.trouble.clear();
                if around.end == Some(Outcome::Expired) {
                    self.finding = format!("it was first seen {wanted} after its deadline");
                    self.begin_undo(Outcome::Failed, around.now);
                    return self.undoing(sight, around);
                }
                self.stage = Stage::InEffect;
                self.in_effect(sight, around)
            }
            Standing::Changing(word) => {
                self.finding = format!("it is {word}");
                if is_overdue {
                    self.finding = format!("it was not {wanted} after {waited}, but {word}");
                    self.begin_undo(Outcome::Failed, around.now);
                }
                None
            }
            // Until it shows, there is nothing to undo, and the tags must stay in case it does.
            _ if self.acted == Acted::Yes && !is_overdue => None,
            _ if self.acted == Acted::Yes => {
                self.finding =
                    format!("the call was accepted, but it was not seen {wanted} within {waited}");
                self.begin_undo(Outcome::Failed, around.now);
                None
            }
            _ if around.has_passed(IN_FLIGHT, around.start_by) => {
                self.finding = format!(
                    "the call had no answer and is not sent again, and it was never seen {wanted}"
                );
                self.begin_undo(Outcome::Failed, around.now);
                None
            }
            _ => None,
        }
    }

    fn note_effect(&mut self) {
        self.acted = Acted::Yes;
        self.was_seen = true;
    }

    fn is_steadily_normal(&mut self, around: &Circumstances) -> bool {
        let since = *self.normal_since.get_or_insert(around.now);
        around.has_passed(STEADY, since)
    }

    fn in_effect(&mut self, sight: &Sight, around: &Circumstances) -> Option<Task> {
        // One that was normal before its end has not had the whole fault.
        if let Some(outcome) = around.end {
            let was_undone = self.normal_since.is_some();
            let outcome = if was_undone {
                Outcome::Disturbed
            } else {
                outcome
            };
            self.begin_undo(outcome, around.now);
            return self.undoing(sight, around);
        }
        if sight.standing == Standing::Normal && self.is_steadily_normal(around) {
            let state = self.change.describe(false);
            let finding = format!("someone else ended the fault early, and it is {state}");
            return self.clear(Outcome::Disturbed, finding);
        }
        None
    }

    /// Whether someone has likely undone this fault by its tags, and the present state is not ours.
    /// An instance's launch time tells that for sure.
    fn is_obsolete(&self, sight: &Sight, around: &Circumstances) -> bool {
        let is_long_past = |deadline| around.has_passed(around.timeout, deadline);
        !sight.has_our_tags
            && self.change.link.started.is_empty()
            && around.deadline.is_some_and(is_long_past)
    }

    fn undoing(&mut self, sight: &Sight, around: &Circumstances) -> Option<Task> {
        let Stage::Undoing {
            outcome,
            since,
            last_try,
            is_accepted,
        } = self.stage
        else {
            return None;
        };
        let faulted = self.change.describe(true);
        let normal = self.change.describe(false);
        let present = match (&sight.standing, &sight.rival) {
            (Standing::Faulted, Some(rival)) if sight.is_rival_alike => {
                return self.clear(
                    Outcome::Disturbed,
                    format!("the fault {rival} has taken it"),
                );
            }
            (Standing::Faulted, None) if last_try.is_none() && self.is_obsolete(sight, around) => {
                let finding = format!(
                    "it is {faulted}, but its tags are gone and its deadline is long past, \
                     so it was left alone"
                );
                return self.clear(Outcome::Disturbed, finding);
            }
            (Standing::Faulted, _) => &faulted,
            (Standing::Changing(word), _) => word,
            _ if !is_accepted && !self.is_steadily_normal(around) => return None,
            _ => {
                let finding = match last_try {
                    _ if outcome == Outcome::Failed => format!("{}; it is {normal}", self.finding),
                    Some(_) => format!("it was {faulted}, and is {normal} again"),
                    None if self.was_seen => {
                        format!("it was {faulted}, and something else has put it back")
                    }
                    None => format!("it was found {normal}"),
                };
                return self.clear(outcome, finding);
            }
        };
        if around.has_passed(around.timeout, since) {
            let waited = time::show(around.timeout);
            let delay = format!("it is still {present} after {waited}, and faultd keeps trying");
            match outcome {
                // The finding says why it failed, and the end needs that.
                Outcome::Failed if self.trouble.is_empty() => self.trouble = delay,
                Outcome::Failed => {}
                _ => self.finding = delay,
            }
        } else if outcome != Outcome::Failed {
            self.finding = format!("it is {present}");
        }
        if sight.standing != Standing::Faulted {
            return None;
        }
        self.note_effect();
        if let Some(failure) = &sight.failure {
            self.finding = format!("it is {faulted}, and does not start: {failure}");
        }
        if last_try.is_some_and(|time| !around.has_passed(UNDO_PAUSE, time)) {
            return None;
        }
        self.stage = Stage::Undoing {
            outcome,
            since,
            last_try: Some(around.now),
            is_accepted,
        };
        Some(Task::Undo)
    }

    pub(crate) fn note(&mut self, task: Task, result: Result<(), Error>) {
        let fate = result.as_ref().err().map(|error| error.fate);
        let reason = result.err().map(|error| error.to_string());
        self.trouble = reason.clone().unwrap_or_default();
        match (task, fate, &mut self.stage) {
            (Task::Mark, None, _) => self.stage = Stage::Marked,
            (Task::Mark | Task::Fault, Some(Fate::Refused), _) => {
                self.acted = Acted::No;
                self.clear(Outcome::Refused, reason.unwrap_or_default());
            }
            (Task::Fault, None, _) if self.change.action.is_one_shot() => {
                self.note_effect();
                self.finding = "the provider has accepted the reboot".into();
                self.stage = Stage::Ended {
                    outcome: Outcome::Completed,
                };
            }
            (Task::Fault, None, _) => {
                self.acted = Acted::Yes;
                self.finding = "the provider has accepted the call".into();
            }
            (Task::Fault, Some(Fate::NotDone), _) => {
                self.acted = Acted::No;
                self.stage = Stage::Marked;
            }
            (Task::Undo, None, Stage::Undoing { is_accepted, .. }) => *is_accepted = true,
            (Task::Undo, Some(Fate::NotDone), Stage::Undoing { last_try, .. }) => *last_try = None,
            (Task::Clear, None, Stage::Clearing { outcome }) => {
                self.stage = Stage::Ended { outcome: *outcome };
            }
            _ => {}
        }
    }

    /// The fault is over, and something of the earlier state cannot be had again.
    pub(crate) fn give_up(&mut self, outcome: Outcome, why: &str) {
        self.is_normal = false;
        self.clear(outcome, format!("{}; {why}", self.finding));
    }
}
