//! Shifts the wall clock of a container, or steps the node's.

mod container;
mod halt;
mod node;
mod patched;
mod prologue;
mod restore;
mod shifter;
mod stub;
mod vdso;
mod waiters;

use faultd_proto::time;
use faultd_proto::v1::{ClockEvidence, ClockFault, evidence};
use rustix::time::ClockId;
use serde::{Deserialize, Serialize};

use self::container::ContainerClock;
use self::node::NodeClock;
pub use self::restore::Restoration;
use self::shifter::Shifting;
use crate::error::error;
use crate::fault::{Applying, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing, worker};
use crate::linux::wall_clock::{NANOS_IN_SECOND, nanos};
use crate::{Health, Observation, Result, Target, Undo, clock};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Clock {
    Container(Box<ContainerClock>),
    Node(NodeClock),
}

fn proto_offset(nanos: i64) -> prost_types::Duration {
    prost_types::Duration {
        seconds: nanos / NANOS_IN_SECOND,
        nanos: (nanos % NANOS_IN_SECOND).try_into().unwrap_or_default(),
    }
}

fn observation(evidence: ClockEvidence) -> Observation {
    let mut summary = match evidence.offset {
        Some(offset) => format!("shifted by {}", time::show_signed(offset)),
        None => "not shifted".into(),
    };
    if evidence.worker_pid != 0 {
        let all = evidence.shifted_processes + evidence.unshifted_processes;
        summary += &format!(
            " in {} of {all} processes; at least {} readings",
            evidence.shifted_processes, evidence.faulted
        );
    }
    if !evidence.waiters.is_empty() {
        let count = evidence.waiters.len();
        summary += &format!("; {count} threads wait for a time that may come late");
    }
    Observation::new(Health::Working, summary, evidence::Kind::Clock(evidence))
}

/// The offset in nanoseconds, if the policy and the calendar allow it.
fn permitted_offset(fault: &ClockFault, planning: &Planning) -> Result<i64> {
    let asked = fault.offset.unwrap_or_default();
    let offset = asked.seconds * NANOS_IN_SECOND + i64::from(asked.nanos);
    let limit = planning.node.max_clock_offset;
    if offset > nanos(limit) {
        return Err(error!(
            Forbidden,
            "a thread that waits until a time can outlast this fault by its offset, so the limit \
             forward is {}; ask for less, or have --max-clock-offset raised",
            time::show(limit)
        ));
    }
    let earliest = clock::since_boot();
    if nanos(clock::read(ClockId::Realtime)) + offset <= nanos(earliest) {
        return Err(error!(
            Invalid,
            "that is before 1970; give a smaller offset"
        ));
    }
    Ok(offset)
}

impl Fault for Clock {
    type Spec = ClockFault;
    type Job = Shifting;
    const NAME: &str = "clock";
    const REACH: Reach = Reach::Kernel;
    const PREPARES: bool = true;

    fn check_node() -> Result<()> {
        node::check_node().or_else(|_| container::check_node().and(Ok(())))
    }

    fn limits() -> Result<Vec<String>> {
        let containers = container::check_node().err();
        let containers = containers.map(|reason| format!("only the node's clock: {reason}"));
        let node = node::check_node().err();
        let node = node.map(|reason| format!("only a container's clock: {reason}"));
        Ok(containers.into_iter().chain(node).collect())
    }

    fn lock(target: &Target) -> Result<String> {
        target.cgroup_lock()
    }

    fn plan(fault: &ClockFault, planning: &mut Planning) -> Result<Self> {
        let offset = permitted_offset(fault, planning)?;
        Ok(if planning.target.is_whole_node() {
            Self::Node(NodeClock::plan(offset, planning)?)
        } else {
            Self::Container(ContainerClock::plan(offset, planning)?.into())
        })
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    fn prepare(&mut self, context: &Applying<Self>) -> Result<()> {
        match self {
            Self::Container(container) => container.prepare(context),
            Self::Node(_) => Ok(()),
        }
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        match self {
            Self::Container(container) => container.worker.go(context),
            Self::Node(node) => node.apply(context),
        }
    }

    fn observe(&self, context: &Observing) -> Result<Observation> {
        match self {
            Self::Container(container) => container.observe(),
            Self::Node(node) => node.observe(context),
        }
    }

    fn lift(&self, context: &Undoing) -> Result<()> {
        match self {
            Self::Container(container) => container.lift(context),
            Self::Node(node) => node.lift(context),
        }
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        match self {
            Self::Container(container) => container.undo(context),
            Self::Node(node) => node.undo(context).and(Ok(Undo::default())),
        }
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<Undo> {
        // The node has taken its time from the hardware clock, which faultd never sets.
        Ok(Undo::default())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        worker::scan(scan);
        node::scan(scan)?;
        container::scan(scan)
    }
}
