//! An nginx master and its children, known by the titles that they give themselves.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::{Doing, error};
use crate::linux::cgroup::Cgroup;
use crate::linux::process::{self, Process};
use crate::linux::ptrace::Thread;
use crate::linux::threads::signal_bit;

const MASTER: &str = "nginx: master process ";
const WORKER: &str = "nginx: worker process";
const LEAVING: &str = "nginx: worker process is shutting down";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    /// It is just forked, and still has its master's title.
    Starting,
    Serving,
    /// It takes no more requests, and finishes those that it has.
    Leaving,
    /// A cache manager or loader.
    Other,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Master {
    pub process: Process,
    pub cgroup: Cgroup,
    /// How it was started.
    pub command_line: String,
}

fn title(pid: u32) -> String {
    let title = process::arguments(pid).into_iter().next();
    title.unwrap_or_default().trim_end().to_owned()
}

impl Master {
    /// `None` unless the process with this PID is one.
    pub fn at(pid: u32) -> Result<Option<Self>> {
        let own_title = title(pid);
        let Some(command_line) = own_title.strip_prefix(MASTER) else {
            return Ok(None);
        };
        let Some(process) = Process::find(pid)? else {
            return Ok(None);
        };
        // A master's child is a new worker, or a new binary that is not in charge yet.
        let parent = process.parent()?;
        if parent.is_some_and(|parent| title(parent.pid).starts_with(MASTER)) {
            return Ok(None);
        }
        match Cgroup::of(process) {
            Err(_) if !process.is_alive()? => Ok(None),
            cgroup => Ok(Some(Self {
                process,
                cgroup: cgroup?,
                command_line: command_line.to_owned(),
            })),
        }
    }

    pub fn all_in(cgroup: &Cgroup) -> Result<Vec<Self>> {
        let mut found = Vec::new();
        for pid in cgroup.pids()? {
            // Most of a node's processes are kernel threads, which this passes over in one call.
            if std::fs::read_link(format!("/proc/{pid}/exe")).is_ok() {
                found.extend(Self::at(pid)?);
            }
        }
        Ok(found)
    }

    pub fn gone(&self) -> crate::Error {
        error!(
            NotFound,
            "nginx (PID {}) has exited; try again once it runs", self.process.pid
        )
    }

    pub fn children(&self) -> Result<Vec<(Process, Role)>> {
        let listed = Thread(self.process.pid).read_own_file("children");
        if !self.process.is_alive()? {
            return Ok(Vec::new());
        }
        let listed = listed.doing("list the workers of nginx")?;
        let mut found = Vec::new();
        for pid in listed.split_whitespace().filter_map(|pid| pid.parse().ok()) {
            // As a container's first process, a master also inherits strangers.
            let role = match title(pid).as_str() {
                WORKER => Role::Serving,
                LEAVING => Role::Leaving,
                other if other.starts_with(MASTER) => Role::Starting,
                other if other.starts_with("nginx: ") => Role::Other,
                _ => continue,
            };
            found.extend(Process::find(pid)?.map(|child| (child, role)));
        }
        Ok(found)
    }

    /// Those that serve, or are about to.
    pub fn workers(&self) -> Result<Vec<Process>> {
        let mut children = self.children()?;
        children.retain(|(_, role)| matches!(role, Role::Serving | Role::Starting));
        Ok(children.into_iter().map(|(child, _)| child).collect())
    }

    /// Whether it has done all that it was told. It blocks SIGHUP except while it waits for one.
    pub fn is_idle(&self) -> Result<bool> {
        let status = Thread(self.process.pid).status();
        if !self.process.is_alive()? {
            return Err(self.gone());
        }
        let status = status.doing("read the state of nginx")?;
        let is_at_work = (status.pending | status.blocked) & signal_bit(libc::SIGHUP) != 0;
        Ok(status.is_asleep && !is_at_work)
    }

    /// It reads nothing but its configuration, so this grows with each reload and only then.
    /// `None` on a kernel that does not count.
    pub fn bytes_read(&self) -> Option<u64> {
        let figures = Thread(self.process.pid).read_own_file("io").ok()?;
        let mut lines = figures.lines();
        lines.find_map(|line| line.strip_prefix("rchar: ")?.parse().ok())
    }
}
