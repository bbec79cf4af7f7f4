//! Asks one of the release's other programs, which have the code for clouds and for Kubernetes.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context as _, ensure};
use faultd_proto::chaosblade::{Flags, Mistake, mistake};
use serde::Deserialize;
use serde_json::{Value, json};

use super::failed;

/// The server sets it for its commands, whose callers must not get at its user's credentials.
pub const AGENT_ONLY: &str = "FAULTD_BLADE_AGENT_ONLY";

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Reply {
    Failure { code: u32, error: String },
    Success { result: Value },
}

pub fn is_allowed() -> bool {
    std::env::var_os(AGENT_ONLY).is_none()
}

pub fn beside_us(name: &str) -> Option<PathBuf> {
    let path = std::env::current_exe().ok()?.with_file_name(name);
    path.exists().then_some(path)
}

pub fn ask(program: PathBuf, words: &[&str], flags: &Flags) -> Result<Value, Mistake> {
    match run(program, words, flags).map_err(failed)? {
        Reply::Success { result } => Ok(result),
        Reply::Failure { code, error } => mistake(code, error),
    }
}

/// The line goes through a pipe, because it may hold a secret.
fn run(program: PathBuf, words: &[&str], flags: &Flags) -> anyhow::Result<Reply> {
    ensure!(
        is_allowed(),
        "the server acts only through its agent; run this from a shell"
    );
    let name = program.display();
    let mut child = Command::new(&program)
        .arg("blade")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot run {name}, which comes in the release's tarball"))?;
    let line = json!({"words": words, "flags": flags.0}).to_string();
    let input = child.stdin.take().context("it has no input");
    // If it has exited already, its own message says more.
    let _ = input?.write_all(line.as_bytes());
    let output = child.wait_with_output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{name} has failed ({}): {}",
        output.status,
        complaint.lines().next().unwrap_or_default()
    );
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// This program again, with a line of `blade`'s.
pub fn own_command(words: &[&str], flags: &Flags) -> std::io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg0("blade");
    command.args(words);
    command.args(
        flags
            .0
            .iter()
            .map(|(name, value)| format!("--{name}={value}")),
    );
    Ok(command)
}
