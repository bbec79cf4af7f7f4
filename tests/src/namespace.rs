//! A process with a network namespace and a veth of its own, which is what a pod's network is.

use crate::command::{Running, run, words, write};
use crate::eventually;

const SETUP: &str =
    "link add eth0 type veth peer name outside\nlink set eth0 addrgenmode none up\n";

/// Dropping it ends the process.
pub struct Namespace(Running);

impl Namespace {
    pub fn start() -> Self {
        crate::require_lab();
        let process = Running::start(&mut words("unshare --net workload"));
        eventually(10, "it is in its namespace", || {
            std::fs::read_link(format!("/proc/{}/exe", process.pid()))
                .is_ok_and(|program| program.ends_with("workload"))
        });
        write("/tmp/veth", SETUP);
        run(&format!(
            "nsenter -t {} -n ip -batch /tmp/veth",
            process.pid()
        ));
        Self(process)
    }

    pub fn pid(&self) -> u32 {
        self.0.pid()
    }
}
