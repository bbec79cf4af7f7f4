//! ChaosBlade's resource, and `blade create k8s`.

use faultd_tests::command::{Finished, finish, words};
use faultd_tests::{eventually, text};
use serde_json::{Value, json};

use super::apply_converted;
use crate::cluster::*;
use crate::operator::Operator;
use crate::requests::in_web;

/// With no agent, and the state folder of this user.
fn blade_of(user: &str, arguments: &str) -> Finished {
    let mut command = words(&format!("blade {arguments}"));
    command.env("FAULTD_SOCKET", work_dir().join("no-agent"));
    finish(command.env("FAULTD_BLADE_STATE_DIR", work_dir().join(user)))
}

#[track_caller]
fn result(arguments: &str) -> Value {
    blade_of("blade", arguments).json()["result"].take()
}

#[track_caller]
fn is_refused(arguments: &str, code: u32, cause: &str) {
    let refused = blade_of("blade", arguments);
    refused.fails_saying(cause);
    refused.fails_saying(&format!("{{\"code\":{code},"));
}

fn apply_blade(name: &str, [scope, target, action]: [&str; 3], matchers: &[(&str, &str)]) {
    let all = matchers.iter().chain(&[("namespace", "shop")]);
    let matchers = Vec::from_iter(all.map(|(name, value)| json!({"name": name, "value": [value]})));
    let experiment =
        json!({"scope": scope, "target": target, "action": action, "matchers": matchers});
    apply_converted(&json!({
        "apiVersion": "chaosblade.io/v1alpha1",
        "kind": "ChaosBlade",
        "metadata": {"name": name},
        "spec": {"experiments": [experiment]},
    }));
}

#[test]
fn a_resource_keeps_its_grace_period_its_rounding_and_its_container() {
    let _operator = Operator::start();
    let mut pods =
        ["bladed-a", "bladed-b"].map(|name| pod_manifest(name, json!({"app": "bladed"})));
    pods[0]["spec"]["terminationGracePeriodSeconds"] = 15.into();
    start_pods(&pods);
    let meta = |name: &str| get(&format!("-n shop pod/{name}"))["metadata"].take();
    let delete = ["pod", "pod", "delete"];

    apply_blade(
        "a-tenth",
        delete,
        &[("labels", "app=bladed"), ("evict-percent", "10")],
    );
    let status = finishes("experiment/a-tenth", "Failed", 60);
    assert!(
        text(&status["message"]).contains("rounds to no victim"),
        "{status:#}"
    );

    let status = get("-n shop pod/bladed-b")["status"].take();
    let id = text(&status["containerStatuses"][0]["containerID"]);
    let by_id = [
        ("labels", "app=bladed"),
        ("container-ids", id),
        ("debug", "true"),
    ];
    apply_blade("by-id", ["container", "container", "remove"], &by_id);
    eventually(60, "its container restarts", || restarts("bladed-b") == 1);
    assert_eq!(restarts("bladed-a"), 0);

    // So that the pod uses up its grace period.
    let orders = std::net::UdpSocket::bind("0.0.0.0:0").unwrap();
    orders
        .send_to(b"ignore-term", (address("bladed-a"), 80))
        .unwrap();
    apply_blade(
        "the-first",
        delete,
        &[("labels", "app=bladed"), ("evict-count", "1")],
    );
    eventually(60, "the first is being deleted", || {
        !meta("bladed-a")["deletionTimestamp"].is_null()
    });
    assert_eq!(meta("bladed-a")["deletionGracePeriodSeconds"], 15);
    assert!(meta("bladed-b")["deletionTimestamp"].is_null());
    kubectl("-n shop delete pods -l app=bladed");
}

#[test]
fn k8s_is_created_queried_and_destroyed_and_its_uid_acts_once() {
    let _operator = Operator::start();
    let delay = "create k8s pod-network delay --namespace shop --names pod/web-a --interface eth0 \
                 --time 300 --waiting-time 60s --uid Drill_1";
    let is_hit = || WEB_ADDRESSES.each_ref().map(|address| is_delayed(address));
    assert_eq!([result(delay), result(delay)], ["Drill_1"; 2]);
    assert_eq!(is_hit(), [true, false, false]);
    let status = result("status Drill_1");
    assert_eq!(
        ["Command", "SubCommand", "Status"].map(|key| text(&status[key])),
        ["k8s", "pod-network delay", "Success"]
    );
    assert_eq!(result("status --type create --target k8s")[0], status);
    let victim = result("query k8s create Drill_1")["statuses"][0].take();
    assert_eq!(
        [&victim["identifier"], &victim["state"]],
        ["shop/node1/web-a", "Success"]
    );
    is_refused("query k8s destroy Drill_1", 54000, "its status is Success");
    is_refused(&format!("{delay} --offset 1"), 67001, "another experiment");
    is_refused("create cpu load --uid Drill_1", 67001, "another experiment");

    // Someone who has no note of it finds it in the cluster.
    let theirs = blade_of("other", "status Drill_1 --target k8s").json();
    assert_eq!(theirs["result"]["Flag"], status["Flag"]);
    let destroyed = blade_of("other", "destroy Drill_1 --target k8s --waiting-time 60s").json();
    assert_eq!(destroyed["result"]["target"], "pod-network");
    assert_eq!(is_hit(), [false; 3]);
    assert_eq!(result("status Drill_1")["Status"], "Destroyed");
    assert_eq!(result("query k8s destroy Drill_1")["success"], true);

    result("destroy Drill_1 --force-remove");
    eventually(30, "it is deleted", || {
        kubectl("get experiments -A -l faultd.io/blade -o name")
            .lines()
            .all(|name| !name.contains("/blade-"))
    });
    result(delay);
    assert_eq!(is_hit(), [false; 3]);

    let slow = "create k8s pod-pod IO --namespace shop --names web-a --path /dev/shm --method write \
                --errno 28 --delay 10 --waiting-time 60s --async";
    let uid = result(slow);
    eventually(60, "it has started", || {
        result(&format!("status {}", text(&uid)))["Status"] == "Success"
    });
    assert!(in_web("obey write /dev/shm/file 1").contains("No space left"));
    result(&format!("destroy {} --waiting-time 60s", text(&uid)));
}

#[test]
fn k8s_errors_give_their_cause_and_a_start_that_was_given_up_never_comes() {
    let operator = Operator::start_with("--allow-node-faults --drill-targets shop=@nodes");
    let kill = "create k8s container-process kill --namespace shop --container-names app --process-cmd nobody";
    is_refused(
        &format!("{kill} --names db --uid no-process --waiting-time 60s"),
        54000,
        "no process in the target matches",
    );
    is_refused(
        &format!("{kill} --names nobody --uid no-pod"),
        54000,
        "matches",
    );
    is_refused(&format!("{kill} --uid no-selector"), 45000, "names|labels");
    is_refused(
        &format!("{kill} --names db --kubeconfig /nowhere"),
        63061,
        "/nowhere",
    );
    let misplaced = "create k8s pod-pod delete --names nobody --uid misplaced --namespace";
    is_refused(
        &format!("{misplaced} shopp"),
        63061,
        "is there a namespace shopp",
    );
    is_refused(&format!("{misplaced} shop"), 54000, "matches");
    for uid in ["no-process", "no-pod", "no-selector"] {
        assert_eq!(result(&format!("status {uid}"))["Status"], "Error", "{uid}");
    }
    is_refused(
        "create k8s node-cpu load --names node1 --namespace default",
        54000,
        "may not target nodes",
    );

    drop(operator);
    let delete =
        "create k8s pod-pod delete --namespace shop --names db --uid given-up --waiting-time 2s";
    is_refused(delete, 54000, "no operator has taken it up");
    let _operator = Operator::start();
    finishes("experiment/given-up", "Aborted", 60);
    assert!(get("-n shop pod/db")["metadata"]["deletionTimestamp"].is_null());
}
