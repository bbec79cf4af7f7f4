//! ChaosBlade's actions and flags as faults, by their meaning. `blade` and `kubectl faultd convert`
//! share it.

mod calls;
mod files;
mod flags;
mod jvm;
mod jvm_matchers;
mod network;
mod services;

use serde_json::{Value, json};

pub use self::flags::{Flags, SWITCHES};
use crate::text::quoted;
use crate::v1::Fault;
use crate::{human, validate};

pub const UNSUPPORTED: u32 = 44000;
pub const MISSING: u32 = 45000;
pub const ILLEGAL: u32 = 46000;

/// A target's actions. An action's first name is its main one.
type Actions = &'static [&'static [&'static str]];

/// The targets that load a machine or its network. [`all_actions`] has the rest.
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

/// faultd's own, for `aws` and `aliyun`. `faultd-cloud` reads those actions.
const CLOUD_SWITCHES: &[&str] = &["accept-loss", "allow-scaling-group", "without-backstop"];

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

/// Every target with its actions. A target may come twice.
pub fn all_actions() -> impl Iterator<Item = (&'static str, &'static [&'static [&'static str]])> {
    let others = [
        files::ACTIONS,
        services::ACTIONS,
        calls::ACTIONS,
        jvm::ACTIONS,
    ];
    ACTIONS.into_iter().chain(others.concat())
}

/// Whether a flag takes no value.
pub fn is_switch(flag: &str) -> bool {
    let all = [&SWITCHES, files::SWITCHES, jvm::SWITCHES, CLOUD_SWITCHES];
    all.iter().any(|switches| switches.contains(&flag))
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
        ("file", _) => files::file(action, &mut flags)?,
        ("script", _) => files::script(action, &mut flags)?,
        ("network", "dns") => files::hosts(&mut flags)?,
        ("systemd", _) => services::systemd(&mut flags)?,
        ("nginx", _) => services::nginx(action, &mut flags)?,
        ("strace", _) => calls::strace(action, &mut flags)?,
        ("time", _) => calls::time(&mut flags)?,
        ("cplus", _) => calls::cplus(action, &mut flags)?,
        ("cpu", _) => cpu(&mut flags)?,
        ("mem", _) => memory(&mut flags)?,
        ("disk", _) => disk(action, &mut flags)?,
        ("network", _) => network::fault(action, &mut flags)?,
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

/// The fault that stands for `blade prepare cplus`.
pub fn cplus_preparation(mut flags: Flags) -> Result<Fault, Mistake> {
    let spelled = calls::preparation(&mut flags)?;
    flags.finish("prepare cplus")?;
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
