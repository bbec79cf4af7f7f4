//! What Talos, microk8s and k0s do differently, set up by hand as their sources have it.

use std::os::unix::process::CommandExt;

use faultd_tests::agent::Agent;
use faultd_tests::command::{Finally, Running, read, run, shell, words};
use faultd_tests::pod::IMAGE;

fn named(program: &str, arguments: &str) -> Running {
    Running::start(words(&format!("workload {arguments}")).arg0(program))
}

#[test]
fn the_ports_that_run_microk8s_and_talos_are_spared_and_kubelite_is_vital() {
    let agent = Agent::with("--allow-node-faults");
    let spared = || {
        let uid = agent.inject("network --node --partition");
        agent.recover(&uid)["network"]["spared"].to_string()
    };
    let usual = spared();
    assert!(
        !usual.contains("16443") && !usual.contains("50000"),
        "{usual}"
    );

    let kubelite = named("/snap/microk8s/current/kubelite", "");
    let _finally = Finally("mv /etc/os-release.kept /etc/os-release".into());
    shell("mv /etc/os-release /etc/os-release.kept; echo 'ID=talos' >/etc/os-release");
    let both = spared();
    assert!(
        both.contains("peer TCP port 16443") && both.contains("local TCP port 50000"),
        "{both}"
    );
    agent.refuses(
        &format!("inject process-kill --pid {}", kubelite.pid()),
        "PERMISSION_DENIED",
        "keeps the node running",
    );
}

#[test]
fn verify_looks_in_the_empty_dirs_of_any_kubelets_folder() {
    let agent = Agent::start();
    let _kubelet = named("/usr/bin/kubelet", "--root-dir=/srv/kubelet");
    let _finally = Finally("rm -r /srv/kubelet /var/lib/k0s".into());
    let leftovers = ["/srv/kubelet", "/var/lib/k0s/kubelet"].map(|root| {
        format!("{root}/pods/1/volumes/kubernetes.io~empty-dir/a/.faultd-0123456789ab")
    });
    run(&format!("mkdir -p {}", leftovers.join(" ")));
    let found = agent.ctl("verify").stdout;
    assert!(
        leftovers.iter().all(|leftover| found.contains(leftover)),
        "{found}"
    );
}

mod slow {
    use super::*;

    #[test]
    fn the_etcd_of_talos_needs_node_faults() {
        run("ctr -n system images import /job/images/workload.tar");
        run(&format!(
            "ctr -n system run --detach --null-io {IMAGE} etcd"
        ));
        let _finally =
            Finally("ctr -n system task rm -f etcd; ctr -n system container rm etcd".into());
        for fault in ["pause", "container-kill"] {
            Agent::start().refuses(
                &format!("inject {fault} --container-id etcd"),
                "PERMISSION_DENIED",
                "--allow-node-faults",
            );
        }
        let allowed = Agent::with("--allow-node-faults");
        let pid =
            &allowed.ok("inject pause --container-id etcd --dry-run")["resolvedTarget"]["pid"];
        assert!(read(format!("/proc/{pid}/cgroup")).contains("etcd"));
    }
}
