//! Which sockets a process has open.

use std::collections::HashSet;
use std::net::SocketAddr;

use procfs::net::TcpState;
use procfs::process::{FDTarget, Process as Proc};

pub struct Socket {
    pub local: SocketAddr,
    pub peer: SocketAddr,
    pub tcp: bool,
    /// A TCP listener, or a UDP socket with no peer.
    pub listening: bool,
}

/// Its TCP and UDP sockets; none once it has exited.
pub fn of(pid: u32) -> Vec<Socket> {
    let Some(process) = i32::try_from(pid).ok().and_then(|pid| Proc::new(pid).ok()) else {
        return Vec::new();
    };
    let inode = |target| if let FDTarget::Socket(inode) = target { Some(inode) } else { None };
    let open: HashSet<u64> =
        process.fd().into_iter().flatten().flatten().filter_map(|fd| inode(fd.target)).collect();
    if open.is_empty() {
        return Vec::new();
    }
    // The IPv6 tables are missing where IPv6 is off.
    let tcp = [process.tcp(), process.tcp6()]
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| open.contains(&entry.inode));
    let udp = [process.udp(), process.udp6()]
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| open.contains(&entry.inode));
    let tcp = tcp.map(|entry| Socket {
        local: entry.local_address,
        peer: entry.remote_address,
        tcp: true,
        listening: entry.state == TcpState::Listen,
    });
    let udp = udp.map(|entry| Socket {
        local: entry.local_address,
        peer: entry.remote_address,
        tcp: false,
        listening: entry.remote_address.port() == 0,
    });
    tcp.chain(udp).collect()
}
