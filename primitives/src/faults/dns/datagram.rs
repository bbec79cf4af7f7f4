//! A query's packet, which can be turned into its own answer.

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

    /// A packet that goes the other way.
    pub fn answered_with(&self, payload: &[u8]) -> Option<Vec<u8>> {
        let builder = match &self.ip {
            NetSlice::Ipv4(ip) => {
                PacketBuilder::ipv4(ip.header().destination(), ip.header().source(), HOP_LIMIT)
            }
            NetSlice::Ipv6(ip) => {
                PacketBuilder::ipv6(ip.header().destination(), ip.header().source(), HOP_LIMIT)
            }
            NetSlice::Arp(_) => return None,
        };
        let mut packet = Vec::new();
        let builder = builder.udp(self.udp.destination_port(), self.udp.source_port());
        builder.write(&mut packet, payload).ok()?;
        Some(packet)
    }
}
