//! `stop`: ends one run, and keeps its record.

use std::time::{Duration, Instant};

use anyhow::{Context as _, ensure};
use faultd_proto::text::printable;
use serde::de::IgnoredAny;
use serde_json::json;

use super::{Session, show};
use crate::api::{PARENT_LABEL, Progress, Resource, STOP, clipped};
use crate::cluster::{EXPERIMENT, Kind, Meta, WORKFLOW};

impl Session {
    pub async fn ask_to_stop(&self, kind: Kind, run: &Meta, reason: &str) -> anyhow::Result<()> {
        let patch =
            json!({"metadata": {"uid": run.uid, "annotations": {STOP: clipped(reason, 200)}}});
        self.cluster
            .patch_signed::<IgnoredAny>(kind, &run.namespace, &run.name, patch)
            .await?;
        Ok(())
    }

    /// Those that have not finished, without the steps of a workflow, which end with it.
    pub async fn open_runs(&self, namespace: &str) -> anyhow::Result<Vec<(Kind, Meta)>> {
        let mut open = Vec::new();
        for kind in [WORKFLOW, EXPERIMENT] {
            let runs = self.cluster.list::<Resource<Progress>>(kind, namespace, "");
            for run in runs.await? {
                let parent = run.metadata.labels.get(PARENT_LABEL);
                let is_step = open
                    .iter()
                    .any(|(_, known): &(Kind, Meta)| Some(&known.uid) == parent);
                if !run.status.phase.is_final() && !is_step {
                    open.push((kind, run.metadata));
                }
            }
        }
        Ok(open)
    }

    pub async fn stop(&self, resource: &str, reason: &str) -> anyhow::Result<bool> {
        let (kind, found) = self.find(resource, &[WORKFLOW, EXPERIMENT]).await?;
        let run = &found.metadata;
        self.ask_to_stop(kind, run, reason).await?;
        let start = Instant::now();
        loop {
            let found = self.cluster.reread::<Progress>(kind, run).await?;
            let progress = found
                .context("it was deleted before its end was seen")?
                .status;
            if progress.phase.is_final() {
                let line = format!("{:?}: {}", progress.phase, progress.message);
                show(self.format, &json!(progress), || printable(&line))?;
                return Ok(true);
            }
            ensure!(
                start.elapsed() < self.timeout,
                "the stop is recorded, but the run is still {:?}: {}",
                progress.phase,
                progress.message
            );
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    }
}
