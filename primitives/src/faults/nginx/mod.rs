//! Faults on one nginx master and its workers. None writes a file of nginx's, or runs its program.

mod config;
mod directives;
mod flatten;
mod generation;
mod kill;
mod location;
mod master;
mod parser;
mod reason;
mod reload;
mod response;
mod saved;
mod select;
mod supervisor;
mod swap;
mod syntax;

pub use self::kill::Kill;
pub use self::swap::Swap;

/// Under which these faults are planned. They claim paths too.
const LOCK: &str = crate::storage::PATHS_LOCK;
