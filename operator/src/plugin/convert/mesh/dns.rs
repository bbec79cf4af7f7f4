//! DNSChaos.

use serde_json::{Value, json};

use crate::plugin::convert::fields::{Fields, compact};
use crate::plugin::convert::parts;

/// From the ranges that are kept for documentation.
const NOBODYS_ADDRESSES: [&str; 2] = ["192.0.2.1", "2001:db8::1"];

const CLUSTER_NAMES: &str = "*.cluster.local";

pub fn fault(spec: &mut Fields) -> Value {
    spec.leave_out(
        "containerNames",
        "faultd acts on the queries of all the pod's containers",
    );
    let mut settings = match spec.text("action").as_deref() {
        Some("error") => json!({"error": "servfail"}),
        Some("random") => {
            spec.warn(
                "action",
                format!(
                    "a random address may be someone's, so faultd answers {}, and lets queries \
                     for other types pass",
                    NOBODYS_ADDRESSES.join(" or ")
                ),
            );
            json!({"answer": NOBODYS_ADDRESSES})
        }
        _ => {
            spec.error("action", "it must be error or random");
            spec.take("patterns");
            return Value::Null;
        }
    };
    let mut names = spec.texts("patterns");
    if names.iter().any(|name| !name.ends_with('*')) {
        spec.warn(
            "patterns",
            "faultd also matches a name that has one of the pod's search suffixes after it",
        );
    }
    // Up to 1.1, a scope stood where the patterns do.
    match spec.text("scope").as_deref() {
        None | Some("all") => {}
        Some("inner") if names.is_empty() => names.push(CLUSTER_NAMES.into()),
        Some("outer") if names.is_empty() => settings["except-name"] = json!([CLUSTER_NAMES]),
        Some(_) => spec.error("scope", "it must be all, inner or outer, with no patterns"),
    }
    if names.is_empty() {
        names.push("*".into());
    }
    settings["name"] = names.into();
    parts::spell(spec, &json!({"dns": compact(settings)}))
}
