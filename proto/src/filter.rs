//! Which records an `ExperimentFilter` picks.

use crate::v1::{Experiment, ExperimentFilter};

impl ExperimentFilter {
    pub fn matches(&self, record: &Experiment) -> bool {
        let on_pod = |pod: &crate::v1::ResolvedTarget| {
            self.pod == pod.pod_uid || self.pod.split_once('/') == Some((&pod.namespace, &pod.pod))
        };
        (self.uids.is_empty() || self.uids.contains(&record.uid))
            && (self.states.is_empty() || self.states.contains(&record.state))
            && (self.faults.is_empty()
                || self.faults.iter().any(|name| name == record.fault_name()))
            && (self.pod.is_empty() || record.resolved_target.as_ref().is_some_and(on_pod))
            && self.labels.iter().all(|(key, value)| record.labels.get(key) == Some(value))
    }
}

impl Experiment {
    /// The kind of its fault, such as `disk-fill`; empty for a cancelled or pruned record.
    pub fn fault_name(&self) -> &'static str {
        self.fault.as_ref().map_or("", |fault| fault.name())
    }
}
