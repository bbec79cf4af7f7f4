//! Pods and their containers, through CRI v1.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use k8s_cri::v1 as api;
use k8s_cri::v1::runtime_service_client::RuntimeServiceClient;
use serde_json::Value;
use tonic::transport::Channel;

use super::{MAX_REPLY_BYTES, call, connect, find_socket};
use crate::error::error;
use crate::{Error, Result};

/// k3s comes first: a node that has it may also have Docker's containerd, which runs no pods.
const USUAL_SOCKETS: [&str; 6] = [
    "/run/k3s/containerd/containerd.sock",
    "/run/k0s/containerd.sock",
    "/var/snap/microk8s/common/run/containerd.sock",
    "/run/crio/crio.sock",
    "/run/cri-dockerd.sock",
    "/run/containerd/containerd.sock",
];

/// CRI-O gives a sandbox's handler nowhere else.
const CRIO_HANDLER: &str = "io.kubernetes.cri-o.RuntimeHandler";

const NO_EXTRA_TIME: Duration = Duration::ZERO;

pub struct Cri {
    configured: Option<PathBuf>,
    /// Forgotten when a call fails, so that a restarted or different runtime is found again.
    connection: Mutex<Option<(RuntimeServiceClient<Channel>, String)>>,
}

#[derive(Debug, Clone)]
pub struct Sandbox {
    pub id: String,
    pub namespace: String,
    pub name: String,
    pub uid: String,
    pub ready: bool,
    pub handler: String,
}

impl Sandbox {
    /// `pod` is `namespace/name` or a pod's UID.
    pub fn answers_to(&self, pod: &str) -> bool {
        self.uid == pod || pod.split_once('/') == Some((&self.namespace, &self.name))
    }
}

#[derive(Debug, Clone)]
pub struct Container {
    pub id: String,
    pub sandbox_id: String,
    pub name: String,
}

/// What a verbose status adds.
#[derive(Debug, Default)]
pub struct Details {
    pub pid: Option<u32>,
    pub netns_path: Option<PathBuf>,
    /// The runtime's type, or else the name of its handler.
    pub runtime_type: String,
}

#[derive(Debug, Clone)]
pub struct Exit {
    pub code: Option<i32>,
    pub time: Option<SystemTime>,
    pub oom_killed: bool,
}

fn read_details(info: &HashMap<String, String>) -> Details {
    let info: Value = info
        .get("info")
        .and_then(|json| serde_json::from_str(json).ok())
        .unwrap_or_default();
    let namespaces = info["runtimeSpec"]["linux"]["namespaces"]
        .as_array()
        .map(Vec::as_slice)
        .unwrap_or_default();
    let network = namespaces
        .iter()
        .find(|namespace| namespace["type"] == "network");
    let handler = &info["runtimeSpec"]["annotations"][CRIO_HANDLER];
    let runtime_type = info["runtimeType"].as_str().or(handler.as_str());
    Details {
        pid: info["pid"]
            .as_u64()
            .and_then(|pid| pid.try_into().ok())
            .filter(|pid| *pid != 0),
        netns_path: network
            .and_then(|namespace| namespace["path"].as_str())
            .map(PathBuf::from),
        runtime_type: runtime_type.unwrap_or_default().to_owned(),
    }
}

impl Cri {
    pub fn new(configured: Option<PathBuf>) -> Self {
        Self {
            configured,
            connection: Mutex::new(None),
        }
    }

    fn connection(
        &self,
    ) -> std::sync::MutexGuard<'_, Option<(RuntimeServiceClient<Channel>, String)>> {
        self.connection
            .lock()
            .unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    async fn connected(&self) -> Result<(RuntimeServiceClient<Channel>, String)> {
        if let Some(connection) = self.connection().clone() {
            return Ok(connection);
        }
        let usual = || {
            USUAL_SOCKETS
                .iter()
                .map(PathBuf::from)
                .filter(|path| find_socket(path).is_some())
                .collect()
        };
        let mut failure = error!(
            Unavailable,
            "no container runtime's socket was found; start one, or set --cri-endpoint"
        );
        for socket in self
            .configured
            .clone()
            .map_or_else(usual, |path| vec![path])
        {
            let attempt = async {
                let mut client = RuntimeServiceClient::new(connect(&socket).await?)
                    .max_decoding_message_size(MAX_REPLY_BYTES);
                let version = call(
                    "speak CRI v1",
                    NO_EXTRA_TIME,
                    client.version(api::VersionRequest::default()),
                )
                .await?;
                let version = version.unwrap_or_default();
                Ok::<_, Error>((
                    client,
                    format!("{} {}", version.runtime_name, version.runtime_version),
                ))
            };
            match attempt.await {
                Ok(connection) => return Ok(self.connection().insert(connection).clone()),
                Err(reason) => failure = reason,
            }
        }
        Err(failure)
    }

    async fn ask<T, Reply>(
        &self,
        what: &str,
        extra_time: Duration,
        request: impl FnOnce(RuntimeServiceClient<Channel>) -> Reply,
    ) -> Result<Option<T>>
    where
        Reply: Future<Output = Result<tonic::Response<T>, tonic::Status>>,
    {
        let (client, _) = self.connected().await.map_err(Error::before_acting)?;
        call(what, extra_time, request(client))
            .await
            .inspect_err(|_| *self.connection() = None)
    }

    /// The runtime's name and version, asked afresh.
    pub async fn version(&self) -> Result<String> {
        *self.connection() = None;
        Ok(self.connected().await?.1)
    }

    /// CRI-O and Docker send a container its stop signal first, even with no grace.
    pub async fn kills_outright(&self) -> Result<bool> {
        let (_, version) = self.connected().await.map_err(Error::before_acting)?;
        Ok(version.starts_with("containerd "))
    }

    /// Newest first.
    pub async fn sandboxes(&self) -> Result<Vec<Sandbox>> {
        let list = async |mut client: RuntimeServiceClient<_>| {
            client
                .list_pod_sandbox(api::ListPodSandboxRequest::default())
                .await
        };
        let mut items = self
            .ask("list pods", NO_EXTRA_TIME, list)
            .await?
            .unwrap_or_default()
            .items;
        items.sort_by_key(|item| std::cmp::Reverse(item.created_at));
        let read = |item: api::PodSandbox| {
            let ready = item.state() == api::PodSandboxState::SandboxReady;
            let api::PodSandboxMetadata {
                name,
                uid,
                namespace,
                ..
            } = item.metadata.unwrap_or_default();
            Sandbox {
                id: item.id,
                namespace,
                name,
                uid,
                ready,
                handler: item.runtime_handler,
            }
        };
        Ok(items.into_iter().map(read).collect())
    }

    /// The running containers of one sandbox, or of all when `sandbox_id` is empty.
    pub async fn containers(&self, sandbox_id: &str) -> Result<Vec<Container>> {
        let state = Some(api::ContainerStateValue {
            state: api::ContainerState::ContainerRunning.into(),
        });
        let filter = Some(api::ContainerFilter {
            pod_sandbox_id: sandbox_id.to_owned(),
            state,
            ..Default::default()
        });
        let list = async |mut client: RuntimeServiceClient<_>| {
            client
                .list_containers(api::ListContainersRequest { filter })
                .await
        };
        let items = self
            .ask("list containers", NO_EXTRA_TIME, list)
            .await?
            .unwrap_or_default()
            .containers;
        let read = |item: api::Container| Container {
            id: item.id,
            sandbox_id: item.pod_sandbox_id,
            name: item.metadata.unwrap_or_default().name,
        };
        Ok(items.into_iter().map(read).collect())
    }

    /// `None` unless the sandbox is ready.
    pub async fn sandbox_details(&self, id: &str) -> Result<Option<Details>> {
        let request = api::PodSandboxStatusRequest {
            pod_sandbox_id: id.to_owned(),
            verbose: true,
        };
        let status =
            async |mut client: RuntimeServiceClient<_>| client.pod_sandbox_status(request).await;
        let reply = self.ask("describe a pod", NO_EXTRA_TIME, status).await?;
        let reply = reply.unwrap_or_default();
        let is_ready =
            |status: &api::PodSandboxStatus| status.state() == api::PodSandboxState::SandboxReady;
        let Some(status) = reply.status.filter(is_ready) else {
            return Ok(None);
        };
        if !reply.info.is_empty() {
            return Ok(Some(read_details(&reply.info)));
        }
        // cri-dockerd says no more of a sandbox, but to Docker it is a container like any other.
        let details = self.container_details(id).await?.unwrap_or_default();
        Ok(Some(Details {
            runtime_type: status.runtime_handler,
            ..details
        }))
    }

    async fn container_status(
        &self,
        id: &str,
        verbose: bool,
    ) -> Result<Option<api::ContainerStatusResponse>> {
        let request = api::ContainerStatusRequest {
            container_id: id.to_owned(),
            verbose,
        };
        let status =
            async |mut client: RuntimeServiceClient<_>| client.container_status(request).await;
        self.ask("describe a container", NO_EXTRA_TIME, status)
            .await
    }

    pub async fn container_details(&self, id: &str) -> Result<Option<Details>> {
        Ok(self
            .container_status(id, true)
            .await?
            .map(|reply| read_details(&reply.info)))
    }

    /// The CPU quota that the runtime has on record, in microseconds.
    pub async fn cpu_quota(&self, id: &str) -> Result<Option<i64>> {
        let reply = self.container_status(id, false).await?;
        let limits = reply.and_then(|reply| reply.status?.resources?.linux);
        Ok(limits.map(|limits| limits.cpu_quota))
    }

    /// `None` while the container runs.
    pub async fn exit(&self, id: &str) -> Result<Option<Exit>> {
        let Some(status) = self
            .container_status(id, false)
            .await?
            .and_then(|reply| reply.status)
        else {
            return Ok(Some(Exit {
                code: None,
                time: None,
                oom_killed: false,
            }));
        };
        Ok(
            (status.state() == api::ContainerState::ContainerExited).then(|| Exit {
                code: Some(status.exit_code),
                time: u64::try_from(status.finished_at)
                    .ok()
                    .map(|nanos| SystemTime::UNIX_EPOCH + Duration::from_nanos(nanos)),
                oom_killed: status.reason == "OOMKilled",
            }),
        )
    }

    /// Some runtimes answer OK for an ID that they do not know, so confirm with [`Self::exit`].
    pub async fn stop_container(&self, id: &str, grace_seconds: u32) -> Result<()> {
        let request = api::StopContainerRequest {
            container_id: id.to_owned(),
            timeout: grace_seconds.into(),
        };
        let stop = async |mut client: RuntimeServiceClient<_>| client.stop_container(request).await;
        self.ask(
            "stop the container",
            Duration::from_secs(u64::from(grace_seconds) + 20),
            stop,
        )
        .await?;
        Ok(())
    }

    pub async fn stop_sandbox(&self, id: &str) -> Result<()> {
        let request = api::StopPodSandboxRequest {
            pod_sandbox_id: id.to_owned(),
        };
        let stop =
            async |mut client: RuntimeServiceClient<_>| client.stop_pod_sandbox(request).await;
        self.ask("stop the pod", Duration::from_secs(50), stop)
            .await?;
        Ok(())
    }
}
