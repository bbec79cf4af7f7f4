//! The files that faults make in a target.

use std::ffi::OsStr;
use std::fs::File;

use rustix::fs::{AtFlags, Mode, OFlags, RenameFlags};
use rustix::io::Errno;

use crate::Result;
use crate::error::{Doing, unless_gone};
use crate::fault::{TAG_LENGTH, tag};
use crate::linux::host;

const PREFIX: &str = ".faultd-";

/// With the original's own ending, a pattern such as `*.conf` could still match it.
const KEPT_SUFFIX: &str = ".kept";
const MAX_KEPT_NAME_BYTES: usize = 220;

/// The name of whatever an experiment makes in a folder.
pub fn name_for(uid: &str) -> String {
    format!("{PREFIX}{}", tag(uid))
}

/// The tag in such a name.
pub fn tag_in(name: &OsStr) -> Option<&str> {
    let tag = name.to_str()?.strip_prefix(PREFIX)?;
    (tag.len() == TAG_LENGTH && tag.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(tag)
}

/// As much of a name as leaves room for our own additions to it.
fn shortened(name: &str) -> &str {
    &name[..name.floor_char_boundary(MAX_KEPT_NAME_BYTES)]
}

/// The name under which an experiment keeps a file of the workload's out of sight. No sweep, of
/// any release, removes such a file.
pub fn kept_name(uid: &str, name: &str) -> String {
    format!("{}.{}{KEPT_SUFFIX}", name_for(uid), shortened(name))
}

/// The tag and the original name in such a name.
pub fn kept_in(name: &OsStr) -> Option<(&str, &str)> {
    let name = name.to_str()?.strip_suffix(KEPT_SUFFIX)?;
    let (ours, original) = name.split_at_checked(PREFIX.len() + TAG_LENGTH)?;
    Some((tag_in(ours.as_ref())?, original.strip_prefix('.')?))
}

/// What a kept file is left as once the workload has taken its name. No scan counts that one.
pub fn spare_name(tag: &str, name: &str) -> String {
    format!(".{}.before-faultd-{tag}", shortened(name))
}

/// Gives a kept file its own name back, or else its spare one.
pub fn bring_back(folder: &File, kept: &OsStr, original: &str) -> Result<()> {
    let rename =
        |name: &str| rustix::fs::renameat_with(folder, kept, folder, name, RenameFlags::NOREPLACE);
    let renamed = match (rename(original), kept_in(kept)) {
        (Err(Errno::EXIST), Some((tag, _))) => rename(&spare_name(tag, original)),
        (renamed, _) => renamed,
    };
    let what = format_args!("rename {} back to {original}", kept.display());
    renamed.doing(what)?;
    folder.sync_all().doing(what)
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
