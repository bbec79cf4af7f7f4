//! Where the node has mounted its cgroup hierarchies.

use std::collections::BTreeMap;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::OnceLock;

use rustix::fs::{Mode, OFlags};
use rustix::mount::{FsMountFlags, FsOpenFlags, MountAttrFlags, fsconfig_create, fsmount, fsopen};

use super::{Place, UNIFIED};
use crate::Result;
use crate::error::{Doing, error};
use crate::linux::host;
use crate::linux::mounts::{self, Mount};

pub(super) fn mounts() -> Result<&'static [Mount]> {
    static MOUNTS: OnceLock<Vec<Mount>> = OnceLock::new();
    if let Some(mounts) = MOUNTS.get() {
        return Ok(mounts);
    }
    let mut found = mounts::of_node()?;
    found.retain(|mount| {
        mount.filesystem.starts_with("cgroup") && mount.point.starts_with("/sys/fs/cgroup")
    });
    Ok(MOUNTS.get_or_init(|| found))
}

/// `v1`, `v2` or `hybrid`.
pub fn layout_name() -> Result<&'static str> {
    let mounts = mounts()?;
    let controls = |mount: &Mount| mount.has_option("cpu") || mount.has_option("memory");
    match (
        mounts.iter().any(controls),
        mounts.iter().any(|mount| mount.filesystem == "cgroup2"),
    ) {
        (true, true) => Ok("hybrid"),
        (true, false) => Ok("v1"),
        (false, true) => Ok("v2"),
        (false, false) => Err(error!(
            Unsupported,
            "the node has no cgroups mounted under /sys/fs/cgroup"
        )),
    }
}

/// The top of the v2 hierarchy, where BPF programs attach. Every socket is beneath it, even on a
/// node that has only v1 mounted. There it is mounted for the caller alone, at no path.
pub(crate) fn open_unified_top() -> Result<OwnedFd> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
    if let Some(mount) = mounts()?.iter().find(|mount| mount.filesystem == "cgroup2") {
        return Ok(host::open(&mount.point, flags)
            .doing("open the top cgroup")?
            .into());
    }
    let mount = || {
        let filesystem = fsopen("cgroup2", FsOpenFlags::FSOPEN_CLOEXEC)?;
        fsconfig_create(&filesystem)?;
        let top = fsmount(
            &filesystem,
            FsMountFlags::FSMOUNT_CLOEXEC,
            MountAttrFlags::empty(),
        )?;
        rustix::fs::openat(top, ".", flags, Mode::empty())
    };
    mount().doing("mount cgroup2")
}

/// Turns the lines of `/proc/PID/cgroup` into folders.
pub(super) fn places(mounts: &[Mount], membership: &str) -> Result<BTreeMap<String, Place>> {
    let mut places = BTreeMap::new();
    for line in membership.lines() {
        let [_, controllers, path] = line.splitn(3, ':').collect::<Vec<_>>()[..] else {
            continue;
        };
        for controller in controllers.split(',') {
            let serves = |mount: &&Mount| match controller {
                "" => mount.filesystem == "cgroup2",
                _ => mount.filesystem == "cgroup" && mount.has_option(controller),
            };
            let Some(mount) = mounts.iter().find(serves) else {
                continue;
            };
            // Seen from a private cgroup namespace, the mount's root and the path both start with
            // `/..`.
            let folder = mount
                .locate(Path::new(path))
                .filter(|_| !mount.root.starts_with("/.."))
                .ok_or_else(|| {
                    error!(
                        Unsupported,
                        "the agent is in a cgroup namespace of its own; \
                         run it in the node's (privileged)"
                    )
                })?;
            let key = if controller.is_empty() {
                UNIFIED
            } else {
                controller
            };
            places.insert(
                key.to_owned(),
                Place {
                    mount: mount.point.clone(),
                    folder,
                },
            );
        }
    }
    Ok(places)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hybrid_node_with_systemd_names_maps_every_hierarchy() {
        let mounts = mounts::parse(
            b"1 0 0:1 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n\
              2 0 0:2 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n\
              3 0 0:3 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n",
        );
        let path = "/system.slice/pod.slice:cri-containerd:abc";
        let found = places(
            &mounts,
            &format!("3:cpu,cpuacct:{path}\n2:cpuset:/\n1:rdma:/\n0::{path}\n"),
        )
        .unwrap();
        assert_eq!(
            found.keys().collect::<Vec<_>>(),
            ["cpu", "cpuacct", "cpuset", "unified"]
        );
        assert_eq!(
            found["cpu"].folder,
            Path::new(&format!("/sys/fs/cgroup/cpu,cpuacct{path}"))
        );
        assert_eq!(found["cpuset"].folder, found["cpuset"].mount);
    }

    #[test]
    fn a_private_cgroup_namespace_is_refused() {
        let mounts = mounts::parse(b"1 0 0:1 /../.. /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n");
        assert!(
            places(&mounts, "0::/../../other\n")
                .unwrap_err()
                .message
                .contains("cgroup namespace")
        );
    }
}
