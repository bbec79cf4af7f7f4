//! A cordon or a taint, and the annotation that says whose it is. No I/O.
//!
//! Both go on and come off in one patch, under the node's version. So the annotation alone tells
//! whether a run has acted, and what there is to undo.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::outage::{NodeFault, Taint};
use crate::cluster::{Machine, Meta};

/// The run's UID follows.
const PREFIX: &str = "outage.faultd.io/";

/// This is stored, so its fields are only ever added.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mark {
    /// As namespace/name.
    pub experiment: String,
    pub fault: String,
    pub deadline: Timestamp,
    /// The cordon is faultd's. Runs can share it, and the last one lifts it.
    pub cordon: bool,
    /// Likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub taint: Option<Taint>,
}

/// Each with its run's UID.
pub fn marks(node: &Meta) -> impl Iterator<Item = (&str, Mark)> {
    node.annotations.iter().filter_map(|(key, value)| {
        let uid = key.strip_prefix(PREFIX)?;
        Some((uid, serde_json::from_str(value).unwrap_or_default()))
    })
}

pub fn mark_of(node: &Machine, uid: &str) -> Option<Mark> {
    let found = marks(&node.metadata).find(|(holder, _)| *holder == uid);
    found.map(|(_, mark)| mark)
}

fn is_shared(node: &Machine, uid: &str, holds: impl Fn(&Mark) -> bool) -> bool {
    marks(&node.metadata).any(|(holder, mark)| holder != uid && holds(&mark))
}

/// A node has one taint at most for each key and effect.
fn takes_its_place(present: &Value, taint: &Taint) -> bool {
    present["key"] == taint.key && present["effect"] == json!(taint.effect)
}

fn is_same(present: &Value, taint: &Taint) -> bool {
    takes_its_place(present, taint) && present["value"].as_str().unwrap_or_default() == taint.value
}

fn has_taint(node: &Machine, taint: &Taint) -> bool {
    node.spec.taints.iter().any(|one| is_same(one, taint))
}

/// Whether the node still has what the run put on it, or found there and relies on.
pub fn is_in_effect(node: &Machine, mark: &Mark) -> bool {
    match &mark.taint {
        Some(taint) => has_taint(node, taint),
        None => node.spec.unschedulable,
    }
}

fn patch(node: &Machine, uid: &str, annotation: Value, spec: Value) -> Value {
    let annotations = json!({format!("{PREFIX}{uid}"): annotation});
    let version = &node.metadata.resource_version;
    json!({"metadata": {"resourceVersion": version, "annotations": annotations}, "spec": spec})
}

/// The patch that starts the fault. An error says what the node has from someone else already.
pub fn apply(
    node: &Machine,
    run: &Meta,
    fault: &NodeFault,
    deadline: Timestamp,
) -> Result<Value, &'static str> {
    let uid = &run.uid;
    let mut mark = Mark {
        experiment: run.full_name(),
        fault: fault.name().to_owned(),
        deadline,
        ..Mark::default()
    };
    let spec = if let NodeFault::Taint(taint) = fault {
        let mut taints = node.spec.taints.clone();
        let is_faultds = has_taint(node, taint)
            && is_shared(node, uid, |other| other.taint.as_ref() == Some(taint));
        if !taints.iter().any(|one| takes_its_place(one, taint)) {
            taints.push(json!(taint));
        } else if !is_faultds {
            return Err("it had such a taint already");
        }
        mark.taint = Some(taint.clone());
        json!({"taints": taints})
    } else {
        mark.cordon = !node.spec.unschedulable || is_shared(node, uid, |other| other.cordon);
        if !mark.cordon && matches!(fault, NodeFault::Cordon) {
            return Err("it was cordoned already");
        }
        json!({"unschedulable": true})
    };
    Ok(patch(node, uid, json!(mark).to_string().into(), spec))
}

/// The patch that ends the fault, and what it does, in words.
pub fn undo(node: &Machine, uid: &str, mark: &Mark) -> (Value, &'static str) {
    let is_needed = is_shared(node, uid, |other| match &mark.taint {
        Some(taint) => other.taint.as_ref() == Some(taint),
        None => other.cordon,
    });
    let (spec, words) = match &mark.taint {
        _ if !is_in_effect(node, mark) => (json!({}), "someone else has ended the fault early"),
        _ if is_needed => (json!({}), "another run keeps it so"),
        Some(taint) => {
            let others = node.spec.taints.iter().filter(|one| !is_same(one, taint));
            (
                json!({"taints": Vec::from_iter(others)}),
                "the taint is off",
            )
        }
        None if mark.cordon => (json!({"unschedulable": null}), "it is uncordoned"),
        None => (json!({}), "it was cordoned before, and stays so"),
    };
    (patch(node, uid, Value::Null, spec), words)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::outage::Drain;

    fn merge(node: &mut Machine, patch: &Value) {
        for (key, value) in patch["metadata"]["annotations"].as_object().unwrap() {
            match value.as_str() {
                Some(text) => node.metadata.annotations.insert(key.clone(), text.into()),
                None => node.metadata.annotations.remove(key),
            };
        }
        if let Some(value) = patch["spec"].get("unschedulable") {
            node.spec.unschedulable = *value == true;
        }
        if let Some(taints) = patch["spec"]["taints"].as_array() {
            node.spec.taints.clone_from(taints);
        }
    }

    fn taint(value: &str) -> Taint {
        Taint {
            key: "drill".into(),
            value: value.into(),
            ..Taint::default()
        }
    }

    #[test]
    fn runs_in_any_order_hold_their_fault_and_leave_the_node_as_it_was() {
        let faults = [
            NodeFault::Cordon,
            NodeFault::Drain(Drain::default()),
            NodeFault::Taint(taint("")),
            NodeFault::Taint(taint("other")),
        ];
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut node = Machine::default();
            node.spec.unschedulable = random.bool();
            node.spec.taints = Vec::from_iter(random.bool().then(|| json!(taint(""))));
            let before = node.spec.clone();
            let mut live: Vec<String> = Vec::new();
            for number in 0..20 {
                if number < 10 && random.bool() {
                    let run = Meta {
                        uid: number.to_string(),
                        ..Meta::default()
                    };
                    let fault = &faults[random.usize(..faults.len())];
                    if let Ok(patch) = apply(&node, &run, fault, Timestamp::UNIX_EPOCH) {
                        merge(&mut node, &patch);
                        live.push(run.uid);
                    }
                } else if !live.is_empty() {
                    let uid = live.swap_remove(random.usize(..live.len()));
                    let (patch, _) = undo(&node, &uid, &mark_of(&node, &uid).unwrap());
                    merge(&mut node, &patch);
                }
                for (_, mark) in marks(&node.metadata) {
                    assert!(is_in_effect(&node, &mark), "seed {seed}");
                }
            }
            assert_eq!(node.spec.unschedulable, before.unschedulable, "seed {seed}");
            assert_eq!(node.spec.taints, before.taints, "seed {seed}");
            assert!(node.metadata.annotations.is_empty(), "seed {seed}");
        }
    }
}
