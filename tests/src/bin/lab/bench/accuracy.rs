//! How near a fault comes to its level, beside stress-ng and tc; and what it costs other traffic.

use std::process::{Command, Stdio};

use faultd_tests::agent::Agent;
use faultd_tests::command::signal;
use faultd_tests::pod::Pod;
use faultd_tests::throughput::iperf;
use faultd_tests::traffic::{IPV4, ping_from};
use faultd_tests::{median, number, pause};

use super::{aside, row};

fn under_fault(agent: &Agent, pod: &Pod, fault: &str, measure: impl Fn() -> f64) -> f64 {
    let uid = agent.inject(&format!("{fault} --pod {}", pod.name));
    pause(1.0);
    let measured = measure();
    agent.recover(&uid);
    measured
}

fn under_stress_ng(pod: &Pod, flags: &str, measure: impl Fn() -> f64) -> f64 {
    let script = format!(
        "echo $$ >{}/cgroup.procs; exec stress-ng --timeout 60 {flags}",
        pod.app.cgroup("cpu").display()
    );
    let mut child = Command::new("sh")
        .args(["-c", &script])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .expect("stress-ng");
    pause(6.0);
    let measured = measure();
    signal(child.id(), rustix::process::Signal::TERM);
    child.wait().expect("its exit");
    measured
}

/// Errors closer than `resolution` cannot be told apart here.
fn errors(measure: &str, unit: &str, ours: f64, theirs: f64, resolution: f64) {
    row(
        measure,
        &format!("{ours:+.2} {unit}"),
        &format!("{theirs:+.2} {unit}"),
        "",
        &format!("no worse, within {resolution}"),
        ours.abs() <= theirs.abs() + resolution,
    );
}

pub fn levels(agent: &Agent, web: &Pod, db: &Pod) {
    let points = || (web.app.cores(10.0) - 0.25) * 100.0;
    let theirs = under_stress_ng(web, "--cpu 1 --cpu-load 25", points);
    errors(
        "CPU error, adding 0.25 cores, against stress-ng",
        "points",
        under_fault(agent, web, "cpu --cores 0.25", points),
        theirs,
        0.1,
    );
    errors(
        "CPU error, holding 50% of 0.5 cores",
        "points",
        under_fault(agent, web, "cpu --percent 50", points),
        theirs,
        0.1,
    );

    let idle = web.app.memory_mib();
    let mib = || web.app.memory_mib() - idle - 100.0;
    let ours = under_fault(agent, web, "memory --size 100Mi", mib);
    errors(
        "Memory error, adding 100 MiB, against stress-ng",
        "MiB",
        ours,
        under_stress_ng(
            web,
            "--vm 1 --vm-bytes 100M --vm-keep --vm-populate --vm-hang 0",
            mib,
        ),
        0.25,
    );

    let late = || median(&ping_from(web.sandbox_pid, db.addresses[IPV4], 200).times) - 50.0;
    let ours = under_fault(agent, web, "network --delay 50ms", late);
    web.run("tc qdisc add dev eth0 root netem delay 50ms");
    errors("Delay error, 50 ms, against tc", "ms", ours, late(), 0.1);
    web.run("tc qdisc del dev eth0 root");
}

pub fn unmatched_throughput(agent: &Agent, web: &Pod, db: &Pod) {
    let megabits =
        || number(&iperf(web, db, IPV4, "--time 1")["sum_received"]["bits_per_second"]) / 1e6;
    let [mut free, mut beside, mut beside_tc]: [Vec<f64>; 3] = Default::default();
    for _ in 0..30 {
        pause(1.0);
        free.push(megabits());
        beside.push(under_fault(
            agent,
            web,
            "network --delay 50ms --peer 192.0.2.0/24 --peer-port 443",
            megabits,
        ));
        web.run("tc qdisc add dev eth0 clsact");
        pause(1.0);
        beside_tc.push(megabits());
        web.run("tc qdisc del dev eth0 clsact");
    }
    let share = |rates: &[f64]| 100.0 * median(rates) / median(&free);
    let shown = |rates: &[f64]| format!("{:.0} Mbit/s", median(rates));
    row(
        "Throughput that a fault does not match",
        &shown(&beside),
        &shown(&free),
        &format!("{:.0}%", share(&beside)),
        "≥ 95%",
        share(&beside) >= 95.0,
    );
    aside(
        "The same beside a `clsact` qdisc with no filter",
        &format!("{}, {:.0}%", shown(&beside_tc), share(&beside_tc)),
    );
}
