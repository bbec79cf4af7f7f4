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
    /// See [`mesh::sidecar_reenters`].
    pub sidecar_reenters: bool,
    /// Whether connections that are open already may stay outside it.
    pub keeps_connections: bool,
}

impl Diversion {
    /// One that takes nothing yet, and spares these users and a sidecar's. Must run inside the
    /// namespace.
    pub fn sparing(users: &[u32]) -> Result<Self> {
        let listeners = Connections::here()?.listeners()?;
        let mut spared_users = mesh::sidecar_users(&listeners);
        spared_users.extend(users);
        Ok(Self {
            spared_users,
            sidecar_reenters: mesh::sidecar_reenters(&listeners),
            ..Self::default()
        })
    }

    /// What an older proxy passes on no longer shows whose it is, so this could not spare it.
    pub fn check_behind(&self, older: &Self, older_uid: &str) -> Result<()> {
        let spares_more_users =
            self.to_others && older.to_others && !self.spared_users.is_subset(&older.spared_users);
        let spares_only_node = self.from_others
            && older.from_others
            && older.node_addresses.is_empty()
            && !self.node_addresses.is_empty();
        if self.meets(older) && (spares_more_users || spares_only_node) {
            return Err(error!(
                Conflict,
                "experiment {older_uid} takes traffic on these ports that this one is to spare; \
                 give both the same except-user and include-node-traffic, or recover that one first"
            ));
        }
        Ok(())
    }

    pub fn has_port(&self, port: u16) -> bool {
        self.ports.iter().any(|range| range.contains(&port))
    }

    pub fn meets(&self, other: &Self) -> bool {
        let shares_way = (self.to_others && other.to_others) || (self.to_self && other.to_self);
        let mut ports = self.ports.iter().cloned().flatten();
        shares_way && ports.any(|port| other.has_port(port))
    }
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
