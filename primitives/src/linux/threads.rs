//! What `/proc` says of a thread.

use std::io;

use procfs::FromRead;
use procfs::process::Stat;

use super::ptrace::Thread;

/// `PF_IO_WORKER`: the kernel runs it for io_uring, and it has no code of the program's.
const IO_WORKER_FLAG: u32 = 0x10;

const SYSINFO_HEADER: u64 = libc::AT_SYSINFO_EHDR;

pub struct Status {
    pub pid: u32,
    /// 0 for none.
    pub tracer: u32,
    /// The signals that it has a handler for. Bit 0 is signal 1.
    pub caught: u64,
    /// Those that wait for any thread of its process, and those that it blocks.
    pub pending: u64,
    pub blocked: u64,
    pub is_asleep: bool,
    /// Whether its process is the first of a PID namespace.
    pub is_init: bool,
    pub has_seccomp: bool,
}

/// Where a thread is while it does not run.
pub struct Position {
    /// The system call that it is in, and then that call's six arguments.
    pub call: Option<[u64; 7]>,
    pub stack: u64,
    pub instruction: u64,
}

pub fn signal_bit(signal: i32) -> u64 {
    1 << (signal - 1)
}

/// A process's threads, dead ones too; none once it is gone.
pub fn all_of(pid: u32) -> Vec<Thread> {
    let entries = std::fs::read_dir(format!("/proc/{pid}/task"));
    let entries = entries.into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok().map(Thread))
        .collect()
}

/// The threads that can still run code of the process's.
pub fn of(pid: u32) -> Vec<Thread> {
    let mut threads = all_of(pid);
    threads.retain(|thread| thread.runs_own_code());
    threads
}

/// One of those. A leader may exit while its other threads run on.
pub fn any_of(pid: u32) -> Option<Thread> {
    let leader = Some(Thread(pid)).filter(|leader| leader.runs_own_code());
    leader.or_else(|| of(pid).pop())
}

impl Thread {
    pub fn own() -> Self {
        Self(rustix::thread::gettid().as_raw_pid().cast_unsigned())
    }

    /// `/proc/ID` alone would sum some figures over all of the process's threads.
    pub fn read_file(self, name: &str) -> io::Result<Vec<u8>> {
        std::fs::read(format!("/proc/{0}/task/{0}/{name}", self.0))
    }

    /// One of the files that count for this thread alone, and not for its process.
    pub fn read_own_file(self, name: &str) -> io::Result<String> {
        std::fs::read_to_string(format!("/proc/{0}/task/{0}/{name}", self.0))
    }

    pub fn stat(self) -> Option<Stat> {
        Stat::from_read(self.read_file("stat").ok()?.as_slice()).ok()
    }

    pub fn runs_own_code(self) -> bool {
        self.stat().is_some_and(|stat| {
            !matches!(stat.state, 'Z' | 'X') && stat.flags & IO_WORKER_FLAG == 0
        })
    }

    pub fn status(self) -> io::Result<Status> {
        let bytes = self.read_file("status")?;
        let text = String::from_utf8_lossy(&bytes);
        let last_word = |name: &str| {
            let line = text.lines().find(|line| line.starts_with(name));
            line.and_then(|line| line.split_whitespace().last())
                .unwrap_or_default()
        };
        let signals = |name| u64::from_str_radix(last_word(name), 16).unwrap_or_default();
        Ok(Status {
            pid: last_word("Tgid:").parse().unwrap_or_default(),
            tracer: last_word("TracerPid:").parse().unwrap_or_default(),
            caught: signals("SigCgt:"),
            pending: signals("ShdPnd:"),
            blocked: signals("SigBlk:"),
            is_asleep: last_word("State:") == "(sleeping)",
            is_init: last_word("NStgid:") == "1",
            has_seccomp: !matches!(last_word("Seccomp:"), "" | "0"),
        })
    }

    /// Whether it is a child of `vfork` that has not begun its own program yet.
    #[allow(unsafe_code, reason = "rustix has no kcmp")]
    pub fn borrows_memory(self) -> bool {
        /// `KCMP_VM`.
        const MEMORY: i32 = 1;
        self.stat().is_some_and(|stat| {
            // SAFETY: the call takes only numbers.
            unsafe { libc::syscall(libc::SYS_kcmp, self.0, stat.ppid, MEMORY, 0u64, 0u64) == 0 }
        })
    }

    /// `None` while it runs.
    pub fn position(self) -> io::Result<Option<Position>> {
        let bytes = self.read_file("syscall")?;
        let text = String::from_utf8_lossy(&bytes);
        let number = |word: &str| match word.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => word.parse().ok(),
        };
        let numbers: Vec<_> = text.split_whitespace().filter_map(number).collect();
        Ok(match numbers[..] {
            [ref call @ .., stack, instruction] => Some(Position {
                call: call.try_into().ok(),
                stack,
                instruction,
            }),
            _ => None,
        })
    }

    /// Where its vDSO starts; `None` for a kernel thread or a 32-bit process.
    pub fn vdso(self) -> io::Result<Option<u64>> {
        let bytes = self.read_file("auxv")?;
        let (words, _) = bytes.as_chunks();
        let (pairs, _) = words.as_chunks();
        let mut entries = pairs
            .iter()
            .map(|pair: &[_; 2]| pair.map(u64::from_ne_bytes));
        Ok(entries.find_map(|[key, value]| (key == SYSINFO_HEADER).then_some(value)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_sees_itself_in_the_call_that_reads_its_position() {
        let own = Thread::own();
        assert!(of(std::process::id()).contains(&own));
        assert_eq!(own.status().unwrap().pid, std::process::id());
        let [call, ..] = own.position().unwrap().unwrap().call.unwrap();
        assert_eq!(call.cast_signed(), libc::SYS_read);
    }
}
