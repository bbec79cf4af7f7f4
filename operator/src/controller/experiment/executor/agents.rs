//! Faults that the agent on each victim's node carries out.

use std::time::Duration;

use faultd_proto::v1::{self, GetExperimentRequest, RecoverRequest, RenewLeaseRequest};
use futures_util::{StreamExt, stream};

use super::Executor;
use crate::api::experiment::{Experiment, Status, Victim};
use crate::api::now;
use crate::controller::agents::CallError;
use crate::controller::experiment::Kind;
use crate::controller::experiment::decide::{self, Call};
use crate::controller::failpoint;
use crate::controller::run::Run;

const CALL_TIMEOUT: Duration = Duration::from_secs(4);

/// Each holds a request, which is large if it has many peers. A dead agent's victims keep their
/// places for a whole timeout, so there are plenty.
const MAX_CALLS: usize = 1024;

pub struct Agents;

impl Executor for Agents {
    async fn advance(run: &mut Run<Kind>, experiment: Option<&Experiment>) -> anyhow::Result<()> {
        run.call_agents(experiment).await;
        Ok(())
    }

    fn is_moot(_status: &Status) -> bool {
        false
    }
}

impl Run<Kind> {
    async fn call_agents(&mut self, experiment: Option<&Experiment>) {
        let victims = self.status.victims.iter().enumerate();
        let calls: Vec<_> = victims
            .filter_map(|(index, victim)| Some((index, decide::next_call(&self.status, victim)?)))
            .collect();
        let this = &*self;
        let send = |(index, call): (usize, Call)| async move {
            let victim = &this.status.victims[index];
            (index, call, this.call(experiment, victim, call).await)
        };
        let replies = stream::iter(calls).map(send).buffer_unordered(MAX_CALLS);
        let replies: Vec<_> = replies.collect().await;
        if replies.iter().any(|(_, call, _)| *call != Call::Renew) {
            failpoint::reach("called");
        }
        for (index, call, reply) in replies {
            decide::note(
                &mut self.status,
                index,
                call,
                reply,
                self.context.lease,
                now(),
            );
        }
    }

    async fn call(
        &self,
        experiment: Option<&Experiment>,
        victim: &Victim,
        call: Call,
    ) -> Result<v1::Experiment, CallError> {
        let context = &self.context;
        let uid = decide::agent_uid(&self.meta, victim);
        let renew = || {
            let request = RenewLeaseRequest { uid: uid.clone() };
            context
                .agents
                .call(&victim.node, CALL_TIMEOUT, |mut agent| async move {
                    agent.renew_lease(request).await
                })
        };
        let record = match (call, experiment) {
            (Call::Inject | Call::InjectAndRenew, Some(experiment)) => {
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
                let inject =
                    context
                        .agents
                        .call(&victim.node, CALL_TIMEOUT, |mut agent| async move {
                            agent.inject(request()).await
                        });
                // Only the Inject says what became of it.
                let keep_alive = async {
                    if call == Call::InjectAndRenew {
                        let _ = renew().await;
                    }
                };
                let (reply, ()) = tokio::join!(inject, keep_alive);
                reply?.experiment
            }
            (Call::Renew, _) => renew().await?.experiment,
            _ => {
                let request = RecoverRequest {
                    uid: uid.clone(),
                    allow_missing: true,
                };
                match context
                    .agents
                    .call(&victim.node, CALL_TIMEOUT, |mut agent| async move {
                        agent.recover(request).await
                    })
                    .await
                {
                    // An agent whose undo is slow or stuck is not unreachable, and is waited for.
                    Err(unsettled @ CallError::Unsettled(_)) => {
                        let read = context.agents.call(
                            &victim.node,
                            CALL_TIMEOUT,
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
        Ok(v1::Experiment {
            fault: None,
            events: Vec::new(),
            ..record.unwrap_or_default()
        })
    }
}
