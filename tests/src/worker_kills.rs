//! Kills the worker of each fault on calls at random moments, under a busy target.

use std::time::Instant;

use faultd_proto::v1::RecoverRequest;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::agent::{Agent, request};
use crate::command::{is_alive, signal};
use crate::pod::Pod;
use crate::programs::{BIN, PORT, held_threads};
use crate::{block_on, eventually, number, pause, snapshot};

/// The longest that a worker lives once its fault is active, in seconds.
const LONGEST_LIFE: f64 = 0.4;

pub const FAULTS: [&str; 4] = ["io", "syscall", "clock", "native"];

/// Each of a fault's ways to act, in turn.
fn settings(fault: &str, round: u32) -> Value {
    let ways = match fault {
        "io" => vec![
            json!({"path": "/memory", "operation": ["read", "write", "fsync"], "delay": "5ms"}),
            json!({"path": "/memory", "operation": ["write", "fsync"], "error": "EIO", "percent": "50%"}),
        ],
        "syscall" => vec![
            json!({"call": "getsid", "error": "EIO"}),
            json!({"call": ["getsid", "rt_sigreturn", "clone", "clone3"], "delay": "5ms"}),
        ],
        "clock" => vec![json!({"offset": "1h"}), json!({"offset": "-1h500ms"})],
        _ => vec![
            json!({"function": "answer_to", "binary": "busy", "return": 42}),
            json!({"function": "answer_to", "binary": "busy", "delay": "5ms"}),
        ],
    };
    ways[round as usize % ways.len()].clone()
}

pub struct Busy {
    pod: Pod,
    pid: u32,
    vdso: u64,
}

impl Busy {
    pub fn start() -> Self {
        let pod = Pod::with_programs("busy");
        let pid = pod.launch_server(&format!("{BIN}/busy {PORT} /memory/file"), PORT);
        let vdso = snapshot::vdso_code(pid);
        Self { pod, pid, vdso }
    }

    /// How many signals it has had. Fails if one was lost. The others are each thread's rounds.
    fn progress(&self) -> (f64, Vec<f64>) {
        let answer = self.pod.ask("progress");
        let counts: Vec<_> = answer
            .split(' ')
            .map(|count| number(&count.into()))
            .collect();
        assert_eq!(counts[0], counts[1], "signals sent and received");
        (counts[0], counts[2..].to_vec())
    }

    #[track_caller]
    fn assert_unharmed(&self, when: &str) {
        eventually(
            10,
            &format!("no thread is traced or stopped, {when}"),
            || held_threads(self.pid).is_empty(),
        );
        assert!(is_alive(self.pid), "the target died, {when}");
        let (_, before) = self.progress();
        eventually(30, &format!("every thread goes on, {when}"), || {
            let (_, now) = self.progress();
            before.iter().zip(now).all(|(before, now)| now > *before)
        });
    }
}

/// The agent's only worker, without a look at every process.
fn worker_of(agent: &Agent) -> Option<u32> {
    let threads = std::fs::read_dir(format!("/proc/{}/task", agent.pid())).ok()?;
    let lists = threads
        .flatten()
        .map(|thread| std::fs::read_to_string(thread.path().join("children")));
    let children = lists.flatten().collect::<String>();
    children
        .split_whitespace()
        .filter_map(|pid| pid.parse().ok())
        .find(|pid: &u32| {
            let line = std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
            line.starts_with(b"faultd\0worker")
        })
}

/// Returns a line of what happened.
pub fn kill_workers(agent: &Agent, busy: &Busy, fault: &str, kills: u32) -> String {
    let mut random = fastrand::Rng::with_seed(kills.into());
    let start = Instant::now();
    let (signals_before, _) = busy.progress();
    let mut start_up = 0.0;
    for round in 0..kills {
        let uid = format!("{fault}-{round}");
        let spelled =
            json!({"uid": uid, "pod": busy.pod.name, "for": "5m", fault: settings(fault, round)});
        // One in three dies about when it is seizing the threads, and the others while they work.
        let dies_early = round % 3 == 2;
        let mut api = agent.api();
        std::thread::scope(|scope| {
            let injection = scope.spawn(move || block_on(api.inject(request(spelled))));
            let mut worker = None;
            while worker.is_none() && !injection.is_finished() {
                pause(0.02);
                worker = worker_of(agent);
            }
            let born = Instant::now();
            if dies_early {
                pause(start_up * (0.5 + random.f64() / 2.0));
            } else {
                injection.join().expect("a reply").expect("it is injected");
                start_up = born.elapsed().as_secs_f64();
                pause(random.f64() * LONGEST_LIFE);
            }
            if round == 0 {
                eventually(30, "the fault acts", || {
                    let evidence = &agent.get(&uid)["evidence"];
                    let kind = if fault == "clock" { "clock" } else { "calls" };
                    number(&evidence[kind]["faulted"]) > 0.0
                });
            }
            signal(
                worker.or_else(|| worker_of(agent)).expect("a worker"),
                Signal::KILL,
            );
        });
        busy.assert_unharmed(&format!("after the kill of {uid}"));
        if round % 100 == 99 {
            println!("{} kills of the worker of {fault}", round + 1);
        }
        let recovery = RecoverRequest {
            uid,
            allow_missing: false,
        };
        block_on(agent.api().recover(recovery)).expect("it is undone");
        assert_eq!(snapshot::vdso_code(busy.pid), busy.vdso, "round {round}");
    }
    busy.assert_unharmed("at the end");
    format!(
        "{fault}: {kills} kills of its worker in {} s, and the target unharmed; {} signals, none lost",
        start.elapsed().as_secs(),
        busy.progress().0 - signals_before
    )
}
