//! What the engine needs from outside. The model test puts a simulation here.

use std::future::Future;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, SystemTime};

use faultd_primitives::{Conduct, Neighbour, Observation, Result, Supervision, Undo};
use faultd_proto::v1::{self, Evidence, Experiment, ResolvedTarget};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;

use crate::Refusal;

#[derive(Debug, Clone, Copy)]
pub struct Now {
    /// What deadlines run on.
    pub since_boot: Duration,
    /// What records show, and what `start_by` is compared with.
    pub wall: SystemTime,
}

pub struct Resolved<T> {
    pub target: T,
    pub identity: ResolvedTarget,
    /// Two plans for one resource are never made at once.
    pub resource: String,
}

/// The methods with a body suit a world whose faults are quick, and take one step.
pub trait World: Send + Sync + 'static {
    type Target: Send;
    type Plan: Clone + Serialize + DeserializeOwned + Send + Sync + 'static;

    fn boot_id(&self) -> &str;

    fn now(&self) -> Now;

    /// The lock that applying, observing and undoing this plan need.
    fn shared_resource(plan: &Self::Plan) -> Option<String>;

    fn conduct(_plan: &Self::Plan) -> Conduct {
        Conduct::default()
    }

    /// Keeps the plan for `target` from hitting the process `pid` or its ancestors.
    fn spare_caller(&self, _target: &mut Self::Target, _pid: u32) -> Result<()> {
        Ok(())
    }

    fn resolve(
        &self,
        target: &v1::Target,
        fault: &v1::Fault,
    ) -> impl Future<Output = Result<Resolved<Self::Target>>> + Send;

    fn plan(
        &self,
        uid: &str,
        target: Self::Target,
        fault: &v1::Fault,
        neighbours: Vec<Neighbour<Self::Plan>>,
    ) -> impl Future<Output = Result<(Self::Plan, Vec<String>)>> + Send;

    /// Runs before the apply, where [`Conduct::prepares`].
    fn prepare(
        &self,
        plan: Arc<Self::Plan>,
        _supervision: Arc<Supervision<Self::Plan>>,
    ) -> impl Future<Output = Result<Self::Plan>> + Send {
        std::future::ready(Ok(Arc::unwrap_or_clone(plan)))
    }

    /// What the engine calls to apply a plan. It may store checkpoints, and be given up.
    fn apply_supervised(
        &self,
        plan: Arc<Self::Plan>,
        deadline: Duration,
        supervision: Arc<Supervision<Self::Plan>>,
        neighbours: Vec<Neighbour<Self::Plan>>,
    ) -> impl Future<Output = Result<Self::Plan>> + Send {
        self.apply(plan, deadline, supervision.hurry.clone(), neighbours)
    }

    /// Once `hurry` is set, the fault is to end, so it need not wait to reach its level.
    fn apply(
        &self,
        plan: Arc<Self::Plan>,
        deadline: Duration,
        hurry: Arc<AtomicBool>,
        neighbours: Vec<Neighbour<Self::Plan>>,
    ) -> impl Future<Output = Result<Self::Plan>> + Send;

    fn observe(
        &self,
        plan: Arc<Self::Plan>,
        last: Option<Evidence>,
    ) -> impl Future<Output = Result<Observation>> + Send;

    /// The receiver is woken if the fault may have been disturbed from now on. `None` where only a
    /// reading can tell.
    fn listen(
        &self,
        _plan: Arc<Self::Plan>,
    ) -> impl Future<Output = Option<oneshot::Receiver<()>>> + Send {
        std::future::ready(None)
    }

    /// Takes the effect off without the lock, while its apply or a neighbour's step is stuck.
    fn lift(
        &self,
        _plan: Arc<Self::Plan>,
        _neighbours: Vec<Neighbour<Self::Plan>>,
    ) -> impl Future<Output = Result<()>> + Send {
        std::future::ready(Ok(()))
    }

    fn undo(
        &self,
        plan: Arc<Self::Plan>,
        neighbours: Vec<Neighbour<Self::Plan>>,
        last: Option<Evidence>,
    ) -> impl Future<Output = Result<Undo>> + Send;
}

/// What is stored of one UID.
#[derive(Debug, Clone)]
pub struct Row {
    pub record: Experiment,
    /// Empty for a UID that was cancelled before any request came.
    pub digest: Vec<u8>,
    /// What a later process needs to end the fault, as JSON. `None` once it has ended.
    pub custody: Option<String>,
}

#[derive(Debug, Clone)]
pub enum Change {
    /// A plan that is about to be applied. It is refused while the store is short of room.
    Begin(Row),
    Update(Row),
    /// The reason for a halt, or `None` to resume.
    Halt(Option<String>),
}

pub type Written = std::pin::Pin<Box<dyn Future<Output = Result<(), Refusal>> + Send>>;

pub trait Store: Send + Sync + 'static {
    /// Queues the change at once, so that changes land in the order of the calls, awaited or not.
    /// The future says when it is durable.
    fn write(&self, change: Change) -> Written;

    /// Sees every change that was queued before.
    fn find(&self, uid: &str) -> impl Future<Output = Result<Option<Row>, Refusal>> + Send;
}
