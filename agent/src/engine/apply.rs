//! From a journalled plan to a fault that is in effect.

use std::sync::Arc;
use std::time::SystemTime;

use faultd_primitives::Conduct;
use faultd_proto::v1::Outcome;
use tokio::time::timeout;

use super::lifecycle::{Entry, Phase};
use super::locks::Held;
use super::plan::{TURN_TIMEOUT, no_turn};
use super::store::{STARTING_WRITE_TIMEOUT, within};
use super::{Engine, Live, Store, World};
use crate::refusal::refusal;
use crate::{Reason, Refusal};

/// Leave to apply a plan, this once. Only the process that has just journalled it has one.
pub(super) struct Start {
    pub conduct: Conduct,
    /// Keeps the next plan for the resource waiting.
    pub turn: Option<Held>,
    start_by: Option<SystemTime>,
    is_prepared: bool,
}

impl Start {
    pub fn new(conduct: Conduct, turn: Held, start_by: Option<SystemTime>) -> Self {
        Self {
            conduct,
            turn: Some(turn),
            start_by,
            is_prepared: false,
        }
    }
}

impl<W: World, S: Store> Engine<W, S> {
    /// Returns with the entry past its starting phases, and no step of its own under way.
    pub(super) async fn start_fault(&self, live: &Live<W::Plan>, mut start: Start) {
        // The entry is among the neighbours by now, so the next plan sees its claims.
        if !start.conduct.keeps_lock {
            start.turn = None;
        }
        if let Err(refusal) = self.prepare_and_apply(live, &mut start).await {
            let is_halt = refusal.reason == Reason::Halted;
            let outcome = if is_halt {
                Outcome::Halted
            } else {
                Outcome::Failed
            };
            self.update(live, |entry, now| {
                entry.withdrawn(outcome, &refusal.message, start.is_prepared, now);
            });
        }
    }

    /// An error means that the apply was never called.
    async fn prepare_and_apply(
        &self,
        live: &Live<W::Plan>,
        start: &mut Start,
    ) -> Result<(), Refusal> {
        if start.conduct.prepares {
            self.prepare(live, start).await?;
            if !live.borrow().phase().is_starting() {
                return Ok(());
            }
            // A restart must know the new deadline, and that it may have acted.
            let written = within(STARTING_WRITE_TIMEOUT, self.save(live));
            self.unless_ending(live, written).await.transpose()?;
        }
        let plan = self.startable_plan(live, start)?;
        let locking = timeout(TURN_TIMEOUT, self.lock_shared(&plan));
        let shared = self
            .unless_ending(live, locking)
            .await
            .transpose()
            .map_err(|_| no_turn())?;
        // This also refuses if the wait was cut short, so the lock is held from here on.
        let plan = self.startable_plan(live, start)?;
        self.apply(live, plan, start, shared.flatten()).await;
        Ok(())
    }

    /// Every wait takes time, in which a halt, a Recover or a time limit can come.
    fn startable_plan(&self, live: &Live<W::Plan>, start: &Start) -> Result<Arc<W::Plan>, Refusal> {
        self.update(live, Entry::check_clock);
        self.may_act(start.start_by)?;
        let entry = live.borrow();
        let plan = entry.plan.clone().filter(|_| entry.ending().is_none());
        plan.ok_or_else(|| refusal!(TooLate, "it was ended before it was applied"))
    }

    async fn prepare(&self, live: &Live<W::Plan>, start: &mut Start) -> Result<(), Refusal> {
        let plan = self.startable_plan(live, start)?;
        start.is_prepared = true;
        let work = |supervision| self.world.prepare(plan, supervision);
        let prepared = self.supervise(live, start, "preparation", work).await;
        self.update(live, |entry, now| match prepared {
            Ok(plan) => entry.prepared(plan, now),
            Err(error) => entry.start_failed(&error, now),
        });
        Ok(())
    }

    async fn apply(
        &self,
        live: &Live<W::Plan>,
        plan: Arc<W::Plan>,
        start: &mut Start,
        shared: Option<Held>,
    ) {
        let deadline = live.borrow().deadline();
        let neighbours = self.neighbours(&live.borrow().record.uid);
        // The first reading is supervised too, because it can hang while the fault is on.
        let work = |supervision| async move {
            let applied = self
                .world
                .apply_supervised(plan, deadline, supervision, neighbours);
            let applied = Arc::new(applied.await?);
            self.update(live, |entry, _| entry.plan = Some(applied.clone()));
            Ok(self.read(applied, None).await)
        };
        let reading = match self.supervise(live, start, "apply", work).await {
            Ok(reading) => reading,
            Err(error) => return self.update(live, |entry, now| entry.start_failed(&error, now)),
        };

        // Callers hear of ACTIVE or COMPLETED only once a restart would agree. Neighbours see it
        // at once, so no lock waits for the disk.
        self.update(live, |entry, now| {
            entry.withhold();
            entry.applied(reading, now);
        });
        start.turn = None;
        drop(shared);
        let phase = live.borrow().phase();
        let written = within(STARTING_WRITE_TIMEOUT, self.save(live));
        let stored = match phase {
            Phase::Ended { .. } => written.await,
            _ => self.unless_ending(live, written).await.unwrap_or(Ok(())),
        };
        self.disclose(live, &stored);
    }
}
