//! The node's own filesystem, reached through PID 1 so that the agent's container needs no mounts
//! for it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustix::fs::{Mode, OFlags, ResolveFlags};

const NSFS_MAGIC: u64 = 0x6e73_6673;

/// A task whose mounts stand for the node's in place of PID 1's, and its root.
static VIEWER: OnceLock<(u32, OwnedFd)> = OnceLock::new();

pub fn look_through(task: u32) -> io::Result<()> {
    let root = open_root_of(task)?;
    VIEWER.get_or_init(|| (task, root));
    Ok(())
}

/// The task whose root and mounts are the node's.
pub fn viewer() -> u32 {
    VIEWER.get().map_or(1, |(task, _)| *task)
}

fn root_path() -> PathBuf {
    format!("/proc/{}/root", viewer()).into()
}

/// Kept open, so that a worker can still read its cgroup after it has dropped its privileges.
pub fn root() -> io::Result<BorrowedFd<'static>> {
    static OF_PID_1: OnceLock<OwnedFd> = OnceLock::new();
    if let Some(root) = VIEWER.get().map(|(_, root)| root).or(OF_PID_1.get()) {
        return Ok(root.as_fd());
    }
    let root = open_root_of(1)?;
    Ok(OF_PID_1.get_or_init(|| root).as_fd())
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
    resolve(
        root,
        path,
        flags,
        ResolveFlags::IN_ROOT | ResolveFlags::NO_MAGICLINKS,
    )
}

/// As [`open_in`], but it follows no symlink at all. `path` must be relative.
pub fn open_beneath(folder: impl AsFd, path: &Path, flags: OFlags) -> io::Result<File> {
    let rules = ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS;
    resolve(folder, &Path::new(".").join(path), flags, rules).map(File::from)
}

fn resolve(
    root: impl AsFd,
    path: &Path,
    flags: OFlags,
    rules: ResolveFlags,
) -> io::Result<OwnedFd> {
    let open = || rustix::fs::openat2(&root, path, flags | OFlags::CLOEXEC, Mode::empty(), rules);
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

/// The paths of the entries in a folder.
pub fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let opened = open(folder, OFlags::PATH)?;
    let entries = std::fs::read_dir(path_of(&opened))?;
    entries
        .map(|entry| Ok(folder.join(entry?.file_name())))
        .collect()
}

/// Once a namespace is unmounted, its path is a plain file.
pub fn is_namespace(file: &File) -> io::Result<bool> {
    Ok(u64::try_from(rustix::fs::fstatfs(file)?.f_type) == Ok(NSFS_MAGIC))
}

pub fn kernel_release() -> String {
    let system = rustix::system::uname();
    system.release().to_string_lossy().into_owned()
}

/// The node's distribution and then those that it is like, as os-release names them.
pub fn distribution() -> Vec<String> {
    let text = read(Path::new("/etc/os-release")).unwrap_or_default();
    let value = |key: &str| text.lines().find_map(|line| line.strip_prefix(key));
    [value("ID="), value("ID_LIKE=")]
        .into_iter()
        .flatten()
        .flat_map(|names| names.trim_matches(['"', '\'']).split(' '))
        .map(str::to_owned)
        .collect()
}

/// The node's `path`, for calls that take no descriptor. It must hold no absolute symlink.
pub fn reach(path: &Path) -> PathBuf {
    root_path().join(path.strip_prefix("/").unwrap_or(path))
}

/// The reverse of [`reach`].
pub fn unreach(path: &Path) -> PathBuf {
    Path::new("/").join(path.strip_prefix(root_path()).unwrap_or(path))
}

/// A path that leads to what `descriptor` has open.
pub fn path_of(descriptor: impl AsFd) -> PathBuf {
    format!(
        "/proc/self/fd/{}",
        std::os::fd::AsRawFd::as_raw_fd(&descriptor.as_fd())
    )
    .into()
}
