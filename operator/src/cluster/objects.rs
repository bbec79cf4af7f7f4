//! Kubernetes' own objects, cut down so that thousands take little memory.

use std::collections::BTreeMap;
use std::net::IpAddr;

use faultd_proto::chaosblade;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Kind;

const ZONE_LABEL: &str = "topology.kubernetes.io/zone";
const MIRROR: &str = "kubernetes.io/config.mirror";
const DEFAULT_CONTAINER: &str = "kubectl.kubernetes.io/default-container";

/// What Istio, Linkerd, Kuma and Consul name the container that they inject. Some put it first.
const MESH_PROXIES: [&str; 5] = [
    "istio-proxy",
    "linkerd-proxy",
    "kuma-sidecar",
    "consul-dataplane",
    "envoy-sidecar",
];

/// Declares structs whose every field may be missing from the JSON.
macro_rules! lenient {
    ($($(#[$outer:meta])* pub struct $name:ident $fields:tt)*) => {
        $(
            #[derive(Debug, Clone, Default, Deserialize)]
            #[serde(default, rename_all = "camelCase")]
            $(#[$outer])*
            pub struct $name $fields
        )*
    };
}

lenient! {
    pub struct Meta {
        pub name: String,
        pub generate_name: String,
        pub namespace: String,
        pub uid: String,
        pub resource_version: String,
        pub generation: i64,
        pub creation_timestamp: Timestamp,
        pub deletion_timestamp: Option<Timestamp>,
        pub labels: BTreeMap<String, String>,
        pub annotations: BTreeMap<String, String>,
        pub finalizers: Vec<String>,
    }

    pub struct Pod {
        pub metadata: Meta,
        pub spec: PodSpec,
        pub status: PodStatus,
    }

    pub struct PodSpec {
        pub node_name: String,
        pub host_network: bool,
        pub service_account_name: String,
        pub restart_policy: String,
        pub scheduler_name: String,
        pub containers: Vec<Named>,
        pub scheduling_gates: Vec<Named>,
    }

    pub struct Named {
        pub name: String,
    }

    pub struct PodStatus {
        pub phase: String,
        pub message: String,
        #[serde(rename = "podIPs")]
        pub addresses: Vec<PodAddress>,
        pub container_statuses: Vec<ContainerStatus>,
    }

    pub struct PodAddress {
        pub ip: String,
    }

    pub struct ContainerStatus {
        pub name: String,
        #[serde(rename = "containerID")]
        pub container_id: String,
        pub state: ContainerState,
    }

    pub struct ContainerState {
        pub terminated: Option<Termination>,
    }

    pub struct Termination {
        pub exit_code: i32,
        pub reason: String,
        pub message: String,
    }

    pub struct Node {
        pub metadata: Meta,
    }

    /// A Node with its spec and its addresses, which only outages read.
    pub struct Machine {
        pub metadata: Meta,
        pub spec: MachineSpec,
        pub status: MachineStatus,
    }

    pub struct MachineStatus {
        pub addresses: Vec<MachineAddress>,
    }

    pub struct MachineAddress {
        pub address: String,
    }

    pub struct MachineSpec {
        #[serde(rename = "providerID")]
        pub provider_id: String,
        pub unschedulable: bool,
        /// Whole, because a patch replaces the list.
        pub taints: Vec<Value>,
    }

    pub struct Service {
        pub metadata: Meta,
        pub spec: ServiceSpec,
    }

    pub struct ServiceSpec {
        pub selector: BTreeMap<String, String>,
        #[serde(rename = "clusterIPs")]
        pub cluster_ips: Vec<String>,
        pub ports: Vec<Port>,
    }

    /// A Service's port and its endpoints' have the same name.
    pub struct Port {
        pub name: String,
        pub port: u16,
    }

    /// Its lists are null when they are empty.
    pub struct EndpointSlice {
        pub endpoints: Option<Vec<Endpoint>>,
        pub ports: Option<Vec<Port>>,
    }

    pub struct Endpoint {
        pub addresses: Vec<String>,
    }
}

impl Meta {
    pub fn full_name(&self) -> String {
        if self.namespace.is_empty() {
            self.name.clone()
        } else {
            format!("{}/{}", self.namespace, self.name)
        }
    }

    /// Whether a pod only mirrors one that the kubelet runs from a file.
    pub fn is_static(&self) -> bool {
        self.annotations.contains_key(MIRROR)
    }

    /// A node's.
    pub fn zone(&self) -> Option<&String> {
        self.labels.get(ZONE_LABEL)
    }

    pub fn has_labels(&self, wanted: &BTreeMap<String, String>) -> bool {
        wanted
            .iter()
            .all(|(key, value)| self.labels.get(key) == Some(value))
    }

    /// The owner references of a child of this object.
    pub fn as_owner(&self, kind: Kind) -> Value {
        json!([
            {
                "apiVersion": kind.api_version(),
                "kind": kind.name,
                "name": self.name,
                "uid": self.uid,
                "controller": true,
            },
        ])
    }
}

impl Pod {
    /// The container that does the pod's own work.
    pub fn application(&self) -> Option<&String> {
        let names = || self.spec.containers.iter().map(|container| &container.name);
        let own = || names().filter(|name| !MESH_PROXIES.contains(&name.as_str()));
        let preferred = self.metadata.annotations.get(DEFAULT_CONTAINER);
        // A mesh's gateway has nothing but the proxy.
        own()
            .find(|name| Some(*name) == preferred)
            .or(own().next())
            .or(names().next())
    }

    /// The names of the containers whose IDs start with one of these.
    pub fn containers_with_ids(&self, starts: &[String]) -> Vec<&String> {
        let is_meant = |one: &&ContainerStatus| {
            let id = chaosblade::container_id(&one.container_id);
            starts.iter().any(|start| id.starts_with(start))
        };
        let found = self.status.container_statuses.iter().filter(is_meant);
        found.map(|one| &one.name).collect()
    }

    /// One of the fields by which the API server selects running pods.
    pub fn field(&self, path: &str) -> Option<&str> {
        Some(match path {
            "metadata.name" => &self.metadata.name,
            "metadata.namespace" => &self.metadata.namespace,
            "spec.nodeName" => &self.spec.node_name,
            "spec.serviceAccountName" => &self.spec.service_account_name,
            "spec.restartPolicy" => &self.spec.restart_policy,
            "spec.schedulerName" => &self.spec.scheduler_name,
            "spec.hostNetwork" if self.spec.host_network => "true",
            "spec.hostNetwork" => "false",
            "status.phase" => &self.status.phase,
            "status.podIP" => self.status.addresses.first().map_or("", |first| &first.ip),
            _ => return None,
        })
    }

    pub fn is_running(&self) -> bool {
        self.status.phase == "Running" && self.metadata.deletion_timestamp.is_none()
    }

    pub fn addresses(&self) -> impl Iterator<Item = IpAddr> {
        self.status
            .addresses
            .iter()
            .filter_map(|address| address.ip.parse().ok())
    }
}

impl Service {
    /// None for a headless Service or an external name.
    pub fn addresses(&self) -> impl Iterator<Item = IpAddr> {
        self.spec
            .cluster_ips
            .iter()
            .filter_map(|address| address.parse().ok())
    }

    pub fn fronts(&self, pod: &Pod) -> bool {
        !self.spec.selector.is_empty() && pod.metadata.has_labels(&self.spec.selector)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_container_is_the_application_and_never_a_proxy() {
        for (names, annotation, expected) in [
            ("app logs", "", "app"),
            ("linkerd-proxy app", "", "app"),
            ("istio-proxy logs app", "app", "app"),
            ("istio-proxy app", "istio-proxy", "app"),
            ("app logs", "gone", "app"),
            ("istio-proxy", "", "istio-proxy"),
        ] {
            let containers: Vec<_> = names.split(' ').map(|name| json!({"name": name})).collect();
            let pod: Pod = serde_json::from_value(json!({
                "metadata": {"annotations": {DEFAULT_CONTAINER: annotation}},
                "spec": {"containers": containers},
            }))
            .unwrap();
            assert_eq!(pod.application().unwrap(), expected, "{names}");
        }
    }
}
