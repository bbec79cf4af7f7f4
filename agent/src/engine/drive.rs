//! The task that takes one experiment from its plan to its end.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use faultd_primitives::{Error, ErrorKind};
use faultd_proto::v1::{self, Acted, Outcome, State};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{sleep, timeout};

use super::lifecycle::Entry;
use super::locks::{Held, Locks, locked};
use super::{Change, Engine, Keeper, Live, Store, World, until};
use crate::Reason;

/// Many faults are read less often, but still so that a change is noticed within 5 s.
const OBSERVE_EVERY: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(4));
const OBSERVE_SPACING: Duration = Duration::from_millis(20);
const OBSERVE_PATIENCE: Duration = Duration::from_secs(10);
const SUCCESSOR_POLL: Duration = Duration::from_millis(500);
const UNDO_PATIENCE: Duration = Duration::from_secs(10);
const RETRY_PAUSES: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(15));

/// How long a fault's end waits for a journal that does not answer.
pub(super) const JOURNAL_PATIENCE: Duration = Duration::from_secs(2);

/// How long an injection, which holds its resource's lock, waits for the journal.
pub(super) const STALL_PATIENCE: Duration = Duration::from_secs(10);
pub(super) const STALLED: &str = "the journal does not answer; check its disk";

/// A plan that has just been journalled, and may be applied this once.
pub(super) struct Fresh {
    pub resource: Held,
    pub start_by: Option<SystemTime>,
}

async fn in_time(written: super::Written) -> Result<(), String> {
    timeout(STALL_PATIENCE, written)
        .await
        .map_or(Err(STALLED.into()), |written| written.map_err(|refusal| refusal.message))
}

fn pause_after(failures: u32) -> Duration {
    RETRY_PAUSES.0.saturating_mul(1 << failures.min(16)).min(RETRY_PAUSES.1)
}

impl<W: World, S: Store> Engine<W, S> {
    pub(super) async fn drive(
        self: Arc<Self>,
        live: Live<W::Plan>,
        fresh: Option<Fresh>,
        slot: Option<OwnedSemaphorePermit>,
    ) {
        // Boxed, so that a fault that is only being watched holds little memory.
        let mut durable = false;
        match fresh {
            Some(fresh) => durable = Box::pin(self.apply(&live, fresh)).await,
            None => self.unless_ending(&live, self.observe(&live)).await.unwrap_or_default(),
        }
        loop {
            let state = live.borrow().record.state();
            match state {
                State::Active => {
                    self.unless_ending(&live, self.observe_later(&live)).await.unwrap_or_default()
                }
                State::Injecting => Box::pin(self.follow(&live)).await,
                State::Recovering | State::Unspecified => {
                    durable = Box::pin(self.recover_now(&live)).await
                }
                State::Ended => break,
            }
        }
        drop(slot);
        // Until the ending is stored, this entry answers for the UID.
        for failures in 0.. {
            if durable || self.save(&live).await.is_ok() {
                break;
            }
            sleep(pause_after(failures)).await;
        }
        locked(&self.live).remove(&live.borrow().record.uid);
    }

    pub(super) fn save(&self, live: &Live<W::Plan>) -> super::Written {
        self.write(&live.borrow(), Change::Update)
    }

    /// Runs `work` until something moves the experiment on: a call, a reading, its deadline or its lease.
    async fn unless_ending<T>(
        &self,
        live: &Live<W::Plan>,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        let state = live.borrow().record.state();
        let clock = async {
            loop {
                let now = self.world.now().since_boot;
                let left = live.borrow().due().map_or(Duration::MAX, |due| due.saturating_sub(now));
                if left.is_zero() {
                    return self.update(live, Entry::check_clock);
                }
                // The timer stands still while the node is suspended, and the deadline's clock does not.
                sleep(left.min(OBSERVE_EVERY.0)).await;
            }
        };
        tokio::select! {
            biased;
            _ = until(live, |entry| entry.record.state() != state || state == State::Recovering) => None,
            () = clock => None,
            result = work => Some(result),
        }
    }

    async fn lock_shared(locks: &Locks, plan: &W::Plan) -> Option<Held> {
        Some(locks.lock(&W::shared_resource(plan)?).await)
    }

    /// Returns whether it has ended, durably.
    async fn apply(&self, live: &Live<W::Plan>, Fresh { resource, start_by }: Fresh) -> bool {
        self.update(live, Entry::check_clock);
        let Entry { record, custody, .. } = live.borrow().clone();
        // The journal's sync takes time, in which a halt, a Recover or a time limit can come.
        let hindrance = match self.may_start(start_by) {
            Err(refusal) if refusal.reason == Reason::Halted => {
                Some((Outcome::Halted, refusal.message))
            }
            Err(refusal) => Some((Outcome::Failed, refusal.message)),
            Ok(()) => live
                .borrow()
                .ending()
                .map(|outcome| (outcome, "it was ended before it was applied".to_owned())),
        };
        let (Some(plan), None) = (custody.plan, &hindrance) else {
            let (outcome, cause) = hindrance.unwrap_or((Outcome::Failed, "it has no plan".into()));
            self.update(live, |entry, now| entry.withdrawn(outcome, &cause, now));
            return false;
        };
        let _resource = W::shared_resource(&plan).map(|_| resource);

        let hurry = Arc::new(AtomicBool::new(false));
        let mut applying = std::pin::pin!(self.world.apply(
            plan,
            custody.deadline.unwrap_or_default(),
            hurry.clone(),
            self.neighbours(&record.uid)
        ));
        let is_called_off = until(live, |entry| entry.ending().is_some());
        let applied = match self
            .unless_ending(live, async {
                tokio::select! { result = &mut applying => Some(result), _ = is_called_off => None }
            })
            .await
        {
            Some(Some(result)) => result,
            _ => {
                hurry.store(true, Ordering::Relaxed);
                applying.await
            }
        };
        let applied = match applied {
            Ok(applied) => applied,
            Err(error) => {
                self.update(live, |entry, now| entry.apply_failed(&error, now));
                return false;
            }
        };
        let reading = self.read(Arc::new(applied.clone()), None).await;

        // Callers hear of ACTIVE or COMPLETED only once a restart would agree.
        let now = self.world.now();
        let mut outlook = live.borrow().clone();
        outlook.applied(applied.clone(), reading.clone(), now);
        let written = self.write(&outlook, Change::Update);
        let stored = in_time(written).await;
        self.update(live, |entry, _| {
            let renewed = entry.custody.lease_until != outlook.custody.lease_until;
            if let Err(cause) = &stored {
                entry.stop(Outcome::Failed, cause, "", now);
            }
            entry.applied(applied, reading, now);
            // A renewal in between stored the entry as it was before.
            if renewed {
                drop(self.write(entry, Change::Update));
            }
            stored.is_ok() && entry.is_ended()
        })
    }

    async fn read(
        &self,
        plan: Arc<W::Plan>,
        last: Option<v1::Evidence>,
    ) -> Result<faultd_primitives::Observation, Error> {
        let reading = timeout(OBSERVE_PATIENCE, self.world.observe(plan, last)).await;
        reading.unwrap_or_else(|_| {
            Err(Error::new(
                ErrorKind::System,
                format!("no reading came within {OBSERVE_PATIENCE:?}"),
            ))
        })
    }

    async fn observe_later(&self, live: &Live<W::Plan>) {
        let count = locked(&self.live).len().try_into().unwrap_or(u32::MAX);
        sleep(OBSERVE_SPACING.saturating_mul(count).clamp(OBSERVE_EVERY.0, OBSERVE_EVERY.1)).await;
        self.observe(live).await;
    }

    pub(super) async fn observe(&self, live: &Live<W::Plan>) {
        let active_plan = || {
            Some(live.borrow())
                .filter(|entry| entry.record.state() == State::Active)?
                .custody
                .plan
                .clone()
        };
        let Some(plan) = active_plan() else { return };
        let _turn = Self::lock_shared(&self.readings, &plan).await;
        let _resource = Self::lock_shared(&self.resources, &plan).await;
        let last = live.borrow().record.evidence.clone();
        let reading = self.read(plan.clone(), last).await;
        if active_plan().is_some_and(|current| Arc::ptr_eq(&current, &plan)) {
            self.update(live, |entry, now| entry.observed(reading, now));
        }
    }

    /// Returns whether the ending is durable.
    async fn recover_now(&self, live: &Live<W::Plan>) -> bool {
        let unproven_kill = {
            let entry = live.borrow();
            let is_unproven = entry.is_one_shot() && entry.record.acted() == Acted::Unknown;
            entry.custody.plan.clone().filter(|_| is_unproven)
        };
        // Stored first, lest a restart take the half-undone fault for a disturbed one. A restart
        // sees a deadline or a halt by itself, so those do not wait.
        if !matches!(live.borrow().ending(), Some(Outcome::Expired | Outcome::Halted)) {
            let written = self.save(live);
            let _ = timeout(JOURNAL_PATIENCE, written).await;
        }
        if let Some(plan) = unproven_kill
            && let Ok(reading) = self.read(plan, None).await
        {
            self.update(live, |entry, _| entry.investigated(reading));
        }
        self.undo(live).await;

        let mut ended = live.borrow().clone();
        ended.ended(self.world.now());
        let stored = timeout(JOURNAL_PATIENCE, self.write(&ended, Change::Update)).await;
        self.update(live, |entry, _| *entry = ended);
        matches!(stored, Ok(Ok(())))
    }

    /// Returns once the plan is verified undone, however many tries that takes.
    async fn undo(&self, live: &Live<W::Plan>) {
        let Entry { record, custody, .. } = live.borrow().clone();
        let Some(plan) = custody.plan else { return };
        loop {
            let attempt = async {
                let _resource = Self::lock_shared(&self.resources, &plan).await;
                let last = live.borrow().record.evidence.clone();
                self.world.undo(plan.clone(), self.neighbours(&record.uid), last).await
            };
            let mut attempt = std::pin::pin!(attempt);
            let result = loop {
                match timeout(UNDO_PATIENCE, &mut attempt).await {
                    Ok(result) => break result,
                    Err(_) => self.update(live, |entry, _| {
                        entry.undo_failed(format!(
                            "the undo has not returned for over {UNDO_PATIENCE:?}"
                        ))
                    }),
                }
            };
            match result {
                Ok(undo) => {
                    self.update(live, |entry, _| {
                        entry.record.evidence = undo.evidence.or(entry.record.evidence.take());
                        entry.custody.plan.take_if(|_| undo.again_in.is_none());
                    });
                    let Some(pause) = undo.again_in else { return };
                    sleep(pause).await;
                }
                Err(error) => {
                    let is_news = live.borrow().record.error != error.message;
                    let (failures, urgings) = self.update(live, |entry, _| {
                        entry.undo_failed(error.message);
                        (entry.failed_undos, entry.urgings)
                    });
                    if is_news {
                        drop(self.save(live));
                    }
                    let _ = timeout(
                        pause_after(failures - 1),
                        until(live, |entry| entry.urgings != urgings),
                    )
                    .await;
                }
            }
        }
    }

    /// Clears the old container's fault, and applies it afresh once the pod has a new one.
    async fn follow(&self, live: &Live<W::Plan>) {
        if live.borrow().custody.plan.is_some() {
            let written = self.save(live);
            let _ = timeout(JOURNAL_PATIENCE, written).await;
            self.undo(live).await;
        }
        let wait = async {
            loop {
                match self.keeper {
                    Keeper::Agent => match self.plan_successor(live).await {
                        Ok(Some(found)) => return found,
                        Ok(None) => {}
                        Err(error) => {
                            self.update(live, |entry, _| entry.record.error = error.message)
                        }
                    },
                    Keeper::StandIn(_) => std::future::pending().await,
                }
                sleep(SUCCESSOR_POLL).await;
            }
        };
        let Some(Successor { plan, identity, notes, resource }) =
            self.unless_ending(live, wait).await
        else {
            return;
        };
        self.update(live, |entry, now| entry.planned(plan, identity, notes, now));
        let written = self.write(&live.borrow(), Change::Begin);
        match in_time(written).await {
            Ok(()) => drop(self.apply(live, Fresh { resource, start_by: None }).await),
            Err(cause) => {
                self.update(live, |entry, now| entry.withdrawn(Outcome::Failed, &cause, now))
            }
        }
    }

    async fn plan_successor(
        &self,
        live: &Live<W::Plan>,
    ) -> Result<Option<Successor<W::Plan>>, Error> {
        let record = live.borrow().record.clone();
        let (old, fault) =
            (record.resolved_target.unwrap_or_default(), record.fault.unwrap_or_default());
        let target = v1::Target {
            kind: Some(v1::target::Kind::Pod(old.pod_uid)),
            container: old.container,
            ..record.target.unwrap_or_default()
        };
        let resolved = match self.world.resolve(&target, &fault).await {
            Err(error) if error.kind == ErrorKind::NotFound => {
                self.update(live, |entry, now| {
                    entry.stop(Outcome::TargetGone, "the pod is gone", "", now)
                });
                return Ok(None);
            }
            Err(error) if error.kind == ErrorKind::Refused => return Ok(None),
            resolved => resolved?,
        };
        let identity = resolved.identity;
        if (&identity.sandbox_id, &identity.container_id) == (&old.sandbox_id, &old.container_id) {
            return Ok(None);
        }
        self.policy.permit_target(&identity)?;
        let resource = self.resources.lock(&resolved.resource).await;
        let (plan, notes) = self
            .world
            .plan(&record.uid, resolved.target, &fault, self.neighbours(&record.uid))
            .await?;
        Ok(live.borrow().custody.following.then_some(Successor { plan, identity, notes, resource }))
    }
}

struct Successor<P> {
    plan: P,
    identity: v1::ResolvedTarget,
    notes: Vec<String>,
    resource: Held,
}
