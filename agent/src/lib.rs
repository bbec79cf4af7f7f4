//! The faultd agent and its command line.
//!
//! A request travels one way: [`api`] → [`engine`] → [`journal`] and the node. [`daemon`] puts
//! those together as the agent, its watchdog and `recover-all`. [`cli`] is only a client.

mod api;
pub mod cli;
pub mod daemon;
pub mod engine;
pub mod journal;
mod log;
mod metrics;
mod node;
mod refusal;
mod tripwires;

pub use refusal::{Reason, Refusal};

const DEFAULT_SOCKET: &str = "/run/faultd/faultd.sock";
