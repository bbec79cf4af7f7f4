//! Writes entries, and says how long each kind of step waits for the disk.

use std::time::Duration;

use tokio::time::timeout;

use super::lifecycle::Entry;
use super::{Change, Engine, Live, Row, Store, World, Written};
use crate::Refusal;
use crate::refusal::refusal;

/// How long an ending waits for a journal that does not answer. It then goes on without.
pub(super) const ENDING_WRITE_TIMEOUT: Duration = Duration::from_secs(2);

/// How long a start waits for it. It then fails.
pub(super) const STARTING_WRITE_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) fn stalled() -> Refusal {
    refusal!(Journal, "the journal does not answer; check its disk")
}

pub(super) async fn within<T>(
    limit: Duration,
    answer: impl Future<Output = Result<T, Refusal>>,
) -> Result<T, Refusal> {
    timeout(limit, answer)
        .await
        .unwrap_or_else(|_| Err(stalled()))
}

impl<W: World, S: Store> Engine<W, S> {
    pub(super) fn write(&self, entry: &Entry<W::Plan>, change: fn(Row) -> Change) -> Written {
        match entry.to_row() {
            Ok(row) => self.store.write(change(row)),
            Err(error) => {
                let refusal = refusal!(Internal, "cannot encode the plan: {error}");
                Box::pin(std::future::ready(Err(refusal)))
            }
        }
    }

    /// Queues the entry as it is now, whether or not the result is awaited.
    pub(super) fn save(&self, live: &Live<W::Plan>) -> Written {
        self.write(&live.borrow(), Change::Update)
    }

    /// For a change that a restart can do without.
    pub(super) fn save_unawaited(&self, live: &Live<W::Plan>) {
        let _queued = self.save(live);
    }

    /// Lets callers see what was withheld, now that its write is over.
    pub(super) fn disclose(&self, live: &Live<W::Plan>, stored: &Result<(), Refusal>) {
        let stored = stored
            .as_ref()
            .copied()
            .map_err(|refusal| refusal.message.as_str());
        self.update(live, |entry, now| entry.disclose(stored, now));
    }
}
