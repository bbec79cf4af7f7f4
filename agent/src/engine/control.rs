//! The calls that read, prolong and end experiments.

use std::time::Duration;

use faultd_proto::v1::{Experiment, Outcome, State};
use tokio::time::{Instant, timeout, timeout_at};

use super::store::{ENDING_WRITE_TIMEOUT, within};

use super::lifecycle::{self, Entry};
use super::{Change, Engine, Live, Store, World, locked, until};
use crate::Refusal;
use crate::refusal::refusal;

/// How long Get waits for a fresh reading before it settles for the last.
const READING_TIMEOUT: Duration = Duration::from_secs(2);

/// How long Halt waits for queues that drain and for kills that have a grace.
const HALT_TIMEOUT: Duration = Duration::from_secs(30);

fn unknown(uid: &str) -> Refusal {
    refusal!(
        UnknownUid,
        "this node knows no experiment {uid}; see `faultctl list`"
    )
}

pub(crate) fn halt_cause(reason: &str, caller: &str) -> String {
    if reason.is_empty() {
        format!("halted by {caller}")
    } else {
        format!("halted by {caller}: {reason}")
    }
}

/// Waits for the end, or for an undo to fail.
fn ended_or_failing<P>(live: Live<P>) -> impl Future<Output = Experiment> {
    let failures = live.borrow().failed_undos;
    async move {
        until(&live, |entry| {
            entry.is_ended() || entry.failed_undos > failures
        })
        .await
    }
}

impl<W: World, S: Store> Engine<W, S> {
    pub async fn get(&self, uid: &str) -> Result<Experiment, Refusal> {
        if let Some(live) = self.find_live(uid) {
            let _ = timeout(READING_TIMEOUT, self.observe(&live)).await;
        }
        Ok(self.find(uid).await?.ok_or_else(|| unknown(uid))?.record)
    }

    pub async fn recover(
        &self,
        uid: &str,
        allow_missing: bool,
        caller: &str,
    ) -> Result<Experiment, Refusal> {
        // An Inject on its way either gets in first and is recovered, or finds the UID cancelled.
        let uid_lock = self.uids.lock(uid).await;
        let Some(live) = self.find_live(uid) else {
            return match self.store.find(uid).await? {
                Some(row) => Ok(row.record),
                None if allow_missing => {
                    let row = lifecycle::cancelled(uid, caller, self.world.now());
                    self.store.write(Change::Update(row.clone())).await?;
                    self.announce(&row.record);
                    Ok(row.record)
                }
                None => Err(unknown(uid)),
            };
        };
        drop(uid_lock);
        self.update(&live, |entry, now| {
            entry.check_clock(now);
            entry.stop(Outcome::Recovered, "Recover was called", caller, now);
        });
        match ended_or_failing(live).await {
            record if record.state() == State::Ended => Ok(record),
            record => Err(refusal!(
                UndoFailed,
                "{uid} is not undone yet: {}; the agent keeps trying",
                record.error
            )),
        }
    }

    pub async fn renew_lease(&self, uid: &str) -> Result<Experiment, Refusal> {
        let Some(live) = self.find_live(uid) else {
            return self.get(uid).await;
        };
        if live.borrow().record.lease.is_none() {
            return Err(refusal!(
                TargetState,
                "{uid} has no lease; give one when injecting"
            ));
        }
        let before = live.borrow().lease();
        if self.update(&live, Entry::renew)
            && let Err(refusal) = self.save(&live).await
        {
            // A restart would go by the old term, so this process does too.
            self.update(&live, |entry, _| entry.set_lease(before));
            return Err(refusal);
        }
        Ok(live.borrow().told().clone())
    }

    pub(super) fn stop_all(
        &self,
        outcome: Outcome,
        cause: &str,
        caller: &str,
    ) -> Vec<Live<W::Plan>> {
        let all = self.unended();
        for live in &all {
            self.update(live, |entry, now| {
                entry.check_clock(now);
                entry.stop(outcome, cause, caller, now);
            });
        }
        all
    }

    /// Ends every experiment. Returns their records once each has ended or has failed to.
    pub async fn end_all(
        &self,
        outcome: Outcome,
        cause: &str,
        caller: &str,
        time_limit: Duration,
    ) -> Vec<Experiment> {
        let give_up = Instant::now() + time_limit;
        let all = self.stop_all(outcome, cause, caller);
        for wait in all
            .iter()
            .cloned()
            .map(ended_or_failing)
            .collect::<Vec<_>>()
        {
            let _ = timeout_at(give_up, wait).await;
        }
        all.iter()
            .map(|live| live.borrow().told().clone())
            .collect()
    }

    pub async fn halt(&self, reason: &str, caller: &str) -> Result<Vec<Experiment>, Refusal> {
        let cause = halt_cause(reason, caller);
        *locked(&self.halt) = Some(cause.clone());
        let mut written = self.store.write(Change::Halt(Some(cause.clone())));
        let stored = timeout(ENDING_WRITE_TIMEOUT, &mut written).await;
        let records = self
            .end_all(Outcome::Halted, &cause, caller, HALT_TIMEOUT)
            .await;
        let stored = match stored {
            Ok(stored) => stored,
            Err(_) => within(ENDING_WRITE_TIMEOUT, written).await,
        };
        match stored {
            Ok(()) => Ok(records),
            Err(error) => Err(refusal!(
                Journal,
                "the agent is halted and is ending its faults, \
                 but a restart would lift the halt: {error}"
            )),
        }
    }

    /// Returns whether it was halted.
    pub async fn resume(&self) -> Result<bool, Refusal> {
        // Lifted before the write, so that a halt that comes meanwhile stands.
        let halted = locked(&self.halt).take();
        if halted.is_some()
            && let Err(refusal) = self.store.write(Change::Halt(None)).await
        {
            locked(&self.halt).get_or_insert(halted.unwrap_or_default());
            return Err(refusal);
        }
        Ok(halted.is_some())
    }

    /// Refuses new work, and returns when no fault is being applied.
    pub async fn quiesce(&self) {
        self.slots.close();
        for live in self.unended() {
            until(&live, |entry| !entry.is_being_applied()).await;
        }
    }

    /// Returns when every experiment has ended.
    pub async fn idle(&self) {
        for live in self.unended() {
            until(&live, Entry::is_ended).await;
        }
    }
}
