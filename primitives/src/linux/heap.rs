//! Limits what the allocator keeps in a long-lived process.

/// glibc gives each thread that runs beside others an arena, up to eight for each of the node's
/// cores, and never gives one back. Each keeps about 200 KiB. Call this before any thread starts.
#[allow(unsafe_code, reason = "mallopt has no safe wrapper")]
pub fn share_arenas() {
    #[cfg(target_env = "gnu")]
    {
        const MAX_ARENAS: libc::c_int = 2;
        // SAFETY: it takes plain numbers, and sets a limit under the allocator's own lock.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, MAX_ARENAS) };
    }
}

/// Gives the memory that has been freed back to the kernel.
#[allow(unsafe_code, reason = "malloc_trim has no safe wrapper")]
pub fn trim() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it takes a plain number, and works under the allocator's own lock.
    unsafe {
        libc::malloc_trim(0)
    };
}
