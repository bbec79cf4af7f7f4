//! Chooses the one nginx of a target.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use faultd_proto::phrases::NO_PROCESS;
use faultd_proto::v1::NginxSelector;

use super::master::Master;
use crate::Result;
use crate::error::error;
use crate::fault::{Planning, worker};
use crate::linux::{host, sockets};
use crate::storage::regular;

const MAX_LISTED: usize = 5;

fn runs(master: &Master, program: &str) -> bool {
    let pid = master.process.pid;
    let named = host::open_root_of(pid)
        .ok()
        .and_then(|root| regular::find(root, Path::new(program)).ok());
    let identity = |found: std::fs::Metadata| (found.dev(), found.ino());
    let named = named.and_then(|file| file.metadata().ok()).map(identity);
    let running = std::fs::metadata(format!("/proc/{pid}/exe"))
        .ok()
        .map(identity);
    // An upgrade may have replaced the file since it started.
    master.command_line.split(' ').next() == Some(program) || (named.is_some() && named == running)
}

fn ports(master: &Master) -> Vec<u32> {
    let mut sockets = sockets::of(master.process.pid);
    sockets.retain(|socket| socket.listening);
    let mut ports: Vec<_> = sockets
        .iter()
        .map(|socket| socket.local.port().into())
        .collect();
    ports.sort_unstable();
    ports.dedup();
    ports
}

fn list(masters: &[Master]) -> String {
    let title = |master: &Master| format!("PID {} on {:?}", master.process.pid, ports(master));
    let titles: Vec<_> = masters.iter().take(MAX_LISTED).map(title).collect();
    titles.join(", ")
}

/// Claims it too.
pub fn choose(selector: Option<&NginxSelector>, planning: &mut Planning) -> Result<Master> {
    let target = planning.target;
    let mut all = if target.named_by_pid {
        Vec::from_iter(Master::at(target.process()?.pid)?)
    } else {
        Master::all_in(&target.cgroup()?)?
    };
    if target.is_whole_node() {
        // Policy judges a container by its own name.
        all.retain(|master| {
            !target.leaves_out(master.process) && master.process.inner_pids().len() == 1
        });
    }
    if all.is_empty() {
        return Err(error!(
            NotFound,
            "{NO_PROCESS}: it has no nginx master; name the master, or start nginx with \
             master_process on"
        ));
    }
    let NginxSelector {
        listening_port,
        program,
    } = selector.cloned().unwrap_or_default();
    let mut chosen = all.clone();
    chosen.retain(|master| {
        (program.is_empty() || runs(master, &program))
            && (listening_port == 0 || ports(master).contains(&listening_port))
    });
    let master = match &chosen[..] {
        [only] => only.clone(),
        [] => {
            let all = list(&all);
            return Err(error!(
                NotFound,
                "{NO_PROCESS}; its nginx masters are {all}"
            ));
        }
        several => {
            return Err(error!(
                Invalid,
                "several nginx masters match ({}); name one with listening-port, or by its PID",
                list(several)
            ));
        }
    };
    let process = master.process;
    planning.spare_process(process)?;
    let subject = format!("nginx {} {}", process.pid, process.start_time);
    planning.claim(subject, &format!("nginx (PID {})", process.pid))?;
    let whole = planning.target.narrowed_to(process).cgroup()?;
    let what = "the target's cgroup, because a paused nginx cannot end its fault";
    planning.share(worker::running_claim(&whole)?, what)?;
    Ok(master)
}
