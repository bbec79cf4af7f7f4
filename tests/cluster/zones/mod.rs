//! Two nodes in two zones, with CoreDNS and the chart's own operators. `make test-zones` runs these.

mod outages;

use std::sync::Once;

use faultd_tests::command::run;
use faultd_tests::{eventually, text};
use serde_json::{Value, json};

use crate::cluster::*;
use crate::{hooks, servers};

const ZONES: [&str; 2] = ["zone-a", "zone-b"];
const WEB_SERVICE: &str = "web.shop.svc.cluster.local:80";
const DNS_SERVICE: &str = "10.96.0.10";

/// A `web` pod and a client in each zone, each named after it.
fn install_in_two_zones() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        work_dir();
        run(
            "helm install faultd deploy/chart --namespace faultd --create-namespace \
             --set policy.allowNodeFaults=true --set drillNamespaces.shop.nodes=true \
             --set outages.nodes=true --set outages.allowOwnNode=true \
             --set operator.callHosts={10.200.0.1}",
        );
        make_namespace("shop");
        apply(&service("web", json!({"app": "web"})));
        let mut pods = Vec::new();
        for zone in ZONES {
            let web = probed(pod_manifest(&format!("web-{zone}"), json!({"app": "web"})));
            for mut pod in [web, pod_manifest(&format!("client-{zone}"), json!({}))] {
                pod["spec"]["nodeSelector"] = json!({"topology.kubernetes.io/zone": zone});
                pods.push(pod);
            }
        }
        start_pods(&pods);
        await_agent();
        kubectl("-n faultd rollout status deployment/faultd-operator --timeout 180s");
    });
}

fn in_client(zone: &str, arguments: &str) -> bool {
    try_kubectl(&format!(
        "-n shop exec client-{zone} -- /workload {arguments}"
    ))
    .code
        == 0
}

fn reaches(from_zone: &str, to: &str) -> bool {
    in_client(from_zone, &format!("time {}:80", address(to)))
}

fn ready_endpoints() -> Vec<String> {
    let slices = get("-n shop endpointslices -l kubernetes.io/service-name=web");
    let endpoints = slices["items"][0]["endpoints"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    let ready = endpoints
        .iter()
        .filter(|endpoint| endpoint["conditions"]["ready"] == true);
    ready
        .map(|endpoint| text(&endpoint["zone"]).to_owned())
        .collect()
}

fn stop(name: &str) -> Value {
    kubectl(&format!(
        "-n shop annotate experiment {name} faultd.io/stop=done"
    ));
    finishes(&format!("experiment/{name}"), "Aborted", 90)
}

#[test]
fn check_answers_for_both_nodes() {
    install_in_two_zones();
    let table = kubectl("faultd check");
    assert!(
        table.starts_with("node1, node2: Linux ") && !table.contains(" no "),
        "{table}"
    );
}

#[test]
fn the_drill_takes_one_zone_down_while_the_other_serves() {
    install_in_two_zones();
    eventually(60, "both zones serve", || ready_endpoints().len() == 2);
    let _alertmanager = servers::alertmanager();
    let mut workflow = hooks::example_drill("zones", "60s");
    hooks::template(&mut workflow, "one-zone")["with"] =
        json!(ZONES.map(|zone| json!({"zone": zone})));
    apply(&workflow);

    eventually(180, "a zone is down", || ready_endpoints().len() == 1);
    let up = ready_endpoints().remove(0);
    let down = ZONES.into_iter().find(|zone| *zone != up).unwrap();
    for (node, zone) in NODE_ADDRESSES.into_iter().zip(ZONES) {
        let rule = format!(
            "iptables-save -t nat | grep -c 'DNAT.*{}:80' || true",
            address(&format!("web-{down}"))
        );
        eventually(20, "kube-proxy has dropped the endpoint", || {
            on_node_at(node, &rule).stdout == "0\n"
        });
        assert!(!reaches(zone, &format!("web-{down}")), "from {zone}");
        for _ in 0..4 {
            assert!(
                in_client(zone, &format!("call {WEB_SERVICE} /")),
                "from {zone}"
            );
        }
    }
    assert_eq!(ready_endpoints(), [up], "it served while the zone was down");

    let status = finishes("workflow/zones", "Completed", 240);
    let calls = hooks::calls("zones");
    let last = format!("the drill in {down} is over: Passed");
    assert!(
        calls.len() == 2 && calls[1].contains(&last),
        "{calls:?} {status:#}"
    );
    eventually(60, "both zones serve again", || {
        ready_endpoints().len() == 2
    });
    kubectl("faultd verify");
}

#[test]
fn a_partition_between_nodes_cuts_their_pods_apart_and_nothing_else() {
    install_in_two_zones();
    let across = || {
        [
            reaches("zone-a", "web-zone-b"),
            reaches("zone-b", "web-zone-a"),
        ]
    };
    let within = || {
        [
            reaches("zone-a", "web-zone-a"),
            reaches("zone-b", "web-zone-b"),
        ]
    };
    assert_eq!(across(), [true; 2]);
    // Only the applications, so that the operator can reach both agents from either node.
    let spec = json!({
        "selector": {"nodes": {"names": ["node2"]}},
        "duration": "10m",
        "peers": [{"pods": {"zones": ["zone-a"]}}],
        "fault": {"network": {"partition": true, "matchers": [{"peers": [NODE_ADDRESSES[0]]}]}},
    });
    apply(&resource("Experiment", "split", spec));
    is_injected("split");
    assert_eq!((across(), within()), ([false; 2], [true; 2]));
    assert_ne!(
        on_node(&format!("ping -c 1 -W 1 {}", NODE_ADDRESSES[1])).code,
        0
    );
    assert_eq!(stop("split")["outcomes"], json!({"RECOVERED": 1}));
    assert_eq!(across(), [true; 2]);
}

#[test]
fn a_partition_that_excepts_dns_keeps_names_resolving() {
    install_in_two_zones();
    let mut spec = delay_on("client-zone-b", "10m");
    spec["fault"]["network"] =
        json!({"partition": true, "matchers": [{"exceptPeers": [DNS_SERVICE]}]});
    apply(&resource("Experiment", "all-but-dns", spec));
    is_injected("all-but-dns");
    assert!(in_client("zone-b", &format!("resolve {WEB_SERVICE}")));
    assert!(!reaches("zone-b", "web-zone-b"));
    stop("all-but-dns");
}

/// It runs last, by its name.
#[test]
fn when_a_node_reboots_its_fault_is_not_resumed_and_the_other_goes_on() {
    install_in_two_zones();
    // The operators must not be what reboots.
    kubectl(
        "-n faultd patch deployment faultd-operator -p {\"spec\":{\"replicas\":1,\"template\":{\"spec\":{\"nodeName\":\"node1\"}}}}",
    );
    kubectl("-n faultd rollout status deployment/faultd-operator --timeout 180s");
    let spec = json!({
        "selector": {"pods": {"names": ["client-zone-a", "client-zone-b"]}},
        "mode": "all",
        "duration": "20m",
        "fault": {"network": {"delay": "300ms"}},
    });
    apply(&resource("Experiment", "rebooted", spec));
    is_injected("rebooted");
    let second = NODE_ADDRESSES[1];
    on_node_at(second, "mkdir /srv/filled; faultctl inject disk-fill --node --path /srv/filled --size 20Mi --for 20m --uid filled").success();
    assert!(is_delayed(&address("client-zone-a")) && is_delayed(&address("client-zone-b")));

    let boot = || get("node/node2")["status"]["nodeInfo"]["bootID"].take();
    let before = boot();
    on_node_at(
        second,
        "sync; (sleep 1; echo b >/proc/sysrq-trigger) &>/dev/null &",
    )
    .success();
    eventually(300, "the node is back", || boot() != before);
    eventually(300, "its agent and its pod are back", || {
        on_node_at(second, "faultctl list").code == 0
            && restarts("client-zone-b") == 1
            && connect_time(&address("client-zone-b")).is_some()
    });
    let records = on_node_at(second, "faultctl list -o json").json()["experiments"].take();
    for record in &records.as_array().unwrap()[..2] {
        assert_eq!(record["outcome"], "OUTCOME_INTERRUPTED", "{record:#}");
    }
    assert_eq!(on_node_at(second, "ls -A /srv/filled").success(), "");
    assert!(is_delayed(&address("client-zone-a")) && !is_delayed(&address("client-zone-b")));

    let outcomes = || get("-n shop experiment/rebooted")["status"]["outcomes"].take();
    eventually(60, "the operator learns of it", || {
        outcomes()["INTERRUPTED"] == 1
    });
    assert_eq!(
        stop("rebooted")["outcomes"],
        json!({"INTERRUPTED": 1, "RECOVERED": 1})
    );
    kubectl("faultd verify");
}

#[test]
fn a_unit_and_a_file_of_one_node_are_taken_away_and_come_back() {
    install_in_two_zones();
    let on_each =
        |script: &str| NODE_ADDRESSES.map(|address| on_node_at(address, script).code == 0);
    assert_eq!(
        on_each("systemctl start nginx; echo own >/srv/note"),
        [true; 2]
    );
    for (fault, check) in [
        (
            json!({"systemdStop": {"unit": "nginx"}}),
            "curl -s http://127.0.0.1/",
        ),
        (
            json!({"nginxResponse": {"paths": ["/"], "status": 503}}),
            "curl -sf http://127.0.0.1/",
        ),
        (
            json!({"file": {"path": "/srv/note", "delete": true}}),
            "cat /srv/note",
        ),
    ] {
        let spec =
            json!({"selector": {"nodes": {"names": ["node2"]}}, "duration": "10m", "fault": fault});
        apply(&resource("Experiment", "on-a-node", spec));
        is_injected("on-a-node");
        assert_eq!(on_each(check), [true, false], "{fault}");
        kubectl("-n shop delete experiment on-a-node --timeout 60s");
        assert_eq!(on_each(check), [true; 2], "{fault}");
    }
    assert_eq!(on_each("systemctl stop nginx; rm /srv/note"), [true; 2]);
}
