//! Every run that the cluster still has.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::frame::{Page, Section};
use super::paging::{Filter, allows, choice, distinct};
use super::parts::{self, address_of};
use super::states;
use super::status::standing_badge;
use crate::plugin::console::live::Picture;
use crate::plugin::console::run::Run;

const UNFINISHED: &str = "Unfinished";
const VERDICTS: [&str; 4] = ["Passed", "Failed", "Inconclusive", UNFINISHED];

pub fn page(picture: &Picture, filter: &Filter) -> Page {
    let state = states::unless_loaded(&picture.experiments, "runs");
    let state = state.or_else(|| states::unless_loaded(&picture.workflows, "runs"));
    let body = html! {
        h1 { "History" }
        (state.unwrap_or_else(|| list(picture, filter)))
    };
    Page::live("History", Section::History, body)
}

fn matches(filter: &Filter, run: &Run) -> bool {
    let verdict = match run.progress().verdict {
        Some(verdict) => format!("{verdict:?}"),
        None if run.is_open() => UNFINISHED.into(),
        None => String::new(),
    };
    allows(&filter.namespace, &run.meta.namespace)
        && allows(&filter.verdict, &verdict)
        && (filter.fault.is_empty() || run.faults.contains(&filter.fault))
        && filter.finds(&[&run.meta.name])
}

fn list(picture: &Picture, filter: &Filter) -> Markup {
    let all: Vec<&Run> = picture.whole_runs().map(AsRef::as_ref).collect();
    if all.is_empty() {
        return states::empty(
            "There is no run yet.",
            html! { a href="/new" { "Start the first" } },
        );
    }
    let namespaces = distinct(all.iter().map(|run| run.meta.namespace.as_str()));
    let faults = distinct(all.iter().flat_map(|run| &run.faults).map(String::as_str));
    let mut found = all;
    found.retain(|run| matches(filter, run));
    found.sort_by_key(|run| Reverse(run.began()));
    let (shown, pager) = filter.page_of(&found);
    let now = picture.time();
    html! {
        section.panel {
            form.filters role="search" {
                (choice("Namespace", "namespace", &filter.namespace, &namespaces))
                (choice("Verdict", "verdict", &filter.verdict, &VERDICTS))
                (choice("Fault", "fault", &filter.fault, &faults))
                (filter.search_box("Name"))
                span.soft { (parts::counted(found.len(), "run")) }
            }
            @if found.is_empty() {
                (states::empty("No run matches.", html! { a href="/history" { "Clear the filters" } }))
            } @else {
                table {
                    thead { tr {
                        th { "Verdict" } th { "Run" } th { "Namespace" } th { "Faults" }
                        th.figure { "Victims" } th { "Started" } th.figure { "Took" }
                    } }
                    tbody {
                        @for run in shown {
                            @let progress = run.progress();
                            tr id=(run.meta.uid) {
                                td { (standing_badge(progress.phase, progress.verdict)) }
                                td {
                                    a href=(address_of(run)) { (run.meta.name) }
                                    @if let Some(reason) = progress.reasons.first() { p.reason { (reason) } }
                                }
                                td { (run.meta.namespace) }
                                td { (parts::fault_tags(&run.faults)) }
                                td.figure { (run.victim_count()) }
                                td { (parts::stamp(run.began())) }
                                td.figure { (parts::span(run.began(), progress.end_time.unwrap_or(now))) }
                            }
                        }
                    }
                }
                (pager)
            }
        }
    }
}
