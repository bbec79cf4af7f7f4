//! Beside the form: what is wrong with the draft, the way to start it, and its YAML.

use faultd_proto::Invalid;
use maud::{Markup, html};
use serde_json::Value;

use super::draft;
use super::edit::Edit;
use super::review::{self, Review};
use crate::api::now;
use crate::api::schedule::Schedule;
use crate::cluster::{SCHEDULE, WORKFLOW};
use crate::plugin::console::views::status::Tone;
use crate::plugin::console::views::{graph, parts, states};
use crate::plugin::files;

const TICKS_SHOWN: usize = 3;

fn mistakes(found: &[String]) -> Markup {
    html! {
        h2 { "Not ready yet" }
        @for mistake in found { (states::note(Tone::Doubt, mistake)) }
    }
}

/// For a form that cannot be made into a draft. It shows no YAML, which would not match the form.
pub fn unreadable(mistake: &Invalid) -> Markup {
    html! { aside #side { section.panel #launch role="status" { (mistakes(&[mistake.to_string()])) } } }
}

pub fn of(draft: &Value, review: Option<&Review>) -> Markup {
    let found = draft::mistakes_in(draft);
    let (kind, body) = draft::body(draft);
    html! {
        aside #side {
            section.panel #launch role="status" {
                @if !found.is_empty() {
                    (mistakes(&found))
                } @else if let Some(review) = review {
                    (review::show(review, draft))
                } @else {
                    h2 { "Ready to review" }
                    p.soft { "Nothing runs until you have seen who would be hit." }
                    button.primary type="button" data-edit=(Edit::Review.text()) { "See the victims" }
                }
            }
            @if draft["kind"] == SCHEDULE.name { (next_ticks(&draft["spec"])) }
            @if let Some(spec) = draft.pointer(body).filter(|_| kind == WORKFLOW && found.is_empty()) {
                section.panel #plan { h2 { "Plan" } (graph::of_draft(spec)) }
            }
            section.panel #file {
                div.heading {
                    h2 { "YAML" }
                    div.actions {
                        button.small type="button" data-copy { "Copy" }
                        button.small type="button" data-download={ (files::name_of(draft)) ".yaml" } { "Download" }
                    }
                }
                pre #yaml tabindex="0" { (parts::yaml(draft)) }
            }
        }
    }
}

fn next_ticks(spec: &Value) -> Markup {
    let Ok(schedule) = Schedule::parse(spec, now()) else {
        return html! {};
    };
    let ticks = schedule.timetable.ticks_after(now());
    html! {
        section.panel #ticks {
            h2 { "Its next ticks" }
            ul.rows { @for tick in ticks.take(TICKS_SHOWN) { li { (tick.strftime("%a ")) (parts::stamp(tick)) } } }
        }
    }
}
