//! Delays a thread at a function or a line, makes the function return, or sets a variable. The
//! target's code is never written.

mod actions;
mod binary;
mod breaker;
mod dwarf;
mod lines;
mod names;
mod places;
mod scalar;
mod search;
mod site;
mod variables;

use std::collections::BTreeSet;

use faultd_proto::text::quoted;
use faultd_proto::time;
use faultd_proto::v1::native_fault::Place;
use faultd_proto::v1::{NativeFault, NoteCode};
use serde::{Deserialize, Serialize};

use self::breaker::Breaking;
pub use self::search::Search;
use crate::error::error;
use crate::fault::{
    Applying, Fault, Observing, Planning, Probe, Reach, Scan, Sharing, Undoing, errand, worker,
};
use crate::linux::breakpoint::Breakpoint;
use crate::linux::mappings::{self, Mapping};
use crate::linux::ptrace::Thread;
use crate::linux::threads;
use crate::trace::{self, CallWorker, Choice, Scope};
use crate::{Observation, Result, Target, Undo};

const MAX_BINARIES: usize = 1000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Native {
    calls: CallWorker,
    /// Only the agent that made the plan starts its worker.
    #[serde(skip)]
    job: Option<Breaking>,
}

/// Some virtual machines take a breakpoint, and never report it.
fn try_breakpoint() -> Result<()> {
    #[inline(never)]
    fn reached() {
        std::hint::black_box(());
    }
    let function: fn() = std::hint::black_box(reached);
    let count = || {
        let breakpoint = Breakpoint::counting(Thread::own(), function as usize as u64, 1)?;
        function();
        breakpoint.hits()
    };
    let reason = match count() {
        Ok(0) => "one was set, and never hit".to_owned(),
        Ok(_) => return Ok(()),
        Err(reason) => reason.to_string(),
    };
    Err(error!(
        Unsupported,
        "this node has no hardware breakpoints: {reason}; use a kernel with \
         CONFIG_HAVE_HW_BREAKPOINT, on a machine that gives it debug registers"
    ))
}

/// Each file that the processes run, once. The oldest process's program comes first.
fn binaries(scope: &Scope, name_start: &str) -> Result<Vec<(u32, Mapping)>> {
    let mut processes = scope.wanted()?;
    processes.sort_by_key(|found| found.process.start_time);
    let mut seen = BTreeSet::new();
    let mut all = Vec::new();
    for thread in processes
        .iter()
        .filter_map(|found| threads::any_of(found.process.pid))
    {
        for mapping in mappings::of(thread.0).unwrap_or_default() {
            if mapping.is_of_a_file()
                && search::file_name(&mapping).starts_with(name_start)
                && seen.insert(mapping.file.clone())
            {
                all.push((thread.0, mapping));
            }
        }
    }
    match all.len() {
        0 => Err(error!(
            NotFound,
            "the target has loaded no binary named {}; see /proc/PID/maps for those that it has",
            quoted(name_start)
        )),
        1..=MAX_BINARIES => Ok(all),
        count => Err(error!(
            Refused,
            "the target has loaded {count} binaries, and the limit is {MAX_BINARIES}; name the \
             process or the binary"
        )),
    }
}

impl Fault for Native {
    type Spec = NativeFault;
    type Job = Breaking;
    const NAME: &str = "native";
    const REACH: Reach = Reach::Kernel;
    const PREPARES: bool = true;

    fn check_node() -> Result<()> {
        static BREAKPOINT: Probe = Probe::new(try_breakpoint);
        trace::check_node()?;
        BREAKPOINT.check()
    }

    fn lock(target: &Target) -> Result<String> {
        target.cgroup_lock()
    }

    fn plan(fault: &NativeFault, planning: &mut Planning) -> Result<Self> {
        let scope = Scope::of_processes(planning, Self::NAME, &fault.processes)?;
        let (function, line) = match fault.place.clone() {
            Some(Place::Function(function)) => (function, String::new()),
            Some(Place::Line(line)) => (String::new(), line),
            None => return Err(error!(Invalid, "give one of function, line")),
        };
        let found = errand::send(&Search {
            root_of: scope.first.pid,
            mappings: binaries(&scope, &fault.binary)?,
            debug_file: fault.debug_file.clone(),
            function,
            line,
            delay: time::duration(fault.delay),
            return_value: fault.return_value.clone(),
            assignment: fault.assignment.clone(),
        })?;
        if found.has_unchecked_type {
            let text = "with no debug information, the function's type is not checked; \
                        one that returns a structure would corrupt its caller";
            planning.note(NoteCode::Unchecked, text);
        }
        if !fault.assignment.is_empty() {
            planning.note(
                NoteCode::NotUndone,
                "the variable keeps its value after the fault",
            );
        }
        let places = found.sites.iter().map(|site| site.description.clone());
        Ok(Self {
            calls: CallWorker::new(scope.first, places.collect())?,
            job: Some(Breaking {
                scope,
                sites: found.sites,
                choice: Choice::new(fault.choice),
            }),
        })
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    fn prepare(&mut self, context: &Applying<Self>) -> Result<()> {
        self.calls
            .worker
            .launch(context, worker::planned(&self.job)?)
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        self.calls.worker.go(context)
    }

    fn observe(&self, _context: &Observing) -> Result<Observation> {
        self.calls.observe()
    }

    fn needs_last_reading(&self) -> bool {
        false
    }

    fn lift(&self, context: &Undoing) -> Result<()> {
        self.calls.worker.stop(context)
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        self.calls.undo(context)
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<Undo> {
        Ok(Undo::default())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        worker::scan(scan);
        Ok(())
    }
}
