//! A rule's key as the flower classifier spells it, and back.

use std::net::IpAddr;

use ipnet::IpNet;
use netlink_packet_route::tc::TcFilterFlowerOption as Flower;

use super::compile::{Key, Masked};
use super::packet::{End, IPV4, IPV6, protocol_number};
use crate::linux::traffic::Side;
use crate::matching::{Choice, Matcher, Protocol};

fn address_keys(peer: IpNet, end: End) -> [Flower; 2] {
    match (peer, end) {
        (IpNet::V4(peer), End::Source) => [
            Flower::Ipv4Src(peer.addr()),
            Flower::Ipv4SrcMask(peer.netmask()),
        ],
        (IpNet::V4(peer), End::Destination) => [
            Flower::Ipv4Dst(peer.addr()),
            Flower::Ipv4DstMask(peer.netmask()),
        ],
        (IpNet::V6(peer), End::Source) => [
            Flower::Ipv6Src(peer.addr()),
            Flower::Ipv6SrcMask(peer.netmask()),
        ],
        (IpNet::V6(peer), End::Destination) => [
            Flower::Ipv6Dst(peer.addr()),
            Flower::Ipv6DstMask(peer.netmask()),
        ],
    }
}

fn port_keys(Masked(port, mask): Masked<u16>, protocol: Option<Protocol>, end: End) -> [Flower; 2] {
    match (protocol, end) {
        (Some(Protocol::Udp), End::Source) => [Flower::UdpSrc(port), Flower::UdpSrcMask(mask)],
        (Some(Protocol::Udp), End::Destination) => [Flower::UdpDst(port), Flower::UdpDstMask(mask)],
        (Some(Protocol::Sctp), End::Source) => [Flower::SctpSrc(port), Flower::SctpSrcMask(mask)],
        (Some(Protocol::Sctp), End::Destination) => {
            [Flower::SctpDst(port), Flower::SctpDstMask(mask)]
        }
        (_, End::Source) => [Flower::TcpSrc(port), Flower::TcpSrcMask(mask)],
        (_, End::Destination) => [Flower::TcpDst(port), Flower::TcpDstMask(mask)],
    }
}

pub fn encode(key: &Key, side: Side) -> Vec<Flower> {
    let Some(ipv6) = key.ipv6 else {
        return Vec::new();
    };
    let mut keys = vec![Flower::EthType(if ipv6 { IPV6 } else { IPV4 })];
    if let Some(peer) = key.peer {
        keys.extend(address_keys(peer, End::of_peer(side)));
    }
    if let Some(protocol) = key.protocol {
        keys.push(Flower::IpProto(protocol_number(protocol, ipv6)));
    }
    if let Some(port) = key.local_port {
        keys.extend(port_keys(port, key.protocol, End::of_target(side)));
    }
    if let Some(port) = key.peer_port {
        keys.extend(port_keys(port, key.protocol, End::of_peer(side)));
    }
    if let Some(Masked(value, mask)) = key.icmp_type {
        keys.extend([Flower::Icmpv6Type(value), Flower::Icmpv6TypeMask(mask)]);
    }
    keys
}

fn network_at(keys: &[Flower], end: End) -> Option<IpNet> {
    let mut address: Option<IpAddr> = None;
    let mut mask: Option<IpAddr> = None;
    for key in keys {
        match (key, end) {
            (Flower::Ipv4Src(value), End::Source) | (Flower::Ipv4Dst(value), End::Destination) => {
                address = Some((*value).into())
            }
            (Flower::Ipv4SrcMask(value), End::Source)
            | (Flower::Ipv4DstMask(value), End::Destination) => mask = Some((*value).into()),
            (Flower::Ipv6Src(value), End::Source) | (Flower::Ipv6Dst(value), End::Destination) => {
                address = Some((*value).into())
            }
            (Flower::Ipv6SrcMask(value), End::Source)
            | (Flower::Ipv6DstMask(value), End::Destination) => mask = Some((*value).into()),
            _ => {}
        }
    }
    Some(IpNet::with_netmask(address?, mask?).ok()?.trunc())
}

/// `None` unless the keys name exactly one port.
fn port_at(keys: &[Flower], protocol: Option<Protocol>, end: End) -> Option<u16> {
    let port =
        keys.iter().find_map(|key| match (key, end) {
            (Flower::TcpSrc(port) | Flower::UdpSrc(port) | Flower::SctpSrc(port), End::Source)
            | (
                Flower::TcpDst(port) | Flower::UdpDst(port) | Flower::SctpDst(port),
                End::Destination,
            ) => Some(*port),
            _ => None,
        })?;
    let exact = port_keys(Masked(port, u16::MAX), protocol, end);
    exact.iter().all(|key| keys.contains(key)).then_some(port)
}

/// A matcher for at least every packet that a foreign flower filter matches.
pub fn widen(keys: &[Flower], side: Side) -> Matcher {
    let ipv6 = keys.contains(&Flower::EthType(IPV6));
    let is_named =
        |protocol: &Protocol| keys.contains(&Flower::IpProto(protocol_number(*protocol, ipv6)));
    let protocol = Protocol::NAMED.into_iter().find(is_named);
    let ports = |end| {
        Choice::only(Vec::from_iter(
            port_at(keys, protocol, end).map(|port| port..=port),
        ))
    };
    Matcher {
        side: None,
        peers: Choice::only(Vec::from_iter(network_at(keys, End::of_peer(side)))),
        protocols: Choice::only(Vec::from_iter(protocol)),
        local_ports: ports(End::of_target(side)),
        peer_ports: ports(End::of_peer(side)),
    }
}
