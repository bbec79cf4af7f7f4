//! Docker's own containers.

use std::process::Stdio;

use faultd_tests::agent::Agent;
use faultd_tests::command::{run, signal, try_shell, words};
use faultd_tests::eventually;
use faultd_tests::pod::IMAGE;
use rustix::process::Signal;

use crate::targets::hit_by_name_and_id;

/// Docker uses a container's writable layer again.
fn a_restart_does_not_keep_a_deleted_file() {
    let mut agent = Agent::start();
    for stop in ["kill", "restart --time 0"] {
        let path = if stop == "kill" {
            "/workload --delete"
        } else {
            "/flag --add"
        };
        let uid = agent.inject(&format!("file --container-name legacy --path {path}"));
        agent.kill_with_watchdog();
        run(&format!("docker {stop} legacy"));
        agent.launch();
        let record = agent.ends(&uid, "TARGET_GONE", 10);
        assert_eq!(record["evidence"]["file"]["stayed"], serde_json::json!([]));
        run("docker start legacy");
        assert!(!run("docker diff legacy").contains("/flag"));
    }
}

#[test]
fn a_docker_container_is_hit_by_name_and_id() {
    let mut dockerd = words("dockerd --bridge none --iptables=false --ip-forward=false")
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually(90, "Docker starts", || {
        try_shell("docker load -i /job/images/workload.tar").code == 0
    });
    run(&format!(
        "docker run --detach --name legacy --network none --security-opt apparmor=unconfined \
         {IMAGE}"
    ));
    a_restart_does_not_keep_a_deleted_file();
    hit_by_name_and_id(&Agent::start(), "legacy");
    eventually(20, "Docker sees the exit", || {
        run("docker inspect --format {{.State.ExitCode}} legacy") == "137\n"
    });
    signal(dockerd.id(), Signal::TERM);
    dockerd.wait().unwrap();
}
