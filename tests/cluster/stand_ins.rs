//! Nodes whose objects are real, and whose agents are stand-ins here that answer at a chosen pace.

use std::net::{SocketAddr, TcpListener};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use faultd_tests::agent_stand_in::{StandIn, serve_all};
use faultd_tests::command::shell;
use serde_json::json;

use crate::cluster::*;
use crate::operator::secret_folder;

fn address(node: usize) -> SocketAddr {
    let address = format!("10.201.0.{}:7443", node + 1);
    address.parse().unwrap()
}

/// Their nodes and pods have the label `stand-in=yes`. One with no pace is dead, for as long as its
/// listener is kept. The others serve for good, so each test takes numbers of its own.
pub fn start(
    nodes: Range<usize>,
    pace: fn(usize) -> Option<Duration>,
) -> (Vec<Arc<StandIn>>, Vec<TcpListener>) {
    shell("ip route replace local 10.201.0.0/24 dev lo");
    let mut live = Vec::new();
    let mut dead = Vec::new();
    for node in nodes.clone() {
        match pace(node) {
            Some(pace) => live.push((Arc::new(StandIn::with_pace(pace)), address(node))),
            // A dead agent takes connections and says nothing, which costs the most.
            None => dead.push(TcpListener::bind(address(node)).unwrap()),
        }
    }
    serve_all(&secret_folder("faultd-agent-tls"), live.clone());

    let objects = nodes.clone().flat_map(|node| {
        let name = format!("stand-in-{node}");
        let mut agent = pod_manifest("", json!({}));
        agent["metadata"] = json!({
            "name": name,
            "namespace": "faultd",
            "labels": {"stand-in": "yes"},
        });
        agent["spec"]["nodeName"] = name.clone().into();
        agent["status"] = json!({"podIP": address(node).ip()});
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

    (live.into_iter().map(|(agent, _)| agent).collect(), dead)
}
