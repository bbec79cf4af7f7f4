//! The interface that every fault implements: plan, apply, observe, undo.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use faultd_proto::v1::{Evidence, evidence};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::error;
use crate::faults::Action;
use crate::{Node, Result, Target, failpoint};

/// Everything that applying, observing and undoing one fault needs.
///
/// Journals store it as JSON, so a later release must read it: add fields with defaults, rename none.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Plan {
    pub uid: String,
    boot_id: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    claims: Vec<Claim>,
    pub(crate) action: Action,
}

/// The plan of another experiment that has not ended.
#[derive(Debug, Clone)]
pub struct Neighbour<P = Plan> {
    pub plan: Arc<P>,
    /// False while it is being applied or undone.
    pub active: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Health {
    /// The fault is in effect; for a one-shot fault, it has acted.
    Working,
    TargetGone(String),
    Disturbed(String),
    /// It did what it was meant to, and nothing is left to hold.
    Completed(String),
}

#[derive(Debug, Clone)]
pub struct Observation {
    pub health: Health,
    /// `None` when nothing could be read, so that the last evidence stands.
    pub evidence: Option<Evidence>,
}

#[derive(Debug, Clone, Default)]
pub struct Undo {
    /// Set when the fault is off but something is still draining: call undo again after this long.
    pub again_in: Option<Duration>,
    pub evidence: Option<Evidence>,
}

/// A setting or an object that two faults could fight over.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Claim {
    subject: String,
    exclusive: bool,
}

pub(crate) trait Fault {
    /// Runs only once the plan is durable. It may add what it learns, such as a worker's PID.
    fn apply(&mut self, context: &Context) -> Result<()>;

    fn observe(&self, context: &Context) -> Result<Observation>;

    /// Works after a partial apply, twice, and with the target gone. `Ok` means verified clean.
    fn undo(&self, context: &Context) -> Result<Undo>;

    /// Removes what outlives a reboot.
    fn undo_after_reboot(&self, _context: &Context) -> Result<()> {
        Ok(())
    }

    /// Whether only a reading before the undo can give the final evidence.
    fn needs_last_reading(&self) -> bool {
        true
    }

    /// The resource whose kernel state it shares with other faults, if any.
    fn shared_resource(&self) -> Option<String> {
        None
    }
}

pub(crate) struct Context<'a> {
    pub node: &'a Node,
    pub uid: &'a str,
    /// Time since boot.
    pub deadline: Duration,
    /// Set during an apply once the fault is to end.
    pub hurry: Option<&'a AtomicBool>,
    pub neighbours: &'a [Neighbour],
    pub last_evidence: Option<&'a evidence::Kind>,
}

impl Context<'_> {
    pub fn tag(&self) -> String {
        tag(self.uid)
    }

    pub fn step(&self, name: &str) -> Result<()> {
        failpoint::step(name, self.uid)
    }
}

pub(crate) const TAG_LENGTH: usize = 12;

/// What stands for a UID in the names of devices, files and processes.
pub(crate) fn tag(uid: &str) -> String {
    hex::encode(&Sha256::digest(uid)[..TAG_LENGTH / 2])
}

/// What a fault may consult and record while it plans.
pub(crate) struct Planning<'a> {
    pub node: &'a Node,
    pub uid: &'a str,
    pub target: &'a Target,
    pub neighbours: &'a [Neighbour],
    pub notes: Vec<String>,
    claims: Vec<Claim>,
}

impl<'a> Planning<'a> {
    pub fn new(
        node: &'a Node,
        uid: &'a str,
        target: &'a Target,
        neighbours: &'a [Neighbour],
    ) -> Self {
        Self { node, uid, target, neighbours, notes: Vec::new(), claims: Vec::new() }
    }

    /// Refuses unless the agent may touch the node itself.
    pub fn reach_node(&self, why: &str) -> Result<()> {
        if self.target.confined {
            return Err(error!(
                Forbidden,
                "{why}, and this request is confined to its target; choose another target"
            ));
        }
        if self.node.settings.allow_node_faults {
            return Ok(());
        }
        Err(error!(Forbidden, "{why}; that needs an agent started with --allow-node-faults"))
    }

    /// Takes `subject` for this fault alone. `what` names it for people.
    pub fn claim(&mut self, subject: String, what: &str) -> Result<()> {
        self.add_claim(Claim { subject, exclusive: true }, what)
    }

    /// Uses `subject` together with others, and keeps anyone from claiming it.
    pub fn share(&mut self, subject: String, what: &str) -> Result<()> {
        self.add_claim(Claim { subject, exclusive: false }, what)
    }

    fn add_claim(&mut self, claim: Claim, what: &str) -> Result<()> {
        let clashes =
            |held: &Claim| held.subject == claim.subject && (held.exclusive || claim.exclusive);
        if let Some(rival) =
            self.neighbours.iter().find(|neighbour| neighbour.plan.claims.iter().any(clashes))
        {
            return Err(error!(
                Conflict,
                "this and experiment {} would fight over {what}; recover that one first",
                rival.plan.uid
            ));
        }
        self.claims.push(claim);
        Ok(())
    }

    pub fn finish(self, action: Action) -> (Plan, Vec<String>) {
        (
            Plan {
                uid: self.uid.to_owned(),
                boot_id: self.node.boot_id.clone(),
                claims: self.claims,
                action,
            },
            self.notes,
        )
    }
}

impl Observation {
    pub(crate) fn new(health: Health, summary: String, kind: evidence::Kind) -> Self {
        Self { health, evidence: Some(Evidence { summary, kind: Some(kind) }) }
    }
}

impl From<Health> for Observation {
    fn from(health: Health) -> Self {
        Self { health, evidence: None }
    }
}

impl Plan {
    fn context<'a>(
        &'a self,
        node: &'a Node,
        neighbours: &'a [Neighbour],
        last: Option<&'a Evidence>,
    ) -> Context<'a> {
        let last_evidence = last.and_then(|evidence| evidence.kind.as_ref());
        Context {
            node,
            uid: &self.uid,
            deadline: Duration::ZERO,
            hurry: None,
            neighbours,
            last_evidence,
        }
    }

    /// If set, apply, observe and undo must run under a lock on this name.
    pub fn shared_resource(&self) -> Option<String> {
        self.action.fault().shared_resource()
    }

    pub fn needs_last_reading(&self) -> bool {
        self.action.fault().needs_last_reading()
    }

    /// Returns the plan with what applying it has added. Blocks.
    pub fn apply(
        &self,
        node: &Node,
        deadline: Duration,
        hurry: &AtomicBool,
        neighbours: &[Neighbour],
    ) -> Result<Self> {
        let context =
            Context { deadline, hurry: Some(hurry), ..self.context(node, neighbours, None) };
        let mut applied = self.clone();
        context.step("before-apply").map_err(crate::Error::before_acting)?;
        applied.action.fault_mut().apply(&context)?;
        context.step("after-apply")?;
        Ok(applied)
    }

    /// Blocks.
    pub fn observe(&self, node: &Node, last: Option<&Evidence>) -> Result<Observation> {
        if self.boot_id != node.boot_id {
            return Ok(Health::TargetGone("the node rebooted".into()).into());
        }
        self.action.fault().observe(&self.context(node, &[], last))
    }

    /// Blocks.
    pub fn undo(
        &self,
        node: &Node,
        neighbours: &[Neighbour],
        last: Option<&Evidence>,
    ) -> Result<Undo> {
        let context = self.context(node, neighbours, last);
        context.step("before-undo")?;
        // After a reboot, PIDs, start times and inodes belong to others.
        let undo = if self.boot_id == node.boot_id {
            self.action.fault().undo(&context)?
        } else {
            self.action.fault().undo_after_reboot(&context).map(|()| Undo::default())?
        };
        if undo.again_in.is_none() {
            context.step("after-undo")?;
        }
        Ok(undo)
    }
}
