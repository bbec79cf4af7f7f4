//! A UID acts at most once, and not outside its window.

use std::time::Duration;

use faultd_tests::agent::{Agent, failpoint, request};
use faultd_tests::command::{processes, shell};
use faultd_tests::pod::{DB, WEB};
use faultd_tests::traffic::{IPV4, round_trip};
use faultd_tests::{block_on, eventually, pause};
use futures_util::future::join_all;
use serde_json::json;

use crate::assert_delay;

#[test]
fn one_uid_sent_twenty_times_at_once_gives_one_worker() {
    let agent = Agent::start();
    let api = agent.api();
    let cpu = request(json!({"uid": "once", "pod": WEB.name, "for": "1m", "cpu": {"cores": 0.1}}));
    let replies =
        block_on(join_all((0..20).map(async |_| {
            api.clone().inject(cpu.clone()).await.unwrap().into_inner()
        })));
    assert_eq!(
        replies.iter().filter(|reply| !reply.already_known).count(),
        1
    );
    assert!(
        replies
            .iter()
            .all(|reply| reply.experiment.as_ref().unwrap().standing() == "ACTIVE")
    );
    let [worker] = processes("faultd worker")[..] else {
        panic!("not one worker")
    };
    agent.recover("once");
    assert_eq!(
        faultd_tests::command::state_of(worker),
        None,
        "the worker is reaped"
    );
}

#[test]
fn a_known_uid_returns_its_record_before_any_other_check() {
    let mut agent = Agent::start();
    let inject = format!(
        "inject network --pod {} --delay 100ms --uid known",
        WEB.name
    );
    let first = agent.ok(&inject);
    assert_eq!(agent.ok(&inject)["deadline"], first["deadline"]);
    agent.refuses(
        &format!("{inject} --for 2m"),
        "ALREADY_EXISTS",
        "another duration (1m)",
    );
    agent.refuses(
        &format!("{inject} --loss 1%"),
        "ALREADY_EXISTS",
        "another fault (network delay=100ms)",
    );
    agent.recover("known");
    agent.flags = "--protected-namespaces default".into();
    agent.restart();
    assert_eq!(
        agent.ok(&format!("{inject} --start-by 2020-01-01T00:00:00Z"))["outcome"],
        "OUTCOME_RECOVERED"
    );
    assert_delay("the round trip", round_trip(&WEB, &DB, IPV4), 0.0);
}

#[test]
fn a_late_or_cancelled_request_never_acts() {
    let mut agent = Agent::start();
    let inject = format!("inject network --pod {} --delay 100ms", WEB.name);
    agent.refuses(
        &format!("{inject} --start-by 2020-01-01T00:00:00Z"),
        "FAILED_PRECONDITION",
        "start_by",
    );
    agent.refuses("recover early", "NOT_FOUND", "no experiment");
    assert_eq!(
        agent.ok("recover early --allow-missing")["outcome"],
        "OUTCOME_CANCELLED"
    );
    agent.restart();
    let late = agent.ctl(&format!("{inject} --uid early -o json"));
    assert_eq!(
        (late.code, &late.json()["outcome"], &late.json()["acted"]),
        (1, &json!("OUTCOME_CANCELLED"), &json!("ACTED_NO"))
    );
    assert_delay("the round trip", round_trip(&WEB, &DB, IPV4), 0.0);
}

#[test]
fn a_caller_that_hangs_up_leaves_a_listed_fault_that_ends_on_time() {
    let agent = Agent::start();
    failpoint("hang before-apply lost");
    let mut api = agent.api();
    let lost = request(
        json!({"uid": "lost", "pod": WEB.name, "for": "6s", "network": {"delay": "100ms"}}),
    );
    assert!(
        block_on(async { tokio::time::timeout(Duration::from_secs(2), api.inject(lost)).await })
            .is_err()
    );
    drop(api);
    failpoint("");
    eventually(3, "the delay starts", || round_trip(&WEB, &DB, IPV4) > 90.0);
    assert_eq!(agent.ends("lost", "EXPIRED", 8)["acted"], "ACTED_YES");
}

#[test]
fn a_lease_holds_while_it_is_renewed_and_is_never_revived() {
    let agent = Agent::start();
    let uid = agent.inject(&format!(
        "network --pod {} --delay 100ms --lease 3s",
        WEB.name
    ));
    for _ in 0..4 {
        pause(1.0);
        assert_eq!(agent.ok(&format!("renew {uid}"))["state"], "STATE_ACTIVE");
    }
    agent.ends(&uid, "LEASE_LOST", 6);
    agent.ctl(&format!("renew {uid}")).fails_saying("too late");
    assert_delay("the round trip", round_trip(&WEB, &DB, IPV4), 0.0);
}

#[test]
fn a_halt_ends_everything_and_survives_a_restart() {
    let mut agent = Agent::start();
    let network = format!("network --pod {} --delay 100ms", WEB.name);
    let uids = [
        agent.inject(&format!("{network} --uid halted")),
        agent.inject(&format!("pause --pod {}", DB.name)),
    ];
    agent.ok("halt --reason checkout-is-down");
    assert!(
        uids.iter()
            .all(|uid| agent.get(uid)["outcome"] == "OUTCOME_HALTED")
    );
    assert_eq!(DB.order("hello"), "ok");
    agent.restart();
    agent.refuses(
        &format!("inject {network}"),
        "FAILED_PRECONDITION",
        "checkout-is-down",
    );
    assert_eq!(agent.ok("resume")["wasHalted"], true);
    agent.restart();
    assert_eq!(
        agent.ok(&format!("inject {network} --uid halted"))["outcome"],
        "OUTCOME_HALTED"
    );
    assert_delay("the round trip", round_trip(&WEB, &DB, IPV4), 0.0);
    agent.inject(&network);
}

#[test]
fn a_pruned_uid_stays_fenced() {
    let mut agent = Agent::with("--history-count 1");
    let inject = format!("network --pod {} --delay 100ms", WEB.name);
    for uid in ["old", "new"] {
        agent.recover(&agent.inject(&format!("{inject} --uid {uid}")));
    }
    eventually(10, "the older is pruned by count", || {
        agent.get("old")["pruned"] == true
    });
    let kept = agent.get("new");
    assert!(
        kept["pruned"] == false && kept["events"].as_array().unwrap().len() == 4,
        "{kept:#}"
    );
    assert!(
        faultd_tests::text(&kept["events"][2]["caller"]).starts_with("unix:uid=0,pid="),
        "{kept:#}"
    );
    agent.flags = "--history-age 1s".into();
    agent.restart();
    eventually(10, "the newer is pruned by age", || {
        agent.get("new")["pruned"] == true
    });
    assert_eq!(
        agent.ok(&format!("inject {inject} --uid old"))["outcome"],
        "OUTCOME_RECOVERED"
    );
    agent.refuses(
        &format!("inject {inject} --uid old --for 5s"),
        "ALREADY_EXISTS",
        "another request",
    );
    assert_delay("the round trip", round_trip(&WEB, &DB, IPV4), 0.0);
}

#[test]
fn a_step_of_the_wall_clock_moves_no_deadline() {
    let agent = Agent::start();
    let uid = agent.inject(&format!(
        "network --pod {} --delay 100ms --for 6s",
        WEB.name
    ));
    shell("date -s '+2 hours'");
    pause(2.2);
    let state_after_leap = agent.get(&uid)["state"].clone();
    shell("date -s '-4 hours'");
    let ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        agent.ends(&uid, "EXPIRED", 7)
    }));
    shell("date -s '+2 hours'");
    assert!(ended.is_ok() && state_after_leap == "STATE_ACTIVE");
}
