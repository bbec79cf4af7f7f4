//! Everything that a fault could leave behind, read with tools that know nothing of faultd.

use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use crate::command::{processes, read, shell, state_of};
use crate::nginx;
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

fn hash(bytes: Vec<u8>) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(bytes)
}

/// Its path, mode and owner, and the length and hash of what it holds.
fn file(path: &Path) -> String {
    /// A larger one takes an emulated CPU too long.
    const MOST_HASHED: u64 = 1 << 20;
    let name = path.display().to_string();
    // A JVM and nginx write to these by themselves.
    let is_their_own = name.contains("/hsperfdata_") || name.ends_with("/access.log");
    let Some(found) = path.symlink_metadata().ok().filter(|_| !is_their_own) else {
        return name;
    };
    let length = found.is_file().then_some(found.len());
    let is_hashed = length.is_some_and(|length| length <= MOST_HASHED);
    let content = is_hashed.then(|| std::fs::read(path).map(hash).ok());
    let owner = (found.uid(), found.gid());
    format!(
        "{name} {:o} {owner:?} {length:?} {content:x?}",
        found.mode()
    )
}

/// The names of a folder's extended attributes.
fn attributes(folder: &Path) -> String {
    let mut names = [0; 1024];
    let length = rustix::fs::listxattr(folder, &mut names[..]).expect("its attributes");
    format!("attributes: {}", String::from_utf8_lossy(&names[..length]))
}

/// The lab's services that run, and faultd's transient units.
fn units() -> Vec<String> {
    let folders = ["/sys/fs/cgroup/system.slice", "/run/systemd/transient"];
    let entries = folders
        .into_iter()
        .flat_map(std::fs::read_dir)
        .flatten()
        .flatten();
    let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    names
        .filter(|name| name.starts_with("lab-") || name.starts_with("faultd-"))
        .collect()
}

fn files(folder: &Path, found: &mut Vec<String>) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        // A JVM keeps its attach socket.
        if entry.file_name().to_string_lossy().starts_with(".java_pid") {
            continue;
        }
        found.push(file(&entry.path()));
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
    hash(code)
}

/// The threads and the open files of a process that are named after faultd, and its mounts.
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
    // A JVM keeps the jar of its first attach open.
    let is_ours = |name: &String| name.contains("faultd") && !name.contains("-boot-");
    let ours = threads.chain(files).filter(is_ours);
    ours.chain(mounts.lines().map(str::to_owned)).collect()
}

/// The pod's network, its container's cgroup, processes, mounts and files, and any worker, BPF link
/// or unit on the node.
pub fn of(pod: &Pod) -> Vec<String> {
    let mut lines: Vec<_> = network(pod.sandbox_pid)
        .lines()
        .map(str::to_owned)
        .collect();
    let is_nginx = read(format!("/proc/{}/comm", pod.app.pid)) == "nginx";
    if is_nginx {
        lines.push(format!("nginx: {}", nginx::status(pod.nginx(), "/")));
    }
    for (controller, file) in SETTINGS {
        let value =
            std::fs::read_to_string(pod.app.cgroup(controller).join(file)).unwrap_or_default();
        // Each reload gives nginx new workers.
        if is_nginx && file == "cgroup.procs" {
            continue;
        }
        let stopped = value.lines().filter(|pid| {
            file == "cgroup.procs" && pid.parse().is_ok_and(|pid| state_of(pid) == Some('T'))
        });
        lines.push(format!("{file}: {value} stopped: {}", stopped.count()));
    }
    let cgroup = pod.app.cgroup("cpu");
    let root = cgroup
        .ancestors()
        .take_while(|folder| folder.join("cgroup.procs").exists())
        .last();
    lines.extend([&cgroup, root.expect("a root cgroup")].map(attributes));
    lines.extend(units());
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
    files(&pod.app.path("/dev/shm"), &mut lines);
    lines.push(file(&pod.app.path("/etc/hosts")));
    lines.sort();
    lines
}
