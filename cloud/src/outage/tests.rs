//! A model: one resource, a provider that lags and fails, and a process that dies at any step.

use std::time::Duration;

use jiff::Timestamp;

use super::*;
use crate::Action;
use crate::change::Standing;
use crate::resource::Link;
use crate::transport::{Error, Fate};

const START_BY: i64 = 30;

/// Seconds. It is below the time for which a normal look must last.
const MAX_READ_LAG: i64 = 8;

struct World {
    random: fastrand::Rng,
    second: i64,
    /// The deadline.
    end: i64,
    /// Each standing with the second from which it holds.
    history: Vec<(i64, Standing)>,
    faults: u32,
    undos: u32,
    is_marked: bool,
}

impl World {
    fn standing_at(&self, second: i64) -> Standing {
        let past = self.history.iter().rfind(|(since, _)| *since <= second);
        past.unwrap_or(&self.history[0]).1.clone()
    }

    fn head_for(&mut self, standing: Standing) {
        let arrival = self.second + self.random.i64(0..40);
        self.history
            .push((self.second, Standing::Changing("busy".into())));
        self.history.push((arrival, standing));
    }

    fn perform(&mut self, task: Task, action: Action) -> Result<(), Error> {
        let fail = |fate| Err(Error::new(fate, "no".into()));
        match self.random.u8(..10) {
            0 => return fail(Fate::NotDone),
            1 => return fail(Fate::Unknown),
            2 => return fail(Fate::Refused),
            _ => {}
        }
        match task {
            Task::Mark => self.is_marked = true,
            Task::Clear => self.is_marked = false,
            Task::Fault => {
                assert!(self.is_marked && self.second <= START_BY);
                self.faults += 1;
                if !action.is_one_shot() {
                    self.head_for(Standing::Faulted);
                }
            }
            Task::Undo if self.standing_at(self.second) != Standing::Faulted => {
                return fail(Fate::Refused);
            }
            Task::Undo => {
                self.undos += 1;
                self.head_for(Standing::Normal);
            }
        }
        match self.random.u8(..4) {
            0 => fail(Fate::Unknown),
            _ => Ok(()),
        }
    }
}

fn run(seed: u64, action: Action, before: Standing) -> (Outage, World) {
    let mut world = World {
        random: fastrand::Rng::with_seed(seed),
        second: 0,
        end: 0,
        history: vec![(0, before)],
        faults: 0,
        undos: 0,
        is_marked: false,
    };
    world.end = world.random.i64(0..90);
    let mut stored = Outage::planned(Change {
        action,
        resource: "i-1".into(),
        part: String::new(),
        is_reversed: false,
        link: Link::default(),
    });
    let time = |second| Timestamp::from_second(second).unwrap();
    while stored.outcome().is_none() {
        world.second += world.random.i64(1..4);
        assert!(world.second < 5000, "seed {seed} never ends: {stored:?}");
        let lag = world.random.i64(0..=MAX_READ_LAG);
        let sight = Sight {
            standing: world.standing_at(world.second - lag),
            rival: None,
            is_rival_alike: false,
            has_our_tags: world.is_marked,
            failure: None,
        };
        let around = Circumstances {
            now: time(world.second),
            start_by: time(START_BY),
            end: (world.second >= world.end).then_some(Outcome::Expired),
            deadline: Some(time(world.end)),
            are_all_marked: true,
            is_called_off: false,
            may_be_stale: false,
            timeout: Duration::from_mins(10),
        };
        let task = stored.decide(&sight, &around);
        // It dies before the call, or before the answer is stored.
        let death = world.random.u8(..10);
        if let Some(task) = task.filter(|_| death != 0) {
            let result = world.perform(task, action);
            if death != 1 {
                stored.note(task, result);
            }
        }
    }
    (stored, world)
}

fn assert_truthful(seed: u64, outage: &Outage, world: &World) {
    assert!(world.faults <= 1, "seed {seed} acted twice");
    match outage.acted {
        Acted::No => assert_eq!(world.faults, 0, "seed {seed}"),
        Acted::Yes => assert_eq!(world.faults, 1, "seed {seed}"),
        Acted::Unknown => {}
    }
}

#[test]
fn a_stop_acts_at_most_once_and_leaves_nothing() {
    let mut expired = 0;
    for seed in 0..3000 {
        let (outage, world) = run(seed, Action::InstanceStop, Standing::Normal);
        assert_truthful(seed, &outage, &world);
        assert_eq!(world.standing_at(i64::MAX), Standing::Normal, "seed {seed}");
        assert!(!world.is_marked, "seed {seed}");
        let was_in_time = |(since, standing): &(i64, Standing)| {
            *standing == Standing::Faulted && *since < world.end
        };
        let has_expired = outage.outcome() == Some(Outcome::Expired);
        assert!(
            !has_expired || world.history.iter().any(was_in_time),
            "seed {seed}"
        );
        expired += u32::from(has_expired);
    }
    assert!(expired > 500, "{expired}");
}

#[test]
fn a_reboot_is_never_sent_again() {
    let mut unknown = 0;
    for seed in 0..1000 {
        let (outage, world) = run(seed, Action::InstanceReboot, Standing::Normal);
        assert_truthful(seed, &outage, &world);
        unknown += u32::from(outage.acted == Acted::Unknown);
    }
    assert!(unknown > 100, "{unknown}");
}

#[test]
fn what_was_stopped_before_is_never_started() {
    for seed in 0..200 {
        let (outage, world) = run(seed, Action::InstanceStop, Standing::Faulted);
        assert_eq!((world.faults, world.undos), (0, 0), "seed {seed}");
        assert_eq!(outage.acted, Acted::No, "seed {seed}");
    }
}
