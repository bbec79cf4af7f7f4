//! Docker's own containers.

use std::process::Stdio;

use faultd_tests::agent::Agent;
use faultd_tests::command::{run, signal, try_shell, words};
use faultd_tests::eventually;
use faultd_tests::pod::IMAGE;
use rustix::process::Signal;

use crate::targets::hit_by_name_and_id;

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
    hit_by_name_and_id(&Agent::start(), "legacy");
    eventually(20, "Docker sees the exit", || {
        run("docker inspect --format {{.State.ExitCode}} legacy") == "137\n"
    });
    signal(dockerd.id(), Signal::TERM);
    dockerd.wait().unwrap();
}
