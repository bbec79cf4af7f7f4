//! The journal's thread. Changes that arrive together share one sync.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};

use rusqlite::ErrorCode;
use tokio::sync::oneshot;

use super::History;
use super::database::{Database, tidy_after};
use super::place::Place;
use super::reserve::Reserve;
use crate::Refusal;
use crate::engine::Change;
use crate::refusal::refusal;

/// How far the history may pass its count while the journal is never idle.
const PRUNE_SLACK: i64 = 250;

type Reply = oneshot::Sender<Result<(), Refusal>>;

pub enum Task {
    Write(Box<Change>, Reply),
    Read(Box<dyn FnOnce(&mut Writer) + Send>),
}

pub struct Writer {
    pub database: Database,
    pub reserve: Reserve,
    pub place: Place,
    pub history: History,
    /// Set for good once the file is seen to be damaged.
    pub damage: Option<Refusal>,
    pub writable: Arc<AtomicBool>,
}

impl Writer {
    pub fn run(mut self, tasks: &Receiver<Task>) {
        let mut dirty = true;
        loop {
            let first = match tasks.recv_timeout(tidy_after(dirty, self.history)) {
                Ok(task) => task,
                Err(RecvTimeoutError::Timeout) => {
                    dirty = self.tidy();
                    continue;
                }
                Err(RecvTimeoutError::Disconnected) => return,
            };
            let mut writes = Vec::new();
            let mut reads = Vec::new();
            for task in std::iter::once(first).chain(tasks.try_iter().take(4096)) {
                match task {
                    Task::Write(change, reply) => writes.push((*change, reply)),
                    Task::Read(read) => reads.push(read),
                }
            }
            dirty |= !writes.is_empty();
            self.write(writes);
            reads.into_iter().for_each(|read| read(&mut self));
            if self.database.excess(self.history) > PRUNE_SLACK {
                self.tidy();
            }
        }
    }

    /// Returns whether there is more to do. What fails here is tried again later, and loses
    /// nothing.
    pub fn tidy(&mut self) -> bool {
        if self.damage.is_some() {
            return false;
        }
        let Ok(has_more) = self.database.prune(self.history) else {
            return false;
        };
        self.database.checkpoint().is_ok() && has_more
    }

    fn write(&mut self, mut writes: Vec<(Change, Reply)>) {
        let begins = |(change, _): &(Change, Reply)| matches!(change, Change::Begin(_));
        if writes.iter().any(begins)
            && let Err(refusal) = self.has_room()
        {
            self.writable.store(false, Ordering::Relaxed);
            for (_, reply) in writes.extract_if(.., |write| begins(write)) {
                let _ = reply.send(Err(refusal.clone()));
            }
        }
        if writes.is_empty() {
            return;
        }
        let result = loop {
            match self
                .database
                .commit(writes.iter().map(|(change, _)| change))
            {
                Err(error)
                    if error.sqlite_error_code() == Some(ErrorCode::DiskFull)
                        && self.reserve.release().unwrap_or(false) => {}
                result => break result.map_err(|error| self.explain(&error)),
            }
        };
        // Committed first all the same, because a journal that was moved may be moved back.
        let result = result.and_then(|()| self.place.check());
        self.writable.store(result.is_ok(), Ordering::Relaxed);
        for (_, reply) in writes {
            // Not every write is awaited.
            let _ = reply.send(result.clone());
        }
    }

    pub fn has_room(&mut self) -> Result<(), Refusal> {
        self.damage.clone().map_or(Ok(()), Err)?;
        self.place.check()?;
        self.reserve.secure().map_err(|error| {
            refusal!(
                Journal,
                "the journal's disk is full or read-only ({error}), so nothing new starts; \
                 free or repair it"
            )
        })
    }

    pub fn explain(&mut self, error: &rusqlite::Error) -> Refusal {
        match (error.sqlite_error_code(), error) {
            (Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase), _)
            | (_, rusqlite::Error::FromSqlConversionFailure(..)) => {
                self.writable.store(false, Ordering::Relaxed);
                self.damage
                    .insert(refusal!(
                        Journal,
                        "the journal is damaged ({error}), so nothing new starts; {}",
                        super::REMEDY
                    ))
                    .clone()
            }
            _ => refusal!(
                Journal,
                "the journal cannot be written or read ({error}); \
                 check that its disk is not full or read-only"
            ),
        }
    }
}
