//! A transient timer, by which systemd itself starts units at a set time.

use std::time::Duration;

use rustix::time::ClockId;
use zbus::Variant;

use super::{Bus, MANAGER, MANAGER_PATH, TIMEOUT};
use crate::error::{Doing, error};
use crate::{Result, clock};

const DESCRIPTION: &str = "Ends a fault of faultd's";

/// A service must name a program. What it wants is started even on a node that lacks this one.
const PROGRAM: &str = "/bin/true";

/// systemd's default is a minute.
const ACCURACY_MICROSECONDS: u64 = 1000;

pub struct Timer {
    pub name: String,
    service: String,
}

impl Timer {
    pub fn new(tag: &str) -> Self {
        Self {
            name: format!("faultd-{tag}.timer"),
            service: format!("faultd-{tag}.service"),
        }
    }

    /// Returns once it waits.
    pub fn arm(&self, bus: &Bus, delay: Duration, units: &[String]) -> Result<()> {
        let what = format_args!("have systemd start {}", self.name);
        let due = clock::read(ClockId::Monotonic) + delay;
        // A daemon-reload would start a delay over, so it counts from systemd's own start.
        let started: u64 = bus
            .property(MANAGER_PATH, MANAGER, "UserspaceTimestampMonotonic")
            .doing(what)?;
        let since_start = u64::try_from(due.as_micros()).doing(what)? - started;
        let common = || {
            vec![
                ("Description", Variant::from(DESCRIPTION)),
                ("DefaultDependencies", Variant::from(false)),
                ("IgnoreOnIsolate", Variant::from(true)),
            ]
        };
        let mut timer = common();
        let times = vec![("OnStartupSec", since_start)];
        timer.push(("TimersMonotonic", Variant::from(times)));
        timer.push(("AccuracyUSec", Variant::from(ACCURACY_MICROSECONDS)));

        let mut service = common();
        let may_fail = true;
        let commands = vec![(PROGRAM, vec![PROGRAM], may_fail)];
        service.push(("Type", Variant::from("oneshot")));
        service.push(("ExecStart", Variant::from(commands)));
        service.push(("Wants", Variant::from(units.to_vec())));

        let arguments = (&self.name, "fail", timer, vec![(&self.service, service)]);
        bus.call("StartTransientUnit", &arguments).doing(what)?;
        if !clock::wait_until(TIMEOUT, || self.is_armed(bus))? {
            return Err(error!(System, "systemd did not start {}", self.name));
        }
        Ok(())
    }

    /// It stays so after it has fired.
    pub fn is_armed(&self, bus: &Bus) -> Result<bool> {
        Ok(!bus.unit(&self.name)?.is_down()?)
    }

    /// systemd then forgets its service too.
    pub fn remove(&self, bus: &Bus) -> Result<()> {
        bus.stop(&self.name)?;
        if !clock::wait_until(TIMEOUT, || Ok(!self.is_armed(bus)?))? {
            return Err(error!(
                System,
                "{} is still there after its stop", self.name
            ));
        }
        Ok(())
    }
}
