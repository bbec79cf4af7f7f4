//! Watches over a preparation or an apply, which runs on a thread that nothing can interrupt.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use faultd_primitives::{Checkpoint, Error, ErrorKind, Supervision};
use faultd_proto::v1::Outcome;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{sleep, timeout};

use super::apply::Start;
use super::store::{STARTING_WRITE_TIMEOUT, within};
use super::{Engine, Live, Store, World};

/// How long a step may go on once its fault is to end.
const HURRY_TIMEOUT: Duration = Duration::from_secs(2);

impl<W: World, S: Store> Engine<W, S> {
    /// Runs `work` to its end, and stores its checkpoints.
    ///
    /// Work that takes too long is given up: the record goes to RECOVERING and the effect is
    /// lifted. The undo still waits for the work, which could otherwise act after it.
    pub(super) async fn supervise<T, Work: Future<Output = T>>(
        &self,
        live: &Live<W::Plan>,
        start: &mut Start,
        step: &str,
        work: impl FnOnce(Arc<Supervision<W::Plan>>) -> Work,
    ) -> T {
        let (supervision, checkpoints) = Supervision::new();
        let supervision = Arc::new(supervision);
        let work = work(supervision.clone());
        let mut work = pin!(async {
            tokio::select! {
                result = work => result,
                never = self.store_checkpoints(live, checkpoints) => match never {},
            }
        });

        let limit = start.conduct.apply_timeout;
        tokio::select! {
            biased;
            result = &mut work => return result,
            _ = timeout(limit, self.hurry_at_the_end(live, &supervision)) => {}
        }
        supervision.hurry.store(true, Ordering::Relaxed);
        supervision.abandoned.store(true, Ordering::Relaxed);
        start.turn = None;
        self.update(live, |entry, now| {
            let cause = match entry.ending() {
                Some(_) => format!("its {step} was given up"),
                None => format!("its {step} did not finish within {limit:?}"),
            };
            entry.give_up(Outcome::Failed, &cause, now);
        });
        self.save_unawaited(live);
        tokio::select! {
            result = self.report_if_stuck(live, step, work) => result,
            never = self.keep_lifted(live) => match never {},
        }
    }

    /// Returns when the work has had its time after an ending.
    async fn hurry_at_the_end(&self, live: &Live<W::Plan>, supervision: &Supervision<W::Plan>) {
        self.ending_comes(live).await;
        supervision.hurry.store(true, Ordering::Relaxed);
        // A kill with a grace period cannot be called back.
        if live.borrow().is_one_shot() {
            std::future::pending::<()>().await;
        }
        sleep(HURRY_TIMEOUT).await;
    }

    async fn store_checkpoints(
        &self,
        live: &Live<W::Plan>,
        mut checkpoints: UnboundedReceiver<Checkpoint<W::Plan>>,
    ) -> Infallible {
        while let Some((plan, reply)) = checkpoints.recv().await {
            self.update(live, |entry, _| entry.plan = Some(Arc::new(plan)));
            let stored = within(STARTING_WRITE_TIMEOUT, self.save(live)).await;
            let stored = stored.map_err(|refusal| Error::new(ErrorKind::System, refusal.message));
            // Only work that has ended is not listening.
            let _ = reply.send(stored);
        }
        std::future::pending().await
    }
}
