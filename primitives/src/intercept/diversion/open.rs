//! Brings the connections that were open before a diversion into it: each is reset, and its client
//! connects again.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::time::Duration;

use tokio::sync::oneshot;

use super::{Diversion, own_addresses};
use crate::error::Doing;
use crate::linux::connections::{Connection, Connections};
use crate::{Result, clock};

/// How long a connection with a request under way has to finish that.
const BUSY_TIMEOUT: Duration = Duration::from_secs(1);

/// A response may come in pieces, so only this much silence after one counts as its end.
const QUIET: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
enum Role {
    Client,
    Server,
}

fn role_of(connection: &Connection, diversion: &Diversion, own: &BTreeSet<IpAddr>) -> Option<Role> {
    let peer = connection.peer.ip();
    let is_to_self = peer.is_loopback() || own.contains(&peer);
    let is_served = if is_to_self {
        diversion.to_self
    } else {
        diversion.from_others && !diversion.node_addresses.contains(&peer)
    };
    if is_served && diversion.has_port(connection.local.port()) {
        return Some(Role::Server);
    }
    let is_outbound = !is_to_self && !diversion.spared_users.contains(&connection.user);
    (is_outbound && diversion.to_others && diversion.has_port(connection.peer.port()))
        .then_some(Role::Client)
}

/// Whether the last thing on it was a response.
fn is_idle(connection: &Connection, role: Role) -> bool {
    let (since_request, since_response) = match role {
        Role::Client => (connection.since_sent, connection.since_received),
        Role::Server => (connection.since_received, connection.since_sent),
    };
    (QUIET..=since_request).contains(&since_response)
}

/// Call it once the diversion is armed, and before its first connection is accepted: that tells
/// the old ones from the new. The future gives their number.
///
/// The resets take CAP_NET_ADMIN, so they run on a thread that ends with them.
pub fn reset_open_connections(
    diversion: &Diversion,
) -> Result<impl Future<Output = Result<u64>> + use<>> {
    let mut connections = Connections::here()?;
    let own = own_addresses()?;
    let diversion = diversion.clone();
    let mut old = BTreeSet::new();
    if !diversion.keeps_connections {
        let open = connections.open()?;
        let is_old = |connection: &&Connection| {
            connection.has_process && role_of(connection, &diversion, &own).is_some()
        };
        old.extend(open.iter().filter(is_old).map(Connection::id));
    }

    let mut reset_all = move || {
        let mut count = 0;
        let mut reset_some = |busy_too: bool| {
            if old.is_empty() {
                return Ok(true);
            }
            let mut left = BTreeSet::new();
            for connection in connections.open()? {
                let role = role_of(&connection, &diversion, &own);
                match role.filter(|_| old.contains(&connection.id())) {
                    Some(role) if busy_too || is_idle(&connection, role) => {
                        count += u64::from(connections.reset(&connection)?);
                    }
                    Some(_) => _ = left.insert(connection.id()),
                    None => {}
                }
            }
            old = left;
            Ok(old.is_empty())
        };
        clock::wait_until(BUSY_TIMEOUT, || reset_some(false))?;
        reset_some(true)?;
        Ok(count)
    };
    let (done, count) = oneshot::channel();
    let resetting = std::thread::Builder::new().spawn(move || done.send(reset_all()));
    resetting.doing("start a thread")?;
    Ok(async { count.await.doing("reset the open connections")? })
}
