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
mod inventory;
mod leftovers;
pub mod linux;
mod matching;
mod node;
mod plan;
mod runtime;
mod storage;
mod target;

pub use error::{Error, ErrorKind, Result};
pub use fault::{Checkpoint, Conduct, Health, Observation, Supervision, Undo};
pub use node::{Node, NodeSettings};
pub use plan::{Neighbour, Plan};
pub use target::Target;

/// Workers: the agent's own binary, run again to hold a fault.
pub mod worker {
    pub use crate::fault::worker::ROLE;
    pub use crate::faults::run_worker as main;
}
