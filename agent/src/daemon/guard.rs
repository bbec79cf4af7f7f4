//! The agent's side of the watchdog: starts it, keeps it alive, and takes over from an old one.

use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, anyhow};
use faultd_primitives::linux::process::{self, OUR_NAME, Process};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::process::{Child, Command};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::state_dir::StateDir;
use super::watchdog::{Orders, ROLE, SILENCE};

const HEARTBEAT: Duration = Duration::from_secs(2);

pub struct Guard {
    orders: Orders,
    child: Child,
    channel: UnixStream,
    ready: watch::Sender<bool>,
}

async fn start(orders: &Orders) -> anyhow::Result<(Child, UnixStream)> {
    let (channel, its_end) = std::os::unix::net::UnixStream::pair()?;
    let mut child = Command::new("/proc/self/exe")
        .arg0(OUR_NAME)
        .args([ROLE, &orders.state.identity()?])
        .env_clear()
        .current_dir("/")
        .stdin(OwnedFd::from(its_end))
        // A runtime waits for a container's output to close before it calls the container stopped.
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    channel.set_nonblocking(true)?;
    let mut channel = UnixStream::from_std(channel)?;
    let greet = async {
        channel.write_all(format!("{}\n", serde_json::to_string(orders)?).as_bytes()).await?;
        let mut answer = String::new();
        BufReader::new(&mut channel).read_line(&mut answer).await?;
        serde_json::from_str::<Result<(), String>>(&answer)?.map_err(anyhow::Error::msg)
    };
    match timeout(SILENCE, greet).await.unwrap_or_else(|_| Err(anyhow!("it does not answer"))) {
        Ok(()) => Ok((child, channel)),
        Err(error) => child.kill().await.map_err(Into::into).and(Err(error)),
    }
}

impl Guard {
    /// Starts a watchdog, retires the old ones, and takes the journal. At no point is a fault unguarded.
    pub async fn take_over(state: &StateDir, orphan_grace: Duration) -> anyhow::Result<Self> {
        let agent =
            Process::find(std::process::id())?.context("cannot find this process in /proc")?;
        let orders = Orders { agent, state: state.clone(), orphan_grace };
        let (child, channel) = start(&orders).await.context("cannot start the watchdog")?;
        let identity = state.identity()?;
        for (old, _) in process::helpers(ROLE)?
            .into_iter()
            .filter(|(found, folder)| *folder == identity && Some(found.pid) != child.id())
        {
            old.kill(SILENCE / 2).context("cannot retire the old watchdog")?;
        }
        state.own_journal()?;
        Ok(Self { orders, child, channel, ready: watch::Sender::new(true) })
    }

    pub fn readiness(&self) -> watch::Receiver<bool> {
        self.ready.subscribe()
    }

    /// Never returns. It runs on the engine's thread, so a heartbeat shows that the engine runs.
    pub async fn keep(&mut self) {
        loop {
            self.beat_until_silent().await;
            self.ready.send_replace(false);
            tracing::warn!(target: "faultd", "the watchdog is gone or silent; starting another");
            let _ = timeout(HEARTBEAT, self.child.kill()).await;
            (self.child, self.channel) = loop {
                match start(&self.orders).await {
                    Ok(started) => break started,
                    Err(error) => {
                        tracing::error!(target: "faultd", error = format!("{error:#}"), "cannot start the watchdog")
                    }
                }
                sleep(HEARTBEAT).await;
            };
            self.ready.send_replace(true);
        }
    }

    async fn beat_until_silent(&mut self) {
        while self.channel.write_u8(0).await.is_ok()
            && matches!(timeout(SILENCE, self.channel.read_u8()).await, Ok(Ok(_)))
        {
            // It says nothing unasked, so this ends early only when it dies.
            if timeout(HEARTBEAT, self.channel.read_u8()).await.is_ok() {
                break;
            }
        }
    }

    /// For when no fault is left to guard.
    pub async fn dismiss(mut self) -> std::io::Result<()> {
        self.child.kill().await
    }
}
