//! What is being hit, where, and for how much longer.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::Timestamp;
use maud::{Markup, html};

use super::frame::{Page, Section};
use super::map::{self, Hit};
use super::parts::{self, address, address_of, counted, time_left};
use super::status::{Tone, standing_badge};
use super::{schedules, states};
use crate::api::census::OtherFault;
use crate::cluster::SCHEDULE;
use crate::plugin::console::faults;
use crate::plugin::console::live::{Picture, Polled};
use crate::plugin::console::run::Run;

const MAX_CARDS: usize = 30;
const MAX_ASIDE: usize = 6;

pub fn page(picture: &Picture) -> Page {
    let body = match states::unless_loaded(&picture.experiments, "what is on") {
        Some(state) => html! { h1 { "Now" } (state) },
        None => body(picture),
    };
    Page::live("Now", Section::Now, body)
}

fn body(picture: &Picture) -> Markup {
    let now = picture.time();
    let mut hitting: Vec<&Run> = picture.experiments.all().map(AsRef::as_ref).collect();
    hitting.retain(|run| run.victims_now().next().is_some());
    hitting.sort_by_key(|run| Reverse(run.began()));
    let (others, unlisted) = picture.other_faults();
    let hits = map::hits(&hitting, &others);
    let faults = hitting.len() + others.len() + unlisted;
    let doubt = doubt(picture);
    html! {
        div.heading {
            h1 { (headline(faults, &hits, doubt.is_none())) }
            a.button.primary href="/new" { "New drill" }
        }
        @if let Some(doubt) = doubt { (states::note(Tone::Quiet, &doubt)) }
        div.columns {
            div {
                @if faults > 0 {
                    ul.cards aria-label="Faults that are on" {
                        @for run in hitting.iter().take(MAX_CARDS) { (run_card(picture, run, now)) }
                        @for fault in others.iter().take(MAX_CARDS) { (other_card(fault, now)) }
                    }
                    @let shown = hitting.len().min(MAX_CARDS) + others.len().min(MAX_CARDS);
                    @if faults > shown { p.soft { "and " (counted(faults - shown, "more fault")) } }
                }
                (map::of(picture, &hits))
            }
            aside { (under_way(picture)) (next_drills(picture, now)) (latest(picture, now)) }
        }
    }
}

fn headline(faults: usize, hits: &[Hit], is_sure: bool) -> String {
    if faults == 0 {
        let subject = if is_sure {
            "Nothing is being hit"
        } else {
            "No fault is known to be on"
        };
        return subject.into();
    }
    let victims = BTreeSet::from_iter(hits.iter().map(|hit| (hit.node, hit.victim)));
    let nodes = BTreeSet::from_iter(
        hits.iter()
            .map(|hit| hit.node)
            .filter(|node| !node.is_empty()),
    );
    format!(
        "{} on {}, across {}",
        counted(faults, "fault"),
        counted(victims.len(), "victim"),
        counted(nodes.len(), "node")
    )
}

/// Why there may be faults that the page does not show.
fn doubt(picture: &Picture) -> Option<String> {
    let unknown = "Faults that were injected by hand, or from a namespace that you do not see, are not shown.";
    let lingering = picture.lingering_runs();
    if !lingering.is_empty() {
        return Some(format!(
            "A moment ago, agents still had faults of runs that are over or gone: {}.",
            crate::api::clipped(&lingering.join(", "), 300)
        ));
    }
    let census = match &picture.answer {
        Polled::Loading => {
            return Some("Asking the agents for faults that were injected by hand…".into());
        }
        Polled::Failed(trouble) => {
            return Some(format!("{unknown} {}", states::explanation(trouble)));
        }
        Polled::Got(answer) => &answer.census,
    };
    match census {
        None => Some(format!("{unknown} The operator is too old to list them.")),
        Some(census) if census.silent > 0 => Some(format!(
            "{} did not answer, and may have faults that were injected by hand.",
            counted(census.silent, "agent")
        )),
        Some(census) if !census.is_whole && picture.experiments.namespace.is_none() => {
            Some(format!(
                "To see faults that were injected by hand in every namespace, you need the right to \
             create previews.faultd.io in {}.",
                census.home
            ))
        }
        Some(_) => None,
    }
}

fn countdown(start: Option<Timestamp>, deadline: Option<Timestamp>, now: Timestamp) -> Markup {
    html! {
        p.countdown { (time_left(deadline, now)) }
        @if let (Some(start), Some(deadline)) = (start, deadline) {
            progress aria-label="Time gone"
                max=(deadline.duration_since(start).as_secs().max(1))
                value=(now.duration_since(start).as_secs()) {}
        }
    }
}

fn run_card(picture: &Picture, run: &Run, now: Timestamp) -> Markup {
    let whole = picture.whole_of(run);
    let status = run.experiment();
    let victims = run.victims_now().filter(|victim| victim.part == 0).count();
    let zones = status
        .map(|status| status.zones.join(", "))
        .unwrap_or_default();
    html! {
        li.card id=(run.meta.uid) {
            div.heading {
                (Tone::Fault.badge(&faults::joined(&run.faults)))
                (parts::stop_run_button(whole, &run.meta.uid))
            }
            h2 { a href=(address_of(whole)) { (whole.meta.name) } }
            p.settings { (parts::settings(&run.spec)) }
            p.soft { (run.meta.namespace) " · " (counted(victims, "victim")) }
            p.soft { (zones) }
            @if run.progress().ending.is_some() {
                p.countdown { "ending" }
            } @else {
                (countdown(run.progress().start_time, status.and_then(|status| status.deadline), now))
            }
        }
    }
}

fn other_card(fault: &OtherFault, now: Timestamp) -> Markup {
    html! {
        li.card {
            div.heading { (Tone::Fault.badge(&fault.fault)) span.tag { (map::origin(fault)) } }
            h2 { (fault.target) }
            p.settings title=(fault.evidence) { (fault.settings) }
            p.soft { "on " (fault.node) }
            @if fault.is_by_hand { p.soft { "UID " (fault.uid) ", by " (fault.caller) } }
            @if fault.state == "RECOVERING" {
                p.countdown { "ending" }
                p.soft { (fault.evidence) }
            } @else {
                (countdown(fault.start_time, fault.deadline, now))
            }
        }
    }
}

fn run_row(run: &Run, detail: Markup) -> Markup {
    let progress = run.progress();
    html! {
        li id={ "row-" (run.meta.uid) } {
            div { a href=(address_of(run)) { (run.meta.name) } span.soft { (detail) } }
            (standing_badge(progress.phase, progress.verdict))
        }
    }
}

fn under_way(picture: &Picture) -> Markup {
    let mut open: Vec<_> = picture.whole_runs().filter(|run| run.is_open()).collect();
    open.retain(|run| run.victims_now().next().is_none());
    html! {
        @if !open.is_empty() {
            section.panel #under-way {
                h2 { "Under way" }
                ul.rows {
                    @for run in open.iter().take(MAX_CARDS) {
                        (run_row(run, html! { (run.meta.namespace) " · " (run.kind.name) }))
                    }
                }
            }
        }
    }
}

fn next_drills(picture: &Picture, now: Timestamp) -> Markup {
    let all = picture.schedules.all();
    let mut due: Vec<_> = all
        .filter_map(|one| Some((schedules::next_tick(one)?, one)))
        .collect();
    due.sort_by_key(|(tick, _)| *tick);
    html! {
        section.panel #next-drills {
            h2 { "Next drills" }
            @if let Some(state) = states::unless_loaded(&picture.schedules, "schedules") {
                (state)
            } @else if due.is_empty() {
                p.soft { "None is scheduled." }
            }
            ul.rows {
                @for (tick, schedule) in due.iter().take(MAX_ASIDE) {
                    @let meta = &schedule.metadata;
                    li id=(meta.uid) {
                        div {
                            a href=(address(SCHEDULE, &meta.namespace, &meta.name)) { (meta.name) }
                            span.soft { (meta.namespace) " · " (tick.strftime("%a %H:%M UTC")) }
                        }
                        strong.figure { "in " (parts::span(now, *tick)) }
                    }
                }
            }
        }
    }
}

fn latest(picture: &Picture, now: Timestamp) -> Markup {
    let all = picture.whole_runs();
    let mut ended: Vec<_> = all
        .filter_map(|run| Some((run.progress().end_time?, run)))
        .collect();
    ended.sort_by_key(|(end, _)| Reverse(*end));
    html! {
        section.panel #latest {
            h2 { "Latest verdicts" }
            @if ended.is_empty() { p.soft { "No run has finished yet." } }
            ul.rows {
                @for (end, run) in ended.iter().take(MAX_ASIDE) {
                    (run_row(run, html! { (run.meta.namespace) " · " (parts::ago(*end, now)) }))
                }
            }
        }
    }
}
