//! EC2's Describe calls, page by page.

mod xml;

use serde_json::json;

use self::xml::Page;
use super::{parse, send};
use crate::Cloud;
use crate::call::Call;
use crate::resource::{Kind, Query, Resource};
use crate::transport::{Error, retried};

const PAGE_SIZE: u32 = 200;

/// How one kind is asked for.
struct Listing {
    action: &'static str,
    id_parameter: &'static str,
    id_filter: &'static str,
    instance_filter: &'static str,
}

fn listing(kind: Kind) -> Listing {
    match kind {
        Kind::Instance => Listing {
            action: "DescribeInstances",
            id_parameter: "InstanceId",
            id_filter: "instance-id",
            instance_filter: "instance-id",
        },
        Kind::Disk => Listing {
            action: "DescribeVolumes",
            id_parameter: "VolumeId",
            id_filter: "volume-id",
            instance_filter: "attachment.instance-id",
        },
        Kind::Interface => Listing {
            action: "DescribeNetworkInterfaces",
            id_parameter: "NetworkInterfaceId",
            id_filter: "network-interface-id",
            instance_filter: "attachment.instance-id",
        },
        Kind::ElasticAddress => Listing {
            action: "DescribeAddresses",
            id_parameter: "AllocationId",
            id_filter: "allocation-id",
            instance_filter: "instance-id",
        },
    }
}

fn first_call(kind: Kind, query: Query) -> Call {
    let listing = listing(kind);
    let filter = |name: &str, values: &[&str]| json!({"Name": name, "Value": values});
    let filters = match query {
        // EC2 takes no page size beside IDs.
        Query::Named(ids) => return Call::new(listing.action, json!({listing.id_parameter: ids})),
        Query::Ids(ids) => vec![json!({"Name": listing.id_filter, "Value": ids})],
        Query::TagKey(key) => vec![filter("tag-key", &[key])],
        Query::OfInstance(instance) => vec![filter(listing.instance_filter, &[instance])],
        Query::OnInterface(interface) => vec![filter("network-interface-id", &[interface])],
        // A backslash escapes in a filter, and the wildcard finds it too.
        Query::Tags(tags) => tags
            .iter()
            .map(|(key, value)| filter(&format!("tag:{key}"), &[&value.replace('\\', "?")]))
            .collect(),
    };
    // Addresses come all at once.
    let page_size = (kind != Kind::ElasticAddress).then_some(PAGE_SIZE);
    let input = json!({"Filter": filters, "MaxResults": page_size});
    Call::new(listing.action, input)
}

/// A page may be empty though more follow, so only the token says when to stop.
async fn pages(cloud: &Cloud, mut call: Call) -> Result<Vec<Page>, Error> {
    let mut all = Vec::new();
    loop {
        let body = retried(|| send(cloud, &call)).await?;
        let page: Page = parse(call.action, &body)?;
        let token = page.next_token.clone();
        all.push(page);
        if token.is_empty() {
            return Ok(all);
        }
        call = call.with("NextToken", token);
    }
}

pub async fn describe(cloud: &Cloud, kind: Kind, query: Query<'_>) -> Result<Vec<Resource>, Error> {
    let pages = pages(cloud, first_call(kind, query)).await?;
    Ok(pages.into_iter().flat_map(Page::into_resources).collect())
}

/// Those of these instance types whose disks a stop erases.
pub async fn types_with_local_disks(cloud: &Cloud, types: &[&str]) -> Result<Vec<String>, Error> {
    let call = Call::new("DescribeInstanceTypes", json!({"InstanceType": types}));
    let pages = pages(cloud, call).await?;
    let described = pages
        .into_iter()
        .flat_map(|page| page.instance_type_set.item);
    Ok(described
        .filter(|found| found.instance_storage_supported)
        .map(|found| found.instance_type)
        .collect())
}
