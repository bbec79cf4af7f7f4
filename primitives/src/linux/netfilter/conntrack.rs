//! Where a connection was going before NAT redirected it.

use std::net::{IpAddr, SocketAddr};

use super::{HEADER_BYTES, IPV4, IPV6, request};
use crate::Result;
use crate::linux::netlink::{self, Netlink, attribute, nest};

/// NFNL_SUBSYS_CTNETLINK, and then IPCTNL_MSG_CT_GET.
const GET: u16 = 1 << 8 | 1;

const ORIGINAL: u16 = 1;
const REPLY: u16 = 2;
const ADDRESSES: u16 = 1;
const IPV4_SOURCE: u16 = 1;
const IPV4_DESTINATION: u16 = 2;
const IPV6_SOURCE: u16 = 3;
const IPV6_DESTINATION: u16 = 4;
const TRANSPORT: u16 = 2;
const PROTOCOL: u16 = 1;
const SOURCE_PORT: u16 = 2;
const DESTINATION_PORT: u16 = 3;

pub struct Conntrack(Netlink);

impl Conntrack {
    /// In the calling thread's network namespace.
    pub fn open() -> Result<Self> {
        super::open().map(Self)
    }

    /// The port that `peer` asked for, of a TCP connection that was accepted at `local`. `None` if
    /// it is not tracked.
    pub fn original_port(&mut self, local: SocketAddr, peer: SocketAddr) -> Option<u16> {
        let address = |end: SocketAddr, ipv4_kind, ipv6_kind| match end.ip() {
            IpAddr::V4(ip) => attribute(ipv4_kind, &ip.octets()),
            IpAddr::V6(ip) => attribute(ipv6_kind, &ip.octets()),
        };
        let addresses = [
            address(local, IPV4_SOURCE, IPV6_SOURCE),
            address(peer, IPV4_DESTINATION, IPV6_DESTINATION),
        ];
        let transport = [
            attribute(PROTOCOL, &[super::TCP]),
            attribute(SOURCE_PORT, &local.port().to_be_bytes()),
            attribute(DESTINATION_PORT, &peer.port().to_be_bytes()),
        ];
        let reply = nest(
            REPLY,
            &[nest(ADDRESSES, &addresses), nest(TRANSPORT, &transport)],
        );
        let family = if local.is_ipv4() { IPV4 } else { IPV6 };
        let entry = self.0.get(request(GET, 0, family, 0, &[reply])).ok()?;

        let original = netlink::find(entry.get(HEADER_BYTES..)?, ORIGINAL)?;
        let port = netlink::find(netlink::find(original, TRANSPORT)?, DESTINATION_PORT)?;
        Some(u16::from_be_bytes(*port.first_chunk()?))
    }
}
