//! An Experiment's status in ChaosBlade's words.

use serde::Serialize;
use serde_json::{Value, json};

use super::run::{INVOCATION, Run};
use crate::api::Phase;
use crate::api::experiment::{Victim, VictimState};
use crate::api::once::FENCED;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum Word {
    Created,
    Success,
    Error,
    Destroyed,
}

impl Word {
    pub fn of(run: &Run) -> Self {
        let status = &run.status;
        let progress = &status.progress;
        let has_acted = status.victims.iter().any(|victim| victim.acted);
        let is_waiting = |victim: &Victim| victim.state == VictimState::Chosen;
        let is_a_kill = status.deadline.is_none();
        match progress.phase {
            // Its UID has had its run.
            _ if progress.holds(FENCED) => Self::Destroyed,
            Phase::Failed => Self::Error,
            phase if phase.is_final() && !has_acted => Self::Error,
            phase if phase.is_final() && !is_a_kill => Self::Destroyed,
            phase if phase.is_final() => Self::Success,
            _ if has_acted && !status.victims.iter().any(is_waiting) => Self::Success,
            _ => Self::Created,
        }
    }

    fn of_victim(victim: &Victim) -> Self {
        match (victim.state, victim.outcome.as_str()) {
            (VictimState::Chosen, _) => Self::Created,
            (VictimState::Active, _) | (_, "COMPLETED") => Self::Success,
            (_, "EXPIRED" | "RECOVERED" | "HALTED" | "TARGET_GONE") if victim.acted => {
                Self::Destroyed
            }
            _ => Self::Error,
        }
    }
}

fn resource_status(run: &Run, namespace: &str, victim: &Victim) -> Value {
    let word = Word::of_victim(victim);
    let node = &victim.node;
    let pod = victim.name.rsplit('/').next().unwrap_or_default();
    let container = match victim.container.as_str() {
        "" => run.spec["container"].as_str().unwrap_or_default(),
        own => own,
    };
    let (kind, identifier) = match (namespace, container) {
        ("", _) => ("node", format!("/{node}/")),
        (_, "") => ("pod", format!("{namespace}/{node}/{pod}")),
        _ => ("container", format!("{namespace}/{node}/{pod}/{container}")),
    };
    let mut status = json!({
        "id": victim.uid,
        "state": word,
        "success": matches!(word, Word::Success | Word::Destroyed),
        "kind": kind,
        "identifier": identifier,
    });
    if word == Word::Error {
        status["error"] = format!("{}: {}", victim.outcome, victim.evidence).into();
    }
    status
}

pub fn show(run: &Run) -> Value {
    let progress = &run.status.progress;
    let word = Word::of(run);
    let invocation = run.metadata.annotations.get(INVOCATION);
    let created = run.metadata.creation_timestamp;
    let victims = run.status.placed_victims();
    json!({
        "invocation": invocation.and_then(|text| serde_json::from_str::<Value>(text).ok()),
        "status": word,
        "error": if word == Word::Error { progress.message.as_str() } else { "" },
        "createTime": created,
        "updateTime": progress.end_time.or(progress.start_time).unwrap_or(created),
        "hasEnded": progress.phase.is_final(),
        "statuses": Vec::from_iter(victims.map(|(namespace, victim)| resource_status(run, namespace, victim))),
    })
}
