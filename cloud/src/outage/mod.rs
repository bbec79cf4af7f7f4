//! One resource's way through a fault. This is stored, so its fields are only ever added.

mod decide;
#[cfg(test)]
mod tests;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub(crate) use self::decide::{Circumstances, Sight, Task};
use crate::change::Change;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Acted {
    No,
    Unknown,
    Yes,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Outcome {
    /// A reboot was accepted.
    Completed,
    Expired,
    Recovered,
    /// It was in the fault's state before, and was left so.
    Unchanged,
    Cancelled,
    Refused,
    Failed,
    /// Someone else has undone the fault, or has put the resource to other use.
    Disturbed,
    TargetGone,
}

impl Outcome {
    /// As the agent spells its own.
    pub fn name(self) -> &'static str {
        match self {
            Self::Completed => "COMPLETED",
            Self::Expired => "EXPIRED",
            Self::Recovered => "RECOVERED",
            Self::Unchanged => "UNCHANGED",
            Self::Cancelled => "CANCELLED",
            Self::Refused => "REFUSED",
            Self::Failed => "FAILED",
            Self::Disturbed => "DISTURBED",
            Self::TargetGone => "TARGET_GONE",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all_fields = "camelCase")]
pub(crate) enum Stage {
    /// It may have its tags and its backstop.
    Planned,
    /// It has them.
    Marked,
    /// Stored before the fault's call, which only the process that stored this may send.
    Sent {
        time: Timestamp,
    },
    InEffect,
    Undoing {
        outcome: Outcome,
        since: Timestamp,
        last_try: Option<Timestamp>,
        is_accepted: bool,
    },
    /// Only its backstop and its tags are left.
    Clearing {
        outcome: Outcome,
    },
    Ended {
        outcome: Outcome,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Outage {
    pub(crate) change: Change,
    pub(crate) stage: Stage,
    pub(crate) acted: Acted,
    /// The provider has shown the resource in the fault's state.
    pub(crate) was_seen: bool,
    /// It was normal at the latest look.
    pub(crate) is_normal: bool,
    /// Since when it has looked normal, though we have not undone anything.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) normal_since: Option<Timestamp>,
    pub(crate) finding: String,
    /// Why the latest call failed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) trouble: String,
}

impl Outage {
    pub(crate) fn planned(change: Change) -> Self {
        Self {
            change,
            stage: Stage::Planned,
            acted: Acted::No,
            was_seen: false,
            is_normal: true,
            normal_since: None,
            finding: String::new(),
            trouble: String::new(),
        }
    }

    /// For a fault that is known only by its tags, and may or may not have acted.
    pub(crate) fn adopted(change: Change, now: Timestamp) -> Self {
        let mut outage = Self::planned(change);
        outage.acted = Acted::Unknown;
        outage.begin_undo(Outcome::Recovered, now);
        outage
    }

    pub fn resource(&self) -> &str {
        &self.change.resource
    }

    pub fn acted(&self) -> Acted {
        self.acted
    }

    /// Whether the provider has shown the fault's effect. Of a reboot, it shows only its consent.
    pub fn shows_effect(&self) -> bool {
        self.was_seen
    }

    /// Whether the fault's call is still to come.
    pub fn is_waiting(&self) -> bool {
        matches!(self.stage, Stage::Planned | Stage::Marked)
    }

    /// `None` until nothing of the fault is left.
    pub fn outcome(&self) -> Option<Outcome> {
        match self.stage {
            Stage::Ended { outcome } => Some(outcome),
            _ => None,
        }
    }

    pub(crate) fn is_as_before(&self) -> bool {
        self.is_normal || self.acted == Acted::No || self.change.action.is_one_shot()
    }

    /// Also the outcome that it is heading for.
    pub(crate) fn expected_outcome(&self) -> Option<Outcome> {
        match self.stage {
            Stage::Undoing { outcome, .. } | Stage::Clearing { outcome } => Some(outcome),
            _ => self.outcome(),
        }
    }

    pub fn evidence(&self) -> String {
        let parts = [self.finding.as_str(), &self.trouble];
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        parts.join("; ")
    }
}
