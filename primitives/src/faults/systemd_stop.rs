//! Stops a unit of the node's systemd, and those that go down with it.

use std::time::Duration;

use faultd_proto::units;
use faultd_proto::v1::{NoteCode, SystemdEvidence, SystemdStopFault, evidence};
use serde::{Deserialize, Serialize};

use crate::error::error;
use crate::fault::worker::NoWorker;
use crate::fault::{Applying, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing, mark};
use crate::linux::cgroup::Cgroup;
use crate::linux::systemd::{self, Bus, Timer, Unit};
use crate::outage::{self, Outage};
use crate::{Error, Health, Observation, Result, Target, Undo, clock};

/// By default systemd kills a unit that has not stopped after 90 s.
const STOP_TIMEOUT: Duration = Duration::from_secs(100);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SystemdStop {
    unit: String,
    outage: Outage,
}

/// Notes what may start the unit before the deadline.
fn note_starters(unit: &Unit, outage: &Outage, bus: &Bus, planning: &mut Planning) -> Result<()> {
    for property in ["TriggeredBy", "UpheldBy"] {
        for starter in unit.get::<Vec<String>>(property)? {
            if !outage.units.contains(&starter) && !bus.unit(&starter)?.is_down()? {
                let text = format!("{starter} may start it again, which ends the fault");
                planning.note(NoteCode::WeakerThanAsked, text);
            }
        }
    }
    Ok(())
}

impl Fault for SystemdStop {
    type Spec = SystemdStopFault;
    type Job = NoWorker;
    const NAME: &str = "systemd-stop";
    const REACH: Reach = Reach::Kernel;

    fn check_node() -> Result<()> {
        systemd::check_node()
    }

    fn lock(_target: &Target) -> Result<String> {
        Ok(outage::LOCK.into())
    }

    fn plan(fault: &SystemdStopFault, planning: &mut Planning) -> Result<Self> {
        if !planning.target.is_whole_node() {
            return Err(error!(
                Invalid,
                "systemd-stop acts on the node's own units; give the node as the target"
            ));
        }
        let node = planning.node;
        let bus = Bus::open(&node.executor)?;
        let unit = bus.unit(&units::full_name(&fault.unit)?)?;
        let name = unit.name.clone();
        if unit.get::<String>("LoadState")? == "not-found" && unit.is_down()? {
            return Err(error!(
                NotFound,
                "there is no unit {name} on this node; see `systemctl list-units`"
            ));
        }
        let outage = Outage::plan(&bus, &unit, planning)?;
        note_starters(&unit, &outage, &bus, planning)?;
        Ok(Self { unit: name, outage })
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        let bus = Bus::open(&context.node.executor).map_err(Error::before_acting)?;
        mark::set(&Cgroup::root()?, self, context)?;
        self.outage
            .arm(&bus, context.deadline, context)
            .map_err(Error::before_acting)?;
        bus.stop(&self.unit)?;
        context.step("stop-queued")?;
        let unit = bus.unit(&self.unit)?;
        let is_settled = || Ok(context.is_hurried() || !unit.has_job()?);
        if !clock::wait_until(STOP_TIMEOUT, is_settled)? {
            return Err(error!(
                System,
                "{} did not stop within {STOP_TIMEOUT:?}", self.unit
            ));
        }
        Ok(())
    }

    fn observe(&self, context: &Observing) -> Result<Observation> {
        let bus = Bus::open(&context.node.executor)?;
        let timer = Timer::new(&context.tag());
        if !timer.is_armed(&bus)? {
            return Ok(Health::Disturbed(format!("someone has stopped {}", timer.name)).into());
        }
        let mut stopped_units = Vec::new();
        for name in &self.outage.units {
            let unit = bus.unit(name)?;
            let is_stopped = unit.is_down()? || unit.state()? == "deactivating";
            if is_stopped && !self.outage.has_come_back(&unit)? {
                stopped_units.push(name.clone());
            }
        }
        if !stopped_units.contains(&self.unit) {
            let cause = format!("something has started {} again", self.unit);
            return Ok(Health::Disturbed(cause).into());
        }
        Ok(Observation::new(
            Health::Working,
            format!("stopped {}", stopped_units.join(", ")),
            evidence::Kind::Systemd(SystemdEvidence {
                stopped_units,
                timer: timer.name,
            }),
        ))
    }

    fn needs_last_reading(&self) -> bool {
        false
    }

    fn lift(&self, context: &Undoing) -> Result<()> {
        self.outage.start(&Bus::open(&context.node.executor)?)?;
        Ok(())
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        self.outage.undo(context)
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<Undo> {
        // The boot has started whatever is enabled.
        Ok(Undo::default())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        mark::scan_as(scan, "unit", |plan: &Self| {
            format!("a stop of {}", plan.unit)
        })
    }
}
