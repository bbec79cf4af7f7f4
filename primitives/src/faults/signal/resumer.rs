//! The worker of `process-stop`. However it ends, the kernel then continues the stopped processes.
//!
//! For each process it holds a pair of sockets that are set to send that process SIGCONT when they
//! have news. Whichever closes first is such news to the other, so not even SIGKILL gets past it.

use std::os::unix::net::UnixStream;

use caps::Capability;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::{Doing, unless_gone};
use crate::fault::worker::{Job, NoReport, Progress, Work};
use crate::linux::process::Process;
use crate::linux::raw::{F_SETSIG, control};

#[derive(Serialize, Deserialize)]
pub struct Resumer(pub Vec<Process>);

impl Job for Resumer {
    type Report = NoReport;
    const KEEPS: &[Capability] = &[];

    fn set_up(self) -> Result<Work<NoReport>> {
        let mut pairs = Vec::new();
        for process in self.0 {
            let pair = <[_; 2]>::from(UnixStream::pair().doing("make a socket pair")?);
            // The kernel judges the signal by who we are now, so it still works once we are nobody.
            for socket in &pair {
                let aim = control(socket, libc::F_SETOWN, process.pid.cast_signed());
                unless_gone(aim).doing(format_args!("aim at PID {}", process.pid))?;
            }
            // Checked after the aim, so that the signal cannot go to a successor.
            if process.is_alive()? {
                pairs.push(pair);
            }
        }
        Ok(Work::new(move |reporter| {
            for socket in pairs.into_iter().flatten() {
                control(&socket, F_SETSIG, libc::SIGCONT).doing("choose SIGCONT")?;
                control(&socket, libc::F_SETFL, libc::O_ASYNC).doing("arm SIGCONT")?;
                // It stays open until the worker exits.
                std::mem::forget(socket);
            }
            reporter.publish(Progress::Settled, NoReport {})
        }))
    }
}
