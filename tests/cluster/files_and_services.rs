//! The faults on files, scripts, units and nginx as Experiments, under a real kubelet.

use faultd_tests::command::{finish, words};
use faultd_tests::eventually;
use faultd_tests::nginx::{self, COMMAND, CONFIG_MAP, PORT};
use faultd_tests::pod::IMAGE;
use serde_json::{Value, json};

use crate::cluster::*;
use crate::operator::Operator;
use crate::requests::{delete, start};

fn start_nginx() {
    let data = json!({
        "nginx.conf": nginx::main_file("/scratch"),
        "site.conf": nginx::site(PORT, "own"),
        "run.sh": "work() { echo done; }; work",
    });
    let metadata = json!({"name": "proxy", "namespace": "shop"});
    apply(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}));
    let paths = ["/usr", "/lib", "/lib64", "/etc/passwd", "/etc/group"];
    let name = |path: &str| path.replace('/', "");
    let volume = |path: &str| json!({"name": name(path), "hostPath": {"path": path}});
    let mount = |path: &str| json!({"name": name(path), "mountPath": path, "readOnly": true});
    let mut volumes = paths.map(volume).to_vec();
    volumes.push(json!({"name": "config", "configMap": {"name": "proxy"}}));
    volumes.push(json!({"name": "scratch", "emptyDir": {}}));
    let mut mounts = paths.map(mount).to_vec();
    mounts.push(mount(CONFIG_MAP));
    mounts.push(json!({"name": "scratch", "mountPath": "/scratch"}));
    let mut pod = pod_manifest("proxy", json!({"app": "proxy"}));
    pod["spec"]["volumes"] = volumes.into();
    pod["spec"]["containers"][0] = json!({
        "name": "app",
        "image": IMAGE,
        "command": COMMAND,
        "env": [{"name": "PATH", "value": "/usr/bin"}],
        "volumeMounts": mounts,
        "securityContext": {"runAsUser": 1000, "readOnlyRootFilesystem": true},
        "readinessProbe": {"tcpSocket": {"port": PORT}, "periodSeconds": 2},
    });
    start_pods(&[pod]);
}

fn in_proxy(script: &str) -> String {
    let mut exec = words("kubectl -n shop exec proxy -- /usr/bin/sh -c");
    finish(exec.arg(script)).stdout
}

/// Applies a fault that ends by itself, and returns its status.
fn run_to_its_end(name: &str, mut spec: Value) -> String {
    spec["selector"] = json!({"pods": {"names": ["proxy"]}});
    apply(&resource("Experiment", name, spec));
    is_judged(&format!("experiment/{name}"), "Passed", "").to_string()
}

#[test]
fn a_pod_with_a_read_only_root_and_config_map_feels_each_as_an_experiment() {
    let _operator = Operator::start();
    start_nginx();
    let fetch = format!("curl -s -w %{{http_code}} http://127.0.0.1:{PORT}/a");
    for (name, fault, script, expected) in [
        (
            "file",
            json!({"file": {"path": "/scratch/a", "add": true, "content": "new"}}),
            "cat /scratch/a",
            "new",
        ),
        (
            "script",
            json!({"script": {"path": "/config/run.sh", "function": "work", "exit": 0, "message": "no"}}),
            "sh /config/run.sh",
            "no\n",
        ),
        (
            "hosts",
            json!({"hosts": {"names": ["db.test"], "answers": ["192.0.2.9"]}}),
            "getent hosts db.test | cut -c-9",
            "192.0.2.9\n",
        ),
        (
            "response",
            json!({"nginxResponse": {"paths": ["/a"], "status": 503, "body": "out "}}),
            &fetch,
            "out 503",
        ),
        (
            "config",
            json!({"nginxConfig": {"block": "http.server[0]", "set": {"return": "429 slow"}}}),
            &fetch,
            "slow429",
        ),
    ] {
        let before = in_proxy(script);
        start(name, "proxy", fault);
        assert_eq!(in_proxy(script), expected);
        delete(name);
        assert!(in_proxy(script) == before && before != expected, "{name}");
    }

    let status = run_to_its_end(
        "crash",
        json!({"duration": "5m", "fault": {"nginxCrash": {}}}),
    );
    assert!(status.contains("it was back after"), "{status}");
    let status = run_to_its_end("restart", json!({"fault": {"nginxRestart": {}}}));
    assert!(status.contains("were killed"), "{status}");
    eventually(90, "the kubelet starts it again", || {
        in_proxy(&fetch) == "own200"
    });
    kubectl("-n shop delete pod/proxy configmap/proxy");
}
