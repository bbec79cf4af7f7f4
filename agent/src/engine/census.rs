//! The engine's state, for metrics and for the watchdog.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use faultd_proto::v1::{Outcome, State};
use serde::{Deserialize, Serialize};

use super::lifecycle::{Entry, Phase};
use super::{Engine, Now, Store, World, locked};

/// An ending that works takes less, even one that has to wait for the journal.
const OVERDUE_AFTER: Duration = Duration::from_secs(3);

#[derive(Debug, Default)]
pub struct Census {
    pub live: BTreeMap<(&'static str, State), u64>,
    pub endings: BTreeMap<(&'static str, Outcome), u64>,
    pub failing_undos: u64,
    /// How far past its end the latest fault is.
    pub overdue: Duration,
    pub halted: bool,
}

/// The faults that should have ended, with all that another process needs to lift them.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Overdue<P> {
    pub plans: Vec<Arc<P>>,
    /// The active faults that share kernel state with one of them.
    pub neighbours: Vec<Arc<P>>,
}

impl<P> Default for Overdue<P> {
    fn default() -> Self {
        Self {
            plans: Vec::new(),
            neighbours: Vec::new(),
        }
    }
}

impl<P> Overdue<P> {
    pub fn among<W: World<Plan = P>>(entries: &[&Entry<P>], now: Now) -> Self {
        let is_overdue = |entry: &&&Entry<P>| entry.lateness(now) >= OVERDUE_AFTER;
        let plans: Vec<_> = entries
            .iter()
            .filter(is_overdue)
            .filter_map(|entry| entry.plan.clone())
            .collect();
        let shared: Vec<_> = plans
            .iter()
            .filter_map(|plan| W::shared_resource(plan))
            .collect();
        let neighbours = entries
            .iter()
            .filter(|entry| entry.phase() == Phase::Active && !is_overdue(entry))
            .filter_map(|entry| entry.plan.clone())
            .filter(|plan| W::shared_resource(plan).is_some_and(|name| shared.contains(&name)));
        Self {
            neighbours: neighbours.collect(),
            plans,
        }
    }
}

impl<W: World, S: Store> Engine<W, S> {
    pub fn census(&self) -> Census {
        let mut census = Census {
            endings: locked(&self.endings).clone(),
            halted: self.halt_reason().is_some(),
            ..Census::default()
        };
        let now = self.world.now().since_boot;
        for live in self.unended() {
            let entry = live.borrow();
            let record = entry.told();
            *census
                .live
                .entry((record.fault_name(), record.state()))
                .or_default() += 1;
            census.failing_undos += u64::from(entry.failed_undos > 0 && !record.error.is_empty());
            if let Some(due) = entry.due() {
                census.overdue = census.overdue.max(now.saturating_sub(due));
            }
        }
        census
    }

    pub(crate) fn overdue(&self) -> Overdue<W::Plan> {
        let unended = self.unended();
        let borrowed: Vec<_> = unended.iter().map(|live| live.borrow()).collect();
        let entries: Vec<_> = borrowed.iter().map(|entry| &**entry).collect();
        Overdue::among::<W>(&entries, self.world.now())
    }
}
