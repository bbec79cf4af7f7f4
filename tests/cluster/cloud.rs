//! The operator's cloud faults, against the emulator on loopback.

use faultd_tests::cloud::{Account, BACKSTOP_ROLE, KEY, SECRET};
use faultd_tests::command::Finally;
use faultd_tests::{eventually, text};
use serde_json::{Value, json};

use crate::cluster::*;
use crate::operator::{Operator, scale_chart_operator};

const MAY_TARGET_NODES: &str = "--allow-node-faults --drill-targets shop=@nodes";

pub fn flags(account: &Account) -> String {
    let endpoint = account.endpoint();
    format!("--allow-cloud-outages --aws-endpoint {endpoint} --aliyun-endpoint {endpoint}")
}

/// With the line breaks that `echo` leaves.
fn make_secret(namespace: &str) {
    install();
    apply(&json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "keys", "namespace": namespace, "labels": {"faultd.io/allow": "true"}},
        "stringData": {
            "AWS_ACCESS_KEY_ID": format!("{KEY}\n"),
            "aws_secret_access_key": format!("{SECRET}\n"),
            "FAULTD_BACKSTOP_ROLE_ARN": BACKSTOP_ROLE,
            "ALIBABA_CLOUD_ACCESS_KEY_ID": KEY,
            "ALIBABA_CLOUD_ACCESS_KEY_SECRET": SECRET,
        },
    }));
}

pub fn open_account() -> Account {
    make_secret("shop");
    Account::open()
}

fn stop_of(instance: &str, duration: &str) -> Value {
    json!({
        "selector": {"cloud": {"provider": "aws", "region": "us-east-1", "ids": [instance]}},
        "cloudSecret": "keys",
        "duration": duration,
        "fault": {"instanceStop": {}},
    })
}

fn start(name: &str, spec: Value) {
    apply(&resource("Experiment", name, spec));
}

#[track_caller]
fn is_refused(name: &str, spec: Value, cause: &str) {
    start(name, spec);
    let status = finishes(&format!("experiment/{name}"), "Failed", 60);
    assert!(text(&status["message"]).contains(cause), "{status:#}");
}

/// A Node with no kubelet, which is deleted when the result is dropped.
fn register(name: &str, instance: &str, labels: Value) -> Finally {
    apply(&json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": labels},
        "spec": {"providerID": format!("aws:///us-east-1a/{instance}")},
    }));
    Finally(format!("kubectl delete node {name}"))
}

#[test]
fn a_pick_stops_one_zones_machines_for_their_time() {
    let account = open_account();
    let operator = Operator::start_with(&format!("{} {MAY_TARGET_NODES}", flags(&account)));
    let zones = ["east", "east", "west", "west"];
    let instances = zones.map(|_| account.launch());
    let _nodes = Vec::from_iter(zones.iter().zip(&instances).map(|(zone, instance)| {
        let labels = json!({"topology.kubernetes.io/zone": zone});
        register(instance, instance, labels)
    }));
    let mut experiment = stop_of("", "12s");
    experiment["selector"] = json!({"nodes": {"zones": ["$(zone)"]}});
    experiment["mode"] = "all".into();
    let templates = json!([
        {"name": "one", "templateType": "Pick", "children": ["down"], "with": [{"zone": "east"}, {"zone": "west"}]},
        {"name": "down", "templateType": "Experiment", "parameters": ["zone"], "experiment": experiment},
    ]);
    let workflow = resource(
        "Workflow",
        "zone",
        json!({"entry": "one", "templates": templates}),
    );
    let preview = feed("kubectl faultd preview -f -", &workflow.to_string()).success();
    assert!(instances.iter().all(|id| preview.contains(id)), "{preview}");
    apply(&workflow);

    let are_stopped = || {
        instances
            .each_ref()
            .map(|id| account.state(id) == "stopped")
    };
    let one_zone = [[true, true, false, false], [false, false, true, true]];
    eventually(60, "one zone is down", || one_zone.contains(&are_stopped()));
    assert_eq!(account.schedules(), 2);
    let status = finishes("workflow/zone", "Completed", 90);
    assert_eq!(status["verdict"], "Passed", "{status:#}");
    assert_eq!(are_stopped(), [false; 4]);
    assert_eq!(account.calls("StopInstances"), 2);
    assert!(!account.has_leftovers());

    let stored =
        kubectl("get experiments,workflows,events,configmaps -A -o json") + &operator.log();
    assert!(stored.contains("hit by the instance-stop fault"));
    assert!(!stored.contains(SECRET) && !stored.contains(KEY));
}

#[test]
fn it_is_off_by_default_and_spares_what_it_must() {
    let account = open_account();
    let [own, master, grouped, plain] = [(); 4].map(|()| account.launch());
    account.tag(&grouped, "aws:autoscaling:groupName", "web");
    let _own = register("own", &own, json!({}));
    let role = json!({"node-role.kubernetes.io/control-plane": ""});
    let _master = register("master", &master, role);

    let operator = Operator::start_with(MAY_TARGET_NODES);
    is_refused("off", stop_of(&plain, "5s"), "outages.cloud turns it on");
    let drain = json!({
        "selector": {"nodes": {}},
        "duration": "5s",
        "withoutBackstop": true,
        "fault": {"nodeDrain": {}},
    });
    is_refused("no-drain", drain, "outages.nodes turns it on");
    drop(operator);

    let operator = Operator::start_with(&flags(&account));
    is_refused("a-node", stop_of(&own, "5s"), "own is a node");
    drop(operator);

    let settings = format!("{} {MAY_TARGET_NODES} --node-name own", flags(&account));
    let operator = Operator::start_with(&settings);
    is_refused("own", stop_of(&own, "5s"), "the operator's own node");
    // The lab's own node has no providerID, and is known by its address.
    let network = account.ec2("CreateVpc", json!({"CidrBlock": "10.200.0.0/16"}));
    let input = json!({"VpcId": network["Vpc"]["VpcId"], "CidrBlock": "10.200.0.0/24"});
    let subnet = account.ec2("CreateSubnet", input)["Subnet"]["SubnetId"].take();
    let twin =
        account.launch_with(json!({"SubnetId": subnet, "PrivateIpAddress": NODE_ADDRESSES[0]}));
    let _unlabel = Finally("kubectl label node node1 node-role.kubernetes.io/master-".into());
    kubectl("label node node1 node-role.kubernetes.io/master=");
    is_refused(
        "twin",
        stop_of(&twin, "5s"),
        "node1 is a control-plane node",
    );
    is_refused("master", stop_of(&master, "5s"), "a control-plane node");
    is_refused("grouped", stop_of(&grouped, "5s"), "the scaling group web");
    let unknown = stop_of("i-0123456789abcdef0", "5s");
    is_refused("unknown", unknown, "InvalidInstanceID.NotFound");
    let mut spec = stop_of(&plain, "5s");
    spec["cloudSecret"] = "other".into();
    is_refused("no-secret", spec.clone(), "shop has no Secret other");
    spec["cloudSecret"].take();
    is_refused(
        "no-grant",
        spec,
        "may not use the operator's own credentials",
    );
    account.control(json!({"denied": ["StartInstances"]}));
    is_refused(
        "denied",
        stop_of(&plain, "5s"),
        "StartInstances: Unauthorized",
    );
    assert_eq!(account.calls("CreateTags"), 0);
    drop(operator);

    account.control(json!({"denied": []}));
    let allowances = "--allow-own-node --allow-control-plane --allow-scaling-groups";
    let _operator = Operator::start_with(&format!("{settings} {allowances}"));
    let mut spec = stop_of(&own, "8s");
    spec["selector"]["cloud"]["ids"] = json!([own, master, grouped]);
    spec["mode"] = "all".into();
    start("allowed", spec);
    let status = finishes("experiment/allowed", "Completed", 60);
    assert_eq!(status["outcomes"], json!({"EXPIRED": 3}));
}

#[test]
fn nothing_acts_twice_or_stays_though_the_operator_dies_at_every_step() {
    let account = open_account();
    let settings = format!("{} --cloud-state-timeout 3s", flags(&account));
    scale_chart_operator(0);
    let mut hits = 0;
    // Each death in turn, so that the steps after it are reached too.
    for death in 1..=11 {
        let [stopped, rebooted] = [account.launch(), account.launch()];
        let mut reboot = stop_of(&rebooted, "");
        reboot["duration"].take();
        reboot["fault"] = json!({"instanceReboot": {}});
        let cases = [
            ("stop", stop_of(&stopped, "4s"), "StopInstances"),
            ("reboot", reboot, "RebootInstances"),
        ];
        for (kind, spec, action) in cases.into_iter().take(if death <= 7 { 2 } else { 1 }) {
            let name = format!("{kind}-death-{death}");
            let before = account.calls(action);
            let mut dying = Operator::spawn("here", &format!("kill:{death}"), &settings);
            start(&name, spec);
            let status = || get(&format!("-n shop experiment/{name}"))["status"].take();
            let has_ended = || status()["endTime"].is_string();
            eventually(60, "it dies or ends", || dying.has_exited() || has_ended());
            drop(dying);
            let _successor = Operator::spawn("here", "", &settings);
            eventually(90, "it ends", has_ended);

            let sent = account.calls(action) - before;
            let victim = &status()["victims"][0];
            let is_truthful = match sent {
                0 => victim["acted"].is_null(),
                1 => victim["acted"] == true || victim["mayHaveActed"] == true,
                _ => false,
            };
            assert!(is_truthful, "{name} sent {sent}: {victim}");
            assert_eq!(account.state(&stopped), "running", "{name}");
            assert!(!account.has_leftovers(), "{name}");
            hits += sent;
        }
    }
    assert!(hits >= 14, "{hits}");
}

#[test]
fn the_stop_button_ends_it_on_aliyun_and_verify_sees_it_until_then() {
    let account = open_account();
    let tags = json!({"Tag": [{"TagKey": "faultd:allow", "TagValue": "true"}]});
    let instance = json!({"InstanceId": "i-web", "Status": "Running", "Tags": tags});
    account.control(json!({"aliyun": {"i-web": instance}}));
    account.control(json!({"transition": 2}));
    let now = || account.control(json!({"aliyun": {}}))["i-web"].take();
    let _operator = Operator::start_with(&flags(&account));
    let mut spec = stop_of("", "1h");
    spec["selector"]["cloud"] =
        json!({"provider": "aliyun", "region": "cn-hangzhou", "tags": {"faultd:allow": "true"}});
    is_refused(
        "no-backstop",
        spec.clone(),
        "accept that with withoutBackstop",
    );

    spec["withoutBackstop"] = true.into();
    start("halted-cloud", spec);
    eventually(60, "it is stopped", || now()["Status"] == "Stopped");
    let verified = try_kubectl("faultd verify");
    assert!(
        verified.code == 1 && verified.stdout.contains("i-web instance-stop by"),
        "{verified:?}"
    );
    kubectl("faultd halt");
    let after_halt = now();
    kubectl("faultd resume");
    assert_eq!(after_halt, instance);
    finishes("experiment/halted-cloud", "Halted", 10);
    kubectl("faultd verify");
}

#[test]
fn it_is_undone_though_its_namespace_and_its_secret_are_deleted() {
    let account = open_account();
    make_namespace("brief");
    make_secret("brief");
    let _operator = Operator::start_with(&flags(&account));
    let instance = account.launch();
    let mut experiment = resource("Experiment", "stop", stop_of(&instance, "1h"));
    experiment["metadata"]["namespace"] = "brief".into();
    apply(&experiment);
    eventually(60, "it is stopped", || {
        account.state(&instance) == "stopped"
    });
    kubectl("-n brief delete secret keys");
    kubectl("delete namespace brief --timeout 90s");
    assert_eq!(account.state(&instance), "running");
    assert!(!account.has_leftovers());
}

#[test]
fn a_later_operator_undoes_a_run_that_has_vanished_even_from_its_ledger() {
    let account = open_account();
    scale_chart_operator(0);
    let own_keys = [
        ("AWS_ACCESS_KEY_ID", KEY),
        ("AWS_SECRET_ACCESS_KEY", SECRET),
    ];
    let settings = format!("{} --drill-targets shop=@cloud", flags(&account));
    let mut first = Operator::spawn_in(&own_keys, "here", "", &settings);
    let [listed, unlisted] = [account.launch(), account.launch()];
    start("listed", stop_of(&listed, "1h"));
    let mut spec = stop_of(&unlisted, "15s");
    spec["cloudSecret"].take();
    spec["withoutBackstop"] = true.into();
    start("unlisted", spec);
    is_injected("listed");
    is_injected("unlisted");
    first.kill();

    let uid = get("-n shop experiment/unlisted")["metadata"]["uid"].take();
    let removal = format!(r#"{{"data":{{{uid}:null}}}}"#);
    kubectl(&format!(
        "-n faultd patch configmap faultd-cloud-runs --type merge -p {removal}"
    ));
    for name in ["listed", "unlisted"] {
        let release = r#"{"metadata":{"finalizers":null}}"#;
        kubectl(&format!(
            "-n shop patch experiment {name} --type merge -p {release}"
        ));
        kubectl(&format!("-n shop delete experiment {name}"));
    }
    assert_eq!(account.state(&unlisted), "stopped");

    let settings = format!("{settings} --cloud-regions aws/us-east-1");
    account.control(json!({"transition": 5}));
    let _second = Operator::spawn_in(&own_keys, "here", "", &settings);
    kubectl("faultd halt");
    let schedules_after_halt = account.schedules();
    kubectl("faultd resume");
    assert_eq!(schedules_after_halt, 0, "the halt waits for the listed one");
    eventually(90, "both are undone", || !account.has_leftovers());
    assert_eq!(account.state(&listed), "running");
    assert_eq!(account.state(&unlisted), "running");
    let verified = kubectl("faultd verify");
    assert!(verified.contains("aws/us-east-1"), "{verified}");
}
