//! Container and pod kills, as the runtime reports them.

use std::time::Instant;

use faultd_tests::agent::Agent;
use faultd_tests::command::is_alive;
use faultd_tests::pod::Pod;

#[test]
fn a_container_is_killed_once_by_name_with_137() {
    let mut agent = Agent::start();
    let mut pod = Pod::start("pair");
    let sidecar = pod.add_container("sidecar", 8);
    agent.refuses(
        &format!("inject container-kill --pod {}", pod.name),
        "INVALID_ARGUMENT",
        "2 containers (app, sidecar); name one with --container",
    );
    let kill = format!(
        "inject container-kill --pod {} --container app --uid once",
        pod.name
    );
    let record = agent.ok(&kill);
    let exit = &record["evidence"]["kill"]["exits"][0];
    assert!(
        record["outcome"] == "OUTCOME_COMPLETED"
            && exit["exitCode"] == 137
            && exit["containerId"] == pod.app.id,
        "{record:#}"
    );
    assert_eq!(
        (pod.app.exit_code(), sidecar.exit_code(), pod.is_ready()),
        (Some(137), None, true)
    );

    pod.restart_app();
    agent.restart();
    assert_eq!((agent.ok(&kill), pod.app.exit_code()), (record, None));
    agent.ok(&format!(
        "inject container-kill --container-id {} --grace 20s",
        &sidecar.id[..10]
    ));
    assert_eq!(
        (sidecar.exit_code(), pod.app.exit_code()),
        (Some(42), None),
        "the sidecar exits by itself on SIGTERM"
    );
}

#[test]
fn a_pod_kill_gives_the_grace_and_stops_the_sandbox() {
    let agent = Agent::start();
    let pod = Pod::start("whole");
    let sidecar = pod.add_container("sidecar", 8);
    pod.order("ignore-term");
    let start = Instant::now();
    let evidence =
        agent.ok(&format!("inject pod-kill --pod {} --grace 3s", pod.uid))["evidence"]["kill"]
            .clone();
    assert!(
        start.elapsed().as_secs() >= 3
            && evidence["sandboxId"] == pod.sandbox
            && evidence["exits"].as_array().unwrap().len() == 2,
        "{evidence}"
    );
    assert_eq!(
        (
            pod.app.exit_code(),
            sidecar.exit_code(),
            pod.is_ready(),
            is_alive(pod.sandbox_pid)
        ),
        (Some(137), Some(42), false, false)
    );
}
