//! The API's descriptors, and the rules and comments attached to them.

use std::sync::LazyLock;

use prost::Name;
use prost_reflect::{
    DescriptorPool, DynamicMessage, EnumDescriptor, FieldDescriptor, MessageDescriptor,
};

use crate::v1::{FieldRule, MessageRule};

/// The encoded `FileDescriptorSet` of the API, comments included.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

pub const DURATION: &str = "google.protobuf.Duration";
pub const TIMESTAMP: &str = "google.protobuf.Timestamp";

static POOL: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(DESCRIPTORS).expect("protoc wrote these descriptors"));

pub fn descriptor<M: Name>() -> MessageDescriptor {
    POOL.get_message_by_name(&M::full_name()).expect("every generated message has a descriptor")
}

/// The message in a form that can be walked field by field.
pub fn reflect<M: Name>(message: &M) -> DynamicMessage {
    DynamicMessage::decode(descriptor::<M>(), message.encode_to_vec().as_slice())
        .expect("a message matches its own descriptor")
}

fn option<R: prost::Message + Default>(options: &DynamicMessage, name: &str) -> R {
    let extension = POOL.get_extension_by_name(name).expect("rules.proto defines it");
    let value = options.get_extension(&extension);
    value.as_message().and_then(|rule| rule.transcode_to().ok()).unwrap_or_default()
}

pub fn field_rule(field: &FieldDescriptor) -> FieldRule {
    option(&field.options(), "faultd.v1.field")
}

pub fn message_rule(message: &MessageDescriptor) -> MessageRule {
    option(&message.options(), "faultd.v1.message")
}

/// The field's name in flags and files, such as `peer-port`.
pub fn human_name(field: &FieldDescriptor) -> String {
    let name = field_rule(field).name;
    if name.is_empty() { field.name().replace('_', "-") } else { name }
}

/// The field's comment, as one line.
pub fn comment(field: &FieldDescriptor) -> String {
    let file = field.parent_message().parent_file();
    let mut locations =
        file.file_descriptor_proto().source_code_info.iter().flat_map(|info| &info.location);
    let text = locations
        .find(|location| location.path == field.path())
        .map(|found| found.leading_comments());
    text.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// An enum value's name without its type's prefix: `OUTCOME_TARGET_GONE` is `TARGET_GONE`.
pub fn short_name(name: &str) -> &str {
    name.split_once('_').map_or(name, |(_, rest)| rest)
}

/// The values that a caller may choose, by number and by lower-case name.
pub fn choices(enumeration: &EnumDescriptor) -> Vec<(i32, String)> {
    let unset = enumeration.default_value();
    let prefix = unset.name().trim_end_matches("UNSPECIFIED");
    enumeration
        .values()
        .filter(|value| value.number() != 0)
        .map(|value| (value.number(), value.name().trim_start_matches(prefix).to_lowercase()))
        .collect()
}
