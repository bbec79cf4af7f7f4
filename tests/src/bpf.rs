//! Small eBPF programs that do what a CNI's do. They are assembled here, so the lab needs no
//! compiler, and pinned, so that `tc` and `bpftool` can attach them.

use std::ffi::CString;
use std::net::SocketAddrV4;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use crate::command::shell;

const FOLDER: &str = "/run/lab-bpf";

const PROGRAM_LOAD: i32 = 5;
const OBJECT_PIN: i32 = 6;

/// Types of program, and where one of the second is attached.
const CLASSIFIER: u32 = 3;
const SOCKET_ADDRESS: u32 = 18;
const AT_CONNECT: u32 = 10;

/// Opcodes.
const MOVE: u8 = 0xb7;
const MOVE_REGISTER: u8 = 0xbf;
const LOAD_PACKET_HALF: u8 = 0x28;
const LOAD_WORD: u8 = 0x61;
const STORE_WORD: u8 = 0x63;
const SKIP_UNLESS_EQUAL: u8 = 0x56;
const CALL: u8 = 0x85;
const EXIT: u8 = 0x95;

const PASS: i32 = 0;
const DROP: i32 = 2;
const REDIRECT_PEER: i32 = 155;

/// In an Ethernet frame with IPv4 and no options.
const DESTINATION_PORT: i32 = 36;

/// In `struct bpf_sock_addr`.
const USER_ADDRESS: i16 = 4;
const USER_PORT: i16 = 24;

#[repr(C)]
#[derive(Clone, Copy)]
struct Instruction {
    opcode: u8,
    registers: u8,
    offset: i16,
    value: i32,
}

fn op(opcode: u8, to: u8, from: u8, offset: i16, value: i32) -> Instruction {
    Instruction {
        opcode,
        registers: from << 4 | to,
        offset,
        value,
    }
}

fn give(verdict: i32) -> [Instruction; 2] {
    [op(MOVE, 0, 0, 0, verdict), op(EXIT, 0, 0, 0, 0)]
}

/// Runs `body` for packets to a port, and passes all others.
fn for_port(port: u16, body: &[Instruction]) -> Vec<Instruction> {
    let length = body.len().try_into().expect("a short program");
    let choose = [
        op(MOVE_REGISTER, 6, 1, 0, 0),
        op(LOAD_PACKET_HALF, 0, 0, 0, DESTINATION_PORT),
        op(SKIP_UNLESS_EQUAL, 0, 0, length, port.into()),
    ];
    [&choose, body, &give(PASS)].concat()
}

/// A network policy. Returns where it is pinned, as the others do.
pub fn drop_port(port: u16) -> String {
    load(CLASSIFIER, 0, &for_port(port, &give(DROP)))
}

/// Hands packets straight to the pod behind a veth of the node, as Cilium does.
pub fn redirect_port(port: u16, veth: i32) -> String {
    let redirect = [
        op(MOVE, 1, 0, 0, veth),
        op(MOVE, 2, 0, 0, 0),
        op(CALL, 0, 0, 0, REDIRECT_PEER),
        op(EXIT, 0, 0, 0, 0),
    ];
    load(CLASSIFIER, 0, &for_port(port, &redirect))
}

/// Makes `connect` go to an endpoint in place of a Service, before any packet exists.
pub fn balance(service: SocketAddrV4, endpoint: SocketAddrV4) -> String {
    let word = |address: SocketAddrV4| i32::from_ne_bytes(address.ip().octets());
    let rewrite = [
        op(LOAD_WORD, 2, 1, USER_ADDRESS, 0),
        op(SKIP_UNLESS_EQUAL, 2, 0, 4, word(service)),
        op(MOVE, 2, 0, 0, word(endpoint)),
        op(STORE_WORD, 1, 2, USER_ADDRESS, 0),
        op(MOVE, 2, 0, 0, endpoint.port().to_be().into()),
        op(STORE_WORD, 1, 2, USER_PORT, 0),
    ];
    let allow = give(1);
    load(SOCKET_ADDRESS, AT_CONNECT, &[&rewrite[..], &allow].concat())
}

/// The start of `union bpf_attr`, for each of the two commands.
#[repr(C)]
#[derive(Default)]
struct Load {
    kind: u32,
    count: u32,
    instructions: u64,
    licence: u64,
    log_version_flags_name_and_device: [u32; 11],
    attach_type: u32,
}

#[repr(C)]
struct Pin {
    path: u64,
    descriptor: i32,
    flags: u32,
}

#[allow(unsafe_code, reason = "bpf(2) has no safe wrapper")]
fn load(kind: u32, attach_type: u32, program: &[Instruction]) -> String {
    crate::require_lab();
    shell(&format!(
        "mountpoint -q {FOLDER} || mount --mkdir -t bpf bpf {FOLDER}"
    ));
    let load = Load {
        kind,
        count: program.len().try_into().expect("a short program"),
        instructions: program.as_ptr() as u64,
        licence: c"Apache-2.0".as_ptr() as u64,
        attach_type,
        ..Load::default()
    };
    // SAFETY: the attributes point at memory that outlives the call.
    let loaded = unsafe { libc::syscall(libc::SYS_bpf, PROGRAM_LOAD, &load, size_of::<Load>()) };
    assert!(loaded >= 0, "{}", std::io::Error::last_os_error());
    // SAFETY: the kernel has just returned this descriptor, and nothing else owns it.
    let loaded = unsafe { OwnedFd::from_raw_fd(loaded.try_into().expect("a descriptor")) };

    let path = format!("{FOLDER}/{:08x}", fastrand::u32(..));
    let name = CString::new(path.clone()).expect("a plain path");
    let pin = Pin {
        path: name.as_ptr() as u64,
        descriptor: loaded.as_raw_fd(),
        flags: 0,
    };
    // SAFETY: as for the load.
    let pinned = unsafe { libc::syscall(libc::SYS_bpf, OBJECT_PIN, &pin, size_of::<Pin>()) };
    assert_eq!(pinned, 0, "{}", std::io::Error::last_os_error());
    path
}
