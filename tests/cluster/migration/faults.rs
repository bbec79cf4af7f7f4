//! Chaos Mesh's other kinds of fault.

use std::time::{Instant, SystemTime};

use faultd_tests::{MIB, assert_near, eventually, number, pause, text};
use serde_json::{Value, json};

use super::{apply_mesh, during, on_pod};
use crate::cloud;
use crate::cluster::*;
use crate::operator::Operator;
use crate::requests::{ask, in_web, start_java};

/// As the cgroup of the pod's container shows them.
fn cores_and_mebibytes(pod: &str) -> [f64; 2] {
    let status = get(&format!("-n shop pod/{pod}"))["status"].take();
    let id = text(&status["containerStatuses"][0]["containerID"]).replace("containerd://", "");
    let figure = |script: &str| {
        let folder = format!("$(find /sys/fs/cgroup -type d -name '*{id}*')");
        number(
            &on_node(&format!("cd {folder} && {script}"))
                .success()
                .trim()
                .into(),
        )
    };
    let seconds = || figure("sed -n 's/^usage_usec //p' cpu.stat") / 1e6;
    let before = seconds();
    let start = Instant::now();
    pause(4.0);
    let cores = (seconds() - before) / start.elapsed().as_secs_f64();
    [cores, figure("cat memory.current") / MIB as f64]
}

/// Two pods with the annotation `team: NAME`, and a third without.
fn start_team(name: &str) -> [String; 3] {
    let names = ["a", "b", "c"].map(|end| format!("{name}-{end}"));
    let mut pods = names
        .each_ref()
        .map(|pod| pod_manifest(pod, json!({"app": name})));
    for pod in &mut pods[..2] {
        pod["metadata"]["annotations"] = json!({"team": name});
    }
    start_pods(&pods);
    names
}

#[test]
fn stress_of_both_kinds_hits_one_victim_with_more_workers_than_there_are_cores() {
    let _operator = Operator::start();
    let names = start_team("stressed");
    let spec = json!({
        "mode": "one",
        "selector": {
            "annotationSelectors": {"team": "stressed"},
            "fieldSelectors": {"spec.nodeName": "node1", "status.phase": "Running"},
        },
        "stressors": {"cpu": {"workers": 16, "load": 100}, "memory": {"workers": 2, "size": "40MiB"}},
        "duration": "10m",
    });
    let figures = during("StressChaos", spec, || {
        names.each_ref().map(|pod| cores_and_mebibytes(pod))
    });
    let felt = figures.map(|[cores, mebibytes]| [cores > 0.2, mebibytes > 40.0]);
    let [hit, spared] = [[true; 2], [false; 2]];
    assert!(
        [[hit, spared, spared], [spared, hit, spared]].contains(&felt),
        "{figures:?}"
    );
    kubectl("-n shop delete pods -l app=stressed");
}

#[test]
fn each_pod_action_has_its_effect() {
    let _operator = Operator::start();
    let [killed, restarted, failed] = start_team("doomed");
    apply_mesh(
        "PodChaos",
        "mesh-kill",
        on_pod(&killed, json!({"action": "pod-kill"})),
    );
    let fields = json!({"action": "container-kill", "containerNames": ["app"]});
    apply_mesh("PodChaos", "mesh-restart", on_pod(&restarted, fields));
    eventually(60, "one is gone, and one has restarted", || {
        get(&format!("-n shop pod/{killed}")).is_null() && restarts(&restarted) == 1
    });
    let answers = || connect_time(&address(&failed)).is_some();
    let failure = on_pod(&failed, json!({"action": "pod-failure"}));
    assert!(!during("PodChaos", failure, answers) && answers());
    kubectl("-n shop delete pods -l app=doomed");
}

#[test]
fn names_requests_files_and_the_clock_go_wrong_as_described() {
    let _operator = Operator::start();
    let on_web =
        |kind, fields: Value, order: &str| during(kind, on_pod("web-a", fields), || in_web(order));

    let random = json!({"action": "random", "patterns": ["db.sh?p.*"]});
    assert_eq!(
        on_web("DNSChaos", random, "resolve db:80").lines().min(),
        Some("192.0.2.1")
    );

    let call = format!("call {}:80 /cart", address("db"));
    let replace = json!({"target": "Response", "port": 80, "path": "/c*", "code": 200, "replace": {"body": "c29sZCBvdXQ="}});
    assert_eq!(on_web("HTTPChaos", replace, &call).trim(), "sold out");
    let abort = json!({"target": "Request", "port": 80, "method": "GET", "abort": true});
    let cut = during("HTTPChaos", on_pod("db", abort), || in_web(&call));
    assert!(cut.contains("reset"), "{cut}");

    let full = json!({"action": "fault", "errno": 28, "volumePath": "/dev/shm", "path": "/dev/shm/**/*.log", "methods": ["WRITE"]});
    let said = during("IOChaos", on_pod("web-a", full), || {
        ["a.log", "a.txt"].map(|name| in_web(&format!("obey write /dev/shm/{name} 1")))
    });
    assert!(
        said[0].contains("No space left") && !said[1].contains("error"),
        "{said:?}"
    );
    let slow =
        json!({"action": "latency", "delay": "1s", "volumePath": "/dev/shm", "methods": ["fsync"]});
    let seconds = on_web("IOChaos", slow, "obey write /dev/shm/file 1");
    assert_near("the write", number(&seconds.trim().into()), 1.4, 0.4);

    let shifted = on_web("TimeChaos", json!({"timeOffset": "-10m100ns"}), "date");
    let true_time = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64();
    assert_near(
        "the shift",
        number(&shifted.trim().into()) - true_time,
        -600.0,
        60.0,
    );
}

#[test]
fn a_jvms_method_returns_and_throws_what_it_is_told_to() {
    let _operator = Operator::start();
    start_java();
    let total = |action: &str, key: &str, value: &str| {
        let fields = json!({"action": action, "class": "lab.Cart", "method": "total", key: value});
        during("JVMChaos", on_pod("java", fields), || {
            ask("lab.Shop total 1")
        })
    };
    // Its class is not loaded yet.
    assert_eq!(total("return", "returnValue", "9999"), "9999");
    assert!(total("exception", "exception", "IllegalStateException(\"BOOM\")").contains("BOOM"));
    assert_eq!(ask("lab.Shop total 1"), "10");
    kubectl("-n shop delete pod/java");
}

#[test]
fn an_instance_is_stopped_and_rebooted_and_its_volume_is_detached() {
    let account = cloud::open_account();
    let _operator = Operator::start_with(&cloud::flags(&account));
    let instance = account.launch();
    let disk = account.attach_disk(&instance);
    let spec = |action: &str| {
        json!({
            "action": action,
            "secretName": "keys",
            "awsRegion": "us-east-1",
            "ec2Instance": instance,
            "volumeID": disk,
            "deviceName": "/dev/sdf",
            "duration": "10m",
        })
    };
    assert_eq!(
        during("AWSChaos", spec("ec2-stop"), || account.state(&instance)),
        "stopped"
    );
    assert_eq!(account.state(&instance), "running");
    let attached = account.attachment(&disk)["InstanceId"].take();
    assert!(
        during("AWSChaos", spec("detach-volume"), || account
            .attachment(&disk))
        .is_null()
    );
    assert_eq!(account.attachment(&disk)["InstanceId"], attached);
    during("AWSChaos", spec("ec2-restart"), || ());
    assert_eq!(account.calls("RebootInstances"), 1);
}
