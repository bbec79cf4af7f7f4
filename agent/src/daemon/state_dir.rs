//! The state folder, and who owns it.
//!
//! An agent, or `recover-all`, locks the folder for its whole life. Whoever has the journal open,
//! which may be a watchdog, locks `journal.lock`.

use std::fs::{File, TryLockError};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use faultd_primitives::{Node, NodeSettings, Plan};
use faultd_proto::policy::Policy;
use tokio::sync::watch;

use crate::engine::{Entry, Inheritance, Keeper};
use crate::journal::{self, History, Journal};
use crate::node::{NodeEngine, RealNode};

#[derive(Debug, Clone, clap::Args, serde::Serialize, serde::Deserialize)]
pub struct StateDir {
    /// The folder of the journal. It must outlast upgrades and reboots
    #[arg(
        long = "state-dir",
        env = "FAULTD_STATE_DIR",
        default_value = "/var/lib/faultd",
        value_name = "DIR",
        value_parser = absolute
    )]
    pub path: PathBuf,
    /// The CRI socket, such as unix:///run/containerd/containerd.sock [default: the usual places]
    #[arg(long, env = "FAULTD_CRI_ENDPOINT", value_name = "URL", value_parser = socket_path)]
    cri_endpoint: Option<PathBuf>,
    #[command(flatten)]
    history: History,
}

/// The live experiments, as read while another process owns the journal.
pub type Preview = Vec<Entry<Plan>>;

fn absolute(given: &str) -> std::io::Result<PathBuf> {
    std::path::absolute(given)
}

fn socket_path(given: &str) -> Result<PathBuf, &'static str> {
    let path = Path::new(given.strip_prefix("unix://").unwrap_or(given));
    if path.is_absolute() {
        Ok(path.to_owned())
    } else {
        Err("give a socket, as in unix:///run/containerd/containerd.sock")
    }
}

/// Threads may be writing or undoing until the very end.
fn hold_until_exit(lock: File) -> anyhow::Result<()> {
    std::mem::forget(lock);
    Ok(())
}

impl StateDir {
    /// Makes this process the folder's only agent, until it exits.
    pub fn claim(&self) -> anyhow::Result<()> {
        let shown = self.path.display();
        let folder = std::fs::create_dir_all(&self.path).and_then(|()| File::open(&self.path));
        let folder = folder.with_context(|| {
            format!(
                "cannot open the state folder {shown}; run as root, or give another --state-dir"
            )
        })?;
        match folder.try_lock() {
            Ok(()) => hold_until_exit(folder),
            Err(TryLockError::WouldBlock) => bail!(
                "an agent is already running on {shown}; stop it first, \
                 or end its faults with `faultctl halt`"
            ),
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| format!("cannot lock {shown}"))
            }
        }
    }

    /// The same in every container that mounts the folder.
    pub fn identity(&self) -> std::io::Result<String> {
        self.path
            .metadata()
            .map(|folder| format!("{}:{}", folder.dev(), folder.ino()))
    }

    /// Fails unless this release could take over from whoever owns the journal now.
    pub fn preview(&self) -> anyhow::Result<Preview> {
        let entries = journal::preview(&self.path)?
            .live
            .into_iter()
            .map(Entry::from_row);
        entries
            .collect::<Result<_, _>>()
            .map_err(|error| journal::unusable(&self.path, error))
    }

    pub fn has_journal(&self) -> std::io::Result<bool> {
        self.path.join(journal::FILE).try_exists()
    }

    /// Waits for the journal's last owner to exit, and owns it until this process does.
    pub fn own_journal(&self) -> anyhow::Result<()> {
        let path = self.path.join("journal.lock");
        // Reading is enough to lock it, and works on a read-only disk.
        let failure = || format!("cannot lock {}", path.display());
        let lock = File::open(&path)
            .or_else(|_| File::create(&path))
            .with_context(failure)?;
        lock.lock().with_context(failure)?;
        hold_until_exit(lock)
    }

    pub fn node_settings(&self) -> NodeSettings {
        NodeSettings {
            cri_socket: self.cri_endpoint.clone(),
            scratch_dir: self.path.clone(),
            ..NodeSettings::default()
        }
    }

    /// The caller must own the journal.
    pub fn open_journal(&self) -> anyhow::Result<(Journal, Inheritance)> {
        Journal::open(&self.path, self.history)
    }

    pub fn start_engine(
        &self,
        (journal, inheritance): (Journal, Inheritance),
        node: RealNode,
        policy: Policy,
        keeper: Keeper,
    ) -> anyhow::Result<Arc<NodeEngine>> {
        NodeEngine::start(node, journal, policy, keeper, inheritance)
            .map_err(|error| journal::unusable(&self.path, error))
    }

    /// A node on which nothing can be applied, since no watchdog stands by.
    pub fn unguarded_node(&self) -> anyhow::Result<RealNode> {
        let node = Node::new(self.node_settings())?;
        Ok(RealNode::new(node, watch::channel(false).1))
    }
}
