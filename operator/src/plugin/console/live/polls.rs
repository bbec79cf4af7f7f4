//! What cannot be watched, and is asked for again while someone looks.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::{Control, Picture, Trouble};
use crate::api::census::CENSUS;
use crate::api::control::{NAME, NAMESPACE_NAME};
use crate::api::{after, now, preview};
use crate::cluster::{CONTROL, Kind, NAMESPACE_CONTROL, code_of};
use crate::plugin::console::Console;
use crate::plugin::control::CLUSTER;
use crate::selection;

/// With no page drawn for this long, nobody is looking.
const IDLE_AFTER: Duration = Duration::from_secs(15);

const CONTROL_PAUSE: Duration = Duration::from_secs(1);
const CENSUS_PAUSE: Duration = Duration::from_secs(4);
const SLOW_PAUSE: Duration = Duration::from_secs(30);

/// A failure is looked into again soon, and a denial seldom.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub enum Polled<T> {
    #[default]
    Loading,
    Failed(Trouble),
    Got(T),
}

impl<T> Polled<T> {
    pub fn value(&self) -> Option<&T> {
        match self {
            Self::Got(value) => Some(value),
            _ => None,
        }
    }

    pub fn trouble(&self) -> Option<&Trouble> {
        match self {
            Self::Failed(trouble) => Some(trouble),
            _ => None,
        }
    }
}

/// For each halt, the right that the user lacks, if any.
pub struct Rights {
    pub cluster_halt: Option<String>,
    pub namespace_halt: Option<String>,
}

pub fn start(console: &Arc<Console>) {
    poll(console, CONTROL_PAUSE, read_control, |all| &mut all.control);
    poll(console, CENSUS_PAUSE, ask_operator, |all| &mut all.answer);
    poll(console, SLOW_PAUSE, read_nodes, |all| &mut all.nodes);
    poll(console, SLOW_PAUSE, read_rights, |all| &mut all.rights);
}

fn poll<T: Send + 'static, Answer: Future<Output = anyhow::Result<T>> + Send + 'static>(
    console: &Arc<Console>,
    pause: Duration,
    ask: fn(Arc<Console>) -> Answer,
    slot: fn(&mut Picture) -> &mut Polled<T>,
) {
    let console = console.clone();
    let mut looked = console.live.looked.subscribe();
    tokio::spawn(async move {
        loop {
            if now() > after(*looked.borrow_and_update(), IDLE_AFTER) {
                // Whoever comes next must not be shown this as if it were new.
                *slot(&mut console.live.picture()) = Polled::Loading;
                let _ = looked.changed().await;
            }
            let (polled, pause) = match ask(console.clone()).await {
                Ok(value) => (Polled::Got(value), pause),
                Err(error) => {
                    let trouble = Trouble::from(&error);
                    let pause = if trouble.is_denial {
                        SLOW_PAUSE
                    } else {
                        RETRY_PAUSE
                    };
                    (Polled::Failed(trouble), pause)
                }
            };
            *slot(&mut console.live.picture()) = polled;
            tokio::time::sleep(pause).await;
        }
    });
}

async fn read_control(console: Arc<Console>) -> anyhow::Result<Option<Control>> {
    console.session.control(CLUSTER).await
}

async fn read_nodes(console: Arc<Console>) -> anyhow::Result<BTreeMap<String, Option<String>>> {
    let nodes = selection::nodes(&console.session.cluster)
        .await?
        .into_iter();
    let zones = nodes.map(|(name, node)| (name, node.metadata.zone().cloned()));
    Ok(zones.collect())
}

/// Only an answer from faultd's own namespace covers the cluster, and any answer names that.
async fn ask_operator(console: Arc<Console>) -> anyhow::Result<preview::Status> {
    let session = &console.session;
    let question = json!({"metadata": {"annotations": {CENSUS: "true"}}, "spec": {}});
    let mut answer = session
        .put_question(&session.namespace, question.clone())
        .await?;
    let is_wide = console.live.picture().experiments.namespace.is_none();
    if let Some(census) = answer.census.as_mut().filter(|_| is_wide) {
        match session.put_question(&census.home, question).await {
            Ok(whole) => answer.census = whole.census,
            Err(error) if code_of(&error) == Some(403) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(answer)
}

async fn read_rights(console: Arc<Console>) -> anyhow::Result<Rights> {
    let namespace = &console.session.namespace;
    Ok(Rights {
        cluster_halt: missing_right(&console, CONTROL, "", NAME).await?,
        namespace_halt: missing_right(&console, NAMESPACE_CONTROL, namespace, NAMESPACE_NAME)
            .await?,
    })
}

async fn missing_right(
    console: &Console,
    kind: Kind,
    namespace: &str,
    name: &str,
) -> anyhow::Result<Option<String>> {
    for verb in ["patch", "get"] {
        if !console
            .session
            .cluster
            .may(verb, kind, namespace, name)
            .await?
        {
            return Ok(Some(format!("{verb} {}.faultd.io", kind.plural)));
        }
    }
    Ok(None)
}
