//! The `target` and the `externalTargets` of a NetworkChaos.

use std::net::IpAddr;

use ipnet::IpNet;
use serde_json::{Value, json};

use super::selector;
use crate::plugin::convert::fields::{Fields, compact};

#[derive(Default)]
pub struct Peers {
    /// For the fault itself.
    pub addresses: Vec<String>,
    /// For the Experiment's `peers`.
    pub resolved: Vec<Value>,
    pub has_pods: bool,
    pub has_external: bool,
}

/// An address or a CIDR, as faultd takes it.
fn address(text: &str) -> Option<String> {
    match text.parse::<IpNet>() {
        Ok(network) => Some(network.trunc().to_string()),
        Err(_) => text.parse::<IpAddr>().ok().map(|_| text.to_owned()),
    }
}

impl Peers {
    pub fn read(spec: &mut Fields, direction: &str) -> Self {
        let mut peers = Self::default();
        if let Some(target) = spec.object("target") {
            peers.resolved.push(pods(target));
            peers.has_pods = true;
        }
        for name in spec.texts("externalTargets") {
            peers.has_external = true;
            peers.add_external(spec, name.trim(), direction);
        }
        peers
    }

    fn add_external(&mut self, spec: &Fields, name: &str, direction: &str) {
        if let Some(address) = address(name) {
            self.addresses.push(address);
            return;
        }
        let Some((host, port)) = name.rsplit_once(':') else {
            self.resolved.push(json!({"host": name}));
            return;
        };
        let Ok(port @ 1..) = port.parse::<u16>() else {
            spec.error("externalTargets", format!("{name} does not end in a port"));
            return;
        };
        let host = host.trim_matches(['[', ']']);
        let host = address(host).unwrap_or(host.to_owned());
        // Chaos Mesh compares it with a packet's destination, whichever way that goes.
        let key = if direction == "in" {
            "localPort"
        } else {
            "port"
        };
        self.resolved.push(json!({"host": host, key: port}));
    }
}

fn pods(mut target: Fields) -> Value {
    let chosen = selector::victims(&mut target);
    match chosen["mode"].as_str() {
        Some("upToPercent") => target.error("mode", "faultd draws a fixed count or share of peers"),
        Some("all") => target.warn(
            "mode",
            "faultd also matches the addresses of the Services in front of these pods",
        ),
        _ => target.warn(
            "mode",
            "faultd also matches a Service's address, if all of its pods are drawn",
        ),
    }
    let one = (chosen["mode"] == "one").then_some(1);
    compact(json!({
        "pods": chosen["selector"]["pods"],
        "count": chosen["count"].as_u64().or(one),
        "percent": chosen["percent"],
    }))
}
