//! File handles: a filesystem's own name for a file, which holds through a rename and a reboot.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};

use caps::Capability;
use serde::{Deserialize, Serialize};

use crate::linux::privileges;

/// The kernel's MAX_HANDLE_SZ.
const MAX_BYTES: usize = 128;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Handle {
    kind: i32,
    bytes: Vec<u8>,
}

/// The kernel's `struct file_handle`, with room for any handle.
#[repr(C)]
struct RawHandle {
    length: u32,
    kind: i32,
    bytes: [u8; MAX_BYTES],
}

#[allow(unsafe_code, reason = "rustix has no file handles")]
impl Handle {
    /// `None` where the filesystem has no handles, or the agent could not open one.
    pub fn of(file: &File) -> Option<Self> {
        if !privileges::has(Capability::CAP_DAC_READ_SEARCH) {
            return None;
        }
        let mut raw = RawHandle {
            length: MAX_BYTES.try_into().ok()?,
            kind: 0,
            bytes: [0; MAX_BYTES],
        };
        let mut mount: libc::c_int = 0;
        // SAFETY: the kernel writes `mount`, and no more of `raw` than its `length` allows.
        let result = unsafe {
            libc::syscall(
                libc::SYS_name_to_handle_at,
                file.as_raw_fd(),
                c"".as_ptr(),
                &raw mut raw,
                &raw mut mount,
                libc::AT_EMPTY_PATH,
            )
        };
        let bytes = raw
            .bytes
            .get(..raw.length as usize)
            .filter(|_| result == 0)?;
        Some(Self {
            kind: raw.kind,
            bytes: bytes.to_vec(),
        })
    }

    /// Opens it for reading, given any file on its filesystem. `None` proves that it was deleted.
    pub fn open(&self, filesystem: &File) -> io::Result<Option<File>> {
        let length = u32::try_from(self.bytes.len()).map_err(io::Error::other)?;
        let mut raw = RawHandle {
            length,
            kind: self.kind,
            bytes: [0; MAX_BYTES],
        };
        let room = raw
            .bytes
            .get_mut(..self.bytes.len())
            .ok_or(io::ErrorKind::InvalidData)?;
        room.copy_from_slice(&self.bytes);
        let flags = libc::O_RDONLY | libc::O_CLOEXEC;
        // SAFETY: the kernel only reads `raw`, whose `length` is within it.
        let result = unsafe {
            libc::syscall(
                libc::SYS_open_by_handle_at,
                filesystem.as_raw_fd(),
                &raw const raw,
                flags,
            )
        };
        match i32::try_from(result) {
            // SAFETY: the descriptor is new, and nothing else owns it.
            Ok(descriptor @ 0..) => Ok(Some(unsafe { File::from_raw_fd(descriptor) })),
            _ => match io::Error::last_os_error() {
                error if error.raw_os_error() == Some(libc::ESTALE) => Ok(None),
                error => Err(error),
            },
        }
    }
}
