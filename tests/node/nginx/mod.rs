//! Debian's nginx in a pod, with a read-only root and ConfigMap.

mod edits;
mod on_systemd;

use std::net::SocketAddr;
use std::process::Stdio;

use faultd_tests::agent::Agent;
use faultd_tests::clients::{Fetched, curl};
use faultd_tests::command::{Finished, signal, words};
use faultd_tests::nginx::{status, workers};
use faultd_tests::pod::Pod;
use faultd_tests::{eventually, snapshot, text};
use rustix::process::Signal;

fn fetch(address: SocketAddr, path: &str) -> Fetched {
    curl(1, &format!("http://{address}{path}"))
}

/// Runs `work` while wrk asks for `/`, each time on a new connection. No request may fail.
fn under_load(address: SocketAddr, work: impl FnOnce()) {
    let mut command = words("wrk -t1 -c2 -d300s --timeout 60s");
    command.args(["-H", "Connection: close", &format!("http://{address}/")]);
    let load = command.stdout(Stdio::piped()).spawn().unwrap();
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    signal(load.id(), Signal::INT);
    let report = Finished::from(load.wait_with_output().unwrap()).stdout;
    assert!(outcome.is_ok());
    let has_failures = report.contains("Socket errors") || report.contains("Non-2xx");
    let has_run = report.contains(" requests in ") && !report.contains(" 0 requests in ");
    assert!(has_run && !has_failures, "{report}");
}

#[test]
fn an_answer_and_a_directive_come_and_go_under_load_and_a_bad_one_fails() {
    let agent = Agent::start();
    let pod = Pod::with_nginx("proxy");
    let address = pod.nginx();
    let before = snapshot::of(&pod);
    let body = "$uri \"; } load_module x; # \\";
    under_load(address, || {
        let response = format!(
            "nginx-response --pod {} --path /api/* --status 503",
            pod.name
        );
        let uid = agent.inject_with(&response, &["--body", body, "--header", "Retry-After=$1"]);
        let answer = fetch(address, "/api/a?b");
        assert_eq!((answer.status, answer.body.as_str()), (503, body));
        assert!(
            answer.headers.contains(r#""retry-after":["$1"]"#),
            "{answer:?}"
        );
        assert_eq!(agent.recover(&uid)["nginx"]["faulted"], "1");
        assert_eq!(status(address, "/api/a"), 200);
    });

    let config = format!("nginx-config --pod {} --block http.server[shop]", pod.name);
    let serving = workers(pod.app.pid);
    let failed = agent
        .ctl(&format!("inject {config} --set gzip=maybe -o json"))
        .json();
    assert_eq!(
        [&failed["outcome"], &failed["acted"]],
        ["OUTCOME_FAILED", "ACTED_NO"]
    );
    assert!(
        text(&failed["cause"]).contains("invalid value \"maybe\""),
        "{failed:#}"
    );
    assert!(
        workers(pod.app.pid)
            .iter()
            .all(|worker| serving.contains(worker))
    );

    let uid = agent.inject(&format!("{config} --set return=429"));
    assert_eq!(status(address, "/"), 429);
    agent.recover(&uid);
    assert_eq!(snapshot::of(&pod), before);
}

mod slow {
    use faultd_tests::command::{Finally, read, shell, write};
    use faultd_tests::nginx::{PORT, site};
    use faultd_tests::pause;
    use faultd_tests::pod::Spec;

    use super::*;

    #[test]
    fn with_faultd_dead_nginx_ends_its_answer_by_itself() {
        let mut agent = Agent::start();
        let pod = Pod::with_nginx("orphan");
        let neighbour = Pod::with_nginx("neighbour");
        let untouched = workers(neighbour.app.pid);
        let before = snapshot::of(&pod);
        let uid = agent.inject(&format!(
            "nginx-response --pod {} --path / --status 503 --for 6s",
            pod.name
        ));
        agent.kill_with_watchdog();
        let answer = fetch(pod.nginx(), "/");
        assert_eq!((answer.status, answer.body.as_str()), (503, ""));
        assert_eq!(
            [
                status(pod.nginx(), "/other"),
                status(neighbour.nginx(), "/")
            ],
            [200; 2]
        );
        assert!(read(pod.app.path("/scratch/access.log")).contains("\" 503 0 "));
        pause(6.0);
        assert_eq!(status(pod.nginx(), "/"), 200);

        let stranger = Agent::start();
        assert_eq!(
            stranger.ctl("verify -o json").json()["leftovers"][0]["kind"],
            "nginx"
        );
        agent.launch();
        assert_eq!(
            agent.ends(&uid, "EXPIRED", 10)["evidence"]["nginx"]["faulted"],
            "1"
        );
        assert_eq!(
            (snapshot::of(&pod), workers(neighbour.app.pid)),
            (before, untouched)
        );
    }

    #[test]
    fn long_text_a_redirect_and_an_encoded_path_arrive_as_given() {
        let agent = Agent::start();
        let pod = Pod::with_nginx("texts");
        let inject = |flags: &str, more: &[&str]| {
            agent.inject_with(&format!("nginx-response --pod {} {flags}", pod.name), more)
        };
        let body = "\"$é\\n\n{};'#".repeat(1300);
        let uid = inject(
            "--path /a%20b.js --status 200 --header Content-Type=a/b",
            &["--body", &body],
        );
        let answer = fetch(pod.nginx(), "/a%20b.js");
        assert!(
            answer.body == body && answer.headers.contains("[\"a/b\"]"),
            "{}",
            answer.headers
        );
        assert_eq!(fetch(pod.nginx(), "/a%20bxjs").body, "own");
        agent.recover(&uid);

        let uid = inject(
            "--path /old --status 302 --header Location=http://a.test/$new",
            &[],
        );
        assert!(
            fetch(pod.nginx(), "/old")
                .headers
                .contains("http://a.test/$new")
        );
        agent.recover(&uid);
    }

    #[test]
    fn a_whole_file_needs_its_switch_and_only_listed_directives_are_set() {
        let strict = Agent::start();
        let pod = Pod::with_nginx("swapped");
        let serving = workers(pod.app.pid);
        let config = format!("inject nginx-config --pod {}", pod.name);
        for (flags, code, words) in [
            (
                "--file /config/site.conf",
                "PERMISSION_DENIED",
                "--allow-nginx-files",
            ),
            (
                "--block global --set load_module=a.so",
                "INVALID_ARGUMENT",
                "not an allowed directive",
            ),
            (
                "--block http --set gzip=on;user",
                "INVALID_ARGUMENT",
                "plain words",
            ),
            (
                "--block http.server[1] --set gzip=on",
                "NOT_FOUND",
                "no server block number 1",
            ),
            (
                "--block http --set gzip=on --listening-port 1",
                "NOT_FOUND",
                "on [8080]",
            ),
        ] {
            strict.refuses(&format!("{config} {flags}"), code, words);
        }
        assert_eq!(workers(pod.app.pid), serving);
        drop(strict);

        let agent = Agent::with("--allow-nginx-files");
        let own = read(pod.app.path("/config/nginx.conf"));
        let other = own.replace("include site*.conf;", &site(PORT + 1, "other"));
        let saved_on_windows = format!("\u{feff}{}", other.replace('\n', "\r\n"));
        write(pod.app.path("/scratch/other.conf"), &saved_on_windows);
        let moved = SocketAddr::new(pod.nginx().ip(), PORT + 1);
        for flags in [
            ["--file", "/scratch/other.conf"],
            ["--content", &saved_on_windows],
        ] {
            let uid = agent.inject_with(&format!("nginx-config --pod {}", pod.name), &flags);
            assert_eq!([status(pod.nginx(), "/"), status(moved, "/")], [0, 200]);
            agent.recover(&uid);
            assert_eq!([status(pod.nginx(), "/"), status(moved, "/")], [200, 0]);
        }
        let secret = "echo 'secret;' >/srv/host/secret; chmod 600 /srv/host/secret";
        shell(secret);
        let _removal = Finally("rm /srv/host/secret".into());
        agent.refuses(
            &format!("{config} --file /host/secret"),
            "FAILED_PRECONDITION",
            "ermission denied",
        );
    }

    #[test]
    fn a_pod_in_the_nodes_network_opens_no_port_there() {
        let agent = Agent::start();
        let spec = Spec {
            host_network: true,
            ..Spec::default()
        };
        let pod = Pod::with("on-host", spec);
        let line = format!(
            "inject nginx-config --pod {} --block http.server --set listen=81",
            pod.name
        );
        agent.refuses(&line, "PERMISSION_DENIED", "the node's network");
    }

    #[test]
    fn a_crash_in_a_pod_ends_when_the_new_container_serves() {
        let agent = Agent::start();
        let mut pod = Pod::with_nginx("crashed");
        let uid = agent.inject(&format!("nginx-crash --pod {}", pod.name));
        eventually(10, "the container exits", || {
            pod.app.exit_code() == Some(137)
        });
        pod.restart_app();
        let record = agent.ends(&uid, "COMPLETED", 10);
        assert_eq!(record["evidence"]["nginx"]["newMasterPid"], pod.app.pid);

        // Its parent would not start this one again.
        let loose = Pod::with_programs("loose");
        loose.launch_nginx();
        let line = format!("inject nginx-restart --pod {}", loose.name);
        agent.refuses(
            &line,
            "FAILED_PRECONDITION",
            "nothing is known to start nginx",
        );
    }
}
