//! Learns of the opening of files.

#![allow(unsafe_code, reason = "rustix has no fanotify")]

use std::ffi::CString;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;

use super::host;
use super::ptrace::Thread;
use super::raw::{checked, new_descriptor};

/// Holds each `exec` from chosen mounts until it is allowed. Closing the watch allows them all.
pub struct ExecWatch(OwnedFd);

pub struct HeldExec {
    pub thread: Thread,
    program: OwnedFd,
}

fn new_watch(flags: libc::c_uint) -> io::Result<OwnedFd> {
    let opening = (libc::O_RDONLY | libc::O_CLOEXEC).cast_unsigned();
    // SAFETY: it takes numbers, and makes a new descriptor.
    unsafe { new_descriptor(libc::fanotify_init(flags | libc::FAN_CLOEXEC, opening)) }
}

fn mark(watch: &OwnedFd, scope: libc::c_uint, events: u64, place: impl AsFd) -> io::Result<()> {
    let path = CString::new(host::path_of(&place).as_os_str().as_bytes())?;
    // SAFETY: `path` outlives the call.
    let result = unsafe {
        libc::fanotify_mark(
            watch.as_raw_fd(),
            libc::FAN_MARK_ADD | scope,
            events,
            libc::AT_FDCWD,
            path.as_ptr(),
        )
    };
    checked(result)
}

/// Learns whether anyone opens one file.
pub struct OpenWatch(OwnedFd);

impl OpenWatch {
    pub fn new(file: impl AsFd) -> io::Result<Self> {
        let watch = new_watch(libc::FAN_CLASS_NOTIF)?;
        mark(&watch, libc::FAN_MARK_INODE, libc::FAN_OPEN, file)?;
        Ok(Self(watch))
    }

    pub fn was_opened(&self) -> io::Result<bool> {
        Ok(rustix::io::ioctl_fionread(&self.0)? > 0)
    }
}

impl ExecWatch {
    pub fn new() -> io::Result<Self> {
        new_watch(libc::FAN_CLASS_CONTENT | libc::FAN_REPORT_TID).map(Self)
    }

    /// Adds the mount that `place` is on.
    pub fn add(&self, place: impl AsFd) -> io::Result<()> {
        mark(
            &self.0,
            libc::FAN_MARK_MOUNT,
            libc::FAN_OPEN_EXEC_PERM,
            place,
        )
    }

    /// Waits for one.
    pub fn next(&self) -> io::Result<HeldExec> {
        let mut bytes = [0u8; size_of::<libc::fanotify_event_metadata>()];
        rustix::io::retry_on_intr(|| rustix::io::read(&self.0, &mut bytes))?;
        // SAFETY: any bytes are a valid event.
        let event: libc::fanotify_event_metadata = unsafe { std::mem::transmute(bytes) };
        Ok(HeldExec {
            thread: Thread(event.pid.cast_unsigned()),
            // SAFETY: the kernel has opened it for this event alone.
            program: unsafe { new_descriptor(event.fd) }?,
        })
    }

    pub fn allow(&self, held: &HeldExec) -> io::Result<()> {
        // A `fanotify_response`.
        let response = [
            held.program.as_raw_fd().to_ne_bytes(),
            libc::FAN_ALLOW.to_ne_bytes(),
        ];
        rustix::io::write(&self.0, response.as_flattened())?;
        Ok(())
    }
}
