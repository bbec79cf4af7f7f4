//! `kubectl faultd convert`.

#![cfg(test)]

mod blade;
mod kinds;

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use faultd_operator::plugin::convert::{Converted, convert};
use faultd_proto::human;
use serde_json::{Value, json};

fn mesh(kind: &str, spec: Value) -> Converted {
    convert(
        json!({
            "apiVersion": "chaos-mesh.org/v1alpha1",
            "kind": kind,
            "metadata": {"name": "x"},
            "spec": spec,
        }),
        Duration::from_secs(3600),
    )
}

/// An experiment on all the pods of one app, with these fields too.
fn on_web(kind: &str, fields: Value) -> Converted {
    let mut spec =
        json!({"mode": "all", "selector": {"labelSelectors": {"app": "web"}}, "duration": "30s"});
    spec.as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    mesh(kind, spec)
}

#[track_caller]
fn only_spec(converted: Converted) -> Value {
    assert!(
        converted.errors.is_empty() && converted.resources.len() == 1,
        "{converted:#?}"
    );
    converted.resources[0]["spec"].clone()
}

#[test]
fn units_defaults_directions_and_modes_keep_their_meaning() {
    let rate = only_spec(on_web(
        "NetworkChaos",
        json!({
            "action": "bandwidth",
            "bandwidth": {"rate": "100kbps", "limit": 10, "buffer": 10},
            "mode": "fixed-percent",
            "value": "30",
        }),
    ));
    assert_eq!(
        (&rate["fault"], &rate["mode"], &rate["percent"]),
        (
            &json!({"network": {"rate": "800kbit", "interfaces": ["eth0"], "direction": "out", "includeNodeTraffic": true}}),
            &json!("percent"),
            &json!(30)
        )
    );

    let target = json!({"mode": "one", "selector": {"pods": {"db": ["db-0"]}}});
    let cut = only_spec(on_web(
        "NetworkChaos",
        json!({
            "action": "partition",
            "direction": "from",
            "target": target,
            "externalTargets": ["10.1.2.3/16", "example.org"],
        }),
    ));
    assert_eq!(
        cut["fault"],
        json!({"network": {"partition": true, "interfaces": ["eth0"], "direction": "in", "includeNodeTraffic": true, "peers": ["10.1.0.0/16"]}})
    );
    assert_eq!(
        cut["peers"],
        json!([
            {"pods": {"namespaces": ["db"], "names": ["db/db-0"]}, "count": 1},
            {"host": "example.org"},
        ])
    );

    let load = only_spec(on_web(
        "StressChaos",
        json!({
            "containerNames": ["app"],
            "duration": null,
            "stressors": {"cpu": {"workers": 2, "load": 25}},
        }),
    ));
    assert_eq!(
        (&load["fault"], &load["container"], &load["duration"]),
        (
            &json!({"cpu": {"cores": "500m"}}),
            &json!("app"),
            &json!("1h")
        )
    );
    let kill = only_spec(on_web("PodChaos", json!({"action": "pod-kill"})));
    assert_eq!(
        (&kill["fault"], &kill["duration"]),
        (&json!({"podDelete": {"grace": "0s"}}), &Value::Null)
    );
    assert_eq!(
        on_web(
            "StressChaos",
            json!({"stressors": {"cpu": {"workers": 1}, "memory": {"workers": 4, "size": "256MB"}}})
        )
        .resources
        .len(),
        2
    );
}

#[test]
fn what_would_be_lost_or_widened_is_an_error_that_names_the_field() {
    let task = |command: &str| {
        json!({
            "entry": "t",
            "templates": [
                {
                    "name": "t",
                    "templateType": "Task",
                    "task": {"container": {"image": "x", "command": [command]}},
                },
            ],
        })
    };
    for (converted, words) in [
        (
            on_web(
                "PodChaos",
                json!({"action": "pod-kill", "selector": {"fieldSelectors": {"spec.colour": "b"}}}),
            ),
            "cannot be chosen by the field",
        ),
        (
            on_web("PodChaos", json!({"action": "pod-kill", "novelty": 1})),
            "spec.novelty: ",
        ),
        (
            on_web("PodChaos", json!({"action": "container-kill"})),
            "spec.containerNames: ",
        ),
        (
            on_web(
                "StressChaos",
                json!({"stressors": {"cpu": {"workers": 1, "options": ["--vm 1"]}}}),
            ),
            "spec.stressors.cpu.options: ",
        ),
        (
            on_web(
                "TimeChaos",
                json!({"timeOffset": "1h", "clockIds": ["CLOCK_MONOTONIC"]}),
            ),
            "spec.clockIds: ",
        ),
        (
            on_web(
                "IOChaos",
                json!({"action": "mistake", "volumePath": "/data", "mistake": {"filling": "zero"}}),
            ),
            "corrupts data",
        ),
        (
            on_web(
                "IOChaos",
                json!({"action": "fault", "errno": 5, "volumePath": "/data", "methods": ["flush"]}),
            ),
            "spec.methods: ",
        ),
        (
            on_web(
                "HTTPChaos",
                json!({"target": "Request", "port": 80, "abort": true, "tls": {"secretName": "s"}}),
            ),
            "spec.tls: ",
        ),
        (
            on_web("KernelChaos", json!({})),
            "KernelChaos cannot be converted",
        ),
        (
            mesh(
                "Workflow",
                task("grep chaos-mesh.org/workflow-node /labels"),
            ),
            "spec.templates[0].task.container: ",
        ),
    ] {
        assert!(
            converted.resources.is_empty()
                && converted.errors.len() == 1
                && converted.errors[0].contains(words),
            "{words}: {converted:#?}"
        );
    }
}

#[test]
fn jvm_chaos_keeps_its_meaning() {
    let on_cart = |action: &str, key: &str, value: Value| json!({"action": action, "class": "shop.Cart", "method": "total", "port": 9277, key: value});
    let method = |action: Value| json!({"jvmMethod": {"class": "shop.Cart", "method": "total", "action": action, "allowUnloaded": true}});
    let mysql =
        json!({"action": "mysql", "mysqlConnectorVersion": "8", "table": "t", "exception": "BOOM"});
    for (fields, fault) in [
        (
            on_cart("latency", "latency", json!(500)),
            method(json!({"delay": "500ms"})),
        ),
        (
            on_cart("return", "returnValue", json!("9L")),
            method(json!({"return": "9"})),
        ),
        (
            on_cart("return", "value", json!("\"null\"")),
            method(json!({"return": "\"null\""})),
        ),
        (
            on_cart(
                "exception",
                "exception",
                json!("java.io.IOException(\"a (b)\")"),
            ),
            method(json!({"throw": "java.io.IOException", "message": "a (b)"})),
        ),
        (
            json!({"action": "stress", "cpuCount": 2, "latency": 0}),
            json!({"jvmPressure": {"busyThreads": 2}}),
        ),
        (
            json!({"action": "gc"}),
            json!({"jvmPressure": {"fullGc": "1s", "count": 1}}),
        ),
        (
            mysql,
            json!({"jvmCall": {
                "library": "jdbc",
                "matchers": {"driver": "mysql", "table": "t"},
                "action": {"throw": "java.sql.SQLException", "message": "BOOM"},
                "allowUnloaded": true,
            }}),
        ),
    ] {
        assert_eq!(only_spec(on_web("JVMChaos", fields))["fault"], fault);
    }
    for (fields, words) in [
        (
            json!({"action": "ruleData", "ruleData": "RULE x"}),
            "has no undo",
        ),
        (json!({"action": "gc", "ruleData": "RULE x"}), "has no undo"),
        (
            on_cart("return", "returnValue", json!("$1 + 1")),
            "no expression",
        ),
        (
            on_cart("exception", "exception", json!("a.B(\"x\" + $1)")),
            "no expression",
        ),
        (
            json!({"action": "stress", "memType": "stack"}),
            "StackOverflowError",
        ),
    ] {
        let converted = on_web("JVMChaos", fields);
        assert!(converted.errors.concat().contains(words), "{converted:#?}");
    }
}

#[test]
fn a_workflows_kill_keeps_its_pace_and_a_paused_schedule_stays_paused() {
    let kill = json!({
        "name": "kill",
        "templateType": "PodChaos",
        "deadline": "40s",
        "podChaos": {"action": "pod-kill", "mode": "one", "selector": {}},
    });
    let spec = json!({
        "schedule": "CRON_TZ=Asia/Tokyo 0 9 * * *",
        "type": "Workflow",
        "workflow": {"entry": "kill", "templates": [kill]},
    });
    let metadata = json!({
        "name": "x",
        "uid": "1",
        "managedFields": [{}],
        "annotations": {"experiment.chaos-mesh.org/pause": "true"},
    });
    let made = only_spec(convert(
        json!({
            "apiVersion": "chaos-mesh.org/v1alpha1",
            "kind": "Schedule",
            "metadata": metadata,
            "spec": spec,
            "status": {"time": "t"},
        }),
        Duration::MAX,
    ));
    let types: Vec<_> = made["workflow"]["templates"]
        .as_array()
        .unwrap()
        .iter()
        .map(|template| &template["templateType"])
        .collect();
    assert_eq!(types, ["Parallel", "Experiment", "Suspend"]);
    assert_eq!(
        (&made["suspend"], &made["timeZone"], &made["schedule"]),
        (&json!(true), &json!("Asia/Tokyo"), &json!("0 9 * * *"))
    );
}

#[test]
fn a_lost_task_with_branches_does_not_keep_the_later_steps_from_running() {
    let choose = json!({
        "name": "choose",
        "templateType": "Task",
        "task": {"container": {"image": "x"}},
        "conditionalBranches": [{"target": "wait"}],
    });
    let wait = json!({"name": "wait", "templateType": "Suspend", "deadline": "1s"});
    let spec = only_spec(mesh(
        "Workflow",
        json!({"entry": "choose", "templates": [choose, wait]}),
    ));
    assert_eq!(spec["templates"][0]["continueOnFailure"], true);
}

#[test]
fn the_command_prints_what_converts_and_exits_1_for_the_rest() {
    let file = "kind: List
apiVersion: v1
items:
- apiVersion: chaosblade.io/v1alpha1 # theirs
  kind: ChaosBlade
  metadata: {name: slow}
  spec:
    experiments:
    - {scope: pod, target: network, action: delay, matchers: [{name: labels, value: [app=web]},
       {name: namespace, value: [shop]}, {name: evict-count, value: ['2']},
       {name: interface, value: [eth0]}, {name: time, value: ['3000']},
       {name: timeout, value: ['60']}]}
---
{apiVersion: chaos-mesh.org/v1alpha1, kind: BlockChaos, metadata: {name: io}, spec: {action: delay}}
";
    let mut child = Command::new(env!("CARGO_BIN_EXE_kubectl-faultd"))
        .arg("convert")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(file.replace('\n', "\r\n").as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    let [made] = &human::documents(output.stdout.as_slice()).unwrap()[..] else {
        panic!("{output:?}")
    };
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr)
                .starts_with("error: -: BlockChaos io: spec: "),
        "{output:?}"
    );
    assert_eq!(
        (
            &made["metadata"]["namespace"],
            &made["spec"]["maxVictims"],
            &made["spec"]["duration"]
        ),
        (&json!("shop"), &json!(2), &json!("1m"))
    );
    assert_eq!(made["spec"]["fault"]["network"]["delay"], "3s");
}
