//! CPU load and the CPU throttle, as `cpu.stat` shows them.

use faultd_tests::agent::Agent;
use faultd_tests::command::{processes, read, write};
use faultd_tests::pod::{CPU_LIMIT, WEB, is_cgroup_v2};
use faultd_tests::{assert_near, number, pause};

/// Wide enough for a noisy machine. A level taken from the node and not the limit is off by 0.25.
const TOLERANCE: f64 = 0.05;

/// The shared workload, busy until this is dropped.
struct Busy;

impl Busy {
    fn at(percent: u32) -> Self {
        WEB.order(&format!("spin {percent}"));
        Self
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        WEB.order("rest");
        pause(0.2);
    }
}

#[test]
fn cores_are_added_by_an_unprivileged_worker_in_the_targets_cgroup() {
    let agent = Agent::start();
    let uid = agent.inject(&format!("cpu --pod {} --cores 300m --cpus 0", WEB.name));
    assert_near("during", WEB.app.cores(3.0), 0.3, TOLERANCE);
    let worker = processes("faultd worker")[0];
    assert_eq!(
        read(format!("/proc/{worker}/cgroup")),
        read(format!("/proc/{}/cgroup", WEB.app.pid))
    );
    let status = read(format!("/proc/{worker}/status"));
    for line in [
        "Uid:\t65534\t65534",
        "CapEff:\t0000000000000000",
        "CapBnd:\t0000000000000000",
        "NoNewPrivs:\t1",
        "Cpus_allowed_list:\t0\n",
    ] {
        assert!(status.contains(line), "{line}: {status}");
    }
    assert!(number(&agent.recover(&uid)["cpu"]["workerSeconds"]) > 0.6);
    assert_near("after", WEB.app.cores(1.0), 0.0, 0.02);
    agent.refuses(
        &format!("inject cpu --pod {} --cores 0.1 --cpus 999", WEB.name),
        "FAILED_PRECONDITION",
        "CPU 999",
    );
}

#[test]
fn a_percentage_is_of_the_limit_and_yields_to_the_workload() {
    let agent = Agent::start();
    let uid = agent.inject(&format!("cpu --pod {} --percent 50", WEB.name));
    assert_near("alone", WEB.app.cores(3.0), CPU_LIMIT / 2.0, TOLERANCE);
    let _busy = Busy::at(15);
    pause(1.0);
    assert_near(
        "with the workload",
        WEB.app.cores(3.0),
        CPU_LIMIT / 2.0,
        TOLERANCE,
    );
    assert_near(
        "the worker's part",
        number(&agent.get(&uid)["evidence"]["cpu"]["workerCores"]),
        0.1,
        1.5 * TOLERANCE,
    );
    agent.refuses(
        &format!("inject cpu --pod {} --percent 80", WEB.name),
        "FAILED_PRECONDITION",
        &uid,
    );
}

#[test]
fn a_ramp_climbs_to_a_share_of_an_ancestors_limit() {
    let pod = faultd_tests::pod::Pod::with(
        "unlimited",
        faultd_tests::pod::Spec {
            unlimited: true,
            ..Default::default()
        },
    );
    let (file, quota) = if is_cgroup_v2() {
        ("cpu.max", "40000 100000")
    } else {
        ("cpu.cfs_quota_us", "40000")
    };
    write(pod.app.cgroup("cpu").with_file_name(file), quota);
    let agent = Agent::start();
    agent.inject(&format!("cpu --pod {} --percent 75 --ramp 4s", pod.name));
    assert!(pod.app.cores(1.5) < 0.15);
    pause(2.5);
    assert_near("at the top", pod.app.cores(3.0), 0.3, TOLERANCE);
}

#[test]
fn a_throttle_lowers_the_quota_and_restores_it_unless_someone_changed_it() {
    let agent = Agent::start();
    let _busy = Busy::at(40);
    let file = WEB.app.cgroup("cpu").join(if is_cgroup_v2() {
        "cpu.max"
    } else {
        "cpu.cfs_quota_us"
    });
    let before = read(&file);
    let throttle = format!("throttle --pod {} --cores 100m", WEB.name);
    let uid = agent.inject(&throttle);
    assert_near("throttled", WEB.app.cores(2.0), 0.1, TOLERANCE);
    agent.refuses(
        &format!("inject throttle --pod {} --cores 50m", WEB.name),
        "FAILED_PRECONDITION",
        &uid,
    );
    assert!(number(&agent.recover(&uid)["throttle"]["throttledSeconds"]) > 0.5);
    assert!(read(&file) == before && WEB.app.cores(1.5) > 0.25);

    let uid = agent.inject(&throttle);
    write(&file, "70000");
    agent.ends(&uid, "DISTURBED", 6);
    let left = read(&file);
    write(&file, before);
    assert!(left.starts_with("70000"), "{left}");
}

#[test]
fn a_worker_that_cannot_run_is_not_said_to_load() {
    let agent = Agent::start();
    let uid = agent.inject(&format!("cpu --pod {} --cores 0.3", WEB.name));
    let cores = || faultd_tests::number(&agent.get(&uid)["evidence"]["cpu"]["workerCores"]);
    faultd_tests::eventually(5, "it loads", || cores() > 0.2);
    let (file, frozen, thawed) = if faultd_tests::pod::is_cgroup_v2() {
        ("cgroup.freeze", "1", "0")
    } else {
        ("freezer.state", "FROZEN", "THAWED")
    };
    let freezer = WEB.app.cgroup("freezer").join(file);
    faultd_tests::command::write(&freezer, frozen);
    faultd_tests::pause(3.0);
    let while_frozen = cores();
    faultd_tests::command::write(&freezer, thawed);
    assert_eq!(while_frozen, 0.0);
    faultd_tests::eventually(5, "it loads again", || cores() > 0.2);
}

#[test]
fn a_throttle_ends_on_time_with_the_agent_and_its_watchdog_dead() {
    let mut agent = Agent::start();
    let _busy = Busy::at(40);
    let uid = agent.inject(&format!(
        "throttle --pod {} --cores 100m --for 3s",
        WEB.name
    ));
    agent.kill_with_watchdog();
    assert_near("throttled", WEB.app.cores(1.5), 0.1, TOLERANCE);
    faultd_tests::eventually(5, "its worker exits", || {
        processes("faultd worker").is_empty()
    });
    assert!(WEB.app.cores(1.5) > 0.25);
    agent.launch();
    agent.ends(&uid, "EXPIRED", 5);
}

#[test]
fn with_threads_a_container_may_be_asked_for_more_than_the_node_has() {
    let agent = Agent::with("--allow-node-faults");
    let load = "--cores 16 --threads 16";
    let uid = agent.inject(&format!("cpu --pod {} {load}", WEB.name));
    assert_near("during", WEB.app.cores(2.0), CPU_LIMIT, TOLERANCE);
    let worker = processes("faultd worker")[0];
    assert!(
        std::fs::read_dir(format!("/proc/{worker}/task"))
            .unwrap()
            .count()
            > 16
    );
    agent.recover(&uid);
    let refusal = "FAILED_PRECONDITION";
    agent.refuses(
        &format!("inject cpu --pod {} --cores 16", WEB.name),
        refusal,
        "give threads",
    );
    agent.refuses(&format!("inject cpu --node {load}"), refusal, "would crowd");
}
