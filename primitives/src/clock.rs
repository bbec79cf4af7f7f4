//! The clock that deadlines run on. A step of the wall clock does not move it, and suspend does not
//! stop it.

use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

use crate::Result;
use crate::error::Doing;
pub use crate::linux::wall_clock::true_time;

/// Time since boot. It means something only together with the [`boot_id`].
pub fn since_boot() -> Duration {
    read(ClockId::Boottime)
}

pub(crate) fn read(clock: ClockId) -> Duration {
    Duration::try_from(clock_gettime(clock)).unwrap_or_default()
}

pub fn boot_id() -> Result<String> {
    procfs::sys::kernel::random::boot_id().doing("read the boot ID")
}

/// Polls until `done` holds. Returns false if `time_limit` runs out first.
pub(crate) fn wait_until(
    time_limit: Duration,
    mut done: impl FnMut() -> Result<bool>,
) -> Result<bool> {
    let start = Instant::now();
    while !done()? {
        if start.elapsed() > time_limit {
            return Ok(false);
        }
        std::thread::sleep(
            (start.elapsed() / 4).clamp(Duration::from_millis(2), Duration::from_millis(100)),
        );
    }
    Ok(true)
}
