//! The processes that a fault traces, and whether they can be traced.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use faultd_proto::phrases::NO_PROCESS;
use faultd_proto::text::quoted;
use object::elf::{ELFCLASS32, ELFMAG};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::error;
use crate::fault::Planning;
use crate::linux::cgroup::Cgroup;
use crate::linux::process::{self, Description, Process};
use crate::linux::{host, threads};

const RIVALRY: &str = "tracing the target, because a process can have only one tracer";

/// Yama's setting at which not even root may trace.
const NO_TRACING: &str = "3";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scope {
    /// The fault ends with this process.
    pub first: Process,
    pub cgroup: Cgroup,
    /// Whether it is only `first` and what that starts from now on, and not all of the cgroup.
    is_one_process: bool,
    /// Whether the mounts that `first` sees are a container's own.
    pub(super) has_own_mounts: bool,
    /// Others are traced too, because they may start a process that has such a name.
    names: Vec<String>,
}

/// Fails unless this node's processes can be traced.
pub fn check_node() -> Result<()> {
    if std::env::consts::ARCH != "x86_64" {
        return Err(error!(
            Unsupported,
            "faultd traces processes only on x86-64, and this node is {}; choose another node",
            std::env::consts::ARCH
        ));
    }
    let setting = host::read(Path::new("/proc/sys/kernel/yama/ptrace_scope"));
    if setting.is_ok_and(|setting| setting == NO_TRACING) {
        return Err(error!(
            Unsupported,
            "kernel.yama.ptrace_scope is 3, so nothing may trace a process; boot the node with 2 \
             or less"
        ));
    }
    Ok(())
}

fn is_32_bit(process: Process) -> bool {
    let mut start = [0; 5];
    let program = File::open(format!("/proc/{}/exe", process.pid));
    let read = program.and_then(|mut program| program.read_exact(&mut start));
    let [magic @ .., class] = start;
    read.is_ok() && magic == ELFMAG && class == ELFCLASS32
}

fn refuse_untraceable(found: &Description) -> Result<()> {
    let pid = found.process.pid;
    let name = quoted(&found.name);
    if is_32_bit(found.process) {
        return Err(error!(
            Unsupported,
            "{name} (PID {pid}) is a 32-bit process, and only 64-bit ones can be traced; use a \
             64-bit build of it"
        ));
    }
    let mut tracers = threads::of(pid)
        .into_iter()
        .filter_map(|thread| Some(thread.status().ok()?.tracer));
    match tracers.find(|tracer| *tracer != 0) {
        Some(tracer) => Err(error!(
            Refused,
            "{name} (PID {pid}) is being debugged or traced by PID {tracer}, and a process can \
             have only one tracer; detach that first"
        )),
        None => Ok(()),
    }
}

impl Scope {
    /// All of the target's cgroup.
    pub fn of_cgroup(planning: &mut Planning, fault: &str) -> Result<Self> {
        let cgroup = planning.expendable_cgroup(fault)?;
        planning.claim(Self::claim_on(&cgroup)?, RIVALRY)?;
        Self::checked(planning, cgroup, false, &[])
    }

    /// The processes with these names, or all. A target that is named by its PID is that process.
    pub fn of_processes(planning: &mut Planning, fault: &str, names: &[String]) -> Result<Self> {
        if !planning.target.named_by_pid {
            let cgroup = planning.expendable_cgroup(fault)?;
            planning.claim(Self::claim_on(&cgroup)?, RIVALRY)?;
            return Self::checked(planning, cgroup, false, names);
        }
        let process = planning.target.process()?;
        planning.spare_process(process)?;
        let cgroup = planning.target.cgroup()?;
        planning.share(Self::claim_on(&cgroup)?, RIVALRY)?;
        planning.claim(format!("tracer of PID {}", process.pid), RIVALRY)?;
        Self::checked(planning, cgroup, true, names)
    }

    fn claim_on(cgroup: &Cgroup) -> Result<String> {
        Ok(format!("tracer of {}", cgroup.main_folder()?.display()))
    }

    fn checked(
        planning: &Planning,
        cgroup: Cgroup,
        is_one_process: bool,
        names: &[String],
    ) -> Result<Self> {
        if cgroup.is_frozen()? {
            return Err(error!(
                Refused,
                "the target is frozen, so its threads cannot be traced; thaw it first"
            ));
        }
        let scope = Self {
            first: planning.target.process()?,
            cgroup,
            is_one_process,
            has_own_mounts: !is_one_process && !planning.target.identity.container_id.is_empty(),
            names: names.to_vec(),
        };
        let wanted = scope.wanted()?;
        if wanted.is_empty() {
            return Err(error!(NotFound, "{NO_PROCESS}; check the process's name"));
        }
        wanted.iter().try_for_each(refuse_untraceable)?;
        Ok(scope)
    }

    /// The processes that the fault would act on now.
    pub fn wanted(&self) -> Result<Vec<Description>> {
        let mut found = if self.is_one_process {
            Vec::from_iter(self.first.describe()?)
        } else {
            self.cgroup.processes()?
        };
        found.retain(|found| !found.is_worker() && self.has_name(found));
        Ok(found)
    }

    fn has_name(&self, found: &Description) -> bool {
        self.names.is_empty() || self.names.iter().any(|name| found.is_named(name))
    }

    pub(super) fn wants(&self, pid: u32) -> bool {
        let describe = || process::describe(pid).ok()?;
        self.names.is_empty() || describe().is_some_and(|found| self.has_name(&found))
    }

    /// The processes to trace, apart from those that traced ones start.
    pub(super) fn pids(&self) -> Result<Vec<u32>> {
        if self.is_one_process {
            Ok(Vec::from_iter(
                self.first.is_alive()?.then_some(self.first.pid),
            ))
        } else {
            self.cgroup.pids()
        }
    }
}
