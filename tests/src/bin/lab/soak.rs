//! `make soak`: concurrent clients, and an agent that is killed at random; then workers that are.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Instant;

use faultd_proto::v1::{Acted, Experiment, RecoverRequest};
use faultd_tests::agent::{Agent, request};
use faultd_tests::command::{keyed, signal};
use faultd_tests::pod::Pod;
use faultd_tests::worker_kills::{Busy, FAULTS, kill_workers};
use faultd_tests::{block_on, eventually, pause, snapshot};
use futures_util::future::join_all;
use rustix::process::Signal;
use serde_json::{Value, json};

const CLIENTS: u16 = 4;

/// Experiments in each of two calm stretches. The first fills SQLite's page cache, and in the
/// second the agent must not grow.
const CALM: u32 = 500;

#[derive(Default)]
struct Tally {
    next_uid: AtomicU32,
    stop: AtomicBool,
    answers: AtomicU32,
    retries: AtomicU32,
    doubles: AtomicU32,
    outcomes: Mutex<BTreeMap<&'static str, u32>>,
}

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
async fn client(
    number: u16,
    pod: &Pod,
    api: faultd_proto::v1::agent_service_client::AgentServiceClient<tonic::transport::Channel>,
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

fn footprint(agent: &Agent) -> (usize, f64) {
    // Time for idle threads to exit.
    pause(12.0);
    (
        std::fs::read_dir(format!("/proc/{}/fd", agent.pid()))
            .expect("descriptors")
            .count(),
        keyed(format!("/proc/{}/status", agent.pid()), "RssAnon"),
    )
}

pub fn run(kills: u32) {
    let mut agent = Agent::start();
    let pod = Pod::start("web");
    let tally = Tally::default();
    let start = Instant::now();
    (0..CLIENTS).for_each(|number| _ = pod.spawn("victim", 100 + number));
    let before = snapshot::of(&pod);
    let api = agent.api();
    let clients = |until| {
        let start = |number| client(number, &pod, api.clone(), &tally, until);
        block_on(join_all((0..CLIENTS).map(start)));
    };

    let mut watchdog_kills = 0;
    std::thread::scope(|scope| {
        let running = scope.spawn(|| clients(u32::MAX));
        let mut random = fastrand::Rng::with_seed(1);
        for kill in (1..=kills).take_while(|_| !running.is_finished()) {
            // One in five dies while it starts, and the others while they work.
            if random.u8(..5) > 0 {
                let seen = tally.answers.load(Relaxed);
                eventually(30, "a client is answered", || {
                    tally.answers.load(Relaxed) > seen
                });
            }
            pause(random.f64() * 0.25);
            if random.u8(..10) == 0 {
                agent
                    .watchdogs()
                    .into_iter()
                    .for_each(|pid| signal(pid, Signal::KILL));
                watchdog_kills += 1;
            }
            agent.kill();
            agent.spawn();
            if kill % 100 == 0 {
                println!("{kill} kills, {} experiments", tally.next_uid.load(Relaxed));
            }
        }
        tally.stop.store(true, Relaxed);
    });
    assert!(
        tally.next_uid.load(Relaxed) > kills / 4,
        "the clients got too little done for the kills to prove anything"
    );
    tally.stop.store(false, Relaxed);
    let [earlier, later] = [(); 2].map(|()| {
        clients(tally.next_uid.load(Relaxed) + CALM);
        footprint(&agent)
    });

    println!(
        "{kills} kills of the agent, {watchdog_kills} with its watchdog, in {} s",
        start.elapsed().as_secs()
    );
    println!(
        "{} experiments from {CLIENTS} clients, {} retries: {:?}",
        tally.next_uid.load(Relaxed),
        tally.retries.load(Relaxed),
        tally.outcomes.lock().expect("the tally")
    );
    println!(
        "double actions: {}; leftovers: {}",
        tally.doubles.load(Relaxed),
        agent.ctl("verify -o json").json()["leftovers"]
    );
    println!(
        "over {CALM} more experiments: descriptors {} -> {}, heap {} -> {} KiB",
        earlier.0, later.0, earlier.1, later.1
    );
    assert_eq!(
        (
            tally.doubles.load(Relaxed),
            snapshot::of(&pod),
            agent.watchdogs().len()
        ),
        (0, before, 1)
    );
    // The allocator keeps some of what it frees.
    assert!(
        later.0 <= earlier.0 && later.1 <= earlier.1 + 256.0,
        "the agent grows"
    );
}

/// Kills the worker of each of these faults, or of all that act on calls, under a busy target.
pub fn workers(kills: u32, faults: &[&str]) {
    let agent = Agent::start();
    let busy = Busy::start();
    for fault in if faults.is_empty() { &FAULTS } else { faults } {
        println!("{}", kill_workers(&agent, &busy, fault, kills));
    }
}
