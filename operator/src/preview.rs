//! Who would be hit, by the code that a run uses, and with the rights of whoever asks.

use anyhow::Context as _;

use crate::api::contents;
use crate::api::experiment::{Experiment, Spec};
use crate::api::preview::{Outlook, Place};
use crate::cluster::{Cluster, unless};
use crate::selection::{Candidate, NodesByName};
use crate::{peers, selection};

/// Each outlook's `resource` names only its step.
pub async fn of(
    cluster: &Cluster,
    kind: &str,
    spec: &serde_json::Value,
    namespace: &str,
) -> anyhow::Result<Vec<Outlook>> {
    contents::vet(kind, spec)?;
    let experiments = contents::experiments_in(kind, spec)?;
    let nodes = selection::nodes(cluster).await;
    // A tenant may have no right to list nodes, and needs none unless a selector looks at them.
    let nodes = if experiments.iter().any(|(_, one)| looks_at_nodes(one)) {
        nodes?
    } else {
        unless(&[403], nodes)?.unwrap_or_default()
    };
    let mut outlooks = Vec::new();
    for (step, experiment) in experiments {
        let outlook = outlook(cluster, &experiment, namespace, &nodes).await;
        let outlook = match step.strip_prefix(", ") {
            Some(step) => outlook.context(step.to_owned())?,
            None => outlook?,
        };
        outlooks.push(Outlook {
            resource: step,
            ..outlook
        });
    }
    Ok(outlooks)
}

fn looks_at_nodes(experiment: &Experiment) -> bool {
    let pods = experiment.spec.selector.pods.as_ref();
    pods.is_none_or(|pods| pods.zones.is_some() || !pods.node_labels.is_empty())
}

async fn outlook(
    cluster: &Cluster,
    experiment: &Experiment,
    namespace: &str,
    nodes: &NodesByName,
) -> anyhow::Result<Outlook> {
    let mut candidates = selection::candidates(cluster, experiment, namespace, nodes).await?;
    // Nor may every tenant read namespaces, or list all Services, as the operator will.
    unless(
        &[403],
        selection::heed_namespaces(cluster, &mut candidates).await,
    )?;
    let peers = peers::resolve(cluster, experiment, namespace, nodes).await?;
    let services = unless(&[403], peers::services(cluster, experiment, &peers).await)?;
    let faults: Vec<_> = experiment.parts().map(|part| part.action.name()).collect();
    let mut outlook = Outlook {
        fault: faults.join(" and "),
        peers: peers.listed(),
        services,
        ..Outlook::default()
    };
    outlook.count(&experiment.spec, candidates);
    Ok(outlook)
}

impl Outlook {
    pub(crate) fn count(&mut self, spec: &Spec, mut candidates: Vec<Candidate>) {
        self.opted_out = candidates.extract_if(.., |found| found.opts_out).count();
        self.matching = candidates.len();
        self.in_order = spec.in_order;
        self.victims = selection::wanted(spec, candidates.len());
        candidates.sort_by(|one, other| one.victim.name.cmp(&other.victim.name));
        let place = |found: Candidate| Place {
            name: found.victim.name,
            node: found.victim.node,
            zone: found.zone,
        };
        self.candidates = candidates.into_iter().map(place).collect();
    }
}
