//! Each victim of a run, with its evidence.

use std::sync::Arc;

use maud::{Markup, html};

use super::paging::{Filter, allows, choice, distinct};
use super::status::{Tone, of_victim};
use super::{View, parts, states};
use crate::api::experiment::Victim;
use crate::plugin::console::run::{Run, child_of};

/// With the title of its step, in a workflow.
type Row<'a> = (&'a str, &'a Victim);

pub fn of(run: &Run, children: &[Arc<Run>], filter: &Filter, view: View) -> Markup {
    let titles: Vec<_> = run.steps().iter().map(|step| step.title()).collect();
    let mut rows: Vec<Row> = run.victims().iter().map(|victim| ("", victim)).collect();
    let mut gone = Vec::new();
    for (step, title) in run.steps().iter().zip(&titles) {
        match child_of(step, children) {
            Some(child) => rows.extend(
                child
                    .victims()
                    .iter()
                    .map(|victim| (title.as_str(), victim)),
            ),
            None if step.result.victim_count > 0 => gone.push((title, &step.result)),
            None => {}
        }
    }
    let opted_out = run.experiment().map_or(0, |status| status.opted_out);
    html! {
        section.panel #victims {
            h2 { "Victims" }
            @for (title, result) in &gone {
                (states::note(Tone::Quiet, &format!(
                    "The Experiment of {title} is gone, with its evidence. It had {}: {}",
                    parts::counted(result.victim_count, "victim"),
                    result.victims.join(", "),
                )))
            }
            @if !rows.is_empty() {
                (list(rows, !titles.is_empty(), filter, view))
            } @else if gone.is_empty() {
                p.soft { @if run.is_open() { "None has been drawn yet." } @else { "None was drawn." } }
            }
            @if opted_out > 0 { p.soft { (opted_out) " more opted out." } }
        }
    }
}

fn list(mut rows: Vec<Row>, has_steps: bool, filter: &Filter, view: View) -> Markup {
    let states = distinct(rows.iter().map(|(_, victim)| of_victim(victim).1));
    let is_shortened = rows.iter().any(|(_, victim)| victim.name.is_empty());
    let has_no_evidence = rows.iter().all(|(_, victim)| victim.evidence.is_empty());
    rows.retain(|(step, victim)| {
        let texts = [
            *step,
            &victim.name,
            &victim.uid,
            &victim.node,
            &victim.evidence,
        ];
        allows(&filter.state, of_victim(victim).1) && filter.finds(&texts)
    });
    let (shown, pager) = if view.is_saved {
        (&rows[..], html! {})
    } else {
        filter.page_of(&rows)
    };
    html! {
        @if !view.is_saved {
            form.filters role="search" {
                (choice("State", "state", &filter.state, &states))
                (filter.search_box("Victim, node or evidence"))
                span.soft { (rows.len()) " shown" }
            }
        }
        @if is_shortened {
            p.soft {
                "A status this large has no room for every name"
                @if has_no_evidence { ", or for evidence" }
                ". Each node's " code { "faultctl list" } " has it all."
            }
        }
        table {
            thead { tr {
                th { "State" } @if has_steps { th { "Step" } } th { "Victim" } th { "Node" } th { "Evidence" }
            } }
            tbody {
                @for (step, victim) in shown {
                    @let (tone, word) = of_victim(victim);
                    tr {
                        td { (tone.badge(word)) }
                        @if has_steps { td { (step) } }
                        td { @if victim.name.is_empty() { (victim.uid) } (victim.title()) }
                        td { (victim.node) }
                        td { (victim.evidence) }
                    }
                }
            }
        }
        (pager)
    }
}
