//! Chooses processes inside a target.

use faultd_proto::phrases::NO_PROCESS;
use faultd_proto::v1::ProcessSelector;
use faultd_proto::values;

use crate::error::error;
use crate::linux::process::Description;
use crate::linux::sockets;
use crate::{Result, Target};

const MAX_CHOSEN: usize = 1024;

pub fn choose(selector: &ProcessSelector, target: &Target) -> Result<Vec<Description>> {
    let ProcessSelector {
        names,
        command_lines,
        process_ids,
        listening_ports,
        exclusions,
        count,
    } = selector;
    let ports = values::port_list(listening_ports)?;
    let unspecific =
        names.is_empty() && command_lines.is_empty() && process_ids.is_empty() && ports.is_empty();
    if unspecific && !target.named_by_pid {
        return Err(error!(
            Invalid,
            "say which processes: give name, command-line, process-id or listening-port"
        ));
    }
    let own = target.process()?;
    let matches = |found: &Description| {
        let line = found.arguments.join(" ");
        let listens = |socket: &sockets::Socket| {
            socket.listening
                && ports
                    .iter()
                    .any(|range| range.contains(&socket.local.port()))
        };
        let is_in_line = |text: &String| line.contains(text);
        let has_command_line = || {
            // Another client may be asking for the same text.
            command_lines.iter().any(is_in_line) && !is_client(found)
        };
        let has_process_id = || {
            let inner_pid = target.inner_pid_of(found.process).ok().flatten();
            inner_pid.is_some_and(|pid| process_ids.contains(&pid))
        };
        (!unspecific || found.process == own)
            && (names.is_empty() || names.iter().any(|name| found.is_named(name)))
            && (command_lines.is_empty() || has_command_line())
            && !exclusions
                .iter()
                .any(|text| is_in_line(text) || found.name.contains(text))
            && (process_ids.is_empty() || has_process_id())
            && (ports.is_empty() || sockets::of(found.process.pid).iter().any(listens))
    };
    // A caller's own command line holds the text that it asks for, and so may its shell's.
    let is_caller = |found: &Description| target.callers.contains(&found.process);
    if unspecific && target.callers.contains(&own) {
        return Err(error!(
            Forbidden,
            "this request came from PID {}, and no fault may signal its caller; \
             send it from elsewhere",
            own.pid
        ));
    }
    let (vital, mut chosen): (Vec<_>, Vec<_>) = target
        .cgroup()?
        .processes()?
        .into_iter()
        .filter(|found| !is_caller(found) && !target.leaves_out(found.process) && matches(found))
        .partition(Description::is_vital);
    if chosen.is_empty() {
        return Err(match vital.iter().find(|found| !found.is_worker()) {
            Some(found) => error!(
                Forbidden,
                "{} (PID {}) keeps the node running, and no fault may signal it",
                found.name,
                found.process.pid
            ),
            None => error!(
                NotFound,
                "{NO_PROCESS}; check the name, command line, PID or port"
            ),
        });
    }
    chosen.sort_by_key(|found| (found.process.start_time, found.process.pid));
    if *count > 0 {
        chosen.truncate(*count as usize);
    }
    if chosen.len() > MAX_CHOSEN {
        return Err(error!(
            Refused,
            "{} processes match, and the limit is {MAX_CHOSEN}; give a count",
            chosen.len()
        ));
    }
    Ok(chosen)
}

fn is_client(found: &Description) -> bool {
    found.is_named("faultctl") || found.is_named("blade")
}
