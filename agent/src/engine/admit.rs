//! Inject, from the request to the journal.

use std::sync::Arc;
use std::time::SystemTime;

use faultd_proto::v1::{
    Acted, Experiment, InjectRequest, InjectResponse, Outcome, ResolvedTarget, State, target,
};
use faultd_proto::{Invalid, digest, human, time, validate};
use tokio::time::timeout;

use super::drive::{Fresh, STALL_PATIENCE, STALLED};
use super::lifecycle::Entry;
use super::{Change, Engine, Live, MAX_ACTIVE, Row, Store, World, until};
use crate::Refusal;
use crate::refusal::refusal;

fn forbidden(reason: Invalid) -> Refusal {
    refusal!(Policy, "{reason}")
}

impl<W: World, S: Store> Engine<W, S> {
    pub async fn inject(
        self: &Arc<Self>,
        request: InjectRequest,
        caller: String,
    ) -> Result<InjectResponse, Refusal> {
        validate::inject(&request)?;
        // A task of its own, so that it reaches a recorded state though the caller hangs up.
        let admission = tokio::spawn(self.clone().admit(request, caller));
        admission.await.map_err(|_| {
            refusal!(Unavailable, "the agent is shutting down; send the request again")
        })?
    }

    async fn admit(
        self: Arc<Self>,
        request: InjectRequest,
        caller: String,
    ) -> Result<InjectResponse, Refusal> {
        let gate = self.uids.lock(&request.uid).await;
        let (record, live, already_known) = match self.find(&request.uid).await? {
            Some(known) => (same_request(known, &request)?, self.find_live(&request.uid), true),
            None => {
                let (record, live) = self.begin(&request, &caller).await?;
                (record, live, false)
            }
        };
        drop(gate);
        let is_settled = |entry: &Entry<W::Plan>| match entry.record.state() {
            State::Injecting => entry.custody.following,
            State::Recovering => {
                entry.failed_undos > 0 || (already_known && entry.record.acted() == Acted::Yes)
            }
            _ => true,
        };
        let record = if let Some(live) = live { until(&live, is_settled).await } else { record };
        Ok(InjectResponse { experiment: Some(record), already_known })
    }

    /// A dry run has a record and no entry.
    async fn begin(
        self: &Arc<Self>,
        request: &InjectRequest,
        caller: &str,
    ) -> Result<(Experiment, Option<Live<W::Plan>>), Refusal> {
        let (target, fault) =
            (request.target.clone().unwrap_or_default(), request.fault.clone().unwrap_or_default());
        let start_by = time::instant(request.start_by);
        self.may_start(start_by)?;
        self.policy
            .permit_fault(fault.name(), time::duration(request.duration))
            .map_err(forbidden)?;
        let slot = self.slots.clone().try_acquire_owned().map_err(|_| {
            refusal!(
                Limit,
                "{MAX_ACTIVE} experiments are live, which is the limit; recover some first"
            )
        })?;

        let resolved = self.world.resolve(&target, &fault).await?;
        self.policy.permit_target(&resolved.identity).map_err(forbidden)?;
        if request.follow && !can_follow(&target, &resolved.identity) {
            return Err(refusal!(
                Invalid,
                "follow needs a pod or one of its containers as the target; leave it out"
            ));
        }
        let resource = self.resources.lock(&resolved.resource).await;
        let (plan, notes) = self
            .world
            .plan(&request.uid, resolved.target, &fault, self.neighbours(&request.uid))
            .await?;
        self.may_start(start_by)?;

        let now = self.world.now();
        let mut entry = Entry::new(request, caller, self.world.boot_id(), now);
        if request.dry_run {
            return Ok((
                Experiment { resolved_target: Some(resolved.identity), notes, ..entry.record },
                None,
            ));
        }
        entry.planned(plan, resolved.identity, notes, now);
        // The write may yet land, so the UID is used up; but the resource must be freed for others' undos.
        let fresh = match timeout(STALL_PATIENCE, self.write(&entry, Change::Begin)).await {
            Ok(written) => written.map(|()| Some(Fresh { resource, start_by }))?,
            Err(_) => {
                entry.withdrawn(Outcome::Failed, STALLED, self.world.now());
                None
            }
        };
        self.announce(&entry.record);
        let (record, live) = (entry.record.clone(), self.enlist(entry));
        tokio::spawn(self.clone().drive(live.clone(), fresh, Some(slot)));
        Ok((record, Some(live)))
    }

    pub(super) fn may_start(&self, start_by: Option<SystemTime>) -> Result<(), Refusal> {
        if self.slots.is_closed() {
            return Err(refusal!(
                Unavailable,
                "the agent is shutting down; send the request again"
            ));
        }
        if let Some(reason) = self.halt_reason() {
            return Err(refusal!(
                Halted,
                "this agent was {reason}; run `faultctl resume` when it is safe"
            ));
        }
        match start_by.filter(|limit| self.world.now().wall > *limit) {
            Some(limit) => Err(refusal!(
                TooLate,
                "start_by ({}) has passed, so this will not start; its window is over",
                humantime::format_rfc3339_seconds(limit)
            )),
            None => Ok(()),
        }
    }
}

fn can_follow(target: &faultd_proto::v1::Target, identity: &ResolvedTarget) -> bool {
    !identity.pod_uid.is_empty() && !matches!(target.kind, Some(target::Kind::Pid(_)))
}

fn same_request(known: Row, request: &InjectRequest) -> Result<Experiment, Refusal> {
    let Row { record, digest, .. } = known;
    if digest.is_empty() || digest == digest::digest(request) {
        return Ok(record);
    }
    let duration = |duration| time::show(time::duration(duration));
    let parts = [
        ("target", record.target != request.target, record.target.as_ref().map(human::describe)),
        ("fault", record.fault != request.fault, record.fault.as_ref().map(human::describe)),
        (
            "duration",
            record.duration != request.duration,
            record.duration.map(|stored| duration(Some(stored))),
        ),
    ];
    let differing = parts.into_iter().filter(|(_, differs, _)| *differs && !record.pruned);
    let named: Vec<_> = differing
        .map(|(name, _, stored)| format!("{name} ({})", stored.unwrap_or_else(|| "none".into())))
        .collect();
    let what = if named.is_empty() { "request".into() } else { named.join(" and ") };
    Err(refusal!(UidReused, "UID {} was used for another {what}; choose a new UID", record.uid))
}
