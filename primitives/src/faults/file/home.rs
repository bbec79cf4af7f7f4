//! A folder that exists in the target, and how to find it again: after the workload has moved it,
//! once the container is gone, and after a reboot.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};

use super::spot::{Inode, Place};
use crate::error::{Doing, error, unless_gone};
use crate::linux::{host, mounts};
use crate::storage::{Folder, Storage, regular};
use crate::{Result, Target, clock};

/// For this long after a boot, a disk that is not mounted may still be on its way.
const MOUNTING_TIME: Duration = Duration::from_secs(600);

const MOVED: &str = "its folder has been removed or moved";
const UNMOUNTED: &str = "its volume is no longer mounted on this node";

#[derive(Debug, Clone, Copy)]
pub struct Moment {
    pub is_same_boot: bool,
    pub target_is_gone: bool,
}

impl Moment {
    /// While the fault is applied, or lasts.
    pub const NOW: Self = Self {
        is_same_boot: true,
        target_is_gone: false,
    };
}

pub enum Opened {
    At(Place),
    /// It went with the target, and so did every change in it.
    Gone,
    /// Why it is out of reach.
    Lost(&'static str),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Way {
    /// Only through the container, with which it ends.
    Container,
    /// In this writable layer, which Docker uses again when it restarts the container.
    Layer(PathBuf),
    Node {
        inode: Inode,
        mount_point: PathBuf,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Home {
    pub folder: Folder,
    way: Way,
    pub is_on_overlay: bool,
}

/// Follows no symlink: the workload can put one in place of any folder of its volume, and on the
/// node that would lead anywhere.
fn open_on_node(path: &Path) -> Result<Option<File>> {
    let relative = path.strip_prefix("/").unwrap_or(path);
    let opened = host::root()
        .and_then(|root| host::open_beneath(root, relative, OFlags::RDONLY | OFlags::DIRECTORY));
    unless_gone(opened).doing(format_args!("open {}", regular::shown(path)))
}

impl Home {
    pub fn new(folder: Folder, target: &Target) -> Result<Self> {
        let filesystem = rustix::fs::fstatfs(folder.open_or_fail()?);
        let kind = filesystem.doing("examine a folder of the target")?.f_type;
        let is_on_overlay = i128::from(kind) == i128::from(libc::OVERLAYFS_SUPER_MAGIC);
        let is_layer = is_on_overlay && folder.storage == Storage::Container;
        let depth = folder.path.components().count() - 1;
        let way = match &folder.on_node {
            Some(path) if is_layer && target.containerd.is_some() => {
                Way::Layer(path.ancestors().nth(depth).unwrap_or(path).to_owned())
            }
            _ if is_layer => Way::Container,
            None if folder.in_memory || folder.storage == Storage::Container => Way::Container,
            on_node => {
                let opened = on_node.as_deref().map(open_on_node).transpose()?.flatten();
                let Some(opened) = opened else {
                    return Err(error!(
                        Refused,
                        "the node does not see {}, so nothing could undo a change there once the \
                         target is gone; give another path",
                        regular::shown(&folder.path)
                    ));
                };
                Way::Node {
                    inode: Inode::of_folder(&opened, is_on_overlay)?,
                    mount_point: mounts::holding(&opened, host::viewer())?.point,
                }
            }
        };
        Ok(Self {
            folder,
            way,
            is_on_overlay,
        })
    }

    pub fn storage(&self) -> Storage {
        self.folder.storage
    }

    pub fn open(&self, moment: Moment) -> Result<Opened> {
        let layer = match &self.way {
            Way::Node { inode, mount_point } => {
                return self.through_node(inode, mount_point, moment);
            }
            Way::Layer(layer) => Some(layer),
            Way::Container => None,
        };
        // An overlay's layers must not change behind its back.
        if moment.is_same_boot {
            if let Some(opened) = self.folder.open_in_target()? {
                return Ok(Opened::At(Place::new(opened)));
            }
            if self.folder.process.is_alive()? {
                return Ok(Opened::Lost(MOVED));
            }
        }
        layer.map_or(Ok(Opened::Gone), |layer| self.through_layer(layer))
    }

    fn through_layer(&self, layer: &Path) -> Result<Opened> {
        let mounted = mounts::overlay_of(layer)?;
        let top = mounted.as_deref().unwrap_or(layer);
        let inside = self.folder.path.strip_prefix("/");
        let opened = open_on_node(&top.join(inside.doing("find a folder in its layer")?))?;
        Ok(match opened {
            Some(folder) => Opened::At(Place {
                folder,
                is_bare_layer: mounted.is_none(),
            }),
            None if open_on_node(layer)?.is_some() => Opened::Lost(MOVED),
            None => Opened::Gone,
        })
    }

    fn through_node(&self, inode: &Inode, mount_point: &Path, moment: Moment) -> Result<Opened> {
        if self.folder.in_memory && !moment.is_same_boot {
            return Ok(Opened::Gone);
        }
        let path = self.folder.on_node.as_deref().unwrap_or(mount_point);
        if let Some(opened) = open_on_node(path)?
            && inode.is(&opened)?
        {
            return Ok(Opened::At(Place::new(opened)));
        }
        let mut all = mounts::of_node()?.into_iter();
        let is_mounted = all.any(|mount| mount.point == mount_point);
        if is_mounted
            && let Some(top) = open_on_node(mount_point)?
            && let Some(moved) = inode.follow(&top)?
        {
            return Ok(Opened::At(Place::new(moved)));
        }
        if !is_mounted && !moment.is_same_boot && clock::since_boot() < MOUNTING_TIME {
            let shown = regular::shown(mount_point);
            return Err(error!(
                Refused,
                "{shown} is not mounted yet; mount it again"
            ));
        }
        let ends_with_target = matches!(self.storage(), Storage::Container | Storage::Pod);
        Ok(
            match (moment.target_is_gone && ends_with_target, is_mounted) {
                (true, _) => Opened::Gone,
                (false, true) => Opened::Lost(MOVED),
                (false, false) => Opened::Lost(UNMOUNTED),
            },
        )
    }
}
