//! One JVM: who it runs as, and whether it is safe to attach to.

use std::io;
use std::path::Path;

use rustix::fs::OFlags;
use rustix::process::Signal;
use rustix::thread::CapabilitySet;
use serde::{Deserialize, Serialize};

use super::flags::Flags;
use super::tmp::Tmp;
use crate::Result;
use crate::error::{Doing, error, unless_gone};
use crate::linux::identity::Identity;
use crate::linux::mappings::{self, Mapping};
use crate::linux::process::Process;
use crate::linux::{host, threads};

const HOTSPOT: &str = "libjvm.so";
const OPENJ9: &str = "libj9vm";
const LAUNCHER: &str = "libjli.so";
const INSTRUMENT: &str = "libinstrument.so";
const DELETED: &str = " (deleted)";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Jvm {
    pub process: Process,
    /// Its PID as it sees it.
    pub(super) inner_pid: u32,
    /// Its effective user and group, as the node sees them.
    pub(super) user: u32,
    pub(super) group: u32,
}

fn library<'a>(code: &'a [Mapping], name_start: &str) -> Option<&'a Mapping> {
    code.iter().find(|mapping| {
        let name = mapping.path.rsplit('/').next().unwrap_or_default();
        name.starts_with(name_start)
    })
}

fn code_of(process: Process) -> Vec<Mapping> {
    mappings::of(process.pid).unwrap_or_default()
}

/// Of any vendor.
pub fn runs_a_jvm(process: Process) -> bool {
    let code = code_of(process);
    library(&code, HOTSPOT).or(library(&code, OPENJ9)).is_some()
}

impl Jvm {
    pub fn of(process: Process) -> Result<Self> {
        let identity = || {
            let Identity { user, group, .. } = Identity::of(process)?;
            Some(Self {
                process,
                inner_pid: *process.inner_pids().last()?,
                user,
                group,
            })
        };
        identity().ok_or_else(|| Self::gone(process))
    }

    pub(super) fn gone(process: Process) -> crate::Error {
        error!(
            NotFound,
            "the JVM (PID {}) has exited; try again once it runs", process.pid
        )
    }

    /// Reads only, and refuses what an attach would fail on.
    pub fn vet(&self) -> Result<()> {
        self.vet_runtime()?;
        let pid = self.process.pid;
        if self.process.describe()?.is_some_and(|found| found.stopped) {
            return Err(error!(
                Refused,
                "the JVM (PID {pid}) is stopped, and cannot answer; continue it first"
            ));
        }
        let tmp = Tmp::of(self.process)?;
        Flags::of(self, &tmp).vet()?;
        if !tmp.is_writable_by(self)? {
            tmp.vet_cover()?;
        }
        if super::attach::connect(self, &tmp)?.is_none() {
            self.vet_signal(&tmp)?;
        }
        Ok(())
    }

    fn vet_runtime(&self) -> Result<()> {
        let pid = self.process.pid;
        let code = code_of(self.process);
        // OpenJ9 has a libjvm.so too, which only passes calls on.
        if library(&code, OPENJ9).is_some() {
            return Err(error!(
                Unsupported,
                "PID {pid} runs OpenJ9, which has an attach protocol of its own; run the \
                 application on HotSpot, as in OpenJDK, Temurin or Corretto"
            ));
        }
        let hotspot = library(&code, HOTSPOT).ok_or_else(|| Self::gone(self.process))?;
        if library(&code, INSTRUMENT).is_some() {
            return Ok(());
        }
        if hotspot.path.ends_with(DELETED) {
            return Err(error!(
                Refused,
                "the Java of PID {pid} was replaced after it started, and an attach would load a \
                 library of another version into it; restart it first"
            ));
        }
        let folder = Path::new(&hotspot.path).ancestors().nth(2);
        let path = folder.unwrap_or(Path::new("/")).join(INSTRUMENT);
        let found =
            host::open_root_of(pid).and_then(|root| host::open_in(root, &path, OFlags::PATH));
        if unless_gone(found)
            .doing("look at the JVM's files")?
            .is_none()
        {
            return Err(error!(
                Unsupported,
                "the runtime of PID {pid} has no {INSTRUMENT}; add the module java.instrument \
                 where jlink builds it"
            ));
        }
        Ok(())
    }

    /// SIGQUIT asks a JVM to listen. It kills a process that has no handler for it, and another
    /// program's handler mostly takes it as an order to exit.
    pub(super) fn vet_signal(&self, tmp: &Tmp) -> Result<()> {
        let pid = self.process.pid;
        let caught = self.process.status_field("SigCgt").unwrap_or_default();
        let caught = u64::from_str_radix(&caught, 16).unwrap_or(0);
        let is_caught = caught & threads::signal_bit(Signal::QUIT.as_raw()) != 0;
        if !is_caught || Flags::of(self, tmp).leaves_signals_alone() {
            return Err(error!(
                Refused,
                "the JVM (PID {pid}) does not listen for an attach, and SIGQUIT, which asks it \
                 to, would kill it; wait if it is still starting, or start it without -Xrs"
            ));
        }
        if library(&code_of(self.process), LAUNCHER).is_none() {
            return Err(error!(
                Refused,
                "PID {pid} has a JVM inside another program, which SIGQUIT might end; start \
                 that JVM with -XX:+StartAttachListener"
            ));
        }
        Ok(())
    }

    /// Runs `work` on a thread that has the JVM's identity and none of our capabilities. Java 8
    /// talks to no other user, and a trick in the target's /tmp then gains nothing.
    pub(super) fn as_its_user<T: Send>(
        &self,
        work: impl FnOnce() -> io::Result<T> + Send,
    ) -> io::Result<T> {
        let identity = Identity {
            user: self.user,
            group: self.group,
            groups: self.process.status_numbers("Groups"),
            capabilities: CapabilitySet::empty(),
        };
        identity.run(work)
    }
}
