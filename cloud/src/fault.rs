//! What can be done to a resource.

use std::net::Ipv4Addr;

use faultd_proto::text::quoted;
use faultd_proto::{Invalid, invalid};
use serde::{Deserialize, Serialize};

use crate::resource::Kind;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Action {
    InstanceStop,
    InstanceReboot,
    DiskDetach,
    InterfaceDetach,
    ElasticAddressUnbind,
    PrivateAddressUnbind,
    SecurityGroupLeave,
}

impl Action {
    pub const ALL: &[Self] = &[
        Self::InstanceStop,
        Self::InstanceReboot,
        Self::DiskDetach,
        Self::InterfaceDetach,
        Self::ElasticAddressUnbind,
        Self::PrivateAddressUnbind,
        Self::SecurityGroupLeave,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::InstanceStop => "instance-stop",
            Self::InstanceReboot => "instance-reboot",
            Self::DiskDetach => "disk-detach",
            Self::InterfaceDetach => "interface-detach",
            Self::ElasticAddressUnbind => "elastic-address-unbind",
            Self::PrivateAddressUnbind => "private-address-unbind",
            Self::SecurityGroupLeave => "security-group-leave",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        let mut all = Self::ALL.iter().copied();
        all.find(|action| action.name() == name)
    }

    pub fn is_one_shot(self) -> bool {
        self == Self::InstanceReboot
    }

    pub(crate) fn kind(self) -> Kind {
        match self {
            Self::InstanceStop | Self::InstanceReboot => Kind::Instance,
            Self::DiskDetach => Kind::Disk,
            Self::ElasticAddressUnbind => Kind::ElasticAddress,
            Self::InterfaceDetach | Self::PrivateAddressUnbind | Self::SecurityGroupLeave => {
                Kind::Interface
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    pub(crate) action: Action,
    /// The private address, or the security group.
    pub(crate) part: String,
    pub(crate) accepts_loss: bool,
    /// The inverse is the fault: ChaosBlade's `start`, `attach`, `join` and `associateEip`.
    pub(crate) is_reversed: bool,
    /// The instance that the resource must be on, or goes to if the fault is reversed.
    pub(crate) instance: String,
    /// ChaosBlade means the groups of an instance's primary interface by the instance's own.
    pub(crate) is_primary_only: bool,
}

/// An ID goes into tags and into lists with commas, so it may hold nothing unusual.
pub(crate) fn check_id(id: &str) -> Result<(), Invalid> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
    if id.contains('-') && id.len() <= 40 && id.bytes().all(is_plain) {
        return Ok(());
    }
    Err(invalid!(
        "{} is not an ID, such as i-0123456789abcdef0",
        quoted(id)
    ))
}

impl Fault {
    /// `part` is the private address or the security group, and is empty for the other actions.
    pub fn new(action: Action, part: &str) -> Result<Self, Invalid> {
        match action {
            Action::PrivateAddressUnbind if part.parse::<Ipv4Addr>().is_err() => {
                return Err(invalid!("{} is not an IPv4 address", quoted(part)));
            }
            Action::SecurityGroupLeave if !part.starts_with("sg-") || check_id(part).is_err() => {
                return Err(invalid!(
                    "{} is not a security group's ID, such as sg-0123456789abcdef0",
                    quoted(part)
                ));
            }
            _ => {}
        }
        Ok(Self {
            action,
            part: part.to_owned(),
            accepts_loss: false,
            is_reversed: false,
            instance: String::new(),
            is_primary_only: false,
        })
    }

    /// Whether a stop may erase an instance store, or give up an automatic public address.
    pub fn accepting_loss(self, accepts_loss: bool) -> Self {
        Self {
            accepts_loss,
            ..self
        }
    }

    pub fn action(&self) -> Action {
        self.action
    }
}
