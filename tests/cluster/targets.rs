//! Pods as real clusters have them: meshed, static, being debugged, and resized.

use faultd_tests::pod::IMAGE;
use faultd_tests::{eventually, pause, text};
use serde_json::{Value, json};

use crate::cluster::*;
use crate::operator::Operator;

fn start(name: &str, pod: &str, fault: Value) {
    let mut spec = delay_on(pod, "10m");
    spec["fault"] = fault;
    apply(&resource("Experiment", name, spec));
    is_injected(name);
}

fn end(name: &str) -> Value {
    kubectl(&format!(
        "-n shop annotate experiment {name} faultd.io/stop=done"
    ));
    finishes(&format!("experiment/{name}"), "Aborted", 30)
}

#[test]
fn the_default_container_is_the_application_beside_a_proxy_or_a_debugger() {
    let _operator = Operator::start();
    let mut meshed = pod_manifest("meshed", json!({}));
    let proxy = json!({"name": "linkerd-proxy", "image": IMAGE, "args": ["app", "4143"]});
    meshed["spec"]["containers"]
        .as_array_mut()
        .unwrap()
        .insert(0, proxy);
    start_pods(&[meshed, pod_manifest("debugged", json!({}))]);
    kubectl(&format!(
        "-n shop debug debugged --image {IMAGE} --profile baseline"
    ));
    eventually(90, "the debugger runs", || {
        get("-n shop pod/debugged")["status"]["ephemeralContainerStatuses"][0]["state"]["running"]
            .is_object()
    });
    let answers = |pod: &str, port: u16| {
        let call = format!("timeout 3 workload call {}:{port} /", address(pod));
        faultd_tests::command::try_shell(&call).code == 0
    };
    for pod in ["meshed", "debugged"] {
        start(pod, pod, json!({"pause": {}}));
        assert!(!answers(pod, 80));
    }
    assert!(answers("meshed", 4143));
    for pod in ["meshed", "debugged"] {
        end(pod);
        assert!(answers(pod, 80));
    }
    kubectl("-n shop delete pod meshed debugged --wait=false");
}

#[test]
fn a_static_pod_is_hit_and_its_mirror_is_not_deleted() {
    let _operator = Operator::start();
    let pod = pod_manifest("static", json!({}));
    on_node(&format!("echo '{pod}' >/etc/static-pods/static.json")).success();
    eventually(120, "its mirror runs", || {
        get("-n shop pod/static-node1")["status"]["phase"] == "Running"
    });
    let address = address("static-node1");
    start(
        "static",
        "static-node1",
        json!({"network": {"delay": "300ms"}}),
    );
    assert!(is_delayed(&address));
    end("static");
    assert!(!is_delayed(&address));

    let spec =
        json!({"selector": {"pods": {"names": ["static-node1"]}}, "fault": {"podDelete": {}}});
    apply(&resource("Experiment", "mirror", spec));
    assert!(text(&finishes("experiment/mirror", "Failed", 30)["message"]).contains("matches no"));
    on_node("rm /etc/static-pods/static.json").success();
}

#[test]
fn a_throttle_holds_through_a_reload_and_the_kubelets_resize() {
    let _operator = Operator::start();
    start_pods(&[pod_manifest("resized", json!({}))]);
    let status = || get("-n shop pod/resized")["status"]["containerStatuses"][0].take();
    let id = text(&status()["containerID"]).replace("containerd://", "");
    let limit = || {
        on_node(&format!(
            "cat /sys/fs/cgroup/kubepods.slice/*/*/*{id}.scope/cpu.max"
        ))
        .success()
    };
    start("throttled", "resized", json!({"throttle": {"cores": 0.1}}));
    on_node("systemctl daemon-reload").success();
    for (resource, amount) in [("memory", "160Mi"), ("cpu", "700m")] {
        let patch = json!({"spec": {"containers": [{"name": "app", "resources": {"limits": {resource: amount}}}]}});
        kubectl(&format!(
            "-n shop patch pod resized --subresource resize -p {patch}"
        ));
        eventually(90, "the kubelet resizes it", || {
            status()["resources"]["limits"][resource] == amount
        });
        eventually(10, "it is throttled", || limit() == "10000 100000\n");
    }
    pause(5.0);
    assert_eq!(end("throttled")["outcomes"], json!({"RECOVERED": 1}));
    assert_eq!(limit(), "70000 100000\n");
    kubectl("-n shop delete pod resized --wait=false");
}

#[test]
fn a_failing_search_for_new_pods_costs_no_lease() {
    let _operator = Operator::start();
    let mut spec = delay_on("db", "10m");
    spec["mode"] = "all".into();
    spec["includeNewPods"] = true.into();
    apply(&resource("Experiment", "searching", spec));
    is_injected("searching");
    let set_rules = |rules: &Value| {
        kubectl(&format!(
            "patch clusterrole faultd-operator --type merge -p {}",
            json!({"rules": rules})
        ))
    };
    let rules = get("clusterrole/faultd-operator")["rules"].take();
    let is_ours = |rule: &&Value| rule["apiGroups"][0] == "faultd.io";
    set_rules(
        &rules
            .as_array()
            .unwrap()
            .iter()
            .filter(is_ours)
            .cloned()
            .collect(),
    );
    // Longer than the lease.
    pause(20.0);
    let is_on = is_delayed(&address("db"));
    set_rules(&rules);
    assert!(is_on);
    assert_eq!(end("searching")["outcomes"], json!({"RECOVERED": 1}));
}
