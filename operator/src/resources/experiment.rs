//! Experiment: one fault on the pods or nodes that a selector picks.

use std::collections::BTreeMap;
use std::time::Duration;

use faultd_proto::{Invalid, invalid, v1};
use jiff::Timestamp;
use serde_json::Value;

use super::check::Check;
use super::selector::{Pods, Selector};
use super::{Progress, Span, parse};
pub use crate::api::experiment::{MAX_VICTIMS, Mode, PodDelete, PodFailure, VictimState};
use crate::api::{experiment as current, spec, status};

spec! {
    pub struct Spec {
        pub selector: Selector,
        pub mode: Mode,
        pub count: Option<usize>,
        pub percent: Option<usize>,
        pub max_victims: Option<usize>,
        pub include_new_pods: bool,
        pub container: String,
        pub follow: bool,
        pub fault: Value,
        pub peers: Option<Vec<Peer>>,
        pub duration: Option<Span>,
        #[schemars(with = "String")]
        pub start_by: Option<Timestamp>,
        pub checks: Vec<Check>,
        pub exclusion_group: Option<String>,
    }

    pub struct Peer {
        pub pods: Option<Pods>,
        pub count: Option<usize>,
        pub percent: Option<usize>,
        pub service: Option<String>,
        pub host: Option<String>,
    }
}

#[derive(Debug, Clone)]
#[allow(
    clippy::large_enum_variant,
    reason = "there is one for each experiment"
)]
pub enum Action {
    Agent(v1::Fault),
    /// With the pod's own grace period, unless one is given.
    PodDelete(Option<Duration>),
    PodFailure,
}

impl Action {
    fn of(action: current::Action) -> Result<Self, Invalid> {
        match action {
            current::Action::Agent(fault) => Ok(Self::Agent(fault)),
            current::Action::PodDelete(grace) => Ok(Self::PodDelete(grace)),
            current::Action::PodFailure => Ok(Self::PodFailure),
            later => Err(invalid!("{} is newer than these types", later.name())),
        }
    }

    fn current(&self) -> current::Action {
        match self {
            Self::Agent(fault) => current::Action::Agent(fault.clone()),
            Self::PodDelete(grace) => current::Action::PodDelete(*grace),
            Self::PodFailure => current::Action::PodFailure,
        }
    }

    pub fn name(&self) -> &'static str {
        self.current().name()
    }

    /// What an agent is asked for; `None` where no agent is involved.
    pub fn on_agent(&self, peers: &[String]) -> Option<v1::Fault> {
        self.current().on_agent(peers)
    }

    pub fn is_one_shot(&self) -> bool {
        self.current().is_one_shot()
    }

    pub fn needs_container(&self) -> bool {
        self.current().needs_container()
    }

    /// How long a kill may take.
    pub fn grace(&self) -> Duration {
        self.current().grace()
    }
}

/// A spec that has been read and checked.
#[derive(Debug, Clone)]
pub struct Experiment {
    pub spec: Spec,
    pub action: Action,
}

status! {
    pub struct Status {
        #[serde(flatten)]
        pub progress: Progress,
        pub fault: String,
        pub deadline: Option<Timestamp>,
        pub zones: Vec<String>,
        pub peers: Vec<String>,
        pub victim_count: usize,
        pub outcomes: BTreeMap<String, usize>,
        pub victims: Vec<Victim>,
    }

    pub struct Victim {
        pub uid: String,
        pub name: String,
        pub node: String,
        pub container: String,
        pub joined: Option<Timestamp>,
        pub state: VictimState,
        pub outcome: String,
        pub acted: bool,
        pub may_have_acted: bool,
        pub no_packets: bool,
        pub evidence: String,
    }
}

impl Experiment {
    pub fn parse(spec: &Value) -> Result<Self, Invalid> {
        Ok(Self {
            spec: parse(spec)?,
            action: Action::of(current::Experiment::parse(spec)?.action)?,
        })
    }

    pub fn duration(&self) -> Duration {
        self.spec.duration.map_or(Duration::ZERO, |span| span.0)
    }
}
