//! Gives each resource that has work to do a task of its own. One that is finished costs nothing.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use faultd_proto::text::{printable, with_causes};
use futures_util::StreamExt;
use kube::runtime::watcher::Event;
use tokio::sync::watch;

use super::{Again, Context};
use crate::cluster::{Kind, Meta, code_of};

const RETRY_PAUSES: (Duration, Duration) = (Duration::from_millis(200), Duration::from_secs(3));

/// `reconcile` gets the object's name and UID, and reads the rest afresh.
pub async fn each<Pass: Future<Output = Again> + Send + 'static>(
    context: &Arc<Context>,
    kind: Kind,
    reconcile: fn(Arc<Context>, Meta) -> Pass,
) {
    // What the object asks for. Its status is left out, so that a task is not woken by its own
    // writes.
    let mut tasks: HashMap<String, watch::Sender<String>> = HashMap::new();
    let mut events = std::pin::pin!(context.cluster.watch(kind, "", ""));
    while let Some(event) = events.next().await {
        if let Ok(event) = &event {
            context.metrics.board.observe(kind, event);
        }
        let found = match event {
            Ok(Event::Apply(object) | Event::InitApply(object) | Event::Delete(object)) => {
                object.metadata
            }
            Ok(Event::Init | Event::InitDone) => continue,
            Err(error) => {
                tracing::warn!(
                    target: "faultd",
                    kind = kind.name,
                    error = printable(&with_causes(&error)),
                    "cannot watch"
                );
                continue;
            }
        };
        let request = format!(
            "{:?}",
            (
                found.generation,
                &found.deletion_timestamp,
                &found.annotations
            )
        );
        let [name, namespace, uid] =
            [found.name, found.namespace, found.uid].map(Option::unwrap_or_default);
        tasks.retain(|_, task| !task.is_closed());
        if let Some(task) = tasks.get(&uid) {
            task.send_if_modified(|last| std::mem::replace(last, request.clone()) != request);
        } else {
            let (task, changes) = watch::channel(request);
            tasks.insert(uid.clone(), task);
            tokio::spawn(attend(
                context.clone(),
                kind,
                Meta {
                    name,
                    namespace,
                    uid,
                    ..Meta::default()
                },
                reconcile,
                changes,
            ));
        }
    }
}

async fn attend<Pass: Future<Output = Again>>(
    context: Arc<Context>,
    kind: Kind,
    meta: Meta,
    reconcile: fn(Arc<Context>, Meta) -> Pass,
    mut changes: watch::Receiver<String>,
) {
    let mut retry = RETRY_PAUSES.0;
    let mut new_halts = context.new_halts.subscribe();
    loop {
        changes.mark_unchanged();
        new_halts.mark_unchanged();
        let pause = match reconcile(context.clone(), meta.clone()).await {
            Ok(None) if changes.has_changed().unwrap_or(false) => Duration::ZERO,
            Ok(None) => return,
            Ok(Some(pause)) => {
                retry = RETRY_PAUSES.0;
                pause
            }
            Err(error) => {
                // Losing an optimistic lock is no error: the next pass reads what has changed.
                if code_of(&error) != Some(409) {
                    context
                        .metrics
                        .errors
                        .get_or_create(&[("kind", kind.name)])
                        .inc();
                    tracing::warn!(
                        target: "faultd",
                        kind = kind.name,
                        name = meta.full_name(),
                        error = printable(&format!("{error:#}")),
                        "will try again"
                    );
                }
                retry = (retry * 2).min(RETRY_PAUSES.1);
                retry / 2
            }
        };
        tokio::select! {
            () = tokio::time::sleep(pause) => {}
            _ = changes.changed() => {}
            _ = new_halts.changed() => {}
        }
    }
}
