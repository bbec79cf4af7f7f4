//! A folder of the target: what kind of storage it is on, and how to find it once the target is
//! gone.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use faultd_proto::text::quoted;
use rustix::fs::{OFlags, StatVfsMountFlags};
use serde::{Deserialize, Serialize};

use super::regular;
use super::space::{Floor, Goal, Space};
use crate::error::{Doing, error, unless_gone};
use crate::fault::Planning;
use crate::linux::mounts::{self, Mount};
use crate::linux::process::Process;
use crate::linux::{host, kubelet};
use crate::{Result, Target};

/// The share of a filesystem below which the kubelet evicts by default: where it holds images, and
/// where it holds the kubelet's own folder.
const IMAGES_PERCENT: u64 = 15;
const KUBELET_PERCENT: u64 = 10;

/// Where runtimes usually keep images. Any other place shows by the writable layers in it.
pub const IMAGE_FOLDERS: [&str; 6] = [
    "/var/lib/containerd",
    "/var/lib/containers",
    "/var/lib/docker",
    "/var/lib/rancher",
    "/var/lib/k0s/containerd",
    "/var/snap/microk8s/common/var/lib/containerd",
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
    /// A volume of a pod in a user namespace. The node's root cannot make a file through that
    /// mount, because it has no ID there.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_idmapped: bool,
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
        let mount = mounts::holding(&opened, process.pid)?;

        let path = regular::resolved(&root, &opened)?;
        // A plan is stored as JSON.
        if path.to_str().is_none() {
            return Err(error!(
                Refused,
                "{shown} leads to a name that is not UTF-8; give another folder"
            ));
        }
        let inside = mount.root.join(
            path.strip_prefix(&mount.point)
                .doing(format_args!("resolve {shown}"))?,
        );
        // A volume may be on an overlay too, which is then the node's to reach.
        let is_containers_root = !target.identity.node && mount.point == Path::new("/");
        let on_node: Vec<PathBuf> = match mount.upper_dir().filter(|_| is_containers_root) {
            Some(upper) => vec![upper.join(inside.strip_prefix("/").unwrap_or(&inside))],
            None => {
                let same_disk = mounts::of_node()?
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
        let flags = rustix::fs::fstatvfs(&opened)
            .doing(format_args!("examine {shown}"))?
            .f_flag;
        Ok(Self {
            process,
            path,
            device: metadata.dev(),
            inode: metadata.ino(),
            storage: classify(target, &mount, &on_node),
            on_node: on_node.into_iter().find(|path| path.to_str().is_some()),
            in_memory: mount.filesystem == "tmpfs",
            is_idmapped: mount.is_idmapped,
            read_only: flags.contains(StatVfsMountFlags::RDONLY),
        })
    }

    /// Known only to the agent that has found it.
    pub fn is_read_only(&self) -> bool {
        self.read_only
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
        if folder.is_idmapped && folder.on_node.is_none() {
            return Err(error!(
                Refused,
                "{} is mounted for a user namespace, and not on the node; give another folder",
                quoted(path)
            ));
        }
        if folder.storage == Storage::Node {
            planning.reach_node(&format!("{} is a folder of the node", quoted(path)))?;
        }
        Ok(folder)
    }

    /// Opens the folder that the target sees. `None` once the target's process is gone, or the
    /// folder is another.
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
        match (self.if_same(opened.map(File::from))?, &self.on_node) {
            (Some(_), Some(path)) if self.is_idmapped => {
                self.if_same(host::open(path, OFlags::RDONLY | OFlags::DIRECTORY))
            }
            (found, _) => Ok(found),
        }
    }

    fn if_same(&self, opened: std::io::Result<File>) -> Result<Option<File>> {
        let Some(opened) =
            unless_gone(opened).doing(format_args!("open {}", self.path.display()))?
        else {
            return Ok(None);
        };
        let metadata = opened
            .metadata()
            .doing(format_args!("examine {}", self.path.display()))?;
        // An overlay may renumber a folder when it copies it up.
        let same = metadata.dev() == self.device
            && (metadata.ino() == self.inode || self.storage == Storage::Container);
        Ok(same.then_some(opened))
    }

    pub fn open_on_node(&self) -> Result<Option<File>> {
        let Some(path) = &self.on_node else {
            return Ok(None);
        };
        unless_gone(host::open(path, OFlags::RDONLY | OFlags::DIRECTORY))
            .doing(format_args!("open {}", path.display()))
    }

    /// Through the target while it lives, because an overlay's layers must not change behind its
    /// back.
    pub fn open(&self) -> Result<Option<File>> {
        self.open_in_target()?
            .map_or_else(|| self.open_on_node(), |opened| Ok(Some(opened)))
    }

    /// The top of its filesystem or mount, as far as that can still be reached, with its path.
    /// That is on the node, unless the folder exists only in the target.
    pub fn open_top(&self) -> Result<Option<(PathBuf, File)>> {
        let (root, path) = match &self.on_node {
            Some(path) => (host::open_root_of(host::viewer()), path),
            None => (host::open_root_of(self.process.pid), &self.path),
        };
        if self.on_node.is_none() && !self.process.is_alive()? {
            return Ok(None);
        }
        let root = root.doing("open a root folder")?;
        let mut top: Option<(PathBuf, File, u64)> = None;
        for ancestor in path.ancestors() {
            let opened = host::open_in(&root, ancestor, OFlags::RDONLY | OFlags::DIRECTORY);
            let what = format_args!("open {}", ancestor.display());
            let Some(opened) = unless_gone(opened).doing(what)?.map(File::from) else {
                continue;
            };
            let device = opened.metadata().doing(what)?.dev();
            if top.as_ref().is_some_and(|(.., inner)| *inner != device) {
                break;
            }
            top = Some((ancestor.to_owned(), opened, device));
        }
        Ok(top.map(|(path, opened, _)| (path, opened)))
    }

    /// Checks that `goal` fits beside what other plans are about to take, and returns what it
    /// takes.
    pub fn admit(&self, goal: Goal, floor: Floor, planning: &mut Planning) -> Result<u64> {
        let (subject, space) = self.unplanned_space(goal, planning)?;
        let wanted = space.admit(goal, floor)?;
        planning.reserve(subject, wanted);
        Ok(wanted)
    }

    /// As [`Self::admit`], for as many of these bytes as fit.
    pub fn admit_up_to(&self, bytes: u64, floor: Floor, planning: &mut Planning) -> Result<u64> {
        let goal = Goal::Add(bytes);
        let (subject, space) = self.unplanned_space(goal, planning)?;
        // If nothing fits, the refusal is that of the whole.
        let fitting = match space.room(goal, floor) {
            0 => bytes,
            room => bytes.min(room),
        };
        let wanted = space.admit(Goal::Add(fitting), floor)?;
        planning.reserve(subject, wanted);
        Ok(wanted)
    }

    /// What other plans leave, and the name under which they reserve it.
    fn unplanned_space(&self, goal: Goal, planning: &Planning) -> Result<(String, Space)> {
        let unit = if goal.is_of_inodes() {
            "inodes"
        } else {
            "bytes"
        };
        let subject = format!("{unit} of device {}", self.backing_device());
        let space = self
            .space()?
            .after_taking(goal, planning.reserved(&subject));
        Ok((subject, space))
    }

    pub fn open_or_fail(&self) -> Result<File> {
        self.open_in_target()?
            .ok_or_else(|| error!(NotFound, "the target or its folder is gone"))
    }

    pub fn space(&self) -> Result<Space> {
        Space::of(self.open_or_fail()?)
    }

    /// The device that holds its files. An overlay's is that of its writable layer.
    fn backing_device(&self) -> u64 {
        let ancestors = self.on_node.iter().flat_map(|path| path.ancestors());
        let mut devices = ancestors.filter_map(|path| {
            host::open(path, OFlags::PATH)
                .and_then(|found| found.metadata())
                .ok()
        });
        devices
            .next()
            .map_or(self.device, |metadata| metadata.dev())
    }

    /// What must stay available. Nothing, unless the kubelet watches this filesystem.
    pub fn eviction_floor(&self) -> Result<Floor> {
        let device = self.backing_device();
        let is_on_device = |path: PathBuf| {
            host::open(&path, OFlags::PATH)
                .and_then(|found| found.metadata())
                .is_ok_and(|found| found.dev() == device)
        };
        let layers = mounts::of_node()?
            .into_iter()
            .filter_map(|mount| mount.upper_dir());
        let mut of_images = IMAGE_FOLDERS.map(PathBuf::from).into_iter().chain(layers);
        let is_on_disk_of = |storage| self.storage == storage && !self.in_memory;
        let percent = if is_on_disk_of(Storage::Container) || of_images.any(is_on_device) {
            IMAGES_PERCENT
        } else if is_on_disk_of(Storage::Pod)
            || is_on_device("/".into())
            || kubelet::folders()?.into_iter().any(is_on_device)
        {
            KUBELET_PERCENT
        } else {
            return Ok(Floor::default());
        };
        Ok(self.space()?.eviction_floor(percent))
    }

    /// The `major:minor` of its disk. Limits apply to whole disks, not to partitions.
    pub fn disk(&self) -> Result<String> {
        let device = self.backing_device();
        let number = format!(
            "{}:{}",
            rustix::fs::major(device),
            rustix::fs::minor(device)
        );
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

/// Judges a mount by where the node has the same folder.
fn classify(target: &Target, mount: &Mount, on_node: &[PathBuf]) -> Storage {
    let identity = &target.identity;
    let any_contains = |text: &str| {
        on_node
            .iter()
            .any(|path| path.to_string_lossy().contains(text))
    };
    let pod_volumes = format!("/pods/{}/volumes/", identity.pod_uid);
    if identity.node {
        Storage::Node
    } else if mount.point == Path::new("/") || (on_node.is_empty() && mount.filesystem == "tmpfs") {
        Storage::Container
    } else if any_contains(&format!("{pod_volumes}kubernetes.io~empty-dir/")) {
        Storage::Pod
    } else if any_contains(&pod_volumes) {
        // A tmpfs cannot travel, and is charged to whoever writes it.
        if mount.filesystem == "tmpfs" {
            Storage::Pod
        } else {
            Storage::Volume
        }
    } else if !identity.sandbox_id.is_empty() && any_contains(&identity.sandbox_id) {
        Storage::Pod
    } else if target.containerd.is_some() && any_contains("/volumes/") && any_contains("/_data") {
        Storage::Volume
    } else {
        Storage::Node
    }
}
