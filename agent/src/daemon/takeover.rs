//! Takes the node's faults over from whoever has them, so that none is unguarded at any point.

use std::time::Duration;

use anyhow::Context;
use faultd_primitives::failpoint;
use faultd_primitives::linux::process::Process;

use super::guard::Guard;
use super::state_dir::{Preview, StateDir};
use super::watchdog;
use crate::engine::{Inheritance, Overdue};
use crate::journal::Journal;
use crate::node::{self, RealNode};

/// The caller must have claimed the folder.
pub async fn take_over(
    state: &StateDir,
    preview: Preview,
    orphan_grace: Duration,
) -> anyhow::Result<(Guard, (Journal, Inheritance))> {
    let old_watchdogs = watchdog::all(&state.identity()?)?;
    let guard = Guard::start(state, orphan_grace).await?;
    // A migration can take long, and deadlines pass meanwhile.
    guard.report(move || Overdue::among::<RealNode>(&Vec::from_iter(&preview), node::now()));

    let node = state.unguarded_node()?;
    let state = state.clone();
    // On another thread, so that the heartbeats go on.
    let opening = tokio::task::spawn_blocking(move || open(&state, &old_watchdogs, &node));
    Ok((guard, opening.await??))
}

fn open(
    state: &StateDir,
    old_watchdogs: &[Process],
    node: &RealNode,
) -> anyhow::Result<(Journal, Inheritance)> {
    failpoint::step("two-watchdogs", "agent")?;
    watchdog::retire(old_watchdogs).context("cannot retire the old watchdog")?;
    state.own_journal()?;
    // That watchdog had faults to end, and a new journal would never end them.
    if !old_watchdogs.is_empty() && !state.has_journal()? {
        let swept = node.node.sweep().leftovers.len();
        tracing::warn!(target: "faultd", swept, "the journal is gone, so its faults were swept");
    }
    failpoint::step("opening-journal", "agent")?;
    state.open_journal()
}
