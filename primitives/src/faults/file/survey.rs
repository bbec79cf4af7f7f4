//! Looks a request's paths up in the target, and claims them.

use std::fs::File;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use faultd_proto::v1::ResolvedTarget;
use rustix::fs::{AtFlags, OFlags, StatxAttributes, StatxFlags};

use super::MAX_BYTES;
use super::home::Home;
use super::spot::Spot;
use crate::error::{Doing, error};
use crate::fault::Planning;
use crate::linux::process::Process;
use crate::linux::{host, kubelet, mounts};
use crate::storage::regular::{self, shown};
use crate::storage::{self, Folder, Storage};
use crate::{Result, Target};

const MAX_NEW_FOLDERS: usize = 8;

/// The kernel's NAME_MAX.
const MAX_NAME_BYTES: usize = 255;

/// Where a runtime keeps its containers' roots.
const RUNTIME_FOLDERS: [&str; 4] = [
    "/run/containerd",
    "/run/containers",
    "/run/crio",
    "/run/k3s/containerd",
];

pub struct Survey<'a, 'b> {
    planning: &'a mut Planning<'b>,
    process: Process,
    pub root: OwnedFd,
}

fn split(path: &Path) -> Result<(&Path, &str)> {
    let name = path.file_name().and_then(|name| name.to_str());
    let name = name.filter(|name| name.len() <= MAX_NAME_BYTES);
    path.parent().zip(name).ok_or_else(|| {
        error!(
            Refused,
            "{} does not end in a name of up to {MAX_NAME_BYTES} bytes of UTF-8; give another path",
            shown(path)
        )
    })
}

/// Something could be added there, and never taken away again.
fn refuse_locked(found: &File, path: &Path) -> Result<()> {
    let status = rustix::fs::statx(found, "", AtFlags::EMPTY_PATH, StatxFlags::empty());
    let attributes = status.doing("examine a file of the target")?.stx_attributes;
    if attributes.intersects(StatxAttributes::APPEND | StatxAttributes::IMMUTABLE) {
        return Err(error!(
            Refused,
            "{} is append-only or immutable; give another path",
            shown(path)
        ));
    }
    Ok(())
}

impl<'a, 'b> Survey<'a, 'b> {
    pub fn new(planning: &'a mut Planning<'b>) -> Result<Self> {
        let process = planning.target.process()?;
        let root = host::open_root_of(process.pid).doing("open the target's root")?;
        Ok(Self {
            planning,
            process,
            root,
        })
    }

    /// A handle on a regular file or a folder.
    pub fn ordinary(&self, path: &Path, flags: OFlags) -> Result<File> {
        let found = host::open_in(&self.root, path, OFlags::PATH | flags);
        let found = File::from(found.map_err(|reason| regular::not_found(path, &reason))?);
        let metadata = found.metadata().doing("examine a file of the target")?;
        if !metadata.is_file() && !metadata.is_dir() {
            return Err(error!(
                Refused,
                "{} is a symlink or a special file; give a regular file or a folder",
                shown(path)
            ));
        }
        Ok(found)
    }

    fn home(&self, folder: &Path) -> Result<Home> {
        let not_text = || error!(Refused, "{} is not UTF-8; give another path", shown(folder));
        let folder = Folder::find_writable(self.planning, folder.to_str().ok_or_else(not_text)?)?;
        refuse_locked(&folder.open_or_fail()?, &folder.path)?;
        Home::new(folder, self.planning.target)
    }

    fn claim(&mut self, home: Home, beneath: PathBuf, name: &str) -> Result<Spot> {
        let spot = Spot {
            home,
            beneath,
            name: name.to_owned(),
        };
        let Some(folder) = &spot.home.folder.on_node else {
            return Ok(spot);
        };
        let on_node: PathBuf = folder.join(&spot.beneath).join(name).components().collect();
        if spot.home.storage() == Storage::Node {
            self.refuse_vital(&on_node)?;
        }
        // Two containers may have one volume under different paths.
        let node = Process::find(1)?.ok_or_else(|| error!(System, "the node has no PID 1"))?;
        storage::claim_path(self.planning, node, &on_node)?;
        Ok(spot)
    }

    /// Through the node, a fault could reach a protected pod's files, or its own journal.
    fn refuse_vital(&self, on_node: &Path) -> Result<()> {
        let agent = Target {
            process: Process::find(std::process::id())?,
            ..Target::default()
        };
        let state = std::path::absolute(&self.planning.node.settings.scratch_dir);
        let state = Folder::find(&agent, &state.doing("find the state folder")?)?;
        let mut vital = kubelet::folders()?;
        vital.extend(state.on_node);
        vital.extend(storage::IMAGE_FOLDERS.map(PathBuf::from));
        vital.extend(RUNTIME_FOLDERS.map(PathBuf::from));
        // One may be a symlink or a bind mount, and so go by another path in a plan.
        let node = Target {
            process: Process::find(host::viewer())?,
            identity: ResolvedTarget {
                node: true,
                ..Default::default()
            },
            ..Target::default()
        };
        let alias = |folder: &PathBuf| Folder::find(&node, folder).ok()?.on_node;
        let aliases: Vec<_> = vital.iter().filter_map(alias).collect();
        vital.extend(aliases);
        let overlaps =
            |folder: &&PathBuf| on_node.starts_with(folder) || folder.starts_with(on_node);
        match vital.iter().find(overlaps) {
            Some(folder) => Err(error!(
                Forbidden,
                "{} belongs to the kubelet, the runtime or faultd, and no fault may change it; \
                 give another path, or target a pod",
                shown(folder)
            )),
            None => Ok(()),
        }
    }

    /// The spot of something that [`Self::ordinary`] has found.
    pub fn existing(&mut self, found: &File) -> Result<Spot> {
        let path = regular::resolved(&self.root, found)?;
        let (folder, name) = split(&path)?;
        // Its folder says whose storage it is on, and a mount of its own may be the node's.
        if mounts::id_of(found)? != mounts::id_of(self.ordinary(folder, OFlags::DIRECTORY)?)? {
            return Err(error!(
                Refused,
                "{} is a mount of its own; give a file on a volume, or use hosts or io",
                shown(&path)
            ));
        }
        refuse_locked(found, &path)?;
        let home = self.home(folder)?;
        let metadata = found.metadata().doing("examine a file of the target")?;
        let upper = home.folder.on_node.as_ref().map(|upper| upper.join(name));
        let is_in_upper = upper.is_some_and(|path| host::open(&path, OFlags::PATH).is_ok());
        if home.is_on_overlay && !is_in_upper {
            // Any change would copy all of it into the container's layer.
            regular::refuse_larger(metadata.len(), &path, MAX_BYTES)?;
        }
        if metadata.nlink() > 1 && metadata.is_file() {
            let inode = format!("inode {} {}", metadata.dev(), metadata.ino());
            self.planning.claim(inode, &shown(&path))?;
        }
        storage::claim_path(self.planning, self.process, &path)?;
        self.claim(home, PathBuf::new(), name)
    }

    /// As [`Self::existing`], for a folder that keeps its name. It may be a volume's top.
    pub fn folder_itself(&mut self, found: &File) -> Result<Spot> {
        let path = regular::resolved(&self.root, found)?;
        let home = self.home(&path)?;
        storage::claim_path(self.planning, self.process, &path)?;
        self.claim(home, PathBuf::new(), ".")
    }

    /// The spots of the folders that are missing above `path`, and its own.
    pub fn vacancy(&mut self, path: &Path, make_parents: bool) -> Result<(Vec<Spot>, Spot)> {
        let is_missing = |path: &Path| {
            let found = host::open_in(&self.root, path, OFlags::PATH | OFlags::NOFOLLOW);
            found.is_err_and(|reason| reason.kind() == std::io::ErrorKind::NotFound)
        };
        let (mut folder, name) = split(path)?;
        let mut names = vec![name];
        while make_parents && is_missing(folder) {
            let (parent, name) = split(folder)?;
            names.insert(0, name);
            folder = parent;
        }
        if names.len() - 1 > MAX_NEW_FOLDERS {
            return Err(error!(
                Refused,
                "that would make more than {MAX_NEW_FOLDERS} folders; give a shorter path"
            ));
        }
        let home = self.home(folder)?;
        if !is_missing(&folder.join(names[0])) {
            return Err(error!(
                Refused,
                "{} exists, and nothing is overwritten; give another path",
                shown(path)
            ));
        }
        let outermost = home.folder.path.join(names[0]);
        storage::claim_path(self.planning, self.process, &outermost)?;
        let mut spot = self.claim(home, PathBuf::new(), names[0])?;
        let mut parents = Vec::new();
        for name in &names[1..] {
            let inner = Spot {
                home: spot.home.clone(),
                beneath: spot.beneath.join(&spot.name),
                name: (*name).to_owned(),
            };
            parents.push(std::mem::replace(&mut spot, inner));
        }
        Ok((parents, spot))
    }

    /// A rename would take them along, and with them what may be the node's.
    pub fn refuse_mounts_beneath(&self, spot: &Spot) -> Result<()> {
        let path = spot.path();
        let mut all = mounts::of(self.process.pid)?.into_iter();
        match all.find(|mount| mount.point.starts_with(&path)) {
            Some(mount) => Err(error!(
                Refused,
                "{} is mounted in there; give a path with no mount beneath it",
                shown(&mount.point)
            )),
            None => Ok(()),
        }
    }
}
