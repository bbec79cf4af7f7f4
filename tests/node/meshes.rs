//! Pods in a service mesh, wired as Istio wires them.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use faultd_tests::agent::Agent;
use faultd_tests::command::{Finally, shell};
use faultd_tests::pod::{APP_PORT, DB, Pod, WEB};
use faultd_tests::traffic::{IPV4, in_network, round_trip};

/// Milliseconds for a request from the pod to DB; `None` if it connects and gets no answer.
fn request_time(pod: &Pod) -> Option<u128> {
    in_network(pod.sandbox_pid, || {
        let start = Instant::now();
        let mut stream = TcpStream::connect((DB.addresses[IPV4], APP_PORT)).unwrap();
        stream
            .set_read_timeout(Some(Duration::from_millis(1500)))
            .unwrap();
        stream.write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
        stream.read_exact(&mut [0; 4]).ok()?;
        Some(start.elapsed().as_millis())
    })
}

#[test]
fn in_ambient_mode_probes_are_spared_and_ports_get_a_warning() {
    let agent = Agent::start();
    let address = WEB.addresses[IPV4];
    let rule = format!("POSTROUTING -d {address} -p tcp -j SNAT --to-source 169.254.7.127");
    shell(&format!("iptables -t nat -A {rule}"));
    let _finally = Finally(format!("iptables -t nat -D {rule}"));
    let tunnel = in_network(WEB.sandbox_pid, || {
        TcpListener::bind("0.0.0.0:15008").unwrap()
    });

    let uid = agent.inject(&format!("network --pod {} --partition", WEB.name));
    TcpStream::connect_timeout(&(address, 15008).into(), Duration::from_secs(2)).unwrap();
    assert_eq!(tunnel.accept().unwrap().1.ip().to_string(), "169.254.7.127");
    assert!(round_trip(&DB, &WEB, IPV4).is_nan());
    agent.recover(&uid);

    let by_port = format!(
        "inject network --pod {} --partition --except-port 5432 --dry-run",
        WEB.name
    );
    assert!(
        agent
            .ok(&by_port)
            .to_string()
            .contains("through port 15008")
    );
    drop(tunnel);
    assert!(
        !agent
            .ok(&by_port)
            .to_string()
            .contains("through port 15008")
    );
}

mod slow {
    use super::*;

    #[test]
    fn faults_reach_traffic_that_a_sidecar_proxies() {
        let agent = Agent::start();
        let pod = Pod::start("meshed");
        pod.add_container("istio-proxy", 8);
        assert_eq!(pod.try_order(8, "proxy 15001", 5.0).as_deref(), Some("ok"));
        pod.run(
        "iptables -t nat -A OUTPUT -p tcp -m owner ! --uid-owner 1337 -j REDIRECT --to-ports 15001",
    );
        assert!(request_time(&pod).is_some());

        let to_db = format!(
            "network --pod {} --peer {} --peer-port {APP_PORT}",
            pod.name, DB.addresses[IPV4]
        );
        let uid = agent.inject(&format!("{to_db} --delay 300ms"));
        // The proxy's handshake and the request are each delayed once.
        assert!((600..900).contains(&request_time(&pod).unwrap()));
        assert!(request_time(&WEB).unwrap() < 300);
        agent.recover(&uid);

        let uid = agent.inject(&format!("{to_db} --partition"));
        assert_eq!(request_time(&pod), None);
        agent.recover(&uid);
        assert!(request_time(&pod).unwrap() < 300);
    }
}
