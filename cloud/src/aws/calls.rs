//! EC2's calls for each fault and its inverse.

use serde_json::json;

use crate::call::Call;
use crate::change::Change;
use crate::resource::Resource;
use crate::{Action, marks};

/// EC2 has no call to leave or join a group, only one that replaces them all.
fn set_groups(change: &Change, resource: &Resource, is_member: bool) -> Call {
    let others = resource
        .groups
        .iter()
        .filter(|group| **group != change.part);
    let groups: Vec<_> = others.chain(is_member.then_some(&change.part)).collect();
    let input = json!({"NetworkInterfaceId": change.resource, "Groups": groups});
    Call::new("ModifyNetworkInterfaceAttribute", input)
}

/// Nothing is forced, because a forced stop or detach can lose data.
pub fn cut(change: &Change, resource: &Resource) -> Call {
    let id = &change.resource;
    match change.action {
        Action::InstanceStop => Call::new("StopInstances", json!({"InstanceIds": [id]})),
        Action::InstanceReboot => Call::new("RebootInstances", json!({"InstanceIds": [id]})),
        Action::DiskDetach => Call::new(
            "DetachVolume",
            json!({
                "VolumeId": id,
                "InstanceId": change.link.instance,
                "Device": change.link.slot,
            }),
        ),
        Action::InterfaceDetach => Call::new(
            "DetachNetworkInterface",
            json!({"AttachmentId": resource.attachment}),
        ),
        Action::ElasticAddressUnbind => Call::new(
            "DisassociateAddress",
            json!({"AssociationId": resource.attachment}),
        ),
        Action::PrivateAddressUnbind => Call::new(
            "UnassignPrivateIpAddresses",
            json!({"NetworkInterfaceId": id, "PrivateIpAddresses": [change.part]}),
        ),
        Action::SecurityGroupLeave => set_groups(change, resource, false),
    }
}

/// None of these takes the address away from someone who holds it by now.
pub fn join(change: &Change, resource: &Resource) -> Call {
    let id = &change.resource;
    let link = &change.link;
    match change.action {
        Action::InstanceStop | Action::InstanceReboot => {
            Call::new("StartInstances", json!({"InstanceIds": [id]}))
        }
        Action::DiskDetach => Call::new(
            "AttachVolume",
            json!({
                "VolumeId": id,
                "InstanceId": link.instance,
                "Device": link.slot,
                "EbsCardIndex": link.card,
            }),
        ),
        Action::InterfaceDetach => Call::new(
            "AttachNetworkInterface",
            json!({
                "NetworkInterfaceId": id,
                "InstanceId": link.instance,
                "DeviceIndex": link.slot.parse::<u32>().ok(),
                "NetworkCardIndex": link.card,
            }),
        ),
        Action::ElasticAddressUnbind => Call::new(
            "AssociateAddress",
            json!({
                "AllocationId": id,
                "NetworkInterfaceId": link.interface,
                "InstanceId": link.interface.is_empty().then_some(&link.instance),
                "PrivateIpAddress": link.address,
                "AllowReassociation": false,
            }),
        ),
        Action::PrivateAddressUnbind => Call::new(
            "AssignPrivateIpAddresses",
            json!({
                "NetworkInterfaceId": id,
                "PrivateIpAddresses": [change.part],
                "AllowReassignment": false,
            }),
        ),
        Action::SecurityGroupLeave => set_groups(change, resource, true),
    }
}

/// A new attachment never has `DeleteOnTermination`, so it would outlive its instance.
pub fn delete_with_instance(change: &Change, resource: &Resource) -> Option<Call> {
    let link = &change.link;
    match change.action {
        Action::DiskDetach if link.deleted_with_instance => {
            let volume = json!({"VolumeId": change.resource, "DeleteOnTermination": true});
            let mapping = json!({"DeviceName": resource.link.slot, "Ebs": volume});
            let input = json!({"InstanceId": link.instance, "BlockDeviceMapping": [mapping]});
            Some(Call::new("ModifyInstanceAttribute", input))
        }
        Action::InterfaceDetach if link.deleted_with_instance => {
            let attachment =
                json!({"AttachmentId": resource.attachment, "DeleteOnTermination": true});
            let input = json!({"NetworkInterfaceId": change.resource, "Attachment": attachment});
            Some(Call::new("ModifyNetworkInterfaceAttribute", input))
        }
        _ => None,
    }
}

pub fn tag(change: &Change, tags: &[(&str, String)]) -> Call {
    let tags: Vec<_> = tags
        .iter()
        .map(|(key, value)| json!({"Key": key, "Value": value}))
        .collect();
    let input = json!({"ResourceId": [change.resource], "Tag": tags});
    Call::new("CreateTags", input)
}

pub fn untag(change: &Change) -> Call {
    let tags = marks::KEYS.map(|key| json!({"Key": key}));
    let input = json!({"ResourceId": [change.resource], "Tag": tags});
    Call::new("DeleteTags", input)
}
