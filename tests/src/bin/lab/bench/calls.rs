//! What the faults on calls cost the calls and the processes that they are not aimed at.

use faultd_tests::agent::Agent;
use faultd_tests::command::{run, write};
use faultd_tests::pod::Pod;
use faultd_tests::programs::BIN;
use faultd_tests::{median, number};

use super::{aside, row};

/// The emulator's speed drifts, so each way is measured in each round.
const ROUNDS: usize = 9;

const READ: &str = "meter read /memory/file";
const UNDER_STRACE: &str =
    "strace -f -qq -o /dev/null -P /scratch/file -e trace=pread64 -e inject=pread64:error=EIO";
const UNDER_FAKETIME: &str =
    "FAKETIME=+1h LD_PRELOAD=/usr/lib/x86_64-linux-gnu/faketime/libfaketimeMT.so.1";

/// Microseconds for each call.
fn inside(pod: &Pod, line: &str) -> f64 {
    number(&pod.shell(line).success().trim().into())
}

/// The medians of each figure that `measure` gives, without the fault and with it.
fn without_and_with<const N: usize>(
    agent: &Agent,
    injection: &str,
    measure: impl Fn() -> [f64; N],
) -> [(f64, f64); N] {
    let mut without = Vec::new();
    let mut with = Vec::new();
    for _ in 0..ROUNDS {
        without.push(measure());
        let uid = agent.inject(injection);
        with.push(measure());
        agent.recover(&uid);
    }
    let middle = |rounds: &[[f64; N]], index: usize| {
        median(&Vec::from_iter(rounds.iter().map(|round| round[index])))
    };
    std::array::from_fn(|index| (middle(&without, index), middle(&with, index)))
}

fn usual(measure: impl Fn() -> f64) -> f64 {
    median(&Vec::from_iter((0..ROUNDS).map(|_| measure())))
}

/// Compares speeds, from the times of one call.
fn speed(measure: &str, (baseline, ours): (f64, f64), least: f64) {
    let ratio = baseline / ours;
    let show = |ratio: f64| match least {
        ..1.0 => format!("{:.0}%", 100.0 * ratio),
        _ => format!("{ratio:.1} ×"),
    };
    row(
        measure,
        &format!("{ours:.2} µs"),
        &format!("{baseline:.2} µs"),
        &show(ratio),
        &format!("≥ {}", show(least)),
        ratio >= least,
    );
}

pub fn all(agent: &mut Agent) {
    let pod = Pod::with_programs("metered");
    let file = pod.on_node("/memory").join("file");
    write(&file, [1; 4096]);
    write(pod.on_node("/scratch").join("file"), []);
    pod.launch(&format!("{BIN}/meter idle"));
    let on_pod = |fault: &str| format!("{fault} --pod {} --for 10m", pod.name);
    let on_node = || number(&run(&format!("meter read {}", file.display())).trim().into());

    let under_strace = usual(|| inside(&pod, &format!("{UNDER_STRACE} {READ}")));
    for (name, action) in [
        ("error", "--operation read --error EIO"),
        ("delay", "--operation read --delay 1s"),
    ] {
        let injection = on_pod(&format!("io --path /scratch {action}"));
        let [target, others] =
            without_and_with(agent, &injection, || [inside(&pod, READ), on_node()]);
        speed(
            &format!("A read of the target's that an `io` {name} does not match"),
            target,
            0.8,
        );
        speed(
            "The same, against `strace -e inject`",
            (under_strace, target.1),
            20.0,
        );
        speed(
            &format!("Another process's read, beside an `io` {name}"),
            others,
            0.95,
        );
    }

    let injection = on_pod("clock --offset 1h");
    let [(plain, skewed)] = without_and_with(agent, &injection, || [inside(&pod, "meter clock")]);
    let faked = usual(|| inside(&pod, &format!("{UNDER_FAKETIME} meter clock")));
    speed(
        "A skewed `clock_gettime`, against libfaketime",
        (faked, skewed),
        1.0,
    );
    aside("A `clock_gettime` with no fault", &format!("{plain:.2} µs"));

    // QEMU runs all of a page that has a breakpoint one instruction at a time.
    for (function, measure) in [
        (
            "far_off",
            "Code that does not reach a `native` fault's function",
        ),
        ("nearby", "The same, in the function's own 4 KiB page"),
    ] {
        let injection = on_pod(&format!(
            "native --function {function} --binary meter --return 0"
        ));
        let [computing] = without_and_with(agent, &injection, || [inside(&pod, "meter compute")]);
        speed(measure, computing, 0.98);
    }

    let injection = on_pod("syscall --call getsid --error EIO");
    let [(plain, traced)] = without_and_with(agent, &injection, || [inside(&pod, READ)]);
    aside(
        "A read under a `syscall` fault on another call",
        &format!("{traced:.0} µs, from {plain:.2}"),
    );
}
