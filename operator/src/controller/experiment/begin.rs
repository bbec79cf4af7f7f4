//! Chooses a run's victims and stores them. Nothing acts before that.

use super::{Kind, conclude, decide};
use crate::api::experiment::{Experiment, Spec};
use crate::api::outage::CloudRun;
use crate::api::{contents, now};
use crate::cluster::EXPERIMENT;
use crate::controller::run::Run;
use crate::guardrails::Room;
use crate::selection::Candidate;
use crate::{peers, selection};

impl Run<Kind> {
    pub(super) async fn begin(&mut self, experiment: &Experiment) -> anyhow::Result<()> {
        self.status.fault = experiment.action.name().to_owned();
        contents::vet(EXPERIMENT.name, &self.spec)?;
        if !self.may_start(&self.terms(experiment)).await? {
            Ok(())
        } else if experiment.action.is_outage() {
            self.begin_outage(experiment).await
        } else {
            self.begin_on_pods_or_nodes(experiment).await
        }
    }

    async fn begin_on_pods_or_nodes(&mut self, experiment: &Experiment) -> anyhow::Result<()> {
        let cluster = &self.context.cluster;
        let namespace = &self.meta.namespace;
        let nodes = selection::nodes(cluster).await?;
        let mut candidates = selection::candidates(cluster, experiment, namespace, &nodes).await?;
        selection::heed_namespaces(cluster, &mut candidates).await?;
        let peers = peers::resolve(cluster, experiment, namespace, &nodes).await?;
        let services = peers::services(cluster, experiment, &peers).await?;
        let (room, _turn) = self.context.room_for(experiment, &candidates).await?;
        if self.is_interrupted(experiment).await? {
            return Ok(());
        }
        let mut chosen = self.draw(&experiment.spec, candidates, room)?;
        if experiment.spec.once_per_packet {
            self.status.victim_peers = peers.mark_victims(&mut chosen, &services);
        }
        self.status.services = services;
        self.status.ported_peers = peers.ported;
        let chosen = selection::for_each_part(experiment, chosen);
        decide::start(&mut self.status, experiment, chosen, peers.addresses, now());
        conclude::conclude(&mut self.status, false, now());
        self.save().await
    }

    async fn begin_outage(&mut self, experiment: &Experiment) -> anyhow::Result<()> {
        let field = self.context.outage_field(experiment, &self.meta.namespace);
        let field = field.await?;
        let mut candidates = field.candidates.clone();
        let spec = selection::drop_refused(&experiment.spec, &mut candidates)?;
        let chosen = self.draw(&spec, candidates, Room::default())?;
        let drill = field.plan(experiment, &self.meta.uid, &chosen).await?;
        if self.is_interrupted(experiment).await? {
            return Ok(());
        }
        let status = &mut self.status;
        decide::start(status, experiment, chosen, Vec::new(), now());
        if let (Some(mut drill), Some(first)) = (drill, status.victims.first()) {
            drill.begin(decide::start_by(status, experiment, first), status.deadline);
            let secret = experiment.spec.cloud_secret.clone();
            status.cloud = Some(CloudRun { secret, drill });
        }
        conclude::conclude(status, false, now());
        self.save().await
    }

    /// Finding the victims takes time, and a deletion or a reboot cannot be undone.
    async fn is_interrupted(&mut self, experiment: &Experiment) -> anyhow::Result<bool> {
        let Some(ending) = self.interruption(&self.terms(experiment)).await? else {
            return Ok(false);
        };
        self.status.progress.finish(ending, now());
        Ok(true)
    }

    fn draw(
        &mut self,
        spec: &Spec,
        candidates: Vec<Candidate>,
        room: Room,
    ) -> anyhow::Result<Vec<Candidate>> {
        self.status.opted_out = candidates.iter().filter(|found| found.opts_out).count();
        let random = &mut fastrand::Rng::new();
        Ok(selection::draw(spec, candidates, room, random)?)
    }
}
