//! Chaos Mesh's Workflow.

use faultd_proto::quantity;
use serde_json::{Value, json};

use super::{check, experiment, expression, key_of, schedule};
use crate::api::workflow::Branch;
use crate::api::{STEP_LABEL, WORKFLOW_LABEL};
use crate::plugin::convert::Fallback;
use crate::plugin::convert::fields::{Fields, compact, joined};

/// The labels that Chaos Mesh puts on a Task's pod, and ours that are the same within a run and
/// differ between runs.
const LABELS: [(&str, &str); 2] = [
    ("chaos-mesh.org/workflow", WORKFLOW_LABEL),
    ("chaos-mesh.org/controlled-by", STEP_LABEL),
];

/// One template, or several under a Parallel of that name. Chaos Mesh goes on when a step fails.
pub fn experiment_templates(name: &str, specs: Vec<Value>, deadline: Option<&str>) -> Vec<Value> {
    // Chaos Mesh waits out a kill's deadline before the next step.
    let wait = deadline
        .filter(|_| specs.iter().any(experiment::is_one_shot))
        .map(|deadline| json!({"templateType": "Suspend", "deadline": deadline}));
    let steps = specs.into_iter().map(
        |spec| json!({"templateType": "Experiment", "continueOnFailure": true, "experiment": spec}),
    );
    let parts: Vec<_> = steps.chain(wait).collect();
    let names: Vec<_> = (1..=parts.len())
        .map(|number| {
            if parts.len() == 1 {
                name.to_owned()
            } else {
                format!("{name}-{number}")
            }
        })
        .collect();
    let group = (parts.len() > 1)
        .then(|| json!({"name": name, "templateType": "Parallel", "children": names}));
    let named = names.iter().zip(parts);
    let named = named.map(|(name, part)| joined([json!({"name": name}), part]));
    group.into_iter().chain(named).collect()
}

pub fn workflow(mut spec: Fields, fallback: Fallback) -> Value {
    let mut templates: Vec<_> = spec
        .objects("templates")
        .into_iter()
        .flat_map(|given| template(given, fallback))
        .collect();
    end_schedules(&mut templates, &spec, fallback);
    // A Task that continues on failure would also absorb the abort of a check among its branches.
    let can_abort = templates
        .iter()
        .any(|made| made["templateType"] == "Check" && made["continueOnFailure"] != true);
    for task in templates
        .iter_mut()
        .filter(|made| made["templateType"] == "Task")
    {
        if can_abort && !task["conditionalBranches"].is_null() {
            spec.warn(
                "templates",
                format!(
                    "if the pod of {} is lost, the workflow ends, as it does when a check aborts",
                    task["name"]
                ),
            );
        } else {
            task["continueOnFailure"] = true.into();
        }
    }
    if templates
        .iter()
        .any(|template| template["templateType"] == "Task")
    {
        spec.warn(
            "templates",
            "Tasks get 1h unless they have a deadline, and no API token unless they name a \
             serviceAccountName; list any that cleans up under finally, \
             so that it runs after a halt too",
        );
    }
    json!({"entry": spec.text("entry"), "templates": templates})
}

/// A Schedule step with no deadline of its own runs until one above it comes.
fn end_schedules(templates: &mut [Value], spec: &Fields, fallback: Fallback) {
    for place in 0..templates.len() {
        if templates[place]["templateType"] == "Schedule" {
            let deadline = latest_deadline(templates, &templates[place]);
            templates[place]["deadline"] = deadline
                .unwrap_or_else(|| fallback.duration(spec, "templates"))
                .into();
        }
    }
}

/// The longest of the nearest ones on each way up, since a shorter one stops the step by itself.
/// `None` if a way has none.
fn latest_deadline<'a>(templates: &'a [Value], step: &'a Value) -> Option<String> {
    let mut deadlines = Vec::new();
    let mut reached = vec![step];
    let mut next = 0;
    while let Some(template) = reached.get(next).copied() {
        next += 1;
        if let Some(deadline) = template["deadline"].as_str() {
            deadlines.push(deadline.to_owned());
            continue;
        }
        let is_parent = |other: &&Value| {
            let children = other["children"].as_array().into_iter().flatten();
            let branches = other["conditionalBranches"]
                .as_array()
                .into_iter()
                .flatten();
            let mut names = children.chain(branches.map(|branch| &branch["target"]));
            names.any(|name| *name == template["name"])
        };
        let mut parents = Vec::from_iter(templates.iter().filter(is_parent));
        if parents.is_empty() {
            return None;
        }
        parents.retain(|parent| !reached.contains(parent));
        reached.extend(parents);
    }
    deadlines
        .into_iter()
        .max_by_key(|text| quantity::duration(text).unwrap_or_default())
}

fn template(mut given: Fields, fallback: Fallback) -> Vec<Value> {
    let name = given.text("name").unwrap_or_default();
    let kind = given.text("templateType").unwrap_or_default();
    let deadline = given.text("deadline");
    let aborts = given
        .take("abortWithStatusCheck")
        .is_some_and(|flag| flag == true);
    let mut made = json!({"name": name, "templateType": kind, "deadline": deadline});
    match kind.as_str() {
        "Serial" | "Parallel" => made["children"] = given.texts("children").into(),
        "Suspend" if deadline.is_some() => {
            given.leave_out(
                "suspend",
                "Chaos Mesh has no such field, and waits for the deadline",
            );
        }
        "Suspend" => {}
        "" => {
            given.error("templateType", "it is missing");
            given.discard();
        }
        "Task" | "EphemeralTask" => {
            let settings = given
                .object("ephemeralTask")
                .unwrap_or_else(|| given.required_object("task"));
            made["templateType"] = "Task".into();
            made["task"] = task(settings);
            made["conditionalBranches"] = given
                .objects("conditionalBranches")
                .into_iter()
                .map(branch)
                .collect();
        }
        "StatusCheck" => {
            made["templateType"] = "Check".into();
            made["continueOnFailure"] = (!aborts).then_some(true).into();
            check::fill(given.required_object("statusCheck"), &mut made, fallback);
        }
        "Schedule" => {
            let (ticks, specs) = schedule::step(given.required_object("schedule"), fallback);
            let child = format!("{name}-run");
            made["schedule"] = ticks;
            made["children"] = json!([child]);
            let mut all = vec![compact(made)];
            all.extend(experiment_templates(&child, specs, None));
            return all;
        }
        _ => {
            let inner = given.required_object(&key_of(&kind));
            let specs = experiment::specs(&kind, inner, deadline.as_deref(), fallback);
            if deadline.is_none() && specs.iter().any(experiment::is_one_shot) {
                given.warn(
                    "deadline",
                    "there is none, so Chaos Mesh stays at this step; faultd goes on after the kill",
                );
            }
            return experiment_templates(&name, specs, deadline.as_deref());
        }
    }
    vec![compact(made)]
}

fn branch(mut given: Fields) -> Value {
    let target = given.text("target");
    let Some(source) = given.text("expression") else {
        given.warn(
            "expression",
            "there is none; faultd always takes such a branch, which Chaos Mesh fails to judge",
        );
        return json!({"target": target});
    };
    let as_it_is = Branch {
        target: String::new(),
        expression: source,
    };
    let expression = match as_it_is.check_types() {
        Ok(()) => as_it_is.expression,
        Err(_) => expression::to_cel(&as_it_is.expression),
    };
    json!({"target": target, "expression": expression})
}

fn task(mut given: Fields) -> Value {
    let task = compact(json!({
        "container": given.take("container"),
        "volumes": given.take("volumes"),
        "labels": given.take("labels"),
    }));
    let mut text = task.to_string();
    for (theirs, ours) in LABELS {
        // Only the whole label: chaos-mesh.org/workflow-node is another.
        let is_whole = |rest: &str| {
            !rest.starts_with(|next: char| next.is_alphanumeric() || "-_".contains(next))
        };
        if text.contains(theirs) && text.split(theirs).skip(1).all(is_whole) {
            text = text.replace(theirs, ours);
            given.warn(
                "container",
                format!("it reads the label {theirs}, which is rewritten to {ours}"),
            );
        }
    }
    if text.contains("chaos-mesh.org/") {
        given.error(
            "container",
            "it reads a chaos-mesh.org/ label that faultd's pods do not have",
        );
    }
    serde_json::from_str(&text).unwrap_or(task)
}
