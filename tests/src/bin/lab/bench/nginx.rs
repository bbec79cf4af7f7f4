//! An nginx fault's start and end, in turn with `nginx -s reload`.

use faultd_tests::agent::{Agent, request};
use faultd_tests::command::{Finally, read, run, write};
use faultd_tests::nginx::{on_node, status, workers};
use faultd_tests::{block_on, eventually, pause};
use serde_json::json;

use super::{aside, compare, milliseconds, spread};

const ROUNDS: u32 = 30;

/// Asking more often would take the lab's one CPU from what is measured.
const POLL_SECONDS: f64 = 0.02;

const SITE: &str = "/etc/nginx/sites-available/default";

/// The milliseconds until a new connection gets `expected`, and until `act` has returned.
fn time(master: u32, expected: u16, act: impl FnOnce()) -> [f64; 2] {
    let answers = || {
        let is_expected = |_| {
            pause(POLL_SECONDS);
            status(on_node(80), "/a") == expected
        };
        assert!((0..1000).any(is_expected), "no {expected}");
    };
    let times = std::thread::scope(|scope| {
        let served = scope.spawn(|| milliseconds(answers));
        let returned = milliseconds(act);
        [served.join().expect("an answer"), returned]
    });
    // The next reload must not meet the end of this one.
    pause(0.5);
    eventually(10, "the old worker exits", || workers(master).len() == 1);
    times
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
        time(master, expected, || {
            run("/usr/sbin/nginx -s reload");
        })[0]
    };
    let api = agent.api();
    for (fault, flags, settings) in [
        (
            "nginx-response",
            "--path /a --status 503",
            json!({"path": "/a", "status": 503}),
        ),
        (
            "nginx-config",
            "--block http.server --set return=503",
            json!({"block": "http.server", "set": "return=503"}),
        ),
    ] {
        let mut reloads = Vec::new();
        let mut by_rpc = Vec::new();
        let mut by_cli = Vec::new();
        let mut recoveries = Vec::new();
        for round in 0..ROUNDS {
            reloads.push(reload(&edited, 503));
            reloads.push(reload(&own, 404));
            let mut recover = |uid: &str| {
                let line = format!("recover {uid}");
                recoveries.push(time(master, 404, || {
                    agent.ctl(&line).success();
                }));
            };
            let uid = format!("{fault}-rpc-{round}");
            let asked = request(json!({"uid": uid, "node": true, "for": "1m", fault: settings}));
            by_rpc.push(time(master, 503, || {
                block_on(api.clone().inject(asked)).expect("an injection");
            }));
            recover(&uid);

            let uid = format!("{fault}-cli-{round}");
            let line = format!("inject {fault} --node {flags} --uid {uid}");
            by_cli.push(time(master, 503, || {
                agent.ctl(&line).success();
            }));
            recover(&uid);
        }
        for (way, times) in [
            ("Inject RPC", by_rpc),
            ("`faultctl inject`", by_cli),
            ("`faultctl recover`", recoveries),
        ] {
            let column = |index: usize| times.iter().map(|time| time[index]).collect::<Vec<_>>();
            let measure = format!("{way} of an `{fault}`, until its workers serve");
            compare(&measure, &column(0), &reloads, 1.5);
            aside("The same, until the reply", &spread(&column(1)));
        }
    }
}
