//! Acts on a thread that the programs have signalled as its call returned.

use std::collections::HashSet;
use std::io;
use std::time::Duration;

use syscalls::x86_64::Sysno;

use super::programs::Programs;
use crate::linux::ptrace::Thread;
use crate::trace::{Arrival, Effect, Handler, Knocks, Tally, Tracee, Verdict};

const SYNCS: [Sysno; 3] = [Sysno::fsync, Sysno::fdatasync, Sysno::sync_file_range];

pub struct Holder {
    programs: Programs,
    effect: Effect,
    deadline: Duration,
    knocks: Knocks,
    threads: HashSet<Thread>,
    /// What the worker adds to the programs' own counts.
    tally: Tally,
    /// The programs' count of signals when the threads were last looked over.
    signalled: u64,
}

impl Holder {
    pub fn new(programs: Programs, effect: Effect, deadline: Duration) -> Self {
        Self {
            programs,
            effect,
            deadline,
            knocks: Knocks::default(),
            threads: HashSet::new(),
            tally: Tally::default(),
            signalled: 0,
        }
    }

    /// Its signal, if the programs have sent that and nothing has been done about it.
    fn due_signal(&self, thread: Thread) -> Option<u32> {
        let [signal, _is_chosen, is_due] = self.programs.threads.get(&thread.0, 0).ok()?;
        (is_due != 0).then_some(signal)
    }

    /// Only while it is stopped, because the programs write the same record.
    fn await_next_call(&mut self, thread: Thread, signal: u32) -> io::Result<()> {
        let threads = &mut self.programs.threads;
        threads
            .insert(thread.0, [signal, 0, 0], 0)
            .map_err(io::Error::other)
    }
}

/// Returns false if the thread is no longer just past a sync.
fn fail_sync(thread: Thread, errno: i32) -> io::Result<bool> {
    let mut registers = thread.registers()?;
    let call = usize::try_from(registers.orig_rax)
        .ok()
        .and_then(Sysno::new);
    if registers.rax != 0 || !call.is_some_and(|call| SYNCS.contains(&call)) {
        return Ok(false);
    }
    registers.fail_with(errno);
    thread.set_registers(registers)?;
    Ok(true)
}

impl Handler for Holder {
    fn begin(&mut self) -> crate::Result<()> {
        self.programs.start(self.deadline)
    }

    fn adopt(&mut self, tracee: Tracee, arrival: Arrival) -> io::Result<()> {
        let thread = tracee.thread;
        if arrival == Arrival::Recalled && self.knocks.reaches(thread)? {
            // Its signal was only on its way.
            return Ok(());
        }
        self.tally.missed += u64::from(self.due_signal(thread).is_some());
        match self.knocks.choose(thread, arrival)? {
            Some(signal) => {
                self.threads.insert(thread);
                self.await_next_call(thread, signal.cast_unsigned())
            }
            None => {
                self.forget(thread);
                Ok(())
            }
        }
    }

    fn forget(&mut self, thread: Thread) {
        self.knocks.forget(thread);
        if self.threads.remove(&thread) {
            let _ = self.programs.threads.remove(&thread.0);
        }
    }

    fn on_signal(&mut self, thread: Thread, signal: i32) -> io::Result<Verdict> {
        let mut verdict = Verdict::default();
        let Some(own_signal) = self.due_signal(thread) else {
            return Ok(verdict);
        };
        self.await_next_call(thread, own_signal)?;
        verdict.swallows = self.knocks.swallows(thread, signal);
        let has_acted = match self.effect {
            Effect::Fail(errno) => fail_sync(thread, errno)?,
            Effect::Delay(delay) => {
                verdict.hold = delay;
                true
            }
        };
        self.tally.count(has_acted);
        Ok(verdict)
    }

    /// A thread may have blocked its signal since that was chosen.
    fn recall(&mut self) -> io::Result<Vec<Thread>> {
        let signalled = self.programs.counts()?.signalled;
        if std::mem::replace(&mut self.signalled, signalled) == signalled {
            return Ok(Vec::new());
        }
        let threads = self.threads.iter().copied();
        Ok(threads
            .filter(|thread| self.due_signal(*thread).is_some())
            .collect())
    }

    fn tally(&self) -> io::Result<Tally> {
        let mut tally = self.programs.counts()?.tally;
        tally.faulted += self.tally.faulted;
        tally.missed += self.tally.missed;
        Ok(tally)
    }

    fn finish(&mut self) {
        self.programs.stop();
        self.knocks.restore_masks();
    }
}
