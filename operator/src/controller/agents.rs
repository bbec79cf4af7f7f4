//! Where each node's agent is, and calls to it over mutual TLS.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use faultd_proto::reason::Cause;
use faultd_proto::text::with_causes;
use faultd_proto::v1::Reason;
use futures_util::StreamExt;
use kube::runtime::watcher::Event;
use tokio::sync::{Semaphore, watch};
use tokio::time::timeout;
use tonic::{Code, Response, Status};

use super::dialer::{AgentClient, Dialer};
use crate::cluster::{Cluster, POD};

/// Calls that are begun at once. More would make each other time out, in their handshakes.
const MAX_FRESH_CALLS: usize = 256;

/// A call that takes longer waits for its agent and not for us, and makes room for the next. So
/// dead agents hold up neither a lease nor a halt.
const FRESH_FOR: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
#[group(id = "agents")]
#[command(next_help_heading = "Agents")]
pub struct Settings {
    /// The label selector of the agents' pods
    #[arg(
        long,
        env = "FAULTD_AGENT_SELECTOR",
        default_value = "app.kubernetes.io/name=faultd,app.kubernetes.io/component=agent"
    )]
    agent_selector: String,
    /// The agents' TCP port
    #[arg(long, env = "FAULTD_AGENT_PORT", default_value = "7443")]
    agent_port: u16,
    /// A folder with tls.crt, tls.key and ca.crt
    #[arg(long, env = "FAULTD_TLS_DIR", value_name = "DIR")]
    tls_dir: PathBuf,
    /// The name in the agents' certificates
    #[arg(long, env = "FAULTD_TLS_SERVER_NAME", default_value = "faultd-agent")]
    tls_server_name: String,
}

#[derive(Clone)]
struct Agent {
    pod_uid: String,
    address: SocketAddr,
    client: Option<AgentClient>,
}

pub struct Agents {
    settings: Settings,
    dialer: Dialer,
    by_node: Mutex<HashMap<String, Agent>>,
    listed: watch::Sender<bool>,
    calls: Semaphore,
}

#[derive(Debug, Clone, PartialEq)]
pub enum CallError {
    /// The agent answered, and would answer the same again.
    Refused { reason: Reason, message: String },
    /// Nothing is known of the call's effect.
    Unsettled(String),
}

impl CallError {
    pub fn message(&self) -> &str {
        let (Self::Refused { message, .. } | Self::Unsettled(message)) = self;
        message
    }
}

impl From<Status> for CallError {
    fn from(status: Status) -> Self {
        let cause =
            std::iter::successors(std::error::Error::source(&status), |error| error.source())
                .last();
        match (Cause::of(&status), status.code()) {
            (Some(_), Code::Unavailable | Code::ResourceExhausted) => {
                Self::Unsettled(status.message().to_owned())
            }
            // A role that is refused says nothing about the experiment.
            (Some(Cause { reason, .. }), _) if reason != Reason::Role => Self::Refused {
                reason,
                message: status.message().to_owned(),
            },
            (None, Code::InvalidArgument | Code::OutOfRange) => Self::Refused {
                reason: Reason::InvalidRequest,
                message: status.message().to_owned(),
            },
            _ => Self::Unsettled(format!(
                "cannot reach the agent: {}",
                cause.map_or(status.message().to_owned(), ToString::to_string)
            )),
        }
    }
}

impl Agents {
    pub fn new(settings: Settings) -> anyhow::Result<Self> {
        Ok(Self {
            dialer: Dialer::new(settings.tls_dir.clone(), settings.tls_server_name.clone())?,
            settings,
            by_node: Mutex::default(),
            listed: watch::Sender::new(false),
            calls: Semaphore::new(MAX_FRESH_CALLS),
        })
    }

    fn by_node(&self) -> MutexGuard<'_, HashMap<String, Agent>> {
        self.by_node.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Each node that has an agent, with the UID of its pod.
    pub fn all(&self) -> HashMap<String, String> {
        self.by_node()
            .iter()
            .map(|(node, agent)| (node.clone(), agent.pod_uid.clone()))
            .collect()
    }

    pub fn runs_on(&self, node: &str) -> bool {
        self.by_node().contains_key(node)
    }

    pub async fn are_listed(&self) {
        let _ = self.listed.subscribe().wait_for(|listed| *listed).await;
    }

    /// Follows the agents' pods, for ever.
    pub async fn track(&self, cluster: &Cluster, namespace: &str) {
        let mut events = pin!(cluster.watch(POD, namespace, &self.settings.agent_selector));
        let mut relisted = std::collections::HashSet::new();
        while let Some(event) = events.next().await {
            match event {
                Ok(Event::Init) => relisted.clear(),
                Ok(Event::InitDone) => {
                    self.by_node()
                        .retain(|_, agent| relisted.contains(&agent.pod_uid));
                    relisted.clear();
                    self.listed.send_replace(true);
                }
                Ok(Event::InitApply(pod)) => {
                    relisted.extend(pod.metadata.uid.clone());
                    self.note(pod);
                }
                Ok(Event::Apply(pod)) => self.note(pod),
                Ok(Event::Delete(pod)) => self
                    .by_node()
                    .retain(|_, agent| Some(&agent.pod_uid) != pod.metadata.uid.as_ref()),
                Err(error) => {
                    let error = with_causes(&error);
                    tracing::warn!(target: "faultd", error, "cannot watch the agents");
                }
            }
        }
    }

    fn note(&self, pod: kube::api::DynamicObject) {
        let node = pod.data["spec"]["nodeName"].as_str();
        let ip = pod.data["status"]["podIP"]
            .as_str()
            .and_then(|ip| ip.parse().ok());
        let (Some(node), Some(ip), None) = (node, ip, &pod.metadata.deletion_timestamp) else {
            return;
        };
        let agent = Agent {
            pod_uid: pod.metadata.uid.unwrap_or_default(),
            address: SocketAddr::new(ip, self.settings.agent_port),
            client: None,
        };
        let mut by_node = self.by_node();
        // A pod's address is soon another node's agent's, and the certificates are all alike.
        by_node.retain(|other, known| other == node || known.address != agent.address);
        if pod.data["status"]["phase"] != "Failed"
            && by_node.get(node).is_none_or(|known| {
                (&known.pod_uid, known.address) != (&agent.pod_uid, agent.address)
            })
        {
            by_node.insert(node.to_owned(), agent);
        }
    }

    pub async fn call<T, Reply>(
        &self,
        node: &str,
        time_limit: Duration,
        send: impl FnOnce(AgentClient) -> Reply,
    ) -> Result<T, CallError>
    where
        Reply: Future<Output = Result<Response<T>, Status>>,
    {
        let turn = self.calls.acquire().await;
        let client = {
            let mut by_node = self.by_node();
            let agent = by_node
                .get_mut(node)
                .ok_or_else(|| CallError::Unsettled(format!("no agent runs on node {node}")))?;
            let client = agent
                .client
                .take()
                .map_or_else(|| self.dialer.client(agent.address), Ok)
                .map_err(|error| CallError::Unsettled(format!("{error:#}")))?;
            agent.client.insert(client).clone()
        };
        let mut reply = pin!(timeout(time_limit, send(client)));
        let early = timeout(FRESH_FOR, &mut reply).await;
        drop(turn);
        let reply = match early {
            Ok(reply) => reply,
            Err(_) => reply.await,
        };
        let result = match reply {
            Ok(reply) => reply.map(Response::into_inner).map_err(CallError::from),
            Err(_) => Err(CallError::Unsettled(
                "the agent has not answered yet".into(),
            )),
        };
        if let (Err(CallError::Unsettled(_)), Some(agent)) = (&result, self.by_node().get_mut(node))
        {
            agent.client = None;
        }
        result
    }
}
