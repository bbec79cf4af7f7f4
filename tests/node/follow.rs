//! `follow`: a fault that moves on to a container's successor.

use faultd_tests::agent::Agent;
use faultd_tests::pod::{APP_PORT, Pod};
use faultd_tests::{assert_near, eventually};

#[test]
fn faults_follow_the_container_until_their_deadline_or_the_pods_end() {
    let mut agent = Agent::start();
    let mut pod = Pod::start("phoenix");
    let faults = [
        "cpu --cores 0.2",
        "memory --size 64Mi",
        "disk-fill --path / --size 4Mi",
        "throttle --cores 0.4",
    ];
    let uids =
        faults.map(|fault| agent.inject(&format!("{fault} --pod {} --follow --for 5m", pod.name)));
    let deadline = agent.get(&uids[0])["deadline"].clone();
    let are_on = |agent: &Agent, pod: &Pod, uids: &[String]| {
        uids.iter().map(|uid| agent.get(uid)).all(|record| {
            record["state"] == "STATE_ACTIVE"
                && record["resolvedTarget"]["containerId"] == pod.app.id
        })
    };
    pod.app.stop();
    eventually(6, "it waits for a successor", || {
        agent.get(&uids[0])["state"] == "STATE_INJECTING"
    });
    agent.restart();
    pod.restart_app();
    eventually(20, "all are on the successor", || {
        are_on(&agent, &pod, &uids)
    });
    assert_near("cores", pod.app.cores(2.0), 0.22, 0.07);
    assert!(pod.app.memory_mib() > 64.0 && agent.get(&uids[0])["deadline"] == deadline);
    agent.ctl("recover --all").success();

    let uid = [agent.inject(&format!("pid-exhaust --pod {} --follow", pod.name))];
    pod.app.stop();
    eventually(6, "the old PIDs are freed", || {
        agent.get(&uid[0])["state"] == "STATE_INJECTING"
    });
    pod.restart_app();
    eventually(20, "it is on the successor", || are_on(&agent, &pod, &uid));
    assert!(
        pod.try_order(APP_PORT, "thread", 2.0)
            .unwrap()
            .starts_with("error")
    );
    pod.delete();
    agent.ends(&uid[0], "TARGET_GONE", 8);
}
