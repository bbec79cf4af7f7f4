//! What every fault that traces a target must get right.

use faultd_tests::agent::Agent;
use faultd_tests::command::{Running, processes, signal, state_of, words};
use faultd_tests::eventually;
use faultd_tests::pod::{APP_PORT, Pod};
use faultd_tests::programs::{BIN, held_threads};
use faultd_tests::worker_kills::{Busy, kill_workers};
use rustix::process::Signal;

/// `make soak` does 500.
const KILLS: u32 = 3;

#[test]
fn a_busy_target_survives_the_deaths_of_its_tracers() {
    let agent = Agent::start();
    let busy = Busy::start();
    for fault in ["syscall", "clock", "native"] {
        kill_workers(&agent, &busy, fault, KILLS);
    }
}

#[test]
fn with_io_a_busy_target_survives_too() {
    kill_workers(&Agent::start(), &Busy::start(), "io", KILLS);
}

#[test]
fn a_process_that_has_a_tracer_or_is_32_bit_is_refused() {
    let agent = Agent::start();
    let pod = Pod::with_programs("untraceable");
    let clock = format!("inject clock --pod {} --offset 1h", pod.name);
    let uid = agent.inject(&format!(
        "syscall --pod {} --call getsid --error EIO",
        pod.name
    ));
    agent.refuses(&clock, "FAILED_PRECONDITION", &format!("experiment {uid}"));

    // One that starts during a fault is left alone, and counted.
    let old = pod.launch(&format!("{BIN}/idle32"));
    eventually(5, "it is let go", || held_threads(old).is_empty());
    assert_eq!(agent.recover(&uid)["calls"]["skippedProcesses"], "1");
    agent.refuses(&clock, "FAILED_PRECONDITION", "is a 32-bit process");
    signal(old, Signal::KILL);

    let debugger = Running::start(&mut words(&format!(
        "strace -qq -o /dev/null -p {}",
        pod.app.pid
    )));
    eventually(10, "strace has it", || {
        !held_threads(pod.app.pid).is_empty()
    });
    agent.refuses(
        &clock,
        "FAILED_PRECONDITION",
        &format!("traced by PID {}", debugger.pid()),
    );
}

mod slow {
    use faultd_tests::faults::{VICTIM, injection};
    use faultd_tests::programs::timed;
    use faultd_tests::{number, pause};

    use super::*;

    #[test]
    fn a_traced_target_can_be_stopped_continued_and_can_crash() {
        let agent = Agent::start();
        let pod = Pod::start("controlled");
        let uid = agent.inject(&format!(
            "syscall --pod {} --call getsid --error EIO",
            pod.name
        ));
        signal(pod.app.pid, Signal::STOP);
        pause(1.0);
        assert_eq!(pod.try_order(APP_PORT, "hello", 1.0), None);
        signal(pod.app.pid, Signal::CONT);
        assert_eq!(pod.order("hello"), "ok");

        // The end of a fault does not continue a process that someone else has stopped.
        signal(pod.app.pid, Signal::STOP);
        pause(1.0);
        agent.recover(&uid);
        eventually(5, "it stays stopped", || state_of(pod.app.pid) == Some('T'));
        signal(pod.app.pid, Signal::CONT);

        let uid = agent.inject(&format!("clock --pod {} --offset 1h", pod.name));
        pod.try_order(APP_PORT, "crash", 0.1);
        agent.ends(&uid, "TARGET_GONE", 15);
        eventually(10, "it has died of SIGSEGV", || {
            pod.app.exit_code() == Some(139)
        });
    }

    #[test]
    fn a_held_thread_goes_on_at_the_end_even_if_the_worker_is_frozen() {
        let mut agent = Agent::start();
        let pod = Pod::with_programs("held");
        pod.open_shop("shop");
        let inject = format!(
            "syscall --pod {} --call getsid --delay 1h --for 4s",
            pod.name
        );
        agent.inject(&inject);
        assert!((2.0..6.0).contains(&timed(|| pod.ask("calls 1")).1));

        agent.ctl("recover --all").success();
        let uid = agent.inject(&inject.replace("4s", "5m"));
        signal(processes("faultd worker")[0], Signal::STOP);
        assert_eq!(pod.ask("calls 1"), "0");
        agent.ends(&uid, "DISTURBED", 10);

        agent.inject(&inject);
        signal(processes("faultd worker")[0], Signal::STOP);
        agent.kill_with_watchdog();
        assert!((2.0..8.0).contains(&timed(|| pod.ask("calls 1")).1));
        assert_eq!(processes("faultd"), [0; 0]);
        agent.launch();
    }

    #[test]
    fn with_io_each_follows_its_container_and_can_be_disabled() {
        let agent = Agent::start();
        let mut pod = Pod::start("reborn");
        let flags = [
            "io --path /scratch --operation fsync --error EIO",
            "syscall --call fsync --error EIO",
            "clock --offset 1h",
            "native --function workload::obey --delay 1ms",
        ];
        for fault in flags {
            let uid = agent.inject(&format!("{fault} --pod {} --follow --for 5m", pod.name));
            pod.app.stop();
            eventually(15, "it waits", || {
                agent.get(&uid)["state"] == "STATE_INJECTING"
            });
            pod.restart_app();
            eventually(30, "it is on the successor", || {
                agent.get(&uid)["state"] == "STATE_ACTIVE"
            });
            pod.order("write /scratch/file 0");
            let evidence = agent.recover(&uid);
            match evidence.get("clock") {
                Some(clock) => assert_eq!(clock["shiftedProcesses"], 1),
                None => assert!(
                    number(&evidence["calls"]["faulted"]) > 0.0,
                    "{fault}: {evidence}"
                ),
            }
        }

        pod.spawn(VICTIM.0, VICTIM.1);
        let strict = Agent::with("--disabled-faults io,syscall,clock,native");
        for fault in faultd_tests::worker_kills::FAULTS {
            strict.refuses(
                &injection(fault, &pod, fault),
                "PERMISSION_DENIED",
                "disabled",
            );
        }
    }

    #[test]
    fn with_io_they_reach_a_pod_with_no_privilege_and_a_user_namespace() {
        let agent = Agent::start();
        for user_namespace in [false, faultd_tests::pod::has_systemd()] {
            let spec = faultd_tests::pod::Spec {
                locked_down: !user_namespace,
                user_namespace,
                ..Default::default()
            };
            let pod = Pod::with("confined", spec);
            for fault in [
                "io --path /memory --operation fsync --delay 1s",
                "syscall --call fsync --delay 1s",
                "native --function workload::obey --delay 1s",
            ] {
                let uid = agent.inject(&format!("{fault} --pod {}", pod.name));
                assert!(
                    timed(|| pod.order("write /memory/file 0")).1 >= 1.0,
                    "{fault}"
                );
                agent.recover(&uid);
            }
            let uid = agent.inject(&format!("clock --pod {} --offset 1h", pod.name));
            assert_eq!(agent.recover(&uid)["clock"]["shiftedProcesses"], 1);
        }
    }
}
