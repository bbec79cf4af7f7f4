//! Clients that share one pod, and send it quick faults as fast as the agent takes them.

use std::sync::atomic::Ordering::Relaxed;

use faultd_proto::v1::agent_service_client::AgentServiceClient;
use faultd_proto::v1::{Acted, Experiment, RecoverRequest};
use faultd_tests::agent::request;
use faultd_tests::pod::Pod;
use serde_json::{Value, json};
use tonic::transport::Channel;

use super::Tally;

fn fault(client: u16, random: &mut fastrand::Rng) -> (&'static str, Value) {
    match random.u8(..10) {
        0..4 => (
            "network",
            json!({"delay": "5ms", "peerPort": format!("1000-{}", 1000 + client)}),
        ),
        4 => ("cpu", json!({"cores": "20m"})),
        5 => ("disk-fill", json!({"path": "/scratch", "size": "1Mi"})),
        6 => ("port-hold", json!({"port": 2000 + client})),
        _ => (
            "process-kill",
            json!({"listeningPort": 100 + client, "signal": "USR1"}),
        ),
    }
}

/// Sends each request until it is answered and then once more, and counts its own victim's signals.
pub async fn client(
    number: u16,
    pod: &Pod,
    api: AgentServiceClient<Channel>,
    tally: &Tally,
    until: u32,
) {
    let mut random =
        fastrand::Rng::with_seed(u64::from(number) << 32 | u64::from(tally.next_uid.load(Relaxed)));
    // Asked again if need be: adding or removing a clsact can cost a datagram.
    let signals = || {
        (0..30)
            .find_map(|_| {
                pod.try_order(100 + number, "signals", 1.0)?
                    .parse::<u32>()
                    .ok()
            })
            .expect("the victim's count")
    };
    let retry = async || {
        tally.retries.fetch_add(1, Relaxed);
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    };
    while !tally.stop.load(Relaxed) && tally.next_uid.load(Relaxed) < until {
        let uid = format!("soak-{}", tally.next_uid.fetch_add(1, Relaxed));
        let (kind, settings) = fault(number, &mut random);
        let mut spelled = json!({"uid": uid, "pod": pod.name, kind: settings});
        if kind != "process-kill" {
            spelled["for"] = format!("{}ms", random.u32(200..3000)).into();
        }
        let before = signals();
        let mut first_replies = 0;
        let mut inject = async || loop {
            match api.clone().inject(request(spelled.clone())).await {
                Ok(reply) => {
                    tally.answers.fetch_add(1, Relaxed);
                    break first_replies += u32::from(!reply.get_ref().already_known);
                }
                Err(status)
                    if std::error::Error::source(&status).is_some()
                        || status.code() == tonic::Code::Unavailable =>
                {
                    retry().await
                }
                Err(status) => panic!("{uid} was refused: {status}"),
            }
        };
        inject().await;
        let record: Experiment = loop {
            match api
                .clone()
                .recover(RecoverRequest {
                    uid: uid.clone(),
                    allow_missing: false,
                })
                .await
            {
                Ok(reply) => break reply.into_inner().experiment.expect("a record"),
                Err(status) if status.code() == tonic::Code::NotFound => {
                    panic!("{uid} was acknowledged and then forgotten")
                }
                Err(_) => retry().await,
            }
        };
        inject().await;
        let sent = signals() - before;
        let plans = record
            .events
            .iter()
            .filter(|event| event.message == "planned")
            .count();
        tally.doubles.fetch_add(
            (sent > 1 || first_replies > 1 || plans != 1).into(),
            Relaxed,
        );
        assert!(
            kind != "process-kill"
                || record.acted() == Acted::Unknown
                || (record.acted() == Acted::Yes) == (sent == 1),
            "{sent} signals: {record:?}"
        );
        assert!(
            !["DISTURBED", "FAILED", "TARGET_GONE"].contains(&record.standing()),
            "{record:?}"
        );
        *tally
            .outcomes
            .lock()
            .expect("the tally")
            .entry(record.standing())
            .or_default() += 1;
    }
}
