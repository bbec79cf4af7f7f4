//! Whether someone else's filters would keep packets from ours, which come last.

use super::compile::compile;
use super::rules::{self, ENTRY_PRIORITY, Rules};
use super::{flower, packet};
use crate::linux::traffic::{ALL_PROTOCOLS, Classifier, Filter, Side, verdict};
use crate::matching::{Matcher, Selection};

/// The first filter that is in the way of `selection`.
pub fn obstacle<'a>(rules: &'a Rules, selection: &Selection) -> Option<&'a Filter> {
    let mut foreign = rules
        .filters
        .iter()
        .filter(|filter| filter.chain == 0 && !rules::is_ours(filter));
    foreign.find(|filter| {
        filter.priority == ENTRY_PRIORITY
            || (ends_classification(filter) && overlaps(filter, rules.hook.side, selection))
    })
}

pub fn describe(filter: &Filter) -> String {
    let program = match &filter.classifier {
        Classifier::Bpf(name) => format!(" ({name})"),
        _ => String::new(),
    };
    format!(
        "the {} filter{program} at priority {}",
        filter.kind, filter.priority
    )
}

/// Whether a packet that it matches may go on its way without meeting the filters after it.
fn ends_classification(filter: &Filter) -> bool {
    if filter.classifier == Classifier::Table {
        return false;
    }
    // With no action, it classifies, is a BPF program that gives its own verdict, or was
    // unreadable.
    let mut verdicts = filter.actions.iter().map(|action| action.verdict);
    !matches!(
        verdicts.find(|found| *found != Some(verdict::NEXT_ACTION)),
        Some(Some(verdict::DROP | verdict::CONTINUE))
    )
}

fn overlaps(filter: &Filter, side: Side, selection: &Selection) -> bool {
    let mut matcher = match &filter.classifier {
        Classifier::Flower(keys) => flower::widen(keys, side),
        _ => Matcher::default(),
    };
    match filter.protocol {
        packet::IPV4 => matcher.peers.except.push(ipnet::Ipv6Net::default().into()),
        packet::IPV6 => matcher.peers.except.push(ipnet::Ipv4Net::default().into()),
        ALL_PROTOCOLS => {}
        _ => return false,
    }
    let taken = Selection {
        matchers: vec![matcher],
        spared: Vec::new(),
    };
    compile(&[selection, &taken]).map_or(true, |tree| tree.queues.contains(&0b11))
}

#[cfg(test)]
mod tests {
    use netlink_packet_route::tc::TcFilterFlowerOption as Flower;

    use super::*;
    use crate::linux::traffic::{Action, Hook};
    use crate::matching::Choice;

    /// Whether a filter is in the way of a fault that spares the peer's port 443.
    fn is_in_the_way(classifier: Classifier, verdict: Option<u32>) -> bool {
        let filter = Filter {
            chain: 0,
            priority: 1,
            protocol: ALL_PROTOCOLS,
            kind: "any".into(),
            classifier,
            actions: Vec::from_iter(verdict.map(|_| Action {
                verdict,
                ..Action::default()
            })),
        };
        let rules = Rules {
            hook: Hook {
                link: 2,
                side: Side::Out,
            },
            filters: vec![filter],
        };
        let peer_ports = Choice {
            only: Vec::new(),
            except: vec![443..=443],
        };
        let matchers = vec![Matcher {
            peer_ports,
            ..Matcher::default()
        }];
        obstacle(
            &rules,
            &Selection {
                matchers,
                spared: Vec::new(),
            },
        )
        .is_some()
    }

    #[test]
    fn only_a_filter_that_could_pass_our_packets_is_in_the_way() {
        let to_port = |port, mask| {
            Classifier::Flower(vec![
                Flower::IpProto(6),
                Flower::TcpDst(port),
                Flower::TcpDstMask(mask),
            ])
        };
        assert!(is_in_the_way(to_port(80, u16::MAX), Some(verdict::PASS)));
        assert!(is_in_the_way(to_port(443, 0xff00), Some(verdict::PASS)));
        assert!(is_in_the_way(Classifier::Unknown, None));
        assert!(!is_in_the_way(to_port(443, u16::MAX), Some(verdict::PASS)));
        assert!(!is_in_the_way(to_port(80, u16::MAX), Some(verdict::DROP)));
        assert!(!is_in_the_way(Classifier::Table, None));
    }
}
