//! A queue in which the kernel holds packets until this process says what becomes of them.

use std::os::fd::{AsFd, OwnedFd};

use rustix::io::Errno;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use super::{HEADER_BYTES, number, request};
use crate::Result;
use crate::error::{Doing, error};
use crate::linux::modules;
use crate::linux::netlink::{self, Netlink, attribute};

/// NFNL_SUBSYS_QUEUE, and then the message.
const PACKET: u16 = 3 << 8;
const VERDICT: u16 = 3 << 8 | 1;
const CONFIGURE: u16 = 3 << 8 | 2;

const COMMAND: u16 = 1;
const BIND: [u8; 4] = [1, 0, 0, 0];
const PARAMETERS: u16 = 2;
const COPY_PACKET: u8 = 2;
const MAX_LENGTH: u16 = 3;
const FLAGS_MASK: u16 = 4;
const FLAGS: u16 = 5;
const FAIL_OPEN: u32 = 1;

const PACKET_HEADER: u16 = 1;
const VERDICT_HEADER: u16 = 2;
const PAYLOAD: u16 = 10;

/// The rest of a longer packet is not shown.
const COPIED_BYTES: u32 = 4096;

const SOCKET_BUFFER_BYTES: usize = 4 << 20;

/// Numbers that are far from those that people choose by hand.
const NUMBERS: std::ops::Range<u16> = 64000..64256;

pub struct Packet {
    pub id: u32,
    /// From its IP header on.
    pub bytes: Vec<u8>,
}

pub enum Verdict {
    Drop = 0,
    Accept = 1,
}

pub struct Queue {
    netlink: Netlink,
    pub number: u16,
}

impl Queue {
    /// Takes a free queue of the calling thread's network namespace. While it holds `length`
    /// packets, or its reader lags, more go on unseen.
    pub fn bind(length: u32) -> Result<Self> {
        let mut netlink = super::open()?;
        rustix::net::sockopt::set_socket_recv_buffer_size_force(&netlink, SOCKET_BUFFER_BYTES)
            .doing("enlarge the queue's socket")?;
        let settings = [
            attribute(COMMAND, &BIND),
            attribute(
                PARAMETERS,
                &[&COPIED_BYTES.to_be_bytes()[..], &[COPY_PACKET]].concat(),
            ),
            number(MAX_LENGTH, length),
            number(FLAGS_MASK, FAIL_OPEN),
            number(FLAGS, FAIL_OPEN),
        ];
        for number in NUMBERS {
            match netlink.change(&[request(CONFIGURE, 0, 0, number, &settings)]) {
                Ok(()) => return Ok(Self { netlink, number }),
                // Someone else has it.
                Err(refusal) if matches!(refusal.errno, Errno::PERM | Errno::BUSY) => {}
                Err(refusal) => return Err(modules::explain("nfnetlink_queue", refusal)),
            }
        }
        Err(error!(
            Refused,
            "the target has no free packet queue; recover another dns fault first"
        ))
    }

    /// What an event loop can wait on for the next packet.
    #[allow(
        unsafe_code,
        reason = "tokio has no safe way to watch a netlink socket"
    )]
    pub fn readiness(&self) -> Result<AsyncFd<OwnedFd>> {
        let copy = self
            .netlink
            .as_fd()
            .try_clone_to_owned()
            .doing("watch the packet queue")?;
        // SAFETY: it is given the descriptor itself, which so stays open while it is registered.
        let registered = unsafe { AsyncFd::register_with_interest(copy, Interest::READABLE) };
        registered.doing("watch the packet queue")
    }

    /// Does not wait.
    pub fn next_packet(&mut self) -> Result<Option<Packet>> {
        loop {
            match self.netlink.receive_waiting() {
                Ok(None) => return Ok(None),
                Ok(Some((PACKET, body))) => {
                    return read_packet(body)
                        .map(Some)
                        .ok_or("it has no ID")
                        .doing("read a queued packet");
                }
                // The first says that a packet was gone before its verdict came, and the second
                // that some have gone on unseen.
                Ok(Some(_)) | Err(Errno::NOBUFS) => {}
                Err(errno) => return Err(errno).doing("read the packet queue"),
            }
        }
    }

    pub fn decide(&mut self, id: u32, verdict: Verdict) -> Result<()> {
        let header = [(verdict as u32).to_be_bytes(), id.to_be_bytes()].concat();
        let message = request(
            VERDICT,
            0,
            0,
            self.number,
            &[attribute(VERDICT_HEADER, &header)],
        );
        self.netlink
            .send(&[message], 0)
            .doing("release a queued packet")
    }
}

pub(super) fn read_packet(message: &[u8]) -> Option<Packet> {
    let attributes = message.get(HEADER_BYTES..)?;
    Some(Packet {
        id: u32::from_be_bytes(*netlink::find(attributes, PACKET_HEADER)?.first_chunk()?),
        bytes: netlink::find(attributes, PAYLOAD)
            .unwrap_or_default()
            .to_vec(),
    })
}
