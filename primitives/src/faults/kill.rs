//! Stops a container or a pod through its runtime, so that the kubelet sees an ordinary death.

use std::time::{Duration, SystemTime};

use faultd_proto::v1::{ContainerKillFault, KillEvidence, PodKillFault, evidence, kill_evidence};
use faultd_proto::{quantity, time};
use rustix::process::Signal;
use serde::{Deserialize, Serialize};

use crate::error::error;
use crate::fault::APPLY_TIMEOUT;
use crate::fault::worker::NoWorker;
use crate::fault::{Applying, Context, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing};
use crate::linux::cgroup::Cgroup;
use crate::linux::process::Process;
use crate::runtime::{Containerd, Exit, KILLED};
use crate::{Error, Health, Node, Observation, Result, Target, Undo};

/// How soon after the grace an exit by SIGKILL must come to count as ours, when the agent died in
/// between.
const PROOF_WINDOW: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Victim {
    id: String,
    name: String,
    /// Known once the runtime has confirmed our stop.
    #[serde(skip)]
    exit: Option<Exit>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Stop {
    victims: Vec<Victim>,
    grace_seconds: u32,
    planned_at: SystemTime,
    #[serde(default)]
    confirmed: bool,
}

impl Stop {
    fn plan(victims: &[(String, String)], grace: Duration) -> Self {
        let seconds = quantity::whole(grace.as_secs_f64().ceil());
        Self {
            victims: victims
                .iter()
                .map(|(id, name)| Victim {
                    id: id.clone(),
                    name: name.clone(),
                    exit: None,
                })
                .collect(),
            grace_seconds: seconds.try_into().unwrap_or(u32::MAX),
            planned_at: SystemTime::now(),
            confirmed: false,
        }
    }

    fn timeout(&self) -> Duration {
        APPLY_TIMEOUT + Duration::from_secs(self.grace_seconds.into())
    }

    /// Sends SIGKILL where the runtime would let a signal handler run first. Returns whether any
    /// container got it.
    fn kill_ahead_of_runtime(&self, node: &Node) -> Result<bool> {
        if self.grace_seconds > 0 || node.executor.block_on(node.cri.kills_outright())? {
            return Ok(false);
        }
        let mut processes = Vec::new();
        for victim in &self.victims {
            processes.extend(first_process(node, &victim.id).map_err(Error::before_acting)?);
        }
        for process in &processes {
            process.signal(Signal::KILL)?;
        }
        Ok(!processes.is_empty())
    }

    /// All at once, so that each gets the whole grace.
    fn through_cri(&mut self, context: &Context) -> Result<()> {
        let node = context.node;
        let has_killed = self.kill_ahead_of_runtime(node)?;
        let grace = self.grace_seconds;
        let stop = async |victim: &mut Victim| {
            node.cri.stop_container(&victim.id, grace).await?;
            victim.exit = node.cri.exit(&victim.id).await.map_err(|error| Error {
                nothing_done: false,
                ..error
            })?;
            if victim.exit.is_none() {
                let name = &victim.name;
                return Err(error!(System, "container {name} still runs after its stop"));
            }
            Ok(())
        };
        let results = node.executor.block_on(futures_util::future::join_all(
            self.victims.iter_mut().map(stop),
        ));
        let nothing_done = !has_killed
            && results
                .iter()
                .all(|result| result.as_ref().is_err_and(|error| error.nothing_done));
        results
            .into_iter()
            .collect::<Result<()>>()
            .map_err(|error| Error {
                nothing_done,
                ..error
            })
    }

    fn is_proof(&self, exit: &Exit) -> bool {
        let window = self.planned_at
            ..self.planned_at + Duration::from_secs(self.grace_seconds.into()) + PROOF_WINDOW;
        exit.code == Some(KILLED)
            && !exit.oom_killed
            && exit.time.is_some_and(|time| window.contains(&time))
    }

    fn observe(&self, context: &Context, has_cri: bool, sandbox_id: &str) -> Result<Observation> {
        let mut exits = Vec::new();
        let mut proven = self.confirmed;
        for victim in &self.victims {
            let exit = match &victim.exit {
                None if has_cri => context
                    .node
                    .executor
                    .block_on(context.node.cri.exit(&victim.id))?,
                known => known.clone(),
            };
            proven |= exit.as_ref().is_some_and(|exit| self.is_proof(exit));
            exits.extend(exit.map(|exit| kill_evidence::Exit {
                container_id: victim.id.clone(),
                container: victim.name.clone(),
                exit_code: exit.code,
                exit_time: exit.time.map(Into::into),
            }));
        }
        let describe = |exit: &kill_evidence::Exit| {
            let code = exit
                .exit_code
                .map_or(String::new(), |code| format!(" with code {code}"));
            format!(
                "{} ({:.12}) exited{code}",
                exit.container, exit.container_id
            )
            .trim_start()
            .to_owned()
        };
        let mut parts: Vec<_> = exits.iter().map(describe).collect();
        let sandbox_id = if self.confirmed { sandbox_id } else { "" };
        parts.extend((!sandbox_id.is_empty()).then(|| format!("sandbox {sandbox_id:.12} stopped")));
        let summary = if parts.is_empty() {
            "no container is known to have exited".into()
        } else {
            parts.join("; ")
        };
        let health = if proven {
            Health::Working
        } else {
            Health::Disturbed("the runtime shows no sign of the kill".into())
        };
        Ok(Observation::new(
            health,
            summary,
            evidence::Kind::Kill(KillEvidence {
                exits,
                sandbox_id: sandbox_id.into(),
            }),
        ))
    }
}

/// `None` for a container that has exited, or that runs under another kernel.
fn first_process(node: &Node, id: &str) -> Result<Option<Process>> {
    let details = node.executor.block_on(node.cri.container_details(id))?;
    crate::target::member(details.and_then(|details| details.pid), id)
}

fn spare_vital(planning: &Planning, process: Option<Process>, id: &str) -> Result<()> {
    let Some(process) = process else {
        return Ok(());
    };
    planning.spare_vital(&Cgroup::of(process)?.enclosing(id)?)
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ContainerKill {
    stop: Stop,
    /// Set for a container outside Kubernetes.
    containerd: Option<Containerd>,
    /// Its first process. Docker restarts a container under the same ID, so this is what tells the
    /// runs apart.
    process: Option<Process>,
}

impl Fault for ContainerKill {
    type Spec = ContainerKillFault;
    type Job = NoWorker;
    const NAME: &str = "container-kill";
    const REACH: Reach = Reach::AnyRuntime;

    fn check_node() -> Result<()> {
        Ok(())
    }

    fn lock(target: &Target) -> Result<String> {
        Ok(target.sandbox_lock())
    }

    fn plan(fault: &ContainerKillFault, planning: &mut Planning) -> Result<Self> {
        let target = planning.target;
        let id = &target.identity.container_id;
        let name = &target.identity.container;
        if id.is_empty() {
            return Err(error!(
                Invalid,
                "container-kill needs a container; for a process, use process-kill"
            ));
        }
        spare_vital(planning, target.process, id)?;
        planning.claim(format!("kill {id}"), "the container's end")?;
        let stop = Stop::plan(&[(id.clone(), name.clone())], time::duration(fault.grace));
        Ok(Self {
            stop,
            containerd: target.containerd.clone(),
            process: target.process,
        })
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    fn apply_timeout(&self) -> Duration {
        self.stop.timeout()
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        if self.process.map(|process| process.is_alive()).transpose()? == Some(false) {
            return Err(
                error!(NotFound, "the container exited before it was killed").before_acting(),
            );
        }
        match (&self.containerd, &mut self.stop.victims[..]) {
            (Some(containerd), [victim]) => {
                victim.exit = Some(
                    context
                        .node
                        .executor
                        .block_on(containerd.stop(&victim.id, self.stop.grace_seconds))?,
                );
            }
            _ => self.stop.through_cri(context)?,
        }
        self.stop.confirmed = true;
        Ok(())
    }

    fn observe(&self, context: &Observing) -> Result<Observation> {
        self.stop.observe(context, self.containerd.is_none(), "")
    }

    fn lift(&self, _context: &Undoing) -> Result<()> {
        // What it did cannot be taken back.
        Ok(())
    }

    fn undo(&self, _context: &Undoing) -> Result<Undo> {
        Ok(Undo::default())
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<Undo> {
        // A kill has no undo.
        Ok(Undo::default())
    }

    fn scan(_scan: &mut Scan) -> Result<()> {
        // A kill leaves nothing of ours.
        Ok(())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PodKill {
    stop: Stop,
    sandbox_id: String,
}

impl Fault for PodKill {
    type Spec = PodKillFault;
    type Job = NoWorker;
    const NAME: &str = "pod-kill";
    const REACH: Reach = Reach::Cri;

    fn check_node() -> Result<()> {
        Ok(())
    }

    fn lock(target: &Target) -> Result<String> {
        Ok(target.sandbox_lock())
    }

    fn plan(fault: &PodKillFault, planning: &mut Planning) -> Result<Self> {
        let target = planning.target;
        let node = planning.node;
        if target.identity.sandbox_id.is_empty() {
            return Err(error!(
                Invalid,
                "pod-kill needs a pod; for a container outside Kubernetes, use container-kill"
            ));
        }
        for (id, _) in &target.pod_containers {
            planning.claim(format!("kill {id}"), "a container's end")?;
            spare_vital(planning, first_process(node, id)?, id)?;
        }
        let stop = Stop::plan(&target.pod_containers, time::duration(fault.grace));
        Ok(Self {
            stop,
            sandbox_id: target.identity.sandbox_id.clone(),
        })
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    fn apply_timeout(&self) -> Duration {
        self.stop.timeout()
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        let executor = &context.node.executor;
        let cri = &context.node.cri;
        let is_ready = || {
            Ok::<_, Error>(
                executor
                    .block_on(cri.sandbox_details(&self.sandbox_id))?
                    .is_some(),
            )
        };
        if !is_ready().map_err(Error::before_acting)? {
            return Err(error!(NotFound, "the pod stopped before it was killed").before_acting());
        }
        // Stopping a sandbox gives its containers no grace, so they go first.
        self.stop.through_cri(context)?;
        context.step("containers-stopped")?;
        let stopped = executor
            .block_on(cri.stop_sandbox(&self.sandbox_id))
            .and_then(|()| is_ready());
        if stopped.map_err(|error| Error {
            nothing_done: false,
            ..error
        })? {
            return Err(error!(System, "the sandbox is still ready after its stop"));
        }
        self.stop.confirmed = true;
        Ok(())
    }

    fn observe(&self, context: &Observing) -> Result<Observation> {
        self.stop.observe(context, true, &self.sandbox_id)
    }

    fn lift(&self, _context: &Undoing) -> Result<()> {
        // What it did cannot be taken back.
        Ok(())
    }

    fn undo(&self, _context: &Undoing) -> Result<Undo> {
        Ok(Undo::default())
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<Undo> {
        // A kill has no undo.
        Ok(Undo::default())
    }

    fn scan(_scan: &mut Scan) -> Result<()> {
        // A kill leaves nothing of ours.
        Ok(())
    }
}
