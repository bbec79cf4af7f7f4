//! netfilter: tables of our own, the packet queue, and what others have set up.

pub mod conntrack;
mod expression;
mod ingress;
pub mod queue;
mod table;

use netlink_sys::protocols::NETLINK_NETFILTER;

pub use self::expression::{End, Expression, Family};
pub use self::ingress::ingress_chain;
pub use self::table::{Hook, OwnedTable, Table, counted_packets};
use super::netlink::{Announcements, Netlink, Request};
use crate::Result;

/// A message starts with a `struct nfgenmsg`, whose first byte is the family.
const HEADER_BYTES: usize = 4;

/// The numbers of the address families, and of the IP protocols.
pub const IPV4: u8 = 2;
pub const IPV6: u8 = 10;
pub const TCP: u8 = 6;
pub const UDP: u8 = 17;

/// A socket in the calling thread's network namespace.
fn open() -> Result<Netlink> {
    Netlink::of_protocol(NETLINK_NETFILTER)
}

/// Of any change to nftables in the calling thread's network namespace.
pub(crate) fn listen_to_tables() -> Result<Announcements> {
    let group = libc::NFNLGRP_NFTABLES.cast_unsigned();
    Announcements::listen(NETLINK_NETFILTER, &[group])
}

/// `resource` is a queue's number, or for a batch its subsystem.
fn request(kind: u16, flags: u16, family: u8, resource: u16, attributes: &[Vec<u8>]) -> Request {
    let mut body = vec![family, 0];
    body.extend(resource.to_be_bytes());
    body.extend(attributes.concat());
    Request::of_bytes(kind, flags, body)
}

/// Unlike the rest of netlink, netfilter takes its numbers in network order.
fn number(kind: u16, value: u32) -> Vec<u8> {
    super::netlink::attribute(kind, &value.to_be_bytes())
}

fn name(kind: u16, text: &str) -> Vec<u8> {
    super::netlink::attribute(kind, &[text.as_bytes(), &[0]].concat())
}

#[cfg(feature = "fuzzing")]
pub(crate) fn fuzz(message: &[u8]) {
    let _ = ingress::name_if_on_ingress(message, "eth0");
    let _ = queue::read_packet(message);
}
