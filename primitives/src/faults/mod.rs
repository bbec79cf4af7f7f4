//! The registry: the only file that names every fault. A fault imports no other.

mod clock;
mod cpu;
mod disk_burn;
mod disk_fill;
mod dns;
mod file;
mod hosts;
mod http;
mod io;
mod jvm;
mod kill;
mod memory;
mod native;
mod network;
mod nginx;
mod noop;
mod pause;
mod pid_exhaust;
mod port_hold;
mod reset;
mod script;
mod signal;
mod syscall;
mod systemd_stop;
mod throttle;

use faultd_proto::v1::{self, fault::Kind};
use serde::{Deserialize, Serialize};

#[cfg(feature = "fuzzing")]
pub use self::{dns::fuzz as fuzz_dns, network::fuzz as fuzz_network, nginx::fuzz as fuzz_nginx};
use crate::error::error;
use crate::fault::errand::{self, Errand};
use crate::fault::{Fault, Planning, Reach, Scan, worker};
use crate::{Result, Target};

/// What is known of a kind of fault before there is a plan.
pub struct Traits {
    pub reach: Reach,
    pub check_node: fn() -> Result<()>,
    pub limits: fn() -> Result<Vec<String>>,
    pub lock: fn(&Target) -> Result<String>,
}

pub type ScanPart = fn(&mut Scan) -> Result<()>;

/// `$d` is a dollar sign, without which one macro cannot define another.
macro_rules! register {
    ($d:tt $($kind:ident => $fault:ty,)*) => {
        /// The particular part of a plan. The variants' names are stored in journals.
        #[derive(Debug, Clone, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Action {
            $($kind($fault),)*
        }

        $(impl From<$fault> for Action {
            fn from(fault: $fault) -> Self {
                Self::$kind(fault)
            }
        })*

        /// `with_fault!(action, |fault| …)` runs the body on whichever fault the action holds.
        macro_rules! with_fault {
            ($d action:expr, |$d fault:ident| $d body:expr) => {
                match $d action {
                    $($crate::faults::Action::$kind($d fault) => $d body,)*
                }
            };
        }
        pub(crate) use with_fault;

        pub const SCANS: &[ScanPart] = &[$(<$fault>::scan,)*];

        pub fn traits(kind: &Kind) -> Traits {
            match kind {
                $(Kind::$kind(_) => Traits {
                    reach: <$fault>::REACH,
                    check_node: <$fault>::check_node,
                    limits: <$fault>::limits,
                    lock: <$fault>::lock,
                },)*
            }
        }

        pub fn plan(kind: &Kind, planning: &mut Planning) -> Result<Action> {
            match kind {
                $(Kind::$kind(spec) => <$fault>::plan(spec, planning).map(Action::$kind),)*
            }
        }

        /// Runs a worker, whose standard input and output the agent has set up.
        pub fn run_worker() -> Result<()> {
            worker::main(|name, assignment| match name {
                $(<$fault>::NAME => worker::run::<<$fault as Fault>::Job>(assignment),)*
                _ => Err(error!(Invalid, "there is no fault {name}")),
            })
        }

        #[cfg(test)]
        const NAMES: &[(&str, &str)] = &[$((stringify!($kind), <$fault>::NAME),)*];
    };
}

register! {
    $
    // Its scan goes before that of a fill, which would sweep a deleted file back by name alone.
    File => file::Files,
    Network => network::Network,
    Cpu => cpu::Cpu,
    Memory => memory::Memory,
    DiskFill => disk_fill::Fill,
    ContainerKill => kill::ContainerKill,
    PodKill => kill::PodKill,
    PortHold => port_hold::PortHold,
    DiskBurn => disk_burn::Burn,
    Throttle => throttle::Throttle,
    Pause => pause::Pause,
    PidExhaust => pid_exhaust::PidExhaust,
    ProcessKill => signal::ProcessKill,
    ProcessStop => signal::ProcessStop,
    Reset => reset::Reset,
    Dns => dns::Dns,
    Http => http::Http,
    Io => io::Io,
    Syscall => syscall::Syscall,
    Clock => clock::Clock,
    Native => native::Native,
    JvmMethod => jvm::InJvm<v1::JvmMethodFault>,
    JvmCall => jvm::InJvm<v1::JvmCallFault>,
    JvmPressure => jvm::InJvm<v1::JvmPressureFault>,
    JvmAttach => jvm::InJvm<v1::JvmAttachFault>,
    Script => script::Script,
    Hosts => hosts::Hosts,
    SystemdStop => systemd_stop::SystemdStop,
    NginxResponse => nginx::Swap<v1::NginxResponseFault>,
    NginxConfig => nginx::Swap<v1::NginxConfigFault>,
    NginxCrash => nginx::Kill<v1::NginxCrashFault>,
    NginxRestart => nginx::Kill<v1::NginxRestartFault>,
    Noop => noop::Noop,
}

/// Runs the errand that this process's arguments name.
pub fn run_errand() -> Result<()> {
    match std::env::args().nth(2).unwrap_or_default().as_str() {
        clock::Restoration::NAME => errand::serve::<clock::Restoration>(),
        native::Search::NAME => errand::serve::<native::Search>(),
        name => Err(error!(Invalid, "there is no errand {name}")),
    }
}

#[cfg(test)]
mod tests {
    use faultd_proto::catalogue;

    use super::*;
    use crate::fault::mark;

    #[test]
    fn each_fault_has_the_name_that_the_api_gives_it() {
        for (variant, name) in NAMES {
            assert!(catalogue::named(name).is_some(), "{name}");
            assert_eq!(variant.to_lowercase(), name.replace('-', ""));
        }
    }

    /// The kernel keeps marks across an upgrade of the agent.
    #[test]
    fn every_released_mark_is_read_and_written_back_whole() {
        fn again<F: Fault>(_like: &F, line: &str) -> Vec<u8> {
            let (uid, plan) = mark::decode::<F>(line.as_bytes()).unwrap();
            mark::encode(&uid, &plan).unwrap()
        }
        for line in include_str!("../../tests/golden/marks-0.1.0.jsonl").lines() {
            let (_, action): (String, Action) = serde_json::from_str(line).unwrap();
            assert_eq!(
                with_fault!(&action, |fault| again(fault, line)),
                line.as_bytes()
            );
        }
    }
}
