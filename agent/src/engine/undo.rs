//! Ends a fault, whatever else is slow or stuck.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use faultd_primitives::{Result, Undo};
use faultd_proto::v1::{Acted, Outcome};
use tokio::time::{sleep, timeout};

use super::store::{ENDING_WRITE_TIMEOUT, within};
use super::{Engine, Live, Store, World, until};

/// After this long, and again each time, a step that has not returned counts as a failed undo.
const STUCK_TIMEOUT: Duration = Duration::from_secs(10);

/// How long an undo waits for its lock before the effect is taken off without it.
const LOCK_TIMEOUT: Duration = Duration::from_millis(250);

const LIFT_INTERVAL: Duration = Duration::from_secs(1);
const FIRST_RETRY: Duration = Duration::from_millis(250);
const SLOWEST_RETRY: Duration = Duration::from_secs(15);

pub(super) fn pause_after(failures: u32) -> Duration {
    FIRST_RETRY
        .saturating_mul(1 << failures.min(16))
        .min(SLOWEST_RETRY)
}

impl<W: World, S: Store> Engine<W, S> {
    pub(super) async fn end_fault(&self, live: &Live<W::Plan>, outcome: Outcome) {
        // A restart sees these three by itself.
        if !matches!(
            outcome,
            Outcome::Expired | Outcome::LeaseLost | Outcome::Halted
        ) {
            self.save_before_undo(live).await;
        }
        self.investigate(live).await;
        self.undo(live).await;

        self.update(live, |entry, now| {
            entry.withhold();
            entry.ended(outcome, now);
        });
        let stored = within(ENDING_WRITE_TIMEOUT, self.save(live)).await;
        self.disclose(live, &stored);
    }

    /// Lest a restart take the half-undone fault for a disturbed one.
    pub(super) async fn save_before_undo(&self, live: &Live<W::Plan>) {
        let limit = ENDING_WRITE_TIMEOUT.min(self.time_left(live));
        // The undo goes ahead either way.
        let _ = within(limit, self.save(live)).await;
    }

    /// Asks the node about a kill whose reply was lost.
    async fn investigate(&self, live: &Live<W::Plan>) {
        let unproven = {
            let entry = live.borrow();
            let is_unproven = entry.is_one_shot() && entry.record.acted() == Acted::Unknown;
            entry.plan.clone().filter(|_| is_unproven)
        };
        if let Some(plan) = unproven
            && let Ok(reading) = self.read(plan, None).await
        {
            self.update(live, |entry, now| entry.investigated(reading, now));
        }
    }

    /// Returns once the plan is verified undone, however many tries that takes.
    pub(super) async fn undo(&self, live: &Live<W::Plan>) {
        let Some(plan) = live.borrow().plan.clone() else {
            return;
        };
        loop {
            match self
                .report_if_stuck(live, "undo", self.try_undo(live, &plan))
                .await
            {
                Ok(undo) => {
                    let again_in = undo.again_in;
                    self.update(live, |entry, now| entry.undone(undo, now));
                    let Some(pause) = again_in else { return };
                    sleep(pause).await;
                }
                Err(error) => self.back_off(live, error.message).await,
            }
        }
    }

    async fn try_undo(&self, live: &Live<W::Plan>, plan: &Arc<W::Plan>) -> Result<Undo> {
        let lift_later = async {
            sleep(LOCK_TIMEOUT).await;
            self.keep_lifted(live).await
        };
        let _shared = tokio::select! {
            biased;
            shared = self.lock_shared(plan) => shared,
            never = lift_later => match never {},
        };
        let last = live.borrow().record.evidence.clone();
        let neighbours = self.neighbours(&live.borrow().record.uid);
        self.world.undo(plan.clone(), neighbours, last).await
    }

    async fn back_off(&self, live: &Live<W::Plan>, error: String) {
        let is_news = live.borrow().record.error != error;
        let earlier_failures = live.borrow().failed_undos;
        self.update(live, |entry, _| entry.undo_failed(error));
        if is_news {
            self.save_unawaited(live);
        }
        // Someone who has mended the cause and calls Recover need not wait.
        let requests = live.borrow().stop_requests;
        let asked_again = until(live, |entry| entry.stop_requests != requests);
        let _ = timeout(pause_after(earlier_failures), asked_again).await;
    }

    /// Takes the effect off, again and again: whoever is in the way may be putting it back.
    pub(super) async fn keep_lifted(&self, live: &Live<W::Plan>) -> Infallible {
        loop {
            let plan = live.borrow().plan.clone();
            if let Some(plan) = plan {
                let neighbours = self.neighbours(&live.borrow().record.uid);
                // The undo follows, and reports what still fails then.
                let _ = self.world.lift(plan, neighbours).await;
            }
            sleep(LIFT_INTERVAL).await;
        }
    }

    /// Waits for `work`, and lets callers who wait for the end know if it is stuck.
    pub(super) async fn report_if_stuck<T>(
        &self,
        live: &Live<W::Plan>,
        step: &str,
        work: impl Future<Output = T>,
    ) -> T {
        let mut work = pin!(work);
        loop {
            if let Ok(result) = timeout(STUCK_TIMEOUT, &mut work).await {
                return result;
            }
            let error = format!("the {step} has not returned for over {STUCK_TIMEOUT:?}");
            self.update(live, |entry, _| entry.undo_failed(error));
        }
    }
}
