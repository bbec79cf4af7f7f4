//! Removes a named fill from wherever the workload has moved it, as log rotation does.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, OFlags};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use super::{BALLAST, Fill};
use crate::Result;
use crate::error::{Doing, error, unless_gone};
use crate::fault::Context;
use crate::linux::host;
use crate::linux::privileges::NOBODY;
use crate::storage::{self, Handle, Storage, Visit, files};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Whereabouts {
    /// Only its name is known: its filesystem has no handles, or release 0.1.0 made it.
    #[default]
    Unknown,
    /// It has no name, or has taken nothing yet.
    InPlace,
    Tracked {
        filesystem: u64,
        folder: Handle,
        ballast: Option<Handle>,
    },
}

impl Whereabouts {
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }
}

fn filesystem_of(file: &File) -> Result<u64> {
    Ok(rustix::fs::fstatvfs(file)
        .doing("identify a filesystem")?
        .f_fsid)
}

fn is_ours(file: &File) -> Result<bool> {
    let metadata = file.metadata().doing("examine the fill")?;
    Ok(metadata.nlink() > 0 && metadata.uid() == NOBODY)
}

/// A folder, and the name of an entry in it.
struct Place(File, OsString);

impl Fill {
    pub(super) fn identify(&self) -> Result<Whereabouts> {
        // An overlay has no handles, but the node's filesystem beneath it does.
        let parent = match self.folder.open_on_node()? {
            Some(parent) => parent,
            None => self.folder.open_or_fail()?,
        };
        let handle = |path: &Path| {
            let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK;
            Handle::of(&host::open_in(&parent, path, flags).ok()?.into())
        };
        let name = Path::new(&self.name);
        let Some(folder) = handle(name) else {
            return Ok(Whereabouts::Unknown);
        };
        Ok(Whereabouts::Tracked {
            filesystem: filesystem_of(&parent)?,
            folder,
            ballast: handle(&name.join(BALLAST)),
        })
    }

    /// `folder` is where it was made, if that still exists.
    pub(super) fn remove(&self, folder: Option<File>, context: &Context) -> Result<()> {
        let mut was_in_place = self.is_held();
        if let Some(folder) = folder {
            was_in_place |= host::path_of(&folder)
                .join(&self.name)
                .symlink_metadata()
                .is_ok();
            files::remove_entry(&folder, &self.name)?;
        }
        match &self.whereabouts {
            Whereabouts::Tracked {
                filesystem,
                folder,
                ballast,
            } => {
                self.remove_tracked(*filesystem, folder, ballast.as_ref(), was_in_place)?;
            }
            Whereabouts::Unknown if !was_in_place => self.remove_by_name()?,
            Whereabouts::Unknown | Whereabouts::InPlace => {}
        }
        context.step("fill-removed")?;
        storage::forget_place(context);
        Ok(())
    }

    fn remove_tracked(
        &self,
        filesystem: u64,
        folder: &Handle,
        ballast: Option<&Handle>,
        was_in_place: bool,
    ) -> Result<()> {
        let Some((_, top)) = self.folder.open_top()? else {
            return Ok(());
        };
        if filesystem_of(&top)? != filesystem {
            // A pod's storage goes with it, and a tmpfs with its mount. A disk keeps the fill.
            if self.folder.storage == Storage::Node && !self.folder.in_memory && !was_in_place {
                let path = self.folder.path.display();
                return Err(error!(
                    Refused,
                    "the disk of {path} is not mounted; mount it again"
                ));
            }
            return Ok(());
        }
        let open = |handle: &Handle| -> Result<Option<File>> {
            match handle.open(&top).doing("follow the fill")? {
                Some(file) if is_ours(&file)? => Ok(Some(file)),
                _ => Ok(None),
            }
        };
        if let Some(ballast) = ballast.map(open).transpose()?.flatten() {
            // This frees the space under whatever names the file has.
            let writable = File::options().write(true).open(host::path_of(&ballast));
            writable
                .and_then(|file| file.set_len(0))
                .doing("empty the fill")?;
            if let Some(Place(parent, name)) = self.place_of(&ballast)? {
                files::remove_entry(&parent, name)?;
            }
        }
        let Some(folder) = open(folder)? else {
            return Ok(());
        };
        let place = self.place_of(&folder)?;
        let place =
            place.ok_or_else(|| error!(System, "the fill exists, but no path leads to it"))?;
        self.remove_moved(&place)
    }

    /// Searches the whole filesystem. If that cannot be done, the fill is not known to be gone.
    fn remove_by_name(&self) -> Result<()> {
        let Some((top_path, top)) = self.folder.open_top()? else {
            return Ok(());
        };
        let mut found = None;
        let look = |_: &File, path: &Path, name: &OsStr| {
            if name != self.name.as_str() {
                return Visit::Enter;
            }
            found = Some(path.to_owned());
            Visit::Stop
        };
        storage::walk(&top, &top_path, look).doing(format_args!("look for {}", self.name))?;
        match found
            .map(|path| self.open_found(&path))
            .transpose()?
            .flatten()
        {
            Some(parent) => files::remove_entry(&parent, &self.name),
            None => Ok(()),
        }
    }

    /// `None` if the kernel no longer knows a name for it, as after a reboot.
    fn place_of(&self, file: &File) -> Result<Option<Place>> {
        let path = std::fs::read_link(host::path_of(file)).doing("follow the fill")?;
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            return Ok(None);
        };
        let Some(parent) = self.open_found(parent)? else {
            return Ok(None);
        };
        let named = unless_gone(host::path_of(&parent).join(name).symlink_metadata());
        let Some(named) = named.doing("follow the fill")? else {
            return Ok(None);
        };
        // An overlay may renumber what is on it.
        let is_same = self.folder.storage == Storage::Container
            || named.ino() == file.metadata().doing("follow the fill")?.ino();
        Ok((is_same && named.uid() == NOBODY).then(|| Place(parent, name.to_owned())))
    }

    /// Opens a folder by a path that is seen from where [`storage::Folder::open_top`] looks.
    fn open_found(&self, path: &Path) -> Result<Option<File>> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY;
        let opened = match self.as_the_target_sees(path) {
            Some(inside) if self.folder.process.is_alive()? => {
                let root = host::open_root_of(self.folder.process.pid);
                root.and_then(|root| host::open_in(root, &inside, flags))
                    .map(File::from)
            }
            _ => host::open(path, flags),
        };
        unless_gone(opened).doing(format_args!("open {}", path.display()))
    }

    /// Set where the target must be gone through: an overlay's layers must not change behind its
    /// back.
    fn as_the_target_sees(&self, path: &Path) -> Option<PathBuf> {
        let Some(on_node) = &self.folder.on_node else {
            return Some(path.to_owned());
        };
        let depth = self.folder.path.components().count() - 1;
        let layer = on_node.ancestors().nth(depth)?;
        let inside = path.strip_prefix(layer).ok()?;
        (self.folder.storage == Storage::Container).then(|| Path::new("/").join(inside))
    }

    /// Under another name the workload may have put files of its own in it, and those stay.
    fn remove_moved(&self, Place(parent, name): &Place) -> Result<()> {
        if name == self.name.as_str() {
            return files::remove_entry(parent, name);
        }
        let what = format_args!("remove the fill, now {}", name.display());
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW;
        let folder = File::from(host::open_in(parent, name.as_ref(), flags).doing(what)?);
        for entry in std::fs::read_dir(host::path_of(&folder)).doing(what)? {
            let entry = entry.doing(what)?;
            let metadata = entry.metadata().doing(what)?;
            let name = entry.file_name();
            let has_our_name = name == BALLAST || name.to_string_lossy().parse::<u64>().is_ok();
            if has_our_name && metadata.is_file() && metadata.len() == 0 && metadata.uid() == NOBODY
            {
                std::fs::remove_file(entry.path()).doing(what)?;
            }
        }
        match rustix::fs::unlinkat(parent, name, AtFlags::REMOVEDIR) {
            Ok(()) | Err(Errno::NOTEMPTY) => parent.sync_all().doing(what),
            Err(reason) => Err(reason).doing(what),
        }
    }
}
