//! The tags that let anyone find a fault and undo it, with no other record.
//!
//! Their keys have no slash, which EC2 refuses on an instance that shows its tags as metadata.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::Action;
use crate::change::Change;
use crate::resource::{Kind, Link, Resource};

/// With the value `true`, on a resource or on its instance: faults may hit it.
pub const ALLOW: &str = "faultd:allow";

pub const UID: &str = "faultd:uid";
const DEADLINE: &str = "faultd:deadline";
const UNDO: &str = "faultd:undo";
pub const KEYS: [&str; 3] = [UID, DEADLINE, UNDO];

/// How much of the resource's ID is in its mark. Tags get copied to snapshots and clones, and this
/// tells a copy from the original.
const ID_TAIL: usize = 6;

#[derive(Debug, Clone, PartialEq)]
pub struct Mark {
    pub uid: String,
    pub deadline: Timestamp,
    pub has_backstop: bool,
    pub change: Change,
}

fn tail(id: &str) -> &str {
    &id[id.floor_char_boundary(id.len().saturating_sub(ID_TAIL))..]
}

/// The `key=value` words of a resource's undo tag.
fn fields(resource: &Resource) -> BTreeMap<&str, &str> {
    let words = resource
        .tags
        .get(UNDO)
        .map_or("", String::as_str)
        .split(' ');
    words.filter_map(|word| word.split_once('=')).collect()
}

/// The UID of the fault that holds a resource.
pub fn holder(resource: &Resource) -> Option<&String> {
    let original = fields(resource).get("r").copied();
    let is_a_copy = original.is_some_and(|original| original != tail(&resource.id));
    resource.tags.get(UID).filter(|_| !is_a_copy)
}

impl Mark {
    /// The keys in the undo tag are short, because Aliyun allows a value 128 characters.
    pub fn tags(&self) -> [(&'static str, String); 3] {
        let change = &self.change;
        let link = &change.link;
        let card = link.card.map(|card| card.to_string()).unwrap_or_default();
        let switches = [
            ('b', self.has_backstop),
            ('d', link.deleted_with_instance),
            ('p', link.is_primary),
            ('r', change.is_reversed),
        ];
        let switches: String = switches
            .into_iter()
            .filter_map(|(letter, is_on)| is_on.then_some(letter))
            .collect();
        let fields = [
            ("f", change.action.name()),
            ("r", tail(&change.resource)),
            ("p", &change.part),
            ("i", &link.instance),
            ("n", &link.interface),
            ("a", &link.address),
            ("s", &link.slot),
            ("c", &card),
            ("t", &link.started),
            ("o", &switches),
        ];
        let given = fields.iter().filter(|(_, value)| !value.is_empty());
        let words: Vec<_> = given.map(|(key, value)| format!("{key}={value}")).collect();
        [
            (UID, self.uid.clone()),
            (DEADLINE, format!("{:.0}", self.deadline)),
            (UNDO, words.join(" ")),
        ]
    }

    /// `None` if the resource has no mark of its own that can be read.
    pub fn read(kind: Kind, resource: &Resource) -> Option<Self> {
        let fields = fields(resource);
        let field = |key: &str| fields.get(key).copied().unwrap_or_default();
        let is_on = |letter: char| field("o").contains(letter);
        let action = Action::named(field("f")).filter(|action| action.kind() == kind)?;
        let link = Link {
            instance: field("i").into(),
            interface: field("n").into(),
            address: field("a").into(),
            slot: field("s").into(),
            card: field("c").parse().ok(),
            deleted_with_instance: is_on('d'),
            started: field("t").into(),
            is_primary: is_on('p'),
        };
        Some(Self {
            uid: holder(resource)?.clone(),
            deadline: resource.tags.get(DEADLINE)?.parse().ok()?,
            has_backstop: is_on('b'),
            change: Change {
                action,
                resource: resource.id.clone(),
                part: field("p").into(),
                is_reversed: is_on('r'),
                link,
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tagged(id: &str, mark: &Mark) -> Resource {
        Resource {
            id: id.into(),
            tags: mark.tags().map(|(key, value)| (key.into(), value)).into(),
            ..Resource::default()
        }
    }

    #[test]
    fn the_longest_mark_fits_aliyun_and_reads_back_only_on_its_own_resource() {
        let mark = Mark {
            uid: "drill-1".into(),
            deadline: "2027-01-01T10:00:00Z".parse().unwrap(),
            has_backstop: true,
            change: Change {
                action: Action::ElasticAddressUnbind,
                resource: "eip-2zeerraiwb7ujsxdcabcd".into(),
                part: String::new(),
                is_reversed: true,
                link: Link {
                    instance: "i-bp67acfmxazb4p0abcde".into(),
                    interface: "eni-bp67acfmxazb4p0abcde".into(),
                    address: "192.168.100.200".into(),
                    slot: "MULTI_BINDED".into(),
                    ..Link::default()
                },
            },
        };
        let [_, _, (_, undo)] = mark.tags();
        assert_eq!(
            undo,
            "f=elastic-address-unbind r=dcabcd i=i-bp67acfmxazb4p0abcde \
             n=eni-bp67acfmxazb4p0abcde a=192.168.100.200 s=MULTI_BINDED o=br"
        );
        assert!(undo.len() <= 128, "{}", undo.len());

        let original = tagged(&mark.change.resource, &mark);
        let read = Mark::read(Kind::ElasticAddress, &original);
        assert_eq!(read.as_ref(), Some(&mark));
        assert_eq!(Mark::read(Kind::Disk, &original), None);
        assert_eq!(holder(&tagged("eip-2zeerraiwb7ujsx000000", &mark)), None);
    }
}
