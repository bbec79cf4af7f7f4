//! Each `blade` action, by its effect, and the envelope that scripts parse.

use faultd_tests::agent::Agent;
use faultd_tests::command::{Finished, finish, is_alive, processes, read, state_of, words};
use faultd_tests::pod::{DB, Pod, Spec, WEB};
use faultd_tests::traffic::{IPV4, Stream, binomial_tolerance, in_network, round_trip};
use faultd_tests::{MIB, assert_near, eventually, number, text};
use serde_json::{Value, json};

use crate::assert_delay;

pub fn blade(agent: &Agent, arguments: &str) -> Finished {
    finish(words(&format!("blade {arguments}")).env("FAULTD_SOCKET", &agent.socket))
}

#[track_caller]
pub fn result(agent: &Agent, arguments: &str) -> Value {
    let answer = blade(agent, arguments);
    assert!(
        answer.code == 0
            && answer.stderr.is_empty()
            && answer
                .stdout
                .starts_with("{\"code\":200,\"success\":true,\"result\":")
            && answer.stdout.lines().count() == 1,
        "{arguments}: {answer:#?}"
    );
    answer.json()["result"].clone()
}

/// ChaosBlade's code for a command that must fail.
#[track_caller]
pub fn code_of(agent: &Agent, arguments: &str) -> Value {
    let answer = blade(agent, arguments);
    assert_eq!(answer.code, 1, "{arguments}: {answer:#?}");
    answer.stderr.parse::<Value>().expect("JSON")["code"].clone()
}

/// Runs `measure` while the action is in effect.
#[track_caller]
pub fn on_host<T>(agent: &Agent, action: &str, measure: impl FnOnce() -> T) -> T {
    let uid = result(agent, &format!("create {action}"));
    let measured = measure();
    result(agent, &format!("destroy {}", text(&uid)));
    measured
}

/// As [`on_host`], in the pod's container.
#[track_caller]
pub fn under<T>(agent: &Agent, pod: &Pod, action: &str, measure: impl FnOnce() -> T) -> T {
    on_host(
        agent,
        &format!("cri {action} --container-id {}", &pod.app.id[..12]),
        measure,
    )
}

#[test]
fn the_envelope_status_words_and_codes_are_chaosblades() {
    let agent = Agent::with("--allow-node-faults --max-duration 1h");
    let uid = result(&agent, "-d c cpu fl --cpu-percent=10");
    assert!(text(&uid).len() == 16 && agent.get(text(&uid))["duration"] == "3600s");
    let status = result(&agent, &format!("status {}", text(&uid)));
    assert_eq!(
        ["Command", "SubCommand", "Flag", "Status", "Error"].map(|key| text(&status[key])),
        ["cpu", "fullload", " --cpu-percent=10", "Success", ""]
    );

    let timed = "create docker network delay --interface eth0 --time 1 --timeout 1 --uid timed \
                 --container-label-selector io.kubernetes.pod.name=web";
    let _ = &*WEB;
    assert_eq!(
        [result(&agent, timed), result(&agent, timed)],
        ["timed", "timed"]
    );
    eventually(5, "the timeout destroys it", || {
        result(&agent, "s --uid timed")["Status"] == "Destroyed"
    });
    let listed = |filters: &str| {
        result(&agent, &format!("status --type create {filters}"))
            .as_array()
            .unwrap()
            .iter()
            .map(|record| record["Uid"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [listed(""), listed("--asc")],
        [[json!("timed"), uid.clone()], [uid.clone(), json!("timed")]]
    );
    for filters in [
        "--status success",
        "--target cpu --action fullload",
        "--flag-filter cpu-percent",
        "--limit 1,5",
    ] {
        assert_eq!(listed(filters), std::slice::from_ref(&uid), "{filters}");
    }
    let model = json!({
        "target": "cpu",
        "action": "fullload",
        "flags": {"cpu-percent": "10"},
        "ActionProcessHang": false,
    });
    assert_eq!(result(&agent, "destroy cpu load --cpu-percent 10"), model);
    assert!(
        processes("faultd worker").is_empty()
            && result(&agent, &format!("d {}", text(&uid))) == model
    );
    assert!(
        result(&agent, "query network interface")
            .as_array()
            .unwrap()
            .contains(&json!("eth0"))
            && result(&agent, "q disk mount-point")[0] == "/"
    );
    assert!(
        blade(&agent, "check").success().contains("network")
            && agent
                .ctl("blade version")
                .success()
                .starts_with("version: ")
    );

    agent.inject(&format!("pause --pod {} --for 1s --uid native", WEB.name));
    for (arguments, code) in [
        ("create k8s pod-network delay", 44000),
        ("prepare python", 44000),
        ("prepare jvm", 45000),
        ("create cpu load --surprise 1", 44000),
        ("create network loss --percent 5", 45000),
        ("create cpu load --cpu-percent lots", 46000),
        ("create process kill --process-cmd nobody", 47000),
        ("create cri cpu load --container-id ffff", 63067),
        ("create docker cpu load --container-name app", 63067),
        (
            &format!(
                "create cri network drop --container-id {} --source-ip {}",
                WEB.app.id, WEB.addresses[IPV4]
            ),
            44000,
        ),
        ("create network drop --destination-ip 10.200.0.2", 44000),
        (
            "create process kill --process gone --ignore-not-found --uid native",
            67001,
        ),
        ("create cpu load --uid timed", 67001),
        ("status unknown", 67002),
    ] {
        let refused = blade(&agent, arguments);
        let envelope: Value = serde_json::from_str(&refused.stderr).unwrap();
        assert_eq!(
            (
                refused.code,
                refused.stdout.as_str(),
                &envelope["code"],
                &envelope["success"]
            ),
            (1, "", &json!(code), &json!(false)),
            "{refused:#?}"
        );
    }
    blade(&Agent::stopped(""), "create cpu load").fails_saying("start one with `faultd serve`");
}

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
            std::net::TcpListener::bind("0.0.0.0:8080").is_err()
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
                faultd_tests::command::keyed(format!("/proc/{worker}/io"), "write_bytes") > 10e6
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
