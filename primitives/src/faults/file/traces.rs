//! Copies of the plan, by which a scan finds a changed file without the journal: a mark on the
//! root cgroup, which outlives the state folder, and a note in that folder, which outlives a reboot.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use super::Files;
use super::change::Change;
use crate::Node;
use crate::Result;
use crate::error::{Doing, unless_gone};
use crate::fault::{Context, Scan, mark};
use crate::linux::cgroup::Cgroup;
use crate::storage;

/// In the scratch folder. Each note has its tag for a name.
const NOTES_DIR: &str = "files";

fn notes(node: &Node) -> PathBuf {
    node.settings.scratch_dir.join(NOTES_DIR)
}

fn write_note(plan: &Files, context: &Context) -> Result<()> {
    let content = mark::encode(context.uid, plan)?;
    let folder = notes(context.node);
    let write = || {
        std::fs::create_dir_all(&folder)?;
        let mut note = File::create(folder.join(context.tag()))?;
        note.write_all(&content)?;
        note.sync_all()
    };
    write().doing("note the change in the state folder")
}

pub fn leave(plan: &Files, context: &Context) -> Result<()> {
    mark::set(&Cgroup::root()?, plan, context)
}

pub fn update(plan: &Files, context: &Context) -> Result<()> {
    mark::replace(&Cgroup::root()?, plan, context)?;
    write_note(plan, context)
}

pub fn latest(context: &Context) -> Result<Option<Files>> {
    mark::read(&Cgroup::root()?, context)
}

pub fn remove(context: &Context) -> Result<()> {
    // Its disk may be read-only, and a plan that is undone again changes nothing.
    let _ = std::fs::remove_file(notes(context.node).join(context.tag()));
    Cgroup::root()?.unmark(&context.tag())
}

pub fn scan(scan: &mut Scan) -> Result<()> {
    let describe = |plan: &Files| {
        let changes: Vec<_> = plan.changes.iter().map(Change::describe).collect();
        changes.join("; ")
    };
    let mut copies = mark::unowned(scan)?;
    let listed = unless_gone(std::fs::read_dir(notes(scan.node)));
    let listed = scan.note(listed.doing("list the notes in the state folder"));
    for note in listed.flatten().into_iter().flatten().flatten() {
        let tag = note.file_name().to_string_lossy().into_owned();
        if let Ok(value) = std::fs::read(note.path())
            && !(scan.is_live)(&tag)
        {
            let folder = note.path();
            copies.push(mark::Mark { folder, tag, value });
        }
    }
    for copy in copies {
        mark::report::<Files>(scan, &copy, "file", describe);
    }
    // With both copies lost, a deleted file is still known by its hidden name.
    storage::scan(scan);
    Ok(())
}
