//! One of systemd's units.

use std::time::Duration;

use serde::de::DeserializeOwned;
use zbus::{OwnedObjectPath, Type};

use super::{Bus, NO_SUCH_UNIT, is_error};
use crate::Result;
use crate::error::Doing;

const UNIT: &str = "org.freedesktop.systemd1.Unit";
const SERVICE: &str = "org.freedesktop.systemd1.Service";
const UNKNOWN_PROPERTY: &str = "org.freedesktop.DBus.Error.UnknownProperty";

/// The properties that list the units which systemd stops together with one.
const TAKEN_ALONG: [&str; 5] = [
    "RequiredBy",
    "RequisiteOf",
    "BoundBy",
    "ConsistsOf",
    "PropagatesStopTo",
];

pub struct Unit<'a> {
    bus: &'a Bus<'a>,
    object: OwnedObjectPath,
    /// Its own name, and not an alias.
    pub name: String,
}

impl Bus<'_> {
    /// Also one that does not exist, which its `LoadState` then says.
    pub fn unit(&self, name: &str) -> Result<Unit<'_>> {
        let reply = self.call("LoadUnit", &name);
        self.unit_in(reply).doing(format_args!("look up {name}"))
    }

    pub fn unit_of(&self, pid: u32) -> Result<Unit<'_>> {
        let reply = self.call("GetUnitByPID", &pid);
        self.unit_in(reply)
            .doing(format_args!("find the unit of PID {pid}"))
    }

    fn unit_in(&self, reply: zbus::Result<zbus::Message>) -> zbus::Result<Unit<'_>> {
        let object: OwnedObjectPath = reply?.body().deserialize()?;
        Ok(Unit {
            bus: self,
            name: self.property(object.as_str(), UNIT, "Id")?,
            object,
        })
    }
}

impl Unit<'_> {
    /// A property that an older systemd lacks is empty.
    pub fn get<T: DeserializeOwned + Type + Default>(&self, property: &str) -> Result<T> {
        let value = self.bus.property(self.object.as_str(), UNIT, property);
        if is_error(&value, UNKNOWN_PROPERTY) {
            return Ok(T::default());
        }
        value.doing(format_args!("read {property} of {}", self.name))
    }

    /// `service`, `socket` and so on.
    pub fn kind(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    /// As `systemctl is-active` shows it.
    pub fn state(&self) -> Result<String> {
        self.get("ActiveState")
    }

    pub fn is_down(&self) -> Result<bool> {
        Ok(matches!(self.state()?.as_str(), "inactive" | "failed"))
    }

    /// Whether a start or a stop is queued or under way.
    pub fn has_job(&self) -> Result<bool> {
        let (number, _): (u32, OwnedObjectPath) = self.get("Job")?;
        Ok(number != 0)
    }

    /// When it last became active, on the monotonic clock.
    pub fn activated_at(&self) -> Result<Duration> {
        self.get("ActiveEnterTimestampMonotonic")
            .map(Duration::from_micros)
    }

    /// The names of the units that its stop would stop, not counting theirs in turn.
    pub fn taken_along(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for property in TAKEN_ALONG {
            names.extend(self.get::<Vec<String>>(property)?);
        }
        Ok(names)
    }

    /// 0 unless it is a service that has one.
    pub fn main_pid(&self) -> Result<u32> {
        if self.kind() != "service" {
            return Ok(0);
        }
        let pid = self.bus.property(self.object.as_str(), SERVICE, "MainPID");
        pid.doing(format_args!("read the main PID of {}", self.name))
    }

    pub fn pids(&self) -> Result<Vec<u32>> {
        let reply = self.bus.call("GetUnitProcesses", &self.name);
        // systemd unloads a unit that is down.
        if is_error(&reply, NO_SUCH_UNIT) {
            return Ok(Vec::new());
        }
        let listed: Vec<(String, u32, String)> = reply
            .and_then(|reply| reply.body().deserialize())
            .doing(format_args!("list the processes of {}", self.name))?;
        Ok(listed.into_iter().map(|(_, pid, _)| pid).collect())
    }

    /// Forgets its failure and its recent starts, of which systemd allows only a few.
    pub fn reset(&self) {
        // A unit that systemd has unloaded has nothing to forget.
        let _ = self.bus.call("ResetFailedUnit", &self.name);
    }

    /// Queues a start, in place of any stop.
    pub fn start(&self) -> Result<()> {
        let reply = self.bus.call("StartUnit", &(&self.name, "replace"));
        reply.doing(format_args!("have systemd start {}", self.name))?;
        Ok(())
    }
}
