//! Which connections a reset is for.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::ops::RangeInclusive;

use faultd_proto::v1::{Direction, ResetFault};
use faultd_proto::values;
use ipnet::{IpNet, Ipv4Net};
use serde::{Deserialize, Serialize};

use super::ranges;
use crate::Result;
use crate::error::{Doing, error};
use crate::linux::connections::Connections;
use crate::linux::netfilter::Family;
use crate::linux::netlink::Netlink;
use crate::linux::traffic::Side;
use crate::matching::{Choice, Matcher, Protocol, Selection, mesh};

const IPV4_LOOPBACK: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(127, 0, 0, 0), 8);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Scope {
    /// Its matchers have no sides, and all take TCP.
    pub selection: Selection,
    pub is_node: bool,
    /// See [`mesh::inbound_ports`].
    pub sidecar_ports: BTreeSet<u16>,
    #[serde(default)]
    pub sidecar_users: BTreeSet<u32>,
}

impl Scope {
    /// Must run inside the namespace.
    pub fn plan(fault: &ResetFault, mut spared: Vec<Matcher>, is_node: bool) -> Result<Self> {
        let listeners = Connections::here()?.listeners()?;
        let served = listeners
            .iter()
            .map(|listener| listener.local.port())
            .collect();
        let chosen_by_kernel = ephemeral_ports()?;
        let mut matchers = Vec::new();
        for matcher in Matcher::list_from_api(&fault.matchers)? {
            matchers.extend(for_direction(
                matcher,
                fault.direction(),
                &served,
                &chosen_by_kernel,
            ));
        }
        matchers.retain(can_match);
        if matchers.is_empty() {
            return Err(error!(
                Invalid,
                "no TCP connection can match, because the matcher's fields exclude each other or \
                 the direction; widen it"
            ));
        }

        let is_spared = |peer: &IpNet| spared.iter().any(|matcher| spares_all_of(matcher, peer));
        let names_only_spared = |matcher: &Matcher| {
            !matcher.peers.only.is_empty() && matcher.peers.only.iter().all(is_spared)
        };
        if matchers.iter().all(names_only_spared) {
            return Err(error!(
                Refused,
                "this matches only node traffic, which is spared; add --include-node-traffic"
            ));
        }
        spared.push(within_target(&matchers)?);
        Ok(Self {
            selection: Selection { matchers, spared },
            is_node,
            sidecar_ports: mesh::inbound_ports(&listeners),
            sidecar_users: mesh::sidecar_users(&listeners),
        })
    }

    pub fn matches(&self, local_port: u16, peer: SocketAddr) -> bool {
        let accepts = |matcher: &Matcher| {
            matcher
                .peers
                .accepts(|network| network.contains(&peer.ip()))
                && matcher
                    .local_ports
                    .accepts(|range| range.contains(&local_port))
                && matcher
                    .peer_ports
                    .accepts(|range| range.contains(&peer.port()))
        };
        self.selection.matchers.iter().any(accepts) && !self.selection.spared.iter().any(accepts)
    }
}

/// A packet does not show who opened its connection, so that is judged by the ports on which the
/// target listens.
fn for_direction(
    mut matcher: Matcher,
    direction: Direction,
    served: &BTreeSet<u16>,
    ephemeral: &RangeInclusive<u16>,
) -> Option<Matcher> {
    let side = match (direction, matcher.side.take()) {
        (Direction::In, Some(Side::Out)) | (Direction::Out, Some(Side::In)) => return None,
        (Direction::In, _) => Some(Side::In),
        (Direction::Out, _) => Some(Side::Out),
        (Direction::Both | Direction::Unspecified, side) => side,
    };
    let served = served.iter().map(|port| *port..=*port);
    let ports = &mut matcher.local_ports;
    match side {
        // A port that is named counts even if its server starts later.
        Some(Side::In) if ports.only.is_empty() => {
            ports.only.extend(served);
            return (!ports.only.is_empty()).then_some(matcher);
        }
        Some(Side::Out) => {
            // So that a server that is restarting just now is not taken for a client.
            if ports.only.is_empty() {
                ports.only.push(ephemeral.clone());
            }
            ports.except.extend(served);
        }
        Some(Side::In) | None => {}
    }
    Some(matcher)
}

/// Those that the calling thread's namespace gives its clients.
fn ephemeral_ports() -> Result<RangeInclusive<u16>> {
    let setting = std::fs::read_to_string("/proc/sys/net/ipv4/ip_local_port_range");
    let setting = setting.doing("read the range of local ports")?;
    Ok(values::ports(&setting.replace('\t', "-"))?)
}

fn can_match(matcher: &Matcher) -> bool {
    let has_peers = |family| !ranges::of_peers(&matcher.peers, family).is_empty();
    matcher.accepts_protocol(Protocol::Tcp)
        && (has_peers(Family::Ipv4) || has_peers(Family::Ipv6))
        && !ranges::of_ports(&matcher.local_ports).is_empty()
        && !ranges::of_ports(&matcher.peer_ports).is_empty()
}

fn spares_all_of(spared: &Matcher, peer: &IpNet) -> bool {
    spared.peer_ports.only.is_empty() && spared.peers.only.contains(peer)
}

/// The target's connections to itself, such as a sidecar's probes, but for addresses that are named.
fn within_target(matchers: &[Matcher]) -> Result<Matcher> {
    let mut own: Vec<IpNet> = vec![
        IPV4_LOOPBACK.into(),
        IpAddr::from(Ipv6Addr::LOCALHOST).into(),
    ];
    own.extend(
        Netlink::open()?
            .addresses_in_use()?
            .into_iter()
            .map(IpNet::from),
    );
    let named = matchers
        .iter()
        .flat_map(|matcher| matcher.peers.only.clone());
    let is_own = |peer: &IpNet| own.iter().any(|network| network.contains(peer));
    let except = named.filter(is_own).collect();
    Ok(Matcher {
        peers: Choice { only: own, except },
        ..Matcher::default()
    })
}
