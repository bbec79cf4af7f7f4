//! Kernels that lack a module.

use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use faultd_tests::agent::Agent;
use faultd_tests::clients::{connect, is_reset};
use faultd_tests::command::{Finally, shell, try_shell, write};
use faultd_tests::pod::{DB, WEB};
use faultd_tests::traffic::{IPV4, IPV6, in_network, round_trip};
use faultd_tests::{eventually, snapshot, text};

use crate::assert_delay;

const FILE: &str = "/etc/modprobe.d/lab.conf";

/// Unloads the modules, and gives modprobe this directive for each.
fn with_directive(directive: &str, modules: &str) -> Finally {
    eventually(20, "the modules unload", || {
        try_shell(&format!("mkdir -p /etc/modprobe.d; modprobe -ra {modules}")).code == 0
    });
    let lines = modules
        .split(' ')
        .map(|module| directive.replace("{}", module) + "\n");
    write(FILE, lines.collect::<String>());
    Finally(format!("rm -f {FILE}"))
}

fn without(modules: &str) -> Finally {
    with_directive("install {} /bin/false", modules)
}

#[test]
fn a_kernel_without_netem_is_refused_with_the_cause() {
    let before = snapshot::network(WEB.sandbox_pid);
    let _finally = without("sch_netem");
    let agent = Agent::start();
    agent
        .ctl(&format!("inject network --pod {} --delay 1s", WEB.name))
        .fails_saying("cannot load sch_netem");
    let report = agent.ok("check");
    assert!(text(&report["faults"][0]["reason"]).contains(&format!("{FILE} forbids it")));
    assert_eq!(snapshot::network(WEB.sandbox_pid), before);
}

fn whole_interface_faults_work(agent: &Agent) {
    let before = snapshot::network(WEB.sandbox_pid);
    let probe = || {
        TcpStream::connect_timeout(&(WEB.addresses[IPV4], 7).into(), Duration::from_millis(700))
            .is_ok()
    };
    let delay = agent.inject(&format!(
        "network --pod {} --delay 50ms --direction both",
        WEB.name
    ));
    for pod in [&*WEB, &*DB] {
        pod.run("ip neigh flush all");
    }
    for family in [IPV4, IPV6] {
        assert_delay("there and back", round_trip(&WEB, &DB, family), 100.0);
    }
    let partition = agent.inject(&format!("network --pod {} --partition", WEB.name));
    assert!(round_trip(&WEB, &DB, IPV4).is_nan() && probe());
    agent.recover(&partition);

    // What the operator sends for podFailure.
    let failure = agent.inject(&format!(
        "network --pod {} --partition --include-node-traffic",
        WEB.name
    ));
    assert!(!probe());
    agent.recover(&failure);
    assert_delay("under the delay alone", round_trip(&WEB, &DB, IPV4), 100.0);
    assert!(faultd_tests::number(&agent.recover(&delay)["network"]["matchedPackets"]) >= 54.0);
    assert_eq!(snapshot::network(WEB.sandbox_pid), before);
}

#[test]
fn network_faults_work_with_the_modules_of_minikube() {
    let _finally = without("cls_flower act_gact act_csum");
    let agent = Agent::start();
    whole_interface_faults_work(&agent);
    let limits = agent.ok("check")["faults"][0]["limits"].to_string();
    assert!(
        limits.contains("without cls_flower") && limits.contains("act_csum"),
        "{limits}"
    );
    agent.refuses(
        &format!(
            "inject network --pod {} --corrupt 5% --direction in",
            WEB.name
        ),
        "FAILED_PRECONDITION",
        "cannot load act_csum",
    );
}

mod slow {
    use super::*;

    #[test]
    fn every_matcher_works_with_the_modules_of_cos() {
        let _finally = without("cls_flower act_bpf act_csum");
        let agent = Agent::start();
        whole_interface_faults_work(&agent);
        crate::matching::each_flag_matches_what_it_names(&agent);
    }

    #[test]
    fn a_missing_netfilter_module_is_named() {
        let _finally = without("nft_queue nft_reject_inet");
        let agent = Agent::start();
        for (fault, module) in [
            ("dns --name db --drop", "nft_queue"),
            ("reset", "nft_reject_inet"),
        ] {
            let inject = format!("inject {fault} --pod {}", WEB.name);
            agent.refuses(
                &inject,
                "FAILED_PRECONDITION",
                &format!("cannot load {module}"),
            );
        }
    }

    #[test]
    fn a_fault_is_undone_in_its_own_dialect_after_flower_is_installed() {
        let before = snapshot::network(WEB.sandbox_pid);
        let lacking = without("cls_flower act_gact");
        let mut agent = Agent::start();
        let first = agent.inject(&format!("network --pod {} --delay 50ms", WEB.name));
        drop(lacking);
        agent.restart();
        let second = agent.inject(&format!("network --pod {} --delay 30ms", WEB.name));
        assert_delay("both", round_trip(&WEB, &DB, IPV4), 80.0);
        agent.recover(&first);
        agent.recover(&second);
        assert_eq!(snapshot::network(WEB.sandbox_pid), before);
    }
}

/// From Linux 6.9 the kernel asks for these modules by an alias, which a blacklist stops.
mod on_recent_linux {
    use super::*;

    #[test]
    fn a_blacklisted_module_gets_a_remedy_that_works() {
        let _finally = with_directive("blacklist {}", "sch_netem");
        let agent = Agent::start();
        let network = || agent.ok("check")["faults"][0].clone();
        let reason = text(&network()["reason"]).to_owned();
        assert!(
            reason.contains("blacklists it, so run `modprobe sch_netem`"),
            "{reason}"
        );
        shell("modprobe sch_netem");
        assert_eq!(network()["available"], true);
    }
}

mod on_old_linux {
    use super::*;

    #[test]
    fn the_faults_that_need_newer_hooks_name_the_version_that_has_them() {
        let agent = Agent::start();
        let before = snapshot::of(&WEB);
        for (fault, remedy) in [
            ("dns --name db --drop", "use Linux 5.12 or later"),
            ("http --port 7 --abort", "use Linux 5.15 or later"),
            ("reset", "use Linux 5.12 or later"),
        ] {
            let inject = format!("inject {fault} --pod {}", WEB.name);
            agent.refuses(&inject, "FAILED_PRECONDITION", remedy);
        }
        assert_eq!(snapshot::of(&WEB), before);
        assert!(
            agent
                .ok("check")
                .to_string()
                .contains("it works only with --once")
        );

        let _listener = in_network(WEB.sandbox_pid, || TcpListener::bind("0.0.0.0:9000")).unwrap();
        let open = connect(DB.sandbox_pid, (WEB.addresses[IPV4], 9000).into()).unwrap();
        agent.ok(&format!("inject reset --pod {} --once", WEB.name));
        assert!(is_reset(&open));
    }
}
