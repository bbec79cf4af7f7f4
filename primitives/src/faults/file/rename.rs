//! A file or a folder under another name. A delete is a rename to a hidden one.

use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileTypeExt, MetadataExt};

use serde::{Deserialize, Serialize};

use super::change::Step;
use super::home::{Moment, Opened};
use super::spot::{Inode, Place, Spot};
use crate::error::{Doing, error};
use crate::fault::tag;
use crate::storage::files;
use crate::{Error, Result};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rename {
    pub from: Spot,
    pub to: Spot,
    /// For a delete: the name that it is left under if the workload has taken its own.
    spare_name: Option<String>,
    inode: Option<Inode>,
}

/// Says why a rename has failed.
pub fn refusal(spot: &Spot, reason: &io::Error) -> Error {
    match reason.raw_os_error() {
        Some(libc::EXDEV) => error!(
            Refused,
            "{spot} is a folder of the image, which its overlay cannot rename; give a file in it"
        ),
        Some(libc::EINVAL) => error!(
            Unsupported,
            "the filesystem of {spot} cannot rename without the risk of overwriting, as on NFS; \
             give a path on another"
        ),
        _ => error!(System, "cannot rename {spot}: {reason}"),
    }
}

/// In a bare layer, a device with the number 0 stands for a file of the image that was taken away.
fn remove_whiteout(place: &Place, name: &str) -> Result<()> {
    let found = place.entry(name)?.filter(|_| place.is_bare_layer);
    let metadata = found.and_then(|found| found.metadata().ok());
    if metadata.is_some_and(|found| found.file_type().is_char_device() && found.rdev() == 0) {
        files::remove_entry(&place.folder, name)?;
    }
    Ok(())
}

impl Rename {
    pub fn new(from: Spot, to: Spot) -> Self {
        Self {
            from,
            to,
            spare_name: None,
            inode: None,
        }
    }

    pub fn hiding(spot: Spot, uid: &str) -> Self {
        let hidden = spot.beside(files::kept_name(uid, &spot.name));
        let spare_name = files::spare_name(&tag(uid), &spot.name);
        Self {
            spare_name: Some(spare_name),
            ..Self::new(spot, hidden)
        }
    }

    fn is_delete(&self) -> bool {
        self.spare_name.is_some()
    }

    fn is_at_destination(&self, place: &Place, inode: &Inode) -> Result<bool> {
        // Whatever has the hidden name, we have put there.
        let found = if self.is_delete() {
            place.entry(&self.to.name)?
        } else {
            place.holding(&self.to.name, inode)?
        };
        Ok(found.is_some())
    }

    fn kept_as(&self, name: &str) -> String {
        format!(
            "the workload has made a new {}, so the old one stays as {}",
            self.from,
            self.to.beside(name.to_owned())
        )
    }

    /// For one that is not where the fault has put it. Returns what stays, and why.
    fn account_for(&self, origin: &Place, inode: &Inode) -> Result<Option<String>> {
        if origin.holding(&self.from.name, inode)?.is_some() {
            return Ok(None);
        }
        if let Some(spare_name) = &self.spare_name
            && origin.entry(spare_name)?.is_some()
        {
            return Ok(Some(self.kept_as(spare_name)));
        }
        Ok(Some(format!(
            "{} is not back, because the workload has removed, moved or replaced {}",
            self.from, self.to
        )))
    }
}

impl Step for Rename {
    fn spot(&self) -> &Spot {
        &self.from
    }

    fn describe(&self) -> String {
        let verb = if self.is_delete() { "hid" } else { "moved" };
        format!("{verb} {} as {}", self.from, self.to)
    }

    fn make_ready(&mut self, place: &Place) -> Result<()> {
        let (_, inode) = place.identify(&self.from)?;
        self.inode = Some(inode);
        Ok(())
    }

    fn is_ready(&self) -> bool {
        self.inode.is_some()
    }

    fn make(&self, place: &Place) -> Result<()> {
        let destination = self.to.open_now()?;
        let renamed = place.rename(&self.from.name, &destination, &self.to.name);
        renamed.map_err(|reason| refusal(&self.from, &reason))
    }

    fn disturbance(&self, place: &Place) -> Result<Option<String>> {
        if place.entry(&self.from.name)?.is_some() {
            return Ok(Some(format!("the workload has made {} again", self.from)));
        }
        if let (Opened::At(destination), Some(inode)) = (self.to.open(Moment::NOW)?, &self.inode)
            && self.is_at_destination(&destination, inode)?
        {
            return Ok(None);
        }
        Ok(Some(format!(
            "the workload has removed, moved or replaced {}",
            self.to
        )))
    }

    fn take_back(&self, origin: &Place, moment: Moment) -> Result<Option<String>> {
        let Some(inode) = &self.inode else {
            return Ok(None);
        };
        let destination = match self.to.open(moment)? {
            Opened::At(found) if self.is_at_destination(&found, inode)? => found,
            _ => return self.account_for(origin, inode),
        };
        let what = format_args!("bring {} back", self.from);
        remove_whiteout(origin, &self.from.name)?;
        match destination.rename(&self.to.name, origin, &self.from.name) {
            Err(reason) if reason.kind() == ErrorKind::AlreadyExists => {}
            result => return result.doing(what).and(Ok(None)),
        }
        // Under its hidden name, it would count as a leftover for ever.
        if let Some(spare_name) = &self.spare_name {
            destination
                .rename(&self.to.name, origin, spare_name)
                .doing(what)?;
        }
        let name = self.spare_name.as_ref().unwrap_or(&self.to.name);
        Ok(Some(self.kept_as(name)))
    }
}
