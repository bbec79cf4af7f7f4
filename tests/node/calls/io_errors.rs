//! The errors that the kernel gives by itself, with no tracer, on any architecture.

use faultd_tests::agent::Agent;
use faultd_tests::command::{shell, write};
use faultd_tests::eventually;
use faultd_tests::pod::{DB, Pod, WEB};
use faultd_tests::programs::held_threads;

use super::counts;

fn can_write(pod: &Pod, path: &str) -> bool {
    let answer = pod.order(&format!("write {path} 1"));
    assert!(
        !answer.starts_with("error") || answer.contains("No space left"),
        "{path}: {answer}"
    );
    !answer.starts_with("error")
}

#[test]
fn a_static_program_fails_only_under_the_folder_and_only_in_the_target() {
    let agent = Agent::start();
    let host = WEB.on_node("/host").display().to_string();
    shell(&format!(
        "mkdir -p {host}/data/deep; ln -sfn data {host}/link"
    ));
    let uid = agent.inject(&format!(
        "io --pod {} --path /host/data --name *.log --name wal-? --operation write --error ENOSPC",
        WEB.name
    ));
    assert_eq!(held_threads(WEB.app.pid), [""; 0]);
    for (path, is_spared) in [
        ("/host/data/a.log", false),
        ("/host/data/deep/wal-é", false),
        ("host/link/../link/a.log", false),
        ("/host/data/a.log.1", true),
        ("/host/a.log", true),
        ("/scratch/a.log", true),
    ] {
        assert_eq!(can_write(&WEB, path), is_spared, "{path}");
    }
    // The very same folder, for a neighbour and for the node.
    assert!(can_write(&DB, "/host/data/a.log"));
    write(format!("{host}/data/a.log"), "the node's");
    assert_eq!(counts(&agent.recover(&uid)), [4.0, 3.0, 3.0]);
    assert!(can_write(&WEB, "/host/data/a.log"));

    // The writable layer, and the volumes that are mounted beneath it.
    let inject = format!("io --pod {} --operation write --error 28", WEB.name);
    let uid = agent.inject(&format!("{inject} --path /"));
    assert!(!can_write(&WEB, "/file") && !can_write(&WEB, "/memory/file"));
    assert_eq!(counts(&agent.recover(&uid)), [2.0; 3]);

    let uid = agent.inject(&format!("{inject} --path /host/data"));
    shell(&format!("rm -r {host}/data {host}/link"));
    agent.ends(&uid, "DISTURBED", 10);
}

mod slow {
    use faultd_tests::command::{processes, signal};
    use faultd_tests::pause;
    use rustix::process::Signal;

    use super::*;

    #[test]
    fn it_ends_on_time_with_the_worker_frozen_and_nobody_else_alive() {
        let mut agent = Agent::start();
        let flags = "--path /scratch --operation write --error ENOSPC --for 6s";
        let uid = agent.inject(&format!("io --pod {} {flags}", WEB.name));
        let worker = processes("faultd worker")[0];
        signal(worker, Signal::STOP);
        agent.kill_with_watchdog();
        assert!(!can_write(&WEB, "/scratch/file"));
        pause(6.0);
        assert!(can_write(&WEB, "/scratch/file"));
        agent.launch();
        agent.ends(&uid, "EXPIRED", 10);
        eventually(5, "the worker is gone", || {
            processes("faultd worker").is_empty()
        });
    }
}
