//! The agent's side of the watchdog: starts it, keeps it alive, and tells it what is overdue.

use std::convert::Infallible;
use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use faultd_primitives::Plan;
use faultd_primitives::linux::process::{OUR_NAME, Process};
use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::process::{Child, Command};
use tokio::sync::{oneshot, watch};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::state_dir::StateDir;
use super::watchdog::{ROLE, SILENCE_TIMEOUT, Settings};
use crate::engine::Overdue;

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(2);

type Report = Arc<dyn Fn() -> Overdue<Plan> + Send + Sync>;

/// A task that keeps a watchdog standing by. It runs on the engine's thread, so a heartbeat shows
/// that the engine runs.
pub struct Guard {
    ready: watch::Receiver<bool>,
    report: watch::Sender<Report>,
    dismissal: oneshot::Sender<()>,
    task: JoinHandle<std::io::Result<()>>,
}

impl Guard {
    pub async fn start(state: &StateDir, orphan_grace: Duration) -> anyhow::Result<Self> {
        let agent = Process::find(std::process::id())?;
        let agent = agent.context("cannot find this process in /proc")?;
        let identity = state.identity()?;
        let settings = Settings {
            agent,
            state: state.clone(),
            identity,
            orphan_grace,
        };
        let mut watchdog = Watchdog::start(&settings)
            .await
            .context("cannot start the watchdog")?;

        let (readiness, ready) = watch::channel(true);
        let (report, reports) = watch::channel::<Report>(Arc::new(Overdue::default));
        let (dismissal, dismissed) = oneshot::channel();
        let task = tokio::spawn(async move {
            tokio::select! {
                never = watchdog.keep(&settings, &readiness, &reports) => match never {},
                Ok(()) = dismissed => watchdog.child.kill().await,
            }
        });
        Ok(Self {
            ready,
            report,
            dismissal,
            task,
        })
    }

    /// Whether a watchdog stands by.
    pub fn readiness(&self) -> watch::Receiver<bool> {
        self.ready.clone()
    }

    /// Sets what each heartbeat asks for the faults that the watchdog is to lift.
    pub fn report(&self, overdue: impl Fn() -> Overdue<Plan> + Send + Sync + 'static) {
        self.report.send_replace(Arc::new(overdue));
    }

    /// For when no fault is left to guard. Otherwise the watchdog takes over when this process
    /// exits.
    pub async fn dismiss(self) -> anyhow::Result<()> {
        // If the task is gone, waiting for it says why.
        let _ = self.dismissal.send(());
        Ok(self.task.await??)
    }
}

struct Watchdog {
    child: Child,
    channel: BufReader<UnixStream>,
}

impl Watchdog {
    async fn start(settings: &Settings) -> anyhow::Result<Self> {
        let (channel, its_end) = UnixStream::pair()?;
        let its_end = its_end.into_std()?;
        its_end.set_nonblocking(false)?;
        let child = Command::new("/proc/self/exe")
            .arg0(OUR_NAME)
            .args([ROLE, &settings.identity])
            .env_clear()
            .current_dir("/")
            .stdin(OwnedFd::from(its_end))
            // A runtime waits for a container's output to close before it calls the container
            // stopped.
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let mut watchdog = Self {
            child,
            channel: BufReader::new(channel),
        };
        if let Err(error) = watchdog.greet(settings).await {
            watchdog.child.kill().await?;
            return Err(error);
        }
        Ok(watchdog)
    }

    async fn greet(&mut self, settings: &Settings) -> anyhow::Result<()> {
        let answer = self.ask(settings).await?;
        serde_json::from_str::<Result<(), String>>(&answer)?.map_err(anyhow::Error::msg)
    }

    /// Sends a line, and returns the line that answers it.
    async fn ask(&mut self, message: &impl Serialize) -> anyhow::Result<String> {
        let line = serde_json::to_string(message)? + "\n";
        let exchange = async {
            self.channel.write_all(line.as_bytes()).await?;
            let mut answer = String::new();
            anyhow::ensure!(
                self.channel.read_line(&mut answer).await? > 0,
                "it has exited"
            );
            Ok(answer)
        };
        timeout(SILENCE_TIMEOUT, exchange)
            .await
            .map_err(|_| anyhow!("it does not answer"))?
    }

    async fn keep(
        &mut self,
        settings: &Settings,
        readiness: &watch::Sender<bool>,
        reports: &watch::Receiver<Report>,
    ) -> Infallible {
        loop {
            self.beat_until_silent(reports).await;
            readiness.send_replace(false);
            tracing::warn!(target: "faultd", "the watchdog is gone or silent; starting another");
            let _ = timeout(HEARTBEAT_INTERVAL, self.child.kill()).await;
            *self = Self::start_at_last(settings).await;
            readiness.send_replace(true);
        }
    }

    async fn start_at_last(settings: &Settings) -> Self {
        loop {
            match Self::start(settings).await {
                Ok(started) => return started,
                Err(error) => {
                    let error = format!("{error:#}");
                    tracing::error!(target: "faultd", error, "cannot start the watchdog");
                }
            }
            sleep(HEARTBEAT_INTERVAL).await;
        }
    }

    async fn beat_until_silent(&mut self, reports: &watch::Receiver<Report>) {
        loop {
            let overdue = reports.borrow()();
            if self.ask(&overdue).await.is_err() {
                return;
            }
            // It says nothing unasked, so this ends early only when it dies.
            if timeout(HEARTBEAT_INTERVAL, self.channel.read_u8())
                .await
                .is_ok()
            {
                return;
            }
        }
    }
}
