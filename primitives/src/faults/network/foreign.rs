//! Whether someone else's filters would keep packets from ours, which come last.

use super::compile::compile;
use super::flower;
use super::rules::{self, ENTRY_PRIORITY, Rules};
use super::selection::{Matcher, Selection};
use crate::linux::traffic::{ALL_PROTOCOLS, Filter, Side, verdict};

/// Describes the first filter that is in the way of `selection`.
pub fn obstacle(rules: &Rules, selection: &Selection) -> Option<String> {
    let mut foreign =
        rules.filters.iter().filter(|filter| filter.chain == 0 && !rules::is_ours(filter));
    let found = foreign.find(|filter| {
        filter.priority == ENTRY_PRIORITY
            || (ends_classification(filter) && overlaps(filter, rules.hook.side, selection))
    })?;
    const PROGRAM_NAME: u16 = 7;
    let program = if found.kind == "bpf" {
        format!(" ({})", found.options().get(PROGRAM_NAME).text())
    } else {
        String::new()
    };
    Some(format!("the {} filter{program} at priority {}", found.kind, found.priority))
}

/// Whether a packet that it matches may go on its way without meeting the filters after it.
fn ends_classification(filter: &Filter) -> bool {
    const U32_LINK: u16 = 3;
    const U32_SELECTOR: u16 = 5;
    let options = filter.options();
    if filter.kind == "u32"
        && (options.find(U32_SELECTOR).is_none() || options.find(U32_LINK).is_some())
    {
        return false;
    }
    // With no action, it classifies, or is a BPF program that gives its own verdict.
    let mut verdicts =
        filter.actions().unwrap_or_default().into_iter().map(|action| action.verdict());
    !matches!(
        verdicts.find(|found| *found != Some(verdict::NEXT_ACTION)),
        Some(Some(verdict::DROP | verdict::CONTINUE))
    )
}

fn overlaps(filter: &Filter, side: Side, selection: &Selection) -> bool {
    let mut matcher = if filter.kind == "flower" {
        flower::widen(filter.options(), side)
    } else {
        Matcher::default()
    };
    match filter.protocol {
        flower::IPV4 => matcher.peers.except.push(ipnet::Ipv6Net::default().into()),
        flower::IPV6 => matcher.peers.except.push(ipnet::Ipv4Net::default().into()),
        ALL_PROTOCOLS => {}
        _ => return false,
    }
    let taken = Selection { matchers: vec![matcher], spared: Vec::new() };
    compile(&[selection, &taken]).map_or(true, |tree| tree.queues.contains(&0b11))
}
