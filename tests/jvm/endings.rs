//! How a fault on calls ends, and what it leaves.

use faultd_tests::own_jvm::{Java, each_java};
use faultd_tests::programs::timed;
use faultd_tests::{eventually, pause};
use serde_json::json;

use crate::{on_cart, warm};

/// Asks the JVM whether the class's code is its own again, after one fault.
fn is_restored(java: &Java, position_before: &str) -> bool {
    match java.version {
        "8" => java.ask("lab.Vitals redefinitions lab.Cart") == "2",
        _ => java.ask("lab.Cart position") == position_before,
    }
}

#[test]
fn with_nobody_to_end_it_a_fault_ends_at_its_deadline_and_the_class_is_restored() {
    for java in each_java("").map(warm) {
        let position = java.ask("lab.Cart position");
        let fault = on_cart("*", json!({"delay": "1h", "count": 1, "skip": 1}));
        let injected = java.try_inject(&fault, 1.5).unwrap();
        assert_eq!(java.ask("lab.Shop total 1"), "10");
        std::thread::scope(|threads| {
            let held = threads.spawn(|| timed(|| java.ask("lab.Shop total 1")));
            eventually(5, "it is held", || injected.evidence().faulted == 1);
            assert!(!is_restored(&java, &position));
            let (answer, seconds) = held.join().unwrap();
            assert!(
                answer == "10" && seconds > 0.5,
                "{answer} after {seconds} s"
            );
        });
        eventually(10, "it is restored", || is_restored(&java, &position));
    }
}

#[test]
fn a_recovery_frees_held_threads_and_they_do_not_throw() {
    for java in each_java("").map(warm) {
        let action = json!({"delay": "1h", "throw": "java.lang.IllegalStateException"});
        let injected = java.inject(&on_cart("total", action));
        std::thread::scope(|threads| {
            let held = [(); 5].map(|()| threads.spawn(|| java.ask("lab.Shop total 1")));
            eventually(10, "they are held", || injected.evidence().faulted == 5);
            injected.end();
            assert_eq!(held.map(|thread| thread.join().unwrap()), ["10"; 5]);
        });
    }
}

#[test]
fn a_fault_that_is_loaded_and_never_armed_does_nothing() {
    let java = warm(Java::start("17", ""));
    let loaded = java.load(&on_cart("total", json!({"return": 0}))).unwrap();
    assert_eq!(java.ask("lab.Shop total 1"), "10");
    assert_eq!(loaded.end().seen, 0);
}

#[test]
fn two_faults_on_one_method_both_act_and_end_apart() {
    for java in each_java("").map(warm) {
        let returning = java.inject(&on_cart("total(int)", json!({"return": 5})));
        let delaying = java.inject(&on_cart("total(int)", json!({"delay": "200ms"})));
        let (answer, seconds) = timed(|| java.ask("lab.Shop total 1"));
        assert!(
            answer == "5" && seconds >= 0.2,
            "{answer} after {seconds} s"
        );
        assert_eq!(returning.end().faulted, 1);
        assert_eq!(java.ask("lab.Shop total 1"), "10");
        let evidence = delaying.end();
        assert_eq!([evidence.rewritten_methods, evidence.faulted], [1, 2]);
    }
}

#[test]
fn many_faults_leave_no_thread_descriptor_or_engine_behind() {
    for java in each_java("-XX:+UseSerialGC").map(warm) {
        let metaspace = || {
            java.ask("lab.Vitals heap");
            java.figure("lab.Vitals pool Metaspace")
        };
        let cycle = |count: u32| {
            for value in 0..count {
                let injected = java.inject(&on_cart("total", json!({"return": value})));
                assert_eq!(java.ask("lab.Shop total 1"), value.to_string());
                injected.end();
            }
            // The threads that have just finished must have gone.
            pause(0.2);
            (
                java.threads("Thread-").len() + java.threads("faultd").len(),
                java.count("fd"),
            )
        };
        let first = cycle(10);
        let before = metaspace();
        assert_eq!(cycle(10), first);
        let after = metaspace();
        let _injected = java.inject(&on_cart("total", json!({"return": 0})));
        let of_one_engine = metaspace() - after;
        assert!(after - before < of_one_engine, "{before} grew to {after}");
    }
}
