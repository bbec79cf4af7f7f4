//! The throttle's worker.
//!
//! systemd writes a cgroup's own limits back at every reload, and a runtime does at every resize.
//! The worker lowers them again. It also restores them at the deadline, with no agent alive.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use caps::Capability;
use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};

use super::setting::Setting;
use crate::Result;
use crate::error::Doing;
use crate::fault::worker::{Job, Progress, Work};
use crate::linux::host;

/// A fifth of a quota's period. inotify would be sooner, but a user has few instances, and
/// throttles would use up those of the node's other programs.
const POLL: Duration = Duration::from_millis(20);

const WIND_DOWN_TIMEOUT: Duration = Duration::from_secs(1);

/// Room for a line of `io.max` for each of some hundreds of disks.
const MAX_FILE_BYTES: usize = 16 << 10;

#[derive(Serialize, Deserialize)]
pub struct Hold(pub Vec<Setting>);

#[derive(Default, Clone, Copy, Serialize, Deserialize)]
#[serde(default)]
pub struct Held {
    pub lowered_again: u32,
}

/// The settings with their files, which stay writable without privileges.
#[derive(Clone)]
struct Opened(Arc<Mutex<Vec<(Setting, File)>>>);

fn value_of(setting: &Setting, file: &File) -> Result<String> {
    let mut bytes = [0; MAX_FILE_BYTES];
    let length = file
        .read_at(&mut bytes, 0)
        .doing(format_args!("read {}", setting.name()))?;
    let text = String::from_utf8_lossy(&bytes[..length]);
    Ok(setting.pick(text.trim_end()).to_owned())
}

fn write(setting: &Setting, file: &File, value: &str) -> Result<()> {
    file.write_all_at(setting.line(value).as_bytes(), 0)
        .doing(format_args!("write {}", setting.name()))
}

impl Opened {
    fn lock(&self) -> MutexGuard<'_, Vec<(Setting, File)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns whether any was back at the target's own limit.
    fn lower_again(&self) -> Result<bool> {
        let mut was_raised = false;
        for (setting, file) in self.lock().iter() {
            if setting.lowers() && setting.is_own_limit(&value_of(setting, file)?) {
                write(setting, file, &setting.during)?;
                was_raised = true;
            }
        }
        Ok(was_raised)
    }

    /// Takes the settings away, so that nothing lowers them after this.
    fn restore(&self) {
        for (setting, file) in self.lock().drain(..) {
            if value_of(&setting, &file).is_ok_and(|value| value == setting.during) {
                // The undo tries again, and reports a failure.
                let _ = write(&setting, &file, &setting.before);
            }
        }
    }

    fn resize(&self, limit: &str) {
        for (setting, _) in self.lock().iter_mut() {
            if setting.is_cpu() {
                limit.clone_into(&mut setting.before);
            }
        }
    }
}

impl Job for Hold {
    type Report = Held;
    const KEEPS: &[Capability] = &[];

    fn set_up(self) -> Result<Work<Held>> {
        let mut files = Vec::new();
        for setting in self.0 {
            let file = host::open(&setting.file, OFlags::RDWR)
                .doing(format_args!("open {}", setting.file.display()))?;
            files.push((setting, file));
        }
        let opened = Opened(Arc::new(Mutex::new(files)));
        let for_the_end = opened.clone();
        let for_resizes = opened.clone();
        let work = Work::new(move |reporter| {
            let mut held = Held::default();
            reporter.publish(Progress::Settled, held)?;
            loop {
                if opened.lower_again()? {
                    held.lowered_again = held.lowered_again.saturating_add(1);
                    reporter.publish(Progress::Settled, held)?;
                }
                std::thread::sleep(POLL);
            }
        });
        let resize = move |limit: String| {
            for_resizes.resize(&limit);
            Ok(())
        };
        Ok(work
            .listening(resize)
            .winding_down(WIND_DOWN_TIMEOUT, move || for_the_end.restore()))
    }
}
