//! The faults, and the Linux and container runtime access beneath them.
//!
//! [`Node`] resolves a target and makes a [`Plan`]. A plan is all that is needed to apply,
//! observe and undo its fault, in this process or in a later one.

mod check;
pub mod clock;
mod error;
pub mod failpoint;
mod fault;
mod faults;
mod intercept;
mod inventory;
#[cfg(not(feature = "jvm-testing"))]
mod jvm;
#[cfg(feature = "jvm-testing")]
pub mod jvm;
mod leftovers;
pub mod linux;
mod matching;
mod node;
mod outage;
mod plan;
mod runtime;
mod storage;
mod target;
mod trace;

pub use error::{Error, ErrorKind, Result};
pub use fault::{Checkpoint, Conduct, Health, Observation, Supervision, Tripwire, Undo};
pub use node::{Node, NodeSettings};
pub use plan::{Neighbour, Plan};
pub use target::Target;

/// Workers: the agent's own binary, run again to hold a fault.
pub mod worker {
    pub use crate::fault::worker::ROLE;
    pub use crate::faults::run_worker as main;
}

/// Errands: the agent's own binary, run again for one short task.
pub mod errand {
    pub use crate::fault::errand::ROLE;
    pub use crate::faults::run_errand as main;
}

/// For the fuzzer: each takes any bytes, and panics only on a bug.
#[cfg(feature = "fuzzing")]
pub mod fuzzing {
    pub use crate::faults::{fuzz_dns as dns, fuzz_nginx as nginx};

    /// Reads one message as each kind that the kernel sends.
    pub fn netlink(message: &[u8]) {
        crate::linux::netlink::fuzz(message);
        crate::linux::links::fuzz(message);
        crate::linux::netfilter::fuzz(message);
        crate::faults::fuzz_network(message);
    }
}

/// The settings of a property test that makes the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(4),
        failure_persistence: None,
        ..Default::default()
    }
}
