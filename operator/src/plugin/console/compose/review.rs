//! Who a draft would hit, and whether anything would refuse it. Only a review has a Start button.

use maud::{Markup, html};
use serde_json::Value;

use super::draft;
use super::edit::Edit;
use crate::api::preview::{Outlook, Status};
use crate::cluster::{EXPERIMENT, SCHEDULE, code_of};
use crate::plugin::console::live::Trouble;
use crate::plugin::console::views::parts::counted;
use crate::plugin::console::views::states;
use crate::plugin::console::views::status::Tone;
use crate::plugin::{Session, files, lint, run};

const MAX_CANDIDATES: usize = 100;

pub type Review = Result<Status, Trouble>;

pub async fn of(session: &Session, draft: &Value) -> Review {
    ask(session, draft)
        .await
        .map_err(|error| Trouble::from(&error))
}

async fn ask(session: &Session, draft: &Value) -> anyhow::Result<Status> {
    let kind = lint::kind_of(draft)?;
    let namespace = draft::namespace(draft);
    let mut rehearsal = draft.clone();
    if kind != SCHEDULE {
        // A run will have a suffix, so one that has the bare name is not in its way.
        rehearsal["metadata"]["name"] = run::with_suffix(files::name_of(draft), "rehearsal").into();
    }
    session.cluster.dry_run(kind, namespace, rehearsal).await?;
    // The operator also knows the policy and the halts.
    match session
        .look(kind.name, &draft["spec"], namespace, true)
        .await
    {
        Err(error) if code_of(&error) == Some(403) => {
            session
                .look(kind.name, &draft["spec"], namespace, false)
                .await
        }
        answer => answer,
    }
}

pub fn show(review: &Review, draft: &Value) -> Markup {
    let again = html! { button type="button" data-edit=(Edit::Review.text()) { "Look again" } };
    let answer = match review {
        Ok(answer) => answer,
        Err(trouble) => {
            return html! { h2 { "It cannot start" } (states::trouble(trouble)) (again) };
        }
    };
    let is_scheduled = draft["kind"] == SCHEDULE.name;
    let hits_nobody = answer
        .experiments
        .iter()
        .any(|outlook| outlook.victims == 0);
    // What stops a run now may be gone by a schedule's first tick.
    // A workflow's step may not be taken, or an earlier one may make its pods.
    let is_doomed = hits_nobody && draft["kind"] == EXPERIMENT.name;
    let may_start = is_scheduled || (answer.barrier.is_empty() && !is_doomed);
    html! {
        h2 { "Who would be hit" }
        @if answer.experiments.is_empty() { p.soft { "It has no fault." } }
        @for one in &answer.experiments { (outlook(one)) }
        @if !answer.barrier.is_empty() {
            (states::note(Tone::Stopped, &format!("It could not start now: {}", answer.barrier)))
        }
        form.actions #start method="post" action="/new/start" {
            input type="hidden" name="draft" value=(draft);
            @if may_start {
                button.primary {
                    @if is_scheduled { "Create the schedule" } @else { "Start" }
                    " in " (draft::namespace(draft))
                }
            }
            (again)
        }
    }
}

fn outlook(outlook: &Outlook) -> Markup {
    let shown = outlook.candidates.len().min(MAX_CANDIDATES);
    html! {
        p { (Tone::Fault.badge(&outlook.fault)) " " (outlook.resource.trim_start_matches(", ")) }
        @if outlook.victims == 0 {
            (states::note(Tone::Doubt, "Nothing would be hit now, and that fails a run."))
        } @else {
            p { (outlook.odds()) "." }
            div.scrolls tabindex="0" role="group" aria-label="Candidates" {
                table {
                    thead { tr { th { "Candidate" } th { "Node" } th { "Zone" } } }
                    tbody {
                        @for place in &outlook.candidates[..shown] {
                            tr { td { (place.name) } td { (place.node) } td { (place.zone.as_deref().unwrap_or_default()) } }
                        }
                    }
                }
            }
        }
        @if outlook.matching > shown { p.soft { "and " (outlook.matching - shown) " more" } }
        @if outlook.opted_out > 0 { p.soft { (outlook.opted_out) " more opt out." } }
        @if !outlook.peers.is_empty() {
            p.soft title=(outlook.peers.join(", ")) { "Only traffic with " (counted(outlook.peers.len(), "peer")) "." }
        }
    }
}
