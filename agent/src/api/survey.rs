//! The calls that look the whole node over. Each can hang on a dead mount or runtime.

use std::sync::Arc;

use faultd_proto::time;
use faultd_proto::v1::{CheckResponse, ListTargetsResponse, VerifyResponse};
use tokio::sync::Mutex;

use crate::Refusal;
use crate::node::NodeEngine;

/// Scans after the first, while experiments keep starting and ending.
const MAX_RESCANS: usize = 3;

/// Runs one piece of work at a time, to its end though its caller may hang up. So callers who give
/// up and try again cannot use up the threads that undos need.
#[derive(Default)]
pub struct Serial(Arc<Mutex<()>>);

impl Serial {
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T, Refusal>> + Send + 'static,
    ) -> Result<T, Refusal> {
        let turn = self.0.clone().lock_owned().await;
        let task = tokio::spawn(async move {
            let _turn = turn;
            work.await
        });
        task.await.map_err(|_| Refusal::shutting_down())?
    }
}

/// A trace counts only if it outlasts the experiments that began or ended during the scan.
pub async fn verify(engine: Arc<NodeEngine>) -> Result<VerifyResponse, Refusal> {
    let mut report = engine.world.leftovers(engine.live_uids()).await?;
    for _ in 0..MAX_RESCANS {
        if report.leftovers.is_empty() {
            break;
        }
        let again = engine.world.leftovers(engine.live_uids()).await?;
        report
            .leftovers
            .retain(|leftover| again.leftovers.contains(leftover));
        report = VerifyResponse {
            clean: report.leftovers.is_empty() && again.unscanned.is_empty(),
            leftovers: report.leftovers,
            ..again
        };
        if engine.live_uids() == report.live_uids {
            break;
        }
    }
    Ok(report)
}

pub async fn targets(engine: Arc<NodeEngine>) -> Result<ListTargetsResponse, Refusal> {
    let mut targets = engine.world.node.targets().await?;
    for pod in &mut targets.pods {
        pod.protected = engine.policy.permit_namespace(&pod.namespace).is_err();
    }
    Ok(targets)
}

pub async fn probe(engine: Arc<NodeEngine>) -> Result<CheckResponse, Refusal> {
    let mut report = engine.world.node.check().await?;
    for support in &mut report.faults {
        if let Err(disabled) = engine
            .policy
            .permit_fault(&support.fault, Default::default())
        {
            support.available = false;
            support.reason = disabled.0;
            support.limits.clear();
        }
    }
    Ok(report)
}

/// Adds what the agent knows of itself.
pub fn with_status(engine: &NodeEngine, probed: CheckResponse) -> CheckResponse {
    let halt = engine.halt_reason();
    CheckResponse {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        halted: halt.is_some(),
        live_experiments: engine.live_uids().len().try_into().unwrap_or(u32::MAX),
        node_faults_allowed: engine.policy.allow_node_faults,
        halt_owner: halt
            .as_ref()
            .map(|cause| engine.store.halt_owner(cause))
            .unwrap_or_default(),
        halt_reason: halt.unwrap_or_default(),
        max_duration: Some(time::proto_duration(engine.policy.max_duration)),
        ..probed
    }
}
