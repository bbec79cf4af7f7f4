//! One process's vDSO: reading the patch back, putting it in, and taking it out.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use serde::{Deserialize, Serialize};

use super::halt::Halted;
use super::stub::{MAGIC, WORDS, Word};
use super::vdso::{Patch, WORD_BYTES, word_at};
use crate::linux::ptrace::Thread;
use crate::linux::wall_clock::NANOS_IN_SECOND;

/// The stub's settings. The offset and the deadline are nanoseconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shift {
    pub tag: u64,
    pub offset: i64,
    pub deadline: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Original,
    /// It is whole if all of the entries lead to the stub.
    Patched {
        shift: Shift,
        is_whole: bool,
    },
    /// Something else has changed it.
    Unknown,
}

/// A process's vDSO, reached through one of its threads.
pub struct Vdso<'a> {
    patch: &'a Patch,
    pub thread: Thread,
    start: u64,
}

impl<'a> Vdso<'a> {
    /// `None` for a process that has no 64-bit vDSO.
    pub fn of(patch: &'a Patch, thread: Thread) -> io::Result<Option<Self>> {
        let start = thread.vdso()?;
        Ok(start.map(|start| Self {
            patch,
            thread,
            start,
        }))
    }

    pub fn address_in_stub(&self, at: usize) -> u64 {
        self.start + (self.patch.stub_at + at) as u64
    }

    fn address_of(&self, word: Word) -> u64 {
        self.address_in_stub(word as usize * WORD_BYTES)
    }

    pub fn state(&self) -> io::Result<State> {
        let patch = self.patch;
        let mut bytes = vec![0; patch.stub_at + WORDS * WORD_BYTES];
        let length = self.thread.read(self.start, &mut bytes)?;
        // A process that has begun another program meanwhile has its vDSO somewhere else.
        if length < bytes.len() || self.thread.vdso()? != Some(self.start) {
            return Err(io::Error::from_raw_os_error(libc::ESRCH));
        }
        if bytes.starts_with(&patch.image) {
            return Ok(State::Original);
        }
        let word = |word: Word| {
            word_at(&bytes, patch.stub_at + word as usize * WORD_BYTES).unwrap_or_default()
        };
        let entries = patch.entries.iter();
        let changed = entries.filter(|entry| word_at(&bytes, entry.at) != Some(entry.original));
        let changed = changed.count();
        if word(Word::Magic) != MAGIC || changed == 0 {
            return Ok(State::Unknown);
        }
        let seconds = word(Word::Seconds).cast_signed();
        let nanos = word(Word::Nanos).cast_signed();
        let shift = Shift {
            tag: word(Word::Tag),
            offset: seconds
                .saturating_mul(NANOS_IN_SECOND)
                .saturating_add(nanos),
            deadline: word(Word::Deadline),
        };
        let is_whole = changed == patch.entries.len();
        Ok(State::Patched { shift, is_whole })
    }

    /// Returns false if a thread is in the way; it will soon have moved on.
    pub fn apply(&self, process: &Halted, shift: Shift) -> io::Result<bool> {
        let is_in_the_way =
            |address: u64| self.patch.splits_a_jump(address.wrapping_sub(self.start));
        if process.may_resume_at(is_in_the_way)? {
            return Ok(false);
        }
        // The entries come last, so that a worker that dies here leaves nothing half made.
        let (words, _) = self.patch.stub.as_chunks();
        for (index, word) in words.iter().enumerate().skip(WORDS) {
            process.poke(
                self.address_in_stub(index * WORD_BYTES),
                u64::from_le_bytes(*word),
            )?;
        }
        for (word, value) in [
            (
                Word::Seconds,
                shift.offset.div_euclid(NANOS_IN_SECOND).cast_unsigned(),
            ),
            (
                Word::Nanos,
                shift.offset.rem_euclid(NANOS_IN_SECOND).cast_unsigned(),
            ),
            (Word::Deadline, shift.deadline),
            (Word::Tag, shift.tag),
            (Word::Magic, MAGIC),
        ] {
            process.poke(self.address_of(word), value)?;
        }
        for entry in &self.patch.entries {
            process.poke(self.start + entry.at as u64, entry.patched)?;
        }
        Ok(true)
    }

    /// Ends the shift without stopping a thread. Some kernels forbid this way to write.
    pub fn disarm(&self) -> io::Result<()> {
        let memory = File::options()
            .write(true)
            .open(format!("/proc/{}/mem", self.thread.0))?;
        // The descriptor stays with the program that it was opened on, so this must follow it.
        if matches!(self.state()?, State::Patched { .. }) {
            memory.write_all_at(&[0; WORD_BYTES], self.address_of(Word::Deadline))?;
        }
        Ok(())
    }

    /// The stub stays, unreachable, because a thread may be in it.
    pub fn restore(&self, process: &Halted) -> io::Result<()> {
        process.poke(self.address_of(Word::Deadline), 0)?;
        for entry in &self.patch.entries {
            process.poke(self.start + entry.at as u64, entry.original)?;
        }
        Ok(())
    }
}
