//! Hands cloud faults to `faultd-cloud`, so that the agent's crate links no cloud code.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context as _, ensure};
use faultd_proto::chaosblade::{Flags, Mistake, mistake};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ACTION_FAILED, UNKNOWN_UID};

const PROGRAM: &str = "faultd-cloud";

pub const HELP: &str = "

With no agent, through faultd-cloud, for aws and aliyun. Each action takes --regionId and --type:
  ecs               stop, reboot, start
  disk              detach, attach
  networkInterface  detach, attach
  publicIp          unassociateEip, associateEip
  privateIp         unassign
  securityGroup     remove, join";

#[derive(Deserialize)]
#[serde(untagged)]
enum Reply {
    Failure { code: u32, error: String },
    Success { result: Value },
}

pub fn is_provider(target: &str) -> bool {
    matches!(target, "aws" | "aliyun")
}

fn program() -> std::io::Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(PROGRAM))
}

fn run(words: &[&str], flags: &Flags) -> anyhow::Result<Reply> {
    let program = program()?;
    let mut child = Command::new(&program)
        .arg("blade")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .with_context(|| {
            let path = program.display();
            format!("cannot run {path}, which comes in the release's tarball")
        })?;
    let line = json!({"words": words, "flags": flags.0}).to_string();
    let input = child.stdin.take().context("it has no input");
    // If it has exited already, its own message says more.
    let _ = input?.write_all(line.as_bytes());
    let output = child.wait_with_output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{PROGRAM} has failed ({}): {}",
        output.status,
        complaint.lines().next().unwrap_or_default()
    );
    Ok(serde_json::from_slice(&output.stdout)?)
}

impl From<Reply> for Result<Value, Mistake> {
    fn from(reply: Reply) -> Self {
        match reply {
            Reply::Success { result } => Ok(result),
            Reply::Failure { code, error } => mistake(code, error),
        }
    }
}

pub fn ask(verb: &str, subject: &[&str], flags: &Flags) -> Result<Value, Mistake> {
    match run(&[&[verb], subject].concat(), flags) {
        Ok(reply) => reply.into(),
        Err(error) => mistake(ACTION_FAILED, format!("{error:#}")),
    }
}

/// For a `destroy` or a `status` that has failed at the agent: its UID may be a cloud fault's.
pub fn instead_of(
    failure: Mistake,
    verb: &str,
    words: &[&str],
    mut flags: Flags,
) -> Result<Value, Mistake> {
    flags.take("type");
    let uid = match (flags.take("uid"), words) {
        (Some(uid), _) => uid,
        (None, [uid]) => (*uid).to_owned(),
        (None, _) => return Err(failure),
    };
    if words.len() > 1 {
        // Beside a UID, ChaosBlade reads none of the fault's own flags.
        flags.0.retain(|name, _| name.starts_with("accessKey"));
    }
    match run(&[verb, &uid], &flags) {
        Err(_)
        | Ok(Reply::Failure {
            code: UNKNOWN_UID, ..
        }) => Err(failure),
        Ok(reply) => reply.into(),
    }
}

/// Each cloud fault, as `status` shows it. There are none where `faultd-cloud` is not installed.
pub fn statuses() -> Result<Vec<Value>, Mistake> {
    if !program().is_ok_and(|path| path.exists()) {
        return Ok(Vec::new());
    }
    let list = ask("status", &[], &Flags::default())?;
    Ok(list.as_array().cloned().unwrap_or_default())
}
