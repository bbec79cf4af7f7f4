//! Kills one master and its workers, and watches for their return.

use std::marker::PhantomData;
use std::time::Duration;

use faultd_proto::time;
use faultd_proto::v1::{
    Evidence, NginxCrashFault, NginxEvidence, NginxRestartFault, NginxSelector, evidence,
};
use rustix::process::Signal;
use serde::{Deserialize, Serialize};

use super::master::{Master, Role};
use super::supervisor::Supervisor;
use super::{LOCK, select};
use crate::fault::worker::NoWorker;
use crate::fault::{
    Applying, Context, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing, mark,
};
use crate::linux::cgroup::Cgroup;
use crate::linux::process::{self, Process};
use crate::linux::systemd::{Bus, Timer};
use crate::{Error, Health, Observation, Result, Target, Undo, clock};

/// For a killed process to exit, and for systemd to notice.
const EXIT_TIMEOUT: Duration = Duration::from_secs(8);

/// How long a restart waits for the new master. If the agent dies, systemd starts one by then.
const RETURN_TIMEOUT: Duration = Duration::from_secs(20);

/// One of the API's messages for such a fault.
pub trait Spec: Clone + 'static {
    const NAME: &str;
    const STARTS_AT_ONCE: bool;

    fn selector(&self) -> Option<&NginxSelector>;
}

impl Spec for NginxCrashFault {
    const NAME: &str = "nginx-crash";
    const STARTS_AT_ONCE: bool = false;

    fn selector(&self) -> Option<&NginxSelector> {
        self.nginx.as_ref()
    }
}

impl Spec for NginxRestartFault {
    const NAME: &str = "nginx-restart";
    const STARTS_AT_ONCE: bool = true;

    fn selector(&self) -> Option<&NginxSelector> {
        self.nginx.as_ref()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Kill<S> {
    master: Master,
    children: Vec<Process>,
    supervisor: Supervisor,
    /// Time since boot. Until the kill, it is that of the plan.
    killed_at: Duration,
    #[serde(skip)]
    spec: PhantomData<S>,
}

impl<S: Spec> Kill<S> {
    fn list_children(&mut self) -> Result<()> {
        let children = self.master.children()?.into_iter();
        self.children = children.map(|(child, _)| child).collect();
        Ok(())
    }

    /// For a master that is dead. Its orphans would go on holding the ports.
    fn kill_children(&self) -> Result<()> {
        for child in &self.children {
            child.signal(Signal::KILL)?;
        }
        for process in self.children.iter().chain([&self.master.process]) {
            process.kill(EXIT_TIMEOUT)?;
        }
        Ok(())
    }

    /// A new master that was started in the same way, and its first worker that serves.
    fn successor(&self, context: &Context) -> Result<Option<(Master, Process)>> {
        let place = self
            .supervisor
            .place_of_successor(&self.master, context.node)?;
        let masters = place.as_ref().map(Master::all_in).transpose()?;
        for master in masters.into_iter().flatten() {
            let mut children = master.children()?;
            children.retain(|(_, role)| *role == Role::Serving);
            let first = children
                .iter()
                .map(|(child, _)| *child)
                .min_by_key(|child| child.start_time);
            let is_successor = master.process != self.master.process
                && master.process.started_by() >= self.killed_at
                && master.command_line == self.master.command_line;
            if let Some(first) = first.filter(|_| is_successor) {
                return Ok(Some((master, first)));
            }
        }
        Ok(None)
    }

    fn evidence(&self, successor: Option<&(Master, Process)>) -> Evidence {
        let downtime =
            successor.map(|(_, worker)| worker.started_by().saturating_sub(self.killed_at));
        let sequel = match downtime {
            Some(downtime) => format!("it was back after {:.2}s", downtime.as_secs_f64()),
            None => "it is not back".into(),
        };
        let pid = self.master.process.pid;
        Evidence {
            summary: format!(
                "nginx (PID {pid}) and {} workers were killed; {sequel}",
                self.children.len()
            ),
            kind: Some(evidence::Kind::Nginx(NginxEvidence {
                master_pid: pid,
                worker_pids: self.children.iter().map(|child| child.pid).collect(),
                killed: true,
                new_master_pid: successor.map_or(0, |(master, _)| master.process.pid),
                downtime: downtime.map(time::proto_duration),
                ..Default::default()
            })),
        }
    }

    fn bring_back(&self, context: &Context) -> Result<Undo> {
        let is_dead = !self.master.process.is_alive()?;
        if is_dead {
            self.kill_children()?;
        }
        let Supervisor::Systemd(outage) = &self.supervisor else {
            return Ok(Undo::default());
        };
        if is_dead && mark::find(&Cgroup::root()?, context)?.is_some() {
            outage.await_notice(EXIT_TIMEOUT, context)?;
        }
        outage.undo(context)
    }

    fn await_successor(&self, time_limit: Duration, context: &Context) -> Result<()> {
        // The kill stands whether or not the runtime answers.
        let is_back = || Ok(self.successor(context).is_ok_and(|found| found.is_some()));
        clock::wait_until(time_limit, is_back)?;
        Ok(())
    }
}

impl<S: Spec> Fault for Kill<S> {
    type Spec = S;
    type Job = NoWorker;
    const NAME: &str = S::NAME;
    const REACH: Reach = Reach::Kernel;

    fn check_node() -> Result<()> {
        process::check_children_are_listed()
    }

    fn lock(_target: &Target) -> Result<String> {
        Ok(LOCK.into())
    }

    fn plan(spec: &S, planning: &mut Planning) -> Result<Self> {
        let master = select::choose(spec.selector(), planning)?;
        let mut plan = Self {
            supervisor: Supervisor::of(&master, planning)?,
            master,
            children: Vec::new(),
            killed_at: clock::since_boot(),
            spec: PhantomData,
        };
        plan.list_children()?;
        Ok(plan)
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        if let Supervisor::Systemd(outage) = &self.supervisor {
            let deadline = if S::STARTS_AT_ONCE {
                clock::since_boot() + RETURN_TIMEOUT
            } else {
                context.deadline
            };
            let bus = Bus::open(&context.node.executor).map_err(Error::before_acting)?;
            mark::set(&Cgroup::root()?, self, context)?;
            outage
                .arm(&bus, deadline, context)
                .map_err(Error::before_acting)?;
        }
        self.list_children()?;
        self.killed_at = clock::since_boot();
        // The master goes first, or it would replace the workers.
        if !self.master.process.signal(Signal::KILL)? {
            return Err(self.master.gone().before_acting());
        }
        context.step("master-killed")?;
        self.kill_children()?;
        if S::STARTS_AT_ONCE {
            // No undo follows a fault that acts once.
            while self.bring_back(context)?.again_in.is_some() {}
            self.await_successor(RETURN_TIMEOUT, context)?;
        }
        Ok(())
    }

    fn observe(&self, context: &Observing) -> Result<Observation> {
        if self.master.process.is_alive()? {
            return Ok(Health::Disturbed("nginx was not killed".into()).into());
        }
        let successor = self.successor(context)?;
        let timer = Timer::new(&context.tag());
        let health = match &self.supervisor {
            _ if S::STARTS_AT_ONCE => Health::Working,
            _ if successor.is_some() => Health::Completed("nginx is back".into()),
            Supervisor::Systemd(_) if !timer.is_armed(&Bus::open(&context.node.executor)?)? => {
                Health::Disturbed(format!("someone has stopped {}", timer.name))
            }
            supervisor if supervisor.is_pod_gone(context.node)? => {
                Health::TargetGone("the pod is gone".into())
            }
            _ => Health::Working,
        };
        Ok(Observation {
            health,
            evidence: Some(self.evidence(successor.as_ref())),
        })
    }

    fn needs_last_reading(&self) -> bool {
        false
    }

    fn lift(&self, context: &Undoing) -> Result<()> {
        if let Supervisor::Systemd(outage) = &self.supervisor {
            outage.start(&Bus::open(&context.node.executor)?)?;
        }
        Ok(())
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        let undo = self.bring_back(context)?;
        if undo.again_in.is_some() || self.master.process.is_alive()? {
            return Ok(undo);
        }
        if let Supervisor::Systemd(_) = self.supervisor {
            // A service counts as started a moment before its workers serve.
            self.await_successor(Duration::from_secs(2), context)?;
        }
        let successor = self.successor(context).ok();
        Ok(Undo {
            again_in: None,
            evidence: successor.map(|successor| self.evidence(successor.as_ref())),
        })
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<Undo> {
        Ok(Undo::default())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        mark::scan_as(scan, "unit", |plan: &Self| {
            format!("an {} of PID {}", S::NAME, plan.master.process.pid)
        })
    }
}
