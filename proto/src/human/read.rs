//! From human spellings to a message.

use std::collections::{BTreeMap, HashMap};

use prost::Name;
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MapKey, MessageDescriptor, Value};
use serde_json::{Map, Value as Json};

use crate::schema::{self, field_rule, human_name};
use crate::text::quoted;
use crate::v1::Unit;
use crate::{Invalid, invalid, quantity};

/// The name of every field that holds labels.
pub(super) const LABELS: &str = "labels";

/// Reads a message. It does not validate ranges; see [`crate::validate`].
pub fn parse<M: Name + Default>(json: &Json) -> Result<M, Invalid> {
    parse_dynamic(&schema::descriptor::<M>(), json)?
        .transcode_to()
        .map_err(|error| invalid!("{error}"))
}

pub fn parse_dynamic(
    descriptor: &MessageDescriptor,
    json: &Json,
) -> Result<DynamicMessage, Invalid> {
    let mut message = DynamicMessage::new(descriptor.clone());
    let entries = match json {
        // `pause:` alone names a fault that has no settings.
        Json::Null => return Ok(message),
        Json::Object(entries) => entries,
        _ => {
            return Err(invalid!(
                "expected keys such as {}",
                known_keys(descriptor).join(", ")
            ));
        }
    };
    let mut inlined: BTreeMap<u32, Map<String, Json>> = BTreeMap::new();
    for (key, json) in entries {
        if let Some(field) = find_field(descriptor, key) {
            // The field's own name states its unit, so a bare number is no guess there.
            let bare = same_word(key, field.name());
            let value = read_field(&field, json, bare)
                .map_err(|error| schema::without_secret(&field, error).at(key))?;
            set_once(&mut message, &field, value)?;
        } else if let Some((field, _)) =
            inline_fields(descriptor).find(|(_, inner)| find_field(inner, key).is_some())
        {
            inlined
                .entry(field.number())
                .or_default()
                .insert(key.clone(), json.clone());
        } else {
            return Err(invalid!(
                "unknown field {}; use {}",
                quoted(key),
                known_keys(descriptor).join(", ")
            ));
        }
    }
    for (field, _) in inline_fields(descriptor) {
        if let Some(entries) = inlined.remove(&field.number()) {
            let value = read_field(&field, &Json::Object(entries), false)?;
            set_once(&mut message, &field, value)?;
        }
    }
    Ok(message)
}

fn same_word(one: &str, other: &str) -> bool {
    let letters = |word: &str| word.replace(['-', '_'], "").to_lowercase();
    letters(one) == letters(other)
}

fn find_field(message: &MessageDescriptor, key: &str) -> Option<FieldDescriptor> {
    message
        .fields()
        .find(|field| same_word(key, field.name()) || same_word(key, &human_name(field)))
}

/// The field that `key` names, in `message` or in one of its inline messages.
pub(super) fn find_leaf(message: &MessageDescriptor, key: &str) -> Option<FieldDescriptor> {
    find_field(message, key)
        .or_else(|| inline_fields(message).find_map(|(_, inner)| find_field(&inner, key)))
}

fn inline_fields(
    message: &MessageDescriptor,
) -> impl Iterator<Item = (FieldDescriptor, MessageDescriptor)> {
    message
        .fields()
        .filter(|field| field_rule(field).inline)
        .filter_map(|field| {
            field
                .kind()
                .as_message()
                .cloned()
                .map(|inner| (field, inner))
        })
}

fn known_keys(message: &MessageDescriptor) -> Vec<String> {
    let inlined = inline_fields(message).flat_map(|(_, inner)| known_keys(&inner));
    message
        .fields()
        .map(|field| human_name(&field))
        .chain(inlined)
        .collect()
}

fn set_once(
    message: &mut DynamicMessage,
    field: &FieldDescriptor,
    value: Value,
) -> Result<(), Invalid> {
    let name = human_name(field);
    if message.has_field(field) {
        return Err(invalid!(
            "{name} is given twice, in two spellings; keep one"
        ));
    }
    let rivals: Vec<_> = field
        .containing_oneof()
        .map(|oneof| oneof.fields().collect())
        .unwrap_or_default();
    if let Some(rival) = rivals.iter().find(|rival| message.has_field(rival)) {
        return Err(invalid!(
            "{} and {name} exclude each other; keep one",
            human_name(rival)
        ));
    }
    message
        .try_set_field(field, value)
        .map_err(|error| invalid!("{name}: {error}"))
}

pub(super) fn read_field(
    field: &FieldDescriptor,
    json: &Json,
    bare: bool,
) -> Result<Value, Invalid> {
    if field.is_map() {
        return read_pairs(field, json);
    }
    if !field.is_list() {
        return read_value(field, json, bare);
    }
    let splits = matches!(
        field_rule(field).unit(),
        Unit::Peer | Unit::Ports | Unit::Address | Unit::DnsName | Unit::Host | Unit::HttpMethod
    ) || field.kind().as_enum().is_some();
    let mut values = Vec::new();
    for item in one_or_many(json) {
        match item {
            Json::String(text) if splits => {
                for part in text.split(',') {
                    values.push(read_value(field, &Json::from(part.trim()), bare)?);
                }
            }
            Json::Null => return Err(no_value()),
            _ => values.push(read_value(field, item, bare)?),
        }
    }
    Ok(Value::List(values))
}

pub(super) fn one_or_many(json: &Json) -> &[Json] {
    json.as_array()
        .map_or(std::slice::from_ref(json), Vec::as_slice)
}

/// An empty `peer:` is most likely a template that came out empty, and ignoring it would widen the
/// fault.
fn no_value() -> Invalid {
    invalid!("it has no value; give one or remove the key")
}

fn read_pairs(field: &FieldDescriptor, json: &Json) -> Result<Value, Invalid> {
    let pair = |key: &str, value: String| (MapKey::String(key.to_owned()), Value::String(value));
    let pairs: Result<Vec<_>, Invalid> = match json {
        Json::Object(entries) => entries
            .iter()
            .map(|(key, value)| Ok(pair(key, exact_text(value)?)))
            .collect(),
        _ => one_or_many(json)
            .iter()
            .map(|item| {
                let text = scalar(item)?;
                let (key, value) = text
                    .split_once('=')
                    .ok_or_else(|| invalid!("{} is not key=value", quoted(&text)))?;
                Ok(pair(key, value.to_owned()))
            })
            .collect(),
    };
    let mut map = HashMap::new();
    for (key, value) in pairs? {
        // A later label overrides an earlier one. To lose a header so would widen a fault.
        if map.insert(key.clone(), value).is_some() && field.name() != LABELS {
            let key = quoted(key.as_str().unwrap_or_default());
            return Err(invalid!("{key} is given twice; keep one"));
        }
    }
    Ok(Value::Map(map))
}

fn scalar(json: &Json) -> Result<String, Invalid> {
    match json {
        Json::String(text) => Ok(text.clone()),
        Json::Number(_) | Json::Bool(_) => Ok(json.to_string()),
        Json::Null => Err(no_value()),
        _ => Err(invalid!("expected a single value")),
    }
}

/// YAML reads `1.10`, `0x1f` and `12e3` as numbers, and their spelling is then lost.
fn exact_text(json: &Json) -> Result<String, Invalid> {
    if json.is_number() {
        Err(invalid!("it reads as the number {json}; put it in quotes"))
    } else {
        scalar(json)
    }
}

fn read_value(field: &FieldDescriptor, json: &Json, bare: bool) -> Result<Value, Invalid> {
    let unit = field_rule(field).unit();
    let integer = || {
        let text = scalar(json)?;
        if let (true, Ok(exact)) = (bare || unit == Unit::Unspecified, text.parse::<u64>()) {
            return Ok(exact);
        }
        match quantity::amount(unit, &text, bare)? {
            number if number >= 0.0 && number.fract() == 0.0 => Ok(quantity::whole(number)),
            _ => Err(invalid!(
                "{} is not a whole number of 0 or more",
                quoted(&text)
            )),
        }
    };
    let signed = || {
        let text = scalar(json)?;
        text.trim()
            .parse::<i64>()
            .map_err(|_| invalid!("{} is not a whole number", quoted(&text)))
    };
    let may_be_number = matches!(
        unit,
        Unit::Ports
            | Unit::CpuList
            | Unit::Signal
            | Unit::GrpcStatus
            | Unit::Errno
            | Unit::Value
            | Unit::JavaValue
            | Unit::NginxServer
    );
    match field.kind() {
        Kind::String if unit == Unit::JavaValue && json.is_f64() => {
            exact_text(json).map(Value::String)
        }
        // A leading zero makes YAML read 010 as 10.0, and others as 8.
        Kind::String if may_be_number && json.is_f64() => Err(invalid!(
            "it reads as {json}; write a whole number with no leading zero"
        )),
        Kind::String if may_be_number => scalar(json).map(Value::String),
        Kind::Int64 | Kind::Sint64 => signed().map(Value::I64),
        Kind::Int32 | Kind::Sint32 => signed()?
            .try_into()
            .map(Value::I32)
            .map_err(|_| invalid!("it is too large")),
        Kind::String => exact_text(json).map(Value::String),
        Kind::Double => quantity::amount(unit, &scalar(json)?, bare).map(Value::F64),
        Kind::Uint64 => integer().map(Value::U64),
        Kind::Uint32 => integer()?
            .try_into()
            .map(Value::U32)
            .map_err(|_| invalid!("it is too large")),
        Kind::Bool => match scalar(json)?.to_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(Value::Bool(true)),
            "false" | "no" | "off" => Ok(Value::Bool(false)),
            other => Err(invalid!("{} is not true or false", quoted(other))),
        },
        Kind::Enum(enumeration) => {
            let text = scalar(json)?;
            let choices = schema::choices(&enumeration);
            let short = choices
                .iter()
                .find(|(_, name)| same_word(name, &text))
                .map(|(number, _)| *number);
            short
                .or_else(|| Some(enumeration.get_value_by_name(&text)?.number()))
                .map(Value::EnumNumber)
                .ok_or_else(|| {
                    let names: Vec<_> = choices.into_iter().map(|(_, name)| name).collect();
                    invalid!("{} is not one of {}", quoted(&text), names.join(", "))
                })
        }
        Kind::Message(inner) => read_message(&inner, json).map(Value::Message),
        other => Err(invalid!("a field of type {other:?} has no human spelling")),
    }
}

fn read_message(descriptor: &MessageDescriptor, json: &Json) -> Result<DynamicMessage, Invalid> {
    let mut message = DynamicMessage::new(descriptor.clone());
    let transcoded = match descriptor.full_name() {
        schema::DURATION => message.transcode_from(&quantity::signed_duration(&scalar(json)?)?),
        schema::TIMESTAMP => {
            let text = scalar(json)?;
            let has_zone = text.ends_with(['Z', 'z'])
                || text.get(10..).is_some_and(|time| time.contains(['+', '-']));
            let instant = text
                .parse::<prost_types::Timestamp>()
                .ok()
                .filter(|_| has_zone)
                .ok_or_else(|| {
                    invalid!(
                        "{} is not a time with a zone; write it as in 2030-01-31T09:00:00Z",
                        quoted(&text)
                    )
                })?;
            message.transcode_from(&instant)
        }
        _ => return parse_dynamic(descriptor, json),
    };
    transcoded.map_err(|error| invalid!("{error}"))?;
    Ok(message)
}
