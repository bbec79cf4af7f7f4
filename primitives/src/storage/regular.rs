//! Reads a workload's files, none of which can be trusted to be an ordinary one.

use std::fs::File;
use std::io::Read;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use faultd_proto::quantity::about_bytes;
use faultd_proto::text::quoted;
use rustix::fs::OFlags;

use crate::error::{Doing, error};
use crate::linux::host;
use crate::{Error, Result};

pub fn shown(path: &Path) -> String {
    quoted(&path.to_string_lossy())
}

/// Says why a lookup in the target has failed.
pub fn not_found(path: &Path, reason: &std::io::Error) -> Error {
    let path = shown(path);
    if reason.raw_os_error() == Some(libc::ELOOP) {
        return error!(
            Refused,
            "{path} leads out of the target, or round in a circle; give a path inside it"
        );
    }
    error!(
        NotFound,
        "cannot open {path} in the target: {reason}; give a path that exists there"
    )
}

/// Whether it is a regular file, and not one of those that the kernel makes up.
pub fn is_stored_file(found: &File) -> std::io::Result<bool> {
    let filesystem = rustix::fs::fstatfs(found)?;
    // /proc and /sys have no blocks. Nor has a tmpfs with no limit.
    let is_in_memory = i128::from(filesystem.f_type) == i128::from(libc::TMPFS_MAGIC);
    Ok(found.metadata()?.is_file() && (filesystem.f_blocks > 0 || is_in_memory))
}

/// Finds a regular file without opening it: a pipe would block, and a device might act.
pub fn find(root: impl AsFd, path: &Path) -> Result<File> {
    let found = host::open_in(root, path, OFlags::PATH);
    let found = File::from(found.map_err(|reason| not_found(path, &reason))?);
    if !is_stored_file(&found).doing(format_args!("examine {}", shown(path)))? {
        return Err(error!(
            Refused,
            "{} is a folder or a special file; give a regular file",
            shown(path)
        ));
    }
    Ok(found)
}

/// All of a file that [`find`] has found under `path`.
pub fn read(found: &File, path: &Path, limit: u64) -> Result<Vec<u8>> {
    let what = format_args!("read {}", shown(path));
    refuse_larger(found.metadata().doing(what)?.len(), path, limit)?;
    let opened = File::open(host::path_of(found));
    let opened = opened.map_err(|reason| error!(Refused, "cannot {what}: {reason}"))?;
    let mut bytes = Vec::new();
    opened.take(limit + 1).read_to_end(&mut bytes).doing(what)?;
    // It may have grown meanwhile.
    refuse_larger(bytes.len() as u64, path, limit)?;
    Ok(bytes)
}

pub fn refuse_larger(bytes: u64, path: &Path, limit: u64) -> Result<()> {
    if bytes > limit {
        return Err(error!(
            Refused,
            "{} is larger than the limit of {}; give a smaller file",
            shown(path),
            about_bytes(limit)
        ));
    }
    Ok(())
}

/// The path of an open file from `root`, with no symlink in it.
pub fn resolved(root: impl AsFd, opened: impl AsFd) -> Result<PathBuf> {
    let what = "resolve a path in the target";
    // Both links are relative to the top of the target's mount namespace.
    let root = std::fs::read_link(host::path_of(root)).doing(what)?;
    let path = std::fs::read_link(host::path_of(opened)).doing(what)?;
    Ok(Path::new("/").join(path.strip_prefix(root).doing(what)?))
}
