//! A place in a binary, and what is done to a thread that comes to it.

use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::linux::mappings::FileId;
use crate::linux::ptrace::{Registers, Thread};

pub const RET: u8 = 0xc3;

/// How many of the registers in DWARF's numbering are general ones.
pub const GENERAL_REGISTERS: u16 = 16;

/// Each distance is in bytes from the site, so it holds wherever the binary is loaded.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Location {
    Register(u16),
    Memory { register: u16, offset: i64 },
    Static { distance: i64 },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Delay(Duration),
    /// The thread is sent to a `ret` instruction, which also keeps a shadow stack right.
    Return {
        /// `None` for void: a caller may keep something of its own in the register.
        value: Option<u64>,
        distance: i64,
    },
    Set {
        location: Location,
        value: u64,
        bytes: usize,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Site {
    pub file: FileId,
    /// In the file.
    pub offset: u64,
    /// The first bytes of its code. A library may be unloaded, and another put in its place.
    pub code: Vec<u8>,
    pub action: Action,
    pub description: String,
}

/// By its number in DWARF.
fn register(registers: &mut Registers, number: u16) -> Option<&mut u64> {
    let all = [
        &mut registers.rax,
        &mut registers.rdx,
        &mut registers.rcx,
        &mut registers.rbx,
        &mut registers.rsi,
        &mut registers.rdi,
        &mut registers.rbp,
        &mut registers.rsp,
        &mut registers.r8,
        &mut registers.r9,
        &mut registers.r10,
        &mut registers.r11,
        &mut registers.r12,
        &mut registers.r13,
        &mut registers.r14,
        &mut registers.r15,
    ];
    all.into_iter().nth(number.into())
}

fn holds(thread: Thread, address: u64, expected: &[u8]) -> io::Result<bool> {
    let mut found = vec![0; expected.len()];
    Ok(thread.read(address, &mut found)? == expected.len() && found == expected)
}

impl Site {
    pub fn is_at(&self, thread: Thread, address: u64) -> io::Result<bool> {
        holds(thread, address, &self.code)
    }

    /// Changes a thread that has stopped here, in one write. Returns false if it could not.
    pub fn change(&self, thread: Thread, mut registers: Registers) -> io::Result<bool> {
        match self.action {
            Action::Delay(_) => Ok(true),
            Action::Return { value, distance } => {
                registers.rax = value.unwrap_or(registers.rax);
                registers.rip = registers.rip.wrapping_add_signed(distance);
                if !holds(thread, registers.rip, &[RET])? {
                    return Ok(false);
                }
                thread.set_registers(registers)?;
                Ok(true)
            }
            Action::Set {
                ref location,
                value,
                bytes,
            } => set(thread, registers, location, value, bytes),
        }
    }
}

fn set(
    thread: Thread,
    mut registers: Registers,
    location: &Location,
    value: u64,
    bytes: usize,
) -> io::Result<bool> {
    let address = match *location {
        Location::Register(number) => {
            let Some(place) = register(&mut registers, number) else {
                return Ok(false);
            };
            // A write to half a register clears the other half, and compilers count on that.
            *place = if bytes < size_of::<u64>() {
                value & u64::from(u32::MAX)
            } else {
                value
            };
            thread.set_registers(registers)?;
            return Ok(true);
        }
        Location::Memory {
            register: number,
            offset,
        } => register(&mut registers, number).map(|base| base.wrapping_add_signed(offset)),
        Location::Static { distance } => Some(registers.rip.wrapping_add_signed(distance)),
    };
    match (address, value.to_le_bytes().get(..bytes)) {
        (Some(address), Some(encoded)) => Ok(thread.write(address, encoded)? == bytes),
        _ => Ok(false),
    }
}
