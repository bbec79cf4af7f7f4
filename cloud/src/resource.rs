//! A resource as a provider describes it, in one form for both.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Instance,
    Disk,
    Interface,
    ElasticAddress,
}

impl Kind {
    pub const ALL: [Self; 4] = [
        Self::Instance,
        Self::Disk,
        Self::Interface,
        Self::ElasticAddress,
    ];

    pub fn noun(self) -> &'static str {
        match self {
            Self::Instance => "instance",
            Self::Disk => "disk",
            Self::Interface => "network interface",
            Self::ElasticAddress => "elastic address",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Query<'a> {
    /// Those that do not exist are left out.
    Ids(&'a [String]),
    /// As `Ids`, but the provider may refuse one that does not exist.
    Named(&'a [String]),
    Tags(&'a BTreeMap<String, String>),
    TagKey(&'a str),
    OfInstance(&'a str),
    /// For elastic addresses only.
    OnInterface(&'a str),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum State {
    /// Running, attached or bound.
    On,
    /// Stopped, or free.
    #[default]
    Off,
    /// In the provider's word.
    Changing(String),
    Gone,
}

/// Where a resource belongs: all that is needed to put it back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Link {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub instance: String,
    /// The interface and the private address behind an elastic address.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub interface: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub address: String,
    /// A disk's device, an interface's index, or an elastic address's mode.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub slot: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deleted_with_instance: bool,
    /// When an instance last started. It tells our stop from a later one.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub started: String,
    /// It is an instance's first interface, or its system disk.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_primary: bool,
}

#[derive(Debug, Clone, Default)]
pub struct PrivateAddress {
    pub address: String,
    pub is_primary: bool,
    pub has_public_address: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Resource {
    pub id: String,
    pub zone: String,
    pub tags: BTreeMap<String, String>,
    pub state: State,
    pub link: Link,
    /// AWS's ID for the attachment or the association. It changes each time.
    pub attachment: String,
    /// Why it could not be started, attached or bound again.
    pub obstacle: Option<&'static str>,
    /// That setting belongs to the attachment, and a new one lacks it.
    pub has_ena_express: bool,
    pub groups: Vec<String>,
    pub addresses: Vec<PrivateAddress>,
    pub machine: Machine,
}

/// What is known of an instance only. Aliyun's have just their addresses.
#[derive(Debug, Clone, Default)]
pub struct Machine {
    pub kind: String,
    pub root_device: String,
    /// It has a public address that a stop gives up.
    pub has_automatic_address: bool,
    /// Why it is stopped, if nobody has asked for that.
    pub failure: Option<String>,
    /// Of its interfaces: each one's hardware address, and its primary private one.
    pub addresses: Vec<String>,
}
