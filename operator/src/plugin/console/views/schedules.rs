//! The list of schedules, and the buttons that each has.

use jiff::Timestamp;
use maud::{Markup, html};

use super::frame::{Page, Section};
use super::paging::{Filter, allows, choice, distinct};
use super::parts::{self, address, confirmation};
use super::states;
use super::status::{Tone, standing};
use crate::cluster::SCHEDULE;
use crate::plugin::console::faults;
use crate::plugin::console::live::{Picture, Schedule};

const RECENT_RUNS: usize = 10;

pub fn is_suspended(schedule: &Schedule) -> bool {
    schedule.spec["suspend"] == true
}

/// None if it will run nothing.
pub fn next_tick(schedule: &Schedule) -> Option<Timestamp> {
    let runs = !is_suspended(schedule) && schedule.status.mistake().is_none();
    schedule.status.next_tick.filter(|_| runs)
}

pub fn timetable(schedule: &Schedule) -> Markup {
    html! {
        code { (schedule.spec["schedule"].as_str().unwrap_or_default()) }
        @if let Some(zone) = schedule.spec["timeZone"].as_str() { " " (zone) }
    }
}

pub fn next_run(schedule: &Schedule, now: Timestamp) -> Markup {
    match next_tick(schedule) {
        _ if schedule.status.mistake().is_some() => Tone::Bad.badge("Invalid"),
        _ if is_suspended(schedule) => Tone::Stopped.badge("Suspended"),
        Some(tick) => {
            html! { time datetime=(tick) title=(tick) { "in " (parts::span(now, tick)) } }
        }
        None => html! { span.soft { "not known yet" } },
    }
}

pub fn buttons(schedule: &Schedule) -> Markup {
    let meta = &schedule.metadata;
    let own = address(SCHEDULE, &meta.namespace, &meta.name);
    let id = format!("run-{}", meta.uid);
    let question = html! {
        h2 { "Run " (meta.name) " now?" }
        p { "It injects its faults in " (meta.namespace) " at once, as a tick would." }
        button.primary { "Start a run" }
    };
    html! {
        div.actions {
            form method="post" action={ (own) "/suspend" } {
                input type="hidden" name="uid" value=(meta.uid);
                button name="suspend" value=(!is_suspended(schedule)) {
                    @if is_suspended(schedule) { "Resume" } @else { "Suspend" }
                }
            }
            button type="button" popovertarget=(id) { "Run now" }
            (confirmation(&id, &format!("{own}/again"), meta, question))
        }
    }
}

pub fn page(picture: &Picture, filter: &Filter) -> Page {
    let state = states::unless_loaded(&picture.schedules, "schedules");
    let body = html! {
        h1 { "Schedules" }
        (state.unwrap_or_else(|| list(picture, filter)))
    };
    Page::live("Schedules", Section::Schedules, body)
}

fn list(picture: &Picture, filter: &Filter) -> Markup {
    let mut found: Vec<&Schedule> = picture.schedules.all().map(AsRef::as_ref).collect();
    if found.is_empty() {
        let advice = html! { a href="/new" { "Make a drill" } ", and put it on a schedule." };
        return states::empty("There is no schedule yet.", advice);
    }
    let namespaces = distinct(found.iter().map(|one| one.metadata.namespace.as_str()));
    found.retain(|one| allows(&filter.namespace, &one.metadata.namespace));
    found.retain(|one| filter.finds(&[&one.metadata.name]));
    let (shown, pager) = filter.page_of(&found);
    html! {
        section.panel {
            form.filters role="search" {
                (choice("Namespace", "namespace", &filter.namespace, &namespaces))
                (filter.search_box("Name"))
                span.soft { (parts::counted(found.len(), "schedule")) }
            }
            table {
                thead { tr {
                    th { "Schedule" } th { "Namespace" } th { "Faults" } th { "When" } th { "Next" }
                    th { "Latest runs" } th { span.unseen { "Actions" } }
                } }
                tbody {
                    @for schedule in shown {
                        @let meta = &schedule.metadata;
                        tr id=(meta.uid) {
                            td { a href=(address(SCHEDULE, &meta.namespace, &meta.name)) { (meta.name) } }
                            td { (meta.namespace) }
                            td { (parts::fault_tags(&faults::named_in(&schedule.spec))) }
                            td { (timetable(schedule)) }
                            td { (next_run(schedule, picture.time())) }
                            td { (recent(schedule)) }
                            td { (buttons(schedule)) }
                        }
                    }
                }
            }
            (pager)
        }
    }
}

/// The oldest first.
fn recent(schedule: &Schedule) -> Markup {
    let mut runs: Vec<_> = schedule.status.runs.iter().collect();
    runs.retain(|run| run.skipped.is_empty());
    html! {
        span.strip {
            @if runs.is_empty() { span.soft { "none yet" } }
            @for run in &runs[runs.len().saturating_sub(RECENT_RUNS)..] {
                @let (tone, word) = standing(run.phase, run.result.verdict);
                span.badge.(tone.class()) role="img" aria-label=(word) title={ (run.name) ": " (word) } {
                    (tone.icon())
                }
            }
        }
    }
}
