//! What `blade` knows of a UID that no agent has a record of: it was refused, it is still being
//! started, or it is in a cluster. Each is a file in the user's state folder.

use std::fs::{DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Context;
use faultd_proto::chaosblade::{ILLEGAL, Mistake, mistake};
use faultd_proto::v1::GetExperimentRequest;
use faultd_proto::validate;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::line::is_secret;
use super::record::{Invocation, Standing};
use super::{UNKNOWN_UID, cloud, failed, helper};

/// As long as an agent keeps its records by default.
const KEPT_FOR: Duration = Duration::from_secs(90 * 24 * 3600);

const LOCK_POLL: Duration = Duration::from_millis(50);

#[derive(Debug, Serialize, Deserialize)]
pub struct Note {
    pub uid: String,
    /// Without its secrets.
    pub invocation: Invocation,
    pub time: String,
    /// Why it was refused.
    pub error: Option<String>,
    pub place: Option<Place>,
    /// Its Experiment's last status, once that can no longer change.
    pub ended: Option<Standing>,
}

/// Where its Experiment is.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Place {
    pub cluster: String,
    pub namespace: String,
    pub kubeconfig: Option<PathBuf>,
    pub proxy: Option<String>,
}

pub fn folder() -> PathBuf {
    let given = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    if let Some(folder) = given("FAULTD_BLADE_STATE_DIR") {
        return folder.into();
    }
    let home = || std::env::home_dir().unwrap_or("/".into());
    let state = given("XDG_STATE_HOME").map_or_else(|| home().join(".local/state"), PathBuf::from);
    state.join("faultd/blade")
}

fn made_folder() -> Result<PathBuf, Mistake> {
    let folder = folder();
    let made = DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(&folder);
    let advice = || {
        format!(
            "cannot make {}; set FAULTD_BLADE_STATE_DIR",
            folder.display()
        )
    };
    made.with_context(advice).map_err(failed)?;
    Ok(folder)
}

pub fn open(name: &str) -> Result<File, Mistake> {
    let path = made_folder()?.join(name);
    let file = File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(&path);
    file.with_context(|| format!("cannot open {}", path.display()))
        .map_err(failed)
}

/// Whether a process holds the file's lock.
pub fn is_held(name: &str) -> bool {
    File::open(folder().join(name)).is_ok_and(|file| file.try_lock_shared().is_err())
}

/// The check also makes the UID safe as a file's name.
fn file_name(uid: &str, extension: &str) -> Result<String, Mistake> {
    validate::message(&GetExperimentRequest { uid: uid.into() })
        .or_else(|error| mistake(ILLEGAL, error.0))?;
    Ok(format!("{uid}.{extension}"))
}

/// Whoever has the file, or a copy of its descriptor, is starting the UID.
pub fn begin_start(uid: &str) -> Result<File, Mistake> {
    let file = open(&file_name(uid, "starting")?)?;
    file.lock().map_err(failed)?;
    Ok(file)
}

pub fn is_starting(uid: &str) -> bool {
    file_name(uid, "starting").is_ok_and(|name| is_held(&name))
}

/// Every start has a time limit of its own.
pub async fn await_start(uid: &str) {
    while is_starting(uid) {
        tokio::time::sleep(LOCK_POLL).await;
    }
}

/// The files of all UIDs. There are none for a user who has no such folder.
fn files() -> impl Iterator<Item = PathBuf> {
    let entries = std::fs::read_dir(folder()).into_iter().flatten().flatten();
    let is_of_a_uid = |path: &PathBuf| {
        path.extension()
            .is_some_and(|end| end == "json" || end == "starting")
    };
    entries.map(|entry| entry.path()).filter(is_of_a_uid)
}

/// Those that have a note.
pub fn uids() -> Vec<String> {
    let uid = |path: PathBuf| {
        Some(
            path.file_name()?
                .to_str()?
                .strip_suffix(".json")?
                .to_owned(),
        )
    };
    files().filter_map(uid).collect()
}

fn forget_old() {
    let age = |path: &Path| path.metadata().ok()?.modified().ok()?.elapsed().ok();
    for path in files().filter(|path| age(path).is_some_and(|age| age > KEPT_FOR)) {
        let _ = std::fs::remove_file(path);
    }
}

impl Note {
    pub fn new(uid: &str, mut invocation: Invocation) -> Self {
        invocation.flags.retain(|name, _| !is_secret(name));
        Self {
            uid: uid.to_owned(),
            invocation,
            time: humantime::format_rfc3339_nanos(SystemTime::now()).to_string(),
            error: None,
            place: None,
            ended: None,
        }
    }

    /// One that cannot be read counts as none, so that it never keeps a fault from being ended.
    pub fn read(uid: &str) -> Option<Self> {
        let bytes = std::fs::read(folder().join(file_name(uid, "json").ok()?)).ok()?;
        serde_json::from_slice(&bytes).ok()
    }

    pub fn of_cluster(uid: &str) -> Option<Self> {
        Self::read(uid).filter(|note| note.place.is_some())
    }

    pub fn write(&self) -> Result<(), Mistake> {
        forget_old();
        let path = made_folder()?.join(file_name(&self.uid, "json")?);
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(folder())?;
            file.write_all(&serde_json::to_vec(self)?)?;
            file.as_file().sync_all()?;
            anyhow::Ok(file.persist(&path)?)
        };
        write()
            .with_context(|| format!("cannot write {}", path.display()))
            .map_err(failed)?;
        Ok(())
    }

    pub fn remove(&self) {
        let _ = std::fs::remove_file(folder().join(format!("{}.json", self.uid)));
    }

    /// Whether it is the last word on a UID that no cloud has, and that the agent has failed on. An
    /// agent that cannot be reached may know better, and so may a cloud that was not asked.
    pub fn explains(&self, failure: &Mistake) -> bool {
        let command = self.invocation.command.as_str();
        if command == "k8s" || cloud::is_provider(command) {
            helper::is_allowed()
        } else {
            failure.code == UNKNOWN_UID
        }
    }

    /// `is_starting` must have been read before the note, and before anyone else was asked.
    pub fn standing(&self, is_starting: bool) -> Standing {
        let (status, error) = match &self.error {
            _ if is_starting => ("Created", ""),
            Some(error) => ("Error", error.as_str()),
            // Its Experiment has been deleted.
            None if self.place.is_some() => ("Destroyed", ""),
            None => ("Error", "the process that was to start it has died"),
        };
        Standing {
            status: status.to_owned(),
            error: error.to_owned(),
            create_time: self.time.clone(),
            update_time: self.time.clone(),
        }
    }

    pub fn status(&self, standing: &Standing) -> Value {
        self.invocation.status(&self.uid, standing)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_released_note_is_read_and_written_back_whole() {
        let time = "2027-01-01T10:00:00.000000000Z";
        let stored = json!({
            "uid": "drill-1",
            "invocation": {"command": "k8s", "subcommand": "pod-pod delete", "flags": {"names": "web"}},
            "time": time,
            "error": "why",
            "place": {"cluster": "https://cluster.test/", "namespace": "shop", "kubeconfig": "/config", "proxy": "http://127.0.0.1:8001"},
            "ended": {"status": "Error", "error": "why", "createTime": time, "updateTime": time},
        });
        assert_eq!(json!(Note::deserialize(&stored).unwrap()), stored);
    }
}
