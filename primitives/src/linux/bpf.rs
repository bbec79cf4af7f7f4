//! Loads BPF programs that attach to the kernel's own functions. aya cannot load one that changes
//! a function's result.

#![allow(unsafe_code, reason = "aya does not lend its way to the bpf call")]

use std::ffi::CStr;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};

use aya::maps::MapData;
use aya_obj::generated::{bpf_attach_type, bpf_attr, bpf_cmd, bpf_insn, bpf_prog_type};

use super::raw::new_descriptor;
use crate::Error;
use crate::error::error;

/// Room for the verifier to say why it refuses a program. Newer kernels keep the log's end.
const LOG_BYTES: u32 = 1 << 20;

/// Where a program runs, by the ID of a type of the kernel's.
#[derive(Clone, Copy)]
pub enum Hook {
    /// Before a function. Any result but 0 is returned in place of the function's.
    Before(u32),
    Tracepoint(u32),
}

pub struct Program<'a> {
    pub name: &'a str,
    pub licence: &'a CStr,
    pub instructions: &'a [bpf_insn],
}

/// The refusal of a build that had no clang.
pub fn not_built() -> Error {
    error!(
        Unsupported,
        "this faultd was built without its BPF programs; use a released binary, or install \
         clang and libbpf-dev and build it again"
    )
}

fn blank() -> bpf_attr {
    // SAFETY: zeroes are a valid `bpf_attr`.
    unsafe { std::mem::zeroed() }
}

/// # Safety
///
/// Each pointer in `attributes` must be valid for what the command does with it.
unsafe fn call(command: bpf_cmd, attributes: &mut bpf_attr) -> i64 {
    // SAFETY: the caller's promise.
    unsafe {
        libc::syscall(
            libc::SYS_bpf,
            command as u32,
            &raw mut *attributes,
            size_of::<bpf_attr>(),
        )
    }
}

/// Gives a program's constants their values, for good.
pub fn fill_and_freeze(map: &MapData, values: &[u8]) -> io::Result<()> {
    if map.info().map_err(io::Error::other)?.value_size() as usize != values.len() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let descriptor = map.fd().as_fd().as_raw_fd().cast_unsigned();
    let key = 0u32;
    let mut fill = blank();
    fill.__bindgen_anon_2.map_fd = descriptor;
    fill.__bindgen_anon_2.key = &raw const key as u64;
    fill.__bindgen_anon_2.__bindgen_anon_1.value = values.as_ptr() as u64;
    let mut freeze = blank();
    freeze.__bindgen_anon_2.map_fd = descriptor;
    // SAFETY: the key and the value have the map's sizes, and outlive the calls.
    let failed = unsafe {
        call(bpf_cmd::BPF_MAP_UPDATE_ELEM, &mut fill) < 0
            || call(bpf_cmd::BPF_MAP_FREEZE, &mut freeze) < 0
    };
    if failed {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}

impl Program<'_> {
    fn load(&self, hook: Hook, log: Option<&mut [u8; LOG_BYTES as usize]>) -> io::Result<OwnedFd> {
        let (kind, id) = match hook {
            Hook::Before(id) => (bpf_attach_type::BPF_MODIFY_RETURN, id),
            Hook::Tracepoint(id) => (bpf_attach_type::BPF_TRACE_RAW_TP, id),
        };
        let mut attributes = blank();
        // SAFETY: this member of the union is all zeroes.
        let load = unsafe { &mut attributes.__bindgen_anon_3 };
        load.prog_type = bpf_prog_type::BPF_PROG_TYPE_TRACING as u32;
        load.expected_attach_type = kind as u32;
        load.attach_btf_id = id;
        load.insns = self.instructions.as_ptr() as u64;
        load.insn_cnt = self
            .instructions
            .len()
            .try_into()
            .map_err(io::Error::other)?;
        load.license = self.licence.as_ptr() as u64;
        let [name @ .., _terminator] = &mut load.prog_name;
        for (place, byte) in name.iter_mut().zip(self.name.bytes()) {
            *place = libc::c_char::from_ne_bytes([byte]);
        }
        if let Some(log) = log {
            load.log_level = 1;
            load.log_size = LOG_BYTES;
            load.log_buf = log.as_mut_ptr() as u64;
        }
        // SAFETY: the instructions, the licence and the log outlive the call, which makes a new
        // descriptor.
        unsafe { new_descriptor(call(bpf_cmd::BPF_PROG_LOAD, &mut attributes)) }
    }

    /// Loads it again with a log, which is too slow to keep for every load.
    fn explain(&self, hook: Hook, refusal: io::Error) -> io::Error {
        let mut log = vec![0; LOG_BYTES as usize];
        let _ = self.load(hook, log.first_chunk_mut());
        let text = String::from_utf8_lossy(&log);
        // The last line holds statistics.
        let mut lines = text.trim_end_matches('\0').lines().rev().skip(1);
        match lines.next() {
            Some(reason) => io::Error::other(format!("{refusal}: {reason}")),
            None => refusal,
        }
    }

    /// It runs until the link that this returns is closed.
    pub fn attach(&self, hook: Hook) -> io::Result<OwnedFd> {
        let program = self
            .load(hook, None)
            .map_err(|refusal| self.explain(hook, refusal))?;
        let mut attributes = blank();
        attributes.raw_tracepoint.prog_fd = program.as_raw_fd().cast_unsigned();
        // SAFETY: it holds no pointer, and the call makes a new descriptor.
        unsafe { new_descriptor(call(bpf_cmd::BPF_RAW_TRACEPOINT_OPEN, &mut attributes)) }
    }
}
