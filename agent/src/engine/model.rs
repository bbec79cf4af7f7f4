//! A seeded model test: the real engine, on a virtual clock, against a simulated node and journal.
//!
//! `FAULTD_SCHEDULES` sets how many schedules run, and `FAULTD_FIRST_SEED` where they start.

mod simulation;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use faultd_proto::policy::Policy;
use faultd_proto::time::proto_duration;
use faultd_proto::v1::{self, Acted, Experiment, InjectRequest, Outcome, State, fault, target};
use tokio::time::sleep;

use self::simulation::{Machine, Shared};
use super::{Engine, Keeper, locked};

const UIDS: [&str; 4] = ["a", "b", "c", "d"];

/// An apply, a journal write and an undo, each at its slowest, with a neighbour's ahead of them.
const SLACK: Duration = Duration::from_secs(3);

type Simulated = Arc<Engine<Shared, Shared>>;

/// What callers have been told, which must stay true.
#[derive(Default)]
struct Told {
    ended: HashMap<String, Outcome>,
    first_replies: HashMap<String, u32>,
}

fn request(uid: &str, machine: &mut Machine) -> InjectRequest {
    // A UID mostly comes with the same request, and now and then with another.
    let variant = if machine.chance(0.1) {
        machine.random.u64(..4)
    } else {
        (machine.seed >> (2 * (uid.as_bytes()[0] - b'a'))) % 4
    };
    let lasting = variant > 0;
    let kind = if lasting {
        fault::Kind::Pause(Default::default())
    } else {
        fault::Kind::PodKill(Default::default())
    };
    InjectRequest {
        uid: uid.into(),
        target: Some(v1::Target {
            kind: Some(target::Kind::Pod("default/web".into())),
            ..Default::default()
        }),
        fault: Some(v1::Fault { kind: Some(kind) }),
        duration: lasting.then(|| proto_duration(Duration::from_secs(3 * variant))),
        lease: (lasting && machine.chance(0.3)).then(|| proto_duration(Duration::from_secs(2))),
        follow: lasting && machine.chance(0.3),
        start_by: machine.chance(0.2).then(|| {
            (machine.now().wall + Duration::from_millis(machine.random.u64(..300))).into()
        }),
        ..Default::default()
    }
}

fn check_report(record: &Experiment, machine: &Machine, told: &mut Told) {
    let (uid, seed) = (&record.uid, machine.seed);
    let has_acted = machine.actions.iter().any(|(actor, _)| actor == uid);
    assert!(
        record.acted() == Acted::Unknown || (record.acted() == Acted::Yes) == has_acted,
        "seed {seed}: false report of acting: {record:?}"
    );
    assert!(
        record.state() != State::Active || has_acted,
        "seed {seed}: ACTIVE without acting: {record:?}"
    );
    if record.state() == State::Ended {
        assert!(
            !machine.effects.contains_key(uid),
            "seed {seed}: ENDED, and not clean: {record:?}"
        );
        let first = *told.ended.entry(uid.clone()).or_insert(record.outcome());
        // An ending that a bad disk has lost is decided again.
        assert!(
            first == record.outcome() || machine.lost_writes,
            "seed {seed}: {first:?} was not final: {record:?}"
        );
    }
}

async fn call(engine: Simulated, told: Arc<Mutex<Told>>) {
    let (uid, kind, request) = {
        let mut machine = engine.world.machine();
        let uid = UIDS[machine.random.usize(..UIDS.len())];
        (uid, machine.random.u8(..20), request(uid, &mut machine))
    };
    let record = match kind {
        0..10 => engine.inject(request, "model".into()).await.ok().and_then(|reply| {
            let mut told = locked(&told);
            let first_replies = told.first_replies.entry(uid.into()).or_default();
            *first_replies += u32::from(!reply.already_known);
            assert!(
                *first_replies <= 1,
                "seed {}: {uid} was new twice",
                engine.world.machine().seed
            );
            reply.experiment
        }),
        10..13 => engine
            .recover(uid, kind == 10, "model")
            .await
            .ok()
            .inspect(|record| assert_eq!(record.state(), State::Ended)),
        13..15 => engine.renew_lease(uid).await.ok(),
        15..17 => engine.get(uid).await.ok(),
        17 => return drop(engine.halt("", "model").await),
        _ => return drop(engine.resume().await),
    };
    record
        .iter()
        .for_each(|record| check_report(record, &engine.world.machine(), &mut locked(&told)));
}

/// One process's life. Dropping its runtime is the crash.
fn live(shared: &Shared, keeper: Keeper, body: impl AsyncFnOnce(Simulated)) {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build()
        .unwrap();
    runtime.block_on(async {
        let inheritance = shared.machine().start_process();
        body(
            Engine::start(shared.clone(), shared.clone(), Policy::default(), keeper, inheritance)
                .unwrap(),
        )
        .await;
        shared.machine().crash();
    });
}

/// Returns how many faults acted.
fn run_schedule(seed: u64) -> usize {
    let (shared, told) = (Shared::new(seed), Arc::new(Mutex::new(Told::default())));
    let lives = shared.machine().random.u8(1..4);
    for _ in 0..lives {
        let keeper = if shared.machine().chance(0.8) {
            Keeper::Agent
        } else {
            Keeper::StandIn("the watchdog")
        };
        live(&shared, keeper, async |engine| {
            let steps = shared.machine().random.u8(1..12);
            for _ in 0..steps {
                if keeper == Keeper::Agent {
                    tokio::spawn(call(engine.clone(), told.clone()));
                }
                let pause = shared.machine().meddle();
                sleep(pause).await;
                shared.machine().assert_nothing_overdue(SLACK);
            }
        });
    }
    shared.machine().calm_down();
    live(&shared, Keeper::Agent, async |engine| {
        tokio::time::timeout(Duration::from_secs(30), engine.idle())
            .await
            .unwrap_or_else(|_| panic!("seed {seed}: something never ends"));
        for uid in UIDS {
            match engine.get(uid).await {
                Ok(record) => check_report(&record, &shared.machine(), &mut locked(&told)),
                Err(_) => assert!(
                    !locked(&told).first_replies.contains_key(uid)
                        && !locked(&told).ended.contains_key(uid),
                    "seed {seed}: {uid} is forgotten"
                ),
            }
        }
    });
    let machine = shared.machine();
    assert!(machine.effects.is_empty(), "seed {seed}: left behind");
    machine.actions.len()
}

#[test]
fn the_promises_hold_under_random_schedules() {
    let setting =
        |name, default| std::env::var(name).map_or(default, |text| text.parse::<u64>().unwrap());
    let (first, count) = (setting("FAULTD_FIRST_SEED", 0), setting("FAULTD_SCHEDULES", 10_000));
    let actions: usize = (first..first + count).map(run_schedule).sum();
    assert!(
        actions as u64 >= count / 2,
        "only {actions} faults acted, so the schedules test little"
    );
}

#[test]
fn past_the_limit_on_experiments_only_new_work_is_refused() {
    let shared = Shared::new(0);
    shared.machine().calm_down();
    live(&shared, Keeper::Agent, async |engine| {
        let lasting = |number: usize| {
            let spelled = serde_json::json!({"uid": format!("u{number}"), "pod": "default/web", "for": "1h", "pause": {}});
            engine.inject(faultd_proto::human::parse(&spelled).unwrap(), "model".into())
        };
        let replies = futures_util::future::join_all((0..=super::MAX_ACTIVE).map(lasting)).await;
        let refusals: Vec<_> =
            replies.iter().filter_map(|reply| Some(reply.as_ref().err()?.reason)).collect();
        assert_eq!(refusals, [crate::Reason::Limit]);
        let admitted = replies.iter().position(Result::is_ok).unwrap();
        assert!(lasting(admitted).await.unwrap().already_known);
        // Hundreds of readings are waiting for the same resource.
        let uid = format!("u{admitted}");
        tokio::time::timeout(SLACK, engine.recover(&uid, false, "model")).await.unwrap().unwrap();
        assert_eq!(engine.halt("", "model").await.unwrap().len(), super::MAX_ACTIVE - 1);
    });
}
