//! The dns, http and reset faults behind a sidecar, with the rules that Istio gives a pod.

use faultd_tests::agent::Agent;
use faultd_tests::clients::{curl, idle_connection, is_reset};
use faultd_tests::names::dig;
use faultd_tests::number;
use faultd_tests::pod::{Pod, WEB};
use faultd_tests::servers::{BACKEND, HTTP, OTHER, Site, TRUE_IPV4};
use faultd_tests::traffic::IPV4;

const SIDECAR_PORT: u16 = 8;

const RULES: [&str; 8] = [
    "PREROUTING -p tcp -j REDIRECT --to-ports 15006",
    "OUTPUT -s 127.0.0.6 -o lo -j RETURN",
    "OUTPUT ! -d 127.0.0.1 -o lo -p tcp -m owner --uid-owner 1337 -j REDIRECT --to-ports 15006",
    "OUTPUT -o lo -m owner ! --uid-owner 1337 -j RETURN",
    "OUTPUT -m owner --uid-owner 1337 -j RETURN",
    "OUTPUT -p udp --dport 53 -j REDIRECT --to-ports 15053",
    "OUTPUT -d 127.0.0.1 -j RETURN",
    "OUTPUT -p tcp -j REDIRECT --to-ports 15001",
];

fn meshed_site() -> Site {
    let pod = Pod::start("meshed");
    pod.add_container("istio-proxy", SIDECAR_PORT);
    let forward_queries = format!("forward-queries 15053 {}", BACKEND.address(IPV4, 53));
    for order in ["proxy 15001", "proxy 15006", &forward_queries] {
        assert_eq!(
            pod.try_order(SIDECAR_PORT, order, 5.0).as_deref(),
            Some("ok")
        );
    }
    for rule in RULES {
        pod.run(&format!("iptables -t nat -A {rule}"));
    }
    Site::new(pod)
}

/// With Istio, Chaos Mesh has had no effect, or has stopped all traffic.
#[test]
fn each_fault_acts_once_on_what_the_application_sends_and_gets() {
    let agent = Agent::start();
    let site = meshed_site();
    let pod = &site.pod.name;
    let inside = site.pod.sandbox_pid;
    let outside = WEB.sandbox_pid;

    let http = agent.inject(&format!(
        "http --pod {pod} --port {HTTP} --direction both --path /bad --status 503"
    ));
    assert_eq!(curl(outside, &site.url(HTTP, "/bad")).status, 503);
    assert_eq!(curl(outside, &site.url(HTTP, "/")).body, "127.0.0.6 GET / ");
    assert_eq!(curl(inside, &BACKEND.url(HTTP, "/bad")).status, 503);
    assert_eq!(curl(inside, &BACKEND.url(HTTP, "/")).status, 200);
    let probe = format!("--user-agent kube-probe/1.34 {}", site.url(HTTP, "/bad"));
    assert_eq!(curl(1, &probe).status, 200);
    assert_eq!(number(&agent.recover(&http)["http"]["seen"]), 4.0);

    // A Service may lead back to its caller. That call must still enter by the sidecar.
    let http = agent.inject(&format!(
        "http --pod {pod} --port {HTTP} --path /bad --abort"
    ));
    assert_eq!(
        site.pod.run(&format!(
            "setpriv --reuid 1337 curl --silent {}",
            site.url(HTTP, "/")
        )),
        "127.0.0.6 GET / "
    );
    agent.recover(&http);

    let dns = agent.inject(&format!(
        "dns --pod {pod} --name other.test --error nxdomain"
    ));
    for transport in ["+notcp", "+tcp"] {
        assert_eq!(
            dig(&site.pod, IPV4, &format!("{transport} other.test")).outcome,
            "NXDOMAIN"
        );
        let passed = dig(&site.pod, IPV4, &format!("{transport} api.example.test"));
        assert_eq!(passed.outcome, format!("NOERROR {TRUE_IPV4}"));
    }
    assert_eq!(number(&agent.recover(&dns)["dns"]["seen"]), 4.0);

    let open = |port| {
        [
            idle_connection(outside, site.address(IPV4, port)),
            idle_connection(inside, BACKEND.address(IPV4, port)),
        ]
    };
    let hit = open(HTTP);
    let spared = open(OTHER);
    let reset = agent.inject(&format!("reset --pod {pod} --except-port {OTHER}"));
    assert_eq!(hit.each_ref().map(is_reset), [true; 2]);
    assert_eq!(spared.each_ref().map(is_reset), [false; 2]);
    for (from, server) in [(outside, &site), (inside, &*BACKEND)] {
        assert_eq!(curl(from, &server.url(HTTP, "/")).status, 0);
        assert_eq!(curl(from, &server.url(OTHER, "/")).status, 200);
    }
    agent.recover(&reset);
    assert_eq!(curl(outside, &site.url(HTTP, "/")).status, 200);
}
