//! TimeChaos.

use serde_json::{Value, json};

use crate::plugin::convert::fields::Fields;
use crate::plugin::convert::parts;

const WALL_CLOCKS: [&str; 2] = ["CLOCK_REALTIME", "CLOCK_REALTIME_COARSE"];

pub fn fault(spec: &mut Fields) -> Value {
    let clocks = spec.texts("clockIds");
    let is_other = |clock: &&String| !WALL_CLOCKS.contains(&clock.as_str());
    if let Some(other) = clocks.iter().find(is_other) {
        spec.error(
            "clockIds",
            format!(
                "faultd shifts the wall clock only, since {other} would step back at the end; \
                 keep CLOCK_REALTIME"
            ),
        );
    }
    spec.warn(
        "timeOffset",
        "faultd also shifts time(), the coarse wall clock, and programs that start later",
    );
    match spec.required_text("timeOffset") {
        Some(offset) => parts::spell(spec, &json!({"clock": {"offset": offset}})),
        None => Value::Null,
    }
}
