//! Where a draft comes from, and what is wrong with it.

use faultd_proto::{Invalid, invalid};
use serde_json::{Map, Value, json};

use crate::api::Resource;
use crate::cluster::{EXPERIMENT, Kind, WORKFLOW};
use crate::plugin::console::faults::{Fault, Reach};
use crate::plugin::console::secrets::HIDDEN;
use crate::plugin::{files, lint};

const DEFAULT_DURATION: &str = "1m";

pub fn new(kind: Kind, name: &str, namespace: &str, spec: Value) -> Value {
    json!({
        "apiVersion": kind.api_version(),
        "kind": kind.name,
        "metadata": {"name": name, "namespace": namespace},
        "spec": spec,
    })
}

pub fn read(text: &str) -> Result<Value, Invalid> {
    checked(serde_json::from_str(text).map_err(|error| invalid!("the draft: {error}"))?)
}

fn checked(draft: Value) -> Result<Value, Invalid> {
    let is_run = lint::RUNS.contains(&lint::kind_of(&draft)?);
    if !is_run || !draft["metadata"].is_object() || !draft["spec"].is_object() {
        return Err(invalid!(
            "give an Experiment, a Workflow or a Schedule, with its metadata and its spec"
        ));
    }
    Ok(draft)
}

pub fn namespace(draft: &Value) -> &str {
    draft["metadata"]["namespace"].as_str().unwrap_or_default()
}

/// Where the Experiment's or the Workflow's spec is, as a JSON pointer, and which of them it is.
pub fn body(draft: &Value) -> (Kind, &'static str) {
    match draft["kind"].as_str() {
        Some("Workflow") => (WORKFLOW, "/spec"),
        Some("Schedule") if draft["spec"]["workflow"].is_null() => (EXPERIMENT, "/spec/experiment"),
        Some("Schedule") => (WORKFLOW, "/spec/workflow"),
        _ => (EXPERIMENT, "/spec"),
    }
}

pub fn of_fault(fault: &Fault, namespace: &str) -> Value {
    new(
        EXPERIMENT,
        &format!("{}-drill", fault.name),
        namespace,
        blank_experiment(fault),
    )
}

pub fn blank_experiment(fault: &Fault) -> Value {
    let mut spec = json!({"selector": fault.reach.blank_selector(), "fault": {&fault.key: {}}});
    adapt_to(&mut spec, fault);
    spec
}

/// Changes what an Experiment has that cannot go with this fault.
pub fn adapt_to(experiment: &mut Value, fault: &Fault) {
    let Some(fields) = experiment.as_object_mut() else {
        return;
    };
    let selects = |reach: Reach| {
        fields
            .get("selector")
            .is_some_and(|given| given[reach.key()].is_object())
    };
    let keeps_targets = selects(fault.reach) || (fault.may_hit_nodes && selects(Reach::Nodes));
    if !keeps_targets {
        clear_targets(fields, fault.reach);
    }
    if !fault.takes_peers {
        fields.shift_remove("peers");
    }
    if fault.acts_once {
        fields.shift_remove("duration");
    } else {
        fields.entry("duration").or_insert(DEFAULT_DURATION.into());
    }
}

/// A blank selector matches everything, so the mode goes back to one victim.
pub fn clear_targets(experiment: &mut Map<String, Value>, reach: Reach) {
    experiment.insert("selector".into(), reach.blank_selector());
    for key in ["mode", "count", "percent"] {
        experiment.shift_remove(key);
    }
}

/// The first of `stem-1`, `stem-2` and so on that is free.
pub fn free_name(stem: &str, is_taken: impl Fn(&String) -> bool) -> String {
    let mut numbered = (1..).map(|number| format!("{stem}-{number}"));
    numbered.find(|name| !is_taken(name)).unwrap_or_default()
}

/// Only the spec is taken. A label could hand the copy to the original's schedule, or to Argo CD.
pub fn copy_of(kind: Kind, original: &Resource<Value>) -> Value {
    let meta = &original.metadata;
    let mut spec = original.spec.clone();
    if let Some(fields) = spec.as_object_mut() {
        // It was the original's window, which is over.
        fields.shift_remove("startBy");
    }
    let name = match meta.generate_name.trim_end_matches('-') {
        "" => &meta.name,
        start => start,
    };
    new(kind, name, &meta.namespace, spec)
}

/// A file's resource, without what a cluster has added to it.
pub fn of_file(resource: &Value, own_namespace: &str) -> Result<Value, Invalid> {
    let given = &resource["metadata"];
    // The draft is built anew, and a key in the wrong place must not just vanish from it.
    let known = ["apiVersion", "kind", "metadata", "spec", "status"];
    let mut keys = resource.as_object().into_iter().flat_map(Map::keys);
    if let Some(key) = keys.find(|key| !known.contains(&key.as_str())) {
        let key = faultd_proto::text::quoted(key);
        return Err(invalid!(
            "unknown field {key} beside spec; is it indented too little?"
        ));
    }
    let kind = lint::kind_of(resource)?;
    lint::check_metadata(kind, given)?;
    let name = files::name_of(resource).trim_end_matches('-');
    let namespace = given["namespace"].as_str().unwrap_or(own_namespace);
    let mut draft = new(kind, name, namespace, resource["spec"].clone());
    for key in ["labels", "annotations"] {
        let mut entries = given[key].as_object().cloned().unwrap_or_default();
        entries.retain(|key, _| !key.starts_with("faultd.io/") && !key.starts_with("kubectl."));
        if !entries.is_empty() {
            draft["metadata"][key] = entries.into();
        }
    }
    checked(draft)
}

pub fn mistakes_in(draft: &Value) -> Vec<String> {
    let found = lint::mistakes_in(draft).into_iter();
    let mut mistakes: Vec<_> = found.map(|mistake| mistake.0).collect();
    if namespace(draft).is_empty() {
        mistakes.push("give a namespace".into());
    }
    if draft["spec"].to_string().contains(HIDDEN) {
        mistakes.push(format!(
            "a value that may be a secret reads {HIDDEN}; type it again"
        ));
    }
    mistakes
}
