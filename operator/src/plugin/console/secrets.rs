//! Hides what people write into a spec and would not want on a wall.
//!
//! The console never reads a Secret. But a token can stand in a header, a URL, a body or a Task's
//! environment.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use faultd_proto::schema::{self, field_rule, human_name};
use faultd_proto::v1::Fault;
use reqwest::Url;
use serde_json::Value;

pub const HIDDEN: &str = "(hidden)";

/// Each spelling of each field that the proto marks as sensitive.
static SENSITIVE: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let pool = schema::descriptor::<Fault>().parent_pool().clone();
    let mut keys = BTreeSet::new();
    for message in pool.all_messages() {
        for field in message.fields().filter(|field| field_rule(field).sensitive) {
            keys.insert(letters(field.name()));
            keys.insert(letters(&human_name(&field)));
        }
    }
    keys
});

fn letters(key: &str) -> String {
    key.replace(['-', '_'], "").to_lowercase()
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Spec,
    Fault,
    /// An Http step. A chat's webhook has its secret in the path.
    Call,
}

pub fn hidden(spec: &Value) -> Value {
    let mut copy = spec.clone();
    hide_in(&mut copy, Within::Spec);
    copy
}

fn hide_in(value: &mut Value, within: Within) {
    let is_call = value["templateType"] == "Http";
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| hide_in(item, within)),
        Value::Object(fields) => {
            for (key, value) in fields {
                match key.as_str() {
                    // It holds only the names of a Secret's keys.
                    "secret" => {}
                    "fault" => hide_in(value, Within::Fault),
                    _ if within == Within::Fault && SENSITIVE.contains(&letters(key)) => {
                        hide_all(value)
                    }
                    "headers" => hide_all(value),
                    "body" | "json" if within != Within::Fault => hide_all(value),
                    "env" => {
                        let variables = value.as_array_mut().into_iter().flatten();
                        let values = variables.filter_map(|one| one.get_mut("value"));
                        values.for_each(hide_all);
                    }
                    "url" => hide_in_url(value, within),
                    _ if is_call => hide_in(value, Within::Call),
                    _ => hide_in(value, within),
                }
            }
        }
        _ => {}
    }
}

fn hide_all(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(hide_all),
        _ => *value = HIDDEN.into(),
    }
}

fn hide_in_url(value: &mut Value, within: Within) {
    let Some(text) = value.as_str() else {
        return;
    };
    if within != Within::Call && !text.contains(['@', '?']) {
        return;
    }
    *value = match Url::parse(text) {
        Ok(url) => format!("{}/{HIDDEN}", url.origin().ascii_serialization()).into(),
        Err(_) => HIDDEN.into(),
    };
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn tokens_are_hidden_in_every_spelling_and_the_rest_is_kept() {
        let fault = json!({"http": {
            "path": "/cart",
            "header": ["Key=hunter2"],
            "response": {"setHeaders": {"Cookie": "hunter2"}},
        }});
        let spec = json!({
            "checks": [
                {"http": {"url": "http://web/healthz", "headers": {"Key": "hunter2"}}},
                {"http": {"url": "http://ann:hunter2@web/"}},
                {"prometheus": {"url": "http://metrics/?key=hunter2", "query": "up"}},
                {"secret": {"name": "login", "headers": {"X-Org": "tenant"}}},
            ],
            "templates": [
                {"templateType": "Http", "http": {"url": "https://chat.example/hunter2"}},
                {"templateType": "Http", "http": {"json": {"routing_key": "hunter2"}}},
                {"task": {"container": {"env": [{"name": "KEY", "value": "hunter2"}]}}},
                {"experiment": {"fault": fault}},
            ],
        });
        let shown = hidden(&spec).to_string();
        assert!(!shown.contains("hunter2"), "{shown}");
        for kept in [
            "web/healthz",
            "\"up\"",
            "tenant",
            "chat.example",
            "/cart",
            "KEY",
        ] {
            assert!(shown.contains(kept), "{kept}: {shown}");
        }
    }
}
