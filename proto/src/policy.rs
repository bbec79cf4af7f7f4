//! What may be done, and to whom. The agent and the operator take the same settings.

use std::time::Duration;

use crate::v1::ResolvedTarget;
use crate::{Invalid, catalogue, invalid, quantity, time};

/// The faults on pods that only the operator has.
pub const CLUSTER_FAULTS: [&str; 2] = ["pod-delete", "pod-failure"];

/// Its faults on a cloud's resources, and on nodes through the Kubernetes API.
pub const OUTAGES: &[&str] = &[
    "instance-stop",
    "instance-reboot",
    "disk-detach",
    "interface-detach",
    "elastic-address-unbind",
    "private-address-unbind",
    "security-group-leave",
    "node-cordon",
    "node-taint",
    "node-drain",
];

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Policy")]
pub struct Policy {
    /// Allow faults that reach the node itself
    #[arg(
        long,
        env = "FAULTD_ALLOW_NODE_FAULTS",
        value_parser = clap::builder::BoolishValueParser::new()
    )]
    pub allow_node_faults: bool,
    /// The longest fault that is accepted
    #[arg(
        long,
        env = "FAULTD_MAX_DURATION",
        default_value = "24h",
        value_name = "DURATION",
        value_parser = quantity::duration
    )]
    pub max_duration: Duration,
    /// Namespaces whose pods are refused. One that ends in * stands for all that start so
    #[arg(
        long,
        env = "FAULTD_PROTECTED_NAMESPACES",
        default_value = "kube-system",
        value_name = "NAMES",
        value_delimiter = ','
    )]
    pub protected_namespaces: Vec<String>,
    /// The namespace that faultd runs in, which is protected too
    #[arg(long, env = "FAULTD_OWN_NAMESPACE", value_name = "NAME")]
    pub own_namespace: Option<String>,
    /// If given, only pods in these namespaces are accepted
    #[arg(
        long,
        env = "FAULTD_ALLOWED_NAMESPACES",
        value_name = "NAMES",
        value_delimiter = ','
    )]
    pub allowed_namespaces: Vec<String>,
    /// Kinds of fault that are refused
    #[arg(
        long,
        env = "FAULTD_DISABLED_FAULTS",
        value_name = "FAULTS",
        value_delimiter = ',',
        value_parser = fault_name
    )]
    pub disabled_faults: Vec<String>,
}

fn fault_name(given: &str) -> Result<String, Invalid> {
    match given.trim() {
        name if name.is_empty()
            || catalogue::named(name).is_some()
            || CLUSTER_FAULTS.contains(&name)
            || OUTAGES.contains(&name) =>
        {
            Ok(name.to_owned())
        }
        _ => Err(invalid!(
            "it is not a fault; use {}, {}",
            catalogue::names(),
            [&CLUSTER_FAULTS, OUTAGES].concat().join(", ")
        )),
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            allow_node_faults: false,
            max_duration: Duration::from_secs(24 * 3600),
            protected_namespaces: vec!["kube-system".into()],
            own_namespace: None,
            allowed_namespaces: Vec::new(),
            disabled_faults: Vec::new(),
        }
    }
}

/// A list as people type it may have spaces after its commas, and an empty variable is an empty
/// list.
pub fn names(list: &[String]) -> impl Iterator<Item = &str> {
    list.iter()
        .map(|name| name.trim())
        .filter(|name| !name.is_empty())
}

impl Policy {
    pub fn permit_fault(&self, name: &str, duration: Duration) -> Result<(), Invalid> {
        if names(&self.disabled_faults).any(|disabled| disabled == name) {
            return Err(invalid!(
                "{name} is disabled here; ask an administrator to take it off the disabled faults"
            ));
        }
        if duration > self.max_duration {
            return Err(invalid!(
                "{} is longer than the maximum duration of {}; ask for less",
                time::show(duration),
                time::show(self.max_duration)
            ));
        }
        Ok(())
    }

    pub fn refuse_protected(&self, namespace: &str) -> Result<(), Invalid> {
        if names(&self.protected_namespaces)
            .chain(names(self.own_namespace.as_slice()))
            .any(|protected| match protected.strip_suffix('*') {
                // A container outside Kubernetes has no namespace to protect.
                Some(start) => !namespace.is_empty() && namespace.starts_with(start),
                None => protected == namespace,
            })
        {
            return Err(invalid!(
                "namespace {namespace} is protected; choose another"
            ));
        }
        Ok(())
    }

    /// An empty namespace stands for a container outside Kubernetes.
    pub fn permit_namespace(&self, namespace: &str) -> Result<(), Invalid> {
        self.refuse_protected(namespace)?;
        let allowed: Vec<_> = names(&self.allowed_namespaces).collect();
        if !allowed.is_empty() && !allowed.contains(&namespace) {
            return Err(invalid!(
                "faults are allowed only in the namespaces {}; choose a pod there",
                allowed.join(", ")
            ));
        }
        Ok(())
    }

    /// Whether a fault reaches the node is for its plan to judge.
    pub fn permit_target(&self, target: &ResolvedTarget) -> Result<(), Invalid> {
        if target.node {
            Ok(())
        } else {
            self.permit_namespace(&target.namespace)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_protects_every_namespace_that_starts_so() {
        let policy = Policy {
            protected_namespaces: vec!["kube-system".into(), " openshift-*".into()],
            ..Policy::default()
        };
        for (namespace, is_protected) in [
            ("openshift-etcd", true),
            ("kube-system", true),
            ("kube-system-2", false),
            ("my-openshift-app", false),
        ] {
            let refused = policy.refuse_protected(namespace).is_err();
            assert_eq!(refused, is_protected, "{namespace}");
        }
    }
}
