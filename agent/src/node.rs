//! The real node, as the engine sees it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use faultd_primitives::{
    Conduct, Error, ErrorKind, Health, Neighbour, Node, Observation, Plan, Result, Supervision,
    Target, Undo, clock,
};
use faultd_proto::v1::{self, Evidence, VerifyResponse};
use tokio::sync::{oneshot, watch};
use tokio::time::timeout;

use crate::engine::{Engine, Locks, Now, Resolved, World};
use crate::journal::Journal;
use crate::tripwires::Tripwires;

pub type NodeEngine = Engine<RealNode, Journal>;

/// How long a new fault waits for a watchdog that is being replaced.
const GUARD_TIMEOUT: Duration = Duration::from_secs(5);

/// How long an undo waits for its last reading.
const LAST_READING_TIMEOUT: Duration = Duration::from_millis(300);

pub fn now() -> Now {
    Now {
        since_boot: clock::since_boot(),
        wall: clock::true_time(),
    }
}

pub struct RealNode {
    pub node: Arc<Node>,
    /// Whether a watchdog stands by.
    pub guarded: watch::Receiver<bool>,
    /// By UID. A reading that hangs keeps its thread, so no other is begun meanwhile.
    readings: Locks,
    tripwires: Tripwires,
}

impl RealNode {
    pub fn new(node: Node, guarded: watch::Receiver<bool>) -> Self {
        Self {
            node: Arc::new(node),
            guarded,
            readings: Locks::default(),
            tripwires: Tripwires::new(),
        }
    }

    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Node) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let node = self.node.clone();
        tokio::task::spawn_blocking(move || work(&node))
            .await
            .unwrap_or_else(|error| Err(Error::new(ErrorKind::System, error.to_string())))
    }

    pub async fn leftovers(&self, live_uids: Vec<String>) -> Result<VerifyResponse> {
        self.blocking(move |node| Ok(node.leftovers(&live_uids)))
            .await
    }

    pub async fn sweep(&self) -> Result<VerifyResponse> {
        self.blocking(|node| Ok(node.sweep())).await
    }
}

impl World for RealNode {
    type Target = Target;
    type Plan = Plan;

    fn boot_id(&self) -> &str {
        self.node.boot_id()
    }

    fn now(&self) -> Now {
        now()
    }

    fn shared_resource(plan: &Plan) -> Option<String> {
        plan.shared_resource()
    }

    fn conduct(plan: &Plan) -> Conduct {
        plan.conduct()
    }

    fn spare_caller(&self, target: &mut Target, pid: u32) -> Result<()> {
        target.spare_caller(pid)
    }

    async fn resolve(&self, target: &v1::Target, fault: &v1::Fault) -> Result<Resolved<Target>> {
        let target = self.node.resolve(target, fault).await?;
        // The target was found, and has only stopped since. `follow` takes NotFound for the pod's
        // end.
        let resource = self
            .node
            .resource(&target, fault)
            .map_err(|error| match error.kind {
                ErrorKind::NotFound => Error::new(ErrorKind::Refused, error.message),
                _ => error,
            })?;
        Ok(Resolved {
            identity: target.identity.clone(),
            resource,
            target,
        })
    }

    async fn plan(
        &self,
        uid: &str,
        target: Target,
        fault: &v1::Fault,
        neighbours: Vec<Neighbour>,
    ) -> Result<(Plan, Vec<String>)> {
        if !timeout(GUARD_TIMEOUT, self.guarded.clone().wait_for(|ready| *ready))
            .await
            .is_ok_and(|ready| ready.is_ok())
        {
            return Err(Error::new(
                ErrorKind::Unavailable,
                "no watchdog stands by to end this fault, so it is not applied; \
                 see the agent's log",
            ));
        }
        let uid = uid.to_owned();
        let fault = fault.clone();
        self.blocking(move |node| node.plan(&uid, &target, &fault, &neighbours))
            .await
    }

    async fn prepare(&self, plan: Arc<Plan>, supervision: Arc<Supervision<Plan>>) -> Result<Plan> {
        self.blocking(move |node| plan.prepare(node, &supervision))
            .await
    }

    async fn apply_supervised(
        &self,
        plan: Arc<Plan>,
        deadline: Duration,
        supervision: Arc<Supervision<Plan>>,
        neighbours: Vec<Neighbour>,
    ) -> Result<Plan> {
        self.blocking(move |node| plan.apply_supervised(node, deadline, &supervision, &neighbours))
            .await
    }

    async fn apply(
        &self,
        plan: Arc<Plan>,
        deadline: Duration,
        hurry: Arc<AtomicBool>,
        neighbours: Vec<Neighbour>,
    ) -> Result<Plan> {
        self.blocking(move |node| plan.apply(node, deadline, &hurry, &neighbours))
            .await
    }

    async fn observe(&self, plan: Arc<Plan>, last: Option<Evidence>) -> Result<Observation> {
        let turn = self.readings.lock(&plan.uid).await;
        let read = move |node: &Node| {
            let _turn = turn;
            plan.observe(node, last.as_ref())
        };
        self.blocking(read).await
    }

    async fn listen(&self, plan: Arc<Plan>) -> Option<oneshot::Receiver<()>> {
        // Without one, the fault is read as often as any other.
        let place = self.tripwires.reserve()?;
        let tripwire = self.blocking(move |_| plan.tripwire()).await.ok()??;
        self.tripwires.add(tripwire, place)
    }

    async fn lift(&self, plan: Arc<Plan>, neighbours: Vec<Neighbour>) -> Result<()> {
        self.blocking(move |node| plan.lift(node, &neighbours))
            .await
    }

    async fn undo(
        &self,
        plan: Arc<Plan>,
        neighbours: Vec<Neighbour>,
        mut last: Option<Evidence>,
    ) -> Result<Undo> {
        if plan.needs_last_reading()
            && let Ok(Ok(Observation {
                health: Health::Working,
                evidence,
            })) = timeout(
                LAST_READING_TIMEOUT,
                self.observe(plan.clone(), last.clone()),
            )
            .await
        {
            last = evidence.or(last);
        }
        self.blocking(move |node| {
            plan.undo(node, &neighbours, last.as_ref())
                .map(|undo| Undo {
                    evidence: undo.evidence.or(last),
                    ..undo
                })
        })
        .await
    }
}
