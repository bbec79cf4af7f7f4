//! The custom resources, as release 0.1.0 had them.
//!
//! Programs build these types field by field, so they cannot grow. A spec that uses a later field
//! is refused here, and a status is read without its later fields. The rules are the operator's
//! own: each type hands its work to its successor in `api`.

pub mod check;
pub mod control;
pub mod experiment;
pub mod schedule;
pub mod workflow;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::api;
pub use crate::api::{
    Condition, Ending, GATE, PARENT_LABEL, Phase, Resource, STEP_LABEL, STOP, Span, TEMPLATE_LABEL,
    WORKFLOW_LABEL, after, check_label, clipped, now, parse, set_condition, starting_by,
};

pub mod selector {
    //! Which pods or nodes.

    use std::collections::{BTreeMap, BTreeSet};

    use faultd_proto::Invalid;

    pub use crate::api::selector::{Expression, Nodes, Operator};
    use crate::api::{selector as current, spec};

    spec! {
        #[schemars(extend("minProperties" = 1, "maxProperties" = 1))]
        pub struct Selector {
            pub pods: Option<Pods>,
            pub nodes: Option<Nodes>,
        }

        pub struct Pods {
            pub namespaces: Option<Vec<String>>,
            pub labels: BTreeMap<String, String>,
            pub expressions: Vec<Expression>,
            pub names: Option<Vec<String>>,
            pub nodes: Option<Vec<String>>,
            pub node_labels: BTreeMap<String, String>,
            pub zones: Option<Vec<String>>,
        }
    }

    impl Selector {
        pub fn validate(&self) -> Result<(), Invalid> {
            let current = current::Selector {
                pods: self.pods.as_ref().map(Pods::current),
                nodes: self.nodes.clone(),
                cloud: None,
            };
            current.validate()
        }
    }

    impl Pods {
        /// With the fields that have rules.
        fn current(&self) -> current::Pods {
            current::Pods {
                namespaces: self.namespaces.clone(),
                expressions: self.expressions.clone(),
                ..Default::default()
            }
        }

        pub fn validate(&self) -> Result<(), Invalid> {
            self.current().validate()
        }

        pub fn namespaces<'a>(&'a self, own: &'a str) -> BTreeSet<&'a str> {
            current::namespaces(self.namespaces.as_deref(), own)
        }
    }
}

pub mod contents {
    //! The experiments inside a resource of any kind.

    use faultd_proto::Invalid;
    use serde_json::Value;

    use super::experiment::Experiment;

    /// Each experiment that a resource could run, with the name of its step.
    pub fn experiments_in(kind: &str, spec: &Value) -> Result<Vec<(String, Experiment)>, Invalid> {
        let specs = crate::api::contents::specs_in(kind, spec)?.into_iter();
        specs
            .map(|(step, spec)| Ok((step, Experiment::parse(&spec)?)))
            .collect()
    }
}

/// The same value as its type in another release. Both have one JSON form.
fn recast<To: DeserializeOwned + Default>(from: &impl Serialize) -> To {
    serde_json::to_value(from)
        .and_then(serde_json::from_value)
        .unwrap_or_default()
}

/// What an Experiment's and a Workflow's status have in common.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Progress {
    pub phase: Phase,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_time: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_time: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<check::Reading>,
    pub conditions: Vec<Condition>,
}

impl Progress {
    pub fn holds(&self, name: &str) -> bool {
        recast::<api::Progress>(self).holds(name)
    }

    pub fn enter(&mut self, phase: Phase, message: &str, now: Timestamp) {
        let mut progress: api::Progress = recast(self);
        progress.enter(phase, message, now);
        *self = recast(&progress);
    }

    pub fn finish(&mut self, ending: Ending, now: Timestamp) {
        self.enter(ending.phase, &ending.message, now);
        self.ending.get_or_insert(ending);
    }
}
