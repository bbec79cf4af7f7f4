//! One UID's fault on all its victims. This is stored, so its fields are only ever added.

mod adopt;
mod tasks;

use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::adopt::Scan;
use crate::change::Change;
use crate::marks::{self, Mark};
use crate::outage::{Circumstances, Sight, Stage, Task};
use crate::resource::{Query, Resource};
use crate::transport::{Error, Fate};
use crate::{Acted, Cloud, Outage, Outcome, Place};

pub(crate) const CONCURRENT_CALLS: usize = 8;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Drill {
    pub(crate) uid: String,
    pub(crate) place: Place,
    /// Empty for a drill that was found by its tags.
    pub(crate) account: String,
    pub(crate) has_backstop: bool,
    pub(crate) start_by: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) deadline: Option<Timestamp>,
    /// Why the latest look failed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) trouble: String,
    /// They all have one action.
    pub(crate) outages: Vec<Outage>,
}

/// The calls that a look has decided on. They cannot be stored or copied, so after a crash nobody
/// has them, and none is sent twice.
#[derive(Default)]
#[must_use]
pub struct Tasks(Vec<(usize, Task, Option<Resource>)>);

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Hold,
    End,
    EndUnstored,
}

impl Drill {
    /// No fault's call is sent after `start_by`. One that acts once has no deadline.
    pub fn begin(&mut self, start_by: Timestamp, deadline: Option<Timestamp>) {
        self.start_by = start_by;
        self.deadline = deadline;
    }

    pub fn uid(&self) -> &str {
        &self.uid
    }

    pub fn place(&self) -> &Place {
        &self.place
    }

    pub fn deadline(&self) -> Option<Timestamp> {
        self.deadline
    }

    pub fn outages(&self) -> &[Outage] {
        &self.outages
    }

    /// Why the provider could not be asked just now.
    pub fn trouble(&self) -> Option<&str> {
        Some(self.trouble.as_str()).filter(|trouble| !trouble.is_empty())
    }

    pub fn has_ended(&self) -> bool {
        self.open().next().is_none()
    }

    /// Whether there is nothing to do until its end.
    pub fn is_settled(&self) -> bool {
        self.open().all(|outage| outage.stage == Stage::InEffect)
    }

    fn open(&self) -> impl Iterator<Item = &Outage> {
        let all = self.outages.iter();
        all.filter(|outage| outage.outcome().is_none())
    }

    /// Asks the provider, and decides what comes next. With `is_ending`, the fault ends before its
    /// deadline. Store the drill before you [`act`](Self::act).
    pub async fn look(&mut self, cloud: &Cloud, is_ending: bool) -> Tasks {
        let mode = if is_ending { Mode::End } else { Mode::Hold };
        self.look_in(mode, cloud).await
    }

    async fn look_in(&mut self, mode: Mode, cloud: &Cloud) -> Tasks {
        let resources = match self.describe(cloud).await {
            Ok(resources) => resources,
            Err(error) => {
                self.trouble = error.to_string();
                return Tasks::default();
            }
        };
        self.trouble.clear();
        let around = self.circumstances(cloud, mode);
        let mut tasks = Vec::new();
        for (index, outage) in self.outages.iter_mut().enumerate() {
            let resource = resources.iter().find(|one| one.id == outage.resource());
            let holder = resource.and_then(marks::holder);
            let change = &outage.change;
            let mark = resource.and_then(|one| Mark::read(change.action.kind(), one));
            let is_alike =
                |other: Change| other.action == change.action && other.part == change.part;
            let sight = Sight {
                standing: change.standing(resource),
                is_rival_alike: mark.is_some_and(|mark| is_alike(mark.change)),
                failure: resource.and_then(|one| one.machine.failure.clone()),
                rival: holder.filter(|uid| **uid != self.uid).cloned(),
                has_our_tags: holder == Some(&self.uid),
            };
            if let Some(task) = outage.decide(&sight, &around) {
                tasks.push((index, task, resource.cloned()));
            }
        }
        Tasks(tasks)
    }

    async fn describe(&self, cloud: &Cloud) -> Result<Vec<Resource>, Error> {
        let Some(first) = self.open().next() else {
            return Ok(Vec::new());
        };
        let ids: Vec<_> = self.open().map(|one| one.resource().to_owned()).collect();
        let kind = first.change.action.kind();
        let found = cloud.describe(kind, Query::Ids(&ids)).await?;
        // With another account's keys, every resource would seem to be gone.
        if found.len() < ids.len() && !self.account.is_empty() {
            let account = cloud.account().await?;
            if account != self.account {
                let message = format!(
                    "the credentials are for the account {account}, and the fault is in {}",
                    self.account
                );
                return Err(Error::new(Fate::Refused, message));
            }
        }
        Ok(found)
    }

    fn circumstances(&self, cloud: &Cloud, mode: Mode) -> Circumstances {
        let now = Timestamp::now();
        let end = match self.deadline {
            Some(deadline) if now >= deadline => Some(Outcome::Expired),
            _ => (mode != Mode::Hold).then_some(Outcome::Recovered),
        };
        let outages = || self.outages.iter();
        let is_refused = |outage: &Outage| outage.expected_outcome() == Some(Outcome::Refused);
        let has_begun = outages().any(|outage| outage.acted != Acted::No);
        Circumstances {
            now,
            start_by: self.start_by,
            end,
            deadline: self.deadline,
            are_all_marked: outages().all(|outage| outage.stage != Stage::Planned),
            is_called_off: !has_begun && outages().any(is_refused),
            may_be_stale: mode == Mode::EndUnstored,
            timeout: cloud.state_timeout,
        }
    }

    /// Makes the calls, and notes what came of them. Store the drill afterwards. Returns whether
    /// a call has succeeded, so that the next look is worth taking at once.
    pub async fn act(&mut self, cloud: &Cloud, tasks: Tasks) -> bool {
        let drill = &*self;
        let perform = |(index, task, resource): (usize, Task, Option<Resource>)| async move {
            let mut outage = drill.outages[index].clone();
            drill.perform(cloud, &mut outage, task, resource).await;
            (index, outage)
        };
        let calls = stream::iter(tasks.0).map(perform);
        let results: Vec<_> = calls.buffer_unordered(CONCURRENT_CALLS).collect().await;
        let mut has_advanced = false;
        for (index, outage) in results {
            has_advanced |= outage.trouble.is_empty();
            self.outages[index] = outage;
        }
        has_advanced
    }
}
