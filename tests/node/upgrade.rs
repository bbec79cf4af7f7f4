//! The released agent hands over to this one, and the released `faultctl` drives it.

use std::process::Command;

use faultd_tests::agent::Agent;
use faultd_tests::command::{finish, processes};
use faultd_tests::faults::{VICTIM, injection, is_one_shot};
use faultd_tests::pod::{DB, Pod};
use faultd_tests::traffic::{IPV4, Stream};
use faultd_tests::{pause, snapshot};
use rustix::process::Signal;
use serde_json::Value;

const RELEASED: &str = "/job/released";

const RELEASED_FAULTS: [&str; 13] = [
    "network",
    "cpu",
    "memory",
    "disk-fill",
    "port-hold",
    "disk-burn",
    "throttle",
    "process-stop",
    "pid-exhaust",
    "pause",
    "process-kill",
    "container-kill",
    "pod-kill",
];

#[track_caller]
fn released_ctl(agent: &Agent, arguments: &str) -> Value {
    let mut command = Command::new(format!("{RELEASED}/faultctl"));
    command
        .args(arguments.split_whitespace())
        .args(["-o", "json"]);
    let finished = finish(command.env("FAULTD_SOCKET", &agent.socket));
    assert_eq!(finished.code, 0, "{arguments}: {finished:#?}");
    finished.json()
}

fn with_victim(name: &str) -> Pod {
    let pod = Pod::start(name);
    pod.spawn(VICTIM.0, VICTIM.1);
    pod
}

#[test]
fn every_live_fault_of_the_released_agent_is_taken_over_with_no_gap() {
    let pods = ["busy", "frozen", "delayed"].map(with_victim);
    let snapshots = || pods.each_ref().map(snapshot::of);
    let before = snapshots();
    let mut agent = Agent::stopped("");
    agent.wrapper = format!("env PATH={RELEASED}");
    agent.launch();
    let lasting: Vec<_> = RELEASED_FAULTS
        .into_iter()
        .filter(|fault| !is_one_shot(fault))
        .collect();
    for fault in &lasting {
        let pod = &pods[usize::from(*fault == "pause")];
        released_ctl(&agent, &injection(fault, pod, fault));
    }
    let delay = format!(
        "inject network --pod {} --delay 100ms --uid delay",
        pods[2].name
    );
    released_ctl(&agent, &delay);
    let deadlines = |agent: &Agent| -> Vec<_> {
        lasting
            .iter()
            .map(|uid| released_ctl(agent, &format!("get {uid}"))["deadline"].clone())
            .collect()
    };
    let old_deadlines = deadlines(&agent);
    let old_watchdogs = agent.watchdogs();
    let during = snapshots();

    let arrivals = Stream::new(&pods[2], &DB, IPV4).during(1.0, || {
        agent.stop(Signal::TERM);
        pause(2.0);
        agent.wrapper.clear();
        agent.launch();
        // Time for a reading of each.
        pause(5.0);
    });
    assert_eq!(arrivals.lost(), Vec::<u32>::new());
    assert!(
        arrivals.delays().iter().all(|delay| *delay >= 100.0),
        "{arrivals:?}"
    );
    assert_eq!(snapshots(), during);
    assert_eq!(deadlines(&agent), old_deadlines);
    assert_eq!(agent.watchdogs().len(), 1);
    assert_ne!(agent.watchdogs(), old_watchdogs);
    for uid in lasting.iter().chain(&["delay"]) {
        let record = agent.get(uid);
        assert_eq!(record["state"], "STATE_ACTIVE", "{record:#}");
        assert_eq!(record["error"], "", "{record:#}");
    }
    assert_eq!(
        released_ctl(&agent, &delay)["createTime"],
        agent.get("delay")["createTime"]
    );

    for uid in lasting.iter().rev().chain(&["delay"]) {
        agent.recover(uid);
    }
    assert_eq!(processes("faultd worker"), Vec::<u32>::new());
    assert_eq!(snapshots(), before);
}

#[test]
fn the_released_faultctl_drives_this_agent() {
    let agent = Agent::start();
    let mut pod = with_victim("driven");
    let before = snapshot::of(&pod);
    for fault in RELEASED_FAULTS {
        let record = released_ctl(&agent, &injection(fault, &pod, fault));
        assert_eq!(record["acted"], "ACTED_YES", "{record:#}");
        if fault == "container-kill" {
            pod.restart_app();
        } else if !is_one_shot(fault) {
            assert_ne!(snapshot::of(&pod), before, "{fault}");
            let record = released_ctl(&agent, &format!("recover {fault}"));
            assert_eq!(record["outcome"], "OUTCOME_RECOVERED");
            assert_eq!(snapshot::of(&pod), before, "{fault}");
        }
    }
    assert!(!pod.is_ready());
    let listed = released_ctl(&agent, "list");
    assert_eq!(
        listed["experiments"].as_array().unwrap().len(),
        RELEASED_FAULTS.len()
    );
    assert_eq!(released_ctl(&agent, "verify")["clean"], true);
    released_ctl(&agent, "targets");
    released_ctl(&agent, "halt");
    assert_eq!(released_ctl(&agent, "check")["halted"], true);
    assert_eq!(released_ctl(&agent, "resume")["wasHalted"], true);
}

/// It has no rehearsal, so the conflict shows only once the first document has started.
#[test]
fn this_faultctl_takes_half_a_file_back_from_the_released_agent() {
    let pod = Pod::start("older");
    let mut agent = Agent::stopped("");
    agent.wrapper = format!("env PATH={RELEASED}");
    agent.launch();
    crate::cli::write_conflicting_file(&pod);
    agent
        .ctl("apply -f /tmp/conflict.yaml")
        .fails_saying("recovering a1");
    assert_eq!(agent.get("a1")["outcome"], "OUTCOME_RECOVERED");
}
