//! BPF programs that are attached through tcx, which netlink does not show.

use super::{Hook, Side};

const BPF_PROG_QUERY: libc::c_long = 16;
const BPF_TCX_INGRESS: u32 = 46;
const BPF_TCX_EGRESS: u32 = 47;

/// The `query` member of the kernel's `union bpf_attr`.
#[repr(C)]
#[derive(Default)]
struct Query {
    link: u32,
    attach_type: u32,
    flags_and_program_ids: [u32; 4],
    count: u32,
    more_pointers: [u32; 9],
}

impl Hook {
    /// How many there are. They run before every filter. The calling thread must be in the
    /// device's namespace.
    #[allow(unsafe_code, reason = "rustix has no bpf call")]
    pub fn tcx_programs(self) -> u32 {
        let attach_type = if self.side == Side::In {
            BPF_TCX_INGRESS
        } else {
            BPF_TCX_EGRESS
        };
        let mut query = Query {
            link: self.link,
            attach_type,
            ..Query::default()
        };
        // SAFETY: the kernel writes only within `query`, whose size it is given; its pointers are
        // null.
        let result = unsafe {
            libc::syscall(
                libc::SYS_bpf,
                BPF_PROG_QUERY,
                &raw mut query,
                size_of::<Query>(),
            )
        };
        // Kernels before 6.6 have no tcx, and refuse.
        if result == 0 { query.count } else { 0 }
    }
}
