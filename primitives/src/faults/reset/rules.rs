//! The table that goes on resetting connections, and the worker that owns it.

use std::time::Duration;

use caps::Capability;
use serde::{Deserialize, Serialize};

use super::ranges;
use super::scope::Scope;
use crate::fault::worker::{Job, NoReport, Progress, Work};
use crate::linux::netfilter::{self, End, Expression, Family, Hook, OwnedTable, Table};
use crate::linux::netns::Netns;
use crate::matching::{Choice, Matcher};
use crate::{Result, clock};

/// Before conntrack and NAT, so that a packet still has the addresses that its sender gave it.
const PRIORITY: i32 = -310;

const SYN: u8 = 0x02;
const RST: u8 = 0x04;
const ACK: u8 = 0x10;

const ARRIVING: &str = "arriving";
const LEAVING: &str = "leaving";

#[derive(Serialize, Deserialize)]
pub struct KeepResetting {
    pub netns: Netns,
    pub table: String,
    pub scope: Scope,
}

impl Job for KeepResetting {
    type Report = NoReport;
    const KEEPS: &[Capability] = &[Capability::CAP_NET_ADMIN];

    fn set_up(self) -> Result<Work<NoReport>> {
        self.netns.enter()?;
        Ok(Work::new(move |reporter| {
            let time_left = reporter.deadline.saturating_sub(clock::since_boot());
            // It stays until the worker exits.
            std::mem::forget(install(&self.table, &self.scope, time_left)?);
            reporter.publish(Progress::Settled, NoReport {})
        }))
    }
}

pub fn install(name: &str, scope: &Scope, time_left: Duration) -> Result<OwnedTable> {
    let mut table = Table::new(name);
    // What a node forwards is its pods' traffic, not its own.
    let arrival = if scope.is_node {
        Hook::Input
    } else {
        Hook::Prerouting
    };
    table.chain(ARRIVING, arrival, PRIORITY);
    table.chain(LEAVING, Hook::Output, PRIORITY);

    // The handshake passes, so that a client sees a reset and not a refusal. So do our own resets.
    let is_open = [
        table.protocol_for(netfilter::TCP, time_left),
        Expression::tcp_flags(SYN | RST | ACK, ACK),
    ];
    // A sidecar's replies do not show yet which port they answer for. What arrives does.
    for port in &scope.sidecar_ports {
        let from_sidecar = Matcher {
            local_ports: Choice::only(vec![*port..=*port]),
            ..Matcher::default()
        };
        add_rules(
            &mut table,
            &[LEAVING],
            &is_open,
            &from_sidecar,
            &[Expression::accept()],
        );
    }
    let both = [ARRIVING, LEAVING];
    for spared in &scope.selection.spared {
        add_rules(&mut table, &both, &is_open, spared, &[Expression::accept()]);
    }
    let reset = [Expression::count(), Expression::reject_with_reset()];
    for matcher in &scope.selection.matchers {
        add_rules(&mut table, &both, &is_open, matcher, &reset);
    }
    table.install(&["nft_reject_inet"])
}

fn add_rules(
    table: &mut Table,
    chains: &[&str],
    condition: &[Expression],
    matcher: &Matcher,
    actions: &[Expression],
) {
    let local_ports = table.ports(&ranges::of_ports(&matcher.local_ports));
    let peer_ports = table.ports(&ranges::of_ports(&matcher.peer_ports));
    for family in [Family::Ipv4, Family::Ipv6] {
        let peers = table.addresses(family, &ranges::of_peers(&matcher.peers, family));
        for chain in chains {
            let (local, peer) = match *chain {
                ARRIVING => (End::Destination, End::Source),
                _ => (End::Source, End::Destination),
            };
            let matches = [
                Expression::address_in(family, peer, &peers),
                Expression::port_in(local, &local_ports),
                Expression::port_in(peer, &peer_ports),
            ];
            table.rule(chain, [condition, &matches, actions].concat());
        }
    }
}
