//! `make bench`. Each measure is one row: ours, the baseline from the same run, and the goal.

mod accuracy;
mod calls;
pub mod fleet;
#[cfg(feature = "lab")]
pub mod jvm;
mod latency;
mod namespaces;
pub mod native;
mod nginx;
mod requests;

use std::os::fd::OwnedFd;
use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

use faultd_tests::agent::Agent;
use faultd_tests::command::{keyed, read, write};
use faultd_tests::pod::{DB, WEB};
use faultd_tests::traffic::in_network;
use faultd_tests::{median, pause, quantile};
use rustix::net::{AddressFamily, RecvFlags, SocketType, netlink::SocketAddrNetlink};

/// Long enough for the agent to have indexed the pods.
const INDEXING_SECONDS: f64 = 6.0;

type Part = (&'static str, fn(&mut Agent));

/// Runs the parts whose names contain `filter`.
pub fn in_lab(filter: &str) {
    let parts: [Part; 9] = [
        ("latency", |agent| latency::one_pod(agent, &WEB)),
        ("accuracy", |agent| accuracy::levels(agent, &WEB, &DB)),
        ("throughput", |agent| {
            accuracy::unmatched_throughput(agent, &WEB, &DB)
        }),
        ("requests", |agent| {
            requests::against_nginx(agent);
            requests::proxy_memory(agent);
            requests::other_traffic(agent);
        }),
        ("queries", |agent| requests::unmatched_query(agent)),
        ("calls", calls::all),
        ("nginx", |agent| nginx::against_a_reload(agent)),
        ("namespaces", namespaces::all),
        ("lateness", namespaces::lateness),
    ];
    let chosen: Vec<_> = parts
        .iter()
        .filter(|(name, _)| name.contains(filter))
        .collect();
    assert!(
        !chosen.is_empty(),
        "no part is named {filter}; use one of {:?}",
        parts.map(|part| part.0)
    );
    faultd_tests::require_lab();
    // The lab turns it off for speed, but real nodes have it on.
    write("/proc/sys/kernel/randomize_va_space", "2");
    let _running = [&WEB, &DB].map(LazyLock::force);
    let mut agent = Agent::with("--allow-node-faults --orphan-grace 10m");
    println!("| In the lab | faultd | baseline | result | goal | |\n|---|---|---|---|---|---|");
    pause(INDEXING_SECONDS);
    footprint("PSS, idle and connected to containerd", &agent, 12.0);
    chosen.iter().for_each(|(_, part)| part(&mut agent));
}

fn footprint(measure: &str, agent: &Agent, most: f64) {
    let pss = pss_mib(agent.watchdogs().into_iter().chain([agent.pid()]));
    memory_row(measure, pss, most);
}

fn memory_row(measure: &str, mib: f64, most: f64) {
    let goal = format!("≤ {most} MiB");
    row(
        measure,
        &format!("{mib:.1} MiB"),
        "",
        "",
        &goal,
        mib <= most,
    );
}

/// A figure that has no goal.
fn aside(measure: &str, figure: &str) {
    println!("| {measure} | {figure} | | | | |");
}

fn milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn row(measure: &str, ours: &str, baseline: &str, result: &str, goal: &str, is_met: bool) {
    println!(
        "| {measure} | {ours} | {baseline} | {result} | {goal} | {} |",
        if is_met { "met" } else { "**missed**" }
    );
}

fn spread(times: &[f64]) -> String {
    let digits = if median(times) < 10.0 { 2 } else { 0 };
    let p99 = if times.len() >= 100 {
        format!(", p99 {:.digits$}", quantile(times, 0.99))
    } else {
        String::new()
    };
    format!("{:.digits$} ms{p99}", median(times))
}

/// Compares medians.
fn compare(measure: &str, ours: &[f64], baseline: &[f64], most: f64) {
    let ratio = median(ours) / median(baseline);
    row(
        measure,
        &spread(ours),
        &spread(baseline),
        &format!("{ratio:.2} ×"),
        &format!("≤ {most} ×"),
        ratio <= most,
    );
}

/// Of threads that have exited too, in steps of 10 ms.
fn cpu_seconds(pid: u32) -> f64 {
    const USER_TIME_FIELD: usize = 13;
    let stat = read(format!("/proc/{pid}/stat"));
    let user_and_system = stat.split(' ').skip(USER_TIME_FIELD).take(2);
    user_and_system.flat_map(str::parse::<f64>).sum::<f64>() / 100.0
}

fn pss_mib(pids: impl IntoIterator<Item = u32>) -> f64 {
    pids.into_iter()
        .map(|pid| keyed(format!("/proc/{pid}/smaps_rollup"), "Pss"))
        .sum::<f64>()
        / 1024.0
}

/// Hears from the kernel when a namespace's traffic is freed, without sending any to find out.
struct FilterWatch(OwnedFd);

impl FilterWatch {
    fn new(pid: u32) -> Self {
        const TRAFFIC_CONTROL_GROUP: u32 = 8;
        let socket = in_network(pid, || {
            rustix::net::socket(AddressFamily::NETLINK, SocketType::RAW, None)
                .expect("a netlink socket")
        });
        rustix::net::bind(&socket, &SocketAddrNetlink::new(0, TRAFFIC_CONTROL_GROUP))
            .expect("a subscription");
        Self(socket)
    }

    /// The first filter to be replaced is the one that all traffic enters by, which then lets it
    /// pass.
    fn freed(&self) -> SystemTime {
        const NEW_FILTER: [u8; 2] = 44u16.to_ne_bytes();
        let mut message = [0; 64];
        while message[4..6] != NEW_FILTER {
            rustix::net::recv(&self.0, &mut message, RecvFlags::empty()).expect("an event");
        }
        SystemTime::now()
    }
}
