//! Disk space held back, so that endings can be written after the disk has filled up.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::FallocateFlags;

const RESERVE_BYTES: u64 = 8 << 20;

/// Given back a little at a time, because whatever filled the disk takes what is not used at once.
const RELEASE_BYTES: u64 = 256 << 10;

/// With less than this available beside the reserve, the disk counts as full.
const HEADROOM_BYTES: u64 = 1 << 20;

pub struct Reserve {
    path: PathBuf,
    whole: bool,
}

impl Reserve {
    pub fn in_folder(folder: &Path) -> Self {
        Self {
            path: folder.join("reserve"),
            whole: false,
        }
    }

    fn open(&self) -> io::Result<File> {
        File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(&self.path)
    }

    /// Fails unless the reserve is whole and there is room beside it.
    pub fn secure(&mut self) -> io::Result<()> {
        let missing = if self.whole {
            0
        } else {
            RESERVE_BYTES.saturating_sub(self.open()?.metadata()?.len())
        };
        let space = rustix::fs::statvfs(self.path.with_file_name("."))?;
        if space.f_bavail.saturating_mul(space.f_frsize) < missing + HEADROOM_BYTES {
            return Err(io::ErrorKind::StorageFull.into());
        }
        if missing > 0 {
            rustix::fs::fallocate(self.open()?, FallocateFlags::empty(), 0, RESERVE_BYTES)?;
        }
        self.whole = true;
        Ok(())
    }

    /// Returns false when nothing is left to give.
    pub fn release(&mut self) -> io::Result<bool> {
        self.whole = false;
        let file = self.open()?;
        let held = file.metadata()?.len();
        file.set_len(held.saturating_sub(RELEASE_BYTES))?;
        // ext4 reuses freed blocks only after its own journal has them.
        file.sync_all()?;
        Ok(held > 0)
    }
}
