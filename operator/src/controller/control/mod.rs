//! The Control controller: halts and resumes every agent, and scans every node.

mod capabilities;
mod survey;
mod switch;
mod verify;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use faultd_proto::v1::{CheckRequest, CheckResponse, HaltRequest, ResumeRequest};
use futures_util::future::join_all;
use tokio::sync::Mutex;

use self::survey::Survey;
pub use self::switch::reconcile_namespace;
use super::agents::CallError;
use super::{Again, Context};
use crate::api::control::{CHECK, MAX_LISTED, NodeGroup, Spec, Status, Verdict};
use crate::api::{Resource, now, parse};
use crate::cluster::{CONTROL, Meta};

/// The owner of the cluster's halts.
const OWNER: &str = "faultd-operator";

/// How the reason of the cluster's halts starts.
const MARK: &str = "cluster halt";

const CALL_TIMEOUT: Duration = Duration::from_secs(5);
const BUSY_POLL: Duration = Duration::from_secs(1);

/// What is kept from one pass to the next.
#[derive(Default)]
pub struct Memory {
    /// The agents that have confirmed the latest resume and need not be asked again: the pod's UID
    /// by its node.
    resumed: Mutex<HashMap<String, String>>,
    check: Survey<Vec<NodeGroup>>,
    verify: Survey<Vec<Verdict>>,
}

pub async fn reconcile(context: Arc<Context>, named: Meta) -> Again {
    let found = context
        .cluster
        .get::<Resource<Status>>(CONTROL, "", &named.name);
    let Some(stored) = found.await? else {
        context.metrics.halted.set(0);
        return Ok(None);
    };
    let meta = &stored.metadata;
    let spec: Spec = parse(&stored.spec)?;
    let halted = spec.halted == Some(true);
    context.metrics.halted.set(halted.into());

    let mut status = stored.status.clone();
    align_all(&context, &spec, &mut status).await;
    let has_moved = switch::observe(&context, CONTROL, meta, &spec, &mut status).await?;
    let check = meta.annotations.get(CHECK).cloned();
    let check = check.unwrap_or_else(|| status.checked.clone());
    poll_surveys(&context, &check, &spec.verify, &mut status).await;
    let is_scanning = status.verified != spec.verify;
    // The plugin of 0.1.0 takes `nodes` as its answer once its generation is observed. So that
    // waits for the scan, unless a halt must be confirmed, and then no old answer may be there.
    if is_scanning && has_moved {
        status.nodes.clear();
    }
    if !is_scanning || has_moved {
        status.observed_generation = meta.generation;
    }
    switch::save(&context, CONTROL, &stored, &status).await?;
    // The passes go on, for agents that join or come back later.
    let is_settled = status.stopping.is_empty() && status.unconfirmed.is_empty();
    Ok(Some(match (halted, is_settled) {
        _ if is_scanning || status.checked != check => BUSY_POLL / 2,
        (true, false) => BUSY_POLL,
        (true, true) | (false, false) => 5 * BUSY_POLL,
        (false, true) => 60 * BUSY_POLL,
    }))
}

/// Starts what these tokens ask for, or takes its answer.
async fn poll_surveys(context: &Arc<Context>, check: &str, verify: &str, status: &mut Status) {
    if status.checked != check {
        let own = context.clone();
        let work = async move { capabilities::gather(&own).await };
        if let Some(groups) = context.control.check.poll(check, work).await {
            status.capabilities = groups;
            status.checked = check.to_owned();
            status.checked_time = Some(now());
        }
    }
    if status.verified != verify {
        let own = context.clone();
        let work = async move { verify::scan_all(&own).await };
        if let Some(nodes) = context.control.verify.poll(verify, work).await {
            status.nodes = nodes;
            status.verified = verify.to_owned();
            status.verified_time = Some(now());
        }
    }
}

async fn align_all(context: &Context, spec: &Spec, status: &mut Status) {
    let agents = context.agents.all();
    let mut resumed = context.control.resumed.lock().await;
    resumed.retain(|node, pod| spec.halted != Some(true) && agents.get(node) == Some(pod));
    let asked: Vec<_> = agents
        .iter()
        .filter(|(node, _)| !resumed.contains_key(*node))
        .collect();
    let replies = join_all(asked.iter().map(|(node, _)| align(context, node, spec))).await;
    status.agents = agents.len();
    status.confirmed.clear();
    status.unconfirmed.clear();
    for ((node, pod), reply) in asked.into_iter().zip(replies) {
        match reply {
            Ok(true) if spec.halted == Some(false) => {
                resumed.insert(node.clone(), pod.clone());
            }
            Ok(true) if spec.halted == Some(true) => status.confirmed.push(node.clone()),
            Ok(true) => {}
            _ => status.unconfirmed.push(node.clone()),
        }
    }
    status.confirmed.sort();
    status.unconfirmed.sort();
    status.unconfirmed.truncate(MAX_LISTED);
}

/// Brings one agent into line with the spec. Returns false while a halted one still has a fault.
async fn align(context: &Context, node: &str, spec: &Spec) -> Result<bool, CallError> {
    let Some(halted) = spec.halted else {
        return Ok(true);
    };
    let now = context
        .agents
        .call(node, CALL_TIMEOUT, |mut agent| async move {
            agent.check(CheckRequest { skip_probes: true }).await
        })
        .await?;
    if halted && !now.halted {
        let reason = format!("{MARK} {}", spec.reason);
        context
            .agents
            .call(node, CALL_TIMEOUT, |mut agent| async move {
                agent
                    .halt(HaltRequest {
                        reason,
                        owner: OWNER.into(),
                    })
                    .await
            })
            .await?;
    } else if !halted && is_the_clusters(&now) {
        context
            .agents
            .call(node, CALL_TIMEOUT, |mut agent| async move {
                agent.resume(ResumeRequest {}).await
            })
            .await?;
    }
    Ok(!halted || now.live_experiments == 0)
}

/// Whether an agent's halt is the cluster's, and not someone's own.
fn is_the_clusters(agent: &CheckResponse) -> bool {
    if !agent.halt_owner.is_empty() {
        return agent.halt_owner == OWNER;
    }
    // Release 0.1.0 stored no owner, and its halts must still be lifted after an upgrade.
    let reason = &agent.halt_reason;
    reason.starts_with("halted by tls:") && reason.contains(&format!(": {MARK}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_persons_halt_is_not_the_clusters_whatever_it_says() {
        for (owner, reason, expected) in [
            (OWNER, "halted by tls:faultd-operator: cluster halt", true),
            (
                "faultctl",
                "halted by tls:faultd-admin: cluster halt for INC-42",
                false,
            ),
            (
                "",
                "halted by unix:uid=0,pid=7: cluster halt for INC-42",
                false,
            ),
            (
                "",
                "halted by tls:faultd-operator: cluster halt drill",
                true,
            ),
        ] {
            let agent = CheckResponse {
                halt_owner: owner.into(),
                halt_reason: reason.into(),
                ..Default::default()
            };
            assert_eq!(is_the_clusters(&agent), expected, "{reason}");
        }
    }
}
