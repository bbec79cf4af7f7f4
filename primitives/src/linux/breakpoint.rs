//! A hardware breakpoint for one thread, held through perf. It writes no code, and goes when its
//! descriptor is closed. One that ptrace sets would outlive the tracer, and kill the thread.

#![allow(unsafe_code, reason = "no crate that is in use wraps perf events")]

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

use aya_obj::generated::{PERF_FLAG_FD_CLOEXEC, perf_event_attr, perf_type_id};

use super::privileges;
use super::ptrace::Thread;
use super::raw::{checked, new_descriptor};

/// `HW_BREAKPOINT_X`.
const ON_EXECUTION: u32 = 4;

/// `PERF_EVENT_IOC_REFRESH`.
const ENABLE_FOR_SOME_HITS: libc::Ioctl = 0x2402;

const SET_SIGNAL: i32 = 10;
const SET_OWNER: i32 = 15;
const OWNER_IS_THREAD: u32 = 0;

const ANY_CPU: i32 = -1;
const NO_GROUP: i32 = -1;

/// How many the processor has.
pub const MAX_PER_THREAD: usize = 4;

pub struct Breakpoint(OwnedFd);

impl Breakpoint {
    fn open(thread: Thread, address: u64, is_enabled: bool) -> io::Result<Self> {
        // SAFETY: zeroes are a valid `perf_event_attr`.
        let mut event: perf_event_attr = unsafe { std::mem::zeroed() };
        event.type_ = perf_type_id::PERF_TYPE_BREAKPOINT as u32;
        event.size = size_of_val(&event).try_into().map_err(io::Error::other)?;
        event.bp_type = ON_EXECUTION;
        event.__bindgen_anon_1.sample_period = 1;
        event.__bindgen_anon_3.bp_addr = address;
        event.__bindgen_anon_4.bp_len = size_of::<usize>() as u64;
        event.set_exclude_kernel(1);
        event.set_disabled((!is_enabled).into());
        // SAFETY: `event` outlives the call, which makes a new descriptor.
        let opened = unsafe {
            new_descriptor(libc::syscall(
                libc::SYS_perf_event_open,
                &raw const event,
                thread.0,
                ANY_CPU,
                NO_GROUP,
                u64::from(PERF_FLAG_FD_CLOEXEC),
            ))
        };
        // Its other errors must not be taken for the thread's being gone.
        opened
            .map(Self)
            .map_err(|error| match error.raw_os_error() {
                Some(libc::ESRCH) => error,
                _ => io::Error::other(format!("cannot set a breakpoint: {error}")),
            })
    }

    /// One that only counts, and costs nothing after `most` hits.
    pub fn counting(thread: Thread, address: u64, most: u64) -> io::Result<Self> {
        let breakpoint = Self::open(thread, address, false)?;
        // SAFETY: the request takes a number.
        checked(unsafe { libc::ioctl(breakpoint.0.as_raw_fd(), ENABLE_FOR_SOME_HITS, most) })?;
        Ok(breakpoint)
    }

    /// One that sends the thread `signal` before it runs the instruction.
    pub fn signalling(thread: Thread, address: u64, signal: i32) -> io::Result<Self> {
        let breakpoint = Self::open(thread, address, true)?;
        let descriptor = breakpoint.0.as_raw_fd();
        let owner = [OWNER_IS_THREAD, thread.0];
        // The kernel sends the signal as the user who set the owner, and ignores capabilities.
        privileges::as_root_user(|| {
            // SAFETY: `owner` is an `f_owner_ex`, and outlives the call.
            checked(unsafe { libc::fcntl(descriptor, SET_OWNER, &raw const owner) })
        })??;
        // SAFETY: both requests take a number. The signal comes first, because SIGIO would kill.
        unsafe {
            checked(libc::fcntl(descriptor, SET_SIGNAL, signal))?;
            checked(libc::fcntl(descriptor, libc::F_SETFL, libc::O_ASYNC))?;
        }
        Ok(breakpoint)
    }

    /// It can still be read once the thread has exited.
    pub fn hits(&self) -> io::Result<u64> {
        let mut count = [0; size_of::<u64>()];
        rustix::io::read(&self.0, &mut count)?;
        Ok(u64::from_ne_bytes(count))
    }
}
