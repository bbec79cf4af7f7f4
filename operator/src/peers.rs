//! From an experiment's peers to addresses.

use std::collections::BTreeSet;
use std::net::IpAddr;

use faultd_proto::text::quoted;
use faultd_proto::v1::Fault;
use faultd_proto::{invalid, validate};

use crate::api::experiment::{Experiment, Peer};
use crate::api::selector::Pods;
use crate::api::service::{Backends, hosts};
use crate::cluster::{Cluster, ENDPOINT_SLICE, EndpointSlice, POD, Pod, SERVICE, Service};
use crate::selection::{self, NodesByName};

/// Fails with an `Invalid` if any peer has no address, because a fault with no peers hits everyone.
pub async fn resolve(
    cluster: &Cluster,
    experiment: &Experiment,
    namespace: &str,
    nodes: &NodesByName,
) -> anyhow::Result<Vec<String>> {
    let Some(peers) = &experiment.spec.peers else {
        return Ok(Vec::new());
    };
    let mut all = BTreeSet::new();
    for (number, peer) in (1..).zip(peers) {
        let addresses = addresses_of(cluster, peer, namespace, nodes).await?;
        if addresses.is_empty() {
            let what = peer
                .service
                .as_ref()
                .or(peer.host.as_ref())
                .map_or_else(|| format!("number {number}"), |name| quoted(name));
            return Err(
                invalid!("peer {what} has no address; check that it exists and runs").into(),
            );
        }
        all.extend(addresses);
    }
    if all.is_empty() {
        return Err(
            invalid!("peers is empty; give one, or leave it out to hit all traffic").into(),
        );
    }
    let all: Vec<_> = all.iter().map(ToString::to_string).collect();
    experiment
        .action
        .on_agent(&all)
        .iter()
        .try_for_each(validate::fault)?;
    Ok(all)
}

/// A client sends to a Service's address, and a server hears from pods, so both belong.
async fn addresses_of(
    cluster: &Cluster,
    peer: &Peer,
    own: &str,
    nodes: &NodesByName,
) -> anyhow::Result<Vec<IpAddr>> {
    let mut addresses = Vec::new();
    if let Some(host) = &peer.host {
        addresses.extend(
            tokio::net::lookup_host((host.as_str(), 0))
                .await
                .into_iter()
                .flatten()
                .map(|found| found.ip()),
        );
    }
    if let Some(selector) = &peer.pods {
        let mut pods = selection::pods(cluster, selector, own, nodes).await?;
        fastrand::shuffle(&mut pods);
        let drawn = peer.count.or(peer
            .percent
            .map(|percent| (pods.len() * percent).div_ceil(100)));
        pods.truncate(drawn.unwrap_or(usize::MAX));
        let chosen: BTreeSet<_> = pods.iter().map(|pod| &pod.metadata.uid).collect();
        for namespace in selector.namespaces(own) {
            let mut passed_over = cluster.list::<Pod>(POD, namespace, "").await?;
            passed_over.retain(|pod| pod.is_running() && !chosen.contains(&pod.metadata.uid));
            for service in cluster.list::<Service>(SERVICE, namespace, "").await? {
                let fronts = |pods: &[Pod]| {
                    pods.iter()
                        .any(|pod| pod.metadata.namespace == namespace && service.fronts(pod))
                };
                // Through the Service, the pods that were not chosen would be hit too.
                if fronts(&pods) && !fronts(&passed_over) {
                    addresses.extend(service.addresses());
                }
            }
        }
        addresses.extend(pods.iter().flat_map(|pod| pod.addresses()));
    }
    if let Some((namespace, name)) = peer
        .service
        .as_deref()
        .map(|given| given.split_once('/').unwrap_or((own, given)))
        && let Some(service) = cluster.get::<Service>(SERVICE, namespace, name).await?
    {
        let behind = Pods {
            labels: service.spec.selector.clone(),
            ..Pods::default()
        };
        addresses.extend(service.addresses());
        // Another namespace's pods are not for this one to list.
        if !behind.labels.is_empty() && namespace == own {
            let pods = selection::pods(cluster, &behind, namespace, nodes).await?;
            addresses.extend(pods.iter().flat_map(|pod| pod.addresses()));
        } else if addresses.is_empty() {
            // A headless Service has nothing but its endpoints.
            addresses.extend(backends_of(cluster, &service).await?.endpoints);
        }
    }
    Ok(addresses)
}

/// The Services whose addresses are among the fault's peers or exceptions.
pub async fn services(
    cluster: &Cluster,
    experiment: &Experiment,
    peers: &[String],
) -> anyhow::Result<Vec<Backends>> {
    let mut named = BTreeSet::new();
    let mut fault = experiment.action.on_agent(peers);
    if let Some(matchers) = fault.as_mut().and_then(Fault::matchers_mut) {
        for matcher in matchers {
            named.extend(hosts(&matcher.peers).chain(hosts(&matcher.except_peers)));
        }
    }
    let mut found = Vec::new();
    if named.is_empty() {
        return Ok(found);
    }
    for service in cluster.list::<Service>(SERVICE, "", "").await? {
        if service.addresses().any(|address| named.contains(&address)) {
            found.push(backends_of(cluster, &service).await?);
        }
    }
    let fault = experiment.action.with_services(peers, &found);
    fault.iter().try_for_each(validate::fault)?;
    Ok(found)
}

/// Ready or not, because an endpoint can become ready while the fault lasts.
async fn backends_of(cluster: &Cluster, service: &Service) -> anyhow::Result<Backends> {
    let meta = &service.metadata;
    let labels = format!("kubernetes.io/service-name={}", meta.name);
    let slices: Vec<EndpointSlice> = cluster
        .list(ENDPOINT_SLICE, &meta.namespace, &labels)
        .await?;
    let mut endpoints = BTreeSet::new();
    let mut ports = BTreeSet::new();
    for slice in slices {
        for endpoint in slice.endpoints.unwrap_or_default() {
            endpoints.extend(hosts(&endpoint.addresses));
        }
        for target in slice.ports.unwrap_or_default() {
            let own = service
                .spec
                .ports
                .iter()
                .find(|own| own.name == target.name);
            // A slice's port may have no number.
            let numbered = own.filter(|_| target.port != 0);
            ports.extend(numbered.map(|own| (own.port, target.port)));
        }
    }
    Ok(Backends {
        addresses: service.addresses().collect(),
        endpoints: endpoints.into_iter().collect(),
        ports: ports.into_iter().collect(),
    })
}
