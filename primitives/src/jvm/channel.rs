//! The file that the agent and the engine share. It has no name once the JVM has it open, and any
//! later process finds it by its tag among the JVM's descriptors.
//!
//! | At | Holds | Written by |
//! |---|---|---|
//! | 0 | the [`Order`] | the agent |
//! | 8 | the deadline, in the JVM's `nanoTime` | the agent |
//! | 64 | the figures of a [`Status`], and then the length of its text | the engine |
//! | 192 | that text: lines of a kind, a blank and words | the engine |
//! | 8192 | the request | the agent, at the start |
//!
//! Numbers have 64 bits, high byte first. An agent must end the faults of an earlier release's
//! engine, so this layout only grows. The target can write the file, so nothing in it is trusted.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::path::Path;

use faultd_proto::text::printable;
use rustix::fs::{FileType, Mode, OFlags};

use super::PREFIX;
use super::machine::Jvm;
use crate::error::{Doing, unless_gone};
use crate::fault::TAG_LENGTH;
use crate::linux::host;
use crate::{Result, clock};

const ORDER_AT: u64 = 0;
const DEADLINE_AT: u64 = 8;
const STATUS_AT: u64 = 64;
const FIGURES_BYTES: usize = 128;
const STATUS_BYTES: usize = 8000;
const REQUEST_AT: usize = 8192;

/// A read can overlap a write, so it is repeated until two agree.
const MAX_READS: usize = 10;

#[derive(Debug, Clone, Copy)]
pub enum Order {
    Arm = 1,
    Stop = 2,
    /// Stop, and close the channel without waiting to be read.
    Leave = 3,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    #[default]
    Loading,
    /// The hooks are in, and do nothing yet.
    Ready,
    Armed,
    /// Nothing acts any more, and what was changed is being restored.
    Ending,
    Restored,
}

#[derive(Debug, Clone, Default)]
pub struct Status {
    pub phase: Phase,
    /// The JVM's `nanoTime`, while it is ready.
    pub(super) clock: u64,
    pub(super) methods: u64,
    pub(super) seen: u64,
    pub(super) matched: u64,
    pub(super) faulted: u64,
    pub(super) unreadable: u64,
    pub(super) held: u64,
    pub(super) used: u64,
    pub(super) limit: u64,
    pub(super) is_settled: bool,
    text: String,
}

impl Status {
    fn parse(bytes: &[u8; STATUS_BYTES]) -> Self {
        let (figures, text) = bytes.split_at(FIGURES_BYTES);
        let (words, _) = figures.as_chunks();
        let mut words = words.iter().map(|word| u64::from_be_bytes(*word));
        let mut next = || words.next().unwrap_or(0);
        Self {
            phase: match next() {
                1 => Phase::Ready,
                2 => Phase::Armed,
                3 => Phase::Ending,
                4 => Phase::Restored,
                _ => Phase::Loading,
            },
            clock: next(),
            methods: next(),
            seen: next(),
            matched: next(),
            faulted: next(),
            unreadable: next(),
            held: next(),
            used: next(),
            limit: next(),
            is_settled: next() != 0,
            text: {
                let length = usize::try_from(next()).unwrap_or(usize::MAX);
                String::from_utf8_lossy(&text[..length.min(text.len())]).into_owned()
            },
        }
    }

    pub(super) fn lines(&self, kind: &str) -> Vec<String> {
        let lines = self.text.lines();
        let words = lines.filter_map(|line| line.strip_prefix(kind)?.strip_prefix(' '));
        words.map(printable).collect()
    }

    /// Why the engine gave up, if it did. The first cause stands last.
    pub fn error(&self) -> Option<String> {
        self.lines("error").pop()
    }
}

/// The file's name in /tmp. The engine's jar has the same, with `.jar`.
pub fn name(tag: &str) -> String {
    format!("{PREFIX}{tag}")
}

pub fn tag_in(name: &str) -> Option<&str> {
    let is_tag = |tag: &&str| tag.len() == TAG_LENGTH && hex::decode(tag).is_ok();
    name.strip_prefix(PREFIX).filter(is_tag)
}

/// All of it is written at once, so that a disk that fills later cannot fail a write.
pub fn content(request: &str) -> Vec<u8> {
    [&[0; REQUEST_AT], request.as_bytes()].concat()
}

/// The tag of the channel that a descriptor of the JVM's leads to, if it does.
fn tag_behind(link: &Path) -> Option<String> {
    let path = std::fs::read_link(link).ok()?;
    let name = path.file_name()?.to_str()?.trim_end_matches(" (deleted)");
    tag_in(name).map(str::to_owned)
}

/// Each channel that a process has open, as its descriptor and its tag.
pub fn all_in(pid: u32) -> Result<Vec<(u32, String)>> {
    let entries = unless_gone(std::fs::read_dir(format!("/proc/{pid}/fd")));
    let entries = entries.doing("list the JVM's descriptors")?;
    let channel = |entry: std::fs::DirEntry| {
        let descriptor = entry.file_name().to_str()?.parse().ok()?;
        Some((descriptor, tag_behind(&entry.path())?))
    };
    let entries = entries.into_iter().flatten().flatten();
    Ok(entries.filter_map(channel).collect())
}

pub struct Channel(File);

impl Channel {
    /// `None` if the JVM has closed it.
    pub fn open(jvm: &Jvm, descriptor: u32, tag: &str) -> Result<Option<Self>> {
        let what = "open the channel to the JVM";
        let link = format!("/proc/{}/fd/{descriptor}", jvm.process.pid);
        let handle = rustix::fs::open(link, OFlags::PATH | OFlags::CLOEXEC, Mode::empty());
        let Some(handle) = unless_gone(handle).doing(what)? else {
            return Ok(None);
        };
        // Checked on our own handle, because the JVM may reuse the number at any moment.
        let is_it = tag_behind(&host::path_of(&handle)).is_some_and(|found| found == tag);
        if !is_it || !jvm.process.is_alive()? {
            return Ok(None);
        }
        Self::behind(jvm, &handle).doing(what)
    }

    /// It opens nothing that the JVM's user could not have written itself.
    fn behind(jvm: &Jvm, handle: &OwnedFd) -> io::Result<Option<Self>> {
        let found = rustix::fs::fstat(handle)?;
        if !FileType::from_raw_mode(found.st_mode).is_file() || found.st_uid != jvm.user {
            return Ok(None);
        }
        let mut options = File::options();
        let file = options.read(true).write(true).open(host::path_of(handle))?;
        Ok(Some(Self(file)))
    }

    pub fn order(&self, order: Order) -> Result<()> {
        self.write(ORDER_AT, order as u64)
    }

    /// `deadline` is a time since boot, and `clock` a reading that the JVM took before now. So the
    /// fault ends early by as much as that reading is old, and never late.
    pub fn arm(&self, clock: u64, deadline: std::time::Duration) -> Result<()> {
        let left = deadline.saturating_sub(clock::since_boot()).as_nanos();
        let left = u64::try_from(left).unwrap_or(u64::MAX).min(u64::MAX / 4);
        self.write(DEADLINE_AT, clock.wrapping_add(left))?;
        self.order(Order::Arm)
    }

    fn write(&self, position: u64, number: u64) -> Result<()> {
        let written = self.0.write_all_at(&number.to_be_bytes(), position);
        written.doing("write to the channel to the JVM")
    }

    pub fn status(&self) -> Result<Status> {
        let read = || {
            let mut bytes = [0; STATUS_BYTES];
            let result = self.0.read_exact_at(&mut bytes, STATUS_AT);
            result.map(|()| bytes).doing("read the channel to the JVM")
        };
        let mut bytes = read()?;
        for _ in 0..MAX_READS {
            let again = read()?;
            if again == bytes {
                break;
            }
            bytes = again;
        }
        Ok(Status::parse(&bytes))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn whatever_a_target_writes_is_read_as_harmless_text(
            figures in prop::collection::vec(any::<u8>(), FIGURES_BYTES),
            words in "(error |\n|\x1b|\r|\\PC){0,200}",
        ) {
            let mut bytes = [0; STATUS_BYTES];
            bytes[..FIGURES_BYTES].copy_from_slice(&figures);
            bytes[FIGURES_BYTES..][..words.len()].copy_from_slice(words.as_bytes());
            let error = Status::parse(&bytes).error().unwrap_or_default();
            prop_assert!(!error.contains(char::is_control));
        }
    }
}
