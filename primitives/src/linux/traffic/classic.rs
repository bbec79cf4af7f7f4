//! Classic BPF, which the `bpf` classifier and action take as it is, with no loader.

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_B, BPF_H, BPF_IMM, BPF_IND, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD,
    BPF_LDX, BPF_MSH, BPF_RET, BPF_W, SKF_AD_OFF, SKF_AD_PROTOCOL, SKF_NET_OFF,
};

/// To a classifier this means a match, and to an action that its own verdict stands.
const ACCEPT: u32 = u32::MAX;
const REJECT: u32 = 0;

const INSTRUCTION_BYTES: usize = 8;

#[derive(Clone, Copy)]
pub enum Width {
    Byte,
    Half,
    Word,
}

impl Width {
    fn code(self) -> u32 {
        match self {
            Self::Byte => BPF_B,
            Self::Half => BPF_H,
            Self::Word => BPF_W,
        }
    }
}

/// Offsets count from the IP header, so that they hold on a device with no Ethernet header too.
fn in_network_header(offset: u32) -> u32 {
    SKF_NET_OFF.cast_unsigned() + offset
}

/// A program that accepts a packet unless one of its requirements fails.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Program(Vec<u8>);

impl Program {
    fn push(&mut self, code: u32, skip_if_true: u8, skip_if_false: u8, operand: u32) {
        self.0
            .extend(u16::try_from(code).unwrap_or_default().to_ne_bytes());
        self.0.extend([skip_if_true, skip_if_false]);
        self.0.extend(operand.to_ne_bytes());
    }

    fn statement(&mut self, code: u32, operand: u32) {
        self.push(code, 0, 0, operand);
    }

    pub fn load_ether_type(&mut self) {
        let ether_type = SKF_AD_OFF + SKF_AD_PROTOCOL;
        self.statement(BPF_LD | BPF_W | BPF_ABS, ether_type.cast_unsigned());
    }

    pub fn load_network(&mut self, width: Width, offset: u32) {
        self.statement(BPF_LD | width.code() | BPF_ABS, in_network_header(offset));
    }

    /// The transport header must have been located.
    pub fn load_transport(&mut self, width: Width, offset: u32) {
        self.statement(BPF_LD | width.code() | BPF_IND, in_network_header(offset));
    }

    pub fn locate_transport_by_ipv4_length(&mut self) {
        self.statement(BPF_LDX | BPF_B | BPF_MSH, in_network_header(0));
    }

    pub fn locate_transport_at(&mut self, offset: u32) {
        self.statement(BPF_LDX | BPF_W | BPF_IMM, offset);
    }

    /// Runs what `then` adds only if the loaded value is `value`.
    pub fn when(&mut self, value: u32, then: impl FnOnce(&mut Self)) {
        let mut body = Self::default();
        then(&mut body);
        let length = u8::try_from(body.0.len() / INSTRUCTION_BYTES).unwrap_or(u8::MAX);
        self.push(BPF_JMP | BPF_JEQ | BPF_K, 0, length, value);
        self.0.extend(body.0);
    }

    pub fn reject(&mut self) {
        self.statement(BPF_RET | BPF_K, REJECT);
    }

    /// Rejects the packet unless these bits of the loaded value are those of `value`.
    pub fn require(&mut self, value: u32, mask: u32) {
        self.statement(BPF_ALU | BPF_AND | BPF_K, mask);
        self.push(BPF_JMP | BPF_JEQ | BPF_K, 1, 0, value & mask);
        self.reject();
    }

    /// The number of its instructions, and their bytes.
    pub(super) fn finish(mut self) -> (u16, Vec<u8>) {
        self.statement(BPF_RET | BPF_K, ACCEPT);
        let count = u16::try_from(self.0.len() / INSTRUCTION_BYTES).unwrap_or(u16::MAX);
        (count, self.0)
    }
}
