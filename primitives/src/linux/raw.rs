//! The results of the system calls that are made without a wrapper.

#![allow(
    unsafe_code,
    reason = "only the caller knows that a number is a new descriptor"
)]

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

/// The same on every architecture that Kubernetes runs on; libc lacks it for some.
pub const F_SETSIG: libc::c_int = 10;

pub(super) fn checked(result: i32) -> io::Result<()> {
    if result < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}

/// Takes what a call that makes a descriptor has returned.
///
/// # Safety
///
/// `result` must be negative, or a descriptor that nothing else owns.
pub(super) unsafe fn new_descriptor(result: impl Into<i64>) -> io::Result<OwnedFd> {
    match i32::try_from(result.into()) {
        // SAFETY: the caller's promise.
        Ok(descriptor) if descriptor >= 0 => Ok(unsafe { OwnedFd::from_raw_fd(descriptor) }),
        _ => Err(io::Error::last_os_error()),
    }
}

/// `fcntl`, for the commands that rustix lacks. They must take a plain number, and no pointer.
pub fn control(
    file: &impl AsRawFd,
    command: libc::c_int,
    value: libc::c_int,
) -> io::Result<libc::c_int> {
    // SAFETY: such a command touches no memory of ours.
    let result = unsafe { libc::fcntl(file.as_raw_fd(), command, value) };
    checked(result)?;
    Ok(result)
}
