//! The results of the system calls that are made without a wrapper.

#![allow(
    unsafe_code,
    reason = "only the caller knows that a number is a new descriptor"
)]

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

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
