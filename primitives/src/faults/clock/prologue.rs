//! Moves a function's first instructions elsewhere, to make room for a jump. Only instructions
//! that compilers begin a function with are known, and any other is refused.

/// The length of a jump to anywhere near.
pub const JUMP_BYTES: usize = 5;

/// It marks where a call may land, so it stays in its place.
pub const ENDBR64: [u8; 4] = [0xf3, 0x0f, 0x1e, 0xfa];

const JUMP: u8 = 0xe9;

enum Instruction {
    /// It means the same anywhere.
    Movable,
    Jump {
        distance: isize,
    },
    Branch {
        condition: u8,
        distance: isize,
    },
}

fn near(distance: [u8; 4]) -> isize {
    i32::from_le_bytes(distance) as isize
}

/// The instruction that `code` starts with, and its length.
fn decode(code: &[u8]) -> Option<(Instruction, usize)> {
    let prefix = usize::from(matches!(code.first()?, 0x40..=0x4f));
    let movable = |length: usize| Some((Instruction::Movable, prefix + length));
    match code[prefix..] {
        // push
        [0x50..=0x57, ..] => movable(1),
        // xor, cmp, movsxd, test and mov, between two registers
        [0x31 | 0x39 | 0x63 | 0x85 | 0x89 | 0x8b, 0xc0..=0xff, ..] => movable(2),
        // arithmetic on a register and one byte
        [0x83, 0xc0..=0xff, _, ..] => movable(3),
        _ if prefix > 0 => None,
        // mov of four bytes into a register
        [0xb8..=0xbf, _, _, _, _, ..] => movable(5),
        [JUMP, a, b, c, d, ..] => {
            let distance = near([a, b, c, d]);
            Some((Instruction::Jump { distance }, JUMP_BYTES))
        }
        [opcode @ 0x70..=0x7f, distance, ..] => {
            let condition = opcode & 0xf;
            let distance = distance.cast_signed().into();
            Some((
                Instruction::Branch {
                    condition,
                    distance,
                },
                2,
            ))
        }
        [0x0f, opcode @ 0x80..=0x8f, a, b, c, d, ..] => {
            let condition = opcode & 0xf;
            let distance = near([a, b, c, d]);
            Some((
                Instruction::Branch {
                    condition,
                    distance,
                },
                6,
            ))
        }
        _ => None,
    }
}

/// An instruction at `from` that leads to `to`.
fn leading_to(opcode: &[u8], from: usize, to: usize) -> Option<Vec<u8>> {
    let next = from + opcode.len() + size_of::<i32>();
    let distance = i32::try_from(to.checked_signed_diff(next)?).ok()?;
    Some([opcode, &distance.to_le_bytes()].concat())
}

pub fn jump(from: usize, to: usize) -> Option<Vec<u8>> {
    leading_to(&[JUMP], from, to)
}

/// Code for `place` that does what a call of `entry` did before a jump was put there.
pub fn relocate(image: &[u8], entry: usize, place: usize) -> Option<Vec<u8>> {
    let mut moved = Vec::new();
    let mut next = entry;
    while next < entry + JUMP_BYTES {
        let (instruction, length) = decode(image.get(next..)?)?;
        let here = place + moved.len();
        let end = next + length;
        match instruction {
            Instruction::Movable => moved.extend(&image[next..end]),
            Instruction::Jump { distance } => {
                moved.extend(jump(here, end.checked_add_signed(distance)?)?);
            }
            Instruction::Branch {
                condition,
                distance,
            } => {
                let opcode = [0x0f, 0x80 | condition];
                moved.extend(leading_to(
                    &opcode,
                    here,
                    end.checked_add_signed(distance)?,
                )?);
            }
        }
        next = end;
    }
    moved.extend(jump(place + moved.len(), next)?);
    Some(moved)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn relocated(code: &str) -> Option<String> {
        let image = hex::decode(code.replace(' ', "")).unwrap();
        relocate(&image, 0, 0x100).map(hex::encode)
    }

    #[test]
    fn whole_instructions_are_moved_and_still_lead_where_they_did() {
        for (code, expected) in [
            // push rbp; mov rbp, rsp; push r15
            ("55 4889e5 4157 4156", "55 4889e5 4157 e9fbfeffff"),
            // push rbp; mov r11d, edi; mov rbp, rsp
            ("55 4189fb 4889e5", "55 4189fb 4889e5 e9fbfeffff"),
            // jmp 0x45
            ("e940000000", "e940ffffff e9fbfeffff"),
            // cmp edi, 15; ja 0x25
            ("83ff0f 7720", "83ff0f 0f871cffffff e9f7feffff"),
        ] {
            assert_eq!(relocated(code), Some(expected.replace(' ', "")), "{code}");
        }
    }

    #[test]
    fn an_instruction_that_is_not_known_is_refused() {
        // lea r11, [rip + 0]; a call; an end that comes too soon
        for code in ["4c8d1d00000000", "55 e800000000", "55 48"] {
            assert_eq!(relocated(code), None, "{code}");
        }
    }
}
