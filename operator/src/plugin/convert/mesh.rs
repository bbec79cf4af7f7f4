//! Chaos Mesh's experiments.

use faultd_proto::quantity;
use serde_json::{Value, json};

use super::fields::{Fields, compact};
use super::{Fallback, mesh_jvm, mesh_network, mesh_selector};

pub fn is_one_shot(spec: &Value) -> bool {
    spec["duration"].is_null()
}

/// One spec for each fault and container. In a workflow, `deadline` is the duration.
pub fn experiments(
    kind: &str,
    mut spec: Fields,
    deadline: Option<&str>,
    fallback: Fallback,
) -> Vec<Value> {
    if !["NetworkChaos", "StressChaos", "PodChaos", "JVMChaos"].contains(&kind) {
        spec.error(
            "",
            format!("{kind} cannot be converted; `kubectl faultd check` lists the faults to write one with"),
        );
        spec.discard();
        return Vec::new();
    }
    spec.refuse(
        "remoteCluster",
        "faultd acts in its own cluster; apply the resource there",
    );
    if kind == "JVMChaos" {
        mesh_jvm::respell_value(&mut spec);
    }
    let pods = mesh_selector::pods(&mut spec);
    let (mode, count, percent) = mesh_selector::mode(&mut spec);
    if deadline.is_some() {
        spec.leave_out(
            "duration",
            "in a workflow, the template's deadline is the duration",
        );
    }
    let given = deadline
        .map(str::to_owned)
        .or_else(|| spec.text("duration"));
    let mut peers = Vec::new();
    let mut containers = Vec::new();
    let faults = match kind {
        "NetworkChaos" => vec![json!({"network": mesh_network::network(&mut spec, &mut peers)})],
        "StressChaos" => {
            containers = spec.texts("containerNames");
            stress(&mut spec, given.as_deref())
        }
        "JVMChaos" => {
            containers = spec.texts("containerNames");
            vec![mesh_jvm::fault(&mut spec)]
        }
        _ => vec![pod_fault(&mut spec, &mut containers)],
    };
    let acts_once = faults.iter().any(|fault| {
        fault
            .get("podDelete")
            .or(fault.get("containerKill"))
            .is_some()
    });
    if acts_once && given.is_some() && deadline.is_none() {
        spec.warn("duration", "this fault acts once, so it is left out");
    }
    let duration =
        (!acts_once).then(|| given.unwrap_or_else(|| fallback.duration(&spec, "duration")));
    if faults.len() * containers.len().max(1) > 1 && mode != "all" {
        spec.error(
            "mode",
            "several stressors or containers become several Experiments, \
             and each would draw victims of its own; use mode all, or split it",
        );
    }
    let containers: Vec<_> = if containers.is_empty() {
        vec![None]
    } else {
        containers.iter().map(Some).collect()
    };
    let one = |(fault, container)| {
        compact(json!({
            "selector": {"pods": pods},
            "mode": mode,
            "count": count,
            "percent": percent,
            "container": container,
            "duration": duration,
            "fault": fault,
            "peers": peers,
        }))
    };
    faults
        .iter()
        .flat_map(|fault| containers.iter().map(move |container| (fault, container)))
        .map(one)
        .collect()
}

fn pod_fault(spec: &mut Fields, containers: &mut Vec<String>) -> Value {
    let action = spec.text("action");
    let grace = spec.number("gracePeriod").unwrap_or(0);
    if action.as_deref() == Some("container-kill") {
        *containers = spec.texts("containerNames");
    }
    spec.leave_out("containerNames", "Chaos Mesh ignores it for this action");
    match action.as_deref() {
        Some("pod-kill") => json!({"podDelete": {"grace": format!("{grace}s")}}),
        Some("container-kill") => json!({"containerKill": {}}),
        Some("pod-failure") => {
            spec.warn(
                "action",
                "faultd cuts the pod off from the network, probes included, \
                 where Chaos Mesh swaps its images",
            );
            json!({"podFailure": {}})
        }
        _ => {
            spec.error(
                "action",
                "it must be pod-kill, pod-failure or container-kill",
            );
            Value::Null
        }
    }
}

fn stress(spec: &mut Fields, duration: Option<&str>) -> Vec<Value> {
    spec.refuse(
        "stressngStressors",
        "faultd does not run stress-ng; use stressors",
    );
    let mut stressors = spec.required_object("stressors");
    let cpu = stressors
        .object("cpu")
        .and_then(|mut cpu| cpu_stress(&mut cpu, duration));
    let memory = stressors
        .object("memory")
        .and_then(|mut memory| memory_stress(&mut memory));
    if cpu.is_none() && memory.is_none() {
        stressors.error("", "it has no workers, so it does nothing");
    }
    cpu.into_iter().chain(memory).collect()
}

fn cpu_stress(cpu: &mut Fields, duration: Option<&str>) -> Option<Value> {
    let mut workers = cpu.number("workers").unwrap_or(0);
    let mut load = cpu.number("load").unwrap_or(100);
    let options = cpu.texts("options").join(" ").replace('=', " ");
    let lasts = duration.and_then(|text| quantity::duration(text).ok());
    // These go to stress-ng after Chaos Mesh's own, and so win.
    for option in options.split_whitespace().collect::<Vec<_>>().chunks(2) {
        match (
            option[0],
            option.get(1).and_then(|value| value.parse().ok()),
        ) {
            ("--cpu", Some(count @ 1..)) => workers = count,
            ("--cpu-load", Some(percent)) => load = percent,
            ("--timeout", Some(seconds))
                if lasts.is_some_and(|lasts| lasts.as_secs() <= seconds) =>
            {
                cpu.warn(
                    "options",
                    "--timeout is no shorter than the duration, so it is left out",
                )
            }
            _ => cpu.error(
                "options",
                format!(
                    "faultd does not run stress-ng, and has nothing that stands for {}",
                    option.join(" ")
                ),
            ),
        }
    }
    (workers > 0).then(|| {
        json!({
            "cpu": {"cores": format!("{}m", workers.saturating_mul(load).saturating_mul(10))},
        })
    })
}

fn memory_stress(memory: &mut Fields) -> Option<Value> {
    memory.refuse("options", "faultd does not run memStress");
    if memory.text("oomScoreAdj").is_some_and(|score| score != "0") {
        memory.warn(
            "oomScoreAdj",
            "faultd's worker is always the kernel's first choice",
        );
    }
    let size = memory.text("size").unwrap_or("100%".into());
    let workers = memory.number("workers").unwrap_or(0);
    let level = if size.ends_with('%') {
        memory.warn(
            "size",
            "faultd tops the container up to this share of its limit, \
             and stops short of an OOM kill",
        );
        json!({"percent": size})
    } else {
        memory.warn(
            "size",
            "faultd refuses a size that would cause an OOM kill, unless you add allowOom",
        );
        let has_unit = !size.ends_with(|last: char| last.is_ascii_digit());
        json!({"size": if has_unit { size } else { format!("{size}B") }})
    };
    (workers > 0).then(|| json!({"memory": level}))
}
