//! The worker. It writes the later rounds of an append, and holds a volume open so that the
//! kubelet cannot take it off the node before the undo.

use std::io::Write;

use caps::Capability;
use serde::{Deserialize, Serialize};

use super::append::Append;
use super::change::Step;
use super::home::{Home, Moment};
use crate::error::Doing;
use crate::fault::worker::{Job, Progress, Work};
use crate::{Result, clock};

#[derive(Serialize, Deserialize)]
pub struct Keeper {
    pub volumes: Vec<Home>,
    pub repeat: Option<Append>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Appended {
    pub bytes: u64,
}

impl Job for Keeper {
    type Report = Appended;
    const KEEPS: &[Capability] = &[];

    fn set_up(self) -> Result<Work<Appended>> {
        for volume in &self.volumes {
            // It stays open until the worker exits.
            std::mem::forget(volume.open(Moment::NOW)?);
        }
        let open = |append: &Append| append.open(&append.spot().open_now()?);
        let file = self.repeat.as_ref().map(open).transpose()?;
        Ok(Work::new(move |reporter| {
            let mut bytes = 0;
            reporter.publish(Progress::Settled, Appended { bytes })?;
            let (Some(append), Some(mut file)) = (self.repeat, file) else {
                return Ok(());
            };
            let later = append.rounds()?.skip(1);
            for round in later.take_while(|round| round.due < reporter.deadline) {
                std::thread::sleep(round.due.saturating_sub(clock::since_boot()));
                // A worker that was held up must not catch up after the end.
                if clock::since_boot() >= reporter.deadline {
                    break;
                }
                file.write_all(round.text.as_bytes()).doing("append")?;
                bytes += round.text.len() as u64;
                reporter.publish(Progress::Settled, Appended { bytes })?;
            }
            Ok(())
        }))
    }
}
