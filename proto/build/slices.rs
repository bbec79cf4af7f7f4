//! For each fault, the descriptors that `faultctl inject` needs for it and no others.
//!
//! They are cut as dynamic messages, because prost's own types would drop the options that hold
//! each field's rules.

use std::collections::BTreeSet;
use std::error::Error;
use std::fmt::Write;
use std::path::Path;

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, FieldDescriptor, Kind, Value};

const FAULT: &str = "faultd.v1.Fault";

/// The request, the record, and what holds the rules.
const ROOTS: [&str; 7] = [
    "faultd.v1.InjectRequest",
    "faultd.v1.Experiment",
    "faultd.v1.FieldRule",
    "faultd.v1.MessageRule",
    "google.protobuf.FieldOptions",
    "google.protobuf.FileOptions",
    "google.protobuf.MessageOptions",
];

/// Reads `bare.bin`, and writes `slices.rs`: each fault's name with its encoded descriptors.
pub fn write_all(out: &Path) -> Result<(), Box<dyn Error>> {
    let whole = std::fs::read(out.join("bare.bin"))?;
    let pool = DescriptorPool::decode(whole.as_slice())?;
    let find = |name| pool.get_message_by_name(name).ok_or("a message is missing");
    let files = DynamicMessage::decode(find("google.protobuf.FileDescriptorSet")?, &whole[..])?;
    let roots: Result<Vec<_>, _> = ROOTS.into_iter().map(find).collect();
    let roots: Vec<_> = roots?.into_iter().map(Kind::Message).collect();

    let mut table = String::new();
    for fault in find(FAULT)?.fields() {
        let mut slice = files.clone();
        let needed = reachable(roots.clone(), &fault);
        for file in list(&mut slice, "file")
            .iter_mut()
            .flat_map(Value::as_message_mut)
        {
            cut(file, &needed, &fault);
        }
        let name = fault.name().replace('_', "-");
        let path = out.join(format!("{name}.slice"));
        std::fs::write(&path, slice.encode_to_vec())?;
        writeln!(table, "({name:?}, include_bytes!({path:?})),")?;
    }
    std::fs::write(out.join("slices.rs"), format!("&[{table}]"))?;
    Ok(())
}

/// The full names of the messages and enums that these lead to, but not through another fault.
fn reachable(mut waiting: Vec<Kind>, fault: &FieldDescriptor) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    while let Some(kind) = waiting.pop() {
        match kind {
            Kind::Message(message) if names.insert(message.full_name().to_owned()) => {
                let is_kept = |field: &_| message.full_name() != FAULT || field == fault;
                waiting.extend(message.fields().filter(is_kept).map(|field| field.kind()));
                waiting.extend(message.parent_message().map(Kind::Message));
            }
            Kind::Enum(enumeration) => {
                names.insert(enumeration.full_name().to_owned());
                waiting.extend(enumeration.parent_message().map(Kind::Message));
            }
            _ => {}
        }
    }
    names
}

fn cut(file: &mut DynamicMessage, needed: &BTreeSet<String>, fault: &FieldDescriptor) {
    let package = text(file, "package");
    let full_name = |item: &Value| format!("{package}.{}", name_of(item));
    list(file, "service").clear();
    for kind in ["message_type", "enum_type"] {
        list(file, kind).retain(|item| needed.contains(&full_name(item)));
    }
    let mut messages = list(file, "message_type").iter_mut();
    let of_faults = messages.find(|item| full_name(item) == FAULT);
    if let Some(message) = of_faults.and_then(Value::as_message_mut) {
        list(message, "field").retain(|field| name_of(field) == fault.name());
    }
}

fn list<'a>(message: &'a mut DynamicMessage, field: &str) -> &'a mut Vec<Value> {
    let value = message.get_field_by_name_mut(field);
    value
        .and_then(Value::as_list_mut)
        .expect("descriptor.proto has this list")
}

fn text(message: &DynamicMessage, field: &str) -> String {
    let value = message.get_field_by_name(field);
    let text = value.as_deref().and_then(Value::as_str);
    text.unwrap_or_default().to_owned()
}

fn name_of(item: &Value) -> String {
    let name = item.as_message().map(|message| text(message, "name"));
    name.unwrap_or_default()
}
