//! Which pods or nodes.

use std::collections::{BTreeMap, BTreeSet};

use faultd_proto::text::quoted;
use faultd_proto::{Invalid, invalid};
use serde::Deserialize;

use super::experiment::MAX_VICTIMS;
use super::outage::CloudSelector;
use super::{check_label, spec};
use crate::cluster::{Meta, Node, Pod};

/// A shorter start of an ID could be another container's too.
const SHORTEST_ID: usize = 6;

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, schemars::JsonSchema)]
pub enum Operator {
    #[default]
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

spec! {
    #[schemars(extend("minProperties" = 1, "maxProperties" = 1))]
    pub struct Selector {
        /// Running pods. Different fields must all match.
        pub pods: Option<Pods>,
        /// Nodes. Needs a drill namespace that may target them.
        pub nodes: Option<Nodes>,
        /// A cloud's resources, for a cloud fault.
        pub cloud: Option<CloudSelector>,
    }

    /// A list that is given but empty matches nothing.
    pub struct Pods {
        /// Default: the resource's own. Others need a drill namespace.
        #[schemars(length(min = 1, max = MAX_VICTIMS))]
        pub namespaces: Option<Vec<String>>,
        /// Labels that a pod must all have.
        pub labels: BTreeMap<String, String>,
        /// Requirements on labels, which must all hold.
        #[schemars(length(max = 32))]
        pub expressions: Vec<Expression>,
        /// Annotations that a pod must all have.
        pub annotations: BTreeMap<String, String>,
        /// Values of a pod's fields, as in kubectl's --field-selector.
        pub fields: BTreeMap<String, String>,
        /// Only the pods of the containers whose IDs start so. The fault hits those containers.
        #[schemars(length(min = 1, max = MAX_VICTIMS))]
        pub container_ids: Option<Vec<String>>,
        /// Pods by name, or by namespace/name.
        #[schemars(length(min = 1, max = MAX_VICTIMS))]
        pub names: Option<Vec<String>>,
        /// Only pods on these nodes.
        #[schemars(length(min = 1, max = MAX_VICTIMS))]
        pub nodes: Option<Vec<String>>,
        /// Only pods on nodes with these labels.
        pub node_labels: BTreeMap<String, String>,
        /// Only pods in these zones (topology.kubernetes.io/zone).
        #[schemars(length(min = 1, max = MAX_VICTIMS))]
        pub zones: Option<Vec<String>>,
    }

    pub struct Nodes {
        /// Labels that a node must all have.
        pub labels: BTreeMap<String, String>,
        /// Requirements on labels, which must all hold.
        #[schemars(length(max = 32))]
        pub expressions: Vec<Expression>,
        /// Nodes by name.
        #[schemars(length(min = 1, max = MAX_VICTIMS))]
        pub names: Option<Vec<String>>,
        /// Only nodes in these zones.
        #[schemars(length(min = 1, max = MAX_VICTIMS))]
        pub zones: Option<Vec<String>>,
    }

    #[schemars(extend("required" = ["key", "operator"]))]
    pub struct Expression {
        /// The label.
        pub key: String,
        /// The test.
        pub operator: Operator,
        /// For In and NotIn.
        #[schemars(length(min = 1, max = MAX_VICTIMS))]
        pub values: Vec<String>,
    }
}

pub fn namespaces<'a>(given: Option<&'a [String]>, own: &'a str) -> BTreeSet<&'a str> {
    match given {
        Some(names) => names.iter().map(String::as_str).collect(),
        None => [own].into(),
    }
}

fn allows(list: &Option<Vec<String>>, value: Option<&String>) -> bool {
    list.as_ref()
        .is_none_or(|list| value.is_some_and(|value| list.contains(value)))
}

fn satisfies(meta: &Meta, labels: &BTreeMap<String, String>, expressions: &[Expression]) -> bool {
    let holds = |Expression {
                     key,
                     operator,
                     values,
                 }: &Expression| match (operator, meta.labels.get(key)) {
        (Operator::In, value) => value.is_some_and(|value| values.contains(value)),
        (Operator::NotIn, value) => value.is_none_or(|value| !values.contains(value)),
        (Operator::Exists, value) => value.is_some(),
        (Operator::DoesNotExist, value) => value.is_none(),
    };
    meta.has_labels(labels) && expressions.iter().all(holds)
}

fn validate_expressions(expressions: &[Expression]) -> Result<(), Invalid> {
    match expressions.iter().find(|expression| {
        expression.values.is_empty()
            == matches!(expression.operator, Operator::In | Operator::NotIn)
    }) {
        Some(wrong) => Err(invalid!(
            "the expression on {}: In and NotIn need values, and the others take none",
            wrong.key
        )),
        None => Ok(()),
    }
}

impl Selector {
    pub fn validate(&self) -> Result<(), Invalid> {
        match (&self.pods, &self.nodes, &self.cloud) {
            (Some(pods), None, None) => pods.validate(),
            (None, Some(nodes), None) => validate_expressions(&nodes.expressions),
            (None, None, Some(cloud)) => {
                cloud.read()?;
                Ok(())
            }
            _ => Err(invalid!("give either pods or nodes, or else cloud")),
        }
    }
}

impl Pods {
    pub fn validate(&self) -> Result<(), Invalid> {
        self.namespaces
            .iter()
            .flatten()
            .try_for_each(|namespace| check_label("namespace", namespace))?;
        if let Some(unknown) = self
            .fields
            .keys()
            .find(|key| Pod::default().field(key).is_none())
        {
            return Err(invalid!(
                "pods cannot be chosen by the field {}; give one that kubectl takes, such as \
                 spec.serviceAccountName",
                quoted(unknown)
            ));
        }
        let is_hex = |id: &str| id.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'));
        let mut ids = self.container_ids.iter().flatten();
        if let Some(id) = ids.find(|id| id.len() < SHORTEST_ID || !is_hex(id)) {
            return Err(invalid!(
                "{} is not a container's ID; give at least its first {SHORTEST_ID} digits",
                quoted(id)
            ));
        }
        validate_expressions(&self.expressions)
    }

    pub fn namespaces<'a>(&'a self, own: &'a str) -> BTreeSet<&'a str> {
        namespaces(self.namespaces.as_deref(), own)
    }

    pub(crate) fn matches(&self, pod: &Pod, node: Option<&Node>) -> bool {
        let meta = &pod.metadata;
        let has_annotation = |(key, value)| meta.annotations.get(key) == Some(value);
        let has_field = |(key, value): (&String, &String)| pod.field(key) == Some(value);
        satisfies(meta, &self.labels, &self.expressions)
            && self.annotations.iter().all(has_annotation)
            && self.fields.iter().all(has_field)
            && self
                .container_ids
                .iter()
                .all(|ids| !pod.containers_with_ids(ids).is_empty())
            && (allows(&self.names, Some(&meta.name))
                || allows(&self.names, Some(&meta.full_name())))
            && allows(&self.nodes, Some(&pod.spec.node_name))
            && allows(&self.zones, node.and_then(|node| node.metadata.zone()))
            && (self.node_labels.is_empty()
                || node.is_some_and(|node| node.metadata.has_labels(&self.node_labels)))
    }
}

impl Nodes {
    pub(crate) fn matches(&self, node: &Meta) -> bool {
        satisfies(node, &self.labels, &self.expressions)
            && allows(&self.names, Some(&node.name))
            && allows(&self.zones, node.zone())
    }
}
