//! A time for which units of the node are down. systemd holds the deadline, so it ends without
//! faultd.

use std::time::Duration;

use faultd_proto::units::STOPPABLE_TYPES;
use rustix::time::ClockId;
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use crate::error::error;
use crate::fault::{Context, Planning};
use crate::linux::cgroup::Cgroup;
use crate::linux::process::Process;
use crate::linux::systemd::{Bus, Timer, Unit};
use crate::{Error, Result, Undo, clock};

/// What keeps a node running and within reach, by name without the type. A firewall's stop also
/// flushes others' rules. A unit is vital by its processes too, but some have none.
const VITAL: [&str; 36] = [
    "faultd*",
    "kubelet",
    "containerd",
    "crio",
    "docker",
    "cri-docker*",
    "k3s*",
    "k0s*",
    "rke2-*",
    "snap.microk8s.*",
    "dbus*",
    "systemd-journald*",
    "systemd-udevd*",
    "systemd-logind",
    "systemd-networkd",
    "NetworkManager",
    "networking",
    "network",
    "ifup@*",
    "wicked*",
    "dhcpcd*",
    "nftables",
    "iptables",
    "ip6tables",
    "netfilter-persistent",
    "firewalld",
    "openvswitch*",
    "ovs*",
    "iscsid",
    "multipathd",
    "ssh",
    "sshd",
    "user@*",
    "sysinit",
    "basic",
    "multi-user",
];

/// Under which such faults are planned.
pub const LOCK: &str = "units";

const MAX_UNITS: usize = 64;

/// A slower start is waited for by a later undo, so that none seems stuck.
const START_WAIT: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outage {
    /// The unit that was named, and then those that go down with it.
    pub units: Vec<String>,
    /// When it was planned, on the monotonic clock.
    since: Duration,
}

/// Refuses a unit that the node needs, or that could not be brought back.
fn vet(unit: &Unit, planning: &Planning) -> Result<()> {
    let name = &unit.name;
    let (stem, _) = name.rsplit_once('.').unwrap_or_default();
    if VITAL
        .iter()
        .any(|vital| WildMatch::new(vital).matches(stem))
    {
        return Err(error!(
            Forbidden,
            "{name} keeps the node running, and no fault may stop it; choose another unit"
        ));
    }
    for pid in unit.pids()? {
        if let Some(process) = Process::find(pid)? {
            planning.spare_process(process)?;
        }
    }
    let refuse = |why: &str| Err(error!(Refused, "{name} {why}; choose another unit"));
    // Such a one may be a job that runs once, and must not be run again.
    let state = unit.state()?;
    if state != "active" || unit.has_job()? {
        return Err(error!(
            Refused,
            "{name} is {state} or about to change, and the fault's end would start it; try again once it runs or rests"
        ));
    }
    if !STOPPABLE_TYPES.contains(&unit.kind()) && unit.kind() != "target" {
        return refuse("would lose what a start does not bring back");
    }
    if unit.get::<String>("LoadState")? != "loaded" || unit.get::<bool>("Transient")? {
        return refuse(
            "is transient, masked or has lost its file, so it could not be started again",
        );
    }
    if unit.get::<bool>("RefuseManualStop")? || unit.get::<bool>("RefuseManualStart")? {
        return refuse("may not be stopped and started by hand");
    }
    for property in ["SuccessAction", "FailureAction"] {
        if !matches!(unit.get::<String>(property)?.as_str(), "" | "none") {
            return refuse(&format!("has a {property}, which could take the node down"));
        }
    }
    Ok(())
}

/// Its service would go on serving, and systemd starts no socket whose service runs.
fn refuse_busy_sockets(units: &[String], bus: &Bus) -> Result<()> {
    for socket in units.iter().filter(|name| name.ends_with(".socket")) {
        for service in bus.unit(socket)?.get::<Vec<String>>("Triggers")? {
            if !units.contains(&service) && !bus.unit(&service)?.is_down()? {
                return Err(error!(
                    Refused,
                    "{service} holds {socket}, which could not be started again beside it; name the service"
                ));
            }
        }
    }
    Ok(())
}

impl Outage {
    pub fn plan(bus: &Bus, first: &Unit, planning: &mut Planning) -> Result<Self> {
        let mut units = vec![first.name.clone()];
        vet(first, planning)?;
        let mut waiting = first.taken_along()?;
        while let Some(name) = waiting.pop() {
            let unit = bus.unit(&name)?;
            if units.contains(&unit.name) {
                continue;
            }
            // A stop passes through a unit that is down already.
            if !unit.is_down()? {
                vet(&unit, planning).map_err(|error| {
                    let message = format!("{} would take {name} down: {error}", first.name);
                    Error::new(error.kind, message)
                })?;
            }
            waiting.extend(unit.taken_along()?);
            units.push(unit.name);
            if units.len() > MAX_UNITS {
                return Err(error!(
                    Refused,
                    "more than {MAX_UNITS} units depend on {}; choose another unit", first.name
                ));
            }
        }
        let mut running = Vec::new();
        for name in units {
            planning.claim(format!("unit {name}"), &name)?;
            if !bus.unit(&name)?.is_down()? {
                running.push(name);
            }
        }
        refuse_busy_sockets(&running, bus)?;
        Ok(Self {
            units: running,
            since: clock::read(ClockId::Monotonic),
        })
    }

    /// Must come before anything goes down. `deadline` is a time since boot.
    pub fn arm(&self, bus: &Bus, deadline: Duration, context: &Context) -> Result<()> {
        for name in &self.units {
            bus.unit(name)?.reset();
        }
        let time_left = || deadline.saturating_sub(clock::since_boot());
        Timer::new(&context.tag()).arm(bus, time_left(), &self.units)?;
        context.step("timer-armed")?;
        // The undo would take it for one that has returned.
        for name in &self.units {
            if self.has_come_back(&bus.unit(name)?)? {
                return Err(error!(Refused, "{name} has just restarted; try again"));
            }
        }
        if time_left().is_zero() {
            return Err(error!(
                Refused,
                "its time was over before it could begin; give a longer duration"
            ));
        }
        Ok(())
    }

    pub fn has_come_back(&self, unit: &Unit) -> Result<bool> {
        Ok(unit.activated_at()? > self.since)
    }

    /// For units whose first was killed. Until systemd knows, it would take a start for needless.
    pub fn await_notice(&self, time_limit: Duration, context: &Context) -> Result<()> {
        let Some(name) = self.units.first() else {
            return Ok(());
        };
        let bus = Bus::open(&context.node.executor)?;
        let unit = bus.unit(name)?;
        let has_noticed = || Ok(unit.state()? != "active" || self.has_come_back(&unit)?);
        if !clock::wait_until(time_limit, has_noticed)? {
            return Err(error!(System, "systemd still takes {name} for active"));
        }
        Ok(())
    }

    /// Queues a start of each unit that needs one, and returns those.
    pub fn start<'a>(&self, bus: &'a Bus) -> Result<Vec<Unit<'a>>> {
        let mut starting = Vec::new();
        for name in &self.units {
            let unit = bus.unit(name)?;
            // If it came back and is down again, that is someone else's doing.
            let is_untouched = unit.state()? == "active" && !unit.has_job()?;
            if !is_untouched && !self.has_come_back(&unit)? {
                starting.push(unit);
            }
        }
        starting.sort_by_key(|unit| unit.kind() != "socket");
        // Each gets its try before a failure is reported.
        let start = |unit: &Unit| {
            unit.reset();
            unit.start()
        };
        let results: Vec<_> = starting.iter().map(start).collect();
        results.into_iter().collect::<Result<()>>()?;
        Ok(starting)
    }

    /// Starts the units. Once they run, it removes the timer and the fault's mark.
    pub fn undo(&self, context: &Context) -> Result<Undo> {
        let root = Cgroup::root()?;
        // Without our mark, a unit that is down is someone else's doing.
        if root.read_mark(&context.tag())?.is_none() {
            return Ok(Undo::default());
        }
        let bus = Bus::open(&context.node.executor)?;
        let starting = self.start(&bus)?;
        context.step("units-started")?;
        for unit in starting {
            if !clock::wait_until(START_WAIT, || Ok(!unit.has_job()?))? {
                return Ok(Undo {
                    again_in: Some(Duration::ZERO),
                    evidence: None,
                });
            }
            if unit.state()? != "active" && !self.has_come_back(&unit)? {
                let name = &unit.name;
                return Err(error!(
                    System,
                    "{name} does not start; see `journalctl -u {name}`"
                ));
            }
        }
        Timer::new(&context.tag()).remove(&bus)?;
        root.unmark(&context.tag())?;
        Ok(Undo::default())
    }
}
