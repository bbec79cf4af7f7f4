//! The faults that sit in a workload's traffic, when faultd dies or stands still.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::process::Stdio;
use std::time::{Duration, Instant};

use faultd_tests::agent::Agent;
use faultd_tests::clients::{connect, curl, get, is_reset};
use faultd_tests::command::{Running, processes, read, run, shell, signal};
use faultd_tests::names::Resolver;
use faultd_tests::pod::{Pod, WEB};
use faultd_tests::servers::{BACKEND, HTTP, OTHER, TARGET};
use faultd_tests::traffic::{IPV4, in_network};
use faultd_tests::{eventually, pause, snapshot, text};
use rustix::process::Signal;

/// One of each, and together they break all of [`traffic`].
fn inject_all(agent: &Agent, seconds: u64) -> [String; 3] {
    let pod = format!("--pod {} --for {seconds}s", TARGET.pod.name);
    [
        agent.inject(&format!("dns {pod} --name * --error servfail")),
        agent.inject(&format!(
            "http {pod} --port {HTTP} --direction both --status 503"
        )),
        agent.inject(&format!("reset {pod} --peer-port {OTHER}")),
    ]
}

/// Whether each works: a name, a request in, a request out, and a connection out.
fn traffic(resolver: &Resolver) -> [bool; 4] {
    let works = |from: &Pod, to| {
        connect(from.sandbox_pid, to)
            .and_then(|stream| get(&stream, "/quiet"))
            .is_ok_and(|status| status == 200)
    };
    [
        resolver.ask("other.test") == Some(0),
        works(&WEB, TARGET.address(IPV4, HTTP)),
        works(&TARGET.pod, BACKEND.address(IPV4, HTTP)),
        works(&TARGET.pod, BACKEND.address(IPV4, OTHER)),
    ]
}

fn signal_workers(sent: Signal) {
    processes("faultd worker")
        .into_iter()
        .for_each(|pid| signal(pid, sent));
}

fn kill_everything(agent: &mut Agent) {
    agent.kill_with_watchdog();
    signal_workers(Signal::KILL);
    eventually(10, "the workers die", || {
        processes("faultd worker").is_empty()
    });
}

/// Chaos Mesh has left pods unreachable.
#[test]
fn when_every_process_is_killed_traffic_passes_at_once_and_nothing_is_left() {
    let mut agent = Agent::start();
    let resolver = Resolver::new(&TARGET.pod);
    let before = snapshot::of(&TARGET.pod);
    let uids = inject_all(&agent, 600);
    assert_eq!(traffic(&resolver), [false; 4]);
    agent.restart();
    assert_eq!(traffic(&resolver), [false; 4]);
    assert!(
        uids.iter()
            .all(|uid| agent.get(uid)["state"] == "STATE_ACTIVE")
    );

    kill_everything(&mut agent);
    assert_eq!(traffic(&resolver), [true; 4]);
    eventually(5, "nothing is left", || snapshot::of(&TARGET.pod) == before);
    agent.launch();
    for uid in uids {
        agent.ends(&uid, "DISTURBED", 10);
    }
}

#[test]
fn with_no_agent_and_frozen_workers_the_kernel_keeps_the_deadline() {
    let mut agent = Agent::start();
    let resolver = Resolver::new(&TARGET.pod);
    inject_all(&agent, 15);
    let start = Instant::now();
    assert_eq!(traffic(&resolver), [false; 4]);
    agent.kill_with_watchdog();
    signal_workers(Signal::STOP);
    assert_eq!(resolver.ask("other.test"), None);
    pause(15.0 - start.elapsed().as_secs_f64());
    assert_eq!(traffic(&Resolver::new(&TARGET.pod)), [true; 4]);

    agent.launch();
    eventually(20, "the next agent ends them", || {
        processes("faultd worker").is_empty()
    });
}

mod slow {
    use super::*;

    #[test]
    fn the_agent_ends_a_fault_whose_worker_is_frozen() {
        let agent = Agent::start();
        let resolver = Resolver::new(&TARGET.pod);
        let [dns, http, reset] = inject_all(&agent, 600);
        signal_workers(Signal::STOP);
        for uid in [dns, http] {
            assert!(text(&agent.ends(&uid, "DISTURBED", 20)["cause"]).contains("frozen"));
        }
        // A reset needs nothing of its worker, so it goes on as it was asked to.
        assert_eq!(traffic(&resolver), [true, true, true, false]);
        agent.recover(&reset);
    }

    #[test]
    fn a_kill_at_any_moment_of_an_injection_under_load_leaves_traffic_whole() {
        let mut random = fastrand::Rng::with_seed(16);
        let before = snapshot::of(&TARGET.pod);
        let mut agent = Agent::start();
        let start = Instant::now();
        inject_all(&agent, 600);
        let injecting = start.elapsed().as_secs_f64();
        agent.ctl("recover --all").success();
        let pod = format!("--pod {} --for 10m", TARGET.pod.name);
        for round in 0..12 {
            let faults = [
                format!("dns {pod} --name * --delay 50ms"),
                format!("http {pod} --port {HTTP} --direction both --delay 50ms"),
                format!("reset {pod} --peer-port {OTHER}"),
            ];
            let callers = faults.map(|fault| {
                Running::start(
                    agent
                        .command(&format!("inject {fault}"))
                        .stdout(Stdio::null())
                        .stderr(Stdio::null()),
                )
            });
            let end = Instant::now() + Duration::from_secs_f64(random.f64() * 1.5 * injecting);
            std::thread::scope(|scope| {
                scope.spawn(|| {
                    while Instant::now() < end {
                        traffic(&Resolver::new(&TARGET.pod));
                    }
                });
                std::thread::sleep(end - Instant::now());
                kill_everything(&mut agent);
            });
            assert_eq!(
                traffic(&Resolver::new(&TARGET.pod)),
                [true; 4],
                "round {round}"
            );
            eventually(5, "nothing is left", || snapshot::of(&TARGET.pod) == before);
            drop(callers);
            agent.launch();
        }
    }

    #[test]
    fn a_response_that_is_cut_off_is_an_error_and_not_a_short_body() {
        let mut agent = Agent::start();
        let listener =
            in_network(TARGET.pod.sandbox_pid, || TcpListener::bind("0.0.0.0:9000")).unwrap();
        agent.inject(&format!(
            "http --pod {} --port 9000 --path /other --abort",
            TARGET.pod.name
        ));
        let mut client = connect(WEB.sandbox_pid, TARGET.address(IPV4, 9000)).unwrap();
        client.write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
        let (mut server, _) = listener.accept().unwrap();
        server.read_exact(&mut [0; 18]).unwrap();
        server.write_all(b"HTTP/1.0 200 OK\r\n\r\nhalf").unwrap();
        client.read_exact(&mut [0; 23]).unwrap();
        kill_everything(&mut agent);
        assert!(is_reset(&client) && is_reset(&server));
    }

    #[test]
    fn a_detached_program_is_noticed_and_nobody_else_can_remove_the_rules() {
        let agent = Agent::start();
        let resolver = Resolver::new(&TARGET.pod);
        let [_, http, _] = inject_all(&agent, 600);
        TARGET.pod.run("nft flush ruleset");
        assert_eq!(traffic(&resolver), [false; 4]);
        let link = shell("bpftool -j link | jq '.[] | select(.type == \"netns\").id'");
        run(&format!("bpftool link detach id {link}"));
        assert!(text(&agent.ends(&http, "DISTURBED", 10)["cause"]).contains("detached"));
    }

    #[test]
    fn verify_finds_and_a_sweep_ends_the_faults_of_a_lost_journal() {
        let mut lost = Agent::start();
        let resolver = Resolver::new(&TARGET.pod);
        inject_all(&lost, 600);
        lost.kill_with_watchdog();
        let mut agent = Agent::start();
        assert_eq!(
            agent.ctl("verify -o json").json()["leftovers"]
                .as_array()
                .unwrap()
                .len(),
            3
        );
        agent.kill_with_watchdog();
        agent.recover_all("--sweep").success();
        assert_eq!(traffic(&resolver), [true; 4]);
    }

    #[test]
    fn they_outlast_a_container_and_end_with_their_pod() {
        let agent = Agent::start();
        let mut pod = Pod::start("passing");
        let uids = [
            "dns --name * --drop",
            "http --port 7 --status 503",
            "reset --peer-port 1",
        ]
        .map(|fault| agent.inject(&format!("{fault} --pod {} --for 10m", pod.name)));
        pod.app.stop();
        pod.restart_app();
        assert_eq!(
            curl(
                WEB.sandbox_pid,
                &format!("http://{}:7/", pod.addresses[IPV4])
            )
            .status,
            503
        );
        pod.delete();
        for uid in uids {
            agent.ends(&uid, "TARGET_GONE", 10);
        }
    }

    #[test]
    fn the_threads_that_read_traffic_have_the_least_privilege() {
        const NET_ADMIN: u64 = 1 << 12;
        let agent = Agent::start();
        let [dns, http, _] = inject_all(&agent, 600);
        for (uid, kind, allowed) in [(dns, "dns", NET_ADMIN), (http, "http", 0)] {
            let worker = &agent.get(&uid)["evidence"][kind]["workerPid"];
            let mut held = 0;
            for thread in std::fs::read_dir(format!("/proc/{worker}/task")).unwrap() {
                let status = read(thread.unwrap().path().join("status"));
                assert!(
                    status.contains("Uid:\t65534\t65534\t65534")
                        && status.contains("NoNewPrivs:\t1")
                );
                let permitted = status
                    .lines()
                    .find_map(|line| line.strip_prefix("CapPrm:\t"));
                held |= u64::from_str_radix(permitted.unwrap(), 16).unwrap();
            }
            assert_eq!(held, allowed, "{kind}");
        }
    }
}
