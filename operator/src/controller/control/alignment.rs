//! Brings every agent into line with the stop button.
//!
//! The calls outlast the pass that begins them. So a dead agent delays neither the report of the
//! others, nor a halt that comes while it is being asked to resume.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use faultd_proto::v1::{CheckRequest, CheckResponse, HaltRequest, ResumeRequest, State};
use tokio::task::{JoinError, JoinSet};
use tokio::time::{Instant, timeout};

use crate::api::control::{MAX_LISTED, Spec, Status};
use crate::cluster::Meta;
use crate::controller::Context;
use crate::controller::agents::CallError;

/// The owner of the cluster's halts.
const OWNER: &str = "faultd-operator";

/// How the reason of the cluster's halts starts.
const MARK: &str = "cluster halt";

const CALL_TIMEOUT: Duration = Duration::from_secs(5);

/// How long a pass waits for answers, before it reports those that it has.
const REPORT_AFTER: Duration = Duration::from_millis(400);

/// During a halt an agent is asked again after this long, in case someone has resumed it by hand.
const RECHECK_AFTER: Duration = Duration::from_secs(4);

/// An answer counts only for the goal that it was asked for.
#[derive(Debug, Clone, Default, PartialEq)]
enum Goal {
    #[default]
    None,
    Resumed,
    /// With the Control's UID and generation, so that each new halt is confirmed afresh. Any
    /// edit counts as one, because a resume and a halt can both come between two passes.
    Halted(String, i64),
}

struct Answer {
    node: String,
    pod_uid: String,
    goal: Goal,
    is_aligned: bool,
    time: Instant,
}

#[derive(Default)]
pub struct Alignment {
    goal: Goal,
    /// The latest, by node.
    answers: HashMap<String, Answer>,
    calls: JoinSet<Answer>,
    /// A node has one call at a time, or a late Resume could undo a Halt.
    being_asked: HashSet<String>,
}

impl Alignment {
    /// Starts the calls that are due. Returns whether a halt is new.
    pub fn ask(&mut self, context: &Arc<Context>, meta: &Meta, spec: &Spec) -> bool {
        let goal = match spec.halted {
            None => Goal::None,
            Some(false) => Goal::Resumed,
            Some(true) => Goal::Halted(meta.uid.clone(), meta.generation),
        };
        let is_new = goal != self.goal;
        self.goal = goal;
        while let Some(joined) = self.calls.try_join_next() {
            self.note(joined);
        }
        let agents = context.agents.all();
        self.answers.retain(|node, answer| {
            answer.goal == self.goal && agents.get(node) == Some(&answer.pod_uid)
        });
        for (node, pod_uid) in agents {
            if self.is_due(&node) && self.being_asked.insert(node.clone()) {
                let context = context.clone();
                let spec = spec.clone();
                let goal = self.goal.clone();
                self.calls.spawn(async move {
                    let is_aligned = align(&context, &node, &spec).await.unwrap_or(false);
                    Answer {
                        node,
                        pod_uid,
                        goal,
                        is_aligned,
                        time: Instant::now(),
                    }
                });
            }
        }
        is_new && spec.halted == Some(true)
    }

    fn is_due(&self, node: &str) -> bool {
        match (&self.goal, self.answers.get(node)) {
            (Goal::None, _) => false,
            (Goal::Resumed, Some(answer)) if answer.is_aligned => false,
            (Goal::Halted(..), Some(answer)) if answer.is_aligned => {
                answer.time.elapsed() >= RECHECK_AFTER
            }
            _ => true,
        }
    }

    fn note(&mut self, joined: Result<Answer, JoinError>) {
        // A call is never aborted, and a panic ends the process.
        let Ok(answer) = joined else { return };
        self.being_asked.remove(&answer.node);
        if answer.goal == self.goal {
            self.answers.insert(answer.node.clone(), answer);
        }
    }

    /// Waits a moment for the calls under way. Returns whether some agent has yet to answer or to
    /// fail for the first time.
    pub async fn report(&mut self, context: &Context, status: &mut Status) -> bool {
        let gather = async {
            while let Some(joined) = self.calls.join_next().await {
                self.note(joined);
            }
        };
        let _ = timeout(REPORT_AFTER, gather).await;

        let agents = context.agents.all();
        status.agents = agents.len();
        status.confirmed.clear();
        status.unconfirmed.clear();
        let mut is_waiting = false;
        for (node, pod_uid) in agents {
            let answer = self
                .answers
                .get(&node)
                .filter(|answer| answer.pod_uid == pod_uid);
            match (&self.goal, answer.map(|answer| answer.is_aligned)) {
                (Goal::None, _) | (Goal::Resumed, Some(true)) => {}
                (Goal::Halted(..), Some(true)) => status.confirmed.push(node),
                (_, known) => {
                    is_waiting |= known.is_none();
                    status.unconfirmed.push(node);
                }
            }
        }
        status.confirmed.sort();
        status.unconfirmed.sort();
        status.unconfirmed.truncate(MAX_LISTED);
        is_waiting
    }
}

/// Brings one agent into line with the spec. Returns false while a halted one still has a fault.
async fn align(context: &Context, node: &str, spec: &Spec) -> Result<bool, CallError> {
    let agents = &context.agents;
    let check = agents.call(node, CALL_TIMEOUT, |mut agent| async move {
        agent.check(CheckRequest { skip_probes: true }).await
    });
    let now = check.await?;
    if spec.halted != Some(true) {
        if is_the_clusters(&now) {
            let resume = agents.call(node, CALL_TIMEOUT, |mut agent| async move {
                agent.resume(ResumeRequest {}).await
            });
            resume.await?;
        }
        return Ok(true);
    }
    if now.halted {
        return Ok(now.live_experiments == 0);
    }
    let request = HaltRequest {
        reason: format!("{MARK} {}", spec.reason),
        owner: OWNER.into(),
    };
    let halt = agents.call(node, CALL_TIMEOUT, |mut agent| async move {
        agent.halt(request).await
    });
    let were_live = halt.await?.experiments;
    Ok(were_live
        .iter()
        .all(|record| record.state() == State::Ended))
}

/// Whether an agent's halt is the cluster's, and not someone's own.
fn is_the_clusters(agent: &CheckResponse) -> bool {
    if !agent.halt_owner.is_empty() {
        return agent.halt_owner == OWNER;
    }
    // Release 0.1.0 stored no owner, and its halts must still be lifted after an upgrade.
    let reason = &agent.halt_reason;
    reason.starts_with("halted by tls:") && reason.contains(&format!(": {MARK}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_persons_halt_is_not_the_clusters_whatever_it_says() {
        for (owner, reason, expected) in [
            (OWNER, "halted by tls:faultd-operator: cluster halt", true),
            (
                "faultctl",
                "halted by tls:faultd-admin: cluster halt for INC-42",
                false,
            ),
            (
                "",
                "halted by unix:uid=0,pid=7: cluster halt for INC-42",
                false,
            ),
            (
                "",
                "halted by tls:faultd-operator: cluster halt drill",
                true,
            ),
        ] {
            let agent = CheckResponse {
                halt_owner: owner.into(),
                halt_reason: reason.into(),
                ..Default::default()
            };
            assert_eq!(is_the_clusters(&agent), expected, "{reason}");
        }
    }
}
