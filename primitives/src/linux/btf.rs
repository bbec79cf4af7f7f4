//! The kernel's description of its own functions. aya's reader does not show their parameters.

use std::io::Read;
use std::path::Path;

use aya_obj::btf::BtfKind;
use rustix::fs::OFlags;

use super::host;

const KERNEL_TYPES: &str = "/sys/kernel/btf/vmlinux";

/// The words of the header that give its own length, and then where its two sections are.
const HEADER_WORDS: [usize; 4] = [1, 2, 3, 4];

/// Every type starts with its name, its kind and count, and its size or the type that it wraps.
const TYPE_BYTES: usize = 12;
const PARAMETER_BYTES: usize = 8;

pub struct KernelTypes {
    pub bytes: Vec<u8>,
    names_at: usize,
    /// Where each type starts. The first has ID 1.
    starts: Vec<usize>,
}

struct Type {
    name_at: usize,
    kind: BtfKind,
    count: usize,
    wraps: usize,
    /// Where its members or parameters start.
    rest_at: usize,
}

impl Type {
    fn end(&self) -> usize {
        self.rest_at
            + match self.kind {
                BtfKind::Int | BtfKind::Var | BtfKind::DeclTag => 4,
                BtfKind::Array => 12,
                BtfKind::Enum | BtfKind::FuncProto => 8 * self.count,
                BtfKind::Struct | BtfKind::Union | BtfKind::DataSec | BtfKind::Enum64 => {
                    12 * self.count
                }
                _ => 0,
            }
    }
}

impl KernelTypes {
    pub fn read() -> std::io::Result<Self> {
        let mut bytes = Vec::new();
        host::open(Path::new(KERNEL_TYPES), OFlags::RDONLY)?.read_to_end(&mut bytes)?;
        Self::parse(bytes).ok_or_else(|| std::io::Error::other("its form is not known"))
    }

    fn parse(bytes: Vec<u8>) -> Option<Self> {
        let mut types = Self {
            bytes,
            names_at: 0,
            starts: Vec::new(),
        };
        let [header, types_at, types_length, names_at] =
            HEADER_WORDS.map(|index| types.word(4 * index));
        types.names_at = header? + names_at?;
        let mut start = header? + types_at?;
        let end = start + types_length?;
        while start < end {
            types.starts.push(start);
            start = types.at(start)?.end();
        }
        Some(types)
    }

    fn word(&self, at: usize) -> Option<usize> {
        Some(u32::from_ne_bytes(*self.bytes.get(at..)?.first_chunk()?) as usize)
    }

    fn at(&self, start: usize) -> Option<Type> {
        let info = u32::try_from(self.word(start + 4)?).ok()?;
        Some(Type {
            name_at: self.word(start)?,
            kind: ((info >> 24) & 0x1f).try_into().ok()?,
            count: (info & 0xffff) as usize,
            wraps: self.word(start + 8)?,
            rest_at: start + TYPE_BYTES,
        })
    }

    fn by_id(&self, id: usize) -> Option<Type> {
        self.at(*self.starts.get(id.checked_sub(1)?)?)
    }

    fn is_named(&self, found: &Type, name: &str) -> bool {
        let text = self.bytes.get(self.names_at + found.name_at..);
        let rest = text.and_then(|text| text.strip_prefix(name.as_bytes()));
        rest.is_some_and(|rest| rest.first() == Some(&0))
    }

    pub fn id_of(&self, kind: BtfKind, name: &str) -> Option<u32> {
        let is_it = |start: &usize| {
            let found = self.at(*start);
            found.is_some_and(|found| found.kind == kind && self.is_named(&found, name))
        };
        u32::try_from(self.starts.iter().position(is_it)? + 1).ok()
    }

    /// The positions of the function's parameters that point to a `struct` of this name.
    pub fn parameters_of_type(&self, function: u32, name: &str) -> Option<Vec<usize>> {
        let prototype = self.by_id(self.by_id(function as usize)?.wraps)?;
        let has_type = |position: &usize| {
            let id = self.word(prototype.rest_at + position * PARAMETER_BYTES + 4);
            let first = id.and_then(|id| self.by_id(id));
            let mut layers = std::iter::successors(first, |outer| {
                let wraps = matches!(outer.kind, BtfKind::Ptr | BtfKind::Const | BtfKind::TypeTag);
                self.by_id(outer.wraps).filter(|_| wraps)
            });
            layers.any(|layer| layer.kind == BtfKind::Struct && self.is_named(&layer, name))
        };
        Some((0..prototype.count).filter(has_type).collect())
    }
}
