//! Signals that a process arranges for itself.

#![allow(unsafe_code, reason = "rustix has neither POSIX timers nor signalfd")]

use std::io;
use std::os::fd::OwnedFd;
use std::time::Duration;

use super::raw::new_descriptor;

/// Has the kernel kill this process at a time since boot, even if it is stopped or stuck by then.
pub fn kill_at(since_boot: Duration) -> io::Result<()> {
    // SAFETY: zeroes are valid for all three, and each outlives the calls that are given it.
    let failed = unsafe {
        let mut event: libc::sigevent = std::mem::zeroed();
        event.sigev_notify = libc::SIGEV_SIGNAL;
        event.sigev_signo = libc::SIGKILL;
        let mut when: libc::itimerspec = std::mem::zeroed();
        when.it_value.tv_sec = since_boot.as_secs().cast_signed();
        when.it_value.tv_nsec = since_boot.subsec_nanos().into();
        let mut timer: libc::timer_t = std::mem::zeroed();
        let no_answer = std::ptr::null_mut();
        libc::timer_create(libc::CLOCK_BOOTTIME, &raw mut event, &raw mut timer) < 0
            || libc::timer_settime(timer, libc::TIMER_ABSTIME, &raw const when, no_answer) < 0
    };
    if failed {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}

/// A descriptor that is readable once a child or a tracee has stopped or exited. Must be made
/// before the process starts a thread, which would otherwise take the signal.
pub fn child_events() -> io::Result<OwnedFd> {
    // SAFETY: the set is initialised before it is used, and `signalfd` makes a new descriptor.
    unsafe {
        let mut set: libc::sigset_t = std::mem::zeroed();
        libc::sigemptyset(&raw mut set);
        libc::sigaddset(&raw mut set, libc::SIGCHLD);
        libc::pthread_sigmask(libc::SIG_BLOCK, &raw const set, std::ptr::null_mut());
        let flags = libc::SFD_CLOEXEC | libc::SFD_NONBLOCK;
        new_descriptor(libc::signalfd(-1, &raw const set, flags))
    }
}
