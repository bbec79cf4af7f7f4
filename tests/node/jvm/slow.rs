//! Which JVM is hit, what stands in the way, and what happens when things die.

use faultd_tests::agent::{Agent, failpoint};
use faultd_tests::command::{Running, read, shell, signal, words, write};
use faultd_tests::pod::{APP_PORT, Pod, Spec, WEB};
use faultd_tests::programs::{JAVA, ask};
use faultd_tests::traffic::IPV4;
use faultd_tests::{eventually, number, snapshot, text};
use rustix::process::Signal;

use super::TOTAL;

const ZERO: &str = "--class lab.Cart --method total --return 0 --for 10m";

fn total_at(pod: &Pod, port: u16) -> String {
    ask((pod.addresses[IPV4], port), &format!("{TOTAL}\n"))
}

#[test]
fn of_several_jvms_one_must_be_named_and_only_that_one_is_hit() {
    let agent = Agent::start();
    agent.refuses(
        &format!("inject jvm-attach --pod {}", WEB.name),
        "NOT_FOUND",
        "runs no JVM",
    );

    // Neither is PID 1 here.
    let pod = Pod::with_programs("two");
    let pids =
        [9001, 9002].map(|port| pod.launch_server(&format!("{JAVA} lab.Probe {port}"), port));
    let totals = || [9001, 9002].map(|port| total_at(&pod, port));
    assert_eq!(totals(), ["10", "10"]);
    let inject = format!("inject jvm-method --pod {} {ZERO}", pod.name);
    agent.refuses(&inject, "INVALID_ARGUMENT", "several JVMs");
    agent.refuses(
        &format!("{inject} --command-line tomcat"),
        "NOT_FOUND",
        "\"lab.Probe\"",
    );

    let uid = agent.inject(&format!(
        "jvm-method --pod {} {ZERO} --command-line 9002",
        pod.name
    ));
    assert_eq!(totals(), ["10", "0"]);
    agent.recover(&uid);
    let uid = agent.inject(&format!("jvm-method --pid {} {ZERO}", pids[0]));
    assert_eq!(totals(), ["0", "10"]);

    signal(pids[0], Signal::KILL);
    agent.ends(&uid, "TARGET_GONE", 20);
}

#[test]
fn a_neighbour_that_is_pid_1_too_is_spared_also_in_a_user_namespace() {
    let agent = Agent::start();
    let spec = Spec {
        user_namespace: true,
        locked_down: true,
        ..Spec::java()
    };
    let pod = Pod::with("twins", spec);
    pod.add_container("twin", 9001);
    let totals = || [APP_PORT, 9001].map(|port| total_at(&pod, port));
    assert_eq!(totals(), ["10", "10"]);
    agent.inject(&format!(
        "jvm-method --pod {} --container twin {ZERO}",
        pod.name
    ));
    assert_eq!(totals(), ["10", "0"]);
}

#[test]
fn a_fault_that_rewrote_nothing_is_failed_and_has_not_acted() {
    let agent = Agent::start();
    let pod = Pod::with("typo", Spec::java());
    pod.ask_java(TOTAL);
    let fault = "--class lab.Crat --method total --delay 1s --uid typo";
    let failed = agent.ctl(&format!(
        "inject jvm-method --pod {} {fault} -o json",
        pod.name
    ));
    let record = failed.json();
    assert_eq!(failed.code, 1);
    assert_eq!(
        [&record["outcome"], &record["acted"]],
        ["OUTCOME_FAILED", "ACTED_NO"]
    );
    assert!(
        text(&record["cause"]).contains("did you mean lab.Cart?"),
        "{record:#}"
    );
}

#[test]
fn a_tmp_that_cannot_be_written_or_covered_is_refused() {
    let agent = Agent::start();
    let pod = Pod::with_locked_down_java("crowded");
    let enter = format!("nsenter -t {} -m", pod.app.pid);
    shell(&format!("{enter} mount -o bind,ro /job/bin/classes /tmp"));
    let before = snapshot::of(&pod);
    agent.refuses(
        &format!("inject jvm-attach --pod {}", pod.name),
        "FAILED_PRECONDITION",
        "emptyDir",
    );
    assert_eq!(snapshot::of(&pod), before);
}

#[test]
fn a_fault_outlives_its_agent_and_is_found_with_no_journal() {
    let mut agent = Agent::start();
    let pod = Pod::with("lost", Spec::java());
    pod.ask_java(TOTAL);
    let before = snapshot::of(&pod);
    let uid = agent.inject(&format!("jvm-method --pod {} {ZERO}", pod.name));
    agent.restart();
    assert_eq!(pod.ask_java(TOTAL), "0");
    eventually(10, "the new agent reads the count", || {
        agent.get(&uid)["evidence"]["jvm"]["faulted"] == "1"
    });
    agent.refuses(
        &format!("inject pause --pod {}", pod.name),
        "FAILED_PRECONDITION",
        &uid,
    );
    assert_eq!(agent.ctl("verify").code, 0);
    agent.kill_with_watchdog();

    let mut stranger = Agent::start();
    assert!(stranger.ctl("verify").stdout.contains("in the JVM of PID"));
    stranger.kill_with_watchdog();
    assert_eq!(pod.ask_java(TOTAL), "0");
    stranger.recover_all("--sweep");
    assert_eq!(pod.ask_java(TOTAL), "10");
    assert_eq!(snapshot::of(&pod), before);
}

#[test]
fn a_stopped_jvm_is_refused_and_its_fault_is_not_reported_ended() {
    let agent = Agent::start();
    let pod = Pod::with("stopped", Spec::java());
    pod.ask_java(TOTAL);
    let uid = agent.inject(&format!("jvm-method --pod {} {ZERO}", pod.name));
    signal(pod.app.pid, Signal::STOP);
    agent.refuses(
        &format!("inject jvm-attach --pod {}", pod.name),
        "FAILED_PRECONDITION",
        "is stopped",
    );
    agent
        .ctl(&format!("recover {uid}"))
        .fails_saying("did not stop");
    assert_eq!(agent.get(&uid)["state"], "STATE_RECOVERING");
    signal(pod.app.pid, Signal::CONT);
    agent.ends(&uid, "RECOVERED", 30);
    assert_eq!(pod.ask_java(TOTAL), "10");
}

#[test]
fn pressure_stays_within_the_containers_limits() {
    let agent = Agent::start();
    let spec = Spec {
        unlimited: false,
        java: Some("-Xmx1g"),
        ..Spec::java()
    };
    let pod = Pod::with("tight", spec);
    let inject = format!("jvm-pressure --pod {} --for 10m", pod.name);
    let uid = agent.inject(&format!("{inject} --heap 80%"));
    eventually(120, "it stops short", || {
        text(&agent.get(&uid)["evidence"]["summary"]).contains("no more memory to spare")
    });
    assert!(pod.app.memory_mib() > 150.0 && pod.app.exit_code().is_none());
    agent.refuses(
        &format!("inject {inject} --heap 50%"),
        "FAILED_PRECONDITION",
        "the JVM's heap",
    );
    agent.recover(&uid);
    assert!(pod.app.memory_mib() < 150.0, "{}", pod.app.memory_mib());
    assert_eq!(pod.ask_java(TOTAL), "10");

    agent.refuses(
        &format!("inject {inject} --threads 100"),
        "FAILED_PRECONDITION",
        "allow-oom",
    );
    let uid = agent.inject(&format!("{inject} --threads 100 --allow-oom"));
    let added = number(&agent.recover(&uid)["jvm"]["threads"]);
    assert!((20.0..60.0).contains(&added), "{added}");
    assert_eq!(pod.ask_java(TOTAL), "10");

    let limit = pod.app.cgroup("pids").join("pids.max");
    write(&limit, read(limit.with_file_name("pids.current")));
    agent.refuses(
        &format!("inject jvm-attach --pod {}", pod.name),
        "FAILED_PRECONDITION",
        "pids.max",
    );
}

#[test]
fn a_fault_follows_a_jvm_into_its_next_container() {
    let agent = Agent::start();
    let mut pod = Pod::with("reborn", Spec::java());
    let fault = format!("jvm-method --pod {} {ZERO} --follow", pod.name);
    agent.refuses(
        &format!("inject {fault}"),
        "INVALID_ARGUMENT",
        "allow-unloaded",
    );
    let uid = agent.inject(&format!("{fault} --allow-unloaded"));
    assert_eq!(pod.ask_java(TOTAL), "0");
    pod.app.stop();
    pod.restart_app();
    eventually(60, "the new JVM feels it", || pod.ask_java(TOTAL) == "0");
    assert_eq!(agent.get(&uid)["state"], "STATE_ACTIVE");
}

#[test]
fn a_jvm_that_dies_in_an_attach_leaves_nothing_in_the_nodes_tmp() {
    let agent = Agent::with("--allow-node-faults");
    let java = Running::start(&mut words(&format!("{JAVA} lab.Probe 9100")));
    let ours = || shell("ls -A /tmp | grep -E 'faultd-jvm|attach_pid' || true");
    eventually(120, "it listens", || {
        std::net::TcpStream::connect("127.0.0.1:9100").is_ok()
    });
    failpoint("hang attach-trigger doomed");
    let inject = format!("inject jvm-attach --pid {} --uid doomed", java.pid());
    std::thread::scope(|threads| {
        threads.spawn(|| agent.ctl(&inject));
        eventually(30, "its files are there", || ours().lines().count() == 4);
        signal(java.pid(), Signal::KILL);
        failpoint("");
    });
    agent.ends("doomed", "FAILED", 30);
    assert_eq!(ours(), "");
}

/// Unlike later ones, it talks only to its own user and group.
#[test]
fn a_jre_of_java_8_takes_one_fault_after_another_when_it_is_locked_down() {
    let agent = Agent::start();
    let spec = Spec {
        java: None,
        locked_down: true,
        ..Spec::java()
    };
    let pod = Pod::with("old", spec);
    let java = JAVA.replace("/usr/bin", "/job/java8/bin");
    pod.launch_server(&format!("{java} lab.Probe 9001"), 9001);
    for _ in 0..2 {
        assert_eq!(total_at(&pod, 9001), "10");
        let uid = agent.inject(&format!("jvm-method --pod {} {ZERO}", pod.name));
        assert_eq!(total_at(&pod, 9001), "0");
        agent.recover(&uid);
    }
}
