//! The classes by which strace names many system calls at once.

use super::{Mistake, UNSUPPORTED, mistake};
use crate::text::quoted;

const NETWORK: &str = "accept accept4 bind connect getpeername getsockname getsockopt listen \
    recvfrom recvmmsg recvmsg sendfile sendmmsg sendmsg sendto setsockopt shutdown socket \
    socketpair";

const IPC: &str =
    "msgctl msgget msgrcv msgsnd semctl semget semop semtimedop shmat shmctl shmdt shmget";

/// The calls that `name` stands for, which is mostly itself alone.
pub(super) fn calls_of(name: &str) -> Result<Vec<&str>, Mistake> {
    let members = match name.trim_start_matches('%') {
        "network" | "net" => NETWORK,
        "ipc" => IPC,
        _ if name.starts_with('%') || ["file", "desc", "process", "all"].contains(&name) => {
            return mistake(
                UNSUPPORTED,
                format!(
                    "the class {} is not supported by faultd, because strace's versions differ \
                     on what is in it; name the calls, or use `faultctl inject io` for files",
                    quoted(name)
                ),
            );
        }
        _ => name,
    };
    Ok(members.split(' ').collect())
}
