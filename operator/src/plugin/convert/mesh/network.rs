//! Chaos Mesh's NetworkChaos.

use std::time::Duration;

use faultd_proto::{chaosblade, quantity, time};
use serde_json::{Value, json};

use super::experiment::Effect;
use super::peers::Peers;
use crate::plugin::convert::fields::{Fields, compact};

const LEAST_BITS_PER_SECOND: u64 = 1000;

/// The most that netem can vary a delay by.
const MAX_JITTER: Duration = Duration::from_secs(2);

/// The actions that netem does, each of which has its settings under its own name.
const IMPAIRMENTS: [&str; 5] = ["delay", "loss", "duplicate", "corrupt", "rate"];

fn percent(fields: &mut Fields, key: &str) -> Option<String> {
    fields
        .text(key)
        .map(|text| text.trim().trim_end_matches('%').to_owned())
        .filter(|text| text.parse() != Ok(0.0))
        .map(|text| format!("{text}%"))
}

/// In tc's units, where `bps` is bytes.
fn rate(fields: &mut Fields) -> Option<String> {
    let text = fields.text("rate")?.to_lowercase();
    let Some(bytes) = text.trim().strip_suffix("bps") else {
        return Some(text);
    };
    fields.warn(
        "rate",
        "it is read as bytes a second, as Chaos Mesh documents; up to 2.6, it applied it as bits",
    );
    let (number, prefix) = bytes.split_at(bytes.trim_end_matches(['k', 'm', 'g', 't']).len());
    let bits = number
        .trim()
        .parse::<u64>()
        .inspect_err(|_| fields.error("rate", "it is not a rate"))
        .ok()?
        .saturating_mul(8);
    if prefix.is_empty() && (1..LEAST_BITS_PER_SECOND).contains(&bits) {
        fields.warn(
            "rate",
            "it becomes 1kbit, which is the least that faultd takes",
        );
        return Some("1kbit".into());
    }
    Some(format!("{bits}{prefix}bit"))
}

fn jitter(delay: &mut Fields) -> Option<String> {
    let text = delay.text("jitter")?;
    match quantity::duration(&text) {
        Ok(jitter) if jitter.is_zero() => None,
        Ok(jitter) if jitter > MAX_JITTER => {
            let most = time::show(MAX_JITTER);
            delay.warn(
                "jitter",
                format!("it becomes {most}, which is about netem's own limit"),
            );
            Some(most)
        }
        _ => Some(text),
    }
}

fn impair(name: &str, mut settings: Fields, network: &mut Value) {
    match name {
        "delay" => {
            let jitter = jitter(&mut settings);
            let correlation = percent(&mut settings, "correlation");
            // With no jitter, a correlation has nothing to act on.
            network["correlation"] = correlation.filter(|_| jitter.is_some()).into();
            network["delay"] = settings.text("latency").into();
            network["jitter"] = jitter.into();
            if let Some(mut reorder) = settings.object("reorder") {
                network["reorder"] = percent(&mut reorder, "reorder").into();
                network["reorderCorrelation"] = percent(&mut reorder, "correlation").into();
                network["reorderGap"] = reorder.number("gap").filter(|gap| *gap > 0).into();
            }
        }
        "rate" | "bandwidth" => {
            network["rate"] = rate(&mut settings).into();
            for key in ["limit", "buffer", "peakrate", "minburst"] {
                settings.leave_out(
                    key,
                    "faultd keeps the same rate, with no bursts and about 100ms of queue",
                );
            }
        }
        _ => {
            network[name] = percent(&mut settings, name).into();
            network[format!("{name}Correlation")] = percent(&mut settings, "correlation").into();
        }
    }
}

fn impairments(spec: &mut Fields, action: &str) -> Value {
    let is_netem = action == "netem" || IMPAIRMENTS.contains(&action);
    if !is_netem && !["bandwidth", "partition"].contains(&action) {
        spec.error(
            "action",
            "it must be netem, delay, loss, duplicate, corrupt, rate, bandwidth or partition",
        );
    }
    let mut network = json!({"partition": (action == "partition").then_some(true)});
    for name in IMPAIRMENTS.into_iter().chain(["bandwidth"]) {
        // Chaos Mesh merges all of netem's settings, whichever of its actions is named.
        let is_used = if name == "bandwidth" {
            action == name
        } else {
            is_netem
        };
        match is_used.then(|| spec.object(name)).flatten() {
            Some(settings) => impair(name, settings, &mut network),
            None => spec.leave_out(name, "Chaos Mesh ignores it for this action"),
        }
    }
    network
}

pub fn effect(spec: &mut Fields) -> Effect {
    let action = spec.text("action").unwrap_or_default();
    let mut network = impairments(spec, &action);
    let device = spec.text("device").unwrap_or("eth0".into());
    network["interfaces"] = json!([chaosblade::interface_name(&device)]);
    spec.leave_out(
        "targetDevice",
        "faultd shapes both directions in the selected pods, and leaves the targets alone",
    );
    let direction = match spec.text("direction").as_deref() {
        None | Some("to") => "out",
        Some("from") => "in",
        Some("both") => "both",
        Some(_) => {
            spec.error("direction", "it must be to, from or both");
            "out"
        }
    };
    network["direction"] = direction.into();
    // Chaos Mesh spares neither a NodePort's clients, who seem to be the node, nor the kubelet.
    network["includeNodeTraffic"] = true.into();

    let peers = Peers::read(spec, direction);
    let shapes_inbound = action != "partition" && direction != "out";
    if shapes_inbound && (!peers.has_pods || peers.has_external) {
        spec.warn(
            "direction",
            "Chaos Mesh shapes inbound traffic only from a target's pods, and faultd from \
             whoever matches",
        );
    }
    if shapes_inbound && !network["rate"].is_null() {
        spec.warn(
            "direction",
            "inbound, Chaos Mesh gives each sender this rate, and faultd gives it to each receiver",
        );
    }
    if action == "partition" && peers.has_pods && peers.has_external {
        spec.warn(
            "externalTargets",
            "Chaos Mesh may cut the target's pods off from them too; faultd acts only in the selected pods",
        );
    }
    network["peers"] = peers.addresses.into();
    // Chaos Mesh shapes only what leaves a pod, so a packet between two victims is hit once.
    let is_once = shapes_inbound && direction == "both" && peers.has_pods;
    if is_once && !spec.is("mode", "all") {
        spec.warn(
            "direction",
            "a reply from one victim to another is hit twice if it comes through a Service that \
             also has pods which are no victims",
        );
    }
    Effect {
        extra: json!({"peers": peers.resolved, "oncePerPacket": is_once.then_some(true)}),
        ..Effect::of(json!({"network": compact(network)}))
    }
}
