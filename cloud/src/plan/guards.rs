//! The reasons to leave a resource alone. Each is a clause about "it".

use crate::resource::{Resource, State};
use crate::{Action, Fault, marks};

/// The tags with which Auto Scaling, Karpenter and Aliyun's Auto Scaling name their instances.
const GROUP_TAGS: [&str; 3] = [
    "aws:autoscaling:groupName",
    "karpenter.sh/nodepool",
    "acs:autoscaling:scalingGroupId",
];

pub fn scaling_group(instance: &Resource) -> Option<&str> {
    let group = GROUP_TAGS.iter().find_map(|key| instance.tags.get(*key));
    group.map(String::as_str)
}

/// Why the fault makes no sense on it. Such a resource is passed over, unless it was named.
pub fn misfit(fault: &Fault, resource: &Resource, owner: Option<&Resource>) -> Option<String> {
    let link = &resource.link;
    let part = &fault.part;
    if resource.state == State::Gone {
        return Some("it is being deleted, or has been".into());
    }
    if fault.is_primary_only && !link.is_primary {
        return Some("it is not the primary interface".into());
    }
    if fault.is_reversed {
        return None;
    }
    let owner_id = owner.map_or("", |owner| &owner.id);
    if !fault.instance.is_empty() && fault.instance != owner_id && resource.state != State::Off {
        return Some(format!("it is not on {}", fault.instance));
    }
    let is_root_device =
        !link.slot.is_empty() && owner.is_some_and(|owner| owner.machine.root_device == link.slot);
    let private = resource.addresses.iter().find(|one| one.address == *part);
    match fault.action {
        Action::InstanceReboot if resource.state != State::On => Some("it is not running".into()),
        Action::DiskDetach if link.is_primary || is_root_device => {
            Some("it is a system disk".into())
        }
        Action::InterfaceDetach if link.is_primary => Some("it is a primary interface".into()),
        Action::ElasticAddressUnbind if resource.state == State::On && owner.is_none() => {
            Some("it is bound to something that is not an instance".into())
        }
        Action::PrivateAddressUnbind => match private {
            None => Some(format!("it does not hold {part}")),
            Some(private) if private.is_primary => Some(format!("{part} is its primary address")),
            Some(_) => None,
        },
        Action::SecurityGroupLeave if !resource.groups.contains(part) => {
            Some(format!("it is not in {part}"))
        }
        _ => None,
    }
}

fn consents(resource: &Resource) -> Option<bool> {
    let value = resource.tags.get(marks::ALLOW)?;
    Some(value.trim().eq_ignore_ascii_case("true"))
}

/// A resource's own tag comes before its instance's, so one disk can stay out.
pub fn lacks_consent(
    resource: &Resource,
    owner: Option<&Resource>,
    destination: Option<&Resource>,
) -> Option<String> {
    let tag = marks::ALLOW;
    if consents(resource).or_else(|| consents(owner?)) != Some(true) {
        return Some(format!("it lacks the tag {tag}=true"));
    }
    let unwilling = destination.filter(|instance| consents(instance) != Some(true))?;
    Some(format!("{} lacks the tag {tag}=true", unwilling.id))
}

pub fn is_held(resource: &Resource) -> Option<String> {
    if let Some(uid) = marks::holder(resource) {
        return Some(format!("the fault {uid} holds it"));
    }
    match &resource.state {
        State::Changing(word) => Some(format!("it is {word} just now")),
        _ => None,
    }
}

/// Why it could not be put back as it is. `lossy_types` are the instance types with local disks.
pub fn irreversible(fault: &Fault, resource: &Resource, lossy_types: &[String]) -> Option<String> {
    const ACCEPT: &str = "accept that with acceptLoss (for blade, --accept-loss)";
    let part = &fault.part;
    if fault.action.is_one_shot() {
        return None;
    }
    if let Some(obstacle) = resource.obstacle {
        return Some(obstacle.into());
    }
    let may_lose = !fault.accepts_loss && !fault.is_reversed && resource.state == State::On;
    let mut addresses = resource.addresses.iter();
    match fault.action {
        Action::InstanceStop if may_lose && lossy_types.contains(&resource.machine.kind) => Some(
            format!("a stop erases its instance store for good; {ACCEPT}"),
        ),
        Action::InstanceStop if may_lose && resource.machine.has_automatic_address => Some(
            format!("a stop gives up its public address for good; {ACCEPT}"),
        ),
        Action::PrivateAddressUnbind
            if addresses.any(|one| one.address == *part && one.has_public_address) =>
        {
            Some(format!(
                "{part} has an elastic address, which would be unbound with it"
            ))
        }
        Action::InterfaceDetach if resource.has_ena_express => {
            Some("it would come back without ENA Express".into())
        }
        Action::SecurityGroupLeave if resource.groups == [part.as_str()] => {
            Some(format!("{part} is its only security group"))
        }
        _ => None,
    }
}
