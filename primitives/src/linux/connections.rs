//! The TCP sockets of a network namespace, and how to reset one from outside its process.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::time::Duration;

use netlink_sys::protocols::NETLINK_SOCK_DIAG;
use rustix::io::Errno;

use super::netlink::{self, Netlink, Request};
use super::{modules, netfilter, netns};
use crate::Result;
use crate::error::{Doing, error};
use crate::fault::Probe;

const LIST: u16 = 20;
const DESTROY: u16 = 21;

/// Bits of the TCP states.
const ESTABLISHED: u32 = 1 << 1;
const HALF_CLOSED: u32 = 1 << 5 | 1 << 8;
const LISTENING: u32 = 1 << 10;

/// `struct inet_diag_sockid`: two ports, two addresses, an interface and a cookie.
const ID_BYTES: usize = 48;
const LOCAL_ADDRESS_AT: usize = 4;
const PEER_ADDRESS_AT: usize = 20;

/// `struct inet_diag_msg`, and the positions of some of its 32-bit fields.
const MESSAGE_BYTES: usize = 72;
const STATE_AT: usize = 1;
const ID_AT: usize = 4;
const USER: usize = 16;
const INODE: usize = 17;

/// The attribute with `struct tcp_info`, and the positions of two fields in that.
const TCP_INFO: u16 = 2;
const SINCE_SENT: usize = 11;
const SINCE_RECEIVED: usize = 13;

#[derive(Debug, Clone)]
pub struct Connection {
    pub local: SocketAddr,
    pub peer: SocketAddr,
    pub user: u32,
    /// False while it waits to be accepted, and once it is closed.
    pub has_process: bool,
    /// Since it last carried data, each way.
    pub since_sent: Duration,
    pub since_received: Duration,
    is_established: bool,
    family: u8,
    /// It holds the socket's cookie, so a later connection between the same ports is never hit.
    id: [u8; ID_BYTES],
}

impl Connection {
    pub fn id(&self) -> [u8; ID_BYTES] {
        self.id
    }

    fn parse(message: &[u8]) -> Option<Self> {
        let family = *message.first()?;
        let id: [u8; ID_BYTES] = *message.get(ID_AT..)?.first_chunk()?;
        let end = |port_at: usize, address_at: usize| {
            let port = u16::from_be_bytes(*id[port_at..].first_chunk()?);
            let address = match family {
                netfilter::IPV4 => IpAddr::from(*id[address_at..].first_chunk::<4>()?),
                _ => IpAddr::from(*id[address_at..].first_chunk::<16>()?),
            };
            Some(SocketAddr::new(address.to_canonical(), port))
        };
        let info = netlink::find(message.get(MESSAGE_BYTES..)?, TCP_INFO).unwrap_or_default();
        let time = |field| Duration::from_millis(netlink::word(info, field).unwrap_or(0).into());
        Some(Self {
            local: end(0, LOCAL_ADDRESS_AT)?,
            peer: end(2, PEER_ADDRESS_AT)?,
            user: netlink::word(message, USER)?,
            has_process: netlink::word(message, INODE)? != 0,
            since_sent: time(SINCE_SENT),
            since_received: time(SINCE_RECEIVED),
            is_established: 1 << *message.get(STATE_AT)? == ESTABLISHED,
            family,
            id,
        })
    }
}

pub struct Connections(Netlink);

impl Connections {
    /// Those of the calling thread's network namespace.
    pub fn here() -> Result<Self> {
        Netlink::of_protocol(NETLINK_SOCK_DIAG).map(Self)
    }

    pub fn open(&mut self) -> Result<Vec<Connection>> {
        let mut open = self.list(ESTABLISHED | HALF_CLOSED)?;
        // One that its owner has closed only waits for the peer to do the same.
        open.retain(|connection| connection.has_process || connection.is_established);
        Ok(open)
    }

    pub fn listeners(&mut self) -> Result<Vec<Connection>> {
        self.list(LISTENING)
    }

    fn list(&mut self, states: u32) -> Result<Vec<Connection>> {
        let mut found = Vec::new();
        for family in [netfilter::IPV4, netfilter::IPV6] {
            let messages = self.0.dump(request(LIST, family, states, [0; ID_BYTES]));
            for message in messages.map_err(|refusal| modules::explain("tcp_diag", refusal))? {
                let parsed = Connection::parse(&message).ok_or("the kernel's message is too short");
                found.push(parsed.doing("read a socket")?);
            }
        }
        Ok(found)
    }

    /// Sends the peer a reset, and fails the owner's next call. False if it had closed by itself.
    pub fn reset(&mut self, connection: &Connection) -> Result<bool> {
        let destroy = request(DESTROY, connection.family, u32::MAX, connection.id);
        match self.0.change(&[destroy]) {
            Ok(()) => Ok(true),
            // The last is for one in TIME_WAIT, on an older kernel.
            Err(refusal)
                if matches!(
                    refusal.errno,
                    Errno::NOENT | Errno::STALE | Errno::OPNOTSUPP
                ) =>
            {
                Ok(false)
            }
            Err(refusal) => Err(refusal).doing("reset a connection"),
        }
    }
}

/// A `struct inet_diag_req_v2`.
fn request(kind: u16, family: u8, states: u32, id: [u8; ID_BYTES]) -> Request {
    let wants_tcp_info = 1 << (TCP_INFO - 1);
    let mut body = vec![family, netfilter::TCP, wants_tcp_info, 0];
    body.extend(states.to_ne_bytes());
    body.extend(id);
    Request::of_bytes(kind, 0, body)
}

/// Fails unless the kernel can reset a connection. It tries on a socket of its own.
pub fn check_reset() -> Result<()> {
    static RESET: Probe = Probe::new(try_reset);
    RESET.check()
}

fn try_reset() -> Result<()> {
    netns::run_in_scratch(|| {
        let _listener = TcpListener::bind((Ipv4Addr::UNSPECIFIED, 0)).doing("open a socket")?;
        let mut connections = Connections::here()?;
        for listener in connections.listeners()? {
            if !connections.reset(&listener)? {
                return Err(error!(
                    Unsupported,
                    "this kernel cannot reset an open connection; \
                     use one that is built with CONFIG_INET_DIAG_DESTROY"
                ));
            }
        }
        Ok(())
    })
}
