//! A rule's key as a classic BPF program.

use std::net::IpAddr;

use ipnet::IpNet;

use super::compile::{Key, Masked};
use super::packet::{End, IPV4, IPV6, protocol_number};
use crate::linux::traffic::{Program, Side, Width};

/// Offsets in the IPv4 header.
const IPV4_FRAGMENT: u32 = 6;
const IPV4_PROTOCOL: u32 = 9;
const IPV4_SOURCE: u32 = 12;
const IPV4_DESTINATION: u32 = 16;

/// The fragment's offset, and the flag that more follow.
const IS_FRAGMENT: u32 = 0x3fff;

/// Offsets in the IPv6 header.
const IPV6_NEXT_HEADER: u32 = 6;
const IPV6_SOURCE: u32 = 8;
const IPV6_DESTINATION: u32 = 24;
const IPV6_END: u32 = 40;

/// The two extension headers that hosts send: on a multicast listener report, and on a fragment.
const HOP_BY_HOP: u32 = 0;
const FRAGMENT: u32 = 44;
const EXTENSION_BYTES: u32 = 8;

/// Offsets in the transport header.
const SOURCE_PORT: u32 = 0;
const DESTINATION_PORT: u32 = 2;
const ICMP_TYPE: u32 = 0;

pub fn encode(key: &Key, side: Side) -> Program {
    let mut program = Program::default();
    let Some(ipv6) = key.ipv6 else {
        return program;
    };
    program.load_ether_type();
    program.require(if ipv6 { IPV6 } else { IPV4 }.into(), u32::MAX);
    if let Some(peer) = key.peer {
        require_address(&mut program, peer, End::of_peer(side));
    }
    let Some(protocol) = key.protocol else {
        return program;
    };

    // Only a first fragment has a transport header. As in flower, none matches by it, so that all
    // of a datagram gets the same treatment.
    let reads_transport =
        key.local_port.is_some() || key.peer_port.is_some() || key.icmp_type.is_some();
    if ipv6 {
        load_ipv6_protocol(&mut program, reads_transport);
    } else {
        load_ipv4_protocol(&mut program, reads_transport);
    }
    program.require(protocol_number(protocol, ipv6).into(), u32::MAX);
    if let Some(port) = key.local_port {
        require_port(&mut program, port, End::of_target(side));
    }
    if let Some(port) = key.peer_port {
        require_port(&mut program, port, End::of_peer(side));
    }
    if let Some(Masked(value, mask)) = key.icmp_type {
        program.load_transport(Width::Byte, ICMP_TYPE);
        program.require(value.into(), mask.into());
    }
    program
}

fn words(address: IpAddr) -> Vec<u32> {
    let octets = match address {
        IpAddr::V4(address) => address.octets().to_vec(),
        IpAddr::V6(address) => address.octets().to_vec(),
    };
    let (chunks, _) = octets.as_chunks();
    chunks.iter().copied().map(u32::from_be_bytes).collect()
}

fn require_address(program: &mut Program, peer: IpNet, end: End) {
    let start = match (peer, end) {
        (IpNet::V4(_), End::Source) => IPV4_SOURCE,
        (IpNet::V4(_), End::Destination) => IPV4_DESTINATION,
        (IpNet::V6(_), End::Source) => IPV6_SOURCE,
        (IpNet::V6(_), End::Destination) => IPV6_DESTINATION,
    };
    let parts = words(peer.addr()).into_iter().zip(words(peer.netmask()));
    for (offset, (value, mask)) in (start..).step_by(size_of::<u32>()).zip(parts) {
        program.load_network(Width::Word, offset);
        program.require(value, mask);
    }
}

fn load_ipv4_protocol(program: &mut Program, reads_transport: bool) {
    if reads_transport {
        program.load_network(Width::Half, IPV4_FRAGMENT);
        program.require(0, IS_FRAGMENT);
        program.locate_transport_by_ipv4_length();
    }
    program.load_network(Width::Byte, IPV4_PROTOCOL);
}

fn load_ipv6_protocol(program: &mut Program, reads_transport: bool) {
    program.locate_transport_at(IPV6_END);
    program.load_network(Width::Byte, IPV6_NEXT_HEADER);
    program.when(HOP_BY_HOP, |program| {
        program.load_network(Width::Byte, IPV6_END);
        program.locate_transport_at(IPV6_END + EXTENSION_BYTES);
    });
    program.when(FRAGMENT, |program| {
        if reads_transport {
            program.reject();
        } else {
            program.load_transport(Width::Byte, 0);
        }
    });
}

fn require_port(program: &mut Program, Masked(port, mask): Masked<u16>, end: End) {
    let offset = match end {
        End::Source => SOURCE_PORT,
        End::Destination => DESTINATION_PORT,
    };
    program.load_transport(Width::Half, offset);
    program.require(port.into(), mask.into());
}
