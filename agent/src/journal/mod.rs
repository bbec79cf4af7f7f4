//! The journal: every UID that this node has seen, and all that is needed to end the live ones.

mod database;
mod place;
mod reserve;
mod writer;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::anyhow;
use faultd_proto::v1::{Experiment, ListExperimentsRequest, ListExperimentsResponse};
use faultd_proto::{quantity, text};
use prost::Message;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use self::database::Database;
use self::place::Place;
use self::reserve::Reserve;
use self::writer::{Task, Writer};
use crate::Refusal;
use crate::engine::{Change, Inheritance, Row, Store, Written, locked};
use crate::refusal::refusal;

pub const FILE: &str = "journal.db";

const REMEDY: &str = "restore it from a copy, or run `faultd recover-all --sweep` and move the \
                      state folder aside, which forgets its UIDs";

const NEWER_PLAN_REMEDY: &str = "a newer release has a fault live that this one cannot end. \
                                 Its watchdog ends that within the orphan grace, \
                                 and then this one can start; or run that release";

const HALT_OWNER: &str = "halt_owner";

const DEFAULT_PAGE: u32 = 100;
const MAX_PAGE: u32 = 1000;

/// Keeps a page under gRPC's usual limit of 4 MiB, with room for one more record.
const MAX_PAGE_BYTES: usize = 2 << 20;

/// Records read for one page, so that a rare filter does not keep the journal from its writes.
const MAX_SCANNED: usize = 2000;

/// How many ended experiments keep their full records. The others stay as fences.
#[derive(Debug, Clone, Copy, clap::Args, Serialize, Deserialize)]
pub struct History {
    /// How many ended experiments keep their full records
    #[arg(
        long = "history-count",
        env = "FAULTD_HISTORY_COUNT",
        default_value = "10000"
    )]
    pub count: u32,
    /// How long an ended experiment keeps its full record
    #[arg(
        long = "history-age",
        env = "FAULTD_HISTORY_AGE",
        default_value = "90d",
        value_name = "DURATION",
        value_parser = quantity::duration
    )]
    pub age: Duration,
}

#[derive(Debug, thiserror::Error)]
#[error("it has format {0}, from a newer release")]
struct NewerFormat(usize);

pub struct Journal {
    tasks: Sender<Task>,
    writable: Arc<AtomicBool>,
    halt_owner: Mutex<HaltOwner>,
}

/// Who took a halt. It names the halt, because an older release may have taken another since.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct HaltOwner {
    cause: String,
    owner: String,
}

/// Says what is wrong with the journal in `folder`, and what to do.
pub fn unusable(folder: &Path, error: impl Into<anyhow::Error>) -> anyhow::Error {
    let error = error.into();
    // Sound JSON of an unknown shape is no damage, and moving it aside would forget every UID.
    let is_newer_plan = error.downcast_ref().is_some_and(serde_json::Error::is_data);
    let remedy = if error.is::<NewerFormat>() {
        "run that release"
    } else if is_newer_plan {
        NEWER_PLAN_REMEDY
    } else {
        REMEDY
    };
    anyhow!(
        "cannot use the journal {}: {error}. It is left as it is; {remedy}",
        folder.join(FILE).display()
    )
}

/// Reads the journal while another process may own it, to learn whether this release can.
pub fn preview(folder: &Path) -> anyhow::Result<Inheritance> {
    let read = |database: &Database| {
        database.check(folder)?;
        Ok(database.inheritance()?)
    };
    read_unowned(folder, read).map_err(|error| unusable(folder, error))
}

/// The experiments that another process's journal has live. None if it cannot be read.
pub(crate) fn live_uids(folder: &Path) -> Vec<String> {
    read_unowned(folder, |database| Ok(database.live_uids()?)).unwrap_or_default()
}

fn read_unowned<T: Default>(
    folder: &Path,
    read: impl Fn(&Database) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    if !folder.join(FILE).exists() {
        return Ok(T::default());
    }
    let attempt = || read(&Database::read_only(folder)?);
    // The owner may be in the middle of a checkpoint.
    let retry = |_| {
        std::thread::sleep(Duration::from_millis(200));
        attempt()
    };
    attempt().or_else(retry).or_else(retry)
}

impl Journal {
    /// The caller must be the journal's only owner. On a disk that takes no writes, it opens for
    /// reading.
    pub fn open(folder: &Path, history: History) -> anyhow::Result<(Self, Inheritance)> {
        let opened = Database::open(folder).map(|database| (database, true));
        let opened = opened.or_else(|error| {
            Database::read_only(folder)
                .map(|database| (database, false))
                .map_err(|_| error)
        });
        let (database, writable) = opened.map_err(|error| unusable(folder, error))?;
        let inheritance = database
            .inheritance()
            .map_err(|error| unusable(folder, error))?;
        let halt_owner = database
            .setting(HALT_OWNER)
            .map_err(|error| unusable(folder, error))?;
        let halt_owner = halt_owner.and_then(|json| serde_json::from_str(&json).ok());
        let damage = (!writable).then(|| {
            refusal!(
                Journal,
                "the journal's disk was full or read-only at start, so nothing new starts; \
                 repair it and restart the agent"
            )
        });
        let mut writer = Writer {
            database,
            reserve: Reserve::in_folder(folder),
            place: Place::of(folder),
            history,
            damage,
            writable: Arc::default(),
        };
        let writable = writer.writable.clone();
        writable.store(writer.has_room().is_ok(), Ordering::Relaxed);
        let (tasks, queue) = std::sync::mpsc::channel();
        std::thread::Builder::new()
            .name("journal".into())
            .spawn(move || writer.run(&queue))?;
        Ok((
            Self {
                tasks,
                writable,
                halt_owner: Mutex::new(halt_owner.unwrap_or_default()),
            },
            inheritance,
        ))
    }

    /// Whether the latest write succeeded.
    pub fn is_writable(&self) -> bool {
        self.writable.load(Ordering::Relaxed)
    }

    /// Empty if the halt with this cause has none.
    pub(crate) fn halt_owner(&self, cause: &str) -> String {
        let latest = locked(&self.halt_owner);
        if latest.cause == cause {
            latest.owner.clone()
        } else {
            String::new()
        }
    }

    /// Does not wait for the disk: a halt whose owner is lost is still a halt.
    pub(crate) fn set_halt_owner(&self, cause: String, owner: String) {
        let latest = HaltOwner { cause, owner };
        let json = serde_json::json!(latest).to_string();
        *locked(&self.halt_owner) = latest;
        let store = move |writer: &mut Writer| {
            let _ = writer.database.set(HALT_OWNER, &json);
        };
        let _ = self.tasks.send(Task::Read(Box::new(store)));
    }

    async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&mut Writer) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (reply, answer) = oneshot::channel();
        let task = move |writer: &mut Writer| {
            let result = read(writer).map_err(|error| writer.explain(&error));
            let _ = reply.send(result);
        };
        let _ = self.tasks.send(Task::Read(Box::new(task)));
        answer.await.unwrap_or_else(|_| Err(closed()))
    }

    /// Returns when all that was queued is written, and the history is pruned.
    pub async fn flush(&self) -> Result<(), Refusal> {
        self.read(|writer| {
            while writer.tidy() {}
            Ok(())
        })
        .await
    }

    /// `live` has the records that are fresher than the stored ones.
    pub async fn list(
        &self,
        request: ListExperimentsRequest,
        mut live: BTreeMap<String, Experiment>,
    ) -> Result<ListExperimentsResponse, Refusal> {
        let start = match request.page_token.as_str() {
            "" => i64::MAX,
            token => token.parse().map_err(|_| {
                refusal!(
                    Invalid,
                    "{} is not a page token; use next_page_token of the page before",
                    text::quoted(token)
                )
            })?,
        };
        let size = if request.page_size == 0 {
            DEFAULT_PAGE
        } else {
            request.page_size.min(MAX_PAGE)
        } as usize;
        let filter = request.filter.unwrap_or_default();
        self.read(move |writer| {
            let mut page = ListExperimentsResponse::default();
            let mut bytes = 0;
            let mut scanned = 0;
            writer.database.scan(start, |position, stored| {
                if page.experiments.len() == size
                    || bytes > MAX_PAGE_BYTES
                    || scanned == MAX_SCANNED
                {
                    page.next_page_token = (position + 1).to_string();
                    return false;
                }
                scanned += 1;
                let record = live.remove(&stored.uid).unwrap_or(stored);
                if filter.matches(&record) {
                    bytes += record.encoded_len();
                    page.experiments.push(record);
                }
                true
            })?;
            Ok(page)
        })
        .await
    }
}

fn closed() -> Refusal {
    refusal!(Journal, "the journal is closed; restart the agent")
}

impl Store for Journal {
    fn write(&self, change: Change) -> Written {
        let (reply, answer) = oneshot::channel();
        let _ = self.tasks.send(Task::Write(change.into(), reply));
        Box::pin(async { answer.await.unwrap_or_else(|_| Err(closed())) })
    }

    async fn find(&self, uid: &str) -> Result<Option<Row>, Refusal> {
        let uid = uid.to_owned();
        self.read(move |writer| writer.database.find(&uid)).await
    }
}

#[cfg(test)]
mod tests;
