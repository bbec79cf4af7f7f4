//! The worker: it looks at each system call as it is entered.

use std::collections::{BTreeSet, HashSet};
use std::io;

use caps::Capability;
use serde::{Deserialize, Serialize};

use super::seccomp;
use crate::Result;
use crate::fault::worker::{Job, Work};
use crate::linux::ptrace::Thread;
use crate::trace::{self, Arrival, Choice, Effect, Handler, Scope, Tally, Tracee, Verdict};

/// The kernel runs nothing for this number, and leaves the result as it is.
const NO_CALL: u64 = u64::MAX;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Injection {
    pub scope: Scope,
    pub numbers: BTreeSet<i32>,
    pub effect: Effect,
    /// Whether a delay comes as the call returns.
    pub after: bool,
    pub choice: Choice,
}

impl Job for Injection {
    type Report = Tally;
    const KEEPS: &[Capability] = &[];

    fn set_up(self) -> Result<Work<Tally>> {
        trace::work(self.scope.clone(), |_deadline| {
            Ok(Injector {
                job: self,
                watched: HashSet::new(),
                chosen: HashSet::new(),
                tally: Tally::default(),
            })
        })
    }
}

struct Injector {
    job: Injection,
    watched: HashSet<Thread>,
    /// The threads that are in a call which has been skipped, or is to be held as it returns.
    chosen: HashSet<Thread>,
    tally: Tally,
}

impl Injector {
    /// Returns false where that would kill the thread.
    fn skip_call(&mut self, thread: Thread, errno: i32) -> io::Result<bool> {
        let mut registers = thread.registers()?;
        registers.orig_rax = NO_CALL;
        registers.fail_with(errno);
        if thread.status()?.has_seccomp {
            // None can be read in strict mode, or on some kernels.
            let filters = thread.seccomp_filters().unwrap_or_default();
            if filters.is_empty() || !seccomp::all_survive(&filters, &registers) {
                return Ok(false);
            }
        }
        thread.set_registers(registers)?;
        self.chosen.insert(thread);
        Ok(true)
    }
}

impl Handler for Injector {
    fn adopt(&mut self, tracee: Tracee, _arrival: Arrival) -> io::Result<()> {
        if tracee.is_wanted {
            self.watched.insert(tracee.thread);
        }
        Ok(())
    }

    fn forget(&mut self, thread: Thread) {
        self.watched.remove(&thread);
        self.chosen.remove(&thread);
    }

    fn watches_calls(&self, thread: Thread) -> bool {
        // Once the count is reached, the target is spared the cost.
        self.chosen.contains(&thread)
            || (self.watched.contains(&thread) && !self.job.choice.is_spent())
    }

    fn on_call(&mut self, thread: Thread) -> io::Result<Verdict> {
        let mut verdict = Verdict::default();
        if self.chosen.remove(&thread) {
            match self.job.effect {
                // A seccomp filter may have put an errno of its own in its place.
                Effect::Fail(errno) => {
                    let mut registers = thread.registers()?;
                    registers.fail_with(errno);
                    thread.set_registers(registers)?;
                }
                Effect::Delay(delay) => {
                    verdict.hold = delay;
                    self.tally.count(true);
                }
            }
            return Ok(verdict);
        }
        let Some(call) = thread.entered_call()? else {
            return Ok(verdict);
        };
        self.tally.seen += 1;
        if !self.job.numbers.contains(&call.id()) {
            return Ok(verdict);
        }
        self.tally.matched += 1;
        if !self.job.choice.takes_next() {
            return Ok(verdict);
        }
        let has_acted = match self.job.effect {
            Effect::Fail(errno) => self.skip_call(thread, errno)?,
            Effect::Delay(_) if self.job.after => {
                self.chosen.insert(thread);
                return Ok(verdict);
            }
            Effect::Delay(delay) => {
                verdict.hold = delay;
                true
            }
        };
        self.tally.count(has_acted);
        Ok(verdict)
    }

    fn tally(&self) -> io::Result<Tally> {
        Ok(self.tally.clone())
    }
}
