//! Scans every node, and every cloud in use, for leftovers.

use std::time::Duration;

use faultd_proto::v1::{VerifyRequest, VerifyResponse};
use futures_util::future::join_all;

use crate::api::clipped;
use crate::api::control::Verdict;
use crate::cluster::Node;
use crate::controller::Context;
use crate::controller::agents::CallError;
use crate::controller::outages::{node_mark, scan_clouds};
use crate::selection;

const SCAN_TIMEOUT: Duration = Duration::from_secs(45);

/// A node with a live fault is not clean, though nothing is wrong with it.
fn judge(reply: Result<VerifyResponse, CallError>) -> (&'static str, String) {
    match reply {
        Err(error) => ("unknown", error.message().to_owned()),
        Ok(report) if !report.leftovers.is_empty() => (
            "dirty",
            report
                .leftovers
                .iter()
                .map(|found| format!("{} {}", found.kind, found.description))
                .collect::<Vec<_>>()
                .join("; "),
        ),
        Ok(report) if !report.live_uids.is_empty() => {
            ("dirty", format!("live: {}", report.live_uids.join(", ")))
        }
        Ok(report) if !report.clean => ("unknown", report.unscanned.join("; ")),
        Ok(_) => ("clean", String::new()),
    }
}

pub async fn scan_all(context: &Context) -> anyhow::Result<Vec<Verdict>> {
    let mut nodes: Vec<_> = selection::nodes(&context.cluster)
        .await?
        .into_values()
        .collect();
    nodes.sort_by(|one, other| one.metadata.name.cmp(&other.metadata.name));
    let room = (500_000 / nodes.len().max(1)).min(1000);
    let scan = |Node { metadata }| async move {
        let node = metadata.name.clone();
        let (mut state, mut detail) = judge(
            context
                .agents
                .call(&node, SCAN_TIMEOUT, |mut agent| async move {
                    agent.verify(VerifyRequest {}).await
                })
                .await,
        );
        for (_, mark) in node_mark::marks(&metadata) {
            state = "dirty";
            let outage = format!(
                "{} by {}, until {:.0}",
                mark.fault, mark.experiment, mark.deadline
            );
            detail = format!("{outage}; {detail}")
                .trim_end_matches("; ")
                .to_owned();
        }
        Verdict {
            node,
            state: state.to_owned(),
            detail: clipped(&detail, room),
        }
    };
    let of_nodes = join_all(nodes.into_iter().map(scan));
    let (mut verdicts, of_clouds) = tokio::join!(of_nodes, scan_clouds(context));
    verdicts.extend(of_clouds?);
    Ok(verdicts)
}
