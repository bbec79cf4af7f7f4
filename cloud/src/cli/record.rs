//! What is kept of one `blade create`. This is stored, so its fields are only ever added.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::outage::Stage;
use crate::{Drill, Outage, Outcome};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    /// ChaosBlade's name for it, such as `ecs`.
    pub action: String,
    /// Without the keys.
    pub flags: BTreeMap<String, String>,
    pub create_time: Timestamp,
    pub update_time: Timestamp,
    /// Every victim has had the fault, or needed none.
    pub has_succeeded: bool,
    /// Someone has asked for its end.
    pub is_destroyed: bool,
    /// The process that waits for its deadline.
    pub keeper: Option<u32>,
    pub drill: Drill,
}

fn went_wrong(outage: &Outage) -> bool {
    let is_fine = |outcome| {
        matches!(
            outcome,
            Outcome::Completed | Outcome::Expired | Outcome::Recovered | Outcome::Unchanged
        )
    };
    outage
        .expected_outcome()
        .is_some_and(|outcome| !is_fine(outcome))
}

impl Record {
    pub fn new(action: &str, flags: BTreeMap<String, String>, drill: Drill) -> Self {
        let now = Timestamp::now();
        Self {
            action: action.to_owned(),
            flags,
            create_time: now,
            update_time: now,
            has_succeeded: false,
            is_destroyed: false,
            keeper: None,
            drill,
        }
    }

    /// What is to say of the victims that `is_notable` picks.
    pub fn report(&self, is_notable: impl Fn(&Outage) -> bool) -> String {
        let notable = self.drill.outages.iter().filter(|one| is_notable(one));
        let lines = notable.map(|outage| format!("{}: {}", outage.resource(), outage.evidence()));
        let trouble = self.drill.trouble().map(str::to_owned);
        Vec::from_iter(lines.chain(trouble)).join("; ")
    }

    pub fn failure(&self) -> Option<String> {
        let has_failed = self.drill.outages.iter().any(went_wrong);
        has_failed.then(|| self.report(went_wrong))
    }

    /// Whether `create` has its answer: the fault is on, or will not be.
    pub fn has_started(&self) -> bool {
        let is_starting =
            |outage: &Outage| outage.is_waiting() || matches!(outage.stage, Stage::Sent { .. });
        !self.drill.outages.iter().any(is_starting)
    }

    /// Why a fault that has not ended may not be as the record has it, or is late.
    fn concern(&self, is_kept: bool) -> Option<String> {
        let deadline = self.drill.deadline.filter(|_| !self.drill.has_ended())?;
        if !is_kept && self.keeper.is_some() {
            return Some("the process that would end it is gone; run `blade destroy`".into());
        }
        let is_open = |outage: &Outage| outage.outcome().is_none();
        let is_due = self.is_destroyed || Timestamp::now() >= deadline;
        is_due.then(|| format!("it is being undone: {}", self.report(is_open)))
    }

    fn word(&self, is_kept: bool) -> &'static str {
        let has_expired = self
            .drill
            .deadline
            .is_some_and(|end| end <= Timestamp::now());
        if self.failure().is_some() || (!is_kept && self.concern(is_kept).is_some()) {
            "Error"
        } else if !self.has_started() {
            "Created"
        } else if self.drill.has_ended() && (self.is_destroyed || has_expired) {
            "Destroyed"
        } else {
            "Success"
        }
    }

    /// As `blade status` shows it.
    pub fn status(&self, is_kept: bool) -> Value {
        let flags = self.flags.iter();
        let line: String = flags
            .map(|(name, value)| format!(" --{name}={value}"))
            .collect();
        let has_trouble = |outage: &Outage| {
            let is_unchanged = outage.outcome() == Some(Outcome::Unchanged);
            went_wrong(outage) || is_unchanged || !outage.trouble.is_empty()
        };
        json!({
            "Uid": self.drill.uid,
            "Command": self.drill.place.provider,
            "SubCommand": self.action,
            "Flag": line,
            "Status": self.word(is_kept),
            "Error": self.concern(is_kept).unwrap_or_else(|| self.report(has_trouble)),
            "CreateTime": format!("{:.9}", self.create_time),
            "UpdateTime": format!("{:.9}", self.update_time),
        })
    }

    /// The result of `blade destroy`.
    pub fn model(&self) -> Value {
        model(
            &self.drill.place.provider.to_string(),
            &self.action,
            &self.flags,
        )
    }
}

pub fn model(target: &str, action: &str, flags: &BTreeMap<String, String>) -> Value {
    json!({"target": target, "action": action, "flags": flags, "ActionProcessHang": false})
}
