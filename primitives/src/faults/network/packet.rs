//! The numbers and the two ends of an IP packet, as any classifier sees them.

use crate::linux::traffic::Side;
use crate::matching::Protocol;

pub const IPV4: u16 = 0x0800;
pub const IPV6: u16 = 0x86dd;

/// One end of a packet.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Source,
    Destination,
}

impl End {
    pub fn of_peer(side: Side) -> Self {
        if side == Side::In {
            Self::Source
        } else {
            Self::Destination
        }
    }

    pub fn of_target(side: Side) -> Self {
        if side == Side::In {
            Self::Destination
        } else {
            Self::Source
        }
    }
}

pub fn protocol_number(protocol: Protocol, ipv6: bool) -> u8 {
    match protocol {
        Protocol::Tcp => 6,
        Protocol::Udp => 17,
        Protocol::Sctp => 132,
        Protocol::Icmp if ipv6 => 58,
        Protocol::Icmp => 1,
        Protocol::Other => 255,
    }
}
