//! One change to the target's files.

use serde::{Deserialize, Serialize};

use super::add::Add;
use super::append::Append;
use super::chmod::Chmod;
use super::home::{Home, Moment, Opened};
use super::rename::Rename;
use super::spot::{Place, Spot};
use crate::Result;

/// Each method is given the folder of [`Self::spot`].
pub trait Step {
    /// Where the file is, or for a rename, where it was.
    fn spot(&self) -> &Spot;

    fn describe(&self) -> String;

    /// Learns all that the undo goes by. The workload feels nothing of this.
    fn make_ready(&mut self, place: &Place) -> Result<()>;

    /// Whether it may have been made.
    fn is_ready(&self) -> bool;

    fn make(&self, place: &Place) -> Result<()>;

    /// How the workload has undone it or gone on from it, if it has.
    fn disturbance(&self, place: &Place) -> Result<Option<String>>;

    /// Works at any stage, and twice. Returns what stays, and why.
    fn take_back(&self, place: &Place, moment: Moment) -> Result<Option<String>>;
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    Add(Add),
    Append(Append),
    Chmod(Chmod),
    Rename(Rename),
}

impl Change {
    fn step(&self) -> &dyn Step {
        match self {
            Self::Add(step) => step,
            Self::Append(step) => step,
            Self::Chmod(step) => step,
            Self::Rename(step) => step,
        }
    }

    pub fn homes(&self) -> Vec<&Home> {
        match self {
            Self::Rename(rename) => vec![&rename.from.home, &rename.to.home],
            other => vec![&other.step().spot().home],
        }
    }

    pub fn describe(&self) -> String {
        self.step().describe()
    }

    pub fn make_ready(&mut self) -> Result<()> {
        let place = self.step().spot().open_now()?;
        match self {
            Self::Add(step) => step.make_ready(&place),
            Self::Append(step) => step.make_ready(&place),
            Self::Chmod(step) => step.make_ready(&place),
            Self::Rename(step) => step.make_ready(&place),
        }
    }

    pub fn make(&self) -> Result<()> {
        self.step().make(&self.step().spot().open_now()?)
    }

    pub fn disturbance(&self) -> Result<Option<String>> {
        let spot = self.step().spot();
        match spot.open(Moment::NOW)? {
            Opened::At(place) => self.step().disturbance(&place),
            Opened::Gone | Opened::Lost(_) => Ok(Some(format!("the folder of {spot} is gone"))),
        }
    }

    /// Returns what stays, and why.
    pub fn take_back(&self, moment: Moment) -> Result<Option<String>> {
        let step = self.step();
        match step.spot().open(moment)? {
            Opened::At(place) => step.take_back(&place, moment),
            Opened::Lost(why) if step.is_ready() => Ok(Some(format!(
                "faultd {}, and cannot undo that: {why}",
                step.describe()
            ))),
            Opened::Lost(_) | Opened::Gone => Ok(None),
        }
    }
}
