//! `faultd.v1.AgentService`.

use std::pin::Pin;
use std::sync::Arc;

use faultd_proto::v1::agent_service_server::AgentService;
use faultd_proto::v1::*;
use faultd_proto::{human, validate};
use futures_util::{Stream, StreamExt, stream};
use tokio::sync::Semaphore;
use tokio_stream::wrappers::BroadcastStream;
use tokio_stream::wrappers::errors::BroadcastStreamRecvError;
use tonic::{Request, Response, Status};

use super::access::Caller;
use super::survey::{self, Serial};
use crate::Refusal;
use crate::engine::{Sender, halt_cause};
use crate::log;
use crate::metrics::Requests;
use crate::node::NodeEngine;
use crate::refusal::{Detailed, refusal};

const MAX_WATCHERS: usize = 128;

type Reply<T> = Result<Response<T>, Status>;

pub struct Service {
    engine: Arc<NodeEngine>,
    requests: Requests,
    watchers: Arc<Semaphore>,
    verifying: Serial,
    listing: Serial,
    probing: Serial,
}

impl Service {
    pub fn new(engine: Arc<NodeEngine>, requests: Requests) -> Self {
        Self {
            engine,
            requests,
            watchers: Arc::new(Semaphore::new(MAX_WATCHERS)),
            verifying: Serial::default(),
            listing: Serial::default(),
            probing: Serial::default(),
        }
    }

    async fn answer<T>(
        &self,
        method: &'static str,
        result: impl Future<Output = Result<T, Detailed>>,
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
        act: impl FnOnce(Arc<NodeEngine>, In, Sender) -> Acting,
    ) -> Reply<Out>
    where
        In: prost::Name,
        Out: Send + 'static,
        Acting: Future<Output = Result<(Out, String), Detailed>> + Send + 'static,
    {
        let caller = Caller::of(&request);
        let request = request.into_inner();
        let uid = uid(&request).to_owned();
        let asked = human::describe(&request);
        let acting = act(self.engine.clone(), request, caller.sender.clone());
        let task = tokio::spawn(async move {
            let result = match caller.permit(method) {
                Ok(()) => acting.await,
                Err(refusal) => Err(refusal.into()),
            };
            let word = match &result {
                Ok((_, word)) => word.clone(),
                Err(refusal) => format!("refused: {refusal}"),
            };
            log::audit(method, &caller.sender.name, &uid, &asked, &word);
            result.map(|(reply, _)| reply)
        });
        self.answer(method, async {
            task.await.map_err(|_| Refusal::shutting_down())?
        })
        .await
    }
}

#[tonic::async_trait]
impl AgentService for Service {
    async fn inject(&self, request: Request<InjectRequest>) -> Reply<InjectResponse> {
        let act = async |engine: Arc<NodeEngine>, request, sender| {
            let reply = engine.inject_from(request, sender).await?;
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
        self.change("Inject", request, |request| &request.uid, act)
            .await
    }

    async fn recover(&self, request: Request<RecoverRequest>) -> Reply<RecoverResponse> {
        let act = async |engine: Arc<NodeEngine>, request: RecoverRequest, sender: Sender| {
            validate::message(&request)?;
            let record = engine
                .recover(&request.uid, request.allow_missing, &sender.name)
                .await?;
            let word = record.standing().to_owned();
            Ok((
                RecoverResponse {
                    experiment: Some(record),
                },
                word,
            ))
        };
        self.change("Recover", request, |request| &request.uid, act)
            .await
    }

    async fn renew_lease(&self, request: Request<RenewLeaseRequest>) -> Reply<RenewLeaseResponse> {
        let act = async |engine: Arc<NodeEngine>, request: RenewLeaseRequest, _| {
            validate::message(&request)?;
            let record = engine.renew_lease(&request.uid).await?;
            let word = record.standing().to_owned();
            Ok((
                RenewLeaseResponse {
                    experiment: Some(record),
                },
                word,
            ))
        };
        self.change("RenewLease", request, |request| &request.uid, act)
            .await
    }

    async fn halt(&self, request: Request<HaltRequest>) -> Reply<HaltResponse> {
        let act = async |engine: Arc<NodeEngine>, request: HaltRequest, sender: Sender| {
            // The stop button is never refused, so a long reason is cut.
            let reason = &request.reason[..request.reason.floor_char_boundary(256)];
            let owner = &request.owner[..request.owner.floor_char_boundary(256)];
            engine
                .store
                .set_halt_owner(halt_cause(reason, &sender.name), owner.to_owned());
            let slim = |record| Experiment {
                fault: None,
                events: Vec::new(),
                labels: Default::default(),
                ..record
            };
            let experiments: Vec<_> = engine
                .halt(reason, &sender.name)
                .await?
                .into_iter()
                .map(slim)
                .collect();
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
                if was_halted {
                    "resumed"
                } else {
                    "was not halted"
                }
                .to_owned(),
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
            request
                .get_ref()
                .filter
                .iter()
                .try_for_each(validate::filter)?;
            Ok(self
                .engine
                .store
                .list(request.into_inner(), self.engine.live_records())
                .await?)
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
                        Some(WatchExperimentsResponse {
                            experiment: None,
                            missed,
                        })
                    }
                })
            });
            Ok(replies.map(Ok).boxed())
        };
        self.answer("WatchExperiments", watch).await
    }

    async fn list_targets(&self, _: Request<ListTargetsRequest>) -> Reply<ListTargetsResponse> {
        let list = async {
            Ok(self
                .listing
                .run(survey::targets(self.engine.clone()))
                .await?)
        };
        self.answer("ListTargets", list).await
    }

    async fn verify(&self, _: Request<VerifyRequest>) -> Reply<VerifyResponse> {
        let verify = async {
            Ok(self
                .verifying
                .run(survey::verify(self.engine.clone()))
                .await?)
        };
        self.answer("Verify", verify).await
    }

    async fn check(&self, request: Request<CheckRequest>) -> Reply<CheckResponse> {
        let check = async {
            let probed = if request.get_ref().skip_probes {
                CheckResponse::default()
            } else {
                self.probing.run(survey::probe(self.engine.clone())).await?
            };
            Ok(survey::with_status(&self.engine, probed))
        };
        self.answer("Check", check).await
    }
}
