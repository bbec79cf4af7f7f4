//! Edits to a workflow's steps, which refer to each other by name.

use std::collections::BTreeSet;

use faultd_proto::{Invalid, invalid};
use serde_json::{Value, json};

use super::fields::{child, items, remove, slot};
use super::{draft, edit};
use crate::cluster::{EXPERIMENT, SCHEDULE, WORKFLOW};
use crate::plugin::console::faults;

/// Each `templateType` that can be added, and what its button says.
pub const KINDS: [(&str, &str); 10] = [
    ("Experiment", "Fault"),
    ("Suspend", "Wait"),
    ("Check", "Check"),
    ("Task", "Task"),
    ("Http", "Call"),
    ("Silence", "Silence"),
    ("Serial", "In turn"),
    ("Parallel", "All at once"),
    ("Pick", "One at random"),
    ("Schedule", "At each tick"),
];

/// The fields that are the workflow's own, once an Experiment becomes a step.
const OF_THE_WHOLE: [&str; 5] = ["checks", "watch", "once", "exclusionGroup", "startBy"];

fn templates_at(draft: &Value) -> String {
    child(draft::body(draft).1, "templates")
}

pub fn names(draft: &Value) -> Vec<String> {
    let templates = items(draft, &templates_at(draft)).iter();
    templates
        .map(|template| template["name"].as_str().unwrap_or_default().to_owned())
        .collect()
}

/// Where the names of the steps beneath this template are.
fn references_in(draft: &Value, template: &str) -> Vec<String> {
    let places = |key: &str, end: &'static str| {
        let list = child(template, key);
        (0..items(draft, &list).len()).map(move |index| format!("{list}/{index}{end}"))
    };
    let branches = places("conditionalBranches", "/target");
    places("children", "").chain(branches).collect()
}

fn root_references(draft: &Value) -> Vec<String> {
    let (_, body) = draft::body(draft);
    let finally = child(body, "finally");
    let finally = (0..items(draft, &finally).len()).map(|index| child(&finally, index));
    finally.chain([child(body, "entry")]).collect()
}

/// The positions of the templates that the entry or `finally` leads to.
pub fn reachable(draft: &Value) -> BTreeSet<usize> {
    let names = names(draft);
    let mut found = BTreeSet::new();
    let mut waiting = root_references(draft);
    while let Some(pointer) = waiting.pop() {
        let name = draft.pointer(&pointer).unwrap_or(&Value::Null);
        if let Some(index) = names.iter().position(|known| name == known)
            && found.insert(index)
        {
            waiting.extend(references_in(draft, &child(&templates_at(draft), index)));
        }
    }
    found
}

pub fn follow_renames(draft: &mut Value, before: &[String]) -> Result<(), Invalid> {
    let after = names(draft);
    if after == before || after.len() != before.len() {
        return Ok(());
    }
    if after.contains(&String::new()) || BTreeSet::from_iter(&after).len() < after.len() {
        return Err(invalid!("each step needs a name of its own"));
    }
    let mut references = root_references(draft);
    for index in 0..after.len() {
        references.extend(references_in(draft, &child(&templates_at(draft), index)));
    }
    for pointer in references {
        let reference = slot(draft, &pointer)?;
        if let Some(index) = before.iter().position(|name| reference == name) {
            *reference = after[index].as_str().into();
        }
    }
    Ok(())
}

pub fn add(draft: &mut Value, list: &str, kind: &str) -> Result<(), Invalid> {
    let found = KINDS.into_iter().find(|(known, _)| *known == kind);
    let (_, word) = found.ok_or_else(|| invalid!("there is no such kind of step"))?;
    let taken = names(draft);
    let stem = word.to_lowercase().replace(' ', "-");
    let name = draft::free_name(&stem, |name| taken.contains(name));
    let mut template = json!({"name": name, "templateType": kind});
    match kind {
        "Experiment" => {
            template["experiment"] = faults::ALL.first().map(draft::blank_experiment).into()
        }
        "Suspend" => template["deadline"] = "1m".into(),
        "Check" => template["check"] = json!({"http": {}}),
        "Task" => template["task"] = json!({"container": {"image": "busybox", "args": ["true"]}}),
        "Schedule" => {
            template["schedule"] = json!({"schedule": "@every 1m"});
            template["deadline"] = "10m".into();
        }
        "Http" => template["http"] = json!({}),
        "Silence" => template["silence"] = json!({"matchers": [{}], "duration": "30m"}),
        _ => {}
    }
    let reference = if list.ends_with("/conditionalBranches") {
        json!({"target": name})
    } else {
        json!(name)
    };
    edit::push(draft, list, reference)?;
    edit::push(draft, &templates_at(draft), template)
}

/// Also drops the templates that only this step led to.
pub fn take_out(draft: &mut Value, at: &str) -> Result<(), Invalid> {
    let before = reachable(draft);
    remove(draft, at)?;
    let orphans = Vec::from_iter(before.difference(&reachable(draft)).copied());
    for index in orphans.into_iter().rev() {
        remove(draft, &child(&templates_at(draft), index))?;
    }
    Ok(())
}

/// The Experiment becomes the first step.
pub fn make_workflow(draft: &mut Value) -> Result<(), Invalid> {
    let (EXPERIMENT, at) = draft::body(draft) else {
        return Ok(());
    };
    let mut experiment = slot(draft, at)?.take();
    let mut workflow = json!({"entry": "drill"});
    for key in OF_THE_WHOLE {
        let value = experiment
            .as_object_mut()
            .and_then(|fields| fields.shift_remove(key));
        if let Some(value) = value {
            workflow[key] = value;
        }
    }
    workflow["templates"] = json!([
        {"name": "drill", "templateType": "Serial", "children": ["fault-1"]},
        {"name": "fault-1", "templateType": "Experiment", "experiment": experiment},
    ]);
    if draft["kind"] == SCHEDULE.name {
        remove(draft, at)?;
        *slot(draft, "/spec/workflow")? = workflow;
    } else {
        *slot(draft, "/kind")? = WORKFLOW.name.into();
        *slot(draft, at)? = workflow;
    }
    Ok(())
}
