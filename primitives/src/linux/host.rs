//! The node's own filesystem, reached through PID 1 so that the agent's container needs no mounts
//! for it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustix::fs::{Mode, OFlags, ResolveFlags};

const ROOT: &str = "/proc/1/root";

/// Kept open, so that a worker can still read its cgroup after it has dropped its privileges.
pub fn root() -> io::Result<BorrowedFd<'static>> {
    static OPENED: OnceLock<OwnedFd> = OnceLock::new();
    if let Some(root) = OPENED.get() {
        return Ok(root.as_fd());
    }
    let root = open_root_of(1)?;
    Ok(OPENED.get_or_init(|| root).as_fd())
}

pub fn open_root_of(pid: u32) -> io::Result<OwnedFd> {
    Ok(rustix::fs::open(
        format!("/proc/{pid}/root"),
        OFlags::PATH | OFlags::CLOEXEC,
        Mode::empty(),
    )?)
}

/// Opens `path` as if `root` were `/`. No symlink or `..` leads out of it.
pub fn open_in(root: impl AsFd, path: &Path, flags: OFlags) -> io::Result<OwnedFd> {
    let resolve = ResolveFlags::IN_ROOT | ResolveFlags::NO_MAGICLINKS;
    let open = || rustix::fs::openat2(&root, path, flags | OFlags::CLOEXEC, Mode::empty(), resolve);
    // The kernel asks for another try when a rename or a mount raced with the lookup.
    let settled = std::iter::repeat_with(open)
        .take(100)
        .find(|result| !matches!(result, Err(rustix::io::Errno::AGAIN)));
    Ok(settled.unwrap_or_else(open)?)
}

pub fn open(path: &Path, flags: OFlags) -> io::Result<File> {
    open_in(root()?, path, flags).map(File::from)
}

pub fn read(path: &Path) -> io::Result<String> {
    let mut text = String::new();
    open(path, OFlags::RDONLY)?.read_to_string(&mut text)?;
    Ok(text.trim_end().to_owned())
}

pub fn write(path: &Path, text: &str) -> io::Result<()> {
    open(path, OFlags::WRONLY)?.write_all(text.as_bytes())
}

/// The node's `path`, for calls that take no descriptor. It must hold no absolute symlink.
pub fn reach(path: &Path) -> PathBuf {
    Path::new(ROOT).join(path.strip_prefix("/").unwrap_or(path))
}

/// The reverse of [`reach`].
pub fn unreach(path: &Path) -> PathBuf {
    Path::new("/").join(path.strip_prefix(ROOT).unwrap_or(path))
}

/// A path that leads to what `descriptor` has open.
pub fn path_of(descriptor: impl AsFd) -> PathBuf {
    format!(
        "/proc/self/fd/{}",
        std::os::fd::AsRawFd::as_raw_fd(&descriptor.as_fd())
    )
    .into()
}
