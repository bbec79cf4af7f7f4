//! The Experiment controller.

mod decide;

use std::collections::HashMap;
use std::time::Duration;

use faultd_proto::Invalid;
use faultd_proto::v1::{self, GetExperimentRequest, RecoverRequest, RenewLeaseRequest};
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};

use self::decide::{Call, Deletion};
pub use self::decide::{MARGIN, START_WINDOW};
use super::agents::CallError;
use super::failpoint;
use super::run::{Run, RunKind, Terms, WAITING_POLL};
use crate::cluster::{self, EXPERIMENT, POD, Pod};
use crate::resources::experiment::{Action, Experiment, Status, Victim, VictimState};
use crate::resources::{Ending, Phase, Progress, clipped, now};
use crate::{peers, selection};

const CALL_PATIENCE: Duration = Duration::from_secs(4);
const POLL: Duration = Duration::from_secs(2);
const CONCURRENT_DELETIONS: usize = 32;

pub struct Kind;

fn terms(experiment: &Experiment) -> Terms<'_> {
    let spec = &experiment.spec;
    Terms { start_by: spec.start_by, group: spec.exclusion_group.as_deref(), checks: &spec.checks }
}

impl RunKind for Kind {
    const KIND: cluster::Kind = EXPERIMENT;
    type Status = Status;

    fn progress(status: &mut Status) -> &mut Progress {
        &mut status.progress
    }

    async fn advance(run: &mut Run<Self>) -> anyhow::Result<Duration> {
        // The policy may have changed since the start, and then the fault is ended.
        let permitted = Experiment::parse(&run.spec).and_then(|experiment| {
            run.context.tenancy.permit(&experiment, &run.meta.namespace).map(|()| experiment)
        });
        match (&permitted, run.status.progress.start_time) {
            (Err(mistake), None) => run.reject(mistake),
            (Ok(experiment), None) => {
                match run.begin(experiment).await.map_err(anyhow::Error::downcast::<Invalid>) {
                    Err(Ok(mistake)) => run.reject(mistake),
                    Err(Err(error)) => return Err(error),
                    Ok(()) => {}
                }
            }
            (Err(mistake), Some(_)) => drop(run.status.progress.ending.get_or_insert(Ending::new(
                Phase::Failed,
                &mistake.0,
                now(),
            ))),
            (Ok(experiment), Some(_)) => run.reconsider(experiment).await?,
        }
        if run.status.progress.start_time.is_none() {
            return Ok(WAITING_POLL);
        }
        decide::conclude(&mut run.status, now());
        run.save().await?;

        let experiment = permitted.ok();
        if run.status.fault == "pod-delete" {
            run.delete_pods(experiment.as_ref()).await?;
        } else {
            run.call_agents(experiment.as_ref()).await;
        }
        if let Some(ending) =
            experiment.and_then(|experiment| decide::natural_end(&run.status, &experiment, now()))
        {
            run.status.progress.ending.get_or_insert(ending);
        }
        decide::conclude(&mut run.status, now());
        Ok(if run.status.progress.ending.is_some() { POLL / 4 } else { POLL })
    }
}

impl Run<Kind> {
    async fn begin(&mut self, experiment: &Experiment) -> anyhow::Result<()> {
        self.status.fault = experiment.action.name().to_owned();
        if self.may_start(&terms(experiment)).await? {
            let (cluster, namespace) = (&self.context.cluster, &self.meta.namespace);
            let nodes = selection::nodes(cluster).await?;
            let candidates = selection::candidates(cluster, experiment, namespace, &nodes).await?;
            let chosen = selection::draw(&experiment.spec, candidates, &mut fastrand::Rng::new())?;
            let peers = peers::resolve(cluster, experiment, namespace, &nodes).await?;
            decide::start(&mut self.status, experiment, chosen, peers, now());
        }
        Ok(())
    }

    async fn reconsider(&mut self, experiment: &Experiment) -> anyhow::Result<()> {
        if self.status.progress.ending.is_none() {
            self.status.progress.ending = self
                .interruption()
                .await?
                .or_else(|| decide::natural_end(&self.status, experiment, now()));
        }
        if self.status.progress.ending.is_none() {
            self.status.progress.ending = self.breach(&terms(experiment)).await?;
        }
        if decide::takes_newcomers(&self.status, experiment, now()) {
            let cluster = &self.context.cluster;
            let candidates = selection::candidates(
                cluster,
                experiment,
                &self.meta.namespace,
                &selection::nodes(cluster).await?,
            )
            .await?;
            let (newcomers, joined) =
                (selection::newcomers(&experiment.spec, &self.status.victims, candidates), now());
            if decide::takes_newcomers(&self.status, experiment, joined) {
                decide::add_victims(&mut self.status, newcomers, Some(joined));
            }
        }
        Ok(())
    }

    async fn call_agents(&mut self, experiment: Option<&Experiment>) {
        let calls = self.status.victims.iter().enumerate().filter_map(|(index, victim)| {
            Some((index, victim, decide::next_call(&self.status, victim)?))
        });
        let this = &*self;
        let replies = join_all(calls.map(|(index, victim, call)| async move {
            (index, call, this.call(experiment, victim, call).await)
        }))
        .await;
        if replies.iter().any(|(_, call, _)| *call != Call::Renew) {
            failpoint::reach("called");
        }
        for (index, call, reply) in replies {
            decide::note(&mut self.status, index, call, reply, self.context.lease, now());
        }
    }

    async fn call(
        &self,
        experiment: Option<&Experiment>,
        victim: &Victim,
        call: Call,
    ) -> Result<v1::Experiment, CallError> {
        let (context, uid) = (&self.context, decide::agent_uid(&self.meta, victim));
        let record = match (call, experiment) {
            (Call::Inject, Some(experiment)) => {
                let confined = !context.tenancy.may_reach_nodes(&self.meta.namespace);
                // Built only when its turn comes, because one with many peers is large.
                let request = || {
                    decide::request(
                        &self.meta,
                        &self.status,
                        experiment,
                        victim,
                        context.lease,
                        confined,
                    )
                };
                context
                    .agents
                    .call(&victim.node, CALL_PATIENCE, |mut agent| async move {
                        agent.inject(request()).await
                    })
                    .await?
                    .experiment
            }
            (Call::Renew, _) => {
                context
                    .agents
                    .call(&victim.node, CALL_PATIENCE, |mut agent| async move {
                        agent.renew_lease(RenewLeaseRequest { uid }).await
                    })
                    .await?
                    .experiment
            }
            _ => {
                let request = RecoverRequest { uid: uid.clone(), allow_missing: true };
                match context
                    .agents
                    .call(&victim.node, CALL_PATIENCE, |mut agent| async move {
                        agent.recover(request).await
                    })
                    .await
                {
                    // An agent whose undo is slow or stuck is not unreachable, and is waited for.
                    Err(unsettled @ CallError::Unsettled(_)) => {
                        let read = context.agents.call(
                            &victim.node,
                            CALL_PATIENCE,
                            |mut agent| async move {
                                agent.get_experiment(GetExperimentRequest { uid }).await
                            },
                        );
                        read.await.map_err(|_| unsettled)?.experiment
                    }
                    reply => reply?.experiment,
                }
            }
        };
        Ok(v1::Experiment { fault: None, events: Vec::new(), ..record.unwrap_or_default() })
    }

    /// A deletion names the pod's UID, so repeating it can hit no other pod.
    async fn delete_pods(&mut self, experiment: Option<&Experiment>) -> anyhow::Result<()> {
        let (cluster, mut pods) = (self.context.cluster.clone(), HashMap::new());
        for namespace in experiment
            .iter()
            .flat_map(|experiment| &experiment.spec.selector.pods)
            .flat_map(|selector| selector.namespaces(&self.meta.namespace))
        {
            pods.extend(
                cluster
                    .list::<Pod>(POD, namespace, "")
                    .await?
                    .into_iter()
                    .map(|pod| (pod.metadata.uid.clone(), pod.metadata)),
            );
        }
        let (status, pods, cluster) = (&self.status, &pods, &cluster);
        let delete = |index: usize| async move {
            let victim = &status.victims[index];
            let in_time = experiment.filter(|experiment| {
                status.progress.ending.is_none()
                    && now() <= decide::start_by(status, experiment, victim)
            });
            let result = match (pods.get(&victim.uid), in_time.map(|experiment| &experiment.action))
            {
                (Some(pod), Some(Action::PodDelete(grace))) => {
                    let seconds = grace.map(|grace| {
                        u32::try_from(grace.as_millis().div_ceil(1000)).unwrap_or(u32::MAX)
                    });
                    cluster
                        .delete(POD, pod, seconds)
                        .await
                        .map(|found| if found { Deletion::Done } else { Deletion::AlreadyGone })
                }
                (Some(pod), _) if pod.deletion_timestamp.is_none() => Ok(Deletion::CalledOff),
                _ if experiment.is_none() => Ok(Deletion::Unseen),
                _ => Ok(Deletion::AlreadyGone),
            };
            (index, result)
        };
        let waiting: Vec<_> = (0..status.victims.len())
            .filter(|index| status.victims[*index].state != VictimState::Ended)
            .collect();
        let results: Vec<_> = stream::iter(waiting)
            .map(delete)
            .buffer_unordered(CONCURRENT_DELETIONS)
            .collect()
            .await;
        failpoint::reach("called");
        for (index, result) in results {
            let victim = &mut self.status.victims[index];
            match result {
                Ok(deletion) => decide::note_deletion(victim, deletion),
                Err(error) if cluster::code_of(&error) == Some(403) => {
                    decide::end(victim, "REFUSED", &clipped(&error.to_string(), 200))
                }
                Err(error) => victim.evidence = clipped(&error.to_string(), 30),
            }
        }
        Ok(())
    }
}
