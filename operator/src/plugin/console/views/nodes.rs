//! What each node can run, and whether it is clean. Both are answers from a moment ago, and say when.

use std::collections::BTreeMap;

use jiff::Timestamp;
use maud::{Markup, html};

use super::frame::{Page, Section};
use super::paging::{Filter, allows, choice};
use super::status::Tone;
use super::{parts, states};
use crate::api::control::{Answer, CHECK, Status, Verdict};
use crate::plugin::console::live::{Control, Picture, Polled};

#[derive(Default)]
struct Node<'a> {
    scan: Option<&'a Verdict>,
    answer: Option<&'a Answer>,
    /// The faults that it has on now, whatever the scan found then.
    faults: usize,
}

pub fn page(picture: &Picture, filter: &Filter) -> Page {
    let body = match &picture.control {
        Polled::Loading => html! { h1 { "Nodes" } (states::loading("the nodes")) },
        Polled::Failed(trouble) => html! { h1 { "Nodes" } (states::trouble(trouble)) },
        Polled::Got(control) => body(picture, control.as_ref(), filter),
    };
    Page::live("Nodes", Section::Nodes, body)
}

fn gather<'a>(picture: &'a Picture, status: &'a Status) -> BTreeMap<&'a str, Node<'a>> {
    let listed = picture.nodes.value().into_iter().flat_map(BTreeMap::keys);
    let mut nodes = BTreeMap::from_iter(listed.map(|name| (name.as_str(), Node::default())));
    for scan in &status.nodes {
        nodes.entry(&scan.node).or_default().scan = Some(scan);
    }
    for group in &status.capabilities {
        for name in &group.nodes {
            nodes.entry(name).or_default().answer = Some(&group.answer);
        }
    }
    let victims = picture.experiments.all().flat_map(|run| run.victims_now());
    let others = picture
        .other_faults()
        .0
        .into_iter()
        .map(|fault| &fault.node);
    for name in victims.map(|victim| &victim.node).chain(others) {
        if let Some(node) = nodes.get_mut(name.as_str()) {
            node.faults += 1;
        }
    }
    nodes
}

fn age(is_asked: bool, token: &str, time: Option<Timestamp>, now: Timestamp) -> Markup {
    html! {
        span.soft {
            @match time {
                _ if is_asked => "asking the agents…",
                Some(time) => (parts::ago(time, now)),
                None if token.is_empty() => "never asked",
                None => "at a time that is not known",
            }
        }
    }
}

fn body(picture: &Picture, control: Option<&Control>, filter: &Filter) -> Markup {
    let blank = Status::default();
    let status = control.map_or(&blank, |control| &control.status);
    let check = control.and_then(|control| control.metadata.annotations.get(CHECK));
    let verify = control.and_then(|control| control.spec["verify"].as_str());
    let is_checking = check.is_some_and(|token| *token != status.checked);
    let is_scanning = verify.is_some_and(|token| token != status.verified);
    let now = picture.time();
    let mut nodes = Vec::from_iter(gather(picture, status));
    nodes.retain(|(name, node)| {
        let state = node.scan.map_or("", |scan| &scan.state);
        allows(&filter.state, state) && filter.finds(&[name])
    });
    let (shown, pager) = filter.page_of(&nodes);
    html! {
        div.heading {
            h1 { "Nodes" }
            form.actions method="post" action="/nodes/check" {
                button { "Check what they can run" }
                button formaction="/nodes/verify" { "Scan for leftovers" }
            }
        }
        section.panel {
            form.filters role="search" {
                (choice("Scan", "state", &filter.state, &["clean", "dirty", "unknown"]))
                (filter.search_box("Name"))
                span.soft { (parts::counted(nodes.len(), "node")) }
            }
            @if nodes.is_empty() {
                (states::empty("No node to show.", html! { "A check or a scan lists every node." }))
            } @else {
                table {
                    thead { tr {
                        th { "Node" } th { "Zone" } th { "Faults now" }
                        th { "Last scan " (age(is_scanning, &status.verified, status.verified_time, now)) }
                        th { "Can run " (age(is_checking, &status.checked, status.checked_time, now)) }
                    } }
                    tbody { @for (name, node) in shown { (row(picture, name, node)) } }
                }
                (pager)
            }
        }
    }
}

fn row(picture: &Picture, name: &str, node: &Node) -> Markup {
    html! {
        tr id={ "node-" (name) } {
            td { strong { (name) } }
            td { (picture.zone_of(name).map_or("", String::as_str)) }
            td { @if node.faults > 0 { (Tone::Fault.badge(&format!("{} on", node.faults))) } }
            td {
                (match node.scan.map(|scan| scan.state.as_str()) {
                    None => Tone::Quiet.badge("Not scanned"),
                    Some("clean") => Tone::Good.badge("Was clean"),
                    Some("dirty") => Tone::Bad.badge("Was not clean"),
                    Some(_) => Tone::Doubt.badge("Unknown"),
                })
                @if let Some(scan) = node.scan { p.reason { (scan.detail) } }
            }
            td {
                @match node.answer {
                    None => (Tone::Quiet.badge("Not checked")),
                    Some(answer) if answer.error.is_empty() => (abilities(answer)),
                    Some(answer) => { (Tone::Doubt.badge("Unknown")) p.reason { (answer.error) } },
                }
            }
        }
    }
}

fn abilities(answer: &Answer) -> Markup {
    let (can, cannot): (Vec<_>, Vec<_>) = answer.faults.iter().partition(|fault| fault.available);
    html! {
        details {
            summary {
                (can.len()) " of " (parts::counted(answer.faults.len(), "fault"))
                span.soft {
                    " · Linux " (answer.kernel) ", cgroup " (answer.cgroup) ", " (answer.runtime)
                    ", agent " (answer.version)
                }
            }
            p { (parts::fault_tags(can.iter().map(|fault| &fault.fault))) }
            @for fault in can.iter().filter(|fault| !fault.limits.is_empty()) {
                p.reason { (fault.fault) ": " (fault.limits.join("; ")) }
            }
            @for fault in cannot {
                p { (Tone::Bad.badge(&format!("No {}", fault.fault))) " " (fault.reason) }
            }
        }
    }
}
