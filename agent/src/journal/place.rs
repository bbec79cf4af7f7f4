//! Whether the open journal is still the one that a restart would find.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::FILE;
use crate::Refusal;
use crate::refusal::refusal;

/// The journal's files by path, each with its device and inode when it was opened.
pub struct Place(Vec<(PathBuf, (u64, u64))>);

fn identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

impl Place {
    pub fn of(folder: &Path) -> Self {
        let paths = [folder.join(FILE), folder.join(format!("{FILE}-wal"))].into_iter();
        Self(
            paths
                .filter_map(|path| Some((path.clone(), identity(&path)?)))
                .collect(),
        )
    }

    /// A write to a file that is unlinked succeeds and syncs, and is lost all the same.
    pub fn check(&self) -> Result<(), Refusal> {
        match self
            .0
            .iter()
            .find(|(path, opened)| identity(path) != Some(*opened))
        {
            Some((path, _)) => Err(refusal!(
                Journal,
                "{} was deleted or moved, so nothing new starts; move it back, \
                 or restart the agent",
                path.display()
            )),
            None => Ok(()),
        }
    }
}
