//! The engine's world and store on a [`Machine`]. Any step can be slow, hang or fail.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use faultd_primitives::{
    Conduct, Error, ErrorKind, Health, Neighbour, Observation, Result, Supervision, Undo,
};
use faultd_proto::v1::{self, Acted, Evidence, ResolvedTarget};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep, sleep_until};

use super::machine::{Effect, Machine};
use crate::Refusal;
use crate::engine::{Change, Now, Resolved, Row, Store, World, Written, locked};
use crate::refusal::refusal;

const BOOTS: [&str; 4] = ["first", "second", "third", "fourth"];
const APPLY_TIMEOUT: Duration = Duration::from_secs(8);

#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    uid: String,
    container: u32,
    one_shot: bool,
    shared: bool,
    prepares: bool,
    checkpoint: u8,
}

#[derive(Clone)]
pub struct Shared(Arc<Mutex<Machine>>);

impl Shared {
    pub fn new(seed: u64) -> Self {
        Self(Arc::new(Mutex::new(Machine::new(seed))))
    }

    pub fn machine(&self) -> MutexGuard<'_, Machine> {
        locked(&self.0)
    }

    /// A moment in which other tasks run, or the process dies.
    async fn moment(&self) {
        let pause = self.machine().random.u64(..60);
        sleep(Duration::from_millis(pause)).await;
    }

    async fn maybe_stall(&self, step: &'static str) {
        let stall = self.machine().stall(step);
        sleep(stall.unwrap_or_default()).await;
        self.moment().await;
    }

    fn maybe_fail(&self, chance: f64, nothing_done: bool) -> Result<()> {
        if self.machine().mishap(chance) {
            return Err(Error {
                nothing_done,
                ..Error::new(ErrorKind::System, "simulated")
            });
        }
        Ok(())
    }

    async fn sync(&self) {
        self.moment().await;
        let stalled_until = self.machine().disk_stalls_until;
        sleep_until(stalled_until.unwrap_or_else(Instant::now)).await;
        let mut machine = self.machine();
        let queued = machine.unsynced.len();
        machine.sync(queued);
    }

    /// Checks that a restart could undo what `step` is about to do.
    async fn start<T>(&self, plan: &Plan, step: impl Future<Output = T>) -> T {
        {
            let mut machine = self.machine();
            let stored = machine
                .rows
                .get(&plan.uid)
                .and_then(|row| row.custody.as_ref());
            let json = serde_json::to_string(plan).unwrap();
            let is_durable = stored.is_some_and(|custody| custody.contains(&json));
            assert!(
                is_durable,
                "seed {}: {} starts before it is durable",
                machine.seed, plan.uid
            );
            machine.starting.insert(plan.uid.clone());
        }
        let result = step.await;
        self.machine().starting.remove(&plan.uid);
        result
    }

    async fn try_apply(
        &self,
        mut plan: Plan,
        deadline: Duration,
        supervision: &Supervision<Plan>,
    ) -> Result<Plan> {
        self.maybe_stall("a stalled apply").await;
        self.maybe_fail(0.05, true)?;
        if !plan.one_shot && self.machine().chance(0.3) {
            plan.checkpoint += 1;
            supervision.checkpoint(plan.clone()).await?;
            self.machine().reach("a checkpoint");
        }
        self.act(&plan, deadline);
        // As a fill that takes its time to reach its level.
        if !plan.one_shot && self.machine().mishap(0.1) {
            for _ in 0..50 {
                if supervision.hurry.load(Ordering::Relaxed) {
                    self.machine().reach("a hurried apply");
                    break;
                }
                sleep(Duration::from_millis(100)).await;
            }
        }
        self.maybe_stall("a stalled apply").await;
        if supervision.abandoned.load(Ordering::Relaxed) {
            self.machine().reach("an apply that was given up");
        }
        self.maybe_fail(0.05, false)?;
        Ok(plan)
    }

    fn act(&self, plan: &Plan, deadline: Duration) {
        let mut machine = self.machine();
        let Plan { uid, container, .. } = plan.clone();
        let seed = machine.seed;
        let stored = &machine.rows[&uid].record;
        assert_ne!(
            stored.acted(),
            Acted::No,
            "seed {seed}: a restart would deny that {uid} acted"
        );
        let mut earlier = machine.actions.iter().filter(|(actor, _)| *actor == uid);
        let is_again = earlier.any(|(_, hit)| !stored.follow || *hit == container);
        assert!(
            !is_again && !machine.effects.contains_key(&uid),
            "seed {seed}: {uid} acts twice"
        );

        let effect = Effect {
            container,
            deadline,
            is_leased: stored.lease.is_some(),
            since: machine.now().since_boot,
            needs_watchdog: false,
        };
        machine.actions.insert((uid.clone(), container));
        if !plan.one_shot {
            machine.traces.insert(uid.clone(), plan.checkpoint);
            machine.effects.insert(uid, effect);
        }
    }

    fn leave_to_watchdog(&self, uid: &str) {
        if let Some(effect) = self.machine().effects.get_mut(uid) {
            effect.needs_watchdog = true;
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

    fn conduct(plan: &Plan) -> Conduct {
        let mut conduct = Conduct::default();
        conduct.prepares = plan.prepares;
        conduct.keeps_lock = plan.shared;
        conduct.apply_timeout = APPLY_TIMEOUT;
        conduct
    }

    async fn resolve(&self, _: &v1::Target, _: &v1::Fault) -> Result<Resolved<u32>> {
        self.maybe_stall("a stalled runtime").await;
        self.maybe_fail(0.05, true)?;
        let target = self.machine().container;
        let identity = ResolvedTarget {
            namespace: "default".into(),
            pod_uid: "pod".into(),
            container_id: target.to_string(),
            ..Default::default()
        };
        Ok(Resolved {
            target,
            identity,
            resource: "pod".into(),
        })
    }

    async fn plan(
        &self,
        uid: &str,
        container: u32,
        fault: &v1::Fault,
        _: Vec<Neighbour<Plan>>,
    ) -> Result<(Plan, Vec<String>)> {
        self.maybe_stall("a stalled plan").await;
        let mut machine = self.machine();
        let plan = Plan {
            uid: uid.into(),
            container,
            one_shot: fault.is_one_shot(),
            shared: machine.chance(0.5),
            prepares: machine.chance(0.3),
            checkpoint: 0,
        };
        Ok((plan, Vec::new()))
    }

    async fn prepare(&self, plan: Arc<Plan>, _: Arc<Supervision<Plan>>) -> Result<Plan> {
        let prepare = async {
            if !plan.one_shot {
                self.machine().traces.insert(plan.uid.clone(), 0);
            }
            self.maybe_stall("a stalled preparation").await;
            self.maybe_fail(0.05, true)?;
            Ok(Plan::clone(&plan))
        };
        self.start(&plan, prepare).await
    }

    async fn apply_supervised(
        &self,
        plan: Arc<Plan>,
        deadline: Duration,
        supervision: Arc<Supervision<Plan>>,
        _: Vec<Neighbour<Plan>>,
    ) -> Result<Plan> {
        self.start(
            &plan,
            self.try_apply(Plan::clone(&plan), deadline, &supervision),
        )
        .await
    }

    async fn apply(
        &self,
        _: Arc<Plan>,
        _: Duration,
        _: Arc<AtomicBool>,
        _: Vec<Neighbour<Plan>>,
    ) -> Result<Plan> {
        panic!("the engine supervises every apply")
    }

    async fn observe(&self, plan: Arc<Plan>, _: Option<Evidence>) -> Result<Observation> {
        self.maybe_stall("a stalled reading").await;
        self.maybe_fail(0.03, false)?;
        let mut machine = self.machine();
        let has_acted = machine
            .actions
            .contains(&(plan.uid.clone(), plan.container));
        let health = match machine
            .effects
            .get(&plan.uid)
            .map(|effect| effect.container)
        {
            _ if plan.one_shot && has_acted => Health::Working,
            Some(container) if container != machine.container => Health::TargetGone("new".into()),
            Some(_) if machine.mishap(0.02) => {
                machine.reach("a fault that completed");
                Health::Completed("done".into())
            }
            Some(_) => Health::Working,
            None => Health::Disturbed("missing".into()),
        };
        Ok(health.into())
    }

    async fn lift(&self, plan: Arc<Plan>, _: Vec<Neighbour<Plan>>) -> Result<()> {
        self.moment().await;
        let mut machine = self.machine();
        if machine
            .effects
            .get(&plan.uid)
            .is_some_and(|effect| effect.container == plan.container)
        {
            machine.effects.remove(&plan.uid);
            machine.reach("a lift");
        }
        Ok(())
    }

    async fn undo(
        &self,
        plan: Arc<Plan>,
        _: Vec<Neighbour<Plan>>,
        _: Option<Evidence>,
    ) -> Result<Undo> {
        let Plan {
            uid, checkpoint, ..
        } = &*plan;
        let seed = self.machine().seed;
        assert!(
            !self.machine().starting.contains(uid),
            "seed {seed}: {uid} could act after its undo"
        );
        let stall = self.machine().stall("a stalled undo");
        if let Some(stall) = stall {
            self.leave_to_watchdog(uid);
            sleep(stall).await;
        }
        self.moment().await;
        self.maybe_fail(0.2, false)
            .inspect_err(|_| self.leave_to_watchdog(uid))?;

        self.machine().effects.remove(uid);
        let needed = self.machine().traces.remove(uid).unwrap_or_default();
        assert!(
            *checkpoint >= needed,
            "seed {seed}: {uid} lost a checkpoint"
        );
        self.moment().await;
        let again_in = self
            .machine()
            .mishap(0.2)
            .then_some(Duration::from_millis(100));
        Ok(Undo {
            again_in,
            evidence: None,
        })
    }
}

impl Store for Shared {
    fn write(&self, change: Change) -> Written {
        let mut machine = self.machine();
        let fails = machine.disk_fails;
        machine.may_have_lost_writes |= fails;
        if !fails {
            machine.unsynced.push_back(change);
        }
        let shared = self.clone();
        let syncing = tokio::spawn(async move { shared.sync().await });
        Box::pin(async move {
            match syncing.await {
                Ok(()) if !fails => Ok(()),
                _ => Err(refusal!(Journal, "simulated")),
            }
        })
    }

    async fn find(&self, uid: &str) -> Result<Option<Row>, Refusal> {
        self.sync().await;
        Ok(self.machine().rows.get(uid).cloned())
    }
}
