//! What users of Chaos Mesh and ChaosBlade have: converted, applied, and judged by its effect.

mod blade;
mod faults;
mod network;
mod workflows;

use serde_json::{Value, json};

use crate::cluster::*;
use crate::requests::delete;

#[track_caller]
fn apply_converted(resource: &Value) {
    let converted = feed("kubectl faultd convert", &resource.to_string()).success();
    feed("kubectl apply -f -", &converted).success();
}

#[track_caller]
fn apply_mesh(kind: &str, name: &str, spec: Value) {
    let mut theirs = resource(kind, name, spec);
    theirs["apiVersion"] = "chaos-mesh.org/v1alpha1".into();
    apply_converted(&theirs);
}

/// These fields, with defaults that hit one pod for ten minutes.
fn on_pod(pod: &str, fields: Value) -> Value {
    let mut spec = json!({"mode": "one", "selector": {"pods": {"shop": [pod]}}, "duration": "10m"});
    let given = fields.as_object().unwrap().clone();
    spec.as_object_mut().unwrap().extend(given);
    spec
}

/// Runs `measure` while the converted fault is in effect.
#[track_caller]
fn during<T>(kind: &str, spec: Value, measure: impl FnOnce() -> T) -> T {
    let name = format!("mesh-{}", fastrand::u32(..));
    apply_mesh(kind, &name, spec);
    is_injected(&name);
    let measured = measure();
    delete(&name);
    measured
}
