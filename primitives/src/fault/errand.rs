//! Errands: the agent's own binary, run again for one short task that the agent must not risk
//! itself. The kernel kills it when its time is up, even if the agent has died.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use faultd_proto::time;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Doing, error};
use crate::linux::process::OUR_NAME;
use crate::linux::signals;
use crate::{Error, ErrorKind, Result, clock};

/// The first argument of one. The second is its name.
pub const ROLE: &str = "errand";

/// It only ever passes between two runs of one binary, so its form is free to change.
pub trait Errand: Serialize + DeserializeOwned {
    type Answer: Serialize + DeserializeOwned;

    /// It completes "cannot …".
    const NAME: &str;

    const TIME_LIMIT: Duration;

    /// What to do if it dies or runs out of time.
    const REMEDY: &str;

    /// Starts as root, on the process's only thread.
    fn run(self) -> Result<Self::Answer>;
}

type Reply<E> = std::result::Result<<E as Errand>::Answer, (ErrorKind, String)>;

/// Returns once its process has exited.
pub fn send<E: Errand>(errand: &E) -> Result<E::Answer> {
    let request = serde_json::to_vec(errand).doing(E::NAME)?;
    let mut child = Command::new("/proc/self/exe")
        .arg0(OUR_NAME)
        .args([ROLE, E::NAME])
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .doing(E::NAME)?;
    if let Some(input) = &mut child.stdin {
        // A child that has died says so by its status.
        let _ = input.write_all(&request);
    }
    let output = child.wait_with_output().doing(E::NAME)?;
    if !output.status.success() {
        return Err(error!(
            Refused,
            "cannot {} within {} and the memory that it may take ({}); {}",
            E::NAME,
            time::show(E::TIME_LIMIT),
            output.status,
            E::REMEDY
        ));
    }
    let reply: Reply<E> = serde_json::from_slice(&output.stdout).doing(E::NAME)?;
    reply.map_err(|(kind, message)| Error::new(kind, message))
}

/// The errand's own side.
pub fn serve<E: Errand>() -> Result<()> {
    signals::kill_at(clock::since_boot() + E::TIME_LIMIT).doing("set a timer")?;
    rustix::thread::set_name(c"faultd").doing("name the process")?;
    let errand: E = serde_json::from_reader(std::io::stdin().lock()).doing("decode the errand")?;
    let reply: Reply<E> = errand.run().map_err(|error| (error.kind, error.message));
    let mut output = std::io::stdout().lock();
    serde_json::to_writer(&mut output, &reply).doing("answer")?;
    output.flush().doing("answer")
}
