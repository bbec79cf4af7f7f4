//! Everything that a fault could leave behind, read with tools that know nothing of faultd.

use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::command::{processes, read, shell, state_of};
use crate::pod::Pod;
use crate::programs::held_threads;

const SETTINGS: [(&str, &str); 8] = [
    ("cpu", "cpu.max"),
    ("cpu", "cpu.cfs_quota_us"),
    ("blkio", "io.max"),
    ("blkio", "blkio.throttle.write_bps_device"),
    ("blkio", "blkio.throttle.read_bps_device"),
    ("freezer", "cgroup.freeze"),
    ("freezer", "freezer.state"),
    ("pids", "cgroup.procs"),
];

/// Links, qdiscs and filters in the network of a process.
pub fn network(pid: u32) -> String {
    let tc = "qdisc show\\nfilter show dev eth0 ingress\\nfilter show dev eth0 egress\\n";
    shell(&format!(
        "nsenter -t {pid} -n ip -br link; printf '{tc}' | nsenter -t {pid} -n tc -batch -"
    ))
}

fn files(folder: &Path, found: &mut Vec<String>) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        // A JVM keeps its attach socket.
        if entry.file_name().to_string_lossy().starts_with(".java_pid") {
            continue;
        }
        found.push(entry.path().display().to_string());
        if !["proc", "sys", "dev", "usr", "lib", "lib64", "etc", "job"]
            .iter()
            .any(|name| entry.file_name() == *name)
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
        {
            files(&entry.path(), found);
        }
    }
}

/// A hash of a process's vDSO up to its table of sections, which holds all of its functions.
pub fn vdso_code(pid: u32) -> u64 {
    /// Where the ELF header says where that table is.
    const TABLE_FIELD: u64 = 0x28;
    let maps = read(format!("/proc/{pid}/maps"));
    let line = maps
        .lines()
        .find(|line| line.ends_with("[vdso]"))
        .expect("a vDSO");
    let (start, _) = line.split_once('-').expect("a range");
    let start = u64::from_str_radix(start, 16).expect("an address");
    let memory = File::open(format!("/proc/{pid}/mem")).expect("its memory");
    let mut length = [0; size_of::<usize>()];
    memory
        .read_exact_at(&mut length, start + TABLE_FIELD)
        .expect("its header");
    let mut code = vec![0; usize::from_ne_bytes(length)];
    memory.read_exact_at(&mut code, start).expect("its code");
    BuildHasherDefault::<DefaultHasher>::new().hash_one(code)
}

/// The threads and the open files of a process that are named after faultd, and its mounts on /tmp.
fn inside(pid: u32) -> Vec<String> {
    let entries = |folder: &str| {
        let entries = std::fs::read_dir(format!("/proc/{pid}/{folder}"));
        entries
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
    };
    let threads =
        entries("task").filter_map(|task| std::fs::read_to_string(task.join("comm")).ok());
    let files = entries("fd").filter_map(|link| Some(link.read_link().ok()?.display().to_string()));
    let mounts = read(format!("/proc/{pid}/mounts"));
    let on_tmp = mounts.lines().filter(|line| line.contains(" /tmp "));
    // A JVM keeps the jar of its first attach open.
    let is_ours = |name: &String| name.contains("faultd") && !name.contains("-boot-");
    let ours = threads.chain(files).filter(is_ours);
    ours.chain(on_tmp.map(str::to_owned)).collect()
}

/// The pod's network, its container's cgroup, processes and files, and any worker or BPF link on the node.
pub fn of(pod: &Pod) -> Vec<String> {
    let mut lines: Vec<_> = network(pod.sandbox_pid)
        .lines()
        .map(str::to_owned)
        .collect();
    for (controller, file) in SETTINGS {
        let value =
            std::fs::read_to_string(pod.app.cgroup(controller).join(file)).unwrap_or_default();
        let stopped = value.lines().filter(|pid| {
            file == "cgroup.procs" && pid.parse().is_ok_and(|pid| state_of(pid) == Some('T'))
        });
        lines.push(format!("{file}: {value} stopped: {}", stopped.count()));
    }
    let mut marks = [0; 1024];
    let length = rustix::fs::listxattr(pod.app.cgroup("cpu"), &mut marks[..])
        .expect("the cgroup's attributes");
    lines.push(format!(
        "attributes: {}",
        String::from_utf8_lossy(&marks[..length])
    ));
    lines.push(format!("tables: {}", pod.run("nft list tables")));
    lines.push(format!(
        "links: {}",
        shell("bpftool link | grep -cE 'netns|connect|sock_?ops|modify_return|raw_tp' || true")
    ));
    lines.push(format!("workers: {:?}", processes("faultd worker")));
    lines.push(format!("held: {:?}", held_threads(pod.app.pid)));
    lines.push(format!("vdso: {:x}", vdso_code(pod.app.pid)));
    lines.extend(inside(pod.app.pid));
    files(&pod.app.path("/"), &mut lines);
    lines.sort();
    lines
}
