//! Where a variable is, at one address of the code.

use faultd_proto::calls::{near_names, suggestion};
use faultd_proto::text::quoted;
use gimli::{
    BaseAddresses, CfaRule, DwAt, DwTag, EhFrame, LittleEndian, Operation, UnwindContext,
    UnwindSection,
};

use super::binary::Binary;
use super::dwarf::{Bytes, Dwarf, Entry};
use super::names::Wanted;
use super::scalar::Scalar;
use super::site::{GENERAL_REGISTERS, Location};
use crate::Result;
use crate::error::error;

const VARIABLES: [DwTag; 2] = [gimli::DW_TAG_variable, gimli::DW_TAG_formal_parameter];

pub struct Variable {
    pub location: Location,
    pub scalar: Scalar,
}

/// The one operation of a location. One that takes more is a value that is worked out, or is in
/// pieces, and cannot be set.
fn operation(entry: &Entry, name: DwAt, address: u64) -> Option<Operation<Bytes>> {
    let value = entry.raw.attr_value(name)?;
    let expression = value.exprloc_value().or_else(|| {
        let mut list = entry.unit.attr_locations(value).ok()??;
        let mut items = std::iter::from_fn(|| list.next().ok()?);
        let item = items.find(|item| (item.range.begin..item.range.end).contains(&address))?;
        Some(item.data)
    })?;
    let mut operations = expression.operations(entry.unit.encoding());
    let first = operations.next().ok()??;
    operations.next().ok()?.is_none().then_some(first)
}

fn fixed_address(variable: &Entry) -> Option<u64> {
    match operation(variable, gimli::DW_AT_location, 0)? {
        Operation::Address { address } => Some(address),
        Operation::AddressIndex { index } => variable.unit.address(index).ok(),
        _ => None,
    }
}

/// The register and the offset that a function's locals are counted from.
fn frame_base(binary: &Binary, function: &Entry, address: u64) -> Option<(u16, i64)> {
    match operation(function, gimli::DW_AT_frame_base, address)? {
        Operation::Register { register } => Some((register.0, 0)),
        Operation::CallFrameCFA => {
            let (table_at, bytes) = binary.section(".eh_frame")?;
            let bases = BaseAddresses::default().set_eh_frame(table_at);
            let mut context = UnwindContext::new();
            let table = EhFrame::new(bytes, LittleEndian);
            let row = table.unwind_info_for_address(
                &bases,
                &mut context,
                address,
                EhFrame::cie_from_offset,
            );
            match row.ok()?.cfa() {
                CfaRule::RegisterAndOffset { register, offset } => Some((register.0, *offset)),
                CfaRule::Expression(_) => None,
            }
        }
        _ => None,
    }
}

fn location(binary: &Binary, scopes: &[Entry], variable: &Entry, address: u64) -> Option<Location> {
    if let Some(fixed) = fixed_address(variable) {
        let distance = fixed.checked_signed_diff(address)?;
        return binary
            .is_writable(fixed)
            .then_some(Location::Static { distance });
    }
    let (register, offset) = match operation(variable, gimli::DW_AT_location, address)? {
        Operation::Register { register } => {
            return (register.0 < GENERAL_REGISTERS).then_some(Location::Register(register.0));
        }
        Operation::RegisterOffset {
            register, offset, ..
        } => (register.0, offset),
        Operation::FrameOffset { offset } => {
            let function = scopes
                .iter()
                .find(|it| it.raw.tag() == gimli::DW_TAG_subprogram)?;
            let (register, base) = frame_base(binary, function, address)?;
            (register, base.checked_add(offset)?)
        }
        _ => return None,
    };
    Some(Location::Memory { register, offset })
}

/// The variables that the code can name: those of the innermost function, innermost first.
fn locals<'a>(scopes: &[Entry<'a>]) -> Vec<Entry<'a>> {
    let function = scopes
        .iter()
        .position(Entry::is_function)
        .unwrap_or_default();
    let children = scopes.iter().take(function + 1).flat_map(Entry::children);
    // An `extern` inside a function declares a global.
    let is_local = |child: &Entry| !child.raw.has_attr(gimli::DW_AT_declaration);
    children
        .filter(|child| VARIABLES.contains(&child.raw.tag()) && is_local(child))
        .collect()
}

/// Those of the code's own unit hide the others.
fn global<'a>(dwarf: &'a Dwarf, wanted: &Wanted, address: u64) -> Result<Option<Entry<'a>>> {
    let has_path = |variable: &Entry| {
        variable
            .linkage_name()
            .is_some_and(|symbol| wanted.matches(symbol).is_some())
    };
    let has_name = |variable: &Entry| variable.name() == Some(wanted.text);
    let is_defined = |variable: &Entry| fixed_address(variable).is_some_and(|at| at != 0);
    let own = dwarf
        .unit_at(address)
        .into_iter()
        .flat_map(|unit| dwarf.globals(unit));
    let mut found: Vec<_> = own
        .filter(|it| is_defined(it) && (has_name(it) || has_path(it)))
        .collect();
    if found.is_empty() {
        let is_shared = |variable: &Entry| variable.with(gimli::DW_AT_external).is_some();
        let all = dwarf.units().flat_map(|unit| dwarf.globals(unit));
        found.extend(
            all.filter(|it| is_defined(it) && ((has_name(it) && is_shared(it)) || has_path(it))),
        );
    }
    found.sort_by_key(fixed_address);
    found.dedup_by_key(|variable| fixed_address(variable));
    if found.len() > 1 {
        return Err(error!(
            Refused,
            "{} variables are named {}; give its namespace too",
            found.len(),
            quoted(wanted.text)
        ));
    }
    Ok(found.pop())
}

pub fn find(binary: &Binary, dwarf: &Dwarf, name: &str, address: u64) -> Result<Variable> {
    let scopes = dwarf.scopes_at(address);
    let locals = locals(&scopes);
    let variable = match locals.iter().find(|local| local.name() == Some(name)) {
        Some(local) => Some(local.clone()),
        None => global(dwarf, &Wanted::new(name), address)?,
    };
    let shown = quoted(name);
    let Some(variable) = variable else {
        let unit = dwarf.unit_at(address).into_iter();
        let all = unit.flat_map(|unit| dwarf.globals(unit));
        let globals = all.filter(|variable| fixed_address(variable).is_some());
        let names = locals.into_iter().chain(globals).filter_map(|it| it.name());
        let near = near_names(name, names.map(str::to_owned));
        return Err(error!(
            NotFound,
            "there is no variable {shown} at that place{}",
            suggestion(&near, "name a local, a parameter or a global")
        ));
    };
    let scalar = variable.scalar().filter(|scalar| *scalar != Scalar::Void);
    let scalar = scalar.ok_or_else(|| {
        error!(
            Refused,
            "{shown} is not a number, a bool or a pointer; set another variable"
        )
    })?;
    let location = location(binary, &scopes, &variable, address).ok_or_else(|| {
        error!(
            Refused,
            "{shown} is a constant or is optimised away at that place; choose another line, or \
             build with -O0"
        )
    })?;
    Ok(Variable { location, scalar })
}
