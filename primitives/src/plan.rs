//! A plan of any kind of fault: how one is made, and the way from it to its fault's own steps.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use faultd_proto::catalogue;
use faultd_proto::v1::{self, Evidence, NoteCode};
use serde::{Deserialize, Serialize};

use crate::error::error;
use crate::fault::{
    Applying, Claims, Context, Fault, Observing, Other, Planning, Reach, Sharing, Undoing,
};
use crate::faults::{self, Action, with_fault};
use crate::linux::privileges;
use crate::runtime::Containerd;
use crate::target::{self, Scope};
use crate::{
    Conduct, Error, Health, Node, Observation, Result, Supervision, Target, Tripwire, Undo,
};

/// Everything that applying, observing and undoing one fault needs.
///
/// Journals store it as JSON, so a later release must read it: add fields with defaults, rename
/// none.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Plan {
    pub uid: String,
    boot_id: String,
    #[serde(flatten)]
    claims: Claims,
    action: Action,
    #[serde(skip)]
    note_codes: Vec<NoteCode>,
}

/// The plan of another experiment that has not ended.
#[derive(Debug, Clone)]
pub struct Neighbour<P = Plan> {
    pub plan: Arc<P>,
    /// False while it is being applied or undone.
    pub active: bool,
}

fn others(neighbours: &[Neighbour]) -> Vec<Other<'_>> {
    let others = neighbours.iter().map(|Neighbour { plan, active }| Other {
        uid: &plan.uid,
        active: *active,
        claims: &plan.claims,
        fault: with_fault!(&plan.action, |fault| fault as &dyn Any),
    });
    others.collect()
}

pub(crate) fn kind_of(fault: &v1::Fault) -> Result<&v1::fault::Kind> {
    let empty = || {
        error!(
            Invalid,
            "the fault is empty; give one of {}",
            catalogue::names()
        )
    };
    fault.kind.as_ref().ok_or_else(empty)
}

impl Node {
    pub async fn resolve(&self, target: &v1::Target, fault: &v1::Fault) -> Result<Target> {
        privileges::check()?;
        let scope = match (fault.is_pod_wide(), faults::traits(kind_of(fault)?).reach) {
            (false, _) => Scope::Container,
            (true, Reach::Kernel | Reach::Nothing) => Scope::Network,
            (true, Reach::AnyRuntime | Reach::Cri) => Scope::Pod,
        };
        let resolved = target::resolve(&self.cri, &self.index, target, scope).await?;
        Ok(Target {
            confined: target.confined,
            ..resolved
        })
    }

    /// The name of the lock to hold from [`Self::plan`] until the plan is among the neighbours.
    pub fn resource(&self, target: &Target, fault: &v1::Fault) -> Result<String> {
        // Such a target may have no cgroup or namespace on the node to name the lock by.
        if target.sandboxed_runtime.is_some() {
            return Ok(target.sandbox_lock());
        }
        (faults::traits(kind_of(fault)?).lock)(target)
    }

    /// Reads only. Returns the plan, and notes for the caller. Blocks.
    pub fn plan(
        &self,
        uid: &str,
        target: &Target,
        fault: &v1::Fault,
        neighbours: &[Neighbour],
    ) -> Result<(Plan, Vec<String>)> {
        let kind = kind_of(fault)?;
        let traits = faults::traits(kind);
        let mut planning = Planning {
            node: self,
            uid,
            target,
            others: &others(neighbours),
            notes: Vec::new(),
            claims: Claims::default(),
        };
        if target.identity.node && traits.reach != Reach::Nothing {
            planning.reach_node(if target.named_by_pid {
                "the process is outside every container"
            } else {
                "the target is the node"
            })?;
        }
        if target
            .containerd
            .as_ref()
            .is_some_and(Containerd::runs_the_node)
        {
            planning.reach_node("the container is a service of the node")?;
        }
        if let (Some(runtime), Reach::Kernel) = (&target.sandboxed_runtime, traits.reach) {
            return Err(error!(
                Refused,
                "the target runs under {runtime}, a sandbox with a kernel of its own that {} \
                 would not reach; use container-kill or pod-kill",
                fault.name()
            ));
        }
        (traits.check_node)()?;
        let action = faults::plan(kind, &mut planning)?;
        crate::failpoint::step("planned", uid)?;
        let (mut note_codes, notes): (Vec<_>, _) = planning.notes.into_iter().unzip();
        note_codes.sort_unstable();
        note_codes.dedup();
        let plan = Plan {
            uid: uid.to_owned(),
            boot_id: self.boot_id.clone(),
            claims: planning.claims,
            action,
            note_codes,
        };
        Ok((plan, notes))
    }
}

#[derive(Clone, Copy)]
enum Stage {
    Prepare,
    Apply,
}

/// All that a stage is given, whatever the kind of fault.
struct Staging<'a> {
    context: Context<'a>,
    deadline: Duration,
    neighbours: &'a [Neighbour],
    hurry: &'a AtomicBool,
    store: &'a dyn Fn(Plan) -> Result<()>,
}

impl Plan {
    fn context<'a>(&'a self, node: &'a Node) -> Context<'a> {
        Context {
            node,
            uid: &self.uid,
            abandoned: None,
        }
    }

    fn with_action(&self, action: Action) -> Self {
        Self {
            action,
            ..self.clone()
        }
    }

    /// If set, apply, observe and undo must run under a lock on this name.
    pub fn shared_resource(&self) -> Option<String> {
        with_fault!(&self.action, |fault| fault.sharing().state())
    }

    pub fn needs_last_reading(&self) -> bool {
        with_fault!(&self.action, |fault| fault.needs_last_reading())
    }

    pub fn conduct(&self) -> Conduct {
        with_fault!(&self.action, |fault| self.conduct_of(fault))
    }

    fn conduct_of<F: Fault>(&self, fault: &F) -> Conduct {
        Conduct {
            prepares: F::PREPARES,
            keeps_lock: !matches!(fault.sharing(), Sharing::Nothing),
            apply_timeout: fault.apply_timeout(),
            note_codes: self.note_codes.clone(),
        }
    }

    /// Prepares and applies it with no journal. Returns the plan with what that has added. Blocks.
    pub fn apply(
        &self,
        node: &Node,
        deadline: Duration,
        hurry: &AtomicBool,
        neighbours: &[Neighbour],
    ) -> Result<Self> {
        let context = self.context(node);
        let staging = Staging {
            context,
            deadline,
            neighbours,
            hurry,
            store: &|_| Ok(()),
        };
        self.run(Stage::Prepare, &staging)?
            .run(Stage::Apply, &staging)
    }

    /// The first of two steps, where [`Conduct::prepares`]. Blocks.
    pub fn prepare(&self, node: &Node, supervision: &Supervision<Self>) -> Result<Self> {
        self.run_supervised(Stage::Prepare, node, Duration::ZERO, supervision, &[])
    }

    /// Applies a plan that is prepared, or needs no preparation. Blocks.
    pub fn apply_supervised(
        &self,
        node: &Node,
        deadline: Duration,
        supervision: &Supervision<Self>,
        neighbours: &[Neighbour],
    ) -> Result<Self> {
        self.run_supervised(Stage::Apply, node, deadline, supervision, neighbours)
    }

    fn run_supervised(
        &self,
        stage: Stage,
        node: &Node,
        deadline: Duration,
        supervision: &Supervision<Self>,
        neighbours: &[Neighbour],
    ) -> Result<Self> {
        let staging = Staging {
            context: Context {
                abandoned: Some(&supervision.abandoned),
                ..self.context(node)
            },
            deadline,
            neighbours,
            hurry: &supervision.hurry,
            store: &|plan| node.executor.block_on(supervision.checkpoint(plan)),
        };
        self.run(stage, &staging)
    }

    fn run(&self, stage: Stage, staging: &Staging) -> Result<Self> {
        with_fault!(&self.action, |fault| self.run_fault(
            fault.clone(),
            stage,
            staging
        ))
    }

    fn run_fault<F: Fault + Into<Action>>(
        &self,
        mut fault: F,
        stage: Stage,
        staging: &Staging,
    ) -> Result<Self> {
        let context = Applying {
            context: staging.context,
            deadline: staging.deadline,
            others: &others(staging.neighbours),
            hurry: staging.hurry,
            store: &|fault: &F| (staging.store)(self.with_action(fault.clone().into())),
        };
        match stage {
            Stage::Prepare => {
                fault.prepare(&context).map_err(Error::before_acting)?;
                Ok(self.with_action(fault.into()))
            }
            Stage::Apply => {
                context.step("before-apply").map_err(Error::before_acting)?;
                fault.apply(&context)?;
                context.step("after-apply")?;
                let mut applied = self.with_action(fault.into());
                applied.claims.release_reservations();
                Ok(applied)
            }
        }
    }

    /// Blocks.
    pub fn observe(&self, node: &Node, last: Option<&Evidence>) -> Result<Observation> {
        if self.boot_id != node.boot_id {
            return Ok(Health::TargetGone("the node rebooted".into()).into());
        }
        let last_evidence = last.and_then(|evidence| evidence.kind.as_ref());
        let context = Observing {
            context: self.context(node),
            last_evidence,
        };
        with_fault!(&self.action, |fault| fault.observe(&context))
    }

    /// `None` where only a reading can tell. Blocks.
    pub fn tripwire(&self) -> Result<Option<Box<dyn Tripwire>>> {
        with_fault!(&self.action, |fault| fault.tripwire())
    }

    /// Takes the effect off without any lock, for when the undo is held up. Blocks.
    pub fn lift(&self, node: &Node, neighbours: &[Neighbour]) -> Result<()> {
        if self.boot_id != node.boot_id {
            return Ok(());
        }
        let others = &others(neighbours);
        let context = Undoing {
            context: self.context(node),
            others,
            last_evidence: None,
        };
        with_fault!(&self.action, |fault| fault.lift(&context))
    }

    /// Blocks.
    pub fn undo(
        &self,
        node: &Node,
        neighbours: &[Neighbour],
        last: Option<&Evidence>,
    ) -> Result<Undo> {
        let context = Undoing {
            context: self.context(node),
            others: &others(neighbours),
            last_evidence: last.and_then(|evidence| evidence.kind.as_ref()),
        };
        context.step("before-undo")?;
        // After a reboot, PIDs, start times and inodes belong to others.
        let undo = if self.boot_id == node.boot_id {
            with_fault!(&self.action, |fault| fault.undo(&context))?
        } else {
            with_fault!(&self.action, |fault| fault.undo_after_reboot(&context))?
        };
        if undo.again_in.is_none() {
            context.step("after-undo")?;
        }
        Ok(undo)
    }
}
