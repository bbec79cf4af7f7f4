//! Has systemd enable cgroup controllers for a unit, without a change to that unit.
//!
//! systemd enables a controller for all units of a slice while any of them needs it. So an empty
//! transient slice beside the target is enough, and when that stops, systemd knows whether anyone
//! else still needs the controller.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;
use zbus::Variant;

use super::{Bus, TIMEOUT};
use crate::error::{Doing, error};
use crate::linux::cgroup::{self, Cgroup};
use crate::linux::host;
use crate::{Result, clock};

const SLICE: &str = ".slice";

/// The last part of our slices' names, before the tag.
const PREFIX: &str = "faultd_";

/// Every unit's default.
const WEIGHT: u64 = 100;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Neighbour {
    /// Its cgroup.
    folder: PathBuf,
    /// The properties that make it need the controllers.
    weights: Vec<String>,
}

fn name_of(folder: &Path) -> &str {
    folder
        .file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}

impl Neighbour {
    /// Whether `cgroup` is a unit of the node's systemd, and not one within a unit.
    pub fn fits(cgroup: &Cgroup) -> Result<bool> {
        let lineage = cgroup.lineage("cpu")?;
        let [unit, slices @ .., _top] = &lineage[..] else {
            return Ok(false);
        };
        // Beside a cgroup that someone made by hand, systemd could disable their controllers.
        let is_unit = [".service", ".scope"]
            .iter()
            .any(|kind| name_of(unit).ends_with(kind));
        Ok(cgroup.is_v2()
            && is_unit
            && slices.iter().all(|folder| name_of(folder).ends_with(SLICE))
            && super::check_node().is_ok())
    }

    pub fn beside(cgroup: &Cgroup, tag: &str, for_cpu: bool, for_disks: bool) -> Result<Self> {
        let unit = cgroup.main_folder()?;
        let parent = name_of(unit.parent().unwrap_or(unit)).strip_suffix(SLICE);
        // A slice's name is its path, with dashes.
        let name = match parent {
            Some(parent) => format!("{parent}-{PREFIX}{tag}{SLICE}"),
            None => format!("{PREFIX}{tag}{SLICE}"),
        };
        let weights = [
            for_cpu.then_some("CPUWeight"),
            for_disks.then_some("IOWeight"),
        ];
        Ok(Self {
            folder: unit.with_file_name(name),
            weights: weights.into_iter().flatten().map(str::to_owned).collect(),
        })
    }

    /// Every one on the node, with its tag.
    pub fn all() -> Result<Vec<(Self, String)>> {
        let read = |folder: PathBuf| {
            let last_part = name_of(&folder).strip_suffix(SLICE)?.rsplit('-').next()?;
            let tag = last_part.strip_prefix(PREFIX)?.to_owned();
            let weights = Vec::new();
            Some((Self { folder, weights }, tag))
        };
        let folders = cgroup::folders_beneath(Cgroup::root()?.main_folder()?);
        Ok(folders.filter_map(read).collect())
    }

    pub fn name(&self) -> String {
        name_of(&self.folder).to_owned()
    }

    fn exists(&self) -> bool {
        host::reach(&self.folder).exists()
    }

    /// Returns once the target's cgroup has `files`.
    pub fn start(&self, executor: &Handle, files: &[&Path]) -> Result<()> {
        let name = self.name();
        let mut properties = vec![("Description", Variant::from("A throttle of faultd's"))];
        for weight in &self.weights {
            properties.push((weight, Variant::from(WEIGHT)));
        }
        let no_other_units: Vec<(&str, Vec<(&str, Variant)>)> = Vec::new();
        let arguments = (&name, "fail", properties, no_other_units);
        let has_files = || files.iter().all(|file| host::reach(file).exists());
        let start = |bus: Bus| bus.call("StartTransientUnit", &arguments);
        match Bus::connect(executor).and_then(start) {
            // Then it would only have kept the controllers from going.
            Err(_) if has_files() => return Ok(()),
            result => result.doing(format_args!("have systemd start {name}"))?,
        };
        let are_there = || Ok(self.exists() && has_files());
        if !clock::wait_until(TIMEOUT, are_there)? {
            return Err(error!(
                Unsupported,
                "systemd did not enable the controllers for the target; \
                 look for DisableControllers= on its slices"
            ));
        }
        Ok(())
    }

    pub fn stop(&self, executor: &Handle) -> Result<()> {
        let name = self.name();
        match Bus::open(executor).and_then(|bus| bus.stop(&name)) {
            // With the bus down, it may never have been started.
            Err(_) if !self.exists() => {}
            result => result?,
        }
        if !clock::wait_until(TIMEOUT, || Ok(!self.exists()))? {
            return Err(error!(System, "{name} is still there after its stop"));
        }
        Ok(())
    }
}
