//! One Experiment over 200 nodes. The Node objects are real; their agents are stand-ins.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use faultd_proto::v1::*;
use faultd_tests::command::{keyed, read, shell};
use faultd_tests::eventually;
use futures_util::future::BoxFuture;
use serde_json::json;
use tonic::codegen::{Service, http};
use tonic::transport::{Certificate, Identity, Server, ServerTlsConfig};

use crate::cluster::*;
use crate::operator::{Operator, scale_chart_operator, secret_folder};

const NODES: usize = 200;

/// Of every 20 agents, one is dead, one takes 2 s to answer, and the others answer at once.
fn pace(node: usize) -> Option<Duration> {
    [None, Some(Duration::from_secs(2))]
        .get(node % 20)
        .copied()
        .unwrap_or(Some(Duration::ZERO))
}

fn ip(node: usize) -> String {
    format!("10.201.0.{}", node + 1)
}

/// Inject, RenewLease and Recover all start with the UID, and all answer with the record.
#[derive(Clone)]
struct StandIn {
    pace: Duration,
    records: Arc<Mutex<HashMap<String, Experiment>>>,
    recovers: bool,
}

impl tonic::server::NamedService for StandIn {
    const NAME: &str = "faultd.v1.AgentService";
}

impl tonic::server::UnaryService<GetExperimentRequest> for StandIn {
    type Response = GetExperimentResponse;
    type Future = BoxFuture<'static, Result<tonic::Response<Self::Response>, tonic::Status>>;

    fn call(&mut self, request: tonic::Request<GetExperimentRequest>) -> Self::Future {
        let this = self.clone();
        Box::pin(async move {
            tokio::time::sleep(this.pace).await;
            let mut records = this.records.lock().unwrap();
            let active = Experiment {
                state: State::Active.into(),
                acted: Acted::Yes.into(),
                lease: Some(Default::default()),
                ..Default::default()
            };
            let record = records.entry(request.into_inner().uid).or_insert(active);
            if this.recovers {
                record.state = State::Ended.into();
                record.outcome = Outcome::Recovered.into();
            }
            Ok(tonic::Response::new(GetExperimentResponse {
                experiment: Some(record.clone()),
            }))
        })
    }
}

impl Service<http::Request<tonic::body::Body>> for StandIn {
    type Response = http::Response<tonic::body::Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Self::Response, Infallible>>;

    fn poll_ready(
        &mut self,
        _: &mut std::task::Context,
    ) -> std::task::Poll<Result<(), Infallible>> {
        Ok(()).into()
    }

    fn call(&mut self, request: http::Request<tonic::body::Body>) -> Self::Future {
        let this = Self {
            recovers: request.uri().path().ends_with("/Recover"),
            ..self.clone()
        };
        Box::pin(async move {
            Ok(tonic::server::Grpc::new(tonic_prost::ProstCodec::default())
                .unary(this, request)
                .await)
        })
    }
}

#[test]
fn one_experiment_fans_out_over_200_nodes_with_slow_and_dead_agents() {
    scale_chart_operator(0);
    shell("ip route replace local 10.201.0.0/24 dev lo");
    let tls = secret_folder("faultd-agent-tls");
    let records = Arc::new(Mutex::new(HashMap::new()));
    let identity = Identity::from_pem(read(tls.join("tls.crt")), read(tls.join("tls.key")));
    let tls = ServerTlsConfig::new()
        .identity(identity)
        .client_ca_root(Certificate::from_pem(read(tls.join("ca.crt"))));
    let serve = |node: usize| {
        let stand_in = StandIn {
            pace: pace(node)?,
            records: records.clone(),
            recovers: false,
        };
        Some(
            Server::builder()
                .tls_config(tls.clone())
                .unwrap()
                .add_service(stand_in)
                .serve(format!("{}:7443", ip(node)).parse().unwrap()),
        )
    };
    let servers: Vec<_> = (0..NODES).filter_map(serve).collect();
    std::thread::spawn(|| {
        tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap()
            .block_on(futures_util::future::join_all(servers))
    });
    // A dead agent takes connections and says nothing, which costs the most.
    let _dead: Vec<_> = (0..NODES)
        .filter(|node| pace(*node).is_none())
        .map(|node| std::net::TcpListener::bind((ip(node), 7443)).unwrap())
        .collect();

    let objects = (0..NODES).flat_map(|node| {
        let name = format!("stand-in-{node}");
        let mut agent = pod_manifest("", json!({}));
        agent["metadata"] = json!({
            "name": name,
            "namespace": "faultd",
            "labels": {"stand-in": "yes"},
        });
        agent["spec"]["nodeName"] = name.clone().into();
        agent["status"] = json!({"podIP": ip(node)});
        [
            json!({
                "apiVersion": "v1",
                "kind": "Node",
                "metadata": {"name": name, "labels": {"stand-in": "yes"}},
            }),
            agent,
        ]
    });
    let (nodes, agents): (Vec<_>, Vec<_>) = objects.partition(|object| object["kind"] == "Node");
    let list = |items: &[serde_json::Value]| {
        json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()
    };
    feed(
        "kubectl create -f -",
        &list(&[nodes, agents.clone()].concat()),
    )
    .success();
    let addresses: Vec<_> = agents
        .iter()
        .map(|agent| {
            json!({
                "apiVersion": "v1",
                "kind": "Pod",
                "metadata": agent["metadata"],
                "status": agent["status"],
            })
        })
        .collect();
    feed(
        "kubectl apply --server-side --subresource status -f -",
        &list(&addresses),
    )
    .success();

    let operator = Operator::spawn(
        "here",
        "",
        "--agent-selector stand-in=yes --allow-node-faults --drill-targets shop=@nodes",
    );
    let spec = json!({
        "selector": {"nodes": {"labels": {"stand-in": "yes"}}},
        "mode": "all",
        "duration": "10m",
        "fault": {"cpu": {"cores": 0.5}},
    });
    let start = Instant::now();
    let hit = || records.lock().unwrap().len();
    apply(&resource("Experiment", "wide", spec));
    eventually(30, "the quick agents are hit", || hit() >= 180);
    let quick = start.elapsed();
    eventually(30, "the slow agents are hit", || hit() == 190);
    let all = start.elapsed();
    kubectl("-n shop annotate experiment wide faultd.io/stop=measured");
    eventually(30, "they are recovered", || {
        records
            .lock()
            .unwrap()
            .values()
            .all(|record| record.state() == State::Ended)
    });
    let status = finishes("experiment/wide", "Aborted", 90);
    let peak = keyed(format!("/proc/{}/status", operator.pid()), "VmHWM") / 1024.0;
    // Past the test harness's capture, so that the figures are always shown.
    let report = format!(
        "200 stand-in agents: 180 quick ones hit in {quick:.1?}, \
         with the 10 slow ones {all:.1?}; finished after {:.0?}; \
         the operator's peak RSS {peak:.0} MiB\n",
        start.elapsed()
    );
    std::io::Write::write_all(&mut std::io::stderr(), report.as_bytes()).unwrap();
    kubectl(
        "-n faultd delete --raw \
         /api/v1/namespaces/faultd/pods?labelSelector=stand-in&gracePeriodSeconds=0",
    );
    kubectl("delete --raw /api/v1/nodes?labelSelector=stand-in");
    assert!(
        status["outcomes"] == json!({"RECOVERED": 190, "UNREACHABLE": 10})
            && start.elapsed().as_secs() >= 45,
        "{:#}",
        status["outcomes"]
    );
}
