//! The node's own clock, and faultd's sense of time meanwhile.

use std::path::Path;
use std::time::{Duration, SystemTime};

use faultd_proto::time;
use faultd_proto::v1::GetExperimentRequest;
use faultd_tests::agent::{Agent, request};
use faultd_tests::certificates::{Authority, tls_flags};
use faultd_tests::command::{read, run};
use faultd_tests::pod::WEB;
use faultd_tests::{assert_near, block_on, number, pause};
use serde_json::json;

const DAY: f64 = 86400.0;

/// Only a step changes it.
fn gap() -> f64 {
    let uptime = read("/proc/uptime");
    let since_boot = number(&uptime.split(' ').next().unwrap().into());
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64() - since_boot
}

#[test]
fn it_is_stepped_and_faultd_keeps_the_true_time() {
    let folder = Path::new("/tmp/short-lived");
    let authority = Authority::new("lab");
    let start = SystemTime::now();
    authority.issue(&folder.join("agent"), "faultd-agent", false);
    authority.issue_until(
        &folder.join("admin"),
        "admin",
        Some(start + Duration::from_hours(1)),
    );
    let mut agent = Agent::with(&format!(
        "--allow-node-faults --history-age 1h --listen 127.0.0.1:7443 --inject-clients admin {}",
        tls_flags(&folder.join("agent"))
    ));
    let delay = format!("network --pod {} --delay 1ms", WEB.name);
    agent.recover(&agent.inject(&format!("{delay} --uid earlier")));
    let leased = agent.inject(&format!("{delay} --lease 50s"));
    let before = gap();

    let uid = agent.inject("clock --node --offset 24h");
    assert_near("the step", gap() - before, DAY, 0.5);
    assert_eq!(agent.get(&uid)["evidence"]["clock"]["offset"], "86400s");
    let shown = agent.ctl(&format!("get {uid}")).success();
    assert!(
        shown.contains(" left") && !shown.contains("day ago"),
        "{shown}"
    );
    agent.refuses(
        "inject clock --node --offset 1h",
        "FAILED_PRECONDITION",
        &uid,
    );
    // A starting agent prunes, and must learn of the step by itself.
    agent.restart();
    agent.ok(&format!(
        "list --address 127.0.0.1:7443 {}",
        tls_flags(&folder.join("admin"))
    ));
    assert_eq!(agent.get(&leased)["state"], "STATE_ACTIVE");
    let mut timely =
        request(json!({"uid": "timely", "pod": WEB.name, "for": "1s", "cpu": {"cores": 0.1}}));
    timely.start_by = Some((start + Duration::from_mins(10)).into());
    block_on(agent.api().inject(timely)).unwrap();
    let get = |uid: &str| {
        let reply = block_on(
            agent
                .api()
                .get_experiment(GetExperimentRequest { uid: uid.into() }),
        );
        reply.unwrap().into_inner().experiment.unwrap()
    };
    assert!(time::instant(get("timely").create_time).unwrap() < start + Duration::from_mins(10));
    assert!(!get("earlier").pruned);

    agent.recover(&uid);
    assert_near("afterwards", gap() - before, 0.0, 0.5);
}

mod slow {
    use faultd_tests::command::{Finally, shell, signal};
    use rustix::process::Signal;

    use super::*;

    /// Sets the microseconds that a tick of 10 ms counts for, as chrony does to slew.
    fn set_tick(microseconds: u32) -> String {
        format!(
            "python3 -ISc \"import ctypes, struct; ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(\
             struct.pack('i84xq', 0x4000, {microseconds}), 208))\""
        )
    }

    #[test]
    fn what_a_daemon_has_slewed_away_is_not_taken_back_again() {
        let raw = || {
            let time = rustix::time::clock_gettime(rustix::time::ClockId::MonotonicRaw);
            Duration::try_from(time).unwrap().as_secs_f64()
        };
        let error = || SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64() - raw();
        let agent = Agent::with("--allow-node-faults");
        let before = error();
        let uid = agent.inject("clock --node --offset 10s");
        signal(agent.pid(), Signal::STOP);
        {
            let _restored = Finally(set_tick(10_000));
            shell(&set_tick(9000));
            pause(5.0);
        }
        signal(agent.pid(), Signal::CONT);
        agent.ends(&uid, "DISTURBED", 10);
        assert_near("the clock's error", error() - before, 0.0, 0.1);
    }

    #[test]
    fn the_watchdog_ends_it_and_a_correction_is_left_alone() {
        Agent::start().refuses(
            "inject clock --node --offset 1h",
            "PERMISSION_DENIED",
            "--allow-node-faults",
        );
        let mut agent = Agent::with("--allow-node-faults");
        let before = gap();
        agent.inject("clock --node --offset=-24h --for 3s");
        assert_near("the step", gap() - before, -DAY, 0.5);
        agent.kill();
        pause(5.0);
        assert_near("with no agent", gap() - before, 0.0, 0.5);

        agent.launch();
        let uid = agent.inject("clock --node --offset=-24h");
        run("date --set=+24hours");
        agent.ends(&uid, "DISTURBED", 10);
        assert_near("after a correction", gap() - before, 0.0, 2.0);
    }
}
