//! One schedule: its runs side by side, and how long each took to recover.

use maud::{Markup, html};

use super::frame::{Page, Section};
use super::parts::{self, address};
use super::status::{Tone, standing_badge};
use super::{View, schedules, states, trend};
use crate::api::schedule::{self, request_number};
use crate::cluster::SCHEDULE;
use crate::plugin::console::faults;
use crate::plugin::console::live::Schedule;

pub fn page(schedule: &Schedule, view: View) -> Page {
    let meta = &schedule.metadata;
    let status = &schedule.status;
    let own = address(SCHEDULE, &meta.namespace, &meta.name);
    let body = html! {
        div.heading {
            div {
                p.crumbs { "Schedule in " (meta.namespace) }
                h1 { (meta.name) }
            }
            @if !view.is_saved {
                div.actions {
                    (schedules::buttons(schedule))
                    a.button href={ (own) "/report" } download { "Save as HTML" }
                }
            }
        }
        @if let Some(mistake) = status.mistake() {
            (states::note(Tone::Bad, &format!("It is invalid, and runs nothing: {mistake}")))
        }
        @if request_number(meta) > status.requests {
            (states::note(Tone::Busy, "A run has been asked for. The operator has not taken it up yet."))
        }
        dl.facts.panel #facts {
            div { dt { "When" } dd { (schedules::timetable(schedule)) } }
            div { dt { "Next" } dd { (schedules::next_run(schedule, view.now)) } }
            div { dt { "Faults" } dd { (parts::fault_tags(&faults::named_in(&schedule.spec))) } }
            div {
                dt { "Last pass" }
                dd { @match status.last_passed { Some(time) => (parts::stamp(time)), None => "never" } }
            }
        }
        (trend::of(&status.runs))
        section.panel #runs {
            h2 { "Runs" }
            @if status.runs.is_empty() {
                (states::empty("It has not run yet.", html! { "Each run appears here as it starts." }))
            } @else {
                (runs(schedule, view))
            }
        }
        (parts::definition(&schedule.spec))
    };
    Page::live(&meta.name, Section::Schedules, body)
}

fn runs(schedule: &Schedule, view: View) -> Markup {
    let (kind, _) = schedule::body(&schedule.spec);
    let namespace = &schedule.metadata.namespace;
    let checks = trend::check_names(&schedule.status.runs);
    html! {
        table {
            thead { tr {
                th { "Verdict" } th { "Run" } th { "Tick" } th { "Zones" }
                th.figure { "Victims" } th.figure { "Took" }
                @for name in &checks { th.figure { (name) " recovered" } }
            } }
            tbody {
                @for run in schedule.status.runs.iter().rev() {
                    tr {
                        @if run.skipped.is_empty() {
                            td { (standing_badge(run.phase, run.result.verdict)) }
                            td {
                                (view.link(&address(kind, namespace, &run.name), &run.name))
                                @if let Some(finding) = run.result.findings.first() { p.reason { (finding.reason) } }
                                @if !run.by.is_empty() { p.reason { "asked for by " (run.by) } }
                            }
                        } @else {
                            td { (Tone::Quiet.badge("Skipped")) }
                            td.soft { (run.skipped) }
                        }
                        td { (parts::stamp(run.tick)) }
                        td { (run.result.zones.join(", ")) }
                        td.figure title=(run.result.victims.join(", ")) { (run.result.victim_count) }
                        td.figure {
                            @if let Some(start) = run.start_time { (parts::span(start, run.end_time.unwrap_or(view.now))) }
                        }
                        @for name in &checks { td.figure { (trend::recovery(run, name)) } }
                    }
                }
            }
        }
    }
}
