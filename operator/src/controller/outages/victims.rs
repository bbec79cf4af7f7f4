//! The candidates of an outage, and the machines that it must spare.

use std::sync::Arc;

use faultd_cloud::{Cloud, Drill, Fault, Place, Selection, Terms};
use faultd_proto::{Invalid, invalid};

use super::Account;
use crate::api::experiment::{Action, Experiment, Victim};
use crate::cluster::{Machine, NODE};
use crate::controller::Context;
use crate::selection::{self, Candidate};

const CONTROL_PLANE_LABELS: [&str; 2] = [
    "node-role.kubernetes.io/control-plane",
    "node-role.kubernetes.io/master",
];

pub struct Field {
    pub candidates: Vec<Candidate>,
    in_cloud: Option<(Arc<Cloud>, Vec<faultd_cloud::Candidate>)>,
}

impl Field {
    /// What can be refused with no further call.
    pub fn check(&self, experiment: &Experiment, victims: usize) -> Result<(), Invalid> {
        let limit = faultd_cloud::MAX_VICTIMS;
        if victims > limit {
            return Err(invalid!(
                "that is {victims} victims, and the limit for an outage is {limit}; set maxVictims"
            ));
        }
        if let (Action::Cloud(fault), Some((cloud, _))) = (&experiment.action, &self.in_cloud) {
            cloud.has_backstop(fault, &Terms::new("", experiment.spec.without_backstop))?;
        }
        Ok(())
    }

    /// For a cloud fault, a drill on these victims in their order.
    pub async fn plan(
        &self,
        experiment: &Experiment,
        uid: &str,
        chosen: &[Candidate],
    ) -> Result<Option<Drill>, Invalid> {
        self.check(experiment, chosen.len())?;
        let (Action::Cloud(fault), Some((cloud, found))) = (&experiment.action, &self.in_cloud)
        else {
            return Ok(None);
        };
        let resource_of = |one: &Candidate| found.iter().find(|other| other.id() == one.victim.uid);
        let victims = chosen.iter().filter_map(resource_of).cloned().collect();
        let terms = Terms::new(uid, experiment.spec.without_backstop);
        cloud.plan(fault, victims, &terms).await.map(Some)
    }
}

fn of_node(node: &Machine) -> Candidate {
    let meta = &node.metadata;
    Candidate {
        victim: Victim {
            uid: meta.uid.clone(),
            name: meta.name.clone(),
            node: meta.name.clone(),
            ..Victim::default()
        },
        zone: meta.zone().cloned(),
        opts_out: selection::opts_out(meta),
        ..Candidate::default()
    }
}

/// A cluster with no cloud controller has no `providerID`s, and then the address must tell.
fn is_on(resource: &faultd_cloud::Candidate, node: &Machine) -> bool {
    let mut addresses = node.status.addresses.iter();
    match Place::of_node(&node.spec.provider_id) {
        Some((_, instance)) => resource.instance() == Some(instance),
        None => addresses.any(|one| resource.is_on_machine_with(&one.address)),
    }
}

/// The one region of these nodes, and their instances.
fn instances_of(nodes: &[&Machine]) -> Result<(Place, Selection), Invalid> {
    let mut region: Option<Place> = None;
    let mut ids = Vec::new();
    for node in nodes {
        let Some((place, id)) = Place::of_node(&node.spec.provider_id) else {
            return Err(invalid!(
                "the providerID of the node {} names no instance of AWS or Aliyun; \
                 narrow the selector",
                node.metadata.name
            ));
        };
        if let Some(other) = region.as_ref().filter(|other| **other != place) {
            return Err(invalid!(
                "the nodes are in {other} and in {place}; narrow the selector to one"
            ));
        }
        region = Some(place);
        ids.push(id.to_owned());
    }
    let region = region.ok_or_else(|| invalid!("the selector matches no node"))?;
    Ok((region, Selection::Ids(ids)))
}

impl Context {
    pub async fn outage_field(
        &self,
        experiment: &Experiment,
        namespace: &str,
    ) -> anyhow::Result<Field> {
        let nodes: Vec<Machine> = self.cluster.list(NODE, "", "").await?;
        let selector = experiment.spec.selector.nodes.as_ref();
        let is_selected = |node: &&Machine| selector.is_some_and(|all| all.matches(&node.metadata));
        let selected: Vec<_> = nodes.iter().filter(is_selected).collect();
        let Action::Cloud(fault) = &experiment.action else {
            let guarded = |node: &Machine| Candidate {
                refusal: self.reason_to_spare(node, namespace),
                ..of_node(node)
            };
            return Ok(Field {
                candidates: selected.into_iter().map(guarded).collect(),
                in_cloud: None,
            });
        };
        let (place, selection) = match &experiment.spec.selector.cloud {
            Some(selector) => selector.read()?,
            None => instances_of(&selected)?,
        };
        let account = Account::new(&place, namespace, experiment.spec.cloud_secret.as_deref());
        self.cloud_field(&account, fault, &selection, &nodes, namespace)
            .await
    }

    async fn cloud_field(
        &self,
        account: &Account,
        fault: &Fault,
        selection: &Selection,
        nodes: &[Machine],
        namespace: &str,
    ) -> anyhow::Result<Field> {
        let cloud = self.connect(account).await?;
        let found = cloud.candidates(fault, selection).await?;
        // However it was named, a machine of this cluster has a node's protection.
        let candidate = |resource: &faultd_cloud::Candidate| {
            let node = nodes.iter().find(|node| is_on(resource, node));
            let mut candidate = node.map(of_node).unwrap_or_default();
            candidate.victim.uid = resource.id().to_owned();
            candidate.victim.name = resource.id().to_owned();
            let zone = Some(resource.zone().to_owned()).filter(|zone| !zone.is_empty());
            candidate.zone = candidate.zone.or(zone);
            candidate.refusal = node
                .and_then(|node| self.reason_to_spare(node, namespace))
                .or_else(|| resource.refusal().map(str::to_owned))
                .or_else(|| self.reason_to_spare_group(resource.scaling_group()?));
            candidate
        };
        Ok(Field {
            candidates: found.iter().map(candidate).collect(),
            in_cloud: Some((cloud, found)),
        })
    }

    fn reason_to_spare(&self, node: &Machine, namespace: &str) -> Option<String> {
        let allowed = &self.tenancy.outages;
        let name = &node.metadata.name;
        let is_own = self.outages.settings.node_name.as_ref() == Some(name);
        let mut roles = CONTROL_PLANE_LABELS.iter();
        let is_control_plane = roles.any(|label| node.metadata.labels.contains_key(*label));
        let (what, setting) = if !self.tenancy.may_reach_nodes(namespace) {
            ("a node", "policy.allowNodeFaults with drillNamespaces")
        } else if is_own && !allowed.allow_own_node {
            ("the operator's own node", "outages.allowOwnNode")
        } else if is_control_plane && !allowed.allow_control_plane {
            ("a control-plane node", "outages.allowControlPlane")
        } else {
            return None;
        };
        Some(format!(
            "{name} is {what}; the chart's {setting} allows that"
        ))
    }

    fn reason_to_spare_group(&self, group: &str) -> Option<String> {
        (!self.tenancy.outages.allow_scaling_groups).then(|| {
            format!(
                "the scaling group {group} may replace its instance; \
                 the chart's outages.allowScalingGroups allows that"
            )
        })
    }
}
