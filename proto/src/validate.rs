//! Checks a request against the rules in the `.proto` files.

use std::time::Duration;

use prost::Name;
use prost_reflect::{
    DynamicMessage, FieldDescriptor, Kind, MessageDescriptor, ReflectMessage, Value,
};

use crate::schema::{self, human_name};
use crate::v1::{ExperimentFilter, Fault, FieldRule, InjectRequest};
use crate::{Invalid, catalogue, invalid, quantity, relations, text, time, values};

const DEFAULT_MAX_ITEMS: u32 = 64;
const DEFAULT_MAX_TEXT: f64 = 256.0;

/// Checks any request but Inject, which has [`inject`].
pub fn message<M: Name>(message: &M) -> Result<(), Invalid> {
    check_message(&schema::reflect(message))
}

/// As [`message`], for one that has no Rust type.
pub fn dynamic(message: &DynamicMessage) -> Result<(), Invalid> {
    check_message(message)
}

pub fn inject(request: &InjectRequest) -> Result<(), Invalid> {
    message(request)?;
    let Some(fault) = &request.fault else {
        return Ok(());
    };
    relations::check(fault)?;
    if fault.is_one_shot() {
        let given = [
            ("duration", request.duration.is_some()),
            ("lease", request.lease.is_some()),
            ("follow", request.follow),
        ];
        if let Some((name, _)) = given.iter().find(|(_, set)| *set) {
            return Err(invalid!(
                "{} acts once and takes no {name}; leave it out",
                fault.name()
            ));
        }
    } else if request.duration.is_none() {
        return Err(invalid!(
            "{} needs a duration, so that it ends; give one such as 60s",
            fault.name()
        ));
    }
    if request.follow {
        relations::check_follow(fault)?;
    }
    Ok(())
}

/// Checks a fault alone, without a target or a duration.
pub fn fault(fault: &Fault) -> Result<(), Invalid> {
    message(fault)?;
    relations::check(fault)
}

pub fn filter(filter: &ExperimentFilter) -> Result<(), Invalid> {
    message(filter)?;
    match filter
        .faults
        .iter()
        .find(|name| catalogue::named(name).is_none())
    {
        Some(name) => Err(invalid!(
            "{} is not a fault; use one of {}",
            text::quoted(name),
            catalogue::names()
        )),
        None => Ok(()),
    }
}

fn check_message(message: &DynamicMessage) -> Result<(), Invalid> {
    let descriptor = message.descriptor();
    let is_set = |name: &String| {
        descriptor
            .get_field_by_name(name)
            .is_some_and(|field| says_something(message, &field))
    };
    for field in descriptor.fields() {
        let given = message.has_field(&field);
        let rule = schema::field_rule(&field);
        let name = || human_name(&field);
        if !given {
            if rule.required {
                return Err(invalid!("{} is missing; it is required", name()));
            }
            continue;
        }
        let place = if rule.inline { String::new() } else { name() };
        check_field(&field, rule, &message.get_field(&field))
            .map_err(|error| schema::without_secret(&field, error).at(&place))?;
        if !says_something(message, &field) {
            continue;
        }
        if let Some(other) = rule.needs.iter().find(|other| !is_set(other)) {
            return Err(invalid!(
                "{} needs {}; give both",
                name(),
                names(&descriptor, [other])
            ));
        }
        if let Some(other) = rule.excludes.iter().find(|other| is_set(other)) {
            return Err(invalid!(
                "{} excludes {}; leave one out",
                name(),
                names(&descriptor, [other])
            ));
        }
    }
    for oneof in descriptor.oneofs().filter(|oneof| !oneof.is_synthetic()) {
        let chosen = |field: FieldDescriptor| {
            message.has_field(&field) && message.get_field(&field).as_bool() != Some(false)
        };
        if !oneof.fields().any(chosen) {
            let choices: Vec<_> = oneof.fields().map(|field| human_name(&field)).collect();
            return Err(invalid!("give one of {}", choices.join(", ")));
        }
    }
    let any_of = &schema::message_rule(&descriptor).any_of;
    if !any_of.is_empty() && !any_of.iter().any(is_set) {
        return Err(invalid!(
            "this would do nothing; give at least one of {}",
            names(&descriptor, any_of)
        ));
    }
    Ok(())
}

/// Whether the field is set, and is not a duration of zero.
fn says_something(message: &DynamicMessage, field: &FieldDescriptor) -> bool {
    message.has_field(field)
        && message
            .get_field(field)
            .as_message()
            .is_none_or(|inner| inner.fields().next().is_some())
}

fn names<'a>(message: &MessageDescriptor, fields: impl IntoIterator<Item = &'a String>) -> String {
    let fields = fields
        .into_iter()
        .filter_map(|name| message.get_field_by_name(name));
    fields
        .map(|field| human_name(&field))
        .collect::<Vec<_>>()
        .join(", ")
}

fn check_field(field: &FieldDescriptor, rule: &FieldRule, value: &Value) -> Result<(), Invalid> {
    let most = if rule.max_items == 0 {
        DEFAULT_MAX_ITEMS
    } else {
        rule.max_items
    };
    let check_count = |count: usize| {
        if count > most as usize {
            Err(invalid!("{count} values are too many; the limit is {most}"))
        } else {
            Ok(())
        }
    };
    match value {
        Value::List(items) => {
            check_count(items.len())?;
            items
                .iter()
                .try_for_each(|item| check_value(field, rule, item))
        }
        Value::Map(entries) => {
            check_count(entries.len())?;
            entries.iter().try_for_each(|(key, item)| {
                check_text(rule, key.as_str().unwrap_or_default())?;
                item.as_str()
                    .filter(|text| !text.is_empty())
                    .map_or(Ok(()), |text| check_text(rule, text))
            })
        }
        _ => check_value(field, rule, value),
    }
}

pub(crate) fn check_value(
    field: &FieldDescriptor,
    rule: &FieldRule,
    value: &Value,
) -> Result<(), Invalid> {
    let show = |number| quantity::show(rule.unit(), number);
    match (value, field.kind()) {
        (Value::String(text), _) => check_text(rule, text),
        (Value::F64(number), _) => check_range(rule, *number, show),
        (Value::I32(number), _) => check_range(rule, f64::from(*number), show),
        (Value::I64(number), _) => check_range(rule, *number as f64, show),
        (Value::U32(number), _) => check_range(rule, f64::from(*number), show),
        (Value::U64(number), _) => check_range(rule, *number as f64, show),
        (Value::EnumNumber(number), Kind::Enum(enumeration)) => {
            let choices = schema::choices(&enumeration);
            if choices.iter().any(|(known, _)| known == number) {
                return Ok(());
            }
            let names: Vec<_> = choices.into_iter().map(|(_, name)| name).collect();
            Err(invalid!(
                "this agent does not know the value {number}; use one of {}",
                names.join(", ")
            ))
        }
        (Value::Message(inner), _) => match inner.descriptor().full_name() {
            schema::DURATION => {
                let given: prost_types::Duration =
                    inner.transcode_to().map_err(|error| invalid!("{error}"))?;
                check_duration(rule, given)
            }
            schema::TIMESTAMP => {
                let given: prost_types::Timestamp =
                    inner.transcode_to().map_err(|error| invalid!("{error}"))?;
                let valid = (0..253_402_300_800).contains(&given.seconds)
                    && (0..1_000_000_000).contains(&given.nanos);
                if valid {
                    Ok(())
                } else {
                    Err(invalid!("give a time between the years 1970 and 9999"))
                }
            }
            _ => check_message(inner),
        },
        _ => Ok(()),
    }
}

fn check_duration(rule: &FieldRule, given: prost_types::Duration) -> Result<(), Invalid> {
    let seconds = time::signed_seconds(given);
    let has_two_signs = given.seconds.signum() * i64::from(given.nanos.signum()) < 0;
    let is_malformed = has_two_signs || given.nanos.unsigned_abs() >= 1_000_000_000;
    if is_malformed || (seconds < 0.0 && rule.min >= 0.0) {
        return Err(invalid!(
            "it is negative or malformed; give a duration such as 60s"
        ));
    }
    let show = |seconds: f64| {
        let length = Duration::try_from_secs_f64(seconds.abs()).unwrap_or(Duration::MAX);
        let sign = if seconds < 0.0 { "-" } else { "" };
        format!("{sign}{}", time::show(length))
    };
    check_range(rule, seconds, show)
}

fn check_range(rule: &FieldRule, number: f64, show: impl Fn(f64) -> String) -> Result<(), Invalid> {
    let most = if rule.max == 0.0 { f64::MAX } else { rule.max };
    if (rule.min..=most).contains(&number) {
        return Ok(());
    }
    if number < rule.min && rule.max == 0.0 {
        return Err(invalid!(
            "{} is out of range; give {} or more",
            show(number),
            show(rule.min)
        ));
    }
    Err(invalid!(
        "{} is out of range; give {} to {}",
        show(number),
        show(rule.min),
        show(most)
    ))
}

fn check_text(rule: &FieldRule, text: &str) -> Result<(), Invalid> {
    let most = if rule.max == 0.0 {
        DEFAULT_MAX_TEXT
    } else {
        rule.max
    };
    if text.is_empty() {
        return Err(invalid!("it is empty; give a value or leave it out"));
    }
    if text.len() as f64 > most {
        return Err(invalid!(
            "{} bytes are too many; the limit is {most}",
            text.len()
        ));
    }
    if text.contains('\0') {
        return Err(invalid!("it holds a NUL character; remove that"));
    }
    values::check(rule.unit(), text)
}
