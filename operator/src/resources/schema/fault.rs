//! The schema of a fault, made from the API's own definition.

use faultd_proto::human::file_key;
use faultd_proto::schema::{self, field_rule, human_name};
use faultd_proto::v1::{Fault, Unit};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};
use serde_json::{Map, Value, json};

use super::{any, duration, object};

fn scalar(field: &FieldDescriptor) -> Value {
    let rule = field_rule(field);
    match (field.kind(), rule.unit()) {
        (Kind::Message(inner), _) if inner.full_name() == schema::DURATION => duration(""),
        (Kind::Message(inner), _) => json!({"type": "object", "properties": properties(&inner)}),
        (Kind::Bool, _) => json!({"type": "boolean"}),
        (Kind::Enum(enumeration), _) => {
            json!({"type": "string", "enum": schema::choices(&enumeration).into_iter().map(|(_, word)| word).collect::<Vec<_>>()})
        }
        (_, Unit::Percent) => json!({"type": "string", "pattern": "^[0-9.]+ ?%$"}),
        (_, Unit::Cores) => any(""),
        (_, Unit::Ports | Unit::CpuList | Unit::Signal) => {
            json!({"x-kubernetes-int-or-string": true})
        }
        (Kind::Uint32 | Kind::Uint64, Unit::Unspecified) => {
            json!({"type": "integer", "minimum": 0})
        }
        _ => json!({"type": "string"}),
    }
}

fn properties(message: &MessageDescriptor) -> Map<String, Value> {
    let mut all = Map::new();
    for field in message.fields() {
        let (key, rule) = (file_key(&field), field_rule(&field));
        let mut typed = scalar(&field);
        if field.is_list() {
            typed = json!({"type": "array", "maxItems": if rule.max_items == 0 { 64 } else { rule.max_items }, "items": typed});
        }
        typed["description"] = schema::comment(&field).into();
        // A flag's name is taken too. Where the field is a list, it may hold one value or many.
        let mut alias = if field.is_list() { any("") } else { typed.clone() };
        alias["description"] = format!("The same as {key}.").into();
        all.insert(human_name(&field), alias);
        all.insert(key, typed);
        if let (true, Kind::Message(inner)) = (rule.inline, field.kind()) {
            all.extend(properties(&inner));
        }
    }
    all
}

pub fn schema() -> Value {
    let mut faults = properties(&schema::descriptor::<Fault>());
    let delete = object(
        "Delete the pod through the Kubernetes API, once.",
        json!({"grace": duration("The grace period. Default: the pod's own.")}),
        &[],
    );
    let failure =
        object("Cut the pod off from everything, the kubelet's probes included.", json!({}), &[]);
    faults.extend(
        [
            ("podDelete", &delete),
            ("pod-delete", &delete),
            ("podFailure", &failure),
            ("pod-failure", &failure),
        ]
        .map(|(key, schema)| (key.to_owned(), schema.clone())),
    );
    json!({"type": "object", "description": "What to do. Exactly one.", "minProperties": 1, "maxProperties": 1, "properties": faults})
}
