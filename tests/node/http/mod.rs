//! The http fault, with nginx as the server and curl as the client.

mod connections;
mod grpc;
mod patches;

use faultd_tests::agent::Agent;
use faultd_tests::clients::{connect, curl, get, statuses};
use faultd_tests::pod::WEB;
use faultd_tests::servers::{BACKEND, H2C, HTTP, OTHER, TARGET};
use faultd_tests::traffic::{IPV4, IPV6, binomial_tolerance};
use faultd_tests::{assert_near, number, snapshot, text};

const PRIOR_KNOWLEDGE: &str = "--http2-prior-knowledge";

fn inject(agent: &Agent, flags: &str) -> String {
    agent.inject(&format!("http --pod {} --for 5m {flags}", TARGET.pod.name))
}

fn client() -> u32 {
    WEB.sandbox_pid
}

fn target() -> u32 {
    TARGET.pod.sandbox_pid
}

#[test]
fn inbound_requests_that_match_are_answered_and_the_server_sees_real_clients() {
    let agent = Agent::start();
    let before = snapshot::of(&TARGET.pod);
    let flags = "--path /api/* --method get --header X-Lab=yes --status 503 --body $(id)<b>";
    let uid = inject(&agent, &format!("--port {HTTP},{H2C} {flags}"));

    let marked = "--header x-lab:yes";
    for base in [
        TARGET.url(HTTP, ""),
        format!("http://{}", TARGET.address(IPV6, HTTP)),
        format!("{PRIOR_KNOWLEDGE} {}", TARGET.url(H2C, "")),
    ] {
        let hit = curl(client(), &format!("{marked} {base}/api/cart"));
        assert_eq!((hit.status, hit.body.as_str()), (503, "$(id)<b>"), "{base}");
        let passed = curl(client(), &format!("{marked} {base}/home?secret"));
        let source = WEB.addresses[usize::from(base.contains('['))];
        assert_eq!(passed.body, format!("{source} GET /home?secret yes"));
    }
    assert_eq!(TARGET.served("/api/cart"), 0);
    let from_itself = curl(
        target(),
        &format!("--local-port 20000-20100 {}", TARGET.url(HTTP, "/")),
    );
    assert_eq!(
        from_itself.body,
        format!("{} GET / ", TARGET.pod.addresses[IPV4])
    );
    let api = TARGET.url(HTTP, "/api/cart");
    for (from, arguments) in [
        (client(), api.clone()),
        (client(), format!("{marked} --data x {api}")),
        (
            client(),
            format!("{marked} {}", TARGET.url(OTHER, "/api/cart")),
        ),
        (
            client(),
            format!("{marked} {}", BACKEND.url(HTTP, "/api/cart")),
        ),
        (
            target(),
            format!("{marked} {}", BACKEND.url(HTTP, "/api/cart")),
        ),
        (1, format!("{marked} --user-agent kube-probe/1.34 {api}")),
    ] {
        assert_eq!(curl(from, &arguments).status, 200, "{arguments}");
    }

    let evidence = &agent.recover(&uid)["http"];
    let counts = ["seen", "matched", "faulted", "nodeConnections"];
    assert_eq!(
        counts.map(|count| number(&evidence[count])),
        [9.0, 3.0, 3.0, 1.0]
    );
    assert_eq!(
        evidence["unmatched"][0],
        format!("GET {}/home", TARGET.address(IPV4, HTTP))
    );
    assert_eq!(curl(client(), &format!("{marked} {api}")).status, 200);
    assert_eq!(snapshot::of(&TARGET.pod), before);
}

#[test]
fn outbound_requests_are_delayed_and_aborted_and_the_client_sees_its_real_server() {
    let agent = Agent::start();
    let ports = format!("--direction out --port {HTTP}-{H2C}");
    let delay = inject(&agent, &format!("{ports} --host *.slow --delay 800ms"));
    let abort = inject(&agent, &format!("{ports} --path /cut --abort"));

    for family in [IPV4, IPV6] {
        let stream = connect(target(), BACKEND.address(family, HTTP)).unwrap();
        assert_eq!(stream.peer_addr().unwrap(), BACKEND.address(family, HTTP));
        assert_eq!(
            stream.local_addr().unwrap().ip(),
            TARGET.pod.addresses[family]
        );
        assert_eq!(get(&stream, "/").unwrap(), 200);
        assert_eq!(
            get(&stream, "/cut").unwrap_err().kind(),
            std::io::ErrorKind::ConnectionReset
        );
    }
    let slow = curl(
        target(),
        &format!("--header Host:API.slow:80 {}", BACKEND.url(HTTP, "/a")),
    );
    assert_eq!(slow.body, format!("{} GET /a ", TARGET.pod.addresses[IPV4]));
    assert!(slow.seconds >= 0.8 && curl(target(), &BACKEND.url(HTTP, "/a")).seconds < 0.8);
    let both = curl(
        target(),
        &format!(
            "{PRIOR_KNOWLEDGE} --header Host:a.slow {}",
            BACKEND.url(H2C, "/cut")
        ),
    );
    assert!(both.code == 92 && both.seconds >= 0.8, "{both:?}");

    let from_fixed_port = curl(
        target(),
        &format!("--local-port 20000-20100 {}", BACKEND.url(HTTP, "/a")),
    );
    assert_eq!(from_fixed_port.body, slow.body);

    // The container's own program, with no privilege.
    let call = |path| {
        TARGET
            .pod
            .order(&format!("call {} {path}", BACKEND.address(IPV4, HTTP)))
    };
    assert!(call("/cut").contains("reset") && call("/b").contains("GET /b"));
    assert_eq!(BACKEND.served("/cut"), 0);
    assert_eq!(curl(client(), &BACKEND.url(HTTP, "/cut")).status, 200);
    assert_eq!(curl(client(), &TARGET.url(HTTP, "/cut")).status, 200);

    assert_eq!(number(&agent.recover(&delay)["http"]["faulted"]), 2.0);
    assert!(call("/cut").contains("reset"));
    agent.recover(&abort);
    assert!(call("/cut").contains("GET /cut"));
}

mod slow {
    use super::*;

    #[test]
    fn a_share_of_the_requests_is_hit() {
        let agent = Agent::start();
        let uid = inject(&agent, &format!("--port {HTTP} --status 500 --percent 25%"));
        let answered = statuses(client(), &TARGET.url(HTTP, "/share?[1-600]"));
        let failed = answered.iter().filter(|status| **status == 500).count();
        assert_near(
            "failed",
            failed as f64,
            150.0,
            binomial_tolerance(600.0, 0.25),
        );
        assert_eq!(TARGET.served("/share"), 600 - failed);
        assert_eq!(
            number(&agent.recover(&uid)["http"]["faulted"]),
            failed as f64
        );
    }

    #[test]
    fn inbound_faults_stack_with_each_other_and_with_the_networks() {
        let agent = Agent::start();
        let first = inject(&agent, &format!("--port {HTTP} --delay 400ms"));
        let second = inject(
            &agent,
            &format!("--port {HTTP} --path /teapot --status 418"),
        );
        let third = inject(&agent, "--port 1-65535 --direction both --delay 600ms");
        assert!(agent.get(&third)["notes"].to_string().contains(&second));
        let through_all = curl(client(), &TARGET.url(HTTP, "/"));
        assert!(
            through_all
                .body
                .starts_with(&format!("{} ", WEB.addresses[IPV4]))
        );
        assert_near("two delays", through_all.seconds, 1.15, 0.15);
        let teapot = curl(client(), &TARGET.url(HTTP, "/teapot"));
        assert!(teapot.status == 418 && teapot.seconds >= 0.4, "{teapot:?}");

        agent.recover(&second);
        // The handshake and the response are each delayed once.
        agent.inject(&format!("network --pod {} --delay 500ms", TARGET.pod.name));
        assert_near(
            "three faults",
            curl(client(), &TARGET.url(HTTP, "/teapot")).seconds,
            2.15,
            0.15,
        );
        agent.recover(&first);
        assert_near(
            "two faults",
            curl(client(), &TARGET.url(HTTP, "/")).seconds,
            1.75,
            0.15,
        );
    }

    /// LitmusChaos reports success for a fault that has had no effect.
    #[test]
    fn a_fault_that_meets_nothing_says_so_and_why() {
        let agent = Agent::start();
        let uid = inject(&agent, &format!("--port {HTTP} --path /Cart --status 503"));
        curl(client(), &TARGET.url(HTTP, "/cart"));
        curl(1, &TARGET.url(HTTP, "/Cart"));
        let evidence = agent.recover(&uid);
        let summary = text(&evidence["summary"]);
        for words in [
            "1 requests seen, 0 matched, 0 faulted",
            "/cart",
            "1 connections from the node",
        ] {
            assert!(summary.contains(words), "{summary}");
        }
    }

    #[test]
    fn the_nodes_requests_can_be_included_without_its_probes() {
        let agent = Agent::start();
        let url = TARGET.url(HTTP, "/");
        let probe = format!("--user-agent kube-probe/1.34 {url}");
        let flags = format!("--port {HTTP} --status 503 --include-node-traffic");
        let uid = inject(&agent, &flags);
        assert_eq!([curl(1, &url).status, curl(1, &probe).status], [503, 200]);
        assert_eq!(number(&agent.recover(&uid)["http"]["probes"]), 1.0);
        inject(&agent, &format!("{flags} --include-probes"));
        assert_eq!(curl(1, &probe).status, 503);
    }

    #[test]
    fn a_fault_that_could_not_spare_what_it_is_asked_to_is_refused() {
        let agent = Agent::start();
        let both = format!("--port {HTTP} --direction both --delay 1s");
        inject(&agent, &format!("{both} --include-node-traffic"));
        for flags in ["", "--include-node-traffic --except-user 7"] {
            let later = format!("inject http --pod {} {both} {flags}", TARGET.pod.name);
            agent.refuses(&later, "FAILED_PRECONDITION", "is to spare");
        }
    }

    #[test]
    fn on_a_node_it_takes_the_nodes_own_requests_but_not_the_kubelets_port() {
        let agent = Agent::with("--allow-node-faults");
        let url = TARGET.url(HTTP, "/");
        agent.refuses(
            "inject http --node --port 10000-11000 --abort",
            "FAILED_PRECONDITION",
            "the kubelet",
        );
        agent.inject(&format!(
            "http --node --direction both --port {HTTP} --status 502"
        ));
        assert_eq!(
            [curl(1, &url).status, curl(client(), &url).status],
            [502, 200]
        );
    }
}

#[test]
fn with_after_the_server_does_its_work_and_the_client_is_hit_all_the_same() {
    let agent = Agent::start();
    let after = format!("--port {HTTP},{H2C} --after");
    inject(
        &agent,
        &format!("{after} --path /lost/* --server-status 200 --abort"),
    );
    inject(
        &agent,
        &format!("{after} --path /kept/* --server-status 500 --abort"),
    );
    inject(
        &agent,
        &format!("{after} --path /late/* --server-header Content-Type=text/plain --delay 500ms"),
    );
    for (version, port) in [("", HTTP), (PRIOR_KNOWLEDGE, H2C)] {
        let fetch = |path: &str| {
            let path = format!("/{path}/{port}");
            let fetched = curl(client(), &format!("{version} {}", TARGET.url(port, &path)));
            assert_eq!(TARGET.served(&path), 1, "{path}");
            fetched
        };
        assert_eq!([fetch("lost").status, fetch("kept").status], [0, 200]);
        let late = fetch("late");
        assert!(late.status == 200 && late.seconds >= 0.5, "{late:?}");
    }
}
