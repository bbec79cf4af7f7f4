//! The cgroup freezer.

use super::{Cgroup, read, read_keyed, write};
use crate::Result;

impl Cgroup {
    pub(crate) fn set_frozen(&self, frozen: bool) -> Result<()> {
        let folder = self.folder("freezer")?;
        match (self.is_v2(), frozen) {
            (true, _) => write(
                &folder.join("cgroup.freeze"),
                if frozen { "1" } else { "0" },
            ),
            (false, true) => write(&folder.join("freezer.state"), "FROZEN"),
            (false, false) => write(&folder.join("freezer.state"), "THAWED"),
        }
    }

    /// Whether a freeze of this very cgroup has been asked for.
    pub(crate) fn is_freezing(&self) -> Result<bool> {
        let file = if self.is_v2() {
            "cgroup.freeze"
        } else {
            "freezer.self_freezing"
        };
        Ok(read(&self.folder("freezer")?.join(file))?.as_deref() == Some("1"))
    }

    /// Whether every process in it has stopped, by its own freeze or an ancestor's.
    pub(crate) fn is_frozen(&self) -> Result<bool> {
        let Ok(folder) = self.folder("freezer") else {
            return Ok(false);
        };
        if self.is_v2() {
            Ok(read_keyed(&folder.join("cgroup.events"), "frozen")? == Some(1))
        } else {
            Ok(read(&folder.join("freezer.state"))?.as_deref() == Some("FROZEN"))
        }
    }
}
