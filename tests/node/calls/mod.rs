//! The faults that act on a program's own calls: io, syscall, clock and native.

mod blade;
mod clock;
mod io;
mod io_errors;
mod native;
mod node_clock;
mod syscall;
mod tracing;

use faultd_tests::number;
use serde_json::Value;

/// The calls that were seen, matched and faulted.
fn counts(evidence: &Value) -> [f64; 3] {
    ["seen", "matched", "faulted"].map(|name| number(&evidence["calls"][name]))
}

/// What people who run Graviton nodes get.
mod on_arm64 {
    use faultd_tests::agent::Agent;
    use faultd_tests::pod::WEB;

    #[test]
    fn what_needs_a_tracer_is_refused() {
        let agent = Agent::start();
        for fault in [
            "io --path /scratch --delay 1s",
            "syscall --call getsid --error EIO",
            "clock --offset 1h",
            "native --function main --delay 1s",
        ] {
            let inject = format!("inject {fault} --pod {}", WEB.name);
            agent.refuses(&inject, "FAILED_PRECONDITION", "only on x86-64");
        }
    }
}

mod on_old_linux {
    use faultd_tests::agent::Agent;
    use faultd_tests::pod::WEB;

    #[test]
    fn a_kernel_without_the_hook_is_refused_with_the_remedy() {
        let inject = format!("inject io --pod {} --path /scratch --error EIO", WEB.name);
        Agent::start().refuses(&inject, "FAILED_PRECONDITION", "use Linux 5.11 or later");
    }
}
