//! `convert`: Chaos Mesh's and ChaosBlade's resources as faultd's.

mod blade;
mod fields;
mod mesh;
mod mesh_cron;
mod mesh_jvm;
mod mesh_network;
mod mesh_selector;
mod mesh_workflow;

use std::path::PathBuf;
use std::time::Duration;

use faultd_proto::output::{self, Format};
use faultd_proto::text::printable;
use faultd_proto::time;
use serde_json::{Value, json};

use self::fields::{Fields, Findings, compact};
use super::files;
use crate::api::contents::vet;

/// What the API server and kubectl put in an object's metadata.
const BOOKKEEPING: [&str; 9] = [
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "managedFields",
    "finalizers",
    "selfLink",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
];

const PAUSE: &str = "experiment.chaos-mesh.org/pause";

#[derive(Debug, Default)]
pub struct Converted {
    /// None, if there is any error.
    pub resources: Vec<Value>,
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
}

/// One of the resources that a foreign one becomes.
struct Made {
    kind: &'static str,
    spec: Value,
    /// For a foreign resource that has no namespace of its own.
    namespace: Option<String>,
}

/// The duration of a lasting fault that has none.
#[derive(Clone, Copy)]
struct Fallback(Duration);

impl Fallback {
    fn duration(self, fields: &Fields, key: &str) -> String {
        let shown = time::show(self.0);
        fields.warn(
            key,
            format!(
                "there is none, and every fault of faultd's ends; \
                 it lasts {shown} or until it is deleted (see --default-duration)"
            ),
        );
        shown
    }
}

pub fn convert(resource: Value, default_duration: Duration) -> Converted {
    let findings = Findings::default();
    let resources = translate(
        Fields::root(resource, &findings),
        Fallback(default_duration),
    );
    let mut errors = findings.errors.into_inner();
    let warnings = findings.warnings.into_inner();
    if errors.is_empty() {
        let checked = resources
            .iter()
            .filter_map(|made| vet(made["kind"].as_str()?, &made["spec"]).err());
        errors.extend(
            checked.map(|mistake| format!("spec: faultd would refuse the result: {mistake}")),
        );
    }
    Converted {
        resources: if errors.is_empty() {
            resources
        } else {
            Vec::new()
        },
        errors,
        warnings,
    }
}

fn translate(mut root: Fields, fallback: Fallback) -> Vec<Value> {
    let version = root.text("apiVersion").unwrap_or_default();
    let kind = root.text("kind").unwrap_or_default();
    if !["chaos-mesh.org/v1alpha1", "chaosblade.io/v1alpha1"].contains(&version.as_str()) {
        root.warn(
            "apiVersion",
            "it is neither Chaos Mesh's nor ChaosBlade's, so it is skipped",
        );
        root.discard();
        return Vec::new();
    }
    let mut meta = root.required_object("metadata");
    let owners = meta.take("ownerReferences").unwrap_or_default();
    if owners
        .as_array()
        .into_iter()
        .flatten()
        .any(|owner| owner["apiVersion"] == "chaos-mesh.org/v1alpha1")
    {
        meta.warn(
            "ownerReferences",
            "it is one run of a schedule or workflow, so it is skipped; convert its owner",
        );
        meta.discard();
        root.discard();
        return Vec::new();
    }
    if !owners.is_null() {
        meta.warn("ownerReferences", "they are left out");
    }
    for key in BOOKKEEPING {
        meta.take(key);
    }
    let mut annotations = meta
        .take("annotations")
        .and_then(|found| found.as_object().cloned())
        .unwrap_or_default();
    annotations.shift_remove("kubectl.kubernetes.io/last-applied-configuration");
    let is_paused = annotations
        .shift_remove(PAUSE)
        .is_some_and(|value| value == "true")
        || annotations
            .shift_remove("workflow.chaos-mesh.org/abort")
            .is_some_and(|value| value == "true");
    if is_paused && kind != "Schedule" {
        meta.error(
            "annotations",
            "it is paused or aborted, and the result would run as soon as it is applied",
        );
    }
    if root.take("status").is_some() && kind != "Schedule" {
        root.warn(
            "status",
            "it has run before; applying the result runs it again",
        );
    }

    let spec = root.required_object("spec");
    let one = |kind, spec| {
        vec![Made {
            kind,
            spec,
            namespace: None,
        }]
    };
    let made = match kind.as_str() {
        "ChaosBlade" => blade::experiments(spec, fallback),
        "Workflow" => one("Workflow", mesh_workflow::workflow(spec, fallback)),
        "Schedule" => one(
            "Schedule",
            mesh_workflow::schedule(spec, is_paused, fallback),
        ),
        _ => mesh::experiments(&kind, spec, None, fallback)
            .into_iter()
            .flat_map(|spec| one("Experiment", spec))
            .collect(),
    };
    let [name, generated, namespace] =
        ["name", "generateName", "namespace"].map(|key| meta.text(key));
    let labels = meta.take("labels");
    let several = made.len() > 1;
    let longest = if kind == "Schedule" { 52 } else { 61 };
    if name.as_ref().is_some_and(|name| name.len() > longest)
        || name.is_none() && generated.is_none()
    {
        meta.error("name", format!("it must have 1 to {longest} characters"));
    }
    let resource = |(number, made): (usize, Made)| {
        let name = name.as_ref().map(|name| {
            if several {
                format!("{name}-{number}")
            } else {
                name.clone()
            }
        });
        let annotations = Some(&annotations).filter(|left| !left.is_empty());
        let metadata = json!({
            "name": name,
            "generateName": generated,
            "namespace": made.namespace.or(namespace.clone()),
            "labels": labels,
            "annotations": annotations,
        });
        json!({
            "apiVersion": "faultd.io/v1alpha1",
            "kind": made.kind,
            "metadata": compact(metadata),
            "spec": made.spec,
        })
    };
    (1..).zip(made).map(resource).collect()
}

/// Prints what converts, and says why of the rest. Returns whether everything did.
pub fn run(paths: &[PathBuf], default_duration: Duration, format: Format) -> anyhow::Result<bool> {
    let mut all = Vec::new();
    let mut is_whole = true;
    for file in files::expand(paths)? {
        let resources = files::resources(&file).unwrap_or_else(|error| {
            eprintln!("error: {}", printable(&format!("{error:#}")));
            is_whole = false;
            Vec::new()
        });
        for resource in resources {
            let [kind, name] = [&resource["kind"], &resource["metadata"]["name"]]
                .map(|value| value.as_str().unwrap_or("?").to_owned());
            let Converted {
                resources,
                errors,
                warnings,
            } = convert(resource, default_duration);
            let (level, lines) = if errors.is_empty() {
                ("warning", &warnings)
            } else {
                ("error", &errors)
            };
            lines.iter().for_each(|line| {
                eprintln!(
                    "{level}: {}",
                    printable(&format!("{}: {kind} {name}: {line}", file.display()))
                )
            });
            is_whole &= errors.is_empty();
            all.extend(resources);
        }
    }
    anyhow::ensure!(
        !is_whole || !all.is_empty(),
        "there is no Chaos Mesh or ChaosBlade resource in that"
    );
    match format {
        Format::Json => format.show(
            &json!({"apiVersion": "v1", "kind": "List", "items": all}),
            String::new,
        )?,
        _ => all
            .iter()
            .try_for_each(|resource| output::print(&output::yaml(resource)?))?,
    }
    Ok(is_whole)
}
