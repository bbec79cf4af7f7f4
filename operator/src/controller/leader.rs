//! Leader election. Nothing's safety rests on it: a stalled leader is held back by locks and gates.

use std::time::Duration;

use serde_json::Value;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use super::lease::{holder, swap};
use crate::cluster::{Cluster, LEASE};

const NAME: &str = "faultd-operator";
const TERM: Duration = Duration::from_secs(12);
const RENEW_EVERY: Duration = Duration::from_secs(2);

pub struct Leadership {
    pub cluster: Cluster,
    pub namespace: String,
    pub identity: String,
    /// How the latest call went. Every replica makes one each second or two, so this is whether
    /// it can do its work.
    pub readiness: watch::Sender<Result<(), String>>,
}

impl Leadership {
    /// Hands the lease to `to`, if `may` says so of it as it is now.
    async fn hand(&self, to: &str, may: impl FnOnce(&Value) -> bool) -> anyhow::Result<bool> {
        let handed = self.try_to_hand(to, may).await;
        self.readiness.send_modify(|readiness| {
            *readiness = match &handed {
                Ok(_) => Ok(()),
                Err(error) => Err(format!("{error:#}")),
            };
        });
        handed
    }

    async fn try_to_hand(
        &self,
        to: &str,
        may: impl FnOnce(&Value) -> bool,
    ) -> anyhow::Result<bool> {
        let lease = self.cluster.get(LEASE, &self.namespace, NAME).await?;
        Ok(lease.as_ref().is_none_or(may)
            && swap(
                &self.cluster,
                &self.namespace,
                NAME,
                lease.as_ref(),
                to,
                Value::Null,
            )
            .await?)
    }

    pub async fn acquire(&self) {
        // The holder is timed by our own clock, from when its lease last changed.
        let mut seen = (Value::Null, Instant::now());
        loop {
            let is_free = |lease: &Value| {
                if lease["spec"] != seen.0 {
                    seen = (lease["spec"].clone(), Instant::now());
                }
                ["", self.identity.as_str()].contains(&holder(lease)) || seen.1.elapsed() > TERM
            };
            match self.hand(&self.identity, is_free).await {
                Ok(true) => return,
                Ok(false) => {}
                Err(error) => {
                    tracing::warn!(
                        target: "faultd",
                        error = format!("{error:#}"),
                        "cannot take part in the election"
                    )
                }
            }
            sleep(RENEW_EVERY / 2).await;
        }
    }

    /// Returns when the lead is lost.
    pub async fn keep(&self) -> anyhow::Error {
        let mut renewed = Instant::now();
        loop {
            sleep(RENEW_EVERY).await;
            match self
                .hand(&self.identity, |lease| holder(lease) == self.identity)
                .await
            {
                Ok(true) => renewed = Instant::now(),
                Ok(false) => return anyhow::anyhow!("another replica has taken the lead"),
                Err(error) if renewed.elapsed() > TERM => {
                    return error.context("cannot keep the lead");
                }
                Err(_) => {}
            }
        }
    }

    pub async fn resign(&self) -> anyhow::Result<()> {
        self.hand("", |lease| holder(lease) == self.identity)
            .await?;
        Ok(())
    }
}
