//! The custom resources: what people write, and what the operator records. Statuses are stored, so
//! their fields are only ever added.
//!
//! These types grow. The library exports them as they were released, from [`crate::resources`].

mod action;
mod also;
pub mod census;
pub mod check;
pub mod contents;
pub mod control;
pub mod experiment;
pub mod once;
pub mod outage;
pub mod peer;
pub mod placeholder;
pub mod preview;
mod progress;
pub mod reading;
pub mod request;
pub mod schedule;
pub(crate) mod schema;
pub mod selector;
pub(crate) mod service;
pub mod verdict;
pub mod workflow;

use std::time::Duration;

use faultd_proto::{Invalid, invalid, quantity};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

pub use self::progress::{Condition, Ending, Phase, Progress, set_condition};
use crate::cluster::Meta;

/// While this annotation is on a run, it does not start. Its parent removes it, once it has
/// recorded the run's UID.
pub const GATE: &str = "faultd.io/gate";

/// Ends a run early and keeps its record. The value says why.
pub const STOP: &str = "faultd.io/stop";

/// The user for whom the plugin last stopped, halted, resumed or ran the resource.
pub const BY: &str = "faultd.io/by";

/// Keeps a pod, a namespace or a node from being drawn, unless its value is "false".
pub const OPT_OUT: &str = "faultd.io/opt-out";

/// On a run that the operator has taken up: its UID. A copy keeps this, and gets another UID.
pub const RUN: &str = "faultd.io/run";

/// On a Schedule: `UID/N` asks for one run now, if N is above `status.requests`. The UID is the
/// Schedule's own, so that a copy of it asks for nothing.
pub const RUN_NOW: &str = "faultd.io/run-now";

/// The name of the Schedule that a run belongs to: a label on the Schedule's own runs, and an
/// annotation on the Experiments of its Workflows.
pub const SCHEDULE_NAME: &str = "faultd.io/schedule";

/// On a child: the UID of the workflow or schedule that made it.
pub const PARENT_LABEL: &str = "faultd.io/parent";

/// On a workflow's child: the names of its workflow, of itself and of its template.
pub const WORKFLOW_LABEL: &str = "faultd.io/workflow";
pub const STEP_LABEL: &str = "faultd.io/step";
pub const TEMPLATE_LABEL: &str = "faultd.io/template";

/// On an agent's record: the Experiment for which the operator injected it.
pub const EXPERIMENT_LABEL: &str = "faultd.io/experiment";

/// Declares the structs that people write. An unknown field is an error. The CRDs are derived from
/// them, so their doc comments are what `kubectl explain` shows.
macro_rules! spec {
    ($($(#[$outer:meta])* pub struct $name:ident $fields:tt)*) => {
        $(
            #[derive(Debug, Clone, Default, serde::Deserialize, schemars::JsonSchema)]
            #[serde(default, deny_unknown_fields, rename_all = "camelCase")]
            $(#[$outer])*
            pub struct $name $fields
        )*
    };
}
pub(crate) use spec;

/// Declares the structs that the operator stores. A field that has its default is left out.
macro_rules! status {
    ($(
        $(#[$outer:meta])*
        pub struct $name:ident { $($(#[$inner:meta])* pub $field:ident: $type:ty,)* }
    )*) => {
        $(
            #[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
            #[serde(default, rename_all = "camelCase")]
            $(#[$outer])*
            pub struct $name {
                $(
                    $(#[$inner])*
                    #[serde(skip_serializing_if = "crate::api::is_default")]
                    pub $field: $type,
                )*
            }
        )*
    };
}
pub(crate) use status;

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The spec stays JSON here, so that one that cannot be read can still be reported on.
#[derive(Debug, Clone, Deserialize)]
pub struct Resource<Status> {
    pub(crate) metadata: Meta,
    #[serde(default)]
    pub spec: Value,
    #[serde(default)]
    pub status: Status,
}

pub fn parse<Spec: DeserializeOwned>(spec: &Value) -> Result<Spec, Invalid> {
    Spec::deserialize(spec).map_err(|error| invalid!("{error}"))
}

/// A duration as people write it: `90s`, `1m30s`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span(pub Duration);

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&format!(
            "{}s {}ns",
            self.0.as_secs(),
            self.0.subsec_nanos()
        ))
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match Value::deserialize(deserializer)? {
            Value::String(text) => text,
            other => other.to_string(),
        };
        quantity::duration(&text)
            .map(Self)
            .map_err(serde::de::Error::custom)
    }
}

pub fn after(time: Timestamp, span: Duration) -> Timestamp {
    time.checked_add(span).unwrap_or(Timestamp::MAX)
}

/// A run's spec, which cannot start after `limit` or its own `startBy`.
pub fn starting_by(mut spec: Value, limit: Timestamp) -> Value {
    if let Some(fields) = spec.as_object_mut() {
        let own = fields
            .get("startBy")
            .and_then(|text| text.as_str()?.parse().ok());
        fields.insert(
            "startBy".into(),
            own.unwrap_or(limit).min(limit).to_string().into(),
        );
    }
    spec
}

/// To the millisecond, which keeps statuses short.
pub fn now() -> Timestamp {
    Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default()
}

/// The start of `text`, within `bytes`.
pub fn clipped(text: &str, bytes: usize) -> String {
    text[..text.floor_char_boundary(bytes)].to_owned()
}

/// Whether `name` is a DNS label, as a namespace, a Service or a group must be.
pub fn check_label(what: &str, name: &str) -> Result<(), Invalid> {
    let is_label = name.len() <= 63
        && !name.is_empty()
        && !name.starts_with('-')
        && !name.ends_with('-')
        && name
            .chars()
            .all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'));
    if is_label {
        Ok(())
    } else {
        Err(invalid!(
            "{what} {} is not a name of up to 63 lower-case letters, digits and dashes",
            faultd_proto::text::quoted(name)
        ))
    }
}
