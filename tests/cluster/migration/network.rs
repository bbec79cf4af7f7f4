//! NetworkChaos.

use faultd_tests::{assert_near, eventually, median};
use serde_json::json;

use super::{apply_mesh, during, on_pod};
use crate::cluster::*;
use crate::operator::Operator;
use crate::requests::in_web;

/// A node under load adds to each trip. A delay that is applied once more adds 200 ms.
#[track_caller]
fn assert_trip(what: &str, measured: f64, expected: f64) {
    assert_near(what, measured, expected + 60.0, 70.0);
}

#[test]
fn a_delay_both_ways_among_the_same_pods_is_applied_once_each_way() {
    let _operator = Operator::start();
    let web = json!({"labelSelectors": {"app": "web"}});
    let spec = json!({
        "action": "delay",
        "delay": {"latency": "200ms"},
        "direction": "both",
        "mode": "all",
        "selector": web,
        "target": {"mode": "all", "selector": {"expressionSelectors": [
            {"key": "app", "operator": "In", "values": ["web", "db"]},
        ]}},
        "duration": "10m",
    });
    during("NetworkChaos", spec, || {
        assert_trip(
            "two victims",
            connect_time_in("web-a", &WEB_ADDRESSES[1]),
            400.0,
        );
        assert_trip(
            "a target alone",
            connect_time_in("web-a", &address("db")),
            400.0,
        );
        assert!(!is_delayed(&WEB_ADDRESSES[0]), "a stranger is spared");
    });
}

#[test]
fn a_client_that_seems_to_be_the_node_is_hit_and_a_port_narrows_a_target() {
    let _operator = Operator::start();
    let from_node = || {
        let script = format!("workload time {}:80", address("db"));
        median(&[(); 3].map(|()| on_node(&script).success().trim().parse().unwrap()))
    };
    let delay = json!({"action": "delay", "delay": {"latency": "200ms"}});
    assert_trip(
        "from the node",
        during("NetworkChaos", on_pod("db", delay), from_node),
        200.0,
    );

    let [_, cut, other] = &*WEB_ADDRESSES;
    let targets = [format!("{cut}:80"), format!("{other}/32:81")];
    let partition = json!({"action": "partition", "externalTargets": targets});
    let answers = during("NetworkChaos", on_pod("web-a", partition), || {
        [cut, other].map(|peer| in_web(&format!("time {peer}:80")).contains("timed out"))
    });
    assert_eq!(answers, [true, false]);
}

#[test]
fn a_scheduler_of_the_first_releases_repeats_its_fault() {
    let _operator = Operator::start();
    let fields = json!({
        "action": "loss",
        "loss": {"loss": "100"},
        "duration": "6s",
        "scheduler": {"cron": "@every 15s"},
    });
    apply_mesh("NetworkChaos", "old-style", on_pod("db", fields));
    let db = address("db");
    for _ in 0..2 {
        eventually(40, "it is cut off", || connect_time(&db).is_none());
        eventually(40, "it is back", || connect_time(&db).is_some());
    }
    kubectl("-n shop delete schedule old-style --cascade=foreground --timeout 60s");
}
