//! Resolves a target's name, once, to identities that a reused name or PID cannot take over.

mod gauge;
mod index;
pub(crate) mod pids;

use faultd_proto::text::quoted;
use faultd_proto::v1::{self, ResolvedTarget, target::Kind};

pub(crate) use self::gauge::{Gauge, Reading, least_available, node_room};
pub(crate) use self::index::Index;
use crate::Result;
use crate::error::error;
use crate::linux::cgroup::{self, Cgroup};
use crate::linux::netns::Netns;
use crate::linux::process::Process;
use crate::runtime::{Containerd, Cri, Sandbox, Standalone};

/// Runtimes whose workload runs under another kernel, by a word in their handler or type.
const SANDBOXED_RUNTIMES: [&str; 4] = ["kata", "runsc", "gvisor", "firecracker"];

/// How much of a pod a fault needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Network,
    Pod,
    Container,
}

#[derive(Debug, Clone, Default)]
pub struct Target {
    pub identity: ResolvedTarget,
    /// The container's first process, the process named, or PID 1 for the node.
    pub(crate) process: Option<Process>,
    pub(crate) named_by_pid: bool,
    pub(crate) confined: bool,
    /// The sandbox's process, where the runtime keeps one.
    pub(crate) sandbox_process: Option<Process>,
    pub(crate) pod_network: Option<Netns>,
    /// The pod's running containers, as ID and name.
    pub(crate) pod_containers: Vec<(String, String)>,
    /// Where a container outside Kubernetes runs.
    pub(crate) containerd: Option<Containerd>,
    pub(crate) sandboxed_runtime: Option<String>,
    /// The process that sent the request, and its ancestors.
    pub(crate) callers: Vec<Process>,
}

impl Target {
    /// Keeps faults from signalling, freezing or killing this process and its ancestors.
    pub fn spare_caller(&mut self, pid: u32) -> Result<()> {
        let mut next = Process::find(pid)?;
        while let Some(process) = next.filter(|process| !self.callers.contains(process)) {
            self.callers.push(process);
            next = process.parent()?;
        }
        Ok(())
    }

    /// For faults on a cgroup. A pod's containers share its limits, and so its lock.
    pub(crate) fn cgroup_lock(&self) -> Result<String> {
        match self.identity.sandbox_id.as_str() {
            "" => Ok(format!(
                "cgroup {}",
                self.cgroup()?.main_folder()?.display()
            )),
            sandbox => Ok(format!("cgroups of {sandbox}")),
        }
    }

    pub(crate) fn network_lock(&self) -> Result<String> {
        Ok(self.network()?.name())
    }

    pub(crate) fn sandbox_lock(&self) -> String {
        format!("sandbox {}", self.identity.sandbox_id)
    }

    pub(crate) fn is_whole_node(&self) -> bool {
        self.identity.node && !self.named_by_pid
    }

    pub(crate) fn process(&self) -> Result<Process> {
        self.process.ok_or_else(|| {
            error!(
                NotFound,
                "the target has no running process; try again once it runs"
            )
        })
    }

    /// The same target, as if it had been named by the PID of one of its processes.
    pub(crate) fn narrowed_to(&self, process: Process) -> Self {
        Self {
            process: Some(process),
            named_by_pid: true,
            ..self.clone()
        }
    }

    /// A node target leaves pods' processes alone, or it would be a way round the protected
    /// namespaces.
    pub(crate) fn leaves_out(&self, process: Process) -> bool {
        self.identity.node
            && cgroup::membership(process.pid).is_ok_and(|lines| lines.contains("kubepods"))
    }

    /// The PID that the target sees one of its processes under.
    pub(crate) fn inner_pid_of(&self, process: Process) -> Result<Option<u32>> {
        let depth = self.process()?.inner_pids().len().saturating_sub(1);
        Ok(process.inner_pids().get(depth).copied())
    }

    /// The cgroup that a worker joins.
    pub(crate) fn home_cgroup(&self) -> Result<Cgroup> {
        if self.is_whole_node() {
            Cgroup::root()
        } else {
            Cgroup::of(self.process()?)
        }
    }

    /// The cgroup that holds all of the target.
    pub(crate) fn cgroup(&self) -> Result<Cgroup> {
        match self.identity.container_id.as_str() {
            "" => self.home_cgroup(),
            id => self.home_cgroup()?.enclosing(id),
        }
    }

    pub(crate) fn network(&self) -> Result<Netns> {
        let own = || Netns::find(self.process, None);
        let found = match &self.pod_network {
            // A process in a pod may have made a namespace of its own.
            Some(pod) if self.named_by_pid => own()?.map(|own| {
                if own.inode == pod.inode {
                    pod.clone()
                } else {
                    own
                }
            }),
            Some(pod) => Some(pod.clone()),
            None => own()?,
        };
        found.ok_or_else(|| {
            error!(
                NotFound,
                "the target has no network namespace; try again once it runs"
            )
        })
    }
}

pub(crate) async fn resolve(
    cri: &Cri,
    index: &Index,
    target: &v1::Target,
    scope: Scope,
) -> Result<Target> {
    match &target.kind {
        Some(Kind::Pod(pod)) => {
            let found = match index.find(pod)? {
                Some(known) => known,
                None => by_pod(cri, pod).await?,
            };
            narrow(cri, found, pod, &target.container, scope).await
        }
        Some(Kind::ContainerId(prefix)) => by_container_id(cri, prefix).await,
        Some(Kind::ContainerName(name)) => {
            let mut named = Containerd::running().await?;
            named.retain(|container| container.name == *name);
            standalone(only(named, &format!("the name {}", quoted(name)))?)
        }
        Some(Kind::Pid(pid)) => by_pid(cri, *pid).await,
        Some(Kind::Node(_)) => Ok(on_node(Process::find(1)?)),
        None => Err(error!(
            Invalid,
            "the target is empty; name a pod, a container, a PID or the node"
        )),
    }
}

fn on_node(process: Option<Process>) -> Target {
    let identity = ResolvedTarget {
        node: true,
        pid: process.map_or(0, |process| process.pid),
        ..Default::default()
    };
    Target {
        identity,
        process,
        ..Default::default()
    }
}

fn only<T>(mut found: Vec<T>, what: &str) -> Result<T> {
    match (found.pop(), found.len()) {
        (Some(one), 0) => Ok(one),
        (Some(_), others) => Err(error!(
            Invalid,
            "{} containers have {what}; give a longer ID",
            others + 1
        )),
        (None, _) => Err(error!(
            NotFound,
            "no running container on this node has {what}; see `faultctl targets`"
        )),
    }
}

/// The process under a PID that the runtime gave, unless that PID has been reused since.
pub(crate) fn member(pid: Option<u32>, id: &str) -> Result<Option<Process>> {
    let Some(process) = pid.map(Process::find).transpose()?.flatten() else {
        return Ok(None);
    };
    Ok((cgroup::membership(process.pid)?.contains(id) && process.is_alive()?).then_some(process))
}

fn sandboxed(names: [&str; 2]) -> Option<String> {
    let is_sandboxed = |name: &&str| {
        SANDBOXED_RUNTIMES
            .iter()
            .any(|word| name.to_lowercase().contains(word))
    };
    names.into_iter().find(is_sandboxed).map(str::to_owned)
}

async fn by_pod(cri: &Cri, pod: &str) -> Result<Target> {
    let mut sandboxes = cri.sandboxes().await?;
    sandboxes.retain(|sandbox| sandbox.answers_to(pod));
    if sandboxes.is_empty() {
        return Err(error!(
            NotFound,
            "there is no pod {pod} on this node; see `faultctl targets`"
        ));
    }
    let sandbox = sandboxes.into_iter().find(|sandbox| sandbox.ready);
    let sandbox =
        sandbox.ok_or_else(|| error!(Refused, "pod {pod} is not running; try again once it is"))?;
    in_sandbox(cri, sandbox).await
}

/// Adds as much of the pod's containers as the fault needs.
async fn narrow(
    cri: &Cri,
    target: Target,
    pod: &str,
    container: &str,
    scope: Scope,
) -> Result<Target> {
    if scope == Scope::Network && container.is_empty() {
        return Ok(target);
    }
    let mut target = with_containers(cri, target).await?;
    if scope == Scope::Pod && container.is_empty() {
        return Ok(target);
    }

    let mut names: Vec<_> = target
        .pod_containers
        .iter()
        .map(|(_, name)| name.as_str())
        .collect();
    names.sort_unstable();
    let running = if names.is_empty() {
        "none".into()
    } else {
        names.join(", ")
    };
    let chosen = match (container, &target.pod_containers[..]) {
        ("", [only]) => only,
        ("", []) => {
            return Err(error!(
                Refused,
                "{pod} has no running container; try again once it has"
            ));
        }
        ("", several) => {
            return Err(error!(
                Invalid,
                "{pod} has {} containers ({running}); name one with --container",
                several.len()
            ));
        }
        (name, all) => all.iter().find(|(_, known)| known == name).ok_or_else(|| {
            error!(
                Refused,
                "{pod} has no running container {} (running: {running}); name one that runs",
                quoted(name)
            )
        })?,
    };
    let (id, name) = chosen.clone();
    enter_container(cri, &mut target, id, name).await?;
    Ok(target)
}

async fn in_sandbox(cri: &Cri, sandbox: Sandbox) -> Result<Target> {
    if sandbox.namespace.is_empty() {
        return Err(unknown_namespace());
    }
    let details = cri.sandbox_details(&sandbox.id).await?;
    let details = details.ok_or_else(|| {
        error!(
            Refused,
            "pod {} has stopped; try again once it runs", sandbox.name
        )
    })?;
    let sandbox_process = member(details.pid, &sandbox.id)?;
    let mut pod_network = Netns::find(sandbox_process, details.netns_path)?;
    if pod_network.is_none()
        && let Some(first) = cri.containers(&sandbox.id).await?.first()
    {
        // CRI-O keeps neither a process nor a path for a pod in the node's network.
        let pid = cri
            .container_details(&first.id)
            .await?
            .and_then(|details| details.pid);
        pod_network = Netns::find(member(pid, &first.id)?, None)?;
    }
    Ok(Target {
        sandboxed_runtime: sandboxed([&sandbox.handler, &details.runtime_type]),
        identity: ResolvedTarget {
            namespace: sandbox.namespace,
            pod: sandbox.name,
            pod_uid: sandbox.uid,
            sandbox_id: sandbox.id,
            pid: sandbox_process.map_or(0, |process| process.pid),
            ..Default::default()
        },
        sandbox_process,
        pod_network,
        ..Default::default()
    })
}

async fn with_containers(cri: &Cri, pod: Target) -> Result<Target> {
    let running = cri.containers(&pod.identity.sandbox_id).await?.into_iter();
    Ok(Target {
        pod_containers: running
            .map(|container| (container.id, container.name))
            .collect(),
        ..pod
    })
}

fn unknown_namespace() -> crate::Error {
    error!(
        Forbidden,
        "the target is in a pod whose namespace the runtime does not give, \
         so policy cannot judge it"
    )
}

async fn enter_container(cri: &Cri, target: &mut Target, id: String, name: String) -> Result<()> {
    let pid = cri
        .container_details(&id)
        .await?
        .and_then(|details| details.pid);
    target.process = member(pid, &id)?;
    if target.process.is_none() && target.sandboxed_runtime.is_none() {
        return Err(error!(
            Refused,
            "container {name} is not running; try again once it is"
        ));
    }
    target.identity.pid = target.process.map_or(0, |process| process.pid);
    target.identity.container_id = id;
    target.identity.container = name;
    Ok(())
}

async fn in_pod(cri: &Cri, container: crate::runtime::Container) -> Result<Target> {
    let sandbox = cri
        .sandboxes()
        .await?
        .into_iter()
        .find(|sandbox| sandbox.id == container.sandbox_id);
    let pod = in_sandbox(cri, sandbox.ok_or_else(unknown_namespace)?).await?;
    let mut target = with_containers(cri, pod).await?;
    enter_container(cri, &mut target, container.id, container.name).await?;
    Ok(target)
}

fn standalone(container: Standalone) -> Result<Target> {
    if cgroup::membership(container.pid)?.contains("kubepods") {
        return Err(unknown_namespace());
    }
    let process = member(Some(container.pid), &container.id)?;
    Ok(Target {
        sandboxed_runtime: sandboxed([&container.runtime_type, ""]),
        identity: ResolvedTarget {
            container: container.name,
            container_id: container.id,
            pid: container.pid,
            ..Default::default()
        },
        process,
        containerd: Some(container.home),
        ..Default::default()
    })
}

async fn by_container_id(cri: &Cri, given: &str) -> Result<Target> {
    // Kubernetes shows IDs as containerd://ID.
    let prefix = given.split_once("://").map_or(given, |(_, id)| id);
    let has_prefix = |id: &str| !prefix.is_empty() && id.starts_with(prefix);
    let (of_pods, others) = tokio::join!(cri.containers(""), Containerd::running());
    let others: Vec<_> = others?
        .into_iter()
        .filter(|container| has_prefix(&container.id))
        .collect();
    // A Docker host has no CRI.
    let of_pods = if others.is_empty() {
        of_pods?
    } else {
        of_pods.unwrap_or_default()
    };
    let of_pods = of_pods
        .into_iter()
        .filter(|container| has_prefix(&container.id));
    let found = of_pods.map(Ok).chain(others.into_iter().map(Err)).collect();
    match only(found, &format!("an ID that starts with {}", quoted(prefix)))? {
        Ok(container) => in_pod(cri, container).await,
        Err(container) => standalone(container),
    }
}

async fn by_pid(cri: &Cri, pid: u32) -> Result<Target> {
    let process =
        Process::find(pid)?.filter(|process| process.status_field("Tgid") == Some(pid.to_string()));
    let process = process.ok_or_else(|| {
        error!(
            NotFound,
            "no process on this node has PID {pid}; give its PID as the node sees it"
        )
    })?;
    let membership = cgroup::membership(pid)?;
    let owner = owner_of(cri, &membership).await?;
    let mut target = owner.unwrap_or_else(|| on_node(None));
    target.process = Some(process);
    target.identity.pid = pid;
    target.named_by_pid = true;
    Ok(target)
}

/// The container or sandbox whose cgroup this is.
async fn owner_of(cri: &Cri, membership: &str) -> Result<Option<Target>> {
    let names_an_id = membership
        .split(|c: char| !c.is_ascii_hexdigit())
        .any(|word| word.len() == 64);
    let in_kubernetes = membership.contains("kubepods");
    if !names_an_id && !in_kubernetes {
        return Ok(None);
    }
    let (containers, others) = tokio::join!(cri.containers(""), Containerd::running());
    if let Some(container) = others
        .unwrap_or_default()
        .into_iter()
        .find(|container| membership.contains(&container.id))
    {
        return standalone(container).map(Some);
    }
    if let Some(container) = containers?
        .into_iter()
        .find(|container| membership.contains(&container.id))
    {
        return in_pod(cri, container).await.map(Some);
    }
    match cri
        .sandboxes()
        .await?
        .into_iter()
        .find(|sandbox| membership.contains(&sandbox.id))
    {
        Some(sandbox) => with_containers(cri, in_sandbox(cri, sandbox).await?)
            .await
            .map(Some),
        None if in_kubernetes => Err(unknown_namespace()),
        None => Ok(None),
    }
}
