//! One fault on one resource, with the state that it had before.

use serde::{Deserialize, Serialize};

use crate::Action;
use crate::resource::{Link, Resource, State};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub action: Action,
    pub resource: String,
    /// The private address, or the security group.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub part: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_reversed: bool,
    pub link: Link,
}

/// Where a resource is, between the two ends of a change.
#[derive(Debug, Clone, PartialEq)]
pub enum Standing {
    Normal,
    Faulted,
    Changing(String),
    /// Someone else has put it to use, as the text says. It is no longer ours to put back.
    Taken(String),
    Gone,
}

impl Change {
    pub fn standing(&self, resource: Option<&Resource>) -> Standing {
        let Some(resource) = resource else {
            return Standing::Gone;
        };
        let link = &resource.link;
        let is_whole = match (self.action, &resource.state) {
            (_, State::Gone) => return Standing::Gone,
            (Action::PrivateAddressUnbind, _) => {
                let mut addresses = resource.addresses.iter();
                addresses.any(|private| private.address == self.part)
            }
            (Action::SecurityGroupLeave, _) => resource.groups.contains(&self.part),
            (_, State::Changing(word)) => return Standing::Changing(word.clone()),
            (Action::InstanceStop, State::Off) if self.has_run_since(resource) => {
                return Standing::Taken("it was started, and stopped again".into());
            }
            (Action::InstanceStop | Action::InstanceReboot, state) => *state == State::On,
            (_, State::On) if !self.is_held_as_before(link) => {
                let holder = [&link.instance, &link.interface, &link.address].map(String::as_str);
                let holder: Vec<_> = holder.into_iter().filter(|part| !part.is_empty()).collect();
                return Standing::Taken(format!("it is in use by {}", holder.join(" ")));
            }
            (_, state) => *state == State::On,
        };
        if is_whole == self.is_reversed {
            Standing::Faulted
        } else {
            Standing::Normal
        }
    }

    /// A start that fails counts as a start too, and leaves the stop ours.
    fn has_run_since(&self, now: &Resource) -> bool {
        let before = &self.link.started;
        !before.is_empty() && *before != now.link.started && now.machine.failure.is_none()
    }

    /// An elastic address belongs to its interface, on whichever instance that is by now.
    fn is_held_as_before(&self, now: &Link) -> bool {
        let before = &self.link;
        if before.interface.is_empty() {
            before.instance == now.instance
        } else {
            before.interface == now.interface && before.address == now.address
        }
    }

    /// What the resource is, after "it is": normally, or under the fault.
    pub fn describe(&self, is_faulted: bool) -> String {
        let Self { part, link, .. } = self;
        let holder = match link.instance.as_str() {
            "" => &link.interface,
            _ => &link.instance,
        };
        let is_whole = is_faulted == self.is_reversed;
        match (self.action, is_whole) {
            (Action::InstanceStop | Action::InstanceReboot, true) => "running".into(),
            (Action::InstanceStop | Action::InstanceReboot, false) => "stopped".into(),
            (Action::DiskDetach | Action::InterfaceDetach, true) => format!("attached to {holder}"),
            (Action::DiskDetach | Action::InterfaceDetach, false) => "detached".into(),
            (Action::ElasticAddressUnbind, true) => format!("bound to {holder}"),
            (Action::ElasticAddressUnbind, false) => "unbound".into(),
            (Action::PrivateAddressUnbind, true) => format!("holding {part}"),
            (Action::PrivateAddressUnbind, false) => format!("without {part}"),
            (Action::SecurityGroupLeave, true) => format!("in {part}"),
            (Action::SecurityGroupLeave, false) => format!("out of {part}"),
        }
    }
}
