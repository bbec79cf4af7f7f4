//! What an attach puts into a target: how it is removed, and how it is found with no plan.

use std::collections::BTreeSet;

use super::tmp::Tmp;
use super::{Jvm, PREFIX, Session, attach, channel, runs_a_jvm};
use crate::Result;
use crate::error::Doing;
use crate::fault::Scan;
use crate::linux::process::{self, Process};

/// The same for every fault on a JVM, because the JVM adds each new path to its class path.
pub fn boot_jar_name(inner_pid: u32) -> String {
    format!("{PREFIX}boot-{inner_pid}.jar")
}

/// Removes a fault's files, and its mount if that is what `tmp` is.
pub fn clear(tmp: &Tmp, inner_pid: u32, tag: &str) -> Result<()> {
    let what = "remove the engine's files from the JVM's /tmp";
    let name = channel::name(tag);
    if tmp.has_file(&name).doing(what)? {
        let engine = format!("{name}.jar");
        for file in [
            &attach::trigger_name(inner_pid),
            &boot_jar_name(inner_pid),
            &engine,
            &name,
        ] {
            tmp.remove(file).doing(what)?;
        }
    }
    if tmp.source()? == name {
        tmp.unmount()?;
    }
    Ok(())
}

/// The tags of all that a process has open, or has in its /tmp.
fn tags_in(process: Process) -> Result<BTreeSet<String>> {
    let what = "look through a JVM's /tmp";
    let channels = channel::all_in(process.pid)?.into_iter();
    let mut tags: BTreeSet<_> = channels.map(|(_, tag)| tag).collect();
    let Some(tmp) = Tmp::find(process)? else {
        return Ok(tags);
    };
    tags.extend(channel::tag_in(&tmp.source()?).map(str::to_owned));
    for name in tmp.names().doing(what)? {
        if let Some(tag) = channel::tag_in(&name)
            && tmp.has_file(&name).doing(what)?
        {
            tags.insert(tag.to_owned());
        }
    }
    Ok(tags)
}

pub fn scan(scan: &mut Scan) -> Result<()> {
    // PID 1 stands for the node's /tmp, which outlives its JVMs. It comes last, so that a JVM which
    // is still there has its own files removed.
    for pid in process::all_pids()?.into_iter().rev() {
        let is_wanted = |process: &Process| pid == 1 || runs_a_jvm(*process);
        let Some(process) = Process::find(pid)?.filter(is_wanted) else {
            continue;
        };
        let tags = match tags_in(process) {
            Err(_) if !process.is_alive()? => continue,
            tags => scan.note(tags).unwrap_or_default(),
        };
        for tag in tags {
            if !(scan.is_live)(&tag) {
                let description = format!("the engine {tag}, in the JVM of PID {pid} or its /tmp");
                let end = || Session::new(Jvm::of(process)?, tag).end().and(Ok(()));
                scan.found("jvm", &description, end);
            }
        }
    }
    Ok(())
}
