//! CRI-O and cri-dockerd, through stand-ins. The pods and the faults are real.

use faultd_tests::agent::Agent;
use faultd_tests::command::{Finally, processes, shell, try_shell};
use faultd_tests::pod::{DB, Pod, Spec, WEB};
use faultd_tests::runtime_stand_in::{OWN_NETWORKS, Runtime};
use faultd_tests::traffic::{IPV4, round_trip};
use faultd_tests::{assert_near, eventually};

use crate::assert_delay;
use crate::disk::with_volume;

fn a_network_fault_outlasts_a_kill_with_137(agent: &Agent, pod: &mut Pod) {
    let uid = agent.inject(&format!("network --pod {} --delay 50ms", pod.name));
    agent.ok(&format!("inject container-kill --pod {}", pod.name));
    assert_eq!(pod.app.exit_code(), Some(137), "no handler may run");
    pod.restart_app();
    assert_eq!(agent.get(&uid)["state"], "STATE_ACTIVE");
    assert_delay("after the restart", round_trip(pod, &DB, IPV4), 50.0);
    agent.recover(&uid);
    assert_delay("after its end", round_trip(pod, &DB, IPV4), 0.0);
}

/// Docker gives even a privileged container a cgroup namespace of its own.
#[test]
fn an_agent_in_a_private_cgroup_namespace_works() {
    let mut agent = Agent::stopped("");
    agent.wrapper = "unshare --cgroup".into();
    agent.launch();
    let uid = agent.inject(&format!("cpu --pod {} --cores 0.3", WEB.name));
    assert_near("cores", WEB.app.cores(2.0), 0.3, 0.06);
    agent.recover(&uid);
    agent.ctl("verify").success();
}

mod slow {
    use super::*;

    #[test]
    fn faults_follow_the_sandbox_and_kills_give_no_grace() {
        for runtime in [Runtime::CriO, Runtime::CriDockerd] {
            let agent = Agent::with(&runtime.serve());
            let mut pod = Pod::start("restarting");
            a_network_fault_outlasts_a_kill_with_137(&agent, &mut pod);
            agent.ok(&format!("inject pod-kill --pod {}", pod.name));
            assert!(pod.app.exit_code() == Some(137) && !pod.is_ready());
        }
    }

    #[test]
    fn a_sandboxed_runtime_is_recognised() {
        let spec = Spec {
            handler: "runsc",
            ..Spec::default()
        };
        let pod = Pod::with("boxed", spec);
        for runtime in [Runtime::CriO, Runtime::CriDockerd] {
            Agent::with(&runtime.serve()).refuses(
                &format!("inject network --pod {} --delay 1s", pod.name),
                "FAILED_PRECONDITION",
                "runs under runsc",
            );
        }
    }

    #[test]
    fn on_crio_a_volumes_fill_ends_with_the_pod_and_no_agent() {
        let mut agent = Agent::with(&Runtime::CriO.serve());
        let mut pod = with_volume("travelling");
        let uid = agent.inject(&format!(
            "disk-fill --pod {} --path /data --size 30Mi",
            pod.name
        ));
        agent.kill_with_watchdog();
        pod.app.stop();
        pod.restart_app();
        assert!(pod.df("/data", false)[0] > 30e6);
        pod.delete();
        eventually(3, "the worker lets go of the volume", || {
            processes("faultd worker").is_empty()
        });
        assert!(pod.df("/data", false)[0] < 5e6);
        agent.launch();
        agent.ends(&uid, "TARGET_GONE", 6);
    }

    /// OpenShift can keep the mounts of CRI-O and the kubelet out of PID 1's sight.
    #[test]
    fn mounts_that_only_kubernetes_sees_are_found() {
        let mut pod = with_volume("hidden");
        let volume = pod.on_node("/data").display().to_string();
        let network = format!("{OWN_NETWORKS}/{}", pod.sandbox);
        let pid = pod.sandbox_pid;
        let _finally = Finally("umount /run/kubens/mnt /run/kubens; rmdir /run/kubens".into());
        shell(&format!(
            "mount --mkdir --make-private -t tmpfs tmpfs /run/kubens; touch /run/kubens/mnt
             mkdir -p {OWN_NETWORKS}; touch {network}
             unshare --mount=/run/kubens/mnt mount --bind /proc/{pid}/ns/net {network}
             umount {volume}"
        ));
        let agent = Agent::with(&Runtime::CriO.serve());
        let uid = agent.inject(&format!(
            "disk-fill --pod {} --path /data --size 45Mi",
            pod.name
        ));
        let data = pod.app.path("/data/").display().to_string();
        assert_ne!(try_shell(&format!("fallocate -l 20M {data}more")).code, 0);
        agent.recover(&uid);
        shell(&format!("fallocate -l 20M {data}more"));
        a_network_fault_outlasts_a_kill_with_137(&agent, &mut pod);
    }
}
