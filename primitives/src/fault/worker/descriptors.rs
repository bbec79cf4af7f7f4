//! Reaches a worker's standard input and output from any agent, through `/proc`.

use std::os::fd::OwnedFd;

use rustix::fs::{Mode, OFlags};
use serde::de::DeserializeOwned;

use super::report::{self, Report};
use crate::Result;
use crate::error::{Doing, error, unless_gone};
use crate::linux::host;
use crate::linux::process::Process;

pub const ORDERS: u8 = 0;
pub const REPORT: u8 = 1;

/// One of a worker's files, found but not opened; `None` once the worker is gone. Its PID may be
/// another's by now, whose pipe or terminal must be neither opened nor read.
pub fn hold_descriptor(worker: Process, number: u8) -> Result<Option<OwnedFd>> {
    let path = format!("/proc/{}/fd/{number}", worker.pid);
    let found = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty());
    // Checked after the open, so that the descriptor cannot be a successor's.
    if !worker.is_alive()? {
        return Ok(None);
    }
    unless_gone(found).doing("reach the worker")
}

pub fn read_report<R: DeserializeOwned + Default>(worker: Process) -> Result<Report<R>> {
    let held = hold_descriptor(worker, REPORT)?;
    let held = held.ok_or_else(|| error!(System, "the worker's report is gone"))?;
    report::read(&host::path_of(&held))
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::process::{Command, Stdio};

    use super::*;
    use crate::fault::worker::NoReport;

    #[test]
    fn the_output_of_a_stranger_with_a_workers_pid_is_not_read() {
        let mut command = Command::new("sh");
        command.args(["-c", "echo ready; echo ready >&2; read line"]);
        let piped = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut stranger = piped.spawn().unwrap();
        stranger
            .stderr
            .as_mut()
            .unwrap()
            .read_exact(&mut [0; 6])
            .unwrap();
        let dead_worker = Process {
            pid: stranger.id(),
            start_time: 1,
        };

        assert!(read_report::<NoReport>(dead_worker).is_err());
        assert_eq!(stranger.wait_with_output().unwrap().stdout, b"ready\n");
    }
}
