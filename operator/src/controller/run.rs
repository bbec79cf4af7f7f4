//! What an Experiment and a Workflow have in common: the gate, the finalizer, the reasons to stop,
//! and the conditions for a start.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::checks::decide::Timeline;
use super::{Again, Context, checks, failpoint};
use crate::api::check::Check;
use crate::api::once::{FENCED, copy_refusal};
use crate::api::{Ending, GATE, Phase, Progress, RUN, Resource, STOP, clipped, now, set_condition};
use crate::cluster::{Kind, Meta};

const FINALIZER: &str = "faultd.io/recover";

/// How often a run that waits for its group or its checks looks again.
pub const WAITING_POLL: Duration = Duration::from_secs(1);

pub trait RunKind: Sized {
    const KIND: Kind;
    type Status: Default + Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync;

    fn progress(status: &mut Self::Status) -> &mut Progress;

    /// One pass over a run that has not finished.
    fn advance(run: &mut Run<Self>) -> impl Future<Output = anyhow::Result<Duration>> + Send;

    /// Tells the world what is new in a status that was just stored.
    fn publish(_run: &Run<Self>, _before: &Self::Status) {}

    /// Removes what a finished run no longer needs.
    fn tidy(_run: &Run<Self>) -> impl Future<Output = anyhow::Result<()>> + Send {
        async { Ok(()) }
    }
}

pub struct Run<K: RunKind> {
    pub context: Arc<Context>,
    pub meta: Meta,
    pub spec: Value,
    pub status: K::Status,
    stored: K::Status,
}

/// A spec's conditions for starting and for going on.
pub struct Terms<'a> {
    pub start_by: Option<Timestamp>,
    pub once: Option<&'a str>,
    pub group: Option<&'a str>,
    pub checks: &'a [Check],
    /// Its own namespace, and those that it could hit.
    pub reach: BTreeSet<String>,
}

pub async fn reconcile<K: RunKind>(context: Arc<Context>, named: Meta) -> Again {
    let found = context.cluster.reread::<K::Status>(K::KIND, &named).await?;
    let Some(Resource {
        metadata: meta,
        spec,
        status,
    }) = found
    else {
        return Ok(None);
    };
    let mut run = Run::<K> {
        context,
        meta,
        spec,
        stored: status.clone(),
        status,
    };
    let is_held = run.meta.finalizers.iter().any(|name| name == FINALIZER);
    let is_marked = run.meta.annotations.contains_key(RUN);
    if !run.progress().phase.is_final() {
        let is_gated =
            run.meta.annotations.contains_key(GATE) && !run.meta.annotations.contains_key(STOP);
        if !is_held && (is_gated || run.meta.deletion_timestamp.is_some()) {
            return Ok(None);
        }
        if !is_held || !is_marked {
            run.set_finalizer(true).await?;
        }
        let pause = run.step().await?;
        if !run.progress().phase.is_final() {
            return Ok(Some(pause));
        }
    } else if !is_held {
        if !is_marked {
            run.mark().await?;
        }
        return Ok(None);
    }
    K::tidy(&run).await?;
    if let Some(group) = run.spec["exclusionGroup"].as_str() {
        run.context.release_group(group, K::KIND, &run.meta).await?;
    }
    if let Some(verdict) = run.progress().verdict
        && let Some(key) = run.spec["once"].as_str()
    {
        run.context.record_verdict(key, &run.meta, verdict).await?;
    }
    // A finished run needs no operator to be deleted.
    run.set_finalizer(false).await?;
    Ok(None)
}

impl<K: RunKind> Run<K> {
    pub fn progress(&mut self) -> &mut Progress {
        K::progress(&mut self.status)
    }

    /// One pass over a run that has not finished. Returns the time until the next.
    async fn step(&mut self) -> anyhow::Result<Duration> {
        let uid = self.meta.uid.clone();
        let mut pause = Duration::ZERO;
        if let Some(original) = self.original() {
            // Its victims and steps are the original's, and must not be acted on.
            self.status = K::Status::default();
            self.progress().uid = uid;
            self.reject(copy_refusal(&original));
        } else {
            self.progress().uid = uid;
            pause = K::advance(self).await?;
        }
        self.save().await?;
        Ok(pause)
    }

    /// The UID of the run that this is a copy of.
    fn original(&mut self) -> Option<String> {
        let of_status = Some(self.progress().uid.clone()).filter(|uid| !uid.is_empty());
        let of_metadata = self.meta.annotations.get(RUN).cloned();
        [of_status, of_metadata]
            .into_iter()
            .flatten()
            .find(|uid| *uid != self.meta.uid)
    }

    /// For a run that an older release finished, or whose annotations were replaced.
    async fn mark(&self) -> anyhow::Result<()> {
        let Meta {
            namespace,
            name,
            uid,
            ..
        } = &self.meta;
        let cluster = &self.context.cluster;
        cluster
            .annotate(K::KIND, namespace, name, uid, json!({RUN: uid}))
            .await
    }

    /// Also marks the run, in the same write, so that none starts without its mark.
    async fn set_finalizer(&mut self, wanted: bool) -> anyhow::Result<()> {
        let finalizers: Vec<_> = self
            .meta
            .finalizers
            .iter()
            .map(String::as_str)
            .filter(|name| *name != FINALIZER)
            .chain(wanted.then_some(FINALIZER))
            .collect();
        let patch = json!({
            "metadata": {
                "resourceVersion": self.meta.resource_version,
                "finalizers": finalizers,
                "annotations": {RUN: self.meta.annotations.get(RUN).unwrap_or(&self.meta.uid)},
            },
        });
        self.meta = self
            .context
            .cluster
            .patch::<Resource<IgnoredAny>>(K::KIND, &self.meta.namespace, &self.meta.name, patch)
            .await?
            .metadata;
        Ok(())
    }

    pub fn is_changed(&self) -> bool {
        self.status != self.stored
    }

    /// Stores the status. Only what it says once this has succeeded may be acted on.
    pub async fn save(&mut self) -> anyhow::Result<()> {
        if !self.is_changed() {
            return Ok(());
        }
        self.meta = self
            .context
            .cluster
            .replace_status(K::KIND, &self.meta, &self.status)
            .await?;
        let mut before = std::mem::replace(&mut self.stored, self.status.clone());
        K::publish(self, &before);
        let after = K::progress(&mut self.status);
        self.context
            .publish_progress(K::KIND, &self.meta, K::progress(&mut before), after)
            .await;
        failpoint::reach("saved");
        Ok(())
    }

    /// Whether someone has asked for its end.
    pub async fn interruption(&self, terms: &Terms<'_>) -> anyhow::Result<Option<Ending>> {
        if let Some(barrier) = self.context.barrier(&terms.reach).await? {
            return Ok(Some(barrier.ending()));
        }
        let message = match self.meta.annotations.get(STOP) {
            Some(why) => {
                let path = ["metadata", "annotations", STOP];
                let author = self.context.author(K::KIND, &self.meta, &path).await?;
                let message = format!("it was stopped: {}", clipped(why, 500));
                author.sign(message.trim_end_matches([':', ' ']))
            }
            None if self.meta.deletion_timestamp.is_some() => "it was deleted".into(),
            None => return Ok(None),
        };
        Ok(Some(Ending::new(Phase::Aborted, message, now())))
    }

    /// Makes sure of the group, for a run that has started.
    pub async fn lost_group(&self, terms: &Terms<'_>) -> anyhow::Result<Option<Ending>> {
        let Some(group) = terms.group else {
            return Ok(None);
        };
        let rival = self.context.hold_group(group, K::KIND, &self.meta).await?;
        Ok(rival.map(|rival| {
            let why = format!("{rival} has taken the exclusion group {group}");
            Ending::new(Phase::Aborted, why, now())
        }))
    }

    async fn read_checks_before(&mut self, terms: &Terms<'_>) {
        let progress = K::progress(&mut self.status);
        let namespace = &self.meta.namespace;
        progress.checks = self
            .context
            .take_readings(terms.checks, namespace, &Timeline::Before, &progress.checks)
            .await;
    }

    /// The key is used up even if the run then cannot start, so that no later sync starts it.
    async fn has_its_key(&mut self, terms: &Terms<'_>) -> anyhow::Result<bool> {
        let Some(key) = terms.once else {
            return match self.context.tenancy.permit_no_key() {
                Err(refusal) if !self.context.is_child(&self.meta).await? => {
                    self.reject(refusal);
                    Ok(false)
                }
                _ => Ok(true),
            };
        };
        let Some(first) = self.context.claim_key(key, K::KIND, &self.meta).await? else {
            return Ok(true);
        };
        let refusal = first.refusal();
        self.reject(&refusal);
        let conditions = &mut self.progress().conditions;
        set_condition(conditions, FENCED, true, &first.verdict(), &refusal, now());
        Ok(false)
    }

    /// If it may not start now, its status is set to say why.
    pub async fn may_start(&mut self, terms: &Terms<'_>) -> anyhow::Result<bool> {
        if !self.has_its_key(terms).await? {
            return Ok(false);
        }
        let is_late = || {
            terms.start_by.filter(|limit| now() > *limit).map(|limit| {
                Ending::new(
                    Phase::Failed,
                    format!("it could not start by {limit}"),
                    now(),
                )
            })
        };
        let mut ending = self.interruption(terms).await?.or_else(is_late);
        if ending.is_none()
            && let Some(group) = terms.group
            && let Some(rival) = self.context.hold_group(group, K::KIND, &self.meta).await?
        {
            self.progress().enter(
                Phase::Pending,
                &format!("waiting for {rival}, which holds the exclusion group {group}"),
                now(),
            );
            return Ok(false);
        }
        if ending.is_none() {
            self.read_checks_before(terms).await;
            ending = checks::decide::abort(&self.progress().checks, now()).or_else(is_late);
        }
        match ending {
            Some(ending) => self.progress().finish(ending, now()),
            None if self
                .progress()
                .checks
                .iter()
                .any(|reading| reading.failures > 0) =>
            {
                self.progress()
                    .enter(Phase::Pending, "waiting for its checks to pass", now())
            }
            None => return Ok(true),
        }
        Ok(false)
    }

    /// For a run that has not started, and never can.
    pub fn reject(&mut self, why: impl std::fmt::Display) {
        self.progress()
            .finish(Ending::new(Phase::Failed, why.to_string(), now()), now());
    }
}
