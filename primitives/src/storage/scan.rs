//! Finds the files of faults: in writable layers, in emptyDirs, and in the folders that were noted.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;

use super::{Visit, files, walk};
use crate::Result;
use crate::error::{Doing, unless_gone};
use crate::fault::{Context, Scan};
use crate::linux::{host, kubelet, mounts};

/// In the scratch folder: a link to each folder that holds a named fill.
const PLACES_DIR: &str = "fills";

fn place_link(context: &Context) -> PathBuf {
    context
        .node
        .settings
        .scratch_dir
        .join(PLACES_DIR)
        .join(context.tag())
}

/// Makes a scan look in a folder of the node.
pub fn note_place(folder: &Path, context: &Context) -> Result<()> {
    let link = place_link(context);
    let note = || {
        std::fs::create_dir_all(link.with_file_name(""))?;
        unless_gone(std::fs::remove_file(&link))?;
        std::os::unix::fs::symlink(folder, &link)
    };
    note().doing("note where the fill is")
}

pub fn forget_place(context: &Context) {
    // The link is only a hint, and its disk may be read-only.
    let _ = std::fs::remove_file(place_link(context));
}

/// The paths of the entries in a folder of the node; none if it does not exist.
fn entries_of(scan: &mut Scan, folder: &Path) -> Vec<PathBuf> {
    let listed = unless_gone(host::list(folder)).doing(format_args!("list {}", folder.display()));
    scan.note(listed).flatten().unwrap_or_default()
}

/// Each folder to look in, and whether to look beneath it too.
fn roots(scan: &mut Scan) -> Result<BTreeMap<PathBuf, bool>> {
    let mut roots = BTreeMap::new();
    let links = unless_gone(std::fs::read_dir(
        scan.node.settings.scratch_dir.join(PLACES_DIR),
    ));
    let links = scan
        .note(links.doing("list the fills in the state folder"))
        .flatten();
    for link in links.into_iter().flatten().flatten() {
        roots.extend(link.path().read_link().map(|folder| (folder, false)));
    }
    for mount in mounts::of_node()? {
        roots.extend(mount.upper_dir().map(|layer| (layer, true)));
    }
    for folder in kubelet::folders()? {
        for pod in entries_of(scan, &folder.join("pods")) {
            for volume in entries_of(scan, &pod.join("volumes/kubernetes.io~empty-dir")) {
                roots.insert(volume, true);
            }
        }
    }
    Ok(roots)
}

/// A folder of a writable layer, as its overlay shows it. A rename in the layer itself would be
/// hidden from the container.
fn through_overlay(layer: &Path, folder: &Path) -> Result<Option<File>> {
    let (Some(top), Ok(inside)) = (mounts::overlay_of(layer)?, folder.strip_prefix(layer)) else {
        return Ok(None);
    };
    let opened = host::open(&top, OFlags::PATH)
        .and_then(|top| host::open_beneath(top, inside, OFlags::RDONLY | OFlags::DIRECTORY));
    opened
        .map(Some)
        .doing(format_args!("open {}", top.display()))
}

pub fn scan(scan: &mut Scan) {
    scan.once("files", |scan| {
        // One folder can lie under two roots.
        let mut reported = BTreeSet::new();
        for (root, is_deep) in roots(scan)? {
            let what = format!("scan {}", root.display());
            let opened = unless_gone(host::open(&root, OFlags::RDONLY | OFlags::DIRECTORY));
            let Some(top) = scan.note(opened.doing(&what)).flatten() else {
                continue;
            };
            let walked = walk(&top, &root, |folder: &File, path, name| {
                let kept = files::kept_in(name);
                let Some(tag) = files::tag_in(name).or(kept.map(|(tag, _)| tag)) else {
                    return if is_deep { Visit::Enter } else { Visit::Skip };
                };
                let identity = folder
                    .metadata()
                    .map(|found| (found.dev(), found.ino()))
                    .ok();
                let is_answered_for =
                    (scan.is_live)(tag) || (kept.is_some() && scan.seen.contains(tag));
                if !is_answered_for && reported.insert((identity, tag.to_owned())) {
                    let shown = path.join(name);
                    scan.found("file", &shown.to_string_lossy(), || match kept {
                        Some((_, original)) => {
                            let mounted = through_overlay(&root, path)?;
                            files::bring_back(mounted.as_ref().unwrap_or(folder), name, original)
                        }
                        None => files::remove_entry(folder, name),
                    });
                }
                Visit::Skip
            });
            scan.note(walked.doing(&what));
        }
        Ok(())
    });
}
