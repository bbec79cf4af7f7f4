//! Gauges that are read off the resources. A new leader has them all at once, so an alert does not
//! depend on a scrape that came before the event.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use kube::api::DynamicObject;
use kube::runtime::watcher::Event;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use serde_json::{Value, json};

use super::metrics::{Labels, hit_labels, run_labels};
use crate::api::experiment::VictimState;
use crate::api::verdict::Verdict;
use crate::api::{Progress, WORKFLOW_LABEL, experiment, now, parse, schedule};
use crate::cluster::{EXPERIMENT, Kind, Meta, NAMESPACE_CONTROL, SCHEDULE, WORKFLOW};

/// The time of an event outlasts its resource, for this long after the event.
const MEMORY: Duration = Duration::from_hours(7 * 24);

/// A name, and its help.
type Metric = (&'static str, &'static str);

const VICTIMS: Metric = ("victims", "Pods and nodes that have a fault on now");
const LAST_RUN: Metric = (
    "last_run_timestamp_seconds",
    "When a run last ended with this verdict",
);
const LAST_FINALLY_FAILURE: Metric = (
    "last_finally_failure_timestamp_seconds",
    "When a finally step last failed",
);
const SCHEDULE_VALID: Metric = ("schedule_valid", "Whether a schedule can run");
const PASS_DUE: Metric = (
    "schedule_pass_due_timestamp_seconds",
    "When a schedule has gone too long without a pass",
);
const NAMESPACE_HALTED: Metric = ("namespace_halted", "Whether a namespace is halted");

type Series = (Metric, Labels);
type Samples = Vec<(Series, i64)>;

#[derive(Default)]
struct State {
    /// What each resource adds, by its kind and UID.
    present: HashMap<&'static str, HashMap<String, Samples>>,
    /// For each kind that is being listed again: the UIDs that have not come up yet.
    unseen: HashMap<&'static str, HashSet<String>>,
    latest: HashMap<Series, Timestamp>,
}

#[derive(Clone, Default)]
pub struct Board(Arc<Mutex<State>>);

impl State {
    fn remember(&mut self, metric: Metric, labels: Labels, time: Timestamp) {
        let latest = self.latest.entry((metric, labels)).or_insert(time);
        *latest = time.max(*latest);
    }

    fn remember_end(
        &mut self,
        mut labels: Labels,
        verdict: Option<Verdict>,
        time: Option<Timestamp>,
    ) {
        if let Some((verdict, time)) = verdict.zip(time) {
            labels.push(("verdict", format!("{verdict:?}")));
            self.remember(LAST_RUN, labels, time);
        }
    }

    fn read_run(&mut self, meta: &Meta, progress: &Progress) {
        // A workflow's verdict stands for those of its steps.
        if !meta.labels.contains_key(WORKFLOW_LABEL) {
            self.remember_end(run_labels(meta), progress.verdict, progress.end_time);
        }
        if let Some(time) = progress.holds_since("FinallyFailed") {
            self.remember(LAST_FINALLY_FAILURE, run_labels(meta), time);
        }
    }

    fn read_schedule(&mut self, meta: &Meta, status: &Value) -> Samples {
        let status: schedule::Status = parse(status).unwrap_or_default();
        let labels = vec![
            ("namespace", meta.namespace.clone()),
            ("schedule", meta.name.clone()),
        ];
        self.remember_end(labels.clone(), status.last_verdict, status.last_end_time);
        let valid = (
            (SCHEDULE_VALID, labels.clone()),
            status.mistake().is_none().into(),
        );
        let due = status
            .pass_due
            .map(|time| ((PASS_DUE, labels), time.as_second()));
        [valid].into_iter().chain(due).collect()
    }

    fn read(&mut self, kind: Kind, meta: &Meta, object: &Value) -> Samples {
        let status = &object["status"];
        match kind {
            EXPERIMENT => {
                let status: experiment::Status = parse(status).unwrap_or_default();
                self.read_run(meta, &status.progress);
                active_victims(meta, &status)
            }
            WORKFLOW => {
                self.read_run(meta, &parse(status).unwrap_or_default());
                Vec::new()
            }
            SCHEDULE => self.read_schedule(meta, status),
            NAMESPACE_CONTROL => {
                let labels = vec![("namespace", meta.namespace.clone())];
                vec![(
                    (NAMESPACE_HALTED, labels),
                    (object["spec"]["halted"] == true).into(),
                )]
            }
            _ => Vec::new(),
        }
    }
}

fn active_victims(meta: &Meta, status: &experiment::Status) -> Samples {
    let mut counts = BTreeMap::new();
    let mut counted = HashSet::new();
    for (namespace, victim) in status.placed_victims() {
        let is_active = victim.state == VictimState::Active && !status.progress.phase.is_final();
        // A pod with several faults is one victim.
        if is_active && (victim.part == 0 || !counted.contains(&victim.uid)) {
            counted.insert(&victim.uid);
            *counts
                .entry((namespace, status.fault_of(victim)))
                .or_default() += 1;
        }
    }
    let series = |(namespace, fault)| (VICTIMS, hit_labels(meta, namespace, fault));
    counts
        .into_iter()
        .map(|(labels, count)| (series(labels), count))
        .collect()
}

impl Board {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn observe(&self, kind: Kind, event: &Event<DynamicObject>) {
        let state = &mut *self.state();
        let mut present = state.present.remove(kind.name).unwrap_or_default();
        match event {
            Event::Init => {
                state
                    .unseen
                    .insert(kind.name, present.keys().cloned().collect());
            }
            Event::InitDone => {
                let gone = state.unseen.remove(kind.name).unwrap_or_default();
                present.retain(|uid, _| !gone.contains(uid));
            }
            Event::Apply(object) | Event::InitApply(object) | Event::Delete(object) => {
                let meta: Meta = parse(&json!(object.metadata)).unwrap_or_default();
                state.unseen.entry(kind.name).or_default().remove(&meta.uid);
                let samples = state.read(kind, &meta, &object.data);
                if samples.is_empty() || matches!(event, Event::Delete(_)) {
                    present.remove(&meta.uid);
                } else {
                    present.insert(meta.uid, samples);
                }
            }
        }
        state.present.insert(kind.name, present);
    }

    pub fn register(&self, registry: &mut Registry) {
        let state = &mut *self.state();
        let oldest = now().checked_sub(MEMORY).unwrap_or_default();
        state.latest.retain(|_, time| *time > oldest);
        let present = state.present.values().flat_map(HashMap::values).flatten();
        let present = present.map(|(series, value)| (series, *value));
        let latest = state
            .latest
            .iter()
            .map(|(series, time)| (series, time.as_second()));
        let mut families: BTreeMap<Metric, Family<Labels, Gauge>> = BTreeMap::new();
        for ((metric, labels), value) in present.chain(latest) {
            families
                .entry(*metric)
                .or_default()
                .get_or_create(labels)
                .inc_by(value);
        }
        for ((name, help), family) in families {
            registry.register(name, help, family);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn object(uid: &str, status: Value) -> DynamicObject {
        let metadata =
            json!({"uid": uid, "namespace": "drills", "labels": {"faultd.io/schedule": "weekly"}});
        parse(&json!({"metadata": metadata, "status": status})).unwrap()
    }

    fn samples(board: &Board) -> Vec<String> {
        let mut registry = Registry::default();
        board.register(&mut registry);
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry).unwrap();
        text.lines()
            .filter(|line| !line.starts_with('#'))
            .map(str::to_owned)
            .collect()
    }

    #[test]
    fn victims_add_up_and_go_with_a_run_that_was_deleted_unseen() {
        let victims =
            json!([{"name": "shop/a", "state": "Active"}, {"name": "shop/b", "state": "Ended"}]);
        let run = |uid| object(uid, json!({"fault": "cpu", "victims": victims}));
        let series = r#"victims{namespace="shop",schedule="weekly",fault="cpu"}"#;
        let board = Board::default();
        for uid in ["1", "2", "2"] {
            board.observe(EXPERIMENT, &Event::Apply(run(uid)));
        }
        assert_eq!(samples(&board), [format!("{series} 2")]);
        for event in [Event::Init, Event::InitApply(run("1")), Event::InitDone] {
            board.observe(EXPERIMENT, &event);
        }
        assert_eq!(samples(&board), [format!("{series} 1")]);
    }

    #[test]
    fn a_failed_finally_shows_after_its_workflow_is_deleted() {
        let time = now();
        let failed = json!({"type": "FinallyFailed", "status": "True", "lastTransitionTime": time});
        let board = Board::default();
        board.observe(
            WORKFLOW,
            &Event::Delete(object("1", json!({"conditions": [failed]}))),
        );
        let series =
            r#"last_finally_failure_timestamp_seconds{namespace="drills",schedule="weekly"}"#;
        assert_eq!(samples(&board), [format!("{series} {}", time.as_second())]);
    }
}
