//! Answers a Preview, within what a run in its namespace could reach.

use std::sync::Arc;
use std::time::Duration;

use faultd_proto::Invalid;

use super::{Again, Context};
use crate::api::census::CENSUS;
use crate::api::preview::{Outlook, Spec, Status};
use crate::api::{after, clipped, contents, now, parse};
use crate::cluster::{Meta, PREVIEW, code_of};
use crate::selection;

/// Whoever asks deletes it. This is for those who went away.
const LIFETIME: Duration = Duration::from_mins(5);

/// Candidates that are named in one answer, so that it fits in a status.
const MAX_LISTED: usize = 2000;

pub async fn reconcile(context: Arc<Context>, named: Meta) -> Again {
    let cluster = &context.cluster;
    let Some(preview) = cluster.reread::<Status>(PREVIEW, &named).await? else {
        return Ok(None);
    };
    let meta = &preview.metadata;
    let expiry = after(meta.creation_timestamp, LIFETIME);
    let Ok(time_left) = Duration::try_from(expiry.duration_since(now())) else {
        cluster.delete(PREVIEW, meta, None).await?;
        return Ok(None);
    };
    if !preview.status.answered {
        let mut status = answer(&context, &parse(&preview.spec)?, &meta.namespace).await?;
        if meta.annotations.contains_key(CENSUS) {
            status.census = Some(context.census(&meta.namespace).await?);
        }
        cluster.replace_status(PREVIEW, meta, &status).await?;
    }
    Ok(Some(time_left))
}

async fn answer(context: &Context, question: &Spec, namespace: &str) -> anyhow::Result<Status> {
    let mut status = Status {
        answered: true,
        ..Status::default()
    };
    let mut reach = contents::reach([], namespace);
    if let Some(kind) = &question.kind {
        match look(context, kind, &question.spec, namespace).await {
            Ok(experiments) => {
                status.experiments = experiments;
                reach = contents::reach_of(kind, &question.spec, namespace);
            }
            Err(error) if error.is::<Invalid>() || code_of(&error) == Some(404) => {
                status.refusal = clipped(&format!("{error:#}"), 1000);
            }
            Err(error) => return Err(error),
        }
    }
    if let Some(barrier) = context.barrier(&reach).await? {
        status.barrier = barrier.in_full();
    }
    Ok(status)
}

async fn look(
    context: &Context,
    kind: &str,
    spec: &serde_json::Value,
    namespace: &str,
) -> anyhow::Result<Vec<Outlook>> {
    context.tenancy.permit_manifest(kind, spec, namespace)?;
    let mut outlooks = crate::preview::of(&context.cluster, kind, spec, namespace).await?;
    let experiments = contents::experiments_in(kind, spec)?;
    for (outlook, (_, experiment)) in outlooks.iter_mut().zip(&experiments) {
        if experiment.action.is_outage() {
            let field = context.outage_field(experiment, namespace).await?;
            let mut candidates = field.candidates.clone();
            let spec = selection::drop_refused(&experiment.spec, &mut candidates)?;
            outlook.count(&spec, candidates);
            field.check(experiment, outlook.victims)?;
        }
    }
    let share = MAX_LISTED / outlooks.len().max(1);
    for outlook in &mut outlooks {
        outlook.candidates.truncate(share);
    }
    Ok(outlooks)
}
