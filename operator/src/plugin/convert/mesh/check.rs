//! StatusCheck.

use serde_json::{Value, json};

use crate::plugin::convert::Fallback;
use crate::plugin::convert::fields::{Fields, compact};

/// Outside a workflow, it becomes one with a single step.
pub fn on_its_own(spec: Fields, fallback: Fallback) -> Value {
    let mut step = json!({"name": "check", "templateType": "Check"});
    fill(spec, &mut step, fallback);
    json!({"entry": "check", "templates": [compact(step)]})
}

/// Puts the check in its template.
pub fn fill(mut given: Fields, made: &mut Value, fallback: Fallback) {
    if given.text("type").is_some_and(|kind| kind != "HTTP") {
        given.error("type", "it must be HTTP");
    }
    if given
        .number("successThreshold")
        .is_some_and(|threshold| threshold > 1)
    {
        given.error(
            "successThreshold",
            "a check of faultd's ends at its first pass",
        );
    }
    given.leave_out("recordsHistoryLimit", "faultd keeps the latest reading");
    let limits = given
        .text("duration")
        .into_iter()
        .chain(made["deadline"].as_str().map(str::to_owned));
    made["deadline"] = limits
        .min_by_key(|text| faultd_proto::quantity::duration(text).unwrap_or_default())
        .into();
    if given.text("mode").as_deref() == Some("Continuous") {
        made["continuous"] = true.into();
        if made["deadline"].is_null() {
            made["deadline"] = fallback.duration(&given, "duration").into();
        }
    }
    let mut http = given.required_object("http");
    http.warn(
        "url",
        "a check reaches only its own namespace's Services, and the hosts in the chart's \
         operator.checkHosts; it reads at once, and follows no redirect",
    );
    let joined = |values: &Value| {
        values
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join(", ")
    };
    let headers = http.take("headers").map(|headers| {
        headers
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, values)| (name.clone(), joined(values)))
            .collect::<Value>()
    });
    let status = http.required_object("criteria").text("statusCode");
    made["check"] = json!({
        "http": compact(json!({
            "url": http.text("url"),
            "method": http.text("method"),
            "headers": headers,
            "body": http.text("body"),
            "status": status,
        })),
        "timeout": format!("{}s", given.number("timeoutSeconds").unwrap_or(1)),
        "interval": format!("{}s", given.number("intervalSeconds").unwrap_or(10)),
        "failureThreshold": given.number("failureThreshold").unwrap_or(3),
    });
}
