//! Zones, their nodes, and the victims on each.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::parts::{address_of, counted};
use super::states;
use super::status::Tone;
use crate::api::census::OtherFault;
use crate::plugin::console::live::Picture;
use crate::plugin::console::run::Run;

/// With these, thousands of nodes and victims fit on a screen or two.
const MAX_HIT_NODES: usize = 12;
const MAX_QUIET_NODES: usize = 8;
const MAX_VICTIMS: usize = 5;

pub struct Hit<'a> {
    /// Empty for a cloud's resource.
    pub node: &'a str,
    pub victim: &'a str,
    fault: &'a str,
    source: Source<'a>,
    /// Its agent has not said that the fault is on.
    is_unsure: bool,
}

enum Source<'a> {
    Run(&'a Run),
    Other(&'a OtherFault),
}

pub fn origin(fault: &OtherFault) -> &'static str {
    if fault.is_by_hand {
        "by hand"
    } else {
        "from another namespace"
    }
}

type Nodes<'a> = BTreeMap<&'a str, Vec<&'a Hit<'a>>>;

pub fn hits<'a>(runs: &[&'a Run], others: &[&'a OtherFault]) -> Vec<Hit<'a>> {
    let mut hits = Vec::new();
    for (run, status) in runs
        .iter()
        .filter_map(|run| Some((*run, run.experiment()?)))
    {
        hits.extend(run.victims_now().map(|victim| Hit {
            node: &victim.node,
            victim: if victim.name.is_empty() {
                &victim.uid
            } else {
                &victim.name
            },
            fault: status.fault_of(victim),
            source: Source::Run(run),
            is_unsure: !victim.acted,
        }));
    }
    hits.extend(others.iter().map(|fault| Hit {
        node: &fault.node,
        victim: &fault.target,
        fault: &fault.fault,
        source: Source::Other(fault),
        is_unsure: false,
    }));
    hits
}

pub fn of(picture: &Picture, hits: &[Hit]) -> Markup {
    let unzoned = if picture.nodes.value().is_some() {
        "No zone"
    } else {
        "Zone not known"
    };
    let zone_of = |node: &str| match node {
        "" => "In a cloud",
        _ => picture.zone_of(node).map_or(unzoned, String::as_str),
    };
    let mut zones = BTreeMap::<&str, Nodes>::new();
    for node in picture.nodes.value().into_iter().flat_map(BTreeMap::keys) {
        zones
            .entry(zone_of(node))
            .or_default()
            .insert(node, Vec::new());
    }
    for hit in hits {
        let nodes = zones.entry(zone_of(hit.node)).or_default();
        nodes.entry(hit.node).or_default().push(hit);
    }
    html! {
        section.panel #map {
            h2 { "Zones, nodes and victims" }
            @if zones.is_empty() {
                (states::empty("No node has a victim.", html! { "Those that get one appear here." }))
            }
            div.zones { @for (name, nodes) in &zones { (zone(name, nodes)) } }
            @if let Some(census) = picture.census().filter(|census| census.agentless > 0) {
                p.soft { "No agent runs on " (counted(census.agentless, "node")) ", so none could be asked there." }
            }
        }
    }
}

fn zone(name: &str, nodes: &Nodes) -> Markup {
    let (hit, quiet): (Vec<_>, Vec<_>) = nodes.iter().partition(|(_, hits)| !hits.is_empty());
    html! {
        section.zone aria-label=(name) {
            div.heading {
                h3 { (name) }
                span.soft { (hit.len()) " of " (nodes.len()) " hit" }
            }
            @for (name, hits) in hit.iter().take(MAX_HIT_NODES) { (node(name, hits)) }
            @if hit.len() > MAX_HIT_NODES {
                p.soft { "and " (counted(hit.len() - MAX_HIT_NODES, "more node")) " with victims" }
            }
            @for (name, _) in quiet.iter().take(MAX_QUIET_NODES) { div.node { (name) } }
            @if quiet.len() > MAX_QUIET_NODES {
                p.soft { "and " (counted(quiet.len() - MAX_QUIET_NODES, "more node")) " with none" }
            }
        }
    }
}

fn node(name: &str, hits: &[&Hit]) -> Markup {
    html! {
        div.node.hit {
            strong { (name) }
            ul {
                @for hit in hits.iter().take(MAX_VICTIMS) {
                    li {
                        (if hit.is_unsure { Tone::Doubt.icon() } else { Tone::Fault.icon() })
                        @match hit.source {
                            Source::Run(run) => a href=(address_of(run)) { (hit.victim) },
                            Source::Other(_) => span { (hit.victim) },
                        }
                        span.soft {
                            (hit.fault)
                            @if let Source::Other(fault) = hit.source { ", " (origin(fault)) }
                            @if hit.is_unsure { ", unconfirmed" }
                        }
                    }
                }
                @if hits.len() > MAX_VICTIMS { li.soft { "and " (hits.len() - MAX_VICTIMS) " more" } }
            }
        }
    }
}
