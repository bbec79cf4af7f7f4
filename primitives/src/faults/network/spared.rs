//! The traffic that keeps a pod and a node in touch with Kubernetes, which a fault spares unless
//! asked.

use std::collections::BTreeSet;
use std::net::SocketAddr;

use super::selection::{Choice, Matcher, Protocol};
use crate::linux::netlink::Netlink;
use crate::linux::netns::OpenNetns;
use crate::linux::process;
use crate::linux::sockets;
use crate::{Node, Result};

const API_SERVER_PORT: u16 = 6443;

/// Matchers, each with its description.
pub type Spared = Vec<(Matcher, String)>;

/// Probes come from whichever of the node's addresses faces the pod, often its gateway.
pub fn for_pod() -> Result<Spared> {
    let mut netlink = OpenNetns::of_node()?.run(Netlink::open)?;
    let mut addresses = BTreeSet::new();
    for (index, address) in netlink.routable_addresses()? {
        // kube-proxy in IPVS mode puts every Service's address on a device that is down.
        if netlink.link(index)?.is_some_and(|link| link.up) {
            addresses.insert(address);
        }
    }
    let listed: Vec<_> = addresses.iter().map(ToString::to_string).collect();
    let matcher = Matcher {
        peers: Choice::only(addresses.into_iter().map(Into::into).collect()),
        ..Matcher::default()
    };
    Ok(Vec::from_iter((!listed.is_empty()).then(|| {
        (matcher, format!("the node ({})", listed.join(", ")))
    })))
}

pub fn for_node(node: &Node) -> Result<Spared> {
    let tcp = Matcher {
        protocols: Choice::only(vec![Protocol::Tcp]),
        ..Matcher::default()
    };
    let one = |port: u16| Choice::only(vec![port..=port]);
    let agent = node
        .settings
        .agent_ports
        .iter()
        .map(|port| ("the agent", *port));
    let served = [
        ("SSH", 22),
        ("the kubelet", 10250),
        ("an API server here", API_SERVER_PORT),
    ]
    .into_iter()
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
    spared.push((
        Matcher {
            peer_ports: one(API_SERVER_PORT),
            ..tcp.clone()
        },
        format!("the API server (peer TCP port {API_SERVER_PORT})"),
    ));
    for server in kubelet_servers()? {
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
fn kubelet_servers() -> Result<BTreeSet<SocketAddr>> {
    let is_kubelet = |pid: &u32| {
        process::arguments(*pid)
            .first()
            .is_some_and(|path| path.rsplit('/').next() == Some("kubelet"))
    };
    let open = process::all_pids()?
        .into_iter()
        .filter(is_kubelet)
        .flat_map(sockets::of);
    let servers = open.filter(|socket| socket.tcp && matches!(socket.peer.port(), 443 | 8443));
    Ok(servers
        .map(|socket| SocketAddr::new(socket.peer.ip().to_canonical(), socket.peer.port()))
        .collect())
}
