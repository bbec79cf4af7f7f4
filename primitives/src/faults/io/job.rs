//! The worker: it holds the programs, and traces the target if they cannot do all by themselves.

use std::sync::mpsc;
use std::time::Duration;

use caps::Capability;
use serde::{Deserialize, Serialize};

use super::holder::Holder;
use super::programs::Programs;
use super::rule::Rule;
use crate::Result;
use crate::error::Doing;
use crate::fault::worker::{Job, Progress, Reporter, Work};
use crate::linux::heap;
use crate::trace::{self, PUBLISH_EVERY, Scope, Tally};

const WIND_DOWN_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BadDisk {
    pub rule: Rule,
    /// What to trace, if anything.
    pub scope: Option<Scope>,
    pub program_name: String,
}

impl Job for BadDisk {
    type Report = Tally;
    const KEEPS: &[Capability] = &[];

    fn set_up(self) -> Result<Work<Tally>> {
        let mut programs = Programs::attach(&self.rule, &self.program_name)?;
        // The kernel's types took far more than the work will.
        heap::trim();
        match self.scope {
            Some(scope) => trace::work(scope, move |deadline| {
                Ok(Holder::new(programs, self.rule.effect, deadline))
            }),
            None => {
                let (stop, stopped) = mpsc::channel();
                let (is_running, ends) = mpsc::channel::<()>();
                let run = move |reporter: &Reporter<Tally>| {
                    let _is_running = is_running;
                    programs.start(reporter.deadline)?;
                    publish_until(&stopped, programs, reporter)
                };
                let wind_down = move || {
                    let _ = stop.send(());
                    let _ = ends.recv_timeout(WIND_DOWN_TIMEOUT);
                };
                Work::new(run)
                    .winding_down(WIND_DOWN_TIMEOUT, wind_down)
                    .using_bpf_maps()
            }
        }
    }
}

fn publish_until(
    stopped: &mpsc::Receiver<()>,
    mut programs: Programs,
    reporter: &Reporter<Tally>,
) -> Result<()> {
    loop {
        let counts = programs.counts().doing("count the calls")?;
        reporter.publish(Progress::Settled, counts.tally)?;
        if stopped.recv_timeout(PUBLISH_EVERY).is_ok() {
            programs.stop();
            let counts = programs.counts().doing("count the calls")?;
            return reporter.publish(Progress::Settled, counts.tally);
        }
    }
}
