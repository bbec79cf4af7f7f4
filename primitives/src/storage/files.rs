//! The files that faults make in a target.

use std::ffi::OsStr;
use std::fs::File;

use rustix::fs::{AtFlags, Mode, OFlags};

use crate::Result;
use crate::error::{Doing, unless_gone};
use crate::fault::{TAG_LENGTH, tag};
use crate::linux::host;

const PREFIX: &str = ".faultd-";

/// The name of whatever an experiment makes in a folder.
pub fn name_for(uid: &str) -> String {
    format!("{PREFIX}{}", tag(uid))
}

/// The tag in such a name.
pub fn tag_in(name: &OsStr) -> Option<&str> {
    let tag = name.to_str()?.strip_prefix(PREFIX)?;
    (tag.len() == TAG_LENGTH && tag.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(tag)
}

pub fn create(folder: &File, name: &str, flags: OFlags) -> rustix::io::Result<File> {
    let flags = flags | OFlags::CREATE | OFlags::EXCL | OFlags::RDWR | OFlags::CLOEXEC;
    rustix::fs::openat(folder, name, flags, Mode::RUSR | Mode::WUSR).map(File::from)
}

/// A file that has no name, and so cannot outlast its descriptor.
pub fn create_unlinked(folder: &File, name: &str, flags: OFlags) -> rustix::io::Result<File> {
    let file = create(folder, name, flags);
    // A refused O_DIRECT leaves the file behind.
    let unlinked = rustix::fs::unlinkat(folder, name, AtFlags::empty());
    let file = file?;
    unlinked?;
    Ok(file)
}

/// Data that a compressing filesystem cannot shrink.
pub fn noise(bytes: &mut [u8]) {
    fastrand::Rng::new().fill(bytes);
}

/// Removes a file or a whole folder from `parent`, following no symlink, and checks that it is
/// gone.
pub fn remove_entry(parent: &File, name: impl AsRef<OsStr>) -> Result<()> {
    let path = host::path_of(parent).join(name.as_ref());
    let name = name.as_ref().display();
    let Some(found) = unless_gone(path.symlink_metadata()).doing(format_args!("examine {name}"))?
    else {
        return Ok(());
    };
    let removed = if found.is_dir() {
        std::fs::remove_dir_all(&path)
    } else {
        std::fs::remove_file(&path)
    };
    unless_gone(removed).doing(format_args!("remove {name}"))?;
    // So that a power cut cannot bring it back once the journal says that it is gone.
    parent
        .sync_all()
        .doing(format_args!("sync the removal of {name}"))
}
