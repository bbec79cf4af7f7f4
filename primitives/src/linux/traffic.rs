//! Traffic control over netlink: qdiscs, and the filters on a device's two hooks.

use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use super::netlink::{self, Attributes, Netlink, Request, View};
use crate::Result;
use crate::error::Doing;

const NEW_QDISC: u16 = 36;
const DELETE_QDISC: u16 = 37;
const GET_QDISC: u16 = 38;
const NEW_FILTER: u16 = 44;
const DELETE_FILTER: u16 = 45;
const GET_FILTER: u16 = 46;

const HEADER_BYTES: usize = 20;
const KIND: u16 = 1;
const OPTIONS: u16 = 2;
const QDISC_STATS: u16 = 7;
const CHAIN: u16 = 11;
const SHARED_BLOCKS: [u16; 2] = [13, 14];
const ACTION_STATS: u16 = 4;
const ACTION_COOKIE: u16 = 6;
const FLOWER_ACTIONS: u16 = 3;
const FLOWER_FLAGS: u16 = 22;
const SKIP_HARDWARE: u32 = 1;

const ROOT: u32 = 0xffff_ffff;
const HOOKS: u32 = 0xffff_fff1;
const HOOKS_HANDLE: u32 = 0xffff_0000;
pub const ALL_PROTOCOLS: u16 = 3;

/// What an action tells the kernel to do next.
pub mod verdict {
    pub const CONTINUE: u32 = u32::MAX;
    pub const PASS: u32 = 0;
    pub const DROP: u32 = 2;
    pub const NEXT_ACTION: u32 = 3;
    pub const STOLEN: u32 = 4;
    /// Plus the chain's number.
    pub const GOTO: u32 = 0x2000_0000;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    In,
    Out,
}

/// Where filters see the packets of one device in one direction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hook {
    pub link: u32,
    pub side: Side,
}

#[derive(Debug, Clone)]
pub struct Qdisc {
    pub link: u32,
    pub kind: String,
    pub is_root: bool,
    /// It is the `clsact` or `ingress` qdisc that carries the hooks.
    pub has_hooks: bool,
    /// Its filters are those of other devices too.
    pub shared: bool,
    pub stats: Stats,
    pub options: Vec<u8>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Stats {
    pub bytes: u64,
    pub packets: u64,
    pub queued: u32,
    pub drops: u32,
    pub overlimits: u32,
}

#[derive(Debug, Clone)]
pub struct Filter {
    pub chain: u32,
    pub priority: u16,
    pub protocol: u16,
    pub kind: String,
    options: Vec<u8>,
}

pub struct Action<'a> {
    pub kind: String,
    pub options: View<'a>,
    pub cookie: &'a [u8],
    pub stats: Stats,
}

fn read_stats(stats: View) -> Stats {
    let (basic, queue) = (stats.get(1), stats.get(3));
    Stats {
        bytes: basic.u64_at(0),
        packets: stats.find(8).map_or(basic.u32_at(8).into(), |wide| wide.u64_at(0)),
        queued: queue.u32_at(0),
        drops: queue.u32_at(8),
        overlimits: queue.u32_at(16),
    }
}

impl Filter {
    pub fn options(&self) -> View<'_> {
        View(&self.options)
    }

    /// `None` for a classifier whose options we cannot read.
    pub fn actions(&self) -> Option<Vec<Action<'_>>> {
        let attribute = match self.kind.as_str() {
            "bpf" => 1,
            "matchall" => 2,
            "flower" | "basic" => FLOWER_ACTIONS,
            "fw" => 4,
            "u32" => 7,
            _ => return None,
        };
        let actions = self.options().get(attribute).attributes().map(|(_, action)| Action {
            kind: action.get(KIND).text(),
            options: action.get(OPTIONS),
            cookie: action.get(ACTION_COOKIE).0,
            stats: read_stats(action.get(ACTION_STATS)),
        });
        Some(actions.collect())
    }
}

impl Action<'_> {
    /// `None` where it depends on the packet, or the kind is one we cannot read.
    pub fn verdict(&self) -> Option<u32> {
        let parameters = match self.kind.as_str() {
            "gact" | "mirred" | "skbedit" | "vlan" | "sample" | "tunnel_key" => 2,
            "csum" | "connmark" => 1,
            // A policer that drops the excess decides only about what conforms.
            "police" if self.options.get(1).u32_at(4) == verdict::DROP => {
                return Some(self.options.get(5).u32_at(0));
            }
            _ => return None,
        };
        Some(self.options.find(parameters)?.u32_at(8))
    }

    /// The index of the device that it sends packets to; 0 once that is gone.
    pub fn redirects_to(&self) -> Option<u32> {
        (self.kind == "mirred").then(|| self.options.get(2).u32_at(24))
    }
}

/// An action to install.
pub enum Step {
    Verdict {
        verdict: u32,
        cookie: Vec<u8>,
    },
    /// Makes the receiver check the checksum itself, though the hardware has vouched for it.
    Rechecksum,
    Redirect(u32),
}

impl Step {
    fn encode(&self) -> Attributes {
        const IP_ICMP_TCP_UDP: u32 = 0b1_1011;
        const REDIRECT_OUT: u32 = 1;
        let (kind, attribute, parameters) = match *self {
            Self::Verdict { verdict, .. } => ("gact", 2, vec![0, 0, verdict, 0, 0]),
            Self::Rechecksum => {
                ("csum", 1, vec![0, 0, verdict::NEXT_ACTION, 0, 0, IP_ICMP_TCP_UDP])
            }
            Self::Redirect(link) => {
                ("mirred", 2, vec![0, 0, verdict::STOLEN, 0, 0, REDIRECT_OUT, link])
            }
        };
        let action = Attributes::default()
            .text(KIND, kind)
            .nested(OPTIONS, Attributes::default().words(attribute, &parameters));
        match self {
            Self::Verdict { cookie, .. } if !cookie.is_empty() => {
                action.bytes(ACTION_COOKIE, cookie)
            }
            _ => action,
        }
    }
}

fn request(kind: u16, flags: u16, link: u32, handle: u32, parent: u32, info: u32) -> Request {
    Request::new(kind, flags, &netlink::words(&[0, link, handle, parent, info]))
}

pub fn add_clsact(link: u32) -> Request {
    request(NEW_QDISC, netlink::CREATE | netlink::EXCLUSIVE, link, HOOKS_HANDLE, HOOKS, 0)
        .with(Attributes::default().text(KIND, "clsact"))
}

pub fn delete_clsact(link: u32) -> Request {
    request(DELETE_QDISC, 0, link, HOOKS_HANDLE, HOOKS, 0)
        .with(Attributes::default().text(KIND, "clsact"))
}

pub fn add_netem(link: u32, options: &[u8]) -> Request {
    let netem = Attributes::default().text(KIND, "netem").bytes(OPTIONS, options);
    request(NEW_QDISC, netlink::CREATE | netlink::REPLACE, link, 0x1_0000, ROOT, 0).with(netem)
}

impl Hook {
    fn request(self, kind: u16, flags: u16, handle: u32, info: u32) -> Request {
        let parent = if self.side == Side::In { 0xffff_fff2 } else { 0xffff_fff3 };
        request(kind, flags, self.link, handle, parent, info)
    }

    /// Adds a flower filter, or replaces the one with this handle in a single step.
    pub fn put(
        self,
        chain: u32,
        priority: u16,
        handle: u32,
        keys: Attributes,
        steps: &[Step],
    ) -> Request {
        let actions = (1..)
            .zip(steps)
            .fold(Attributes::default(), |list, (order, step)| list.nested(order, step.encode()));
        let options = keys.words(FLOWER_FLAGS, &[SKIP_HARDWARE]).nested(FLOWER_ACTIONS, actions);
        let info = u32::from(priority) << 16 | u32::from(ALL_PROTOCOLS.to_be());
        self.request(NEW_FILTER, netlink::CREATE | netlink::REPLACE, handle, info).with(
            Attributes::default()
                .text(KIND, "flower")
                .words(CHAIN, &[chain])
                .nested(OPTIONS, options),
        )
    }

    /// Deletes one priority of a chain. Priority 0 means the whole chain.
    pub fn delete(self, chain: u32, priority: u16) -> Request {
        self.request(DELETE_FILTER, 0, 0, u32::from(priority) << 16)
            .with(Attributes::default().words(CHAIN, &[chain]))
    }

    /// How many BPF programs are attached through tcx, which runs before every filter. The calling
    /// thread must be in the device's namespace.
    #[allow(unsafe_code, reason = "rustix has no bpf call")]
    pub fn tcx_programs(self) -> u32 {
        const QUERY: libc::c_long = 16;
        // union bpf_attr: the device, the attach type, and at word 6 the count.
        let mut query = [0u32; 16];
        (query[0], query[1]) = (self.link, if self.side == Side::In { 46 } else { 47 });
        // SAFETY: the kernel writes only within `query`, whose size it is given; its pointers are null.
        let result =
            unsafe { libc::syscall(libc::SYS_bpf, QUERY, query.as_mut_ptr(), size_of_val(&query)) };
        // Kernels before 6.6 have no tcx, and refuse.
        if result == 0 { query[6] } else { 0 }
    }
}

impl Netlink {
    pub fn qdiscs(&mut self) -> Result<Vec<Qdisc>> {
        let read = |message: &Vec<u8>| {
            let (header, attributes) = (View(message), View(message).after(HEADER_BYTES));
            Qdisc {
                link: header.u32_at(4),
                kind: attributes.get(KIND).text(),
                is_root: header.u32_at(12) == ROOT,
                has_hooks: header.u32_at(12) == HOOKS,
                shared: SHARED_BLOCKS.iter().any(|block| attributes.find(*block).is_some()),
                stats: read_stats(attributes.get(QDISC_STATS)),
                options: attributes.get(OPTIONS).0.to_vec(),
            }
        };
        Ok(self
            .dump(request(GET_QDISC, 0, 0, 0, 0, 0))
            .doing("list the qdiscs")?
            .iter()
            .map(read)
            .collect())
    }

    /// The filters of every chain; none where the device or its hook is missing.
    pub fn filters(&mut self, hook: Hook) -> Result<Vec<Filter>> {
        let messages = match self.dump(hook.request(GET_FILTER, 0, 0, 0)) {
            Err(refusal) if refusal.errno == Errno::NODEV => Vec::new(),
            result => result.doing("list the filters")?,
        };
        let read = |message: &Vec<u8>| {
            let (info, attributes) = (View(message).u32_at(16), View(message).after(HEADER_BYTES));
            let [priority, protocol] =
                [info >> 16, info & 0xffff].map(|half| u16::try_from(half).unwrap_or_default());
            // Each priority is announced by a message with no options.
            let options = attributes.find(OPTIONS)?.0.to_vec();
            let (chain, kind) = (attributes.get(CHAIN).u32_at(0), attributes.get(KIND).text());
            Some(Filter { chain, priority, protocol: u16::from_be(protocol), kind, options })
        };
        Ok(messages.iter().filter_map(read).collect())
    }
}
