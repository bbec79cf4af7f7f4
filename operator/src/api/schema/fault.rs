//! The schema of a fault, made from the API's own definition.

use faultd_proto::human::file_key;
use faultd_proto::schema::{self, field_rule, human_name};
use faultd_proto::v1::{Fault, Unit};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::DURATION;
use crate::api::experiment::{PodDelete, PodFailure};
use crate::api::outage;

/// From 0% to 100%.
const PERCENT: &str = r"^0*(100(\.0*)?|[0-9]{1,2}(\.[0-9]*)?|\.[0-9]+) ?%$";

fn any() -> Value {
    json!({"x-kubernetes-preserve-unknown-fields": true})
}

/// The schema of one value of this field.
pub fn scalar(field: &FieldDescriptor) -> Value {
    let rule = field_rule(field);
    match (field.kind(), rule.unit()) {
        _ if field.is_map() => {
            json!({"type": "object", "additionalProperties": {"type": "string"}})
        }
        (Kind::Message(inner), _) if inner.full_name() == schema::DURATION => {
            let sign = if rule.min < 0.0 { "[-+]?" } else { "" };
            json!({"type": "string", "pattern": format!("^{sign}{DURATION}$")})
        }
        (Kind::Message(inner), _) => json!({"type": "object", "properties": properties(&inner)}),
        (Kind::Bool, _) => json!({"type": "boolean"}),
        (Kind::Enum(enumeration), _) => {
            let choices = schema::choices(&enumeration);
            let words: Vec<_> = choices.into_iter().map(|(_, word)| word).collect();
            json!({"type": "string", "enum": words})
        }
        (_, Unit::Percent) => json!({"type": "string", "pattern": PERCENT}),
        (_, Unit::Cores | Unit::Value | Unit::JavaValue) => any(),
        (
            _,
            Unit::Ports
            | Unit::CpuList
            | Unit::Signal
            | Unit::GrpcStatus
            | Unit::Errno
            | Unit::NginxServer,
        ) => {
            json!({"x-kubernetes-int-or-string": true})
        }
        (Kind::Uint32 | Kind::Uint64, Unit::Unspecified) => {
            let mut number = json!({"type": "integer", "minimum": rule.min});
            if rule.max > 0.0 {
                number["maximum"] = rule.max.into();
            }
            number
        }
        (Kind::Int32 | Kind::Int64 | Kind::Sint32 | Kind::Sint64, _) => json!({"type": "integer"}),
        _ => json!({"type": "string"}),
    }
}

/// `kubectl apply` keeps a copy of a definition in an annotation, which may have 256 KiB.
fn without_descriptions(mut schema: Value) -> Value {
    if let Some(keywords) = schema.as_object_mut() {
        keywords.remove("description");
    }
    let fields = schema.get_mut("properties").and_then(Value::as_object_mut);
    for field in fields.into_iter().flat_map(Map::values_mut) {
        *field = without_descriptions(field.take());
    }
    schema
}

fn properties(message: &MessageDescriptor) -> Map<String, Value> {
    let mut all = Map::new();
    for field in message.fields() {
        let key = file_key(&field);
        let rule = field_rule(&field);
        let mut typed = scalar(&field);
        if field.is_list() {
            typed = json!({
                "type": "array",
                "maxItems": if rule.max_items == 0 { 64 } else { rule.max_items },
                "items": typed,
            });
        }
        typed["description"] = schema::comment(&field).into();
        // A flag's name is taken too. Where the field is a list, it may hold one value or many.
        let mut alias = if field.is_list() {
            any()
        } else {
            without_descriptions(typed.clone())
        };
        alias["description"] = format!("The same as {key}.").into();
        all.insert(human_name(&field), alias);
        all.insert(key, typed);
        if let (true, Kind::Message(inner)) = (rule.inline, field.kind()) {
            all.extend(properties(&inner));
        }
    }
    all
}

/// The faults that no agent knows: each one's key, its name, and the schema of its settings.
pub fn operator_faults(generator: &mut SchemaGenerator) -> Vec<([&'static str; 2], Schema)> {
    let mut faults = vec![
        (
            ["podDelete", "pod-delete"],
            generator.subschema_for::<PodDelete>(),
        ),
        (
            ["podFailure", "pod-failure"],
            generator.subschema_for::<PodFailure>(),
        ),
    ];
    faults.extend(outage::schemas(generator));
    faults
}

pub fn fault(generator: &mut SchemaGenerator) -> Schema {
    let mut faults = properties(&schema::descriptor::<Fault>());
    for (keys, schema) in operator_faults(generator) {
        for key in keys {
            faults.insert(key.to_owned(), schema.clone().to_value());
        }
    }
    json_schema!({"type": "object", "minProperties": 1, "maxProperties": 1, "properties": faults})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentage_is_from_0_to_100() {
        let pattern = regex::Regex::new(PERCENT).unwrap();
        for good in [
            "0%", "5 %", "0.5%", ".5%", "05%", "99.99%", "100%", "100.0%",
        ] {
            assert!(pattern.is_match(good), "{good}");
        }
        for bad in ["150%", "100.1%", "1000%", "%", ".%", "1.2.3%", "5"] {
            assert!(!pattern.is_match(bad), "{bad}");
        }
    }

    #[test]
    fn signed_nested_and_mapped_fields_have_their_types() {
        let fields = properties(&schema::sample());
        assert!(
            fields["offset"]["pattern"]
                .as_str()
                .unwrap()
                .starts_with("^[-+]?")
        );
        assert_eq!(fields["nudge"]["type"], "integer");
        assert_eq!(fields["nudge"].get("minimum"), None);
        assert_eq!(fields["reply"]["properties"]["status"]["type"], "integer");
        assert_eq!(fields["headers"]["additionalProperties"]["type"], "string");
    }
}
