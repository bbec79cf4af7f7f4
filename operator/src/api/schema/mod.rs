//! The OpenAPI schemas of the specs, derived from their types in the form that Kubernetes takes.

mod fault;

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

pub use self::fault::{fault, operator_faults, scalar};
use super::Span;

/// A DNS label.
pub const LABEL: &str = "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$";

pub const DURATION: &str = "(0|([0-9.]+ ?[a-zµ]+ ?)+)";

pub fn generator() -> SchemaGenerator {
    let mut settings =
        SchemaSettings::draft07().with_transform(RecursiveTransform(make_structural));
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    settings.into_generator()
}

pub fn of<T: JsonSchema>() -> Value {
    generator().into_root_schema_for::<T>().to_value()
}

fn make_structural(schema: &mut Schema) {
    let Some(keys) = schema.as_object_mut() else {
        return;
    };
    // The API server would write a default into the stored spec. It prunes unknown fields itself.
    keys.shift_remove("default");
    keys.shift_remove("title");
    if keys.get("additionalProperties") == Some(&Value::Bool(false)) {
        keys.shift_remove("additionalProperties");
    }
    // An optional field is left out, never null.
    if let Some(Value::Array(types)) = keys.get("type") {
        keys["type"] = types
            .iter()
            .find(|name| *name != "null")
            .cloned()
            .unwrap_or_default();
    }
    // Rust's widths of number mean nothing to it.
    if keys.get("type").is_some_and(|name| name != "string") {
        keys.shift_remove("format");
    }
    if let Some(Value::String(description)) = keys.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

/// For a list whose items each need a name there, though not elsewhere.
pub fn named_items(list: &mut Schema) {
    if let Some(items) = list.get_mut("items") {
        items["required"] = json!(["name"]);
    }
}

/// For an object that must have exactly one of these fields.
pub fn one_of(fields: &'static [&'static str]) -> impl FnMut(&mut Schema) {
    move |object| {
        let counts: Vec<_> = fields
            .iter()
            .map(|field| format!("(has(self.{field}) ? 1 : 0)"))
            .collect();
        let rule = format!("{} == 1", counts.join(" + "));
        add_rule(object, &rule, &format!("give one of {}", fields.join(", ")));
    }
}

/// Lets a parameter such as `$(delay)` stand wherever a text has a form, except in a name.
pub fn allow_parameters(schema: &mut Schema) {
    RecursiveTransform(|schema: &mut Schema| {
        if let Some(Value::String(pattern)) = schema.get_mut("pattern")
            && pattern != LABEL
        {
            pattern.push_str(r"|\$\(");
        }
    })
    .transform(schema);
}

/// Adds a CEL rule for the API server to hold.
pub fn add_rule(schema: &mut Schema, rule: &str, message: &str) {
    let keys = schema.ensure_object();
    let rules = keys.entry("x-kubernetes-validations").or_insert(json!([]));
    if let Some(rules) = rules.as_array_mut() {
        rules.push(json!({"rule": rule, "message": message}));
    }
}

/// Stands for an object that Kubernetes itself defines and checks.
pub struct Opaque;

impl JsonSchema for Opaque {
    fn schema_name() -> Cow<'static, str> {
        "Opaque".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
    }
}

impl JsonSchema for Span {
    fn schema_name() -> Cow<'static, str> {
        "Span".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "pattern": format!("^{DURATION}$")})
    }
}
