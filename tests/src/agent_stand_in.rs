//! An agent that keeps records and touches nothing. Its evidence says so.

use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use faultd_proto::reason::Cause;
use faultd_proto::v1::agent_service_server::{AgentService, AgentServiceServer};
use faultd_proto::v1::*;
use faultd_proto::{catalogue, human, time};
use serde_json::json;
use tokio::task::JoinSet;
use tonic::transport::{Certificate, Identity, Server, ServerTlsConfig};
use tonic::{Request, Response, Status};

use crate::command::read;

type Reply<T> = Result<Response<T>, Status>;

#[derive(Default)]
pub struct StandIn {
    /// How long each answer takes.
    pace: Duration,
    pods: Arc<HashMap<String, ResolvedTarget>>,
    records: Mutex<BTreeMap<String, Experiment>>,
    /// Its owner.
    halt: Mutex<Option<String>>,
}

fn end(record: &mut Experiment, outcome: Outcome, time: SystemTime) {
    if record.state() != State::Ended {
        record.set_state(State::Ended);
        record.set_outcome(outcome);
        record.end_time = Some(time.into());
    }
}

fn start_lease(record: &mut Experiment) {
    let from_now = |lease| SystemTime::now() + time::duration(Some(lease));
    record.lease_expire_time = record.lease.map(|lease| from_now(lease).into());
}

/// Serves on a thread of its own, for as long as the process lives.
pub fn serve_all(certificates: &Path, agents: Vec<(Arc<StandIn>, SocketAddr)>) {
    let servers: Vec<_> = agents
        .into_iter()
        .map(|(agent, address)| agent.serve(certificates.to_owned(), address))
        .collect();
    std::thread::spawn(|| {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.enable_all().build().expect("a runtime");
        runtime.block_on(async { JoinSet::from_iter(servers).join_all().await });
    });
}

/// Of every 20 agents, one is dead, one takes 2 s to answer, and the others answer at once.
pub fn troubled_pace(node: usize) -> Option<Duration> {
    match node % 20 {
        0 => None,
        1 => Some(Duration::from_secs(2)),
        _ => Some(Duration::ZERO),
    }
}

impl StandIn {
    /// `pods` has, by its UID, each pod that a record is to name.
    pub fn new(pods: Arc<HashMap<String, ResolvedTarget>>) -> Self {
        Self {
            pods,
            ..Self::default()
        }
    }

    pub fn with_pace(pace: Duration) -> Self {
        Self {
            pace,
            ..Self::default()
        }
    }

    /// `certificates` is a folder with `tls.crt`, `tls.key` and `ca.crt`.
    async fn serve(self: Arc<Self>, certificates: PathBuf, address: SocketAddr) {
        let file = |name| read(certificates.join(name));
        let tls = ServerTlsConfig::new()
            .identity(Identity::from_pem(file("tls.crt"), file("tls.key")))
            .client_ca_root(Certificate::from_pem(file("ca.crt")));
        Server::builder()
            .tls_config(tls)
            .expect("the certificate is valid")
            .add_service(AgentServiceServer::from_arc(self))
            .serve(address)
            .await
            .expect("the agent's port is free");
    }

    async fn take_time(&self) {
        if !self.pace.is_zero() {
            tokio::time::sleep(self.pace).await;
        }
    }

    /// With those that have reached their deadline, or lost their lease, ended.
    pub fn records(&self) -> MutexGuard<'_, BTreeMap<String, Experiment>> {
        let mut records = self.records.lock().expect("no holder panics");
        let now = SystemTime::now();
        let passed = |limit| time::instant(limit).filter(|time| *time <= now);
        for record in records.values_mut() {
            if let Some(deadline) = passed(record.deadline) {
                end(record, Outcome::Expired, deadline);
            } else if let Some(lapse) = passed(record.lease_expire_time) {
                end(record, Outcome::LeaseLost, lapse);
            }
        }
        records
    }

    fn halt(&self) -> MutexGuard<'_, Option<String>> {
        self.halt.lock().expect("no holder panics")
    }

    fn live(&self) -> Vec<Experiment> {
        let records = self.records();
        let live = records
            .values()
            .filter(|record| record.state() != State::Ended);
        live.cloned().collect()
    }

    fn record(&self, uid: &str) -> Option<Experiment> {
        self.records().get(uid).cloned()
    }

    fn start(&self, request: InjectRequest, caller: &str) -> Experiment {
        let now = SystemTime::now();
        let pod = match request.target.and_then(|target| target.kind) {
            Some(target::Kind::Pod(pod)) => pod,
            _ => String::new(),
        };
        let is_named =
            |known: &&ResolvedTarget| format!("{}/{}", known.namespace, known.pod) == pod;
        let target = self
            .pods
            .get(&pod)
            .or_else(|| self.pods.values().find(is_named));
        let settings = request
            .fault
            .as_ref()
            .map(human::describe)
            .unwrap_or_default();
        let touched = NetworkEvidence {
            matched_packets: 1,
            ..NetworkEvidence::default()
        };
        let mut record = Experiment {
            uid: request.uid.clone(),
            state: State::Active.into(),
            acted: Acted::Yes.into(),
            fault: request.fault,
            resolved_target: target.cloned(),
            evidence: Some(Evidence {
                summary: format!("a stand-in only pretended: {settings}"),
                kind: Some(evidence::Kind::Network(touched)),
            }),
            create_time: Some(now.into()),
            deadline: request
                .duration
                .map(|span| (now + time::duration(Some(span))).into()),
            lease: request.lease,
            labels: request.labels,
            caller: caller.into(),
            ..Experiment::default()
        };
        start_lease(&mut record);
        if record.deadline.is_none() {
            end(&mut record, Outcome::Completed, now);
        }
        self.records().entry(request.uid).or_insert(record).clone()
    }

    pub fn inject_by_hand(&self, pod: &str) {
        let request = json!({"uid": "stand-in-1", "pod": pod, "memory": {"size": "512Mi"}});
        let request = InjectRequest {
            duration: Some(time::proto_duration(Duration::from_hours(2))),
            ..human::parse(&request).expect("a request")
        };
        self.start(request, "unix:uid=0");
    }
}

#[tonic::async_trait]
impl AgentService for StandIn {
    type WatchExperimentsStream = tokio_stream::Empty<Result<WatchExperimentsResponse, Status>>;

    async fn inject(&self, request: Request<InjectRequest>) -> Reply<InjectResponse> {
        self.take_time().await;
        if self.halt().is_some() {
            let cause = Cause::new(Reason::Halted, Detail::Unspecified);
            return Err(cause.status("the stand-in is halted".into()));
        }
        Ok(Response::new(InjectResponse {
            experiment: Some(self.start(request.into_inner(), "tls:faultd-operator")),
            already_known: false,
        }))
    }

    async fn recover(&self, request: Request<RecoverRequest>) -> Reply<RecoverResponse> {
        self.take_time().await;
        let mut records = self.records();
        let record = records.entry(request.into_inner().uid).or_default();
        let outcome = match record.state() {
            State::Unspecified => Outcome::Cancelled,
            _ => Outcome::Recovered,
        };
        end(record, outcome, SystemTime::now());
        let experiment = Some(record.clone());
        Ok(Response::new(RecoverResponse { experiment }))
    }

    async fn get_experiment(
        &self,
        request: Request<GetExperimentRequest>,
    ) -> Reply<GetExperimentResponse> {
        self.take_time().await;
        let experiment = self.record(&request.get_ref().uid);
        Ok(Response::new(GetExperimentResponse { experiment }))
    }

    async fn renew_lease(&self, request: Request<RenewLeaseRequest>) -> Reply<RenewLeaseResponse> {
        self.take_time().await;
        let mut records = self.records();
        let experiment = records.get_mut(&request.get_ref().uid).map(|record| {
            start_lease(record);
            record.clone()
        });
        Ok(Response::new(RenewLeaseResponse { experiment }))
    }

    async fn list_experiments(
        &self,
        _: Request<ListExperimentsRequest>,
    ) -> Reply<ListExperimentsResponse> {
        self.take_time().await;
        Ok(Response::new(ListExperimentsResponse {
            experiments: self.live(),
            next_page_token: String::new(),
        }))
    }

    async fn halt(&self, request: Request<HaltRequest>) -> Reply<HaltResponse> {
        self.take_time().await;
        *self.halt() = Some(request.into_inner().owner);
        let mut experiments = Vec::new();
        for record in self.records().values_mut() {
            if record.state() != State::Ended {
                end(record, Outcome::Halted, SystemTime::now());
                experiments.push(record.clone());
            }
        }
        Ok(Response::new(HaltResponse { experiments }))
    }

    async fn resume(&self, _: Request<ResumeRequest>) -> Reply<ResumeResponse> {
        self.take_time().await;
        let was_halted = self.halt().take().is_some();
        Ok(Response::new(ResumeResponse { was_halted }))
    }

    async fn verify(&self, _: Request<VerifyRequest>) -> Reply<VerifyResponse> {
        self.take_time().await;
        Ok(Response::new(VerifyResponse {
            clean: true,
            live_uids: self.live().into_iter().map(|record| record.uid).collect(),
            ..VerifyResponse::default()
        }))
    }

    async fn check(&self, _: Request<CheckRequest>) -> Reply<CheckResponse> {
        self.take_time().await;
        let support = |kind: &catalogue::FaultKind| FaultSupport {
            fault: kind.name.clone(),
            available: kind.name != "systemd-stop",
            reason: "a stand-in has no systemd".into(),
            limits: Vec::new(),
        };
        let owner = self.halt().clone();
        Ok(Response::new(CheckResponse {
            faults: catalogue::kinds().iter().map(support).collect(),
            version: "stand-in".into(),
            kernel: "none".into(),
            cgroup: "none".into(),
            runtime: "no runtime".into(),
            halted: owner.is_some(),
            halt_owner: owner.unwrap_or_default(),
            live_experiments: self.live().len().try_into().unwrap_or(u32::MAX),
            ..CheckResponse::default()
        }))
    }

    async fn watch_experiments(
        &self,
        _: Request<WatchExperimentsRequest>,
    ) -> Reply<Self::WatchExperimentsStream> {
        Err(Status::unimplemented("the operator does not watch"))
    }

    async fn list_targets(&self, _: Request<ListTargetsRequest>) -> Reply<ListTargetsResponse> {
        Err(Status::unimplemented("the operator does not list targets"))
    }
}
