//! Black-box tests of one node. They run inside the lab VM, one at a time, in one boot.

#![cfg(test)]

mod api;
mod bad_disk;
mod blade;
mod bpf;
mod calls;
mod cli;
mod cpu;
mod crash_matrix;
mod crowded;
mod disk;
mod distributions;
mod dns;
mod docker;
mod fail_safe;
mod fences;
mod files;
mod fixture;
mod follow;
mod http;
mod image;
mod impairments;
mod jvm;
mod kernels;
mod kills;
mod matching;
mod memory;
mod meshes;
mod moved;
mod network_safety;
mod nginx;
mod on_time;
mod processes;
mod reconciler;
mod resets;
mod runtimes;
mod security;
mod sidecars;
mod stacking;
mod systemd;
mod takeover;
mod targets;
mod units;
mod upgrade;
mod user_namespaces;
mod watchdog;

use faultd_tests::assert_near;

/// Emulation adds a few milliseconds to any packet, and a delay can never be short.
#[track_caller]
fn assert_delay(what: &str, measured: f64, expected: f64) {
    assert_near(what, measured, expected + 7.0, 8.0);
}
