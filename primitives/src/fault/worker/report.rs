//! What a worker says of itself. It lies in the worker's standard output, a memory file, where any
//! later agent can read it through `/proc`.

use std::fs::File;
use std::marker::PhantomData;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::Doing;
use crate::{Error, ErrorKind, Result, clock};

/// A report is padded to a multiple of this. Release 0.1.0 reads exactly one such block.
const BLOCK_BYTES: usize = 1024;

/// Fields are only ever added.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, bound(deserialize = "R: Deserialize<'de> + Default"))]
pub struct Report<R> {
    /// It is set up, and has dropped its privileges.
    pub ready: bool,
    /// It has begun to have an effect.
    pub working: bool,
    /// It is at its level, or is climbing there at the pace that was asked for.
    pub settled: bool,
    pub failure: Option<String>,
    failure_kind: Option<ErrorKind>,
    /// Time since boot at which it was written.
    written_at: Option<Duration>,
    /// How long its orderly end may take, if it has one.
    pub(super) winds_down_within: Option<Duration>,
    #[serde(flatten)]
    pub job: R,
}

impl<R> Report<R> {
    /// `None` for a worker of release 0.1.0, which does not say.
    pub fn age(&self) -> Option<Duration> {
        self.written_at
            .map(|time| clock::since_boot().saturating_sub(time))
    }

    pub(super) fn error(&self) -> Option<Error> {
        let kind = self.failure_kind.unwrap_or(ErrorKind::System);
        self.failure
            .as_ref()
            .map(|message| Error::new(kind, message))
    }
}

/// How far a job has come.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Progress {
    Ready,
    Working,
    Settled,
}

pub struct Reporter<R> {
    /// When the fault ends, as time since boot.
    pub deadline: Duration,
    pub(super) file: File,
    pub(super) winds_down_within: Option<Duration>,
    pub(super) job: PhantomData<R>,
}

impl<R: Serialize + Default> Reporter<R> {
    pub fn publish(&self, progress: Progress, job: R) -> Result<()> {
        let report = Report {
            ready: true,
            working: progress >= Progress::Working,
            settled: progress >= Progress::Settled,
            written_at: Some(clock::since_boot()),
            winds_down_within: self.winds_down_within,
            job,
            ..Report::default()
        };
        write(&self.file, &report)
    }

    pub(super) fn fail(&self, error: Error) -> Result<()> {
        let report = Report::<R> {
            failure: Some(error.message),
            failure_kind: Some(error.kind),
            ..Report::default()
        };
        write(&self.file, &report)
    }
}

pub(super) fn write<R: Serialize>(file: &File, report: &Report<R>) -> Result<()> {
    let mut bytes = serde_json::to_vec(report).doing("encode the worker's report")?;
    // One write covers all of the report before, so that no tail of that is left.
    let before = file.metadata().doing("measure the worker's report")?.len();
    let length = bytes.len().max(before.try_into().unwrap_or_default());
    bytes.resize(length.next_multiple_of(BLOCK_BYTES), b' ');
    file.write_all_at(&bytes, 0)
        .doing("write the worker's report")
}

pub(super) fn read<R: DeserializeOwned + Default>(path: &Path) -> Result<Report<R>> {
    let read = || std::fs::read(path).doing("read the worker's report");
    let mut earlier = read()?;
    loop {
        // A read can overlap a write; two that agree did not.
        let later = read()?;
        if later == earlier {
            return serde_json::from_slice(&later).doing("decode the worker's report");
        }
        earlier = later;
    }
}

/// A report as release 0.1.0 wrote it. Its workers outlive an upgrade.
#[cfg(test)]
pub fn released<R: DeserializeOwned + Default>() -> Report<R> {
    let line = r#"{"working":true,"settled":true,"giving_way":true,"count":7,"worker_cores":0.25,"target_cores":0.5,"failure":null}"#;
    serde_json::from_str(line).unwrap()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::linux::host;

    #[test]
    fn a_report_of_any_length_is_read_whole() {
        let file =
            File::from(rustix::fs::memfd_create("", rustix::fs::MemfdFlags::empty()).unwrap());
        let path = host::path_of(&file);
        let reporter = Reporter {
            deadline: Duration::ZERO,
            file,
            winds_down_within: None,
            job: PhantomData,
        };
        for length in [5000, 1] {
            let job = BTreeMap::from([("text".to_owned(), "x".repeat(length))]);
            reporter.publish(Progress::Working, job.clone()).unwrap();
            let report: Report<BTreeMap<String, String>> = read(&path).unwrap();
            assert_eq!((report.working, report.settled), (true, false));
            assert_eq!(report.job, job);
        }
    }
}
