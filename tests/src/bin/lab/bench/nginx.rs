//! An nginx fault's start and end, in turn with `nginx -s reload`.

use std::process::{Command, Stdio};

use faultd_tests::agent::Agent;
use faultd_tests::command::{Finally, read, run, words, write};
use faultd_tests::nginx::{on_node, status, workers};
use faultd_tests::{eventually, pause};

use super::{aside, compare, milliseconds, spread};

const ROUNDS: u32 = 30;

/// Asking more often would take the lab's one CPU from what is measured.
const POLL_SECONDS: f64 = 0.02;

const SITE: &str = "/etc/nginx/sites-available/default";

/// The milliseconds until a new connection gets `expected`, and until `command` has returned.
fn time(mut command: Command, master: u32, expected: u16) -> [f64; 2] {
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let mut served = 0.0;
    let returned = milliseconds(|| {
        let mut child = None;
        served = milliseconds(|| {
            child = Some(command.spawn().expect("it starts"));
            let answers = (0..1000).any(|_| {
                pause(POLL_SECONDS);
                status(on_node(80), "/a") == expected
            });
            assert!(answers, "{command:?}");
        });
        let exit = child.expect("a child").wait();
        assert!(exit.expect("it exits").success(), "{command:?}");
    });
    // The next reload must not meet the end of this one.
    pause(0.5);
    eventually(10, "the old worker exits", || workers(master).len() == 1);
    [served, returned]
}

pub fn against_a_reload(agent: &Agent) {
    let own = read(SITE);
    let edited = own.replacen(
        "location / {",
        "location /a { return 503; } location / {",
        1,
    );
    write(
        "/etc/nginx/nginx.conf",
        read("/etc/nginx/nginx.conf").replace("processes auto", "processes 1"),
    );
    run("/usr/sbin/nginx");
    let _stopped = Finally("/usr/sbin/nginx -s stop".into());
    eventually(30, "nginx answers", || status(on_node(80), "/a") == 404);
    let master = read("/run/nginx.pid").parse().expect("a PID");
    let reload = |site: &str, expected| {
        write(SITE, site);
        time(words("/usr/sbin/nginx -s reload"), master, expected)[0]
    };
    for (fault, flags) in [
        ("nginx-response", "--path /a --status 503"),
        ("nginx-config", "--block http.server[0] --set return=503"),
    ] {
        let mut reloads = Vec::new();
        let mut injections = Vec::new();
        let mut recoveries = Vec::new();
        for round in 0..ROUNDS {
            reloads.push(reload(&edited, 503));
            reloads.push(reload(&own, 404));
            let uid = format!("{fault}-{round}");
            let inject = format!("inject {fault} --node {flags} --uid {uid}");
            injections.push(time(agent.command(&inject), master, 503));
            recoveries.push(time(agent.command(&format!("recover {uid}")), master, 404));
        }
        for (verb, times) in [("inject", injections), ("recover", recoveries)] {
            let column = |index: usize| times.iter().map(|time| time[index]).collect::<Vec<_>>();
            let measure = format!("`faultctl {verb}` of an `{fault}`, until its workers serve");
            compare(&measure, &column(0), &reloads, 1.5);
            aside("The same, until the reply", &spread(&column(1)));
        }
    }
}
