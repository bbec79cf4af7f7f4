//! Chaos Mesh's workflows and schedules.

use faultd_tests::eventually;
use serde_json::json;

use super::{apply_converted, apply_mesh, on_pod};
use crate::cluster::*;
use crate::hooks;
use crate::operator::Operator;

#[test]
fn a_chaos_mesh_zone_drill_is_converted_and_runs() {
    let _operator = Operator::start();
    let task = |name: &str, path: &str| {
        json!({
            "name": name,
            "templateType": "Task",
            "task": {"container": hooks::container(&format!("/mesh/{path}"))},
        })
    };
    let zones = ["zone-a", "zone-b", "zone-c"];
    let outage = |zone: &str| {
        json!({
            "name": zone,
            "templateType": "PodChaos",
            "deadline": "8s",
            "podChaos": {
                "action": "pod-failure",
                "mode": "all",
                "selector": {"labelSelectors": {"zone": zone}},
            },
        })
    };
    let mut choose = task("choose", "$RUN/say/zone-b");
    choose["task"]["container"]["env"] = json!([
        {
            "name": "RUN",
            "valueFrom": {"fieldRef": {"fieldPath": "metadata.labels['chaos-mesh.org/workflow']"}},
        },
    ]);
    choose["conditionalBranches"] = zones
        .iter()
        .map(|zone| json!({"target": zone, "expression": format!("len(stdout) > 0 and stdout endsWith '{zone}'")}))
        .collect();
    let healthy = json!({
        "name": "healthy",
        "templateType": "StatusCheck",
        "deadline": "30s",
        "abortWithStatusCheck": true,
        "statusCheck": {
            "mode": "Synchronous",
            "type": "HTTP",
            "intervalSeconds": 1,
            "http": {"url": "http://db.shop.svc", "criteria": {"statusCode": "200"}},
        },
    });
    let entry = json!({
        "name": "entry",
        "templateType": "Serial",
        "children": ["healthy", "choose", "unmute"],
    });
    let templates: Vec<_> = [entry, healthy, choose, task("unmute", "unmute")]
        .into_iter()
        .chain(zones.map(outage))
        .collect();
    let schedule = json!({
        "apiVersion": "chaos-mesh.org/v1alpha1", "kind": "Schedule", "metadata": {
            "name": "mesh",
            "namespace": "shop",
        },
        "spec": {
            "schedule": "@every 3s",
            "type": "Workflow",
            "concurrencyPolicy": "Forbid",
            "historyLimit": 2,
            "workflow": {"entry": "entry", "templates": templates},
        },
    });
    apply_converted(&schedule);
    eventually(30, "a run starts", || {
        !kubectl("-n shop get workflows -l faultd.io/schedule=mesh -o name").is_empty()
    });
    kubectl("-n shop patch schedule mesh --type merge -p {\"spec\":{\"suspend\":true}}");

    eventually(120, "the chosen zone is down", || {
        WEB_ADDRESSES
            .each_ref()
            .map(|address| connect_time(address).is_some())
            == [true, false, true]
    });
    let run =
        kubectl("-n shop get workflows -l faultd.io/schedule=mesh -o jsonpath={..metadata.name}");
    finishes(&format!("workflow/{run}"), "Completed", 120);
    assert_eq!(
        hooks::calls("mesh"),
        [format!("{run}/say/zone-b"), "unmute".into()]
    );
    kubectl("-n shop delete schedule mesh");
}

#[test]
fn a_schedule_step_repeats_its_fault_until_its_deadline() {
    let _operator = Operator::start();
    let loss = on_pod(
        "db",
        json!({"action": "loss", "loss": {"loss": "100"}, "duration": "5s"}),
    );
    let step = json!({
        "name": "again",
        "templateType": "Schedule",
        "deadline": "40s",
        "schedule": {"schedule": "*/15 * * * * *", "type": "NetworkChaos", "networkChaos": loss},
    });
    apply_mesh(
        "Workflow",
        "ticking",
        json!({"entry": "again", "templates": [step]}),
    );
    let db = address("db");
    for _ in 0..2 {
        eventually(40, "it is cut off", || connect_time(&db).is_none());
        eventually(40, "it is back", || connect_time(&db).is_some());
    }
    finishes("workflow/ticking", "Completed", 60);
    let runs = kubectl("-n shop get experiments -l faultd.io/workflow=ticking -o name");
    assert_eq!(runs.lines().count(), 2, "{runs}");
}
