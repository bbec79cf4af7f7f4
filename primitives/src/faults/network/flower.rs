//! A rule's key as the flower classifier spells it, and back.

use ipnet::IpNet;

use super::compile::{Key, Masked};
use super::selection::{Choice, Matcher, Protocol};
use crate::linux::links::read_address;
use crate::linux::netlink::{Attributes, View};
use crate::linux::traffic::Side;

const ETHER_TYPE: u16 = 8;
const IP_PROTOCOL: u16 = 9;
const ICMPV6_TYPE: u16 = 55;
pub const IPV4: u16 = 0x0800;
pub const IPV6: u16 = 0x86dd;

/// The attribute of the peer's address. That of its mask follows it.
fn peer_attribute(ipv6: bool, side: Side) -> u16 {
    (if ipv6 { 14 } else { 10 }) + if side == Side::Out { 2 } else { 0 }
}

/// The attributes of a port and of its mask.
fn port_attributes(protocol: Option<Protocol>, destination: bool) -> (u16, u16) {
    let (value, mask) = match protocol {
        Some(Protocol::Udp) => (20, 37),
        Some(Protocol::Sctp) => (41, 39),
        _ => (18, 35),
    };
    (value + u16::from(destination), mask + u16::from(destination))
}

fn protocol_number(protocol: Protocol, ipv6: bool) -> u8 {
    match protocol {
        Protocol::Tcp => 6,
        Protocol::Udp => 17,
        Protocol::Sctp => 132,
        Protocol::Icmp if ipv6 => 58,
        Protocol::Icmp => 1,
        Protocol::Other => 255,
    }
}

pub fn encode(key: &Key, side: Side) -> Attributes {
    let Some(ipv6) = key.ipv6 else { return Attributes::default() };
    let mut keys =
        Attributes::default().bytes(ETHER_TYPE, &(if ipv6 { IPV6 } else { IPV4 }).to_be_bytes());
    let attribute = peer_attribute(ipv6, side);
    keys = match key.peer {
        Some(IpNet::V4(peer)) => keys
            .bytes(attribute, &peer.addr().octets())
            .bytes(attribute + 1, &peer.netmask().octets()),
        Some(IpNet::V6(peer)) => keys
            .bytes(attribute, &peer.addr().octets())
            .bytes(attribute + 1, &peer.netmask().octets()),
        None => keys,
    };
    if let Some(protocol) = key.protocol {
        keys = keys.bytes(IP_PROTOCOL, &[protocol_number(protocol, ipv6)]);
    }
    for (port, destination) in
        [(key.local_port, side == Side::In), (key.peer_port, side == Side::Out)]
    {
        if let Some(Masked(value, mask)) = port {
            let attributes = port_attributes(key.protocol, destination);
            keys = keys
                .bytes(attributes.0, &value.to_be_bytes())
                .bytes(attributes.1, &mask.to_be_bytes());
        }
    }
    match key.icmp_type {
        Some(Masked(value, mask)) => {
            keys.bytes(ICMPV6_TYPE, &[value]).bytes(ICMPV6_TYPE + 1, &[mask])
        }
        None => keys,
    }
}

/// A matcher for at least every packet that a foreign flower filter matches.
pub fn widen(options: View, side: Side) -> Matcher {
    let ipv6 = u16::from_be_bytes(options.get(ETHER_TYPE).array_at(0)) == IPV6;
    let attribute = peer_attribute(ipv6, side);
    let address = |attribute| read_address(options.get(attribute).0);
    let peer = address(attribute)
        .zip(address(attribute + 1))
        .and_then(|(address, mask)| IpNet::with_netmask(address, mask).ok());
    let protocol = Protocol::NAMED
        .into_iter()
        .find(|protocol| options.get(IP_PROTOCOL).0 == [protocol_number(*protocol, ipv6)]);
    let port = |destination| {
        let (value, mask) = port_attributes(protocol, destination);
        let port = u16::from_be_bytes(options.get(value).array_at(0));
        Choice::only(
            (options.get(mask).0 == [0xff; 2]).then_some(port..=port).into_iter().collect(),
        )
    };
    Matcher {
        side: None,
        peers: Choice::only(peer.iter().map(IpNet::trunc).collect()),
        protocols: Choice::only(protocol.into_iter().collect()),
        local_ports: port(side == Side::In),
        peer_ports: port(side == Side::Out),
    }
}
