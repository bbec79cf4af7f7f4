//! The policy in the chart's values, for `lint`. It follows the chart's templates.

use faultd_proto::Invalid;
use faultd_proto::policy::Policy;
use serde_json::Value;

use super::{CLOUD, NODES, Tenancy};
use crate::api::{Span, parse};

impl Tenancy {
    /// What the chart gives the operator for these values, if its namespace is faultd.
    pub fn of_chart(values: &Value) -> Result<Self, Invalid> {
        let list = |path: &str| -> Result<Option<Vec<String>>, Invalid> {
            parse(values.pointer(path).unwrap_or(&Value::Null)).map_err(|error| error.at(path))
        };
        let usual = Policy::default();
        let max_duration: Option<Span> = parse(&values["policy"]["maxDuration"])?;
        let policy = Policy {
            allow_node_faults: values["policy"]["allowNodeFaults"] == true,
            max_duration: max_duration.map_or(usual.max_duration, |span| span.0),
            protected_namespaces: list("/policy/protectedNamespaces")?
                .unwrap_or(usual.protected_namespaces),
            own_namespace: Some("faultd".into()),
            allowed_namespaces: list("/policy/allowedNamespaces")?.unwrap_or_default(),
            disabled_faults: list("/policy/disabledFaults")?.unwrap_or_default(),
        };
        let mut drill_targets = Vec::new();
        for (from, grant) in values["drillNamespaces"].as_object().into_iter().flatten() {
            let mut targets =
                list(&format!("/drillNamespaces/{from}/namespaces"))?.unwrap_or_default();
            targets.extend((grant["nodes"] == true).then(|| NODES.to_owned()));
            targets.extend((grant["cloud"] == true).then(|| CLOUD.to_owned()));
            drill_targets.extend(targets.iter().map(|to| format!("{from}={to}")));
        }
        Ok(Self {
            policy,
            drill_targets,
            check_hosts: list("/operator/checkHosts")?.unwrap_or_default(),
            call_hosts: list("/operator/callHosts")?.unwrap_or_default(),
            require_once: values["operator"]["requireOnce"] == true,
            outages: parse::<Option<_>>(&values["outages"])?.unwrap_or_default(),
        })
    }
}
