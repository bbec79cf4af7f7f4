//! The faults on requests and on calls, as Experiments.

use std::time::SystemTime;

use faultd_tests::command::{finish, words};
use faultd_tests::pod::IMAGE;
use faultd_tests::programs::java_command;
use faultd_tests::{assert_near, number, pause, text};
use serde_json::{Value, json};

use crate::cluster::*;
use crate::operator::Operator;

pub fn start(name: &str, pod: &str, fault: Value) {
    let spec = json!({"selector": {"pods": {"names": [pod]}}, "duration": "10m", "fault": fault});
    apply(&resource("Experiment", name, spec));
    is_injected(name);
}

pub fn delete(name: &str) {
    kubectl(&format!("-n shop delete experiment {name} --timeout 60s"));
}

/// All that the workload prints, be it an error.
pub fn in_web(arguments: &str) -> String {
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

#[test]
fn a_program_that_kubectl_starts_feels_the_faults_on_calls() {
    let _operator = Operator::start();
    let true_time = || SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64();
    start("late", "web-a", json!({"clock": {"offset": "-1h"}}));
    let shifted = number(&in_web("date").trim().into());
    assert_near("the shift", shifted - true_time(), -3600.0, 60.0);
    delete("late");

    for (fault, answer) in [
        (
            json!({"io": {"path": "/", "operations": ["write"], "error": "ENOSPC"}}),
            "No space left",
        ),
        (
            json!({"syscall": {"calls": ["fsync"], "error": 122, "count": 1}}),
            "quota exceeded",
        ),
    ] {
        start("bad-disk", "web-a", fault);
        let said = in_web("obey write /dev/shm/file 1");
        assert!(said.contains(answer), "{said}");
        delete("bad-disk");
    }

    let fault = json!({"native": {"function": "workload::true_answer", "return": -1}});
    let spec =
        json!({"selector": {"pods": {"names": ["web-a"]}}, "duration": "30s", "fault": fault});
    apply(&resource("Experiment", "wrong", spec));
    is_injected("wrong");
    assert_eq!(in_web("obey answer").trim(), "-1");
    let status = is_judged("experiment/wrong", "Passed", "");
    assert!(status.to_string().contains("1 faulted"), "{status:#}");
}

pub fn start_java() {
    let paths = ["/usr", "/lib", "/lib64", "/etc", "/job"];
    let volume = |path: &str| json!({"name": path[1..], "hostPath": {"path": path}});
    let mount = |path: &str| json!({"name": path[1..], "mountPath": path, "readOnly": true});
    let mut pod = pod_manifest("java", json!({"app": "java"}));
    pod["spec"]["volumes"] = paths.map(volume).into();
    pod["spec"]["containers"][0] = json!({
        "name": "app",
        "image": IMAGE,
        "command": java_command("lab.Probe 9000"),
        "volumeMounts": paths.map(mount),
        "securityContext": {"runAsUser": 1000, "readOnlyRootFilesystem": true},
        "readinessProbe": {"tcpSocket": {"port": 9000}, "periodSeconds": 2},
    });
    start_pods(&[pod]);
}

/// The JVM's answer.
pub fn ask(order: &str) -> String {
    let script = format!("exec 3<>/dev/tcp/127.0.0.1/9000; echo {order} >&3; /usr/bin/cat <&3");
    let mut exec = words("kubectl -n shop exec java -- /usr/bin/bash -c");
    finish(exec.arg(script)).success()
}

#[test]
fn a_locked_down_jvm_feels_each_fault_as_an_experiment() {
    let _operator = Operator::start();
    start_java();
    assert_eq!(ask("lab.Shop total 1"), "10");

    let call =
        json!({"library": "http", "match": {"path": "/pay"}, "throw": "java.io.IOException"});
    assert_eq!(ask("lab.Services fetch /pay"), "200");
    start("no-payments", "java", json!({"jvmCall": call}));
    assert!(ask("lab.Services fetch /pay").contains("injected by faultd"));
    delete("no-payments");

    start("full-heap", "java", json!({"jvmPressure": {"heap": "50%"}}));
    assert!(number(&ask("lab.Vitals heap").into()) > 25e6);
    delete("full-heap");

    let fault =
        json!({"jvmMethod": {"class": "lab.Cart", "method": "total", "return": -1, "count": 1}});
    let spec =
        json!({"selector": {"pods": {"names": ["java"]}}, "duration": "30s", "fault": fault});
    apply(&resource("Experiment", "wrong-total", spec));
    is_injected("wrong-total");
    assert_eq!(
        [ask("lab.Shop total 1"), ask("lab.Shop total 1")],
        ["-1", "10"]
    );
    let status = is_judged("experiment/wrong-total", "Passed", "");
    assert!(status.to_string().contains("1 faulted"), "{status:#}");
    kubectl("-n shop delete pod/java");
}
