//! The node's pods, resolved ahead of time, so that finding one needs no call to the runtime.
//!
//! A sandbox or container cannot start without a mount. So while the node's mounts stay as they
//! were when the pods were listed, no name has passed to a newer pod that runs anything.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{Target, in_sandbox};
use crate::Result;
use crate::linux::mounts::MountWatch;
use crate::runtime::{Cri, Sandbox};

/// The pods are listed once the mounts have been still for this long, so a busy node is not asked
/// more.
const STILLNESS: Duration = Duration::from_secs(2);

const RUNTIME_RETRY: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Index(Mutex<Listing>);

#[derive(Default)]
struct Listing {
    /// `None` once the listing is out of date.
    mounts: Option<MountWatch>,
    /// Newest first. One with no target, such as one that is still starting, is left to the
    /// runtime.
    pods: Vec<(Sandbox, Option<Target>)>,
}

impl Listing {
    fn is_current(&mut self) -> bool {
        self.mounts.take_if(|mounts| mounts.has_changed());
        self.mounts.is_some()
    }
}

impl Index {
    fn listing(&self) -> MutexGuard<'_, Listing> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The pod without its containers, or `None` if the runtime must be asked.
    pub(super) fn find(&self, pod: &str) -> Result<Option<Target>> {
        let mut listing = self.listing();
        if !listing.is_current() {
            return Ok(None);
        }
        let found = listing
            .pods
            .iter()
            .find(|(sandbox, _)| sandbox.answers_to(pod));
        let Some((_, Some(target))) = found else {
            return Ok(None);
        };
        let is_running = target
            .sandbox_process
            .map_or(Ok(false), |process| process.is_alive())?;
        Ok(is_running.then(|| target.clone()))
    }

    /// Returns only if the node's mounts cannot be watched.
    pub async fn keep_current(&self, cri: &Cri) -> Result<()> {
        loop {
            let mounts = MountWatch::new()?;
            tokio::time::sleep(STILLNESS).await;
            if mounts.has_changed() {
                continue;
            }
            let Ok(sandboxes) = cri.sandboxes().await else {
                tokio::time::sleep(RUNTIME_RETRY).await;
                continue;
            };
            let mut pods = Vec::new();
            for sandbox in sandboxes {
                let target = if sandbox.ready {
                    self.resolve(cri, &sandbox).await
                } else {
                    None
                };
                pods.push((sandbox, target));
            }
            *self.listing() = Listing {
                mounts: Some(mounts),
                pods,
            };
            while self.listing().is_current() {
                tokio::time::sleep(STILLNESS).await;
            }
        }
    }

    async fn resolve(&self, cri: &Cri, sandbox: &Sandbox) -> Option<Target> {
        let earlier = self
            .listing()
            .pods
            .iter()
            .find(|(known, _)| known.id == sandbox.id)
            .cloned();
        if let Some((_, Some(target))) = earlier {
            return Some(target);
        }
        let target = in_sandbox(cri, sandbox.clone()).await.ok()?;
        // This shows that the runtime's mounts are among those that are watched.
        target
            .pod_network
            .as_ref()?
            .through_mount()
            .ok()?
            .map(|_| target)
    }
}
