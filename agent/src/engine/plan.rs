//! Makes a plan, in bounded time, and holds nothing meanwhile that an ending needs.

use std::sync::Arc;
use std::time::Duration;

use faultd_primitives::{Neighbour, Result};
use faultd_proto::v1;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;

use super::lifecycle::Planned;
use super::locks::Held;
use super::{Engine, Resolved, Store, World};
use crate::Refusal;
use crate::refusal::refusal;

/// For finding the target, and again for the plan. Either can hang on a dead mount.
pub(super) const PLAN_TIMEOUT: Duration = Duration::from_secs(20);

/// How long a start waits for others on the same target.
pub(super) const TURN_TIMEOUT: Duration = Duration::from_secs(60);

/// One of the [`super::MAX_ACTIVE`] places.
pub(super) type Slot = Arc<OwnedSemaphorePermit>;

pub(super) fn no_turn() -> Refusal {
    refusal!(
        Unavailable,
        "other requests have kept this target busy for {TURN_TIMEOUT:?}; try again"
    )
}

pub(super) fn no_plan() -> Refusal {
    refusal!(
        Unavailable,
        "the target could not be read within {PLAN_TIMEOUT:?}; check for a hung mount or runtime"
    )
}

pub(super) struct Question<W: World> {
    pub uid: String,
    pub resolved: Resolved<W::Target>,
    pub fault: v1::Fault,
    /// Plans that are not live, but are to be counted as if they were.
    pub assumed: Vec<Neighbour<W::Plan>>,
    pub slot: Option<Slot>,
}

impl<W: World, S: Store> Engine<W, S> {
    /// The outer error is a time limit. The lock keeps the next plan for the resource waiting.
    pub(super) async fn plan(
        self: &Arc<Self>,
        question: Question<W>,
    ) -> Result<(Result<Planned<W::Plan>>, Held), Refusal> {
        let Question {
            uid,
            resolved,
            fault,
            assumed,
            slot,
        } = question;
        let turn = timeout(TURN_TIMEOUT, self.turns.lock(&resolved.resource));
        let turn = turn.await.map_err(|_| no_turn())?;
        let engine = self.clone();
        let planning = tokio::spawn(async move {
            // A plan that hangs keeps its thread, so it keeps its slot: that bounds the threads.
            let _slot = slot;
            let mut neighbours = engine.neighbours(&uid);
            neighbours.extend(assumed);
            let (plan, notes) = engine
                .world
                .plan(&uid, resolved.target, &fault, neighbours)
                .await?;
            Ok(Planned {
                conduct: W::conduct(&plan),
                plan,
                target: resolved.identity,
                notes,
            })
        });
        match timeout(PLAN_TIMEOUT, planning).await {
            Ok(Ok(planned)) => Ok((planned, turn)),
            Ok(Err(_)) => Err(Refusal::shutting_down()),
            Err(_) => Err(no_plan()),
        }
    }
}
