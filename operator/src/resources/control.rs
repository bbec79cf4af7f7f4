//! The cluster's stop button: one object, named `cluster`.

use serde::Deserialize;

use super::status;

pub const NAME: &str = "cluster";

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

status! {
    pub struct Status {
        pub observed_generation: i64,
        /// Runs that a halt has not finished yet.
        pub stopping: Vec<String>,
        pub agents: usize,
        /// Nodes whose agent has not confirmed the latest halt or resume, or is halted and still
        /// has a fault.
        pub unconfirmed: Vec<String>,
        /// The value of `verify` that `nodes` answers.
        pub verified: String,
        pub nodes: Vec<Verdict>,
    }

    pub struct Verdict {
        pub node: String,
        /// clean, dirty or unknown.
        pub state: String,
        pub detail: String,
    }
}
