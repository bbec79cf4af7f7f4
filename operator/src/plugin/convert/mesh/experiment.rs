//! What all of Chaos Mesh's kinds of fault share: victims, containers and a duration.

use serde_json::{Value, json};

use super::{aws, clock, dns, http, io, jvm, network, pod, selector, stress};
use crate::api::experiment::Action;
use crate::plugin::convert::fields::{Fields, joined};
use crate::plugin::convert::{Fallback, parts};

/// What one kind's own fields come to.
#[derive(Default)]
pub struct Effect {
    pub faults: Vec<Value>,
    pub containers: Vec<String>,
    /// Further fields of the Experiment.
    pub extra: Value,
}

impl Effect {
    pub fn of(fault: Value) -> Self {
        Self {
            faults: vec![fault],
            ..Self::default()
        }
    }

    pub fn in_containers(faults: Vec<Value>, spec: &mut Fields) -> Self {
        let containers = spec.texts("containerNames");
        if containers.is_empty() {
            spec.warn(
                "containerNames",
                "there are none; Chaos Mesh takes the pod's first container, and faultd its \
                 default one, or else the first that is no known sidecar",
            );
        }
        Self {
            faults,
            containers,
            extra: Value::Null,
        }
    }
}

pub fn is_one_shot(spec: &Value) -> bool {
    spec["duration"].is_null()
}

/// Mostly one. In a workflow, `deadline` is the duration.
pub fn specs(
    kind: &str,
    mut spec: Fields,
    deadline: Option<&str>,
    fallback: Fallback,
) -> Vec<Value> {
    spec.refuse(
        "remoteCluster",
        "faultd acts in its own cluster; apply the resource there",
    );
    if deadline.is_some() {
        spec.leave_out(
            "duration",
            "in a workflow, the template's deadline is the duration",
        );
    }
    let given = deadline
        .map(str::to_owned)
        .or_else(|| spec.text("duration"));
    // Its name in 1.x.
    spec.rename("containerName", "containerNames");
    let Some(effect) = effect(kind, &mut spec, given.as_deref()) else {
        spec.error("", no_such_kind(kind));
        spec.discard();
        return Vec::new();
    };
    spec.leave_out("action", "Chaos Mesh has no such field for this kind");
    let victims = if kind.eq_ignore_ascii_case("AWSChaos") {
        Value::Null
    } else {
        selector::victims(&mut spec)
    };
    let acts_once = |fault| Action::parse(fault).is_ok_and(|action| action.is_one_shot());
    let duration = if effect.faults.iter().any(acts_once) {
        if given.is_some() && deadline.is_none() {
            spec.warn("duration", "this fault acts once, so it is left out");
        }
        None
    } else {
        Some(given.unwrap_or_else(|| fallback.duration(&spec, "duration")))
    };

    let mut parts = parts::each(&effect.faults, &effect.containers);
    // Apart, each would draw victims of its own.
    if victims["mode"] != "all" {
        parts = vec![parts::together(parts)];
    }
    let whole = |part| {
        let duration = json!({"duration": duration});
        joined([victims.clone(), duration, part, effect.extra.clone()])
    };
    parts.into_iter().map(whole).collect()
}

fn effect(kind: &str, spec: &mut Fields, duration: Option<&str>) -> Option<Effect> {
    Some(match kind {
        "NetworkChaos" => network::effect(spec),
        "StressChaos" => stress::effect(spec, duration),
        "PodChaos" => pod::effect(spec),
        "DNSChaos" => Effect::of(dns::fault(spec)),
        "HTTPChaos" => Effect::of(http::fault(spec)),
        "JVMChaos" => Effect::in_containers(vec![jvm::fault(spec)], spec),
        "TimeChaos" => Effect::in_containers(vec![clock::fault(spec)], spec),
        // The second spellings are those of 1.x.
        "IOChaos" | "IoChaos" => Effect::in_containers(vec![io::fault(spec)], spec),
        "AWSChaos" | "AwsChaos" => aws::effect(spec),
        _ => return None,
    })
}

fn no_such_kind(kind: &str) -> String {
    let why = match kind {
        "KernelChaos" => {
            "it fails the kernel's own allocations, which reach other pods; use the fault syscall"
        }
        "BlockChaos" => "it needs a kernel module of its own; use the faults io or throttle",
        "GCPChaos" | "GcpChaos" | "AzureChaos" => "faultd knows the clouds of AWS and Aliyun only",
        "PhysicalMachineChaos" | "PhysicalMachine" => {
            "an Experiment reaches only the cluster; run the agent on that machine, and use faultctl"
        }
        "RemoteCluster" => "faultd acts in its own cluster; install it in each",
        _ => "`kubectl faultd check` lists the faults to write one with",
    };
    format!("{kind} cannot be converted: {why}")
}
