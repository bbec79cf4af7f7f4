//! A folder of the target: what kind of storage it is on, and how to find it once the target is gone.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use faultd_proto::text::quoted;
use rustix::fs::{OFlags, StatVfsMountFlags};
use serde::{Deserialize, Serialize};

use super::space::{Floor, Space};
use crate::error::{Doing, error, unless_gone};
use crate::linux::host;
use crate::linux::mounts::{self, Mount};
use crate::linux::process::Process;
use crate::plan::Planning;
use crate::{Result, Target};

/// The name of whatever a fault makes in a folder, before its tag.
pub const FILE_PREFIX: &str = ".faultd-";

/// In the scratch folder: a link to each folder that holds a named fill, for the scan to follow.
pub const PLACES_DIR: &str = "fills";

/// Folders of the node, and the share of each one's filesystem below which the kubelet evicts by default.
const EVICTION_THRESHOLDS: [(&str, u64); 6] = [
    ("/var/lib/containerd", 15),
    ("/var/lib/containers", 15),
    ("/var/lib/docker", 15),
    ("/var/lib/rancher", 15),
    ("/var/lib/kubelet", 10),
    ("/", 10),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Storage {
    /// Goes with the container: its writable layer, or a tmpfs of its own.
    Container,
    /// Goes with the pod: an emptyDir, or /dev/shm.
    Pod,
    /// May outlive the pod, and move to another node.
    Volume,
    /// The node's own: a hostPath, or any folder of a node target.
    Node,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Folder {
    /// Whose root `path` is in.
    pub process: Process,
    /// With its symlinks resolved.
    pub path: PathBuf,
    device: u64,
    inode: u64,
    /// The same folder on the node; for an overlay, its place in the writable layer.
    pub on_node: Option<PathBuf>,
    pub storage: Storage,
    pub in_memory: bool,
    #[serde(skip)]
    read_only: bool,
}

impl Folder {
    pub fn find(target: &Target, path: &Path) -> Result<Self> {
        let process = target.process()?;
        let shown = quoted(&path.to_string_lossy());
        let root = host::open_root_of(process.pid).doing("open the target's root")?;
        let opened = File::from(
            host::open_in(&root, path, OFlags::RDONLY | OFlags::DIRECTORY).map_err(|reason| {
                error!(
                    NotFound,
                    "cannot open {shown} in the target: {reason}; give a folder that exists there"
                )
            })?,
        );
        let metadata = opened.metadata().doing(format_args!("examine {shown}"))?;
        let mount = mount_of(&opened, process)?;

        // Both links are relative to the top of the target's mount namespace.
        let link = |descriptor: &dyn std::os::fd::AsFd| {
            std::fs::read_link(host::path_of(descriptor)).doing(format_args!("resolve {shown}"))
        };
        let path = Path::new("/").join(
            link(&opened)?.strip_prefix(link(&root)?).doing(format_args!("resolve {shown}"))?,
        );
        let inside = mount
            .root
            .join(path.strip_prefix(&mount.point).doing(format_args!("resolve {shown}"))?);
        let on_node: Vec<PathBuf> = match mount.upper_dir().filter(|_| !target.identity.node) {
            Some(upper) => vec![upper.join(inside.strip_prefix("/").unwrap_or(&inside))],
            None => {
                let same_disk = mounts::of(1)?
                    .into_iter()
                    .filter(|node_mount| node_mount.device == mount.device);
                let is_same = |candidate: &PathBuf| {
                    let found =
                        host::open(candidate, OFlags::PATH).and_then(|found| found.metadata());
                    found.is_ok_and(|found| {
                        (found.dev(), found.ino()) == (metadata.dev(), metadata.ino())
                    })
                };
                same_disk
                    .filter_map(|node_mount| node_mount.locate(&inside))
                    .filter(is_same)
                    .collect()
            }
        };
        let flags = rustix::fs::fstatvfs(&opened).doing(format_args!("examine {shown}"))?.f_flag;
        Ok(Self {
            process,
            path,
            device: metadata.dev(),
            inode: metadata.ino(),
            storage: classify(target, &mount, &on_node),
            on_node: on_node.into_iter().next(),
            in_memory: mount.filesystem == "tmpfs",
            read_only: flags.contains(StatVfsMountFlags::RDONLY),
        })
    }

    /// Finds a folder that a fault will write in.
    pub fn find_writable(planning: &Planning, path: &str) -> Result<Self> {
        let folder = Self::find(planning.target, Path::new(path))?;
        if folder.read_only || folder.space()?.capacity == 0 {
            return Err(error!(
                Refused,
                "{} is not writable in the target; give a folder on one of its volumes",
                quoted(path)
            ));
        }
        if folder.storage == Storage::Node {
            planning.reach_node(&format!("{} is a folder of the node", quoted(path)))?;
        }
        Ok(folder)
    }

    /// Opens it as the target sees it. `None` once the target's process is gone, or the folder is another.
    pub fn open_in_target(&self) -> Result<Option<File>> {
        let open = || {
            host::open_in(
                host::open_root_of(self.process.pid)?,
                &self.path,
                OFlags::RDONLY | OFlags::DIRECTORY,
            )
        };
        let opened = open();
        if !self.process.is_alive()? {
            return Ok(None);
        }
        self.if_same(opened.map(File::from))
    }

    fn if_same(&self, opened: std::io::Result<File>) -> Result<Option<File>> {
        let Some(opened) =
            unless_gone(opened).doing(format_args!("open {}", self.path.display()))?
        else {
            return Ok(None);
        };
        let metadata = opened.metadata().doing(format_args!("examine {}", self.path.display()))?;
        // An overlay may renumber a folder when it copies it up.
        let same = metadata.dev() == self.device
            && (metadata.ino() == self.inode || self.storage == Storage::Container);
        Ok(same.then_some(opened))
    }

    pub fn open_on_node(&self) -> Result<Option<File>> {
        let Some(path) = &self.on_node else { return Ok(None) };
        unless_gone(host::open(path, OFlags::RDONLY | OFlags::DIRECTORY))
            .doing(format_args!("open {}", path.display()))
    }

    /// Through the target while it lives, because an overlay's layers must not change behind its back.
    pub fn open(&self) -> Result<Option<File>> {
        self.open_in_target()?.map_or_else(|| self.open_on_node(), |opened| Ok(Some(opened)))
    }

    /// The folders beside it, through the target while that lives.
    pub fn siblings(&self) -> impl Iterator<Item = File> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY;
        let in_target = host::open_root_of(self.process.pid)
            .ok()
            .filter(|_| self.process.is_alive().unwrap_or(false));
        let parent = match in_target {
            Some(root) => self
                .path
                .parent()
                .and_then(|parent| host::open_in(root, parent, flags).ok())
                .map(File::from),
            None => self
                .on_node
                .as_deref()
                .and_then(Path::parent)
                .and_then(|parent| host::open(parent, flags).ok()),
        };
        parent.into_iter().flat_map(move |parent| {
            let entries = std::fs::read_dir(host::path_of(&parent)).into_iter().flatten().flatten();
            let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            folders.filter_map(move |entry| {
                host::open_in(&parent, entry.file_name().as_ref(), flags | OFlags::NOFOLLOW)
                    .ok()
                    .map(File::from)
            })
        })
    }

    pub fn open_or_fail(&self) -> Result<File> {
        self.open_in_target()?.ok_or_else(|| error!(NotFound, "the target or its folder is gone"))
    }

    pub fn space(&self) -> Result<Space> {
        Space::of(self.open_or_fail()?)
    }

    /// The device that holds its files. An overlay's is that of its writable layer.
    fn backing_device(&self) -> u64 {
        let ancestors = self.on_node.iter().flat_map(|path| path.ancestors());
        let mut devices = ancestors.filter_map(|path| {
            host::open(path, OFlags::PATH).and_then(|found| found.metadata()).ok()
        });
        devices.next().map_or(self.device, |metadata| metadata.dev())
    }

    /// What must stay available. Nothing, unless the kubelet watches this filesystem.
    pub fn eviction_floor(&self) -> Result<Floor> {
        let device = self.backing_device();
        let is_on_device = |path: &str| {
            host::open(Path::new(path), OFlags::PATH)
                .and_then(|found| found.metadata())
                .is_ok_and(|found| found.dev() == device)
        };
        let percent = match self.storage {
            Storage::Container if !self.in_memory => Some(15),
            _ => EVICTION_THRESHOLDS
                .iter()
                .find(|(path, _)| is_on_device(path))
                .map(|(_, percent)| *percent),
        };
        let percent = percent.or((self.storage == Storage::Pod && !self.in_memory).then_some(10));
        percent.map_or(Ok(Floor::default()), |percent| Ok(self.space()?.eviction_floor(percent)))
    }

    /// The `major:minor` of its disk. Limits apply to whole disks, not to partitions.
    pub fn disk(&self) -> Result<String> {
        let device = self.backing_device();
        let number = format!("{}:{}", rustix::fs::major(device), rustix::fs::minor(device));
        let in_sysfs = Path::new("/sys/dev/block").join(&number);
        if host::read(&in_sysfs.join("dev")).is_err() {
            return Err(error!(
                Refused,
                "{} is not on a block device; give a path that is",
                quoted(&self.path.to_string_lossy())
            ));
        }
        if host::read(&in_sysfs.join("partition")).is_ok() {
            return host::read(&in_sysfs.join("../dev")).doing("find the disk of a partition");
        }
        Ok(number)
    }
}

fn mount_of(opened: &File, process: Process) -> Result<Mount> {
    let descriptor = std::os::fd::AsRawFd::as_raw_fd(opened);
    let info = std::fs::read_to_string(format!("/proc/self/fdinfo/{descriptor}"))
        .doing("find the folder's mount")?;
    let id = info.lines().find_map(|line| line.strip_prefix("mnt_id:")?.trim().parse().ok());
    mounts::of(process.pid)?
        .into_iter()
        .find(|mount| Some(mount.id) == id)
        .ok_or_else(|| error!(NotFound, "the folder's mount is gone"))
}

/// Judges a mount by where the node has the same folder.
fn classify(target: &Target, mount: &Mount, on_node: &[PathBuf]) -> Storage {
    let identity = &target.identity;
    let any_contains =
        |text: &str| on_node.iter().any(|path| path.to_string_lossy().contains(text));
    let pod_volumes = format!("/pods/{}/volumes/", identity.pod_uid);
    if identity.node {
        Storage::Node
    } else if mount.point == Path::new("/") || (on_node.is_empty() && mount.filesystem == "tmpfs") {
        Storage::Container
    } else if any_contains(&format!("{pod_volumes}kubernetes.io~empty-dir/")) {
        Storage::Pod
    } else if any_contains(&pod_volumes) {
        // A tmpfs cannot travel, and is charged to whoever writes it.
        if mount.filesystem == "tmpfs" { Storage::Pod } else { Storage::Volume }
    } else if !identity.sandbox_id.is_empty() && any_contains(&identity.sandbox_id) {
        Storage::Pod
    } else if target.containerd.is_some() && any_contains("/volumes/") && any_contains("/_data") {
        Storage::Volume
    } else {
        Storage::Node
    }
}

/// Removes a file or a whole folder from `parent`, following no symlink, and checks that it is gone.
pub fn remove_entry(parent: &File, name: &str) -> Result<()> {
    let path = host::path_of(parent).join(name);
    let Some(found) = unless_gone(path.symlink_metadata()).doing(format_args!("examine {name}"))?
    else {
        return Ok(());
    };
    let removed =
        if found.is_dir() { std::fs::remove_dir_all(&path) } else { std::fs::remove_file(&path) };
    unless_gone(removed).doing(format_args!("remove {name}"))?;
    // So that a power cut cannot bring it back once the journal says that it is gone.
    parent.sync_all().doing(format_args!("sync the removal of {name}"))
}
