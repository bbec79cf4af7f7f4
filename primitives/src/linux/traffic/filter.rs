//! The filters on a hook.

use libc::{RTM_DELTFILTER, RTM_GETTFILTER, RTM_NEWTFILTER, TCA_CHAIN, TCA_KIND, TCA_OPTIONS};
use netlink_packet_core::{
    DecodeError, DefaultNla, Emitable, NLM_F_CREATE, NLM_F_REPLACE, NlasIterator, Parseable,
};
use netlink_packet_route::tc::{
    TcAction, TcAttribute, TcFilterBpfOption, TcFilterFlowerOption, TcFilterMatchAllOption,
    TcFilterU32Option, TcHandle, TcHeader, TcMessage, TcOption,
};
use rustix::io::Errno;

use super::action::{self, Action};
use super::{Hook, Program, Side, Step, header, request};
use crate::Result;
use crate::error::Doing;
use crate::linux::netlink::{self, Netlink, Request};

pub const ALL_PROTOCOLS: u16 = 3;

const SKIP_HARDWARE: u32 = 1;

const BPF_ACTIONS: u16 = 1;
const BPF_LENGTH: u16 = 4;
const BPF_INSTRUCTIONS: u16 = 5;
const BPF_GENERAL_FLAGS: u16 = 9;

/// The attribute that holds the actions, for classifiers whose actions the crates have no type for.
const UNTYPED_ACTIONS: [(&str, u16); 3] = [("bpf", BPF_ACTIONS), ("basic", 3), ("fw", 4)];

#[derive(Debug, Clone)]
pub struct Filter {
    pub chain: u32,
    pub priority: u16,
    pub protocol: u16,
    pub kind: String,
    pub classifier: Classifier,
    /// Empty for one that could not be parsed.
    pub actions: Vec<Action>,
}

/// What is known of the packets that a filter matches.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Classifier {
    /// Its keys.
    Flower(Vec<TcFilterFlowerOption>),
    /// The name of its program.
    Bpf(String),
    /// A table of u32's, or a link to one, which decides nothing itself.
    Table,
    /// It may match any.
    #[default]
    Unknown,
}

/// Which packets a new filter is to match.
pub enum Selector {
    Flower(Vec<TcFilterFlowerOption>),
    Bpf(Program),
}

fn parse_options(
    message: &[u8],
    kind: &str,
    raw: &[u8],
) -> Result<(Classifier, Vec<TcAction>), DecodeError> {
    let mut options = Vec::new();
    for attribute in TcMessage::parse(message)?.attributes {
        if let TcAttribute::Options(given) = attribute {
            options = given;
        }
    }
    let mut actions = Vec::new();
    let mut keys = Vec::new();
    let mut program = String::new();
    let mut has_selector = false;
    let mut has_link = false;
    for option in options {
        match option {
            TcOption::Flower(TcFilterFlowerOption::Actions(given))
            | TcOption::MatchAll(TcFilterMatchAllOption::Action(given))
            | TcOption::U32(TcFilterU32Option::Action(given)) => actions = given,
            TcOption::Flower(key) => keys.push(key),
            TcOption::Bpf(TcFilterBpfOption::ProgName(name)) => program = name,
            TcOption::U32(TcFilterU32Option::Selector(_)) => has_selector = true,
            TcOption::U32(TcFilterU32Option::Link(_)) => has_link = true,
            _ => {}
        }
    }
    if let Some((_, attribute)) = UNTYPED_ACTIONS.iter().find(|(name, _)| *name == kind) {
        let list = NlasIterator::new(netlink::find(raw, *attribute).unwrap_or_default());
        actions = list
            .map(|action| TcAction::parse(&action?))
            .collect::<Result<_, _>>()?;
    }
    let classifier = match kind {
        "flower" => Classifier::Flower(keys),
        "bpf" => Classifier::Bpf(program),
        "u32" if has_link || !has_selector => Classifier::Table,
        _ => Classifier::Unknown,
    };
    Ok((classifier, actions))
}

/// `None` for the message with no options that announces each priority.
pub(crate) fn read_filter(message: &[u8]) -> Result<Option<Filter>> {
    let header = TcHeader::parse(message).doing("read a filter")?;
    let find = |kind| netlink::find(&message[header.buffer_len()..], kind);
    let Some(raw) = find(TCA_OPTIONS) else {
        return Ok(None);
    };
    let kind = netlink::text(find(TCA_KIND).unwrap_or_default());
    // One that cannot be parsed stays in the list, as someone else's that may take any packet.
    let (classifier, actions) = parse_options(message, &kind, raw).unwrap_or_default();
    // The priority and the protocol are packed as a handle's two halves are.
    let info = TcHandle::from(header.info);
    Ok(Some(Filter {
        chain: find(TCA_CHAIN)
            .and_then(|chain| netlink::word(chain, 0))
            .unwrap_or(0),
        priority: info.major,
        protocol: u16::from_be(info.minor),
        kind,
        classifier,
        actions: actions.iter().map(action::read).collect(),
    }))
}

impl Hook {
    fn header(self, handle: u32, priority: u16, protocol: u16) -> TcHeader {
        let minor = if self.side == Side::In {
            TcHandle::MIN_INGRESS
        } else {
            TcHandle::MIN_EGRESS
        };
        let info = TcHandle {
            major: priority,
            minor: protocol.to_be(),
        }
        .into();
        TcHeader {
            info,
            ..header(
                self.link,
                TcHandle {
                    minor,
                    ..TcHandle::CLSACT
                },
                handle.into(),
            )
        }
    }

    /// Adds a filter, or replaces the one with this handle in a single step.
    pub fn put(
        self,
        chain: u32,
        priority: u16,
        handle: u32,
        selector: Selector,
        steps: &[Step],
    ) -> Request {
        let header = self.header(handle, priority, ALL_PROTOCOLS);
        request(
            RTM_NEWTFILTER,
            NLM_F_CREATE | NLM_F_REPLACE,
            header,
            attributes(chain, selector, steps),
        )
    }

    /// Deletes one priority of a chain. Priority 0 means the whole chain.
    pub fn delete(self, chain: u32, priority: u16) -> Request {
        request(
            RTM_DELTFILTER,
            0,
            self.header(0, priority, 0),
            vec![TcAttribute::Chain(chain)],
        )
    }
}

fn attributes(chain: u32, selector: Selector, steps: &[Step]) -> Vec<TcAttribute> {
    let actions: Vec<_> = (1..)
        .zip(steps)
        .map(|(order, step)| step.encode(order))
        .collect();
    let (kind, options) = match selector {
        Selector::Flower(mut keys) => {
            keys.push(TcFilterFlowerOption::Flags(SKIP_HARDWARE));
            keys.push(TcFilterFlowerOption::Actions(actions));
            ("flower", keys.into_iter().map(TcOption::Flower).collect())
        }
        Selector::Bpf(program) => {
            let (count, instructions) = program.finish();
            let untyped = |attribute, value| TcOption::Other(DefaultNla::new(attribute, value));
            let options = vec![
                untyped(BPF_LENGTH, count.to_ne_bytes().into()),
                untyped(BPF_INSTRUCTIONS, instructions),
                untyped(BPF_GENERAL_FLAGS, SKIP_HARDWARE.to_ne_bytes().into()),
                untyped(BPF_ACTIONS, netlink::encode(&actions.as_slice())),
            ];
            ("bpf", options)
        }
    };
    vec![
        TcAttribute::Kind(kind.into()),
        TcAttribute::Chain(chain),
        TcAttribute::Options(options),
    ]
}

impl Netlink {
    /// The filters of every chain; none where the device or its hook is missing.
    pub fn filters(&mut self, hook: Hook) -> Result<Vec<Filter>> {
        let messages = match self.dump(request(RTM_GETTFILTER, 0, hook.header(0, 0, 0), Vec::new()))
        {
            Err(refusal) if refusal.errno == Errno::NODEV => Vec::new(),
            result => result.doing("list the filters")?,
        };
        messages
            .iter()
            .filter_map(|message| read_filter(message).transpose())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linux::traffic::{VerdictKind, verdict};

    fn read_back(selector: Selector, steps: &[Step]) -> Filter {
        let header = Hook {
            link: 2,
            side: Side::Out,
        }
        .header(1, 50, ALL_PROTOCOLS);
        let message = TcMessage::from_parts(header, attributes(9, selector, steps));
        read_filter(&netlink::encode(&message)).unwrap().unwrap()
    }

    #[test]
    fn a_filter_reads_as_it_was_written() {
        reads_as_written(Selector::Flower(Vec::new()), VerdictKind::Gact);
        reads_as_written(Selector::Bpf(Program::default()), VerdictKind::Bpf);
    }

    fn reads_as_written(selector: Selector, kind: VerdictKind) {
        let drop = Step::Verdict {
            kind,
            verdict: verdict::DROP,
            cookie: b"mine".to_vec(),
        };
        let filter = read_back(selector, &[Step::Rechecksum, Step::Redirect(7), drop]);
        assert_eq!(
            (filter.chain, filter.priority, filter.protocol),
            (9, 50, ALL_PROTOCOLS)
        );
        let [rechecksum, redirect, drop] = &filter.actions[..] else {
            panic!("{filter:?}")
        };
        assert_eq!(rechecksum.verdict, Some(verdict::NEXT_ACTION));
        assert_eq!(redirect.redirects_to, Some(7));
        assert_eq!(
            (drop.verdict, &drop.cookie[..]),
            (Some(verdict::DROP), &b"mine"[..])
        );
    }

    #[test]
    fn a_filter_that_cannot_be_parsed_is_kept_as_one_that_may_take_anything() {
        const ETHER_TYPE: u16 = 8;
        let too_short = TcFilterFlowerOption::Other(DefaultNla::new(ETHER_TYPE, vec![8]));
        let drop = Step::Verdict {
            kind: VerdictKind::Gact,
            verdict: verdict::DROP,
            cookie: Vec::new(),
        };
        let filter = read_back(Selector::Flower(vec![too_short]), &[drop]);
        assert_eq!((filter.chain, filter.priority), (9, 50));
        assert_eq!(filter.classifier, Classifier::Unknown);
        assert!(filter.actions.is_empty());
    }
}
