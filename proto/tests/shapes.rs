//! Signed, nested and sensitive fields, on a message that has one of each.

#![cfg(test)]

use faultd_proto::{Invalid, human, schema, validate};
use prost_reflect::DynamicMessage;
use serde_json::{Value, json};

fn read(spelled: &Value) -> Result<DynamicMessage, Invalid> {
    let message = human::parse_dynamic(&schema::sample(), spelled)?;
    validate::dynamic(&message)?;
    Ok(message)
}

#[test]
fn each_shape_is_spelled_as_it_was_read() {
    let spelled = json!({
        "offset": "-1h500ms",
        "nudge": -20,
        "value": i64::MIN,
        "reply": {"status": 503, "token": "hunter2"},
    });
    assert_eq!(human::spell_dynamic(&read(&spelled).unwrap()), spelled);
}

#[test]
fn signed_and_nested_values_are_held_to_their_range() {
    for (spelled, expected) in [
        (
            json!({"offset": "-25h"}),
            "offset: -1day1h is out of range; give -1day to 1day",
        ),
        (
            json!({"nudge": "-21"}),
            "nudge: -21 is out of range; give -20 to 19",
        ),
        (
            json!({"reply": {"status": 99}}),
            "reply: status: 99 is out of range; give 100 to 599",
        ),
    ] {
        assert_eq!(read(&spelled).unwrap_err().0, expected);
    }
}

#[test]
fn a_secret_is_in_no_description_and_no_error() {
    let spelled = json!({"reply": {"status": 200, "token": "hunter2"}, "header": "auth=hunter2"});
    assert_eq!(
        human::describe_dynamic(&read(&spelled).unwrap()),
        "reply status=200 token=(hidden) headers=(hidden)"
    );
    for spelled in [json!({"key-file": "hunter2"}), json!({"header": "hunter2"})] {
        let error = read(&spelled).unwrap_err().0;
        assert!(!error.contains("hunter2"), "{error}");
    }
}
