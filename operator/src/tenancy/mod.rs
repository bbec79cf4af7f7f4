//! What the resources in a namespace may reach.

mod chart;
mod outages;

use faultd_proto::policy::{Policy, names};
use faultd_proto::{Invalid, invalid};
use reqwest::Url;
use serde_json::Value;

use self::outages::Outages;
use crate::api::check::Check;
use crate::api::experiment::{Action, Experiment};
use crate::api::request::web_url;
use crate::api::workflow::Template;
use crate::api::{check_label, contents};

/// In a drill namespace's list: the right to target nodes, and whatever else reaches one.
const NODES: &str = "@nodes";

/// Likewise: the right to use the operator's own cloud credentials.
const CLOUD: &str = "@cloud";

#[derive(Debug, Clone, Default, clap::Args)]
pub struct Tenancy {
    #[command(flatten)]
    pub policy: Policy,
    /// What a drill namespace may target beyond itself, as FROM=TO. TO is a namespace, * for all,
    /// @nodes, or @cloud
    #[arg(
        long,
        env = "FAULTD_DRILL_TARGETS",
        value_name = "FROM=TO",
        value_delimiter = ','
    )]
    drill_targets: Vec<String>,
    /// Hosts that checks may reach besides the Services of their own namespace. *.example.com is a
    /// pattern
    #[arg(
        long,
        env = "FAULTD_CHECK_HOSTS",
        value_name = "HOSTS",
        value_delimiter = ','
    )]
    check_hosts: Vec<String>,
    /// The same, for Http and Silence steps
    #[arg(
        long,
        env = "FAULTD_CALL_HOSTS",
        value_name = "HOSTS",
        value_delimiter = ','
    )]
    call_hosts: Vec<String>,
    /// Refuse an Experiment or a Workflow that has no once key, unless a Schedule or a Workflow made it
    #[arg(
        long,
        env = "FAULTD_REQUIRE_ONCE",
        value_parser = clap::builder::BoolishValueParser::new()
    )]
    require_once: bool,
    #[command(flatten)]
    pub outages: Outages,
}

/// Why the operator calls a host. The right to read one is not the right to change it.
#[derive(Debug, Clone, Copy)]
pub enum Purpose {
    Check,
    Step,
}

impl Purpose {
    pub fn refusal(self, host: &str, namespace: &str) -> Invalid {
        let list = match self {
            Self::Check => "checkHosts",
            Self::Step => "callHosts",
        };
        invalid!(
            "{host} is neither a Service with a cluster IP in {namespace} nor among the chart's \
             operator.{list}"
        )
    }
}

/// The Service that a host name means in a cluster, as namespace and name.
pub fn service_named<'a>(host: &'a str, own_namespace: &'a str) -> Option<(&'a str, &'a str)> {
    let (name, namespace) = match host.split('.').collect::<Vec<_>>()[..] {
        [name] => (name, own_namespace),
        [name, namespace]
        | [name, namespace, "svc"]
        | [name, namespace, "svc", "cluster", "local"] => (name, namespace),
        _ => return None,
    };
    check_label("", name).ok()?;
    check_label("", namespace).ok()?;
    Some((namespace, name))
}

impl Tenancy {
    fn grants(&self, from: &str, to: &str) -> bool {
        names(&self.drill_targets).any(|grant| grant.split_once('=') == Some((from, to)))
    }

    pub fn may_reach_nodes(&self, from: &str) -> bool {
        self.policy.allow_node_faults && self.grants(from, NODES)
    }

    pub fn may_call(&self, host: &str, purpose: Purpose) -> bool {
        let hosts = match purpose {
            Purpose::Check => &self.check_hosts,
            Purpose::Step => &self.call_hosts,
        };
        names(hosts).any(|allowed| {
            allowed == host || (allowed.starts_with("*.") && host.ends_with(&allowed[1..]))
        })
    }

    pub fn permit_reach(&self, from: &str, to: &str) -> Result<(), Invalid> {
        if to != from && !self.grants(from, to) && !self.grants(from, "*") {
            return Err(invalid!(
                "resources in {from} may not reach pods in {to}; \
                 the chart's drillNamespaces grant that"
            ));
        }
        Ok(())
    }

    pub fn permit_no_key(&self) -> Result<(), Invalid> {
        if self.require_once {
            return Err(invalid!(
                "the policy requires spec.once; give a key, such as the release's name"
            ));
        }
        Ok(())
    }

    /// Whether every step of a resource is allowed, before the first one runs.
    pub fn permit_resource(&self, kind: &str, spec: &Value, from: &str) -> Result<(), Invalid> {
        let Some(workflow) = contents::workflow_in(kind, spec)? else {
            let experiments = contents::experiments_in(kind, spec)?;
            return experiments
                .iter()
                .try_for_each(|(_, experiment)| self.permit(experiment, from));
        };
        // A Task there could mount the operator's own certificate, or run privileged.
        self.policy.refuse_protected(from)?;
        for template in &workflow.instances {
            self.permit_step(template, from)
                .map_err(|error| error.at(&format!("template {}", template.reference)))?;
        }
        Ok(())
    }

    /// All that would keep a resource from passing, as it stands in a manifest.
    pub fn permit_manifest(&self, kind: &str, spec: &Value, from: &str) -> Result<(), Invalid> {
        self.permit_resource(kind, spec, from)?;
        self.permit_checks(&contents::checks_in(kind, spec)?, from)?;
        if kind != "Schedule" && spec["once"].is_null() {
            self.permit_no_key()?;
        }
        Ok(())
    }

    /// Whether each check could be read. A run finds that out at its first reading.
    pub fn permit_checks(&self, checks: &[Check], from: &str) -> Result<(), Invalid> {
        for check in checks {
            let permitted = match &check.workload {
                Some(workload) => {
                    self.permit_reach(from, workload.namespace.as_deref().unwrap_or(from))
                }
                None => self.permit_host(&check.url()?, Purpose::Check, from),
            };
            permitted.map_err(|error| error.at(format!("check {}", check.name).trim_end()))?;
        }
        Ok(())
    }

    fn permit_step(&self, template: &Template, from: &str) -> Result<(), Invalid> {
        if template.experiment.is_some() {
            self.permit(&Experiment::parse(&template.experiment_spec())?, from)?;
        }
        if let Some(silence) = &template.silence {
            self.policy.permit_fault("silence", silence.duration())?;
        }
        let http = template.http.as_ref().and_then(|http| http.url.as_ref());
        for url in http
            .into_iter()
            .chain(template.silence.as_ref().map(|silence| &silence.url))
        {
            self.permit_host(&web_url(url)?, Purpose::Step, from)?;
        }
        Ok(())
    }

    /// Whether the host is listed, or could be a Service of the run's namespace.
    pub fn permit_host(&self, url: &Url, purpose: Purpose, from: &str) -> Result<(), Invalid> {
        let host = url.host_str().unwrap_or_default();
        let is_own = service_named(host, from).is_some_and(|(namespace, _)| namespace == from);
        if is_own || self.may_call(host, purpose) {
            Ok(())
        } else {
            Err(purpose.refusal(host, from))
        }
    }

    fn permit_outage(&self, experiment: &Experiment, from: &str) -> Result<(), Invalid> {
        let (is_on, setting) = match experiment.action {
            Action::Cloud(_) => (self.outages.cloud, "cloud"),
            Action::Node(_) => (self.outages.nodes, "nodes"),
            _ => return Ok(()),
        };
        if !is_on {
            return Err(invalid!(
                "{} is off; the chart's outages.{setting} turns it on",
                experiment.action.name()
            ));
        }
        let has_keys = experiment.spec.cloud_secret.is_some() || self.grants(from, CLOUD);
        if matches!(experiment.action, Action::Cloud(_)) && !has_keys {
            return Err(invalid!(
                "resources in {from} may not use the operator's own credentials; give a \
                 cloudSecret, or have the chart's drillNamespaces grant cloud"
            ));
        }
        Ok(())
    }

    pub fn permit(&self, experiment: &Experiment, from: &str) -> Result<(), Invalid> {
        for part in experiment.parts() {
            self.policy
                .permit_fault(part.action.name(), part.duration())?;
        }
        self.permit_outage(experiment, from)?;
        let spec = &experiment.spec;
        if spec.selector.nodes.is_some() && !self.may_reach_nodes(from) {
            return Err(invalid!(
                "resources in {from} may not target nodes; \
                 the chart's policy.allowNodeFaults and drillNamespaces grant that"
            ));
        }
        for to in experiment.namespaces_read(from) {
            self.permit_reach(from, to)?;
        }
        spec.selector
            .pods
            .iter()
            .flat_map(|pods| pods.namespaces(from))
            .try_for_each(|to| self.policy.permit_namespace(to))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_namespace_reaches_itself_and_what_it_was_granted() {
        let policy = Policy {
            allow_node_faults: true,
            ..Policy::default()
        };
        let tenancy = Tenancy {
            policy,
            drill_targets: ["drills=shop", "sre=*", "sre=@nodes"]
                .map(Into::into)
                .to_vec(),
            check_hosts: vec!["*.example.com".into()],
            ..Tenancy::default()
        };
        let permits = |from, selector| {
            tenancy
                .permit(
                    &Experiment::parse(&json!({
                        "selector": selector,
                        "duration": "1m",
                        "fault": {"cpu": {"cores": 1}},
                    }))
                    .unwrap(),
                    from,
                )
                .is_ok()
        };
        let pods_in = |namespace| json!({"pods": {"namespaces": [namespace]}});
        assert!(
            permits("shop", json!({"pods": {}}))
                && permits("drills", pods_in("shop"))
                && permits("sre", pods_in("bank"))
                && permits("sre", json!({"nodes": {}}))
        );
        assert!(
            !permits("shop", pods_in("drills"))
                && !permits("drills", json!({"nodes": {}}))
                && !permits("sre", pods_in("kube-system"))
        );
        assert!(
            tenancy.may_call("a.example.com", Purpose::Check)
                && !tenancy.may_call("badexample.com", Purpose::Check)
                && !tenancy.may_call("a.example.com.evil", Purpose::Check)
        );
        assert!(!tenancy.may_call("a.example.com", Purpose::Step));
    }
}
