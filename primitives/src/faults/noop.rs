//! Changes nothing. Its record is all that there is of it.

use faultd_proto::v1::{Evidence, NoopFault};
use serde::{Deserialize, Serialize};

use crate::fault::worker::NoWorker;
use crate::fault::{Applying, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing};
use crate::{Health, Observation, Result, Target, Undo};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Noop {}

impl Fault for Noop {
    type Spec = NoopFault;
    type Job = NoWorker;
    const NAME: &str = "noop";
    const REACH: Reach = Reach::Nothing;

    fn check_node() -> Result<()> {
        Ok(())
    }

    fn lock(_target: &Target) -> Result<String> {
        Ok(Self::NAME.into())
    }

    fn plan(_fault: &NoopFault, _planning: &mut Planning) -> Result<Self> {
        Ok(Self {})
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    fn apply(&mut self, _context: &Applying<Self>) -> Result<()> {
        Ok(())
    }

    fn observe(&self, _context: &Observing) -> Result<Observation> {
        Ok(Observation {
            health: Health::Working,
            evidence: Some(Evidence {
                summary: "nothing is changed".into(),
                kind: None,
            }),
        })
    }

    fn lift(&self, _context: &Undoing) -> Result<()> {
        Ok(())
    }

    fn undo(&self, _context: &Undoing) -> Result<Undo> {
        Ok(Undo::default())
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<Undo> {
        Ok(Undo::default())
    }

    fn scan(_scan: &mut Scan) -> Result<()> {
        Ok(())
    }
}
