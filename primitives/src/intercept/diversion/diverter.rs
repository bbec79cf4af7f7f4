//! The worker's end of a diversion: it takes the connections, and makes the onward ones.

use std::cell::RefCell;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use aya::Ebpf;
use aya::maps::{Array, MapData, SkStorage, SockMap};
use socket2::{Domain, Socket, Type};
use tokio::net::{TcpListener, TcpSocket, TcpStream};

use super::programs::{self, LISTENER_PRIORITY, Proxy, address_of, take_map, words_of};
use super::{Diversion, next_group};
use crate::Result;
use crate::error::Doing;

const BACKLOG: i32 = 4096;

/// A `struct endpoint` is four words of address and a port.
const ENDPOINT_WORDS: usize = 5;

/// A `struct real_ends`: the source, the destination, and a flag.
type RealEnds = [u32; 2 * ENDPOINT_WORDS + 1];

pub struct Diverter {
    pub diversion: Diversion,
    /// The group that the worker must run in.
    pub group: u32,
    listeners: Vec<Socket>,
    deadline: RefCell<Array<MapData, u64>>,
    from_node: Array<MapData, u64>,
    real_ends: RefCell<SkStorage<MapData, RealEnds>>,
    /// The kernel may empty such a map once no process holds it.
    _by_family: SockMap<MapData>,
    _programs: Ebpf,
}

fn listen(loopback: IpAddr) -> io::Result<Socket> {
    let address = SocketAddr::new(loopback, 0);
    let socket = Socket::new(
        Domain::for_address(address),
        Type::STREAM.nonblocking(),
        None,
    )?;
    socket.set_priority(LISTENER_PRIORITY)?;
    // Accepted sockets inherit these.
    prepare(&socket)?;
    socket.bind(&address.into())?;
    socket.listen(BACKLOG)?;
    Ok(socket)
}

/// A socket is reset unless it is closed on purpose. Otherwise a killed proxy would make half a
/// response look like a whole one.
fn prepare(socket: &Socket) -> io::Result<()> {
    socket.set_linger(Some(Duration::ZERO))?;
    socket.set_tcp_nodelay(true)
}

impl Diverter {
    /// Needs root, and must run inside the namespace. Nothing is diverted until it is armed.
    pub fn attach(diversion: Diversion) -> Result<Self> {
        let mut listeners = vec![listen(Ipv4Addr::LOCALHOST.into()).doing("listen on loopback")?];
        // A pod may have IPv6 switched off.
        listeners.extend(listen(Ipv6Addr::LOCALHOST.into()));
        let mut proxy = Proxy {
            group: next_group()?,
            ..Proxy::default()
        };
        for (port, listener) in proxy.ports.iter_mut().zip(&listeners) {
            let address = listener.local_addr().doing("read the proxy's port")?;
            *port = address
                .as_socket()
                .map_or(0, |address| address.port().into());
        }

        let mut programs = programs::load(&diversion, &proxy)?;
        let mut by_family: SockMap<_> = take_map(&mut programs, "listeners")?;
        for (family, listener) in (0..).zip(&listeners) {
            by_family
                .set(family, listener, 0)
                .doing("hand a listener to BPF")?;
        }
        programs::attach(&mut programs, &diversion)?;
        Ok(Self {
            diversion,
            group: proxy.group,
            listeners,
            deadline: RefCell::new(take_map(&mut programs, "deadline")?),
            from_node: take_map(&mut programs, "from_node")?,
            real_ends: RefCell::new(take_map(&mut programs, "real_ends")?),
            _by_family: by_family,
            _programs: programs,
        })
    }

    /// Diverts until this time since boot. The kernel keeps it, even if the worker stands still.
    pub fn arm(&self, deadline: Duration) -> Result<()> {
        let nanoseconds = u64::try_from(deadline.as_nanos()).unwrap_or(u64::MAX);
        self.deadline
            .borrow_mut()
            .set(0, nanoseconds, 0)
            .doing("set the diversion's deadline")
    }

    pub fn disarm(&self) -> Result<()> {
        self.arm(Duration::ZERO)
    }

    /// How many connections from the node were left alone.
    pub fn spared_connections(&self) -> Result<u64> {
        self.from_node
            .get(&0, 0)
            .doing("read the diversion's counter")
    }

    pub fn listeners(&self) -> Result<Vec<TcpListener>> {
        let open = |socket: &Socket| TcpListener::from_std(socket.try_clone()?.into());
        let listeners: io::Result<_> = self.listeners.iter().map(open).collect();
        listeners.doing("take connections")
    }

    /// A server in the namespace sees the connection come from `source`.
    pub async fn dial(&self, source: SocketAddr, destination: SocketAddr) -> io::Result<TcpStream> {
        let socket = Socket::new(
            Domain::for_address(destination),
            Type::STREAM.nonblocking(),
            None,
        )?;
        prepare(&socket)?;
        let mut ends = RealEnds::default();
        ends[..ENDPOINT_WORDS - 1].copy_from_slice(&words_of(source.ip()));
        ends[ENDPOINT_WORDS - 1] = source.port().into();
        self.real_ends
            .borrow_mut()
            .insert(&socket, ends, 0)
            .map_err(io::Error::other)?;
        TcpSocket::from_std_stream(socket.into())
            .connect(destination)
            .await
    }

    /// Where the client wanted to go.
    pub fn destination_of(&self, client: &TcpStream) -> io::Result<SocketAddr> {
        if let Ok([_, _, _, _, _, address @ .., port, _]) = self.real_ends.borrow().get(client, 0) {
            let port = port.try_into().map_err(io::Error::other)?;
            return Ok(SocketAddr::new(address_of(address), port));
        }
        // One that was steered keeps its destination as its own address.
        let local = client.local_addr()?;
        if local.ip().is_loopback() {
            return Err(io::Error::other("it came to the proxy's own port"));
        }
        Ok(local)
    }
}
