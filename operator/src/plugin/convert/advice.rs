//! What a converted resource needs of the chart, whose defaults would refuse it.

use std::collections::{BTreeMap, BTreeSet};

use faultd_proto::policy::Policy;
use faultd_proto::text::printable;
use faultd_proto::time;
use faultd_proto::v1::fault::Kind;
use serde_json::Value;

use crate::api::contents::experiments_in;
use crate::api::experiment::{Action, Experiment};

/// The chart's `policy.maxClockOffset`.
const MAX_CLOCK_OFFSET_SECONDS: f64 = 24.0 * 3600.0;

/// An entry of the chart's `drillNamespaces`.
#[derive(Default, PartialEq)]
struct Grant {
    namespaces: BTreeSet<String>,
    nodes: bool,
    cloud: bool,
}

/// By the namespace that the resources are in.
pub struct Grants(BTreeMap<String, Grant>);

/// Each experiment that the resources could run, with their namespace.
fn experiments(resources: &[Value]) -> Vec<(&str, Experiment)> {
    let mut all = Vec::new();
    for resource in resources {
        let own = resource["metadata"]["namespace"].as_str();
        let kind = resource["kind"].as_str().unwrap_or_default();
        for (_, experiment) in experiments_in(kind, &resource["spec"]).unwrap_or_default() {
            all.push((own.unwrap_or("default"), experiment));
        }
    }
    all
}

impl Grants {
    pub fn needed_by(resources: &[Value]) -> Self {
        Self::of(&experiments(resources))
    }

    fn of(experiments: &[(&str, Experiment)]) -> Self {
        let mut grants = BTreeMap::<_, Grant>::new();
        for (own, experiment) in experiments {
            let grant = grants.entry((*own).to_owned()).or_default();
            let spec = &experiment.spec;
            let others = experiment.namespaces_read(own).filter(|name| name != own);
            grant.namespaces.extend(others.map(str::to_owned));
            grant.nodes |= spec.selector.nodes.is_some();
            grant.cloud |= spec.selector.cloud.is_some() && spec.cloud_secret.is_none();
        }
        grants.retain(|_, grant| *grant != Grant::default());
        Self(grants)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn entries(&self) -> Vec<String> {
        let entry = |(own, grant): (&String, &Grant)| {
            // Quoted, because a namespace may be called 123 or no.
            let names = grant.namespaces.iter().map(|name| format!("{name:?}"));
            let names = format!("namespaces: [{}]", Vec::from_iter(names).join(", "));
            let settings = [
                (!grant.namespaces.is_empty()).then_some(names.as_str()),
                grant.nodes.then_some("nodes: true"),
                grant.cloud.then_some("cloud: true"),
            ];
            let settings = Vec::from_iter(settings.into_iter().flatten()).join(", ");
            printable(&format!("{own:?}: {{{settings}}}")).to_string()
        };
        self.0.iter().map(entry).collect()
    }

    pub fn as_values(&self) -> String {
        format!("drillNamespaces:\n  {}", self.entries().join("\n  "))
    }
}

/// A warning for each of the chart's settings that must change.
pub fn on_settings(resources: &[Value]) -> BTreeSet<String> {
    let mut warnings = BTreeSet::new();
    let experiments = experiments(resources);
    for entry in Grants::of(&experiments).entries() {
        warnings.insert(format!(
            "spec: it reaches beyond its namespace, so the chart needs drillNamespaces: {{{entry}}}"
        ));
    }
    for (own, experiment) in experiments {
        let needs = settings_needed(&experiment, own).into_iter();
        warnings.extend(needs.map(|need| format!("spec: {need}")));
    }
    warnings
}

fn settings_needed(experiment: &Experiment, own: &str) -> Vec<String> {
    let policy = Policy::default();
    let mut needs = Vec::new();
    if experiment.duration() > policy.max_duration {
        needs.push(format!(
            "it lasts over {}, so shorten it, or give the chart policy.maxDuration: {}",
            time::show(policy.max_duration),
            time::show(experiment.duration())
        ));
    }
    let selector = &experiment.spec.selector;
    let hit = selector.pods.iter().flat_map(|pods| pods.namespaces(own));
    for namespace in hit.filter(|name| policy.refuse_protected(name).is_err()) {
        needs.push(format!(
            "it is refused until {namespace} is taken off the chart's policy.protectedNamespaces"
        ));
    }
    if selector.nodes.is_some() {
        needs.push("it hits nodes, so the chart needs policy.allowNodeFaults: true".into());
    }
    match &experiment.action {
        Action::Cloud(_) => needs.push("the chart needs outages.cloud: true".into()),
        Action::Agent(fault) => match &fault.kind {
            Some(Kind::Clock(clock))
                if time::signed_seconds(clock.offset.unwrap_or_default())
                    > MAX_CLOCK_OFFSET_SECONDS =>
            {
                needs.push("it shifts by over 24h; raise the chart's policy.maxClockOffset".into());
            }
            Some(Kind::NginxConfig(config)) if !config.file.is_empty() => {
                needs.push("the chart needs policy.allowNginxFiles: true".into());
            }
            _ => {}
        },
        _ => {}
    }
    needs
}
