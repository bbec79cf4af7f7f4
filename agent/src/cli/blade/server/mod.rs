//! `blade server`: starting it, finding it and stopping it. One runs for each state folder.

mod access;
mod http;

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use faultd_proto::chaosblade::{Flags, ILLEGAL, Mistake, mistake};
use faultd_proto::output;
use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::access::Access;
use super::{ACTION_FAILED, failed, helper, notes};
use crate::log;

/// A running server holds its lock, and has written a [`Running`] in it.
const STATE: &str = "server.lock";
const LOG: &str = "server.log";

const DEFAULT_PORT: u16 = 9526;

const ALREADY_RUNNING: u32 = 53000;
const NOT_RUNNING: u32 = 61000;

const LOCK_TIMEOUT: Duration = Duration::from_secs(5);
const LOCK_POLL: Duration = Duration::from_millis(20);

#[derive(Serialize, Deserialize)]
struct Running {
    pid: i32,
    port: u16,
}

fn running() -> Option<Running> {
    let text = std::fs::read(notes::folder().join(STATE)).ok()?;
    serde_json::from_slice(&text)
        .ok()
        .filter(|_| notes::is_held(STATE))
}

fn address(flags: &mut Flags) -> Result<SocketAddr, Mistake> {
    let ip = match flags.take("ip").as_deref().map(str::trim) {
        None | Some("localhost") => Ok(Ipv4Addr::LOCALHOST.into()),
        Some(text) => text.parse::<IpAddr>(),
    };
    let port = flags
        .number("port")?
        .map_or(Ok(DEFAULT_PORT), u16::try_from);
    match (ip, port) {
        (Ok(ip), Ok(port @ 1..)) => Ok(SocketAddr::new(ip, port)),
        (Err(_), _) => mistake(ILLEGAL, "illegal `ip` parameter value; give an IP address"),
        _ => mistake(ILLEGAL, "illegal `port` parameter value; give 1 to 65535"),
    }
}

/// With `--nohup`, it stays in front, and returns only if it fails.
pub async fn start(given: Flags) -> Result<String, Mistake> {
    let mut flags = given.clone();
    flags.refuse_empty()?;
    let stays_in_front = flags.switch("nohup")?;
    let address = address(&mut flags)?;
    let access = Access::read(&mut flags, address)?;
    flags.finish("server start")?;
    if let Some(server) = running() {
        return mistake(
            ALREADY_RUNNING,
            format!(
                "a server runs on port {} already; stop it first",
                server.port
            ),
        );
    }
    if !stays_in_front {
        return start_in_background(given);
    }
    let listener = http::Listener::bind(address, &access)
        .await
        .map_err(failed)?;
    let _state = claim(address.port()).await?;
    log::start(tracing::Level::INFO);
    let _ = output::print(&format!("success, listening on {address}"));
    listener.serve(access).await;
    mistake(ACTION_FAILED, "the server has lost its listener")
}

async fn claim(port: u16) -> Result<File, Mistake> {
    let mut state = notes::open(STATE)?;
    let start = Instant::now();
    // A `status` holds the lock for a moment too.
    while state.try_lock().is_err() {
        if start.elapsed() > LOCK_TIMEOUT {
            return mistake(ALREADY_RUNNING, "a server runs already; stop it first");
        }
        tokio::time::sleep(LOCK_POLL).await;
    }
    let pid = std::process::id().cast_signed();
    state.set_len(0).map_err(failed)?;
    let line = json!(Running { pid, port }).to_string();
    state.write_all(line.as_bytes()).map_err(failed)?;
    Ok(state)
}

fn start_in_background(mut flags: Flags) -> Result<String, Mistake> {
    flags.0.insert("nohup".into(), "true".into());
    let mut command = helper::own_command(&["server", "start"], &flags).map_err(failed)?;
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(notes::open(LOG)?);
    let mut child = command.process_group(0).spawn().map_err(failed)?;
    let mut lines = child
        .stdout
        .take()
        .into_iter()
        .flat_map(|out| BufReader::new(out).lines());
    if let Some(Ok(greeting)) = lines.next() {
        return Ok(greeting);
    }
    child.wait().map_err(failed)?;
    let log = std::fs::read_to_string(notes::folder().join(LOG)).map_err(failed)?;
    match serde_json::from_str(log.lines().last().unwrap_or_default()) {
        Ok(helper::Reply::Failure { code, error }) => mistake(code, error),
        _ => mistake(
            ACTION_FAILED,
            format!("the server has died; see {LOG} in its state folder"),
        ),
    }
}

pub fn status(flags: Flags) -> Result<Value, Mistake> {
    flags.finish("server status")?;
    match running() {
        Some(server) => Ok(json!({"port": server.port.to_string(), "status": "up"})),
        None => mistake(NOT_RUNNING, "the server is down"),
    }
}

/// The faults that it has started go on.
pub async fn stop(flags: Flags) -> Result<Value, Mistake> {
    flags.finish("server stop")?;
    let Some(pid) = running().and_then(|server| Pid::from_raw(server.pid.max(0))) else {
        return Ok("success".into());
    };
    kill_process(pid, Signal::TERM).map_err(failed)?;
    let start = Instant::now();
    while notes::is_held(STATE) {
        if start.elapsed() > LOCK_TIMEOUT {
            return mistake(
                ACTION_FAILED,
                format!("the server, PID {pid}, does not stop"),
            );
        }
        tokio::time::sleep(LOCK_POLL).await;
    }
    Ok(format!("pid is {pid}").into())
}
