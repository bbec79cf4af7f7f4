//! Network devices, their addresses and routes, over netlink.

use std::collections::BTreeSet;
use std::net::IpAddr;

use rustix::io::Errno;

use super::netlink::{self, Attributes, Netlink, Refusal, Request, View};
use crate::Result;
use crate::error::Doing;

const NEW_LINK: u16 = 16;
const DELETE_LINK: u16 = 17;
const GET_LINK: u16 = 18;
const SET_LINK: u16 = 19;
const GET_ADDRESS: u16 = 22;
const GET_ROUTE: u16 = 26;

const LINK_HEADER_BYTES: usize = 16;
const LINK_NAME: u16 = 3;
const LINK_QUEUE_LENGTH: u16 = 13;
const LINK_INFO: u16 = 18;
const LINK_ALIAS: u16 = 20;
const LINK_FAMILIES: u16 = 26;
const LINK_OMISSIONS: u16 = 29;
const OMIT_STATISTICS: u32 = 0x8;
const INFO_KIND: u16 = 1;
const FAMILY_IPV6: u16 = 10;
const IPV6_ADDRESS_MODE: u16 = 8;
const ADDRESS_MODE_NONE: u8 = 1;
const UP: u32 = 0x1;
const LOOPBACK: u32 = 0x8;

/// About how many packets an ifb passes on in one softirq round. The CPU's backlog takes 64 a round,
/// each veth on the path uses it again, and it silently drops what piles up.
const IFB_BURST: u32 = 15;

#[derive(Debug, Clone)]
pub struct Link {
    pub index: u32,
    pub name: String,
    /// The driver, such as `veth`; empty for hardware.
    pub kind: String,
    pub alias: String,
    pub up: bool,
    pub loopback: bool,
}

fn request(kind: u16, flags: u16, index: u32, raise: u32) -> Request {
    Request::new(kind, flags, &netlink::words(&[0, index, raise, raise]))
}

/// Without the IPv6 counters, which the kernel would add up over every CPU.
fn describe(index: u32) -> Request {
    request(GET_LINK, 0, index, 0)
        .with(Attributes::default().words(LINK_OMISSIONS, &[OMIT_STATISTICS]))
}

fn read_link(message: &[u8]) -> Link {
    let (header, attributes) = (View(message), View(message).after(LINK_HEADER_BYTES));
    Link {
        index: header.u32_at(4),
        name: attributes.get(LINK_NAME).text(),
        kind: attributes.get(LINK_INFO).get(INFO_KIND).text(),
        alias: attributes.get(LINK_ALIAS).text(),
        up: header.u32_at(8) & UP != 0,
        loopback: header.u32_at(8) & LOOPBACK != 0,
    }
}

pub fn read_address(bytes: &[u8]) -> Option<IpAddr> {
    <[u8; 4]>::try_from(bytes)
        .map(IpAddr::from)
        .or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from))
        .ok()
}

impl Netlink {
    pub fn links(&mut self) -> Result<Vec<Link>> {
        Ok(self
            .dump(describe(0))
            .doing("list the interfaces")?
            .iter()
            .map(|link| read_link(link))
            .collect())
    }

    pub fn link(&mut self, index: u32) -> Result<Option<Link>> {
        match self.get(describe(index)) {
            Err(refusal) if refusal.errno == Errno::NODEV => Ok(None),
            result => Ok(Some(read_link(&result.doing("describe an interface")?))),
        }
    }

    /// Makes an ifb device that is down and will never give itself an address. Returns its index.
    pub fn add_ifb(&mut self, name: &str) -> Result<u32, Refusal> {
        let named = Attributes::default().text(LINK_NAME, name);
        let ifb = named
            .clone()
            .words(LINK_QUEUE_LENGTH, &[IFB_BURST])
            .nested(LINK_INFO, Attributes::default().text(INFO_KIND, "ifb"));
        self.change(&[request(NEW_LINK, netlink::CREATE | netlink::EXCLUSIVE, 0, 0).with(ifb)])?;
        let index = read_link(&self.get(describe(0).with(named))?).index;

        let mode = Attributes::default().bytes(IPV6_ADDRESS_MODE, &[ADDRESS_MODE_NONE]);
        let families = Attributes::default()
            .nested(LINK_FAMILIES, Attributes::default().nested(FAMILY_IPV6, mode));
        match self.change(&[request(SET_LINK, 0, index, 0).with(families)]) {
            Err(refusal) if refusal.errno != Errno::AFNOSUPPORT => Err(refusal),
            _ => Ok(index),
        }
    }

    pub fn delete_link(&mut self, link: &Link) -> Result<()> {
        match self.change(&[request(DELETE_LINK, 0, link.index, 0)]) {
            Err(refusal) if refusal.errno == Errno::NODEV => Ok(()),
            result => result.doing(format_args!("delete {}", link.name)),
        }
    }

    /// The addresses of global or site scope, each with its interface's index.
    pub fn routable_addresses(&mut self) -> Result<Vec<(u32, IpAddr)>> {
        const ADDRESS: u16 = 1;
        const LOCAL_END: u16 = 2;
        const SCOPE_LINK: u8 = 253;
        let messages =
            self.dump(Request::new(GET_ADDRESS, 0, &[0; 8])).doing("list the addresses")?;
        let read = |message: &Vec<u8>| {
            let (header, attributes) = (View(message), View(message).after(8));
            let address =
                read_address(attributes.find(LOCAL_END).unwrap_or(attributes.get(ADDRESS)).0)?;
            // Cilium gives the address that probes come from link scope, so IPv4 keeps that scope.
            let [_, _, _, scope] = header.array_at(0);
            (scope < SCOPE_LINK || (scope == SCOPE_LINK && address.is_ipv4()))
                .then_some((header.u32_at(4), address))
        };
        Ok(messages.iter().filter_map(read).collect())
    }

    /// The indexes of the interfaces that carry a default route of the main table.
    pub fn default_route_links(&mut self) -> Result<BTreeSet<u32>> {
        const OUTPUT_LINK: u16 = 4;
        const MULTIPATH: u16 = 9;
        const MAIN_TABLE: u8 = 254;
        const UNICAST: u8 = 1;
        let mut indexes = BTreeSet::new();
        for message in self.dump(Request::new(GET_ROUTE, 0, &[0; 12])).doing("list the routes")? {
            let [_, 0, _, _, MAIN_TABLE, _, _, UNICAST] = View(&message).array_at(0) else {
                continue;
            };
            let attributes = View(&message).after(12);
            indexes.extend(attributes.find(OUTPUT_LINK).map(|index| index.u32_at(0)));
            // A next hop starts like an attribute, with its interface as the first word.
            indexes.extend(attributes.get(MULTIPATH).attributes().map(|(_, hop)| hop.u32_at(0)));
        }
        Ok(indexes)
    }
}

pub fn set_alias(index: u32, alias: &str) -> Request {
    request(SET_LINK, 0, index, 0).with(Attributes::default().bytes(LINK_ALIAS, alias.as_bytes()))
}

pub fn set_up(index: u32) -> Request {
    request(SET_LINK, 0, index, UP)
}

pub fn set_down(index: u32) -> Request {
    Request::new(SET_LINK, 0, &netlink::words(&[0, index, 0, UP]))
}
