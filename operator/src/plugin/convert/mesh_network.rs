//! Chaos Mesh's NetworkChaos.

use serde_json::{Value, json};

use super::fields::{Fields, compact};
use super::mesh_selector;

/// The actions that netem does, each of which has its settings under its own name.
const IMPAIRMENTS: [&str; 5] = ["delay", "loss", "duplicate", "corrupt", "rate"];

fn percent(fields: &mut Fields, key: &str) -> Option<String> {
    fields
        .text(key)
        .filter(|text| text.parse() != Ok(0.0))
        .map(|text| format!("{text}%"))
}

/// In tc's units, where `bps` is bytes.
fn rate(fields: &mut Fields) -> Option<String> {
    let text = fields.text("rate")?.to_lowercase();
    let Some(bytes) = text.trim().strip_suffix("bps") else {
        return Some(text);
    };
    let (number, prefix) = bytes.split_at(bytes.trim_end_matches(['k', 'm', 'g', 't']).len());
    let bits = number
        .trim()
        .parse::<u64>()
        .inspect_err(|_| fields.error("rate", "it is not a rate"))
        .ok()?
        .saturating_mul(8);
    Some(format!("{bits}{prefix}bit"))
}

fn impair(name: &str, mut settings: Fields, network: &mut Value) {
    match name {
        "delay" => {
            let jitter = settings.text("jitter");
            let correlation = percent(&mut settings, "correlation");
            let jitter = jitter.filter(|text| {
                !faultd_proto::quantity::duration(text).is_ok_and(|jitter| jitter.is_zero())
            });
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

/// The fault. Peers that need resolving are added to `peers`.
pub fn network(spec: &mut Fields, peers: &mut Vec<Value>) -> Value {
    let action = spec.text("action").unwrap_or_default();
    let mut network = json!({});
    for name in IMPAIRMENTS.into_iter().chain(["bandwidth"]) {
        // Chaos Mesh merges all of netem's settings, whichever of its actions is named.
        let is_used = if name == "bandwidth" {
            action == name
        } else {
            action == "netem" || IMPAIRMENTS.contains(&action.as_str())
        };
        match is_used.then(|| spec.object(name)).flatten() {
            Some(settings) => impair(name, settings, &mut network),
            None => spec.leave_out(name, "Chaos Mesh ignores it for this action"),
        }
    }
    if action == "partition" {
        network["partition"] = true.into();
    } else {
        network["interfaces"] = json!([spec.text("device").unwrap_or("eth0".into())]);
    }
    spec.text("device")
        .into_iter()
        .for_each(|device| network["interfaces"] = json!([device]));
    spec.leave_out(
        "targetDevice",
        "faultd shapes both directions in the selected pods, and leaves the targets alone",
    );
    network["direction"] = match spec.text("direction").as_deref() {
        None | Some("to") => "out",
        Some("from") => "in",
        Some("both") => "both",
        Some(_) => {
            spec.error("direction", "it must be to, from or both");
            "out"
        }
    }
    .into();

    if let Some(mut target) = spec.object("target") {
        let pods = mesh_selector::pods(&mut target);
        let (mode, count, percent) = mesh_selector::mode(&mut target);
        match mode {
            "all" => target.warn(
                "mode",
                "faultd also matches the addresses of the Services in front of these pods",
            ),
            "upToPercent" => target.error("mode", "faultd draws a fixed count or share of peers"),
            _ if mode != "one" && count.or(percent).is_none() => {
                target.error("value", "it is missing")
            }
            _ => {}
        }
        peers.push(compact(json!({
            "pods": pods,
            "count": count.or((mode == "one").then_some(1)),
            "percent": percent,
        })));
    }
    let mut addresses = Vec::new();
    let external = spec.texts("externalTargets");
    for name in external {
        match (
            name.parse::<ipnet::IpNet>(),
            name.parse::<std::net::IpAddr>(),
        ) {
            (Ok(prefix), _) => addresses.push(prefix.trunc().to_string()),
            (_, Ok(_)) => addresses.push(name),
            _ if name.contains(':') => spec.error(
                "externalTargets",
                format!("{name} names a port; write it as peers and peerPorts in the result"),
            ),
            _ => peers.push(json!({"host": name})),
        }
    }
    if peers.is_empty() && addresses.is_empty() {
        spec.warn(
            "action",
            "faultd spares traffic with the node, such as the kubelet's probes, \
             unless you add includeNodeTraffic",
        );
    }
    network["peers"] = addresses.into();
    compact(network)
}
