//! Real programs inside a pod's container, for the faults that act on a program's calls.

use std::io::{Read, Write};
use std::net::{IpAddr, TcpStream};
use std::time::{Duration, Instant};

use crate::command::{Finished, processes};
use crate::eventually;
use crate::pod::{APP_PORT, Pod, Spec};
use crate::traffic::IPV4;

/// Where the container has the lab's own programs.
pub const BIN: &str = "/job/bin";

/// The port of `shop` and of `busy`.
pub const PORT: u16 = 9000;

/// Starts the lab's Java, once a class is added. An emulated CPU is too slow for its compilers.
pub const JAVA: &str = "/usr/bin/java -Xint -XX:+UseSerialGC -Xmx64m -cp /job/bin/classes";

pub fn java_command(options: &str) -> Vec<String> {
    let words = JAVA.split(' ').chain(options.split_whitespace());
    words.map(str::to_owned).collect()
}

impl Spec {
    /// Its containers run `Probe.java`, with no limits.
    pub fn java() -> Self {
        Self {
            java: Some(""),
            programs: true,
            unlimited: true,
            ..Self::default()
        }
    }
}

impl Pod {
    /// Java is PID 1, is not root, and can write nowhere.
    pub fn with_locked_down_java(name: &str) -> Self {
        let spec = Spec {
            locked_down: true,
            ..Spec::java()
        };
        Self::with(name, spec)
    }

    /// An order for `Probe.java`.
    #[track_caller]
    pub fn ask_java(&self, order: &str) -> String {
        self.ask_at(APP_PORT, &format!("{order}\n"))
    }

    /// A pod with no limits, whose container sees the node's programs and libraries.
    pub fn with_programs(name: &str) -> Self {
        let spec = Spec {
            programs: true,
            unlimited: true,
            ..Spec::default()
        };
        Self::with(name, spec)
    }

    /// Starts a child of the container's first process. Returns its PID on the node.
    pub fn launch(&self, line: &str) -> u32 {
        let others = processes(line);
        assert_eq!(self.order(&format!("run {line}")), "ok", "{line}");
        let mut new = Vec::new();
        eventually(10, &format!("{line} runs"), || {
            new = processes(line);
            new.retain(|pid| !others.contains(pid));
            !new.is_empty()
        });
        new[0]
    }

    /// As [`Self::launch`], and returns once it listens.
    pub fn launch_server(&self, line: &str, port: u16) -> u32 {
        let pid = self.launch(line);
        self.await_port(port);
        pid
    }

    pub fn await_port(&self, port: u16) {
        eventually(120, &format!("port {port} listens"), || {
            TcpStream::connect((self.addresses[IPV4], port)).is_ok()
        });
    }

    /// Starts one of the builds of `shop.cc`.
    pub fn open_shop(&self, build: &str) -> u32 {
        self.launch_server(&format!("{BIN}/{build} {PORT}"), PORT)
    }

    #[track_caller]
    pub fn ask_at(&self, port: u16, request: &str) -> String {
        ask((self.addresses[IPV4], port), request)
    }

    /// An order for `shop` or `busy`.
    #[track_caller]
    pub fn ask(&self, order: &str) -> String {
        self.ask_at(PORT, order)
    }

    /// Runs a script in the container, as `kubectl exec` does.
    pub fn shell(&self, script: &str) -> Finished {
        self.app.exec(&["/usr/bin/sh", "-c", script])
    }
}

/// Sends text, and returns all of the answer.
#[track_caller]
pub fn ask(address: (IpAddr, u16), request: &str) -> String {
    let mut stream = TcpStream::connect(address).expect("a connection");
    stream
        .set_read_timeout(Some(Duration::from_secs(60)))
        .expect("a timeout");
    stream.write_all(request.as_bytes()).expect("it is sent");
    let mut answer = String::new();
    stream.read_to_string(&mut answer).expect("an answer");
    answer.trim().to_owned()
}

/// What `work` gives, and how many seconds it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = work();
    (result, start.elapsed().as_secs_f64())
}

/// The threads of a process that are traced or stopped.
pub fn held_threads(pid: u32) -> Vec<String> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task"));
    let paths = threads
        .into_iter()
        .flatten()
        .flatten()
        .map(|thread| thread.path());
    let is_held = |status: String| {
        !status.contains("TracerPid:\t0\n") || status.to_lowercase().contains("state:\tt")
    };
    paths
        .filter(|path| std::fs::read_to_string(path.join("status")).is_ok_and(is_held))
        .map(|path| path.display().to_string())
        .collect()
}
