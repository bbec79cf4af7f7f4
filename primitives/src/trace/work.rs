//! A tracing worker's life: its privileges, its loop, and its end.

use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use caps::Capability;
use rustix::event::{EventfdFlags, PollFd, PollFlags, Timespec};

use super::tracer::Tracer;
use super::{Handler, Scope, Tally, gate};
use crate::error::{Doing, error};
use crate::fault::worker::{Progress, Reporter, Work};
use crate::linux::signals;
use crate::{Result, clock};

/// To trace; to watch for new programs and set breakpoints; and to read the target's `/proc`.
const KEEPS: [Capability; 3] = [
    Capability::CAP_SYS_PTRACE,
    Capability::CAP_SYS_ADMIN,
    Capability::CAP_DAC_OVERRIDE,
];

pub const PUBLISH_EVERY: Duration = Duration::from_millis(200);
const SWEEP_EVERY: Duration = Duration::from_secs(1);

/// A thread that is stuck in the kernel does not stop, and the fault begins without it.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(3);

const WIND_DOWN_TIMEOUT: Duration = Duration::from_secs(1);

/// The target's signals pass through the worker, so one that is stuck must not outlast its fault
/// by more than this.
const KILLED_AFTER: Duration = Duration::from_secs(2);

/// What wakes the loop.
struct Events {
    stops: OwnedFd,
    /// An eventfd, which other threads write to.
    bell: Arc<OwnedFd>,
    must_end: Arc<AtomicBool>,
}

impl Events {
    fn wait(&self, until: Duration) -> Result<()> {
        let left = until.saturating_sub(clock::since_boot());
        let timeout = Timespec::try_from(left).doing("wait for the target")?;
        let mut sources = [
            PollFd::new(&self.stops, PollFlags::IN),
            PollFd::new(&*self.bell, PollFlags::IN),
        ];
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut sources, Some(&timeout)))
            .doing("wait for the target")?;
        for source in sources.iter().filter(|source| !source.revents().is_empty()) {
            let mut event = [0; size_of::<libc::signalfd_siginfo>()];
            rustix::io::read(source, &mut event).doing("wait for the target")?;
        }
        Ok(())
    }
}

/// `start` is given the deadline, once the agent has said go.
pub fn work<H: Handler>(
    scope: Scope,
    start: impl FnOnce(Duration) -> Result<H> + Send + 'static,
) -> Result<Work<Tally>> {
    let bell = rustix::event::eventfd(0, EventfdFlags::CLOEXEC).doing("make an eventfd")?;
    let events = Events {
        stops: signals::child_events().doing("watch for stops")?,
        bell: Arc::new(bell),
        must_end: Arc::default(),
    };
    let (is_running, ends) = mpsc::channel::<()>();
    let bell = events.bell.clone();
    let must_end = events.must_end.clone();
    let wind_down = move || {
        must_end.store(true, Ordering::Relaxed);
        let _ = rustix::io::write(&bell, &1u64.to_ne_bytes());
        let _ = ends.recv_timeout(WIND_DOWN_TIMEOUT);
    };
    let run = move |reporter: &Reporter<Tally>| {
        let _is_running = is_running;
        signals::kill_at(reporter.deadline + KILLED_AFTER).doing("set a timer")?;
        // The kernel lets the tracees go when their tracer's thread exits, whatever went wrong.
        std::thread::scope(|threads| {
            let tracing = std::thread::Builder::new().spawn_scoped(threads, || {
                trace(scope, start(reporter.deadline)?, &events, reporter)
            });
            let ended = tracing.doing("start a thread")?.join();
            ended.unwrap_or_else(|_| Err(error!(System, "the tracer panicked")))
        })
    };
    let work = Work::new(run).winding_down(WIND_DOWN_TIMEOUT, wind_down);
    Ok(KEEPS.into_iter().fold(work, Work::also_keeping))
}

fn trace(
    scope: Scope,
    handler: impl Handler,
    events: &Events,
    reporter: &Reporter<Tally>,
) -> Result<()> {
    let newcomers = gate::open(&scope, events.bell.clone())?;
    let mut tracer = Tracer::new(scope, handler);
    tracer.sweep(true)?;
    let mut next_sweep = clock::since_boot() + SWEEP_EVERY;
    let settled_by = clock::since_boot() + SETTLE_TIMEOUT;
    let mut next_report = Duration::ZERO;
    let mut progress = Progress::Working;
    loop {
        let now = clock::since_boot();
        if now >= reporter.deadline || events.must_end.load(Ordering::Relaxed) {
            break;
        }
        newcomers.try_iter().for_each(|new| tracer.welcome(new));
        let is_busy = tracer.attend_to_stops()?;
        if now >= next_sweep {
            tracer.sweep(false)?;
            next_sweep = now + SWEEP_EVERY;
        }
        if progress == Progress::Working && (tracer.has_settled() || now >= settled_by) {
            tracer.handler.begin()?;
            progress = Progress::Settled;
            next_report = now;
        }
        if now >= next_report {
            tracer.recall()?;
            reporter.publish(progress, tracer.tally()?)?;
            next_report = now + PUBLISH_EVERY;
        }
        let next_release = tracer.release().unwrap_or(next_report);
        if !is_busy {
            events.wait(next_release.min(next_report).min(reporter.deadline))?;
        }
    }
    let tally = tracer.tally()?;
    tracer.handler.finish();
    reporter.publish(progress, tally)
}
