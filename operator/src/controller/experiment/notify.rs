//! Tells each victim's owners what hit it, by an Event on the pod or the node.

use std::collections::HashMap;

use super::Kind;
use crate::api::experiment::{Status, Victim, VictimState};
use crate::cluster::{Meta, NODE, POD};
use crate::controller::metrics::hit_labels;
use crate::controller::run::Run;

/// Only this many of a run's victims get Events, which the API server must store.
const MAX_TOLD: usize = 100;

fn is_newly_hit(was: Option<&Victim>, is: &Victim) -> bool {
    is.acted && !was.is_some_and(|was| was.acted)
}

/// The reason and the message of each Event that the change calls for.
fn news(
    run: &str,
    status: &Status,
    was: Option<&Victim>,
    is: &Victim,
) -> Vec<(&'static str, String)> {
    let fault = format!("the {} fault of the experiment {run}", status.fault_of(is));
    let mut news = Vec::new();
    if is_newly_hit(was, is) {
        let until = status.deadline.map(|time| format!(", until {time:.0}"));
        news.push((
            "FaultInjected",
            format!("hit by {fault}{}", until.unwrap_or_default()),
        ));
    }
    let has_ended = |victim: &Victim| victim.state == VictimState::Ended;
    let lasted = is.acted && status.deadline.is_some();
    if lasted && has_ended(is) && !was.is_some_and(has_ended) {
        news.push(("FaultEnded", format!("{fault} has ended: {}", is.outcome)));
    }
    news
}

pub fn publish(run: &Run<Kind>, before: &Status) {
    let status = &run.status;
    let earlier: HashMap<_, _> = before
        .victims
        .iter()
        .map(|victim| ((&victim.uid, victim.part), victim))
        .collect();
    let mut events = Vec::new();
    for (index, (namespace, victim)) in status.placed_victims().enumerate() {
        let was = earlier.get(&(&victim.uid, victim.part)).copied();
        if is_newly_hit(was, victim) {
            let labels = hit_labels(&run.meta, namespace, status.fault_of(victim));
            run.context.metrics.hits.get_or_create(&labels).inc();
        }
        if index >= MAX_TOLD || victim.name.is_empty() {
            continue;
        }
        if status.cloud.is_some() && victim.node.is_empty() {
            continue;
        }
        let mut about = Meta {
            name: victim
                .name
                .rsplit('/')
                .next()
                .unwrap_or_default()
                .to_owned(),
            namespace: namespace.to_owned(),
            uid: victim.uid.clone(),
            ..Meta::default()
        };
        if status.cloud.is_some() {
            // As in the kubelet's Events, the node's name stands for its UID.
            about.name.clone_from(&victim.node);
            about.uid.clone_from(&victim.node);
        }
        let news = news(&run.meta.full_name(), status, was, victim);
        events.extend(news.into_iter().map(|news| (about.clone(), news)));
    }
    if events.is_empty() {
        return;
    }
    // Apart from the run, so that a slow API server costs it no lease.
    let context = run.context.clone();
    tokio::spawn(async move {
        for (about, (reason, message)) in events {
            let kind = if about.namespace.is_empty() {
                NODE
            } else {
                POD
            };
            context
                .announce(kind, &about, false, reason, &message)
                .await;
        }
    });
}
