//! ChaosBlade's `pod IO`.

use faultd_proto::chaosblade::{Flags, ILLEGAL, MISSING, Mistake, UNSUPPORTED, mistake};
use faultd_proto::human;
use faultd_proto::v1::Fault;
use serde_json::{Value, json};

use crate::plugin::convert::fields::joined;
use crate::plugin::convert::operations;

/// One for the delay, and one for the error.
pub fn faults(
    mut flags: Flags,
    is_random: bool,
    warnings: &mut Vec<&'static str>,
) -> Result<Vec<Value>, Mistake> {
    let methods = flags.list("method");
    if methods.is_empty() {
        return mistake(MISSING, "less parameter: `method`");
    }
    let Some(path) = flags.take("path") else {
        return mistake(
            MISSING,
            "less parameter: `path`; give the folder that ChaosBlade's sidecar would mount",
        );
    };
    let calls = json!({
        "path": path,
        "operation": operations::from_fuse(&methods).or_else(|why| mistake(UNSUPPORTED, why))?,
        "percent": flags.number("percent")?.filter(|share| (1..100).contains(share)),
    });
    warnings.push(operations::PER_CALL);
    warnings.push("path must be a folder, and needs no sidecar");

    let mut effects = Vec::new();
    if let Some(delay @ 1..) = flags.number("delay")? {
        effects.push(json!({"delay": format!("{delay}ms")}));
    }
    if let Some(errno @ 1..) = flags.number("errno")? {
        effects.push(json!({"error": errno.to_string()}));
    } else if is_random {
        warnings.push("the error is always EIO, and not a random one");
        effects.push(json!({"error": "EIO"}));
    }
    flags.finish("pod IO")?;
    match effects.len() {
        0 => return mistake(MISSING, "less parameter: `delay|errno|random`"),
        1 => {}
        _ => warnings.push("the delay and the error each choose their calls by themselves"),
    }
    let fault =
        |effect| match human::parse::<Fault>(&json!({"io": joined([calls.clone(), effect])})) {
            Ok(fault) => Ok(human::spell(&fault)),
            Err(error) => mistake(ILLEGAL, format!("illegal parameter value: {error}")),
        };
    effects.into_iter().map(fault).collect()
}
