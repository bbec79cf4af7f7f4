//! Scans the node for traces of faults. It reads the kernel, and knows nothing of any journal.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use faultd_proto::text::printable;
use faultd_proto::v1::{Leftover, VerifyResponse};
use rustix::fs::OFlags;

use crate::error::{Doing, unless_gone};
use crate::faults::disk::{FILE_PREFIX, PLACES_DIR, remove_entry};
use crate::faults::{Action, network};
use crate::linux::cgroup::marks;
use crate::linux::netns::OpenNetns;
use crate::linux::{host, mounts, privileges, process};
use crate::plan::{Planning, TAG_LENGTH, tag};
use crate::{Node, Result, Target, worker};

/// Entries read in one writable layer or emptyDir.
const MAX_ENTRIES: usize = 1_000_000;

const PODS_DIR: &str = "/var/lib/kubelet/pods";

struct Scan<'a> {
    node: &'a Node,
    live_tags: BTreeSet<String>,
    sweep: bool,
    report: VerifyResponse,
}

impl Node {
    /// The traces that none of `live_uids` owns. Blocks.
    pub fn leftovers(&self, live_uids: &[String]) -> VerifyResponse {
        Scan::run(self, live_uids, false)
    }

    /// Removes every trace, and returns what it found. No fault may be live. Blocks.
    pub fn sweep(&self) -> VerifyResponse {
        Scan::run(self, &[], true)
    }
}

impl<'a> Scan<'a> {
    fn run(node: &'a Node, live_uids: &[String], sweep: bool) -> VerifyResponse {
        let mut scan = Self {
            node,
            live_tags: live_uids.iter().map(|uid| tag(uid)).collect(),
            sweep,
            report: VerifyResponse::default(),
        };
        if scan.note(privileges::check()).is_some() {
            for part in [Self::workers, Self::cgroups, Self::networks, Self::files] {
                let result = part(&mut scan);
                scan.note(result);
            }
        }
        let clean = scan.report.leftovers.is_empty() && scan.report.unscanned.is_empty();
        VerifyResponse { clean, live_uids: live_uids.to_vec(), ..scan.report }
    }

    fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.report.unscanned.push(error.message)).ok()
    }

    fn found(&mut self, kind: &str, description: &str, remove: impl FnOnce() -> Result<()>) {
        self.report
            .leftovers
            .push(Leftover { kind: kind.to_owned(), description: printable(description) });
        if self.sweep {
            self.note(remove());
        }
    }

    fn workers(&mut self) -> Result<()> {
        for (process, tag) in process::helpers(worker::ROLE)? {
            if !self.live_tags.contains(&tag) {
                self.found("worker", &format!("PID {}", process.pid), || {
                    process.kill(Duration::from_secs(5))
                });
            }
        }
        Ok(())
    }

    fn cgroups(&mut self) -> Result<()> {
        let node = self.node;
        for mark in marks::all()?
            .into_iter()
            .filter(|mark| !self.live_tags.contains(&mark.tag))
            .collect::<Vec<_>>()
        {
            self.found(
                "cgroup",
                &format!("a pause, throttle or stop in {}", mark.folder.display()),
                || {
                    let (uid, action): (String, Action) =
                        serde_json::from_slice(&mark.value).doing("decode a cgroup's mark")?;
                    let (plan, _) =
                        Planning::new(node, &uid, &Target::default(), &[]).finish(action);
                    plan.undo(node, &[], None).map(drop)
                },
            );
        }
        Ok(())
    }

    fn networks(&mut self) -> Result<()> {
        let mounted = mounts::of(1)?.into_iter().filter(|mount| {
            mount.filesystem == "nsfs" && mount.root.to_string_lossy().starts_with("net:")
        });
        let of_processes = process::all_pids()?
            .into_iter()
            .map(|pid| (format!("PID {pid}"), OpenNetns::of_pid(pid)));
        let mut seen = BTreeSet::new();
        for (place, opened) in of_processes.chain(
            mounted.map(|mount| (mount.point.display().to_string(), OpenNetns::at(&mount.point))),
        ) {
            let Some(netns) = self.note(opened).flatten().filter(|netns| seen.insert(netns.inode))
            else {
                continue;
            };
            let traces = network::traces(&netns, &|tag| self.live_tags.contains(tag), self.sweep);
            for trace in self.note(traces).unwrap_or_default() {
                self.found(
                    trace.kind,
                    &format!("{}, in the network of {place}", trace.description),
                    || Ok(()),
                );
            }
        }
        Ok(())
    }

    /// The names in a folder of the node; none if it does not exist.
    fn names_in(&mut self, folder: &Path) -> Vec<PathBuf> {
        let list = || {
            let opened = host::open(folder, OFlags::PATH)?;
            std::fs::read_dir(host::path_of(&opened))?
                .map(|entry| Ok(folder.join(entry?.file_name())))
                .collect()
        };
        let listed: std::io::Result<Vec<_>> = list();
        self.note(unless_gone(listed).doing(format_args!("list {}", folder.display())))
            .flatten()
            .unwrap_or_default()
    }

    fn files(&mut self) -> Result<()> {
        let links = unless_gone(std::fs::read_dir(self.node.settings.scratch_dir.join(PLACES_DIR)))
            .doing("list the fills in the state folder");
        let recorded = self
            .note(links)
            .flatten()
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|link| link.path().read_link().ok());
        let mut roots: BTreeMap<PathBuf, usize> = recorded.map(|folder| (folder, 1)).collect();
        roots.extend(
            mounts::of(1)?.into_iter().filter_map(|mount| Some((mount.upper_dir()?, usize::MAX))),
        );
        for pod in self.names_in(Path::new(PODS_DIR)) {
            roots.extend(
                self.names_in(&pod.join("volumes/kubernetes.io~empty-dir"))
                    .into_iter()
                    .map(|folder| (folder, usize::MAX)),
            );
        }

        let mut fills = BTreeSet::new();
        for (root, depth) in roots {
            let what = format!("scan {}", root.display());
            let Some(opened) =
                self.note(unless_gone(host::open(&root, OFlags::PATH)).doing(&what)).flatten()
            else {
                continue;
            };
            let top = host::path_of(&opened);
            let mut entries = walkdir::WalkDir::new(&top).min_depth(1).max_depth(depth).into_iter();
            let mut budget = MAX_ENTRIES;
            while let Some(entry) = entries.next() {
                let entry = unless_gone(entry.map_err(|error| {
                    error.into_io_error().unwrap_or(std::io::ErrorKind::Other.into())
                }));
                let Some(entry) = self.note(entry.doing(&what)).flatten() else { continue };
                let name = entry.file_name().to_string_lossy();
                if let Some(tag) = name
                    .strip_prefix(FILE_PREFIX)
                    .filter(|tag| tag.len() == TAG_LENGTH && entry.file_type().is_dir())
                {
                    entries.skip_current_dir();
                    if !self.live_tags.contains(tag) {
                        fills.extend(
                            entry.path().strip_prefix(&top).map(|inside| root.join(inside)),
                        );
                    }
                }
                budget -= 1;
                if budget == 0 {
                    self.report
                        .unscanned
                        .push(format!("{} has more than {MAX_ENTRIES} entries", root.display()));
                    break;
                }
            }
        }
        for fill in fills {
            self.found("file", &fill.to_string_lossy(), || {
                let parent =
                    host::open(&fill.with_file_name(""), OFlags::RDONLY | OFlags::DIRECTORY)
                        .doing("open a fill's folder")?;
                remove_entry(&parent, &fill.file_name().unwrap_or_default().to_string_lossy())
            });
        }
        Ok(())
    }
}
