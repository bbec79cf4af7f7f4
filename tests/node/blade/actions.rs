//! The actions on networks, resources and processes, by their effects.

use std::net::TcpListener;

use faultd_tests::agent::Agent;
use faultd_tests::command::{is_alive, keyed, processes, read, state_of};
use faultd_tests::pod::{DB, Pod, Spec, WEB};
use faultd_tests::traffic::{IPV4, Stream, binomial_tolerance, in_network, round_trip};
use faultd_tests::{MIB, assert_near, eventually, number};

use super::{code_of, on_host, result, under};
use crate::assert_delay;

#[test]
fn each_network_action_has_its_effect() {
    let agent = Agent::start();
    let netem = |action: &str| {
        under(
            &agent,
            &WEB,
            &format!("network {action} --interface eth0"),
            || Stream::new(&WEB, &DB, IPV4).send(300, 0.0002, 0.15),
        )
    };
    let half =
        |what, count: usize| assert_near(what, count as f64, 150.0, binomial_tolerance(300.0, 0.5));
    half("lost", netem("loss --percent 50").lost().len());
    half(
        "duplicated",
        netem("duplicate --percent 50").list.len() - 300,
    );
    half("corrupted", netem("corrupt --percent 50").lost().len());
    half(
        "reordered",
        netem("reorder --percent 50 --correlation 0 --time 100")
            .delays()
            .iter()
            .filter(|delay| **delay < 100.0)
            .count(),
    );

    let out = |local, peer| Stream::between_ports(&WEB, local, &DB, peer, IPV4).delay();
    let delays = under(
        &agent,
        &WEB,
        "network delay --interface eth0 --time 80 --local-port 1000 --remote-port 2000",
        || [out(1000, 9), out(9, 2000), out(9, 9)],
    );
    delays
        .into_iter()
        .zip([80.0, 80.0, 0.0])
        .for_each(|(measured, expected)| {
            assert_delay("ports are alternatives", measured, expected)
        });
    let inward = |local, peer| Stream::between_ports(&DB, peer, &WEB, local, IPV4).delay();
    let dropped = under(&agent, &WEB, "network drop --destination-port 1000", || {
        [out(9, 1000), inward(1000, 9), out(1000, 9), inward(9, 1000)].map(f64::is_nan)
    });
    assert_eq!(dropped, [true, true, false, false]);
    let dropped = under(
        &agent,
        &WEB,
        &format!("network drop --source-ip {}", DB.addresses[IPV4]),
        || [inward(9, 9), out(9, 9), round_trip(&WEB, &DB, IPV4)].map(f64::is_nan),
    );
    assert_eq!(dropped, [true, false, false]);
    assert_eq!(
        under(&agent, &WEB, "network dns_down", || [
            out(9, 53),
            out(9, 54)
        ]
        .map(f64::is_nan)),
        [true, false]
    );
    assert!(under(&agent, &WEB, "network occupy --port 8080", || {
        in_network(WEB.sandbox_pid, || {
            TcpListener::bind("0.0.0.0:8080").is_err()
        })
    }));
}

#[test]
fn each_resource_and_process_action_has_its_effect() {
    let agent = Agent::start();
    let pod = Pod::with(
        "bladed",
        Spec {
            volume: true,
            ..Spec::default()
        },
    );
    assert_near(
        "cores",
        under(
            &agent,
            &pod,
            "cpu fullload --cpu-percent 60 --cpu-count 8",
            || pod.app.cores(2.0),
        ),
        0.3,
        0.05,
    );
    under(&agent, &pod, "mem load --mode ram --mem-percent 50", || {
        eventually(10, "half of the limit is in use", || {
            (pod.app.memory_mib() - 128.0).abs() < 5.0
        })
    });
    assert_near(
        "MiB left",
        under(&agent, &pod, "disk fill --path /data --reserve 10", || {
            pod.df("/data", false)[1]
        }) / MIB as f64,
        10.0,
        1.0,
    );
    under(
        &agent,
        &pod,
        "disk burn --path /scratch --write --size 1",
        || {
            let worker = processes("faultd worker")[0];
            eventually(10, "it writes", || {
                keyed(format!("/proc/{worker}/io"), "write_bytes") > 10e6
            });
        },
    );
    let pids = || number(&read(pod.app.cgroup("pids").join("pids.current")).into());
    assert_near(
        "PIDs",
        under(&agent, &pod, "process load --count 20", pids) - pids(),
        21.0,
        1.0,
    );
    assert!(under(&agent, &pod, "process load", || pod.order("thread")).starts_with("error"));

    let child = pod.spawn("helper", 9);
    assert_eq!(
        under(&agent, &pod, "process stop --process-cmd helper", || {
            state_of(child)
        }),
        Some('T')
    );
    assert!(!under(
        &agent,
        &pod,
        "process kill --local-port 9 --signal 9",
        || is_alive(child)
    ));
    under(
        &agent,
        &pod,
        "process kill --process gone --ignore-not-found",
        || (),
    );
    assert_eq!(
        under(&agent, &pod, "container remove --force", || pod
            .app
            .exit_code()),
        Some(137)
    );
}

#[test]
fn lines_as_people_type_them_have_their_effect() {
    let agent = Agent::start();
    let spec = Spec {
        volume: true,
        ..Spec::default()
    };
    let pod = Pod::with("typed", spec);
    let free = || pod.df("/data", false)[1] / MIB as f64;
    let before = free();
    let fill = format!(
        "cri disk fill --path /data --size 999999 --container-id containerd://{} \
         --image-repo tools --blade-tar-file /opt/blade.tgz --blade-override",
        pod.app.id
    );
    assert_near("MiB left", on_host(&agent, &fill, free), 0.0, 2.0);
    assert_near("MiB after", free(), before, 1.0);

    let entries = || std::fs::read_dir(pod.app.path("/scratch")).unwrap().count();
    let used = || pod.df("/scratch", false)[1] / MIB as f64;
    let (listed, room) = (entries(), used());
    under(
        &agent,
        &pod,
        "disk fill --path /scratch --size 30M --retain-handle",
        || {
            assert_near("MiB taken", room - used(), 30.0, 5.0);
            assert_eq!(entries(), listed, "no file has a name");
        },
    );
    under(
        &agent,
        &pod,
        "disk burn --path /scratch --write --size 1024",
        || {
            let written = format!("/proc/{}/io", processes("faultd worker")[0]);
            eventually(20, "it writes", || keyed(&written, "write_bytes") > 30e6);
        },
    );

    let holder = pod.spawn("holder", 9090);
    let occupy = format!(
        "create cri network occupy --port 9090/tcp --container-id {}",
        pod.app.id
    );
    assert_eq!(code_of(&agent, &occupy), 63063);
    assert_eq!(
        code_of(&agent, &format!("{occupy} --force --timeout 48h")),
        63063
    );
    assert!(
        is_alive(holder),
        "nothing is killed for a hold that is refused"
    );
    let forced = format!("{occupy} --force --uid evict");
    result(&agent, &forced);
    let is_free = || {
        in_network(pod.sandbox_pid, || {
            TcpListener::bind("0.0.0.0:9090").is_ok()
        })
    };
    assert!(!is_alive(holder) && !is_free());
    result(&agent, "destroy evict");
    let second = pod.spawn("holder", 9090);
    result(&agent, &forced);
    assert!(is_alive(second), "a UID acts once");
}
