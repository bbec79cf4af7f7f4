//! Marks on a cgroup's folder, as extended attributes.
//!
//! A freeze, a lowered limit or a stopped process looks the same whoever caused it. The mark is
//! how a scan of the kernel tells ours, and its value is how they are undone without the journal.

use std::path::PathBuf;

use rustix::fs::XattrFlags;
use rustix::io::Errno;

use super::{Cgroup, folders_beneath};
use crate::Result;
use crate::error::Doing;
use crate::linux::host;

const PREFIX: &str = "trusted.faultd.";

/// The kernel's limit on an attribute's value, and on the list of names.
const MAX_BYTES: usize = 65536;

pub struct Mark {
    pub folder: PathBuf,
    pub tag: String,
    pub value: Vec<u8>,
}

impl Cgroup {
    fn set_mark(&self, tag: &str, value: &[u8], flags: XattrFlags) -> Result<()> {
        let folder = self.main_folder()?;
        rustix::fs::setxattr(host::reach(folder), format!("{PREFIX}{tag}"), value, flags)
            .doing(format_args!("mark {}", folder.display()))
    }

    pub(crate) fn mark(&self, tag: &str, value: &[u8]) -> Result<()> {
        self.set_mark(tag, value, XattrFlags::empty())
    }

    /// Fails unless the mark is there.
    pub(crate) fn remark(&self, tag: &str, value: &[u8]) -> Result<()> {
        self.set_mark(tag, value, XattrFlags::REPLACE)
    }

    pub(crate) fn read_mark(&self, tag: &str) -> Result<Option<Vec<u8>>> {
        let folder = self.main_folder()?;
        let mut value = vec![0; MAX_BYTES];
        match rustix::fs::getxattr(
            host::reach(folder),
            format!("{PREFIX}{tag}"),
            &mut value[..],
        ) {
            Ok(length) => Ok(Some(value[..length].to_vec())),
            Err(Errno::NODATA | Errno::NOENT | Errno::NODEV) => Ok(None),
            Err(reason) => {
                Err(reason).doing(format_args!("read the marks of {}", folder.display()))
            }
        }
    }

    pub(crate) fn unmark(&self, tag: &str) -> Result<()> {
        let folder = self.main_folder()?;
        match rustix::fs::removexattr(host::reach(folder), format!("{PREFIX}{tag}")) {
            Ok(()) | Err(Errno::NODATA | Errno::NOENT | Errno::NODEV) => Ok(()),
            Err(reason) => Err(reason).doing(format_args!("unmark {}", folder.display())),
        }
    }
}

/// Every mark on the node.
pub fn all() -> Result<Vec<Mark>> {
    let mut marks = Vec::new();
    let mut names = vec![0; MAX_BYTES];
    let mut value = vec![0; MAX_BYTES];
    for folder in folders_beneath(Cgroup::root()?.main_folder()?) {
        let path = host::reach(&folder);
        let Ok(length) = rustix::fs::listxattr(&path, &mut names[..]) else {
            continue;
        };
        for name in String::from_utf8_lossy(&names[..length]).split('\0') {
            if let Some(tag) = name.strip_prefix(PREFIX)
                && let Ok(length) = rustix::fs::getxattr(&path, name, &mut value[..])
            {
                marks.push(Mark {
                    folder: folder.clone(),
                    tag: tag.to_owned(),
                    value: value[..length].to_vec(),
                });
            }
        }
    }
    Ok(marks)
}
