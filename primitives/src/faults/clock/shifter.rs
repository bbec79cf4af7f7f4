//! The worker: it patches each of the target's processes, and each program that they start.

use std::collections::{HashMap, HashSet};
use std::io;
use std::time::Duration;

use caps::Capability;
use serde::{Deserialize, Serialize};

use super::halt::Halted;
use super::patched::{Shift, State, Vdso};
use super::vdso::Patch;
use crate::Result;
use crate::fault::worker::{Job, Work};
use crate::linux::breakpoint::Breakpoint;
use crate::linux::ptrace::Thread;
use crate::linux::wall_clock::{NANOS_IN_SECOND, nanos};
use crate::trace::{self, Arrival, Handler, Scope, Tally, Tracee};

/// The vDSO cannot be written by its process, so only a breakpoint can count readings. That makes
/// each far slower, so it counts only so many for each thread.
const COUNTED_READINGS: u64 = 100;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Shifting {
    pub scope: Scope,
    pub tag: u64,
    /// Nanoseconds.
    pub offset: i64,
}

impl Job for Shifting {
    type Report = Tally;
    const KEEPS: &[Capability] = &[];

    fn set_up(self) -> Result<Work<Tally>> {
        let patch = Patch::for_this_kernel()?;
        trace::work(self.scope.clone(), |deadline| {
            Ok(Shifter {
                job: self,
                patch,
                deadline,
                unpatched: HashMap::new(),
                tried: HashSet::new(),
                counters: HashMap::new(),
                tally: Tally::default(),
            })
        })
    }
}

struct Counters {
    readings: Breakpoint,
    shifts: Breakpoint,
}

impl Counters {
    fn add_to(&self, tally: &mut Tally) -> io::Result<()> {
        // In this order, so that no more are shifted than were seen.
        tally.faulted += self.shifts.hits()?;
        tally.seen += self.readings.hits()?;
        Ok(())
    }
}

struct Shifter {
    job: Shifting,
    patch: Patch,
    deadline: Duration,
    /// Threads whose process could not be patched just then, each as it first arrived.
    unpatched: HashMap<Thread, Arrival>,
    /// The processes that have been tried in vain since the last recall.
    tried: HashSet<u32>,
    counters: HashMap<Thread, Counters>,
    /// Without the counts of the live threads.
    tally: Tally,
}

/// How far a time namespace puts the process's time since boot ahead of ours, in nanoseconds.
fn boot_clock_lead(thread: Thread) -> i64 {
    let lead = |process: &str| {
        let table = std::fs::read_to_string(format!("/proc/{process}/timens_offsets")).ok()?;
        let mut numbers = table.split("boottime").nth(1)?.split_whitespace();
        let mut next = || numbers.next()?.parse::<i64>().ok();
        next()?.checked_mul(NANOS_IN_SECOND)?.checked_add(next()?)
    };
    let theirs = lead(&thread.0.to_string()).unwrap_or_default();
    theirs.saturating_sub(lead("self").unwrap_or_default())
}

impl Shifter {
    /// Returns false if it must be tried again.
    fn patch(&self, tracee: Tracee, vdso: &Vdso) -> io::Result<bool> {
        // Its memory is its parent's, whose other threads run. It is patched with that.
        if tracee.thread.borrows_memory() {
            return Ok(true);
        }
        let Some(process) = Halted::process(tracee.pid) else {
            return Ok(false);
        };
        let deadline = nanos(self.deadline).saturating_add(boot_clock_lead(tracee.thread));
        let shift = Shift {
            tag: self.job.tag,
            offset: self.job.offset,
            deadline: deadline.try_into().unwrap_or_default(),
        };
        vdso.apply(&process, shift)
    }
}

impl Handler for Shifter {
    fn adopt(&mut self, tracee: Tracee, arrival: Arrival) -> io::Result<()> {
        let thread = tracee.thread;
        let arrival = match self.unpatched.get(&thread) {
            Some(Arrival::Started) => Arrival::Late,
            first => first.copied().unwrap_or(arrival),
        };
        self.forget(thread);
        let Some(vdso) = Vdso::of(&self.patch, thread)? else {
            return Ok(());
        };
        let is_patched = match vdso.state()? {
            State::Original => !self.tried.contains(&tracee.pid) && self.patch(tracee, &vdso)?,
            State::Patched { .. } => true,
            State::Unknown => return Ok(()),
        };
        if !is_patched {
            self.tried.insert(tracee.pid);
            self.unpatched.insert(thread, arrival);
            return Ok(());
        }
        let is_new = matches!(arrival, Arrival::Started | Arrival::Late);
        self.tally.started_programs += u64::from(is_new);
        self.tally.late_programs += u64::from(arrival == Arrival::Late);

        // A machine with no breakpoints to lend gives no counts, and is shifted all the same.
        let count = |at| Breakpoint::counting(thread, vdso.address_in_stub(at), COUNTED_READINGS);
        if let Ok(readings) = count(self.patch.layout.on_reading)
            && let Ok(shifts) = count(self.patch.layout.on_shift)
        {
            self.counters.insert(thread, Counters { readings, shifts });
        }
        Ok(())
    }

    fn forget(&mut self, thread: Thread) {
        self.unpatched.remove(&thread);
        if let Some(counters) = self.counters.remove(&thread) {
            let _ = counters.add_to(&mut self.tally);
        }
    }

    fn has_settled(&self) -> bool {
        self.unpatched.is_empty()
    }

    fn recall(&mut self) -> io::Result<Vec<Thread>> {
        self.tried.clear();
        Ok(self.unpatched.keys().copied().collect())
    }

    fn tally(&self) -> io::Result<Tally> {
        let mut tally = self.tally.clone();
        for counters in self.counters.values() {
            counters.add_to(&mut tally)?;
        }
        Ok(tally)
    }
}
