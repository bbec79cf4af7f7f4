//! Network faults on a link that has real BPF programs, as Cilium and Calico attach them.

use faultd_tests::agent::Agent;
use faultd_tests::command::shell;
use faultd_tests::pod::{DB, Pod};
use faultd_tests::traffic::{IPV4, Stream};
use faultd_tests::{bpf, pause, text};
use serde_json::Value;

use crate::assert_delay;

const DENIED: u16 = 999;
const REDIRECTED: u16 = 998;

/// The commands that attach a pinned program to one side of a device.
type Attach = fn(device: &str, side: &str, program: &str) -> Vec<String>;

fn as_filter(device: &str, side: &str, program: &str) -> Vec<String> {
    vec![
        format!("tc qdisc replace dev {device} clsact"),
        format!(
            "tc filter add dev {device} {side} prio 1 bpf object-pinned {program} direct-action"
        ),
    ]
}

fn on_node(commands: Vec<String>) {
    shell(&commands.join("\n"));
}

fn programs_on_the_nodes_side_and_faults_both_act(attach: Attach) {
    let agent = Agent::start();
    let pod = Pod::start("policed");
    let client = Pod::start("client");
    let (index, veth) = pod.veth();
    let (_, clients_veth) = client.veth();
    on_node(attach(&veth, "ingress", &bpf::drop_port(DENIED)));
    on_node(attach(
        &clients_veth,
        "ingress",
        &bpf::redirect_port(REDIRECTED, index),
    ));
    // Cilium rewrites a redirected packet's hardware address. Here the client starts with the pod's.
    let link: Value = pod.run("ip -j link show eth0").parse().unwrap();
    let pods_address = pod.addresses[IPV4];
    client.run(&format!("ip route add {pods_address} dev eth0"));
    client.run(&format!(
        "ip neigh replace {pods_address} lladdr {} dev eth0",
        text(&link[0]["address"])
    ));

    let denied = Stream::between_ports(&pod, 0, &DB, DENIED, IPV4);
    let allowed = Stream::new(&pod, &DB, IPV4);
    let redirected = Stream::between_ports(&client, 0, &pod, REDIRECTED, IPV4);
    assert_delay("before", redirected.delay(), 0.0);
    let uid = agent.inject(&format!(
        "network --pod {} --delay 300ms --direction both",
        pod.name
    ));
    assert_delay("out", allowed.delay(), 300.0);
    assert_delay("in, past the node's stack", redirected.delay(), 300.0);
    let arrivals = denied.during(0.5, || {
        pause(0.5);
        agent.recover(&uid);
    });
    assert_eq!(
        arrivals.list,
        [],
        "the policy holds during the fault and as it drains"
    );
    assert_delay("after", redirected.delay(), 0.0);
}

fn a_program_in_the_pod_is_never_bypassed(attach: Attach, words: &str) {
    let agent = Agent::start();
    let pod = Pod::start("guarded");
    let delay = |direction| {
        format!(
            "network --pod {} --delay 50ms --direction {direction}",
            pod.name
        )
    };
    let guard = |side| {
        for command in attach("eth0", side, &bpf::drop_port(DENIED)) {
            pod.run(&command);
        }
    };
    guard("egress");
    agent.refuses(
        &format!("inject {}", delay("out")),
        "FAILED_PRECONDITION",
        "choose another direction",
    );
    let uid = agent.inject(&delay("in"));
    assert_delay("in", Stream::new(&DB, &pod, IPV4).delay(), 50.0);
    guard("ingress");
    assert!(text(&agent.ends(&uid, "DISTURBED", 6)["cause"]).contains(words));
    for (from, to) in [(&pod, &*DB), (&*DB, &pod)] {
        assert!(
            Stream::between_ports(from, 0, to, DENIED, IPV4)
                .delay()
                .is_nan()
        );
    }
}

#[test]
fn as_filters_on_the_nodes_side() {
    programs_on_the_nodes_side_and_faults_both_act(as_filter);
}

#[test]
fn as_filters_in_the_pod() {
    a_program_in_the_pod_is_never_bypassed(as_filter, "the bpf filter");
}

mod on_recent_linux {
    use super::*;

    fn as_tcx(device: &str, side: &str, program: &str) -> Vec<String> {
        vec![format!(
            "bpftool net attach tcx_{side} pinned {program} dev {device}"
        )]
    }

    #[test]
    fn as_tcx_on_the_nodes_side() {
        programs_on_the_nodes_side_and_faults_both_act(as_tcx);
    }

    #[test]
    fn as_tcx_in_the_pod() {
        a_program_in_the_pod_is_never_bypassed(as_tcx, "a tcx BPF program");
    }
}
