//! Which configuration a master's workers have. nginx does not say, so their age must.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::flatten::Flattened;
use super::master::Master;
use super::saved;
use crate::error::error;
use crate::fault::Planning;
use crate::linux::process::Process;
use crate::storage::regular::shown;
use crate::{Result, clock};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Generation {
    /// These have the true one. Any others may have ours.
    Own(Vec<Process>),
    /// These have ours, and the master had then read so much.
    Edited {
        workers: Vec<Process>,
        bytes_read: Option<u64>,
    },
}

impl Generation {
    pub fn edited(master: &Master, workers: Vec<Process>) -> Self {
        Self::Edited {
            workers,
            bytes_read: master.bytes_read(),
        }
    }

    /// Whether the master may have the fault's configuration now.
    pub fn is_edited(&self, master: &Master) -> Result<bool> {
        let now = master.workers()?;
        Ok(match self {
            Self::Own(workers) => {
                now.is_empty() || now.iter().any(|worker| !workers.contains(worker))
            }
            // A worker that dies is replaced by one with the same configuration.
            Self::Edited {
                workers,
                bytes_read,
            } => {
                now.is_empty()
                    || now.iter().any(|worker| workers.contains(worker))
                    || (bytes_read.is_some() && *bytes_read == master.bytes_read())
            }
        })
    }
}

/// Our reload would release them.
pub fn refuse_pending_edits(
    on_disk: &Flattened,
    workers: &[Process],
    planning: &Planning,
) -> Result<()> {
    let (changed_at, path) = &on_disk.newest;
    let Some(oldest) = workers.iter().min_by_key(|worker| worker.start_time) else {
        return Err(error!(
            Refused,
            "nginx has no worker; try again once it serves"
        ));
    };
    let age = clock::since_boot().saturating_sub(oldest.started_by());
    if *changed_at > SystemTime::now() - age || saved::is_behind(workers, planning.node) {
        return Err(error!(
            Refused,
            "{} has edits that nginx has not loaded yet, and the fault would release them; \
             reload nginx first",
            shown(path)
        ));
    }
    Ok(())
}
