//! The watchdog: a process outside the agent's cgroup that ends the faults when the agent cannot.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use faultd_primitives::linux::cgroup::Cgroup;
use faultd_primitives::linux::privileges;
use faultd_primitives::linux::process::Process;
use faultd_proto::policy::Policy;
use faultd_proto::time;
use faultd_proto::v1::Outcome;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout, timeout_at};

use super::state_dir::StateDir;
use crate::engine::Keeper;
use crate::journal;
use crate::node::NodeEngine;

/// The first argument of a watchdog. The second is its state folder's identity.
pub const ROLE: &str = "watchdog";

/// Either side kills the other after this much silence.
pub const SILENCE: Duration = Duration::from_secs(10);

const JOURNAL_PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Serialize, Deserialize)]
pub struct Orders {
    pub agent: Process,
    pub state: StateDir,
    pub orphan_grace: Duration,
}

/// Its standard input is a socket to the agent: a line of orders, a line in answer, then heartbeats.
pub fn main() -> anyhow::Result<()> {
    let mut agent = UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    let mut orders = String::new();
    BufReader::new(&agent).read_line(&mut orders)?;
    let orders: Orders = serde_json::from_str(&orders)?;
    let detached = detach().map_err(|error| format!("{error:#}"));
    agent.write_all(format!("{}\n", serde_json::to_string(&detached)?).as_bytes())?;
    detached.map_err(anyhow::Error::msg)?;

    agent.set_read_timeout(Some(SILENCE))?;
    let mut beat = [0];
    let silence = loop {
        if let Err(error) = agent.read_exact(&mut beat).and_then(|()| agent.write_all(&beat)) {
            break error;
        }
    };
    if silence.kind() == ErrorKind::WouldBlock {
        // If it is stuck in the kernel, the journal's lock makes us wait for it.
        let _ = orders.agent.kill(SILENCE);
    }
    super::run(stand_in(orders))
}

fn detach() -> anyhow::Result<()> {
    rustix::thread::set_name(c"faultd")?;
    rustix::process::setsid()?;
    // An agent without privileges applies nothing, so its watchdog may stay where it is.
    if privileges::check().is_ok() {
        Cgroup::refuge()?.adopt(std::process::id())?;
        std::fs::write("/proc/self/oom_score_adj", "-1000")?;
    }
    Ok(())
}

async fn take_over(state: &StateDir) -> anyhow::Result<Arc<NodeEngine>> {
    let folder = state.clone();
    let open = move || {
        folder.own_journal()?;
        anyhow::ensure!(folder.path.join(journal::FILE).try_exists()?, "the journal is gone");
        folder.open_journal()
    };
    let opened = tokio::task::spawn_blocking(open).await??;
    state.start_engine(
        opened,
        state.unguarded_node()?,
        Policy::default(),
        Keeper::StandIn("the watchdog"),
    )
}

async fn sweep(state: &StateDir) -> anyhow::Result<()> {
    let node = state.unguarded_node()?;
    // A sweep returns what it found, so the last one finds nothing.
    while !node.sweep().await?.leftovers.is_empty() {
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    Ok(())
}

async fn stand_in(Orders { state, orphan_grace, .. }: Orders) -> anyhow::Result<()> {
    let orphaned = Instant::now() + orphan_grace;
    // With the journal deleted, or its disk dead or stalled, no deadline is known. A fault that ends
    // early is better than one that never does.
    let Ok(Ok(engine)) = timeout(JOURNAL_PATIENCE, take_over(&state)).await else {
        return sweep(&state).await;
    };
    if timeout_at(orphaned, engine.idle()).await.is_err() {
        let cause = format!("the agent stayed away for {}", time::show(orphan_grace));
        engine.end_all(Outcome::Orphaned, &cause, "", Duration::ZERO).await;
        engine.idle().await;
    }
    Ok(timeout(SILENCE, engine.store.flush()).await??)
}
