//! What the http and dns faults cost the traffic that they do not match.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

use faultd_tests::agent::Agent;
use faultd_tests::clients::{curl, get, idle_connection};
use faultd_tests::command::{run, write};
use faultd_tests::names::Resolver;
use faultd_tests::pod::{DB, WEB};
use faultd_tests::servers::{HTTP, OTHER, TARGET, serve};
use faultd_tests::throughput::iperf;
use faultd_tests::traffic::{IPV4, in_network};
use faultd_tests::{MIB, median, number, pause};

use super::{aside, compare, milliseconds, pss_mib, row, spread};

/// Of the second nginx, which stands before the first as a reverse proxy.
const REVERSE_PROXY: u16 = 9080;

/// The same server: directly, through the fault, and through nginx.
const WAYS: [u16; 3] = [OTHER, HTTP, REVERSE_PROXY];

const MAX_PROXY_MIB: f64 = 32.0;

fn inject_http(agent: &Agent) -> String {
    let flags = format!("--port {HTTP} --direction both --path /never --status 503 --for 1h");
    agent.inject(&format!("http --pod {} {flags}", TARGET.pod.name))
}

/// Measures each way in turn, again and again.
fn in_turn(rounds: u32, mut measure: impl FnMut(usize) -> f64) -> [Vec<f64>; 3] {
    let mut figures: [Vec<f64>; 3] = Default::default();
    for _ in 0..rounds {
        for (way, list) in figures.iter_mut().enumerate() {
            list.push(measure(way));
        }
    }
    figures
}

fn sparse_file(name: &str, mebibytes: u64) -> String {
    run(&format!(
        "truncate --size {} {}/files/{name}",
        mebibytes * MIB,
        TARGET.folder.display()
    ));
    format!("/files/{name}")
}

fn download(port: u16, path: &str) -> f64 {
    let fetched = curl(
        WEB.sandbox_pid,
        &format!(
            "--max-time 900 --output /dev/null {}",
            TARGET.url(port, path)
        ),
    );
    assert!(fetched.code == 0 && fetched.status == 200, "{fetched:?}");
    fetched.seconds
}

fn requests_per_second(port: u16) -> f64 {
    let report = WEB.run(&format!("wrk -t1 -c16 -d2s {}", TARGET.url(port, "/quiet")));
    assert!(
        !report.contains("Non-2xx") && !report.contains("errors"),
        "{report}"
    );
    let rate = report
        .lines()
        .find_map(|line| line.strip_prefix("Requests/sec:"));
    rate.expect("a rate").trim().parse().expect("a number")
}

fn compare_rates(measure: &str, unit: &str, figures: [Vec<f64>; 3]) {
    let [direct, ours, nginx] = figures.map(|rates| median(&rates));
    let shown = |rate: f64| format!("{rate:.0} {unit}, {:.0}% of direct", 100.0 * rate / direct);
    let ratio = format!("{:.2} ×", ours / nginx);
    row(
        measure,
        &shown(ours),
        &shown(nginx),
        &ratio,
        "≥ 1 ×",
        ours >= nginx,
    );
}

pub fn against_nginx(agent: &Agent) {
    let settings = include_str!("reverse-proxy.conf")
        .replace("@SERVER@", &TARGET.address(IPV4, OTHER).to_string());
    write("/tmp/reverse-proxy.conf", settings);
    let _nginx = serve(
        &TARGET.pod,
        REVERSE_PROXY,
        "nginx -p /tmp -c reverse-proxy.conf",
    );
    let uid = inject_http(agent);

    let streams = WAYS.map(|port| idle_connection(WEB.sandbox_pid, TARGET.address(IPV4, port)));
    let [direct, ours, nginx] = in_turn(2000, |way| {
        milliseconds(|| get(&streams[way], "/quiet").expect("a response"))
    });
    let added = |times: &[f64]| {
        times
            .iter()
            .map(|time| time - median(&direct))
            .collect::<Vec<_>>()
    };
    compare(
        "Latency added to a request that does not match",
        &added(&ours),
        &added(&nginx),
        1.0,
    );
    aside("That request, sent directly", &spread(&direct));
    drop(streams);

    let rates = in_turn(7, |way| requests_per_second(WAYS[way]));
    compare_rates(
        "Requests that do not match, on 16 connections",
        "a second",
        rates,
    );
    let path = sparse_file("medium", 128);
    let rates = in_turn(5, |way| 128.0 / download(WAYS[way], &path));
    compare_rates("A body that does not match", "MiB/s", rates);
    agent.recover(&uid);
}

pub fn proxy_memory(agent: &Agent) {
    run(&format!(
        "prlimit --pid {} --nofile=20000",
        std::process::id()
    ));
    let uid = inject_http(agent);
    let proxy = agent.get(&uid)["evidence"]["http"]["workerPid"].to_string();
    let size = || pss_mib([proxy.parse().expect("a PID")]);
    let report = |measure: &str, pss: f64| {
        let goal = format!("≤ {MAX_PROXY_MIB} MiB");
        row(
            measure,
            &format!("{pss:.1} MiB"),
            "",
            "",
            &goal,
            pss <= MAX_PROXY_MIB,
        );
    };
    // The most that it is seen to take while `work` runs.
    let peak = |work: &(dyn Fn() + Sync)| {
        std::thread::scope(|scope| {
            let working = scope.spawn(work);
            let mut most = size();
            while !working.is_finished() {
                most = most.max(size());
                pause(0.5);
            }
            most
        })
    };

    let path = sparse_file("large", 1024);
    report(
        "The proxy's PSS while a 1 GiB body passes",
        peak(&|| _ = download(HTTP, &path)),
    );
    let load = format!(
        "wrk -t1 -c1000 -d15s --timeout 15s {}",
        TARGET.url(HTTP, "/quiet")
    );
    report(
        "The proxy's PSS with 1,000 busy connections",
        peak(&|| _ = WEB.run(&load)),
    );
    assert!(number(&agent.recover(&uid)["http"]["connections"]) > 1000.0);
}

fn connects_per_second(listener: &TcpListener) -> f64 {
    let address = SocketAddr::new(DB.addresses[IPV4], HTTP);
    in_network(WEB.sandbox_pid, || {
        let start = Instant::now();
        let mut count = 0.0;
        while start.elapsed() < Duration::from_secs(1) {
            let client = TcpStream::connect(address).expect("a connection");
            listener.accept().expect("its other end");
            // A reset leaves no socket in TIME_WAIT to slow the later rounds.
            rustix::net::sockopt::set_socket_linger(&client, Some(Duration::ZERO))
                .expect("an option");
            count += 1.0;
        }
        count / start.elapsed().as_secs_f64()
    })
}

pub fn other_traffic(agent: &Agent) {
    let listener =
        in_network(DB.sandbox_pid, || TcpListener::bind(("0.0.0.0", HTTP))).expect("a port");
    let measure = || {
        pause(0.5);
        let report = iperf(&WEB, &TARGET.pod, IPV4, "--time 1");
        [
            number(&report["sum_received"]["bits_per_second"]) / 1e6,
            connects_per_second(&listener),
        ]
    };
    let mut free = Vec::new();
    let mut beside = Vec::new();
    for _ in 0..15 {
        free.push(measure());
        let uid = inject_http(agent);
        beside.push(measure());
        agent.recover(&uid);
    }
    let measures = [
        ("Throughput on another port of the target", "Mbit/s"),
        ("Another pod's connects", "a second"),
    ];
    for (index, (measure, unit)) in measures.into_iter().enumerate() {
        let middle = |rounds: &[[f64; 2]]| {
            median(&rounds.iter().map(|round| round[index]).collect::<Vec<_>>())
        };
        let shown = |rounds| format!("{:.0} {unit}", middle(rounds));
        let share = 100.0 * middle(&beside) / middle(&free);
        row(
            measure,
            &shown(&beside),
            &shown(&free),
            &format!("{share:.0}%"),
            "≥ 97%",
            share >= 97.0,
        );
    }
}

pub fn unmatched_query(agent: &Agent) {
    let resolver = Resolver::new(&TARGET.pod);
    let ask = |_| milliseconds(|| assert_eq!(resolver.ask("other.test"), Some(0)));
    // The first ones share the CPU with what is left of an injection or an undo.
    let settled = || (0..800).map(ask).collect::<Vec<_>>().split_off(400);
    let mut free = Vec::new();
    let mut beside = Vec::new();
    for _ in 0..5 {
        free.extend(settled());
        let uid = agent.inject(&format!(
            "dns --pod {} --name never.test --drop",
            TARGET.pod.name
        ));
        beside.extend(settled());
        agent.recover(&uid);
    }
    compare("A DNS query that does not match", &beside, &free, 2.0);
}
