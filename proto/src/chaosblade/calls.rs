//! ChaosBlade's targets `strace`, `time` and `cplus`.

use serde_json::{Value, json};

use super::{Actions, Flags, Mistake, classes, illegal, missing};
use crate::calls;

pub(super) const ACTIONS: &[(&str, Actions)] = &[
    ("strace", &[&["delay"], &["error"]]),
    ("time", &[&["travel", "k"]]),
    ("cplus", &[&["delay"], &["return"], &["modify"]]),
];

/// They say how to reach ChaosBlade's helper, and how it would start the program.
const OF_THE_HELPER: [&str; 4] = ["port", "ip", "initParams", "libLoad"];

/// The process is the target, so `flags` no longer has `pid`.
pub(super) fn strace(action: &str, flags: &mut Flags) -> Result<Value, Mistake> {
    let names = flags.list("syscall-name");
    if names.is_empty() {
        return missing("syscall-name");
    }
    let mut settings = choice(flags)?;
    let mut members = Vec::new();
    for name in &names {
        members.extend(classes::calls_of(name)?);
    }
    settings["call"] = members.into();
    if action == "error" {
        settings["error"] = flags.required("return-value")?.into();
        return Ok(json!({"syscall": settings}));
    }
    let mut delay = flags.required("time")?;
    // strace takes a bare number for microseconds.
    if delay.parse::<f64>().is_ok() {
        delay += "us";
    }
    settings["delay"] = delay.into();
    settings["after"] = match flags.required("delay-loc")?.as_str() {
        "enter" => false.into(),
        "exit" => true.into(),
        other => return illegal("delay-loc", other, "enter or exit"),
    };
    Ok(json!({"syscall": settings}))
}

/// strace's `when=first..end+step`, which numbers the calls from 1.
fn choice(flags: &mut Flags) -> Result<Value, Mistake> {
    let mut positive = |name| match flags.number(name)? {
        Some(0) => illegal(name, "0", "1 or more"),
        number => Ok(number),
    };
    let first = positive("first")?;
    let end = positive("end")?;
    let step = positive("step")?;
    // ChaosBlade would ignore them, and hit every call.
    if first.is_none() && (end.is_some() || step.is_some()) {
        return missing("first");
    }
    let start = first.unwrap_or(1);
    let count = match end {
        Some(end) if end < start => {
            return illegal("end", &end.to_string(), "no less than `first`");
        }
        Some(end) => Some((end - start) / step.unwrap_or(1) + 1),
        None if first.is_some() && step.is_none() => Some(1),
        None => None,
    };
    Ok(json!({"skip": start - 1, "step": step, "count": count}))
}

pub(super) fn time(flags: &mut Flags) -> Result<Value, Mistake> {
    // A time daemon is left as it is, and the record says so if it corrects the clock.
    flags.switch("disableNtp")?;
    Ok(json!({"clock": {"offset": flags.required("offset")?}}))
}

pub(super) fn cplus(action: &str, flags: &mut Flags) -> Result<Value, Mistake> {
    for name in OF_THE_HELPER {
        flags.take(name);
    }
    // A process is traced together with those that it starts.
    match flags.take("forkMode").as_deref() {
        None | Some("parent" | "child") => {}
        Some(other) => return illegal("forkMode", other, "parent or child"),
    }
    let place = flags.required("breakLine")?;
    let key = calls::source_line(&place).map_or("function", |_| "line");
    let program = flags.required("fileLocateAndName")?;
    let mut settings = json!({
        key: place,
        "binary": program.rsplit('/').next(),
        "process": flags.required("processName")?,
    });
    match action {
        "delay" => {
            let seconds = flags.required("delayDuration")?;
            settings["delay"] = format!("{seconds}s").into();
        }
        "return" => settings["return"] = flags.required("returnValue")?.into(),
        _ => {
            let name = flags.required("variableName")?;
            let value = flags.required("variableValue")?;
            settings["set"] = format!("{name}={value}").into();
        }
    }
    Ok(json!({"native": settings}))
}

/// `prepare cplus` only leaves a record.
pub(super) fn preparation(flags: &mut Flags) -> Result<Value, Mistake> {
    flags.number("port")?;
    flags.take("ip");
    Ok(json!({"noop": {}}))
}
