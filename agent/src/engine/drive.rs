//! The task that takes one experiment through its phases.

use std::sync::Arc;
use std::time::Duration;

use faultd_proto::v1::Outcome;
use tokio::time::sleep;

use super::apply::Start;
use super::lifecycle::{Entry, Phase};
use super::locks::{Held, locked};
use super::plan::Slot;
use super::undo::pause_after;
use super::{Engine, Live, Store, World, until};

/// A timer stands still while the node is suspended, and the deadline's clock does not.
const LONGEST_SLEEP: Duration = Duration::from_secs(2);

impl<W: World, S: Store> Engine<W, S> {
    /// The rare phases are boxed, so that a fault that is only being watched holds little memory.
    pub(super) async fn drive(
        self: Arc<Self>,
        live: Live<W::Plan>,
        start: Option<Start>,
        slot: Option<Slot>,
    ) {
        match start {
            Some(start) => Box::pin(self.start_fault(&live, start)).await,
            None => self.while_active(&live, self.observe(&live)).await,
        }
        let is_stored = loop {
            let phase = live.borrow().phase();
            match phase {
                // Without a `Start` nothing may be applied.
                Phase::Preparing { .. } | Phase::Applying { .. } => {
                    self.update(&live, |entry, now| {
                        entry.give_up(Outcome::Interrupted, "its start was cut short", now);
                    });
                }
                Phase::Active => self.while_active(&live, self.keep_observing(&live)).await,
                Phase::Following => Box::pin(self.follow(&live)).await,
                Phase::Recovering(outcome) => Box::pin(self.end_fault(&live, outcome)).await,
                Phase::Ended { is_stored } => break is_stored,
            }
        };
        drop(slot);
        // Until the ending is stored, this entry answers for the UID.
        let mut failures = 0;
        while !is_stored && self.save(&live).await.is_err() {
            sleep(pause_after(failures)).await;
            failures += 1;
        }
        locked(&self.live).remove(&live.borrow().record.uid);
    }

    /// A caller's Get reads the fault too, and so can move it on.
    async fn while_active(&self, live: &Live<W::Plan>, work: impl Future<Output = ()>) {
        tokio::select! {
            biased;
            _ = until(live, |entry| entry.phase() != Phase::Active) => {}
            _ = self.unless_ending(live, work) => {}
        }
    }

    /// Drops `work` if the experiment is to end first.
    pub(super) async fn unless_ending<T>(
        &self,
        live: &Live<W::Plan>,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        tokio::select! {
            biased;
            () = self.ending_comes(live) => None,
            result = work => Some(result),
        }
    }

    /// Returns once a call, a reading, its deadline or its lease has given it an ending.
    pub(super) async fn ending_comes(&self, live: &Live<W::Plan>) {
        let clock = async {
            while !self.time_left(live).is_zero() {
                sleep(self.time_left(live).min(self.until_next_tick())).await;
            }
            self.update(live, Entry::check_clock);
        };
        tokio::select! {
            biased;
            _ = until(live, |entry| entry.ending().is_some()) => {}
            () = clock => {}
        }
    }

    /// All the tasks look at the clock together, which wakes the agent once and not once for each.
    fn until_next_tick(&self) -> Duration {
        let since_tick = self.world.now().since_boot.as_nanos() % LONGEST_SLEEP.as_nanos();
        LONGEST_SLEEP - Duration::from_nanos_u128(since_tick)
    }

    pub(super) fn time_left(&self, live: &Live<W::Plan>) -> Duration {
        let now = self.world.now().since_boot;
        live.borrow()
            .due()
            .map_or(Duration::MAX, |due| due.saturating_sub(now))
    }

    pub(super) async fn lock_shared(&self, plan: &W::Plan) -> Option<Held> {
        Some(self.shared.lock(&W::shared_resource(plan)?).await)
    }
}
