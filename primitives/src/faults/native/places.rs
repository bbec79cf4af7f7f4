//! From the function or line that was asked for, to addresses in the target's binaries.

use std::collections::BTreeMap;

use faultd_proto::calls::{near_names, suggestion};
use faultd_proto::text::quoted;

use super::binary::{Binary, Function};
use super::dwarf::Dwarf;
use super::lines;
use super::names::{self, Match, Wanted};
use crate::error::error;
use crate::{Error, Result};

/// Demangling more than this for a suggestion could take all of the errand's time.
const MAX_COMPARED: usize = 200_000;

const NEAR_LINES: usize = 3;

pub struct Place {
    /// An index into the binaries.
    pub binary: usize,
    pub address: u64,
    pub name: String,
    /// Whether it is a line of a function that has been inlined there.
    pub is_inlined: bool,
}

fn inlined(wanted: &Wanted, binary: &Binary) -> Error {
    error!(
        Refused,
        "the compiler has inlined or copied {} in {}, so some calls never reach it; give a line \
         inside it, or build it with __attribute__((noipa)) or #[inline(never)]",
        quoted(wanted.text),
        quoted(&binary.name)
    )
}

fn not_found(wanted: &Wanted, binaries: &[Binary]) -> Error {
    let has_inlined = |binary: &&Binary| Dwarf::of(binary).is_some_and(|it| it.has_inlined(wanted));
    if let Some(binary) = binaries.iter().find(has_inlined) {
        return inlined(wanted, binary);
    }
    let symbols = binaries
        .iter()
        .flat_map(Binary::functions)
        .map(|function| function.symbol);
    let offered = symbols
        .filter(|symbol| names::is_offered(symbol))
        .take(MAX_COMPARED);
    let (given, _parameters) = wanted.text.split_once('(').unwrap_or((wanted.text, ""));
    let near = near_names(given, offered.map(names::short));
    // The program comes before its libraries, which are nearly always stripped.
    let stripped = match binaries.first().filter(|program| program.is_stripped()) {
        Some(program) => format!(
            ", and {} is stripped: give its symbols as debug-file, or run a build that keeps them",
            quoted(&program.name)
        ),
        None => String::new(),
    };
    error!(
        NotFound,
        "the target has no function {}{stripped}{}",
        quoted(wanted.text),
        suggestion(&near, "check the name with `nm --demangle`")
    )
}

/// Compilers and linkers give functions with the same code one address. In C, two names for one
/// function are usual, and look no different.
fn refuse_merged(binary: &Binary, function: &Function) -> Result<()> {
    let own = names::short(function.symbol);
    let here = binary
        .functions()
        .filter(|other| other.address == function.address);
    let mut others = here
        .filter(|other| names::is_mangled(other.symbol))
        .map(|other| names::short(other.symbol));
    match others.find(|other| *other != own) {
        Some(other) => Err(error!(
            Refused,
            "the compiler has merged {} with {}, which would be hit too; name a function that calls it",
            quoted(&own),
            quoted(&other)
        )),
        None => Ok(()),
    }
}

pub fn of_function(name: &str, binaries: &[Binary]) -> Result<Vec<Place>> {
    let wanted = Wanted::new(name);
    let mut places = Vec::new();
    for (index, binary) in binaries.iter().enumerate() {
        // Several symbols may have one address.
        let mut found = BTreeMap::<u64, Function>::new();
        for function in binary.functions() {
            match wanted.matches(function.symbol) {
                Some(Match::Itself) => _ = found.insert(function.address, function),
                Some(Match::Copy) => return Err(inlined(&wanted, binary)),
                None => {}
            }
        }
        if found.values().any(|function| function.is_resolver) {
            return Err(error!(
                Refused,
                "{} in {} only chooses its code as the program starts; name a function that calls it",
                quoted(name),
                quoted(&binary.name)
            ));
        }
        if !found.is_empty() && Dwarf::of(binary).is_some_and(|dwarf| dwarf.has_inlined(&wanted)) {
            return Err(inlined(&wanted, binary));
        }
        found
            .values()
            .try_for_each(|function| refuse_merged(binary, function))?;
        places.extend(found.into_values().map(|function| Place {
            binary: index,
            address: function.address,
            name: names::full(function.symbol),
            is_inlined: false,
        }));
    }
    if places.is_empty() {
        return Err(not_found(&wanted, binaries));
    }
    Ok(places)
}

pub fn needs_debug_information(binary: &Binary) -> Error {
    error!(
        Refused,
        "{} has no debug information; build it with -g, or give that as debug-file",
        quoted(&binary.name)
    )
}

pub fn of_line(file: &str, line: u64, binaries: &[Binary]) -> Result<Vec<Place>> {
    let mut places = Vec::new();
    let mut file_names = Vec::new();
    let mut other_lines = Vec::new();
    for (index, binary) in binaries.iter().enumerate() {
        let Some(dwarf) = Dwarf::of(binary) else {
            continue;
        };
        let found = lines::of_file(binary, &dwarf, file);
        file_names.extend(found.file_names);
        if let [one, other, ..] = Vec::from_iter(found.addresses.keys())[..] {
            return Err(error!(
                Refused,
                "{} may be {} or {}; give more of its path",
                quoted(file),
                one.display(),
                other.display()
            ));
        }
        for by_line in found.addresses.values() {
            other_lines.extend(by_line.keys().copied());
            let addresses = by_line.get(&line).cloned().unwrap_or_default();
            let firsts = lines::first_in_each_function(binary, &dwarf, &addresses);
            places.extend(firsts.into_iter().map(|(address, is_inlined)| Place {
                binary: index,
                address,
                name: format!("{file}:{line}"),
                is_inlined,
            }));
        }
    }
    if !places.is_empty() {
        return Ok(places);
    }
    let file = quoted(file);
    if !other_lines.is_empty() {
        other_lines.sort_by_key(|other| other.abs_diff(line));
        other_lines.dedup();
        let near: Vec<_> = other_lines
            .iter()
            .take(NEAR_LINES)
            .map(u64::to_string)
            .collect();
        let advice = suggestion(&near, "");
        return Err(error!(
            NotFound,
            "line {line} of {file} has no code{advice}"
        ));
    }
    match binaries.first() {
        Some(program) if Dwarf::of(program).is_none() => Err(needs_debug_information(program)),
        _ => Err(error!(
            NotFound,
            "no code of the target's was built from {file}{}",
            suggestion(
                &near_names(file.trim_matches('"'), file_names),
                "check the file's name"
            )
        )),
    }
}
