//! Runs experiments: at most once for a UID, journalled before they act, and ended on time.
//!
//! Each experiment has a task of its own ([`drive`]), so one that is stuck holds up no other. The
//! engine runs on one thread; a change to an entry and the queuing of its write are one step.

mod admit;
mod apply;
mod census;
mod control;
mod drive;
mod follow;
mod lifecycle;
mod locks;
#[cfg(test)]
mod model;
mod observe;
mod plan;
mod store;
mod supervise;
mod undo;
mod world;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use faultd_primitives::Neighbour;
use faultd_proto::policy::Policy;
use faultd_proto::v1::{Experiment, Outcome, State};
use tokio::sync::{Semaphore, broadcast, watch};

pub(crate) use self::admit::{Rehearsed, Sender};
pub use self::census::Census;
pub(crate) use self::census::Overdue;
pub(crate) use self::control::halt_cause;
pub(crate) use self::lifecycle::Entry;
use self::lifecycle::Phase;
pub(crate) use self::locks::{Locks, locked};
pub use self::world::{Change, Now, Resolved, Row, Store, World, Written};

use crate::{Refusal, log};

pub const MAX_ACTIVE: usize = 1024;

/// Changes that a watcher may fall behind by before it misses some.
const WATCH_BACKLOG: usize = 1024;

/// Who runs the engine.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keeper {
    Agent,
    /// The watchdog or `recover-all`, which only ever end faults.
    StandIn(&'static str),
}

/// What the journal held at the start.
#[derive(Debug, Default)]
pub struct Inheritance {
    pub live: Vec<Row>,
    pub halt: Option<String>,
}

type Live<P> = Arc<watch::Sender<Entry<P>>>;

pub struct Engine<W: World, S> {
    pub world: W,
    pub store: S,
    pub policy: Policy,
    keeper: Keeper,
    /// An entry leaves once its ending is durable.
    live: Mutex<BTreeMap<String, Live<W::Plan>>>,
    halt: Mutex<Option<String>>,
    slots: Arc<Semaphore>,
    uids: Locks,
    /// Starts on one resource take turns, so that each plan sees the one before. No ending waits
    /// here.
    turns: Locks,
    /// Held while kernel state that faults share is changed or read, and never across a write.
    shared: Locks,
    /// Readings of one resource queue here first, so that at most one is ahead of an undo.
    readings: Locks,
    changes: Mutex<broadcast::Sender<Arc<Experiment>>>,
    endings: Mutex<BTreeMap<(&'static str, Outcome), u64>>,
}

impl<W: World, S: Store> Engine<W, S> {
    /// Adopts what was live. Fails, having touched nothing, if any of it cannot be read.
    pub fn start(
        world: W,
        store: S,
        policy: Policy,
        keeper: Keeper,
        inheritance: Inheritance,
    ) -> serde_json::Result<Arc<Self>> {
        let entries = inheritance
            .live
            .into_iter()
            .map(Entry::from_row)
            .collect::<Result<Vec<_>, _>>()?;
        let engine = Arc::new(Self {
            world,
            store,
            policy,
            keeper,
            live: Mutex::default(),
            halt: Mutex::new(inheritance.halt),
            slots: Arc::new(Semaphore::new(MAX_ACTIVE)),
            uids: Locks::default(),
            turns: Locks::default(),
            shared: Locks::default(),
            readings: Locks::default(),
            changes: Mutex::new(broadcast::Sender::new(1)),
            endings: Mutex::default(),
        });
        let name = match keeper {
            Keeper::Agent => "the agent",
            Keeper::StandIn(name) => name,
        };
        for entry in entries {
            let live = engine.enlist(entry);
            engine.update(&live, |entry, now| {
                entry.adopted(name, engine.world.boot_id(), now)
            });
            let slot = engine.slots.clone().try_acquire_owned().ok().map(Arc::new);
            tokio::spawn(engine.clone().drive(live, None, slot));
        }
        if let Some(reason) = engine.halt_reason() {
            engine.stop_all(Outcome::Halted, &reason, "");
        }
        Ok(engine)
    }

    /// Whether this release can take over these rows.
    pub fn can_adopt(inheritance: Inheritance) -> serde_json::Result<()> {
        for row in inheritance.live {
            Entry::<W::Plan>::from_row(row)?;
        }
        Ok(())
    }

    fn enlist(&self, entry: Entry<W::Plan>) -> Live<W::Plan> {
        let uid = entry.record.uid.clone();
        let live = Arc::new(watch::Sender::new(entry));
        locked(&self.live).insert(uid, live.clone());
        live
    }

    fn find_live(&self, uid: &str) -> Option<Live<W::Plan>> {
        locked(&self.live).get(uid).cloned()
    }

    fn unended(&self) -> Vec<Live<W::Plan>> {
        locked(&self.live)
            .values()
            .filter(|live| !live.borrow().is_ended())
            .cloned()
            .collect()
    }

    fn neighbours(&self, uid: &str) -> Vec<Neighbour<W::Plan>> {
        let neighbour = |live: &Live<W::Plan>| {
            let entry = live.borrow();
            Some(Neighbour {
                plan: entry.plan.clone()?,
                active: entry.phase() == Phase::Active,
            })
        };
        locked(&self.live)
            .iter()
            .filter(|(other, _)| *other != uid)
            .filter_map(|(_, live)| neighbour(live))
            .collect()
    }

    /// Changes an entry, and tells everyone if its state or its error changed.
    fn update<T>(
        &self,
        live: &Live<W::Plan>,
        change: impl FnOnce(&mut Entry<W::Plan>, Now) -> T,
    ) -> T {
        let mut entry = live.borrow().clone();
        let result = change(&mut entry, self.world.now());
        let before = live.send_replace(entry);
        let after = live.borrow();
        let record = after.told();
        if before.told().state != record.state || before.told().error != record.error {
            self.announce(record);
        }
        result
    }

    fn announce(&self, record: &Experiment) {
        log::state(record);
        if record.state() == State::Ended {
            *locked(&self.endings)
                .entry((record.fault_name(), record.outcome()))
                .or_default() += 1;
        }
        let changes = locked(&self.changes);
        if changes.receiver_count() > 0 {
            let _ = changes.send(Arc::new(record.clone()));
        }
    }

    pub fn halt_reason(&self) -> Option<String> {
        locked(&self.halt).clone()
    }

    /// The records that have not ended, or whose ending is not yet in the store.
    pub fn live_records(&self) -> BTreeMap<String, Experiment> {
        locked(&self.live)
            .iter()
            .map(|(uid, live)| (uid.clone(), live.borrow().told().clone()))
            .collect()
    }

    pub fn live_uids(&self) -> Vec<String> {
        self.unended()
            .iter()
            .map(|live| live.borrow().record.uid.clone())
            .collect()
    }

    /// The records that have not ended, and every change after them.
    pub fn subscribe(&self) -> (Vec<Experiment>, broadcast::Receiver<Arc<Experiment>>) {
        let mut changes = locked(&self.changes);
        // The backlog takes memory, so it is made for the first watcher.
        if changes.receiver_count() == 0 {
            *changes = broadcast::Sender::new(WATCH_BACKLOG);
        }
        let current = self
            .unended()
            .iter()
            .map(|live| live.borrow().told().clone())
            .collect();
        (current, changes.subscribe())
    }

    async fn find(&self, uid: &str) -> Result<Option<Row>, Refusal> {
        match self.find_live(uid) {
            Some(live) => Ok(Some(Row {
                record: live.borrow().told().clone(),
                digest: live.borrow().digest.clone(),
                custody: None,
            })),
            None => self.store.find(uid).await,
        }
    }
}

/// Waits until `holds`, and returns the record as it is then.
async fn until<P>(live: &Live<P>, holds: impl FnMut(&Entry<P>) -> bool) -> Experiment {
    // It fails only when the sender is gone, and we hold that.
    let _ = live.subscribe().wait_for(holds).await;
    live.borrow().told().clone()
}
