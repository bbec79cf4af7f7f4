//! A file in a target's /dev/shm, to which its own programs add one byte for each hit.
//!
//! It lies in a folder of ours, so that nothing can make it again once that is gone.

use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rustix::fs::{FallocateFlags, Mode, OFlags};
use serde::{Deserialize, Serialize};

use super::{Folder, files};
use crate::error::{Doing, error, unless_gone};
use crate::fault::Context;
use crate::linux::host;
use crate::{Result, Target};

const PLACE: &str = "/dev/shm";
const HITS: &str = "hits";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Counter(Folder);

impl Counter {
    pub fn plan(target: &Target) -> Result<Self> {
        match Folder::find(target, Path::new(PLACE)) {
            Ok(folder) if folder.in_memory && !folder.is_read_only() => Ok(Self(folder)),
            _ => Err(error!(
                Refused,
                "the target has no writable tmpfs at {PLACE}, where the fault counts its hits; \
                 give it one"
            )),
        }
    }

    /// As the target sees it. It has no character that a shell or nginx would need quoted.
    pub fn path(uid: &str) -> String {
        format!("{PLACE}/{}/{HITS}", files::name_for(uid))
    }

    /// Anyone in the target may add to it.
    pub fn create(&self, context: &Context) -> Result<()> {
        let parent = self.0.open_or_fail()?;
        let name = files::name_for(context.uid);
        let create = || {
            rustix::fs::mkdirat(&parent, &name, Mode::RWXU)?;
            let flags = OFlags::RDONLY | OFlags::DIRECTORY;
            let folder = host::open_beneath(&parent, name.as_ref(), flags)?;
            let hits = files::create(&folder, HITS, OFlags::empty())?;
            hits.set_permissions(Permissions::from_mode(0o622))?;
            folder.set_permissions(Permissions::from_mode(0o755))
        };
        create().doing(format_args!("make {PLACE}/{name} in the target"))
    }

    /// `None` once it is gone.
    pub fn read(&self, context: &Context) -> Result<Option<u64>> {
        let what = "read the count of hits";
        let Some(parent) = self.0.open()? else {
            return Ok(None);
        };
        let path = Path::new(&files::name_for(context.uid)).join(HITS);
        let found = unless_gone(host::open_beneath(parent, &path, OFlags::PATH));
        let Some(found) = found.doing(what)? else {
            return Ok(None);
        };
        let metadata = found.metadata().doing(what)?;
        if !metadata.is_file() {
            return Ok(None);
        }
        if metadata.len() > 0 {
            // Only the length counts, so the memory goes back to the target.
            let hits = File::options().write(true).open(host::path_of(&found));
            let flags = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
            rustix::fs::fallocate(hits.doing(what)?, flags, 0, metadata.len()).doing(what)?;
        }
        Ok(Some(metadata.len()))
    }

    pub fn remove(&self, context: &Context) -> Result<()> {
        match self.0.open()? {
            Some(parent) => files::remove_entry(&parent, files::name_for(context.uid)),
            None => Ok(()),
        }
    }
}
