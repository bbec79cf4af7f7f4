//! Reads a live fault back from the node.

use std::sync::Arc;
use std::time::Duration;

use faultd_primitives::{Error, ErrorKind, Observation, Result};
use faultd_proto::v1::Evidence;
use tokio::time::{sleep, timeout};

use super::lifecycle::Phase;
use super::locks::locked;
use super::{Engine, Live, Store, World};

/// Many faults are read less often, but still so that a change is noticed within 5 s.
const SHORTEST_INTERVAL: Duration = Duration::from_secs(2);
const LONGEST_INTERVAL: Duration = Duration::from_secs(4);
const INTERVAL_PER_FAULT: Duration = Duration::from_millis(20);

/// Between readings of a fault that would announce a change: only its counters need them. So all
/// such faults together take five readings a second, however many they are.
const QUIET_INTERVAL_PER_FAULT: Duration = Duration::from_millis(200);

const READING_TIMEOUT: Duration = Duration::from_secs(10);

impl<W: World, S: Store> Engine<W, S> {
    pub(super) async fn read(
        &self,
        plan: Arc<W::Plan>,
        last: Option<Evidence>,
    ) -> Result<Observation> {
        let reading = timeout(READING_TIMEOUT, self.world.observe(plan, last)).await;
        reading.unwrap_or_else(|_| {
            let message = format!("no reading came within {READING_TIMEOUT:?}");
            Err(Error::new(ErrorKind::System, message))
        })
    }

    /// Never returns: its caller drops it when the fault is no longer active.
    pub(super) async fn keep_observing(&self, live: &Live<W::Plan>) {
        let mut alarm = None;
        loop {
            let count = locked(&self.live).len().try_into().unwrap_or(u32::MAX);
            let interval = INTERVAL_PER_FAULT.saturating_mul(count);
            let interval = interval.clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
            let quiet_interval = QUIET_INTERVAL_PER_FAULT.saturating_mul(count);
            sleep(interval).await;
            if let Some(alarm) = alarm {
                let _ = timeout(quiet_interval.saturating_sub(interval), alarm).await;
            }
            // It listens before it reads, so that no change falls between the two.
            let plan = live.borrow().plan.clone();
            alarm = match plan.filter(|_| quiet_interval > LONGEST_INTERVAL) {
                Some(plan) => self.world.listen(plan).await,
                None => None,
            };
            self.observe(live).await;
            // A reading that has failed says nothing of what came before it.
            alarm = alarm.filter(|_| live.borrow().record.error.is_empty());
        }
    }

    pub(super) async fn observe(&self, live: &Live<W::Plan>) {
        let active_plan = || {
            let entry = live.borrow();
            entry
                .plan
                .clone()
                .filter(|_| entry.phase() == Phase::Active)
        };
        let Some(plan) = active_plan() else { return };
        let _turn = match W::shared_resource(&plan) {
            Some(name) => Some(self.readings.lock(&name).await),
            None => None,
        };
        let _shared = self.lock_shared(&plan).await;
        let last = live.borrow().record.evidence.clone();
        let reading = self.read(plan.clone(), last).await;
        // It may have moved to its container's successor meanwhile.
        if active_plan().is_some_and(|current| Arc::ptr_eq(&current, &plan)) {
            self.update(live, |entry, now| entry.observed(reading, now));
        }
    }
}
