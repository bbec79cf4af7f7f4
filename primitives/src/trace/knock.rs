//! The signal by which the kernel stops a traced thread at the right moment.
//!
//! It is one that is ignored by default, so one that outlives the worker does no harm. SIGURG
//! comes first: the few programs that catch it, as Go's do, expect stray ones. SIGWINCH is never
//! used where it is caught, because it stops Apache.

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use libc::{SIGURG, SIGWINCH};

use super::Arrival;
use crate::clock;
use crate::linux::ptrace::Thread;
use crate::linux::threads::signal_bit;

/// How long the end waits for a thread to stop, so that its mask can be put back.
const STOP_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Knocks {
    signals: HashMap<Thread, i32>,
    /// The threads that blocked both signals, each with the mask that it was left with.
    unblocked: HashMap<Thread, u64>,
}

/// The signal to use, which may be a blocked one.
fn pick(blocked: u64, caught: u64) -> Option<i32> {
    let is_in = |set: u64, signal: i32| set & signal_bit(signal) != 0;
    let candidates = [
        (SIGURG, !is_in(blocked | caught, SIGURG)),
        (SIGWINCH, !is_in(blocked | caught, SIGWINCH)),
        (SIGURG, !is_in(blocked, SIGURG)),
        // A program that blocks SIGURG may be reading it from a signalfd, as PostgreSQL does.
        (SIGWINCH, !is_in(caught, SIGWINCH)),
    ];
    let mut usable = candidates.into_iter().filter(|(_, is_usable)| *is_usable);
    usable.next().map(|(signal, _)| signal)
}

impl Knocks {
    /// Chooses a stopped thread's signal, and unblocks it if need be. `None` if none is safe.
    pub fn choose(&mut self, thread: Thread, arrival: Arrival) -> io::Result<Option<i32>> {
        let mut blocked = thread.blocked_signals()?;
        // C libraries block everything while they make a thread, which then sets its own mask.
        if arrival == Arrival::Born && blocked & signal_bit(SIGWINCH) != 0 {
            blocked = 0;
        }
        let Some(signal) = pick(blocked, thread.status()?.caught) else {
            self.forget(thread);
            return Ok(None);
        };
        if blocked & signal_bit(signal) != 0 {
            let mask = blocked & !signal_bit(signal);
            thread.block_signals(mask)?;
            self.unblocked.insert(thread, mask);
        }
        self.signals.insert(thread, signal);
        Ok(Some(signal))
    }

    /// Whether a stopped thread can get its signal.
    pub fn reaches(&self, thread: Thread) -> io::Result<bool> {
        let blocked = thread.blocked_signals()?;
        let signal = self.signals.get(&thread);
        Ok(signal.is_some_and(|signal| blocked & signal_bit(*signal) == 0))
    }

    /// Whether to withhold the signal at which a handler has acted. SIGURG is always passed on,
    /// because it may have merged with one of the program's own.
    pub fn swallows(&self, thread: Thread, signal: i32) -> bool {
        signal == SIGWINCH && self.signals.get(&thread) == Some(&signal)
    }

    pub fn forget(&mut self, thread: Thread) {
        self.signals.remove(&thread);
        self.unblocked.remove(&thread);
    }

    /// Blocks the signal again in each thread that has not changed its mask since.
    pub fn restore_masks(&mut self) {
        self.unblocked
            .retain(|thread, _| thread.interrupt().is_ok());
        let _ = clock::wait_until(STOP_TIMEOUT, || {
            self.unblocked.retain(|thread, left_with| {
                // It fails until the thread has stopped.
                let mask = thread.blocked_signals();
                if mask.as_ref().is_ok_and(|mask| mask == left_with) {
                    let _ = thread.block_signals(*left_with | signal_bit(SIGWINCH));
                }
                mask.is_err()
            });
            Ok(self.unblocked.is_empty())
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_program_gets_a_signal_that_it_would_act_on() {
        let urgent = signal_bit(SIGURG);
        let window = signal_bit(SIGWINCH);
        for (program, blocked, caught, expected) in [
            ("most", 0, 0, Some(SIGURG)),
            ("Go", 0, u64::MAX, Some(SIGURG)),
            ("an FTP server", 0, urgent, Some(SIGWINCH)),
            ("PostgreSQL", urgent, 0, Some(SIGWINCH)),
            ("one that waits for signals", u64::MAX, 0, Some(SIGWINCH)),
            ("Apache", u64::MAX, window, None),
        ] {
            assert_eq!(pick(blocked, caught), expected, "{program}");
        }
    }
}
