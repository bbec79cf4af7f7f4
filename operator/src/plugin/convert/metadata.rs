//! What a foreign resource's metadata passes on to the resources that it becomes.

use serde_json::{Map, Value, json};

use super::fields::{Fields, compact};
use super::{CHAOS_MESH, Made};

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

const STOPPED: [&str; 2] = [
    "experiment.chaos-mesh.org/pause",
    "workflow.chaos-mesh.org/abort",
];

/// Each leaves room in a label for what is added to it: a number, or a tick's time.
const LONGEST_NAME: usize = 61;
const LONGEST_SCHEDULE_NAME: usize = 52;

pub struct Metadata<'a> {
    fields: Fields<'a>,
    annotations: Map<String, Value>,
    pub is_paused: bool,
}

impl<'a> Metadata<'a> {
    /// `None` for a resource that is skipped.
    pub fn read(mut fields: Fields<'a>) -> Option<Self> {
        let owners = fields.take("ownerReferences").unwrap_or_default();
        let mut listed = owners.as_array().into_iter().flatten();
        if listed.any(|owner| owner["apiVersion"] == CHAOS_MESH) {
            fields.warn(
                "ownerReferences",
                "it is one run of a schedule or workflow, so it is skipped; convert its owner",
            );
            fields.discard();
            return None;
        }
        if !owners.is_null() {
            fields.warn("ownerReferences", "they are left out");
        }
        for key in BOOKKEEPING {
            fields.take(key);
        }
        let mut annotations = fields
            .take("annotations")
            .and_then(|found| found.as_object().cloned())
            .unwrap_or_default();
        annotations.shift_remove("kubectl.kubernetes.io/last-applied-configuration");
        let marks = STOPPED.map(|key| annotations.shift_remove(key));
        Some(Self {
            fields,
            annotations,
            is_paused: marks.iter().flatten().any(|value| value == "true"),
        })
    }

    pub fn put_on(mut self, made: Vec<Made>, is_schedule: bool) -> Vec<Value> {
        let fields = &mut self.fields;
        if self.is_paused && !is_schedule {
            fields.error(
                "annotations",
                "it is paused or aborted, and the result would run as soon as it is applied",
            );
        }
        let name = fields.text("name");
        let generated = fields.text("generateName");
        let namespace = fields.text("namespace");
        let labels = fields.take("labels");
        let longest = if is_schedule {
            LONGEST_SCHEDULE_NAME
        } else {
            LONGEST_NAME
        };
        if name
            .as_ref()
            .map_or(generated.is_none(), |name| name.len() > longest)
        {
            fields.error("name", format!("it must have 1 to {longest} characters"));
        }
        let is_one = made.len() == 1;
        let resource = |(number, made): (usize, Made)| {
            let name = match &name {
                Some(name) if !is_one => Some(format!("{name}-{number}")),
                name => name.clone(),
            };
            let metadata = json!({
                "name": name,
                "generateName": generated,
                "namespace": made.namespace.or(namespace.clone()),
                "labels": labels,
                "annotations": Some(&self.annotations).filter(|left| !left.is_empty()),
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
}
