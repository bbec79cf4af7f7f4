//! The faults that agents have on, and that no run accounts for.

use std::collections::BTreeMap;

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
        /// The first of the faults that were injected by hand, and their number.
        pub by_hand: Vec<ByHand>,
        pub by_hand_count: usize,
        /// The zone of each node that has a fault on, and is in one.
        pub zones: BTreeMap<String, String>,
        /// How many agents did not answer, and so may have more.
        pub silent: usize,
    }

    pub struct ByHand {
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
