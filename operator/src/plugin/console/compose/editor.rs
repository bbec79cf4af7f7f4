//! The page on which a draft is written.

use maud::{Markup, html};
use serde_json::Value;

use super::edit::Edit;
use super::form::{Form, button};
use super::inventory::Inventory;
use super::review::Review;
use super::shape::{self, Field, Shape};
use super::{draft, side};
use crate::cluster::{SCHEDULE, WORKFLOW};
use crate::plugin::console::views::states;
use crate::plugin::console::views::status::Tone;

/// A browser is slow with more, and whoever has so many types the name.
const MAX_SUGGESTIONS: usize = 1000;

pub fn empty() -> Markup {
    html! {
        div #editor {
            h1 { "New drill" }
            (states::empty("There is no draft here.", html! { a href="/new" { "Start one" } }))
        }
    }
}

pub fn whole(draft: &Value, inventory: &Inventory, review: Option<&Review>) -> Markup {
    let form = Form { draft, inventory };
    let is_scheduled = draft["kind"] == SCHEDULE.name;
    let (kind, body) = draft::body(draft);
    html! {
        div #editor {
            div.heading {
                div {
                    p.crumbs { a href="/new" { "All faults and templates" } }
                    h1 { "New " (draft["kind"].as_str().unwrap_or_default().to_lowercase()) }
                }
                div.actions {
                    @if kind != WORKFLOW { (button(&Edit::MakeWorkflow, "Add more steps")) }
                    @if is_scheduled {
                        (button(&Edit::Unschedule, "Take off the schedule"))
                    } @else {
                        (button(&Edit::Schedule, "Put on a schedule"))
                    }
                }
            }
            div.columns.editor {
                form.panel #draft autocomplete="off" {
                    @if let Some(gap) = &inventory.gap {
                        (states::note(Tone::Quiet, &format!("Not everything can be suggested. {gap}")))
                    }
                    section aria-label="Name" { div.fields { (identity(&form, is_scheduled)) } }
                    @if is_scheduled {
                        section #timetable aria-label="Schedule" {
                            h2 { "Schedule" }
                            div.fields { (form.fields_named("/spec", &shape::SCHEDULE, &["schedule", "timeZone"])) }
                            (form.group("/spec", &shape::SCHEDULE, &["schedule", "timeZone", "experiment", "workflow"]))
                        }
                    }
                    @if kind == WORKFLOW { (form.workflow(body)) } @else { (form.experiment(body)) }
                    input type="hidden" name="draft" value=(draft);
                }
                (side::of(draft, review))
            }
            @for (name, values) in &inventory.lists {
                datalist id={ "list-" (name) } {
                    @for value in values.iter().take(MAX_SUGGESTIONS) { option value=(value) {} }
                }
            }
        }
    }
}

fn identity(form: &Form, is_scheduled: bool) -> Markup {
    let field = |key: &str, help: &str| {
        let field = Field {
            key: key.into(),
            help: help.into(),
            shape: Shape::Text,
            is_main: true,
            example: "",
        };
        form.field("/metadata", &field)
    };
    html! {
        (field("name", if is_scheduled { "" } else { "Each run gets a suffix." }))
        (field("namespace", "Where it lives, and whose pods it hits."))
    }
}
