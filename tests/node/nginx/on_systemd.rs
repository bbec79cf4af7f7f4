//! Debian's nginx as a service of the node, with a second nginx beside it.

use faultd_tests::agent::Agent;
use faultd_tests::command::{is_alive, shell};
use faultd_tests::nginx::{Service, on_node, status, workers};
use faultd_tests::{eventually, text};

const BESIDE: u16 = 8070;

#[test]
fn only_the_chosen_master_is_killed_and_systemd_brings_it_back() {
    let agent = Agent::with("--allow-node-faults");
    let nginx = Service::debians_nginx();
    let beside = Service::nginx(BESIDE, "");
    let untouched = workers(beside.pid());
    agent.refuses(
        "inject nginx-crash --node",
        "INVALID_ARGUMENT",
        "several nginx masters",
    );

    let killed = workers(nginx.pid());
    let uid = agent.inject("nginx-crash --node --listening-port 80");
    assert!(status(on_node(80), "/") == 0 && !killed.into_iter().any(is_alive));
    assert_eq!(agent.recover(&uid)["nginx"]["newMasterPid"], nginx.pid());

    let earlier = nginx.pid();
    let record = agent.ok("inject nginx-restart --node --listening-port 80");
    let evidence = &record["evidence"]["nginx"];
    assert_eq!(
        [&evidence["masterPid"], &evidence["newMasterPid"]],
        [earlier, nginx.pid()]
    );
    assert_eq!(status(on_node(80), "/"), 200);
    assert_eq!(workers(beside.pid()), untouched);
}

mod slow {
    use faultd_tests::command::Finally;
    use faultd_tests::pod::Pod;

    use super::*;
    use crate::blade::{on_host, result};
    use crate::nginx::{fetch, under_load};

    #[test]
    fn no_request_is_dropped_and_no_file_is_written() {
        let agent = Agent::with("--allow-node-faults");
        let _nginx = Service::debians_nginx();
        let beside = Service::nginx(BESIDE, "");
        let untouched = workers(beside.pid());
        let disk = || shell("find /etc/nginx -printf '%p %C@ %i\\n'; cat /proc/1/mounts");
        let before = disk();
        under_load(on_node(80), || {
            for _ in 0..5 {
                let uid = agent
                    .inject("nginx-response --node --listening-port 80 --path /a --status 503");
                assert_eq!(
                    [80, BESIDE].map(|port| status(on_node(port), "/a")),
                    [503, 200]
                );
                assert_eq!(disk(), before);
                agent.recover(&uid);
                assert_eq!(status(on_node(80), "/a"), 404);
            }
            // The port is the other nginx's.
            let taken = format!("--block http.server[0] --set listen={BESIDE}");
            let line = format!("inject nginx-config --node --listening-port 80 {taken}");
            let failed = agent.ctl(&line).stdout;
            assert!(failed.contains("Address already in use"), "{failed}");
        });
        assert_eq!((disk(), workers(beside.pid())), (before, untouched));

        let _removal = Finally("rm /etc/nginx/sites-enabled/old".into());
        shell("ln -s /etc/nginx/snippets/snakeoil.conf /etc/nginx/sites-enabled/old");
        let line = "inject nginx-response --node --listening-port 80 --path /a --status 503";
        agent.refuses(line, "FAILED_PRECONDITION", "has not loaded yet");
    }

    #[test]
    fn a_crash_ends_with_faultd_dead_or_when_systemd_restarts_it() {
        let mut agent = Agent::with("--allow-node-faults");
        let _nginx = Service::debians_nginx();
        let uid = agent.inject("nginx-crash --node --for 5s");
        agent.kill_with_watchdog();
        assert_eq!(status(on_node(80), "/"), 0);
        eventually(15, "it is back", || status(on_node(80), "/") == 200);
        agent.launch();
        agent.ends(&uid, "EXPIRED", 10);

        let restarting = Service::nginx(BESIDE, "Restart=always\nRestartSec=3");
        let uid = agent.inject(&format!("nginx-crash --pid {}", restarting.pid()));
        let record = agent.ends(&uid, "COMPLETED", 15);
        let downtime = text(&record["evidence"]["nginx"]["downtime"]);
        let seconds: f64 = downtime.trim_end_matches('s').parse().unwrap();
        assert!((3.0..8.0).contains(&seconds), "{record:#}");
    }

    #[test]
    fn blade_has_each_action_and_leaves_a_pods_nginx_alone() {
        let agent = Agent::with("--allow-node-faults --allow-nginx-files");
        let nginx = Service::debians_nginx();
        let pod = Pod::with_nginx("in-a-pod");
        let untouched = workers(pod.app.pid);
        let during = |action: &str, port, path: &str| {
            let line = format!("nginx {action} --nginx-path /usr/sbin/nginx");
            on_host(&agent, &line, || fetch(on_node(port), path))
        };
        let answer = during(
            r#"response --regex /t.* --body {"a":1} --header A=b;"#,
            80,
            "/test",
        );
        assert_eq!((answer.status, answer.body.as_str()), (200, r#"{"a":1}"#));
        assert!(
            answer.headers.contains("application/json") && answer.headers.contains(r#""a":["b"]"#)
        );
        let listen = "config --mode cmd --block http.server[0] --set-config listen=8899";
        assert_eq!(during(listen, 8899, "/").status, 200);
        shell(
            "echo 'pid /run/nginx.pid; events {} http { server { return 418; } }' >/tmp/tea.conf",
        );
        assert_eq!(
            during("config --mode file --file /tmp/tea.conf", 80, "/").status,
            418
        );
        assert_eq!(during("crash", 80, "/").status, 0);

        let earlier = nginx.pid();
        result(&agent, "create nginx restart --nginx-path /usr/sbin/nginx");
        assert!(nginx.pid() != earlier && status(on_node(80), "/") == 200);
        assert_eq!(workers(pod.app.pid), untouched);
    }
}
