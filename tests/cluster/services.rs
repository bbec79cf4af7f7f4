//! Services as peers and exceptions, under a load balancer in the socket, as Cilium has it.

use faultd_tests::text;
use serde_json::{Value, json};

use crate::cluster::*;
use crate::operator::Operator;

/// Whether web-a's connections to this address and port are slow or fail, while a fault is on.
fn is_hit(to: &str) -> bool {
    (0..3).all(|_| {
        let timed = try_kubectl(&format!("-n shop exec web-a -- /workload time {to}"));
        timed.code != 0 || timed.stdout.trim().parse::<u32>().unwrap() >= 300
    })
}

fn during(name: &str, network: Value, peers: Value, work: impl FnOnce()) {
    let mut spec = delay_on("web-a", "10m");
    spec["fault"]["network"] = network;
    if !peers.is_null() {
        spec["peers"] = peers;
    }
    apply(&resource("Experiment", name, spec));
    is_injected(name);
    work();
    kubectl(&format!("-n shop delete experiment {name} --timeout 60s"));
}

#[test]
fn a_service_in_another_namespace_matches_by_its_endpoints_and_their_port() {
    let _operator = Operator::start();
    make_namespace("data");
    let mut pod = pod_manifest("store", json!({"app": "store"}));
    pod["metadata"]["namespace"] = "data".into();
    let mut store = service("store", json!({"app": "store"}));
    store["metadata"]["namespace"] = "data".into();
    store["spec"]["ports"] = json!([{"port": 5432, "targetPort": 80}]);
    let mut headless = store.clone();
    headless["metadata"]["name"] = "headless".into();
    headless["spec"]["clusterIP"] = "None".into();
    apply(&store);
    apply(&headless);
    start_pods(&[pod]);
    let service_address = text(&get("-n data service/store")["spec"]["clusterIP"]).to_owned();
    let endpoint = text(&get("-n data pod/store")["status"]["podIP"]).to_owned();
    let to_store = format!("{service_address}:5432");
    let to_other = format!("{}:80", WEB_ADDRESSES[1]);
    let program = on_node(&format!("lab balance {to_store} {endpoint}:80")).success();
    let attachment = format!(
        "/sys/fs/cgroup/kubepods.slice cgroup_inet4_connect pinned {}",
        program.trim()
    );
    on_node(&format!("bpftool cgroup attach {attachment} multi")).success();

    // The agent alone knows no Services, which shows that the balancer is at work.
    faultctl(&format!(
        "inject network --pod shop/web-a --partition --peer {service_address} --uid unaware"
    ))
    .success();
    assert!(!is_hit(&to_store));
    faultctl("recover unaware").success();

    let by_port = json!({"delay": "300ms", "matchers": [{"peerPorts": ["5432"]}]});
    let by_address = json!({"delay": "300ms", "matchers": [{"peers": [service_address]}]});
    for (name, network, peers) in [
        ("by-port", by_port, json!([{"service": "data/store"}])),
        ("by-address", by_address, Value::Null),
        (
            "headless",
            json!({"delay": "300ms"}),
            json!([{"service": "data/headless"}]),
        ),
    ] {
        during(name, network, peers, || {
            assert!(is_hit(&to_store) && !is_hit(&to_other), "{name}")
        });
    }
    let excepting = json!({"partition": true, "matchers": [{"exceptPeers": [service_address]}]});
    during("excepting", excepting, Value::Null, || {
        assert!(!is_hit(&to_store) && is_hit(&to_other))
    });
    on_node(&format!("bpftool cgroup detach {attachment}")).success();
    kubectl("delete namespace data --wait=false");
}
