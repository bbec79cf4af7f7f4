//! ChaosBlade's actions and flags as faults, by their meaning. `blade` and `kubectl faultd convert`
//! share it.

mod flags;
mod jvm;
mod jvm_matchers;

use serde_json::{Value, json};

pub use self::flags::{Flags, SWITCHES};
use crate::text::quoted;
use crate::v1::Fault;
use crate::{human, validate};

pub const UNSUPPORTED: u32 = 44000;
pub const MISSING: u32 = 45000;
pub const ILLEGAL: u32 = 46000;

/// Each target outside the JVM, with its actions. An action's first name is its main one.
pub const ACTIONS: [(&str, &[&[&str]]); 6] = [
    ("cpu", &[&["fullload", "fl", "load"]]),
    ("mem", &[&["load"]]),
    ("disk", &[&["fill"], &["burn"]]),
    (
        "network",
        &[
            &["delay"],
            &["loss"],
            &["duplicate"],
            &["corrupt"],
            &["reorder"],
            &["drop"],
            &["dns_down"],
            &["occupy"],
        ],
    ),
    ("process", &[&["kill", "k"], &["stop", "f"], &["load", "l"]]),
    ("container", &[&["remove", "rm"]]),
];

/// An error with ChaosBlade's code for it.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Mistake {
    pub code: u32,
    pub message: String,
}

pub fn mistake<T>(code: u32, message: impl Into<String>) -> Result<T, Mistake> {
    Err(Mistake {
        code,
        message: message.into(),
    })
}

fn missing<T>(names: &str) -> Result<T, Mistake> {
    mistake(MISSING, format!("less parameter: `{names}`"))
}

fn illegal<T>(flag: &str, value: &str, allowed: &str) -> Result<T, Mistake> {
    let value = quoted(value);
    mistake(
        ILLEGAL,
        format!("illegal `{flag}` parameter value: {value}; give {allowed}"),
    )
}

/// As [`ACTIONS`], with the targets inside the JVM too.
pub fn all_actions() -> impl Iterator<Item = (&'static str, &'static [&'static [&'static str]])> {
    ACTIONS.into_iter().chain(jvm::ACTIONS.iter().copied())
}

/// Whether a flag takes no value.
pub fn is_switch(flag: &str) -> bool {
    SWITCHES.contains(&flag) || jvm::SWITCHES.contains(&flag)
}

/// The main name of an action that is supported.
pub fn action_name(target: &str, action: &str) -> Result<&'static str, Mistake> {
    let mut actions = all_actions()
        .filter(|(name, _)| *name == target)
        .flat_map(|(_, actions)| actions.iter());
    match actions.find(|names| names.contains(&action)) {
        Some(names) => Ok(names[0]),
        None if (target, action) == ("jvm", "script") => mistake(UNSUPPORTED, jvm::NO_SCRIPTS),
        None => mistake(
            UNSUPPORTED,
            format!(
                "{} is not supported by faultd; see `blade help`",
                quoted(format!("{target} {action}").trim())
            ),
        ),
    }
}

fn without_nulls(value: &mut Value) {
    if let Value::Object(entries) = value {
        entries.retain(|_, value| !value.is_null());
        entries.values_mut().for_each(without_nulls);
    }
}

/// `flags` must hold only those of the action itself.
pub fn fault(target: &str, action: &str, mut flags: Flags) -> Result<Fault, Mistake> {
    let action = action_name(target, action)?;
    let spelled = match (target, action) {
        _ if jvm::has_target(target) => jvm::fault(target, action, &mut flags)?,
        ("cpu", _) => cpu(&mut flags)?,
        ("mem", _) => memory(&mut flags)?,
        ("disk", _) => disk(action, &mut flags)?,
        ("network", "occupy") => json!({"port-hold": {"port": flags.required("port")?}}),
        ("network", "dns_down") => {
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
        ("network", "drop") => drop_packets(&mut flags)?,
        ("network", _) => netem(action, &mut flags)?,
        ("process", "load") => json!({"pid-exhaust": {"count": flags.number("count")?}}),
        ("process", _) => signal(action, &mut flags)?,
        _ => flags
            .switch("force")
            .map(|_| json!({"container-kill": {}}))?,
    };
    flags.finish(&format!("{target} {action}"))?;
    checked(spelled)
}

/// The fault that stands for `blade prepare jvm`.
pub fn preparation(mut flags: Flags) -> Result<Fault, Mistake> {
    let spelled = jvm::preparation(&mut flags)?;
    flags.finish("prepare jvm")?;
    checked(spelled)
}

fn checked(mut spelled: Value) -> Result<Fault, Mistake> {
    without_nulls(&mut spelled);
    let fault = human::parse(&spelled).and_then(|fault| {
        validate::fault(&fault)?;
        Ok(fault)
    });
    fault.or_else(|error| mistake(ILLEGAL, format!("illegal parameter value: {error}")))
}

fn cpu(flags: &mut Flags) -> Result<Value, Mistake> {
    let counted = flags
        .number("cpu-count")?
        .filter(|count| *count > 0)
        .map(|count| format!("0-{}", count - 1));
    let percent = flags
        .with_unit("cpu-percent", "%")?
        .unwrap_or("100%".into());
    Ok(json!({
        "cpu": {
            "percent": percent,
            "cpus": flags.take("cpu-list").or(counted),
            "ramp": flags.with_unit("climb-time", "s")?,
        },
    }))
}

fn memory(flags: &mut Flags) -> Result<Value, Mistake> {
    // Ours gives way before the kernel would kill it.
    flags.switch("avoid-being-killed")?;
    let percent = flags.with_unit("mem-percent", "%")?;
    let reserve = flags.with_unit("reserve", "Mi")?;
    let leave = reserve.filter(|_| percent.is_none());
    let percent = percent.or(leave.is_none().then(|| "100%".into()));
    let rate = flags.with_unit("rate", "Mi")?.unwrap_or("100Mi".into());
    match flags.take("mode").as_deref() {
        None | Some("ram") => {
            Ok(json!({"memory": {"percent": percent, "leave": leave, "rate": rate}}))
        }
        Some("cache") => flags
            .switch("include-buffer-cache")
            .map(|_| json!({"memory": {"percent": percent, "leave": leave, "mode": "cache"}})),
        Some(other) => illegal("mode", other, "ram or cache"),
    }
}

fn disk(action: &str, flags: &mut Flags) -> Result<Value, Mistake> {
    let path = flags.take("path").unwrap_or("/".into());
    let size = flags.with_unit("size", "Mi")?;
    if action == "burn" {
        return match (flags.switch("read")?, flags.switch("write")?) {
            (false, false) => missing("read|write"),
            (read, write) => Ok(json!({
                "disk-burn": {
                    "path": path,
                    "read": read,
                    "write": write,
                    "block": size.unwrap_or("10Mi".into()),
                },
            })),
        };
    }
    let levels = [
        ("percent", flags.with_unit("percent", "%")?),
        ("leave", flags.with_unit("reserve", "Mi")?),
        ("size", size),
    ];
    match levels.into_iter().find(|(_, level)| level.is_some()) {
        Some((key, level)) => Ok(json!({"disk-fill": {"path": path, key: level}})),
        None => missing("size|percent|reserve"),
    }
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
        network["delay"] = flags
            .with_unit("time", "ms")?
            .map_or_else(|| missing("time"), Ok)?
            .into();
        network["jitter"] = flags.with_unit("offset", "ms")?.into();
    } else {
        network[action] = format!("{}%", flags.required("percent")?).into();
    }
    if action == "reorder" {
        network["reorder-correlation"] = format!("{}%", flags.required("correlation")?).into();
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
    let traffic = flags.take("network-traffic");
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
                "protocol": "tcp,udp",
            })
        })
        .collect();
    if matchers.is_empty() {
        return mistake(
            UNSUPPORTED,
            "matching the target's own address is not supported by faultd; \
             give only the other end's",
        );
    }
    Ok(json!({"network": {"partition": true, "matchers": matchers, "include-node-traffic": true}}))
}

fn signal(action: &str, flags: &mut Flags) -> Result<Value, Mistake> {
    let ways = [
        ("command-line", Vec::from_iter(flags.take("process"))),
        ("name", Vec::from_iter(flags.take("process-cmd"))),
        ("listening-port", flags.list("local-port")),
        ("process-id", flags.list("pid")),
    ];
    let Some((key, values)) = ways.into_iter().find(|(_, values)| !values.is_empty()) else {
        return missing("pid|process|process-cmd|local-port");
    };
    let mut settings = json!({
        key: values,
        "count": flags.number("count")?,
        "exclude": flags.list("exclude-process"),
    });
    if action == "kill" {
        settings["signal"] = flags.take("signal").into();
    }
    Ok(json!({format!("process-{action}"): settings}))
}

#[cfg(test)]
mod tests;
