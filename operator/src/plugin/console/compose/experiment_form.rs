//! The parts of the form for one Experiment: its fault, its targets and its checks.

use std::cmp::Reverse;

use faultd_proto::policy::OUTAGES;
use maud::{Markup, html};
use serde_json::json;

use super::draft::free_name;
use super::edit::Edit;
use super::fields::{child, items};
use super::form::{Form, add_button, label_of, switch};
use super::shape::{self, fields_in};
use crate::plugin::console::faults::{self, Reach};
use crate::plugin::console::views::parts::counted;

const MAX_CHIPS: usize = 12;

const MODES: [(&str, &str); 5] = [
    ("one", "One, at random"),
    ("all", "All"),
    ("count", "A number of them"),
    ("percent", "A share"),
    ("upToPercent", "Up to a share"),
];

pub const CHECK_KINDS: [(&str, &str); 5] = [
    ("http", "HTTP"),
    ("prometheus", "Prometheus"),
    ("workload", "Workload"),
    ("tcp", "TCP"),
    ("grpc", "gRPC"),
];

/// What has a place of its own in the form.
const PLACED: [&str; 9] = [
    "withoutBackstop",
    "fault",
    "duration",
    "peers",
    "selector",
    "mode",
    "count",
    "percent",
    "checks",
];

impl Form<'_> {
    pub fn experiment(&self, at: &str) -> Markup {
        let entry = faults::entry(self.value(&child(at, "fault")));
        let fault = entry.and_then(|(key, _)| faults::find(key));
        // A field that has a value is shown, even where it makes no sense, so that it can be cleared.
        let shown = |key, makes_sense: bool| {
            let is_shown = makes_sense || !self.value(&child(at, key)).is_null();
            html! { @if is_shown { (self.fields_named(at, &shape::EXPERIMENT, &[key])) } }
        };
        let mode = self.value(&child(at, "mode")).as_str().unwrap_or("one");
        html! {
            section aria-label="Fault" {
                h2 { "Fault" }
                (self.fault(at))
                div.fields {
                    (shown("duration", fault.is_some_and(|fault| !fault.acts_once)))
                    (shown("withoutBackstop", fault.is_some_and(|fault| OUTAGES.contains(&fault.name.as_str()))))
                    (shown("peers", fault.is_some_and(|fault| fault.takes_peers)))
                }
            }
            section aria-label="Targets" {
                h2 { "Targets" }
                div.fields {
                    (self.reach(at))
                    (mode_switch(at, mode))
                    (shown("count", mode == "count"))
                    (shown("percent", mode.to_lowercase().ends_with("percent")))
                }
                (self.selector(at))
            }
            (self.checks(at))
            section aria-label="Limits and more" {
                h2 { "Limits and more" }
                (self.group(at, &shape::EXPERIMENT, &PLACED))
            }
        }
    }

    /// Of the Experiment, or the entry of `also`, that is there.
    pub fn fault(&self, owner: &str) -> Markup {
        let at = child(owner, "fault");
        let key = faults::entry(self.value(&at)).map_or("", |(key, _)| key);
        let chosen = faults::find(key);
        let option = |fault: &faults::Fault| {
            let edit = Edit::Fault {
                at: owner.into(),
                key: fault.key.clone(),
            };
            let is_chosen = chosen.is_some_and(|chosen| chosen.key == fault.key);
            (edit, fault.name.clone(), is_chosen)
        };
        let summary = chosen.map_or("", |fault| &fault.summary);
        html! {
            div.fields.single { (switch(&at, "Kind of fault", summary, faults::ALL.iter().map(option).collect())) }
            @if let Some(fault) = chosen { (self.group(&child(&at, key), &fault.fields, &[])) }
        }
    }

    fn reach(&self, experiment: &str) -> Markup {
        let at = child(experiment, "selector");
        let option = |reach: Reach| {
            let edit = Edit::Reach {
                at: experiment.into(),
                reach,
            };
            let is_chosen = !self.value(&at)[reach.key()].is_null();
            (edit, reach.title().to_owned(), is_chosen)
        };
        switch(&at, "Hit", "", Reach::ALL.map(option).into())
    }

    fn selector(&self, experiment: &str) -> Markup {
        let at = child(experiment, "selector");
        let kinds = fields_in(&shape::EXPERIMENT, "selector");
        html! {
            @for key in Reach::ALL.map(Reach::key) {
                @if !self.value(&at)[key].is_null() {
                    @if key == "pods" { (self.label_chips(&format!("{at}/pods/labels"))) }
                    (self.group(&child(&at, key), fields_in(kinds, key), &[]))
                }
            }
        }
    }

    /// The labels that most pods have, each as a switch.
    fn label_chips(&self, at: &str) -> Markup {
        let mut labels = Vec::from_iter(&self.inventory.labels);
        labels.sort_by_key(|(_, pods)| Reverse(**pods));
        html! {
            div.chips role="group" aria-label="Labels of running pods" {
                @for ((key, value), pods) in labels.into_iter().take(MAX_CHIPS) {
                    @let at = child(at, key);
                    @let is_on = self.value(&at) == value;
                    @let edit = if is_on { Edit::Remove { at } } else { Edit::Put { at, value: json!(value) } };
                    button.chip type="button" aria-pressed=(is_on) data-edit=(edit.text()) {
                        (key) "=" (value) " " span.soft { (counted(*pods, "pod")) }
                    }
                }
            }
        }
    }

    /// Of the Experiment or the Workflow that is there.
    pub fn checks(&self, owner: &str) -> Markup {
        let at = child(owner, "checks");
        let given = items(self.draft, &at);
        let name = free_name("check", |name| {
            given.iter().any(|check| check["name"] == *name)
        });
        html! {
            section aria-label="Checks" {
                h2 { "Checks" }
                p.help { "What must hold before, during and after. A breach stops the fault and fails the run." }
                @for index in 0..given.len() {
                    @let check = child(&at, index);
                    (self.boxed(&check, &format!("Check {}", index + 1), self.check(&check)))
                }
                div.actions {
                    @for (key, word) in CHECK_KINDS {
                        (add_button(&Edit::Push { at: at.clone(), value: json!({"name": name, key: {}}) }, word))
                    }
                }
            }
        }
    }

    pub fn check(&self, at: &str) -> Markup {
        let check = self.value(at);
        let option = |(key, word): (&str, &str)| {
            let edit = Edit::CheckKind {
                at: at.into(),
                key: key.into(),
            };
            (edit, word.to_owned(), !check[key].is_null())
        };
        let mut placed = CHECK_KINDS.map(|(key, _)| key).to_vec();
        placed.push("name");
        html! {
            div.fields {
                (self.fields_named(at, &shape::CHECK, &["name"]))
                (switch(at, "Kind of check", "", CHECK_KINDS.map(option).into()))
            }
            @for (key, _) in CHECK_KINDS {
                @if !check[key].is_null() {
                    div.steps role="group" aria-label=(label_of(key)) {
                        (self.group(&child(at, key), fields_in(&shape::CHECK, key), &[]))
                    }
                }
            }
            (self.group(at, &shape::CHECK, &placed))
        }
    }
}

fn mode_switch(at: &str, chosen: &str) -> Markup {
    let option = |(mode, word): (&str, &str)| {
        let edit = Edit::Mode {
            at: at.into(),
            mode: mode.into(),
        };
        (edit, word.to_owned(), mode == chosen)
    };
    switch(
        &child(at, "mode"),
        "How many",
        "Of those that match.",
        MODES.map(option).into(),
    )
}
