//! Inject, from the request to the journal.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::SystemTime;

use faultd_primitives::{ErrorKind, Neighbour};
use faultd_proto::v1::{
    Acted, Detail, Experiment, InjectRequest, InjectResponse, Outcome, ResolvedTarget, State,
    target,
};
use faultd_proto::{Invalid, digest, human, time, validate};
use tokio::time::timeout;

use super::apply::Start;
use super::lifecycle::{Entry, Planned};
use super::locks::Held;
use super::plan::{PLAN_TIMEOUT, Question, Slot, TURN_TIMEOUT, no_plan, no_turn};
use super::store::{STARTING_WRITE_TIMEOUT, stalled, within};
use super::{Change, Engine, Live, MAX_ACTIVE, Row, Store, World, until};
use crate::Refusal;
use crate::refusal::{Detailed, refusal};

/// Who sent a request.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sender {
    pub name: String,
    /// Its process, if that is on this node. No fault hits it or its ancestors.
    pub pid: Option<u32>,
}

/// The plans of a rehearsal so far, by UID.
pub(crate) type Rehearsed<P> = BTreeMap<String, Arc<P>>;

/// A request that can start, with what it holds until it does.
struct Admitted<P> {
    entry: Entry<P>,
    planned: Planned<P>,
    turn: Held,
    slot: Slot,
}

fn forbidden(reason: Invalid) -> Refusal {
    refusal!(Policy, "{reason}")
}

fn at_the_limit() -> Refusal {
    refusal!(
        Limit,
        "{MAX_ACTIVE} experiments are live, which is the limit; recover some first"
    )
}

/// The target was found before the plan was made, so what is missing is inside it.
fn refused_by_plan(error: faultd_primitives::Error) -> Detailed {
    let is_missing = error.kind == ErrorKind::NotFound;
    let detail = if is_missing {
        Detail::NotInTarget
    } else {
        Detail::Unspecified
    };
    Detailed {
        refusal: error.into(),
        detail,
    }
}

impl<W: World, S: Store> Engine<W, S> {
    pub async fn inject(
        self: &Arc<Self>,
        request: InjectRequest,
        caller: String,
    ) -> Result<InjectResponse, Refusal> {
        let reply = self
            .inject_from(
                request,
                Sender {
                    name: caller,
                    pid: None,
                },
            )
            .await;
        reply.map_err(|detailed| detailed.refusal)
    }

    pub(crate) async fn inject_from(
        self: &Arc<Self>,
        request: InjectRequest,
        sender: Sender,
    ) -> Result<InjectResponse, Detailed> {
        if request.dry_run {
            return self.rehearse(request, &sender, &mut Rehearsed::new()).await;
        }
        validate::inject(&request)?;
        // A task of its own, so that it reaches a recorded state though the caller hangs up.
        let injection = tokio::spawn(self.clone().inject_once(request, sender));
        injection.await.map_err(|_| Refusal::shutting_down())?
    }

    /// A dry run, as if the `earlier` ones had been applied. Unless it is marked as a dry run
    /// itself, it joins them.
    pub(crate) async fn rehearse(
        self: &Arc<Self>,
        request: InjectRequest,
        sender: &Sender,
        earlier: &mut Rehearsed<W::Plan>,
    ) -> Result<InjectResponse, Detailed> {
        validate::inject(&request)?;
        if let Some(record) = self.known(&request).await? {
            return Ok(InjectResponse {
                experiment: Some(record),
                already_known: true,
            });
        }
        let others = earlier.iter().filter(|(uid, _)| **uid != request.uid);
        let assumed: Vec<_> = others
            .map(|(_, plan)| Neighbour {
                plan: plan.clone(),
                active: true,
            })
            .collect();
        if assumed.len() >= self.slots.available_permits() {
            return Err(at_the_limit().into());
        }
        let Admitted {
            mut entry, planned, ..
        } = self.admit(&request, sender, assumed).await?;
        entry.describe(&planned);
        if !request.dry_run {
            earlier.insert(request.uid, Arc::new(planned.plan));
        }
        Ok(InjectResponse {
            experiment: Some(entry.record),
            already_known: false,
        })
    }

    async fn known(&self, request: &InjectRequest) -> Result<Option<Experiment>, Refusal> {
        let found = within(STARTING_WRITE_TIMEOUT, self.find(&request.uid)).await?;
        found.map(|known| same_request(known, request)).transpose()
    }

    async fn inject_once(
        self: Arc<Self>,
        request: InjectRequest,
        sender: Sender,
    ) -> Result<InjectResponse, Detailed> {
        // Bounded, or the retries of a request that hangs would queue up, and start long after.
        let uid_lock = timeout(TURN_TIMEOUT, self.uids.lock(&request.uid))
            .await
            .map_err(|_| no_turn())?;
        let known = self.known(&request).await?;
        let already_known = known.is_some();
        let live = match known {
            None => {
                let admitted = self.admit(&request, &sender, Vec::new()).await?;
                self.begin(admitted, time::instant(request.start_by))
                    .await?
            }
            Some(record) => match self.find_live(&request.uid) {
                Some(live) => live,
                None => {
                    return Ok(InjectResponse {
                        experiment: Some(record),
                        already_known,
                    });
                }
            },
        };
        drop(uid_lock);
        // A start that has failed is reported once it is cleaned up, or cannot be.
        let is_settled = |entry: &Entry<W::Plan>| match entry.told().state() {
            State::Recovering => {
                entry.failed_undos > 0 || (already_known && entry.told().acted() == Acted::Yes)
            }
            _ => !entry.is_being_applied(),
        };
        Ok(InjectResponse {
            experiment: Some(until(&live, is_settled).await),
            already_known,
        })
    }

    /// Checks and plans a request whose UID is new. Changes nothing.
    async fn admit(
        self: &Arc<Self>,
        request: &InjectRequest,
        sender: &Sender,
        assumed: Vec<Neighbour<W::Plan>>,
    ) -> Result<Admitted<W::Plan>, Detailed> {
        let target = request.target.clone().unwrap_or_default();
        let fault = request.fault.clone().unwrap_or_default();
        let start_by = time::instant(request.start_by);
        self.may_start(start_by)?;
        let duration = time::duration(request.duration);
        self.policy
            .permit_fault(fault.name(), duration)
            .map_err(forbidden)?;
        let slot = Arc::new(
            self.slots
                .clone()
                .try_acquire_owned()
                .map_err(|_| at_the_limit())?,
        );

        let resolving = timeout(PLAN_TIMEOUT, self.world.resolve(&target, &fault));
        let mut resolved = resolving.await.map_err(|_| no_plan())??;
        self.policy
            .permit_target(&resolved.identity)
            .map_err(forbidden)?;
        if request.follow && !can_follow(&target, &resolved.identity) {
            let problem = "follow needs a pod or one of its containers as the target; leave it out";
            return Err(refusal!(Invalid, "{problem}").into());
        }
        if let Some(pid) = sender.pid {
            self.world.spare_caller(&mut resolved.target, pid)?;
        }

        let uid = request.uid.clone();
        let question = Question {
            uid,
            resolved,
            fault,
            assumed,
            slot: Some(slot.clone()),
        };
        let (planned, turn) = self.plan(question).await?;
        let planned = planned.map_err(refused_by_plan)?;
        // The plan took time, in which a halt or start_by can come.
        self.may_start(start_by)?;
        let entry = Entry::new(
            request,
            &sender.name,
            self.world.boot_id(),
            self.world.now(),
        );
        Ok(Admitted {
            entry,
            planned,
            turn,
            slot,
        })
    }

    /// Journals the plan, which uses the UID up, and hands it to a task of its own.
    async fn begin(
        self: &Arc<Self>,
        admitted: Admitted<W::Plan>,
        start_by: Option<SystemTime>,
    ) -> Result<Live<W::Plan>, Refusal> {
        let Admitted {
            mut entry,
            planned,
            turn,
            slot,
        } = admitted;
        let conduct = planned.conduct.clone();
        entry.planned(planned, self.world.now());
        let start = match timeout(STARTING_WRITE_TIMEOUT, self.write(&entry, Change::Begin)).await {
            Ok(written) => {
                written?;
                Some(Start::new(conduct, turn, start_by))
            }
            // The write may yet land, so this is a failed experiment and not a refusal.
            Err(_) => {
                entry.withdrawn(Outcome::Failed, &stalled().message, false, self.world.now());
                None
            }
        };
        self.announce(&entry.record);
        let live = self.enlist(entry);
        tokio::spawn(self.clone().drive(live.clone(), start, Some(slot)));
        Ok(live)
    }

    fn may_start(&self, start_by: Option<SystemTime>) -> Result<(), Refusal> {
        if self.slots.is_closed() {
            return Err(Refusal::shutting_down());
        }
        self.may_act(start_by)
    }

    /// As [`Self::may_start`], for a start that a stopping agent waits for.
    pub(super) fn may_act(&self, start_by: Option<SystemTime>) -> Result<(), Refusal> {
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
        (
            "target",
            record.target != request.target,
            record.target.as_ref().map(human::describe),
        ),
        (
            "fault",
            record.fault != request.fault,
            record.fault.as_ref().map(human::describe),
        ),
        (
            "duration",
            record.duration != request.duration,
            record.duration.map(|stored| duration(Some(stored))),
        ),
    ];
    let differing = parts
        .into_iter()
        .filter(|(_, differs, _)| *differs && !record.pruned);
    let named: Vec<_> = differing
        .map(|(name, _, stored)| format!("{name} ({})", stored.unwrap_or_else(|| "none".into())))
        .collect();
    let what = if named.is_empty() {
        "request".into()
    } else {
        named.join(" and ")
    };
    Err(refusal!(
        UidReused,
        "UID {} was used for another {what}; choose a new UID",
        record.uid
    ))
}
