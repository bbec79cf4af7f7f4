//! `lint`: what the API server or the operator would refuse, found without either.

mod builtin;
mod schema;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use faultd_proto::output::Format;
use faultd_proto::text::{printable, quoted};
use faultd_proto::{Invalid, invalid};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Serialize;
use serde_json::{Value, json};

use super::{files, show};
use crate::api::once::copy_refusal;
use crate::api::{RUN, check_label, clipped, contents, control};
use crate::cluster::{CONTROL, EXPERIMENT, Kind, NAMESPACE_CONTROL, PREVIEW, SCHEDULE, WORKFLOW};
use crate::crd::{MAX_NAME, MAX_SCHEDULE_NAME};
use crate::guardrails::Windows;
use crate::tenancy::Tenancy;

pub const RUNS: [Kind; 3] = [EXPERIMENT, WORKFLOW, SCHEDULE];

#[derive(Serialize)]
struct Mistake {
    file: String,
    resource: String,
    message: String,
}

pub fn run(
    paths: &[PathBuf],
    values: Option<&Path>,
    namespace: Option<&str>,
    format: Format,
) -> anyhow::Result<bool> {
    let tenancy = values.map(read_policy).transpose()?;
    let mut mistakes = Vec::new();
    let mut count = 0;
    for path in files::expand(paths)? {
        let mut report = |resource: &str, message: String| {
            mistakes.push(Mistake {
                file: path.display().to_string(),
                resource: resource.to_owned(),
                message,
            });
        };
        let resources = files::as_kubectl_reads(&path).unwrap_or_else(|error| {
            report("", error.root_cause().to_string());
            Vec::new()
        });
        for resource in resources.iter().filter(|found| files::is_faultds(found)) {
            count += 1;
            let mut found = mistakes_in(resource);
            if let Some(tenancy) = tenancy.as_ref().filter(|_| found.is_empty()) {
                found.extend(check_policy(resource, tenancy, namespace).err());
            }
            let kind = resource["kind"].as_str().unwrap_or_default();
            let title = format!("{kind} {}", files::name_of(resource));
            for mistake in found {
                report(title.trim(), mistake.0);
            }
        }
    }
    ensure!(count > 0 || !mistakes.is_empty(), files::NONE_FOUND);
    let result = json!({"resources": count, "mistakes": mistakes});
    show(format, &result, || describe(count, &mistakes))?;
    Ok(mistakes.is_empty())
}

fn describe(count: usize, mistakes: &[Mistake]) -> String {
    let mut lines = Vec::new();
    for mistake in mistakes {
        let parts = [&mistake.file, &mistake.resource, &mistake.message];
        let parts: Vec<_> = parts
            .map(|part| printable(part))
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect();
        lines.push(parts.join(": "));
    }
    lines.push(format!("resources: {count}, mistakes: {}", mistakes.len()));
    lines.join("\n")
}

fn read_policy(file: &Path) -> anyhow::Result<Tenancy> {
    let values = files::as_kubectl_reads(file)?.pop().unwrap_or_default();
    let windows = Some(&values["operator"]["freezeWindows"]).filter(|given| !given.is_null());
    let windows = windows.map(|given| Windows::parse(&given.to_string()));
    let tenancy = windows.transpose().and_then(|_| Tenancy::of_chart(&values));
    tenancy.with_context(|| file.display().to_string())
}

pub fn kind_of(resource: &Value) -> Result<Kind, Invalid> {
    let mut kinds = RUNS
        .into_iter()
        .chain([CONTROL, NAMESPACE_CONTROL, PREVIEW]);
    let name = resource["kind"].as_str().unwrap_or_default();
    let Some(kind) = kinds.find(|kind| kind.name == name) else {
        return Err(invalid!(
            "kind: {} is not faultd's; give Experiment, Workflow or Schedule",
            quoted(name)
        ));
    };
    if resource["apiVersion"] != kind.api_version() {
        return Err(invalid!("apiVersion: give {}", kind.api_version()));
    }
    Ok(kind)
}

/// All that can be found without a policy.
pub fn mistakes_in(resource: &Value) -> Vec<Invalid> {
    let kind = match kind_of(resource) {
        Ok(kind) => kind,
        Err(mistake) => return vec![mistake],
    };
    let mut mistakes = Vec::from_iter(check_metadata(kind, &resource["metadata"]).err());
    if kind != SCHEDULE {
        let marks = [
            &resource["metadata"]["annotations"][RUN],
            &resource["status"]["uid"],
        ];
        mistakes.extend(marks.into_iter().find_map(Value::as_str).map(copy_refusal));
    }
    let spec = &resource["spec"];
    let is_run = RUNS.contains(&kind) && spec.is_object();
    // The operator's own words say more than the schema's, which would mostly repeat them.
    match is_run.then(|| contents::vet(kind.name, spec)) {
        Some(Err(mistake)) => mistakes.push(mistake),
        _ => mistakes.extend(schema::mistakes_in(kind, resource)),
    }
    let workflow = contents::workflow_in(kind.name, spec).ok().flatten();
    for template in workflow.iter().flat_map(|workflow| &workflow.instances) {
        let place = format!("template {}", template.reference);
        let found = template.task.iter().flat_map(builtin::mistakes_in_task);
        mistakes.extend(found.map(|mistake| mistake.at(&place)));
    }
    mistakes
}

pub fn check_metadata(kind: Kind, metadata: &Value) -> Result<(), Invalid> {
    /// The API server adds this many characters to a generateName.
    const SUFFIX: &str = "xxxxx";

    let name = match (metadata["name"].as_str(), metadata["generateName"].as_str()) {
        (Some(name), _) => name.to_owned(),
        (None, Some(start)) => clipped(start, MAX_NAME - SUFFIX.len()) + SUFFIX,
        (None, None) => return Err(invalid!("metadata: give a name")),
    };
    builtin::check::<ObjectMeta>("metadata", metadata)?;
    builtin::check_keys("metadata.annotations", &metadata["annotations"])?;
    if let Some(namespace) = metadata["namespace"].as_str() {
        check_label("metadata.namespace", namespace)?;
    }
    name.split('.')
        .try_for_each(|part| check_label("metadata.name", part))?;
    let (most, only) = match kind {
        SCHEDULE => (MAX_SCHEDULE_NAME, None),
        CONTROL => (MAX_NAME, Some(control::NAME)),
        NAMESPACE_CONTROL => (MAX_NAME, Some(control::NAMESPACE_NAME)),
        _ => (MAX_NAME, None),
    };
    if name.len() > most {
        return Err(invalid!("metadata.name may have {most} characters"));
    }
    match only {
        Some(only) if only != name => Err(invalid!("metadata.name must be {only}")),
        _ => builtin::check_labels("metadata.labels", &metadata["labels"]),
    }
}

fn check_policy(
    resource: &Value,
    tenancy: &Tenancy,
    namespace: Option<&str>,
) -> Result<(), Invalid> {
    let kind = kind_of(resource)?;
    if !RUNS.contains(&kind) {
        return Ok(());
    }
    let namespace = resource["metadata"]["namespace"].as_str().or(namespace);
    let namespace = namespace.ok_or_else(|| {
        invalid!("the policy depends on its namespace; give one, there or with -n")
    })?;
    tenancy.permit_manifest(kind.name, &resource["spec"], namespace)
}
