//! Applications that seem to feel the stand-ins' faults, so that checks have something to read.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::Router;
use axum::http::StatusCode;
use axum::routing::{any, get};
use faultd_proto::time;
use faultd_proto::v1::{Experiment, fault};
use faultd_tests::agent_stand_in::StandIn;
use serde_json::json;

const USUAL_LATENCY_MS: u64 = 20;

/// What a fault does to the application of the pod that it is on.
#[derive(Default)]
struct Harm {
    is_down: bool,
    delay: Duration,
}

/// An application is down for one to four seconds longer than its fault, as the UID has it.
fn is_felt(record: &Experiment) -> bool {
    let seed = record.uid.bytes().map(u64::from).sum();
    let lag = Duration::from_millis(fastrand::Rng::with_seed(seed).u64(1000..4000));
    time::instant(record.end_time).is_none_or(|end| SystemTime::now() < end + lag)
}

fn harm_to(app: &str, agents: &[Arc<StandIn>]) -> Harm {
    let mut harm = Harm::default();
    for agent in agents {
        for record in agent.records().values().filter(|record| is_felt(record)) {
            let target = record.resolved_target.as_ref();
            let kind = record.fault.as_ref().and_then(|fault| fault.kind.as_ref());
            match kind.filter(|_| target.is_some_and(|target| target.pod.starts_with(app))) {
                Some(fault::Kind::Network(network)) if network.partition => harm.is_down = true,
                Some(fault::Kind::Network(network)) if record.end_time.is_none() => {
                    harm.delay = harm.delay.max(time::duration(network.delay));
                }
                Some(fault::Kind::Dns(_)) => harm.is_down = true,
                _ => {}
            }
        }
    }
    harm
}

/// It has a health check, Prometheus's query endpoint with its latency, and takes any other call.
pub fn application(app: &'static str, agents: Vec<Arc<StandIn>>) -> Router {
    let harm = move || harm_to(app, &agents);
    let latency = |harm: &Harm| {
        let failover = if harm.is_down { 150 } else { 0 };
        let noise = fastrand::u64(..USUAL_LATENCY_MS / 2);
        harm.delay + Duration::from_millis(USUAL_LATENCY_MS + failover + noise)
    };
    let own = harm.clone();
    let health = move || async move {
        let harm = own();
        tokio::time::sleep(latency(&harm)).await;
        if harm.is_down {
            StatusCode::SERVICE_UNAVAILABLE
        } else {
            StatusCode::OK
        }
    };
    let query = move || async move {
        let value = latency(&harm()).as_millis().to_string();
        json!({"status": "success", "data": {"resultType": "scalar", "result": [0, value]}})
            .to_string()
    };
    Router::new()
        .route("/healthz", get(health))
        .route("/api/v1/query", any(query))
        .fallback(|| async { StatusCode::OK })
}
