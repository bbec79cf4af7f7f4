//! What a network fault must leave alone.

use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use faultd_tests::agent::Agent;
use faultd_tests::command::{Finally, shell, try_shell};
use faultd_tests::pod::{DB, Pod, Spec, WEB};
use faultd_tests::traffic::{IPV4, IPV6, Stream, in_network, other_host, ping_from, round_trip};
use faultd_tests::{pause, snapshot, text};

use crate::assert_delay;

#[test]
fn foreign_qdiscs_and_filters_come_first_and_stay_as_they_were() {
    let agent = Agent::start();
    let pod = Pod::start("tuned");
    pod.run("tc qdisc add dev eth0 root fq maxrate 900mbit");
    pod.run("tc qdisc add dev eth0 clsact");
    for side in ["ingress", "egress"] {
        pod.run(&format!(
            "tc filter add dev eth0 {side} prio 50000 protocol ip flower ip_proto udp dst_port \
             999 action drop"
        ));
        pod.run(&format!(
            "tc filter add dev eth0 {side} prio 7 protocol ip u32 match ip dst 192.0.2.1/32 \
             action drop"
        ));
    }
    let before = snapshot::network(pod.sandbox_pid);
    let delay = format!("network --pod {} --delay 50ms --direction both", pod.name);
    let uid = agent.inject(&delay);
    for family in [IPV4, IPV6] {
        assert_delay("there and back", round_trip(&pod, &DB, family), 100.0);
    }
    for (from, to) in [(&pod, &*DB), (&*DB, &pod)] {
        assert!(
            Stream::between_ports(from, 0, to, 999, IPV4)
                .delay()
                .is_nan(),
            "the policy's drop holds"
        );
    }
    agent.recover(&uid);
    assert_eq!(snapshot::network(pod.sandbox_pid), before);

    let uid = agent.inject(&delay);
    pod.run(
        "tc filter add dev eth0 egress prio 9 protocol ip flower ip_proto tcp dst_port 443 \
         action pass",
    );
    assert!(
        text(&agent.ends(&uid, "DISTURBED", 6)["cause"]).contains("flower filter at priority 9")
    );
    agent.refuses(
        &format!("inject {delay}"),
        "FAILED_PRECONDITION",
        "the flower filter at priority 9 on the egress of eth0",
    );
    agent.recover(&agent.inject(&format!("{delay} --except-port 443")));
    pod.run("tc filter add dev eth0 ingress prio 8 matchall classid 1:1");
    agent.refuses(
        &format!("inject {delay} --except-port 443"),
        "FAILED_PRECONDITION",
        "the matchall filter at priority 8",
    );

    pod.run("tc qdisc del dev eth0 clsact");
    pod.run("tc qdisc add dev eth0 ingress");
    agent.refuses(
        &format!("inject {delay}"),
        "FAILED_PRECONDITION",
        "ingress qdisc",
    );
    agent.inject(&format!(
        "network --pod {} --delay 50ms --direction in",
        pod.name
    ));
    assert_delay(
        "through an ingress qdisc",
        round_trip(&pod, &DB, IPV4),
        50.0,
    );
    agent.ctl("recover --all").success();
}

#[test]
fn exceptions_hold_after_the_neighbour_caches_are_flushed() {
    let agent = Agent::start();
    agent.inject(&format!(
        "network --pod {} --partition --except-port 53",
        WEB.name
    ));
    for pod in [&*WEB, &*DB] {
        pod.run("ip neigh flush all");
    }
    for family in [IPV4, IPV6] {
        assert_eq!(
            Stream::between_ports(&WEB, 0, &DB, 53, family)
                .send(5, 0.02, 0.2)
                .list
                .len(),
            5
        );
        assert!(
            Stream::new(&WEB, &DB, family)
                .send(5, 0.001, 0.05)
                .list
                .is_empty()
        );
    }
}

#[test]
fn the_nodes_traffic_with_a_pod_is_spared_unless_it_is_asked_for() {
    let agent = Agent::start();
    let probes = || {
        WEB.addresses
            .iter()
            .map(|address| {
                TcpStream::connect_timeout(&(*address, 7).into(), Duration::from_millis(700))
                    .is_ok()
            })
            .collect::<Vec<_>>()
    };
    let uid = agent.inject(&format!("network --pod {} --partition", WEB.name));
    assert_eq!(probes(), [true, true]);
    assert!(text(&agent.recover(&uid)["network"]["spared"][0]).contains("10.244.0.1"));
    agent.refuses(
        &format!(
            "inject network --pod {} --partition --peer 10.244.0.1",
            WEB.name
        ),
        "FAILED_PRECONDITION",
        "--include-node-traffic",
    );
    agent.inject(&format!(
        "network --pod {} --partition --include-node-traffic",
        WEB.name
    ));
    assert_eq!(probes(), [false, false]);
}

#[test]
fn a_partitioned_node_keeps_ssh_the_kubelet_and_the_agent_and_the_local_cli_ends_it() {
    // The far end of the node's eth0 becomes a host of its own.
    let outside = other_host();
    let pid = outside.pid();
    shell(&format!(
        "ip link set uplink netns {pid}; nsenter -t {pid} -n sh -c 'ip addr add 10.200.0.1/24 \
         dev uplink; ip link set uplink up'"
    ));
    let _listeners = [22, 10250, 8080].map(|port| TcpListener::bind(("0.0.0.0", port)).unwrap());
    let _api_server = in_network(pid, || TcpListener::bind("0.0.0.0:6443").unwrap());
    let connects = |address: String| {
        TcpStream::connect_timeout(&address.parse().unwrap(), Duration::from_millis(1500)).is_ok()
    };
    let reachable = || {
        (
            in_network(pid, || {
                [22, 10250, 9443, 8080].map(|port| connects(format!("10.200.0.2:{port}")))
            }),
            connects("10.200.0.1:6443".into()),
        )
    };

    let agent = Agent::with("--allow-node-faults --metrics-listen 0.0.0.0:9443");
    let before = (reachable(), snapshot::network(1));
    let uid = agent.inject("network --node --partition");
    let during = reachable();
    agent.recover(&uid);
    let after = (reachable(), snapshot::network(1));
    try_shell(&format!("nsenter -t {pid} -n ip link set uplink netns 1"));
    assert_eq!(
        (before.0, during),
        (([true; 4], true), ([true, true, true, false], true))
    );
    assert_eq!(after, before);
}

/// As a further network card is on EKS.
#[test]
fn a_node_partition_covers_an_interface_that_only_another_table_uses() {
    let outside = other_host();
    let pid = outside.pid();
    let _finally = Finally("ip rule del table 100".into());
    shell(&format!(
        "ip link add eth1 up type veth peer name far netns {pid}
         ip addr add 10.201.0.2/32 dev eth1
         ip route add default via 10.201.0.1 dev eth1 onlink table 100
         ip rule add to 10.201.0.0/24 table 100
         nsenter -t {pid} -n sh -c 'ip addr add 10.201.0.1/24 dev far; ip link set far up'"
    ));
    let answers = || ping_from(pid, [10, 201, 0, 2].into(), 3).times.len();
    let agent = Agent::with("--allow-node-faults");
    assert_eq!(answers(), 3);
    let uid = agent.inject("network --node --partition");
    assert_eq!(answers(), 0);
    assert_eq!(
        agent.recover(&uid)["network"]["interfaces"],
        serde_json::json!(["eth0", "eth1"])
    );
    assert_eq!(answers(), 3);

    let uid = agent.inject("network --node --partition");
    shell("ip link del eth1");
    assert_eq!(agent.get(&uid)["state"], "STATE_ACTIVE");
    agent.recover(&uid);
}

#[test]
fn a_host_network_pod_needs_node_faults() {
    let pod = Pod::with(
        "host",
        Spec {
            host_network: true,
            ..Spec::default()
        },
    );
    Agent::start().refuses(
        &format!("inject network --pod {} --delay 1s", pod.name),
        "PERMISSION_DENIED",
        "--allow-node-faults",
    );
}

#[test]
fn packets_that_are_queued_at_recovery_are_delivered() {
    let agent = Agent::start();
    // Another fault keeps the clsact in place, whose removal can cost a packet in the kernel.
    agent.inject(&format!(
        "network --pod {} --loss 1% --protocol sctp",
        WEB.name
    ));
    let uid = agent.inject(&format!("network --pod {} --delay 1500ms", WEB.name));
    let arrivals = Stream::new(&WEB, &DB, IPV4).during(0.05, || {
        pause(0.3);
        agent.recover(&uid);
    });
    assert!(
        arrivals.lost().is_empty() && arrivals.delays().iter().any(|delay| *delay >= 1500.0),
        "{arrivals:?}"
    );
}

/// Cilium enforces NetworkPolicy there.
#[test]
fn no_queued_packet_skips_a_filter_on_the_nodes_side_at_any_change_of_rules() {
    let mut agent = Agent::start();
    let pod = Pod::start("policed");
    let (_, veth) = pod.veth();
    shell(&format!(
        "tc qdisc add dev {veth} clsact; \
         tc filter add dev {veth} ingress protocol ip flower ip_proto udp dst_port 999 action drop"
    ));
    let forbidden = Stream::between_ports(&pod, 0, &DB, 999, IPV4);
    let allowed = Stream::new(&pod, &DB, IPV4);
    let delay = |agent: &Agent, flags: &str| {
        agent.inject(&format!("network --pod {} --delay 700ms {flags}", pod.name))
    };
    assert!(!allowed.delay().is_nan());

    let arrivals = forbidden.during(1.0, || {
        let first = delay(&agent, "");
        pause(0.3);
        agent.recover(&first);

        for recovered_first in [0, 1] {
            let stacked = [delay(&agent, ""), delay(&agent, "--protocol udp")];
            pause(0.3);
            agent.recover(&stacked[recovered_first]);
            agent.recover(&stacked[1 - recovered_first]);
        }

        delay(&agent, "");
        agent.kill_with_watchdog();
        shell(&format!("rm -r {}/*", agent.state.display()));
        agent.recover_all("--sweep").success();
    });
    assert!(arrivals.sent > 100, "{arrivals:?}");
    assert_eq!(arrivals.list, []);
}

#[test]
fn an_nftables_chain_on_the_devices_ingress_is_not_skipped() {
    let agent = Agent::start();
    let pod = Pod::start("guarded");
    let rules = "table netdev t { chain c { type filter hook ingress device eth0 priority 0; }; }";
    shell(&format!(
        "echo '{rules}' | nsenter -t {} -n nft -f -",
        pod.sandbox_pid
    ));
    let delay = format!("network --pod {} --delay 50ms", pod.name);
    agent.refuses(
        &format!("inject {delay} --direction in"),
        "FAILED_PRECONDITION",
        "nftables",
    );
    agent.inject(&format!("{delay} --direction out"));
    agent.ctl("recover --all").success();
}
