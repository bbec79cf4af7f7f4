//! Walks a tree by descriptors, so that no path grows too long and no symlink leads out of it.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{Dir, FileType, Mode, OFlags};

use crate::error::unless_gone;

const MAX_ENTRIES: usize = 1_000_000;

/// Each level holds a descriptor.
const MAX_DEPTH: usize = 1000;

#[derive(PartialEq)]
pub enum Visit {
    Enter,
    Skip,
    Stop,
}

/// Shows `visit` each entry on the filesystem of `top`: its folder, that folder's path, and its
/// name.
pub fn walk(
    top: &File,
    top_path: &Path,
    mut visit: impl FnMut(&File, &Path, &OsStr) -> Visit,
) -> io::Result<()> {
    let device = top.metadata()?.dev();
    let mut path = top_path.to_owned();
    let mut levels = vec![Dir::read_from(top)?];
    let mut budget = MAX_ENTRIES;
    while let Some(level) = levels.last_mut() {
        let Some(entry) = unless_gone(level.read().transpose())?.flatten() else {
            levels.pop();
            path.pop();
            continue;
        };
        let name = OsStr::from_bytes(entry.file_name().to_bytes());
        if name == "." || name == ".." {
            continue;
        }
        budget = budget
            .checked_sub(1)
            .ok_or_else(|| too_many(MAX_ENTRIES, "entries"))?;
        let folder = File::from(level.fd()?.try_clone_to_owned()?);
        let may_be_folder = matches!(entry.file_type(), FileType::Directory | FileType::Unknown);
        match visit(&folder, &path, name) {
            Visit::Stop => break,
            Visit::Enter if may_be_folder => {}
            Visit::Enter | Visit::Skip => continue,
        }
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let opened = unless_gone(rustix::fs::openat(&folder, name, flags, Mode::empty()))?;
        let Some(inner) = opened.map(File::from) else {
            continue;
        };
        if inner.metadata()?.dev() != device {
            continue;
        }
        if levels.len() > MAX_DEPTH {
            return Err(too_many(MAX_DEPTH, "levels"));
        }
        levels.push(Dir::new(inner)?);
        path.push(name);
    }
    Ok(())
}

fn too_many(limit: usize, what: &str) -> io::Error {
    io::Error::other(format!("it has more than {limit} {what}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_goes_deeper_than_a_path_can_and_follows_no_symlink() {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink("/", folder.path().join("out")).unwrap();
        let top = File::open(folder.path()).unwrap();
        let mut deepest = top.try_clone().unwrap();
        for _ in 0..400 {
            rustix::fs::mkdirat(&deepest, "a-long-enough-name", Mode::RWXU).unwrap();
            let inner = rustix::fs::openat(
                &deepest,
                "a-long-enough-name",
                OFlags::RDONLY,
                Mode::empty(),
            );
            deepest = inner.unwrap().into();
        }
        let mut seen = 0;
        let count = |_: &File, _: &Path, _: &OsStr| {
            seen += 1;
            Visit::Enter
        };
        walk(&top, folder.path(), count).unwrap();
        assert_eq!(seen, 401);
    }
}
