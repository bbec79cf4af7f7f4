//! The faults inside a JVM, through an agent and in containers. What the engine does in there is
//! tested on more versions and libraries in `tests/jvm/`.

mod blade;
mod slow;

use faultd_tests::agent::Agent;
use faultd_tests::pod::Pod;
use faultd_tests::programs::timed;
use faultd_tests::{MIB, eventually, number, snapshot};

const TOTAL: &str = "lab.Shop total 1";
const POSITION: &str = "lab.Cart position";

#[test]
fn a_locked_down_jvm_feels_each_fault_and_ends_one_by_itself() {
    let mut agent = Agent::start();
    let pod = Pod::with_locked_down_java("shop");
    let target = format!("{} --for 10m", pod.name);
    assert_eq!(pod.ask_java(TOTAL), "10");
    let position = pod.ask_java(POSITION);
    let before = snapshot::of(&pod);

    let uid = agent.inject(&format!("jvm-attach --pod {target}"));
    assert_eq!(
        number(&agent.recover(&uid)["jvm"]["pid"]),
        f64::from(pod.app.pid)
    );

    pod.ask_java("lab.Services log");
    let uid = agent.inject(&format!(
        "jvm-call --pod {target} --library log --match logger=shop --delay 2s"
    ));
    assert!(timed(|| pod.ask_java("lab.Services log")).1 >= 2.0);
    assert_eq!(number(&agent.recover(&uid)["jvm"]["faulted"]), 1.0);

    let heap = || number(&pod.ask_java("lab.Vitals heap").into()) / MIB as f64;
    let uid = agent.inject(&format!("jvm-pressure --pod {target} --heap 50%"));
    assert!(heap() > 25.0);
    agent.recover(&uid);
    assert!(heap() < 10.0);
    assert_eq!(snapshot::of(&pod), before);

    let method = "--class lab.Cart --method * --delay 1h --skip 1";
    let uid = agent.inject(&format!("jvm-method --pod {} --for 8s {method}", pod.name));
    agent.kill_with_watchdog();
    assert_ne!(pod.ask_java(POSITION), position);
    let (answer, seconds) = timed(|| pod.ask_java(TOTAL));
    assert!(
        answer == "10" && (2.0..9.0).contains(&seconds),
        "{answer} after {seconds} s"
    );
    eventually(20, "the class is restored", || {
        pod.ask_java(POSITION) == position
    });
    agent.launch();
    let evidence = &agent.ends(&uid, "EXPIRED", 20)["evidence"]["jvm"];
    assert!(
        evidence["restored"] == true && evidence["faulted"] == "1",
        "{evidence}"
    );
    assert_eq!(snapshot::of(&pod), before);
}
