//! The faults, and the Linux and container runtime access beneath them.
//!
//! [`Node`] resolves a target and makes a [`Plan`]. A plan is all that is needed to apply,
//! observe and undo its fault, in this process or in a later one.

pub mod clock;
mod error;
pub mod failpoint;
mod faults;
mod leftovers;
pub mod linux;
mod node;
mod plan;
mod runtime;
mod target;
pub mod worker;

pub use error::{Error, ErrorKind, Result};
pub use node::{Node, NodeSettings};
pub use plan::{Health, Neighbour, Observation, Plan, Undo};
pub use target::Target;
