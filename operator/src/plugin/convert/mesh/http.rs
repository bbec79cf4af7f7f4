//! HTTPChaos.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::plugin::convert::fields::{Fields, as_text, joined, prune};
use crate::plugin::convert::parts;

const OTHER_PHASE: &str = "Chaos Mesh ignores it for this target";

pub fn fault(spec: &mut Fields) -> Value {
    spec.refuse(
        "tls",
        "faultd holds no keys, and leaves TLS as it is; use the faults network or reset",
    );
    spec.warn(
        "port",
        "as in Chaos Mesh, connections that are open already escape it; \
         remove keepConnections to have them reset at the start",
    );
    let requests = json!({
        "port": Vec::from_iter(spec.required_text("port")),
        "direction": "both",
        "path": Vec::from_iter(spec.text("path")),
        "method": Vec::from_iter(spec.text("method")),
        "header": spec.pairs("request_headers"),
        "keep-connections": true,
        // Chaos Mesh spares neither a NodePort's clients nor the kubelet.
        "include-node-traffic": true,
        "include-probes": true,
    });
    let target = spec.text("target");
    let is_response = target.as_deref() == Some("Response");
    if !is_response && target.as_deref() != Some("Request") {
        spec.error("target", "it must be Request or Response");
    }
    let action = action(spec, is_response);
    if action
        .as_object()
        .is_none_or(|settings| settings.is_empty())
    {
        spec.error(
            "",
            "it has no abort, delay, replace or patch that acts, so it does nothing",
        );
    }
    let waits = action.get("abort").or(action.get("delay")).is_some();
    let answers = answers(spec, is_response, waits);
    let settings = prune(joined([requests, answers, action]));
    parts::spell(spec, &json!({"http": settings}))
}

fn action(spec: &mut Fields, is_response: bool) -> Value {
    if spec.text("abort").is_some_and(|abort| abort == "true") {
        for key in ["delay", "replace", "patch"] {
            spec.leave_out(key, "Chaos Mesh aborts first, and never gets to it");
        }
        return json!({"abort": true});
    }
    let replaced = spec.object("replace");
    let replaced = replaced.map(|given| replace(given, is_response));
    let patched = spec.object("patch").map(|given| patch(given, is_response));
    let changes = joined([replaced.into(), patched.into()]);
    let message = if is_response { "response" } else { "request" };
    prune(json!({"delay": spec.text("delay"), message: changes}))
}

/// Which of the server's answers it acts on.
fn answers(spec: &mut Fields, is_response: bool, waits: bool) -> Value {
    if !is_response {
        spec.leave_out("code", OTHER_PHASE);
        spec.leave_out("response_headers", OTHER_PHASE);
        return Value::Null;
    }
    let status = spec.number("code");
    let headers = spec.pairs("response_headers");
    let is_after = waits || status.is_some() || !headers.is_empty();
    json!({
        "after": is_after.then_some(true),
        "server-status": status,
        "server-header": headers,
    })
}

fn replace(mut given: Fields, is_response: bool) -> Value {
    let shared = json!({"set-header": given.pairs("headers"), "body": body(&mut given)});
    let own = if is_response {
        json!({"status": given.number("code")})
    } else {
        json!({
            "path": given.text("path"),
            "method": given.text("method"),
            "query": given.pairs("queries"),
        })
    };
    for key in ["code", "path", "method", "queries"] {
        given.leave_out(key, OTHER_PHASE);
    }
    joined([shared, own])
}

fn body(replace: &mut Fields) -> Option<String> {
    let encoded = replace.text("body")?.replace(['\r', '\n'], "");
    let decoded = BASE64_STANDARD.decode(encoded).ok();
    let text = decoded.and_then(|bytes| String::from_utf8(bytes).ok());
    if text.is_none() {
        replace.error("body", "it must be text, in base64");
    }
    text
}

fn patch(mut given: Fields, is_response: bool) -> Value {
    let merge = given.object("body").and_then(|mut body| {
        if body.text("type").as_deref() != Some("JSON") {
            body.error("type", "it must be JSON");
        }
        body.required_text("value")
    });
    if is_response {
        given.leave_out("queries", OTHER_PHASE);
    }
    given.refuse(
        "queries",
        "faultd sets a parameter, and adds no second one; move them to replace.queries",
    );
    json!({"merge-json": merge, "add-header": added_headers(&mut given)})
}

fn added_headers(patch: &mut Fields) -> BTreeMap<String, String> {
    let mut headers = BTreeMap::<String, String>::new();
    for pair in patch.items("headers") {
        let Some([name, value]) = pair.as_array().map(Vec::as_slice) else {
            patch.error("headers", "each must be a name and a value");
            continue;
        };
        let name = as_text(name.clone()).to_lowercase();
        let value = as_text(value.clone());
        match headers.get_mut(&name) {
            None => {
                headers.insert(name, value);
            }
            Some(_) if name == "set-cookie" => {
                patch.error("headers", "faultd adds one Set-Cookie at most");
            }
            Some(earlier) => {
                patch.warn("headers", "the values of one name are joined by commas");
                *earlier += &format!(", {value}");
            }
        }
    }
    headers
}
