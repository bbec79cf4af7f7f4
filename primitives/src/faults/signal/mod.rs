//! Signals chosen processes, through pidfds.

mod resumer;
mod select;

use std::time::Duration;

use faultd_proto::v1::{
    NoteCode, ProcessEvidence, ProcessKillFault, ProcessStopFault, evidence, process_evidence,
};
use faultd_proto::values;
use rustix::process::Signal;
use serde::{Deserialize, Serialize};

use self::resumer::Resumer;
use crate::error::error;
use crate::fault::worker::{NoReport, NoWorker, Status, Worker};
use crate::fault::{
    Applying, Context, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing, mark, worker,
};
use crate::linux::cgroup::Cgroup;
use crate::linux::process::Description;
use crate::linux::process::Process;
use crate::{Health, Observation, Result, Target, Undo, clock};

const EXITED: &str = "exited";
const STOPPED: &str = "stopped";
const RUNNING: &str = "running";

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Chosen(Vec<(Process, String)>);

impl Chosen {
    fn from(found: Vec<Description>) -> Self {
        Self(
            found
                .into_iter()
                .map(|found| (found.process, found.name))
                .collect(),
        )
    }

    /// Returns how many were still there to be signalled.
    fn signal(&self, signal: Signal, context: &Context) -> Result<usize> {
        let send = |(process, _): &(Process, String)| {
            let sent = process.signal(signal)?;
            context.step("signalled")?;
            Ok(usize::from(sent))
        };
        // Every process gets its try before a failure is reported.
        self.0
            .iter()
            .map(send)
            .collect::<Vec<_>>()
            .into_iter()
            .sum()
    }

    fn read(&self) -> Result<ProcessEvidence> {
        let read = |(process, name): &(Process, String)| {
            let state = process
                .describe()?
                .map_or(EXITED, |now| if now.stopped { STOPPED } else { RUNNING });
            Ok(process_evidence::Process {
                pid: process.pid,
                name: name.clone(),
                state: state.into(),
            })
        };
        Ok(ProcessEvidence {
            processes: self.0.iter().map(read).collect::<Result<_>>()?,
        })
    }

    fn count(&self, state: &str) -> Result<usize> {
        Ok(count(&self.read()?, state))
    }
}

fn count(evidence: &ProcessEvidence, state: &str) -> usize {
    evidence
        .processes
        .iter()
        .filter(|process| process.state == state)
        .count()
}

fn all_gone() -> crate::Error {
    error!(
        NotFound,
        "the chosen processes exited before they were signalled"
    )
    .before_acting()
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ProcessKill {
    chosen: Chosen,
    signal: i32,
    /// Known only to the process that sent it.
    #[serde(default)]
    sent: bool,
}

impl Fault for ProcessKill {
    type Spec = ProcessKillFault;
    type Job = NoWorker;
    const NAME: &str = "process-kill";
    const REACH: Reach = Reach::Kernel;

    fn check_node() -> Result<()> {
        Ok(())
    }

    fn lock(target: &Target) -> Result<String> {
        target.cgroup_lock()
    }

    fn plan(fault: &ProcessKillFault, planning: &mut Planning) -> Result<Self> {
        let signal = values::signal(if fault.signal.is_empty() {
            "KILL"
        } else {
            &fault.signal
        })?;
        let chosen = select::choose(
            &fault.processes.clone().unwrap_or_default(),
            planning.target,
        )?;
        if [libc::SIGSTOP, libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU].contains(&signal) {
            planning.note(
                NoteCode::NotUndone,
                "nothing will continue a process that this signal stops; process-stop would",
            );
        }
        Ok(Self {
            chosen: Chosen::from(chosen),
            signal,
            sent: false,
        })
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    #[allow(
        unsafe_code,
        reason = "rustix has no safe way to name a real-time signal"
    )]
    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        // SAFETY: the number is from 1 to 64. Signals that libc reserves matter only in our own
        // process, and that is never chosen.
        let signal = unsafe { Signal::from_raw_unchecked(self.signal) };
        if self.chosen.signal(signal, context)? == 0 {
            return Err(all_gone());
        }
        self.sent = true;
        // For the evidence only: many signals are not meant to end a process.
        clock::wait_until(Duration::from_millis(500), || {
            Ok(self.chosen.count(RUNNING)? == 0)
        })?;
        Ok(())
    }

    fn observe(&self, _context: &Observing) -> Result<Observation> {
        let evidence = self.chosen.read()?;
        let health = if self.sent {
            Health::Working
        } else {
            Health::Disturbed("nothing shows whether the signal was sent".into())
        };
        let summary = format!(
            "{} of {} chosen processes have exited",
            count(&evidence, EXITED),
            evidence.processes.len()
        );
        Ok(Observation::new(
            health,
            summary,
            evidence::Kind::Processes(evidence),
        ))
    }

    fn lift(&self, _context: &Undoing) -> Result<()> {
        // What it did cannot be taken back.
        Ok(())
    }

    fn undo(&self, _context: &Undoing) -> Result<Undo> {
        Ok(Undo::default())
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<Undo> {
        // A signal has no undo.
        Ok(Undo::default())
    }

    fn scan(_scan: &mut Scan) -> Result<()> {
        // A signal leaves nothing of ours.
        Ok(())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ProcessStop {
    chosen: Chosen,
    /// Carries the mark.
    cgroup: Cgroup,
    /// The worker whose end continues them. Release 0.1.0 had none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    resumer: Option<Worker>,
}

impl Fault for ProcessStop {
    type Spec = ProcessStopFault;
    type Job = Resumer;
    const NAME: &str = "process-stop";
    const REACH: Reach = Reach::Kernel;
    const PREPARES: bool = true;

    fn check_node() -> Result<()> {
        Ok(())
    }

    fn lock(_target: &Target) -> Result<String> {
        // The node and a container can both choose one process.
        Ok("stopped processes".into())
    }

    fn plan(fault: &ProcessStopFault, planning: &mut Planning) -> Result<Self> {
        let chosen = select::choose(
            &fault.processes.clone().unwrap_or_default(),
            planning.target,
        )?;
        for Description {
            process,
            stopped,
            name,
            ..
        } in &chosen
        {
            planning.claim(
                format!("stop {} {}", process.pid, process.start_time),
                &format!("PID {}", process.pid),
            )?;
            if *stopped {
                return Err(error!(
                    Refused,
                    "someone else has stopped {name} (PID {}); exclude it", process.pid
                ));
            }
        }
        Ok(Self {
            chosen: Chosen::from(chosen),
            cgroup: planning.target.cgroup()?,
            resumer: None,
        })
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    fn prepare(&mut self, context: &Applying<Self>) -> Result<()> {
        let job = Resumer(self.chosen.0.iter().map(|(process, _)| *process).collect());
        self.resumer
            .insert(Worker::outside_target()?)
            .launch(context, &job)
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        mark::set(&self.cgroup, self, context)?;
        if let Some(resumer) = &self.resumer {
            resumer.go(context)?;
        }
        if self.chosen.signal(Signal::STOP, context)? == 0 {
            return Err(all_gone());
        }
        let stopped = clock::wait_until(Duration::from_secs(5), || {
            Ok(self.chosen.count(RUNNING)? == 0)
        })?;
        if stopped {
            Ok(())
        } else {
            Err(error!(
                System,
                "a process did not stop within 5s; it may be frozen, or stuck in I/O"
            ))
        }
    }

    fn observe(&self, _context: &Observing) -> Result<Observation> {
        let evidence = self.chosen.read()?;
        let health = match (count(&evidence, STOPPED), count(&evidence, RUNNING)) {
            (0, 0) => Health::TargetGone("the stopped processes have exited".into()),
            (_, running) => {
                match self
                    .resumer
                    .as_ref()
                    .map(Worker::status::<NoReport>)
                    .transpose()?
                {
                    Some(Status::Over(health)) => health,
                    _ if running == 0 => Health::Working,
                    _ => Health::Disturbed("someone else continued a stopped process".into()),
                }
            }
        };
        let summary = format!(
            "{} of {} chosen processes are stopped",
            count(&evidence, STOPPED),
            evidence.processes.len()
        );
        Ok(Observation::new(
            health,
            summary,
            evidence::Kind::Processes(evidence),
        ))
    }

    fn lift(&self, context: &Undoing) -> Result<()> {
        // The mark is set before the first SIGSTOP. Without it, a stop is someone else's.
        if let Some(cgroup) = self.cgroup.follow()?
            && cgroup.read_mark(&context.tag())?.is_none()
        {
            return Ok(());
        }
        // Also to those that look to be running, because a SIGSTOP may still be pending.
        self.chosen.signal(Signal::CONT, context)?;
        let still_stopped = |(process, _): &(Process, String)| {
            Ok(process.stat()?.is_some_and(|stat| stat.state == 'T'))
        };
        let continued = || {
            Ok(!self
                .chosen
                .0
                .iter()
                .map(still_stopped)
                .collect::<Result<Vec<_>>>()?
                .contains(&true))
        };
        if !clock::wait_until(Duration::from_secs(1), continued)? {
            return Err(error!(System, "a process is still stopped"));
        }
        Ok(())
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        self.lift(context)?;
        match &self.resumer {
            Some(resumer) => resumer.stop(context)?,
            // The agent may have died after it had launched one.
            None => Worker::outside_target()?.stop(context)?,
        }
        if let Some(cgroup) = self.cgroup.follow()? {
            cgroup.unmark(&context.tag())?;
        }
        Ok(Undo::default())
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<Undo> {
        // No process outlives a reboot.
        Ok(Undo::default())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        worker::scan(scan);
        mark::scan::<Self>(scan)
    }
}
