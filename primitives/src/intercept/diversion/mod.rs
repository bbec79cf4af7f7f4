//! Diverts a namespace's new TCP connections, on chosen ports, to a worker in that namespace.
//!
//! The worker holds every descriptor and nothing is pinned, so the diversion ends when it exits.
//! Several faults form a chain, oldest first: each one's program takes what an older proxy passes
//! on, and leaves alone what its own or a later one does. A proxy is known by its group ID.

mod diverter;
mod open;
mod programs;

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

pub use self::diverter::Diverter;
pub use self::open::reset_open_connections;
pub use self::programs::{check, is_attached};
use crate::Result;
use crate::error::error;
use crate::fault::worker;
use crate::linux::connections::Connections;
use crate::linux::netlink::Netlink;
use crate::linux::process;
use crate::matching::mesh;

/// The proxies' group IDs, far above any that a node or a pod's user namespace gives out.
const GROUPS: RangeInclusive<u32> = 0x7fa0_0000..=0x7fff_ffff;

/// A cgroup takes 64 programs on each hook. The rest are left to the CNI.
const MAX_PROXIES: usize = 56;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Diversion {
    pub ports: Vec<RangeInclusive<u16>>,
    /// Whether it takes connections from the target to others, and so on.
    pub to_others: bool,
    pub to_self: bool,
    pub from_others: bool,
    /// Connections from these are counted and left alone.
    pub node_addresses: BTreeSet<IpAddr>,
    /// Their connections to others are left alone.
    pub spared_users: BTreeSet<u32>,
    /// Whether connections that are open already may stay outside it.
    pub keeps_connections: bool,
}

impl Diversion {
    pub fn has_port(&self, port: u16) -> bool {
        self.ports.iter().any(|range| range.contains(&port))
    }

    pub fn meets(&self, other: &Self) -> bool {
        let shares_way = (self.to_others && other.to_others) || (self.to_self && other.to_self);
        let mut ports = self.ports.iter().cloned().flatten();
        shares_way && ports.any(|port| other.has_port(port))
    }
}

/// Those that were named, and a sidecar's. Must run inside the namespace.
pub fn users_to_spare(named: &[u32]) -> Result<BTreeSet<u32>> {
    let mut users = mesh::sidecar_users(&Connections::here()?.listeners()?);
    users.extend(named);
    Ok(users)
}

/// Must run inside the namespace.
fn own_addresses() -> Result<BTreeSet<IpAddr>> {
    Netlink::open()?.addresses_in_use()
}

/// A group ID above that of every proxy on the node. Fails if there is no room for another.
pub fn next_group() -> Result<u32> {
    let mut taken = Vec::new();
    for (worker, _) in process::helpers(worker::ROLE)? {
        let ids = worker.status_field("Gid").unwrap_or_default();
        let group = ids
            .split_whitespace()
            .next()
            .and_then(|id| id.parse::<u32>().ok());
        taken.extend(group.filter(|group| GROUPS.contains(group)));
    }
    let next = taken.iter().max().map_or(*GROUPS.start(), |last| last + 1);
    if taken.len() >= MAX_PROXIES || !GROUPS.contains(&next) {
        return Err(error!(
            Refused,
            "{} http and dns faults run on this node, which is the limit; recover one first",
            taken.len()
        ));
    }
    Ok(next)
}
