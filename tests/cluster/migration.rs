//! A Chaos Mesh drill, converted and run.

use faultd_tests::eventually;
use serde_json::json;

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
        .map(|zone| json!({"target": zone, "expression": format!("stdout == \"{zone}\"")}))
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
    feed(
        "kubectl apply -f -",
        &feed("kubectl faultd convert", &schedule.to_string()).success(),
    )
    .success();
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
