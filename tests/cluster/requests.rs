//! The dns, http and reset faults as Experiments, on a pod that the kubelet probes.

use faultd_tests::{pause, text};
use serde_json::{Value, json};

use crate::cluster::*;
use crate::operator::Operator;

fn start(name: &str, pod: &str, fault: Value) {
    let spec = json!({"selector": {"pods": {"names": [pod]}}, "duration": "10m", "fault": fault});
    apply(&resource("Experiment", name, spec));
    is_injected(name);
}

fn delete(name: &str) {
    kubectl(&format!("-n shop delete experiment {name} --timeout 60s"));
}

/// All that the workload prints, be it an error.
fn in_web(arguments: &str) -> String {
    let finished = try_kubectl(&format!("-n shop exec web-a -- /workload {arguments}"));
    finished.stdout + &finished.stderr
}

#[test]
fn an_http_fault_is_felt_through_a_service_and_the_pod_stays_ready() {
    let _operator = Operator::start();
    let mut pod = pod_manifest("cart", json!({"app": "cart"}));
    let probe = json!({"httpGet": {"port": 80}, "periodSeconds": 1, "timeoutSeconds": 5, "failureThreshold": 2});
    pod["spec"]["containers"][0]["livenessProbe"] = probe;
    apply(&service("cart", json!({"app": "cart"})));
    start_pods(&[pod]);
    let call = format!(
        "call {}:80 /",
        text(&get("-n shop service/cart")["spec"]["clusterIP"])
    );

    start(
        "broken-cart",
        "cart",
        json!({"http": {"ports": [80], "status": 503, "body": "no carts"}}),
    );
    assert_eq!(in_web(&call).trim(), "no carts");
    pause(5.0);
    delete("broken-cart");
    assert_eq!(in_web(&call).trim(), "ok");
    assert_eq!(restarts("cart"), 0);
    kubectl("-n shop delete pod/cart service/cart");
}

#[test]
fn a_dns_fault_knows_the_kubelets_suffixes_and_a_reset_takes_a_service_as_its_peer() {
    let _operator = Operator::start();
    start(
        "wrong-db",
        "web-a",
        json!({"dns": {"names": ["db"], "answers": ["192.0.2.1"]}}),
    );
    assert_eq!(in_web("resolve db:80").trim(), "192.0.2.1");
    delete("wrong-db");

    let call = format!(
        "call {}:80 /",
        text(&get("-n shop service/db")["spec"]["clusterIP"])
    );
    let mut spec = delay_on("web-a", "10m");
    spec["fault"] = json!({"reset": {}});
    spec["peers"] = json!([{"service": "db"}]);
    apply(&resource("Experiment", "cut-db", spec.clone()));
    is_injected("cut-db");
    assert!(in_web(&call).contains("Error"));
    assert_eq!(
        in_web(&format!("call {}:80 /", WEB_ADDRESSES[1])).trim(),
        "ok"
    );
    delete("cut-db");
    assert_eq!(in_web(&call).trim(), "ok");

    // With no connection to reset, the drill has proved nothing.
    spec["fault"] = json!({"reset": {"once": true}});
    spec.as_object_mut().unwrap().remove("duration");
    apply(&resource("Experiment", "cut-once", spec));
    is_judged("experiment/cut-once", "Inconclusive", "");
}
