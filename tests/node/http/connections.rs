//! What becomes of connections: those that are open already, those that are not HTTP, and long ones.

use std::io::{ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};

use faultd_tests::agent::Agent;
use faultd_tests::clients::{
    connect, curl, curl_command, get, idle_connection, is_reset, statuses,
};
use faultd_tests::command::{finish, keyed, run, shell, write};
use faultd_tests::pod::Pod;
use faultd_tests::servers::{BACKEND, H2C, HTTP, OTHER, Site, TARGET, TLS};
use faultd_tests::traffic::{IPV4, in_network};
use faultd_tests::{eventually, number, pause};

use super::{PRIOR_KNOWLEDGE, client, inject, target};

#[test]
fn a_client_that_keeps_its_connection_gets_the_fault_and_no_error_at_either_end_of_it() {
    let agent = Agent::start();
    let other_port = idle_connection(client(), TARGET.address(IPV4, OTHER));
    let outbound = idle_connection(target(), BACKEND.address(IPV4, HTTP));
    let requests = format!("--rate 4/s {}", TARGET.url(HTTP, "/kept?[1-60]"));
    let mut answered = std::thread::scope(|scope| {
        let client = scope.spawn(|| statuses(client(), &requests));
        eventually(20, "it has connected", || TARGET.served("/kept") > 0);
        let uid = inject(
            &agent,
            &format!("--port {HTTP} --direction both --status 503"),
        );
        pause(1.0);
        assert_eq!(
            number(&agent.recover(&uid)["http"]["resetConnections"]),
            2.0
        );
        client.join().unwrap()
    });
    answered.dedup();
    assert_eq!(answered, [200, 503, 200]);
    assert!(is_reset(&outbound) && !is_reset(&other_port));
}

/// Sends each message, and checks that the other end gets just that.
fn converse(client: &TcpStream, server: &TcpStream, messages: &[(bool, &[u8])]) {
    for (is_clients, message) in messages {
        let (mut from, mut to) = if *is_clients {
            (client, server)
        } else {
            (server, client)
        };
        from.write_all(message).unwrap();
        let mut received = vec![0; message.len()];
        to.read_exact(&mut received).unwrap();
        assert_eq!(&received, message);
    }
}

#[test]
fn tls_websockets_and_other_protocols_pass_untouched_and_are_counted() {
    const LOOKS_BAD: &[u8] = b"GET /bad HTTP/1.1\r\n\r\n";
    let agent = Agent::start();
    let listener = in_network(target(), || TcpListener::bind("[::]:9000")).unwrap();
    let uid = inject(
        &agent,
        &format!("--port {TLS},9000,9001 --path /bad --abort"),
    );
    let secure = curl(
        client(),
        &format!("--insecure https://{}/bad", TARGET.address(IPV4, TLS)),
    );
    assert_eq!(secure.status, 200);

    let upgrade = b"GET /chat HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n";
    let conversations: [&[(bool, &[u8])]; 4] = [
        &[
            (true, upgrade),
            (false, b"HTTP/1.1 101 Go\r\n\r\n\x81\x01a"),
            (true, LOOKS_BAD),
        ],
        &[(false, b"220 mail ready\r\n"), (true, LOOKS_BAD)],
        &[
            (true, b"*1\r\n$4\r\nPING\r\n"),
            (false, b"+PONG\r\n"),
            (true, LOOKS_BAD),
        ],
        &[(true, b"ruok"), (false, b"imok")],
    ];
    for messages in conversations {
        let near = connect(client(), TARGET.address(IPV4, 9000)).unwrap();
        let (far, peer) = listener.accept().unwrap();
        // This server takes both families on one socket.
        assert_eq!(
            (peer.ip().to_canonical(), peer.port()),
            (
                near.local_addr().unwrap().ip(),
                near.local_addr().unwrap().port()
            )
        );
        far.set_read_timeout(near.read_timeout().unwrap()).unwrap();
        converse(&near, &far, messages);
    }

    // A client of localhost tries its other address only if the first one refuses.
    let closed = connect(target(), "127.0.0.1:9001".parse().unwrap());
    assert_eq!(closed.unwrap_err().kind(), ErrorKind::ConnectionRefused);
    let evidence = &agent.recover(&uid)["http"];
    let counts = [
        "tlsConnections",
        "upgradedConnections",
        "unknownConnections",
        "faulted",
    ];
    assert_eq!(
        counts.map(|count| number(&evidence[count])),
        [1.0, 1.0, 3.0, 0.0]
    );
}

mod slow {
    use super::*;

    #[test]
    fn bodies_are_streamed_both_ways_and_arrive_whole() {
        let agent = Agent::start();
        let files = TARGET.folder.join("files").display().to_string();
        shell(&format!("head -c 48M /dev/urandom >{files}/large"));
        let uid = inject(
            &agent,
            &format!("--port {HTTP},{H2C} --response-set-header X-Seen=1"),
        );
        for (name, flags, port) in [
            ("one", "--header Transfer-Encoding:chunked", HTTP),
            ("two", PRIOR_KNOWLEDGE, H2C),
        ] {
            let url = TARGET.url(port, &format!("/files/{name}"));
            assert_eq!(
                curl(
                    client(),
                    &format!("{flags} --upload-file {files}/large {url}")
                )
                .status,
                201
            );
            let flags = if port == H2C { flags } else { "" };
            let fetched = curl(client(), &format!("{flags} --output {files}/copy {url}"));
            assert!(
                fetched.code == 0 && fetched.headers.contains("x-seen"),
                "{fetched:?}"
            );
            run(&format!("cmp {files}/large {files}/copy"));

            // Minutes before its end, its start is there.
            let start = finish(&mut curl_command(
                client(),
                &format!("{flags} --max-time 3 {url}?rate=10k"),
            ));
            assert!(start.code == 28 && start.stdout.len() > 5000);
        }
        let proxy = &agent.get(&uid)["evidence"]["http"]["workerPid"];
        let most_kib = keyed(format!("/proc/{proxy}/status"), "RssAnon");
        assert!(most_kib < 24.0 * 1024.0, "it holds {most_kib} KiB");
        shell(&format!("rm {files}/*"));
    }

    #[test]
    fn a_request_that_is_held_at_the_end_is_served() {
        let agent = Agent::start();
        let uid = inject(
            &agent,
            &format!("--port {HTTP},{H2C} --delay 1h --status 503"),
        );
        let urls = [
            TARGET.url(HTTP, "/"),
            format!("{PRIOR_KNOWLEDGE} {}", TARGET.url(H2C, "/")),
        ];
        std::thread::scope(|scope| {
            let held = urls
                .each_ref()
                .map(|url| scope.spawn(move || curl(client(), url)));
            eventually(20, "both are held", || {
                agent.get(&uid)["evidence"]["http"]["faulted"] == "2"
            });
            agent.recover(&uid);
            assert_eq!(held.map(|held| held.join().unwrap().status), [200, 200]);
        });
    }

    #[test]
    fn a_delay_outlasts_the_servers_patience_with_an_idle_connection() {
        let agent = Agent::start();
        let uid = inject(&agent, &format!("--port {HTTP} --path /late --delay 2s"));
        let stream = connect(client(), TARGET.address(IPV4, HTTP)).unwrap();
        for path in ["/brief", "/late", "/quiet"] {
            assert_eq!(get(&stream, path).unwrap(), 200, "{path}");
        }
        assert_eq!(TARGET.served("/late"), 1);
        assert_eq!(number(&agent.recover(&uid)["http"]["seen"]), 3.0);
    }

    #[test]
    fn a_held_request_is_dropped_once_its_client_has_given_up() {
        let agent = Agent::start();
        let uid = inject(&agent, &format!("--port {HTTP} --delay 1h"));
        let given_up = curl(
            client(),
            &format!("--max-time 1 {}", TARGET.url(HTTP, "/abandoned")),
        );
        assert_eq!(given_up.code, 28);
        let is_open = || {
            !TARGET
                .pod
                .run(&format!("ss -Ht state established dport {HTTP}"))
                .is_empty()
        };
        assert!(is_open());
        eventually(20, "the proxy lets go", || !is_open());
        agent.recover(&uid);
        assert_eq!(TARGET.served("/abandoned"), 0);
    }

    #[test]
    fn a_socket_that_is_tied_to_a_device_is_left_alone() {
        let agent = Agent::start();
        inject(
            &agent,
            &format!("--port {HTTP} --direction out --status 503"),
        );
        let url = BACKEND.url(HTTP, "/");
        assert_eq!(
            curl(target(), &format!("--interface eth0 {url}")).status,
            200
        );
        assert_eq!(curl(target(), &url).status, 503);
    }

    #[test]
    fn a_proxy_that_runs_out_of_ports_stands_aside() {
        let agent = Agent::start();
        let site = Site::new(Pod::start("few-ports"));
        let flags = format!("--port {HTTP} --path /other --abort");
        let uid = agent.inject(&format!("http --pod {} {flags}", site.pod.name));
        in_network(site.pod.sandbox_pid, || {
            write("/proc/sys/net/ipv4/ip_local_port_range", "20000 20009")
        });
        let connect_and_get = |_| {
            let stream = connect(client(), site.address(IPV4, HTTP)).ok()?;
            get(&stream, "/quiet").ok().map(|_| stream)
        };
        let served: Vec<_> = (0..30).filter_map(connect_and_get).collect();
        assert_eq!(served.len(), 29);
        assert_eq!(agent.recover(&uid)["http"]["wasFull"], true);
    }

    #[test]
    fn when_an_http2_server_dies_its_client_loses_the_connection() {
        let agent = Agent::start();
        let site = Site::new(Pod::start("dying"));
        run(&format!(
            "truncate --size 1M {}/files/slow",
            site.folder.display()
        ));
        let flags = format!("--port {H2C} --path /other --abort");
        let uid = agent.inject(&format!("http --pod {} {flags}", site.pod.name));
        let url = format!("{PRIOR_KNOWLEDGE} {}", site.url(H2C, "/files/slow?rate=1k"));
        let fetching = std::thread::spawn(move || curl(client(), &url));
        eventually(20, "it is under way", || {
            agent.get(&uid)["evidence"]["http"]["seen"] == "1"
        });
        let Site {
            nginx, pod: _pod, ..
        } = site;
        drop(nginx);
        assert_eq!(fetching.join().unwrap().code, 56);
    }

    #[test]
    fn open_connections_can_be_kept() {
        let agent = Agent::start();
        let kept = idle_connection(client(), TARGET.address(IPV4, HTTP));
        inject(
            &agent,
            &format!("--port {HTTP} --status 503 --keep-connections"),
        );
        assert_eq!(get(&kept, "/").unwrap(), 200);
        assert_eq!(curl(client(), &TARGET.url(HTTP, "/")).status, 503);
    }

    #[test]
    fn past_the_limit_connections_go_round_the_proxy() {
        let agent = Agent::start();
        run(&format!(
            "prlimit --pid {} --nofile=20000",
            std::process::id()
        ));
        let uid = inject(&agent, &format!("--port {HTTP} --path /full --status 503"));
        let address = TARGET.address(IPV4, HTTP);
        let mut open: Vec<_> = (0..4096)
            .map(|_| idle_connection(client(), address))
            .collect();
        assert_eq!(curl(client(), &TARGET.url(HTTP, "/full")).status, 200);
        open.pop();
        eventually(10, "there is room again", || {
            curl(client(), &TARGET.url(HTTP, "/full")).status == 503
        });
        assert_eq!(agent.recover(&uid)["http"]["wasFull"], true);
    }
}
