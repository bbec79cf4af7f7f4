//! The Control controller: halts and resumes every agent, and scans every node.

mod alignment;
mod capabilities;
mod survey;
mod switch;
mod verify;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;

use self::alignment::Alignment;
use self::survey::Survey;
pub use self::switch::reconcile_namespace;
use super::{Again, Context};
use crate::api::control::{CHECK, NodeGroup, Spec, Status, Verdict};
use crate::api::{Resource, now, parse};
use crate::cluster::{CONTROL, Meta};

const BUSY_POLL: Duration = Duration::from_secs(1);

/// What is kept from one pass to the next.
#[derive(Default)]
pub struct Memory {
    alignment: Mutex<Alignment>,
    check: Survey<Vec<NodeGroup>>,
    verify: Survey<Vec<Verdict>>,
}

pub async fn reconcile(context: Arc<Context>, named: Meta) -> Again {
    let found = context
        .cluster
        .get::<Resource<Status>>(CONTROL, "", &named.name);
    let Some(stored) = found.await? else {
        context.metrics.halted.set(0);
        return Ok(None);
    };
    let meta = &stored.metadata;
    let spec: Spec = parse(&stored.spec)?;
    let halted = spec.halted == Some(true);
    context.metrics.halted.set(halted.into());

    let mut status = stored.status.clone();
    let mut alignment = context.control.alignment.lock().await;
    if alignment.ask(&context, meta, &spec) {
        context.new_halts.send_replace(());
    }
    let has_moved = switch::observe(&context, CONTROL, meta, &spec, &mut status).await?;
    let awaits_answers = alignment.report(&context, &mut status).await;
    drop(alignment);
    let check = meta.annotations.get(CHECK).cloned();
    let check = check.unwrap_or_else(|| status.checked.clone());
    poll_surveys(&context, &check, &spec.verify, &mut status).await;
    let is_scanning = status.verified != spec.verify;
    // The plugin of 0.1.0 takes `nodes` as its answer once its generation is observed. So that
    // waits for the scan, unless a halt must be confirmed, and then no old answer may be there.
    if is_scanning && has_moved {
        status.nodes.clear();
    }
    if !is_scanning || has_moved {
        status.observed_generation = meta.generation;
    }
    switch::save(&context, CONTROL, &stored, &status).await?;
    // The passes go on, for agents that join or come back later.
    let is_settled = status.stopping.is_empty() && status.unconfirmed.is_empty();
    Ok(Some(match (halted, is_settled) {
        _ if awaits_answers => Duration::ZERO,
        _ if is_scanning || status.checked != check => BUSY_POLL / 2,
        _ if !status.stopping.is_empty() => BUSY_POLL / 2,
        // A dead node stays so for hours, and each pass lists every run.
        (true, false) => 3 * BUSY_POLL,
        (true, true) | (false, false) => 5 * BUSY_POLL,
        (false, true) => 60 * BUSY_POLL,
    }))
}

/// Starts what these tokens ask for, or takes its answer.
async fn poll_surveys(context: &Arc<Context>, check: &str, verify: &str, status: &mut Status) {
    if status.checked != check {
        let own = context.clone();
        let work = async move { capabilities::gather(&own).await };
        if let Some(groups) = context.control.check.poll(check, work).await {
            status.capabilities = groups;
            status.checked = check.to_owned();
            status.checked_time = Some(now());
        }
    }
    if status.verified != verify {
        let own = context.clone();
        let work = async move { verify::scan_all(&own).await };
        if let Some(nodes) = context.control.verify.poll(verify, work).await {
            status.nodes = nodes;
            status.verified = verify.to_owned();
            status.verified_time = Some(now());
        }
    }
}
