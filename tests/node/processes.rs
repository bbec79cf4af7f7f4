//! Faults on a target's processes.

use faultd_tests::agent::Agent;
use faultd_tests::command::{is_alive, processes, state_of};
use faultd_tests::eventually;
use faultd_tests::pod::{APP_PORT, DB, PID_LIMIT, Pod, WEB};

#[test]
fn a_pause_freezes_the_target_alone() {
    let agent = Agent::start();
    let uid = agent.inject(&format!("pause --pod {}", WEB.name));
    assert_eq!((WEB.try_order(APP_PORT, "hello", 1.0), DB.order("hello")), (None, "ok".into()));
    agent.refuses(
        &format!("inject cpu --pod {} --cores 0.1", WEB.name),
        "FAILED_PRECONDITION",
        &uid,
    );
    agent.recover(&uid);
    assert_eq!(WEB.order("hello"), "ok");
}

#[test]
fn pid_exhaust_leaves_no_room_for_a_thread() {
    let agent = Agent::start();
    let uid = agent.inject(&format!("pid-exhaust --pod {}", WEB.name));
    assert!(WEB.order("thread").contains("temporarily unavailable") && DB.order("thread") == "ok");
    assert_eq!(agent.recover(&uid)["pidExhaust"]["current"], PID_LIMIT.to_string());
    assert_eq!(WEB.order("thread"), "ok");
    let unlimited =
        Pod::with("many", faultd_tests::pod::Spec { unlimited: true, ..Default::default() });
    agent.refuses(
        &format!("inject pid-exhaust --pod {}", unlimited.name),
        "FAILED_PRECONDITION",
        "pids.max",
    );
}

#[test]
fn processes_are_chosen_inside_the_target_and_stopped_or_killed() {
    let (agent, pod) = (Agent::start(), Pod::start("family"));
    let children = [pod.spawn("reader", 101), pod.spawn("reader", 102), pod.spawn("writer", 103)];
    let namesake = DB.spawn("reader", 104);
    let inner_pid = faultd_tests::command::read(format!("/proc/{}/status", children[2]))
        .lines()
        .find(|line| line.starts_with("NSpid"))
        .unwrap()
        .rsplit('\t')
        .next()
        .unwrap()
        .to_owned();
    let selectors = [
        ("--name reader".to_owned(), [true, true, false]),
        ("--name reader --count 1".into(), [true, false, false]),
        ("--command-line 10 --exclude 102".into(), [true, false, true]),
        ("--listening-port 102".into(), [false, true, false]),
        (format!("--process-id {inner_pid}"), [false, false, true]),
    ];
    let stopped = || children.map(|pid| state_of(pid) == Some('T'));
    for (flags, expected) in selectors {
        let uid = agent.inject(&format!("process-stop --pod {} {flags}", pod.name));
        assert_eq!((stopped(), state_of(namesake) == Some('T')), (expected, false), "{flags}");
        agent.recover(&uid);
        assert_eq!(stopped(), [false; 3]);
    }

    agent.refuses(
        &format!("inject process-kill --pod {} --name nobody", pod.name),
        "NOT_FOUND",
        "no process",
    );
    agent.ok(&format!("inject process-kill --pod {} --name writer --signal SIGUSR1", pod.name));
    eventually(3, "the signal is caught", || {
        pod.try_order(103, "signals", 1.0).as_deref() == Some("1")
    });
    let record = agent.ok(&format!("inject process-kill --pod {} --name reader", pod.name));
    assert_eq!(record["evidence"]["processes"]["processes"][1]["state"], "exited", "{record:#}");
    assert_eq!((children.map(is_alive), is_alive(namesake)), ([false, false, true], true));
    agent.ok(&format!("inject process-kill --pid {namesake}"));
    assert!(!is_alive(namesake));
}

#[test]
fn nothing_signals_or_freezes_what_keeps_the_node_running() {
    let agent = Agent::with("--allow-node-faults");
    for pid in [1, agent.pid(), agent.watchdogs()[0], processes("containerd ")[0]] {
        for fault in ["process-kill", "process-stop", "pause"] {
            agent.refuses(&format!("inject {fault} --pid {pid}"), "PERMISSION_DENIED", "");
        }
    }
    agent.refuses(
        "inject process-kill --node --name containerd",
        "PERMISSION_DENIED",
        "keeps the node running",
    );
    agent.refuses("inject pause --node", "PERMISSION_DENIED", "root cgroup");
}
