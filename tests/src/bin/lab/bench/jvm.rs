//! The faults inside a JVM, on this machine and with no agent, in JVMs that this starts.

use std::net::TcpListener;
use std::process::Command;

use faultd_tests::command::{finish, keyed, write};
use faultd_tests::own_jvm::{Java, VERSIONS, prepared};
use faultd_tests::{median, pause};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{aside, compare, milliseconds, row};

const ROUNDS: usize = 9;
const FAULTS: u32 = 1000;

/// The JVM's own growth is over by then: its compilers have met the code that an attach runs.
const WARM_AFTER: u32 = 500;

/// See `Vitals.java`.
const CLASSES_PER_ORDER: f64 = 200.0;

const RULE: &str =
    "RULE zero\nCLASS lab.Cart\nMETHOD total\nAT ENTRY\nIF true\nDO return 0\nENDRULE\n";

pub fn run() {
    println!("| In a JVM | faultd | baseline | result | goal | |\n|---|---|---|---|---|---|");
    first_call();
    costs();
    VERSIONS.into_iter().rev().for_each(growth);
}

fn returning(value: u32) -> Value {
    json!({"jvm-method": {"class": "lab.Cart", "method": "total", "return": value}})
}

/// From the start of `inject` until a thread that calls every millisecond gets a wrong result.
fn until_felt<T: Send>(java: &Java, inject: impl FnOnce() -> T + Send) -> (f64, T) {
    assert_eq!(java.ask("lab.Shop total 1"), "10");
    std::thread::scope(|threads| {
        let injecting = threads.spawn(inject);
        let time = milliseconds(|| assert_eq!(java.ask("lab.Shop awaitWrongTotal"), "true"));
        (time, injecting.join().expect("it is injected"))
    })
}

/// As its scripts `bminstall` and `bmsubmit` do.
fn byteman(tool: &str, arguments: &str) {
    let mut command = Command::new(prepared().join("17/java"));
    let jars = "/usr/share/java/byteman.jar:/usr/share/java/byteman-install.jar:\
                /usr/share/java/byteman-submit.jar";
    command.args(["-cp", jars, &format!("org.jboss.byteman.agent.{tool}")]);
    finish(command.args(arguments.split(' '))).success();
}

fn first_call() {
    let folder = TempDir::new().expect("a folder");
    let rule = folder.path().join("zero.btm");
    write(&rule, RULE);
    let [mut ours, mut ours_again, mut theirs, mut theirs_again] = [const { Vec::new() }; 4];
    for _ in 0..ROUNDS {
        let java = Java::start("17", "");
        for times in [&mut ours, &mut ours_again] {
            let (time, injected) = until_felt(&java, || java.inject(&returning(0)));
            times.push(time);
            injected.end();
        }

        let java = Java::start("17", "");
        let free = TcpListener::bind("127.0.0.1:0").and_then(|listener| listener.local_addr());
        let address = format!("-h 127.0.0.1 -p {}", free.expect("a port").port());
        let submit = |verb: &str| {
            byteman(
                "submit.Submit",
                &format!("{address} {verb} {}", rule.display()),
            )
        };
        let install_and_submit = || {
            byteman("install.Install", &format!("{address} {}", java.pid()));
            submit("-l");
        };
        theirs.push(until_felt(&java, install_and_submit).0);
        submit("-u");
        theirs_again.push(until_felt(&java, || submit("-l")).0);
    }
    compare(
        "To the first faulted call, against Byteman",
        &ours,
        &theirs,
        0.5,
    );
    compare(
        "The same again, with Byteman installed already",
        &ours_again,
        &theirs_again,
        0.5,
    );
}

fn costs() {
    let on = |library: &str, matchers: Value| json!({"jvm-call": {"library": library, "match": matchers, "delay": "1s"}});
    let passing =
        json!({"class": "libraries.Costs", "method": "work", "delay": "1s", "skip": 1_000_000_000});
    for (what, order, fault) in [
        (
            "A method's call that is not chosen",
            "method",
            json!({"jvm-method": passing}),
        ),
        (
            "A servlet's request on another path",
            "servlet",
            on("servlet", json!({"path": "/pay/*"})),
        ),
        (
            "A JDBC query of another table",
            "query",
            on("jdbc", json!({"table": "orders"})),
        ),
    ] {
        let [mut before, mut during, mut after] = [const { Vec::new() }; 3];
        for _ in 0..ROUNDS {
            let java = Java::start("17", "");
            let nanos = || java.figure(&format!("libraries.Costs {order}"));
            before.push(nanos());
            let injected = java.inject(&fault);
            during.push(nanos());
            let evidence = injected.end();
            assert!(
                evidence.seen > 0 && evidence.unreadable == 0,
                "{evidence:?}"
            );
            after.push(nanos());
        }
        let before = median(&before);
        let report = |what: &str, nanos: f64, most: f64| {
            let [ours, baseline] = [nanos, before].map(|nanos| format!("{nanos:.1} ns"));
            let more = format!("{:+.1} ns", nanos - before);
            row(
                what,
                &ours,
                &baseline,
                &more,
                &format!("≤ {most:.0} ns more"),
                nanos - before <= most,
            );
        };
        report(what, median(&during), 100.0);
        // Two runs of the same code differ by about so much.
        report(
            "The same, after the end",
            median(&after),
            (before * 0.05).max(1.0),
        );
    }
}

fn growth(version: &'static str) {
    let java = Java::start(version, "-Xmx64m");
    java.ask("lab.Shop total 1");
    let read = || {
        java.ask("lab.Vitals heap");
        let metaspace = java.figure("lab.Vitals pool Metaspace") / 1024.0;
        pause(0.5);
        let resident = keyed(format!("/proc/{}/status", java.pid()), "VmRSS") / 1024.0;
        (metaspace, java.count("task"), java.count("fd"), resident)
    };
    let micros_per_class = || {
        let times = [(); ROUNDS]
            .map(|()| milliseconds(|| assert_eq!(java.ask("lab.Vitals useClasses 1"), "ok")));
        median(&times) * 1e3 / CLASSES_PER_ORDER
    };
    let loading_before = micros_per_class();
    let mut readings = Vec::new();
    for count in 1..=FAULTS {
        let injected = java.inject(&returning(count));
        assert_eq!(java.ask("lab.Shop total 1"), count.to_string());
        injected.end();
        if [WARM_AFTER, FAULTS].contains(&count) {
            readings.push(read());
        }
    }
    let [early, late] = [readings[0], readings[1]];
    let show = |(metaspace, threads, descriptors, _): (f64, usize, usize, f64)| {
        format!("{metaspace:.0} KiB, {threads}, {descriptors}")
    };
    let per_fault = (late.0 - early.0) * 1024.0 / f64::from(FAULTS - WARM_AFTER);
    row(
        &format!(
            "Java {version}: metaspace, threads and descriptors after {FAULTS} faults, against {WARM_AFTER}"
        ),
        &show(late),
        &show(early),
        &format!("{per_fault:+.0} bytes a fault"),
        "under 1 KiB a fault; no more",
        per_fault < 1024.0 && late.1 <= early.1 && late.2 <= early.2,
    );
    aside(
        "Its resident memory",
        &format!("{:.0} MiB, from {:.0}", late.3, early.3),
    );
    let loading = format!(
        "{:.0} µs, from {loading_before:.0} before any",
        micros_per_class()
    );
    aside("Its loading of a class", &loading);
}
