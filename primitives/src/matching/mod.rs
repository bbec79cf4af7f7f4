//! Which packets a fault applies to.

pub mod mesh;
pub mod spared;

use std::ops::RangeInclusive;

use faultd_proto::{v1, values};
use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::linux::traffic::Side;

pub type Ports = Vec<RangeInclusive<u16>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Protocol {
    Tcp,
    Udp,
    Sctp,
    Icmp,
    Other,
}

impl Protocol {
    pub const NAMED: [Self; 4] = [Self::Tcp, Self::Udp, Self::Sctp, Self::Icmp];

    pub fn has_ports(self) -> bool {
        matches!(self, Self::Tcp | Self::Udp | Self::Sctp)
    }

    fn from_api(protocol: v1::Protocol) -> Self {
        match protocol {
            v1::Protocol::Tcp => Self::Tcp,
            v1::Protocol::Udp => Self::Udp,
            v1::Protocol::Sctp => Self::Sctp,
            v1::Protocol::Icmp => Self::Icmp,
            v1::Protocol::Unspecified => Self::Other,
        }
    }
}

/// The values of one field: those in `only`, or any if that is empty, but none in `except`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choice<T> {
    pub only: Vec<T>,
    pub except: Vec<T>,
}

impl<T> Default for Choice<T> {
    fn default() -> Self {
        Self::only(Vec::new())
    }
}

impl<T> Choice<T> {
    pub fn only(only: Vec<T>) -> Self {
        Self {
            only,
            except: Vec::new(),
        }
    }

    pub fn accepts(&self, holds: impl Fn(&T) -> bool) -> bool {
        (self.only.is_empty() || self.only.iter().any(&holds)) && !self.except.iter().any(holds)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.only.iter().chain(&self.except)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Matcher {
    /// Set when it matches in one direction only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub side: Option<Side>,
    pub peers: Choice<IpNet>,
    pub protocols: Choice<Protocol>,
    pub local_ports: Choice<RangeInclusive<u16>>,
    pub peer_ports: Choice<RangeInclusive<u16>>,
}

impl Matcher {
    /// An empty list stands for all packets.
    pub fn list_from_api(matchers: &[v1::Matcher]) -> Result<Vec<Self>> {
        if matchers.is_empty() {
            return Ok(vec![Self::default()]);
        }
        matchers.iter().map(Self::from_api).collect()
    }

    fn from_api(matcher: &v1::Matcher) -> Result<Self> {
        let peers = |texts: &[String]| {
            texts
                .iter()
                .map(|text| values::peer(text))
                .collect::<Result<Vec<_>, _>>()
        };
        let ports = |only: &[String], except: &[String]| -> Result<Choice<_>> {
            let except: Ports = [
                values::port_list(except)?,
                values::port_list(&matcher.except_ports)?,
            ]
            .concat();
            Ok(Choice {
                only: values::port_list(only)?,
                except,
            })
        };
        Ok(Self {
            side: match matcher.only_direction() {
                v1::Direction::In => Some(Side::In),
                v1::Direction::Out => Some(Side::Out),
                _ => None,
            },
            peers: Choice {
                only: peers(&matcher.peers)?,
                except: peers(&matcher.except_peers)?,
            },
            protocols: Choice {
                only: matcher.protocols().map(Protocol::from_api).collect(),
                except: matcher.except_protocols().map(Protocol::from_api).collect(),
            },
            local_ports: ports(&matcher.local_ports, &matcher.except_local_ports)?,
            peer_ports: ports(&matcher.peer_ports, &matcher.except_peer_ports)?,
        })
    }

    /// A matcher that names a port does not match a protocol that has none.
    pub fn accepts_protocol(&self, protocol: Protocol) -> bool {
        let names_ports = !self.local_ports.only.is_empty() || !self.peer_ports.only.is_empty();
        self.protocols.accepts(|named| *named == protocol) && (protocol.has_ports() || !names_ports)
    }
}

/// The packets that any of `matchers` matches and none of `spared` does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub matchers: Vec<Matcher>,
    pub spared: Vec<Matcher>,
}

impl Selection {
    /// What is left of it in one direction. The compiler knows no directions.
    pub fn on(&self, side: Side) -> Self {
        let matchers = self
            .matchers
            .iter()
            .filter(|matcher| matcher.side.is_none_or(|only| only == side));
        Self {
            matchers: matchers.cloned().collect(),
            spared: self.spared.clone(),
        }
    }
}
