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
    let inode = |target| {
        if let FDTarget::Socket(inode) = target {
            Some(inode)
        } else {
            None
        }
    };
    let open: HashSet<u64> = process
        .fd()
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|fd| inode(fd.target))
        .collect();
    if open.is_empty() {
        return Vec::new();
    }
    in_network_of(&process, |inode| open.contains(&inode))
}

/// Every TCP and UDP socket in the calling thread's network namespace.
pub fn here() -> Vec<Socket> {
    let thread = Proc::new(rustix::thread::gettid().as_raw_nonzero().get());
    thread
        .map(|thread| in_network_of(&thread, |_| true))
        .unwrap_or_default()
}

/// Whether a TCP port has a listener in the calling thread's network namespace.
pub fn listens_here(port: u16) -> bool {
    let is_it = |socket: &Socket| socket.tcp && socket.listening && socket.local.port() == port;
    here().iter().any(is_it)
}

fn in_network_of(process: &Proc, is_wanted: impl Fn(u64) -> bool) -> Vec<Socket> {
    // The IPv6 tables are missing where IPv6 is off.
    let tcp = [process.tcp(), process.tcp6()]
        .into_iter()
        .flatten()
        .flatten();
    let udp = [process.udp(), process.udp6()]
        .into_iter()
        .flatten()
        .flatten();
    let tcp = tcp
        .filter(|entry| is_wanted(entry.inode))
        .map(|entry| Socket {
            local: entry.local_address,
            peer: entry.remote_address,
            tcp: true,
            listening: entry.state == TcpState::Listen,
        });
    let udp = udp
        .filter(|entry| is_wanted(entry.inode))
        .map(|entry| Socket {
            local: entry.local_address,
            peer: entry.remote_address,
            tcp: false,
            listening: entry.remote_address.port() == 0,
        });
    tcp.chain(udp).collect()
}
