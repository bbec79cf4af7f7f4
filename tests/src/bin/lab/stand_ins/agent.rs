//! An agent that keeps records and touches nothing. Its evidence says so.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use faultd_proto::reason::Cause;
use faultd_proto::v1::agent_service_server::AgentService;
use faultd_proto::v1::*;
use faultd_proto::{catalogue, human, time};
use serde_json::json;
use tonic::{Request, Response, Status};

type Reply<T> = Result<Response<T>, Status>;

pub struct Agent {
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

impl Agent {
    pub fn new(pods: Arc<HashMap<String, ResolvedTarget>>) -> Self {
        Self {
            pods,
            records: Mutex::default(),
            halt: Mutex::default(),
        }
    }

    /// With those that have reached their deadline ended.
    pub fn records(&self) -> MutexGuard<'_, BTreeMap<String, Experiment>> {
        let mut records = self.records.lock().expect("no holder panics");
        let now = SystemTime::now();
        for record in records.values_mut() {
            if let Some(deadline) = time::instant(record.deadline).filter(|time| *time <= now) {
                end(record, Outcome::Expired, deadline);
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
impl AgentService for Agent {
    type WatchExperimentsStream = tokio_stream::Empty<Result<WatchExperimentsResponse, Status>>;

    async fn inject(&self, request: Request<InjectRequest>) -> Reply<InjectResponse> {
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
        let experiment = self.record(&request.get_ref().uid);
        Ok(Response::new(GetExperimentResponse { experiment }))
    }

    async fn renew_lease(&self, request: Request<RenewLeaseRequest>) -> Reply<RenewLeaseResponse> {
        let experiment = self.record(&request.get_ref().uid);
        Ok(Response::new(RenewLeaseResponse { experiment }))
    }

    async fn list_experiments(
        &self,
        _: Request<ListExperimentsRequest>,
    ) -> Reply<ListExperimentsResponse> {
        Ok(Response::new(ListExperimentsResponse {
            experiments: self.live(),
            next_page_token: String::new(),
        }))
    }

    async fn halt(&self, request: Request<HaltRequest>) -> Reply<HaltResponse> {
        *self.halt() = Some(request.into_inner().owner);
        for record in self.records().values_mut() {
            end(record, Outcome::Halted, SystemTime::now());
        }
        Ok(Response::new(HaltResponse::default()))
    }

    async fn resume(&self, _: Request<ResumeRequest>) -> Reply<ResumeResponse> {
        let was_halted = self.halt().take().is_some();
        Ok(Response::new(ResumeResponse { was_halted }))
    }

    async fn verify(&self, _: Request<VerifyRequest>) -> Reply<VerifyResponse> {
        Ok(Response::new(VerifyResponse {
            clean: true,
            live_uids: self.live().into_iter().map(|record| record.uid).collect(),
            ..VerifyResponse::default()
        }))
    }

    async fn check(&self, _: Request<CheckRequest>) -> Reply<CheckResponse> {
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
