//! The worker: it keeps a hardware breakpoint on each site in each thread.

use std::collections::HashMap;
use std::io;

use caps::Capability;
use serde::{Deserialize, Serialize};

use super::site::{Action, Site};
use crate::Result;
use crate::fault::worker::{Job, Work};
use crate::linux::breakpoint::{Breakpoint, MAX_PER_THREAD};
use crate::linux::mappings;
use crate::linux::ptrace::Thread;
use crate::trace::{self, Arrival, Choice, Handler, Knocks, Scope, Tally, Tracee, Verdict};

/// A process's table of mappings can be long, so one that has its breakpoints is read less often.
const RECALLS_BETWEEN_LOOKS: u64 = 5;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Breaking {
    pub scope: Scope,
    pub sites: Vec<Site>,
    pub choice: Choice,
}

impl Job for Breaking {
    type Report = Tally;
    /// See [`Breakpoint::signalling`].
    const KEEPS: &[Capability] = &[Capability::CAP_SETUID];

    fn set_up(self) -> Result<Work<Tally>> {
        trace::work(self.scope.clone(), |_deadline| {
            Ok(Breaker {
                job: self,
                knocks: Knocks::default(),
                threads: HashMap::new(),
                recalls: 0,
                tally: Tally::default(),
            })
        })
    }
}

struct Trap {
    breakpoint: Breakpoint,
    address: u64,
    site: usize,
    /// How many of its hits are in the tally.
    counted: u64,
}

impl Trap {
    fn new_hits(&self) -> io::Result<u64> {
        Ok(self.breakpoint.hits()? - self.counted)
    }
}

struct Armed {
    pid: u32,
    traps: Vec<Trap>,
}

impl Armed {
    fn is_at(&self, addresses: &[(u64, usize)]) -> bool {
        let traps = self.traps.iter().map(|trap| (trap.address, trap.site));
        traps.eq(addresses.iter().copied())
    }
}

struct Breaker {
    job: Breaking,
    knocks: Knocks,
    threads: HashMap<Thread, Armed>,
    recalls: u64,
    tally: Tally,
}

fn count_missed(tally: &mut Tally, hits: u64) {
    tally.seen += hits;
    tally.matched += hits;
    tally.missed += hits;
}

impl Breaker {
    /// Where the thread's process has each site, as address and index.
    fn addresses(&self, thread: Thread) -> io::Result<Vec<(u64, usize)>> {
        let mut found = Vec::new();
        for mapping in mappings::of(thread.0)? {
            let sites = self.job.sites.iter().enumerate();
            for (index, site) in sites.filter(|(_, site)| site.file == mapping.file) {
                found.extend(
                    mapping
                        .address_of(site.offset)
                        .map(|address| (address, index)),
                );
            }
        }
        found.truncate(MAX_PER_THREAD);
        Ok(found)
    }

    fn disarm(&mut self, thread: Thread) {
        for trap in self
            .threads
            .remove(&thread)
            .into_iter()
            .flat_map(|armed| armed.traps)
        {
            count_missed(&mut self.tally, trap.new_hits().unwrap_or_default());
        }
    }

    fn arm(&mut self, thread: Thread, arrival: Arrival) -> io::Result<Vec<Trap>> {
        let addresses = self.addresses(thread)?;
        if addresses.is_empty() {
            return Ok(Vec::new());
        }
        let signal = self.knocks.choose(thread, arrival)?;
        let trap = |(address, site)| {
            let breakpoint = match signal {
                Some(signal) => Breakpoint::signalling(thread, address, signal)?,
                // Its calls can only be counted, as missed.
                None => Breakpoint::counting(thread, address, u64::from(i32::MAX.cast_unsigned()))?,
            };
            Ok(Trap {
                breakpoint,
                address,
                site,
                counted: 0,
            })
        };
        addresses.into_iter().map(trap).collect()
    }
}

impl Handler for Breaker {
    fn adopt(&mut self, tracee: Tracee, arrival: Arrival) -> io::Result<()> {
        let thread = tracee.thread;
        if let Some(armed) = self.threads.get(&thread)
            && armed.is_at(&self.addresses(thread)?)
            && self.knocks.reaches(thread)?
        {
            // Its signal was only on its way.
            return Ok(());
        }
        self.disarm(thread);
        if tracee.is_wanted && !self.job.choice.is_spent() {
            let traps = self.arm(thread, arrival)?;
            let pid = tracee.pid;
            self.threads.insert(thread, Armed { pid, traps });
        }
        Ok(())
    }

    fn forget(&mut self, thread: Thread) {
        self.disarm(thread);
        self.knocks.forget(thread);
    }

    fn on_signal(&mut self, thread: Thread, signal: i32) -> io::Result<Verdict> {
        let mut verdict = Verdict::default();
        let Some(armed) = self.threads.get_mut(&thread) else {
            return Ok(verdict);
        };
        let registers = thread.registers()?;
        let mut traps = armed.traps.iter_mut();
        let Some(trap) = traps.find(|trap| trap.address == registers.rip) else {
            return Ok(verdict);
        };
        // Without a new hit, another signal has met it just before the breakpoint, or again.
        let new_hits = trap.new_hits()?;
        let Some(earlier) = new_hits.checked_sub(1) else {
            return Ok(verdict);
        };
        trap.counted += new_hits;
        count_missed(&mut self.tally, earlier);
        verdict.swallows = self.knocks.swallows(thread, signal);

        let site = &self.job.sites[trap.site];
        if !site.is_at(thread, registers.rip)? {
            return Ok(verdict);
        }
        self.tally.seen += 1;
        self.tally.matched += 1;
        if self.job.choice.takes_next() {
            self.tally.count(site.change(thread, registers)?);
            if let Action::Delay(delay) = site.action {
                verdict.hold = delay;
            }
        }
        if self.job.choice.is_spent() {
            // The target is spared the cost from now on.
            self.threads.clear();
        }
        Ok(verdict)
    }

    /// A thread may have blocked its signal, or its process may have loaded or moved a library.
    fn recall(&mut self) -> io::Result<Vec<Thread>> {
        self.recalls += 1;
        let looks_at_all = self.recalls.is_multiple_of(RECALLS_BETWEEN_LOOKS);
        let mut recalled = Vec::new();
        let mut by_process = HashMap::new();
        for (thread, armed) in &self.threads {
            if looks_at_all || armed.traps.is_empty() {
                let now = by_process
                    .entry(armed.pid)
                    .or_insert_with(|| self.addresses(*thread).ok());
                let has_moved = now.as_ref().is_some_and(|now| !armed.is_at(now));
                recalled.extend(has_moved.then_some(*thread));
            }
            for trap in &armed.traps {
                recalled.extend((trap.new_hits()? > 0).then_some(*thread));
            }
        }
        Ok(recalled)
    }

    fn tally(&self) -> io::Result<Tally> {
        Ok(self.tally.clone())
    }

    fn finish(&mut self) {
        self.threads.clear();
        self.knocks.restore_masks();
    }
}
