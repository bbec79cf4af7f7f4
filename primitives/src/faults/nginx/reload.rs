//! Has a master load its configuration, and sees how that ends.

use std::time::Duration;

use rustix::process::Signal;

use super::master::{Master, Role};
use super::reason::Complaints;
use crate::error::{Doing, error};
use crate::fault::Context;
use crate::linux::fanotify::OpenWatch;
use crate::linux::identity::Identity;
use crate::linux::process::Process;
use crate::storage::Cover;
use crate::storage::regular::shown;
use crate::{Result, clock};

/// A master that is not at work is idle within milliseconds.
const IDLE_TIMEOUT: Duration = Duration::from_secs(8);

/// A large configuration with names to resolve takes its time.
const LOAD_TIMEOUT: Duration = Duration::from_secs(60);

/// A master that has loaded a configuration waits this long before it dismisses the old workers.
/// Looking at it sooner would only take CPU time from it.
const MASTERS_PAUSE: Duration = Duration::from_millis(100);

/// For new workers to set up, and for old ones to hear that they are to leave.
const HANDOVER_TIMEOUT: Duration = Duration::from_secs(10);

/// With no new worker, the old ones show by this time whether they were told to leave.
const DISMISSAL_TIME: Duration = Duration::from_millis(200);

fn wait_until_idle(master: &Master, time_limit: Duration) -> Result<()> {
    // The kernel does not show a process's state and its signals at one instant.
    let is_idle = || Ok(master.is_idle()? && master.is_idle()?);
    if !clock::wait_until(time_limit, is_idle)? {
        return Err(error!(
            Refused,
            "nginx (PID {}) is stopped, frozen or still busy after {time_limit:?}; try again once \
             it runs",
            master.process.pid
        ));
    }
    Ok(())
}

pub fn settle(master: &Master) -> Result<()> {
    wait_until_idle(master, IDLE_TIMEOUT)
}

/// Loads what its files hold. Returns the new workers, once only they take requests.
pub fn from_disk(master: &Master, context: &Context) -> Result<Vec<Process>> {
    let earlier = master.workers()?;
    let complaints = Complaints::from_now_on(master);
    master.process.signal(Signal::HUP)?;
    context.step("nginx-signalled")?;
    std::thread::sleep(MASTERS_PAUSE);
    wait_until_idle(master, LOAD_TIMEOUT)?;

    let has_left = || Ok(!master.workers()?.iter().any(|now| earlier.contains(now)));
    let has_new_worker = master.workers()?.iter().any(|now| !earlier.contains(now));
    // A worker that has died meanwhile is replaced too, so a new one alone proves nothing.
    let time_limit = if has_new_worker {
        HANDOVER_TIMEOUT
    } else {
        DISMISSAL_TIME
    };
    let has_handed_over = clock::wait_until(time_limit, has_left)?;
    if !has_handed_over && !has_new_worker {
        let reason = complaints.reason();
        let rejected = error!(Refused, "nginx rejects the configuration: {reason}");
        return Err(rejected.before_acting());
    }
    if !has_handed_over {
        return Err(error!(
            System,
            "a worker of nginx still has the earlier configuration; see its error log"
        ));
    }
    let is_set_up = || {
        Ok(master
            .children()?
            .iter()
            .all(|(_, role)| *role != Role::Starting))
    };
    clock::wait_until(HANDOVER_TIMEOUT, is_set_up)?;
    let mut workers = master.workers()?;
    workers.retain(|worker| !earlier.contains(worker));
    if workers.is_empty() {
        return Err(error!(
            Refused,
            "no worker of nginx runs with the configuration; see its error log"
        ));
    }
    Ok(workers)
}

/// As [`from_disk`], with `text` in place of the main file for as long as nginx reads it.
pub fn from_text(
    master: &Master,
    cover: &Cover,
    text: &[u8],
    context: &Context,
) -> Result<Vec<Process>> {
    let reader = Identity::of(master.process).ok_or_else(|| master.gone())?;
    let copy = cover.put(text, Some(&reader), context)?;
    let load = || {
        let watch = OpenWatch::new(&copy).doing("watch the copy of the configuration")?;
        context.step("nginx-covered")?;
        let workers = from_disk(master, context)?;
        if !watch
            .was_opened()
            .doing("watch the copy of the configuration")?
        {
            return Err(error!(
                Refused,
                "nginx has reloaded without reading {}; start it with -c and an absolute path",
                shown(&cover.path)
            ));
        }
        Ok(workers)
    };
    let loaded = load();
    cover.remove(context)?;
    loaded
}
