//! Cordon, taint and drain, judged by where pods run.

use faultd_tests::{eventually, pause, text};
use serde_json::{Value, json};

use super::{install_in_two_zones, stop};
use crate::cluster::*;
use crate::operator::{scale_chart_operator, with_dying_operator_and};

fn outage(name: &str, fault: Value, duration: &str) {
    let spec = json!({
        "selector": {"nodes": {"zones": ["zone-b"]}},
        "duration": duration,
        "withoutBackstop": true,
        "fault": fault,
    });
    apply(&resource("Experiment", name, spec));
}

fn victim(name: &str) -> Value {
    get(&format!("-n shop experiment/{name}"))["status"]["victims"][0].clone()
}

fn is_cordoned(node: &str) -> bool {
    get(&format!("node/{node}"))["spec"]["unschedulable"] == true
}

#[track_caller]
fn assert_untouched(node: &str) {
    let node = get(&format!("node/{node}"));
    let spec = &node["spec"];
    assert!(spec["unschedulable"].is_null(), "{spec}");
    assert!(!spec["taints"].to_string().contains("faultd"), "{spec}");
    let annotations = node["metadata"]["annotations"].to_string();
    assert!(!annotations.contains("faultd"), "{annotations}");
}

fn wanting_zone_b(name: &str) -> Value {
    let mut pod = pod_manifest(name, json!({}));
    pod["spec"]["nodeSelector"] = json!({"topology.kubernetes.io/zone": "zone-b"});
    pod
}

fn node_of(pod: &str) -> Value {
    get(&format!("-n shop pod/{pod}"))["spec"]["nodeName"].clone()
}

/// One replica, which starts on node2. Returns its pod's name.
fn deploy_on_node2(app: &str, volumes: Value) -> String {
    let mut template = pod_manifest(app, json!({"app": app}));
    template["metadata"] = json!({"labels": {"app": app}});
    template["spec"]["volumes"] = volumes;
    let template = json!({"metadata": template["metadata"], "spec": template["spec"]});
    kubectl("cordon node1");
    apply(&json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": app, "namespace": "shop"},
        "spec": {"selector": {"matchLabels": {"app": app}}, "template": template},
    }));
    kubectl(&format!(
        "-n shop rollout status deployment/{app} --timeout 120s"
    ));
    kubectl("uncordon node1");
    let pods = get(&format!("-n shop pods -l app={app}"));
    text(&pods["items"][0]["metadata"]["name"]).to_owned()
}

fn runs_on_node1(app: &str) -> bool {
    let filter = "--field-selector spec.nodeName=node1,status.phase=Running";
    !get(&format!("-n shop pods -l app={app} {filter}"))["items"][0].is_null()
}

#[test]
fn a_drain_moves_what_it_may_and_waits_for_a_budget() {
    install_in_two_zones();
    deploy_on_node2("free", Value::Null);
    let guarded = deploy_on_node2("guarded", Value::Null);
    let with_data = deploy_on_node2("with-data", json!([{"name": "data", "emptyDir": {}}]));
    kubectl("-n shop create pdb guarded --selector app=guarded --min-available 1");
    let system_pods = || kubectl("get pods -A -o name --field-selector metadata.namespace!=shop");
    let before = system_pods();

    outage("held", json!({"nodeDrain": {}}), "40s");
    eventually(90, "the free pod has moved", || runs_on_node1("free"));
    let status = is_judged("experiment/held", "Inconclusive", "not drained in time");
    let evidence = text(&status["victims"][0]["evidence"]);
    assert!(
        evidence.starts_with("pods: 1 gone, 0 leaving, 1 held back")
            && evidence.contains("disruption budget")
            && evidence.ends_with("it is uncordoned"),
        "{evidence}"
    );
    for pod in [guarded.as_str(), &with_data, "web-zone-b"] {
        assert_eq!(node_of(pod), "node2", "{pod}");
    }
    assert_untouched("node2");

    outage(
        "freed",
        json!({"nodeDrain": {"deleteEmptyDirData": true}}),
        "1h",
    );
    eventually(90, "the pod with data has moved", || {
        runs_on_node1("with-data")
    });
    assert_eq!(node_of(&guarded), "node2");
    kubectl("-n shop delete pdb guarded");
    eventually(90, "the guarded pod has moved", || runs_on_node1("guarded"));
    eventually(60, "it is drained", || victim("freed")["drained"] == true);
    let verified = try_kubectl("faultd verify");
    assert!(
        verified.code == 1 && verified.stdout.contains("node-drain by shop/freed"),
        "{verified:?}"
    );
    kubectl("faultd halt");
    assert_untouched("node2");
    assert_untouched("node1");
    kubectl("faultd resume");
    assert_eq!(system_pods(), before);
    kubectl("faultd verify");
    kubectl("-n shop delete deployment free guarded with-data");
}

#[test]
fn a_cordon_and_a_taint_each_keep_a_pod_off_until_they_end() {
    install_in_two_zones();
    outage("cordon", json!({"nodeCordon": {}}), "1h");
    outage("taint", json!({"nodeTaint": {"value": "drill"}}), "1h");
    is_injected("cordon");
    is_injected("taint");
    apply(&wanting_zone_b("latecomer"));
    pause(3.0);
    assert!(node_of("latecomer").is_null() && !is_cordoned("node1"));

    stop("cordon");
    assert!(!is_cordoned("node2"));
    pause(3.0);
    assert!(node_of("latecomer").is_null());

    // Its run vanishes, and the operator finds the taint by its mark.
    scale_chart_operator(0);
    kubectl(r#"-n shop patch experiment taint --type merge -p {"metadata":{"finalizers":null}}"#);
    kubectl("-n shop delete experiment taint");
    scale_chart_operator(2);
    eventually(120, "it is scheduled", || node_of("latecomer") == "node2");
    assert_untouched("node2");
    kubectl("-n shop delete pod latecomer");
}

#[test]
fn a_cordon_that_is_not_ours_stays_and_one_that_is_lifted_is_not_put_back() {
    install_in_two_zones();
    kubectl("cordon node2");
    outage("second", json!({"nodeCordon": {}}), "5s");
    let status = finishes("experiment/second", "Failed", 60);
    assert_eq!(status["victims"][0]["outcome"], "UNCHANGED");
    assert!(is_cordoned("node2"));
    kubectl("uncordon node2");

    outage("lifted", json!({"nodeCordon": {}}), "1h");
    is_injected("lifted");
    kubectl("uncordon node2");
    let status = finishes("experiment/lifted", "Failed", 60);
    assert_eq!(status["victims"][0]["outcome"], "DISTURBED");
    assert_untouched("node2");
}

#[test]
fn a_taint_ends_though_the_operator_dies_at_every_step() {
    install_in_two_zones();
    let flags = "--allow-node-faults --drill-targets shop=@nodes --allow-node-outages";
    let deaths = with_dying_operator_and(flags, || {
        outage("deaths", json!({"nodeTaint": {}}), "15s");
        let status = finishes("experiment/deaths", "Completed", 120);
        assert_eq!(status["victims"][0]["acted"], true);
    });
    assert!(deaths >= 3, "{deaths}");
    assert_untouched("node2");
    scale_chart_operator(2);
}
