//! The faults that agents have on, for someone who sees only the runs of some namespaces.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::status;

/// On a Preview: asks for a census too. An older operator answers without one.
pub const CENSUS: &str = "faultd.io/census";

status! {
    pub struct Census {
        /// A Preview in this namespace is told of the whole cluster.
        pub home: String,
        /// Whether this one was asked for there.
        pub is_whole: bool,
        /// When the agents were asked.
        pub time: Timestamp,
        /// The asker's own Experiments that had a fault on, each as namespace/name.
        pub runs: BTreeSet<String>,
        /// The first of all the other faults, and their number.
        pub others: Vec<OtherFault>,
        pub other_count: usize,
        /// The zone of each node that has a fault on, and is in one.
        pub zones: BTreeMap<String, String>,
        /// How many agents did not answer, and so may have more.
        pub silent: usize,
        /// How many nodes have none. A fault outlasts its agent for a while.
        pub agentless: usize,
    }

    pub struct OtherFault {
        /// Otherwise a run in another namespace has it on, and neither that nor its settings are told.
        pub is_by_hand: bool,
        pub uid: String,
        pub node: String,
        /// Empty if it is on no pod.
        pub namespace: String,
        pub target: String,
        pub fault: String,
        /// In one line, without any sensitive value.
        pub settings: String,
        pub state: String,
        pub caller: String,
        pub start_time: Option<Timestamp>,
        pub deadline: Option<Timestamp>,
        pub evidence: String,
    }
}
