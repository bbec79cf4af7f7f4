//! Exclusion groups. Each is one Lease, claimed by compare-and-swap.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::Context;
use super::lease::{holder, swap};
use crate::api::{Progress, Resource, after, now};
use crate::cluster::{EXPERIMENT, Kind, LEASE, Meta, WORKFLOW};

/// When the holder's object was first found to be gone.
const MISSING_SINCE: &str = "faultd.io/holder-missing-since";

fn lease_name(group: &str) -> String {
    format!("faultd-group-{group}")
}

fn identity(kind: Kind, run: &Meta) -> String {
    format!("{}/{}/{}/{}", kind.name, run.namespace, run.name, run.uid)
}

impl Context {
    /// Claims the group, or confirms the claim. If another run has it, returns that run's name.
    pub async fn hold_group(
        &self,
        group: &str,
        kind: Kind,
        run: &Meta,
    ) -> anyhow::Result<Option<String>> {
        let name = lease_name(group);
        let ours = identity(kind, run);
        let lease: Option<Value> = self.cluster.get(LEASE, &self.namespace, &name).await?;
        let current = lease.as_ref().map_or("", holder);
        if current == ours {
            return Ok(None);
        }
        if let (Some(lease), [kind, namespace, other, uid]) =
            (&lease, &current.split('/').collect::<Vec<_>>()[..])
        {
            let kind = if *kind == WORKFLOW.name {
                WORKFLOW
            } else {
                EXPERIMENT
            };
            let found = self
                .cluster
                .get::<Resource<Progress>>(kind, namespace, other)
                .await?
                .filter(|found| found.metadata.uid == *uid);
            let missing_since = lease["metadata"]["annotations"][MISSING_SINCE]
                .as_str()
                .and_then(|time| time.parse::<Timestamp>().ok());
            let is_over = match (found, missing_since) {
                (Some(found), _) => found.status.phase.is_final(),
                // Its finalizer was taken off by hand, so its faults may last until their leases
                // lapse.
                (None, Some(since)) => {
                    now() > after(since, self.quiet_period())
                        && !self.runs_with_outages().await?.contains_key(*uid)
                }
                (None, None) => swap(
                    &self.cluster,
                    &self.namespace,
                    &name,
                    Some(lease),
                    current,
                    json!({MISSING_SINCE: now()}),
                )
                .await
                .map(|_| false)?,
            };
            if !is_over {
                return Ok(Some(format!("{} {namespace}/{other}", kind.name)));
            }
        }
        let won = swap(
            &self.cluster,
            &self.namespace,
            &name,
            lease.as_ref(),
            &ours,
            Value::Null,
        )
        .await?;
        Ok((!won).then(|| "another run".to_owned()))
    }

    /// Only for a run whose status says that it has finished.
    pub async fn release_group(&self, group: &str, kind: Kind, run: &Meta) -> anyhow::Result<()> {
        let name = lease_name(group);
        if let Some(lease) = self
            .cluster
            .get::<Value>(LEASE, &self.namespace, &name)
            .await?
            .filter(|lease| holder(lease) == identity(kind, run))
        {
            swap(
                &self.cluster,
                &self.namespace,
                &name,
                Some(&lease),
                "",
                Value::Null,
            )
            .await?;
        }
        Ok(())
    }
}
