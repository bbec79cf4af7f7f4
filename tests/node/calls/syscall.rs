//! System calls that fail or are slow.

use faultd_tests::agent::Agent;
use faultd_tests::command::run;
use faultd_tests::pod::{DB, Pod};
use faultd_tests::programs::timed;

use super::counts;

#[test]
fn calls_fail_or_wait_by_count_step_and_name() {
    let agent = Agent::start();
    let pod = Pod::with_programs("calls");
    let shop = pod.open_shop("shop");
    let inject = |flags: &str| agent.inject(&format!("syscall --pod {} {flags}", pod.name));

    let uid = inject("--call getsid --error EIO --skip 1 --step 2 --count 3");
    assert_eq!(pod.ask("calls 4"), "0 5 0 5");
    assert_eq!(pod.ask("calls 4"), "0 5 0 0");
    let [seen, matched, faulted] = counts(&agent.recover(&uid));
    assert!(
        seen > matched && [matched, faulted] == [6.0, 3.0],
        "{seen} {matched} {faulted}"
    );

    // A container's filter gives its own errno for a skipped call, and a stricter one kills.
    let uid = inject("--process shop --call getsid --call mkdir --call mkdirat --error ENOSPC");
    assert_eq!(pod.ask("filtered-calls 2"), "28 28");
    assert_eq!(pod.ask("strict-calls 2"), "0 0");
    pod.shell("mkdir /scratch/spared").success();
    assert_eq!(agent.recover(&uid)["calls"]["missed"], "2");

    let uid = inject("--call fsync --error EDQUOT");
    assert!(
        pod.order("write /scratch/file 0")
            .contains("quota exceeded")
    );
    pod.shell("sync /etc/passwd").fails_saying("quota exceeded");
    run("sync /etc/passwd");
    assert!(!DB.order("write /scratch/file 0").starts_with("error"));
    agent.recover(&uid);

    let uid = agent.inject(&format!("syscall --pid {shop} --call getsid --delay 300ms"));
    let (results, seconds) = timed(|| pod.ask("calls 3"));
    assert!(
        results == "0 0 0" && seconds >= 0.9,
        "{results} in {seconds} s"
    );
    assert_eq!(faultd_tests::programs::held_threads(pod.app.pid), [""; 0]);
    assert_eq!(counts(&agent.recover(&uid))[2], 3.0);

    let nobody = "--call getsid --error EIO --process none";
    agent.refuses(
        &format!("inject syscall --pod {} {nobody}", pod.name),
        "NOT_FOUND",
        "no process",
    );
    for (flags, words) in [
        ("--call conect --error EIO", "did you mean connect"),
        ("--call connect --error EIOO", "did you mean EIO"),
        ("--call exit_group --error EIO", "cannot fail"),
    ] {
        agent
            .ctl(&format!("inject syscall --pod {} {flags}", pod.name))
            .fails_saying(words);
    }
}
