//! What a filter does with a packet that it matches.

use netlink_packet_core::DefaultNla;
use netlink_packet_route::tc::{
    TcAction, TcActionAttribute, TcActionMirrorOption, TcActionOption, TcActionType, TcMirror,
    TcMirrorActionType,
};

use super::{Program, Stats, read_stats};
use crate::linux::netlink;

/// What an action tells the kernel to do next.
pub mod verdict {
    pub const CONTINUE: u32 = u32::MAX;
    pub const PASS: u32 = 0;
    pub const DROP: u32 = 2;
    pub const NEXT_ACTION: u32 = 3;
    /// Plus the chain's number.
    pub const GOTO: u32 = 0x2000_0000;
}

/// The attribute that holds an action's parameters. Most kinds use the second.
const PARAMETERS_FIRST: u16 = 1;
const PARAMETERS_SECOND: u16 = 2;
const POLICE_RESULT: u16 = 5;
const BPF_LENGTH: u16 = 3;
const BPF_INSTRUCTIONS: u16 = 4;

/// The verdict's position among the 32-bit fields of `tc_gen`, and of `tc_police`.
const VERDICT_FIELD: usize = 2;
const POLICE_EXCESS_FIELD: usize = 1;

/// TCA_CSUM_UPDATE_FLAG_*.
const CHECKSUMS_IP_ICMP_TCP_UDP: u32 = 0b1_1011;

#[derive(Debug, Clone, Default)]
pub struct Action {
    pub kind: String,
    /// `None` where it depends on the packet, or the kind is one that we cannot read.
    pub verdict: Option<u32>,
    /// The index of the device that it sends packets to; 0 once that is gone.
    pub redirects_to: Option<u32>,
    pub cookie: Vec<u8>,
    pub stats: Stats,
}

pub(super) fn read(action: &TcAction) -> Action {
    let mut read = Action::default();
    let mut kind = "";
    let mut options = &[][..];
    for attribute in &action.attributes {
        match attribute {
            TcActionAttribute::Kind(name) => kind = name,
            TcActionAttribute::Options(given) => options = given,
            TcActionAttribute::Cookie(cookie) => read.cookie.clone_from(cookie),
            TcActionAttribute::Stats(stats) => read.stats = read_stats(stats),
            _ => {}
        }
    }
    read.kind = kind.to_owned();
    read.verdict = verdict_of(kind, &netlink::encode(&options));
    read.redirects_to = options.iter().find_map(|option| match option {
        TcActionOption::Mirror(TcActionMirrorOption::Parms(mirror)) => Some(mirror.ifindex),
        _ => None,
    });
    read
}

/// Read from the bytes, because the crates have types for few of these kinds.
fn verdict_of(kind: &str, options: &[u8]) -> Option<u32> {
    let field = |attribute, position| netlink::word(netlink::find(options, attribute)?, position);
    match kind {
        "gact" | "mirred" | "skbedit" | "vlan" | "sample" | "tunnel_key" => {
            field(PARAMETERS_SECOND, VERDICT_FIELD)
        }
        "csum" | "connmark" => field(PARAMETERS_FIRST, VERDICT_FIELD),
        "bpf" if netlink::find(options, BPF_INSTRUCTIONS)? == Program::default().finish().1 => {
            field(PARAMETERS_SECOND, VERDICT_FIELD)
        }
        // A policer that drops the excess decides only about what conforms.
        "police" if field(PARAMETERS_FIRST, POLICE_EXCESS_FIELD) == Some(verdict::DROP) => {
            Some(field(POLICE_RESULT, 0).unwrap_or(verdict::PASS))
        }
        _ => None,
    }
}

/// An action that does nothing but give its verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VerdictKind {
    Gact,
    /// With an empty program, for a kernel that lacks gact.
    Bpf,
}

/// An action to install.
pub enum Step {
    Verdict {
        kind: VerdictKind,
        verdict: u32,
        cookie: Vec<u8>,
    },
    /// Makes the receiver check the checksum itself, though the hardware has vouched for it.
    Rechecksum,
    Redirect(u32),
}

/// Parameters that start with a `tc_gen`: index, capabilities, verdict and two reference counts.
fn untyped(attribute: u16, verdict: u32, more: &[u32]) -> TcActionOption {
    let fields = [&[0, 0, verdict, 0, 0], more].concat();
    TcActionOption::Other(DefaultNla::new(attribute, netlink::words(&fields)))
}

fn empty_program() -> [TcActionOption; 2] {
    let (count, instructions) = Program::default().finish();
    [
        TcActionOption::Other(DefaultNla::new(BPF_LENGTH, count.to_ne_bytes().into())),
        TcActionOption::Other(DefaultNla::new(BPF_INSTRUCTIONS, instructions)),
    ]
}

impl Step {
    /// `order` counts from 1.
    pub(super) fn encode(&self, order: u16) -> TcAction {
        let mut options = Vec::new();
        let (kind, parameters) = match *self {
            Self::Verdict { kind, verdict, .. } => {
                let name = match kind {
                    VerdictKind::Gact => "gact",
                    VerdictKind::Bpf => {
                        options.extend(empty_program());
                        "bpf"
                    }
                };
                (name, untyped(PARAMETERS_SECOND, verdict, &[]))
            }
            Self::Rechecksum => (
                "csum",
                untyped(
                    PARAMETERS_FIRST,
                    verdict::NEXT_ACTION,
                    &[CHECKSUMS_IP_ICMP_TCP_UDP],
                ),
            ),
            Self::Redirect(link) => {
                let mut mirror = TcMirror::default();
                mirror.generic.action = TcActionType::Stolen;
                mirror.eaction = TcMirrorActionType::EgressRedir;
                mirror.ifindex = link;
                (
                    "mirred",
                    TcActionOption::Mirror(TcActionMirrorOption::Parms(mirror)),
                )
            }
        };
        options.push(parameters);
        let mut action = TcAction::default();
        action.tab = order;
        action.attributes = vec![
            TcActionAttribute::Kind(kind.into()),
            TcActionAttribute::Options(options),
        ];
        if let Self::Verdict { cookie, .. } = self
            && !cookie.is_empty()
        {
            action
                .attributes
                .push(TcActionAttribute::Cookie(cookie.clone()));
        }
        action
    }
}
