//! The traffic that keeps a pod and a node in touch with Kubernetes, which a fault spares unless
//! asked.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use super::{Choice, Matcher, Protocol};
use crate::linux::kubelet::{self, KUBELITE, Kubelet};
use crate::linux::netlink::Netlink;
use crate::linux::netns::{Netns, OpenNetns};
use crate::linux::{host, sockets};
use crate::{Node, Result};

const API_SERVER_PORT: u16 = 6443;
const MICROK8S_API_SERVER_PORT: u16 = 16443;

/// Talos has no SSH, and is run through this port alone.
const TALOS_API_PORT: u16 = 50000;

/// Istio's ambient mode rewrites the source of the kubelet's probes to these.
const AMBIENT_PROBES: [IpAddr; 2] = [
    IpAddr::V4(Ipv4Addr::new(169, 254, 7, 127)),
    IpAddr::V6(Ipv6Addr::new(
        0xfd16, 0x9254, 0x7127, 0x1337, 0xffff, 0xffff, 0xffff, 0xffff,
    )),
];

/// Matchers, each with its description.
pub type Spared = Vec<(Matcher, String)>;

/// What a fault on this network spares, unless it was asked to include that.
pub fn unless(is_included: bool, node: &Node, netns: &Netns) -> Result<Spared> {
    if is_included {
        Ok(Vec::new())
    } else if netns.is_the_nodes()? {
        for_node(node)
    } else {
        for_pod()
    }
}

/// Probes come from whichever of the node's addresses faces the pod, often its gateway.
fn for_pod() -> Result<Spared> {
    let mut addresses = OpenNetns::of_node()?
        .run(Netlink::open)?
        .addresses_in_use()?;
    let listed: Vec<_> = addresses.iter().map(ToString::to_string).collect();
    let words = format!("the node ({})", listed.join(", "));
    addresses.extend(AMBIENT_PROBES);
    let matcher = Matcher {
        peers: Choice::only(addresses.into_iter().map(Into::into).collect()),
        ..Matcher::default()
    };
    Ok(vec![(matcher, words)])
}

fn for_node(node: &Node) -> Result<Spared> {
    let tcp = Matcher {
        protocols: Choice::only(vec![Protocol::Tcp]),
        ..Matcher::default()
    };
    let one = |port: u16| Choice::only(vec![port..=port]);
    let kubelets = kubelet::running()?;
    let is_microk8s = kubelets.iter().any(|kubelet| kubelet.program == KUBELITE);
    let mut api_ports = vec![API_SERVER_PORT];
    api_ports.extend(is_microk8s.then_some(MICROK8S_API_SERVER_PORT));
    let is_talos = host::distribution().iter().any(|name| name == "talos");
    let agent = node
        .settings
        .agent_ports
        .iter()
        .map(|port| ("the agent", *port));
    let served = [("SSH", 22), ("the kubelet", 10250)]
        .into_iter()
        .chain(api_ports.iter().map(|port| ("an API server here", *port)))
        .chain(is_talos.then_some(("Talos's API", TALOS_API_PORT)))
        .chain(agent);
    let mut spared: Spared = served
        .map(|(who, port)| {
            (
                Matcher {
                    local_ports: one(port),
                    ..tcp.clone()
                },
                format!("{who} (local TCP port {port})"),
            )
        })
        .collect();
    for port in api_ports {
        let matcher = Matcher {
            peer_ports: one(port),
            ..tcp.clone()
        };
        spared.push((matcher, format!("the API server (peer TCP port {port})")));
    }
    for server in servers_of(&kubelets) {
        let matcher = Matcher {
            peers: Choice::only(vec![server.ip().into()]),
            peer_ports: one(server.port()),
            ..tcp.clone()
        };
        spared.push((matcher, format!("the API server ({server})")));
    }
    Ok(spared)
}

/// Managed clusters serve their API on port 443, so ask which servers the kubelet talks to there.
fn servers_of(kubelets: &[Kubelet]) -> BTreeSet<SocketAddr> {
    let open = kubelets.iter().flat_map(|kubelet| sockets::of(kubelet.pid));
    let servers = open.filter(|socket| socket.tcp && matches!(socket.peer.port(), 443 | 8443));
    servers
        .map(|socket| SocketAddr::new(socket.peer.ip().to_canonical(), socket.peer.port()))
        .collect()
}
