//! What a fault is, and what every fault may use. Nothing here names one.

mod claims;
mod context;
pub(crate) mod errand;
pub(crate) mod mark;
mod planning;
mod probe;
mod scan;
mod supervision;
pub(crate) mod worker;

use std::time::Duration;

use faultd_proto::v1::{Evidence, NoteCode, evidence};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

pub(crate) use self::claims::Claims;
pub(crate) use self::context::{Applying, Context, Observing, Other, Undoing};
pub(crate) use self::planning::Planning;
pub(crate) use self::probe::Probe;
pub(crate) use self::scan::Scan;
pub use self::supervision::{Checkpoint, Supervision};
use crate::linux::process::Process;
use crate::{Result, Target};

/// One kind of fault. A value of it is a plan: all that applying, observing and undoing need.
///
/// Journals store that value as JSON, so a later release must read it: add fields with defaults,
/// and rename none. An item that could break a promise by being forgotten has no default.
pub(crate) trait Fault: Clone + Serialize + DeserializeOwned + 'static {
    /// Its message in the API.
    type Spec;

    /// What its worker does, or [`worker::NoWorker`].
    type Job: worker::Job;

    /// As in `faultctl inject NAME`. Journals and cgroup marks store it.
    const NAME: &str;

    const REACH: Reach;

    /// Whether it has a [`Self::prepare`] step, which costs one more write to the journal.
    const PREPARES: bool = false;

    /// Fails unless the kernel and the agent's privileges allow this kind of fault.
    fn check_node() -> Result<()>;

    /// What it cannot do on this node, though it runs there.
    fn limits() -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Plans under one name are made one at a time, so that each sees the one before.
    fn lock(target: &Target) -> Result<String>;

    /// Reads only, and refuses what cannot work.
    fn plan(spec: &Self::Spec, planning: &mut Planning) -> Result<Self>;

    fn sharing(&self) -> Sharing;

    /// Slow work that the target does not feel. The fault's duration starts after it.
    fn prepare(&mut self, _context: &Applying<Self>) -> Result<()> {
        Ok(())
    }

    /// Runs only once the plan is durable. What it adds to the plan is stored when it returns;
    /// what an undo would need after a crash halfway goes through [`Applying::checkpoint`].
    fn apply(&mut self, context: &Applying<Self>) -> Result<()>;

    /// After this long the engine gives a preparation or an apply up, and undoes it.
    fn apply_timeout(&self) -> Duration {
        APPLY_TIMEOUT
    }

    fn observe(&self, context: &Observing) -> Result<Observation>;

    /// With one, the engine reads the fault less often on a node that has many.
    fn tripwire(&self) -> Result<Option<Box<dyn Tripwire>>> {
        Ok(None)
    }

    /// Whether only a reading before the undo can give the final evidence.
    fn needs_last_reading(&self) -> bool {
        true
    }

    /// Takes the effect off at once, while another process or thread may be at work on it.
    ///
    /// It is for when the undo is held up, and is always followed by one. It may be the undo
    /// itself, unless that needs a lock ([`Sharing::State`]) or removes a mark that a later undo
    /// goes by: a stuck apply may still act after the lift.
    fn lift(&self, context: &Undoing) -> Result<()>;

    /// Works after a partial apply, twice, and with the target gone. `Ok` means verified clean,
    /// so what is not where it was left must be looked for.
    fn undo(&self, context: &Undoing) -> Result<Undo>;

    /// Removes what outlives a reboot. The plan's PIDs and kernel objects are others' by now.
    fn undo_after_reboot(&self, context: &Undoing) -> Result<Undo>;

    /// Reports every trace of this kind of fault on the node, with no plan to go by.
    fn scan(scan: &mut Scan) -> Result<()>;
}

/// Tells, for far less than a reading costs, whether a fault may have been disturbed.
///
/// It can trip for nothing. It must not stay quiet through a change of health, or through the
/// fault's first effect.
pub trait Tripwire: Send {
    /// Whether anything has happened since it was set. May block.
    fn is_tripped(&mut self) -> bool;
}

/// Far above any apply that works: the largest network fault takes half a minute under emulation.
pub(crate) const APPLY_TIMEOUT: Duration = Duration::from_secs(120);

/// What a fault acts through.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// The node's kernel, which a Kata or gVisor pod does not use.
    Kernel,
    /// CRI, or containerd's own API.
    AnyRuntime,
    Cri,
    /// It touches nothing, so any target will do.
    Nothing,
}

/// What a fault has in common with others on its target.
pub(crate) enum Sharing {
    Nothing,
    /// It takes memory, disk, PIDs or a place in a chain of proxies. The next plan under its lock
    /// waits until it has, because that plan judges by what is left.
    Room,
    /// Kernel state of this name. Apply, observe and undo run under a lock on it.
    State(String),
}

impl Sharing {
    pub fn state(self) -> Option<String> {
        match self {
            Self::State(name) => Some(name),
            Self::Nothing | Self::Room => None,
        }
    }
}

/// How the engine is to run a new plan.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Conduct {
    pub prepares: bool,
    /// Whether the next plan for its resource must wait until this one is applied.
    pub keeps_lock: bool,
    pub apply_timeout: Duration,
    pub note_codes: Vec<NoteCode>,
}

impl Default for Conduct {
    fn default() -> Self {
        Self {
            prepares: false,
            keeps_lock: true,
            apply_timeout: APPLY_TIMEOUT,
            note_codes: Vec::new(),
        }
    }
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

impl Observation {
    pub(crate) fn new(health: Health, summary: String, kind: evidence::Kind) -> Self {
        Self {
            health,
            evidence: Some(Evidence {
                summary,
                kind: Some(kind),
            }),
        }
    }
}

impl From<Health> for Observation {
    fn from(health: Health) -> Self {
        Self {
            health,
            evidence: None,
        }
    }
}

/// How many examples of what did not match a fault's evidence holds.
pub(crate) const EXAMPLES: usize = 5;

pub(crate) const TAG_LENGTH: usize = 12;

/// What stands for a UID in the names of devices, files and processes.
pub(crate) fn tag(uid: &str) -> String {
    hex::encode(&Sha256::digest(uid)[..TAG_LENGTH / 2])
}

pub(crate) fn process_gone(process: Process) -> Health {
    Health::TargetGone(format!(
        "the target's process (PID {}) has exited",
        process.pid
    ))
}

pub(crate) fn network_gone() -> Health {
    Health::TargetGone("the target's network namespace is gone".into())
}
