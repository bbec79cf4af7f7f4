//! This node: what runs on it, and which faults it can run.

use std::path::PathBuf;

use faultd_proto::catalogue;
use faultd_proto::v1::{self, CheckResponse, FaultSupport, ListTargetsResponse};

use crate::error::{Doing, error};
use crate::faults::{self, Action};
use crate::linux::{cgroup, privileges};
use crate::plan::Planning;
use crate::runtime::{Containerd, Cri};
use crate::target::{Index, Scope};
use crate::{Neighbour, Plan, Result, Target, clock, target};

#[derive(Debug, Clone, Default)]
pub struct NodeSettings {
    /// The CRI socket. Without one, the usual places are tried.
    pub cri_socket: Option<PathBuf>,
    pub allow_node_faults: bool,
    /// A folder on a disk, for page-cache files and for the list of places that hold a fill.
    pub scratch_dir: PathBuf,
    /// The agent's own TCP ports, which a network fault on the node spares.
    pub agent_ports: Vec<u16>,
}

pub struct Node {
    pub(crate) settings: NodeSettings,
    pub(crate) boot_id: String,
    pub(crate) cri: Cri,
    index: Index,
    /// Lets the blocking steps call the container runtime.
    pub(crate) executor: tokio::runtime::Handle,
}

fn kind_of(fault: &v1::Fault) -> Result<&v1::fault::Kind> {
    fault
        .kind
        .as_ref()
        .ok_or_else(|| error!(Invalid, "the fault is empty; give one of {}", catalogue::names()))
}

impl Node {
    /// Must be called inside a tokio runtime.
    pub fn new(settings: NodeSettings) -> Result<Self> {
        let cri = Cri::new(settings.cri_socket.clone());
        Ok(Self {
            settings,
            boot_id: clock::boot_id()?,
            cri,
            index: Index::default(),
            executor: tokio::runtime::Handle::current(),
        })
    }

    pub fn boot_id(&self) -> &str {
        &self.boot_id
    }

    /// While this runs, most pods are resolved without the runtime. It returns only on an error.
    pub async fn index_pods(&self) -> Result<()> {
        privileges::check()?;
        self.index.keep_current(&self.cri).await
    }

    pub async fn resolve(&self, target: &v1::Target, fault: &v1::Fault) -> Result<Target> {
        privileges::check()?;
        let scope = match fault.is_pod_wide() {
            true if faults::goes_through_runtime(kind_of(fault)?) => Scope::Pod,
            true => Scope::Network,
            false => Scope::Container,
        };
        Ok(Target {
            confined: target.confined,
            ..target::resolve(&self.cri, &self.index, target, scope).await?
        })
    }

    /// The name of the lock to hold from [`Self::plan`] until the plan is among the neighbours.
    pub fn resource(&self, target: &Target, fault: &v1::Fault) -> Result<String> {
        faults::resource(kind_of(fault)?, target)
    }

    /// Reads only. Returns the plan, and notes for the caller. Blocks.
    pub fn plan(
        &self,
        uid: &str,
        target: &Target,
        fault: &v1::Fault,
        neighbours: &[Neighbour],
    ) -> Result<(Plan, Vec<String>)> {
        let kind = kind_of(fault)?;
        let mut planning = Planning::new(self, uid, target, neighbours);
        if target.identity.node {
            planning.reach_node(if target.named_by_pid {
                "the process is outside every container"
            } else {
                "the target is the node"
            })?;
        }
        if let Some(runtime) =
            target.sandboxed_runtime.as_ref().filter(|_| !faults::goes_through_runtime(kind))
        {
            return Err(error!(
                Refused,
                "the target runs under {runtime}, a sandbox with a kernel of its own that {} would not reach; use container-kill or pod-kill",
                fault.name()
            ));
        }
        faults::check_support(kind)?;
        let action = Action::plan(kind, &mut planning)?;
        crate::failpoint::step("planned", uid)?;
        Ok(planning.finish(action))
    }

    pub async fn targets(&self) -> Result<ListTargetsResponse> {
        let pods = async { tokio::try_join!(self.cri.sandboxes(), self.cri.containers("")) };
        let (pods, others) = tokio::join!(pods, Containerd::running());
        let others = others?;
        // A Docker host has no CRI.
        let (sandboxes, containers) =
            if others.is_empty() { pods? } else { pods.unwrap_or_default() };
        let pod = |sandbox: crate::runtime::Sandbox| {
            let own = containers.iter().filter(|container| container.sandbox_id == sandbox.id);
            let mut containers: Vec<_> = own
                .map(|own| v1::Container {
                    id: own.id.clone(),
                    name: own.name.clone(),
                    ..Default::default()
                })
                .collect();
            containers.sort_by(|one, other| one.name.cmp(&other.name));
            let crate::runtime::Sandbox { namespace, name, uid, id: sandbox_id, .. } = sandbox;
            v1::Pod { namespace, name, uid, sandbox_id, containers, protected: false }
        };
        let mut pods: Vec<_> =
            sandboxes.into_iter().filter(|sandbox| sandbox.ready).map(pod).collect();
        pods.sort_by(|one, other| {
            (&one.namespace, &one.name).cmp(&(&other.namespace, &other.name))
        });
        let containers = others.into_iter().map(|other| v1::Container {
            id: other.id,
            name: other.name,
            labels: other.labels,
        });
        Ok(ListTargetsResponse { pods, containers: containers.collect() })
    }

    /// Fills in what the node itself knows.
    pub async fn check(&self) -> Result<CheckResponse> {
        let runtime = self.cri.version().await;
        let has_standalone = Containerd::running().await.is_ok_and(|running| !running.is_empty());
        let probe = move || {
            let support = |kind: &catalogue::FaultKind| {
                let verdict = privileges::check().and_then(|()| match kind_of(&kind.blank())? {
                    v1::fault::Kind::ContainerKill(_) if has_standalone => Ok(()),
                    fault if faults::goes_through_runtime(fault) => runtime.clone().map(drop),
                    fault => faults::check_support(fault),
                });
                let reason = verdict.err().map(|error| error.message);
                FaultSupport {
                    fault: kind.name.clone(),
                    available: reason.is_none(),
                    reason: reason.unwrap_or_default(),
                }
            };
            CheckResponse {
                faults: catalogue::kinds().iter().map(support).collect(),
                kernel: rustix::system::uname().release().to_string_lossy().into_owned(),
                cgroup: cgroup::layout_name().unwrap_or_default().to_owned(),
                runtime: runtime.unwrap_or_default(),
                ..Default::default()
            }
        };
        tokio::task::spawn_blocking(probe).await.doing("check the node")
    }
}
