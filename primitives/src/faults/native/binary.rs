//! One ELF file of the target's. Only the errand reads these, and it keeps them until it exits.

use std::fs::File;
use std::ops::Range;

use object::read::elf::ElfFile64;
use object::{Object, ObjectSection, ObjectSegment, ObjectSymbol, SegmentFlags, SymbolKind, elf};

use super::site::RET;

type Elf = ElfFile64<'static>;

const CODE_BYTES: usize = 8;

pub struct Binary {
    /// Without its folder.
    pub name: String,
    program: Elf,
    /// A file that has the symbols which were stripped from it.
    debug: Option<Elf>,
}

pub struct Function {
    pub symbol: &'static str,
    pub address: u64,
    /// It only chooses the function to call, as the program starts.
    pub is_resolver: bool,
}

#[allow(unsafe_code, reason = "a file may be too large to copy")]
fn parse(file: &File) -> Option<Elf> {
    // SAFETY: if the target changes the file meanwhile, the errand reads nonsense or dies, and the
    // worker compares what it is told with the code before it acts.
    let mapped = unsafe { memmap2::Mmap::map(file) }.ok()?;
    Elf::parse(&Box::leak(Box::new(mapped))[..]).ok()
}

impl Binary {
    /// `None` unless it is a 64-bit ELF file.
    pub fn read(name: String, file: &File) -> Option<Self> {
        Some(Self {
            name,
            program: parse(file)?,
            debug: None,
        })
    }

    pub fn build_id(&self) -> Option<&'static [u8]> {
        self.program.build_id().ok()?
    }

    /// Returns false if the file is not of the same build.
    pub fn add_debug_file(&mut self, file: &File) -> bool {
        let is_same_build = |debug: &Elf| {
            self.build_id().is_some() && debug.build_id().ok().flatten() == self.build_id()
        };
        let debug = parse(file).filter(is_same_build);
        let is_added = debug.is_some();
        self.debug = debug.or(self.debug.take());
        is_added
    }

    fn files(&self) -> impl Iterator<Item = &Elf> {
        self.debug.iter().chain([&self.program])
    }

    pub fn is_stripped(&self) -> bool {
        self.files().all(|file| file.symbol_table().is_none())
    }

    pub fn is_go(&self) -> bool {
        self.program.section_by_name(".go.buildinfo").is_some()
    }

    pub fn functions(&self) -> impl Iterator<Item = Function> {
        let symbols = self
            .files()
            .flat_map(|file| file.symbols().chain(file.dynamic_symbols()));
        symbols
            .filter(|symbol| symbol.kind() == SymbolKind::Text && !symbol.is_undefined())
            .filter_map(|symbol| {
                Some(Function {
                    symbol: symbol.name().ok()?,
                    address: symbol.address(),
                    is_resolver: symbol.elf_symbol().st_type() == elf::STT_GNU_IFUNC,
                })
            })
    }

    /// The variables that it offers to other binaries, as name and address.
    pub fn exported_variables(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.program
            .dynamic_symbols()
            .filter(|symbol| symbol.kind() == SymbolKind::Data && symbol.is_definition())
            .filter_map(|symbol| Some((symbol.name().ok()?, symbol.address())))
    }

    /// A section's address and bytes, decompressed.
    pub fn section(&self, name: &str) -> Option<(u64, &'static [u8])> {
        self.files().find_map(|file| {
            let section = file.section_by_name(name)?;
            let bytes = match section.uncompressed_data().ok()? {
                std::borrow::Cow::Borrowed(bytes) => bytes,
                std::borrow::Cow::Owned(bytes) => bytes.leak(),
            };
            (!bytes.is_empty()).then_some((section.address(), bytes))
        })
    }

    /// The segment with this permission that holds the address: its addresses, its offset in the
    /// file, and its bytes.
    fn segment(&self, address: u64, permission: u32) -> Option<(Range<u64>, u64, &'static [u8])> {
        self.program.segments().find_map(|segment| {
            let addresses = segment.address()..segment.address().checked_add(segment.size())?;
            let SegmentFlags::Elf { p_flags } = segment.flags() else {
                return None;
            };
            let is_it = p_flags & permission != 0 && addresses.contains(&address);
            is_it.then_some((addresses, segment.file_range().0, segment.data().ok()?))
        })
    }

    pub fn is_writable(&self, address: u64) -> bool {
        self.segment(address, elf::PF_W).is_some()
    }

    /// The offset in the file of the code at an address, and its first bytes.
    pub fn code_at(&self, address: u64) -> Option<(u64, Vec<u8>)> {
        let (addresses, offset, bytes) = self.segment(address, elf::PF_X)?;
        let inside = address - addresses.start;
        let code = bytes.get(usize::try_from(inside).ok()?..)?;
        Some((
            offset.checked_add(inside)?,
            code.iter().take(CODE_BYTES).copied().collect(),
        ))
    }

    /// How far from an address a `ret` instruction is. Any byte that reads as one will do, but the
    /// first, where the breakpoint is.
    pub fn distance_to_return(&self, address: u64) -> Option<i64> {
        let (addresses, _, bytes) = self.segment(address, elf::PF_X)?;
        let mut places = addresses.zip(bytes);
        let (found, _) = places.find(|(place, byte)| **byte == RET && *place != address)?;
        found.checked_signed_diff(address)
    }
}
