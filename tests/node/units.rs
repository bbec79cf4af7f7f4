//! Units of the node's systemd that are stopped for a time.

use faultd_tests::agent::Agent;
use faultd_tests::command::{run, shell};
use faultd_tests::nginx::Service;
use faultd_tests::{assert_near, eventually};

fn our_units() -> String {
    run("systemctl list-units --all --no-legend faultd-*")
}

#[test]
fn systemd_starts_a_unit_and_its_dependent_again_with_faultd_dead() {
    let mut agent = Agent::with("--allow-node-faults");
    let base = Service::idle("lab-base", "");
    let dependent = Service::idle("lab-dependent", "Requires=lab-base.service");
    let neighbour = Service::idle("lab-neighbour", "Wants=lab-base.service");
    let untouched = neighbour.pid();
    let uid = agent.inject("systemd-stop --node --unit lab-base --for 5s");
    agent.kill_with_watchdog();
    assert!(!base.is_active() && !dependent.is_active());
    eventually(15, "both are back", || {
        base.is_active() && dependent.is_active()
    });
    let seconds = |property| base.show(property).parse::<f64>().unwrap() / 1e6;
    let down = seconds("ActiveEnterTimestampMonotonic") - seconds("ActiveExitTimestampMonotonic");
    assert_near("the time that it was down", down, 5.0, 1.5);

    let restarted = base.pid();
    agent.launch();
    let record = agent.ends(&uid, "EXPIRED", 10);
    let stopped = &record["evidence"]["systemd"]["stoppedUnits"];
    assert_eq!(
        *stopped,
        serde_json::json!(["lab-base.service", "lab-dependent.service"])
    );
    assert_eq!([base.pid(), neighbour.pid()], [restarted, untouched]);
    assert_eq!(our_units(), "");
}

mod slow {
    use faultd_tests::agent::failpoint;
    use faultd_tests::command::{Finally, Running, containerd, read};
    use faultd_tests::nginx::{on_node, status};
    use faultd_tests::pod::WEB;
    use faultd_tests::{pause, text};

    use super::*;
    use crate::blade::{code_of, on_host, result};

    #[test]
    fn debians_nginx_is_down_until_each_of_many_recoveries() {
        let agent = Agent::with("--allow-node-faults");
        let _nginx = Service::debians_nginx();
        // systemd would refuse the sixth start within ten seconds.
        let _quick = Service::idle("lab-quick", "StartLimitIntervalSec=600");
        for _ in 0..7 {
            agent.recover(&agent.inject("systemd-stop --node --unit lab-quick"));
        }
        let during = on_host(&agent, "systemd stop --service nginx", || {
            status(on_node(80), "/")
        });
        assert_eq!([during, status(on_node(80), "/")], [0, 200]);
        assert_eq!(
            code_of(&agent, "create systemd stop --service absent"),
            66001
        );
        result(
            &agent,
            "create systemd stop --service absent --ignore-not-found",
        );
        assert_eq!(our_units(), "");
    }

    #[test]
    fn verify_finds_a_stop_a_crash_and_a_hosts_entry_with_no_journal_and_a_sweep_ends_them() {
        let mut first = Agent::with("--allow-node-faults");
        let unit = Service::idle("lab-forgotten", "");
        let _nginx = Service::debians_nginx();
        let hosts = read("/etc/hosts");
        for fault in [
            "systemd-stop --unit lab-forgotten",
            "nginx-crash",
            "hosts --name db.test --answer 192.0.2.9",
        ] {
            first.inject(&format!("{fault} --node --for 10m"));
        }
        first.kill_with_watchdog();

        let mut second = Agent::start();
        let report = second.ctl("verify -o json").json();
        let leftovers = report["leftovers"].as_array().unwrap();
        let mut kinds: Vec<_> = leftovers.iter().map(|it| text(&it["kind"])).collect();
        kinds.sort();
        assert_eq!(kinds, ["mount", "unit", "unit"], "{report:#}");
        assert!(!unit.is_active());
        assert_eq!(status(on_node(80), "/"), 0);
        assert_ne!(read("/etc/hosts"), hosts);

        second.kill_with_watchdog();
        second.recover_all("--sweep").success();
        assert!(unit.is_active());
        assert_eq!(status(on_node(80), "/"), 200);
        assert_eq!(read("/etc/hosts"), hosts);
        assert_eq!(our_units(), "");
    }

    #[test]
    fn the_deadline_holds_through_a_daemon_reload() {
        let mut agent = Agent::with("--allow-node-faults");
        let unit = Service::idle("lab-reloaded", "");
        let uid = agent.inject("systemd-stop --node --unit lab-reloaded --for 12s");
        agent.kill_with_watchdog();
        pause(6.0);
        run("systemctl daemon-reload");
        eventually(20, "it is back", || unit.is_active());
        let seconds = |property| unit.show(property).parse::<f64>().unwrap() / 1e6;
        let down =
            seconds("ActiveEnterTimestampMonotonic") - seconds("ActiveExitTimestampMonotonic");
        assert_near("the time that it was down", down, 12.0, 2.0);

        // A stop after its return is someone else's, and stands.
        run("systemctl stop lab-reloaded");
        agent.launch();
        agent.ends(&uid, "EXPIRED", 10);
        assert!(!unit.is_active());
    }

    #[test]
    fn a_start_by_someone_else_disturbs_it_and_a_unit_that_fails_is_retried() {
        let agent = Agent::with("--allow-node-faults");
        let unit_file =
            "[Service]\nExecStartPre=/usr/bin/test ! -e /run/broken\nExecStart=/usr/bin/sleep 3600";
        let unit = Service::start("lab-fragile", unit_file);
        let uid = agent.inject("systemd-stop --node --unit lab-fragile");
        run("systemctl start lab-fragile");
        agent.ends(&uid, "DISTURBED", 10);

        let uid = agent.inject("systemd-stop --node --unit lab-fragile");
        run("touch /run/broken");
        agent
            .ctl(&format!("recover {uid}"))
            .fails_saying("does not start");
        run("rm /run/broken");
        agent.ends(&uid, "RECOVERED", 30);
        assert!(unit.is_active());
    }

    #[test]
    fn the_watchdog_outlives_its_lift_of_a_unit_whose_undo_is_stuck() {
        let agent = Agent::with("--allow-node-faults");
        let unit = Service::idle("lab-lifted", "");
        let uid = agent.inject("systemd-stop --node --unit lab-lifted --for 10m");
        let watchdogs = agent.watchdogs();
        failpoint(&format!("hang before-undo {uid}"));
        let _recovery = Running::start(&mut agent.command(&format!("recover {uid}")));
        eventually(20, "it is lifted", || unit.is_active());
        assert_eq!(agent.watchdogs(), watchdogs);
        failpoint("");
        agent.ends(&uid, "RECOVERED", 10);
    }

    #[test]
    fn a_unit_that_is_vital_or_would_take_one_down_is_refused() {
        let agent = Agent::with("--allow-node-faults");
        let runtime = containerd();
        let base = Service::idle("lab-needed", "PropagatesStopTo=lab-between.service");
        let _between = Service::idle("lab-between", "PropagatesStopTo=containerd.service");
        let _harmless_again = Finally(
            "sed -i /PropagatesStopTo/d /run/systemd/system/lab-*.service; systemctl daemon-reload"
                .into(),
        );
        let _rebooting = Service::idle("lab-rebooting", "FailureAction=reboot");
        shell("systemd-run -q --unit lab-transient -p DefaultDependencies=no sleep 60");
        let _stopped = Finally("systemctl stop lab-transient".into());
        let forbidden = "PERMISSION_DENIED";
        let refused = "FAILED_PRECONDITION";
        for (unit, code, words) in [
            ("containerd", forbidden, "keeps the node running"),
            ("dbus.socket", forbidden, "keeps the node running"),
            (
                "lab-job",
                forbidden,
                "keeps the node running or sent this request",
            ),
            (
                "lab-needed",
                forbidden,
                "would take containerd.service down",
            ),
            ("lab-rebooting", refused, "FailureAction"),
            ("lab-transient", refused, "transient"),
            ("nginx", refused, "inactive"),
            ("absent", "NOT_FOUND", "there is no unit absent.service"),
            ("tmp.mount", "INVALID_ARGUMENT", "the stop of a mount"),
            ("lab-*", "INVALID_ARGUMENT", "not the name of one unit"),
        ] {
            agent.refuses(
                &format!("inject systemd-stop --node --unit {unit}"),
                code,
                words,
            );
        }
        let on_a_pod = format!("inject systemd-stop --pod {} --unit lab-needed", WEB.name);
        agent.refuses(&on_a_pod, "INVALID_ARGUMENT", "give the node");
        assert!(base.is_active() && containerd() == runtime);
    }
}
