//! The fields whose meaning differs between Chaos Mesh and faultd.

use serde_json::{Value, json};

use crate::{mesh, on_web, only_spec};

#[track_caller]
fn assert_has(found: &Value, expected: &Value) {
    match expected.as_object() {
        Some(fields) => fields
            .iter()
            .for_each(|(key, value)| assert_has(&found[key], value)),
        None => assert_eq!(found, expected),
    }
}

#[test]
fn each_field_becomes_the_one_that_means_the_same() {
    let web = json!({"mode": "all", "selector": {"labelSelectors": {"app": "web"}}});
    for (kind, fields, expected) in [
        (
            "NetworkChaos",
            json!({"action": "delay", "delay": {"latency": "9s", "jitter": "5s"}, "direction": "both", "target": web}),
            json!({"oncePerPacket": true, "fault": {"network": {"jitter": "2s"}}}),
        ),
        (
            "NetworkChaos",
            json!({"action": "loss", "loss": {"loss": "30%"}, "externalTargets": ["a.test:443", "10.1.2.3/8:22", "::1"]}),
            json!({
                "peers": [{"host": "a.test", "port": 443}, {"host": "10.0.0.0/8", "port": 22}],
                "fault": {"network": {"loss": "30%", "peers": ["::1"]}},
            }),
        ),
        (
            "NetworkChaos",
            json!({"action": "partition", "direction": "from", "externalTargets": ["10.0.0.1:80"]}),
            json!({"peers": [{"host": "10.0.0.1", "localPort": 80}]}),
        ),
        (
            "StressChaos",
            json!({"mode": "one", "stressors": {"cpu": {"workers": 8, "load": 50}, "memory": {"workers": 1, "size": "1GB"}}}),
            json!({
                "fault": {"cpu": {"cores": "4000m", "threads": 8}},
                "also": [{"fault": {"memory": {"size": "1GB"}}}],
            }),
        ),
        (
            "DNSChaos",
            json!({"action": "error"}),
            json!({"fault": {"dns": {"names": ["*"], "error": "servfail"}}}),
        ),
        (
            "HTTPChaos",
            json!({"target": "Response", "port": 80, "abort": true, "delay": "1s", "code": 200}),
            json!({"fault": {"http": {"direction": "both", "after": true, "serverStatus": 200, "abort": true, "delay": null}}}),
        ),
        (
            "HTTPChaos",
            json!({"target": "Request", "port": 80, "delay": "1s", "replace": {"code": 500, "path": "/v2"}, "patch": {"headers": [["A", "1"], ["a", "2"]]}}),
            json!({"fault": {"http": {"after": null, "response": null, "request": {"path": "/v2", "patch": {"addHeaders": {"a": "1, 2"}}}}}}),
        ),
        (
            "IoChaos",
            json!({"action": "fault", "errno": 5, "volumePath": "/data", "path": "/**", "methods": ["GETATTR"], "percent": 10, "containerName": "db"}),
            json!({"container": "db", "fault": {"io": {"path": "/data", "operations": ["stat"], "percent": "10%"}}}),
        ),
        (
            "TimeChaos",
            json!({"timeOffset": "+1h30m"}),
            json!({"fault": {"clock": {"offset": "1h30m"}}}),
        ),
        (
            "JVMChaos",
            json!({"target": "servlet", "action": "delay", "flags": {"time": "10"}, "matchers": {"method": "get"}}),
            json!({"fault": {"jvmCall": {"library": "servlet"}}}),
        ),
        (
            "PodChaos",
            json!({"action": "pod-kill", "mode": "fixed-percent", "value": "50", "scheduler": {"cron": "0 0 9 */1 * 1-5"}}),
            json!({"schedule": "0 9 * * 1-5", "experiment": {"rounding": "down"}}),
        ),
    ] {
        assert_has(&only_spec(on_web(kind, fields)), &expected);
    }
}

#[test]
fn a_schedule_step_with_no_deadline_ends_with_its_parent() {
    let kill = json!({"action": "pod-kill", "mode": "one", "selector": {}});
    let templates = json!([
        {"name": "brief", "templateType": "Parallel", "deadline": "30s", "children": ["again"]},
        {"name": "again", "templateType": "Schedule", "schedule": {"schedule": "@every 10s", "type": "PodChaos", "podChaos": kill}},
        {"name": "all", "templateType": "Serial", "deadline": "1m", "children": ["brief", "again"]},
    ]);
    let made = only_spec(mesh(
        "Workflow",
        json!({"entry": "all", "templates": templates}),
    ));
    assert_has(
        &made["templates"][1],
        &json!({"deadline": "1m", "children": ["again-run"]}),
    );
}

#[test]
fn what_the_charts_defaults_would_refuse_is_warned_of_with_its_setting() {
    let elsewhere = json!({"namespaces": ["shop", "default", "kube-system"]});
    let fields = json!({"timeOffset": "48h", "duration": "30h", "selector": elsewhere});
    let warnings = on_web("TimeChaos", fields).warnings.join("\n");
    for remedy in [
        r#"drillNamespaces: {"default": {namespaces: ["kube-system", "shop"]}}"#,
        "policy.maxDuration: 1day6h",
        "policy.maxClockOffset",
        "policy.protectedNamespaces",
    ] {
        assert!(warnings.contains(remedy), "{remedy}: {warnings}");
    }
}
