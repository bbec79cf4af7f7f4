//! `jvm-pressure`, in JVMs with small limits.

use faultd_tests::command::keyed;
use faultd_tests::own_jvm::{Java, each_java};
use faultd_tests::{MIB, eventually};
use serde_json::{Value, json};

const MIBS: f64 = MIB as f64;

/// A JVM that so much as meets the error exits.
const FRAGILE: &str = "-XX:+ExitOnOutOfMemoryError";

fn pressure(settings: Value) -> Value {
    json!({"jvm-pressure": settings})
}

#[test]
fn the_heap_is_filled_and_gives_way_before_an_error() {
    for collector in ["-XX:+UseG1GC", "-XX:+UseSerialGC"] {
        for java in each_java(&format!("-Xmx128m {collector} {FRAGILE}")) {
            let injected = java.inject(&pressure(json!({"heap": "100%"})));
            let limit = injected.evidence().limit_bytes as f64;
            eventually(10, "it is at 90%", || {
                (0.85..0.93).contains(&(java.figure("lab.Vitals heap") / limit))
            });
            assert_eq!(java.ask("lab.Vitals keepHeap 60"), "ok");
            java.ask("lab.Vitals keepHeap 0");
            injected.end();
            assert!(java.figure("lab.Vitals heap") < 15.0 * MIBS);
        }
    }
}

#[test]
fn a_heap_that_is_full_causes_an_error_and_is_still_emptied() {
    for java in each_java("-Xmx64m") {
        let injected = java.inject(&pressure(json!({"heap": "80%", "allow-oom": true})));
        assert!(
            java.ask("lab.Vitals keepHeap 30")
                .contains("OutOfMemoryError")
        );
        injected.end();

        let full = pressure(json!({"heap": "100%", "allow-oom": true}));
        assert!(java.inject(&full).end().held_bytes > 45 * MIB);
        assert_eq!(java.ask("lab.Vitals keepHeap 30"), "ok");
        java.ask("lab.Vitals keepHeap 0");

        let unattended = java.try_inject(&full, 2.0).unwrap();
        eventually(20, "it ends by itself", || unattended.evidence().restored);
        assert_eq!(java.ask("lab.Vitals keepHeap 30"), "ok");
    }
}

#[test]
fn a_load_keeps_to_its_own_limit_and_to_the_containers() {
    let java = Java::start("17", "-Xmx512m");
    let injected = java.inject(&pressure(json!({"heap": "80%", "at-most": "20Mi"})));
    assert!((20.0..30.0).contains(&(java.figure("lab.Vitals heap") / MIBS)));
    injected.end();

    let memory = |key| keyed(format!("/proc/{}/status", java.pid()), key) / 1024.0;
    let most = memory("VmRSS") + 100.0;
    let pages = faultd_proto::quantity::whole(most * MIBS) / rustix::param::page_size() as u64;
    let loaded = java.load_with(&pressure(json!({"heap": "80%"})), |request| {
        request.limit_pages(pages)
    });
    let injected = loaded.unwrap().arm(600.0).unwrap();
    assert!(
        injected.summary().contains("no more memory to spare"),
        "{}",
        injected.summary()
    );
    java.ask("lab.Vitals heap");
    let peak = memory("VmHWM");
    assert!((most - 60.0..most).contains(&peak), "{peak} MiB of {most}");
    injected.end();

    let available = faultd_proto::quantity::whole(keyed("/proc/meminfo", "MemAvailable")) << 10;
    for (floor, is_filled) in [(available / 2, true), (available * 2, false)] {
        let loaded = java.load_with(&pressure(json!({"heap": "20%"})), |request| {
            request.leave_available(floor)
        });
        assert_eq!(
            loaded.unwrap().arm(600.0).unwrap().end().held_bytes > 0,
            is_filled
        );
    }
}

#[test]
fn direct_memory_is_filled_and_freed_with_no_collection() {
    for java in each_java("-XX:MaxDirectMemorySize=40m -XX:+DisableExplicitGC") {
        let direct = || java.figure("lab.Vitals direct") / MIBS;
        let injected = java.inject(&pressure(json!({"direct-memory": "75%"})));
        assert!((30.0..31.0).contains(&direct()), "{}", direct());
        assert_eq!(java.ask("lab.Vitals keepDirect 8"), "ok");
        eventually(5, "it gives way", || direct() < 31.0);
        injected.end();
        assert!(direct() < 8.5);

        let injected = java.inject(&pressure(
            json!({"direct-memory": "95%", "allow-oom": true}),
        ));
        assert!(
            java.ask("lab.Vitals keepDirect 3")
                .contains("OutOfMemoryError")
        );
        injected.end();
        assert_eq!(java.ask("lab.Vitals keepDirect 20"), "ok");
    }
}

#[test]
fn direct_memory_gives_way_to_a_buffer_that_does_not_fit() {
    for java in each_java("-XX:MaxDirectMemorySize=64m") {
        let _injected = java.inject(&pressure(json!({"direct-memory": "90%"})));
        assert_eq!(java.ask("lab.Vitals keepDirect 20"), "ok");
        eventually(10, "it fills the rest again", || {
            java.figure("lab.Vitals direct") > 57.0 * MIBS
        });
    }
}

#[test]
fn metaspace_is_filled_and_freed() {
    let metaspace = |java: &Java| java.figure("lab.Vitals pool Metaspace") / MIBS;
    for java in each_java(&format!("-XX:MaxMetaspaceSize=64m {FRAGILE}")) {
        let injected = java.inject(&pressure(json!({"metaspace": "100%"})));
        assert!(
            (50.0..59.0).contains(&metaspace(&java)),
            "{}",
            injected.summary()
        );
        // This needs more than is left.
        assert_eq!(java.ask("lab.Vitals useClasses 10"), "ok");
        injected.end();
        assert!(metaspace(&java) < 30.0);
    }
    for java in each_java("-XX:MaxMetaspaceSize=32m") {
        metaspace(&java);
        let injected = java.inject(&pressure(json!({"metaspace": "100%", "allow-oom": true})));
        let answer = java.ask("lab.Vitals useClasses 10");
        assert!(answer.contains("OutOfMemoryError"), "{answer}");
        injected.end();
        assert!(metaspace(&java) < 16.0);
    }
    let unlimited = Java::start("17", "");
    unlimited.refuses(&pressure(json!({"metaspace": "50%"})), "give at-most");
    let _injected = unlimited.inject(&pressure(json!({"metaspace": "50%", "at-most": "30Mi"})));
    assert!((30.0..45.0).contains(&metaspace(&unlimited)));
}

#[test]
fn the_code_cache_fills_and_not_metaspace() {
    // An idle Java 8 sweeps dead code away in parts, one every 5 s.
    let sweeping = "-XX:+IgnoreUnrecognizedVMOptions -XX:NmethodSweepFraction=1 -XX:NmethodSweepCheckInterval=1";
    let limits = "-XX:ReservedCodeCacheSize=24m -XX:MaxMetaspaceSize=32m";
    for java in each_java(&format!("{limits} {sweeping} {FRAGILE}")) {
        let code = || java.figure("lab.Vitals pool Code") / MIBS;
        let injected = java.inject(&pressure(json!({"code-cache": "70%"})));
        eventually(60, "it is at its level", || code() > 16.0);
        assert!(java.figure("lab.Vitals pool Metaspace") < 10.0 * MIBS);
        assert!(!java.log().contains("CodeCache is full"));
        injected.end();
        eventually(30, "the code is dropped", || code() < 9.0);
    }
    Java::start("17", "-Xint").refuses(&pressure(json!({"code-cache": "50%"})), "-Xint");
}

#[test]
fn threads_are_added_and_all_leave() {
    for java in each_java("") {
        let injected = java.inject(&pressure(json!({"threads": 200})));
        assert!(java.count("task") > 200);
        assert_eq!(injected.end().threads, 200);
        eventually(5, "they have left", || java.count("task") < 50);
    }
}

#[test]
fn busy_threads_take_cpu_until_the_end() {
    let java = Java::start("17", "");
    let ticks_of_the_load = || java.threads("faultd-load");
    for load in [json!({"busy-threads": 1}), json!({"cpu": "30%"})] {
        let injected = java.inject(&pressure(load));
        eventually(10, "each has spun", || {
            ticks_of_the_load()
                .iter()
                .min()
                .is_some_and(|ticks| *ticks >= 10)
        });
        let count = ticks_of_the_load().len() as u64;
        assert_eq!(injected.end().threads, count);
        eventually(5, "they have left", || ticks_of_the_load().is_empty());
    }
}

#[test]
fn full_collections_are_counted_by_the_jvm_too() {
    for java in each_java("") {
        let before = java.figure("lab.Vitals collections");
        let injected = java.inject(&pressure(json!({"full-gc": "10ms", "count": 5})));
        eventually(10, "five are done", || injected.evidence().collections == 5);
        assert!(java.figure("lab.Vitals collections") >= before + 5.0);
        assert_eq!(injected.end().collections, 5);
    }
    let deaf = Java::start("17", "-XX:+DisableExplicitGC");
    deaf.refuses(&pressure(json!({"full-gc": "1s"})), "DisableExplicitGC");
}
