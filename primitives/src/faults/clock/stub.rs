//! The code that stands in for the vDSO's clock functions. It holds its own deadline, and from then
//! on gives the true time.

/// The words at the stub's start. A later release finds and ends a shift by the first three.
#[derive(Clone, Copy)]
pub enum Word {
    Magic,
    Tag,
    /// Nanoseconds of the process's own CLOCK_BOOTTIME.
    Deadline,
    Seconds,
    /// 0 to 999,999,999.
    Nanos,
}

pub const WORDS: usize = 5;

pub const MAGIC: u64 = u64::from_le_bytes(*b"faultd\0\x01");

/// Each place is a number of bytes from the stub's start.
#[repr(C)]
pub struct Layout {
    pub clock_gettime: usize,
    pub gettimeofday: usize,
    pub time: usize,
    /// Reached by each reading of the wall clock, and then by each that is shifted.
    pub on_reading: usize,
    pub on_shift: usize,
    /// Where the way to the true `clock_gettime` must follow.
    pub end: usize,
}

#[cfg(target_arch = "x86_64")]
#[allow(
    unsafe_code,
    reason = "it is only assembled here, and runs in other processes"
)]
mod assembled {
    std::arch::global_asm!(include_str!("stub.s"), options(raw));

    pub fn get() -> Option<(&'static super::Layout, &'static [u8])> {
        unsafe extern "C" {
            safe static faultd_clock_layout: super::Layout;
            safe static faultd_clock_stub: u8;
        }
        // SAFETY: `stub.s` lays that many constant bytes out there.
        let bytes = unsafe {
            std::slice::from_raw_parts(&raw const faultd_clock_stub, faultd_clock_layout.end)
        };
        Some((&faultd_clock_layout, bytes))
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod assembled {
    pub fn get() -> Option<(&'static super::Layout, &'static [u8])> {
        None
    }
}

/// `None` on an architecture that has none.
pub use self::assembled::get;
