//! Finds patched processes wherever they are on the node, and takes the patch out.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::halt::Halted;
use super::patched::{Shift, State, Vdso};
use super::vdso::Patch;
use crate::Result;
use crate::error::error;
use crate::fault::errand::{self, Errand};
use crate::linux::{process, threads};

/// A process may fork a patched child just before it is restored.
const ROUNDS: usize = 5;

/// `None` for a process that is gone, or has no 64-bit vDSO.
pub fn read(patch: &Patch, pid: u32) -> Option<(Vdso<'_>, State)> {
    let vdso = Vdso::of(patch, threads::any_of(pid)?).ok()??;
    let state = vdso.state().ok()?;
    Some((vdso, state))
}

/// A process may have left the target's cgroup, so all are looked at.
pub fn patched_processes(patch: &Patch) -> Result<Vec<(u32, Shift)>> {
    let with_shift = |pid: u32| match read(patch, pid)? {
        (_, State::Patched { shift, .. }) => Some((pid, shift)),
        _ => None,
    };
    Ok(process::all_pids()?
        .into_iter()
        .filter_map(with_shift)
        .collect())
}

pub fn with_tag(patch: &Patch, tag: u64) -> Result<Vec<u32>> {
    let all = patched_processes(patch)?.into_iter();
    Ok(all
        .filter(|(_, shift)| shift.tag == tag)
        .map(|(pid, _)| pid)
        .collect())
}

/// Gives them the true time at once. Returns false where the kernel does not allow that.
pub fn disarm(patch: &Patch, pids: &[u32]) -> bool {
    let each = pids.iter().filter_map(|pid| read(patch, *pid));
    each.filter(|(vdso, _)| vdso.disarm().is_err()).count() == 0
}

/// Returns once no process on the node has the patch. `pids` are those that were last seen with it.
pub fn restore(patch: &Patch, tag: u64, mut pids: Vec<u32>) -> Result<()> {
    for _ in 0..ROUNDS {
        if pids.is_empty() {
            // One may have forked after the processes were listed, and exited before it was read.
            pids = with_tag(patch, tag)?;
        }
        if pids.is_empty() {
            return Ok(());
        }
        disarm(patch, &pids);
        // One that cannot be stopped must not always use up the time of those after it.
        fastrand::shuffle(&mut pids);
        errand::send(&Restoration { tag, pids })?;
        pids = with_tag(patch, tag)?;
    }
    match pids.first() {
        None => Ok(()),
        Some(pid) => Err(error!(
            System,
            "PID {pid} cannot be stopped to take the patch out; is it frozen, or being debugged?"
        )),
    }
}

/// It is an errand because its exit lets the threads go, and because a thread that is seized in the
/// middle of an `exec` can hold its tracer up.
#[derive(Serialize, Deserialize)]
pub struct Restoration {
    tag: u64,
    pids: Vec<u32>,
}

impl Restoration {
    fn restore_one(&self, patch: &Patch, pid: u32) -> std::io::Result<()> {
        let is_ours =
            |state| matches!(state, State::Patched { shift, .. } if shift.tag == self.tag);
        if read(patch, pid).is_some_and(|(vdso, state)| is_ours(state) && !vdso.thread.borrows_memory())
            && let Some(process) = Halted::process(pid)
            // It may have begun another program before it was halted.
            && let Some(thread) = process.any_thread()
            && let Some(vdso) = Vdso::of(patch, thread)?
            && is_ours(vdso.state()?)
        {
            vdso.restore(&process)?;
        }
        Ok(())
    }
}

impl Errand for Restoration {
    type Answer = ();
    const NAME: &str = "restore the target's clock";
    const TIME_LIMIT: Duration = Duration::from_secs(5);
    const REMEDY: &str = "faultd will try again";

    fn run(self) -> Result<()> {
        let patch = Patch::for_this_kernel()?;
        for pid in &self.pids {
            // A thread for each, whose exit lets that process go at once. One that fails is found
            // again by the next look.
            let _ = std::thread::scope(|threads| {
                threads.spawn(|| self.restore_one(&patch, *pid)).join()
            });
        }
        Ok(())
    }
}
