//! The node's systemd, over D-Bus.

mod neighbour;
mod timer;
mod unit;

use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::runtime::Handle;
use zbus::{Connection, DynamicType, Message, Type, as_variant};

pub use self::neighbour::Neighbour;
pub use self::timer::Timer;
pub use self::unit::Unit;
use super::host;
use crate::Result;
use crate::error::{Doing, error};

/// systemd's private socket would need no bus, but zbus refuses the sender's name in its replies.
const SOCKET: &str = "/run/dbus/system_bus_socket";
const SYSTEMD: &str = "org.freedesktop.systemd1";
const MANAGER_PATH: &str = "/org/freedesktop/systemd1";
const MANAGER: &str = "org.freedesktop.systemd1.Manager";
const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
const NO_SUCH_UNIT: &str = "org.freedesktop.systemd1.NoSuchUnit";

/// It exists only where systemd is PID 1.
const BOOTED: &str = "/run/systemd/system";

/// systemd answers nobody during a reload.
const TIMEOUT: Duration = Duration::from_secs(30);

pub fn check_node() -> Result<()> {
    let exists = |path| host::reach(Path::new(path)).exists();
    if !exists(BOOTED) {
        return Err(error!(
            Unsupported,
            "this node does not run systemd; use process-stop, or choose another node"
        ));
    }
    if !exists(SOCKET) {
        return Err(error!(
            Unsupported,
            "this node has no D-Bus, through which faultd reaches systemd; install dbus"
        ));
    }
    Ok(())
}

fn is_error(result: &zbus::Result<impl Sized>, name: &str) -> bool {
    matches!(result, Err(zbus::Error::MethodError(kind, ..)) if kind.as_str() == name)
}

fn within_timeout<T>(
    executor: &Handle,
    work: impl Future<Output = zbus::Result<T>>,
) -> zbus::Result<T> {
    let timed = executor.block_on(async { tokio::time::timeout(TIMEOUT, work).await });
    timed.map_err(std::io::Error::from)?
}

/// Each of its calls blocks.
pub struct Bus<'a> {
    executor: &'a Handle,
    connection: Connection,
}

impl<'a> Bus<'a> {
    pub fn open(executor: &'a Handle) -> Result<Self> {
        Self::connect(executor).doing("reach systemd")
    }

    fn connect(executor: &'a Handle) -> zbus::Result<Self> {
        let stream = UnixStream::connect(host::reach(Path::new(SOCKET)))?;
        let connect = async { zbus::connection::Builder::unix_stream(stream).build().await };
        Ok(Self {
            executor,
            connection: within_timeout(executor, connect)?,
        })
    }

    fn call_on(
        &self,
        object: &str,
        interface: &str,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> zbus::Result<Message> {
        let call =
            self.connection
                .call_method(Some(SYSTEMD), object, Some(interface), method, arguments);
        within_timeout(self.executor, call)
    }

    /// Calls a method of the manager.
    fn call(
        &self,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> zbus::Result<Message> {
        self.call_on(MANAGER_PATH, MANAGER, method, arguments)
    }

    fn property<T: DeserializeOwned + Type>(
        &self,
        object: &str,
        interface: &str,
        name: &str,
    ) -> zbus::Result<T> {
        let body = self
            .call_on(object, PROPERTIES, "Get", &(interface, name))?
            .body();
        let value: as_variant::Deserialize<T> = body.deserialize()?;
        Ok(value.0)
    }

    /// Queues a stop. One that is not loaded needs none.
    pub fn stop(&self, unit: &str) -> Result<()> {
        let result = self.call("StopUnit", &(unit, "replace"));
        if !is_error(&result, NO_SUCH_UNIT) {
            result.doing(format_args!("have systemd stop {unit}"))?;
        }
        Ok(())
    }
}
