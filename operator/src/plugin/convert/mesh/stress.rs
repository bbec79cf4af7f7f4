//! StressChaos.

use faultd_proto::quantity;
use serde_json::{Value, json};

use super::experiment::Effect;
use crate::plugin::convert::fields::{Fields, compact};

const MILLICORES_PER_CORE: u64 = 1000;

pub fn effect(spec: &mut Fields, duration: Option<&str>) -> Effect {
    spec.refuse(
        "stressngStressors",
        "faultd does not run stress-ng; use stressors",
    );
    let mut stressors = spec.required_object("stressors");
    let mut faults = Vec::new();
    if let Some(mut settings) = stressors.object("cpu") {
        faults.extend(cpu(&mut settings, duration));
    }
    if let Some(mut settings) = stressors.object("memory") {
        faults.extend(memory(&mut settings));
    }
    if faults.is_empty() {
        stressors.error("", "it has no workers, so it does nothing");
    }
    Effect::in_containers(faults, spec)
}

fn cpu(cpu: &mut Fields, duration: Option<&str>) -> Vec<Value> {
    let mut workers = cpu.number("workers").unwrap_or(0);
    let mut load = cpu.number("load").unwrap_or(100);
    let mut faults = Vec::new();
    let options = cpu.texts("options").join(" ").replace('=', " ");
    let lasts = duration.and_then(|text| quantity::duration(text).ok());
    // These go to stress-ng after Chaos Mesh's own, and so win.
    for option in Vec::from_iter(options.split_whitespace()).chunks(2) {
        let number = option.get(1).and_then(|value| value.parse().ok());
        match (option[0], number) {
            ("--cpu", Some(count @ 1..)) => workers = count,
            ("--cpu-load", Some(percent)) => load = percent,
            ("--hdd", Some(1..)) => {
                cpu.warn(
                    "options",
                    "--hdd becomes diskBurn, with one worker, on the container's own disk",
                );
                faults.push(json!({"diskBurn": {"path": "/", "read": true, "write": true}}));
            }
            ("--timeout", Some(seconds))
                if lasts.is_some_and(|lasts| lasts.as_secs() <= seconds) =>
            {
                cpu.warn(
                    "options",
                    "--timeout is no shorter than the duration, so it is left out",
                );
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
    if workers > 0 {
        let millicores = workers.saturating_mul(load).saturating_mul(10);
        // With their number, the workers may ask for more than the node has, and then compete.
        let threads = (millicores > MILLICORES_PER_CORE).then_some(workers);
        let settings = json!({"cores": format!("{millicores}m"), "threads": threads});
        faults.insert(0, json!({"cpu": compact(settings)}));
    }
    faults
}

fn memory(memory: &mut Fields) -> Option<Value> {
    memory.refuse("options", "faultd does not run memStress");
    if memory.text("oomScoreAdj").is_some_and(|score| score != "0") {
        memory.warn(
            "oomScoreAdj",
            "faultd's worker is always the kernel's first choice",
        );
    }
    let workers = memory.number("workers").unwrap_or(0);
    // As its API documents the default.
    let size = memory.text("size").unwrap_or("100%".into());
    let level = if size.ends_with('%') {
        memory.warn(
            "size",
            "Chaos Mesh adds this share of the node's memory; faultd tops the container up to \
             this share of its limit, and stops short of an OOM kill",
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
