//! One fault's time in a worker: whether it is still on, and what it has seen.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use faultd_proto::text::printable;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::clock;
use crate::fault::EXAMPLES;

const EXAMPLE_CHARACTERS: usize = 120;

/// The worker's report. Fields are only ever added.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    /// Requests or queries.
    pub seen: u64,
    pub matched: u64,
    pub faulted: u64,
    pub unmatched: Vec<String>,
    pub probes: u64,
    /// Connections that were diverted, and then those of them that passed untouched.
    pub connections: u64,
    pub tls: u64,
    pub upgraded: u64,
    pub unknown: u64,
    pub from_node: u64,
    pub reset_at_start: u64,
    /// Whether traffic has passed it by because it held all that it may.
    pub was_full: bool,
}

impl Tally {
    /// Says plainly when nothing has matched, because that is what a mistyped pattern looks like.
    pub fn summary(&self, things: &str) -> String {
        let mut summary = format!(
            "{} {things} seen, {} matched, {} faulted",
            self.seen, self.matched, self.faulted
        );
        if let (0, Some(example)) = (self.matched, self.unmatched.first()) {
            summary += &format!("; not matched: {example}");
        }
        if self.was_full {
            summary += "; the worker was full at times, and let traffic pass";
        }
        summary
    }
}

pub struct Session {
    /// Time since boot.
    deadline: Duration,
    has_ended: watch::Sender<bool>,
    tally: RefCell<Tally>,
}

/// A request that the fault is to act on.
pub struct Hit<'a> {
    session: &'a Session,
    is_counted: Cell<bool>,
}

impl Hit<'_> {
    /// Counts it as faulted, once. Call this when something has really been done to it.
    pub fn count(&self) {
        if !self.is_counted.replace(true) {
            self.session.note(|tally| tally.faulted += 1);
        }
    }

    /// Waits for `delay`, or until the fault ends.
    pub async fn hold(&self, delay: Duration) {
        if !delay.is_zero() {
            self.count();
            let _ = tokio::time::timeout(delay, self.session.ended()).await;
        }
    }
}

impl Session {
    pub fn new(deadline: Duration) -> Self {
        Self {
            deadline,
            has_ended: watch::Sender::new(false),
            tally: RefCell::default(),
        }
    }

    pub fn deadline(&self) -> Duration {
        self.deadline
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_sub(clock::since_boot())
    }

    pub fn end(&self) {
        self.has_ended.send_replace(true);
    }

    pub fn has_ended(&self) -> bool {
        *self.has_ended.borrow()
    }

    pub async fn ended(&self) {
        // It fails only without the sender, which is in `self`.
        let _ = self.has_ended.subscribe().wait_for(|ended| *ended).await;
    }

    pub fn note(&self, change: impl FnOnce(&mut Tally)) {
        change(&mut self.tally.borrow_mut());
    }

    pub fn tally(&self) -> Tally {
        self.tally.borrow().clone()
    }

    /// Counts a request, and draws whether the fault acts on it. `describe` gives its example.
    pub fn judge(
        &self,
        matches: bool,
        percent: f64,
        describe: impl FnOnce() -> String,
    ) -> Option<Hit<'_>> {
        // The clock too, because a worker that was frozen may not have seen its timer yet.
        if self.has_ended() || self.time_left().is_zero() {
            return None;
        }
        let mut tally = self.tally.borrow_mut();
        tally.seen += 1;
        tally.matched += u64::from(matches);
        if !matches && tally.unmatched.len() < EXAMPLES {
            let short: String = describe().chars().take(EXAMPLE_CHARACTERS).collect();
            let example = printable(&short);
            if !tally.unmatched.contains(&example) {
                tally.unmatched.push(example);
            }
        }
        (matches && fastrand::f64() * 100.0 < percent).then_some(Hit {
            session: self,
            is_counted: Cell::new(false),
        })
    }
}
