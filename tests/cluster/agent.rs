//! The agent, as the chart installs it.

use faultd_tests::certificates::{Authority, tls_flags};
use faultd_tests::command::{finish, read, run, shell, words, write};
use faultd_tests::{eventually, pause, text};
use serde_json::json;

use crate::cluster::*;
use crate::operator::secret_folder;

fn agent_address() -> String {
    format!("{}:7443", text(&agent_pod()["status"]["podIP"]))
}

#[test]
fn each_family_of_faults_works_through_kubectl_exec() {
    install();
    let inject = |arguments: &str| {
        faultctl(&format!(
            "inject {arguments} --pod shop/db --for 5m -o json"
        ))
        .json()
    };
    let pid = inject("network --delay 300ms")["resolvedTarget"]["pid"].clone();
    assert!(is_delayed(&address("db")), "{pid}");
    let pid = inject("memory --size 50Mi")["resolvedTarget"]["pid"].clone();
    let measure = || {
        on_node(&format!(
            "cat /sys/fs/cgroup$(cut -d: -f3 /proc/{pid}/cgroup)/memory.current; \
             du -sxB1 /proc/{pid}/root/ | cut -f1"
        ))
        .success()
    };
    let sizes = || {
        measure()
            .lines()
            .map(|line| line.parse::<f64>().unwrap() > 30e6)
            .collect::<Vec<_>>()
    };
    inject("disk-fill --path / --size 40Mi");
    assert_eq!(sizes(), [true, true]);
    inject("process-stop --name workload");
    assert!(
        on_node(&format!("cat /proc/{pid}/status"))
            .success()
            .contains("T (stopped)")
    );
    faultctl("recover --all").success();
    assert!(sizes() == [false, false] && !is_delayed(&address("db")));
    assert_eq!(faultctl("verify").success(), "the node is clean\n");
    let own = get("-n faultd pods")["items"][0].clone();
    faultctl(&format!(
        "inject pause --pod faultd/{}",
        text(&own["metadata"]["name"])
    ))
    .fails_saying("namespace faultd is protected");
    assert!(
        !own["spec"]["volumes"]
            .to_string()
            .contains("serviceAccountToken")
    );
}

#[test]
fn every_grpcurl_command_in_the_docs_runs_as_written() {
    install();
    start_pods(&[pod_manifest("web", json!({}))]);
    let page = read("docs/api.md");
    let blocks: Vec<_> = page
        .split("```sh\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap())
        .collect();
    let (local, remote): (Vec<&str>, Vec<&str>) =
        blocks.iter().partition(|block| block.contains("unix://"));
    assert_eq!(
        shell("cat README.md docs/*.md docs/*/*.md | grep -c '^grpcurl' | tr -d '\\n'"),
        blocks
            .concat()
            .lines()
            .filter(|line| line.starts_with("grpcurl"))
            .count()
            .to_string()
    );
    assert!(
        on_node(&local.concat())
            .success()
            .contains("faultd.v1.AgentService")
    );
    let shown = shell(&format!("cd {}\n{}", work_dir().display(), remote.concat()));
    for evidence in [
        "\"network\"",
        "\"workerPid\"",
        "\"filledBytes\"",
        "\"exitCode\": 137",
        "\"alreadyKnown\": true",
        "OUTCOME_RECOVERED",
        "\"clean\": true",
    ] {
        assert!(shown.contains(evidence), "{evidence}: {shown}");
    }
    eventually(90, "the kubelet restarts the container", || {
        restarts("web") == 1
    });
    kubectl("-n shop delete pod web --wait=false");
}

#[test]
fn callers_without_the_right_certificate_are_refused() {
    install();
    let admin = secret_folder("faultd-admin-tls");
    let viewer = secret_folder("faultd-viewer-tls");
    let folder = work_dir();
    Authority::new("other").issue(&folder.join("foreign"), "faultd-admin", false);
    write(folder.join("foreign/ca.crt"), read(admin.join("ca.crt")));
    shell(&format!(
        "cd {}; mkdir -p expired; cp faultd-admin-tls/* expired/
         for part in crt key; do
           kubectl -n faultd get secret faultd-ca -o json |
             jq -r \".data[\\\"tls.$part\\\"]\" | base64 -d >authority.$part
         done
         openssl req -new -key expired/tls.key -subj /CN=faultd-admin |
           openssl x509 -req -CA authority.crt -CAkey authority.key -days -1 \
             -extfile <(echo subjectAltName=DNS:faultd-admin) -out expired/tls.crt",
        folder.display()
    ));
    let address = agent_address();
    let ctl = |folder: &std::path::Path, arguments: &str| {
        finish(&mut words(&format!(
            "faultctl {arguments} --address {address} {}",
            tls_flags(folder)
        )))
    };
    ctl(&admin, "inject pause --pod shop/db --dry-run").success();
    ctl(&viewer, "list").success();
    ctl(&viewer, "inject pause --pod shop/db").fails_saying("may only read");
    ["foreign", "expired"]
        .iter()
        .for_each(|name| ctl(&folder.join(name), "list").fails_saying("cannot reach the agent"));
    for flags in [
        "-plaintext".to_owned(),
        format!(
            "-servername faultd-agent -cacert {}/ca.crt",
            admin.display()
        ),
    ] {
        assert_ne!(
            finish(&mut words(&format!(
                "grpcurl -connect-timeout 3 {flags} {address} list"
            )))
            .code,
            0
        );
    }
}

#[test]
fn a_partitioned_pod_stays_alive_and_a_killed_container_restarts_once() {
    install();
    let mut pod = pod_manifest("probed", json!({}));
    pod["spec"]["containers"][0]["livenessProbe"] = json!({
        "httpGet": {"port": 80},
        "periodSeconds": 2,
        "timeoutSeconds": 3,
        "failureThreshold": 2,
    });
    start_pods(&[pod]);
    faultctl("inject network --pod shop/probed --partition --uid partition").success();
    assert_eq!(connect_time(&address("probed")), None);
    pause(12.0);
    faultctl("recover partition").success();
    assert!(
        restarts("probed") == 0
            && !kubectl("-n shop get events --field-selector involvedObject.name=probed")
                .contains("Killing")
    );

    let kill = || faultctl("inject container-kill --pod shop/probed --uid probed-once").success();
    kill();
    eventually(90, "the kubelet restarts it", || {
        restarts("probed") == 1 && connect_time(&address("probed")).is_some()
    });
    // The agent must also find the runtime again.
    on_node("systemctl restart containerd").success();
    eventually(90, "the agent sees the restarted runtime", || {
        faultctl("targets").stdout.contains("shop/probed")
    });
    kill();
    pause(4.0);
    assert_eq!(restarts("probed"), 1);
    kubectl("-n shop delete pod probed --wait=false");
}

#[test]
fn a_rolling_upgrade_leaves_no_gap_and_replays_nothing() {
    install();
    let inject = || {
        faultctl("inject network --pod shop/db --delay 300ms --for 10m --uid upgraded -o json")
            .json()
    };
    let before = inject();
    let old_agent = agent_address();
    let secrets = get("-n faultd secret/faultd-agent-tls")["data"].clone();
    let db = address("db");
    std::thread::scope(|scope| {
        let upgrading = scope.spawn(|| {
            run(&format!("{HELM_UPGRADE} --set agent.historyCount=5000"));
            await_agent();
        });
        while !upgrading.is_finished() {
            assert!(
                connect_time(&db).is_none_or(|time| time >= 300.0),
                "there was a gap"
            );
        }
    });
    let after = inject();
    assert!(
        agent_address() != old_agent && get("-n faultd secret/faultd-agent-tls")["data"] == secrets
    );
    assert!(
        after["state"] == "STATE_ACTIVE"
            && after["deadline"] == before["deadline"]
            && after["events"].to_string().matches("planned").count() == 1,
        "{after:#}"
    );
    assert_eq!(on_node("pgrep -fc '^faultd watchdog'").stdout, "1\n");
    faultctl("recover upgraded").success();
    assert!(!is_delayed(&db));
}
