//! What a form needs to know of a field, read from the proto or from a resource's schema.

use std::sync::LazyLock;

use faultd_proto::human::file_key;
use faultd_proto::schema::{self as proto, field_rule, message_rule};
use faultd_proto::v1::Unit;
use prost_reflect::{FieldDescriptor, MessageDescriptor};
use serde_json::Value;

use crate::api::{experiment, schedule, schema, workflow};

pub enum Shape {
    Text,
    Lines,
    Number,
    Flag,
    Choice(Vec<String>),
    /// A map of texts.
    Pairs,
    List(Box<Shape>),
    Group(Vec<Field>),
    Fault,
    /// Anything, as YAML.
    Any,
}

pub struct Field {
    pub key: String,
    pub help: String,
    pub shape: Shape,
    /// The others are folded away.
    pub is_main: bool,
    pub example: &'static str,
}

/// The optional fields of a resource that most people want.
const MAIN: [&str; 20] = [
    "labels",
    "names",
    "zones",
    "ids",
    "tags",
    "service",
    "host",
    "port",
    "url",
    "min",
    "max",
    "kind",
    "expression",
    "fault",
    "json",
    "maxVictims",
    "respectDisruptionBudgets",
    "maxLatency",
    "recoverWithin",
    "mayFailDuringFault",
];

/// A fault's first fields are its chief ones.
const FIRST_FIELDS: usize = 2;

/// So few are not worth folding away.
const FEW_FIELDS: usize = 4;

/// A text that may be this long is a body or a file.
const LONG_TEXT: f64 = 8192.0;

pub static EXPERIMENT: LazyLock<Vec<Field>> =
    LazyLock::new(|| of_schema(&schema::of::<experiment::Spec>()));
pub static WORKFLOW: LazyLock<Vec<Field>> =
    LazyLock::new(|| of_schema(&schema::of::<workflow::Spec>()));
pub static SCHEDULE: LazyLock<Vec<Field>> =
    LazyLock::new(|| of_schema(&schema::of::<schedule::Spec>()));
pub static CHECK: LazyLock<Vec<Field>> =
    LazyLock::new(|| of_schema(&schema::of::<crate::api::check::Check>()));

/// The fields of the group, or of the list of groups, with this key.
pub fn fields_in<'a>(fields: &'a [Field], key: &str) -> &'a [Field] {
    let field = fields.iter().find(|field| field.key == key);
    match field.map(|field| &field.shape) {
        Some(Shape::Group(fields)) => fields,
        Some(Shape::List(item)) => match &**item {
            Shape::Group(fields) => fields,
            _ => &[],
        },
        _ => &[],
    }
}

fn texts_in(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

fn example_for(schema: &Value) -> &'static str {
    let pattern = schema["pattern"].as_str().unwrap_or_default();
    if pattern.contains(schema::DURATION) {
        "500ms or 5m"
    } else {
        ""
    }
}

pub fn of_schema(object: &Value) -> Vec<Field> {
    let properties = object["properties"].as_object();
    let is_small = properties.is_some_and(|all| all.len() <= FEW_FIELDS);
    let field = |(key, schema): (&String, &Value)| Field {
        key: key.clone(),
        help: schema["description"].as_str().unwrap_or_default().into(),
        shape: if key == "fault" {
            Shape::Fault
        } else {
            shape_of(schema)
        },
        is_main: is_small
            || MAIN.contains(&key.as_str())
            || texts_in(&object["required"]).any(|name| name == key),
        example: example_for(schema),
    };
    properties.into_iter().flatten().map(field).collect()
}

fn shape_of(schema: &Value) -> Shape {
    let help = schema["description"].as_str().unwrap_or_default();
    match schema["type"].as_str() {
        _ if schema["enum"].is_array() => {
            Shape::Choice(texts_in(&schema["enum"]).map(Into::into).collect())
        }
        _ if schema["x-kubernetes-int-or-string"] == true => Shape::Text,
        Some("string") => Shape::Text,
        Some("integer" | "number") => Shape::Number,
        // A box that is not ticked would not say that it is off.
        Some("boolean") if help.contains("Default: true") => Shape::Any,
        Some("boolean") => Shape::Flag,
        Some("array") => Shape::List(shape_of(&schema["items"]).into()),
        Some("object") if schema["additionalProperties"].is_object() => Shape::Pairs,
        Some("object") if schema["properties"].is_object() => Shape::Group(of_schema(schema)),
        _ => Shape::Any,
    }
}

/// The fields of an inline message stand among its parent's, as people write them.
pub fn of_message(message: &MessageDescriptor) -> Vec<Field> {
    let mut fields = own_fields(message, &message_rule(message).examples);
    for field in fields.iter_mut().take(FIRST_FIELDS) {
        field.is_main |= !matches!(field.shape, Shape::Group(_));
    }
    fields
}

/// A field that the fault's examples use is a main one.
fn own_fields(message: &MessageDescriptor, examples: &[String]) -> Vec<Field> {
    let mut fields = Vec::new();
    for field in message.fields() {
        let rule = field_rule(&field);
        let nested = proto::nested(&field);
        if let Some(inner) = nested.as_ref().filter(|_| rule.inline) {
            fields.extend(own_fields(inner, examples));
            // Only a list can say more than its fields do.
            if !field.is_list() {
                continue;
            }
        }
        let one = nested.map_or_else(
            || shape_of_value(&field),
            |inner| Shape::Group(of_message(&inner)),
        );
        let is_a_choice = field
            .containing_oneof()
            .is_some_and(|oneof| !oneof.is_synthetic())
            || message_rule(message)
                .any_of
                .iter()
                .any(|name| name == field.name());
        let flag = format!("--{}", proto::human_name(&field));
        let mut words = examples.iter().flat_map(|example| example.split(' '));
        let is_in_an_example = words.any(|word| word == flag);
        fields.push(Field {
            key: file_key(&field),
            help: proto::comment(&field),
            shape: if field.is_list() {
                Shape::List(one.into())
            } else {
                one
            },
            is_main: rule.required || is_a_choice || is_in_an_example,
            example: example_of(rule.unit())
                .unwrap_or_else(|| example_for(&schema::scalar(&field))),
        });
    }
    fields
}

fn shape_of_value(field: &FieldDescriptor) -> Shape {
    match shape_of(&schema::scalar(field)) {
        Shape::Text
            if field_rule(field).max >= LONG_TEXT
                && field.kind() == prost_reflect::Kind::String =>
        {
            Shape::Lines
        }
        // Such a value is a number or a word, and its text is taken for either.
        Shape::Any => Shape::Text,
        shape => shape,
    }
}

fn example_of(unit: Unit) -> Option<&'static str> {
    Some(match unit {
        Unit::Bytes => "256Mi",
        Unit::Percent => "5%",
        Unit::Cores => "0.5 or 500m",
        Unit::BitsPerSecond => "10mbit",
        Unit::BytesPerSecond => "10MB/s",
        Unit::Peer => "10.0.0.0/24",
        Unit::Ports => "80 or 8000-8080",
        _ => return None,
    })
}
