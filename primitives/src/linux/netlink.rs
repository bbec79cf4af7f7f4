//! A blocking netlink socket.
//!
//! It hands over each dumped message unparsed, and its caller parses them one at a time. rtnetlink
//! skips a message that it cannot parse, and a foreign filter that goes unseen would make a report
//! false.

use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use netlink_packet_core::{
    DefaultNla, Emitable, NLA_F_NESTED, NLM_F_ACK, NLM_F_DUMP, NLM_F_DUMP_INTR, NLM_F_REQUEST,
    NLMSG_DONE, NLMSG_ERROR, NetlinkBuffer, Nla, NlasIterator,
};
use netlink_sys::{Socket, protocols};
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::net::sockopt::{self, Timeout};
use rustix::net::{RecvFlags, SendFlags};

use crate::Result;
use crate::error::Doing;

const HEADER_BYTES: usize = 16;
const ERROR_CODE_BYTES: usize = 4;
const LOWEST_ERROR_CODE: i32 = -4095;
const ACK_TEXT: u16 = 1;

/// Requests per send. Their acknowledgements must fit the socket's receive buffer.
const BATCH: usize = 64;

/// How often a dump is started again when a change interrupts it.
const DUMP_ATTEMPTS: usize = 20;

/// A request that the kernel refused.
#[derive(Debug, thiserror::Error)]
#[error("{errno}{}", .explanation.as_ref().map(|text| format!(" ({text})")).unwrap_or_default())]
pub struct Refusal {
    pub errno: Errno,
    explanation: Option<String>,
}

impl From<Errno> for Refusal {
    fn from(errno: Errno) -> Self {
        Self {
            errno,
            explanation: None,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Request {
    kind: u16,
    flags: u16,
    body: Vec<u8>,
}

impl Request {
    pub fn new(kind: u16, flags: u16, message: &impl Emitable) -> Self {
        Self::of_bytes(kind, flags, encode(message))
    }

    pub fn of_bytes(kind: u16, flags: u16, body: Vec<u8>) -> Self {
        Self { kind, flags, body }
    }
}

pub fn encode(message: &impl Emitable) -> Vec<u8> {
    let mut bytes = vec![0; message.buffer_len()];
    message.emit(&mut bytes);
    bytes
}

pub fn attribute(kind: u16, value: &[u8]) -> Vec<u8> {
    encode(&DefaultNla::new(kind, value.to_vec()))
}

/// An attribute that holds others.
pub fn nest(kind: u16, attributes: &[Vec<u8>]) -> Vec<u8> {
    attribute(kind | NLA_F_NESTED, &attributes.concat())
}

/// A C struct of 32-bit fields.
pub fn words(values: &[u32]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| value.to_ne_bytes())
        .collect()
}

/// The 32-bit field at this position of a C struct.
pub fn word(bytes: &[u8], position: usize) -> Option<u32> {
    bytes
        .as_chunks()
        .0
        .get(position)
        .copied()
        .map(u32::from_ne_bytes)
}

/// The values of the attributes of one kind. It is for those that the crates have no type for.
pub fn values(attributes: &[u8], kind: u16) -> impl Iterator<Item = &[u8]> {
    let parsed = NlasIterator::new(attributes).map_while(Result::ok);
    parsed
        .filter(move |attribute| attribute.kind() == kind)
        .map(|attribute| {
            let end = usize::from(attribute.length());
            &attribute.into_inner()[netlink_packet_core::NLA_HEADER_SIZE..end]
        })
}

pub fn find(attributes: &[u8], kind: u16) -> Option<&[u8]> {
    values(attributes, kind).next()
}

/// The value of an attribute that the crates did not know, if it is of this kind.
pub fn value_if(attribute: &DefaultNla, kind: u16) -> Option<Vec<u8>> {
    let mut value = vec![0; attribute.value_len()];
    attribute.emit_value(&mut value);
    (attribute.kind() & netlink_packet_core::NLA_TYPE_MASK == kind).then_some(value)
}

/// A C string. The kernel takes any bytes for a name.
pub fn text(value: &[u8]) -> String {
    String::from_utf8_lossy(value.split(|byte| *byte == 0).next().unwrap_or_default()).into_owned()
}

pub struct Netlink {
    socket: Socket,
    sequence: u32,
    buffer: Vec<u8>,
}

impl Netlink {
    /// Opens a routing socket in the calling thread's network namespace.
    pub fn open() -> Result<Self> {
        Self::of_protocol(protocols::NETLINK_ROUTE)
    }

    pub fn of_protocol(protocol: isize) -> Result<Self> {
        let socket = Socket::new(protocol).doing("open a netlink socket")?;
        sockopt::set_socket_timeout(socket.as_fd(), Timeout::Recv, Some(Duration::from_secs(30)))
            .doing("set up netlink")?;
        socket.set_cap_ack(true).doing("set up netlink")?;
        socket.set_ext_ack(true).doing("set up netlink")?;
        Ok(Self {
            socket,
            sequence: 0,
            buffer: Vec::with_capacity(32 << 10),
        })
    }

    /// Sends changes, in order, and reports the first that the kernel refused.
    pub fn change(&mut self, requests: &[Request]) -> Result<(), Refusal> {
        for batch in requests.chunks(BATCH) {
            self.exchange(batch, NLM_F_ACK)?;
        }
        Ok(())
    }

    /// Sends requests in one packet, as a transaction must be, and reports the first refusal.
    pub fn send_together(&mut self, requests: &[Request]) -> Result<(), Refusal> {
        let length = requests
            .iter()
            .map(|request| HEADER_BYTES + request.body.len());
        sockopt::set_socket_send_buffer_size_force(&self.socket, length.sum())?;
        self.send(requests, 0)?;
        // The kernel has dealt with them by now, and has answered only those that it refused.
        let answer = self.receive_waiting()?;
        answer
            .and_then(|(_, body)| read_refusal(body))
            .map_or(Ok(()), Err)
    }

    /// The body of the one reply to a request.
    pub fn get(&mut self, request: Request) -> Result<Vec<u8>, Refusal> {
        self.exchange(&[request], NLM_F_ACK)?
            .pop()
            .ok_or(Errno::NODATA.into())
    }

    /// The bodies of every message of a dump.
    pub fn dump(&mut self, request: Request) -> Result<Vec<Vec<u8>>, Refusal> {
        let mut attempts = 0;
        loop {
            attempts += 1;
            match self.exchange(std::slice::from_ref(&request), NLM_F_DUMP) {
                Err(refusal) if refusal.errno == Errno::INTR && attempts < DUMP_ATTEMPTS => {}
                result => return result,
            }
        }
    }

    /// The kind and the body of a message that has come, in a packet of its own. Does not wait.
    pub fn receive_waiting(&mut self) -> Result<Option<(u16, &[u8])>, Errno> {
        self.buffer.clear();
        let room = rustix::buffer::spare_capacity(&mut self.buffer);
        match rustix::net::recv(&self.socket, room, RecvFlags::DONTWAIT) {
            Err(Errno::AGAIN) => return Ok(None),
            received => received?,
        };
        let message = NetlinkBuffer::new_checked(&self.buffer[..]).map_err(|_| Errno::MSGSIZE)?;
        Ok(Some((message.message_type(), message.payload())))
    }

    /// Waits for no answer.
    pub fn send(&mut self, requests: &[Request], flags: u16) -> Result<(), Refusal> {
        let mut packet = Vec::new();
        for request in requests {
            self.sequence = self.sequence.wrapping_add(1);
            let length = HEADER_BYTES + request.body.len();
            let mut header = NetlinkBuffer::new([0; HEADER_BYTES]);
            header.set_length(length.try_into().map_err(|_| Errno::MSGSIZE)?);
            header.set_message_type(request.kind);
            header.set_flags(NLM_F_REQUEST | request.flags | flags);
            header.set_sequence_number(self.sequence);
            packet.extend(header.into_inner());
            packet.extend(&request.body);
        }
        rustix::net::send(&self.socket, &packet, SendFlags::empty())?;
        Ok(())
    }

    fn exchange(&mut self, requests: &[Request], flags: u16) -> Result<Vec<Vec<u8>>, Refusal> {
        let first = self.sequence + 1;
        self.send(requests, flags)?;

        let mut replies = Vec::new();
        let mut refusal = None;
        let mut unanswered = requests.len();
        while unanswered > 0 {
            self.buffer.clear();
            rustix::io::retry_on_intr(|| {
                let room = rustix::buffer::spare_capacity(&mut self.buffer);
                rustix::net::recv(&self.socket, room, RecvFlags::empty())
            })?;
            let mut rest = &self.buffer[..];
            while !rest.is_empty() {
                let message = NetlinkBuffer::new_checked(rest).map_err(|_| Errno::MSGSIZE)?;
                if message.flags() & NLM_F_DUMP_INTR != 0 {
                    refusal = Some(Errno::INTR.into());
                }
                match message.message_type() {
                    // It answers a request that timed out.
                    _ if message.sequence_number() < first => {}
                    NLMSG_ERROR | NLMSG_DONE => {
                        unanswered -= 1;
                        refusal = refusal.or(read_refusal(message.payload()));
                    }
                    _ => replies.push(message.payload().to_vec()),
                }
                let length = message.length().next_multiple_of(4) as usize;
                rest = rest.get(length..).unwrap_or_default();
            }
        }
        refusal.map_or(Ok(replies), Err)
    }
}

impl AsFd for Netlink {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

/// The kernel's announcements of changes in one network namespace. They are never read.
pub(crate) struct Announcements(Socket);

impl Announcements {
    /// In the calling thread's namespace.
    pub fn listen(protocol: isize, groups: &[u32]) -> Result<Self> {
        let listen = || {
            let mut socket = Socket::new(protocol)?;
            // The least that the kernel allows. The first announcement is all that matters.
            sockopt::set_socket_recv_buffer_size(&socket, 0)?;
            socket.bind_auto()?;
            for group in groups {
                socket.add_membership(*group)?;
            }
            std::io::Result::Ok(Self(socket))
        };
        listen().doing("listen for changes to the network")
    }

    /// One that did not fit shows as an error on the socket, and counts too.
    pub fn have_come(&self) -> bool {
        let mut socket = [PollFd::new(&self.0, PollFlags::IN)];
        rustix::event::poll(&mut socket, Some(&Timespec::default())) != Ok(0)
    }
}

/// An acknowledgement has a code, the header of its request, and then attributes.
fn read_refusal(body: &[u8]) -> Option<Refusal> {
    let code = word(body, 0)?.cast_signed();
    let attributes = body
        .get(ERROR_CODE_BYTES + HEADER_BYTES..)
        .unwrap_or_default();
    let explanation = find(attributes, ACK_TEXT).map(text);
    let errno = match code {
        0.. => return None,
        LOWEST_ERROR_CODE..0 => Errno::from_raw_os_error(-code),
        _ => Errno::BADMSG,
    };
    Some(Refusal { errno, explanation })
}

#[cfg(feature = "fuzzing")]
pub(crate) fn fuzz(message: &[u8]) {
    let _ = read_refusal(message);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_has_the_kernels_own_words() {
        let mut body = (-libc::EINVAL).to_ne_bytes().to_vec();
        body.extend([0; HEADER_BYTES]);
        body.extend(encode(&DefaultNla::new(
            ACK_TEXT,
            b"no such chain\0".to_vec(),
        )));
        let refusal = read_refusal(&body).unwrap();
        assert_eq!(refusal.errno, Errno::INVAL);
        assert!(refusal.to_string().ends_with("(no such chain)"));
        assert!(read_refusal(&[0; 20]).is_none());
    }
}
