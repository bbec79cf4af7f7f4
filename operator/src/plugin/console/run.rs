//! An Experiment or a Workflow, as the pages read it.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::faults;
use crate::api::experiment::{self, Victim, VictimState};
use crate::api::workflow::{self, Step};
use crate::api::{PARENT_LABEL, Progress, Resource, SCHEDULE_NAME, STOP, WORKFLOW_LABEL, parse};
use crate::cluster::{Cluster, EXPERIMENT, Kind, Meta, WORKFLOW};

pub struct Run {
    pub kind: Kind,
    pub meta: Meta,
    pub spec: Value,
    /// The names of the faults that it could run.
    pub faults: BTreeSet<String>,
    pub record: Record,
}

#[allow(clippy::large_enum_variant, reason = "most runs are Experiments")]
pub enum Record {
    Experiment(experiment::Status),
    Workflow(workflow::Status),
}

/// The status, or else as much as can be said of one that a later release wrote.
fn read_status<Status: DeserializeOwned>(status: &Value) -> Result<Status, Box<Progress>> {
    parse(status).map_err(|error| {
        let mut progress: Progress = parse(status).unwrap_or_default();
        if !status.is_null() {
            progress.message = format!("its status cannot be read ({error}); upgrade the plugin");
        }
        Box::new(progress)
    })
}

impl Run {
    pub fn new(kind: Kind, resource: Resource<Value>) -> Self {
        let status = &resource.status;
        let record = if kind == WORKFLOW {
            Record::Workflow(
                read_status(status).unwrap_or_else(|progress| workflow::Status {
                    progress: *progress,
                    ..workflow::Status::default()
                }),
            )
        } else {
            Record::Experiment(
                read_status(status).unwrap_or_else(|progress| experiment::Status {
                    progress: *progress,
                    ..experiment::Status::default()
                }),
            )
        };
        Self {
            kind,
            faults: faults::named_in(&resource.spec),
            meta: resource.metadata,
            spec: resource.spec,
            record,
        }
    }

    /// A workflow's Experiments, straight from the API server.
    pub async fn fetch_children(&self, cluster: &Cluster) -> anyhow::Result<Vec<Arc<Self>>> {
        if self.kind != WORKFLOW {
            return Ok(Vec::new());
        }
        let selector = format!("{PARENT_LABEL}={}", self.meta.uid);
        let found = cluster.list(EXPERIMENT, &self.meta.namespace, &selector);
        let read = |child| Arc::new(Self::new(EXPERIMENT, child));
        Ok(found.await?.into_iter().map(read).collect())
    }

    pub fn progress(&self) -> &Progress {
        match &self.record {
            Record::Experiment(status) => &status.progress,
            Record::Workflow(status) => &status.progress,
        }
    }

    pub fn experiment(&self) -> Option<&experiment::Status> {
        match &self.record {
            Record::Experiment(status) => Some(status),
            Record::Workflow(_) => None,
        }
    }

    pub fn steps(&self) -> &[Step] {
        match &self.record {
            Record::Experiment(_) => &[],
            Record::Workflow(status) => &status.steps,
        }
    }

    pub fn victims(&self) -> &[Victim] {
        self.experiment().map_or(&[], |status| &status.victims)
    }

    /// Those that have the fault on, or may have.
    pub fn victims_now(&self) -> impl Iterator<Item = &Victim> {
        self.victims().iter().filter(|victim| match victim.state {
            VictimState::Chosen => victim.acted || victim.may_have_acted,
            VictimState::Active => true,
            VictimState::Ended => false,
        })
    }

    pub fn victim_count(&self) -> usize {
        let of_steps = self.steps().iter().map(|step| step.result.victim_count);
        self.experiment()
            .map_or(of_steps.sum(), |status| status.victim_count)
    }

    pub fn is_open(&self) -> bool {
        !self.progress().phase.is_final()
    }

    pub fn is_asked_to_stop(&self) -> bool {
        self.meta.annotations.contains_key(STOP)
    }

    pub fn began(&self) -> Timestamp {
        let start = self.progress().start_time;
        start.unwrap_or(self.meta.creation_timestamp)
    }

    /// The name of the workflow whose step it is.
    pub fn workflow(&self) -> Option<&String> {
        let labels = &self.meta.labels;
        labels.get(PARENT_LABEL).and(labels.get(WORKFLOW_LABEL))
    }

    pub fn schedule(&self) -> Option<&String> {
        self.meta.labels.get(SCHEDULE_NAME)
    }
}

/// The Experiment that this step started, if it is still there.
pub fn child_of<'a>(step: &Step, children: &'a [Arc<Run>]) -> Option<&'a Run> {
    let found = children.iter().find(|run| run.meta.uid == step.child_uid);
    found.map(Arc::as_ref)
}
