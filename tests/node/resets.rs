//! The reset fault, as both ends of a connection feel it.

use std::net::{TcpListener, TcpStream};

use faultd_tests::agent::Agent;
use faultd_tests::clients::{connect, curl, get, idle_connection, is_reset};
use faultd_tests::pod::WEB;
use faultd_tests::servers::{BACKEND, HTTP, OTHER, TARGET};
use faultd_tests::traffic::{IPV4, IPV6, in_network};
use faultd_tests::{number, snapshot, text};

fn target() -> u32 {
    TARGET.pod.sandbox_pid
}

fn works(from: u32, to: std::net::SocketAddr) -> bool {
    connect(from, to)
        .and_then(|stream| get(&stream, "/quiet"))
        .is_ok()
}

#[test]
fn once_resets_the_idle_connections_that_match_and_no_later_one() {
    let agent = Agent::start();
    let listener = in_network(BACKEND.pod.sandbox_pid, || TcpListener::bind("[::]:5432")).unwrap();
    let mut hit: Vec<TcpStream> = Vec::new();
    for family in [IPV4, IPV6] {
        hit.push(connect(target(), BACKEND.address(family, 5432)).unwrap());
        hit.push(listener.accept().unwrap().0);
    }
    let other_port = idle_connection(target(), BACKEND.address(IPV4, HTTP));
    let neighbour = connect(WEB.sandbox_pid, BACKEND.address(IPV4, 5432)).unwrap();

    let inject = format!(
        "inject reset --pod {} --peer-port 5432 --once --uid cut",
        TARGET.pod.name
    );
    let record = agent.ok(&inject);
    assert_eq!(record["outcome"], "OUTCOME_COMPLETED");
    assert!(hit.iter().all(is_reset));
    assert!(!is_reset(&other_port) && !is_reset(&neighbour));
    let evidence = &record["evidence"]["reset"];
    assert_eq!(
        ["seen", "matched", "faulted"].map(|count| number(&evidence[count])),
        [3.0, 2.0, 2.0]
    );
    assert!(
        text(&evidence["unmatched"][0]).ends_with(":8080"),
        "{evidence}"
    );

    let later = connect(target(), BACKEND.address(IPV4, 5432)).unwrap();
    assert!(agent.ctl(&inject).stderr.contains("already known"));
    assert!(!is_reset(&later));
}

#[test]
fn for_a_duration_new_connections_are_reset_too_and_faults_stack() {
    let agent = Agent::start();
    let before = snapshot::of(&TARGET.pod);
    let idle = idle_connection(WEB.sandbox_pid, TARGET.address(IPV6, HTTP));
    let pod = &TARGET.pod.name;
    let inbound = agent.inject(&format!(
        "reset --pod {pod} --direction in --except-port {OTHER}"
    ));
    assert!(is_reset(&idle));
    for family in [IPV4, IPV6] {
        // The reset may come before `connect` has returned.
        match connect(WEB.sandbox_pid, TARGET.address(family, HTTP)) {
            Ok(stream) => assert!(is_reset(&stream)),
            Err(error) => assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset),
        }
    }
    assert!(works(WEB.sandbox_pid, TARGET.address(IPV4, OTHER)));
    assert!(works(target(), BACKEND.address(IPV4, HTTP)));
    assert!(works(1, TARGET.address(IPV4, HTTP)), "the kubelet's probe");
    assert!(
        works(target(), TARGET.address(IPV4, HTTP)),
        "the pod itself"
    );

    let peer = BACKEND.pod.addresses[IPV4];
    let outbound = agent.inject(&format!(
        "reset --pod {pod} --peer {peer} --peer-port {HTTP}"
    ));
    let fetched = curl(target(), &BACKEND.url(HTTP, "/never-arrives"));
    assert!(matches!(fetched.code, 7 | 55 | 56), "{fetched:?}");
    assert_eq!(BACKEND.served("/never-arrives"), 0);
    assert!(works(target(), BACKEND.address(IPV6, HTTP)));
    assert!(works(WEB.sandbox_pid, BACKEND.address(IPV4, HTTP)));

    let evidence = &agent.recover(&inbound)["reset"];
    assert!(number(&evidence["faulted"]) == 1.0 && number(&evidence["rejectedPackets"]) >= 2.0);
    assert!(works(WEB.sandbox_pid, TARGET.address(IPV4, HTTP)));
    assert!(!works(target(), BACKEND.address(IPV4, HTTP)));
    agent.recover(&outbound);
    assert!(works(target(), BACKEND.address(IPV4, HTTP)));
    assert_eq!(snapshot::of(&TARGET.pod), before);
}

#[test]
fn a_request_that_can_reset_nothing_is_refused() {
    let agent = Agent::start();
    let reset = format!("inject reset --pod {}", TARGET.pod.name);
    for (flags, code, words) in [
        (
            "--peer-port 80 --except-port 80",
            "INVALID_ARGUMENT",
            "no TCP connection can match",
        ),
        (
            "--direction in --only-direction out",
            "INVALID_ARGUMENT",
            "no TCP connection can match",
        ),
        (
            "--peer 10.200.0.2",
            "FAILED_PRECONDITION",
            "--include-node-traffic",
        ),
    ] {
        agent.refuses(&format!("{reset} {flags}"), code, words);
    }
    agent
        .ctl(&format!("{reset} --once --for 1m"))
        .fails_saying("acts once");
}

mod slow {
    use super::*;

    /// Toxiproxy lets some connections escape.
    #[test]
    fn none_of_many_connections_escapes_among_thousands_of_peers() {
        let agent = Agent::start();
        let open: Vec<_> = (0..300)
            .map(|_| idle_connection(WEB.sandbox_pid, TARGET.address(IPV4, HTTP)))
            .collect();
        let mut peers: Vec<_> = (0..4000)
            .map(|index| format!("172.16.{}.{}", index / 100, index % 100 * 2))
            .collect();
        peers.push(WEB.addresses[IPV4].to_string());
        let uid = agent.inject(&format!(
            "reset --pod {} --peer {}",
            TARGET.pod.name,
            peers.join(",")
        ));
        assert!(open.iter().all(is_reset));
        assert!((0..100).all(|_| !works(WEB.sandbox_pid, TARGET.address(IPV4, HTTP))));
        assert!(works(BACKEND.pod.sandbox_pid, TARGET.address(IPV4, HTTP)));
        assert_eq!(number(&agent.recover(&uid)["reset"]["faulted"]), 300.0);
    }

    #[test]
    fn on_a_node_its_pods_and_its_ssh_are_spared() {
        let agent = Agent::with("--allow-node-faults");
        let gateway = idle_connection(1, TARGET.address(IPV4, HTTP));
        let _ssh = TcpListener::bind("10.200.0.2:22").unwrap();
        let session = connect(WEB.sandbox_pid, "10.200.0.2:22".parse().unwrap()).unwrap();
        let uid = agent.inject("reset --node");
        assert!(is_reset(&gateway) && !works(1, TARGET.address(IPV4, HTTP)));
        assert!(!is_reset(&session));
        assert!(works(WEB.sandbox_pid, TARGET.address(IPV4, HTTP)));
        agent.recover(&uid);
    }
}
