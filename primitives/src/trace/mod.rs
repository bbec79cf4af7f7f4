//! Tracing a target's threads from a worker, in such a way that the worker may die at any moment.
//!
//! A fault gives a [`Handler`], which is asked what to do whenever a thread has stopped. When the
//! worker dies the kernel lets every thread go, with any signal that it was about to get.

mod choice;
mod gate;
mod knock;
mod scope;
mod seizure;
mod tally;
mod tracer;
mod work;

use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::choice::Choice;
pub use self::knock::Knocks;
pub use self::scope::{Scope, check_node};
pub use self::tally::{CallWorker, Tally, read_worker};
pub use self::work::{PUBLISH_EVERY, work};
use crate::linux::ptrace::Thread;

/// What happens to a call that is chosen.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Effect {
    Fail(i32),
    Delay(Duration),
}

impl Effect {
    pub fn new(error: &str, delay: Duration) -> crate::Result<Self> {
        Ok(match error {
            "" => Self::Delay(delay),
            _ => Self::Fail(faultd_proto::calls::errno(error)?),
        })
    }
}

/// Why a thread is put before its handler.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    /// It was running already.
    Found,
    /// A traced thread has just made it.
    Born,
    /// It has begun a new program, and run none of it yet.
    Started,
    /// It has begun a new program, and may have run a little.
    Late,
    /// The handler asked for it.
    Recalled,
}

#[derive(Debug, Clone, Copy)]
pub struct Tracee {
    pub thread: Thread,
    pub pid: u32,
    /// Whether its process has one of the names that were asked for.
    pub is_wanted: bool,
}

/// What is to become of a stopped thread.
#[derive(Default)]
pub struct Verdict {
    pub hold: Duration,
    /// Whether the signal that it stopped for is withheld.
    pub swallows: bool,
}

/// A thread may be killed while it is stopped, so the tracer ignores errors that say "gone".
pub trait Handler {
    /// Called once, when the threads that were there at the start have been adopted.
    fn begin(&mut self) -> crate::Result<()> {
        Ok(())
    }

    /// False while it has more to do for those threads.
    fn has_settled(&self) -> bool {
        true
    }

    fn adopt(&mut self, tracee: Tracee, arrival: Arrival) -> io::Result<()>;

    fn forget(&mut self, thread: Thread);

    /// Whether the thread is to stop as it enters and leaves each system call, which is slow.
    fn watches_calls(&self, _thread: Thread) -> bool {
        false
    }

    fn on_call(&mut self, _thread: Thread) -> io::Result<Verdict> {
        Ok(Verdict::default())
    }

    /// Asked for every signal, because one of the target's own may overtake the handler's.
    fn on_signal(&mut self, _thread: Thread, _signal: i32) -> io::Result<Verdict> {
        Ok(Verdict::default())
    }

    /// The threads to stop and adopt again. Asked a few times a second.
    fn recall(&mut self) -> io::Result<Vec<Thread>> {
        Ok(Vec::new())
    }

    fn tally(&self) -> io::Result<Tally>;

    /// At an orderly end, while the threads are still traced.
    fn finish(&mut self) {}
}
