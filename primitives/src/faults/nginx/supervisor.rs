//! What starts an nginx again after a kill. faultd never does: it runs no program of a target's.

use faultd_proto::v1::NoteCode;
use serde::{Deserialize, Serialize};

use super::master::Master;
use crate::error::error;
use crate::fault::Planning;
use crate::linux::cgroup::Cgroup;
use crate::linux::process::{Description, Process};
use crate::linux::systemd::{self, Bus};
use crate::outage::Outage;
use crate::{Node, Result, target};

/// They start a child again when it dies, or end its container.
const SUPERVISORS: [&str; 5] = [
    "runsv",
    "s6-supervise",
    "supervisord",
    "nginx-ingress",
    "nginx-ingress-controller",
];

/// As a container's first process, they exit with the child that they have started.
const INITS: [&str; 4] = ["tini", "dumb-init", "docker-init", "catatonit"];

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Supervisor {
    Systemd(Outage),
    /// The kubelet, or a program in the container.
    InPod {
        sandbox: String,
        container: String,
    },
    Parent,
}

fn has_name(found: Option<&Description>, names: &[&str]) -> bool {
    found.is_some_and(|found| names.iter().any(|name| found.is_named(name)))
}

fn ends_its_container(master: &Master, parent: Option<&Description>) -> Result<bool> {
    // Nothing in a container is older than its first process. An init also inherits a master that
    // has daemonized, but then the init's own child is older.
    let mut others = master.cgroup.processes()?;
    let age = |process: Process| (process.start_time, process.pid);
    others.retain(|other| age(other.process) < age(master.process));
    Ok(others.len() == usize::from(has_name(parent, &INITS)))
}

impl Supervisor {
    pub fn of(master: &Master, planning: &mut Planning) -> Result<Self> {
        let target = planning.target;
        let node = planning.node;
        let pid = master.process.pid;
        if target.identity.node && systemd::check_node().is_ok() {
            let bus = Bus::open(&node.executor)?;
            let unit = bus.unit_of(pid)?;
            if unit.main_pid()? == pid {
                return Outage::plan(&bus, &unit, planning).map(Self::Systemd);
            }
        }
        let parent = master.process.parent()?;
        let parent = parent
            .map(|parent| parent.describe())
            .transpose()?
            .flatten();
        let is_supervised = has_name(parent.as_ref(), &SUPERVISORS);
        let is_in_pod = !target.identity.sandbox_id.is_empty();
        if !(is_supervised || (is_in_pod && ends_its_container(master, parent.as_ref())?)) {
            return Err(error!(
                Refused,
                "nothing is known to start nginx (PID {pid}) again: it is not a systemd service, \
                 a pod's main process, or the child of a supervisor; use process-kill"
            ));
        }
        let text = "whether nginx returns is up to the pod's restart policy or its supervisor";
        planning.note(NoteCode::Unchecked, text);
        if !is_in_pod {
            return Ok(Self::Parent);
        }
        Ok(Self::InPod {
            sandbox: target.identity.sandbox_id.clone(),
            container: target.identity.container.clone(),
        })
    }

    /// The cgroup in which a new master would run, as far as that exists.
    pub fn place_of_successor(&self, killed: &Master, node: &Node) -> Result<Option<Cgroup>> {
        let Self::InPod { sandbox, container } = self else {
            return Ok(Some(killed.cgroup.clone()));
        };
        let running = node.executor.block_on(node.cri.containers(sandbox))?;
        let Some(found) = running.into_iter().find(|found| found.name == *container) else {
            return Ok(None);
        };
        let details = node
            .executor
            .block_on(node.cri.container_details(&found.id))?;
        let first = target::member(details.and_then(|details| details.pid), &found.id)?;
        // It may exit at any moment.
        Ok(first.and_then(|first| Cgroup::of(first).ok()))
    }

    pub fn is_pod_gone(&self, node: &Node) -> Result<bool> {
        let Self::InPod { sandbox, .. } = self else {
            return Ok(false);
        };
        let all = node.executor.block_on(node.cri.sandboxes())?;
        Ok(!all.iter().any(|found| found.id == *sandbox && found.ready))
    }
}
