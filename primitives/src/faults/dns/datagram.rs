//! A query's packet, and the packet that answers it.

use std::net::IpAddr;

use etherparse::{NetSlice, PacketBuilder, SlicedPacket, TransportSlice, UdpSlice};

const HOP_LIMIT: u8 = 64;

pub struct Datagram<'a> {
    ip: NetSlice<'a>,
    udp: UdpSlice<'a>,
}

impl<'a> Datagram<'a> {
    pub fn parse(packet: &'a [u8]) -> Option<Self> {
        let packet = SlicedPacket::from_ip(packet).ok()?;
        match (packet.net?, packet.transport?) {
            (ip, TransportSlice::Udp(udp)) => Some(Self { ip, udp }),
            _ => None,
        }
    }

    pub fn payload(&self) -> &'a [u8] {
        self.udp.payload()
    }

    /// A packet that goes the other way, and its destination.
    pub fn answered_with(&self, payload: &[u8]) -> Option<(Vec<u8>, IpAddr)> {
        let (builder, client) = match &self.ip {
            NetSlice::Ipv4(ip) => {
                let client = ip.header().source();
                (
                    PacketBuilder::ipv4(ip.header().destination(), client, HOP_LIMIT),
                    client.into(),
                )
            }
            NetSlice::Ipv6(ip) => {
                let client = ip.header().source();
                (
                    PacketBuilder::ipv6(ip.header().destination(), client, HOP_LIMIT),
                    client.into(),
                )
            }
            NetSlice::Arp(_) => return None,
        };
        let mut packet = Vec::new();
        let builder = builder.udp(self.udp.destination_port(), self.udp.source_port());
        builder.write(&mut packet, payload).ok()?;
        Some((packet, client))
    }
}
