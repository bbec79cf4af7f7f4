//! A name in a folder of the target, and the inode that it is expected to lead to.

use std::fmt;
use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use rustix::fs::{AtFlags, Mode, OFlags, RenameFlags, StatxFlags};
use serde::{Deserialize, Serialize};

use super::home::{Home, Moment, Opened};
use crate::Result;
use crate::error::{Doing, error, unless_gone};
use crate::linux::{host, mounts};
use crate::storage::Handle;

/// How many entries of a folder are looked at for a file that was renamed.
const MAX_ENTRIES: usize = 100_000;

/// A number is soon used again, so the time of birth counts too.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Inode {
    number: u64,
    born: Option<(i64, u32)>,
    handle: Option<Handle>,
}

fn number_and_birth(file: &File) -> Result<(u64, Option<(i64, u32)>)> {
    let wanted = StatxFlags::INO | StatxFlags::BTIME;
    let found =
        rustix::fs::statx(file, "", AtFlags::EMPTY_PATH, wanted).doing("identify a file")?;
    let has_birth = found.stx_mask & StatxFlags::BTIME.bits() != 0;
    let born = (found.stx_btime.tv_sec, found.stx_btime.tv_nsec);
    Ok((found.stx_ino, has_birth.then_some(born)))
}

impl Inode {
    pub fn of(file: &File) -> Result<Self> {
        let (number, born) = number_and_birth(file)?;
        Ok(Self {
            number,
            born,
            handle: Handle::of(file),
        })
    }

    /// An overlay gives a folder a new birth when something in it first changes.
    pub fn of_folder(folder: &File, is_on_overlay: bool) -> Result<Self> {
        let inode = Self::of(folder)?;
        let born = inode.born.filter(|_| !is_on_overlay);
        Ok(Self { born, ..inode })
    }

    pub fn is(&self, file: &File) -> Result<bool> {
        let (number, born) = number_and_birth(file)?;
        Ok(number == self.number && (self.born.is_none() || born == self.born))
    }

    /// Opens it wherever it is on the filesystem of `neighbour`, if that has handles.
    pub fn follow(&self, neighbour: &File) -> Result<Option<File>> {
        let opened = self.handle.as_ref().map(|handle| handle.open(neighbour));
        let Some(Ok(Some(file))) = opened else {
            return Ok(None);
        };
        let has_a_name = file.metadata().doing("follow a file")?.nlink() > 0;
        Ok((has_a_name && self.is(&file)?).then_some(file))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Spot {
    pub home: Home,
    /// The folders that the fault itself makes in there.
    pub beneath: PathBuf,
    /// `.` stands for the folder itself.
    pub name: String,
}

impl fmt::Display for Spot {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.path().display().fmt(formatter)
    }
}

impl Spot {
    /// As the target sees it.
    pub fn path(&self) -> PathBuf {
        let path = self.home.folder.path.join(&self.beneath).join(&self.name);
        path.components().collect()
    }

    /// Another name in the same folder.
    pub fn beside(&self, name: String) -> Self {
        Self {
            name,
            ..self.clone()
        }
    }

    pub fn open(&self, moment: Moment) -> Result<Opened> {
        let home = match self.home.open(moment)? {
            Opened::At(home) => home,
            out_of_reach => return Ok(out_of_reach),
        };
        let flags = OFlags::RDONLY | OFlags::DIRECTORY;
        let opened = unless_gone(host::open_beneath(&home.folder, &self.beneath, flags));
        // The change that made such a folder says what has become of it.
        Ok(
            match opened.doing(format_args!("open the folder of {self}"))? {
                Some(folder) => Opened::At(Place { folder, ..home }),
                None => Opened::Gone,
            },
        )
    }

    pub fn open_now(&self) -> Result<Place> {
        match self.open(Moment::NOW)? {
            Opened::At(place) => Ok(place),
            _ => Err(error!(
                NotFound,
                "the target or the folder of {self} is gone"
            )),
        }
    }
}

/// An open folder.
pub struct Place {
    pub folder: File,
    /// It is in the writable layer of an overlay that is not mounted.
    pub is_bare_layer: bool,
}

impl Place {
    pub fn new(folder: File) -> Self {
        Self {
            folder,
            is_bare_layer: false,
        }
    }

    /// A handle on whatever has this name. It follows no symlink, and opens nothing.
    pub fn entry(&self, name: &str) -> Result<Option<File>> {
        let flags = OFlags::PATH | OFlags::NOFOLLOW;
        let found = unless_gone(host::open_beneath(&self.folder, name.as_ref(), flags));
        found.doing(format_args!("examine {name}"))
    }

    /// For an entry that is about to be changed. Returns it with its identity.
    pub fn identify(&self, spot: &Spot) -> Result<(File, Inode)> {
        let changed = || error!(Refused, "{spot} changed as the fault began; try again");
        let found = self.entry(&spot.name)?.ok_or_else(changed)?;
        let metadata = found.metadata().doing(format_args!("examine {spot}"))?;
        let is_ordinary = metadata.is_file() || metadata.is_dir();
        if !is_ordinary || mounts::id_of(&found)? != mounts::id_of(&self.folder)? {
            return Err(changed());
        }
        if spot.home.is_on_overlay {
            // The first change copies a file into the writable layer, where it is born anew.
            std::fs::set_permissions(host::path_of(&found), metadata.permissions())
                .doing(format_args!("copy {spot} into the container's layer"))?;
        }
        let inode = Inode::of(&found)?;
        Ok((found, inode))
    }

    pub fn is(&self, inode: &Inode, found: &File) -> Result<bool> {
        if self.is_bare_layer && inode.born.is_some() {
            // The overlay showed it under another number.
            return Ok(number_and_birth(found)?.1 == inode.born);
        }
        inode.is(found)
    }

    /// As [`Self::entry`], if that is `inode`.
    pub fn holding(&self, name: &str, inode: &Inode) -> Result<Option<File>> {
        match self.entry(name)? {
            Some(found) if self.is(inode, &found)? => Ok(Some(found)),
            _ => Ok(None),
        }
    }

    /// As [`Self::holding`], but also if it has been renamed, as a log is.
    pub fn follow(&self, name: &str, inode: &Inode) -> Result<Option<File>> {
        if let Some(found) = self.holding(name, inode)? {
            return Ok(Some(found));
        }
        if let Some(found) = inode.follow(&self.folder)? {
            // While we had it open, no lease on it could be had.
            let flags = OFlags::PATH | OFlags::CLOEXEC;
            let handle = rustix::fs::open(host::path_of(&found), flags, Mode::empty());
            return Ok(Some(handle.doing("follow a file")?.into()));
        }
        let entries = std::fs::read_dir(host::path_of(&self.folder));
        for entry in entries.into_iter().flatten().flatten().take(MAX_ENTRIES) {
            let name = entry.file_name();
            if let Some(found) = self.entry(&name.to_string_lossy())?
                && inode.is(&found)?
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Never overwrites, and returns once it is on the disk.
    pub fn rename(&self, name: &str, to: &Self, new_name: &str) -> io::Result<()> {
        let no_overwrite = RenameFlags::NOREPLACE;
        rustix::fs::renameat_with(&self.folder, name, &to.folder, new_name, no_overwrite)?;
        to.folder.sync_all()?;
        self.folder.sync_all()
    }
}
