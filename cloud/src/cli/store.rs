//! The state folder: one file for each UID, kept for good, so that the UID cannot act again.

use std::fs::{DirBuilder, File};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context as _;
use faultd_proto::v1::GetExperimentRequest;
use faultd_proto::validate;
use jiff::Timestamp;

use super::record::Record;
use crate::Cloud;

const LOCK_POLL: Duration = Duration::from_millis(20);

/// A step whose calls all time out takes about this long.
const LOCK_TIMEOUT: Duration = Duration::from_mins(2);

pub struct Store {
    folder: PathBuf,
}

/// A UID's file. Each change to it happens under its lock.
pub struct Slot {
    folder: PathBuf,
    path: PathBuf,
    pub lock_timeout: Duration,
}

impl Store {
    pub fn open() -> Self {
        let given = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let usual = given("XDG_STATE_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(".local/state")));
        let folder = given("FAULTD_CLOUD_STATE_DIR")
            .map(PathBuf::from)
            .or_else(|| Some(usual?.join("faultd/cloud")));
        Self {
            folder: folder.unwrap_or("/var/lib/faultd-cloud".into()),
        }
    }

    pub fn slot(&self, uid: &str) -> anyhow::Result<Slot> {
        // That also makes it safe as a file's name.
        validate::message(&GetExperimentRequest { uid: uid.into() })?;
        Ok(self.slot_at(self.folder.join(format!("{uid}.json"))))
    }

    fn slot_at(&self, path: PathBuf) -> Slot {
        Slot {
            folder: self.folder.clone(),
            path,
            lock_timeout: LOCK_TIMEOUT,
        }
    }

    pub fn all(&self) -> anyhow::Result<Vec<Record>> {
        let entries = match std::fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.with_context(|| format!("cannot read {}", self.folder.display()))?,
        };
        let mut records = Vec::new();
        for entry in entries {
            let path = entry?.path();
            if path
                .extension()
                .is_some_and(|extension| extension == "json")
            {
                records.extend(self.slot_at(path).read()?);
            }
        }
        Ok(records)
    }
}

impl Slot {
    pub fn read(&self) -> anyhow::Result<Option<Record>> {
        let read = || match std::fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => anyhow::Ok(Some(serde_json::from_slice(&bytes?)?)),
        };
        read().with_context(|| format!("cannot read {}", self.path.display()))
    }

    pub fn read_known(&self) -> anyhow::Result<Record> {
        let record = self.read()?;
        record.with_context(|| format!("{} has been deleted", self.path.display()))
    }

    /// Held until the file is dropped.
    pub async fn lock(&self) -> anyhow::Result<File> {
        let lock = async {
            DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(&self.folder)?;
            let file = File::create(self.path.with_extension("lock"))?;
            // Its holder may have been suspended from the terminal.
            let start = Instant::now();
            while let Err(error) = file.try_lock() {
                if start.elapsed() > self.lock_timeout {
                    return Err(error.into());
                }
                tokio::time::sleep(LOCK_POLL).await;
            }
            std::io::Result::Ok(file)
        };
        let locked = lock.await;
        locked.with_context(|| format!("cannot lock {}", self.path.display()))
    }

    /// Held by the keeper for as long as it lives.
    pub fn claim_keeping(&self) -> std::io::Result<File> {
        let file = File::create(self.path.with_extension("keeper"))?;
        file.lock()?;
        Ok(file)
    }

    pub fn is_kept(&self) -> bool {
        let file = File::open(self.path.with_extension("keeper"));
        file.is_ok_and(|file| file.try_lock_shared().is_err())
    }

    /// On the disk when this returns.
    pub fn write(&self, record: &Record) -> anyhow::Result<()> {
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&serde_json::to_vec_pretty(record)?)?;
            file.as_file().sync_all()?;
            file.persist(&self.path)?;
            anyhow::Ok(File::open(&self.folder)?.sync_all()?)
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn write_if_changed(&self, record: &mut Record, stored: &mut Record) -> anyhow::Result<()> {
        if record != stored {
            record.update_time = Timestamp::now();
            self.write(record)?;
            stored.clone_from(record);
        }
        Ok(())
    }

    pub async fn change(&self, edit: impl FnOnce(&mut Record)) -> anyhow::Result<Record> {
        let _lock = self.lock().await?;
        let mut stored = self.read_known()?;
        let mut record = stored.clone();
        edit(&mut record);
        self.write_if_changed(&mut record, &mut stored)?;
        Ok(record)
    }

    /// Takes the drill one step further. Returns the record, and whether the next step can follow at once.
    pub async fn step(&self, cloud: &Cloud) -> anyhow::Result<(Record, bool)> {
        let _lock = self.lock().await?;
        let mut stored = self.read_known()?;
        let mut record = stored.clone();
        // If one victim has failed, `create` fails, and then nothing may stay on.
        let is_ending =
            record.is_destroyed || (!record.has_succeeded && record.failure().is_some());
        let tasks = record.drill.look(cloud, is_ending).await;
        self.write_if_changed(&mut record, &mut stored)?;
        let has_advanced = record.drill.act(cloud, tasks).await;
        record.has_succeeded |= record.has_started() && record.failure().is_none();
        self.write_if_changed(&mut record, &mut stored)?;
        Ok((record, has_advanced))
    }
}
