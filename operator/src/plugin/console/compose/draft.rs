//! Where a draft comes from, and what is wrong with it.

use faultd_proto::{Invalid, invalid};
use serde_json::{Value, json};

use crate::api::Resource;
use crate::cluster::{EXPERIMENT, Kind, SCHEDULE, WORKFLOW};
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
    let draft: Value =
        serde_json::from_str(text).map_err(|error| invalid!("the draft: {error}"))?;
    let is_run = [EXPERIMENT, WORKFLOW, SCHEDULE].contains(&lint::kind_of(&draft)?);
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
    suit(&mut spec, fault);
    spec
}

/// Changes what an Experiment has that cannot go with this fault.
pub fn suit(experiment: &mut Value, fault: &Fault) {
    let Some(fields) = experiment.as_object_mut() else {
        return;
    };
    let selects = |reach: Reach| {
        fields
            .get("selector")
            .is_some_and(|given| given[reach.key()].is_object())
    };
    // Most faults can hit a node too, and a cloud's instance can be found by its node.
    if !selects(fault.reach) && !selects(Reach::Nodes) {
        fields.insert("selector".into(), fault.reach.blank_selector());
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
    let name = files::name_of(resource).trim_end_matches('-');
    let namespace = given["namespace"].as_str().unwrap_or(own_namespace);
    let mut draft = new(
        lint::kind_of(resource)?,
        name,
        namespace,
        resource["spec"].clone(),
    );
    for key in ["labels", "annotations"] {
        let mut entries = given[key].as_object().cloned().unwrap_or_default();
        entries.retain(|key, _| !key.starts_with("faultd.io/") && !key.starts_with("kubectl."));
        if !entries.is_empty() {
            draft["metadata"][key] = entries.into();
        }
    }
    read(&draft.to_string())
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
