//! What carries a fault out on its victims.

mod agents;
mod cloud;
mod nodes;
mod pod_delete;

use super::Kind;
use crate::api::experiment::{Experiment, POD_DELETE, Status};
use crate::api::outage::NODE_FAULTS;
use crate::controller::run::Run;

/// One way of reaching victims. It is called only once the status that names them is stored.
trait Executor {
    /// Takes each victim that has not ended a step further, and notes in the status what came of
    /// it.
    ///
    /// `experiment` is `None` once the policy no longer permits it; then faults are only ended.
    /// The operator can die at any point, so every call that this makes must be safe to repeat.
    async fn advance(run: &mut Run<Kind>, experiment: Option<&Experiment>) -> anyhow::Result<()>;

    /// Whether the run has done what was asked, though no victim is known to have had the fault.
    fn is_moot(status: &Status) -> bool;
}

/// Chosen by the stored name of the fault, which outlasts a spec that can no longer be read.
enum Choice {
    Agents,
    PodDelete,
    Cloud,
    Nodes,
}

fn choose(status: &Status) -> Choice {
    if status.fault == POD_DELETE {
        Choice::PodDelete
    } else if faultd_cloud::Action::named(&status.fault).is_some() {
        Choice::Cloud
    } else if NODE_FAULTS.contains(&status.fault.as_str()) {
        Choice::Nodes
    } else {
        Choice::Agents
    }
}

pub async fn advance(run: &mut Run<Kind>, experiment: Option<&Experiment>) -> anyhow::Result<()> {
    match choose(&run.status) {
        Choice::Agents => agents::Agents::advance(run, experiment).await,
        Choice::PodDelete => pod_delete::PodDelete::advance(run, experiment).await,
        Choice::Cloud => cloud::Cloud::advance(run, experiment).await,
        Choice::Nodes => nodes::Nodes::advance(run, experiment).await,
    }
}

pub fn is_moot(status: &Status) -> bool {
    match choose(status) {
        Choice::Agents => agents::Agents::is_moot(status),
        Choice::PodDelete => pod_delete::PodDelete::is_moot(status),
        Choice::Cloud => cloud::Cloud::is_moot(status),
        Choice::Nodes => nodes::Nodes::is_moot(status),
    }
}
