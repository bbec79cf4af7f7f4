//! `preview` and `status`: who would be hit, and what would stop a run.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context as _, ensure};
use faultd_proto::output::headed;
use faultd_proto::text::printable;
use serde_json::{Value, json};

use super::{Session, files, show};
use crate::api::contents;
use crate::api::preview::{Outlook, Status};
use crate::api::{Resource, check_label};
use crate::cluster::{PREVIEW, code_of};

fn list(items: &[impl ToString]) -> String {
    let texts: Vec<_> = items.iter().map(ToString::to_string).collect();
    texts.join(", ")
}

fn describe(outlook: &Outlook) -> String {
    let Outlook {
        resource,
        fault,
        matching,
        ..
    } = outlook;
    let heading = format!("{resource}: {fault}; {}", outlook.odds());
    let rows = outlook.candidates.iter().cloned();
    let rows = rows.map(|place| [place.name, place.node, place.zone.unwrap_or_default()]);
    let mut lines = vec![
        printable(&heading),
        headed(["CANDIDATE", "NODE", "ZONE"], rows),
    ];
    if *matching > outlook.candidates.len() {
        lines.push(format!("and {} more", matching - outlook.candidates.len()));
    }
    if outlook.opted_out > 0 {
        lines.push(format!("{} more opt out", outlook.opted_out));
    }
    if !outlook.peers.is_empty() {
        lines.push(format!("peers: {}", list(&outlook.peers)));
    }
    for service in outlook.services.iter().flatten() {
        lines.push(format!(
            "behind {}: {}",
            list(&service.addresses),
            list(&service.endpoints)
        ));
    }
    lines.join("\n")
}

impl Session {
    pub async fn preview(&self, paths: &[PathBuf], asks_operator: bool) -> anyhow::Result<bool> {
        let mut all = Vec::new();
        let mut barrier = String::new();
        for resource in files::faultd_resources(paths)? {
            let namespace = resource["metadata"]["namespace"].as_str();
            let namespace = namespace.unwrap_or(&self.namespace);
            let kind = resource["kind"].as_str().unwrap_or_default();
            let title = format!("{kind} {namespace}/{}", files::name_of(&resource));
            let answer = self.look(kind, &resource["spec"], namespace, asks_operator);
            let answer = answer.await.with_context(|| title.clone())?;
            for mut outlook in answer.experiments {
                outlook.resource.insert_str(0, &title);
                all.push(outlook);
            }
            barrier = barrier.max(answer.barrier);
        }
        show(self.format, &json!(all), || {
            let texts: Vec<_> = all.iter().map(describe).collect();
            texts.join("\n\n")
        })?;
        ensure!(
            all.iter().all(|outlook| outlook.victims > 0),
            "an experiment has no victim, and would fail"
        );
        ensure!(barrier.is_empty(), "it could not start now: {barrier}");
        Ok(true)
    }

    pub async fn status(&self) -> anyhow::Result<bool> {
        let barrier = self.ask(&self.namespace, json!({})).await?.barrier;
        let may_run = barrier.is_empty();
        let answer = json!({"namespace": self.namespace, "mayRun": may_run, "barrier": barrier});
        show(self.format, &answer, || match may_run {
            true => format!("runs may start in {}", self.namespace),
            false => printable(&barrier),
        })?;
        Ok(may_run)
    }

    /// With the user's own rights if they are enough, which needs no operator.
    pub(super) async fn look(
        &self,
        kind: &str,
        spec: &Value,
        namespace: &str,
        asks_operator: bool,
    ) -> anyhow::Result<Status> {
        check_label("namespace", namespace)?;
        // Only the operator has the credentials for an outage, and knows what it must spare.
        let experiments = contents::experiments_in(kind, spec)?;
        let has_outage = experiments.iter().any(|(_, one)| one.action.is_outage());
        if !asks_operator && !has_outage {
            match crate::preview::of(&self.cluster, kind, spec, namespace).await {
                Err(error) if code_of(&error) == Some(403) => {}
                experiments => {
                    return Ok(Status {
                        experiments: experiments?,
                        ..Status::default()
                    });
                }
            }
        }
        let answer = self
            .ask(namespace, json!({"kind": kind, "spec": spec}))
            .await?;
        ensure!(answer.refusal.is_empty(), answer.refusal);
        Ok(answer)
    }

    async fn ask(&self, namespace: &str, spec: Value) -> anyhow::Result<Status> {
        self.put_question(namespace, json!({"spec": spec})).await
    }

    /// Makes a Preview, waits for the operator's answer, and deletes it.
    pub(super) async fn put_question(
        &self,
        namespace: &str,
        mut question: Value,
    ) -> anyhow::Result<Status> {
        question["metadata"]["generateName"] = "preview-".into();
        let made = self.cluster.create(PREVIEW, namespace, question).await?;
        let mut preview: Resource<Status> = serde_json::from_value(made)?;
        let start = Instant::now();
        while !preview.status.answered && start.elapsed() < self.timeout {
            tokio::time::sleep(Duration::from_millis(200)).await;
            let found = self.cluster.get(PREVIEW, namespace, &preview.metadata.name);
            preview = found
                .await?
                .context("the question was deleted before its answer came")?;
        }
        self.cluster
            .delete(PREVIEW, &preview.metadata, None)
            .await?;
        ensure!(
            preview.status.answered,
            "the operator has not answered; see whether it is running"
        );
        Ok(preview.status)
    }
}
