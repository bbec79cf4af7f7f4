//! What a stop has come to, node by node.

use std::collections::BTreeMap;
use std::time::Duration;

use faultd_proto::policy::OUTAGES;
use maud::{Markup, html};

use super::frame::{Page, Section};
use super::parts::{address_of, confirmation, counted};
use super::status::{Tone, is_unconfirmed, standing_badge};
use super::{states, stop_button};
use crate::api::experiment::VictimState;
use crate::api::{Phase, after};
use crate::plugin::console::live::{Control, Picture};
use crate::plugin::console::run::Run;

/// How long a run that was stopped stays on the page.
const RECENT: Duration = Duration::from_mins(15);
const MAX_NODES: usize = 300;
const MAX_RUNS: usize = 50;

/// In the order in which they are shown, which is that of concern.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Word {
    Waiting,
    Unreachable,
    NoAgent,
    Confirmed,
}

pub fn page(picture: &Picture) -> Page {
    let mut runs: Vec<&Run> = picture.runs().map(AsRef::as_ref).collect();
    runs.retain(|run| is_stopped_lately(picture, run));
    runs.sort_by_key(|run| (!run.is_open(), std::cmp::Reverse(run.began())));
    let is_halted = picture.cluster_halt().is_some() || picture.namespace_halts().next().is_some();
    let body = html! {
        h1 { "Stopping" }
        @if let Some(control) = picture.cluster_halt() {
            (halt(control, html! {
                p.lead { (stop_button::progress(picture, control)) }
                @if stop_button::is_halt_answered(control) { (nodes(answers_to_halt(picture, control))) }
            }))
        }
        @for control in picture.namespace_halts() {
            (halt(control, html! {
                p.lead {
                    @match (stop_button::is_answered(control), control.status.stopping.len()) {
                        (false, _) => "The operator has not answered yet.",
                        (true, 0) => "Every run there has finished.",
                        (true, open) => { "Waiting for " (counted(open, "run")) "." },
                    }
                }
            }))
        }
        @if let Some(state) = states::unless_loaded(&picture.experiments, "runs") {
            (state)
        } @else if !runs.is_empty() {
            (stopped_runs(&runs, picture.cluster_halt().is_none()))
        } @else if !is_halted {
            (states::empty("No run has been stopped in the last 15 minutes.", html! { a href="/" { "See what is on now" } }))
        }
    };
    Page::live("Stopping", Section::None, body)
}

fn is_stopped_lately(picture: &Picture, run: &Run) -> bool {
    let progress = run.progress();
    // A step hears of its workflow's stop only from the operator.
    let is_asked = run.is_asked_to_stop() || picture.whole_of(run).is_asked_to_stop();
    let was_halted = progress
        .ending
        .as_ref()
        .is_some_and(|end| end.phase == Phase::Halted);
    if let Some(end) = progress.end_time {
        return (is_asked || was_halted) && picture.time() < after(end, RECENT);
    }
    let mut halts = picture.namespace_halts();
    is_asked
        || was_halted
        || picture.cluster_halt().is_some()
        || halts.any(|halt| halt.metadata.namespace == run.meta.namespace)
}

fn halt(control: &Control, progress: Markup) -> Markup {
    let meta = &control.metadata;
    let namespace = Some(&meta.namespace).filter(|name| !name.is_empty());
    let scope = namespace.map_or("The cluster".into(), |name| format!("The namespace {name}"));
    let id = format!("resume-{}", meta.uid);
    let question = html! {
        h2 { "Resume?" }
        p { "Schedules run again from their next tick. Nothing is replayed." }
        @if let Some(name) = namespace { input type="hidden" name="namespace" value=(name); }
        button.primary { "Lift the halt" }
    };
    html! {
        section.panel id=(meta.uid) {
            div.heading {
                h2 { (scope) " is halted" }
                button type="button" popovertarget=(id) { "Resume" }
                (confirmation(&id, "/resume", meta, question))
            }
            @if let Some(switch) = control.status.history.last().filter(|last| last.halted) {
                p.soft { "It was " (switch) }
            }
            (progress)
        }
    }
}

fn answers_to_halt<'a>(picture: &'a Picture, control: &'a Control) -> BTreeMap<&'a str, Word> {
    let status = &control.status;
    // Only if the status names every agent can a node that it leaves out be said to have none.
    let is_whole = status.confirmed.len() + status.unconfirmed.len() == status.agents;
    let unnamed = if is_whole {
        Word::NoAgent
    } else {
        Word::Waiting
    };
    let all = picture.nodes.value().into_iter().flat_map(BTreeMap::keys);
    let all = all.map(|node| (node, unnamed));
    let waiting = status.unconfirmed.iter().map(|node| (node, Word::Waiting));
    let confirmed = status.confirmed.iter().map(|node| (node, Word::Confirmed));
    // An agent knows nothing of its node's outage, such as a cordon.
    let outages = picture.experiments.all().filter(|run| {
        let is_outage = |fault: &String| OUTAGES.contains(&fault.as_str());
        run.faults.iter().any(is_outage)
    });
    let outages = outages.flat_map(|run| run.victims_now());
    let outages = outages.filter(|victim| !victim.node.is_empty());
    let outages = outages.map(|victim| (&victim.node, Word::Waiting));
    let words = all.chain(waiting).chain(confirmed).chain(outages);
    words.map(|(node, word)| (node.as_str(), word)).collect()
}

/// A node has confirmed once its agent has reported the end of each victim there.
fn answers_of_victims<'a>(runs: &[&'a Run]) -> BTreeMap<&'a str, Word> {
    let mut words = BTreeMap::new();
    let victims = runs.iter().flat_map(|run| run.victims());
    for victim in victims.filter(|victim| !victim.node.is_empty()) {
        let word = match victim.state {
            VictimState::Ended if is_unconfirmed(victim) => Word::Unreachable,
            VictimState::Ended => Word::Confirmed,
            _ => Word::Waiting,
        };
        let known = words.entry(victim.node.as_str()).or_insert(word);
        *known = word.min(*known);
    }
    words
}

fn nodes(words: BTreeMap<&str, Word>) -> Markup {
    let mut words = Vec::from_iter(words);
    words.sort_by_key(|(_, word)| *word);
    html! {
        ul.tiles aria-label="Nodes" {
            @for (node, word) in words.iter().take(MAX_NODES) {
                li {
                    strong { (node) }
                    (match word {
                        Word::Waiting => Tone::Busy.badge("Not confirmed"),
                        Word::Unreachable => Tone::Doubt.badge("Never answered"),
                        Word::NoAgent => Tone::Doubt.badge("No agent"),
                        Word::Confirmed => Tone::Good.badge("Confirmed"),
                    })
                }
            }
        }
        @if words.len() > MAX_NODES { p.soft { "and " (counted(words.len() - MAX_NODES, "more node")) } }
    }
}

fn stopped_runs(runs: &[&Run], shows_nodes: bool) -> Markup {
    html! {
        section.panel #stopped-runs {
            h2 { "The runs" }
            @if shows_nodes { (nodes(answers_of_victims(runs))) }
            table {
                thead { tr { th { "Run" } th { "Namespace" } th { "Phase" } th { "Message" } } }
                tbody {
                    @for run in runs.iter().filter(|run| run.workflow().is_none()).take(MAX_RUNS) {
                        tr {
                            td { a href=(address_of(run)) { (run.meta.name) } }
                            td { (run.meta.namespace) }
                            td { (standing_badge(run.progress().phase, None)) }
                            td { (run.progress().message) }
                        }
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cluster::EXPERIMENT;

    #[test]
    fn a_node_has_confirmed_only_if_its_agent_reported_every_end() {
        let victims = json!([
            {"node": "done", "state": "Ended", "outcome": "RECOVERED"},
            {"node": "half", "state": "Ended", "outcome": "RECOVERED"},
            {"node": "half", "state": "Active"},
            {"node": "dead", "state": "Ended", "outcome": "UNREACHABLE"},
        ]);
        let resource = json!({"metadata": {}, "status": {"victims": victims}});
        let run = Run::new(EXPERIMENT, serde_json::from_value(resource).unwrap());
        let words = answers_of_victims(&[&run]);
        assert!(words["done"] == Word::Confirmed);
        assert!(words["half"] == Word::Waiting);
        assert!(words["dead"] == Word::Unreachable);
    }
}
