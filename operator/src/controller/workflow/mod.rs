//! The Workflow controller.

mod act;
mod calls;
mod decide;
mod http;
mod judge;
#[cfg(test)]
mod model;
mod silence;
mod task;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use faultd_proto::Invalid;
use futures_util::future::join_all;
use jiff::Timestamp;

pub use self::calls::Calls;
use self::decide::{Action, Child, ChildState, Facts};
use super::checks::decide::Timeline;
use super::run::{Run, RunKind, Terms, WAITING_POLL};
use crate::api::reading::Reading;
use crate::api::workflow::{Spec, Status, Step, Summary};
use crate::api::{
    GATE, PARENT_LABEL, Phase, Progress, Resource, clipped, contents, experiment, now,
};
use crate::cluster::{self, EXPERIMENT, POD, Pod, WORKFLOW};

const POLL: Duration = Duration::from_millis(750);

/// While a `finally` step waits for a refusal to pass.
const REFUSED_POLL: Duration = Duration::from_secs(2);

pub struct Kind;

impl RunKind for Kind {
    const KIND: cluster::Kind = WORKFLOW;
    type Status = Status;

    fn progress(status: &mut Status) -> &mut Progress {
        &mut status.progress
    }

    async fn advance(run: &mut Run<Self>) -> anyhow::Result<Duration> {
        let spec = match run.read_spec() {
            Ok(spec) => spec,
            Err(mistake) => {
                run.reject(mistake);
                return Ok(POLL);
            }
        };
        let experiments = spec.instances.iter().flat_map(|step| &step.experiment);
        let terms = Terms {
            reach: contents::reach(experiments, &run.meta.namespace),
            start_by: spec.start_by,
            once: spec.once.as_deref(),
            group: spec.exclusion_group.as_deref(),
            checks: &spec.checks,
        };
        if run.status.steps.is_empty() {
            if !run.may_start(&terms).await? {
                return Ok(WAITING_POLL);
            }
            if let Some(mistake) = run.rehearse_finally(&spec).await? {
                run.reject(mistake);
                return Ok(POLL);
            }
        }
        let pods = run.pods().await?;
        let mut facts = run.gather(&spec, &pods).await?;
        // After the children, so that one that a halt has ended is not taken for a failure.
        run.watch(&spec, &terms, &mut facts).await?;
        facts.now = now();
        let decided = Instant::now();
        decide::advance(&spec, &mut run.status, &facts, &mut fastrand::Rng::new());
        run.save().await?;

        run.delete_spent(&pods).await?;
        let actions = decide::actions(&spec, &run.status, &facts);
        for action in &actions {
            run.act(&spec, *action, decided, &mut facts).await?;
        }
        if !facts.refused.is_empty() {
            decide::advance(&spec, &mut run.status, &facts, &mut fastrand::Rng::new());
        }
        let is_waiting = |step: &Step| step.refused_since.is_some() && !step.phase.is_final();
        Ok(if run.status.steps.iter().any(is_waiting) {
            REFUSED_POLL
        } else if actions
            .iter()
            .any(|action| matches!(action, Action::Create(_)))
        {
            POLL / 10
        } else {
            POLL
        })
    }

    async fn tidy(run: &Run<Self>) -> anyhow::Result<()> {
        run.delete_spent(&run.pods().await?).await
    }
}

impl Run<Kind> {
    /// A step that policy forbids is reported before the first one runs.
    fn read_spec(&self) -> Result<Spec, Invalid> {
        if self.status.steps.is_empty() {
            contents::vet(WORKFLOW.name, &self.spec)?;
            let tenancy = &self.context.tenancy;
            tenancy.permit_resource(WORKFLOW.name, &self.spec, &self.meta.namespace)?;
        }
        Spec::parse(&self.spec)
    }

    async fn pods(&self) -> anyhow::Result<Vec<Pod>> {
        let selector = format!("{PARENT_LABEL}={}", self.meta.uid);
        self.context
            .cluster
            .list(POD, &self.meta.namespace, &selector)
            .await
    }

    /// What its children's names start with.
    fn prefix(&self) -> String {
        let name = clipped(&self.meta.name, 45).replace('.', "-");
        format!("{name}-{:.6}", self.meta.uid)
    }

    async fn gather(&self, spec: &Spec, pods: &[Pod]) -> anyhow::Result<Facts> {
        let context = &self.context;
        let mut facts = Facts {
            prefix: self.prefix(),
            quiet_period: context.quiet_period(),
            ..Facts::default()
        };
        if self.status.steps.iter().any(|step| step.vanished.is_some()) {
            facts.outages = context.runs_with_outages().await?.into_keys().collect();
        }
        for step in self
            .status
            .steps
            .iter()
            .filter(|step| decide::awaits_child(step))
        {
            let template = spec.template_of(step)?;
            let pod = pods.iter().find(|pod| pod.metadata.name == step.child);
            let child = match (&template.task, pod) {
                (Some(task), Some(pod)) => Some(Child {
                    uid: pod.metadata.uid.clone(),
                    state: task::state_of(&context.cluster, pod, task).await,
                }),
                (Some(_), None) => None,
                (None, _) if template.is_call() => context.calls.find(&self.meta.uid, &step.child),
                (None, _) => self.find_experiment(&step.child).await?,
            };
            facts
                .children
                .extend(child.map(|child| (step.child.clone(), child)));
        }
        Ok(facts)
    }

    async fn find_experiment(&self, name: &str) -> anyhow::Result<Option<Child>> {
        let cluster = &self.context.cluster;
        let found = cluster.get(EXPERIMENT, &self.meta.namespace, name).await?;
        let Some(Resource::<experiment::Status> {
            metadata, status, ..
        }) = found
        else {
            return Ok(None);
        };
        let summary = Summary::of_experiment(&status);
        let is_ours = metadata.labels.get(PARENT_LABEL) == Some(&self.meta.uid);
        let state = match status.progress.phase {
            phase if phase.is_final() => {
                ChildState::Finished(phase, status.progress.message, summary)
            }
            _ if is_ours && metadata.annotations.contains_key(GATE) => ChildState::Gated,
            _ => ChildState::Running(summary),
        };
        Ok(Some(Child {
            uid: metadata.uid,
            state,
        }))
    }

    /// Looks for a reason to stop, and reads the checks.
    async fn watch(
        &mut self,
        spec: &Spec,
        terms: &Terms<'_>,
        facts: &mut Facts,
    ) -> anyhow::Result<()> {
        let is_on = !self.status.steps.is_empty() && self.status.progress.ending.is_none();
        if !is_on && !judge::is_watched(spec, &self.status) {
            facts.readings = self.read_check_steps(spec).await;
            return Ok(());
        }
        facts.interruption = match self.interruption(terms).await? {
            None => self.lost_group(terms).await?,
            ending => ending,
        };
        if facts.interruption.is_none() {
            let timeline = judge::timeline(spec, &self.status);
            let earlier = &self.status.progress.checks;
            let own =
                self.context
                    .take_readings(&spec.checks, &self.meta.namespace, &timeline, earlier);
            let (own, of_steps) = tokio::join!(own, self.read_check_steps(spec));
            self.status.progress.checks = own;
            facts.readings = of_steps;
        }
        Ok(())
    }

    /// All at once, so that checks which time out do not add up and delay an abort.
    async fn read_check_steps(&self, spec: &Spec) -> HashMap<usize, Reading> {
        let timeline = &Timeline::During {
            since: Timestamp::UNIX_EPOCH,
            is_one_shot: false,
        };
        let steps = self.status.steps.iter().enumerate();
        let running = steps.filter(|(_, step)| step.phase == Phase::Running);
        let readings = running.filter_map(|(index, step)| {
            let check = spec.template_of(step).ok()?.check.as_ref()?;
            let last = step.result.checks.first();
            let reading = self
                .context
                .read_if_due(check, &self.meta.namespace, timeline, last);
            Some(async move { (index, reading.await) })
        });
        join_all(readings).await.into_iter().collect()
    }

    async fn delete_spent(&self, pods: &[Pod]) -> anyhow::Result<()> {
        let is_spent = |name: &str, uid: &str| decide::is_spent(&self.status, name, uid);
        self.context.calls.forget(&self.meta.uid, is_spent);
        for pod in pods.iter().map(|pod| &pod.metadata) {
            if pod.deletion_timestamp.is_none() && is_spent(&pod.name, &pod.uid) {
                self.context.cluster.delete(POD, pod, None).await?;
            }
        }
        Ok(())
    }
}
