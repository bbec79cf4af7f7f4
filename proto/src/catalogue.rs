//! The kinds of fault, read from the `Fault` message.

use std::sync::LazyLock;
use std::time::Duration;

use prost::Message;
use prost_reflect::{FieldDescriptor, MessageDescriptor, Value};

use crate::v1::{Fault, Matcher, fault};
use crate::{schema, time};

/// The field that makes a lasting fault act once.
pub const ONCE: &str = "once";

#[derive(Debug)]
pub struct FaultKind {
    /// As in `faultctl inject disk-fill`.
    pub name: String,
    /// Its field in `Fault`.
    pub field: FieldDescriptor,
    pub message: MessageDescriptor,
    pub one_shot: bool,
    pub pod_wide: bool,
    pub examples: &'static [String],
}

static KINDS: LazyLock<Vec<FaultKind>> = LazyLock::new(|| {
    let kind = |field: FieldDescriptor| {
        let message = field.kind().as_message()?.clone();
        let rule = schema::message_rule(&message);
        let name = schema::human_name(&field);
        Some(FaultKind {
            name,
            field,
            message,
            one_shot: rule.one_shot,
            pod_wide: rule.pod_wide,
            examples: &rule.examples,
        })
    };
    schema::descriptor::<Fault>()
        .fields()
        .filter_map(kind)
        .collect()
});

pub fn kinds() -> &'static [FaultKind] {
    &KINDS
}

pub fn named(name: &str) -> Option<&'static FaultKind> {
    kinds().iter().find(|kind| kind.name == name)
}

/// The kinds' names, for a message that lists them.
pub fn names() -> String {
    kinds()
        .iter()
        .map(|kind| kind.name.as_str())
        .collect::<Vec<_>>()
        .join(", ")
}

impl Fault {
    /// Which kind of fault this is; `None` when it is empty.
    pub fn catalogued(&self) -> Option<&'static FaultKind> {
        // The only field is the oneof, so the first key is the kind's field number.
        let (number, _) = prost::encoding::decode_key(&mut self.encode_to_vec().as_slice()).ok()?;
        kinds().iter().find(|kind| kind.field.number() == number)
    }

    pub fn name(&self) -> &'static str {
        self.catalogued().map_or("", |kind| &kind.name)
    }

    pub fn is_pod_wide(&self) -> bool {
        self.catalogued().is_some_and(|kind| kind.pod_wide)
    }

    pub fn runs_on_nodes(&self) -> bool {
        self.catalogued()
            .is_some_and(|kind| !schema::message_rule(&kind.message).not_on_nodes)
    }

    pub fn runs_on_pods(&self) -> bool {
        self.catalogued()
            .is_some_and(|kind| !schema::message_rule(&kind.message).only_on_nodes)
    }

    /// The time in its `grace` field, for which a one-shot fault may take to act.
    pub fn grace(&self) -> Duration {
        let grace = self.setting("grace");
        time::duration(grace.and_then(|grace| grace.as_message()?.transcode_to().ok()))
    }

    pub fn is_one_shot(&self) -> bool {
        self.catalogued().is_some_and(|kind| {
            let may_choose = kind.message.get_field_by_name(ONCE).is_some();
            kind.one_shot || (may_choose && self.setting(ONCE) == Some(Value::Bool(true)))
        })
    }

    fn setting(&self, name: &str) -> Option<Value> {
        let fault = schema::reflect(self);
        let settings = fault.fields().find_map(|(_, value)| value.as_message())?;
        Some(settings.get_field_by_name(name)?.into_owned())
    }

    /// The matchers of a fault that chooses traffic by its addresses and ports.
    pub fn matchers_mut(&mut self) -> Option<&mut Vec<Matcher>> {
        match self.kind.as_mut()? {
            fault::Kind::Network(network) => Some(&mut network.matchers),
            fault::Kind::Reset(reset) => Some(&mut reset.matchers),
            _ => None,
        }
    }
}

impl FaultKind {
    /// This kind of fault with every field unset.
    pub fn blank(&self) -> Fault {
        let mut encoded = Vec::new();
        prost::encoding::bytes::encode(self.field.number(), &Vec::<u8>::new(), &mut encoded);
        Fault::decode(encoded.as_slice()).expect("an empty message is valid in any message field")
    }
}
