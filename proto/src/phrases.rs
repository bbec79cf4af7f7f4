//! Words of the agent's that released clients look for, so they never change.
//!
//! A new client reads [`crate::reason::Cause`] and a record's `note_codes` instead.

/// How the refusal of a process fault starts when its selector finds nothing.
pub const NO_PROCESS: &str = "no process in the target matches";

/// How the refusal of a fault in a JVM starts when its selector finds more than one.
pub const SEVERAL_JVMS: &str = "several JVMs in the target match";

/// How the note on a network fault ends when a peer is the target itself.
pub const OWN_ADDRESS: &str = "is the target's own address, so as a peer it matches nothing";

/// How the refusal of a `port-hold` goes on after the port, when that is taken.
pub const PORT_IN_USE: &str = "is in use in the target";
