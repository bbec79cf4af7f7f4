//! Works out what the worker must do at a place, and refuses what would corrupt the target.

use faultd_proto::calls::Value;
use faultd_proto::text::quoted;

use super::binary::Binary;
use super::dwarf::{Dwarf, Entry};
use super::places::{Place, needs_debug_information};
use super::scalar::Scalar;
use super::site::{Action, Location};
use super::{lines, names, variables};
use crate::Result;
use crate::error::error;

/// Whether calls arrive there. They never do at a part that the compiler has split off.
fn is_entry(binary: &Binary, address: u64) -> bool {
    let mut functions = binary.functions();
    functions.any(|function| function.address == address && names::is_offered(function.symbol))
}

fn encode(scalar: Scalar, value: Value, whose: &str) -> Result<u64> {
    let encoded = scalar.encode(value);
    encoded.ok_or_else(|| {
        error!(
            Invalid,
            "that value does not fit {whose}; give {}",
            scalar.advice()
        )
    })
}

/// `None` where there is no debug information to say.
fn result_type(binary: &Binary, place: &Place) -> Result<Option<Scalar>> {
    let Some(dwarf) = Dwarf::of(binary) else {
        return Ok(None);
    };
    let scopes = dwarf.scopes_at(place.address);
    let is_own = |scope: &&Entry| scope.raw.tag() == gimli::DW_TAG_subprogram;
    let Some(function) = scopes.iter().find(is_own) else {
        return Ok(None);
    };
    let name = quoted(&place.name);
    if function.with(gimli::DW_AT_noreturn).is_some() {
        return Err(error!(Refused, "{name} never returns; give a delay"));
    }
    match function.scalar() {
        None | Some(Scalar::Float { .. }) => Err(error!(
            Refused,
            "{name} returns a structure, a reference or a fraction, and only a whole number, a \
             bool, a pointer or void can be returned; set a variable in it"
        )),
        // A build with only line tables shows every function as void.
        Some(Scalar::Void) if !dwarf.has_types(function) => Ok(None),
        known => Ok(known),
    }
}

/// The action, and whether the function's type could be checked.
pub fn returning(binary: &Binary, place: &Place, value: Value) -> Result<(Action, bool)> {
    if place.is_inlined || !is_entry(binary, place.address) {
        return Err(error!(
            Refused,
            "{} is past its function's start, from where it cannot return safely; name the function",
            quoted(&place.name)
        ));
    }
    let known = result_type(binary, place)?;
    let assumed = match value {
        Value::Void => Scalar::Void,
        _ => Scalar::Unsigned { bytes: 8 },
    };
    let whose = format!("the result of {}", quoted(&place.name));
    let encoded = encode(known.unwrap_or(assumed), value, &whose)?;
    let action = Action::Return {
        value: (value != Value::Void).then_some(encoded),
        distance: binary
            .distance_to_return(place.address)
            .ok_or_else(|| error!(Refused, "{} has no code that returns", quoted(&binary.name)))?,
    };
    Ok((action, known.is_some()))
}

/// A program that uses a library's variable gets a copy, which the library then uses too.
fn refuse_copied(binaries: &[Binary], place: &Place, address: u64) -> Result<()> {
    let own = binaries[place.binary].exported_variables();
    let names: Vec<_> = own
        .filter(|(_, at)| *at == address)
        .map(|(name, _)| name)
        .collect();
    let has_copy = |binary: &&Binary| {
        binary
            .exported_variables()
            .any(|(name, _)| names.contains(&name))
    };
    // The loader takes the first definition.
    match binaries[..place.binary].iter().find(has_copy) {
        Some(holder) => Err(error!(
            Refused,
            "that variable is kept in {}; set it at a place there",
            quoted(&holder.name)
        )),
        None => Ok(()),
    }
}

/// The action, and the address to take it at.
pub fn setting(
    binaries: &[Binary],
    place: &Place,
    name: &str,
    value: Value,
) -> Result<(Action, u64)> {
    let binary = &binaries[place.binary];
    let dwarf = Dwarf::of(binary).ok_or_else(|| needs_debug_information(binary))?;
    let mut address = place.address;
    let mut variable = variables::find(binary, &dwarf, name, address)?;
    // At a function's entry, what belongs in its frame has not been put there yet.
    if matches!(variable.location, Location::Memory { .. }) && is_entry(binary, address) {
        address = lines::after_prologue(&dwarf, address).unwrap_or(address);
        variable = variables::find(binary, &dwarf, name, address)?;
    }
    if let Location::Static { distance } = variable.location {
        refuse_copied(binaries, place, address.wrapping_add_signed(distance))?;
    }
    let action = Action::Set {
        value: encode(variable.scalar, value, &quoted(name))?,
        bytes: variable.scalar.bytes(),
        location: variable.location,
    };
    Ok((action, address))
}
