//! Other permissions for a file or a folder.

use std::fs::{File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use serde::{Deserialize, Serialize};

use super::change::Step;
use super::home::Moment;
use super::spot::{Inode, Place, Spot};
use crate::Result;
use crate::error::{Doing, error};
use crate::linux::host;

/// A folder's setgid and sticky bits are left as they are.
const PERMISSIONS: u32 = 0o777;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Chmod {
    spot: Spot,
    mode: u32,
    /// With the permissions that it had.
    before: Option<(Inode, u32)>,
}

impl Chmod {
    pub fn new(spot: Spot, mode: u32) -> Self {
        Self {
            spot,
            mode,
            before: None,
        }
    }

    fn whole_mode(&self, found: &File) -> Result<u32> {
        let metadata = found.metadata();
        Ok(metadata
            .doing(format_args!("examine {}", self.spot))?
            .mode())
    }

    fn read(&self, found: &File) -> Result<u32> {
        Ok(self.whole_mode(found)? & PERMISSIONS)
    }

    fn write(&self, found: &File, permissions: u32) -> Result<()> {
        let mode = (self.whole_mode(found)? & !PERMISSIONS) | permissions;
        let path = host::path_of(found);
        std::fs::set_permissions(&path, Permissions::from_mode(mode))
            .and_then(|()| File::open(&path)?.sync_all())
            .doing(format_args!("change the mode of {}", self.spot))
    }

    fn find(&self, place: &Place) -> Result<Option<File>> {
        match &self.before {
            Some((inode, _)) => place.holding(&self.spot.name, inode),
            None => Ok(None),
        }
    }
}

impl Step for Chmod {
    fn spot(&self) -> &Spot {
        &self.spot
    }

    fn describe(&self) -> String {
        let before = self.before.as_ref().map_or(0, |(_, mode)| *mode);
        let Self { spot, mode, .. } = self;
        format!("changed the mode of {spot} from {before:03o} to {mode:03o}")
    }

    fn make_ready(&mut self, place: &Place) -> Result<()> {
        let (found, inode) = place.identify(&self.spot)?;
        self.before = Some((inode, self.read(&found)?));
        Ok(())
    }

    fn is_ready(&self) -> bool {
        self.before.is_some()
    }

    fn make(&self, place: &Place) -> Result<()> {
        let replaced = || error!(Refused, "the workload has just replaced {}", self.spot);
        self.write(&self.find(place)?.ok_or_else(replaced)?, self.mode)
    }

    fn disturbance(&self, place: &Place) -> Result<Option<String>> {
        let what = match self.find(place)? {
            Some(found) if self.read(&found)? == self.mode => return Ok(None),
            Some(_) => "changed the mode of",
            None => "removed, moved or replaced",
        };
        Ok(Some(format!("the workload has {what} {}", self.spot)))
    }

    fn take_back(&self, place: &Place, _moment: Moment) -> Result<Option<String>> {
        let Some((inode, before)) = &self.before else {
            return Ok(None);
        };
        let spot = &self.spot;
        let Some(found) = place.follow(&spot.name, inode)? else {
            return Ok(Some(format!(
                "the mode {before:03o} of {spot} is not back, because the workload has removed, \
                 moved or replaced it"
            )));
        };
        match self.read(&found)? {
            now if now == *before => Ok(None),
            now if now == self.mode => self.write(&found, *before).and(Ok(None)),
            now => Ok(Some(format!(
                "{spot} keeps the mode {now:03o}, because the workload has set that"
            ))),
        }
    }
}
