//! The node's own clock, which every pod on it reads.

use caps::Capability;
use faultd_proto::v1::ClockEvidence;
use serde::{Deserialize, Serialize};

use super::{observation, proto_offset};
use crate::error::error;
use crate::fault::{Context, Planning, Scan};
use crate::linux::privileges;
use crate::linux::process;
use crate::linux::wall_clock::Step;
use crate::{Error, Health, Observation, Result};

/// Its schedules and its lease go by the wall clock, and it cannot learn of the step.
const OPERATOR: &str = "faultd-operator";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NodeClock {
    /// Nanoseconds.
    offset: i64,
}

/// Fails unless the agent can step the node's clock.
pub fn check_node() -> Result<()> {
    if !privileges::has(Capability::CAP_SYS_TIME) {
        return Err(error!(
            Unsupported,
            "the agent lacks CAP_SYS_TIME; run it as root, or privileged"
        ));
    }
    Ok(())
}

fn own_step(context: &Context) -> Result<Option<Step>> {
    Ok(Step::noted()?.filter(|step| step.tag == context.tag()))
}

fn runs_operator() -> Result<bool> {
    for pid in process::all_pids()? {
        if process::describe(pid)?.is_some_and(|found| found.is_named(OPERATOR)) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl NodeClock {
    pub fn plan(offset: i64, planning: &mut Planning) -> Result<Self> {
        check_node()?;
        planning.claim("clock of the node".into(), "the node's clock")?;
        if runs_operator()? {
            return Err(error!(
                Forbidden,
                "faultd's operator runs on this node, and would start its schedules at the wrong \
                 time; choose another node, or shift a container's clock"
            ));
        }
        Ok(Self { offset })
    }

    pub fn apply(&self, context: &Context) -> Result<()> {
        let step = Step::new(context.tag(), self.offset);
        step.note().map_err(Error::before_acting)?;
        context.step("marked")?;
        step.make()
    }

    pub fn observe(&self, context: &Context) -> Result<Observation> {
        let is_untouched = |step: &Step| step.stands() && step.slewed_away() == 0;
        Ok(match own_step(context)?.filter(is_untouched) {
            Some(step) => observation(ClockEvidence {
                offset: Some(proto_offset(step.measured())),
                ..ClockEvidence::default()
            }),
            None => Health::Disturbed(
                "something, such as a time daemon, has corrected the clock".into(),
            )
            .into(),
        })
    }

    /// It leaves the note, because a stuck apply may still make the step.
    pub fn lift(&self, context: &Context) -> Result<()> {
        own_step(context)?.map_or(Ok(()), |step| step.take_back())
    }

    pub fn undo(&self, context: &Context) -> Result<()> {
        own_step(context)?.map_or(Ok(()), |step| step.end())
    }
}

pub fn scan(scan: &mut Scan) -> Result<()> {
    if let Some(step) = Step::noted()?
        && !(scan.is_live)(&step.tag)
    {
        scan.found("clock", "a step of the node's clock", || step.end());
    }
    Ok(())
}
