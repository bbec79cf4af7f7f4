//! What is really in the cluster, for the form to suggest.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::draft;
use crate::api::check_label;
use crate::cluster::{Cluster, DEPLOYMENT, Meta, NAMESPACE, POD, Pod, SERVICE, Service};
use crate::plugin::console::live::Trouble;
use crate::plugin::console::views::states;
use crate::plugin::console::{Console, faults};
use crate::selection;

const MAX_AGE: Duration = Duration::from_secs(20);
const MAX_NAMESPACES: usize = 5;

/// Controllers put these on, with a value that changes at each rollout or for each pod.
const PASSING_LABELS: [&str; 5] = [
    "pod-template-hash",
    "pod-template-generation",
    "controller-revision-hash",
    "statefulset.kubernetes.io/pod-name",
    "apps.kubernetes.io/pod-index",
];

#[derive(serde::Deserialize)]
struct AnyObject {
    metadata: Meta,
}

/// The latest one, for each set of namespaces.
#[derive(Default)]
pub struct Inventories(Mutex<HashMap<BTreeSet<String>, Dated>>);

type Dated = (Instant, Arc<Inventory>);

#[derive(Default)]
pub struct Inventory {
    /// The values for each of the form's lists, by the name that [`list_for`] gives it.
    pub lists: BTreeMap<&'static str, BTreeSet<String>>,
    /// How many running pods have each label.
    pub labels: BTreeMap<(String, String), usize>,
    /// Why some of it is missing.
    pub gap: Option<String>,
}

/// The list that suits the field at this pointer.
pub fn list_for(pointer: &str) -> Option<&'static str> {
    let endings = [
        ("/pods/names", "pods"),
        ("/pods/labels", "pod-labels"),
        ("/pods/nodes", "nodes"),
        ("/nodes/names", "nodes"),
        ("/nodes/labels", "node-labels"),
        ("/nodeLabels", "node-labels"),
        ("/zones", "zones"),
        ("/namespace", "namespaces"),
        ("/namespaces", "namespaces"),
        ("/container", "containers"),
        ("/service", "services"),
        ("/url", "urls"),
        ("/address", "addresses"),
        ("/workload/name", "deployments"),
    ];
    let found = endings
        .into_iter()
        .find(|(ending, _)| pointer.ends_with(ending));
    found.map(|(_, list)| list)
}

impl Inventory {
    fn add(&mut self, list: &'static str, value: impl Into<String>) {
        self.lists.entry(list).or_default().insert(value.into());
    }

    /// Only the first gap is told. With few rights, there would be one for each list.
    fn unless_missing<T: Default>(&mut self, result: anyhow::Result<T>) -> T {
        result.unwrap_or_else(|error| {
            self.gap
                .get_or_insert(states::explanation(&Trouble::from(&error)));
            T::default()
        })
    }

    fn add_pods(&mut self, pods: Vec<Pod>) {
        for pod in pods.into_iter().filter(Pod::is_running) {
            self.add("pods", pod.metadata.name);
            self.add("nodes", pod.spec.node_name);
            for container in pod.spec.containers {
                self.add("containers", container.name);
            }
            for (key, value) in pod.metadata.labels {
                if !PASSING_LABELS.contains(&key.as_str()) {
                    self.add("pod-labels", format!("{key}={value}"));
                    *self.labels.entry((key, value)).or_default() += 1;
                }
            }
        }
    }

    async fn add_beside_pods(&mut self, cluster: &Cluster, namespace: &str) {
        let services = cluster.list::<Service>(SERVICE, namespace, "").await;
        for service in self.unless_missing(services) {
            let name = service.metadata.name;
            for port in service.spec.ports {
                self.add("urls", format!("http://{name}:{}/", port.port));
                self.add("addresses", format!("{name}:{}", port.port));
            }
            self.add("services", name);
        }
        let deployments = cluster.list::<AnyObject>(DEPLOYMENT, namespace, "").await;
        for deployment in self.unless_missing(deployments) {
            self.add("deployments", deployment.metadata.name);
        }
    }

    async fn add_cluster(&mut self, cluster: &Cluster) {
        for (name, node) in self.unless_missing(selection::nodes(cluster).await) {
            self.add("nodes", name);
            if let Some(zone) = node.metadata.zone() {
                self.add("zones", zone);
            }
            for (key, value) in &node.metadata.labels {
                self.add("node-labels", format!("{key}={value}"));
            }
        }
        let namespaces = cluster.list_metadata::<AnyObject>(NAMESPACE).await;
        for namespace in self.unless_missing(namespaces) {
            self.add("namespaces", namespace.metadata.name);
        }
    }
}

impl Console {
    /// Of the draft's namespace, and of those that its selectors name.
    pub async fn inventory_for(&self, draft: &Value) -> Arc<Inventory> {
        let own = draft::namespace(draft);
        let mut namespaces =
            crate::api::contents::reach(faults::written_experiments(&draft["spec"]), own);
        namespaces.retain(|name| check_label("", name).is_ok());
        let cache = || {
            self.inventories
                .0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        cache().retain(|_, (time, _)| time.elapsed() < MAX_AGE);
        if let Some((_, known)) = cache().get(&namespaces) {
            return known.clone();
        }
        let mut inventory = Inventory::default();
        for namespace in namespaces.iter().take(MAX_NAMESPACES) {
            self.add_namespace(&mut inventory, namespace).await;
        }
        inventory.add_cluster(&self.session.cluster).await;
        let inventory = Arc::new(inventory);
        cache().insert(namespaces, (Instant::now(), inventory.clone()));
        inventory
    }

    async fn add_namespace(&self, inventory: &mut Inventory, namespace: &str) {
        let cluster = &self.session.cluster;
        let pods = cluster.list::<Pod>(POD, namespace, "").await;
        let is_denied = pods
            .as_ref()
            .is_err_and(|error| Trouble::from(error).is_denial);
        let pods = inventory.unless_missing(pods);
        inventory.add_pods(pods);
        inventory.add_beside_pods(cluster, namespace).await;
        if !is_denied {
            return;
        }
        // `faultd-user` may not list pods, but the operator names those that a run could hit.
        let any =
            serde_json::json!({"selector": {"pods": {}}, "fault": {"noop": {}}, "duration": "1s"});
        let answer = self.session.look("Experiment", &any, namespace, true).await;
        let outlooks = inventory.unless_missing(answer).experiments;
        for place in outlooks.into_iter().flat_map(|outlook| outlook.candidates) {
            inventory.add("pods", place.name.rsplit('/').next().unwrap_or_default());
            inventory.add("nodes", place.node);
            place
                .zone
                .into_iter()
                .for_each(|zone| inventory.add("zones", zone));
        }
    }
}
