//! The parts of an nftables rule. Each test loads a value into one register and then looks at it.

use super::{name, number};
use crate::linux::netlink::{attribute, nest};

pub(super) const LIST_ITEM: u16 = 1;
pub(super) const EXPRESSION_NAME: u16 = 1;
pub(super) const EXPRESSION_DATA: u16 = 2;
pub(super) const DATA_VALUE: u16 = 1;
const DATA_VERDICT: u16 = 2;
const VERDICT_CODE: u16 = 1;
const ACCEPT: u32 = 1;

const VERDICT_REGISTER: u32 = 0;
const REGISTER: u32 = 1;

const META_DESTINATION: u16 = 1;
const META_KEY: u16 = 2;
const META_SOURCE: u16 = 3;
const KEY_MARK: u32 = 3;
const KEY_SENDER: u32 = 10;
const KEY_FAMILY: u32 = 15;
const KEY_PROTOCOL: u32 = 16;

const PAYLOAD_DESTINATION: u16 = 1;
const PAYLOAD_BASE: u16 = 2;
const PAYLOAD_OFFSET: u16 = 3;
const PAYLOAD_LENGTH: u16 = 4;
const NETWORK_HEADER: u32 = 1;
const TRANSPORT_HEADER: u32 = 2;
const TCP_FLAGS_OFFSET: u32 = 13;

const COMPARE_SOURCE: u16 = 1;
const COMPARE_OPERATOR: u16 = 2;
const COMPARE_DATA: u16 = 3;
const EQUAL: u32 = 0;
const NOT_EQUAL: u32 = 1;

const LOOKUP_SET: u16 = 1;
const LOOKUP_SOURCE: u16 = 2;

const BITWISE_SOURCE: u16 = 1;
const BITWISE_DESTINATION: u16 = 2;
const BITWISE_LENGTH: u16 = 3;
const BITWISE_MASK: u16 = 4;
const BITWISE_XOR: u16 = 5;

const IMMEDIATE_DESTINATION: u16 = 1;
const IMMEDIATE_DATA: u16 = 2;

const QUEUE_NUMBER: u16 = 1;
const QUEUE_FLAGS: u16 = 3;
const BYPASS: u16 = 1;

const REJECT_TYPE: u16 = 1;
const WITH_TCP_RESET: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Family {
    Ipv4,
    Ipv6,
}

/// One end of a packet.
#[derive(Debug, Clone, Copy)]
pub enum End {
    Source,
    Destination,
}

/// Encoded, and ready to be joined with others into a rule.
#[derive(Debug, Clone)]
pub struct Expression(pub(super) Vec<u8>);

impl Expression {
    fn new(kind: &str, attributes: &[Vec<u8>]) -> Self {
        let parts = [
            name(EXPRESSION_NAME, kind),
            nest(EXPRESSION_DATA, attributes),
        ];
        Self(nest(LIST_ITEM, &parts))
    }

    fn then(mut self, next: Self) -> Self {
        self.0.extend(next.0);
        self
    }

    fn meta(key: u32) -> Self {
        Self::new(
            "meta",
            &[number(META_DESTINATION, REGISTER), number(META_KEY, key)],
        )
    }

    fn payload(base: u32, offset: u32, length: u32) -> Self {
        Self::new(
            "payload",
            &[
                number(PAYLOAD_DESTINATION, REGISTER),
                number(PAYLOAD_BASE, base),
                number(PAYLOAD_OFFSET, offset),
                number(PAYLOAD_LENGTH, length),
            ],
        )
    }

    fn equals(self, expected: &[u8]) -> Self {
        self.compare(EQUAL, expected)
    }

    fn compare(self, operator: u32, expected: &[u8]) -> Self {
        let attributes = [
            number(COMPARE_SOURCE, REGISTER),
            number(COMPARE_OPERATOR, operator),
            value(COMPARE_DATA, expected),
        ];
        self.then(Self::new("cmp", &attributes))
    }

    fn looked_up_in(self, set: &str) -> Self {
        let attributes = [name(LOOKUP_SET, set), number(LOOKUP_SOURCE, REGISTER)];
        self.then(Self::new("lookup", &attributes))
    }

    fn port(end: End) -> Self {
        let offset = match end {
            End::Source => 0,
            End::Destination => 2,
        };
        Self::payload(TRANSPORT_HEADER, offset, 2)
    }

    pub(super) fn protocol_in(set: &str) -> Self {
        Self::meta(KEY_PROTOCOL).looked_up_in(set)
    }

    pub fn port_is(end: End, port: u16) -> Self {
        Self::port(end).equals(&port.to_be_bytes())
    }

    pub fn mark_is(mark: u32) -> Self {
        Self::meta(KEY_MARK).equals(&mark.to_ne_bytes())
    }

    pub fn sender_is_not(user: u32) -> Self {
        Self::meta(KEY_SENDER).compare(NOT_EQUAL, &user.to_ne_bytes())
    }

    pub fn port_in(end: End, set: &str) -> Self {
        Self::port(end).looked_up_in(set)
    }

    pub fn address_in(family: Family, end: End, set: &str) -> Self {
        let (number, offset, length) = match (family, end) {
            (Family::Ipv4, End::Source) => (super::IPV4, 12, 4),
            (Family::Ipv4, End::Destination) => (super::IPV4, 16, 4),
            (Family::Ipv6, End::Source) => (super::IPV6, 8, 16),
            (Family::Ipv6, End::Destination) => (super::IPV6, 24, 16),
        };
        let address = Self::payload(NETWORK_HEADER, offset, length);
        Self::meta(KEY_FAMILY)
            .equals(&[number])
            .then(address.looked_up_in(set))
    }

    /// Of the flags in `mask`, exactly `set` are set.
    pub fn tcp_flags(mask: u8, set: u8) -> Self {
        let attributes = [
            number(BITWISE_SOURCE, REGISTER),
            number(BITWISE_DESTINATION, REGISTER),
            number(BITWISE_LENGTH, 1),
            value(BITWISE_MASK, &[mask]),
            value(BITWISE_XOR, &[0]),
        ];
        Self::payload(TRANSPORT_HEADER, TCP_FLAGS_OFFSET, 1)
            .then(Self::new("bitwise", &attributes))
            .equals(&[set])
    }

    fn immediate(register: u32, data: Vec<u8>) -> Self {
        let attributes = [
            number(IMMEDIATE_DESTINATION, register),
            nest(IMMEDIATE_DATA, &[data]),
        ];
        Self::new("immediate", &attributes)
    }

    /// Ends this chain. Everyone else's chains still judge the packet.
    pub fn accept() -> Self {
        Self::immediate(
            VERDICT_REGISTER,
            nest(DATA_VERDICT, &[number(VERDICT_CODE, ACCEPT)]),
        )
    }

    pub fn set_mark(mark: u32) -> Self {
        let store = [number(META_KEY, KEY_MARK), number(META_SOURCE, REGISTER)];
        Self::immediate(REGISTER, attribute(DATA_VALUE, &mark.to_ne_bytes()))
            .then(Self::new("meta", &store))
    }

    /// Hides the packet from conntrack, and so from NAT.
    pub fn untrack() -> Self {
        Self::new("notrack", &[])
    }

    /// If nobody reads that queue, the packet goes on.
    pub fn queue(number: u16) -> Self {
        let attributes = [
            attribute(QUEUE_NUMBER, &number.to_be_bytes()),
            attribute(QUEUE_FLAGS, &BYPASS.to_be_bytes()),
        ];
        Self::new("queue", &attributes)
    }

    pub fn count() -> Self {
        Self::new("counter", &[])
    }

    /// Drops the packet, and sends its sender a reset.
    pub fn reject_with_reset() -> Self {
        Self::new("reject", &[number(REJECT_TYPE, WITH_TCP_RESET)])
    }
}

pub(super) fn value(kind: u16, bytes: &[u8]) -> Vec<u8> {
    nest(kind, &[attribute(DATA_VALUE, bytes)])
}
