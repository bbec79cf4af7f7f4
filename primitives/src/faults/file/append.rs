//! Lines at the end of a file.
//!
//! What each round writes follows from the plan alone, dates and random numbers too. So any later
//! process can tell whether the file's tail is all ours.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::time::{Duration, SystemTime};

use faultd_proto::template::Template;
use faultd_proto::time;
use faultd_proto::v1::FileFault;
use serde::{Deserialize, Serialize};

use super::MAX_BYTES;
use super::change::Step;
use super::home::Moment;
use super::spot::{Inode, Place, Spot};
use crate::error::{Doing, error};
use crate::linux::host;
use crate::linux::lease::Lease;
use crate::{Result, clock};

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Start {
    inode: Inode,
    /// The file's length before the first round.
    offset: u64,
    time: SystemTime,
    since_boot: Duration,
    seed: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Append {
    spot: Spot,
    line: String,
    expand: bool,
    /// Lines in a round.
    count: u32,
    /// Zero for a single round.
    every: Duration,
    start: Option<Start>,
}

pub struct Round {
    /// Time since boot.
    pub due: Duration,
    pub text: String,
}

impl Append {
    pub fn new(spot: Spot, line: &str, fault: &FileFault) -> Self {
        Self {
            spot,
            line: line.to_owned(),
            expand: fault.expand,
            count: fault.count.max(1),
            every: time::duration(fault.every),
            start: None,
        }
    }

    pub fn repeats(&self) -> bool {
        !self.every.is_zero()
    }

    fn start(&self) -> Result<&Start> {
        let unready = || error!(System, "the append has not begun");
        self.start.as_ref().ok_or_else(unready)
    }

    /// They end at the limit on what a fault may write.
    pub fn rounds(&self) -> Result<impl Iterator<Item = Round>> {
        let start = self.start()?;
        let template = Template::new(&self.line, self.expand)?;
        let mut random = fastrand::Rng::with_seed(start.seed);
        let mut total = 0;
        let round = move |number: u32| {
            let since_start = self.every * number;
            let line = |_| template.fill(start.time + since_start, || random.u64(..));
            let text: String = (0..self.count).map(line).collect();
            total += text.len() as u64;
            let due = start.since_boot + since_start;
            (total <= MAX_BYTES).then_some(Round { due, text })
        };
        let rounds = if self.repeats() { u32::MAX } else { 1 };
        Ok((0..rounds).map_while(round))
    }

    fn first_round(&self) -> Result<String> {
        let first = self.rounds()?.next();
        Ok(first.map(|round| round.text).unwrap_or_default())
    }

    pub fn first_round_bytes(&self) -> Result<u64> {
        Ok(self.first_round()?.len() as u64)
    }

    pub fn open(&self, place: &Place) -> Result<File> {
        let spot = &self.spot;
        let found = place.holding(&spot.name, &self.start()?.inode)?;
        let found =
            found.ok_or_else(|| error!(Refused, "the workload has just replaced {spot}"))?;
        let opened = File::options().append(true).open(host::path_of(&found));
        opened.doing(format_args!("append to {spot}"))
    }

    fn length(&self, found: &File) -> Result<u64> {
        let metadata = found.metadata();
        Ok(metadata.doing(format_args!("examine {}", self.spot))?.len())
    }

    /// The last round may have been cut short, by a full disk or a kill.
    fn is_tail_ours(&self, mut file: &File, moment: Moment) -> Result<bool> {
        let what = format_args!("read {}", self.spot);
        file.seek(SeekFrom::Start(self.start()?.offset))
            .doing(what)?;
        let mut tail = BufReader::new(file);
        let mut read = |length: usize| -> io::Result<Vec<u8>> {
            let mut bytes = Vec::new();
            tail.by_ref().take(length as u64).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        let now = clock::since_boot();
        let was_due = |round: &Round| !moment.is_same_boot || round.due <= now;
        for Round { text, .. } in self.rounds()?.take_while(was_due) {
            let found = read(text.len()).doing(what)?;
            if found != text.as_bytes() {
                return Ok(text.as_bytes().starts_with(&found));
            }
        }
        Ok(read(1).doing(what)?.is_empty())
    }

    /// Returns why the file is left as it is, if it is.
    fn cut_off(&self, found: &File, moment: Moment) -> Result<Option<&'static str>> {
        const WRITTEN: &str = "the workload has written to it since";
        const IN_USE: &str =
            "a process has it open, or its filesystem cannot tell, so a cut could lose data";
        let offset = self.start()?.offset;
        if self.length(found)? <= offset {
            return Ok(None);
        }
        let what = format_args!("take the lines off {}", self.spot);
        let file = match File::options()
            .read(true)
            .write(true)
            .open(host::path_of(found))
        {
            Err(reason) if reason.kind() == io::ErrorKind::ExecutableFileBusy => {
                return Ok(Some(IN_USE));
            }
            Err(reason) if reason.kind() == io::ErrorKind::PermissionDenied => {
                return Ok(Some("it may no longer be cut"));
            }
            opened => opened.doing(what)?,
        };
        let before = file.metadata().doing(what)?;
        if before.len() <= offset || !self.is_tail_ours(&file, moment)? {
            return Ok(Some(WRITTEN));
        }
        // Under the lease, nothing can be written between the last look and the cut.
        match Lease::against_all(&file)? {
            Some(lease) if lease.is_unchanged_since(&before) => file.set_len(offset).doing(what)?,
            Some(_) => return Ok(Some(WRITTEN)),
            None => return Ok(Some(IN_USE)),
        }
        file.sync_all().doing(what)?;
        Ok(None)
    }
}

impl Step for Append {
    fn spot(&self) -> &Spot {
        &self.spot
    }

    fn describe(&self) -> String {
        format!("appended to {}", self.spot)
    }

    fn make_ready(&mut self, place: &Place) -> Result<()> {
        let (found, inode) = place.identify(&self.spot)?;
        self.start = Some(Start {
            inode,
            offset: self.length(&found)?,
            time: SystemTime::now(),
            since_boot: clock::since_boot(),
            seed: fastrand::u64(..),
        });
        Ok(())
    }

    fn is_ready(&self) -> bool {
        self.start.is_some()
    }

    fn make(&self, place: &Place) -> Result<()> {
        let written = self.open(place)?.write_all(self.first_round()?.as_bytes());
        written.doing(format_args!("append to {}", self.spot))
    }

    fn disturbance(&self, place: &Place) -> Result<Option<String>> {
        let start = self.start()?;
        let what = match place.holding(&self.spot.name, &start.inode)? {
            Some(found) if self.length(&found)? > start.offset => return Ok(None),
            Some(_) => "truncated",
            None => "removed, moved or replaced",
        };
        Ok(Some(format!("the workload has {what} {}", self.spot)))
    }

    fn take_back(&self, place: &Place, moment: Moment) -> Result<Option<String>> {
        let Some(start) = &self.start else {
            return Ok(None);
        };
        let why = match place.follow(&self.spot.name, &start.inode)? {
            Some(found) => self.cut_off(&found, moment)?,
            None => Some("the workload has removed, moved or replaced it"),
        };
        let spot = &self.spot;
        Ok(why.map(|why| format!("what was appended to {spot} stays, because {why}")))
    }
}
