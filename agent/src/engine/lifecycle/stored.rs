//! An entry as the journal holds it.

use std::sync::Arc;
use std::time::Duration;

use faultd_proto::v1::{Acted, Event, Experiment, Outcome, State};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Entry, Phase};
use crate::engine::{Now, Row};

/// What a later process needs beside the record. Add fields with defaults, and rename none.
#[derive(Serialize, Deserialize)]
struct Stored<P> {
    boot_id: String,
    deadline: Option<Duration>,
    lease_until: Option<Duration>,
    plan: Option<Arc<P>>,
    following: bool,
    /// The number of the outcome that it will end with.
    ending: Option<i32>,
}

impl<P> Stored<P> {
    /// A preparation reads back as an apply: either is undone by the process that finds it.
    fn phase(&self, state: State) -> Phase {
        let outcome = |number| Outcome::try_from(number).unwrap_or(Outcome::Interrupted);
        let ending = self.ending.map(outcome);
        match state {
            State::Injecting if self.following => Phase::Following,
            State::Injecting => Phase::Applying { ending },
            State::Active => Phase::Active,
            _ => Phase::Recovering(ending.unwrap_or(Outcome::Interrupted)),
        }
    }
}

impl<P: Serialize + DeserializeOwned> Entry<P> {
    pub fn to_row(&self) -> serde_json::Result<Row> {
        let stored = Stored {
            boot_id: self.boot_id.clone(),
            deadline: self.deadline,
            lease_until: self.lease_until,
            plan: self.plan.clone(),
            following: self.phase == Phase::Following,
            ending: self.ending().map(Into::into),
        };
        let custody = match self.phase {
            Phase::Ended { .. } => None,
            _ => Some(serde_json::to_string(&stored)?),
        };
        Ok(Row {
            record: self.record.clone(),
            digest: self.digest.clone(),
            custody,
        })
    }

    pub fn from_row(row: Row) -> serde_json::Result<Self> {
        let stored: Stored<P> = serde_json::from_str(&row.custody.unwrap_or_default())?;
        let phase = stored.phase(row.record.state());
        Ok(Self {
            deadline: stored.deadline,
            lease_until: stored.lease_until,
            plan: stored.plan,
            ..Self::assemble(row.record, row.digest, phase, stored.boot_id)
        })
    }
}

/// The record that fences a UID which no request has used.
pub fn cancelled(uid: &str, caller: &str, now: Now) -> Row {
    let time = Some(now.wall.into());
    let cause = "it was recovered before any Inject";
    let event = Event {
        time,
        state: State::Ended.into(),
        message: cause.into(),
        caller: caller.to_owned(),
    };
    let record = Experiment {
        uid: uid.to_owned(),
        state: State::Ended.into(),
        outcome: Outcome::Cancelled.into(),
        acted: Acted::No.into(),
        cause: cause.into(),
        create_time: time,
        end_time: time,
        caller: caller.to_owned(),
        events: vec![event],
        ..Default::default()
    };
    Row {
        record,
        digest: Vec::new(),
        custody: None,
    }
}
