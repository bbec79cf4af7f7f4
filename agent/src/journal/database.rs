//! The journal's SQLite file: its format, and its reads and writes.

use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, bail, ensure};
use faultd_primitives::clock::true_time;
use faultd_proto::v1::{Experiment, State};
use prost::Message;
use rusqlite::config::DbConfig;
use rusqlite::types::Type;
use rusqlite::{Connection, OpenFlags, OptionalExtension, params};

use super::{FILE, History};
use crate::engine::{Change, Inheritance, Row};

/// "falt"
const APPLICATION_ID: i32 = 0x6661_6c74;

/// The Nth script takes the format from N - 1 to N. A released script never changes.
const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE records (
        position INTEGER PRIMARY KEY AUTOINCREMENT,
        uid TEXT NOT NULL UNIQUE,
        digest BLOB NOT NULL,
        outcome INTEGER NOT NULL,
        acted INTEGER NOT NULL,
        ended_at INTEGER, -- milliseconds since 1970; NULL while it is live
        custody TEXT,     -- JSON; NULL once it has ended
        record BLOB NOT NULL -- faultd.v1.Experiment
    );
    CREATE INDEX records_by_end ON records (ended_at);
    CREATE TABLE fences (
        uid TEXT PRIMARY KEY, digest BLOB NOT NULL, outcome INTEGER NOT NULL, acted INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
"];

/// A larger journal is not read whole at start. Damage in it is found by the lookup that meets it.
const CHECKED_BYTES: u64 = 16 << 20;

/// Pruned in one transaction, so that lowering a limit does not stall the journal.
const PRUNE_STEP: i64 = 500;

pub struct Database {
    connection: Connection,
    /// How many full records have ended, or more.
    ended: i64,
}

fn milliseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_millis()
        .try_into()
        .unwrap_or(i64::MAX)
}

fn read_row(row: &rusqlite::Row) -> rusqlite::Result<Row> {
    let record = Experiment::decode(row.get_ref("record")?.as_blob()?);
    let record = record
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, Type::Blob, error.into()))?;
    Ok(Row {
        record,
        digest: row.get("digest")?,
        custody: row.get("custody")?,
    })
}

fn migrate(connection: &mut Connection, from: usize) -> rusqlite::Result<()> {
    for (script, format) in MIGRATIONS.iter().zip(1..).skip(from) {
        let transaction = connection.transaction()?;
        transaction.execute_batch(script)?;
        transaction.pragma_update(None, "user_version", format)?;
        transaction.commit()?;
    }
    Ok(())
}

/// Under another name first, so that an empty or partial file is never a new journal.
fn create(folder: &Path) -> anyhow::Result<()> {
    ensure!(
        !folder.join(format!("{FILE}-wal")).exists(),
        "it is missing, though its write-ahead log is there"
    );
    let draft = folder.join("journal.new");
    std::fs::File::create(&draft)?;
    let mut connection = Connection::open(&draft)?;
    connection.execute_batch(&format!(
        "PRAGMA journal_mode = MEMORY; PRAGMA application_id = {APPLICATION_ID}"
    ))?;
    migrate(&mut connection, 0)?;
    connection.close().map_err(|(_, error)| error)?;
    std::fs::rename(draft, folder.join(FILE))?;
    Ok(std::fs::File::open(folder)?.sync_all()?)
}

impl Database {
    fn connect(folder: &Path, writable: bool) -> anyhow::Result<(Connection, usize)> {
        let path = folder.join(FILE);
        // SQLite would take an empty file for a new database, and delete its log.
        ensure!(path.metadata()?.len() > 0, "it is empty");
        let (access, vfs) = if writable {
            (OpenFlags::SQLITE_OPEN_READ_WRITE, "unix")
        } else {
            (OpenFlags::SQLITE_OPEN_READ_ONLY, "unix-none")
        };
        let connection = Connection::open_with_flags_and_vfs(
            &path,
            access | OpenFlags::SQLITE_OPEN_NO_MUTEX,
            vfs,
        )?;
        // Closing must leave a damaged file as it was found.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        // Exclusive, so that the log's index is in memory and needs no room on a full disk.
        connection.execute_batch(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL; \
             PRAGMA cache_size = -512; PRAGMA temp_store = MEMORY",
        )?;
        let number = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        ensure!(
            number("application_id")? == APPLICATION_ID,
            "it is not a faultd journal"
        );
        let format =
            usize::try_from(number("user_version")?).context("it has no valid format number")?;
        if format > MIGRATIONS.len() {
            bail!(super::NewerFormat(format));
        }
        Ok((connection, format))
    }

    /// Changes nothing, and takes no lock.
    pub fn read_only(folder: &Path) -> anyhow::Result<Self> {
        Ok(Self {
            connection: Self::connect(folder, false)?.0,
            ended: 0,
        })
    }

    pub fn open(folder: &Path) -> anyhow::Result<Self> {
        if !folder.join(FILE).try_exists()? {
            create(folder)?;
        }
        let (mut connection, format) = Self::connect(folder, true)?;
        connection.pragma_update(None, "journal_mode", "WAL")?;
        migrate(&mut connection, format)?;
        let ended =
            connection.query_one("SELECT count(ended_at) FROM records", [], |row| row.get(0))?;
        Ok(Self { connection, ended })
    }

    pub fn check(&self, folder: &Path) -> anyhow::Result<()> {
        if folder.join(FILE).metadata()?.len() <= CHECKED_BYTES {
            let verdict: String =
                self.connection
                    .query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
            ensure!(
                verdict == "ok",
                "it is damaged ({})",
                verdict.replace('\n', " ")
            );
        }
        Ok(())
    }

    /// It runs before any migration, so its queries must suit every released format.
    pub fn inheritance(&self) -> rusqlite::Result<Inheritance> {
        let mut live = self
            .connection
            .prepare("SELECT * FROM records WHERE ended_at IS NULL")?;
        Ok(Inheritance {
            live: live.query_map([], read_row)?.collect::<Result<_, _>>()?,
            halt: self.setting("halt")?,
        })
    }

    pub fn live_uids(&self) -> rusqlite::Result<Vec<String>> {
        let mut live = self
            .connection
            .prepare("SELECT uid FROM records WHERE ended_at IS NULL")?;
        live.query_map([], |row| row.get(0))?.collect()
    }

    pub fn setting(&self, name: &str) -> rusqlite::Result<Option<String>> {
        let query = "SELECT value FROM settings WHERE name = ?";
        self.connection
            .query_one(query, [name], |row| row.get(0))
            .optional()
    }

    pub fn set(&self, name: &str, value: &str) -> rusqlite::Result<()> {
        self.connection
            .execute("REPLACE INTO settings VALUES (?, ?)", [name, value])?;
        Ok(())
    }

    pub fn find(&self, uid: &str) -> rusqlite::Result<Option<Row>> {
        let full = self
            .connection
            .prepare_cached("SELECT * FROM records WHERE uid = ?")?
            .query_one([uid], read_row)
            .optional()?;
        if full.is_some() {
            return Ok(full);
        }
        let read_fence = |row: &rusqlite::Row| {
            let outcome = row.get("outcome")?;
            let acted = row.get("acted")?;
            let record = Experiment {
                uid: uid.to_owned(),
                state: State::Ended.into(),
                outcome,
                acted,
                pruned: true,
                ..Default::default()
            };
            Ok(Row {
                record,
                digest: row.get("digest")?,
                custody: None,
            })
        };
        self.connection
            .prepare_cached("SELECT * FROM fences WHERE uid = ?")?
            .query_one([uid], read_fence)
            .optional()
    }

    /// Gives each record before `position` to `visit`, newest first, until it returns false.
    pub fn scan(
        &self,
        position: i64,
        mut visit: impl FnMut(i64, Experiment) -> bool,
    ) -> rusqlite::Result<()> {
        let mut statement = self
            .connection
            .prepare_cached("SELECT * FROM records WHERE position < ? ORDER BY position DESC")?;
        let mut rows = statement.query([position])?;
        while let Some(row) = rows.next()?
            && visit(row.get("position")?, read_row(row)?.record)
        {}
        Ok(())
    }

    /// All of the changes or none, with one sync.
    pub fn commit<'a>(
        &mut self,
        changes: impl Iterator<Item = &'a Change>,
    ) -> rusqlite::Result<()> {
        let transaction = self.connection.transaction()?;
        let mut ended = 0;
        for change in changes {
            match change {
                Change::Begin(Row {
                    record,
                    digest,
                    custody,
                })
                | Change::Update(Row {
                    record,
                    digest,
                    custody,
                }) => {
                    let ended_at = custody.is_none().then(|| milliseconds(true_time()));
                    // An ending is final, and a pruned UID never comes back.
                    let mut upsert = transaction.prepare_cached(
                        "INSERT INTO records
                         (uid, digest, outcome, acted, ended_at, custody, record)
                         SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7
                         WHERE NOT EXISTS (SELECT 1 FROM fences WHERE uid = ?1)
                         ON CONFLICT (uid) DO UPDATE
                         SET outcome = ?3, acted = ?4, ended_at = ?5, custody = ?6, record = ?7
                         WHERE ended_at IS NULL",
                    )?;
                    let changed = upsert.execute(params![
                        record.uid,
                        digest,
                        record.outcome,
                        record.acted,
                        ended_at,
                        custody,
                        record.encode_to_vec()
                    ])?;
                    ended += i64::from(changed > 0 && ended_at.is_some());
                }
                Change::Halt(Some(reason)) => {
                    transaction.execute("REPLACE INTO settings VALUES ('halt', ?)", [reason])?;
                }
                Change::Halt(None) => {
                    transaction.execute("DELETE FROM settings WHERE name = 'halt'", [])?;
                }
            }
        }
        transaction.commit()?;
        self.ended += ended;
        Ok(())
    }

    pub fn excess(&self, history: History) -> i64 {
        self.ended - i64::from(history.count)
    }

    /// Turns the oldest full records into fences. Returns whether there may be more to do.
    pub fn prune(&mut self, history: History) -> rusqlite::Result<bool> {
        let cutoff = milliseconds(true_time().checked_sub(history.age).unwrap_or(UNIX_EPOCH));
        let too_old: i64 = self.connection.query_one(
            "SELECT count(*) FROM records WHERE ended_at < ?",
            [cutoff],
            |row| row.get(0),
        )?;
        let count = too_old.max(self.excess(history)).min(PRUNE_STEP);
        if count > 0 {
            const OLDEST: &str = "FROM records WHERE position IN (SELECT position FROM records \
                                  WHERE ended_at NOT NULL ORDER BY ended_at, position LIMIT ?)";
            let transaction = self.connection.transaction()?;
            transaction.execute(
                &format!("INSERT INTO fences SELECT uid, digest, outcome, acted {OLDEST}"),
                [count],
            )?;
            transaction.execute(&format!("DELETE {OLDEST}"), [count])?;
            transaction.commit()?;
            self.ended -= count;
        }
        Ok(count == PRUNE_STEP)
    }

    /// Copies the log into the main file, so that the log alone holds a UID only for a moment.
    pub fn checkpoint(&self) -> rusqlite::Result<()> {
        self.connection
            .execute_batch("PRAGMA wal_checkpoint(PASSIVE)")
    }
}

/// How long the journal waits with nothing to do before it prunes and checkpoints.
pub fn tidy_after(dirty: bool, history: History) -> Duration {
    if dirty {
        Duration::from_millis(500)
    } else {
        history
            .age
            .clamp(Duration::from_secs(1), Duration::from_secs(600))
    }
}
