//! The engine's hold on a preparation or an apply that is under way.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tokio::sync::{mpsc, oneshot};

use crate::Result;
use crate::error::error;

/// A plan to store, and where to say that it is durable.
pub type Checkpoint<P> = (P, oneshot::Sender<Result<()>>);

#[non_exhaustive]
pub struct Supervision<P> {
    /// Set once the fault is to end, so that it need not wait to reach its level.
    pub hurry: Arc<AtomicBool>,
    /// Set once the engine has given up waiting. The work must stop at its next step.
    pub abandoned: Arc<AtomicBool>,
    checkpoints: mpsc::UnboundedSender<Checkpoint<P>>,
}

impl<P> Supervision<P> {
    pub fn new() -> (Self, mpsc::UnboundedReceiver<Checkpoint<P>>) {
        let (checkpoints, received) = mpsc::unbounded_channel();
        (
            Self {
                hurry: Arc::default(),
                abandoned: Arc::default(),
                checkpoints,
            },
            received,
        )
    }

    /// Returns once `plan` has replaced the one in the journal.
    pub async fn checkpoint(&self, plan: P) -> Result<()> {
        let (reply, stored) = oneshot::channel();
        // If the engine is gone, the reply is dropped and says so.
        let _ = self.checkpoints.send((plan, reply));
        stored
            .await
            .unwrap_or_else(|_| Err(error!(Unavailable, "the agent is shutting down")))
    }
}
