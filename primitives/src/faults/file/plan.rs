//! Turns a request into changes, and refuses what is not safe to change.

use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use faultd_proto::v1::FileFault;
use faultd_proto::v1::file_fault::Change as Asked;
use rustix::fs::OFlags;

use super::MAX_BYTES;
use super::add::{Add, Content};
use super::append::Append;
use super::change::Change;
use super::chmod::Chmod;
use super::rename::Rename;
use super::spot::Spot;
use super::survey::Survey;
use crate::Result;
use crate::error::{Doing, error};
use crate::fault::Planning;
use crate::linux::{host, mounts};
use crate::storage::regular::{self, shown};

const SETUID_AND_SETGID: u32 = 0o6000;
const CAPABILITIES: &str = "security.capability";

pub fn changes(fault: &FileFault, planning: &mut Planning) -> Result<Vec<Change>> {
    let uid = planning.uid;
    let mut survey = Survey::new(planning)?;
    let path = Path::new(&fault.path);
    match &fault.change {
        Some(Asked::Add(_)) => {
            let (parents, spot) = survey.vacancy(path, fault.make_parents)?;
            let content = if fault.directory {
                Content::Folder
            } else {
                Content::Text(fault.content.clone())
            };
            let mut changes = folders(parents, uid);
            changes.push(Change::Add(Add::new(spot, content, uid)));
            Ok(changes)
        }
        Some(Asked::Append(line)) => {
            let found = regular::find(&survey.root, path)?;
            refuse_setuid(&examine(&found, path)?, path)?;
            // A write would take them away for good.
            if rustix::fs::getxattr(host::path_of(&found), CAPABILITIES, &mut [0u8; 0]).is_ok() {
                return Err(error!(
                    Refused,
                    "{} has capabilities; give another file",
                    shown(path)
                ));
            }
            let spot = survey.existing(&found)?;
            Ok(vec![Change::Append(Append::new(spot, line, fault))])
        }
        Some(Asked::Chmod(mode)) => {
            let mode = faultd_proto::files::mode(mode)?;
            let found = survey.ordinary(path, OFlags::empty())?;
            let metadata = examine(&found, path)?;
            refuse_setuid(&metadata, path)?;
            if metadata.mode() & 0o777 == mode {
                let path = shown(path);
                return Err(error!(
                    Refused,
                    "{path} has that mode already; give another"
                ));
            }
            let spot = if metadata.is_dir() {
                survey.folder_itself(&found)?
            } else {
                survey.existing(&found)?
            };
            Ok(vec![Change::Chmod(Chmod::new(spot, mode))])
        }
        Some(Asked::Delete(_)) => {
            let (spot, _) = movable(&mut survey, path)?;
            Ok(vec![Change::Rename(Rename::hiding(spot, uid))])
        }
        Some(Asked::MoveTo(folder)) => moving(&mut survey, fault, Path::new(folder), uid),
        None => Err(error!(
            Invalid,
            "give one of add, append, chmod, delete, move-to"
        )),
    }
}

fn examine(found: &File, path: &Path) -> Result<Metadata> {
    found
        .metadata()
        .doing(format_args!("examine {}", shown(path)))
}

/// Whoever could write to such a program meanwhile would gain its owner's rights.
fn refuse_setuid(metadata: &Metadata, path: &Path) -> Result<()> {
    if metadata.is_file() && metadata.mode() & SETUID_AND_SETGID != 0 {
        return Err(error!(
            Refused,
            "{} is setuid or setgid; give another file",
            shown(path)
        ));
    }
    Ok(())
}

fn folders(spots: Vec<Spot>, uid: &str) -> Vec<Change> {
    let add = |spot| Change::Add(Add::new(spot, Content::Folder, uid));
    spots.into_iter().map(add).collect()
}

fn movable(survey: &mut Survey, path: &Path) -> Result<(Spot, Metadata)> {
    // With a final slash, the kernel would follow a symlink.
    let path: PathBuf = path.components().collect();
    let found = survey.ordinary(&path, OFlags::NOFOLLOW)?;
    let spot = survey.existing(&found)?;
    survey.refuse_mounts_beneath(&spot)?;
    Ok((spot, examine(&found, &path)?))
}

fn moving(survey: &mut Survey, fault: &FileFault, folder: &Path, uid: &str) -> Result<Vec<Change>> {
    let path = Path::new(&fault.path);
    let (from, metadata) = movable(survey, path)?;
    let (parents, to) = survey.vacancy(&folder.join(&from.name), fault.make_parents)?;
    if to.path().starts_with(from.path()) {
        return Err(error!(
            Invalid,
            "{} cannot move into itself; give another folder",
            shown(path)
        ));
    }
    let mount = |spot: &Spot| {
        let home = Spot {
            beneath: PathBuf::new(),
            ..spot.clone()
        };
        mounts::id_of(home.open_now()?.folder)
    };
    let mut changes = folders(parents, uid);
    if mount(&from)? == mount(&to)? {
        changes.push(Change::Rename(Rename::new(from, to)));
        return Ok(changes);
    }
    if metadata.is_dir() {
        return Err(error!(
            Refused,
            "{} is on another filesystem, and only a file can move there; give another folder",
            shown(folder)
        ));
    }
    regular::refuse_larger(metadata.len(), path, MAX_BYTES)?;
    let content = Content::CopyOf(Box::new(from.clone()));
    changes.push(Change::Add(Add::new(to, content, uid)));
    changes.push(Change::Rename(Rename::hiding(from, uid)));
    Ok(changes)
}
