//! Steps of the node's wall clock, and the true time while one of ours lasts.
//!
//! Only a step changes the gap between the wall clock and the time since boot, so that gap says
//! whether ours still stands. The step is noted on the top cgroup, where every faultd process on
//! the node can read it and where it does not outlive a reboot.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use rustix::fs::XattrFlags;
use rustix::io::Errno;
use rustix::time::ClockId;
use serde::{Deserialize, Serialize};

use super::cgroup::Cgroup;
use super::{host, raw};
use crate::error::Doing;
use crate::{Result, clock};

const ATTRIBUTE: &str = "trusted.faultd-clock";
const NOTE_BYTES: usize = 256;

pub const NANOS_IN_SECOND: i64 = 1_000_000_000;

/// Two readings of the gap that are this near are of the same gap.
const GAP_TOLERANCE: Duration = Duration::from_millis(100);

/// A time daemon changes a clock's rate by at most one part in this many to mend its drift.
const MOST_DRIFT: i64 = 2000;

/// How long one process waits for another that is taking the step back.
const LOCK_TIMEOUT: Duration = Duration::from_secs(1);

/// Its numbers are nanoseconds. Later releases read the note, so fields are only ever added.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub tag: String,
    pub offset: i64,
    /// The gap before it.
    true_gap: i64,
    /// The monotonic clock before it, as a time daemon may slew that, and as the hardware runs.
    slewed_clock: i64,
    raw_clock: i64,
}

pub fn nanos(duration: Duration) -> i64 {
    duration.as_nanos().try_into().unwrap_or(i64::MAX)
}

fn gap() -> i64 {
    loop {
        let before = clock::since_boot();
        let wall = clock::read(ClockId::Realtime);
        // A thread that was preempted between the readings takes them again.
        if clock::since_boot().saturating_sub(before) < GAP_TOLERANCE / 2 {
            return nanos(wall) - nanos(before);
        }
    }
}

fn is_same_gap(one: i64, other: i64) -> bool {
    Duration::from_nanos(one.abs_diff(other)) < GAP_TOLERANCE
}

fn note_place() -> Result<PathBuf> {
    Ok(host::reach(Cgroup::root()?.main_folder()?))
}

/// Moves the clock in one step, so that no time is lost between a reading and a setting.
#[allow(unsafe_code, reason = "rustix has no adjtimex")]
fn move_by(offset: i64) -> Result<()> {
    // SAFETY: zeroes are a valid `timex`, which outlives the call.
    let result = unsafe {
        let mut request: libc::timex = std::mem::zeroed();
        // Without ADJ_NANO, which would change the unit that a time daemon is answered in.
        request.modes = libc::ADJ_SETOFFSET;
        request.time.tv_sec = offset.div_euclid(NANOS_IN_SECOND);
        request.time.tv_usec = offset.rem_euclid(NANOS_IN_SECOND) / 1000;
        libc::adjtimex(&raw mut request)
    };
    raw::checked(result).doing("step the node's clock")
}

impl Step {
    /// One that is not made yet.
    pub fn new(tag: String, offset: i64) -> Self {
        Self {
            tag,
            // The kernel is given whole microseconds, which must cancel out.
            offset: offset / 1000 * 1000,
            true_gap: gap(),
            slewed_clock: nanos(clock::read(ClockId::Monotonic)),
            raw_clock: nanos(clock::read(ClockId::MonotonicRaw)),
        }
    }

    pub fn noted() -> Result<Option<Self>> {
        let mut value = [0; NOTE_BYTES];
        match rustix::fs::getxattr(note_place()?, ATTRIBUTE, &mut value[..]) {
            Ok(length) => serde_json::from_slice(&value[..length]).doing("read the clock's step"),
            Err(Errno::NODATA) => Ok(None),
            Err(reason) => Err(reason).doing("read the clock's step"),
        }
    }

    /// Fails if another is noted.
    pub fn note(&self) -> Result<()> {
        let value = serde_json::to_vec(self).doing("note the clock's step")?;
        rustix::fs::setxattr(note_place()?, ATTRIBUTE, &value, XattrFlags::CREATE)
            .doing("note the clock's step")
    }

    pub fn make(&self) -> Result<()> {
        move_by(self.offset)
    }

    /// How far the clock is from where it would be without the step, to a hundredth of a second.
    pub fn measured(&self) -> i64 {
        const PRECISION: i64 = NANOS_IN_SECOND / 100;
        (gap() - self.true_gap + PRECISION / 2).div_euclid(PRECISION) * PRECISION
    }

    /// False before it is made, and once a time daemon has corrected it.
    pub fn stands(&self) -> bool {
        let measured = self.measured();
        // Taking it back leaves the gap changed by what was slewed away.
        measured.abs_diff(self.offset) < measured.abs_diff(self.slewed_away())
    }

    /// How much of it a time daemon has taken back by running the clock slow or fast, which does
    /// not show in the gap.
    pub fn slewed_away(&self) -> i64 {
        let elapsed = nanos(clock::read(ClockId::MonotonicRaw)) - self.raw_clock;
        let gained = nanos(clock::read(ClockId::Monotonic)) - self.slewed_clock - elapsed;
        let against = -gained * self.offset.signum();
        if against < elapsed / MOST_DRIFT + nanos(GAP_TOLERANCE) {
            return 0;
        }
        against.min(self.offset.abs()) * self.offset.signum()
    }

    /// Works twice, and in two processes at once.
    pub fn take_back(&self) -> Result<()> {
        let lock = std::fs::File::open(note_place()?).doing("open the top cgroup")?;
        // Anyone can hold this lock, so it is not waited for long.
        clock::wait_until(LOCK_TIMEOUT, || Ok(lock.try_lock().is_ok()))?;
        let Some(noted) = Self::noted()?.filter(|noted| noted.tag == self.tag) else {
            return Ok(());
        };
        if noted.stands() {
            move_by(noted.slewed_away() - noted.offset)?;
        }
        Ok(())
    }

    /// Takes it back, and removes the note.
    pub fn end(&self) -> Result<()> {
        self.take_back()?;
        match rustix::fs::removexattr(note_place()?, ATTRIBUTE) {
            Err(Errno::NODATA) => Ok(()),
            removed => removed.doing("remove the note of the clock's step"),
        }
    }
}

/// The wall clock, less a step of ours.
pub fn true_time() -> SystemTime {
    /// The gap when the note was last read, and what was to be taken off then.
    static KNOWN: Mutex<Option<(i64, i64)>> = Mutex::new(None);

    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    loop {
        let now = SystemTime::now();
        let gap_now = gap();
        match *known {
            Some((known_gap, offset)) if is_same_gap(known_gap, gap_now) => {
                // A step may have come between the first two readings.
                if now.elapsed().is_ok_and(|since| since < GAP_TOLERANCE) {
                    let length = Duration::from_nanos(offset.unsigned_abs());
                    return if offset < 0 {
                        now + length
                    } else {
                        now - length
                    };
                }
            }
            _ => {
                // Someone who may not read the note, such as a remote client, has no use for it.
                let step = Step::noted().ok().flatten().filter(Step::stands);
                *known = Some((gap_now, step.map_or(0, |step| step.offset)));
            }
        }
    }
}
