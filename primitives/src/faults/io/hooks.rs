//! Which of the kernel's functions stands for each operation, and whether they take programs.

use aya_obj::btf::BtfKind;
use aya_obj::generated::{BPF_ALU64, BPF_CALL, BPF_JMP, bpf_func_id, bpf_insn};
use faultd_proto::v1::IoOperation;

use crate::error::error;
use crate::linux::bpf::{Hook, Program};
use crate::linux::btf::KernelTypes;
use crate::{Error, Result};

const BPF_MOV: u32 = 0xb0;
const BPF_EXIT: u32 = 0x90;

/// A function of the kernel's, and the kind of program in `files.bpf.c` that reads its parameters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Function {
    name: &'static str,
    program: &'static str,
    /// The `struct` that the program reads.
    reads: &'static str,
}

const fn on_entry(name: &'static str) -> Function {
    Function {
        name,
        program: "entry",
        reads: "dentry",
    }
}

const ACCESS: Function = Function {
    name: "security_file_permission",
    program: "access",
    reads: "file",
};
const OPEN: Function = Function {
    name: "security_file_open",
    program: "open",
    reads: "file",
};
const STAT: Function = Function {
    name: "security_inode_getattr",
    program: "path",
    reads: "path",
};
const CHANGE: Function = Function {
    name: "security_inode_setattr",
    program: "change",
    reads: "dentry",
};
const CREATE: Function = on_entry("security_inode_create");

pub fn functions_of(operation: IoOperation) -> Vec<Function> {
    match operation {
        IoOperation::Read | IoOperation::Write => vec![ACCESS],
        IoOperation::Open => vec![OPEN, CREATE],
        IoOperation::Create => vec![CREATE],
        IoOperation::Stat => vec![STAT],
        IoOperation::Unlink => vec![on_entry("security_inode_unlink")],
        IoOperation::Rename => vec![on_entry("security_inode_rename")],
        IoOperation::Mkdir => vec![on_entry("security_inode_mkdir")],
        IoOperation::Rmdir => vec![on_entry("security_inode_rmdir")],
        IoOperation::Setattr => vec![CHANGE],
        IoOperation::Link => vec![on_entry("security_inode_link")],
        IoOperation::Symlink => vec![on_entry("security_inode_symlink")],
        IoOperation::Readlink => vec![on_entry("security_inode_readlink")],
        // The kernel asks nobody before a sync.
        IoOperation::Fsync | IoOperation::Unspecified => Vec::new(),
    }
}

pub fn unsupported(reason: impl std::fmt::Display) -> Error {
    error!(
        Unsupported,
        "this kernel has no hook for file operations: {reason}; use Linux 5.11 or later (6.4 on \
         arm64) with CONFIG_DEBUG_INFO_BTF, CONFIG_SECURITY and \
         CONFIG_DYNAMIC_FTRACE_WITH_DIRECT_CALLS, where the agent may load BPF programs"
    )
}

pub fn kernel_types() -> Result<KernelTypes> {
    KernelTypes::read().map_err(|reason| unsupported(format!("cannot read its BTF: {reason}")))
}

impl Function {
    /// Where to attach, and the name of the program for this kernel's parameters.
    pub fn find(&self, types: &KernelTypes) -> Result<(Hook, String)> {
        let missing = || unsupported(format!("it has no {}", self.name));
        let id = types.id_of(BtfKind::Func, self.name).ok_or_else(missing)?;
        let positions = types
            .parameters_of_type(id, self.reads)
            .ok_or_else(missing)?;
        let suffix = positions.iter().map(|position| format!("_{position}"));
        let program = self.program.to_owned() + &suffix.collect::<String>();
        Ok((Hook::Before(id), program))
    }
}

/// Where each system call returns.
pub fn on_return(types: &KernelTypes) -> Result<(Hook, String)> {
    let id = types.id_of(BtfKind::Typedef, "btf_trace_sys_exit");
    let id = id.ok_or_else(|| unsupported("it has no tracepoint sys_exit"))?;
    Ok((Hook::Tracepoint(id), "on_return".into()))
}

/// Attaches, for a moment, a program that calls the newest helper of the real ones and then lets
/// the kernel go on.
pub fn try_one() -> Result<()> {
    let instruction = |code: u32, imm: i32| bpf_insn {
        code: code.to_le_bytes()[0],
        _bitfield_align_1: [],
        _bitfield_1: bpf_insn::new_bitfield_1(0, 0),
        off: 0,
        imm,
    };
    let helper = bpf_func_id::BPF_FUNC_get_current_task_btf as i32;
    let trial = Program {
        name: "faultd_probe",
        licence: c"Dual BSD/GPL",
        instructions: &[
            instruction(BPF_JMP | BPF_CALL, helper),
            instruction(BPF_ALU64 | BPF_MOV, 0),
            instruction(BPF_JMP | BPF_EXIT, 0),
        ],
    };
    let (hook, _) = ACCESS.find(&kernel_types()?)?;
    trial.attach(hook).map_err(unsupported)?;
    Ok(())
}
