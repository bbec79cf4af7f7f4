//! JSON merge patches (RFC 7396). What a patch does not name keeps its spelling, where a parsed
//! number would lose digits.

use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

/// Fails unless `document` is JSON.
pub fn merged(document: &[u8], patch: &Value) -> serde_json::Result<Vec<u8>> {
    let merged = merge(serde_json::from_slice(document)?, patch)?;
    Ok(merged.get().into())
}

fn merge(target: &RawValue, patch: &Value) -> serde_json::Result<Box<RawValue>> {
    let Value::Object(changes) = patch else {
        return to_raw_value(patch);
    };
    // Anything but an object is replaced by one.
    let mut members: IndexMap<String, Box<RawValue>> =
        serde_json::from_str(target.get()).unwrap_or_default();
    for (key, change) in changes {
        if change.is_null() {
            members.shift_remove(key);
        } else {
            let old = members.get(key).map_or(RawValue::NULL, AsRef::as_ref);
            members.insert(key.clone(), merge(old, change)?);
        }
    }
    to_raw_value(&members)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_is_named_changes() {
        let document = br#"{"price":1.10,"id":123456789012345678901,"a":{"b":1,"c":2},"d":[1]}"#;
        let patch = json!({"a": {"b": null}, "d": {"e": {"f": null}}, "g": [null]});
        let expected =
            r#"{"price":1.10,"id":123456789012345678901,"a":{"c":2},"d":{"e":{}},"g":[null]}"#;
        assert_eq!(merged(document, &patch).unwrap(), expected.as_bytes());
    }
}
