//! Faults that are known only by their tags.

use std::time::Duration;

use jiff::Timestamp;

use super::{Drill, Mode};
use crate::marks::{self, Mark};
use crate::resource::{Kind, Query, State};
use crate::transport::Error;
use crate::{Action, Cloud, Outage};

const POLL: Duration = Duration::from_secs(1);

/// What a scan of a region has found.
#[derive(Default)]
pub struct Scan {
    drills: Vec<Drill>,
    unreadable: Vec<String>,
    denials: Vec<String>,
}

impl Scan {
    /// One line for each resource that has faultd's tags.
    pub fn leftovers(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for drill in &self.drills {
            let deadline = drill.deadline.unwrap_or_default();
            let time = match Timestamp::now() < deadline {
                true => format!("until {deadline}"),
                false => format!("overdue since {deadline}"),
            };
            lines.extend(drill.outages.iter().map(|outage| {
                let action = outage.change.action.name();
                format!("{} {action} by {}, {time}", outage.resource(), drill.uid)
            }));
        }
        let unreadable = self.unreadable.iter();
        lines.extend(unreadable.map(|id| format!("{id} has faultd's tags, but not all of them")));
        lines
    }

    /// Why some kind of resource could not be listed, if so.
    pub fn blind_spot(&self) -> Option<&str> {
        self.denials.first().map(String::as_str)
    }

    /// One for each UID and kind of resource. They can only be undone.
    pub fn into_drills(self) -> Vec<Drill> {
        self.drills
    }
}

impl Cloud {
    /// Looks for the tags of anyone's faults, on all that the credentials may list.
    pub async fn scan(&self) -> Result<Scan, Error> {
        self.scan_kinds(&Kind::ALL).await
    }

    /// Only on the resources that this action hits.
    pub async fn scan_for(&self, action: Action) -> Result<Scan, Error> {
        self.scan_kinds(&[action.kind()]).await
    }

    async fn scan_kinds(&self, kinds: &[Kind]) -> Result<Scan, Error> {
        let mut scan = Scan::default();
        for &kind in kinds {
            let resources = match self.describe(kind, Query::TagKey(marks::UID)).await {
                Err(error) if error.is_denial() && scan.denials.len() + 1 < kinds.len() => {
                    scan.denials.push(error.to_string());
                    continue;
                }
                resources => resources?,
            };
            let mut drills = Vec::new();
            for resource in resources {
                match Mark::read(kind, &resource) {
                    Some(mark) => self.adopt(mark, &mut drills),
                    None if resource.state == State::Gone => {}
                    None if marks::holder(&resource).is_none() => {}
                    None => scan.unreadable.push(resource.id),
                }
            }
            scan.drills.extend(drills);
        }
        Ok(scan)
    }

    fn adopt(&self, mark: Mark, drills: &mut Vec<Drill>) {
        let outage = Outage::adopted(mark.change, Timestamp::now());
        let is_same = |drill: &&mut Drill| {
            drill.uid == mark.uid
                && drill.deadline == Some(mark.deadline)
                && drill.has_backstop == mark.has_backstop
        };
        match drills.iter_mut().find(is_same) {
            Some(drill) => drill.outages.push(outage),
            None => drills.push(Drill {
                uid: mark.uid,
                place: self.place.clone(),
                account: String::new(),
                has_backstop: mark.has_backstop,
                start_by: Timestamp::UNIX_EPOCH,
                deadline: Some(mark.deadline),
                trouble: String::new(),
                outages: vec![outage],
            }),
        }
    }
}

impl Drill {
    /// Ends the drill without storing it, which is safe because an undo may be repeated. It gives
    /// up after the timeout for a state, and then the tags stay.
    pub async fn undo(&mut self, cloud: &Cloud) {
        let start = tokio::time::Instant::now();
        // Waits that a short timeout has shortened can follow one another.
        let limit = cloud.state_timeout + Duration::from_secs(10);
        while !self.has_ended() && start.elapsed() < limit {
            let tasks = self.look_in(Mode::EndUnstored, cloud).await;
            self.act(cloud, tasks).await;
            if !self.has_ended() {
                tokio::time::sleep(POLL).await;
            }
        }
    }
}
