//! A list and the changes after it, for a reader who must know within seconds that it has fallen
//! behind. A long watch on a connection that has died looks just like a quiet one.

use std::time::Duration;

use anyhow::Context as _;
use futures_util::StreamExt;
use kube::api::{WatchEvent, WatchParams};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::timeout;

use super::{Cluster, Kind, explain};
use crate::api::Resource;

/// The API server sends a bookmark 2 s before a watch ends, so this must be longer.
const WATCH_SECONDS: u32 = 3;
const SILENCE_TIMEOUT: Duration = Duration::from_secs(5);
const SILENT: &str = "the Kubernetes API has stopped answering";

pub struct Listing<T> {
    pub items: Vec<T>,
    pub version: String,
}

pub enum Change {
    Put(Resource<Value>),
    Deleted(Resource<Value>),
}

impl Cluster {
    pub async fn listing<T: DeserializeOwned>(
        &self,
        kind: Kind,
        namespace: &str,
        labels: &str,
    ) -> anyhow::Result<Listing<T>> {
        let within = kind.within(namespace);
        self.pages(labels, |params| within.list(params)).await
    }

    /// Tells of the changes after `version` for a few seconds, and moves `version` on. Fails with
    /// 410 if that is too old.
    pub async fn watch_briefly(
        &self,
        kind: Kind,
        namespace: &str,
        version: &mut String,
        mut tell: impl FnMut(Change),
    ) -> anyhow::Result<()> {
        let params = WatchParams::default().timeout(WATCH_SECONDS);
        let request = kind.within(namespace).watch(&params, version)?;
        let events = self.0.request_events::<Resource<Value>>(request);
        let events = timeout(SILENCE_TIMEOUT, events).await.ok();
        let events = events.context(SILENT)?.map_err(explain)?;
        let mut events = std::pin::pin!(events);
        loop {
            let event = timeout(SILENCE_TIMEOUT, events.next()).await.ok();
            match event.context(SILENT)?.transpose().map_err(explain)? {
                None => return Ok(()),
                Some(WatchEvent::Added(object) | WatchEvent::Modified(object)) => {
                    version.clone_from(&object.metadata.resource_version);
                    tell(Change::Put(object));
                }
                Some(WatchEvent::Deleted(object)) => {
                    version.clone_from(&object.metadata.resource_version);
                    tell(Change::Deleted(object));
                }
                Some(WatchEvent::Bookmark(mark)) => *version = mark.metadata.resource_version,
                Some(WatchEvent::Error(status)) => return Err(explain(kube::Error::Api(status))),
            }
        }
    }
}
