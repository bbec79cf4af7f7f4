//! A seccomp filter judges a call after the tracer has changed it, and some kill a thread for one
//! that they do not know. This runs a thread's filters first, to see.

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JA, BPF_JEQ, BPF_JGE, BPF_JGT, BPF_JMP, BPF_JSET, BPF_LD,
    BPF_RET, sock_filter,
};

use crate::linux::ptrace::{AUDIT_ARCH_X86_64, Registers};

/// With these a call that is skipped just fails. A notification would reach another program.
const HARMLESS: [u32; 4] = [
    libc::SECCOMP_RET_ALLOW,
    libc::SECCOMP_RET_LOG,
    libc::SECCOMP_RET_ERRNO,
    libc::SECCOMP_RET_TRACE,
];

/// Whether the thread lives through the call that these registers make.
pub fn all_survive(filters: &[Vec<sock_filter>], registers: &Registers) -> bool {
    // A `seccomp_data`.
    let mut call = registers.orig_rax.to_le_bytes()[..4].to_vec();
    call.extend(AUDIT_ARCH_X86_64.to_le_bytes());
    let r = registers;
    for word in [r.rip, r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9] {
        call.extend(word.to_le_bytes());
    }
    filters.iter().all(|filter| {
        let action = run(filter, &call).map(|verdict| verdict & libc::SECCOMP_RET_ACTION_FULL);
        action.is_some_and(|action| HARMLESS.contains(&action))
    })
}

/// `None` at an instruction that libseccomp does not make.
fn run(filter: &[sock_filter], call: &[u8]) -> Option<u32> {
    const LOAD: u32 = BPF_LD | BPF_ABS;
    const MASK: u32 = BPF_ALU | BPF_AND;
    const JUMP: u32 = BPF_JMP | BPF_JA;
    const IF_EQUAL: u32 = BPF_JMP | BPF_JEQ;
    const IF_GREATER: u32 = BPF_JMP | BPF_JGT;
    const IF_AT_LEAST: u32 = BPF_JMP | BPF_JGE;
    const IF_ANY_BIT: u32 = BPF_JMP | BPF_JSET;

    let mut value = 0;
    let mut next = 0;
    // Jumps go only forward, so this ends.
    loop {
        let step = filter.get(next)?;
        next += 1;
        let branch = |holds: bool| usize::from(if holds { step.jt } else { step.jf });
        match u32::from(step.code) {
            LOAD => value = u32::from_le_bytes(*call.get(step.k as usize..)?.first_chunk()?),
            MASK => value &= step.k,
            JUMP => next += step.k as usize,
            IF_EQUAL => next += branch(value == step.k),
            IF_GREATER => next += branch(value > step.k),
            IF_AT_LEAST => next += branch(value >= step.k),
            IF_ANY_BIT => next += branch(value & step.k != 0),
            BPF_RET => return Some(step.k),
            _ => return None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowing_only_read(otherwise: u32) -> Vec<sock_filter> {
        let step = |code: u32, jf, k| sock_filter {
            code: code.try_into().unwrap(),
            jt: 0,
            jf,
            k,
        };
        vec![
            step(BPF_LD | BPF_ABS, 0, 0),
            step(BPF_JMP | BPF_JEQ, 1, 0),
            step(BPF_RET, 0, libc::SECCOMP_RET_ALLOW),
            step(BPF_RET, 0, otherwise),
        ]
    }

    #[test]
    fn only_a_filter_that_would_kill_or_trap_forbids_a_skip() {
        let mut skipped = Registers::default();
        skipped.orig_rax = u64::MAX;
        let failing = allowing_only_read(libc::SECCOMP_RET_ERRNO | 1);
        assert!(all_survive(std::slice::from_ref(&failing), &skipped));
        for fatal in [libc::SECCOMP_RET_KILL_PROCESS, libc::SECCOMP_RET_TRAP] {
            let filters = [failing.clone(), allowing_only_read(fatal)];
            assert!(!all_survive(&filters, &skipped));
            assert!(all_survive(&filters, &Registers::default()));
        }
    }
}
