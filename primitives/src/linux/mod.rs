//! The kernel's interfaces, with no knowledge of faults.

pub(crate) mod bpf;
pub(crate) mod breakpoint;
pub(crate) mod btf;
pub mod cgroup;
pub(crate) mod connections;
pub(crate) mod fanotify;
pub mod heap;
pub(crate) mod host;
pub(crate) mod identity;
pub mod join;
pub(crate) mod kubelet;
pub(crate) mod lease;
pub(crate) mod links;
pub(crate) mod mappings;
pub(crate) mod modules;
pub(crate) mod mounts;
pub(crate) mod netfilter;
pub(crate) mod netlink;
pub(crate) mod netns;
pub mod privileges;
pub mod process;
pub(crate) mod ptrace;
pub(crate) mod raw;
pub(crate) mod signals;
pub(crate) mod sockets;
pub(crate) mod systemd;
pub(crate) mod threads;
pub(crate) mod traffic;
pub(crate) mod wall_clock;

/// Runs `work` on a thread that ends with it, and so may change its identity or its namespaces.
pub(crate) fn on_own_thread<T: Send>(
    work: impl FnOnce() -> std::io::Result<T> + Send,
) -> std::io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, work)?;
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
