//! Refuses a value that is given but says nothing, such as `uid: ""`, `count: 0` or `peers: []`.
//!
//! Protobuf cannot tell those from a field that is left out, which means "any", "all" or "make one
//! up". They mostly come from a variable that was not set, so taking them would widen the request.

use prost::Name;
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor, Value};
use serde_json::Value as Json;

use super::read::{LABELS, find_leaf, one_or_many, read_field};
use crate::schema::{self, field_rule};
use crate::v1::Unit;
use crate::{Invalid, invalid, validate};

/// `json` must be one that [`super::parse`] takes.
pub fn refuse_blanks<M: Name>(json: &Json) -> Result<(), Invalid> {
    let message = schema::descriptor::<M>();
    // A record's parts are printed together, and of those only a target is sure to show it.
    let is_printed_target = |(key, field, value): (&String, FieldDescriptor, &Json)| {
        key == "target" && holds_one_printed_in_full(&field, value)
    };
    let is_printed =
        is_printed_in_full(&message, json) || entries(&message, json).any(is_printed_target);
    for (key, field, value) in entries(&message, json) {
        if !is_printed || field_rule(&field).unit() == Unit::Uid {
            check_field(&field, value).map_err(|error| error.at(key))?;
        }
    }
    Ok(())
}

/// Each key of `json` with its field and its value.
fn entries<'a>(
    message: &MessageDescriptor,
    json: &'a Json,
) -> impl Iterator<Item = (&'a String, FieldDescriptor, &'a Json)> {
    let entries = json.as_object().into_iter().flatten();
    entries.filter_map(|(key, value)| Some((key, find_leaf(message, key)?, value)))
}

/// Whether a program printed it with every default, as `-o json` does. Its blanks then mean unset.
fn is_printed_in_full(message: &MessageDescriptor, json: &Json) -> bool {
    let fields = message.fields().filter(|field| !field.supports_presence());
    let values: Option<Vec<_>> = fields.map(|field| json.get(field.json_name())).collect();
    let is_default = |value: &&Json| {
        **value == false || **value == "" || **value == 0 || **value == serde_json::json!([])
    };
    values.is_some_and(|values| values.len() > 1 && values.iter().any(is_default))
}

fn holds_one_printed_in_full(field: &FieldDescriptor, json: &Json) -> bool {
    let Kind::Message(message) = field.kind() else {
        return false;
    };
    one_or_many(json).iter().any(|one| {
        is_printed_in_full(&message, one)
            || entries(&message, one)
                .any(|(_, inner, value)| holds_one_printed_in_full(&inner, value))
    })
}

fn check(message: &MessageDescriptor, json: &Json) -> Result<(), Invalid> {
    for (key, field, value) in entries(message, json) {
        check_field(&field, value).map_err(|error| error.at(key))?;
    }
    Ok(())
}

fn check_field(field: &FieldDescriptor, json: &Json) -> Result<(), Invalid> {
    let rule = field_rule(field);
    if rule.may_be_empty || field.name() == LABELS || holds_one_printed_in_full(field, json) {
        return Ok(());
    }
    let is_empty_map = field.is_map() && json.as_object().is_some_and(|map| map.is_empty());
    if is_empty_map || json.as_array().is_some_and(Vec::is_empty) {
        return Err(invalid!("the list is empty; give a value or leave it out"));
    }
    if field.is_map() {
        return Ok(());
    }
    if let Kind::Message(inner) = field.kind() {
        return one_or_many(json)
            .iter()
            .try_for_each(|one| check(&inner, one));
    }
    // A zero or an empty text is held to the rules from which an unset field is exempt.
    match read_field(field, json, true)? {
        Value::EnumNumber(_) => Ok(()),
        value if value.is_default_for_field(field) => validate::check_value(field, rule, &value),
        _ => Ok(()),
    }
}
