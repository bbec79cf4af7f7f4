//! One request for each kind of fault. Whatever is listed here is in the crash matrix and the journal fixture.

use crate::pod::Pod;

/// The process that the process faults choose, and the port on which it takes orders.
pub const VICTIM: (&str, u16) = ("victim", 9);

/// The fault, and its flags.
pub const EVERY_FAULT: [(&str, &str); 13] = [
    ("network", "--delay 50ms --loss 1% --direction both --except-port 53"),
    ("cpu", "--cores 0.1"),
    ("memory", "--size 16Mi"),
    ("disk-fill", "--path /scratch --size 8Mi"),
    ("port-hold", "--port 8080"),
    ("disk-burn", "--path /scratch --write --block 4Ki"),
    ("throttle", "--cores 0.2 --path /scratch --write-rate 1Mi"),
    ("pause", ""),
    ("pid-exhaust", ""),
    ("process-stop", "--name victim"),
    ("process-kill", "--name victim --signal USR1"),
    ("container-kill", ""),
    ("pod-kill", ""),
];

pub fn is_one_shot(fault: &str) -> bool {
    faultd_proto::catalogue::named(fault).expect("a fault").one_shot
}

/// The arguments of `faultctl`.
pub fn injection(fault: &str, pod: &Pod, uid: &str) -> String {
    let (_, flags) = EVERY_FAULT
        .iter()
        .find(|(name, _)| *name == fault)
        .unwrap_or_else(|| panic!("list {fault} in EVERY_FAULT"));
    format!(
        "inject {fault} --pod {} --uid {uid} {flags} {}",
        pod.name,
        if is_one_shot(fault) { "" } else { "--for 10m" }
    )
}
