//! A folder as the kernel knows it: its own inode, and that of each mount beneath it.

use std::fs::File;
use std::os::unix::fs::MetadataExt;

use faultd_proto::text::quoted;
use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::{Doing, error, unless_gone};
use crate::linux::host;
use crate::linux::mounts::{self, Mount};
use crate::storage::Folder;

/// As in `files.bpf.c`.
pub const MAX_ROOTS: usize = 64;

/// What is mounted there is the kernel's, and no disk.
const KERNEL_FOLDERS: [&str; 2] = ["/proc", "/sys"];
const KERNEL_FILESYSTEMS: [&str; 3] = ["devpts", "devtmpfs", "mqueue"];

/// Inside the kernel, a device's major number lies above this many bits of its minor one.
const MINOR_BITS: u32 = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Root {
    pub device: u64,
    pub inode: u64,
}

/// The device comes from the mount, because an overlay may show another in `stat`.
fn root_at(place: &File, table: &[Mount]) -> Result<Option<Root>> {
    let id = mounts::id_of(place)?;
    let Some(mount) = table.iter().find(|mount| mount.id == id) else {
        return Ok(None);
    };
    if mount.filesystem == "btrfs" {
        return Err(error!(
            Unsupported,
            "{} is on btrfs, whose subvolumes have the same inode numbers, so other folders would \
             be hit too; use syscall, or a folder on another filesystem",
            quoted(&mount.point.to_string_lossy())
        ));
    }
    let device = mount.device.split_once(':').and_then(|(major, minor)| {
        Some(major.parse::<u64>().ok()? << MINOR_BITS | minor.parse::<u64>().ok()?)
    });
    let inode = place.metadata().doing("examine a folder")?.ino();
    Ok(device.map(|device| Root { device, inode }))
}

pub fn of(folder: &Folder) -> Result<Vec<Root>> {
    let table = mounts::of(folder.process.pid)?;
    let top = host::open_root_of(folder.process.pid).doing("open the target's root")?;
    let beneath = table.iter().filter(|mount| {
        mount.point.starts_with(&folder.path)
            && !KERNEL_FOLDERS
                .iter()
                .any(|own| mount.point.starts_with(own))
            && !KERNEL_FILESYSTEMS.contains(&mount.filesystem.as_str())
    });
    let mut roots = Vec::new();
    for path in std::iter::once(&folder.path).chain(beneath.map(|mount| &mount.point)) {
        let opened = unless_gone(host::open_in(&top, path, OFlags::PATH));
        if let Some(opened) =
            opened.doing(format_args!("open {}", quoted(&path.to_string_lossy())))?
            && let Some(root) = root_at(&opened.into(), &table)?
            && !roots.contains(&root)
        {
            roots.push(root);
        }
    }
    if roots.len() > MAX_ROOTS {
        return Err(error!(
            Refused,
            "{} mounts lie in that folder, and the limit is {MAX_ROOTS}; give one beneath it",
            roots.len()
        ));
    }
    Ok(roots)
}
