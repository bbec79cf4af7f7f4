//! Moves a fault to its container's successor.

use std::sync::Arc;
use std::time::Duration;

use faultd_primitives::{ErrorKind, Result};
use faultd_proto::v1::{self, Outcome};
use tokio::time::sleep;

use super::apply::Start;
use super::lifecycle::{Phase, Planned};
use super::locks::Held;
use super::plan::Question;
use super::store::{STARTING_WRITE_TIMEOUT, within};
use super::{Change, Engine, Keeper, Live, Store, World};

const POLL_INTERVAL: Duration = Duration::from_millis(500);

type Successor<P> = (Planned<P>, Held);

impl<W: World, S: Store> Engine<W, S> {
    /// Clears the old container's fault, and applies it afresh once the pod has a new one.
    pub(super) async fn follow(self: &Arc<Self>, live: &Live<W::Plan>) {
        if live.borrow().plan.is_some() {
            self.save_before_undo(live).await;
            self.undo(live).await;
        }
        let found = self.unless_ending(live, self.await_successor(live)).await;
        let is_wanted = live.borrow().phase() == Phase::Following;
        let Some((planned, turn)) = found.filter(|_| is_wanted) else {
            return;
        };

        let start = Start::new(planned.conduct.clone(), turn, None);
        self.update(live, |entry, now| entry.planned(planned, now));
        let written = self.write(&live.borrow(), Change::Begin);
        match within(STARTING_WRITE_TIMEOUT, written).await {
            Ok(()) => self.start_fault(live, start).await,
            Err(refusal) => self.update(live, |entry, now| {
                entry.withdrawn(Outcome::Failed, &refusal.message, false, now);
            }),
        }
    }

    async fn await_successor(self: &Arc<Self>, live: &Live<W::Plan>) -> Successor<W::Plan> {
        if self.keeper != Keeper::Agent {
            return std::future::pending().await;
        }
        loop {
            match self.plan_successor(live).await {
                Ok(Some(found)) => return found,
                Ok(None) => {}
                Err(error) => self.update(live, |entry, _| entry.record.error = error.message),
            }
            sleep(POLL_INTERVAL).await;
        }
    }

    async fn plan_successor(
        self: &Arc<Self>,
        live: &Live<W::Plan>,
    ) -> Result<Option<Successor<W::Plan>>> {
        let record = live.borrow().record.clone();
        let old = record.resolved_target.unwrap_or_default();
        let fault = record.fault.unwrap_or_default();
        let target = v1::Target {
            kind: Some(v1::target::Kind::Pod(old.pod_uid)),
            container: old.container,
            ..record.target.unwrap_or_default()
        };
        let stop = |outcome, cause: &str| {
            self.update(live, |entry, now| entry.stop(outcome, cause, "", now));
            Ok(None)
        };
        let resolved = match self.world.resolve(&target, &fault).await {
            Err(error) if error.kind == ErrorKind::NotFound => {
                return stop(Outcome::TargetGone, "the pod is gone");
            }
            // The pod is there, and its container is not running yet.
            Err(error) if error.kind == ErrorKind::Refused => return Ok(None),
            resolved => resolved?,
        };
        let new = &resolved.identity;
        if new.sandbox_id == old.sandbox_id && new.container_id == old.container_id {
            return Ok(None);
        }
        self.policy.permit_target(new)?;
        let question = Question {
            uid: record.uid,
            resolved,
            fault,
            assumed: Vec::new(),
            slot: None,
        };
        match self.plan(question).await {
            Ok((planned, turn)) => Ok(Some((planned?, turn))),
            // Each further try would leave one more thread hanging.
            Err(refusal) => stop(Outcome::Failed, &refusal.message),
        }
    }
}
