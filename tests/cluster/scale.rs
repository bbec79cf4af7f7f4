//! One Experiment over 200 nodes. The Node objects are real; their agents are stand-ins.

use std::time::Instant;

use faultd_proto::v1::*;
use faultd_tests::agent_stand_in::troubled_pace;
use faultd_tests::eventually;
use serde_json::json;

use crate::cluster::*;
use crate::operator::{Operator, scale_chart_operator};
use crate::stand_ins;

const NODES: usize = 200;

#[test]
fn one_experiment_fans_out_over_200_nodes_with_slow_and_dead_agents() {
    scale_chart_operator(0);
    let (agents, _dead) = stand_ins::start(0..NODES, troubled_pace);
    let _operator = Operator::spawn(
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
    let count = |state: State| {
        let is_in_state = |record: &Experiment| record.state() == state;
        let matching = agents
            .iter()
            .filter(|agent| agent.records().values().any(is_in_state));
        matching.count()
    };
    apply(&resource("Experiment", "wide", spec));
    eventually(30, "the live agents are hit", || {
        count(State::Active) == 190
    });
    kubectl("-n shop annotate experiment wide faultd.io/stop=measured");
    eventually(30, "they are recovered", || count(State::Ended) == 190);
    let status = finishes("experiment/wide", "Aborted", 90);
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
