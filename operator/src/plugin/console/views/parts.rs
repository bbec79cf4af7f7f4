//! Small things that many pages show.

use faultd_proto::output;
use jiff::Timestamp;
use maud::{Markup, html};
use serde_json::Value;

use crate::cluster::{Kind, Meta};
use crate::plugin::console::run::Run;
use crate::plugin::console::{faults, secrets};

pub fn address(kind: Kind, namespace: &str, name: &str) -> String {
    format!("/{}/{namespace}/{name}", kind.plural)
}

pub fn address_of(run: &Run) -> String {
    address(run.kind, &run.meta.namespace, &run.meta.name)
}

/// "1 node", "2 nodes".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// In its two largest units: "4m 12s". Zero if `end` is the earlier.
pub fn span(start: Timestamp, end: Timestamp) -> String {
    let seconds = u64::try_from(end.duration_since(start).as_secs()).unwrap_or(0);
    let parts = [
        (seconds / 86_400, "d"),
        (seconds / 3600 % 24, "h"),
        (seconds / 60 % 60, "m"),
        (seconds % 60, "s"),
    ];
    let parts = parts.into_iter().skip_while(|(count, _)| *count == 0);
    let words: Vec<_> = parts
        .take(2)
        .map(|(count, unit)| format!("{count}{unit}"))
        .collect();
    if words.is_empty() {
        "0s".into()
    } else {
        words.join(" ")
    }
}

/// All times are in UTC, so that everyone in a post-mortem reads the same one.
pub fn clock(moment: Timestamp) -> String {
    moment.strftime("%H:%M:%S").to_string()
}

pub fn stamp(moment: Timestamp) -> Markup {
    html! { time datetime=(moment) { (moment.strftime("%Y-%m-%d %H:%M:%S")) " UTC" } }
}

pub fn ago(moment: Timestamp, now: Timestamp) -> Markup {
    html! { time datetime=(moment) title=(moment) { (span(moment, now)) " ago" } }
}

/// A deadline that has passed does not say that the fault has ended.
pub fn time_left(deadline: Option<Timestamp>, now: Timestamp) -> String {
    match deadline {
        Some(deadline) if deadline > now => format!("{} left", span(now, deadline)),
        Some(_) => "due to end".into(),
        None => "acts once".into(),
    }
}

pub fn fault_tags<'a>(names: impl IntoIterator<Item = &'a String>) -> Markup {
    html! { @for name in names { span.tag { (name) } " " } }
}

/// An Experiment's settings in one line, such as `delay 200ms · jitter 20ms`.
pub fn settings(spec: &Value) -> String {
    fn words(value: &Value, separator: &str) -> String {
        let parts: Vec<_> = match value {
            Value::String(text) => return text.clone(),
            Value::Null => return String::new(),
            Value::Array(items) => items.iter().map(|item| words(item, ", ")).collect(),
            Value::Object(fields) => {
                let field = |(key, value): (&String, &Value)| match value {
                    Value::Bool(true) => key.clone(),
                    _ => format!("{key} {}", words(value, ", ")),
                };
                fields.iter().map(field).collect()
            }
            other => return other.to_string(),
        };
        parts.join(separator)
    }
    let spec = secrets::hidden(spec);
    let entry = faults::entry(&spec["fault"]);
    let text = entry.map(|(_, settings)| words(settings, " · "));
    crate::api::clipped(&text.unwrap_or_default(), 200)
}

/// Without the line that starts a document.
pub fn yaml(value: &Value) -> String {
    let text = output::yaml(value).unwrap_or_else(|error| error.to_string());
    text.trim_start_matches("---\n").to_owned()
}

pub fn definition(spec: &Value) -> Markup {
    html! {
        details.panel #definition {
            summary { "Definition" }
            pre tabindex="0" { (yaml(&secrets::hidden(spec))) }
        }
    }
}

/// A button that asks before it acts. `body` holds the question and the button that answers it.
pub fn confirmation(id: &str, action: &str, subject: &Meta, body: Markup) -> Markup {
    html! {
        div.dialog id=(id) popover role="dialog" aria-label="Confirm" {
            form method="post" action=(action) {
                input type="hidden" name="uid" value=(subject.uid);
                (body)
                button.plain type="button" popovertarget=(id) popovertargetaction="hide" { "Cancel" }
            }
        }
    }
}

/// `place` tells it from another button for the same run on the page.
pub fn stop_run_button(run: &Run, place: &str) -> Markup {
    let id = format!("stop-{place}");
    let question = html! {
        h2 { "Stop " (run.meta.name) "?" }
        p { "Its faults end now, and its record is kept." }
        label { "Why, if you have time to say" input name="reason" maxlength="200" autofocus; }
        button.danger { "Stop this run" }
    };
    html! {
        @if run.is_asked_to_stop() {
            span.soft { "Asked to stop" }
        } @else {
            button type="button" popovertarget=(id) { "Stop" }
            (confirmation(&id, &format!("{}/stop", address_of(run)), &run.meta, question))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_has_its_two_largest_units_and_is_never_negative() {
        let at = |second| Timestamp::from_second(second).unwrap();
        for (end, expected) in [(-5, "0s"), (59, "59s"), (252, "4m 12s"), (90_061, "1d 1h")] {
            assert_eq!(span(at(0), at(end)), expected);
        }
    }
}
