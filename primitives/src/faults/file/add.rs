//! A new file or folder. It is made under a hidden name, and so appears whole or not at all.

use std::fs::{File, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use rustix::fs::{AtFlags, Mode, OFlags};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::MAX_BYTES;
use super::change::Step;
use super::home::Moment;
use super::spot::{Inode, Place, Spot};
use crate::Result;
use crate::error::{Doing, error};
use crate::linux::host;
use crate::linux::lease::Lease;
use crate::storage::files;

#[derive(Debug, Clone, Default)]
pub enum Content {
    #[default]
    Folder,
    Text(String),
    /// For a move to another filesystem.
    CopyOf(Box<Spot>),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Made {
    inode: Inode,
    /// A file's length and hash; `None` for a folder.
    content: Option<(u64, String)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Add {
    spot: Spot,
    /// Its name while it is made, and while it is removed.
    hidden: String,
    parked: String,
    /// It stands in for a file that was moved.
    pub is_copy: bool,
    /// Only the agent that made the plan applies it.
    #[serde(skip)]
    content: Content,
    made: Option<Made>,
}

fn length_and_hash(file: &File) -> io::Result<(u64, String)> {
    let mut hash = Sha256::new();
    let mut block = vec![0; 1 << 16];
    let mut rest = File::open(host::path_of(file))?.take(MAX_BYTES + 1);
    let mut length = 0;
    while let read @ 1.. = rest.read(&mut block)? {
        hash.update(&block[..read]);
        length += read as u64;
    }
    Ok((length, hex::encode(hash.finalize())))
}

impl Add {
    pub fn new(spot: Spot, content: Content, uid: &str) -> Self {
        Self {
            hidden: files::name_for(uid),
            parked: files::kept_name(uid, &spot.name),
            is_copy: matches!(content, Content::CopyOf(_)),
            spot,
            content,
            made: None,
        }
    }

    /// A copy keeps the owner and the mode of its original. Anything else is its folder's owner's.
    fn create(&self, place: &Place) -> Result<File> {
        let what = format_args!("make {}", self.spot);
        let mut model = place.folder.metadata().doing(what)?;
        let new_file = || files::create(&place.folder, &self.hidden, OFlags::empty());
        let (made, mode) = match &self.content {
            Content::Folder => {
                rustix::fs::mkdirat(&place.folder, &self.hidden, Mode::RWXU).doing(what)?;
                let flags = OFlags::RDONLY | OFlags::DIRECTORY;
                let made = host::open_beneath(&place.folder, self.hidden.as_ref(), flags);
                (made.doing(what)?, 0o755)
            }
            Content::Text(text) => {
                let mut made = new_file().doing(what)?;
                made.write_all(text.as_bytes()).doing(what)?;
                (made, 0o644)
            }
            Content::CopyOf(source) => {
                let (found, _) = source.open_now()?.identify(source)?;
                model = found.metadata().doing(what)?;
                let original = File::open(host::path_of(&found)).doing(what)?;
                let mut made = new_file().doing(what)?;
                io::copy(&mut original.take(MAX_BYTES), &mut made).doing(what)?;
                (made, model.mode() & 0o777)
            }
        };
        std::os::unix::fs::fchown(&made, Some(model.uid()), Some(model.gid())).doing(what)?;
        made.set_permissions(Permissions::from_mode(mode))
            .and_then(|()| made.sync_all())
            .doing(what)?;
        Ok(made)
    }

    /// Returns why it stays, if it does.
    fn remove_folder(&self, place: &Place) -> Result<Option<&'static str>> {
        let what = format_args!("remove {}", self.spot);
        match rustix::fs::unlinkat(&place.folder, &self.spot.name, AtFlags::REMOVEDIR) {
            Err(Errno::NOTEMPTY) => return Ok(Some("it is not empty")),
            Err(Errno::BUSY) => return Ok(Some("something is mounted on it")),
            result => result.doing(what)?,
        }
        place.folder.sync_all().doing(what)?;
        Ok(None)
    }

    /// Returns why it stays, if it does.
    fn remove_file(
        &self,
        place: &Place,
        made: &Made,
        found: &File,
    ) -> Result<Option<&'static str>> {
        let what = format_args!("remove {}", self.spot);
        let opened = File::open(host::path_of(found)).doing(what)?;
        let before = opened.metadata().doing(what)?;
        let is_ours = Some(length_and_hash(&opened).doing(what)?) == made.content;
        let Some(lease) = Lease::against_writers(&opened)? else {
            return Ok(Some("a process has it open for writing"));
        };
        if !is_ours || !lease.is_unchanged_since(&before) {
            return Ok(Some("the workload has written to it"));
        }
        // No call unlinks only a certain inode. Once it is parked, nobody replaces or opens it.
        let name = &self.spot.name;
        place.rename(name, place, &self.parked).doing(what)?;
        if place.holding(&self.parked, &made.inode)?.is_none() || !lease.holds() {
            files::bring_back(&place.folder, self.parked.as_ref(), name)?;
            return Ok(Some("the workload has just begun to use it"));
        }
        files::remove_entry(&place.folder, &self.parked)?;
        Ok(None)
    }
}

impl Step for Add {
    fn spot(&self) -> &Spot {
        &self.spot
    }

    fn describe(&self) -> String {
        format!("added {}", self.spot)
    }

    fn make_ready(&mut self, place: &Place) -> Result<()> {
        let made = self.create(place)?;
        let content = match self.content {
            Content::Folder => None,
            _ => Some(length_and_hash(&made).doing(format_args!("read {}", self.spot))?),
        };
        let inode = Inode::of(&made)?;
        self.made = Some(Made { inode, content });
        Ok(())
    }

    fn is_ready(&self) -> bool {
        self.made.is_some()
    }

    fn make(&self, place: &Place) -> Result<()> {
        let spot = &self.spot;
        match place.rename(&self.hidden, place, &spot.name) {
            Err(reason) if reason.kind() == ErrorKind::AlreadyExists => {
                Err(error!(Refused, "the workload has just made {spot} itself"))
            }
            result => result.map_err(|reason| super::rename::refusal(spot, &reason)),
        }
    }

    fn disturbance(&self, place: &Place) -> Result<Option<String>> {
        let spot = &self.spot;
        let Some(made) = &self.made else {
            return Ok(None);
        };
        let Some(found) = place.holding(&spot.name, &made.inode)? else {
            return Ok(Some(format!(
                "the workload has removed, moved or replaced {spot}"
            )));
        };
        let length = found
            .metadata()
            .doing(format_args!("examine {spot}"))?
            .len();
        let has_changed = made.content.as_ref().is_some_and(|(own, _)| *own != length);
        Ok(has_changed.then(|| format!("the workload has written to {spot}")))
    }

    fn take_back(&self, place: &Place, _moment: Moment) -> Result<Option<String>> {
        files::remove_entry(&place.folder, &self.hidden)?;
        let Some(made) = &self.made else {
            return Ok(None);
        };
        let name = &self.spot.name;
        // An earlier undo was cut short before it had judged what it parked.
        if place.entry(&self.parked)?.is_some() {
            files::bring_back(&place.folder, self.parked.as_ref(), name)?;
        }
        let why = match place.holding(name, &made.inode)? {
            Some(_) if made.content.is_none() => self.remove_folder(place)?,
            Some(found) => self.remove_file(place, made, &found)?,
            None if place.follow(name, &made.inode)?.is_some() => {
                Some("the workload has moved it, and it is the workload's now")
            }
            None if place.entry(name)?.is_some() => Some("it is the workload's own now"),
            None => None,
        };
        Ok(why.map(|why| format!("{} stays, because {why}", self.spot)))
    }
}
