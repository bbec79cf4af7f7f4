//! From a source line to the addresses of its code.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use gimli::UnitRef;

use super::binary::Binary;
use super::dwarf::{Bytes, Dwarf};

/// The start of a statement.
struct Row {
    file: u64,
    line: u64,
    address: u64,
}

/// What a binary has for a file.
#[derive(Default)]
pub struct Lines {
    /// The names of all of its source files.
    pub file_names: BTreeSet<String>,
    /// By the path of each file that matches, and then by line.
    pub addresses: BTreeMap<PathBuf, BTreeMap<u64, BTreeSet<u64>>>,
}

fn rows(unit: UnitRef<Bytes>) -> impl Iterator<Item = Row> {
    let mut rows = unit.line_program.clone().map(|program| program.rows());
    std::iter::from_fn(move || {
        loop {
            let (_, row) = rows.as_mut()?.next_row().ok()??;
            if let Some(line) = row.line().filter(|_| row.is_stmt() && !row.end_sequence()) {
                return Some(Row {
                    file: row.file_index(),
                    line: line.get(),
                    address: row.address(),
                });
            }
        }
    })
}

/// By the number that rows give them.
fn paths(unit: UnitRef<Bytes>) -> BTreeMap<u64, PathBuf> {
    let Some(header) = unit.line_program.as_ref().map(|program| program.header()) else {
        return BTreeMap::new();
    };
    let text = |value| Some(unit.attr_string(value).ok()?.to_string_lossy().into_owned());
    let path = |index: u64| {
        let file = header.file(index)?;
        let mut path = PathBuf::from(&*unit.comp_dir.unwrap_or_default().to_string_lossy());
        path.extend(file.directory(header).and_then(text));
        path.push(text(file.path_name())?);
        Some((index, without_dots(&path)))
    };
    (0..=header.file_names().len() as u64)
        .filter_map(path)
        .collect()
}

/// Two units may reach one header by different ways.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            std::path::Component::CurDir => {}
            std::path::Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}

pub fn of_file(binary: &Binary, dwarf: &Dwarf, file: &str) -> Lines {
    let wanted = without_dots(Path::new(file));
    let mut lines = Lines::default();
    for unit in dwarf.units() {
        let mut paths = paths(unit);
        let names = paths.values().filter_map(|path| path.file_name());
        lines
            .file_names
            .extend(names.map(|name| name.to_string_lossy().into_owned()));
        paths.retain(|_, path| path.ends_with(&wanted));
        if paths.is_empty() {
            continue;
        }
        for row in rows(unit) {
            if let Some(path) = paths.get(&row.file)
                && binary.code_at(row.address).is_some()
            {
                let of_path = lines.addresses.entry(path.clone()).or_default();
                of_path.entry(row.line).or_default().insert(row.address);
            }
        }
    }
    lines
}

/// The first of a line's addresses in each function, in each part that was split off one, and in
/// each inlined copy of one. With each, whether it is in such a copy.
pub fn first_in_each_function(
    binary: &Binary,
    dwarf: &Dwarf,
    addresses: &BTreeSet<u64>,
) -> Vec<(u64, bool)> {
    let starts: BTreeSet<_> = binary
        .functions()
        .map(|function| function.address)
        .collect();
    let mut seen = BTreeSet::new();
    let mut firsts = Vec::new();
    for address in addresses {
        let mut scopes = dwarf.scopes_at(*address).into_iter();
        let copy = scopes.find(|scope| scope.raw.tag() == gimli::DW_TAG_inlined_subroutine);
        if seen.insert((
            starts.range(..=address).next_back(),
            copy.as_ref().map(|it| it.raw.offset()),
        )) {
            firsts.push((*address, copy.is_some()));
        }
    }
    firsts
}

/// Where a function has made its frame and stored its parameters there: at its second statement.
pub fn after_prologue(dwarf: &Dwarf, entry: u64) -> Option<u64> {
    let later = rows(dwarf.unit_at(entry)?).map(|row| row.address);
    later.filter(|address| *address > entry).min()
}
