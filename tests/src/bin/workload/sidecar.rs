//! Does with redirected traffic what a mesh's sidecar does: passes it on to where it was going.

use std::io::Result;
use std::net::{Ipv4Addr, Shutdown, SocketAddrV4, TcpListener, TcpStream, UdpSocket};
use std::thread;
use std::time::Duration;

use rustix::net::{AddressFamily, SocketType, sockopt};

/// As in Istio.
const USER: u32 = 1337;
const INBOUND_PORT: u16 = 15006;
const INBOUND_SOURCE: Ipv4Addr = Ipv4Addr::new(127, 0, 0, 6);

/// The redirect leaves this user's traffic alone.
fn become_sidecar() -> Result<()> {
    Ok(rustix::thread::set_thread_uid(
        rustix::process::Uid::from_raw(USER),
    )?)
}

pub fn proxy(listener: &TcpListener) -> Result<()> {
    become_sidecar()?;
    for client in listener.incoming().flatten() {
        thread::spawn(move || relay(&client));
    }
    Ok(())
}

fn relay(client: &TcpStream) -> Result<()> {
    let socket = rustix::net::socket(AddressFamily::INET, SocketType::STREAM, None)?;
    if client.local_addr()?.port() == INBOUND_PORT {
        rustix::net::bind(&socket, &SocketAddrV4::new(INBOUND_SOURCE, 0))?;
    }
    rustix::net::connect(&socket, &sockopt::ip_original_dst(client)?)?;
    let server = TcpStream::from(socket);
    let pass = |mut from: &TcpStream, mut to: &TcpStream| {
        let _ = std::io::copy(&mut from, &mut to);
        let _ = to.shutdown(Shutdown::Write);
    };
    thread::scope(|scope| {
        scope.spawn(|| pass(client, &server));
        pass(&server, client);
    });
    Ok(())
}

/// Asks `server` whatever it is asked itself, as Istio's DNS capture does for an unknown name.
pub fn forward_queries(socket: &UdpSocket, server: &str) -> Result<()> {
    become_sidecar()?;
    let mut message = [0; 1500];
    loop {
        let (length, client) = socket.recv_from(&mut message)?;
        let onward = UdpSocket::bind("0.0.0.0:0")?;
        onward.set_read_timeout(Some(Duration::from_secs(2)))?;
        onward.send_to(&message[..length], server)?;
        if let Ok(length) = onward.recv(&mut message) {
            socket.send_to(&message[..length], client)?;
        }
    }
}
