//! The nodes, pods and Services that the stand-ins stand behind.

use std::collections::HashMap;
use std::net::Ipv4Addr;

use faultd_proto::v1::ResolvedTarget;
use faultd_tests::command::{finish, words, write};
use faultd_tests::text;
use serde_json::{Value, json};

pub const NODES: [(&str, &str); 6] = [
    ("stand-in-a1", "zone-a"),
    ("stand-in-b1", "zone-b"),
    ("stand-in-c1", "zone-c"),
    ("stand-in-a2", "zone-a"),
    ("stand-in-b2", "zone-b"),
    ("stand-in-c2", "zone-c"),
];

/// Each has a namespace, a name and a number of pods.
pub const APPS: [(&str, &str, usize); 7] = [
    ("shop", "web", 6),
    ("shop", "checkout", 3),
    ("shop", "cart", 3),
    ("shop", "search", 2),
    ("shop", "db", 1),
    ("payments", "gateway", 2),
    ("payments", "ledger", 1),
];

/// The pods are dealt to the nodes in turn, and the ledger's is the last.
pub const NODE_OF_THE_LEDGER: usize = 5;

fn loopback(network: u8, index: usize) -> Ipv4Addr {
    Ipv4Addr::new(127, network, 0, 10 + u8::try_from(index).expect("a few"))
}

pub fn agent_address(node: usize) -> Ipv4Addr {
    loopback(95, node)
}

/// In the control plane's range for Services.
pub fn service_address(app: usize) -> Ipv4Addr {
    loopback(96, app)
}

fn object(kind: &str, namespace: &str, name: &str, labels: Value) -> Value {
    json!({
        "apiVersion": if kind == "Deployment" { "apps/v1" } else { "v1" },
        "kind": kind,
        "metadata": {"name": name, "namespace": namespace, "labels": labels},
    })
}

fn pod_spec() -> Value {
    json!({"containers": [{"name": "app", "image": "stand-in.invalid/nothing"}]})
}

fn pod(namespace: &str, name: &str, labels: Value, node: &str, address: Ipv4Addr) -> Value {
    let mut pod = object("Pod", namespace, name, labels);
    pod["spec"] = pod_spec();
    pod["spec"]["nodeName"] = node.into();
    pod["status"] = json!({"phase": "Running", "podIP": address, "podIPs": [{"ip": address}]});
    pod
}

fn all(shop_port: u16) -> Vec<Value> {
    let mut objects = Vec::new();
    for (index, (name, zone)) in NODES.into_iter().enumerate() {
        objects.push(object(
            "Node",
            "",
            name,
            json!({"topology.kubernetes.io/zone": zone}),
        ));
        let labels =
            json!({"app.kubernetes.io/name": "faultd", "app.kubernetes.io/component": "agent"});
        objects.push(pod("faultd", name, labels, name, agent_address(index)));
    }
    let mut dealt = 0;
    for (index, (namespace, app, pods)) in APPS.into_iter().enumerate() {
        let labels = json!({"app": app});
        for number in 1..=pods {
            let (node, _) = NODES[dealt % NODES.len()];
            let name = format!("{app}-{number}");
            objects.push(pod(
                namespace,
                &name,
                labels.clone(),
                node,
                loopback(97, dealt),
            ));
            dealt += 1;
        }
        let mut service = object("Service", namespace, app, labels.clone());
        service["spec"] = json!({
            "selector": labels,
            "clusterIP": service_address(index),
            "ports": [{"port": shop_port}],
        });
        let mut deployment = object("Deployment", namespace, app, labels.clone());
        deployment["spec"] = json!({
            "replicas": pods,
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": pod_spec()},
        });
        deployment["status"] =
            json!({"replicas": pods, "readyReplicas": pods, "availableReplicas": pods});
        objects.extend([service, deployment]);
    }
    objects
}

fn send(command: &str, items: Vec<Value>) {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    write(
        &file,
        json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string(),
    );
    finish(words(command).arg("-f").arg(file.path())).success();
}

/// Returns each pod by its UID.
pub fn create(shop_port: u16) -> HashMap<String, ResolvedTarget> {
    let mut objects = all(shop_port);
    send("kubectl create --validate=false", objects.clone());
    objects.retain(|object| object["status"].is_object());
    send(
        "kubectl apply --validate=false --server-side --subresource status",
        objects,
    );

    let pods = finish(&mut words("kubectl get pods --all-namespaces -o json")).json();
    let resolve = |pod: &Value| {
        let field = |key| text(&pod["metadata"][key]).to_owned();
        let target = ResolvedTarget {
            namespace: field("namespace"),
            pod: field("name"),
            ..ResolvedTarget::default()
        };
        (field("uid"), target)
    };
    pods["items"]
        .as_array()
        .into_iter()
        .flatten()
        .map(resolve)
        .collect()
}
