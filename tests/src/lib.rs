//! What the black-box tests, the demo and the benchmark share. It drives the real binaries, makes
//! pods through CRI, and measures with the kernel's own figures.

pub mod agent;
pub mod agent_stand_in;
pub mod bpf;
pub mod certificates;
pub mod clients;
pub mod cloud;
pub mod command;
pub mod faults;
pub mod names;
pub mod namespace;
pub mod nginx;
#[cfg(feature = "lab")]
pub mod own_jvm;
pub mod pod;
pub mod programs;
pub mod runtime_stand_in;
pub mod servers;
pub mod snapshot;
pub mod throughput;
pub mod traffic;
pub mod worker_kills;

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde_json::Value;

pub const MIB: u64 = 1 << 20;

/// Faults never run on the machine that builds them.
pub fn require_lab() {
    assert!(
        std::path::Path::new("/run/faultd-lab").exists(),
        "this runs only inside the lab VM; use make"
    );
}

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| {
        tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .expect("a runtime")
    });
    RUNTIME.block_on(work)
}

pub fn pause(seconds: f64) {
    std::thread::sleep(Duration::from_secs_f64(seconds));
}

/// Polls until `holds`, and fails after `seconds`.
#[track_caller]
pub fn eventually(seconds: u64, what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(
            start.elapsed().as_secs() < seconds,
            "not within {seconds} s: {what}"
        );
        std::thread::sleep(
            (start.elapsed() / 5).clamp(Duration::from_millis(20), Duration::from_millis(500)),
        );
    }
}

/// Protobuf's JSON has 64-bit numbers as strings.
#[track_caller]
pub fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .or_else(|| value.as_str()?.parse().ok())
        .unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is not text"))
}

#[track_caller]
pub fn assert_near(what: &str, measured: f64, expected: f64, tolerance: f64) {
    assert!(
        (measured - expected).abs() <= tolerance,
        "{what}: measured {measured:.3}, expected {expected} ± {tolerance:.3}"
    );
}

pub fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank =
        faultd_proto::quantity::whole((share * sorted.len() as f64).ceil()).saturating_sub(1);
    sorted
        .get(usize::try_from(rank).expect("a small number"))
        .copied()
        .unwrap_or(f64::NAN)
}

pub fn median(values: &[f64]) -> f64 {
    quantile(values, 0.5)
}
