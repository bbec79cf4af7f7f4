//! A program written against the released libraries: it names each export with its released type.
//!
//! Compiling it is the check. Structs are built field by field, enums are matched in full and
//! traits are implemented, so a new field, variant or required method fails it too. Never change a
//! line to make it compile; give the new thing a new name.

#![cfg(test)]
#![allow(
    unused,
    unreachable_patterns,
    clippy::all,
    reason = "it is only compiled, never called"
)]

mod agent;
mod messages;
mod operator;
mod primitives;
mod proto;
mod telemetry;

/// Compiles only if `value` has the type that the caller names.
fn same<T>(value: T) -> T {
    value
}
