//! Processes, held by an identity that a reused PID cannot take over.

use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use procfs::FromRead;
use procfs::process::Stat;
use rustix::event::{PollFd, PollFlags};
use rustix::process::{Pid, PidfdFlags, Signal, WaitId, WaitIdOptions};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::{Doing, error, unless_gone};

/// The name that every process of ours goes by.
pub const OUR_NAME: &str = "faultd";

/// The first argument of one that carries a fault's load.
pub const WORKER_ROLE: &str = "worker";

const KERNEL_THREAD_FLAG: u32 = 0x0020_0000;

/// What keeps a node alive, by name.
const NODE_SERVICES: [&str; 12] = [
    "kubelet",
    "containerd",
    "crio",
    "conmon",
    "dockerd",
    "cri-dockerd",
    "k3s",
    "k3s-server",
    "k3s-agent",
    "rke2",
    "k0s",
    "kubelite",
];

/// The same, but only on the node itself: many images run these too. The systemd cgroup driver
/// goes through D-Bus, and a service that logs waits for the journal.
const SYSTEM_SERVICES: [&str; 4] = [
    "dbus-daemon",
    "dbus-broker",
    "dbus-broker-launch",
    "systemd-journald",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    /// In clock ticks since boot.
    pub start_time: u64,
}

fn read_stat(pid: u32) -> Result<Option<Stat>> {
    let what = format_args!("read the state of PID {pid}");
    let bytes = unless_gone(std::fs::read(format!("/proc/{pid}/stat"))).doing(what)?;
    bytes
        .map(|bytes| Stat::from_read(bytes.as_slice()).doing(what))
        .transpose()
}

/// A leader that has exited shows as a zombie while its other threads run.
fn is_running(stat: &Stat) -> bool {
    !matches!(stat.state, 'Z' | 'X') || stat.num_threads > 1
}

/// Every PID on the node.
pub fn all_pids() -> Result<Vec<u32>> {
    let entries = std::fs::read_dir("/proc").doing("list /proc")?;
    Ok(entries
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .collect())
}

/// Fails on a kernel that does not list a process's children.
pub(crate) fn check_children_are_listed() -> Result<()> {
    if !std::path::Path::new("/proc/thread-self/children").exists() {
        return Err(error!(
            Unsupported,
            "this kernel does not list a process's children; use one with CONFIG_PROC_CHILDREN"
        ));
    }
    Ok(())
}

/// The arguments of a process; none for one that is gone.
pub fn arguments(pid: u32) -> Vec<String> {
    let bytes = std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    String::from_utf8_lossy(&bytes)
        .split_terminator('\0')
        .map(str::to_owned)
        .collect()
}

/// What `ps` would show of whichever process has this PID now.
pub(crate) fn describe(pid: u32) -> Result<Option<Description>> {
    Process::find(pid)?.map_or(Ok(None), |process| process.describe())
}

/// The PIDs of the processes with this exact name, their own or their executable's.
pub fn named(name: &str) -> Result<Vec<u32>> {
    let mut found = Vec::new();
    for pid in all_pids()? {
        if describe(pid)?.is_some_and(|process| process.is_named(name)) {
            found.push(pid);
        }
    }
    Ok(found)
}

/// Our helper processes of one role, each with the label that follows the role in its arguments.
pub fn helpers(role: &str) -> Result<Vec<(Process, String)>> {
    let mut found = Vec::new();
    for pid in all_pids()? {
        if let [name, its_role, label, ..] = &arguments(pid)[..]
            && (name.as_str(), its_role.as_str()) == (OUR_NAME, role)
            && let Some(process) = Process::find(pid)?
            // A workload can take any name, but cannot enter the node's PID namespace by itself.
            && process.inner_pids().len() == 1
        {
            found.push((process, label.clone()));
        }
    }
    Ok(found)
}

impl Process {
    /// The process that runs under `pid` now.
    pub fn find(pid: u32) -> Result<Option<Self>> {
        Ok(read_stat(pid)?.filter(is_running).map(|stat| Self {
            pid,
            start_time: stat.starttime,
        }))
    }

    /// `None` once it has exited.
    pub(crate) fn stat(&self) -> Result<Option<Stat>> {
        Ok(read_stat(self.pid)?
            .filter(|stat| stat.starttime == self.start_time && is_running(stat)))
    }

    /// A time since boot, at most one tick after its start.
    pub(crate) fn started_by(&self) -> Duration {
        let ticks_per_second = rustix::param::clock_ticks_per_second().max(1);
        Duration::from_millis((self.start_time + 1) * 1000 / ticks_per_second)
    }

    pub fn is_alive(&self) -> Result<bool> {
        Ok(self.stat()?.is_some())
    }

    pub(crate) fn parent(&self) -> Result<Option<Self>> {
        match self.stat()? {
            Some(stat) if stat.ppid > 0 => Self::find(stat.ppid.unsigned_abs()),
            _ => Ok(None),
        }
    }

    /// `None` once it has been reaped.
    pub(crate) fn pidfd(&self) -> Result<Option<OwnedFd>> {
        let Some(pid) = i32::try_from(self.pid).ok().and_then(Pid::from_raw) else {
            return Ok(None);
        };
        let opened = rustix::process::pidfd_open(pid, PidfdFlags::empty());
        // Checked after the open, so that the descriptor cannot belong to a successor.
        if read_stat(self.pid)?.is_none_or(|stat| stat.starttime != self.start_time) {
            return Ok(None);
        }
        unless_gone(opened).doing(format_args!("open PID {}", self.pid))
    }

    /// Returns false if the process was gone.
    pub(crate) fn signal(&self, signal: Signal) -> Result<bool> {
        let Some(pidfd) = self.pidfd()? else {
            return Ok(false);
        };
        let sent = unless_gone(rustix::process::pidfd_send_signal(pidfd, signal));
        Ok(sent
            .doing(format_args!("signal PID {}", self.pid))?
            .is_some())
    }

    /// Kills it, waits until it has exited, and reaps it if it is our child.
    pub fn kill(&self, time_limit: Duration) -> Result<()> {
        let Some(pidfd) = self.pidfd()? else {
            return Ok(());
        };
        self.signal(Signal::KILL)?;
        if !has_exited(&pidfd, time_limit)? {
            return Err(error!(
                System,
                "PID {} has not exited {time_limit:?} after SIGKILL", self.pid
            ));
        }
        // Fails for a process that is not our child, which its own parent reaps.
        let _ = rustix::process::waitid(
            WaitId::PidFd(pidfd.as_fd()),
            WaitIdOptions::EXITED | WaitIdOptions::NOHANG,
        );
        Ok(())
    }

    /// Says how a child of ours ended, and leaves it to be reaped. Nothing is known of any other
    /// process.
    pub(crate) fn exit_description(&self) -> Result<Option<String>> {
        let Some(pidfd) = self.pidfd()? else {
            return Ok(None);
        };
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let waited = rustix::process::waitid(WaitId::PidFd(pidfd.as_fd()), options);
        Ok(waited
            .ok()
            .flatten()
            .map(|status| match status.terminating_signal() {
                Some(signal) => format!("was killed by signal {signal}"),
                None => format!(
                    "exited with status {}",
                    status.exit_status().unwrap_or_default()
                ),
            }))
    }

    /// Its PID in each PID namespace, from ours inwards.
    pub(crate) fn inner_pids(&self) -> Vec<u32> {
        self.status_numbers("NSpid")
    }

    pub(crate) fn status_numbers(&self, name: &str) -> Vec<u32> {
        self.status_field(name)
            .unwrap_or_default()
            .split_whitespace()
            .filter_map(|number| number.parse().ok())
            .collect()
    }

    pub(crate) fn oom_score_adj(&self) -> Option<i16> {
        let score = std::fs::read_to_string(format!("/proc/{}/oom_score_adj", self.pid));
        score.ok()?.trim().parse().ok()
    }

    pub(crate) fn status_field(&self, name: &str) -> Option<String> {
        let status = std::fs::read(format!("/proc/{}/status", self.pid)).ok()?;
        let status = String::from_utf8_lossy(&status);
        status
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))
            .map(|value| value.trim().to_owned())
    }

    /// What `ps` would show of it; `None` once it has exited.
    pub(crate) fn describe(&self) -> Result<Option<Description>> {
        let arguments = arguments(self.pid);
        Ok(self.stat()?.map(|stat| Description {
            process: *self,
            kernel_thread: stat.flags & KERNEL_THREAD_FLAG != 0,
            stopped: matches!(stat.state, 'T' | 't'),
            name: stat.comm,
            arguments,
        }))
    }
}

pub(crate) fn has_exited(pidfd: &OwnedFd, time_limit: Duration) -> Result<bool> {
    let timeout = time_limit.try_into().doing("wait for a process")?;
    let poll = || rustix::event::poll(&mut [PollFd::new(pidfd, PollFlags::IN)], Some(&timeout));
    Ok(rustix::io::retry_on_intr(poll).doing("wait for a process")? > 0)
}

#[derive(Debug, Clone)]
pub(crate) struct Description {
    pub process: Process,
    pub name: String,
    pub arguments: Vec<String>,
    pub stopped: bool,
    kernel_thread: bool,
}

impl Description {
    /// The kernel cuts a name at 15 bytes, so the executable's counts too.
    pub fn is_named(&self, name: &str) -> bool {
        self.name == name
            || self
                .arguments
                .first()
                .and_then(|path| path.rsplit('/').next())
                == Some(name)
    }

    pub fn is_worker(&self) -> bool {
        self.is_named(OUR_NAME)
            && self
                .arguments
                .get(1)
                .is_some_and(|role| role == WORKER_ROLE)
    }

    /// Whether no fault may signal, freeze or starve it.
    pub fn is_vital(&self) -> bool {
        self.process.pid == 1
            || self.process.pid == std::process::id()
            || self.kernel_thread
            || self.is_named(OUR_NAME)
            || self.name.starts_with("containerd-shim")
            || NODE_SERVICES.iter().any(|service| self.is_named(service))
            || (SYSTEM_SERVICES.iter().any(|service| self.is_named(service))
                && self.process.inner_pids().len() == 1)
    }
}
