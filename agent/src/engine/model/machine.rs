//! The simulated node's state: its clocks, its faults, its disk, and what goes wrong with them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::{Duration, SystemTime};

use tokio::time::Instant;

use crate::engine::{Change, Inheritance, Now, Row};

pub const LEASE: Duration = Duration::from_secs(2);

/// Past every time limit of the engine's but the one on waiting for a turn.
const LONGEST_STALL: Duration = Duration::from_secs(45);

/// A step's grace after its ending, the wait for a lock, and a lift, each at its slowest.
pub const SLACK: Duration = Duration::from_secs(3);

/// Also the time until a fault counts as overdue, and the next heartbeat.
const WATCHDOGS_SLACK: Duration = Duration::from_millis(5200);

/// A fault that the target feels.
pub struct Effect {
    pub container: u32,
    pub deadline: Duration,
    pub is_leased: bool,
    /// An apply that was given up may act long after the deadline, and is lifted again from then.
    pub since: Duration,
    /// Its own undo fails or hangs, so only the watchdog can end it.
    pub needs_watchdog: bool,
}

#[derive(Default)]
pub struct Machine {
    pub seed: u64,
    pub random: fastrand::Rng,
    pub effects: BTreeMap<String, Effect>,
    /// What a preparation or an apply has made, and an undo must remove, by UID. The number is the
    /// checkpoint that the undo has to know of.
    pub traces: BTreeMap<String, u8>,
    /// The UIDs with a preparation or an apply under way.
    pub starting: BTreeSet<String>,
    /// Which UID has acted on which container.
    pub actions: BTreeSet<(String, u32)>,
    /// When each UID's lease was last asked to be renewed.
    pub renewals: BTreeMap<String, Duration>,
    /// How often each rare path was taken, to show that the schedules reach it.
    pub reached: BTreeMap<&'static str, u64>,
    pub may_have_lost_writes: bool,
    pub is_guarded: bool,
    pub container: u32,
    pub boot: usize,
    pub disk_fails: bool,
    pub disk_stalls_until: Option<Instant>,
    pub rows: BTreeMap<String, Row>,
    pub unsynced: VecDeque<Change>,
    /// The time since boot at which this process started, and its own clock's reading then.
    started_at: Duration,
    start: Option<Instant>,
    wall_offset: Duration,
    is_calm: bool,
    halt: Option<String>,
}

impl Machine {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            random: fastrand::Rng::with_seed(seed),
            ..Self::default()
        }
    }

    pub fn chance(&mut self, chance: f64) -> bool {
        self.random.f64() < chance
    }

    pub fn mishap(&mut self, chance: f64) -> bool {
        !self.is_calm && self.chance(chance)
    }

    pub fn reach(&mut self, path: &'static str) {
        *self.reached.entry(path).or_default() += 1;
    }

    /// Now and then, a long time for `step` to hang.
    pub fn stall(&mut self, step: &'static str) -> Option<Duration> {
        self.mishap(0.03).then(|| {
            self.reach(step);
            LONGEST_STALL.mul_f64(self.random.f64().powi(2))
        })
    }

    pub fn now(&self) -> Now {
        let since_boot =
            self.started_at + self.start.map_or(Duration::ZERO, |start| start.elapsed());
        Now {
            since_boot,
            wall: SystemTime::UNIX_EPOCH + self.wall_offset + since_boot,
        }
    }

    pub fn start_process(&mut self) -> Inheritance {
        self.start = Some(Instant::now());
        let live = self.rows.values().filter(|row| row.custody.is_some());
        Inheritance {
            live: live.cloned().collect(),
            halt: self.halt.clone(),
        }
    }

    pub fn crash(&mut self) {
        // Some of what was queued had reached the disk.
        let landed = self.random.usize(..=self.unsynced.len());
        self.sync(landed);
        self.unsynced.clear();
        self.starting.clear();
        self.disk_stalls_until = None;
        self.started_at = self.now().since_boot + Duration::from_millis(self.random.u64(..3000));
        self.start = None;
        if self.mishap(0.1) {
            self.boot += 1;
            self.started_at = Duration::ZERO;
            self.effects.clear();
            self.traces.clear();
            self.renewals.clear();
        }
    }

    pub fn calm_down(&mut self) {
        self.is_calm = true;
        self.disk_fails = false;
    }

    /// Lets the world change, and returns how long to wait before the next event.
    pub fn meddle(&mut self) -> Duration {
        match self.random.u8(..30) {
            0 | 1 => self.wall_offset = Duration::from_secs(self.random.u64(..100_000)),
            2 => self.container += 1,
            3 => {
                self.effects.pop_first();
            }
            4 => self.disk_fails = !self.disk_fails,
            _ => {}
        }
        if let Some(stall) = self.stall("a stalled journal") {
            self.disk_stalls_until = Some(Instant::now() + stall);
            self.may_have_lost_writes = true;
        }
        let longest = match self.random.u8(..20) {
            0..13 => 150,
            13..19 => 6000,
            _ => 30_000,
        };
        Duration::from_millis(self.random.u64(..longest))
    }

    pub fn assert_nothing_overdue(&self) {
        for (uid, effect) in &self.effects {
            let slack = match (effect.needs_watchdog, self.is_guarded) {
                (false, _) => SLACK,
                (true, true) => WATCHDOGS_SLACK,
                (true, false) => continue,
            };
            let renewed = self
                .renewals
                .get(uid)
                .copied()
                .unwrap_or_default()
                .max(effect.since);
            let lease_end = if effect.is_leased {
                renewed + LEASE
            } else {
                Duration::MAX
            };
            let due = effect
                .deadline
                .min(lease_end)
                .max(effect.since)
                .max(self.started_at);
            let now = self.now().since_boot;
            assert!(
                now <= due + slack,
                "seed {}: {uid} is {:?} late",
                self.seed,
                now - due
            );
        }
    }

    pub fn sync(&mut self, count: usize) {
        for change in self.unsynced.drain(..count) {
            match change {
                Change::Halt(reason) => self.halt = reason,
                Change::Begin(row) | Change::Update(row) => {
                    // An ending is final.
                    if self
                        .rows
                        .get(&row.record.uid)
                        .is_none_or(|old| old.custody.is_some())
                    {
                        self.rows.insert(row.record.uid.clone(), row);
                    }
                }
            }
        }
    }
}
