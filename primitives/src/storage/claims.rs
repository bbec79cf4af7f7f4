//! What a fault on a file must ask for.

use std::path::Path;

use rustix::thread::CapabilitySet;

use super::regular::shown;
use crate::Result;
use crate::error::Doing;
use crate::fault::Planning;
use crate::linux::identity;
use crate::linux::process::Process;
use crate::target::member;

/// Plans that claim a path are made under this one lock, because targets can share files.
pub const PATHS_LOCK: &str = "paths";

/// Keeps other faults off a resolved path as `process` sees it, and off the folders above it.
pub fn claim_path(planning: &mut Planning, process: Process, path: &Path) -> Result<()> {
    let namespace = std::fs::read_link(format!("/proc/{}/ns/mnt", process.pid));
    let namespace = namespace.doing("find the target's mounts")?;
    let subject = |path: &Path| format!("path {} {}", namespace.display(), path.display());
    planning.claim(subject(path), &shown(path))?;
    for folder in path.ancestors().skip(1) {
        planning.share(subject(folder), &shown(folder))?;
    }
    Ok(())
}

/// Whoever chooses what is in a container's files can mostly run code there, and the code of a
/// privileged container has the node.
pub fn vet_privilege(planning: &Planning) -> Result<()> {
    if is_privileged(planning.target.process()?) {
        planning
            .reach_node("the target is privileged, so a change to its files reaches the node")?;
    }
    Ok(())
}

/// As [`vet_privilege`], for a volume, which the pod's other containers may have too.
pub fn vet_privilege_of_pod(planning: &Planning) -> Result<()> {
    let node = planning.node;
    let target = planning.target;
    let others = target.pod_containers.iter();
    for (id, name) in others.filter(|(id, _)| *id != target.identity.container_id) {
        let details = node.executor.block_on(node.cri.container_details(id))?;
        if member(details.and_then(|details| details.pid), id)?.is_some_and(is_privileged) {
            planning.reach_node(&format!(
                "container {name} is privileged, so a change to the pod's volumes reaches the node"
            ))?;
        }
    }
    Ok(())
}

fn is_privileged(process: Process) -> bool {
    let as_good_as_root = CapabilitySet::SYS_ADMIN
        | CapabilitySet::SYS_MODULE
        | CapabilitySet::SYS_RAWIO
        | CapabilitySet::DAC_READ_SEARCH;
    identity::bounding_capabilities(process).intersects(as_good_as_root)
}
