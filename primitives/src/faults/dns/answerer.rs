//! Sends a client its answer, from the address of the server that it asked.
//!
//! The query itself is not rewritten, because a recent kernel drops a rewritten packet in a pod
//! that has its own user namespace.

use std::io;
use std::net::{IpAddr, SocketAddr};

use socket2::{Domain, Protocol, Socket, Type};

use crate::Result;
use crate::error::Doing;

/// By this the fault's table knows an answer, and hides it from conntrack.
pub const ANSWER_MARK: u32 = 0xfa17_0053;

pub struct Answerer {
    ipv4: Socket,
    /// A kernel may have IPv6 switched off.
    ipv6: Option<Socket>,
}

/// Such a socket sends whole packets, and receives none.
fn open(domain: Domain) -> io::Result<Socket> {
    let socket = Socket::new(
        domain,
        Type::RAW.nonblocking(),
        Some(Protocol::from(libc::IPPROTO_RAW)),
    )?;
    socket.set_mark(ANSWER_MARK)?;
    Ok(socket)
}

impl Answerer {
    /// Needs CAP_NET_RAW, and must run inside the namespace.
    pub fn open() -> Result<Self> {
        Ok(Self {
            ipv4: open(Domain::IPV4).doing("open a raw socket, which takes CAP_NET_RAW")?,
            ipv6: open(Domain::IPV6).ok(),
        })
    }

    /// Whether it has left.
    pub fn send(&self, packet: &[u8], client: IpAddr) -> bool {
        let socket = match client {
            IpAddr::V4(_) => Some(&self.ipv4),
            IpAddr::V6(_) => self.ipv6.as_ref(),
        };
        let destination = SocketAddr::new(client, 0).into();
        socket.is_some_and(|socket| socket.send_to(packet, &destination).is_ok())
    }
}
