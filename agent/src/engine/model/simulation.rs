//! A node and a journal in memory, which are slow, fail and crash as a seed decides.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use faultd_primitives::{Error, ErrorKind, Health, Neighbour, Observation, Result, Undo};
use faultd_proto::v1::{self, Evidence, ResolvedTarget};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use crate::Refusal;
use crate::engine::{Change, Inheritance, Now, Resolved, Row, Store, World, Written, locked};
use crate::refusal::refusal;

const BOOTS: [&str; 4] = ["first", "second", "third", "fourth"];

#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    uid: String,
    container: u32,
    one_shot: bool,
    shared: bool,
}

pub struct Effect {
    container: u32,
    deadline: Duration,
    /// Its undo has been made to fail, so it may be late.
    excused: bool,
}

#[derive(Default)]
pub struct Machine {
    pub seed: u64,
    pub random: fastrand::Rng,
    pub effects: BTreeMap<String, Effect>,
    /// Which UID has acted on which container.
    pub actions: BTreeSet<(String, u32)>,
    pub lost_writes: bool,
    container: u32,
    boot: usize,
    /// The time since boot at which this process started, and its own clock's reading then.
    started: (Duration, Option<Instant>),
    wall_offset: Duration,
    calm: bool,
    disk_fails: bool,
    rows: BTreeMap<String, Row>,
    halt: Option<String>,
    unsynced: VecDeque<Change>,
}

impl Machine {
    pub fn chance(&mut self, chance: f64) -> bool {
        self.random.f64() < chance
    }

    fn mishap(&mut self, chance: f64) -> bool {
        !self.calm && self.chance(chance)
    }

    pub fn now(&self) -> Now {
        let since_boot =
            self.started.0 + self.started.1.map_or(Duration::ZERO, |start| start.elapsed());
        Now { since_boot, wall: SystemTime::UNIX_EPOCH + self.wall_offset + since_boot }
    }

    pub fn start_process(&mut self) -> Inheritance {
        self.started.1 = Some(Instant::now());
        Inheritance {
            live: self.rows.values().filter(|row| row.custody.is_some()).cloned().collect(),
            halt: self.halt.clone(),
        }
    }

    pub fn crash(&mut self) {
        // Some of what was queued had reached the disk.
        let landed = self.random.usize(..=self.unsynced.len());
        self.sync(landed);
        self.unsynced.clear();
        self.started =
            (self.now().since_boot + Duration::from_millis(self.random.u64(..3000)), None);
        if self.mishap(0.1) {
            (self.boot, self.started.0) = (self.boot + 1, Duration::ZERO);
            self.effects.clear();
        }
    }

    pub fn calm_down(&mut self) {
        (self.calm, self.disk_fails) = (true, false);
    }

    /// Lets the world change, and returns how long to wait before the next event.
    pub fn meddle(&mut self) -> Duration {
        match self.random.u8(..30) {
            0 | 1 => self.wall_offset = Duration::from_secs(self.random.u64(..100_000)),
            2 => self.container += 1,
            3 => drop(self.effects.pop_first()),
            4 => self.disk_fails = !self.disk_fails,
            _ => {}
        }
        Duration::from_millis(if self.chance(0.7) {
            self.random.u64(..150)
        } else {
            self.random.u64(..6000)
        })
    }

    pub fn assert_nothing_overdue(&self, slack: Duration) {
        let is_late = |effect: &Effect| {
            !effect.excused && self.now().since_boot > effect.deadline.max(self.started.0) + slack
        };
        assert!(
            !self.effects.values().any(is_late),
            "seed {}: a fault is past its deadline",
            self.seed
        );
    }

    fn sync(&mut self, count: usize) {
        for change in self.unsynced.drain(..count).collect::<Vec<_>>() {
            match change {
                Change::Halt(reason) => self.halt = reason,
                Change::Begin(row) | Change::Update(row)
                    if self.rows.get(&row.record.uid).is_none_or(|old| old.custody.is_some()) =>
                {
                    self.rows.insert(row.record.uid.clone(), row);
                }
                _ => {}
            }
        }
    }
}

#[derive(Clone)]
pub struct Shared(Arc<Mutex<Machine>>);

impl Shared {
    pub fn new(seed: u64) -> Self {
        Self(Arc::new(Mutex::new(Machine {
            seed,
            random: fastrand::Rng::with_seed(seed),
            ..Machine::default()
        })))
    }

    pub fn machine(&self) -> MutexGuard<'_, Machine> {
        locked(&self.0)
    }

    /// A moment in which other tasks run, or the process dies.
    async fn dawdle(&self) {
        let pause = self.machine().random.u64(..60);
        sleep(Duration::from_millis(pause)).await;
    }

    fn maybe_fail(&self, chance: f64, nothing_done: bool) -> Result<()> {
        if self.machine().mishap(chance) {
            Err(Error { nothing_done, ..Error::new(ErrorKind::System, "simulated") })
        } else {
            Ok(())
        }
    }
}

impl World for Shared {
    type Target = u32;
    type Plan = Plan;

    fn boot_id(&self) -> &str {
        BOOTS[self.machine().boot]
    }

    fn now(&self) -> Now {
        self.machine().now()
    }

    fn shared_resource(plan: &Plan) -> Option<String> {
        plan.shared.then(|| "pod".into())
    }

    async fn resolve(&self, _: &v1::Target, _: &v1::Fault) -> Result<Resolved<u32>> {
        self.dawdle().await;
        self.maybe_fail(0.05, true)?;
        let target = self.machine().container;
        let identity = ResolvedTarget {
            namespace: "default".into(),
            pod_uid: "pod".into(),
            container_id: target.to_string(),
            ..Default::default()
        };
        Ok(Resolved { target, identity, resource: "pod".into() })
    }

    async fn plan(
        &self,
        uid: &str,
        container: u32,
        fault: &v1::Fault,
        _: Vec<Neighbour<Plan>>,
    ) -> Result<(Plan, Vec<String>)> {
        self.dawdle().await;
        Ok((
            Plan {
                uid: uid.into(),
                container,
                one_shot: fault.is_one_shot(),
                shared: self.machine().chance(0.5),
            },
            Vec::new(),
        ))
    }

    async fn apply(
        &self,
        plan: Arc<Plan>,
        deadline: Duration,
        _: Arc<AtomicBool>,
        _: Vec<Neighbour<Plan>>,
    ) -> Result<Plan> {
        {
            let machine = self.machine();
            let stored = machine.rows.get(&plan.uid).and_then(|row| row.custody.as_ref());
            let is_durable = stored
                .is_some_and(|custody| custody.contains(&serde_json::to_string(&*plan).unwrap()));
            assert!(
                is_durable,
                "seed {}: {} is applied before its plan is durable",
                machine.seed, plan.uid
            );
        }
        self.dawdle().await;
        self.maybe_fail(0.05, true)?;
        {
            let mut machine = self.machine();
            let follows = machine.rows[&plan.uid].record.follow;
            let is_again = machine.actions.iter().any(|(uid, container)| {
                *uid == plan.uid && (!follows || *container == plan.container)
            });
            assert!(
                !is_again && !machine.effects.contains_key(&plan.uid),
                "seed {}: {} acts twice",
                machine.seed,
                plan.uid
            );
            machine.actions.insert((plan.uid.clone(), plan.container));
            if !plan.one_shot {
                machine.effects.insert(
                    plan.uid.clone(),
                    Effect { container: plan.container, deadline, excused: false },
                );
            }
        }
        self.dawdle().await;
        self.maybe_fail(0.05, false).map(|()| Arc::unwrap_or_clone(plan))
    }

    async fn observe(&self, plan: Arc<Plan>, _: Option<Evidence>) -> Result<Observation> {
        self.dawdle().await;
        self.maybe_fail(0.03, false)?;
        let machine = self.machine();
        let health = match machine.effects.get(&plan.uid) {
            _ if plan.one_shot && machine.actions.contains(&(plan.uid.clone(), plan.container)) => {
                Health::Working
            }
            Some(effect) if effect.container != machine.container => {
                Health::TargetGone("replaced".into())
            }
            Some(_) => Health::Working,
            None => Health::Disturbed("missing".into()),
        };
        Ok(health.into())
    }

    async fn undo(
        &self,
        plan: Arc<Plan>,
        _: Vec<Neighbour<Plan>>,
        _: Option<Evidence>,
    ) -> Result<Undo> {
        self.dawdle().await;
        let failure = self.maybe_fail(0.2, false);
        self.machine()
            .effects
            .entry(plan.uid.clone())
            .and_modify(|effect| effect.excused |= failure.is_err());
        failure?;
        self.machine().effects.remove(&plan.uid);
        self.dawdle().await;
        Ok(Undo {
            again_in: self.machine().mishap(0.2).then_some(Duration::from_millis(100)),
            evidence: None,
        })
    }
}

impl Store for Shared {
    fn write(&self, change: Change) -> Written {
        let mut machine = self.machine();
        let fails = machine.disk_fails;
        machine.lost_writes |= fails;
        machine.unsynced.extend((!fails).then_some(change));
        let shared = self.clone();
        let syncing = tokio::spawn(async move {
            shared.dawdle().await;
            let mut machine = shared.machine();
            let queued = machine.unsynced.len();
            machine.sync(queued);
        });
        Box::pin(async move {
            syncing.await.ok().filter(|()| !fails).ok_or_else(|| refusal!(Journal, "simulated"))
        })
    }

    async fn find(&self, uid: &str) -> Result<Option<Row>, Refusal> {
        self.dawdle().await;
        let mut machine = self.machine();
        let queued = machine.unsynced.len();
        machine.sync(queued);
        Ok(machine.rows.get(uid).cloned())
    }
}
