//! Running programs.

use std::path::Path;
use std::process::Command;

use rustix::process::{Pid, Signal};
use serde_json::Value;

#[derive(Debug)]
pub struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<std::process::Output> for Finished {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Finished {
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, 0, "{self:#?}");
        self.stdout
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    #[track_caller]
    pub fn fails_saying(&self, words: &str) {
        assert!(
            self.code != 0 && self.stderr.contains(words),
            "expected a failure with {words:?}: {self:#?}"
        );
    }
}

#[track_caller]
pub fn finish(command: &mut Command) -> Finished {
    command
        .output()
        .unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"))
        .into()
}

/// A program and its arguments, split at spaces.
pub fn words(line: &str) -> Command {
    let mut parts = line.split_whitespace();
    let mut command = Command::new(parts.next().expect("a program"));
    command.args(parts);
    command
}

#[track_caller]
pub fn run(line: &str) -> String {
    finish(&mut words(line)).success()
}

pub fn try_shell(script: &str) -> Finished {
    finish(Command::new("bash").args(["-euo", "pipefail", "-c", script]))
}

#[track_caller]
pub fn shell(script: &str) -> String {
    try_shell(script).success()
}

/// Runs a script when it is dropped, so that a test that fails still leaves the node as it was.
pub struct Finally(pub String);

impl Drop for Finally {
    fn drop(&mut self) {
        let finished = try_shell(&self.0);
        assert!(
            finished.code == 0 || std::thread::panicking(),
            "{finished:#?}"
        );
    }
}

/// A process that is killed when this is dropped.
pub struct Running(std::process::Child);

impl Running {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().expect("the program starts"))
    }

    pub fn pid(&self) -> u32 {
        self.0.id()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The node's containerd, however it was started.
pub fn containerd() -> u32 {
    run("pgrep --exact --oldest containerd")
        .trim()
        .parse()
        .expect("a PID")
}

#[track_caller]
pub fn read(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    std::fs::read_to_string(path)
        .unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
        .trim_end()
        .to_owned()
}

#[track_caller]
pub fn write(path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    std::fs::write(&path, content)
        .unwrap_or_else(|error| panic!("cannot write {}: {error}", path.as_ref().display()));
}

/// A number from a file with lines of `key value`.
#[track_caller]
pub fn keyed(path: impl AsRef<Path>, key: &str) -> f64 {
    let value = |line: &str| {
        line.strip_prefix(key)?
            .strip_prefix([' ', ':'])?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    };
    read(path)
        .lines()
        .find_map(value)
        .unwrap_or_else(|| panic!("no {key}"))
}

pub fn signal(pid: u32, signal: Signal) {
    let _ = rustix::process::kill_process(Pid::from_raw(pid.cast_signed()).expect("a PID"), signal);
}

/// The state letter of a process; `None` once it is reaped.
pub fn state_of(pid: u32) -> Option<char> {
    std::fs::read_to_string(format!("/proc/{pid}/stat"))
        .ok()?
        .rsplit_once(") ")?
        .1
        .chars()
        .next()
}

pub fn is_alive(pid: u32) -> bool {
    state_of(pid).is_some_and(|state| state != 'Z')
}

/// The processes whose command line starts with these words.
pub fn processes(start: &str) -> Vec<u32> {
    let pids = std::fs::read_dir("/proc")
        .expect("/proc")
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    pids.filter(|pid: &u32| {
        std::fs::read_to_string(format!("/proc/{pid}/cmdline"))
            .is_ok_and(|line| line.replace('\0', " ").starts_with(start))
    })
    .collect()
}
