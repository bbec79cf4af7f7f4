//! The form for a workflow: its steps as a tree, each with the fields of its kind.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::edit::Edit;
use super::fields::child;
use super::form::{Form, add_button, button};
use super::shape::{self, Field, fields_in};
use super::steps;
use crate::api::workflow::MAX_STEPS;

/// What only one kind of step has, and where it is shown by that kind.
const PARTS: [&str; 11] = [
    "name",
    "templateType",
    "deadline",
    "children",
    "conditionalBranches",
    "experiment",
    "check",
    "task",
    "http",
    "silence",
    "schedule",
];

struct Tree<'a> {
    form: &'a Form<'a>,
    templates: String,
    names: Vec<String>,
    /// A template that runs in several places has its fields in the first.
    shown: BTreeSet<usize>,
}

fn template_fields() -> &'static [Field] {
    fields_in(&shape::WORKFLOW, "templates")
}

impl Form<'_> {
    pub fn workflow(&self, at: &str) -> Markup {
        let mut tree = Tree {
            form: self,
            templates: child(at, "templates"),
            names: steps::names(self.draft),
            shown: BTreeSet::new(),
        };
        let entry = tree.step(&child(at, "entry"), html! {});
        let finally = tree.list(&child(at, "finally"), "");
        let mut unused = Vec::new();
        for index in 0..tree.names.len().min(MAX_STEPS) {
            if !tree.shown.contains(&index) {
                let remove = Edit::Remove {
                    at: child(&tree.templates, index),
                };
                unused.push(tree.template(index, button(&remove, "Remove")));
            }
        }
        html! {
            section aria-label="Steps" { h2 { "Steps" } (entry) }
            section aria-label="Finally" {
                h2 { "Finally" }
                p.help { "These run once the faults are over, however the workflow ends." }
                (finally)
            }
            @if !unused.is_empty() {
                section { h2 { "Steps that nothing leads to" } @for step in unused { (step) } }
            }
            (self.checks(at))
            section aria-label="Limits and more" {
                h2 { "Limits and more" }
                (self.group(at, &shape::WORKFLOW, &["entry", "templates", "finally", "checks"]))
            }
        }
    }
}

impl Tree<'_> {
    /// The step whose name is at `reference`.
    fn step(&mut self, reference: &str, buttons: Markup) -> Markup {
        let name = self.form.value(reference).as_str().unwrap_or_default();
        let index = self
            .names
            .iter()
            .take(MAX_STEPS)
            .position(|known| known == name);
        match index {
            Some(index) if !self.shown.contains(&index) => self.template(index, buttons),
            _ => html! {
                div.box.heading {
                    span {
                        strong { (name) }
                        span.soft { @if index.is_some() { " as above" } @else { " is not defined" } }
                    }
                    div.actions { (buttons) }
                }
            },
        }
    }

    /// The steps that a list names, and the buttons that add one. `ending` leads from an item to its name.
    fn list(&mut self, at: &str, ending: &str) -> Markup {
        let form = self.form;
        let mut items = Vec::new();
        for index in 0..form.count(at) {
            let item = child(at, index);
            let buttons = html! {
                @if index > 0 { (button(&Edit::MoveStepUp { list: at.into(), index }, "Move up")) }
                (button(&Edit::RemoveStep { at: item.clone() }, "Remove"))
            };
            let branch = fields_in(template_fields(), "conditionalBranches");
            items.push(html! {
                @if !ending.is_empty() { div.fields.single { (form.fields_named(&item, branch, &["expression"])) } }
                (self.step(&format!("{item}{ending}"), buttons))
            });
        }
        let is_finally = at.ends_with("/finally");
        let is_allowed = |(kind, _): &(&str, &str)| {
            !is_finally || !["Experiment", "Silence", "Schedule"].contains(kind)
        };
        html! {
            div.steps {
                @for item in items { (item) }
                div.actions {
                    @for (kind, word) in steps::KINDS.into_iter().filter(is_allowed) {
                        (add_button(&Edit::AddStep { at: at.into(), kind: kind.into() }, word))
                    }
                }
            }
        }
    }

    fn template(&mut self, index: usize, buttons: Markup) -> Markup {
        self.shown.insert(index);
        let form = self.form;
        let at = child(&self.templates, index);
        let fields = template_fields();
        let kind = form.value(&at)["templateType"].as_str().unwrap_or_default();
        let part = kind.to_lowercase();
        let word = steps::KINDS.into_iter().find(|(known, _)| *known == kind);
        let beneath = match kind {
            "Serial" | "Parallel" | "Pick" | "Schedule" => self.list(&child(&at, "children"), ""),
            "Task" => html! {
                h3 { "Branches" }
                (self.list(&child(&at, "conditionalBranches"), "/target"))
            },
            _ => html! {},
        };
        let name = &self.names[index];
        html! {
            details.box open id={ "step:" (at) } aria-label=(name) {
                summary { strong { (name) } " " span.tag { (word.map_or(kind, |(_, word)| word)) } }
                div.actions.corner { (buttons) }
                div.fields { (form.fields_named(&at, fields, &["name", "deadline"])) }
                @match kind {
                    "Experiment" => (form.experiment(&child(&at, &part))),
                    "Check" => (form.check(&child(&at, &part))),
                    "Task" | "Http" | "Silence" | "Schedule" => {
                        (form.group(&child(&at, &part), fields_in(fields, &part), &[]))
                    },
                    _ => {},
                }
                (form.group(&at, fields, &PARTS))
                (beneath)
            }
        }
    }
}
