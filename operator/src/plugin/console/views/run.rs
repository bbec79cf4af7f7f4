//! One run: its verdict and why, and then all that led to it.

use std::sync::Arc;

use maud::{Markup, html};

use super::frame::{Page, Section};
use super::paging::Filter;
use super::parts::{self, address, address_of, confirmation};
use super::status::{Tone, standing, standing_badge};
use super::{View, graph, timeline, victims};
use crate::api::verdict::Verdict;
use crate::api::workflow::Step;
use crate::cluster::{SCHEDULE, WORKFLOW};
use crate::plugin::console::run::Run;

pub fn page(run: &Run, children: &[Arc<Run>], filter: &Filter, view: View) -> Page {
    let meta = &run.meta;
    let parent = run.workflow().map(|name| (WORKFLOW, name));
    let parent = parent.or(run.schedule().map(|name| (SCHEDULE, name)));
    let body = html! {
        div.heading {
            div {
                p.crumbs {
                    (run.kind.name) " in " (meta.namespace)
                    @if let Some((kind, name)) = parent {
                        ", from the " (kind.name) " " (view.link(&address(kind, &meta.namespace, name), name))
                    }
                }
                h1 { (meta.name) }
            }
            @if !view.is_saved { (buttons(run)) }
        }
        (verdict(run, children, view))
        (timeline::of(run, children, view))
        @if run.kind == WORKFLOW {
            section.panel #graph {
                h2 { "Workflow" }
                (graph::of_run(&run.spec, run.steps(), run.is_open()))
                (step_results(run.steps()))
            }
        }
        (victims::of(run, children, filter, view))
        (parts::definition(&run.spec))
    };
    Page::live(&meta.name, Section::History, body)
}

fn buttons(run: &Run) -> Markup {
    let own = address_of(run);
    let question = html! {
        h2 { "Run " (run.meta.name) " again?" }
        @if run.spec["once"].is_null() {
            p { "A copy starts at once in " (run.meta.namespace) ", and draws its victims anew." }
            button.primary { "Start a copy" }
        } @else {
            p { "Its " code { "once" } " key is used up. A copy needs a new one." }
        }
        a.button href={ (own) "/copy" } { "Edit a copy" }
    };
    html! {
        div.actions {
            a.button href={ (own) "/report" } download { "Save as HTML" }
            button type="button" popovertarget="again" { "Run again" }
            (confirmation("again", &format!("{own}/again"), &run.meta, question))
            @if run.is_open() { (parts::stop_run_button(run, &run.meta.uid)) }
        }
    }
}

fn meaning(run: &Run, children: &[Arc<Run>]) -> &'static str {
    let has_checks = |run: &Run| {
        let of_steps = run
            .steps()
            .iter()
            .any(|step| !step.result.checks.is_empty());
        of_steps || !run.progress().checks.is_empty()
    };
    let was_checked = has_checks(run) || children.iter().any(|child| has_checks(child));
    match run.progress().verdict {
        Some(Verdict::Passed) if run.victim_count() == 0 => {
            "Every step succeeded, and no fault ran."
        }
        Some(Verdict::Passed) if was_checked => {
            "Every victim had the fault, and every check held or recovered in time."
        }
        Some(Verdict::Passed) => "It had no check, so this proves only that the fault took hold.",
        Some(Verdict::Failed) => "A check was breached.",
        Some(Verdict::Inconclusive) => "It proved nothing.",
        None if run.is_open() => "There is no verdict until it has finished.",
        None => "The release that ran it gave no verdicts.",
    }
}

fn verdict(run: &Run, children: &[Arc<Run>], view: View) -> Markup {
    let progress = run.progress();
    let (mut tone, word) = standing(progress.phase, progress.verdict);
    let mut hitting = children.iter().map(AsRef::as_ref).chain([run]);
    if run.is_open() && hitting.any(|run| run.victims_now().next().is_some()) {
        tone = Tone::Fault;
    }
    let status = run.experiment();
    let deadline = status.and_then(|status| status.deadline);
    html! {
        section.verdict.panel #verdict data-tone=(tone.class()) aria-label="Verdict" {
            div {
                p.word.(tone.class()) { (tone.icon()) (word) }
                p { (meaning(run, children)) }
                ul.reasons { @for reason in &progress.reasons { li { (reason) } } }
                @if !progress.message.is_empty() && !progress.reasons.contains(&progress.message) {
                    p.soft { (progress.message) }
                }
            }
            dl.facts {
                div { dt { "Started" } dd { (parts::stamp(run.began())) } }
                @match (progress.end_time, deadline.filter(|_| progress.ending.is_none())) {
                    (Some(end), _) => div { dt { "Took" } dd { (parts::span(run.began(), end)) } },
                    (None, None) => div { dt { "So far" } dd { (parts::span(run.began(), view.now)) } },
                    (None, deadline) => div { dt { "Fault" } dd { (parts::time_left(deadline, view.now)) } },
                }
                div { dt { "Faults" } dd { (parts::fault_tags(&run.faults)) " " (parts::settings(&run.spec)) } }
                div { dt { "Victims" } dd { (run.victim_count()) } }
            }
        }
    }
}

/// What the graph has no room for: why a step ended as it did, and what a Task printed.
fn step_results(steps: &[Step]) -> Markup {
    let has_more = |step: &&Step| step.exit_code.is_some() || !step.message.is_empty();
    let told: Vec<_> = steps.iter().filter(has_more).collect();
    html! {
        @if !told.is_empty() {
            table {
                thead { tr { th { "Result" } th { "Step" } th { "Detail" } } }
                tbody {
                    @for step in told {
                        tr {
                            td { (standing_badge(step.phase, step.result.verdict)) }
                            td { (step.title()) }
                            td {
                                @if let Some(code) = step.exit_code { "exit code " (code) " " }
                                (step.message)
                                @if !step.stdout.is_empty() { pre tabindex="0" { (step.stdout) } }
                                @if step.truncated { p.soft { "The rest of its output was not kept." } }
                            }
                        }
                    }
                }
            }
        }
    }
}
