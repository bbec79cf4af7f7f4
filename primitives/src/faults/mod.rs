//! The faults. To add one: a message in the proto, a module here, and a line in each table below.

mod cpu;
pub mod disk;
mod kill;
mod memory;
pub mod network;
mod pause;
mod pid_exhaust;
mod port_hold;
mod signal;
mod throttle;

use faultd_proto::v1::fault::Kind;
use serde::{Deserialize, Serialize};

use crate::error::error;
use crate::linux::cgroup::Cgroup;
use crate::linux::process::Process;
use crate::plan::{Context, Fault, Planning};
use crate::worker::Work;
use crate::{Health, Result, Target};

macro_rules! actions {
    ($($kind:ident => $plan:ty,)*) => {
        /// The particular part of a plan. The variants' names are stored in journals.
        #[derive(Debug, Clone, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Action {
            $($kind($plan),)*
        }

        impl Action {
            pub fn plan(kind: &Kind, planning: &mut Planning) -> Result<Self> {
                match kind {
                    $(Kind::$kind(fault) => <$plan>::plan(fault, planning).map(Self::$kind),)*
                }
            }

            pub fn fault(&self) -> &dyn Fault {
                match self {
                    $(Self::$kind(plan) => plan,)*
                }
            }

            pub fn fault_mut(&mut self) -> &mut dyn Fault {
                match self {
                    $(Self::$kind(plan) => plan,)*
                }
            }
        }
    };
}

actions! {
    Network => network::Network,
    Cpu => cpu::Cpu,
    Memory => memory::Memory,
    DiskFill => disk::Fill,
    ContainerKill => kill::ContainerKill,
    PodKill => kill::PodKill,
    PortHold => port_hold::PortHold,
    DiskBurn => disk::Burn,
    Throttle => throttle::Throttle,
    Pause => pause::Pause,
    PidExhaust => pid_exhaust::PidExhaust,
    ProcessKill => signal::ProcessKill,
    ProcessStop => signal::ProcessStop,
}

/// What a worker is asked to do. It only ever passes between two runs of one binary.
#[derive(Serialize, Deserialize)]
pub enum Job {
    Cpu(cpu::Cpu),
    Memory(memory::Memory),
    DiskFill(disk::Fill),
    DiskBurn(disk::Burn),
    PidExhaust(Option<u64>),
    PortHold(port_hold::PortHold),
}

impl Job {
    /// Does what needs privileges, and returns the rest.
    pub fn prepare(self) -> Result<Work> {
        match self {
            Self::Cpu(plan) => plan.prepare(),
            Self::Memory(plan) => plan.prepare(),
            Self::DiskFill(plan) => plan.prepare(),
            Self::DiskBurn(plan) => plan.prepare(),
            Self::PidExhaust(most) => {
                Ok(Box::new(move |reporter| pid_exhaust::work(most, reporter)))
            }
            Self::PortHold(plan) => plan.prepare(),
        }
    }
}

pub fn goes_through_runtime(kind: &Kind) -> bool {
    matches!(kind, Kind::ContainerKill(_) | Kind::PodKill(_))
}

/// What two plans must not be made for at once, lest each miss the other.
pub fn resource(kind: &Kind, target: &Target) -> Result<String> {
    Ok(match kind {
        _ if target.sandboxed_runtime.is_some() => {
            format!("sandbox {}", target.identity.sandbox_id)
        }
        Kind::Network(_) | Kind::PortHold(_) => network::resource(&target.network()?),
        Kind::ContainerKill(_) | Kind::PodKill(_) => {
            format!("sandbox {}", target.identity.sandbox_id)
        }
        // The node and a container can both choose one process.
        Kind::ProcessStop(_) => "stopped processes".into(),
        _ => format!("cgroup {}", target.cgroup()?.main_folder()?.display()),
    })
}

/// Whether the kernel has what this kind of fault needs.
pub fn check_support(kind: &Kind) -> Result<()> {
    let controller = match kind {
        Kind::Network(_) => return network::check_support(),
        Kind::Cpu(_) | Kind::Throttle(_) => "cpu",
        Kind::Memory(_) => "memory",
        Kind::PidExhaust(_) => "pids",
        Kind::Pause(_) => "freezer",
        _ => return Ok(()),
    };
    Cgroup::root()?.require(controller)
}

pub fn process_gone(process: Process) -> Health {
    Health::TargetGone(format!("the target's process (PID {}) has exited", process.pid))
}

/// The target's cgroup, for a fault that would harm the node if something vital were in it.
fn expendable_cgroup(planning: &Planning, fault: &str) -> Result<Cgroup> {
    let cgroup = planning.target.cgroup()?;
    if cgroup.is_root() {
        return Err(error!(
            Forbidden,
            "{fault} on the node's root cgroup would take the node down; name a container"
        ));
    }
    match cgroup.vital_member()? {
        Some(vital) => Err(error!(
            Forbidden,
            "{} (PID {}) is in the target's cgroup, and no fault may harm it; choose another target",
            vital.name,
            vital.process.pid
        )),
        None => Ok(cgroup),
    }
}

/// Marks `cgroup` with the plan, so that a scan can find the fault and undo it without the journal.
fn mark(cgroup: &Cgroup, action: Action, context: &Context) -> Result<()> {
    use crate::error::Doing;
    let value = serde_json::to_vec(&(context.uid, action)).doing("encode the plan")?;
    if !cgroup.exists()? {
        return Err(error!(NotFound, "the target's cgroup is gone").before_acting());
    }
    cgroup.mark(&context.tag(), &value).map_err(crate::Error::before_acting)?;
    context.step("marked")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The kernel keeps marks across an upgrade of the agent.
    #[test]
    fn every_released_mark_is_read_and_written_back_whole() {
        for line in include_str!("../../tests/golden/marks-0.1.0.jsonl").lines() {
            let mark: (String, Action) = serde_json::from_str(line).unwrap();
            assert_eq!(serde_json::to_string(&mark).unwrap(), line);
        }
    }
}
