//! A ConfigMap that lists each run that may have tags in a cloud. It outlasts a run whose finalizer
//! was taken off by hand, and says where to look.

use std::collections::BTreeMap;

use faultd_cloud::Action;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Account;
use crate::cluster::{CONFIG_MAP, Meta, unless};
use crate::controller::Context;

const NAME: &str = "faultd-cloud-runs";

/// This is stored, so its fields are only ever added.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    /// As namespace/name.
    pub experiment: String,
    pub account: Account,
    pub fault: Action,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stored {
    data: BTreeMap<String, String>,
}

impl Context {
    /// By the run's UID.
    pub(super) async fn ledger(&self) -> anyhow::Result<BTreeMap<String, Entry>> {
        let stored = self
            .cluster
            .get::<Stored>(CONFIG_MAP, &self.namespace, NAME);
        let entries = stored.await?.unwrap_or_default().data.into_iter();
        let read = |(uid, text): (String, String)| Some((uid, serde_json::from_str(&text).ok()?));
        Ok(entries.filter_map(read).collect())
    }

    /// Returns whether the ConfigMap exists.
    async fn set_entry(&self, uid: &str, value: Value) -> anyhow::Result<bool> {
        let patch = json!({"data": {uid: value}});
        let cluster = &self.cluster;
        let patched = cluster.patch::<IgnoredAny>(CONFIG_MAP, &self.namespace, NAME, patch);
        Ok(unless(&[404], patched.await)?.is_some())
    }

    pub async fn enter_in_ledger(
        &self,
        run: &Meta,
        account: &Account,
        fault: Action,
    ) -> anyhow::Result<()> {
        let entry = serde_json::to_string(&Entry {
            experiment: run.full_name(),
            account: account.clone(),
            fault,
        })?;
        if !self.set_entry(&run.uid, entry.as_str().into()).await? {
            // If another run has just made it, this fails, and the next pass adds the entry.
            let first = json!({"metadata": {"name": NAME}, "data": {&run.uid: entry}});
            self.cluster
                .create(CONFIG_MAP, &self.namespace, first)
                .await?;
        }
        Ok(())
    }

    pub async fn remove_from_ledger(&self, uid: &str) -> anyhow::Result<()> {
        self.set_entry(uid, Value::Null).await?;
        Ok(())
    }
}
