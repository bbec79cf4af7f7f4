//! The dns fault, as real resolvers feel it, with CoreDNS as their server.

use std::os::unix::fs::FileTypeExt;
use std::sync::LazyLock;

use faultd_tests::agent::Agent;
use faultd_tests::command::{Finally, finish, read, shell, words, write};
use faultd_tests::names::{Resolver, dig, dig_all};
use faultd_tests::pod::WEB;
use faultd_tests::servers::{COREDNS, TARGET, TRUE_IPV4, TRUE_IPV6};
use faultd_tests::traffic::{IPV4, IPV6, binomial_tolerance};
use faultd_tests::{assert_near, number, snapshot};

const NO_ERROR: u8 = 0;
const NXDOMAIN: u8 = 3;

fn inject(agent: &Agent, flags: &str) -> String {
    LazyLock::force(&COREDNS);
    agent.inject(&format!("dns --pod {} --for 5m {flags}", TARGET.pod.name))
}

/// What glibc says in the target's own container, and then musl and Go in its network.
fn resolvers(name: &str) -> [String; 3] {
    let run = |line: String| {
        let mut command = words(&format!("nsenter -t {} -n {line}", TARGET.pod.sandbox_pid));
        let finished = finish(command.env("GODEBUG", "netdns=go"));
        finished.stdout + &finished.stderr
    };
    [
        TARGET.pod.order(&format!("resolve {name}")),
        run(format!("resolve-musl {name}")),
        // It names the address that refuses it, or why there is none.
        run(format!(
            "grpcurl -plaintext -connect-timeout 30 {name}:1 list"
        )),
    ]
}

#[test]
fn glibc_musl_and_go_are_all_deceived_and_nothing_in_the_target_changes() {
    let agent = Agent::start();
    let file = TARGET.pod.app.path("/etc/resolv.conf");
    let settings = read(&file);
    let _finally = Finally("mv /etc/resolv.conf.kept /etc/resolv.conf".into());
    std::fs::rename("/etc/resolv.conf", "/etc/resolv.conf.kept").unwrap();
    write("/etc/resolv.conf", format!("{settings}\n"));
    let before = snapshot::of(&TARGET.pod);

    let missing = inject(&agent, "--name *.example.test --error nxdomain");
    let wrong = inject(&agent, "--name db --answer 127.0.0.99");
    let [glibc, musl, go] = resolvers("API.Example.test");
    assert!(glibc.contains("Name or service not known"), "{glibc}");
    assert!(musl.contains("Name does not resolve"), "{musl}");
    assert!(go.contains("no such host"), "{go}");
    for answer in resolvers("db") {
        assert!(
            answer.contains("127.0.0.99") && !answer.contains(TRUE_IPV6),
            "{answer}"
        );
    }
    // In Chaos Mesh one pattern has broken every name.
    assert!(TARGET.pod.order("resolve other.test").contains(TRUE_IPV4));
    assert_eq!(Resolver::new(&WEB).ask("api.example.test"), Some(NO_ERROR));
    assert_eq!(read(&file), settings);

    let evidence = &agent.recover(&missing)["dns"];
    assert!(number(&evidence["faulted"]) >= 6.0 && evidence["faulted"] == evidence["matched"]);
    assert!(number(&evidence["seen"]) > number(&evidence["matched"]));
    assert!(
        evidence["unmatched"].to_string().contains("A other.test"),
        "{evidence}"
    );
    assert!(
        TARGET
            .pod
            .order("resolve api.example.test")
            .contains(TRUE_IPV4)
    );
    agent.recover(&wrong);
    assert!(TARGET.pod.order("resolve db").contains(TRUE_IPV4));
    assert_eq!(snapshot::of(&TARGET.pod), before);
}

#[test]
fn each_action_works_over_udp_and_tcp_in_both_families() {
    let agent = Agent::start();
    for flags in [
        "--name servfail.test --error servfail",
        "--name other.test --type aaaa --error refused",
        "--name wrong.test --answer 192.0.2.1,2001:db8::1",
        "--name silent.test --drop",
        "--name api.example.test --delay 600ms",
    ] {
        inject(&agent, flags);
    }
    let questions =
        "servfail.test other.test AAAA other.test A wrong.test A wrong.test AAAA api.example.test";
    let truth = format!("NOERROR {TRUE_IPV4}");
    for (family, transport) in [
        (IPV4, "+notcp"),
        (IPV6, "+notcp"),
        (IPV4, "+tcp"),
        (IPV6, "+tcp +keepopen"),
    ] {
        let replies = dig_all(
            &TARGET.pod,
            family,
            &format!("{transport} {questions} silent.test"),
        );
        let outcomes: Vec<_> = replies.iter().map(|reply| reply.outcome.as_str()).collect();
        let wrong = ["NOERROR 192.0.2.1", "NOERROR 2001:db8::1"];
        let expected = [
            "SERVFAIL", "REFUSED", &truth, wrong[0], wrong[1], &truth, "TIMEOUT",
        ];
        assert_eq!(outcomes, expected, "{transport} in family {family}");
        assert!(
            replies[2].milliseconds < 600.0 && replies[5].milliseconds >= 590.0,
            "{replies:?}"
        );
    }
}

mod slow {
    use super::*;

    #[test]
    fn a_share_of_the_queries_is_hit_on_a_socket_that_was_open_before() {
        let agent = Agent::start();
        let resolver = Resolver::new(&TARGET.pod);
        assert_eq!(resolver.ask("other.test"), Some(NO_ERROR));
        let uid = inject(&agent, "--name other.test --error nxdomain --percent 30%");
        let failed = (0..600)
            .filter(|_| resolver.ask("other.test").unwrap() == NXDOMAIN)
            .count() as f64;
        assert_near("failed", failed, 180.0, binomial_tolerance(600.0, 0.3));
        let evidence = &agent.recover(&uid)["dns"];
        assert_eq!(
            [number(&evidence["matched"]), number(&evidence["faulted"])],
            [600.0, failed]
        );
        assert!((0..50).all(|_| resolver.ask("other.test") == Some(NO_ERROR)));
    }

    #[test]
    fn delays_add_to_each_other_to_an_older_error_and_to_the_networks() {
        let agent = Agent::start();
        let error = inject(&agent, "--name other.test --error refused");
        inject(&agent, "--name other.test --delay 300ms");
        inject(&agent, "--name *.test --delay 400ms");
        let reply = dig(&TARGET.pod, IPV4, "other.test");
        assert_eq!(reply.outcome, "REFUSED");
        assert_near("two delays", reply.milliseconds, 780.0, 90.0);

        agent.recover(&error);
        agent.inject(&format!("network --pod {} --delay 500ms", TARGET.pod.name));
        let reply = dig(&TARGET.pod, IPV4, "other.test");
        assert_eq!(reply.outcome, format!("NOERROR {TRUE_IPV4}"));
        assert_near("three delays", reply.milliseconds, 1280.0, 90.0);
    }

    /// CoreDNS closes a connection on which no query has come for two seconds.
    #[test]
    fn over_tcp_a_delay_or_a_drop_outlasts_the_servers_patience() {
        let agent = Agent::start();
        inject(&agent, "--name other.test --delay 4s");
        inject(&agent, "--name silent.test --drop");
        let late = dig(&TARGET.pod, IPV4, "+tcp +time=10 other.test");
        assert!(
            late.outcome.contains(TRUE_IPV4) && late.milliseconds >= 3990.0,
            "{late:?}"
        );
        assert_eq!(
            dig(&TARGET.pod, IPV4, "+tcp +time=4 silent.test").outcome,
            "TIMEOUT"
        );
    }

    #[test]
    fn a_query_that_is_held_at_the_end_is_answered() {
        let agent = Agent::start();
        let resolver = Resolver::new(&TARGET.pod);
        let uid = inject(&agent, "--name other.test --delay 1m");
        assert_eq!(resolver.ask("other.test"), None);
        agent.recover(&uid);
        assert_eq!(resolver.receive(), Some(NO_ERROR));
    }

    #[test]
    fn past_the_limit_queries_pass_and_the_evidence_says_so() {
        let agent = Agent::start();
        // A held query counts against its socket's send buffer, so one socket could not send them.
        let resolvers: Vec<_> = (0..42).map(|_| Resolver::new(&TARGET.pod)).collect();
        let uid = inject(&agent, "--name other.test --delay 1m");
        for resolver in &resolvers {
            (0..100).for_each(|_| resolver.send("other.test"));
            faultd_tests::pause(0.1);
        }
        assert_eq!(resolvers[41].receive(), Some(NO_ERROR));
        let evidence = &agent.recover(&uid)["dns"];
        assert!(
            evidence["wasFull"] == true && number(&evidence["faulted"]) == 4096.0,
            "{evidence}"
        );
    }

    /// Chaos Mesh panics on a missing file, and a pipe would block whoever opens it.
    #[test]
    fn a_target_needs_no_resolv_conf() {
        let agent = Agent::start();
        let pod = faultd_tests::pod::Pod::start("bare");
        let resolver = Resolver::new(&pod);
        // From outside the container, removing the file takes the mount on it along.
        let file = format!(
            "/run/containerd/io.containerd.runtime.v2.task/k8s.io/{}/rootfs/etc/resolv.conf",
            pod.app.id
        );
        shell(&format!("rm {file}; mkfifo {file}"));
        assert!(
            pod.app
                .path("/etc/resolv.conf")
                .metadata()
                .unwrap()
                .file_type()
                .is_fifo()
        );
        let uid = agent.inject(&format!(
            "dns --pod {} --name other.test --error nxdomain",
            pod.name
        ));
        assert_eq!(resolver.ask("other.test"), Some(NXDOMAIN));
        agent.recover(&uid);
    }
}

#[test]
fn an_excepted_name_is_spared_with_or_without_its_suffix() {
    let agent = Agent::start();
    inject(
        &agent,
        "--name * --except-name other.test --except-name db --error nxdomain",
    );
    for name in ["other.test", "db"] {
        assert!(
            TARGET
                .pod
                .order(&format!("resolve {name}"))
                .contains(TRUE_IPV4),
            "{name}"
        );
    }
    assert_eq!(
        Resolver::new(&TARGET.pod).ask("api.example.test"),
        Some(NXDOMAIN)
    );
}
