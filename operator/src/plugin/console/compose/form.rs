//! The inputs for any field, by its shape.

use maud::{Markup, html};
use serde_json::{Value, json};

use super::edit::Edit;
use super::fields::{Spelling, child, items};
use super::inventory::{Inventory, list_for};
use super::shape::{Field, Shape};
use crate::plugin::console::views::status::icon;

pub struct Form<'a> {
    pub draft: &'a Value,
    pub inventory: &'a Inventory,
}

/// `maxVictims` as "Max victims".
pub fn label_of(key: &str) -> String {
    let mut words = String::new();
    for (position, letter) in key.chars().enumerate() {
        match position {
            0 => words.extend(letter.to_uppercase()),
            _ if letter.is_uppercase() => words.extend([' ', letter.to_ascii_lowercase()]),
            _ => words.push(letter),
        }
    }
    words
}

pub fn button(edit: &Edit, text: &str) -> Markup {
    html! { button.small type="button" data-edit=(edit.text()) { (text) } }
}

pub fn add_button(edit: &Edit, text: &str) -> Markup {
    html! {
        button.small type="button" data-edit=(edit.text()) aria-label={ "Add " (text) } {
            (icon("M8 3.5v9M3.5 8h9")) (text)
        }
    }
}

pub fn remove_button(at: &str, what: &str) -> Markup {
    let edit = Edit::Remove { at: at.into() };
    html! { button.small.plain type="button" data-edit=(edit.text()) aria-label={ "Remove " (what) } { "Remove" } }
}

/// A choice that changes which other fields there are. Each option is an edit, a word, and
/// whether it is the one in force.
pub fn switch(id: &str, label: &str, help: &str, options: Vec<(Edit, String, bool)>) -> Markup {
    html! {
        div.field {
            label for=(id) { (label) }
            select id=(id) data-switch {
                @if !options.iter().any(|(_, _, is_chosen)| *is_chosen) { option value="" { "Choose…" } }
                @for (edit, word, is_chosen) in options {
                    option value=(edit.text()) selected[is_chosen] { (word) }
                }
            }
            p.help { (help) }
        }
    }
}

impl Form<'_> {
    pub fn value(&self, at: &str) -> &Value {
        self.draft.pointer(at).unwrap_or(&Value::Null)
    }

    pub fn count(&self, at: &str) -> usize {
        items(self.draft, at).len()
    }

    /// The fields with these keys, in that order.
    pub fn fields_named(&self, at: &str, fields: &[Field], keys: &[&str]) -> Markup {
        let named = |key: &&str| fields.iter().find(|field| field.key == *key);
        html! { @for field in keys.iter().filter_map(named) { (self.field(at, field)) } }
    }

    /// All of an object's fields but those that are shown elsewhere.
    pub fn group(&self, at: &str, fields: &[Field], elsewhere: &[&str]) -> Markup {
        let is_here = |field: &&Field| !elsewhere.contains(&field.key.as_str());
        let (main, more): (Vec<_>, Vec<_>) = fields
            .iter()
            .filter(is_here)
            .partition(|field| field.is_main);
        // Another spelling of a key, or a mistake. Either is part of what would run.
        let given = self
            .value(at)
            .as_object()
            .into_iter()
            .flat_map(|object| object.keys());
        let unknown: Vec<_> = given
            .filter(|key| fields.iter().all(|field| field.key != **key))
            .collect();
        let is_set = |field: &&&Field| !self.value(&child(at, &field.key)).is_null();
        let set = more.iter().filter(is_set).count();
        html! {
            div.fields {
                @for field in main { (self.field(at, field)) }
                @for key in unknown { (self.input(&child(at, key), key, &any_field(key))) }
            }
            @if !more.is_empty() {
                details.more id={ "more:" (at) } open[set > 0] {
                    summary { "More settings" @if set > 0 { ", " (set) " set" } }
                    div.fields { @for field in more { (self.field(at, field)) } }
                }
            }
        }
    }

    pub fn field(&self, parent: &str, field: &Field) -> Markup {
        let at = child(parent, &field.key);
        let label = label_of(&field.key);
        let value = self.value(&at);
        match &field.shape {
            Shape::Fault => html! { div.wide { (self.fault(parent)) } },
            Shape::Group(_) if value.is_null() => html! {
                div.field {
                    div { (add_button(&Edit::Put { at, value: json!({}) }, &label)) }
                    p.help { (field.help) }
                }
            },
            Shape::Group(fields) if value.is_object() => {
                self.boxed(&at, &label, self.group(&at, fields, &[]))
            }
            Shape::List(item) if value.is_null() || value.is_array() => match &**item {
                Shape::Group(fields) => self.list(&at, field, fields),
                _ => self.input(&at, &label, field),
            },
            _ => self.input(&at, &label, field),
        }
    }

    pub fn boxed(&self, at: &str, label: &str, body: Markup) -> Markup {
        html! {
            div.box.wide role="group" aria-label=(label) id={ "box:" (at) } {
                div.heading { h3 { (label) } (remove_button(at, label)) }
                (body)
            }
        }
    }

    fn list(&self, at: &str, list: &Field, fields: &[Field]) -> Markup {
        let label = label_of(&list.key);
        let add = Edit::Push {
            at: at.into(),
            value: json!({}),
        };
        html! {
            @for index in 0..self.count(at) {
                @let item = child(at, index);
                (self.boxed(&item, &format!("{label} {}", index + 1), self.group(&item, fields, &[])))
            }
            div.field { div { (add_button(&add, &label)) } p.help { (list.help) } }
        }
    }

    /// A value that its own kind of input cannot hold is shown as YAML.
    pub fn input(&self, at: &str, label: &str, field: &Field) -> Markup {
        let value = self.value(at);
        let (spelling, choices) = spelling_of(&field.shape);
        let (spelling, texts) = match spelling.write(value) {
            Some(texts) => (spelling, texts),
            None => (
                Spelling::Yaml,
                Spelling::Yaml.write(value).unwrap_or_default(),
            ),
        };
        let name = spelling.name(at);
        let help = format!("help:{at}");
        let first = texts.first().map_or("", String::as_str);
        let list = list_for(at).map(|list| format!("list-{list}"));
        let example = if spelling == Spelling::Pairs {
            "key=value".into()
        } else if field.example.is_empty() {
            String::new()
        } else {
            format!("such as {}", field.example)
        };
        let line = |id: Option<&str>, text: &str| {
            html! {
                @if choices.is_empty() {
                    input id=[id] name=(name) value=(text) list=[&list] placeholder=(example)
                        aria-label=(label) aria-describedby=(help) spellcheck="false";
                } @else {
                    select id=[id] name=(name) aria-label=(label) aria-describedby=(help) {
                        option value="" { "Default" }
                        @for choice in choices { option value=(choice) selected[choice == text] { (choice) } }
                        @if !text.is_empty() && !choices.iter().any(|choice| choice == text) {
                            option value=(text) selected { (text) }
                        }
                    }
                }
            }
        };
        html! {
            div.field.wide[matches!(spelling, Spelling::Lines | Spelling::Yaml)] {
                @match spelling {
                    Spelling::Flag => label.flag {
                        input type="hidden" name=(name) value=(if first == "false" { first } else { "" });
                        input type="checkbox" id=(at) name=(name) value="true" checked[first == "true"]
                            aria-describedby=(help);
                        (label)
                    },
                    Spelling::Lines | Spelling::Yaml => {
                        label for=(at) { (label) @if spelling == Spelling::Yaml { span.soft { " as YAML" } } }
                        // A browser drops the first line break in it.
                        textarea id=(at) name=(name) rows=(first.lines().count().clamp(1, 12))
                            aria-describedby=(help) spellcheck="false" { "\n" (first) }
                    },
                    Spelling::Text | Spelling::Number => { label for=(at) { (label) } (line(Some(at), first)) },
                    Spelling::Texts | Spelling::Numbers | Spelling::Pairs => {
                        label for=(at) { (label) }
                        div.several {
                            (line(Some(at), first))
                            @for text in texts.iter().skip(1) { (line(None, text)) }
                            button.small.plain type="button" data-another aria-label={ "Another of " (label) } { "+" }
                        }
                    },
                }
                p.help id=(help) { (field.help) }
            }
        }
    }
}

fn any_field(key: &str) -> Field {
    Field {
        key: key.into(),
        help: "As the file has it.".into(),
        shape: Shape::Any,
        is_main: true,
        example: "",
    }
}

/// With the words to choose from, if there are any.
fn spelling_of(shape: &Shape) -> (Spelling, &[String]) {
    match shape {
        Shape::Text => (Spelling::Text, &[]),
        Shape::Lines => (Spelling::Lines, &[]),
        Shape::Number => (Spelling::Number, &[]),
        Shape::Flag => (Spelling::Flag, &[]),
        Shape::Choice(words) => (Spelling::Text, words),
        Shape::Pairs => (Spelling::Pairs, &[]),
        Shape::List(item) => match spelling_of(item) {
            (Spelling::Text, words) => (Spelling::Texts, words),
            (Spelling::Number, words) => (Spelling::Numbers, words),
            _ => (Spelling::Yaml, &[]),
        },
        _ => (Spelling::Yaml, &[]),
    }
}
