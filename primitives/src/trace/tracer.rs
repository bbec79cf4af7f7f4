//! Keeps track of the traced threads, and attends to each that stops.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::time::Duration;

use super::gate::Newcomer;
use super::{Arrival, Handler, Scope, Tally, Tracee, Verdict, seizure};
use crate::error::{Doing, unless_gone};
use crate::linux::process;
use crate::linux::ptrace::{self, Stop, Thread};
use crate::linux::threads::signal_bit;
use crate::{Result, clock};

/// What the processor raises for a bad instruction or address.
const FAULT_SIGNALS: [i32; 4] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE];

/// A target that signals itself without pause must not keep the tracer from its other work.
const SIGNALS_IN_A_ROUND: usize = 256;

struct Traced {
    pid: u32,
    /// Set until the handler has seen it.
    arrival: Option<Arrival>,
    /// Time since boot.
    held_until: Duration,
}

pub struct Tracer<H> {
    pub handler: H,
    scope: Scope,
    traced: HashMap<Thread, Traced>,
    /// The stopped threads that are held, by when they may go on.
    held: BTreeSet<(Duration, Thread)>,
    /// Processes that the last sweep found untraced.
    strangers: HashSet<u32>,
    /// Processes that are left alone.
    skipped: HashSet<u32>,
    skipped_count: u64,
}

impl<H: Handler> Tracer<H> {
    pub fn new(scope: Scope, handler: H) -> Self {
        Self {
            handler,
            scope,
            traced: HashMap::new(),
            held: BTreeSet::new(),
            strangers: HashSet::new(),
            skipped: HashSet::new(),
            skipped_count: 0,
        }
    }

    pub fn tally(&self) -> Result<Tally> {
        Ok(Tally {
            traced_threads: self.traced.len().try_into().unwrap_or(u32::MAX),
            skipped_processes: self.skipped_count,
            ..self.handler.tally().doing("count the calls")?
        })
    }

    /// Whether the handler has seen every thread that was there at the start.
    pub fn has_settled(&self) -> bool {
        let mut arrivals = self.traced.values().map(|traced| traced.arrival);
        !arrivals.any(|arrival| arrival == Some(Arrival::Found)) && self.handler.has_settled()
    }

    fn track(&mut self, thread: Thread, pid: u32, arrival: Arrival) {
        let traced = Traced {
            pid,
            arrival: Some(arrival),
            held_until: Duration::ZERO,
        };
        self.traced.insert(thread, traced);
    }

    fn forget(&mut self, thread: Thread) {
        if let Some(traced) = self.traced.remove(&thread) {
            self.held.remove(&(traced.held_until, thread));
            self.handler.forget(thread);
        }
    }

    fn skip(&mut self, pid: u32) {
        self.skipped_count += u64::from(self.skipped.insert(pid));
    }

    /// Traces the processes of the scope that no traced one has started. After the first sweep, a
    /// process must be found twice: a runtime's helper is in the cgroup briefly, before its `exec`.
    pub fn sweep(&mut self, is_first: bool) -> Result<()> {
        let pids: HashSet<_> = self.scope.pids()?.into_iter().collect();
        self.skipped.retain(|pid| pids.contains(pid));
        let known: HashSet<_> = self.traced.values().map(|traced| traced.pid).collect();
        let earlier = std::mem::take(&mut self.strangers);
        for pid in pids {
            if known.contains(&pid) || self.skipped.contains(&pid) {
                continue;
            }
            if !is_first && !earlier.contains(&pid) {
                self.strangers.insert(pid);
                continue;
            }
            if process::describe(pid)?.is_some_and(|found| !found.is_worker()) {
                self.seize_process(pid, is_first);
            }
        }
        Ok(())
    }

    fn seize_process(&mut self, pid: u32, is_first: bool) {
        let seized = seizure::seize_process(pid);
        for thread in seized.threads {
            let arrival = if !is_first && thread == Thread(pid) {
                Arrival::Late
            } else {
                Arrival::Found
            };
            self.track(thread, pid, arrival);
        }
        if seized.has_other_tracer {
            self.skip(pid);
        }
    }

    pub fn welcome(&mut self, newcomer: Newcomer) {
        let Ok(status) = newcomer.thread.status() else {
            return;
        };
        // If the tracer has been slow, the ID may be another's by now.
        if !self.scope.cgroup.holds(newcomer.thread.0) {
            return;
        }
        newcomer.is_about_to_be_seized();
        if newcomer.thread.seize().is_err() {
            return;
        }
        // If its `exec` is done by now, the thread has its process's ID, and reports no stop.
        let candidates = [newcomer.thread, Thread(status.pid)];
        if let Some(thread) = candidates.into_iter().find(|one| one.interrupt().is_ok()) {
            self.track(thread, status.pid, Arrival::Late);
        }
    }

    pub fn recall(&mut self) -> Result<()> {
        for thread in self.handler.recall().doing("watch the threads")? {
            if let Some(traced) = self.traced.get_mut(&thread)
                && traced.arrival.is_none()
                && thread.interrupt().is_ok()
            {
                traced.arrival = Some(Arrival::Recalled);
            }
        }
        Ok(())
    }

    /// Lets the held threads go whose time is up, and says when the next one's is.
    pub fn release(&mut self) -> Option<Duration> {
        let now = clock::since_boot();
        while let Some(&(until, thread)) = self.held.first() {
            if until > now {
                return Some(until);
            }
            self.held.pop_first();
            // It fails for a thread that was killed while it was held.
            let _ = thread.resume(0, self.handler.watches_calls(thread));
        }
        None
    }

    /// Returns whether more threads may be waiting.
    pub fn attend_to_stops(&mut self) -> Result<bool> {
        // The kernel always reports the same thread first, so all are fetched before any goes on.
        let mut waiting = Vec::new();
        let mut signals = 0;
        while signals < SIGNALS_IN_A_ROUND {
            let Some((thread, stop)) = ptrace::next_stop().doing("wait for the target")? else {
                break;
            };
            match stop {
                Stop::Signal(_) => {
                    signals += 1;
                    self.attend(thread, stop)?;
                }
                _ => waiting.push((thread, stop)),
            }
        }
        for (thread, stop) in waiting {
            self.attend(thread, stop)?;
        }
        Ok(signals == SIGNALS_IN_A_ROUND)
    }

    fn attend(&mut self, thread: Thread, stop: Stop) -> Result<()> {
        let attended = unless_gone(self.try_to_attend(thread, stop));
        let attended = attended.doing(format_args!("trace thread {}", thread.0))?;
        if attended.is_none() {
            // What was gone may have been something else, and the thread must not stay stopped.
            let _ = match stop {
                Stop::Suspended => thread.listen(),
                Stop::Signal(signal) => thread.resume(signal, false),
                _ => thread.resume(0, false),
            };
        }
        Ok(())
    }

    fn try_to_attend(&mut self, thread: Thread, stop: Stop) -> io::Result<()> {
        let signal = match stop {
            Stop::Exited => {
                self.forget(thread);
                return Ok(());
            }
            Stop::Exec => {
                self.forget(thread.before_exec()?);
                self.forget(thread);
                self.track(thread, thread.0, Arrival::Started);
                0
            }
            Stop::Signal(signal) => signal,
            Stop::Call | Stop::Suspended | Stop::Paused => 0,
        };
        if !self.introduce(thread)? || is_crashing_init(thread, signal)? {
            self.forget(thread);
            return thread.detach(signal);
        }
        let verdict = match stop {
            Stop::Suspended => return thread.listen(),
            Stop::Signal(_) => self.handler.on_signal(thread, signal)?,
            Stop::Call => self.handler.on_call(thread)?,
            _ => Verdict::default(),
        };
        let Some(traced) = self.traced.get_mut(&thread) else {
            return Ok(());
        };
        if !verdict.hold.is_zero() {
            traced.held_until = clock::since_boot() + verdict.hold;
        }
        let is_held = !traced.held_until.is_zero() && traced.held_until > clock::since_boot();
        if is_held && signal == 0 {
            self.held.insert((traced.held_until, thread));
            return Ok(());
        }
        if is_held {
            // It takes its signal and stops again at once. Held here, it would be reported forever.
            thread.interrupt()?;
        }
        let passed = if verdict.swallows { 0 } else { signal };
        thread.resume(passed, self.handler.watches_calls(thread))
    }

    /// Puts a stopped thread before the handler, if that is due. False if it cannot be traced.
    fn introduce(&mut self, thread: Thread) -> io::Result<bool> {
        if !self.traced.contains_key(&thread) {
            self.track(thread, thread.status()?.pid, Arrival::Born);
        }
        let due = self.traced.get_mut(&thread);
        let Some((arrival, pid)) = due.and_then(|due| Some((due.arrival.take()?, due.pid))) else {
            return Ok(true);
        };
        if !thread.registers()?.is_64_bit() {
            self.skip(pid);
            return Ok(false);
        }
        let tracee = Tracee {
            thread,
            pid,
            is_wanted: self.scope.wants(pid),
        };
        self.handler.adopt(tracee, arrival)?;
        Ok(true)
    }
}

/// While a container's first process is traced, the kernel drops a signal that would kill it, and
/// it would run the same bad instruction forever.
fn is_crashing_init(thread: Thread, signal: i32) -> io::Result<bool> {
    if !FAULT_SIGNALS.contains(&signal) {
        return Ok(false);
    }
    let status = thread.status()?;
    Ok(status.is_init && status.caught & signal_bit(signal) == 0 && thread.has_faulted()?)
}
