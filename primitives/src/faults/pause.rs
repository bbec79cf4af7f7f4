//! Freezes the target's cgroup.

use std::time::Duration;

use faultd_proto::v1::{PauseEvidence, PauseFault, evidence};
use serde::{Deserialize, Serialize};

use crate::error::error;
use crate::fault::worker::NoWorker;
use crate::fault::{
    Applying, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing, mark, process_gone, worker,
};
use crate::linux::cgroup::Cgroup;
use crate::linux::process::Process;
use crate::{Health, Observation, Result, Target, Undo, clock};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pause {
    target: Process,
    cgroup: Cgroup,
}

impl Fault for Pause {
    type Spec = PauseFault;
    type Job = NoWorker;
    const NAME: &str = "pause";
    const REACH: Reach = Reach::Kernel;

    fn check_node() -> Result<()> {
        Cgroup::root()?.require("freezer")
    }

    fn lock(target: &Target) -> Result<String> {
        target.cgroup_lock()
    }

    fn plan(_fault: &PauseFault, planning: &mut Planning) -> Result<Self> {
        let cgroup = planning.expendable_cgroup("pause")?;
        planning.claim(
            worker::running_claim(&cgroup)?,
            "the target's cgroup, because a paused target stops its workers",
        )?;
        if cgroup.is_freezing()? || cgroup.is_frozen()? {
            return Err(error!(
                Refused,
                "someone else has frozen the target; thaw it first"
            ));
        }
        Ok(Self {
            target: planning.target.process()?,
            cgroup,
        })
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        mark::set(&self.cgroup, self, context)?;
        // On v1 a freeze can stall on a process that was busy, and must be asked for again.
        let frozen = clock::wait_until(Duration::from_secs(5), || {
            context.ensure_wanted()?;
            self.cgroup.set_frozen(true)?;
            self.cgroup.is_frozen()
        })?;
        if frozen {
            Ok(())
        } else {
            Err(error!(
                System,
                "the target did not freeze within 5s; a process may be stuck in I/O"
            ))
        }
    }

    fn observe(&self, _context: &Observing) -> Result<Observation> {
        if !self.target.is_alive()? || !self.cgroup.exists()? {
            return Ok(process_gone(self.target).into());
        }
        if !self.cgroup.is_freezing()? {
            return Ok(Health::Disturbed("someone else thawed the target".into()).into());
        }
        let frozen_processes = u32::try_from(self.cgroup.processes()?.len()).unwrap_or(u32::MAX);
        let summary = format!("{frozen_processes} processes are frozen");
        Ok(Observation::new(
            Health::Working,
            summary,
            evidence::Kind::Pause(PauseEvidence { frozen_processes }),
        ))
    }

    fn lift(&self, context: &Undoing) -> Result<()> {
        match mark::find(&self.cgroup, context)? {
            Some(cgroup) => cgroup.set_frozen(false),
            None => Ok(()),
        }
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        // Without our mark, a freeze is someone else's.
        if let Some(cgroup) = mark::find(&self.cgroup, context)? {
            cgroup.set_frozen(false)?;
            if cgroup.is_freezing()? {
                return Err(error!(System, "the target is still frozen"));
            }
            context.step("thawed")?;
            cgroup.unmark(&context.tag())?;
        }
        Ok(Undo::default())
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<Undo> {
        // Cgroups do not outlive a reboot.
        Ok(Undo::default())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        mark::scan::<Self>(scan)
    }
}
