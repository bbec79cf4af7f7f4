//! Keeps what is done inside a JVM within the limits of its container and its node.

use std::num::NonZero;

use faultd_proto::v1::JvmPressureFault;
use faultd_proto::v1::jvm_pressure_fault::Load;

use crate::error::error;
use crate::fault::{Planning, worker};
use crate::jvm::{Measure, Request};
use crate::target::{Gauge, least_available, pids};
use crate::{Result, Target};

/// The attach's thread and the engine's, and some for the application. A JVM exits if it cannot
/// start the first.
const SPARE_THREADS: u64 = 8;

/// `own` is the JVM as a target. `count` threads are to be added, beside the engine's.
pub fn vet_threads(
    planning: &mut Planning,
    own: &Target,
    count: u64,
    may_run_out: bool,
) -> Result<()> {
    let cgroup = own.cgroup()?;
    let mut most = pids::node_room()?.saturating_sub(planning.reserved(pids::OF_NODE));
    for limit in pids::limits(&cgroup)? {
        if limit.room < SPARE_THREADS {
            return Err(error!(
                Refused,
                "the target has room for only {} more threads, and a JVM exits if it cannot \
                 start one for the attach; raise its pids.max",
                limit.room
            ));
        }
        let safe = limit.room - SPARE_THREADS.max(limit.room / 10);
        if count > safe && may_run_out && limit.is_own(own) {
            // It starves all that is in the cgroup, as `pid-exhaust` does.
            planning.spare_vital(&cgroup)?;
            planning.claim(
                worker::last_pids_claim(limit.folder),
                "the target's last PIDs",
            )?;
        } else {
            most = most.min(safe);
        }
    }
    if count > most {
        let or_else = if may_run_out {
            ""
        } else {
            ", or allow-oom to use up its own limit"
        };
        return Err(error!(
            Refused,
            "the target can spare only {most} more threads; give fewer{or_else}"
        ));
    }
    planning.reserve(pids::OF_NODE.into(), count);
    Ok(())
}

pub fn threads_of(fault: &JvmPressureFault) -> u64 {
    match fault.load {
        Some(Load::Threads(count) | Load::BusyThreads(count)) => count.into(),
        Some(Load::Cpu(_)) => std::thread::available_parallelism().map_or(1, NonZero::get) as u64,
        _ => 0,
    }
}

/// A JVM's own limits may add up to more than its container's, where the kernel would kill it.
pub fn limit_memory(planning: &Planning, own: &Target, request: &mut Request) -> Result<()> {
    let mut room = planning.memory_room(&Gauge::new(own, false, false)?)?;
    if request.measure == Measure::Threads {
        // A thread takes about as much again in the kernel, which the JVM does not see.
        room /= 2;
    }
    let resident = own.process()?.stat()?.map_or(0, |stat| stat.rss);
    // Loads in other pods may be taking the same room.
    request.leave_available(least_available()?);
    request.limit_pages(resident + room / rustix::param::page_size() as u64);
    Ok(())
}
