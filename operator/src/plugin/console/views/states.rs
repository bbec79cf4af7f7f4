//! What a page shows in place of data.

use maud::{Markup, html};

use super::status::Tone;
use crate::plugin::console::live::{Mirror, Trouble};

/// The API server's refusal names the verb and the resource. This adds who can grant them.
pub fn explanation(trouble: &Trouble) -> String {
    let message = &trouble.message;
    if !trouble.is_denial {
        return message.clone();
    }
    let role = if message.contains("controls\"") {
        " The ClusterRole faultd-stop-button gives it."
    } else if message.contains("group \"faultd.io\"") {
        " The ClusterRole faultd-user gives it."
    } else {
        ""
    };
    format!("A right is missing: {message}.{role}")
}

pub fn note(tone: Tone, text: &str) -> Markup {
    html! { p.note.(tone.class()) { (tone.icon()) span { (text) } } }
}

pub fn trouble(trouble: &Trouble) -> Markup {
    note(Tone::Doubt, &explanation(trouble))
}

pub fn empty(heading: &str, advice: Markup) -> Markup {
    html! { div.empty { strong { (heading) } p { (advice) } } }
}

pub fn loading(what: &str) -> Markup {
    html! { div.empty.loading aria-busy="true" { strong { "Loading " (what) "…" } } }
}

pub fn missing(what: &str) -> Markup {
    html! {
        h1 { "Not found" }
        (empty(&format!("There is no {what}."), html! { a href="/history" { "See the runs that there are" } }))
    }
}

/// What stands for a list that has never been read. An empty list would be a false report.
pub fn unless_loaded<T>(mirror: &Mirror<T>, what: &str) -> Option<Markup> {
    match &mirror.trouble {
        _ if mirror.is_loaded() => None,
        None => Some(loading(what)),
        Some(found) => Some(html! {
            (trouble(found))
            @if found.is_denial {
                p.soft { "For another namespace, start the console with " code { "-n NAMESPACE" } "." }
            }
        }),
    }
}
