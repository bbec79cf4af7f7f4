//! The console's picture of the cluster, with how far each part of it can be trusted.

mod mirror;
mod polls;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;
use serde_json::Value;
use tokio::sync::watch;

pub use self::mirror::Mirror;
pub use self::polls::{Polled, Rights};
use super::Console;
use super::run::Run;
use crate::api::census::{Census, OtherFault};
use crate::api::{PARENT_LABEL, Resource, control, now, parse, preview, schedule};
use crate::cluster::{EXPERIMENT, Kind, NAMESPACE_CONTROL, SCHEDULE, WORKFLOW, code_of};

pub type Schedule = Resource<schedule::Status>;
pub type Control = Resource<control::Status>;

#[derive(Default)]
pub struct Live {
    picture: Mutex<Picture>,
    /// When a page was last drawn.
    looked: watch::Sender<Timestamp>,
}

#[derive(Default)]
pub struct Picture {
    pub experiments: Mirror<Run>,
    pub workflows: Mirror<Run>,
    pub schedules: Mirror<Schedule>,
    pub namespace_controls: Mirror<Control>,
    /// The cluster's. There is none until it is first used.
    pub control: Polled<Option<Control>>,
    /// The operator's word on halts, freezes and faults that were injected by hand.
    pub answer: Polled<preview::Status>,
    /// Every node, with its zone if it has one.
    pub nodes: Polled<BTreeMap<String, Option<String>>>,
    pub rights: Polled<Rights>,
}

/// Why something is not known, or was not done.
#[derive(Clone)]
pub struct Trouble {
    pub message: String,
    /// RBAC said no. The message names the right that is missing.
    pub is_denial: bool,
    /// The cluster has no such kind, as under an older chart.
    pub is_absent: bool,
}

/// Whether the runs on a page are as they are in the cluster.
pub enum Freshness {
    Loading,
    Live,
    Stale {
        since: Option<Timestamp>,
        why: String,
    },
}

impl From<&anyhow::Error> for Trouble {
    fn from(error: &anyhow::Error) -> Self {
        let message = format!("{error:#}");
        // A quota and an admission policy refuse with 403 too.
        let is_denial = code_of(error) == Some(403) && message.contains(" cannot ");
        Self {
            message,
            is_denial,
            is_absent: code_of(error) == Some(404),
        }
    }
}

/// A status that cannot be read counts as empty.
pub fn typed<Status: Default + serde::de::DeserializeOwned>(
    _: Kind,
    resource: Resource<Value>,
) -> Resource<Status> {
    Resource {
        status: parse(&resource.status).unwrap_or_default(),
        metadata: resource.metadata,
        spec: resource.spec,
    }
}

pub fn start(console: &Arc<Console>) {
    mirror::start(console, EXPERIMENT, Run::new, |all| &mut all.experiments);
    mirror::start(console, WORKFLOW, Run::new, |all| &mut all.workflows);
    mirror::start(console, SCHEDULE, typed, |all| &mut all.schedules);
    mirror::start(console, NAMESPACE_CONTROL, typed, |all| {
        &mut all.namespace_controls
    });
    polls::start(console);
}

impl Live {
    pub fn picture(&self) -> MutexGuard<'_, Picture> {
        self.picture.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The picture, for a page. What is polled is kept up only while there are such calls.
    pub fn look(&self) -> MutexGuard<'_, Picture> {
        self.looked.send_replace(now());
        self.picture()
    }
}

impl Picture {
    pub fn runs(&self) -> impl Iterator<Item = &Arc<Run>> {
        self.experiments.all().chain(self.workflows.all())
    }

    /// Without the Experiments that are steps of a workflow.
    pub fn whole_runs(&self) -> impl Iterator<Item = &Arc<Run>> {
        self.runs().filter(|run| run.workflow().is_none())
    }

    pub fn run(&self, kind: Kind, namespace: &str, name: &str) -> Option<&Arc<Run>> {
        match kind {
            WORKFLOW => self.workflows.get(namespace, name),
            _ => self.experiments.get(namespace, name),
        }
    }

    /// The workflow whose step this is, or else the run itself.
    pub fn whole_of<'a>(&'a self, run: &'a Run) -> &'a Run {
        let name = run.workflow();
        let parent = name.and_then(|name| self.workflows.get(&run.meta.namespace, name));
        parent.map_or(run, AsRef::as_ref)
    }

    pub fn children_of(&self, run: &Run) -> Vec<Arc<Run>> {
        let is_child =
            |child: &&Arc<Run>| child.meta.labels.get(PARENT_LABEL) == Some(&run.meta.uid);
        self.experiments.all().filter(is_child).cloned().collect()
    }

    pub fn census(&self) -> Option<&Census> {
        self.answer.value()?.census.as_ref()
    }

    /// The faults that none of the runs here has on, and how many more there are.
    pub fn other_faults(&self) -> (Vec<&OtherFault>, usize) {
        let Some(census) = self.census() else {
            return (Vec::new(), 0);
        };
        let sees_every_run = self.experiments.namespace.is_none();
        let others = census.others.iter();
        let others = others.filter(|fault| fault.is_by_hand || !sees_every_run);
        let unlisted = census.other_count.saturating_sub(census.others.len());
        (others.collect(), unlisted)
    }

    /// The Experiments of which an agent had a fault, though they are gone or had ended before.
    pub fn lingering_runs(&self) -> Vec<&str> {
        let Some(census) = self.census() else {
            return Vec::new();
        };
        let lingers = |name: &&str| {
            let (namespace, name) = name.split_once('/').unwrap_or_default();
            let run = self.experiments.get(namespace, name);
            run.is_none_or(|run| run.progress().end_time.is_some_and(|end| end < census.time))
        };
        census
            .runs
            .iter()
            .map(String::as_str)
            .filter(lingers)
            .collect()
    }

    pub fn zone_of(&self, node: &str) -> Option<&String> {
        let listed = self.nodes.value().and_then(|all| all.get(node)?.as_ref());
        listed.or_else(|| self.census()?.zones.get(node))
    }

    pub fn cluster_halt(&self) -> Option<&Control> {
        let control = self.control.value()?.as_ref();
        control.filter(|control| control.spec["halted"] == true)
    }

    pub fn namespace_halts(&self) -> impl Iterator<Item = &Arc<Control>> {
        let all = self.namespace_controls.all();
        all.filter(|control| control.spec["halted"] == true)
    }

    pub fn freshness(&self) -> Freshness {
        let mut loading = false;
        let parts = [
            self.experiments.freshness(),
            self.workflows.freshness(),
            self.schedules.freshness(),
        ];
        for part in parts {
            match part {
                Freshness::Stale { .. } => return part,
                Freshness::Loading => loading = true,
                Freshness::Live => {}
            }
        }
        // Statuses stand still without the operator, however well the API server answers. And a
        // halt that cannot be read must not pass for none.
        let halts = self.namespace_controls.trouble.as_ref();
        let troubles = [self.answer.trouble(), self.control.trouble(), halts];
        let mut troubles = troubles.into_iter().flatten();
        match troubles.find(|trouble| !trouble.is_denial && !trouble.is_absent) {
            Some(trouble) => Freshness::Stale {
                since: None,
                why: trouble.message.clone(),
            },
            None if loading || matches!(self.answer, Polled::Loading) => Freshness::Loading,
            None => Freshness::Live,
        }
    }

    /// The time that the picture shows. Countdowns stop when it does.
    pub fn time(&self) -> Timestamp {
        match self.freshness() {
            Freshness::Stale {
                since: Some(since), ..
            } => since,
            _ => now(),
        }
    }
}
