//! Leases on files. The kernel gives one only while nobody else has the file open, and holds up
//! whoever opens it until the lease ends, with its descriptor.

use std::fs::File;
use std::io;
use std::time::Duration;

use super::raw::{F_SETSIG, control};
use crate::{Result, clock};

/// Long enough for a program that only reads or writes a file and closes it.
const WAIT: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub enum Lease {
    /// For a file that is open only for reading.
    NoWriters,
    NoOthers,
}

impl Lease {
    fn number(self) -> libc::c_int {
        match self {
            Self::NoWriters => libc::F_RDLCK,
            Self::NoOthers => libc::F_WRLCK,
        }
    }

    /// Returns false if someone keeps the file open, or its filesystem cannot tell.
    pub fn take(self, file: &File) -> Result<bool> {
        let take = || -> io::Result<libc::c_int> {
            // The holder is told of each open by a signal, and the usual one would kill us.
            control(file, F_SETSIG, libc::SIGURG)?;
            control(file, libc::F_SETLEASE, self.number())
        };
        clock::wait_until(WAIT, || Ok(take().is_ok()))
    }

    /// Whether nobody has tried to open the file since.
    pub fn holds(self, file: &File) -> bool {
        control(file, libc::F_GETLEASE, 0).is_ok_and(|held| held == self.number())
    }
}
