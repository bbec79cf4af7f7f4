//! Aliyun's Describe calls, page by page. None of them refuses an ID that does not exist.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{parse, send, text};
use crate::Cloud;
use crate::call::{Call, Service};
use crate::resource::{Kind, Link, Machine, PrivateAddress, Query, Resource, State};
use crate::transport::{Error, retried};

const PAGE_SIZE: usize = 100;

fn first_call(kind: Kind, query: Query) -> Call {
    let input = match (query, kind) {
        (Query::Ids(ids) | Query::Named(ids), _) => match kind {
            Kind::Instance => json!({"InstanceIds": json!(ids).to_string()}),
            Kind::Disk => json!({"DiskIds": json!(ids).to_string()}),
            Kind::Interface => json!({"NetworkInterfaceId": ids}),
            Kind::ElasticAddress => json!({"AllocationId": ids.join(",")}),
        },
        (Query::TagKey(key), _) => json!({"Tag": [{"Key": key}]}),
        (Query::Tags(tags), _) => {
            let tag = |(key, value)| json!({"Key": key, "Value": value});
            json!({"Tag": Vec::from_iter(tags.iter().map(tag))})
        }
        (Query::OfInstance(instance), Kind::ElasticAddress) => {
            json!({"AssociatedInstanceType": "EcsInstance", "AssociatedInstanceId": instance})
        }
        (Query::OnInterface(interface), _) => {
            json!({"AssociatedInstanceType": "NetworkInterface", "AssociatedInstanceId": interface})
        }
        (Query::OfInstance(instance), _) => json!({"InstanceId": instance}),
    };
    match kind {
        Kind::Instance => Call::new("DescribeInstances", input).with("MaxResults", PAGE_SIZE),
        Kind::Disk => Call::new("DescribeDisks", input).with("MaxResults", PAGE_SIZE),
        Kind::Interface => {
            Call::new("DescribeNetworkInterfaces", input).with("MaxResults", PAGE_SIZE)
        }
        Kind::ElasticAddress => Call::new("DescribeEipAddresses", input)
            .with("PageSize", PAGE_SIZE)
            .to(Service::Network),
    }
}

pub async fn describe(cloud: &Cloud, kind: Kind, query: Query<'_>) -> Result<Vec<Resource>, Error> {
    let (list, read): (_, fn(&Value) -> Resource) = match kind {
        Kind::Instance => ("/Instances/Instance", instance),
        Kind::Disk => ("/Disks/Disk", disk),
        Kind::Interface => ("/NetworkInterfaceSets/NetworkInterfaceSet", interface),
        Kind::ElasticAddress => ("/EipAddresses/EipAddress", elastic_address),
    };
    let mut call = first_call(kind, query);
    let mut all = Vec::new();
    for next_number in 2.. {
        let page = parse(call.action, &retried(|| send(cloud, &call)).await?)?;
        let found = items(&page, list);
        all.extend(found.iter().map(read));
        // ECS pages by token, and VPC by number.
        let token = text(&page["NextToken"]);
        let has_more = !found.is_empty() && page["TotalCount"].as_u64() > Some(all.len() as u64);
        call = match call.service {
            Service::Network if has_more => call.with("PageNumber", next_number),
            Service::Compute if !token.is_empty() => call.with("NextToken", token),
            _ => break,
        };
    }
    Ok(all)
}

fn items<'a>(value: &'a Value, path: &str) -> &'a [Value] {
    let list = value.pointer(path).and_then(Value::as_array);
    list.map_or(&[], Vec::as_slice)
}

/// ECS says `TagKey` where VPC says `Key`.
fn tags(described: &Value, prefix: &str) -> BTreeMap<String, String> {
    let field = |tag: &Value, name: &str| text(&tag[format!("{prefix}{name}")]);
    let all = items(described, "/Tags/Tag").iter();
    all.map(|tag| (field(tag, "Key"), field(tag, "Value")))
        .collect()
}

fn state(described: &Value, on: &str, off: &str) -> State {
    match text(&described["Status"]) {
        status if status == on => State::On,
        status if status == off => State::Off,
        status if status == "Deleting" || status == "Releasing" => State::Gone,
        status => State::Changing(status),
    }
}

fn instance(described: &Value) -> Resource {
    let interfaces = items(described, "/NetworkInterfaces/NetworkInterface").iter();
    let addresses = interfaces.flat_map(|one| [&one["MacAddress"], &one["PrimaryIpAddress"]]);
    let is_preemptible = text(&described["SpotStrategy"]).starts_with("Spot");
    Resource {
        id: text(&described["InstanceId"]),
        zone: text(&described["ZoneId"]),
        tags: tags(described, "Tag"),
        state: state(described, "Running", "Stopped"),
        obstacle: is_preemptible.then_some("it is a spot instance, which may never start again"),
        machine: Machine {
            addresses: addresses.map(text).collect(),
            ..Machine::default()
        },
        ..Resource::default()
    }
}

fn disk(described: &Value) -> Resource {
    let obstacle = if described["Portable"] == false {
        Some("it is not portable")
    } else if described["MultiAttach"] == "Enabled" {
        Some("several instances can share it")
    } else {
        None
    };
    Resource {
        id: text(&described["DiskId"]),
        zone: text(&described["ZoneId"]),
        tags: tags(described, "Tag"),
        state: state(described, "In_use", "Available"),
        link: Link {
            instance: text(&described["InstanceId"]),
            deleted_with_instance: described["DeleteWithInstance"] == true,
            is_primary: described["Type"] == "system",
            ..Link::default()
        },
        obstacle,
        ..Resource::default()
    }
}

fn interface(described: &Value) -> Resource {
    let obstacle = if described["ServiceManaged"] == true {
        Some("another Aliyun service manages it")
    } else if described["Type"] == "Member" || described["Type"] == "Trunk" {
        Some("it is part of a trunk")
    } else {
        None
    };
    let card = described["Attachment"]["NetworkCardIndex"].as_u64();
    let card = card.and_then(|card| u32::try_from(card).ok());
    let groups = items(described, "/SecurityGroupIds/SecurityGroupId").iter();
    let addresses = items(described, "/PrivateIpSets/PrivateIpSet").iter();
    let addresses = addresses.map(|private| PrivateAddress {
        address: text(&private["PrivateIpAddress"]),
        is_primary: private["Primary"] == true,
        has_public_address: !text(&private["AssociatedPublicIp"]["PublicIpAddress"]).is_empty(),
    });
    Resource {
        id: text(&described["NetworkInterfaceId"]),
        zone: text(&described["ZoneId"]),
        tags: tags(described, "Tag"),
        state: state(described, "InUse", "Available"),
        link: Link {
            instance: text(&described["InstanceId"]),
            card: card.filter(|card| *card > 0),
            is_primary: described["Type"] == "Primary",
            ..Link::default()
        },
        obstacle,
        groups: groups.map(text).collect(),
        addresses: addresses.collect(),
        ..Resource::default()
    }
}

fn elastic_address(described: &Value) -> Resource {
    let holder = text(&described["InstanceId"]);
    let holder_type = text(&described["InstanceType"]);
    let link = match holder_type.as_str() {
        "NetworkInterface" => Link {
            interface: holder,
            address: text(&described["PrivateIpAddress"]),
            slot: text(&described["Mode"]),
            ..Link::default()
        },
        _ => Link {
            instance: holder,
            ..Link::default()
        },
    };
    Resource {
        id: text(&described["AllocationId"]),
        tags: tags(described, ""),
        state: state(described, "InUse", "Available"),
        link,
        ..Resource::default()
    }
}
