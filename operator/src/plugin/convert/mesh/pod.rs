//! PodChaos.

use serde_json::json;

use super::experiment::Effect;
use crate::plugin::convert::fields::Fields;

pub fn effect(spec: &mut Fields) -> Effect {
    let grace = spec.number("gracePeriod").unwrap_or(0);
    let effect = match spec.text("action").as_deref() {
        Some("pod-kill") => Effect::of(json!({"podDelete": {"grace": format!("{grace}s")}})),
        Some("container-kill") => {
            if !spec.has("containerNames") {
                spec.error("containerNames", "container-kill needs them");
            }
            Effect::in_containers(vec![json!({"containerKill": {}})], spec)
        }
        Some("pod-failure") => {
            spec.warn(
                "action",
                "faultd cuts the pod off from the network, probes included, \
                 where Chaos Mesh swaps its images",
            );
            Effect::of(json!({"podFailure": {}}))
        }
        _ => {
            spec.error(
                "action",
                "it must be pod-kill, pod-failure or container-kill",
            );
            Effect::default()
        }
    };
    spec.leave_out("containerNames", "Chaos Mesh ignores it for this action");
    effect
}
