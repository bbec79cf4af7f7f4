//! Takes hold of all the threads of a running process.

use std::collections::HashSet;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use crate::linux::ptrace::Thread;
use crate::linux::threads;

const REAP_EVERY: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Seized {
    /// Each has been interrupted.
    pub threads: Vec<Thread>,
    pub has_other_tracer: bool,
}

pub fn seize_process(pid: u32) -> Seized {
    let (is_seizing, ends) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let reaper = std::thread::Builder::new().spawn_scoped(scope, move || reap(pid, &ends));
        let mut seized = seize_threads(pid);
        drop(is_seizing);
        let reaped = reaper.ok().and_then(|reaper| reaper.join().ok());
        let reaped = reaped.unwrap_or_default();
        seized.threads.retain(|thread| !reaped.contains(thread));
        seized
    })
}

fn seize_threads(pid: u32) -> Seized {
    let mut seized = Seized::default();
    let mut tried = HashSet::new();
    // A thread that is not seized yet may make another, so this goes on until none is new.
    loop {
        let mut new = threads::of(pid);
        new.retain(|thread| tried.insert(*thread));
        if new.is_empty() {
            return seized;
        }
        for thread in new {
            if thread.seize_and_interrupt().is_ok() {
                seized.threads.push(thread);
            } else {
                seized.has_other_tracer |= thread.runs_own_code();
            }
        }
    }
}

/// An `exec` kills the process's other threads, and waits until their tracer has reaped them. A
/// seizure waits for that `exec`, so another thread must do the reaping.
fn reap(pid: u32, ends: &Receiver<()>) -> HashSet<Thread> {
    let mut reaped = HashSet::new();
    while ends.recv_timeout(REAP_EVERY) == Err(RecvTimeoutError::Timeout) {
        let mut dead = threads::all_of(pid);
        dead.retain(|thread| *thread != Thread(pid) && !thread.runs_own_code());
        reaped.extend(dead.into_iter().filter(|thread| thread.reap()));
    }
    reaped
}
