//! `faultd.v1.AgentService`.

use std::pin::Pin;
use std::sync::Arc;

use faultd_proto::v1::agent_service_server::AgentService;
use faultd_proto::v1::*;
use faultd_proto::{human, time, validate};
use futures_util::{Stream, StreamExt, stream};
use tokio::sync::{Mutex, Semaphore};
use tokio_stream::wrappers::BroadcastStream;
use tokio_stream::wrappers::errors::BroadcastStreamRecvError;
use tonic::{Request, Response, Status};

use super::access::Caller;
use crate::Refusal;
use crate::engine::halt_cause;
use crate::log;
use crate::metrics::Requests;
use crate::node::NodeEngine;
use crate::refusal::refusal;

const MAX_WATCHERS: usize = 128;

type Reply<T> = Result<Response<T>, Status>;

pub struct Service {
    engine: Arc<NodeEngine>,
    requests: Requests,
    watchers: Arc<Semaphore>,
    /// One scan at a time.
    scanning: Mutex<()>,
}

impl Service {
    pub fn new(engine: Arc<NodeEngine>, requests: Requests) -> Self {
        Self {
            engine,
            requests,
            watchers: Arc::new(Semaphore::new(MAX_WATCHERS)),
            scanning: Mutex::new(()),
        }
    }

    async fn answer<T>(
        &self,
        method: &'static str,
        result: impl Future<Output = Result<T, Refusal>>,
    ) -> Reply<T> {
        let result = result.await.map(Response::new).map_err(Status::from);
        let code = result.as_ref().err().map_or(tonic::Code::Ok, Status::code);
        self.requests
            .get_or_create(&[("method", method.to_owned()), ("code", format!("{code:?}"))])
            .inc();
        result
    }

    /// Carries out a call that changes something, to its end and its audit line, though the caller
    /// may hang up. `act` returns the reply, and a word for the audit.
    async fn change<In, Out, Acting>(
        &self,
        method: &'static str,
        request: Request<In>,
        uid: fn(&In) -> &str,
        act: impl FnOnce(Arc<NodeEngine>, In, String) -> Acting,
    ) -> Reply<Out>
    where
        In: prost::Name,
        Out: Send + 'static,
        Acting: Future<Output = Result<(Out, String), Refusal>> + Send + 'static,
    {
        let Caller { name, may_inject } = request.extensions().get().cloned().unwrap_or_default();
        let request = request.into_inner();
        let (uid, asked) = (uid(&request).to_owned(), human::describe(&request));
        let acting = act(self.engine.clone(), request, name.clone());
        let task = tokio::spawn(async move {
            let result = if may_inject {
                acting.await
            } else {
                Err(refusal!(
                    Role,
                    "{name} may only read; {method} needs a client named in --inject-clients"
                ))
            };
            log::audit(
                method,
                &name,
                &uid,
                &asked,
                &result
                    .as_ref()
                    .map_or_else(|refusal| format!("refused: {refusal}"), |(_, word)| word.clone()),
            );
            result.map(|(reply, _)| reply)
        });
        self.answer(method, async {
            task.await.unwrap_or_else(|_| {
                Err(refusal!(Unavailable, "the agent is shutting down; try again"))
            })
        })
        .await
    }

    /// A trace counts only if it outlasts the experiments that began or ended during the scan.
    async fn scan(&self) -> Result<VerifyResponse, Refusal> {
        let _alone = self.scanning.lock().await;
        let mut report = self.engine.world.leftovers(self.engine.live_uids()).await?;
        for _ in 0..3 {
            if report.leftovers.is_empty() {
                break;
            }
            let again = self.engine.world.leftovers(self.engine.live_uids()).await?;
            report.leftovers.retain(|leftover| again.leftovers.contains(leftover));
            report = VerifyResponse {
                clean: report.leftovers.is_empty() && again.unscanned.is_empty(),
                leftovers: report.leftovers,
                ..again
            };
            if self.engine.live_uids() == report.live_uids {
                break;
            }
        }
        Ok(report)
    }
}

#[tonic::async_trait]
impl AgentService for Service {
    async fn inject(&self, request: Request<InjectRequest>) -> Reply<InjectResponse> {
        let act = async |engine: Arc<NodeEngine>, request, caller| {
            let reply = engine.inject(request, caller).await?;
            let word = match &reply.experiment {
                Some(record) if reply.already_known => {
                    format!("already known: {}", record.standing())
                }
                Some(record) if record.state() != State::Unspecified => {
                    record.standing().to_owned()
                }
                _ => "dry run".to_owned(),
            };
            Ok((reply, word))
        };
        self.change("Inject", request, |request| &request.uid, act).await
    }

    async fn recover(&self, request: Request<RecoverRequest>) -> Reply<RecoverResponse> {
        let act = async |engine: Arc<NodeEngine>, request: RecoverRequest, caller: String| {
            validate::message(&request)?;
            let record = engine.recover(&request.uid, request.allow_missing, &caller).await?;
            let word = record.standing().to_owned();
            Ok((RecoverResponse { experiment: Some(record) }, word))
        };
        self.change("Recover", request, |request| &request.uid, act).await
    }

    async fn renew_lease(&self, request: Request<RenewLeaseRequest>) -> Reply<RenewLeaseResponse> {
        let act = async |engine: Arc<NodeEngine>, request: RenewLeaseRequest, _| {
            validate::message(&request)?;
            let record = engine.renew_lease(&request.uid).await?;
            let word = record.standing().to_owned();
            Ok((RenewLeaseResponse { experiment: Some(record) }, word))
        };
        self.change("RenewLease", request, |request| &request.uid, act).await
    }

    async fn halt(&self, request: Request<HaltRequest>) -> Reply<HaltResponse> {
        let act = async |engine: Arc<NodeEngine>, request: HaltRequest, caller: String| {
            // The stop button is never refused, so a long reason is cut.
            let reason = &request.reason[..request.reason.floor_char_boundary(256)];
            let owner = &request.owner[..request.owner.floor_char_boundary(256)];
            engine.store.set_halt_owner(halt_cause(reason, &caller), owner.to_owned());
            let slim = |record| Experiment {
                fault: None,
                events: Vec::new(),
                labels: Default::default(),
                ..record
            };
            let experiments: Vec<_> =
                engine.halt(reason, &caller).await?.into_iter().map(slim).collect();
            let word = format!("{} experiments were live", experiments.len());
            Ok((HaltResponse { experiments }, word))
        };
        self.change("Halt", request, |_| "", act).await
    }

    async fn resume(&self, request: Request<ResumeRequest>) -> Reply<ResumeResponse> {
        let act = async |engine: Arc<NodeEngine>, _, _| {
            let was_halted = engine.resume().await?;
            Ok((
                ResumeResponse { was_halted },
                if was_halted { "resumed" } else { "was not halted" }.to_owned(),
            ))
        };
        self.change("Resume", request, |_| "", act).await
    }

    async fn get_experiment(
        &self,
        request: Request<GetExperimentRequest>,
    ) -> Reply<GetExperimentResponse> {
        let get = async {
            validate::message(request.get_ref())?;
            Ok(GetExperimentResponse {
                experiment: Some(self.engine.get(&request.get_ref().uid).await?),
            })
        };
        self.answer("GetExperiment", get).await
    }

    async fn list_experiments(
        &self,
        request: Request<ListExperimentsRequest>,
    ) -> Reply<ListExperimentsResponse> {
        let list = async {
            request.get_ref().filter.iter().try_for_each(validate::filter)?;
            self.engine.store.list(request.into_inner(), self.engine.live_records()).await
        };
        self.answer("ListExperiments", list).await
    }

    type WatchExperimentsStream =
        Pin<Box<dyn Stream<Item = Result<WatchExperimentsResponse, Status>> + Send>>;

    async fn watch_experiments(
        &self,
        request: Request<WatchExperimentsRequest>,
    ) -> Reply<Self::WatchExperimentsStream> {
        let watch = async {
            let filter = request.into_inner().filter.unwrap_or_default();
            validate::filter(&filter)?;
            let seat = self.watchers.clone().try_acquire_owned().map_err(|_| {
                refusal!(
                    Limit,
                    "{MAX_WATCHERS} watchers are connected, which is the limit; close one"
                )
            })?;
            let (current, changes) = self.engine.subscribe();
            let all = stream::iter(current)
                .map(|record| Ok(Arc::new(record)))
                .chain(BroadcastStream::new(changes));
            let replies = all.filter_map(move |change| {
                let _held_while_streaming = &seat;
                std::future::ready(match change {
                    Ok(record) => filter.matches(&record).then(|| WatchExperimentsResponse {
                        experiment: Some(Arc::unwrap_or_clone(record)),
                        missed: 0,
                    }),
                    Err(BroadcastStreamRecvError::Lagged(missed)) => {
                        Some(WatchExperimentsResponse { experiment: None, missed })
                    }
                })
            });
            Ok(replies.map(Ok).boxed())
        };
        self.answer("WatchExperiments", watch).await
    }

    async fn list_targets(&self, _: Request<ListTargetsRequest>) -> Reply<ListTargetsResponse> {
        let list = async {
            let mut targets = self.engine.world.node.targets().await?;
            targets.pods.iter_mut().for_each(|pod| {
                pod.protected = self.engine.policy.permit_namespace(&pod.namespace).is_err()
            });
            Ok(targets)
        };
        self.answer("ListTargets", list).await
    }

    async fn verify(&self, _: Request<VerifyRequest>) -> Reply<VerifyResponse> {
        self.answer("Verify", self.scan()).await
    }

    async fn check(&self, request: Request<CheckRequest>) -> Reply<CheckResponse> {
        let check = async {
            let (node, policy) = (&self.engine.world.node, &self.engine.policy);
            let mut report = if request.get_ref().skip_probes {
                CheckResponse::default()
            } else {
                node.check().await?
            };
            for support in &mut report.faults {
                if let Err(disabled) = policy.permit_fault(&support.fault, Default::default()) {
                    (support.available, support.reason) = (false, disabled.0);
                }
            }
            let halt = self.engine.halt_reason();
            Ok(CheckResponse {
                version: env!("CARGO_PKG_VERSION").to_owned(),
                halted: halt.is_some(),
                live_experiments: self.engine.live_uids().len().try_into().unwrap_or(u32::MAX),
                node_faults_allowed: policy.allow_node_faults,
                halt_owner: halt
                    .as_ref()
                    .map(|cause| self.engine.store.halt_owner(cause))
                    .unwrap_or_default(),
                halt_reason: halt.unwrap_or_default(),
                max_duration: Some(time::proto_duration(policy.max_duration)),
                ..report
            })
        };
        self.answer("Check", check).await
    }
}
