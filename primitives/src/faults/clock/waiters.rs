//! Threads that wait until a time of the wall clock. The kernel's own clock was never shifted, so
//! one that took its time from a clock that ran ahead sleeps too long, even after the fault.

use std::time::{Duration, SystemTime};

use faultd_proto::text::printable;
use faultd_proto::v1::ClockWaiter;
use syscalls::x86_64::Sysno;

use super::vdso::word_at;
use crate::linux::ptrace::Thread;
use crate::linux::threads;

const MAX_WAITERS: usize = 100;

/// The address of the time until which this call waits, if that is the wall clock's.
fn wall_time_argument([call, arguments @ ..]: [u64; 7]) -> Option<u64> {
    let has =
        |argument: usize, flag: i32| arguments[argument] & u64::from(flag.cast_unsigned()) != 0;
    let futex = has(1, libc::FUTEX_CLOCK_REALTIME).then_some(arguments[3]);
    let is_wall_clock =
        |argument: usize| arguments[argument] == u64::from(libc::CLOCK_REALTIME.cast_unsigned());
    match Sysno::new(call.try_into().ok()?)? {
        // A wait that a signal has interrupted goes on under another number, with its arguments.
        Sysno::futex | Sysno::restart_syscall => futex,
        Sysno::clock_nanosleep if is_wall_clock(0) && has(1, libc::TIMER_ABSTIME) => {
            Some(arguments[2])
        }
        Sysno::futex_waitv if is_wall_clock(4) => Some(arguments[3]),
        Sysno::mq_timedsend | Sysno::mq_timedreceive => Some(arguments[4]),
        _ => None,
    }
}

fn waits_until(thread: Thread) -> Option<SystemTime> {
    let address = wall_time_argument(thread.position().ok()??.call?)?;
    let mut time = [0; size_of::<libc::timespec>()];
    thread.read(address, &mut time).ok()?;
    let seconds = word_at(&time, 0)?;
    let nanos = word_at(&time, size_of::<u64>())?;
    let since_epoch = Duration::from_secs(seconds).checked_add(Duration::from_nanos(nanos))?;
    SystemTime::UNIX_EPOCH.checked_add(since_epoch)
}

pub fn among(pids: &[u32]) -> Vec<ClockWaiter> {
    let now = SystemTime::now();
    // Some programs write "forever" as a date that no timestamp can hold.
    let latest = now + Duration::from_hours(200 * 365 * 24);
    let waiter = |pid: u32, thread: Thread| {
        let until = waits_until(thread).filter(|until| (now..latest).contains(until))?;
        Some(ClockWaiter {
            pid,
            thread_id: thread.0,
            name: printable(&thread.stat()?.comm),
            until: Some(until.into()),
        })
    };
    let of_process = |pid: u32| {
        let each = threads::of(pid).into_iter();
        each.filter_map(move |thread| waiter(pid, thread))
    };
    pids.iter()
        .copied()
        .flat_map(of_process)
        .take(MAX_WAITERS)
        .collect()
}
