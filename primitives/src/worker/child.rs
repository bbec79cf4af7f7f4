//! The worker's own side.

use std::fs::File;
use std::io::Write;
use std::os::fd::AsFd;
use std::time::Duration;

use rustix::process::{Resource, Rlimit};

use super::{Brief, Report, write_report};
use crate::error::Doing;
use crate::linux::privileges;
use crate::{Result, clock};

/// The agent ends a worker at its deadline, after a last reading. The worker's own timer is for
/// when nobody does.
const OWN_DEADLINE_SLACK: Duration = Duration::from_millis(500);

/// The part of a job that runs without privileges. When it returns, the worker idles.
pub type Work = Box<dyn FnOnce(&Reporter) -> Result<()>>;

pub struct Reporter(File);

impl Reporter {
    pub fn publish(&self, report: &Report) -> Result<()> {
        write_report(&self.0, report)
    }
}

/// Runs a worker, whose standard input and output the agent has set up.
pub fn main() -> Result<()> {
    let duplicate = |stream: &dyn AsFd| {
        stream.as_fd().try_clone_to_owned().map(File::from).doing("open a standard stream")
    };
    let (mut channel, reporter) =
        (duplicate(&std::io::stdin())?, Reporter(duplicate(&std::io::stdout())?));
    let mut lines = std::io::stdin().lines();
    let Some(Ok(brief)) = lines.next() else { return Ok(()) };
    let brief: Brief = serde_json::from_str(&brief).doing("decode the brief")?;

    let prepared = prepare(brief);
    let answer =
        serde_json::to_string(&prepared.as_ref().map(drop).map_err(|error| &error.message))
            .doing("encode the answer")?;
    channel.write_all(format!("{answer}\n").as_bytes()).doing("answer the agent")?;
    let (work, Some(Ok(_go))) = (prepared?, lines.next()) else { return Ok(()) };

    if let Err(error) = work(&reporter) {
        reporter.publish(&Report {
            failure: Some(error.message.chars().take(150).collect()),
            ..Default::default()
        })?;
    }
    loop {
        std::thread::park();
    }
}

fn prepare(brief: Brief) -> Result<Work> {
    rustix::thread::set_name(c"faultd").doing("name the worker")?;
    rustix::process::setsid().doing("leave the agent's session")?;
    // Where the kernel picks a victim, it should pick us.
    std::fs::write("/proc/self/oom_score_adj", "1000").doing("set the OOM score")?;
    let files = std::fs::read_to_string("/proc/sys/fs/nr_open")
        .doing("read fs.nr_open")?
        .trim()
        .parse()
        .ok();
    for (resource, most) in [(Resource::Nofile, files), (Resource::Nproc, None)] {
        rustix::process::setrlimit(resource, Rlimit { current: most, maximum: most })
            .doing("raise a resource limit")?;
    }
    // Before any work, because memory stays charged where it was first touched.
    brief.cgroup.adopt(std::process::id())?;
    let work = brief.job.prepare()?;
    // rustix reads this from /proc/self/auxv on first use, which before Linux 6.4 takes the privileges.
    rustix::param::clock_ticks_per_second();
    privileges::drop_all()?;

    let end = brief.deadline + OWN_DEADLINE_SLACK;
    let timer = move || {
        while let Some(left) = end.checked_sub(clock::since_boot()) {
            // Sleep does not count a suspend, so look at the clock again now and then.
            std::thread::sleep(left.min(Duration::from_secs(5)));
        }
        std::process::exit(0)
    };
    std::thread::Builder::new()
        .spawn(timer)
        .doing("start a thread in the target, which may be at its limit on processes")?;
    Ok(work)
}
