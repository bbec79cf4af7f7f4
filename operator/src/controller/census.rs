//! Asks every agent which faults it has on. Only a Preview starts that, so it costs nothing while
//! nobody looks.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use faultd_proto::v1::{self, ExperimentFilter, ListExperimentsRequest, State};
use faultd_proto::{human, time};
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::Context;
use super::agents::CallError;
use crate::api::census::{ByHand, Census};
use crate::api::{EXPERIMENT_LABEL, clipped};

/// However many people ask, the agents are asked no more often than this.
const MAX_AGE: Duration = Duration::from_secs(3);

const CALL_TIMEOUT: Duration = Duration::from_secs(2);
const ROUND_TIMEOUT: Duration = Duration::from_secs(6);

/// Well under the limit on all calls, so that a halt or a lease never waits for a census.
const CALLS_AT_ONCE: usize = 128;

/// With these, an answer fits in a status.
const MAX_LISTED: usize = 500;
const MAX_TEXT_BYTES: usize = 300;

#[derive(Default)]
pub struct Memory(Mutex<Option<(Instant, Arc<Round>)>>);

/// What all the agents said.
#[derive(Default)]
struct Round {
    by_hand: Vec<ByHand>,
    /// The namespace and the node of every fault, the operator's too.
    places: BTreeSet<(String, String)>,
    silent: usize,
}

impl Context {
    /// Of what a run in this namespace could reach. faultd's own namespace is told of everything.
    pub(super) async fn census(&self, from: &str) -> anyhow::Result<Census> {
        let round = self.recent_round().await;
        let nodes = self.recent_nodes().await?;
        let is_whole = from == self.namespace;
        let is_visible = |namespace: &str| match namespace {
            _ if is_whole => true,
            "" => self.tenancy.may_reach_nodes(from),
            _ => self.tenancy.permit_reach(from, namespace).is_ok(),
        };
        let by_hand = round.by_hand.iter();
        let by_hand = by_hand.filter(|fault| is_visible(&fault.namespace));
        let places = round.places.iter().filter(|(space, _)| is_visible(space));
        let zones = places.filter_map(|(_, node)| {
            let zone = nodes.get(node)?.metadata.zone()?;
            Some((node.clone(), zone.clone()))
        });
        Ok(Census {
            home: self.namespace.clone(),
            is_whole,
            by_hand_count: by_hand.clone().count(),
            by_hand: by_hand.take(MAX_LISTED).cloned().collect(),
            zones: zones.collect(),
            silent: round.silent,
        })
    }

    async fn recent_round(&self) -> Arc<Round> {
        let mut latest = self.census.0.lock().await;
        if let Some((time, round)) = &*latest
            && time.elapsed() < MAX_AGE
        {
            return round.clone();
        }
        let round = Arc::new(self.ask_all().await);
        *latest = Some((Instant::now(), round.clone()));
        round
    }

    async fn ask_all(&self) -> Round {
        let agents = self.agents.all();
        let mut round = Round {
            silent: agents.len(),
            ..Round::default()
        };
        let ask = |node: String| async move {
            let records = self.live_records(&node).await;
            (node, records)
        };
        let answers = stream::iter(agents.into_keys().map(ask))
            .buffer_unordered(CALLS_AT_ONCE)
            .take_until(tokio::time::sleep(ROUND_TIMEOUT));
        let mut answers = std::pin::pin!(answers);
        while let Some((node, records)) = answers.next().await {
            if let Ok(records) = records {
                round.silent -= 1;
                round.add(&node, &records);
            }
        }
        round
            .by_hand
            .sort_by(|one, other| (&one.node, &one.uid).cmp(&(&other.node, &other.uid)));
        round
    }

    async fn live_records(&self, node: &str) -> Result<Vec<v1::Experiment>, CallError> {
        let states = [State::Injecting, State::Active, State::Recovering];
        let mut records = Vec::new();
        let mut page_token = String::new();
        loop {
            let request = ListExperimentsRequest {
                filter: Some(ExperimentFilter {
                    states: states.map(Into::into).into(),
                    ..ExperimentFilter::default()
                }),
                page_token,
                ..ListExperimentsRequest::default()
            };
            let list = self
                .agents
                .call(node, CALL_TIMEOUT, |mut agent| async move {
                    agent.list_experiments(request).await
                });
            let page = list.await?;
            records.extend(page.experiments);
            if page.next_page_token.is_empty() {
                return Ok(records);
            }
            page_token = page.next_page_token;
        }
    }
}

impl Round {
    fn add(&mut self, node: &str, records: &[v1::Experiment]) {
        for record in records {
            let target = record.resolved_target.clone().unwrap_or_default();
            self.places
                .insert((target.namespace.clone(), node.to_owned()));
            if !is_the_operators(record) {
                self.by_hand.push(by_hand(node, record, target));
            }
        }
    }
}

/// The label alone could have been copied, with the request, from another record.
fn is_the_operators(record: &v1::Experiment) -> bool {
    record.labels.contains_key(EXPERIMENT_LABEL)
        && record.uid.starts_with("k8s-")
        && record.caller.starts_with("tls:")
}

fn by_hand(node: &str, record: &v1::Experiment, target: v1::ResolvedTarget) -> ByHand {
    let moment = |given| Timestamp::try_from(time::instant(given)?).ok();
    let settings = record.fault.as_ref().map(human::describe);
    ByHand {
        uid: record.uid.clone(),
        node: node.to_owned(),
        target: name_of(&target),
        namespace: target.namespace,
        fault: record.fault_name().to_owned(),
        settings: clipped(&settings.unwrap_or_default(), MAX_TEXT_BYTES),
        state: record.standing().to_owned(),
        caller: clipped(&record.caller, MAX_TEXT_BYTES),
        start_time: moment(record.create_time),
        deadline: moment(record.deadline),
        evidence: clipped(record.findings(), MAX_TEXT_BYTES),
    }
}

fn name_of(target: &v1::ResolvedTarget) -> String {
    if !target.pod.is_empty() {
        format!("{}/{}", target.namespace, target.pod)
    } else if !target.container_id.is_empty() {
        format!("container {}", clipped(&target.container_id, 12))
    } else if target.pid > 1 {
        format!("process {}", target.pid)
    } else {
        "the node".into()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_operators_own_records_are_left_out_and_no_header_is_told() {
        let fault = json!({"http": {"port": 80, "status": 503, "header": {"Key": "hunter2"}}});
        let record = |uid: &str, caller: &str| v1::Experiment {
            uid: uid.into(),
            caller: caller.into(),
            labels: [(EXPERIMENT_LABEL.to_owned(), "shop/slow".to_owned())].into(),
            fault: Some(human::parse(&fault).unwrap()),
            ..v1::Experiment::default()
        };
        let mut round = Round::default();
        round.add(
            "node1",
            &[
                record("k8s-1", "tls:faultd-operator"),
                record("k8s-2", "unix:uid=0,pid=7"),
                record("copy", "tls:faultd-admin"),
            ],
        );
        let uids: Vec<_> = round.by_hand.iter().map(|fault| &fault.uid).collect();
        assert_eq!(uids, ["k8s-2", "copy"]);
        let settings = &round.by_hand[0].settings;
        assert!(settings.contains("503") && !settings.contains("hunter2"));
    }
}
