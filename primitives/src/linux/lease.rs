//! Leases on files. The kernel gives one only while nobody else has the file open, and holds up
//! whoever opens it until the lease ends.
//!
//! On an overlay of an older kernel, such as 5.10, a read or a sync through a descriptor that has a
//! lease fails, with a kernel warning. So a lease is taken last, and given up before the close.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use super::raw::{F_SETSIG, control};
use crate::{Result, clock};

/// Long enough for a program that only reads or writes a file and closes it.
const WAIT: Duration = Duration::from_millis(500);

pub struct Lease<'a> {
    file: &'a File,
    kind: libc::c_int,
}

impl<'a> Lease<'a> {
    /// For a file that is open only for reading.
    pub fn against_writers(file: &'a File) -> Result<Option<Self>> {
        Self::take(file, libc::F_RDLCK)
    }

    pub fn against_all(file: &'a File) -> Result<Option<Self>> {
        Self::take(file, libc::F_WRLCK)
    }

    /// `None` if someone keeps the file open, or its filesystem cannot tell.
    fn take(file: &'a File, kind: libc::c_int) -> Result<Option<Self>> {
        let take = || -> io::Result<libc::c_int> {
            // The holder is told of each open by a signal, and the usual one would kill us.
            control(file, F_SETSIG, libc::SIGURG)?;
            control(file, libc::F_SETLEASE, kind)
        };
        let is_taken = clock::wait_until(WAIT, || Ok(take().is_ok()))?;
        Ok(is_taken.then(|| Self { file, kind }))
    }

    /// Whether the file is as it was at `earlier`, which is from before the lease.
    pub fn is_unchanged_since(&self, earlier: &Metadata) -> bool {
        let state = |found: &Metadata| (found.len(), found.ctime(), found.ctime_nsec());
        self.file
            .metadata()
            .is_ok_and(|now| state(&now) == state(earlier))
    }

    /// Whether nobody has tried to open the file since.
    pub fn holds(&self) -> bool {
        control(self.file, libc::F_GETLEASE, 0).is_ok_and(|held| held == self.kind)
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        // It fails only if the kernel has ended the lease already.
        let _ = control(self.file, libc::F_SETLEASE, libc::F_UNLCK);
    }
}
