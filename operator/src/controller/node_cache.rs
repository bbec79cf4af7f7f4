//! The nodes' labels, for runs that look for new pods every few seconds.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::Instant;

use super::Context;
use crate::selection::{self, NodesByName};

/// A node's labels seldom change, and a new node does not wait for this.
const MAX_AGE: Duration = Duration::from_secs(60);

/// An agent's pod can outlast its node, which must not cause a list at every pass.
const MIN_AGE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct NodeCache(Mutex<Option<(Instant, Arc<NodesByName>)>>);

impl Context {
    pub(super) async fn recent_nodes(&self) -> anyhow::Result<Arc<NodesByName>> {
        let mut cached = self.nodes.0.lock().await;
        if let Some((time, nodes)) = &*cached {
            let is_complete = || {
                self.agents
                    .all()
                    .keys()
                    .all(|node| nodes.contains_key(node))
            };
            if time.elapsed() < MIN_AGE || (time.elapsed() < MAX_AGE && is_complete()) {
                return Ok(nodes.clone());
            }
        }
        let nodes = Arc::new(selection::nodes(&self.cluster).await?);
        *cached = Some((Instant::now(), nodes.clone()));
        Ok(nodes)
    }
}
