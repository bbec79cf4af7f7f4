//! Keeps all of a process's threads from running, so that its code can be changed.
//!
//! Their stops are left unread. A tracer's loop resumes them, or else the tracer's exit does.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use crate::clock;
use crate::error::unless_gone;
use crate::linux::ptrace::Thread;
use crate::linux::threads::{self, Position};

/// A thread that is starved of CPU time takes this long to get to its stop.
const HALT_TIMEOUT: Duration = Duration::from_secs(1);

/// How much of a stack is searched for the frame of a signal's handler.
const STACK_BYTES: usize = 32 * 1024;

pub struct Halted(BTreeMap<Thread, Position>);

/// Interrupts each thread that is not in `halted`. Returns whether none of them is running.
fn halt_more(pid: u32, halted: &mut BTreeMap<Thread, Position>) -> io::Result<bool> {
    let mut new = threads::of(pid);
    new.retain(|thread| !halted.contains_key(thread));
    for thread in &new {
        if thread.seize_and_interrupt().is_err() && thread.runs_own_code() {
            return Err(io::ErrorKind::ResourceBusy.into());
        }
    }
    // One that sleeps in the kernel will stop before it runs its own code, so it need not wake.
    for thread in &new {
        halted.extend(
            unless_gone(thread.position())?
                .flatten()
                .map(|at| (*thread, at)),
        );
    }
    // Any of them may have made a thread first, so a round must find nothing new.
    Ok(new.is_empty())
}

impl Halted {
    /// `None` if a thread would not stop, or has another tracer.
    pub fn process(pid: u32) -> Option<Self> {
        let mut halted = BTreeMap::new();
        let mut is_possible = true;
        let has_ended = clock::wait_until(HALT_TIMEOUT, || {
            let is_done = halt_more(pid, &mut halted).and_then(|_| halt_more(pid, &mut halted));
            is_possible = is_done.is_ok();
            Ok(is_done.unwrap_or(true))
        });
        (is_possible && has_ended.unwrap_or(false)).then_some(Self(halted))
    }

    pub fn any_thread(&self) -> Option<Thread> {
        self.0.keys().next().copied()
    }

    /// Whether a thread is at such an address, or was when a signal came whose handler it is in.
    pub fn may_resume_at(&self, is_such: impl Fn(u64) -> bool) -> io::Result<bool> {
        let mut stack = vec![0; STACK_BYTES];
        for (thread, position) in &self.0 {
            let top = position.stack - position.stack % size_of::<u64>() as u64;
            let length = unless_gone(thread.read(top, &mut stack))?.unwrap_or_default();
            let (words, _) = stack[..length].as_chunks();
            let mut saved = words.iter().map(|word| u64::from_ne_bytes(*word));
            if is_such(position.instruction) || saved.any(&is_such) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn poke(&self, address: u64, word: u64) -> io::Result<()> {
        // It takes a thread that has reached its stop.
        let mut result = Err(io::Error::from_raw_os_error(libc::ESRCH));
        for thread in self.0.keys() {
            result = thread.poke(address, word);
            if result.is_ok() {
                break;
            }
        }
        result
    }
}
