//! The experiments inside a resource of any kind.

use std::collections::BTreeSet;

use faultd_proto::{Invalid, human, invalid, v1};
use serde_json::Value;

use super::check::Check;
use super::experiment::Experiment;
use super::schedule::{self, Schedule};
use super::{now, workflow};

/// The spec of each experiment that a resource could run, with the name of its step.
pub fn specs_in(kind: &str, spec: &Value) -> Result<Vec<(String, Value)>, Invalid> {
    match kind {
        "Experiment" => Ok(vec![(String::new(), spec.clone())]),
        "Workflow" => {
            let templates = workflow::Spec::parse(spec)?.instances;
            let steps = templates
                .iter()
                .filter(|template| template.experiment.is_some());
            Ok(steps
                .map(|step| (format!(", step {}", step.reference), step.experiment_spec()))
                .collect())
        }
        "Schedule" => {
            let (kind, spec) = Schedule::parse(spec, now())?.run_at(now());
            specs_in(kind.name, &spec)
        }
        _ => Err(invalid!(
            "it is not an Experiment, a Workflow or a Schedule"
        )),
    }
}

/// Each experiment that a resource could run, with the name of its step.
pub fn experiments_in(kind: &str, spec: &Value) -> Result<Vec<(String, Experiment)>, Invalid> {
    let specs = specs_in(kind, spec)?.into_iter();
    specs
        .map(|(step, spec)| Ok((step, Experiment::parse(&spec)?)))
        .collect()
}

/// The checks of a resource, of its steps and of its experiments.
pub fn checks_in(kind: &str, spec: &Value) -> Result<Vec<Check>, Invalid> {
    let mut checks = Vec::new();
    for (_, experiment) in experiments_in(kind, spec)? {
        checks.extend(experiment.spec.checks);
    }
    if let Some(workflow) = workflow_in(kind, spec)? {
        checks.extend(workflow.checks);
        checks.extend(workflow.instances.into_iter().filter_map(|step| step.check));
    }
    Ok(checks)
}

/// The namespace of a run, and those whose pods these experiments of it could hit.
pub fn reach<'a>(experiments: impl IntoIterator<Item = &'a Value>, own: &str) -> BTreeSet<String> {
    let lists = experiments
        .into_iter()
        .filter_map(|spec| spec["selector"]["pods"]["namespaces"].as_array());
    let named = lists.flatten().filter_map(Value::as_str);
    named.chain([own]).map(str::to_owned).collect()
}

/// As [`reach`], for a resource. One that cannot be read hits nothing.
pub fn reach_of(kind: &str, spec: &Value, own: &str) -> BTreeSet<String> {
    let specs = specs_in(kind, spec).unwrap_or_default();
    reach(specs.iter().map(|(_, spec)| spec), own)
}

/// Finds every mistake that needs no cluster and no policy.
///
/// It is for a run that has not begun, so that one which an older release started goes on.
pub fn vet(kind: &str, spec: &Value) -> Result<(), Invalid> {
    experiments_in(kind, spec)?;
    refuse_blanks(kind, spec)?;
    if kind == "Schedule" {
        Schedule::parse(spec, now())?.check_ticks(now())?;
    }
    for template in workflow_in(kind, spec)?
        .iter()
        .flat_map(|spec| &spec.instances)
    {
        let mut branches = template.conditional_branches.iter();
        branches
            .try_for_each(workflow::Branch::check_types)
            .map_err(|error| error.at(&format!("template {}", template.reference)))?;
    }
    Ok(())
}

/// The workflow that a resource is, or that it runs.
pub fn workflow_in(kind: &str, spec: &Value) -> Result<Option<workflow::Spec>, Invalid> {
    match kind {
        "Workflow" => workflow::Spec::parse(spec).map(Some),
        "Schedule" => {
            let (kind, spec) = schedule::body(spec);
            workflow_in(kind.name, spec)
        }
        _ => Ok(None),
    }
}

/// Refuses `count: 0`, `names: []` or `container: ""`, each of which would mean all or any.
fn refuse_blanks(kind: &str, spec: &Value) -> Result<(), Invalid> {
    for (step, spec) in specs_in(kind, spec)? {
        let at = |key: &str| format!("{key}{step}");
        human::refuse_blanks::<v1::Fault>(&spec["fault"])
            .map_err(|error| error.at(&at("fault")))?;
        for also in spec["also"].as_array().into_iter().flatten() {
            human::refuse_blanks::<v1::Fault>(&also["fault"])
                .map_err(|error| error.at(&at("also")))?;
            if also["container"] == "" {
                return Err(invalid!("a container is empty; name it").at(&at("also")));
            }
        }
        let pods = &spec["selector"]["pods"];
        let nodes = &spec["selector"]["nodes"];
        let selectors = [pods, nodes]
            .into_iter()
            .filter_map(Value::as_object)
            .flatten();
        let selectors = selectors.map(|(key, value)| (key.as_str(), value));
        for (key, value) in selectors.chain(["container", "peers"].map(|key| (key, &spec[key]))) {
            if *value == "" || value.as_array().is_some_and(Vec::is_empty) {
                return Err(invalid!("it is empty; give a value or leave it out").at(&at(key)));
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_resource_in_the_examples_and_the_docs_is_valid() {
        let files = ["../deploy/examples", "../docs"].map(walkdir::WalkDir::new);
        let mut checked = 0;
        for entry in files.into_iter().flatten().map(Result::unwrap) {
            let text = std::fs::read_to_string(entry.path()).unwrap_or_default();
            let blocks = text
                .split("```yaml\n")
                .map(|block| block.split("```").next().unwrap());
            for block in blocks.filter(|block| block.contains("apiVersion: faultd.io/")) {
                for resource in human::documents(block.as_bytes()).unwrap() {
                    let kind = resource["kind"].as_str().unwrap();
                    assert_eq!(vet(kind, &resource["spec"]), Ok(()), "{entry:?}");
                    checked += 1;
                }
            }
        }
        assert!(checked >= 4, "{checked}");
    }

    #[test]
    fn a_blank_in_any_step_is_refused_before_the_first_runs() {
        let check = |key: &str, value: Value| {
            let mut experiment =
                json!({"selector": {"pods": {}}, "fault": {"network": {"loss": "1%"}}});
            experiment[key] = value;
            let step = json!({
                "name": "cut",
                "templateType": "Experiment",
                "deadline": "1m",
                "experiment": experiment,
            });
            refuse_blanks("Workflow", &json!({"entry": "cut", "templates": [step]}))
        };
        assert_eq!(check("container", json!("app")), Ok(()));
        for (key, value, cause) in [
            (
                "selector",
                json!({"pods": {"names": []}}),
                "names, step cut: it is empty",
            ),
            ("container", json!(""), "container, step cut: it is empty"),
            ("peers", json!([]), "peers, step cut: it is empty"),
            (
                "fault",
                json!({"pidExhaust": {"count": 0}}),
                "count: 0 is out of range",
            ),
        ] {
            let error = check(key, value).unwrap_err();
            assert!(error.0.contains(cause), "{error}");
        }
    }
}
