//! An nftables table that belongs to one socket. Nobody else can change it, and the kernel removes
//! it when that socket closes.

use std::ops::RangeInclusive;
use std::time::Duration;

use netlink_packet_core::{NLM_F_APPEND, NLM_F_CREATE, NLM_F_EXCL};
use rustix::io::Errno;

use super::expression::{EXPRESSION_DATA, EXPRESSION_NAME, LIST_ITEM, value};
use super::{Expression, Family, HEADER_BYTES, name, number, request};
use crate::error::{Doing, error};
use crate::linux::modules;
use crate::linux::netlink::{self, Netlink, Refusal, Request, attribute, nest};
use crate::{Error, Result};

const SUBSYSTEM: u16 = 10;
const BATCH_BEGIN: u16 = 16;
const BATCH_END: u16 = 17;
const NEW_TABLE: u16 = SUBSYSTEM << 8;
const NEW_CHAIN: u16 = SUBSYSTEM << 8 | 3;
const NEW_RULE: u16 = SUBSYSTEM << 8 | 6;
const GET_RULE: u16 = SUBSYSTEM << 8 | 7;
const NEW_SET: u16 = SUBSYSTEM << 8 | 9;
const NEW_ELEMENTS: u16 = SUBSYSTEM << 8 | 12;
const DELETE_ELEMENTS: u16 = SUBSYSTEM << 8 | 14;

/// The family that takes IPv4 and IPv6 alike.
const INET: u8 = 1;

/// Every message names its table in this attribute.
const TABLE: u16 = 1;
const TABLE_FLAGS: u16 = 2;
const HAS_OWNER: u32 = 2;

const CHAIN_NAME: u16 = 3;
const CHAIN_HOOK: u16 = 4;
const HOOK_NUMBER: u16 = 1;
const HOOK_PRIORITY: u16 = 2;

const RULE_CHAIN: u16 = 2;
const RULE_EXPRESSIONS: u16 = 4;
const COUNTER_PACKETS: u16 = 2;

const SET_NAME: u16 = 2;
const SET_FLAGS: u16 = 3;
const SET_KEY_TYPE: u16 = 4;
const SET_KEY_LENGTH: u16 = 5;
const SET_ID: u16 = 10;
const OF_RANGES: u32 = 0x4;
const WITH_TIMEOUTS: u32 = 0x10;

const ELEMENTS: u16 = 3;
const ELEMENT_KEY: u16 = 1;
const ELEMENT_FLAGS: u16 = 3;
const ELEMENT_TIMEOUT: u16 = 4;
const ENDS_A_RANGE: u32 = 1;

/// An attribute holds 64 KiB at most.
const ELEMENTS_PER_MESSAGE: usize = 1000;

/// The set that holds the deadline.
const LIVE: &str = "live";

#[derive(Debug, Clone, Copy)]
pub enum Hook {
    Prerouting = 0,
    Input = 1,
    Output = 3,
}

/// What a set holds. The type is only for `nft list`, to show the values by.
#[derive(Clone, Copy)]
struct Key {
    shown_as: u32,
    bytes: u8,
}

const IPV4_KEY: Key = Key {
    shown_as: 7,
    bytes: 4,
};
const IPV6_KEY: Key = Key {
    shown_as: 8,
    bytes: 16,
};
const PROTOCOL_KEY: Key = Key {
    shown_as: 12,
    bytes: 1,
};
const PORT_KEY: Key = Key {
    shown_as: 13,
    bytes: 2,
};

/// A table as it is being drawn up.
pub struct Table {
    name: String,
    requests: Vec<Request>,
    sets: u32,
}

/// A table in the kernel, until this is dropped.
pub struct OwnedTable {
    name: String,
    owner: Netlink,
}

impl OwnedTable {
    /// Brings the deadline of [`Table::protocol_for`] forward to now.
    pub fn expire(&mut self) -> Result<()> {
        let set = [name(TABLE, &self.name), name(SET_NAME, LIVE)];
        let flush = request(DELETE_ELEMENTS, 0, INET, 0, &set);
        commit(&mut self.owner, vec![flush]).doing("empty an nftables set")
    }
}

fn commit(owner: &mut Netlink, changes: Vec<Request>) -> Result<(), Refusal> {
    let bracket = |kind| vec![request(kind, 0, 0, SUBSYSTEM, &[])];
    owner.send_together(&[bracket(BATCH_BEGIN), changes, bracket(BATCH_END)].concat())
}

impl Table {
    pub fn new(name: &str) -> Self {
        let mut table = Self {
            name: name.to_owned(),
            requests: Vec::new(),
            sets: 0,
        };
        table.add(NEW_TABLE, NLM_F_EXCL, &[number(TABLE_FLAGS, HAS_OWNER)]);
        table
    }

    fn add(&mut self, kind: u16, flags: u16, attributes: &[Vec<u8>]) {
        let attributes = [name(TABLE, &self.name), attributes.concat()];
        self.requests
            .push(request(kind, NLM_F_CREATE | flags, INET, 0, &attributes));
    }

    pub fn chain(&mut self, chain: &str, hook: Hook, priority: i32) {
        let place = [
            number(HOOK_NUMBER, hook as u32),
            number(HOOK_PRIORITY, priority.cast_unsigned()),
        ];
        self.add(
            NEW_CHAIN,
            0,
            &[name(CHAIN_NAME, chain), nest(CHAIN_HOOK, &place)],
        );
    }

    pub fn rule(&mut self, chain: &str, parts: impl IntoIterator<Item = Expression>) {
        let parts: Vec<_> = parts.into_iter().map(|part| part.0).collect();
        let attributes = [name(RULE_CHAIN, chain), nest(RULE_EXPRESSIONS, &parts)];
        self.add(NEW_RULE, NLM_F_APPEND, &attributes);
    }

    fn set(&mut self, set: &str, key: Key, flags: u32, elements: &[Vec<u8>]) {
        self.sets += 1;
        let attributes = [
            name(SET_NAME, set),
            number(SET_FLAGS, flags),
            number(SET_KEY_TYPE, key.shown_as),
            number(SET_KEY_LENGTH, key.bytes.into()),
            number(SET_ID, self.sets),
        ];
        self.add(NEW_SET, 0, &attributes);
        for some in elements.chunks(ELEMENTS_PER_MESSAGE) {
            self.add(
                NEW_ELEMENTS,
                0,
                &[name(SET_NAME, set), nest(ELEMENTS, some)],
            );
        }
    }

    /// Returns a test that holds for packets of `protocol`, and after `time_left` for none. The
    /// kernel keeps that time, whatever becomes of the table's owner.
    pub fn protocol_for(&mut self, protocol: u8, time_left: Duration) -> Expression {
        // Zero would mean for ever.
        let milliseconds = u64::try_from(time_left.as_millis())
            .unwrap_or(u64::MAX)
            .max(1);
        let element = [
            value(ELEMENT_KEY, &[protocol]),
            attribute(ELEMENT_TIMEOUT, &milliseconds.to_be_bytes()),
        ];
        self.set(
            LIVE,
            PROTOCOL_KEY,
            WITH_TIMEOUTS,
            &[nest(LIST_ITEM, &element)],
        );
        Expression::protocol_in(LIVE)
    }

    /// Returns the set's name. The ranges must be in order, with gaps between them.
    pub fn ports(&mut self, ranges: &[RangeInclusive<u128>]) -> String {
        self.ranges(PORT_KEY, ranges)
    }

    /// As [`Self::ports`].
    pub fn addresses(&mut self, family: Family, ranges: &[RangeInclusive<u128>]) -> String {
        match family {
            Family::Ipv4 => self.ranges(IPV4_KEY, ranges),
            Family::Ipv6 => self.ranges(IPV6_KEY, ranges),
        }
    }

    fn ranges(&mut self, key: Key, ranges: &[RangeInclusive<u128>]) -> String {
        let unused_bytes = size_of::<u128>() - usize::from(key.bytes);
        let greatest = u128::MAX >> (8 * unused_bytes);
        let element = |point: u128, flags| {
            let key = value(ELEMENT_KEY, &point.to_be_bytes()[unused_bytes..]);
            nest(LIST_ITEM, &[key, number(ELEMENT_FLAGS, flags)])
        };
        let mut elements = Vec::new();
        for range in ranges {
            elements.push(element(*range.start(), 0));
            // A range ends at the first value outside it. One that reaches the top has none.
            if *range.end() < greatest {
                elements.push(element(range.end() + 1, ENDS_A_RANGE));
            }
        }
        let set = format!("set{}", self.sets);
        self.set(&set, key, OF_RANGES, &elements);
        set
    }

    /// Puts all of it, or nothing, into the calling thread's network namespace. `modules` are
    /// those that its rules need.
    pub fn install(self, modules: &[&str]) -> Result<OwnedTable> {
        let mut owner = super::open()?;
        commit(&mut owner, self.requests).map_err(|refusal| explain(modules, refusal))?;
        Ok(OwnedTable {
            name: self.name,
            owner,
        })
    }
}

fn explain(needed: &[&str], refusal: Refusal) -> Error {
    match refusal.errno {
        Errno::NOENT => modules::explain(modules::first_missing(needed), refusal),
        Errno::OPNOTSUPP | Errno::INVAL => error!(
            Unsupported,
            "this kernel has no nftables tables that end with their owner: {refusal}; \
             use Linux 5.12 or later, with nf_tables"
        ),
        _ => error!(System, "cannot add an nftables table: {refusal}"),
    }
}

/// The sum of a table's counters, in the calling thread's namespace; `None` if it is not there.
pub fn counted_packets(table: &str) -> Result<Option<u64>> {
    let of_table = request(GET_RULE, 0, INET, 0, &[name(TABLE, table)]);
    let rules = super::open()?
        .dump(of_table)
        .doing("list the nftables rules")?;
    let total = rules.iter().filter_map(|rule| packets_of(rule)).sum();
    Ok((!rules.is_empty()).then_some(total))
}

fn packets_of(rule: &[u8]) -> Option<u64> {
    let expressions = netlink::find(rule.get(HEADER_BYTES..)?, RULE_EXPRESSIONS)?;
    let counter = netlink::values(expressions, LIST_ITEM)
        .find(|expression| netlink::find(expression, EXPRESSION_NAME) == Some(b"counter\0"))?;
    let packets = netlink::find(netlink::find(counter, EXPRESSION_DATA)?, COUNTER_PACKETS)?;
    Some(u64::from_be_bytes(*packets.first_chunk()?))
}
