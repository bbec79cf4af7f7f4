//! The channel to a worker: its standard input, a pipe that carries one line of JSON for each
//! order.
//!
//! The worker holds both ends, so any later agent can open the pipe through `/proc`. Unlike a
//! socket, that needs no file on a disk and no network namespace in common.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::descriptors::{ORDERS, hold_descriptor};
use crate::Result;
use crate::error::{Doing, unless_gone};
use crate::linux::host;
use crate::linux::process::Process;

/// An agent may send these to the worker of an older release, so they are only ever added to.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    /// Start the work, and end by this time since boot.
    Go(Duration),
    /// Wind down and exit.
    Stop,
    /// For the job itself.
    Job(serde_json::Value),
}

pub fn line(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value).doing("encode an order")?;
    line.push(b'\n');
    Ok(line)
}

/// Does nothing if the worker is gone.
pub fn send(worker: Process, order: &Order) -> Result<()> {
    let Some(held) = hold_descriptor(worker, ORDERS)? else {
        return Ok(());
    };
    let mut options = File::options();
    // For reading too, so that the open cannot wait for a reader that has just exited.
    options
        .read(true)
        .write(true)
        .custom_flags(libc::O_NONBLOCK);
    let opened = options.open(host::path_of(&held));
    let Some(mut channel) = unless_gone(opened).doing("reach the worker")? else {
        return Ok(());
    };
    if channel
        .metadata()
        .doing("reach the worker")?
        .file_type()
        .is_fifo()
    {
        channel
            .write_all(&line(order)?)
            .doing("give the worker an order")?;
    }
    Ok(())
}
