//! ptrace, for x86-64 threads. Every request must come from the thread that seized the tracee.

#![allow(unsafe_code, reason = "no crate that is in use wraps ptrace")]

use std::io;

use libc::{c_int, c_uint};
use syscalls::x86_64::Sysno;

/// Never `EXITKILL`. Without `TRACESYSGOOD`, a tracer's death would turn a stop at a system call
/// into a SIGTRAP, which kills.
const OPTIONS: c_int = libc::PTRACE_O_TRACESYSGOOD
    | libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACEEXEC;

/// Unlike `GETREGSET`, these give a 32-bit tracee's registers in the same form.
const GET_REGISTERS: c_uint = 12;
const SET_REGISTERS: c_uint = 13;

const GET_SECCOMP_FILTER: c_uint = 0x420c;
const GET_SYSCALL_INFO: c_uint = 0x420e;
const SYSCALL_INFO_ENTRY: u8 = 1;

/// What `TRACESYSGOOD` adds to SIGTRAP.
const CALL_MARK: c_int = 0x80;

pub const AUDIT_ARCH_X86_64: u32 = 0xc000_003e;
const CODE_SEGMENT_64: u64 = 0x33;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Thread(pub u32);

/// `user_regs_struct`, which libc has only on x86-64 itself.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C)]
pub struct Registers {
    pub r15: u64,
    pub r14: u64,
    pub r13: u64,
    pub r12: u64,
    pub rbp: u64,
    pub rbx: u64,
    pub r11: u64,
    pub r10: u64,
    pub r9: u64,
    pub r8: u64,
    pub rax: u64,
    pub rcx: u64,
    pub rdx: u64,
    pub rsi: u64,
    pub rdi: u64,
    /// The number of the system call that it is in.
    pub orig_rax: u64,
    pub rip: u64,
    cs: u64,
    eflags: u64,
    pub rsp: u64,
    segments: [u64; 7],
}

impl Registers {
    pub fn is_64_bit(&self) -> bool {
        self.cs == CODE_SEGMENT_64
    }

    /// Makes the system call that it is in return this errno.
    pub fn fail_with(&mut self, errno: i32) {
        self.rax = i64::from(-errno).cast_unsigned();
    }
}

/// The start of `ptrace_syscall_info`.
#[derive(Default)]
#[repr(C)]
struct CallInfo {
    operation: u8,
    architecture: u32,
    pointers: [u64; 2],
    number: u64,
}

/// Why a tracee is to be attended to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// It is about to get this signal.
    Signal(i32),
    /// It enters or leaves a system call.
    Call,
    Exec,
    /// By job control.
    Suspended,
    /// It was interrupted, was just born, or has made a thread or a process.
    Paused,
    Exited,
}

impl Stop {
    fn of(cause: c_int, status: c_int) -> Self {
        if cause != libc::CLD_TRAPPED {
            return Self::Exited;
        }
        match (status >> 8, status & 0xff) {
            (0, signal) if signal == libc::SIGTRAP | CALL_MARK => Self::Call,
            (0, signal) => Self::Signal(signal),
            (libc::PTRACE_EVENT_EXEC, _) => Self::Exec,
            (libc::PTRACE_EVENT_STOP, signal) if signal != libc::SIGTRAP => Self::Suspended,
            _ => Self::Paused,
        }
    }
}

fn wait(kind: libc::idtype_t, id: u32, flags: c_int) -> io::Result<Option<(Thread, Stop)>> {
    let flags = flags | libc::WEXITED | libc::WNOHANG | libc::__WALL;
    // SAFETY: zeroes are a valid `siginfo_t`, which outlives the call. The fields that are read
    // are those that `waitid` sets.
    let (failed, thread, cause, status) = unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        let failed = libc::waitid(kind, id, &raw mut info, flags) < 0;
        (failed, info.si_pid(), info.si_code, info.si_status())
    };
    if failed {
        let error = io::Error::last_os_error();
        return match error.raw_os_error() {
            Some(libc::ECHILD) => Ok(None),
            _ => Err(error),
        };
    }
    Ok((thread != 0).then(|| (Thread(thread.cast_unsigned()), Stop::of(cause, status))))
}

/// The next tracee to attend to, which is reported only once. One that is about to get a signal
/// is reported until it is resumed: the kernel forgets a signal whose report was taken, and a
/// tracer that died then would lose it.
pub fn next_stop() -> io::Result<Option<(Thread, Stop)>> {
    match wait(libc::P_ALL, 0, libc::WNOWAIT)? {
        found @ (None | Some((_, Stop::Signal(_)))) => Ok(found),
        Some((thread, _)) => wait(libc::P_PID, thread.0, 0),
    }
}

impl Thread {
    /// # Safety
    ///
    /// `address` and `data` must be what the request takes.
    unsafe fn request(self, request: c_uint, address: u64, data: u64) -> io::Result<usize> {
        // SAFETY: the caller's promise.
        let result = unsafe { libc::syscall(libc::SYS_ptrace, request, self.0, address, data) };
        usize::try_from(result).map_err(|_| io::Error::last_os_error())
    }

    /// For the requests that take numbers, and so touch none of our memory.
    fn order(self, request: c_uint, address: u64, data: u64) -> io::Result<()> {
        // SAFETY: neither is taken for a pointer into this process.
        unsafe { self.request(request, address, data) }?;
        Ok(())
    }

    /// For the requests that read or fill one `T` of plain numbers.
    fn exchange<T>(self, request: c_uint, address: u64, mut data: T) -> io::Result<T> {
        // SAFETY: each caller in this file gives the type that its request takes.
        unsafe { self.request(request, address, &raw mut data as u64) }?;
        Ok(data)
    }

    /// Traces it and all that it starts, and lets it run.
    pub fn seize(self) -> io::Result<()> {
        self.order(libc::PTRACE_SEIZE, 0, OPTIONS.cast_unsigned().into())
    }

    /// From now on it runs none of its own code until it has stopped and is resumed.
    pub fn interrupt(self) -> io::Result<()> {
        self.order(libc::PTRACE_INTERRUPT, 0, 0)
    }

    /// For one that may be ours already. A seizure would wait for any `exec` in its process.
    pub fn seize_and_interrupt(self) -> io::Result<()> {
        self.interrupt().or_else(|_| {
            // It fails for a thread that has become ours meanwhile.
            let _ = self.seize();
            self.interrupt()
        })
    }

    /// For one that has died. Any thread of the tracer's process may do this.
    pub fn reap(self) -> bool {
        matches!(wait(libc::P_PID, self.0, 0), Ok(Some((_, Stop::Exited))))
    }

    /// `signal` is 0 for none.
    pub fn resume(self, signal: i32, stops_at_calls: bool) -> io::Result<()> {
        let request = if stops_at_calls {
            libc::PTRACE_SYSCALL
        } else {
            libc::PTRACE_CONT
        };
        self.order(request, 0, signal.cast_unsigned().into())
    }

    /// Leaves it suspended until it gets SIGCONT.
    pub fn listen(self) -> io::Result<()> {
        self.order(libc::PTRACE_LISTEN, 0, 0)
    }

    pub fn detach(self, signal: i32) -> io::Result<()> {
        self.order(libc::PTRACE_DETACH, 0, signal.cast_unsigned().into())
    }

    /// An `exec` gives the thread its process's ID. This is the one that it had.
    pub fn before_exec(self) -> io::Result<Self> {
        let id = self.exchange(libc::PTRACE_GETEVENTMSG, 0, 0u64)?;
        Ok(u32::try_from(id).map_or(self, Self))
    }

    pub fn registers(self) -> io::Result<Registers> {
        self.exchange(GET_REGISTERS, 0, Registers::default())
    }

    /// All at once, so that a tracer's death cannot leave them half changed.
    pub fn set_registers(self, registers: Registers) -> io::Result<()> {
        self.exchange(SET_REGISTERS, 0, registers)?;
        Ok(())
    }

    /// Bit 0 is signal 1.
    pub fn blocked_signals(self) -> io::Result<u64> {
        self.exchange(libc::PTRACE_GETSIGMASK, size_of::<u64>() as u64, 0u64)
    }

    pub fn block_signals(self, mask: u64) -> io::Result<()> {
        self.exchange(libc::PTRACE_SETSIGMASK, size_of::<u64>() as u64, mask)?;
        Ok(())
    }

    /// Whether the processor raised the signal that it is about to get, as for a bad address.
    pub fn has_faulted(self) -> io::Result<bool> {
        // A `siginfo_t`, whose third number is its code.
        let [_, _, code, ..] = self.exchange(libc::PTRACE_GETSIGINFO, 0, [0i32; 32])?;
        Ok(code > 0)
    }

    /// At a [`Stop::Call`]: the 64-bit call that it enters, or `None`.
    pub fn entered_call(self) -> io::Result<Option<Sysno>> {
        let size = size_of::<CallInfo>() as u64;
        let info = self.exchange(GET_SYSCALL_INFO, size, CallInfo::default())?;
        let enters = info.operation == SYSCALL_INFO_ENTRY && info.architecture == AUDIT_ARCH_X86_64;
        let number = usize::try_from(info.number).ok().filter(|_| enters);
        Ok(number.and_then(Sysno::new))
    }

    /// Writes even where the tracee may not. `/proc/PID/mem` would too, but some kernels forbid it.
    pub fn poke(self, address: u64, word: u64) -> io::Result<()> {
        self.order(libc::PTRACE_POKETEXT, address, word)
    }

    /// The programs of its seccomp filters.
    pub fn seccomp_filters(self) -> io::Result<Vec<Vec<libc::sock_filter>>> {
        let blank = libc::sock_filter {
            code: 0,
            jt: 0,
            jf: 0,
            k: 0,
        };
        let mut filters = Vec::new();
        for index in 0.. {
            let mut program = vec![blank; libc::BPF_MAXINSNS as usize];
            // SAFETY: no filter is longer than the buffer.
            match unsafe { self.request(GET_SECCOMP_FILTER, index, program.as_mut_ptr() as u64) } {
                Ok(length) => program.truncate(length),
                Err(past_the_last) if past_the_last.raw_os_error() == Some(libc::ENOENT) => break,
                Err(error) => return Err(error),
            }
            filters.push(program);
        }
        Ok(filters)
    }

    /// Reads as far as its memory is mapped, and returns how much that was.
    pub fn read(self, address: u64, bytes: &mut [u8]) -> io::Result<usize> {
        self.copy(libc::SYS_process_vm_readv, address, bytes)
    }

    /// Writes only where the thread itself may, so never into code.
    pub fn write(self, address: u64, bytes: &[u8]) -> io::Result<usize> {
        self.copy(libc::SYS_process_vm_writev, address, &mut bytes.to_vec())
    }

    fn copy(self, call: libc::c_long, address: u64, bytes: &mut [u8]) -> io::Result<usize> {
        let ours = libc::iovec {
            iov_base: bytes.as_mut_ptr().cast(),
            iov_len: bytes.len(),
        };
        let theirs = libc::iovec {
            iov_base: address as *mut libc::c_void,
            ..ours
        };
        // SAFETY: `ours` is exactly `bytes`, and `theirs` is an address in another process.
        let copied = unsafe {
            libc::syscall(
                call,
                self.0,
                &raw const ours,
                1u64,
                &raw const theirs,
                1u64,
                0u64,
            )
        };
        usize::try_from(copied).or_else(|_| match io::Error::last_os_error() {
            unmapped if unmapped.raw_os_error() == Some(libc::EFAULT) => Ok(0),
            error => Err(error),
        })
    }
}
