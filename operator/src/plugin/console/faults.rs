//! Every fault that an Experiment can have. The agent's come from the proto, and the operator's
//! from their types, so a new one needs no line here.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use faultd_proto::catalogue::{self, FaultKind};
use faultd_proto::human::file_key;
use faultd_proto::schema::comment;
use serde_json::{Value, json};

use super::compose::shape::{self, Field};
use crate::api::experiment::POD_DELETE;
use crate::api::outage::NODE_FAULTS;
use crate::api::schema;

/// What a fault's selector picks.
#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Reach {
    Pods,
    Nodes,
    Cloud,
}

pub struct Fault {
    /// As in a resource: `diskFill`.
    pub key: String,
    /// As in a report: `disk-fill`.
    pub name: String,
    pub summary: String,
    pub reach: Reach,
    /// Whether nodes can stand in for its own targets. A cloud's instance is found by its node.
    pub may_hit_nodes: bool,
    pub acts_once: bool,
    pub takes_peers: bool,
    pub fields: Vec<Field>,
}

pub static ALL: LazyLock<Vec<Fault>> = LazyLock::new(|| {
    let operators = schema::operator_faults(&mut schema::generator()).into_iter();
    let operators = operators.map(|(keys, settings)| of_the_operator(keys, settings.as_value()));
    let agents = catalogue::kinds().iter().map(of_the_agent);
    agents.chain(operators).collect()
});

fn of_the_agent(kind: &FaultKind) -> Fault {
    let mut blank = kind.blank();
    Fault {
        key: file_key(&kind.field),
        name: kind.name.clone(),
        summary: comment(&kind.field),
        reach: if blank.runs_on_pods() {
            Reach::Pods
        } else {
            Reach::Nodes
        },
        may_hit_nodes: blank.runs_on_nodes(),
        acts_once: kind.one_shot,
        takes_peers: blank.matchers_mut().is_some(),
        fields: shape::of_message(&kind.message),
    }
}

fn of_the_operator([key, name]: [&str; 2], settings: &Value) -> Fault {
    let mut cloud_faults = faultd_cloud::Action::ALL.iter();
    let in_a_cloud = cloud_faults.find(|action| action.name() == name);
    Fault {
        key: key.to_owned(),
        name: name.to_owned(),
        summary: settings["description"].as_str().unwrap_or_default().into(),
        reach: match in_a_cloud {
            Some(_) => Reach::Cloud,
            None if NODE_FAULTS.contains(&name) => Reach::Nodes,
            None => Reach::Pods,
        },
        may_hit_nodes: in_a_cloud.is_some(),
        acts_once: name == POD_DELETE || in_a_cloud.is_some_and(|action| action.is_one_shot()),
        takes_peers: false,
        fields: shape::of_schema(settings),
    }
}

/// By its key or its name.
pub fn find(word: &str) -> Option<&'static Fault> {
    ALL.iter()
        .find(|fault| fault.key == word || fault.name == word)
}

/// The key and the settings in an Experiment's `fault`.
pub fn entry(fault: &Value) -> Option<(&String, &Value)> {
    fault.as_object()?.iter().next()
}

/// The experiments in the spec of an Experiment, a Workflow or a Schedule, as they are written.
pub fn written_experiments(spec: &Value) -> Vec<&Value> {
    if !spec["fault"].is_null() {
        return vec![spec];
    }
    let templates = spec["templates"].as_array().into_iter().flatten();
    let inner = ["experiment", "workflow"].map(|key| spec.get(key));
    let inner = inner.into_iter().flatten().chain(templates);
    inner.flat_map(written_experiments).collect()
}

pub fn named_in(spec: &Value) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for experiment in written_experiments(spec) {
        let also = experiment["also"].as_array().into_iter().flatten();
        let parts = also.chain([experiment]);
        for (key, _) in parts.filter_map(|part| entry(&part["fault"])) {
            names.insert(find(key).map_or(key, |fault| &fault.name).clone());
        }
    }
    names
}

/// "cpu + memory".
pub fn joined(names: &BTreeSet<String>) -> String {
    Vec::from_iter(names.iter().map(String::as_str)).join(" + ")
}

impl Reach {
    pub const ALL: [Self; 3] = [Self::Pods, Self::Nodes, Self::Cloud];

    pub fn key(self) -> &'static str {
        match self {
            Self::Pods => "pods",
            Self::Nodes => "nodes",
            Self::Cloud => "cloud",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Pods => "Pods and containers",
            Self::Nodes => "Nodes",
            Self::Cloud => "A cloud's resources",
        }
    }

    pub fn blank_selector(self) -> Value {
        json!({self.key(): {}})
    }
}
