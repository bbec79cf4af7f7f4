//! The API's descriptors, and the rules and comments attached to them.

use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use prost::Name;
use prost_reflect::{
    DescriptorPool, DynamicMessage, EnumDescriptor, FieldDescriptor, MessageDescriptor,
    ReflectMessage,
};

use prost_types::FileDescriptorSet;

use crate::v1::{FieldRule, MessageRule};
use crate::{Invalid, invalid};

/// The encoded `FileDescriptorSet` of the API, comments included.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

pub const DURATION: &str = "google.protobuf.Duration";
pub const TIMESTAMP: &str = "google.protobuf.Timestamp";

static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
    DescriptorPool::decode(&include_bytes!(concat!(env!("OUT_DIR"), "/bare.bin"))[..])
        .expect("protoc wrote these descriptors")
});

/// Each fault's name, with the descriptors of a request and a record that have only that fault.
const SLICES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/slices.rs"));

static FOCUS: OnceLock<DescriptorPool> = OnceLock::new();

/// Makes this process know only the named fault, if that is one. Call it before all else here.
///
/// It is for a short command, which would otherwise spend most of its time on the descriptors of
/// the faults that it does not use.
pub fn focus_on(fault: &str) {
    if let Some((_, slice)) = SLICES.iter().find(|(name, _)| *name == fault) {
        FOCUS.get_or_init(|| DescriptorPool::decode(*slice).expect("the build cut this slice"));
    }
}

pub fn descriptor<M: Name>() -> MessageDescriptor {
    let name = M::full_name();
    let in_focus = FOCUS.get().and_then(|pool| pool.get_message_by_name(&name));
    in_focus
        .or_else(|| POOL.get_message_by_name(&name))
        .expect("every generated message has a descriptor")
}

/// A message with a field of each shape that a fault may have.
#[cfg(feature = "sample")]
pub fn sample() -> MessageDescriptor {
    let encoded = include_bytes!(concat!(env!("OUT_DIR"), "/sample.bin"));
    let pool = DescriptorPool::decode(&encoded[..]).expect("protoc wrote these descriptors");
    pool.get_message_by_name("sample.Sample")
        .expect("sample.proto defines it")
}

/// The field's message, if that has fields of its own to spell: it is no duration, time or map.
pub fn nested(field: &FieldDescriptor) -> Option<MessageDescriptor> {
    let inner = field.kind().as_message()?.clone();
    let is_value = field.is_map() || [DURATION, TIMESTAMP].contains(&inner.full_name());
    (!is_value).then_some(inner)
}

/// An error about a field's value. Errors quote what was given, so a secret's says only the rule.
pub(crate) fn without_secret(field: &FieldDescriptor, error: Invalid) -> Invalid {
    if !field_rule(field).sensitive {
        return error;
    }
    invalid!("its value, which is not shown, is malformed or too long; see the field's help")
}

/// The message in a form that can be walked field by field.
pub fn reflect<M: Name>(message: &M) -> DynamicMessage {
    DynamicMessage::decode(descriptor::<M>(), message.encode_to_vec().as_slice())
        .expect("a message matches its own descriptor")
}

fn option<R: prost::Message + Default>(options: &DynamicMessage, name: &str) -> R {
    let descriptor = options.descriptor();
    let extension = descriptor.parent_pool().get_extension_by_name(name);
    let extension = extension.expect("rules.proto defines it");
    let value = options.get_extension(&extension);
    value
        .as_message()
        .and_then(|rule| rule.transcode_to().ok())
        .unwrap_or_default()
}

/// Every request needs the rules of its fields, and decoding one is slow.
pub fn field_rule(field: &FieldDescriptor) -> &'static FieldRule {
    static RULES: Cache<FieldRule> = Mutex::new(BTreeMap::new());
    cached(&RULES, field.full_name(), || {
        option(&field.options(), "faultd.v1.field")
    })
}

pub fn message_rule(message: &MessageDescriptor) -> &'static MessageRule {
    static RULES: Cache<MessageRule> = Mutex::new(BTreeMap::new());
    cached(&RULES, message.full_name(), || {
        option(&message.options(), "faultd.v1.message")
    })
}

type Cache<R> = Mutex<BTreeMap<String, &'static R>>;

/// The API has a fixed number of names, so what is kept stays bounded.
fn cached<R>(cache: &Cache<R>, name: &str, decode: impl FnOnce() -> R) -> &'static R {
    let mut cache = cache.lock().unwrap_or_else(PoisonError::into_inner);
    cache.get(name).copied().unwrap_or_else(|| {
        cache
            .entry(name.to_owned())
            .or_insert(Box::leak(Box::new(decode())))
    })
}

/// The field's name in flags and files, such as `peer-port`.
pub fn human_name(field: &FieldDescriptor) -> String {
    let name = &field_rule(field).name;
    if name.is_empty() {
        field.name().replace('_', "-")
    } else {
        name.clone()
    }
}

/// The field's comment, as one line.
pub fn comment(field: &FieldDescriptor) -> String {
    static COMMENTED: LazyLock<FileDescriptorSet> = LazyLock::new(|| {
        prost::Message::decode(DESCRIPTORS).expect("protoc wrote these descriptors")
    });
    // In a slice, the field has another position.
    let parent = POOL.get_message_by_name(field.parent_message().full_name());
    let whole = parent.and_then(|parent| parent.get_field(field.number()));
    let field = whole.as_ref().unwrap_or(field);
    let own = field.parent_message().parent_file();
    let files = COMMENTED
        .file
        .iter()
        .filter(|file| file.name() == own.name());
    let mut locations = files
        .flat_map(|file| &file.source_code_info)
        .flat_map(|info| &info.location);
    let text = locations
        .find(|location| location.path == field.path())
        .map(|found| found.leading_comments());
    text.unwrap_or_default()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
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
        .map(|value| {
            (
                value.number(),
                value.name().trim_start_matches(prefix).to_lowercase(),
            )
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;
    use crate::catalogue;

    #[test]
    fn each_fault_has_a_slice_that_describes_it_as_the_whole_does() {
        assert_eq!(SLICES.len(), catalogue::kinds().len());
        for (name, slice) in SLICES {
            let kind = catalogue::named(name).unwrap();
            let pool = DescriptorPool::decode(*slice).unwrap();
            let faults = pool.get_message_by_name("faultd.v1.Fault").unwrap();
            let fields: Vec<_> = faults.fields().collect();
            assert_eq!(fields.len(), 1, "{name}");
            assert_eq!(comment(&fields[0]), comment(&kind.field));
            let message = fields[0].kind().as_message().unwrap().clone();
            for (cut, whole) in message.fields().zip(kind.message.fields()) {
                assert_eq!(cut.field_descriptor_proto(), whole.field_descriptor_proto());
                assert_eq!(
                    cut.options().encode_to_vec(),
                    whole.options().encode_to_vec()
                );
            }
        }
    }
}
