//! Many network namespaces at once. Each is a process with a veth, which is what a pod's network
//! is.

use std::process::Child;

use faultd_proto::time;
use faultd_proto::v1::agent_service_client::AgentServiceClient;
use faultd_proto::v1::{Experiment, HaltRequest, RecoverRequest, ResumeRequest};
use faultd_tests::agent::{Agent, request};
use faultd_tests::command::{read, run, words, write};
use faultd_tests::{block_on, eventually, pause, quantile};
use futures_util::future::join_all;
use serde_json::json;
use tonic::transport::Channel;

use super::{FilterWatch, aside, compare, footprint, milliseconds, row, spread};

type Api = AgentServiceClient<Channel>;

const NAMESPACES: usize = 250;
const ROUNDS: u32 = 3;

fn start_namespace() -> Child {
    let child = words("unshare --net workload").spawn().expect("unshare");
    eventually(10, "it is in its namespace", || {
        std::fs::read_link(format!("/proc/{}/exe", child.id()))
            .is_ok_and(|program| program.ends_with("workload"))
    });
    run(&format!("nsenter -t {} -n ip -batch /tmp/veth", child.id()));
    child
}

/// All at once, each for the time that `lasts` gives its position.
fn delay(api: &Api, pids: &[u32], lasts: impl Fn(usize) -> String) -> Vec<Experiment> {
    let inject = |(index, pid): (usize, &u32)| {
        let spelled = json!({
            "uid": format!("{:x}", fastrand::u64(..)),
            "pid": pid,
            "for": lasts(index),
            "network": {"delay": "100ms", "interface": "eth0"},
        });
        let mut api = api.clone();
        async move {
            api.inject(request(spelled))
                .await
                .expect("an injection")
                .into_inner()
                .experiment
                .expect("a record")
        }
    };
    let records = block_on(join_all(pids.iter().enumerate().map(inject)));
    assert!(
        records.iter().all(|record| record.standing() == "ACTIVE"),
        "{:?}",
        records.iter().map(Experiment::findings).collect::<Vec<_>>()
    );
    records
}

/// Hundredths of a second, of threads that have exited too.
fn cpu_ticks(pid: u32) -> f64 {
    read(format!("/proc/{pid}/stat"))
        .split(' ')
        .skip(13)
        .take(2)
        .flat_map(str::parse::<f64>)
        .sum()
}

fn halt(agent: &Agent) {
    let reply = block_on(agent.api().halt(HaltRequest::default()))
        .expect("a halt")
        .into_inner();
    assert!(
        reply
            .experiments
            .iter()
            .all(|record| record.standing() == "HALTED")
    );
    block_on(agent.api().resume(ResumeRequest {})).expect("a resume");
}

pub fn all(agent: &mut Agent) {
    write(
        "/tmp/veth",
        "link add eth0 type veth peer name outside\nlink set eth0 addrgenmode none up\n",
    );
    let mut children: Vec<_> = (0..=NAMESPACES).map(|_| start_namespace()).collect();
    let all: Vec<_> = children.iter().map(Child::id).collect();
    let (pids, spare) = all.split_at(NAMESPACES);
    let api = agent.api();
    let for_long = |_| "10m".to_owned();

    let [mut add, mut delete, mut injected, mut halted]: [Vec<f64>; 4] = Default::default();
    let in_a_loop = |command: &str| {
        milliseconds(|| {
            for pid in pids {
                run(&format!("nsenter -t {pid} -n tc qdisc {command}"));
            }
        })
    };
    for _ in 0..ROUNDS {
        add.push(in_a_loop("add dev eth0 root netem delay 100ms"));
        delete.push(in_a_loop("del dev eth0 root"));
        injected.push(milliseconds(|| delay(&api, pids, for_long)));
        halted.push(milliseconds(|| halt(agent)));
    }
    compare("250 namespaces delayed at once", &injected, &add, 0.5);
    compare("Halt of those", &halted, &delete, 0.5);

    let one_more = || {
        let mut uid = String::new();
        let time = milliseconds(|| uid = delay(&api, spare, for_long).remove(0).uid);
        block_on(api.clone().recover(RecoverRequest {
            uid,
            allow_missing: false,
        }))
        .expect("a recovery");
        time
    };
    let [few, many] = [&pids[..25], &pids[25..]].map(|more| {
        delay(&api, more, for_long);
        (0..100).map(|_| one_more()).collect::<Vec<_>>()
    });
    compare("One more fault at 250 active, against 25", &many, &few, 1.2);
    let before = cpu_ticks(agent.pid());
    let resting = 15.0;
    pause(resting);
    footprint("PSS with 250 network faults", agent, 32.0);
    aside(
        "The agent's CPU while it watches them",
        &format!(
            "{:.0}% of a core",
            (cpu_ticks(agent.pid()) - before) / resting
        ),
    );
    halt(agent);

    for (whose, kills) in [("alive", false), ("dead", true)] {
        let records = delay(&api, &pids[..100], |index| {
            format!("{}ms", 12_000 + 200 * index)
        });
        let watches: Vec<_> = pids[..100]
            .iter()
            .map(|pid| FilterWatch::new(*pid))
            .collect();
        if kills {
            agent.kill();
        }
        let lateness: Vec<_> = std::thread::scope(|scope| {
            let waits: Vec<_> = watches
                .iter()
                .map(|watch| scope.spawn(|| watch.freed()))
                .collect();
            let late = |(wait, record): (
                std::thread::ScopedJoinHandle<std::time::SystemTime>,
                &Experiment,
            )| {
                wait.join()
                    .expect("the watch")
                    .duration_since(time::instant(record.deadline).expect("a deadline"))
                    .expect("no early end")
                    .as_secs_f64()
                    * 1e3
            };
            waits.into_iter().zip(&records).map(late).collect()
        });
        row(
            &format!("A fault's end after its deadline, agent {whose}"),
            &spread(&lateness),
            "",
            "",
            "p99 ≤ 100 ms",
            quantile(&lateness, 0.99) <= 100.0,
        );
    }
    agent.launch();
    for child in &mut children {
        let _ = child.kill();
        let _ = child.wait();
    }
}
