//! Asks every agent which faults it has on. Only a Preview starts that, so it costs nothing while
//! nobody looks.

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
use crate::api::census::{Census, OtherFault};
use crate::api::{EXPERIMENT_LABEL, clipped, now};

/// However many people ask, the agents are asked no more often than this.
const MAX_AGE: Duration = Duration::from_secs(3);

const CALL_TIMEOUT: Duration = Duration::from_secs(2);
const ROUND_TIMEOUT: Duration = Duration::from_secs(6);

/// Well under the limit on fresh calls, so that a halt or a lease never waits for a census.
const CALLS_AT_ONCE: usize = 128;

/// With these, an answer fits in a status.
const MAX_LISTED: usize = 500;
const MAX_TEXT_BYTES: usize = 300;

#[derive(Default)]
pub struct Memory(Mutex<Option<(Instant, Arc<Round>)>>);

/// What all the agents said.
#[derive(Default)]
struct Round {
    time: Timestamp,
    /// Each with its Experiment, if it is the operator's.
    faults: Vec<(Option<String>, OtherFault)>,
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
        let mut census = Census {
            home: self.namespace.clone(),
            is_whole,
            time: round.time,
            silent: round.silent,
            agentless: nodes
                .keys()
                .filter(|node| !self.agents.runs_on(node))
                .count(),
            ..Census::default()
        };
        let own = format!("{from}/");
        for (run, fault) in &round.faults {
            if !is_visible(&fault.namespace) {
                continue;
            }
            if let Some(zone) = nodes.get(&fault.node).and_then(|node| node.metadata.zone()) {
                census.zones.insert(fault.node.clone(), zone.clone());
            }
            match run {
                Some(run) if is_whole || run.starts_with(&own) => {
                    _ = census.runs.insert(run.clone())
                }
                _ => {
                    census.other_count += 1;
                    if census.others.len() < MAX_LISTED {
                        census.others.push(fault.clone());
                    }
                }
            }
        }
        Ok(census)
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
            time: now(),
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
                round
                    .faults
                    .extend(records.iter().map(|record| read(&node, record)));
            }
        }
        // Those that were injected by hand come first, and each keeps its place from round to round.
        round
            .faults
            .sort_by_cached_key(|(run, fault)| (run.is_some(), fault.uid.clone()));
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

/// The label alone could have been copied, with the request, from another record.
fn experiment_of(record: &v1::Experiment) -> Option<&String> {
    let is_the_operators = record.uid.starts_with("k8s-") && record.caller.starts_with("tls:");
    record
        .labels
        .get(EXPERIMENT_LABEL)
        .filter(|_| is_the_operators)
}

fn read(node: &str, record: &v1::Experiment) -> (Option<String>, OtherFault) {
    let target = record.resolved_target.clone().unwrap_or_default();
    let moment = |given| Timestamp::try_from(time::instant(given)?).ok();
    let run = experiment_of(record).cloned();
    let mut fault = OtherFault {
        is_by_hand: run.is_none(),
        uid: record.uid.clone(),
        node: node.to_owned(),
        target: name_of(&target),
        namespace: target.namespace,
        fault: record.fault_name().to_owned(),
        state: record.standing().to_owned(),
        start_time: moment(record.create_time),
        deadline: moment(record.deadline),
        ..OtherFault::default()
    };
    if fault.is_by_hand {
        let settings = record.fault.as_ref().map(human::describe);
        fault.settings = clipped(&settings.unwrap_or_default(), MAX_TEXT_BYTES);
        fault.caller = clipped(&record.caller, MAX_TEXT_BYTES);
        fault.evidence = clipped(record.findings(), MAX_TEXT_BYTES);
    }
    (run, fault)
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
    fn only_the_operators_own_records_count_as_runs_and_no_header_is_told() {
        let fault = json!({"http": {"port": 80, "status": 503, "header": {"Key": "hunter2"}}});
        let record = |uid: &str, caller: &str| v1::Experiment {
            uid: uid.into(),
            caller: caller.into(),
            labels: [(EXPERIMENT_LABEL.to_owned(), "shop/slow".to_owned())].into(),
            fault: Some(human::parse(&fault).unwrap()),
            ..v1::Experiment::default()
        };
        let (run, own) = read("node1", &record("k8s-1", "tls:faultd-operator"));
        assert_eq!(run.unwrap(), "shop/slow");
        assert_eq!(own.settings, "");
        for (uid, caller) in [("k8s-2", "unix:uid=0,pid=7"), ("copy", "tls:faultd-admin")] {
            let (run, fault) = read("node1", &record(uid, caller));
            assert!(run.is_none() && fault.is_by_hand);
            assert!(fault.settings.contains("503") && !fault.settings.contains("hunter2"));
        }
    }
}
