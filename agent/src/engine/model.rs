//! A seeded model test: the real engine, on a virtual clock, against a simulated node and journal.
//!
//! `FAULTD_SCHEDULES` sets how many schedules run, and `FAULTD_FIRST_SEED` where they start.

mod machine;
mod simulation;

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use faultd_proto::policy::Policy;
use faultd_proto::time::proto_duration;
use faultd_proto::v1::{self, Acted, Experiment, InjectRequest, Outcome, State, fault, target};
use serde_json::json;
use tokio::time::sleep;

use self::machine::{LEASE, Machine, SLACK};
use self::simulation::Shared;
use super::{Engine, Keeper, MAX_ACTIVE, World, locked};

const UIDS: [&str; 4] = ["a", "b", "c", "d"];

/// A run that misses one of these has not tested it.
const RARE_PATHS: [&str; 12] = [
    "a stalled runtime",
    "a stalled plan",
    "a stalled preparation",
    "a stalled apply",
    "a stalled reading",
    "a stalled undo",
    "a stalled journal",
    "a checkpoint",
    "a hurried apply",
    "an apply that was given up",
    "a lift",
    "a fault that completed",
];

type Simulated = Arc<Engine<Shared, Shared>>;

/// What callers have been told, which must stay true.
#[derive(Default)]
struct Told {
    ended: HashMap<String, Outcome>,
    accepted: HashSet<String>,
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
        lease: (lasting && machine.chance(0.3)).then(|| proto_duration(LEASE)),
        follow: lasting && machine.chance(0.3),
        start_by: machine.chance(0.2).then(|| {
            (machine.now().wall + Duration::from_millis(machine.random.u64(..300))).into()
        }),
        ..Default::default()
    }
}

fn check_report(record: &Experiment, machine: &Machine, told: &mut Told) {
    let uid = &record.uid;
    let seed = machine.seed;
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
            !machine.effects.contains_key(uid) && !machine.traces.contains_key(uid),
            "seed {seed}: ENDED, and not clean: {record:?}"
        );
        let first = *told.ended.entry(uid.clone()).or_insert(record.outcome());
        // An ending that a bad disk has lost is decided again.
        assert!(
            first == record.outcome() || machine.may_have_lost_writes,
            "seed {seed}: {first:?} was not final: {record:?}"
        );
    }
}

async fn inject(engine: &Simulated, uid: &str, told: &Mutex<Told>) -> Option<Experiment> {
    let request = request(uid, &mut engine.world.machine());
    let reply = engine.inject(request, "model".into()).await.ok()?;
    let record = reply.experiment?;
    let machine = engine.world.machine();
    // One that failed because its first write stalled did nothing, and a crash may forget it.
    let may_be_forgotten = record.acted() == Acted::No && machine.may_have_lost_writes;
    if !reply.already_known && !may_be_forgotten {
        let is_first = locked(told).accepted.insert(uid.into());
        assert!(is_first, "seed {}: {uid} was new twice", machine.seed);
    }
    Some(record)
}

async fn call(engine: Simulated, told: Arc<Mutex<Told>>) {
    let uid = UIDS[engine.world.machine().random.usize(..UIDS.len())];
    let kind = engine.world.machine().random.u8(..20);
    let record = match kind {
        0..10 => inject(&engine, uid, &told).await,
        10..13 => {
            let record = engine.recover(uid, kind == 10, "model").await.ok();
            record.inspect(|record| assert_eq!(record.state(), State::Ended))
        }
        13..15 => {
            let now = engine.world.now().since_boot;
            engine.world.machine().renewals.insert(uid.into(), now);
            engine.renew_lease(uid).await.ok()
        }
        15..17 => engine.get(uid).await.ok(),
        17 => engine
            .halt("", "model")
            .await
            .ok()
            .and_then(|mut records| records.pop()),
        _ => {
            let _ = engine.resume().await;
            None
        }
    };
    if let Some(record) = record {
        check_report(&record, &engine.world.machine(), &mut locked(&told));
    }
}

/// What the heartbeats make the watchdog do.
async fn watchdog(engine: Simulated) {
    loop {
        for plan in engine.overdue().plans {
            let world = engine.world.clone();
            tokio::spawn(async move { world.lift(plan, Vec::new()).await });
        }
        sleep(Duration::from_secs(2)).await;
    }
}

/// One process's life. Dropping its runtime is the crash.
fn live(shared: &Shared, keeper: Keeper, body: impl AsyncFnOnce(Simulated)) {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_time().start_paused(true).build().unwrap();
    runtime.block_on(async {
        let inheritance = shared.machine().start_process();
        let world = shared.clone();
        let engine = Engine::start(
            world,
            shared.clone(),
            Policy::default(),
            keeper,
            inheritance,
        );
        let engine = engine.unwrap();
        shared.machine().is_guarded = keeper == Keeper::Agent;
        if keeper == Keeper::Agent {
            tokio::spawn(watchdog(engine.clone()));
        }
        body(engine).await;
        shared.machine().crash();
    });
    // A check that fails in a task ends only that task.
    assert_eq!(
        PANICS.get(),
        0,
        "seed {}: a task panicked",
        shared.machine().seed
    );
}

thread_local! {
    static PANICS: Cell<u32> = const { Cell::new(0) };
}

fn count_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        PANICS.set(PANICS.get() + 1);
        report(panic);
    }));
}

async fn take_random_steps(engine: Simulated, keeper: Keeper, told: &Arc<Mutex<Told>>) {
    let steps = engine.world.machine().random.u8(1..12);
    for _ in 0..steps {
        if keeper == Keeper::Agent {
            tokio::spawn(call(engine.clone(), told.clone()));
        }
        let mut pause = engine.world.machine().meddle();
        while !pause.is_zero() {
            let part = pause.min(Duration::from_millis(500));
            sleep(part).await;
            pause -= part;
            engine.world.machine().assert_nothing_overdue();
        }
    }
}

async fn check_the_end(engine: Simulated, told: &Mutex<Told>) {
    let seed = engine.world.machine().seed;
    let idle = tokio::time::timeout(Duration::from_secs(30), engine.idle()).await;
    assert!(idle.is_ok(), "seed {seed}: something never ends");
    for uid in UIDS {
        let found = engine.get(uid).await;
        let machine = engine.world.machine();
        let mut told = locked(told);
        if let Ok(record) = found {
            check_report(&record, &machine, &mut told);
        } else {
            let was_ended = told.ended.contains_key(uid) && !machine.may_have_lost_writes;
            assert!(
                !told.accepted.contains(uid) && !was_ended,
                "seed {seed}: {uid} is forgotten"
            );
        }
    }
}

fn run_schedule(seed: u64) -> Shared {
    let shared = Shared::new(seed);
    let told = Arc::new(Mutex::new(Told::default()));
    let lives = shared.machine().random.u8(1..4);
    for _ in 0..lives {
        let is_agent = shared.machine().chance(0.8);
        let keeper = if is_agent {
            Keeper::Agent
        } else {
            Keeper::StandIn("the watchdog")
        };
        live(&shared, keeper, async |engine| {
            take_random_steps(engine, keeper, &told).await
        });
    }
    shared.machine().calm_down();
    live(&shared, Keeper::Agent, async |engine| {
        check_the_end(engine, &told).await
    });
    assert!(
        shared.machine().effects.is_empty(),
        "seed {seed}: an effect is left"
    );
    assert!(
        shared.machine().traces.is_empty(),
        "seed {seed}: a trace is left"
    );
    shared
}

#[test]
fn the_promises_hold_under_random_schedules() {
    count_panics();
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let first: u64 = setting("FAULTD_FIRST_SEED", 0);
    let count: u64 = setting("FAULTD_SCHEDULES", 10_000);
    let mut actions = 0;
    let mut reached = BTreeMap::<_, u64>::new();
    for seed in first..first + count {
        let shared = run_schedule(seed);
        let machine = shared.machine();
        actions += machine.actions.len() as u64;
        for (path, times) in &machine.reached {
            *reached.entry(*path).or_default() += times;
        }
    }
    assert!(
        actions >= count / 2,
        "only {actions} faults acted, so the schedules test little"
    );
    for path in RARE_PATHS {
        let times = reached.get(path).copied().unwrap_or_default();
        assert!(times >= count / 1000, "{path} came only {times} times");
    }
}

#[test]
fn past_the_limit_on_experiments_only_new_work_is_refused() {
    count_panics();
    let shared = Shared::new(0);
    shared.machine().calm_down();
    live(&shared, Keeper::Agent, async |engine| {
        let lasting = |number: usize| {
            let spelled =
                json!({"uid": format!("u{number}"), "pod": "a/b", "for": "1h", "pause": {}});
            engine.inject(
                faultd_proto::human::parse(&spelled).unwrap(),
                "model".into(),
            )
        };
        for number in 0..MAX_ACTIVE {
            lasting(number).await.unwrap();
        }
        assert_eq!(
            lasting(MAX_ACTIVE).await.unwrap_err().reason,
            crate::Reason::Limit
        );
        assert!(lasting(0).await.unwrap().already_known);
        // Hundreds of readings are waiting for the same resource.
        tokio::time::timeout(SLACK, engine.recover("u0", false, "model"))
            .await
            .unwrap()
            .unwrap();
        assert_eq!(
            engine.halt("", "model").await.unwrap().len(),
            MAX_ACTIVE - 1
        );
    });
}

#[test]
fn a_stopping_agent_finishes_the_starts_that_it_has_journalled() {
    for seed in 0..20 {
        let shared = Shared::new(seed);
        shared.machine().calm_down();
        live(&shared, Keeper::Agent, async |engine| {
            let spelled = json!({"uid": "u", "pod": "a/b", "for": "1h", "pause": {}});
            let request = faultd_proto::human::parse(&spelled).unwrap();
            let stop = async {
                while engine.live_uids().is_empty() {
                    sleep(Duration::from_millis(1)).await;
                }
                engine.quiesce().await;
            };
            let (reply, ()) = tokio::join!(engine.inject(request, "model".into()), stop);
            assert_eq!(
                reply.unwrap().experiment.unwrap().state(),
                State::Active,
                "seed {seed}"
            );
        });
    }
}
