//! What the nginx faults keep in the state folder, so that an edit which someone makes during a
//! fault is not released by its end, or by the next one.

use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use crate::error::Doing;
use crate::fault::Context;
use crate::linux::process::Process;
use crate::{Node, Result};

const FOLDER: &str = "nginx";

/// Starts the name of an empty file, which goes on with a worker's PID and start time.
const BEHIND: &str = "behind-";

fn folder(node: &Node) -> PathBuf {
    node.settings.scratch_dir.join(FOLDER)
}

fn file(context: &Context) -> PathBuf {
    folder(context.node).join(context.tag())
}

/// Keeps the configuration that nginx had before the fault. It may hold secrets.
pub fn keep(text: &[u8], context: &Context) -> Result<()> {
    let draft = file(context).with_extension("new");
    let write = || {
        std::fs::create_dir_all(folder(context.node))?;
        let mut options = std::fs::File::options();
        let options = options.write(true).create(true).truncate(true).mode(0o600);
        let written = options.open(&draft)?.write_all(text);
        // A part of it must never be taken for the whole.
        written.and_then(|()| std::fs::rename(&draft, file(context)))
    };
    write().doing("keep nginx's configuration in the state folder")
}

/// `None` if the state folder has lost it.
pub fn read(context: &Context) -> Option<Vec<u8>> {
    std::fs::read(file(context)).ok()
}

pub fn forget(context: &Context) {
    // The disk may be read-only, and that must not keep the fault from ending.
    let _ = std::fs::remove_file(file(context));
    let _ = std::fs::remove_file(file(context).with_extension("new"));
}

fn behind_name(worker: &Process) -> String {
    format!("{BEHIND}{}-{}", worker.pid, worker.start_time)
}

/// Notes that these workers lack an edit, though they are newer than it.
pub fn note_behind(workers: &[Process], node: &Node) {
    let has_exited = |name: &str| {
        let (pid, start_time) = name.strip_prefix(BEHIND)?.split_once('-')?;
        let worker = Process {
            pid: pid.parse().ok()?,
            start_time: start_time.parse().ok()?,
        };
        worker.is_alive().ok().map(|is_alive| !is_alive)
    };
    for entry in std::fs::read_dir(folder(node))
        .into_iter()
        .flatten()
        .flatten()
    {
        if has_exited(&entry.file_name().to_string_lossy()) == Some(true) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
    for worker in workers {
        // As in `forget`.
        let _ = std::fs::write(folder(node).join(behind_name(worker)), "");
    }
}

pub fn is_behind(workers: &[Process], node: &Node) -> bool {
    let is_noted = |worker| folder(node).join(behind_name(worker)).exists();
    workers.iter().any(is_noted)
}
