//! The fingerprint that tells a repeated request from another one under the same UID.
//!
//! Digests are stored for good, so this encoding must never change. It hashes set fields in
//! order of number: protobuf bytes are not canonical, and a field added later must not alter
//! the digest of a request that leaves it unset.

use prost_reflect::{DynamicMessage, Value};
use sha2::{Digest as _, Sha256};

use crate::schema;
use crate::v1::InjectRequest;

pub type Digest = [u8; 32];

/// Covers the target, the fault and the duration, as sent.
pub fn digest(request: &InjectRequest) -> Digest {
    let identity = InjectRequest {
        target: request.target.clone(),
        fault: request.fault.clone(),
        duration: request.duration,
        ..Default::default()
    };
    let mut hash = Sha256::new();
    add_message(&mut hash, &schema::reflect(&identity));
    hash.finalize().into()
}

fn add_message(hash: &mut Sha256, message: &DynamicMessage) {
    let mut fields: Vec<_> = message.fields().collect();
    fields.sort_by_key(|(field, _)| field.number());
    add_length(hash, fields.len());
    for (field, value) in fields {
        hash.update(field.number().to_be_bytes());
        add_value(hash, value);
    }
}

fn add_value(hash: &mut Sha256, value: &Value) {
    match value {
        Value::Bool(flag) => hash.update([u8::from(*flag)]),
        Value::I32(number) | Value::EnumNumber(number) => {
            hash.update(i64::from(*number).to_be_bytes())
        }
        Value::I64(number) => hash.update(number.to_be_bytes()),
        Value::U32(number) => hash.update(u64::from(*number).to_be_bytes()),
        Value::U64(number) => hash.update(number.to_be_bytes()),
        Value::F32(number) => hash.update(f64::from(*number).to_be_bytes()),
        Value::F64(number) => hash.update(number.to_be_bytes()),
        Value::String(text) => add_bytes(hash, text.as_bytes()),
        Value::Bytes(bytes) => add_bytes(hash, bytes),
        Value::Message(message) => add_message(hash, message),
        Value::List(items) => {
            add_length(hash, items.len());
            items.iter().for_each(|item| add_value(hash, item));
        }
        Value::Map(entries) => {
            let mut entries: Vec<_> = entries.iter().collect();
            entries.sort_by_key(|(key, _)| *key);
            add_length(hash, entries.len());
            for (key, item) in entries {
                add_value(hash, &key.clone().into());
                add_value(hash, item);
            }
        }
    }
}

fn add_bytes(hash: &mut Sha256, bytes: &[u8]) {
    add_length(hash, bytes.len());
    hash.update(bytes);
}

fn add_length(hash: &mut Sha256, length: usize) {
    hash.update((length as u64).to_be_bytes());
}
