//! One Experiment on a whole fleet, and then a halt. The API server and the operator are real, and
//! the agents are stand-ins. Each run prints one row; `tests/lab/bench` has the headings.

mod objects;

use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use faultd_proto::v1::Outcome;
use faultd_tests::agent_stand_in::{StandIn, serve_all, troubled_pace};
use faultd_tests::command::{Running, finish, keyed, read, words};
use faultd_tests::pause;
use serde_json::{Value, json};

use self::objects::{Api, agent_address};
use super::cpu_seconds;

const EXPERIMENTS: &str = "/apis/faultd.io/v1alpha1/namespaces/shop/experiments";
const CONTROL: &str = "/apis/faultd.io/v1alpha1/controls/cluster";

/// Over two terms of a lease.
const HOLD_SECONDS: f64 = 65.0;

pub struct Settings<'a> {
    /// Of the cluster that `tests/lab/loopback-cluster` has started.
    pub folder: &'a Path,
    pub api_port: u16,
    pub agent_port: u16,
    pub nodes: usize,
    /// Whether some agents are dead, and some are slow.
    pub is_troubled: bool,
}

struct Fleet {
    live: Vec<Arc<StandIn>>,
    victims_of_the_live: usize,
    /// They take connections and say nothing, which costs the most.
    dead: Vec<TcpListener>,
}

impl Fleet {
    fn start(settings: &Settings, victims: usize) -> Self {
        let mut fleet = Self {
            live: Vec::new(),
            victims_of_the_live: 0,
            dead: Vec::new(),
        };
        let mut placed = Vec::new();
        for node in 0..settings.nodes {
            let address = SocketAddr::from((agent_address(node), settings.agent_port));
            let pace = if settings.is_troubled {
                troubled_pace(node)
            } else {
                Some(Duration::ZERO)
            };
            let Some(pace) = pace else {
                fleet
                    .dead
                    .push(TcpListener::bind(address).expect("a free port"));
                continue;
            };
            let agent = Arc::new(StandIn::with_pace(pace));
            placed.push((agent.clone(), address));
            fleet.live.push(agent);
            fleet.victims_of_the_live += (node..victims).step_by(settings.nodes).count();
        }
        serve_all(&settings.folder.join("faultd-agent"), placed);
        fleet
    }

    /// The records with this outcome. A live one's is unspecified.
    fn count(&self, outcome: Outcome) -> usize {
        let on = |agent: &Arc<StandIn>| {
            let records = agent.records();
            records
                .values()
                .filter(|record| record.outcome() == outcome)
                .count()
        };
        self.live.iter().map(on).sum()
    }
}

/// Looks ten times a second, and returns the seconds since `start`.
fn seconds_until(start: Instant, what: &str, mut holds: impl FnMut() -> bool) -> f64 {
    while !holds() {
        assert!(start.elapsed().as_secs() < 120, "not within 120 s: {what}");
        pause(0.1);
    }
    start.elapsed().as_secs_f64()
}

fn judged(figure: String, is_met: bool) -> String {
    if is_met {
        figure
    } else {
        format!("{figure}, **missed**")
    }
}

/// Until every live agent has confirmed it. Where none is dead, until the command has returned.
fn time_halt(api: &Api, fleet: &Fleet) -> f64 {
    api.create(
        "/apis/faultd.io/v1alpha1/controls",
        &json!({
            "apiVersion": "faultd.io/v1alpha1",
            "kind": "Control",
            "metadata": {"name": "cluster"},
            "spec": {},
        }),
    );
    pause(1.0);
    let start = Instant::now();
    let mut halt = words("kubectl-faultd halt --reason measured");
    if fleet.dead.is_empty() {
        finish(&mut halt).success();
        return start.elapsed().as_secs_f64();
    }
    // It waits for the dead too, until its own time is up.
    let _halting = Running::start(halt.stderr(Stdio::null()));
    seconds_until(start, "the live agents confirm", || {
        let control: Value = api.get(CONTROL).parse().expect("JSON");
        let confirmed = control["status"]["confirmed"].as_array();
        confirmed.is_some_and(|nodes| nodes.len() == fleet.live.len())
    })
}

pub fn run(settings: &Settings) {
    let Settings { folder, nodes, .. } = *settings;
    let victims = nodes * 5 / 2;
    let operator: u32 = read(folder.join("operator.pid")).parse().expect("a PID");
    let requests = || {
        read(folder.join("api.log"))
            .matches("\"RequestReceived\"")
            .count()
    };
    let api = Api::new(folder, settings.api_port);
    let fleet = Fleet::start(settings, victims);
    api.add_fleet(nodes, victims);
    // Time for the API server to finish with those.
    pause(5.0);

    let requests_before = requests();
    let cpu_before = cpu_seconds(operator);
    let start = Instant::now();
    api.create(
        EXPERIMENTS,
        &json!({
            "apiVersion": "faultd.io/v1alpha1",
            "kind": "Experiment",
            "metadata": {"name": "wide"},
            "spec": {
                "selector": {"pods": {"labels": {"app": "checkout"}}},
                "mode": "all",
                "duration": "10m",
                "fault": {"network": {"delay": "100ms"}},
            },
        }),
    );
    let hit = seconds_until(start, "the live agents are hit", || {
        fleet.count(Outcome::Unspecified) == fleet.victims_of_the_live
    });
    pause(HOLD_SECONDS);
    let lost = fleet.count(Outcome::LeaseLost);
    let size = || api.get(&format!("{EXPERIMENTS}/wide")).len() / 1024;
    let size_while_on = size();
    let halt = time_halt(&api, &fleet);
    assert_eq!(fleet.count(Outcome::Unspecified), 0, "a fault is still on");
    let requests = requests() - requests_before;
    let cpu = cpu_seconds(operator) - cpu_before;
    // The run's status is largest once it has every outcome.
    pause(10.0);
    let largest = size().max(size_while_on);
    let peak = keyed(format!("/proc/{operator}/status"), "VmHWM") / 1024.0;

    let cells = [
        format!("{nodes}, {victims}"),
        fleet.dead.len().to_string(),
        judged(format!("{hit:.1} s"), hit <= 10.0),
        judged(format!("{halt:.1} s"), halt <= 5.0),
        judged(lost.to_string(), lost == 0),
        judged(format!("{largest} KiB"), largest < 1536),
        judged(format!("{peak:.0} MiB"), peak <= 256.0),
        format!("{cpu:.1} s"),
        requests.to_string(),
    ];
    println!("| {} |", cells.join(" | "));
}
