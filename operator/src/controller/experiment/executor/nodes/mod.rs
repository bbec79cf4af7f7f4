//! `node-cordon`, `node-taint` and `node-drain`, which need only the Kubernetes API.

mod drain;

use futures_util::{StreamExt, stream};
use serde::de::IgnoredAny;

use super::Executor;
use crate::api::experiment::{Action, Experiment, Status, Victim, VictimState};
use crate::api::outage::{NODE_DRAIN, NODE_TAINT, NodeFault};
use crate::api::{clipped, now};
use crate::cluster::{Machine, NODE, code_of};
use crate::controller::experiment::{Kind, decide};
use crate::controller::failpoint;
use crate::controller::outages::node_mark::{self, Mark};
use crate::controller::run::Run;

const CONCURRENT_NODES: usize = 16;

pub struct Nodes;

impl Executor for Nodes {
    async fn advance(run: &mut Run<Kind>, experiment: Option<&Experiment>) -> anyhow::Result<()> {
        let view = &*run;
        let step = |mut victim: Victim| async move {
            if victim.state != VictimState::Ended {
                match step(view, experiment, &mut victim).await {
                    // Someone has changed the node meanwhile, and the next pass reads it again.
                    Err(error) if code_of(&error) == Some(409) => {}
                    Err(error) => victim.evidence = clipped(&format!("{error:#}"), 300),
                    Ok(()) => {}
                }
            }
            victim
        };
        let steps = stream::iter(view.status.victims.clone()).map(step);
        run.status.victims = steps.buffered(CONCURRENT_NODES).collect().await;
        if let Some(Action::Node(NodeFault::Drain(settings))) = experiment.map(|one| &one.action)
            && outcome_if_over(&run.status).is_none()
            // Or a pod could move to a node that is about to be cordoned.
            && run.status.victims.iter().all(|one| one.state != VictimState::Chosen)
        {
            drain::evict(run, settings).await;
        }
        if run.is_changed() {
            failpoint::reach("called");
        }
        Ok(())
    }

    fn is_moot(_: &Status) -> bool {
        false
    }
}

fn outcome_if_over(status: &Status) -> Option<&'static str> {
    if status.deadline <= Some(now()) {
        Some("EXPIRED")
    } else {
        status.progress.ending.as_ref().map(|_| "RECOVERED")
    }
}

async fn step(
    run: &Run<Kind>,
    experiment: Option<&Experiment>,
    victim: &mut Victim,
) -> anyhow::Result<()> {
    let found = run.context.cluster.get::<Machine>(NODE, "", &victim.node);
    let Some(node) = found.await?.filter(|node| node.metadata.uid == victim.uid) else {
        decide::end(victim, "TARGET_GONE", "the node has been deleted");
        return Ok(());
    };
    match (node_mark::mark_of(&node, &run.meta.uid), victim.state) {
        (None, VictimState::Chosen) => start(run, experiment, &node, victim).await?,
        (Some(mark), state) => {
            if state == VictimState::Chosen {
                note_start(run, victim);
            }
            hold_or_end(run, &node, &mark, victim).await?;
        }
        // An operator may have died between its undo and the record of that.
        (None, _) => {
            let outcome = outcome_if_over(&run.status).unwrap_or("DISTURBED");
            let state = match node.spec.unschedulable {
                true => "cordoned",
                false => "not cordoned",
            };
            let evidence = format!(
                "the run's annotation is gone, so the node was left as it is: {state}, with {} taints",
                node.spec.taints.len()
            );
            decide::end(victim, outcome, &evidence);
        }
    }
    Ok(())
}

fn note_start(run: &Run<Kind>, victim: &mut Victim) {
    let fault = run.status.fault.as_str();
    victim.state = VictimState::Active;
    victim.acted = true;
    victim.may_have_acted = false;
    // A drain shows its effect by an eviction.
    victim.touched = fault != NODE_DRAIN;
    victim.evidence = match fault {
        NODE_TAINT => "it is tainted".into(),
        _ => "it is cordoned".into(),
    };
}

async fn start(
    run: &Run<Kind>,
    experiment: Option<&Experiment>,
    node: &Machine,
    victim: &mut Victim,
) -> anyhow::Result<()> {
    let status = &run.status;
    let in_time = experiment.filter(|experiment| {
        outcome_if_over(status).is_none() && now() <= decide::start_by(status, experiment, victim)
    });
    // With no mark on the node, an earlier patch with no answer has not arrived.
    victim.may_have_acted = false;
    let (Some(Action::Node(fault)), Some(deadline)) =
        (in_time.map(|one| &one.action), status.deadline)
    else {
        let last_error = victim.evidence.clone();
        decide::end(victim, "CANCELLED", &last_error);
        return Ok(());
    };
    let patch = match node_mark::apply(node, &run.meta, fault, deadline) {
        Ok(patch) => patch,
        Err(why) => {
            decide::end(victim, "UNCHANGED", why);
            return Ok(());
        }
    };
    let cluster = &run.context.cluster;
    match cluster
        .patch::<IgnoredAny>(NODE, "", &victim.node, patch)
        .await
    {
        Ok(_) => note_start(run, victim),
        Err(error) if matches!(code_of(&error), Some(400 | 403 | 422)) => {
            decide::end(victim, "REFUSED", &clipped(&error.to_string(), 300));
        }
        Err(error) => {
            victim.may_have_acted = code_of(&error) != Some(409);
            return Err(error);
        }
    }
    Ok(())
}

async fn hold_or_end(
    run: &Run<Kind>,
    node: &Machine,
    mark: &Mark,
    victim: &mut Victim,
) -> anyhow::Result<()> {
    let outcome = match outcome_if_over(&run.status) {
        _ if !node_mark::is_in_effect(node, mark) => "DISTURBED",
        Some(outcome) => outcome,
        None => return Ok(()),
    };
    let (patch, result) = node_mark::undo(node, &run.meta.uid, mark);
    let cluster = &run.context.cluster;
    cluster
        .patch::<IgnoredAny>(NODE, "", &victim.node, patch)
        .await?;
    let evidence = match mark.fault.as_str() {
        NODE_DRAIN => format!("{}; {result}", drain::summary(victim)),
        _ => result.to_owned(),
    };
    decide::end(victim, outcome, &evidence);
    Ok(())
}
