//! Faults and containers, as an Experiment names them.

use faultd_proto::human;
use faultd_proto::v1::Fault;
use serde_json::{Value, json};

use super::fields::{Fields, compact};

/// A fault that is written with flags' names, in the spelling of a resource. Null if it is wrong.
pub fn spell(fields: &Fields, fault: &Value) -> Value {
    match human::parse::<Fault>(fault) {
        Ok(fault) => human::spell(&fault),
        Err(mistake) => {
            fields.error("", format!("faultd would refuse the result: {mistake}"));
            Value::Null
        }
    }
}

/// Each fault in each container, as the fields `container` and `fault`.
pub fn each(faults: &[Value], containers: &[String]) -> Vec<Value> {
    let mut parts = Vec::new();
    for fault in faults {
        for place in 0..containers.len().max(1) {
            let part = compact(json!({"container": containers.get(place), "fault": fault}));
            if !parts.contains(&part) {
                parts.push(part);
            }
        }
    }
    parts
}

/// All of them on the same victims: the first, with the others under `also`.
pub fn together(mut parts: Vec<Value>) -> Value {
    if parts.len() < 2 {
        return parts.pop().unwrap_or_default();
    }
    let mut first = parts.remove(0);
    first["also"] = parts.into();
    first
}
