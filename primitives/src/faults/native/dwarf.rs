//! A binary's debug information: its scopes, names and types.

use std::collections::HashSet;

use gimli::{AttributeValue, DwAt, DwTag, EndianSlice, LittleEndian, RangeIter, UnitRef};

use super::binary::Binary;
use super::names::Wanted;
use super::scalar::Scalar;

pub type Bytes = EndianSlice<'static, LittleEndian>;

/// The files are the target's, so a chain of references may be a loop.
const MAX_REFERENCES: usize = 32;

const FUNCTIONS: [DwTag; 2] = [gimli::DW_TAG_subprogram, gimli::DW_TAG_inlined_subroutine];

pub struct Dwarf {
    sections: gimli::Dwarf<Bytes>,
    units: Vec<gimli::Unit<Bytes>>,
}

/// An entry, with what is needed to read it.
#[derive(Clone)]
pub struct Entry<'a> {
    dwarf: &'a Dwarf,
    pub unit: UnitRef<'a, Bytes>,
    pub raw: gimli::DebuggingInformationEntry<Bytes>,
}

fn covers(ranges: gimli::Result<RangeIter<Bytes>>, address: u64) -> bool {
    let Ok(mut ranges) = ranges else {
        return false;
    };
    // The linker moves the code that it has discarded to address 0.
    std::iter::from_fn(|| ranges.next().ok()?)
        .any(|range| range.begin != 0 && (range.begin..range.end).contains(&address))
}

impl Dwarf {
    /// `None` if it has none.
    pub fn of(binary: &Binary) -> Option<Self> {
        let load = |id: gimli::SectionId| {
            let bytes = binary
                .section(id.name())
                .map_or(&[][..], |(_, bytes)| bytes);
            gimli::Result::Ok(Bytes::new(bytes, LittleEndian))
        };
        let sections = gimli::Dwarf::load(load).ok()?;
        let mut headers = sections.units();
        let units: Vec<_> = std::iter::from_fn(|| headers.next().ok()?)
            .filter_map(|header| sections.unit(header).ok())
            .collect();
        (!units.is_empty()).then_some(Self { sections, units })
    }

    pub fn units(&self) -> impl Iterator<Item = UnitRef<'_, Bytes>> {
        self.units.iter().map(|unit| unit.unit_ref(&self.sections))
    }

    pub fn unit_at(&self, address: u64) -> Option<UnitRef<'_, Bytes>> {
        self.units()
            .find(|unit| covers(unit.unit_ranges(), address))
    }

    /// The unit's entries with one of these tags, parents first.
    pub fn entries<'a>(
        &'a self,
        unit: UnitRef<'a, Bytes>,
        tags: &'a [DwTag],
    ) -> impl Iterator<Item = Entry<'a>> {
        let mut cursor = unit.unit.entries();
        std::iter::from_fn(move || {
            loop {
                let raw = cursor.next_dfs().ok()??;
                if tags.contains(&raw.tag()) {
                    return Some(Entry {
                        dwarf: self,
                        unit,
                        raw: raw.clone(),
                    });
                }
            }
        })
    }

    /// The unit's variables that are outside every function.
    pub fn globals<'a>(&'a self, unit: UnitRef<'a, Bytes>) -> impl Iterator<Item = Entry<'a>> {
        const TAGS: [DwTag; 3] = [
            gimli::DW_TAG_variable,
            gimli::DW_TAG_subprogram,
            gimli::DW_TAG_namespace,
        ];
        let mut function_depth = None;
        self.entries(unit, &TAGS).filter(move |entry| {
            let depth = entry.raw.depth();
            if function_depth.is_some_and(|function| depth > function) {
                return false;
            }
            function_depth = entry.is_function().then_some(depth);
            entry.raw.tag() == gimli::DW_TAG_variable
        })
    }

    /// The functions and blocks that hold an address, innermost first.
    pub fn scopes_at(&self, address: u64) -> Vec<Entry<'_>> {
        const SCOPES: [DwTag; 3] = [FUNCTIONS[0], FUNCTIONS[1], gimli::DW_TAG_lexical_block];
        let all = self
            .unit_at(address)
            .into_iter()
            .flat_map(|unit| self.entries(unit, &SCOPES));
        let mut found: Vec<_> = all
            .filter(|scope| covers(scope.unit.die_ranges(&scope.raw), address))
            .collect();
        found.reverse();
        found
    }

    /// Whether the unit of this entry describes any type.
    pub fn has_types(&self, entry: &Entry) -> bool {
        const TYPES: [DwTag; 1] = [gimli::DW_TAG_base_type];
        self.entries(entry.unit, &TYPES).next().is_some()
    }

    /// Whether the compiler has copied the function's body into a caller.
    pub fn has_inlined(&self, wanted: &Wanted) -> bool {
        let bare = wanted.bare();
        let is_wanted = |copy: &Entry| match copy.linkage_name() {
            Some(symbol) => wanted.matches(symbol).is_some(),
            // gcc gives none to a function that only its own file can call.
            None => copy.name() == Some(&bare),
        };
        self.units().any(|unit| {
            let mut seen = HashSet::new();
            let mut copies = self.entries(unit, &FUNCTIONS[1..]);
            copies.any(|copy| {
                let is_new = match copy.raw.attr_value(gimli::DW_AT_abstract_origin) {
                    Some(AttributeValue::UnitRef(origin)) => seen.insert(origin),
                    _ => true,
                };
                is_new && is_wanted(&copy)
            })
        })
    }
}

impl<'a> Entry<'a> {
    pub fn is_function(&self) -> bool {
        FUNCTIONS.contains(&self.raw.tag())
    }

    fn follow(&self, name: DwAt) -> Option<Self> {
        let (unit, offset) = match self.raw.attr_value(name)? {
            AttributeValue::UnitRef(offset) => (self.unit, offset),
            AttributeValue::DebugInfoRef(offset) => {
                let mut units = self.dwarf.units();
                units.find_map(|unit| Some((unit, offset.to_unit_offset(&unit.header)?)))?
            }
            _ => return None,
        };
        Some(Self {
            dwarf: self.dwarf,
            unit,
            raw: unit.entry(offset).ok()?,
        })
    }

    /// Itself or the declaration that it completes, whichever first has the attribute.
    pub fn with(&self, name: DwAt) -> Option<Self> {
        let declaration = |entry: &Self| {
            let origin = entry.follow(gimli::DW_AT_abstract_origin);
            origin.or_else(|| entry.follow(gimli::DW_AT_specification))
        };
        let mut chain = std::iter::successors(Some(self.clone()), declaration).take(MAX_REFERENCES);
        chain.find(|entry| entry.raw.has_attr(name))
    }

    fn text(&self, name: DwAt) -> Option<&'static str> {
        let holder = self.with(name)?;
        holder
            .unit
            .attr_string(holder.raw.attr_value(name)?)
            .ok()?
            .to_string()
            .ok()
    }

    pub fn name(&self) -> Option<&'static str> {
        self.text(gimli::DW_AT_name)
    }

    pub fn linkage_name(&self) -> Option<&'static str> {
        self.text(gimli::DW_AT_linkage_name)
    }

    pub fn children(&self) -> Vec<Self> {
        let mut children = Vec::new();
        let Ok(mut tree) = self.unit.entries_tree(Some(self.raw.offset())) else {
            return children;
        };
        if let Ok(mut nodes) = tree.root().map(|root| root.children()) {
            while let Ok(Some(node)) = nodes.next() {
                let raw = node.entry().clone();
                children.push(Self { raw, ..*self });
            }
        }
        children
    }

    /// A variable's type, or what a function returns. `None` for a structure, an array and such.
    pub fn scalar(&self) -> Option<Scalar> {
        let mut typed = self.clone();
        for _ in 0..MAX_REFERENCES {
            let Some(holder) = typed.with(gimli::DW_AT_type) else {
                return Some(Scalar::Void);
            };
            typed = holder.follow(gimli::DW_AT_type)?;
            let size = typed.raw.attr_value(gimli::DW_AT_byte_size);
            let bytes = size
                .and_then(|size| size.u8_value())
                .filter(|bytes| (1..=8).contains(bytes));
            match typed.raw.tag() {
                gimli::DW_TAG_typedef
                | gimli::DW_TAG_const_type
                | gimli::DW_TAG_volatile_type
                | gimli::DW_TAG_restrict_type
                | gimli::DW_TAG_atomic_type => {}
                gimli::DW_TAG_pointer_type => return Some(Scalar::Unsigned { bytes: 8 }),
                gimli::DW_TAG_enumeration_type => return Some(Scalar::Unsigned { bytes: bytes? }),
                gimli::DW_TAG_base_type => return typed.base_type(bytes?),
                _ => return None,
            }
        }
        None
    }

    fn base_type(&self, bytes: u8) -> Option<Scalar> {
        let AttributeValue::Encoding(encoding) = self.raw.attr_value(gimli::DW_AT_encoding)? else {
            return None;
        };
        match encoding {
            gimli::DW_ATE_boolean => Some(Scalar::Bool),
            gimli::DW_ATE_signed | gimli::DW_ATE_signed_char => Some(Scalar::Signed { bytes }),
            gimli::DW_ATE_unsigned | gimli::DW_ATE_unsigned_char | gimli::DW_ATE_UTF => {
                Some(Scalar::Unsigned { bytes })
            }
            gimli::DW_ATE_float if bytes >= 4 => Some(Scalar::Float { bytes }),
            _ => None,
        }
    }
}
