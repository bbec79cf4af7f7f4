//! What an `io` fault matches, and what it does.

use faultd_proto::v1::IoOperation;
use serde::{Deserialize, Serialize};

use super::roots::Root;
use crate::linux::cgroup::Cgroup;
use crate::trace::Effect;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rule {
    pub cgroup: Cgroup,
    pub roots: Vec<Root>,
    pub names: Vec<String>,
    /// The numbers of `IoOperation`.
    pub operations: Vec<i32>,
    pub effect: Effect,
    pub percent: f64,
}

pub fn every_operation() -> Vec<i32> {
    let is_known = |number: &i32| IoOperation::try_from(*number).is_ok();
    (1..).take_while(is_known).collect()
}

impl Rule {
    pub fn operations(&self) -> impl Iterator<Item = IoOperation> {
        let numbers = self.operations.iter();
        numbers.filter_map(|number| IoOperation::try_from(*number).ok())
    }

    pub fn has(&self, operation: IoOperation) -> bool {
        self.operations.contains(&operation.into())
    }

    /// The kernel alone can neither hold a thread nor fail a sync.
    pub fn needs_tracer(&self) -> bool {
        matches!(self.effect, Effect::Delay(_)) || self.has(IoOperation::Fsync)
    }
}
