//! ChaosBlade's target `network`, but for its hosts entries.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Flags, Mistake, UNSUPPORTED, illegal, missing, mistake};
use crate::{quantity, time};

/// netem holds a jitter to about this, whatever it is given.
const MAX_JITTER: Duration = Duration::from_secs(2);

pub(super) fn fault(action: &str, flags: &mut Flags) -> Result<Value, Mistake> {
    Ok(match action {
        "occupy" => json!({
            "port-hold": {"port": flags.required("port")?, "protocol": flags.take("protocol")},
        }),
        "dns_down" => dns_down(flags),
        "drop" => drop_packets(flags)?,
        _ => netem(action, flags)?,
    })
}

fn dns_down(flags: &mut Flags) -> Value {
    let allowed = flags.list("allow_domain");
    if !allowed.is_empty() {
        return json!({"dns": {"name": "*", "except-name": allowed, "drop": true}});
    }
    json!({
        "network": {
            "partition": true,
            "direction": "out",
            "peer-port": 53,
            "protocol": "tcp,udp",
            "include-node-traffic": true,
        },
    })
}

fn netem(action: &str, flags: &mut Flags) -> Result<Value, Mistake> {
    // Faults stack, so there is nothing to force; and an excluded port is spared at both ends.
    flags
        .switch("force")
        .and(flags.switch("ignore-peer-port"))?;
    let shared = json!({
        "peer": flags.networks("destination-ip"),
        "except-peer": flags.networks("exclude-ip"),
        "except-port": flags.list("exclude-port"),
        "protocol": flags.list("protocol"),
    });
    let with_ports = |(key, ports): (&str, Vec<String>)| {
        if ports.is_empty() {
            return None;
        }
        let mut matcher = shared.clone();
        matcher[key] = ports.into();
        Some(matcher)
    };
    let mut matchers: Vec<_> = [
        ("local-port", flags.list("local-port")),
        ("peer-port", flags.list("remote-port")),
    ]
    .into_iter()
    .filter_map(with_ports)
    .collect();
    matchers.resize(matchers.len().max(1), shared);

    let mut network = json!({
        "interface": flags.required("interface")?,
        "matchers": matchers,
        "include-node-traffic": true,
    });
    if action == "delay" {
        let jitter = flags.with_unit("offset", "ms")?;
        let jitter = jitter.and_then(|text| quantity::duration(&text).ok());
        network["delay"] = flags.required_with_unit("time", "ms")?.into();
        network["jitter"] = jitter.map(|span| time::show(span.min(MAX_JITTER))).into();
    } else {
        network[action] = flags.required_with_unit("percent", "%")?.into();
    }
    if action == "reorder" {
        network["reorder-correlation"] = flags.required_with_unit("correlation", "%")?.into();
        network["reorder-gap"] = flags.number("gap")?.into();
        network["delay"] = flags
            .with_unit("time", "ms")?
            .unwrap_or("10ms".into())
            .into();
    }
    Ok(json!({"network": network}))
}

/// A source is the peer on the way in, and a destination is the peer on the way out.
fn drop_packets(flags: &mut Flags) -> Result<Value, Mistake> {
    let source = flags.networks("source-ip");
    let destination = flags.networks("destination-ip");
    let [source_ports, destination_ports] = ["source-port", "destination-port"].map(|name| {
        flags
            .list(name)
            .iter()
            .map(|ports| ports.replace(':', "-"))
            .collect::<Vec<_>>()
    });
    if [&source, &destination, &source_ports, &destination_ports]
        .iter()
        .all(|list| list.is_empty())
        && !flags.0.contains_key("string-pattern")
    {
        return missing("source-ip|destination-ip|source-port|destination-port");
    }
    let traffic = flags.take("network-traffic").filter(|way| way != "both");
    let protocols = flags.take("protocol").unwrap_or("tcp,udp".into());
    if let Some(other) = traffic
        .as_deref()
        .filter(|way| !["in", "out"].contains(way))
    {
        return illegal("network-traffic", other, "in or out");
    }
    let ways = [
        (
            "in",
            &source,
            &destination,
            &source_ports,
            &destination_ports,
        ),
        (
            "out",
            &destination,
            &source,
            &destination_ports,
            &source_ports,
        ),
    ];
    let possible = ways.into_iter().filter(|(way, _, own_address, ..)| {
        own_address.is_empty() && traffic.as_deref().is_none_or(|only| only == *way)
    });
    let matchers: Vec<_> = possible
        .map(|(way, peers, _, peer_ports, local_ports)| {
            json!({
                "only-direction": way,
                "peer": peers,
                "peer-port": peer_ports,
                "local-port": local_ports,
                "protocol": protocols,
            })
        })
        .collect();
    if matchers.is_empty() {
        return mistake(
            UNSUPPORTED,
            "matching the target's own address is not supported by faultd; \
             give only the other end's, or 0.0.0.0/0 with `network-traffic`",
        );
    }
    Ok(json!({"network": {"partition": true, "matchers": matchers, "include-node-traffic": true}}))
}
