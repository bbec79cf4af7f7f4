//! Looks at every tripwire in one round, because a wake-up for each would cost more than the look.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use faultd_primitives::Tripwire;
use tokio::sync::oneshot;

use crate::engine::locked;

const INTERVAL: Duration = Duration::from_secs(2);

/// The alarm is raised by dropping its sender.
type Wired = (Box<dyn Tripwire>, oneshot::Sender<()>);

/// Those that the next round takes on. `None` while no thread makes rounds.
#[derive(Clone, Default)]
pub struct Tripwires(Arc<Mutex<Option<Vec<Wired>>>>);

impl Tripwires {
    /// The receiver is woken once it has tripped. Dropping that takes the tripwire down.
    pub fn add(&self, tripwire: Box<dyn Tripwire>) -> std::io::Result<oneshot::Receiver<()>> {
        let mut added = locked(&self.0);
        if added.is_none() {
            let all = self.clone();
            let thread = std::thread::Builder::new().name("tripwires".into());
            thread.spawn(move || all.make_rounds())?;
        }
        let (alarm, tripped) = oneshot::channel();
        added.get_or_insert_default().push((tripwire, alarm));
        Ok(tripped)
    }

    /// Returns when none is left.
    fn make_rounds(&self) {
        let mut watched = Vec::new();
        loop {
            std::thread::sleep(INTERVAL);
            {
                let mut added = locked(&self.0);
                watched.append(added.get_or_insert_default());
                if watched.is_empty() {
                    *added = None;
                    return;
                }
            }
            watched.retain(|(tripwire, alarm)| !alarm.is_closed() && !tripwire.is_tripped());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;

    struct Switch(Arc<AtomicBool>);

    impl Tripwire for Switch {
        fn is_tripped(&self) -> bool {
            self.0.load(Ordering::Relaxed)
        }
    }

    #[test]
    fn only_the_one_that_has_tripped_raises_its_alarm() {
        let tripwires = Tripwires::default();
        let add = |is_tripped: bool| {
            let switch = Switch(Arc::new(is_tripped.into()));
            tripwires.add(Box::new(switch)).unwrap()
        };
        let mut quiet = add(false);
        add(true).blocking_recv().unwrap_err();
        assert_eq!(quiet.try_recv(), Err(oneshot::error::TryRecvError::Empty));
    }
}
