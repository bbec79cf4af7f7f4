//! The node's kubelet, in whichever program it runs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::process;
use crate::Result;

/// microk8s runs the kubelet inside this.
pub const KUBELITE: &str = "kubelite";

/// The kubelet's own default, and those of k0s and microk8s.
const USUAL_FOLDERS: [&str; 3] = [
    "/var/lib/kubelet",
    "/var/lib/k0s/kubelet",
    "/var/snap/microk8s/common/var/lib/kubelet",
];

pub struct Kubelet {
    pub pid: u32,
    pub program: String,
    arguments: Vec<String>,
}

pub fn running() -> Result<Vec<Kubelet>> {
    let mut found = Vec::new();
    for pid in process::all_pids()? {
        let arguments = process::arguments(pid);
        let program = arguments.first().and_then(|path| path.rsplit('/').next());
        if let Some(program @ ("kubelet" | KUBELITE)) = program {
            found.push(Kubelet {
                pid,
                program: program.to_owned(),
                arguments,
            });
        }
    }
    Ok(found)
}

/// Where pods' volumes may be.
pub fn folders() -> Result<BTreeSet<PathBuf>> {
    let mut folders = BTreeSet::from(USUAL_FOLDERS.map(PathBuf::from));
    folders.extend(running()?.iter().filter_map(Kubelet::root_dir));
    Ok(folders)
}

impl Kubelet {
    fn root_dir(&self) -> Option<PathBuf> {
        let mut words = self.arguments.iter().flat_map(|word| word.splitn(2, '='));
        words.find(|word| *word == "--root-dir")?;
        words.next().map(PathBuf::from)
    }
}
