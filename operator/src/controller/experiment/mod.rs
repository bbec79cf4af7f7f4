//! The Experiment controller.

mod admit;
mod begin;
mod conclude;
mod decide;
mod executor;
mod notify;

use std::time::Duration;

use faultd_proto::Invalid;
use faultd_proto::text::printable;
use jiff::Timestamp;

pub use self::decide::{MARGIN, START_WINDOW};
use super::checks::decide::{self as checks, Timeline};
use super::run::{Run, RunKind, Terms, WAITING_POLL};
use crate::api::contents;
use crate::api::experiment::{Experiment, Status, Victim, VictimState};
use crate::api::{Ending, Phase, Progress, after, now};
use crate::cluster::{self, EXPERIMENT};
use crate::selection;

const POLL: Duration = Duration::from_secs(2);

/// Each pass renews every lease, so a short interval of a check cannot bring them closer than this.
const SHORTEST_POLL: Duration = Duration::from_millis(500);

pub struct Kind;

impl RunKind for Kind {
    const KIND: cluster::Kind = EXPERIMENT;
    type Status = Status;

    fn progress(status: &mut Status) -> &mut Progress {
        &mut status.progress
    }

    fn publish(run: &Run<Self>, before: &Status) {
        notify::publish(run, before);
    }

    async fn advance(run: &mut Run<Self>) -> anyhow::Result<Duration> {
        // The policy may have changed since the start, and then the fault is ended.
        let permitted = Experiment::parse(&run.spec).and_then(|experiment| {
            run.context
                .tenancy
                .permit(&experiment, &run.meta.namespace)?;
            Ok(experiment)
        });
        let mut is_interrupted = false;
        match (&permitted, run.status.progress.start_time) {
            (Err(mistake), None) => run.reject(mistake),
            (Ok(experiment), None) => {
                match run
                    .begin(experiment)
                    .await
                    .map_err(anyhow::Error::downcast::<Invalid>)
                {
                    Err(Ok(mistake)) => run.reject(mistake),
                    Err(Err(error)) => return Err(error),
                    Ok(()) => {}
                }
            }
            (Err(mistake), Some(_)) => {
                let ending = Ending::new(Phase::Failed, &mistake.0, now());
                run.status.progress.end_with(ending);
            }
            (Ok(experiment), Some(_)) => is_interrupted = run.reconsider(experiment).await?,
        }
        if run.status.progress.start_time.is_none() {
            return Ok(WAITING_POLL);
        }
        let experiment = permitted.ok();
        let is_watched = |status: &Status| {
            let experiment = experiment.as_ref().filter(|_| !is_interrupted);
            experiment.is_some_and(|experiment| conclude::is_watched(status, experiment))
        };
        let waits = is_watched(&run.status);
        conclude::conclude(&mut run.status, waits, now());
        run.save().await?;
        if run.status.progress.phase.is_final() {
            return Ok(Duration::ZERO);
        }

        executor::advance(run, experiment.as_ref()).await?;
        let mut pause = SHORTEST_POLL;
        if let Some(experiment) = &experiment {
            let has_newcomers = run.take_newcomers(experiment).await?;
            if let Some(ending) = decide::natural_end(&run.status, experiment, now()) {
                run.status.progress.ending.get_or_insert(ending);
            }
            conclude::mark_times(&mut run.status, now());
            let has_aborted = is_watched(&run.status) && run.watch(experiment).await?;
            pause = if has_newcomers || has_aborted {
                Duration::ZERO
            } else {
                run.pause(experiment)
            };
        }
        let waits = is_watched(&run.status);
        conclude::conclude(&mut run.status, waits, now());
        Ok(pause)
    }
}

impl Run<Kind> {
    fn terms<'a>(&self, experiment: &'a Experiment) -> Terms<'a> {
        let spec = &experiment.spec;
        Terms {
            start_by: spec.start_by,
            once: spec.once.as_deref(),
            group: spec.exclusion_group.as_deref(),
            checks: &spec.checks,
            reach: contents::reach([&self.spec], &self.meta.namespace),
        }
    }

    /// Returns whether someone has asked for its end.
    async fn reconsider(&mut self, experiment: &Experiment) -> anyhow::Result<bool> {
        let is_on = self.status.progress.ending.is_none();
        if (is_on || conclude::is_watched(&self.status, experiment))
            && let Some(interruption) = self.interruption(&self.terms(experiment)).await?
        {
            self.status.progress.end_with(interruption);
            return Ok(true);
        }
        if is_on {
            self.status.progress.ending = match decide::natural_end(&self.status, experiment, now())
            {
                None => self.lost_group(&self.terms(experiment)).await?,
                ending => ending,
            };
        }
        Ok(false)
    }

    /// Reads the checks. Returns whether one has ended the run just now.
    async fn watch(&mut self, experiment: &Experiment) -> anyhow::Result<bool> {
        let timeline = conclude::timeline(&self.status, experiment);
        let was_cut_short = self.status.progress.is_cut_short();
        // A slow check must not hold up the recovery.
        if was_cut_short && !matches!(timeline, Timeline::After { .. }) {
            return Ok(false);
        }
        // What came of the calls is stored first, because a reading can take ten seconds.
        conclude::conclude(&mut self.status, true, now());
        self.save().await?;
        self.read_and_renew(experiment, timeline).await?;
        let Some(ending) = checks::abort(&self.status.progress.checks, now()) else {
            return Ok(false);
        };
        self.status.progress.end_with(ending);
        Ok(!was_cut_short)
    }

    /// A reading can take longer than a short lease lasts.
    async fn read_and_renew(
        &mut self,
        experiment: &Experiment,
        timeline: Timeline,
    ) -> anyhow::Result<()> {
        let context = self.context.clone();
        let checks = experiment.spec.checks.clone();
        let namespace = self.meta.namespace.clone();
        let earlier = self.status.progress.checks.clone();
        let mut readings = tokio::spawn(async move {
            context
                .take_readings(&checks, &namespace, &timeline, &earlier)
                .await
        });
        self.status.progress.checks = loop {
            match tokio::time::timeout(self.context.lease / 3, &mut readings).await {
                Ok(readings) => break readings?,
                Err(_) => executor::advance(self, Some(experiment)).await?,
            }
        };
        Ok(())
    }

    /// Until the next reading is due, or the fault is expected to have expired.
    fn pause(&self, experiment: &Experiment) -> Duration {
        let progress = &self.status.progress;
        if progress.ending.is_some() && progress.fault_end_time.is_none() {
            // A machine takes minutes to come back, and its provider limits calls.
            return match self.status.cloud {
                Some(_) => 2 * SHORTEST_POLL,
                None => SHORTEST_POLL,
            };
        }
        let is_waiting = |victim: &Victim| victim.state == VictimState::Chosen;
        if experiment.action.is_outage() && self.status.victims.iter().any(is_waiting) {
            return SHORTEST_POLL;
        }
        let timeline = conclude::timeline(&self.status, experiment);
        let readings = experiment.spec.checks.iter().filter_map(|check| {
            Some(checks::next_due(
                check,
                checks::last(check, &progress.checks)?,
                &timeline,
            ))
        });
        let expiry = self.status.deadline.filter(|_| progress.ending.is_none());
        let next = readings
            .chain(expiry)
            .fold(after(now(), POLL), Timestamp::min);
        let wait = Duration::try_from(next.duration_since(now())).unwrap_or_default();
        wait.max(SHORTEST_POLL)
    }

    /// Returns whether any joined. They are hit in the next pass.
    ///
    /// It comes after the leases are renewed and its time is bounded, so that a slow or failing
    /// list cannot end the faults that are on.
    async fn take_newcomers(&mut self, experiment: &Experiment) -> anyhow::Result<bool> {
        let vacancies = selection::vacancies(&experiment.spec, &self.status.victims);
        if vacancies == 0 || !decide::takes_newcomers(&self.status, experiment, now()) {
            return Ok(false);
        }
        let context = &self.context;
        let look = async {
            let cluster = &context.cluster;
            let nodes = context.recent_nodes().await?;
            let all =
                selection::candidates(cluster, experiment, &self.meta.namespace, &nodes).await?;
            let mut fresh = selection::newcomers(&self.status.victims, all);
            selection::heed_namespaces(cluster, &mut fresh).await?;
            fresh.retain(|candidate| !candidate.opts_out);
            let (room, turn) = context.room_for(experiment, &fresh).await?;
            anyhow::Ok((room.fill(fresh, vacancies), turn))
        };
        let found = tokio::time::timeout(context.lease / 4, look).await;
        let ((newcomers, limit), _turn) = match found.unwrap_or_else(|elapsed| Err(elapsed.into()))
        {
            Ok(found) => found,
            Err(error) => {
                tracing::warn!(
                    target: "faultd",
                    name = self.meta.full_name(),
                    error = printable(&format!("{error:#}")),
                    "cannot look for new pods"
                );
                return Ok(false);
            }
        };
        if let Some(limit) = limit {
            self.status.held_back = limit;
        }
        let joined = now();
        if newcomers.is_empty() || !decide::takes_newcomers(&self.status, experiment, joined) {
            return Ok(false);
        }
        decide::add_victims(&mut self.status, newcomers, Some(joined));
        conclude::conclude(&mut self.status, false, joined);
        self.save().await?;
        Ok(true)
    }
}
