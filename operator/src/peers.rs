//! From an experiment's peers to addresses.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use faultd_proto::text::quoted;
use faultd_proto::v1::Fault;
use faultd_proto::{invalid, validate, values};
use ipnet::IpNet;

use crate::api::experiment::Experiment;
use crate::api::peer::{Peer, PortedPeers};
use crate::api::selector::Pods;
use crate::api::service::{Backends, hosts};
use crate::cluster::{Cluster, ENDPOINT_SLICE, EndpointSlice, POD, Pod, SERVICE, Service};
use crate::selection::{self, Candidate, NodesByName};

#[derive(Default)]
pub struct Resolved {
    /// Those that count on any port.
    pub addresses: Vec<String>,
    pub ported: Vec<PortedPeers>,
}

/// Fails with an `Invalid` if any peer has no address, because a fault with no peers hits everyone.
pub async fn resolve(
    cluster: &Cluster,
    experiment: &Experiment,
    namespace: &str,
    nodes: &NodesByName,
) -> anyhow::Result<Resolved> {
    let mut resolved = Resolved::default();
    let Some(peers) = &experiment.spec.peers else {
        return Ok(resolved);
    };
    let mut by_ports: BTreeMap<_, BTreeSet<IpNet>> = BTreeMap::new();
    for (number, peer) in (1..).zip(peers) {
        let networks: Vec<_> = match &peer.host {
            Some(cidr) if cidr.contains('/') => vec![values::peer(cidr)?],
            _ => {
                let addresses = addresses_of(cluster, peer, namespace, nodes).await?;
                addresses.into_iter().map(IpNet::from).collect()
            }
        };
        if networks.is_empty() {
            let what = peer
                .service
                .as_ref()
                .or(peer.host.as_ref())
                .map_or_else(|| format!("number {number}"), |name| quoted(name));
            return Err(
                invalid!("peer {what} has no address; check that it exists and runs").into(),
            );
        }
        let ports = (peer.port, peer.local_port);
        by_ports.entry(ports).or_default().extend(networks);
    }
    if by_ports.is_empty() {
        return Err(
            invalid!("peers is empty; give one, or leave it out to hit all traffic").into(),
        );
    }
    for ((port, local_port), networks) in by_ports {
        let addresses = networks.iter().map(show).collect();
        match port.or(local_port) {
            None => resolved.addresses = addresses,
            Some(_) => resolved.ported.push(PortedPeers {
                addresses,
                port,
                local_port,
            }),
        }
    }
    resolved
        .fault(experiment, &[])
        .iter()
        .try_for_each(validate::fault)?;
    Ok(resolved)
}

fn show(network: &IpNet) -> String {
    if network.prefix_len() == network.max_prefix_len() {
        network.addr().to_string()
    } else {
        network.to_string()
    }
}

impl Resolved {
    fn fault(&self, experiment: &Experiment, services: &[Backends]) -> Option<Fault> {
        experiment
            .action
            .with_peers(&self.addresses, &self.ported, services)
    }

    /// Marks the victims that are peers. Returns their addresses, and those of the Services that
    /// have no others behind them, from which their replies seem to come.
    pub fn mark_victims(&self, chosen: &mut [Candidate], services: &[Backends]) -> Vec<String> {
        let peers: BTreeSet<_> = hosts(&self.addresses).collect();
        let mut shared = BTreeSet::new();
        for candidate in chosen {
            let own = candidate.addresses.iter();
            let named: Vec<_> = own.filter(|address| peers.contains(address)).collect();
            candidate.victim.is_peer = !named.is_empty();
            shared.extend(named);
        }
        for service in services {
            if service.endpoints.iter().all(|one| shared.contains(one)) {
                shared.extend(&service.addresses);
            }
        }
        shared.iter().map(IpAddr::to_string).collect()
    }

    /// For people to read.
    pub fn listed(self) -> Vec<String> {
        let mut all = self.addresses;
        for peers in self.ported {
            let theirs = peers.port.map(|port| format!(" port {port}"));
            let own = peers.local_port.map(|port| format!(" to port {port}"));
            let ports: String = theirs.into_iter().chain(own).collect();
            all.extend(peers.addresses.into_iter().map(|address| address + &ports));
        }
        all
    }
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
    peers: &Resolved,
) -> anyhow::Result<Vec<Backends>> {
    let mut named = BTreeSet::new();
    for mut fault in experiment.parts().filter_map(|part| peers.fault(part, &[])) {
        for matcher in fault.matchers_mut().into_iter().flatten() {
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
    for fault in experiment
        .parts()
        .filter_map(|part| peers.fault(part, &found))
    {
        validate::fault(&fault)?;
    }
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
