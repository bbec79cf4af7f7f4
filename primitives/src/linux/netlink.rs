//! A blocking route-netlink socket.
//!
//! It hands over every dumped message raw. A typed library skips the ones that it cannot parse,
//! and a foreign filter that goes unseen would make a report false.

use std::os::fd::OwnedFd;
use std::time::Duration;

use rustix::io::Errno;
use rustix::net::sockopt::{self, Timeout};
use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType};

use crate::Result;
use crate::error::Doing;

const HEADER_BYTES: usize = 16;
const MESSAGE_ERROR: u16 = 2;
const MESSAGE_DONE: u16 = 3;
const FLAG_REQUEST: u16 = 0x1;
const FLAG_ACK: u16 = 0x4;
const FLAG_DUMP_INTERRUPTED: u16 = 0x10;
const FLAG_DUMP: u16 = 0x300;
const ATTRIBUTE_NESTED: u16 = 0x8000;
const ATTRIBUTE_TYPE_MASK: u16 = 0x3fff;
const ACK_TEXT: u16 = 1;

pub const CREATE: u16 = 0x400;
pub const EXCLUSIVE: u16 = 0x200;
pub const REPLACE: u16 = 0x100;

/// Requests per send. Their acknowledgements must fit the socket's receive buffer.
const BATCH: usize = 64;

/// A request that the kernel refused.
#[derive(Debug, thiserror::Error)]
#[error("{errno}{}", .explanation.as_ref().map(|text| format!(" ({text})")).unwrap_or_default())]
pub struct Refusal {
    pub errno: Errno,
    explanation: Option<String>,
}

impl From<Errno> for Refusal {
    fn from(errno: Errno) -> Self {
        Self { errno, explanation: None }
    }
}

#[derive(Debug, Clone)]
pub struct Request {
    kind: u16,
    flags: u16,
    body: Vec<u8>,
}

impl Request {
    pub fn new(kind: u16, flags: u16, header: &[u8]) -> Self {
        Self { kind, flags, body: header.to_vec() }
    }

    pub fn with(mut self, attributes: Attributes) -> Self {
        self.body.extend(attributes.0);
        self
    }
}

/// Attributes being written.
#[derive(Debug, Clone, Default)]
pub struct Attributes(pub Vec<u8>);

impl Attributes {
    pub fn bytes(mut self, kind: u16, value: &[u8]) -> Self {
        let length = u16::try_from(4 + value.len()).expect("our attributes are far below 64 KiB");
        self.0.extend(length.to_ne_bytes().iter().chain(&kind.to_ne_bytes()).chain(value));
        self.0.resize(self.0.len().next_multiple_of(4), 0);
        self
    }

    pub fn text(self, kind: u16, value: &str) -> Self {
        self.bytes(kind, &[value.as_bytes(), &[0]].concat())
    }

    pub fn words(self, kind: u16, values: &[u32]) -> Self {
        self.bytes(kind, &words(values))
    }

    pub fn nested(self, kind: u16, inner: Attributes) -> Self {
        self.bytes(kind | ATTRIBUTE_NESTED, &inner.0)
    }
}

/// A C struct of 32-bit fields.
pub fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_ne_bytes()).collect()
}

/// Bytes being read. What is missing reads as empty or zero.
#[derive(Debug, Clone, Copy, Default)]
pub struct View<'a>(pub &'a [u8]);

impl<'a> View<'a> {
    pub fn attributes(self) -> impl Iterator<Item = (u16, View<'a>)> {
        let mut rest = self;
        std::iter::from_fn(move || {
            let length = usize::from(rest.u16_at(0));
            let attribute = (rest.u16_at(2) & ATTRIBUTE_TYPE_MASK, View(rest.0.get(4..length)?));
            rest = rest.after(length.next_multiple_of(4));
            Some(attribute)
        })
    }

    pub fn find(self, kind: u16) -> Option<View<'a>> {
        self.attributes().find(|(found, _)| *found == kind).map(|(_, value)| value)
    }

    pub fn get(self, kind: u16) -> View<'a> {
        self.find(kind).unwrap_or_default()
    }

    pub fn after(self, offset: usize) -> View<'a> {
        View(self.0.get(offset..).unwrap_or_default())
    }

    pub fn array_at<const N: usize>(self, offset: usize) -> [u8; N] {
        self.after(offset).0.first_chunk().copied().unwrap_or([0; N])
    }

    pub fn u16_at(self, offset: usize) -> u16 {
        u16::from_ne_bytes(self.array_at(offset))
    }

    pub fn u32_at(self, offset: usize) -> u32 {
        u32::from_ne_bytes(self.array_at(offset))
    }

    pub fn u64_at(self, offset: usize) -> u64 {
        u64::from_ne_bytes(self.array_at(offset))
    }

    pub fn text(self) -> String {
        String::from_utf8_lossy(self.0.split(|byte| *byte == 0).next().unwrap_or_default())
            .into_owned()
    }
}

pub struct Netlink {
    socket: OwnedFd,
    sequence: u32,
    buffer: Vec<u8>,
}

impl Netlink {
    /// Opens a socket in the calling thread's network namespace.
    pub fn open() -> Result<Self> {
        let socket = rustix::net::socket_with(
            AddressFamily::NETLINK,
            SocketType::RAW,
            SocketFlags::CLOEXEC,
            None,
        )
        .doing("open a netlink socket")?;
        sockopt::set_socket_timeout(&socket, Timeout::Recv, Some(Duration::from_secs(30)))
            .doing("set up netlink")?;
        for option in [libc::NETLINK_CAP_ACK, libc::NETLINK_EXT_ACK] {
            enable(&socket, option).doing("set up netlink")?;
        }
        Ok(Self { socket, sequence: 0, buffer: Vec::with_capacity(32 << 10) })
    }

    /// Sends changes, in order, and reports the first that the kernel refused.
    pub fn change(&mut self, requests: &[Request]) -> Result<(), Refusal> {
        requests.chunks(BATCH).try_for_each(|batch| self.exchange(batch, FLAG_ACK).map(drop))
    }

    /// The body of the one reply to a request.
    pub fn get(&mut self, request: Request) -> Result<Vec<u8>, Refusal> {
        self.exchange(&[request], FLAG_ACK)?.pop().ok_or(Errno::NODATA.into())
    }

    /// The bodies of every message of a dump.
    pub fn dump(&mut self, request: Request) -> Result<Vec<Vec<u8>>, Refusal> {
        let mut attempts = 0;
        loop {
            attempts += 1;
            match self.exchange(std::slice::from_ref(&request), FLAG_DUMP) {
                Err(refusal) if refusal.errno == Errno::INTR && attempts < 20 => {}
                result => return result,
            }
        }
    }

    fn exchange(&mut self, requests: &[Request], flags: u16) -> Result<Vec<Vec<u8>>, Refusal> {
        let first = self.sequence + 1;
        let mut packet = Vec::new();
        for request in requests {
            self.sequence += 1;
            packet.extend(
                u32::try_from(HEADER_BYTES + request.body.len())
                    .map_err(|_| Errno::MSGSIZE)?
                    .to_ne_bytes(),
            );
            packet.extend(request.kind.to_ne_bytes());
            packet.extend((FLAG_REQUEST | request.flags | flags).to_ne_bytes());
            packet.extend(words(&[self.sequence, 0]));
            packet.extend(&request.body);
        }
        rustix::net::send(&self.socket, &packet, SendFlags::empty())?;

        let (mut replies, mut refusal, mut unanswered) = (Vec::new(), None, requests.len());
        while unanswered > 0 {
            self.buffer.clear();
            rustix::io::retry_on_intr(|| {
                rustix::net::recv(
                    &self.socket,
                    rustix::buffer::spare_capacity(&mut self.buffer),
                    RecvFlags::empty(),
                )
            })?;
            let mut message = View(&self.buffer);
            while !message.0.is_empty() {
                let length = message.u32_at(0) as usize;
                let body = View(message.0.get(HEADER_BYTES..length).ok_or(Errno::MSGSIZE)?);
                if message.u16_at(6) & FLAG_DUMP_INTERRUPTED != 0 {
                    refusal = Some(Errno::INTR.into());
                }
                match message.u16_at(4) {
                    _ if message.u32_at(8) < first => {}
                    MESSAGE_ERROR | MESSAGE_DONE => {
                        unanswered -= 1;
                        refusal = refusal.or(read_refusal(body));
                    }
                    _ => replies.push(body.0.to_vec()),
                }
                message = message.after(length.next_multiple_of(4));
            }
        }
        refusal.map_or(Ok(replies), Err)
    }
}

fn read_refusal(body: View) -> Option<Refusal> {
    let code = i32::from_ne_bytes(body.array_at(0));
    let explanation = body.after(4 + HEADER_BYTES).find(ACK_TEXT).map(View::text);
    (code < 0).then(|| Refusal { errno: Errno::from_raw_os_error(-code), explanation })
}

#[allow(unsafe_code, reason = "rustix has no netlink socket options")]
fn enable(socket: &OwnedFd, option: libc::c_int) -> std::io::Result<()> {
    let on: libc::c_int = 1;
    let descriptor = std::os::fd::AsRawFd::as_raw_fd(socket);
    // SAFETY: the pointer and the length describe `on`, which outlives the call.
    let result = unsafe {
        libc::setsockopt(descriptor, libc::SOL_NETLINK, option, (&raw const on).cast(), 4)
    };
    if result == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
}
