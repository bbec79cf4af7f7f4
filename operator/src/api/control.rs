//! The stop buttons: the cluster's Control, and a NamespaceControl in any namespace.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{spec, status};

pub const NAME: &str = "cluster";
pub const NAMESPACE_NAME: &str = "namespace";

/// A new value of this annotation asks what every node can do.
pub const CHECK: &str = "faultd.io/check";

/// The most names in `stopping` and in `unconfirmed`.
pub const MAX_LISTED: usize = 100;

/// The cluster's stop button. `kubectl faultd` works it.
#[derive(Debug, Clone, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    /// Stop everything, and start nothing. Agents are resumed only when this is false, never
    /// because it is missing.
    pub halted: Option<bool>,
    /// Why.
    pub reason: String,
    /// A new value asks for a scan of every node.
    pub verify: String,
}

spec! {
    /// One namespace's stop button. `kubectl faultd halt --only` works it.
    pub struct NamespaceSpec {
        /// End the runs that are in this namespace or hit pods in it, and start none.
        pub halted: bool,
        /// Why.
        pub reason: String,
    }
}

status! {
    /// A halt or a resume.
    pub struct Switch {
        pub halted: bool,
        pub reason: String,
        pub by: String,
        pub time: Timestamp,
    }

    /// A NamespaceControl has only `observedGeneration`, `stopping` and `history`.
    pub struct Status {
        pub observed_generation: i64,
        /// Runs that a halt has not finished yet.
        pub stopping: Vec<String>,
        pub agents: usize,
        /// Nodes whose agent has not confirmed the latest halt or resume, or is halted and still
        /// has a fault.
        pub unconfirmed: Vec<String>,
        /// During a halt: every node whose agent is halted and has no fault. `unconfirmed` names
        /// only the first of the others.
        pub confirmed: Vec<String>,
        /// The value of `verify` that `nodes` answers.
        pub verified: String,
        pub verified_time: Option<Timestamp>,
        pub nodes: Vec<Verdict>,
        /// The value of [`CHECK`] that `capabilities` answers.
        pub checked: String,
        pub checked_time: Option<Timestamp>,
        pub capabilities: Vec<NodeGroup>,
        /// The latest is last.
        pub history: Vec<Switch>,
    }

    pub struct Verdict {
        pub node: String,
        /// clean, dirty or unknown.
        pub state: String,
        pub detail: String,
    }
}

status! {
    /// Nodes that gave the same answer, so that thousands fit in one status.
    pub struct NodeGroup {
        pub nodes: Vec<String>,
        pub answer: Answer,
    }

    pub struct Answer {
        /// Why nothing else is known.
        pub error: String,
        pub version: String,
        pub kernel: String,
        pub cgroup: String,
        pub runtime: String,
        pub halted: bool,
        pub faults: Vec<Capability>,
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Capability {
    pub fault: String,
    pub available: bool,
    /// If not: why, and the remedy.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// If so: what it cannot do on this node.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub limits: Vec<String>,
}

impl Status {
    /// How many agents have confirmed a halt. An older operator does not name them.
    pub fn confirmations(&self) -> usize {
        if self.unconfirmed.len() < MAX_LISTED {
            self.agents.saturating_sub(self.unconfirmed.len())
        } else {
            self.confirmed.len()
        }
    }
}

impl std::fmt::Display for Switch {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let verb = if self.halted { "halted" } else { "resumed" };
        write!(out, "{verb} at {}", self.time)?;
        if !self.by.is_empty() {
            write!(out, " by {}", self.by)?;
        }
        if !self.reason.is_empty() {
            write!(out, ": {}", self.reason)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_that_did_not_fit_in_the_list_is_not_counted_as_confirmed() {
        let status = |unconfirmed: usize, confirmed: usize| Status {
            agents: 300,
            unconfirmed: vec![String::new(); unconfirmed],
            confirmed: vec![String::new(); confirmed],
            ..Status::default()
        };
        assert_eq!(status(MAX_LISTED, 50).confirmations(), 50);
        assert_eq!(status(2, 0).confirmations(), 298);
    }
}
