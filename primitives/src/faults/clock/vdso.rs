//! The patch for this kernel's vDSO. Every 64-bit process has the same one, so it is worked out
//! from our own.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use object::read::elf::{ElfFile64, FileHeader};
use object::{Endianness, Object, ObjectSymbol};

use super::prologue::{self, ENDBR64, JUMP_BYTES};
use super::stub::{self, Layout};
use crate::error::{Doing, error};
use crate::linux::mappings;
use crate::{Error, Result};

pub const WORD_BYTES: usize = size_of::<u64>();

/// The first word of a function. One write changes all of it.
pub struct Entry {
    pub at: usize,
    pub original: u64,
    pub patched: u64,
}

/// Each place is a number of bytes from the vDSO's start.
pub struct Patch {
    /// The vDSO up to the stub, as the kernel gives it.
    pub image: Vec<u8>,
    /// The stub lies in the spare bytes of the vDSO's last page.
    pub stub_at: usize,
    /// With its way to the true clock, in whole words.
    pub stub: Vec<u8>,
    pub layout: &'static Layout,
    pub entries: Vec<Entry>,
}

fn unknown(reason: impl std::fmt::Display) -> Error {
    error!(
        Unsupported,
        "this kernel's vDSO is not one that faultd can patch: {reason}; use another kernel, or \
         step the node's clock with --node"
    )
}

pub fn word_at(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn own_vdso() -> Result<Vec<u8>> {
    let own = mappings::of(std::process::id()).doing("read the agent's own mappings")?;
    let vdso = own.iter().find(|mapping| mapping.path == "[vdso]");
    let Range { start, end } = vdso.ok_or_else(|| unknown("there is none"))?.addresses;
    let mut image = vec![0; usize::try_from(end - start).map_err(unknown)?];
    File::open("/proc/self/mem")
        .and_then(|memory| memory.read_exact_at(&mut image, start))
        .doing("read the vDSO")?;
    Ok(image)
}

/// Where a function's jump can go.
fn site_of(elf: &ElfFile64, image: &[u8], name: &str) -> Option<usize> {
    let symbol = elf
        .dynamic_symbols()
        .find(|symbol| symbol.name() == Ok(name))?;
    let start = usize::try_from(symbol.address()).ok()?;
    let is_marked = image.get(start..)?.starts_with(&ENDBR64);
    let skipped = if is_marked { ENDBR64.len() } else { 0 };
    (symbol.size() >= (skipped + JUMP_BYTES) as u64).then_some(start + skipped)
}

fn entry(image: &[u8], at: usize, destination: usize) -> Option<Entry> {
    let original = word_at(image, at)?;
    let mut patched = original.to_le_bytes();
    patched[..JUMP_BYTES].copy_from_slice(&prologue::jump(at, destination)?);
    Some(Entry {
        at,
        original,
        patched: u64::from_le_bytes(patched),
    })
}

impl Patch {
    pub fn for_this_kernel() -> Result<Self> {
        Self::for_image(own_vdso()?)
    }

    fn for_image(mut image: Vec<u8>) -> Result<Self> {
        let (layout, code) = stub::get().ok_or_else(|| unknown("it is not x86-64's"))?;
        let elf = ElfFile64::<Endianness>::parse(&image[..]).map_err(unknown)?;
        let header = elf.elf_header();
        let table_bytes = usize::from(header.e_shnum(elf.endian()))
            * usize::from(header.e_shentsize(elf.endian()));
        let table_at = usize::try_from(header.e_shoff(elf.endian())).map_err(unknown)?;
        // The table of sections is the file's last part.
        let stub_at = (table_at + table_bytes).next_multiple_of(WORD_BYTES);

        let mut entries = Vec::new();
        for (name, destination) in [
            ("__vdso_clock_gettime", layout.clock_gettime),
            ("__vdso_gettimeofday", layout.gettimeofday),
            ("__vdso_time", layout.time),
        ] {
            let site = site_of(&elf, &image, name);
            let made = site.and_then(|site| entry(&image, site, stub_at + destination));
            entries.push(made.ok_or_else(|| unknown(format!("it has no {name}")))?);
        }
        let way_back = prologue::relocate(&image, entries[0].at, stub_at + layout.end)
            .ok_or_else(|| unknown("clock_gettime starts with unknown instructions"))?;
        let mut stub = [code, &way_back].concat();
        stub.resize(stub.len().next_multiple_of(WORD_BYTES), 0);
        let room = image.get(stub_at..stub_at + stub.len());
        if !room.is_some_and(|room| room.iter().all(|byte| *byte == 0)) {
            return Err(unknown("it has no room to spare"));
        }
        image.truncate(stub_at);
        Ok(Self {
            image,
            stub_at,
            stub,
            layout,
            entries,
        })
    }

    /// Whether a thread that goes on at this place would land inside a jump.
    pub fn splits_a_jump(&self, at: u64) -> bool {
        let inside =
            |entry: &Entry| (entry.at + 1..entry.at + JUMP_BYTES).any(|it| it as u64 == at);
        self.entries.iter().any(inside)
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn a_vdso_that_is_not_as_expected_is_refused() {
        let own = own_vdso().unwrap();
        let elf = ElfFile64::<Endianness>::parse(&own[..]).unwrap();
        let site = site_of(&elf, &own, "__vdso_clock_gettime").unwrap();
        let mut strange = own.clone();
        strange[site] = 0xcc;
        for (image, reason) in [(strange, "unknown instructions"), (vec![0; 4096], "ELF")] {
            let refusal = Patch::for_image(image).err().unwrap().message;
            assert!(refusal.contains(reason), "{refusal}");
        }
    }
}
