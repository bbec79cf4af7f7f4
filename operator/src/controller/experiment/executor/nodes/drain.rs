//! Evicts the pods of cordoned nodes. The API server holds each eviction to the pod's budget.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::time::Instant;

use crate::api::experiment::{Victim, VictimState};
use crate::api::outage::{Drain, Tally};
use crate::api::{clipped, now};
use crate::cluster::{Meta, code_of};
use crate::controller::Context;
use crate::controller::experiment::Kind;
use crate::controller::run::Run;
use crate::selection::{namespace_opts_out, opts_out};

/// For one pass. Only between passes does a run see a halt.
const TIME_FOR_EVICTIONS: Duration = Duration::from_secs(3);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pod {
    metadata: PodMeta,
    spec: PodSpec,
    status: PodStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodMeta {
    #[serde(flatten)]
    meta: Meta,
    owner_references: Vec<Owner>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Owner {
    kind: String,
    controller: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PodSpec {
    volumes: Vec<Volume>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Volume {
    empty_dir: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PodStatus {
    phase: String,
}

impl Pod {
    fn controller(&self) -> Option<&str> {
        let mut owners = self.metadata.owner_references.iter();
        Some(&owners.find(|owner| owner.controller)?.kind)
    }

    /// No drain moves these. A pod that came after the first count ignores the cordon, and its
    /// successor would too.
    fn stays_anyway(&self, first_count: Timestamp) -> bool {
        let meta = &self.metadata.meta;
        self.controller() == Some("DaemonSet")
            || meta.is_static()
            || meta.creation_timestamp > first_count
            || matches!(self.status.phase.as_str(), "Succeeded" | "Failed")
    }

    fn reason_to_spare(&self, settings: &Drain) -> Option<&'static str> {
        let mut volumes = self.spec.volumes.iter();
        if opts_out(&self.metadata.meta) {
            Some("it opts out")
        } else if self.controller().is_none() {
            Some("nothing would replace it")
        } else if !settings.delete_empty_dir_data && volumes.any(|one| one.empty_dir.is_some()) {
            Some("its emptyDir would be lost")
        } else {
            None
        }
    }
}

pub fn summary(victim: &Victim) -> String {
    let Tally {
        due,
        leaving,
        held,
        spared,
        example,
        ..
    } = &victim.drain;
    let gone = due.saturating_sub(leaving + held);
    let counts = format!("pods: {gone} gone, {leaving} leaving, {held} held back, {spared} spared");
    match example.as_str() {
        "" => counts,
        _ => format!("{counts} ({example})"),
    }
}

struct Pass<'a> {
    context: &'a Context,
    settings: &'a Drain,
    end: Instant,
    /// Whether a namespace's pods may be evicted.
    namespaces: HashMap<String, bool>,
}

pub async fn evict(run: &mut Run<Kind>, settings: &Drain) {
    let deadline = run.status.deadline.unwrap_or_default();
    let time_left = Duration::try_from(deadline.duration_since(now()));
    let mut pass = Pass {
        context: &run.context,
        settings,
        end: Instant::now() + time_left.unwrap_or_default().min(TIME_FOR_EVICTIONS),
        namespaces: HashMap::new(),
    };
    let is_open = |victim: &&mut Victim| victim.state == VictimState::Active && !victim.drained;
    let mut victims: Vec<_> = run.status.victims.iter_mut().filter(is_open).collect();
    // So that no node waits for ever behind one whose pods are held.
    fastrand::shuffle(&mut victims);
    for victim in victims {
        if Instant::now() >= pass.end {
            break;
        }
        victim.evidence = match pass.drain(victim).await {
            Ok(()) => summary(victim),
            Err(error) => clipped(&format!("{error:#}"), 300),
        };
    }
}

impl Pass<'_> {
    async fn may_evict_in(&mut self, namespace: &str) -> anyhow::Result<bool> {
        if let Some(known) = self.namespaces.get(namespace) {
            return Ok(*known);
        }
        let context = self.context;
        let is_allowed = context.tenancy.policy.permit_namespace(namespace).is_ok()
            && !namespace_opts_out(&context.cluster, namespace).await?
            && context
                .barrier(&[namespace.to_owned()].into())
                .await?
                .is_none();
        self.namespaces.insert(namespace.to_owned(), is_allowed);
        Ok(is_allowed)
    }

    /// The counts come from what is on the node, so an eviction whose record was lost still shows.
    async fn drain(&mut self, victim: &mut Victim) -> anyhow::Result<()> {
        let mut pods: Vec<Pod> = self.context.cluster.pods_on(&victim.node).await?;
        let is_first = victim.drain.since.is_none();
        let since = victim.drain.since.unwrap_or_else(now);
        pods.retain(|pod| !pod.stays_anyway(since));
        let mut spared = Vec::new();
        let mut staying = Vec::new();
        let mut leaving = 0;
        for pod in &pods {
            let meta = &pod.metadata.meta;
            let reason = match self.may_evict_in(&meta.namespace).await? {
                true => pod.reason_to_spare(self.settings),
                false => Some("its namespace is off limits"),
            };
            match reason {
                Some(reason) => spared.push(format!("{}: {reason}", meta.full_name())),
                None if meta.deletion_timestamp.is_some() => leaving += 1,
                None => staying.push(meta),
            }
        }
        let tally = &mut victim.drain;
        let present = staying.len() + leaving;
        // One that has come to be spared since the last count has not gone.
        let newly_spared = spared.len().saturating_sub(tally.spared);
        tally.due = tally.due.saturating_sub(newly_spared).max(present);
        tally.since = Some(since);
        tally.spared = spared.len();
        let held = match is_first {
            true => staying.iter().map(|pod| waiting(pod)).collect(),
            false => self.evict_all(staying).await?,
        };
        tally.held = held.len();
        tally.leaving = present - held.len();
        let example = held.iter().min().or(spared.first());
        tally.example = clipped(example.map_or("", String::as_str), 200);
        victim.touched = tally.due > tally.held;
        victim.drained = present == 0;
        Ok(())
    }

    /// Returns those that stay, each with the reason.
    async fn evict_all(&self, mut pods: Vec<&Meta>) -> anyhow::Result<Vec<String>> {
        fastrand::shuffle(&mut pods);
        let mut held = Vec::new();
        for pod in pods {
            if Instant::now() >= self.end {
                held.push(waiting(pod));
                continue;
            }
            match self.context.evictor.evict(pod).await {
                Err(error) if code_of(&error).is_some() => {
                    held.push(format!("{}: {error}", pod.full_name()));
                }
                result => result?,
            }
        }
        Ok(held)
    }
}

fn waiting(pod: &Meta) -> String {
    format!("{}: its turn has not come", pod.full_name())
}
