//! What needs no fault is measured on this machine, with an agent that has no privileges and so can
//! apply none.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};

use faultd_proto::v1::RecoverRequest;
use faultd_proto::v1::agent_service_client::AgentServiceClient;
use faultd_tests::agent::request;
use faultd_tests::command::{finish, keyed, processes, read, signal, words};
use faultd_tests::{block_on, pause};
use rusqlite::Connection;
use serde_json::json;
use tonic::transport::{Channel, Endpoint};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use super::{aside, compare, memory_row, milliseconds, pss_mib, row, spread};

const FENCES: u32 = 1_000_000;
const RECORDS: u32 = 100_000;
const IDLE_SECONDS: f64 = 60.0;

struct Unprivileged(Child, Channel);

impl Unprivileged {
    /// Returns once it has answered a health check.
    fn start(folder: &Path) -> Self {
        let drop_privileges = if rustix::process::geteuid().is_root() {
            "setpriv --bounding-set -all --inh-caps -all"
        } else {
            ""
        };
        let mut serve = words(&format!(
            "{drop_privileges} faultd serve --state-dir {0} --socket {0}/socket \
             --history-count {RECORDS}",
            folder.display()
        ));
        let child = serve
            .stderr(std::fs::File::create(folder.join("log")).expect("a log"))
            .spawn()
            .expect("faultd");
        let endpoint =
            Endpoint::from_shared(format!("unix://{}/socket", folder.display())).expect("a URL");
        let connect = |_| {
            block_on(endpoint.connect())
                .inspect_err(|_| pause(0.0002))
                .ok()
        };
        let agent = Self(
            child,
            (0..50_000).find_map(connect).expect("the agent listens"),
        );
        agent.check_health();
        agent
    }

    fn check_health(&self) {
        block_on(HealthClient::new(self.1.clone()).check(HealthCheckRequest::default()))
            .expect("health");
    }
}

impl Drop for Unprivileged {
    fn drop(&mut self) {
        signal(self.0.id(), rustix::process::Signal::TERM);
        let _ = self.0.wait();
    }
}

fn exact_cpu_seconds(pids: &[u32]) -> f64 {
    let threads = pids.iter().flat_map(|pid| {
        std::fs::read_dir(format!("/proc/{pid}/task"))
            .expect("threads")
            .flatten()
    });
    threads
        .filter_map(|thread| {
            read(thread.path().join("schedstat"))
                .split(' ')
                .next()?
                .parse::<f64>()
                .ok()
        })
        .sum::<f64>()
        / 1e9
}

pub fn run() {
    println!("| Natively | faultd | baseline | result | goal | |\n|---|---|---|---|---|---|");
    idle();
    among_a_million_uids();
    long_list();
}

fn idle() {
    let folder = tempfile::tempdir().expect("a folder");
    let agent = Unprivileged::start(folder.path());
    let pids = [processes("faultd watchdog"), vec![agent.0.id()]].concat();
    pause(2.0);
    let before = exact_cpu_seconds(&pids);
    pause(IDLE_SECONDS);
    let share = 100.0 * (exact_cpu_seconds(&pids) - before) / IDLE_SECONDS;
    memory_row("PSS of agent and watchdog, idle", pss_mib(pids), 12.0);
    row(
        "Their CPU, idle",
        &format!("{share:.3}% of a core"),
        "",
        "",
        "≤ 0.1%",
        share <= 0.1,
    );
}

/// Copies the largest ended record that a released agent stored.
fn fill_history(folder: &Path) {
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/journal-0.1.0.db");
    std::fs::copy(fixture, folder.join("released.db")).expect("the fixture");
    let released = Connection::open(folder.join("released.db")).expect("a journal");
    let largest = "SELECT record FROM records WHERE ended_at NOT NULL ORDER BY length(record) DESC";
    let record: Vec<u8> = released
        .query_row(largest, [], |row| row.get(0))
        .expect("a record");
    let fill = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < ?) \
                INSERT INTO records (uid, digest, outcome, acted, ended_at, record) \
                SELECT printf('drill-%016x', i), x'', 2, 1, unixepoch() * 1000, ? FROM n";
    let journal = Connection::open(folder.join("journal.db")).expect("the journal");
    journal.execute(fill, (RECORDS, record)).expect("records");
}

fn long_list() {
    let folder = tempfile::tempdir().expect("a folder");
    drop(Unprivileged::start(folder.path()));
    fill_history(folder.path());
    let _agent = Unprivileged::start(folder.path());
    let socket = folder.path().join("socket");
    let mut list = words(&format!(
        "faultctl --socket {} list -o json",
        socket.display()
    ));
    let mut list = list.stdout(Stdio::piped()).spawn().expect("faultctl");
    let output = BufReader::new(list.stdout.take().expect("a pipe"));
    let mut listed = 0;
    let mut peak = 0.0;
    for line in output.lines() {
        listed += u32::from(line.expect("text") == "    {");
        // While it has more to write than a pipe holds, it cannot have exited.
        if listed == RECORDS - 200 {
            peak = keyed(format!("/proc/{}/status", list.id()), "VmHWM") / 1024.0;
        }
    }
    assert!(list.wait().expect("its status").success());
    assert_eq!(listed, RECORDS);
    memory_row(
        "Peak RSS of `faultctl list -o json`, 100,000 records",
        peak,
        32.0,
    );
}

fn among_a_million_uids() {
    let [empty, full] = [(); 2].map(|()| tempfile::tempdir().expect("a folder"));
    drop(Unprivileged::start(full.path()));
    let fill = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < ?) \
                INSERT INTO fences SELECT printf('drill-%016x', i), ?, 2, 1 FROM n";
    let known = |number: u32| {
        request(json!({
            "uid": format!("drill-{number:016x}"),
            "pod": "default/web",
            "for": "1m",
            "network": {"delay": "100ms"},
        }))
    };
    let journal = Connection::open(full.path().join("journal.db")).expect("the journal");
    journal
        .execute(fill, (FENCES, faultd_proto::digest::digest(&known(0))))
        .expect("a million fences");
    drop(journal);

    let start_up = |folder: &Path| {
        let mut agent = None;
        milliseconds(|| agent = Some(Unprivileged::start(folder)))
    };
    let (with_none, with_million): (Vec<_>, Vec<_>) = (0..100)
        .map(|_| (start_up(empty.path()), start_up(full.path())))
        .unzip();
    compare(
        "Start-up with 1,000,000 UIDs, against none",
        &with_million,
        &with_none,
        1.5,
    );

    let agent = Unprivileged::start(full.path());
    let mut api = AgentServiceClient::new(agent.1.clone());
    let mut ask = |_| {
        let again = known(fastrand::u32(..FENCES));
        (
            milliseconds(|| agent.check_health()),
            milliseconds(|| {
                assert!(
                    block_on(api.inject(again))
                        .expect("a known UID")
                        .get_ref()
                        .already_known
                )
            }),
        )
    };
    let (health, lookups): (Vec<_>, Vec<_>) = (0..5000).map(&mut ask).unzip();
    compare(
        "A known UID among 1,000,000, against a health check",
        &lookups,
        &health,
        1.5,
    );
    let line = format!(
        "faultctl inject network --pod default/web --delay 100ms --uid drill-{:016x} --socket {}",
        0,
        full.path().join("socket").display()
    );
    let time = |line: &str| milliseconds(|| finish(&mut words(line)).success());
    let (ours, of_tc): (Vec<_>, Vec<_>) = (0..500)
        .map(|_| (time(&line), time("env tc qdisc show dev lo")))
        .unzip();
    let measure = "`faultctl inject network` of a known UID, against `tc qdisc show`";
    compare(measure, &ours, &of_tc, 1.5);
    let mut fence = |number| {
        milliseconds(|| {
            block_on(api.recover(RecoverRequest {
                uid: format!("new-{number}"),
                allow_missing: true,
            }))
            .expect("a fence")
        })
    };
    aside(
        "One synced write to the journal, through the API",
        &spread(&(0..500).map(&mut fence).collect::<Vec<_>>()),
    );
}
