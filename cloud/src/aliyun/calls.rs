//! Aliyun's calls for each fault and its inverse.

use serde_json::{Value, json};

use crate::call::{Call, Service};
use crate::change::Change;
use crate::resource::Kind;
use crate::{Action, marks};

/// Both calls have a default for `DeleteWithInstance`, and either would change the setting.
fn disk(action: &'static str, change: &Change) -> Call {
    let input = json!({
        "DiskId": change.resource,
        "InstanceId": change.link.instance,
        "DeleteWithInstance": change.link.deleted_with_instance,
    });
    Call::new(action, input)
}

fn interface(change: &Change) -> Value {
    json!({"NetworkInterfaceId": change.resource, "InstanceId": change.link.instance})
}

fn elastic_address(action: &'static str, change: &Change) -> Call {
    let link = &change.link;
    let input = match link.interface.as_str() {
        "" => json!({"InstanceType": "EcsInstance", "InstanceId": link.instance}),
        interface => json!({
            "InstanceType": "NetworkInterface",
            "InstanceId": interface,
            "PrivateIpAddress": link.address,
        }),
    };
    Call::new(action, input)
        .with("AllocationId", change.resource.as_str())
        .to(Service::Network)
}

fn private_address(action: &'static str, change: &Change) -> Call {
    let input = json!({"NetworkInterfaceId": change.resource, "PrivateIpAddress": [change.part]});
    Call::new(action, input)
}

/// The groups of a primary interface are its instance's.
fn group(action: &'static str, change: &Change) -> Call {
    let member = if change.link.is_primary {
        json!({"InstanceId": change.link.instance})
    } else {
        json!({"NetworkInterfaceId": change.resource})
    };
    Call::new(action, member).with("SecurityGroupId", change.part.as_str())
}

pub fn cut(change: &Change) -> Call {
    let id = &change.resource;
    match change.action {
        // The account's default may be the economical mode, which gives up the machine and its
        // public address.
        Action::InstanceStop => Call::new(
            "StopInstance",
            json!({"InstanceId": id, "StoppedMode": "KeepCharging"}),
        ),
        Action::InstanceReboot => Call::new("RebootInstance", json!({"InstanceId": id})),
        Action::DiskDetach => disk("DetachDisk", change),
        Action::InterfaceDetach => Call::new("DetachNetworkInterface", interface(change)),
        Action::ElasticAddressUnbind => elastic_address("UnassociateEipAddress", change),
        Action::PrivateAddressUnbind => private_address("UnassignPrivateIpAddresses", change),
        Action::SecurityGroupLeave => group("LeaveSecurityGroup", change),
    }
}

pub fn join(change: &Change) -> Call {
    let link = &change.link;
    match change.action {
        Action::InstanceStop | Action::InstanceReboot => {
            Call::new("StartInstance", json!({"InstanceId": change.resource}))
        }
        Action::DiskDetach => disk("AttachDisk", change),
        Action::InterfaceDetach => Call::new("AttachNetworkInterface", interface(change))
            .with("NetworkCardIndex", link.card),
        Action::ElasticAddressUnbind => {
            // Only an interface has a mode.
            let has_mode = !link.interface.is_empty() && !link.slot.is_empty();
            let mode = has_mode.then_some(link.slot.as_str());
            elastic_address("AssociateEipAddress", change).with("Mode", mode)
        }
        Action::PrivateAddressUnbind => private_address("AssignPrivateIpAddresses", change),
        Action::SecurityGroupLeave => group("JoinSecurityGroup", change),
    }
}

fn tagging(action: &'static str, change: &Change) -> Call {
    let (service, resource_type) = match change.action.kind() {
        Kind::Instance => (Service::Compute, "instance"),
        Kind::Disk => (Service::Compute, "disk"),
        Kind::Interface => (Service::Compute, "eni"),
        Kind::ElasticAddress => (Service::Network, "EIP"),
    };
    let input = json!({"ResourceType": resource_type, "ResourceId": [change.resource]});
    Call::new(action, input).to(service)
}

pub fn tag(change: &Change, tags: &[(&str, String)]) -> Call {
    let tags: Vec<_> = tags
        .iter()
        .map(|(key, value)| json!({"Key": key, "Value": value}))
        .collect();
    tagging("TagResources", change).with("Tag", tags)
}

pub fn untag(change: &Change) -> Call {
    // The two services spell it differently.
    let action = match change.action.kind() {
        Kind::ElasticAddress => "UnTagResources",
        _ => "UntagResources",
    };
    tagging(action, change).with("TagKey", marks::KEYS)
}
