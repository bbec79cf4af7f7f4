//! The memory worker: takes and gives back chunks to stay at its level.

use std::fs::File;
use std::time::{Duration, Instant};

use memmap2::{Advice, MmapOptions, MmapRaw};
use rustix::fs::{Mode, OFlags};

use super::Memory;
use crate::Result;
use crate::error::Doing;
use crate::worker::{Report, Reporter, Work};

const PACE_EVERY: Duration = Duration::from_millis(100);
const READ_EVERY: Duration = Duration::from_secs(1);

struct Ballast {
    chunks: Vec<MmapRaw>,
    chunk_bytes: u64,
    /// In cache mode, a file that is one big hole: reading it fills the cache and uses no disk.
    file: Option<File>,
}

impl Ballast {
    fn bytes(&self) -> u64 {
        self.chunks.len() as u64 * self.chunk_bytes
    }

    fn grow(&mut self) -> std::io::Result<()> {
        let mut options = MmapOptions::new();
        options.len(usize::try_from(self.chunk_bytes).map_err(std::io::Error::other)?);
        let chunk = match &self.file {
            None => options.populate().map_anon()?.into(),
            Some(file) => {
                // The file ends with the chunk, so read-ahead cannot overshoot.
                file.set_len(self.bytes() + self.chunk_bytes)?;
                options.offset(self.bytes()).populate().map_raw_read_only(file)?
            }
        };
        self.chunks.push(chunk);
        Ok(())
    }

    fn shrink(&mut self) -> std::io::Result<()> {
        self.chunks.pop();
        self.file.as_ref().map_or(Ok(()), |file| file.set_len(self.bytes()))
    }

    /// Reads back what the kernel has reclaimed from the cache.
    fn refresh(&self) {
        for chunk in self.chunks.iter().filter(|_| self.file.is_some()) {
            // Only advice: the evidence is what is resident.
            let _ = chunk.advise(Advice::PopulateRead);
        }
    }
}

impl Memory {
    pub fn prepare(self) -> Result<Work> {
        let open = |folder| {
            rustix::fs::open(folder, OFlags::TMPFILE | OFlags::RDWR, Mode::RUSR | Mode::WUSR)
        };
        let file = self
            .cache_dir
            .as_ref()
            .map(open)
            .transpose()
            .doing("make a file for the page cache")?
            .map(File::from);
        // A process may have only 65,530 mappings.
        let chunk_bytes = (self.gauge.read()?.limit / 16384).next_power_of_two().max(1 << 20);
        Ok(Box::new(move |reporter| {
            self.hold(Ballast { chunks: Vec::new(), chunk_bytes, file }, reporter)
        }))
    }

    fn hold(&self, mut ballast: Ballast, reporter: &Reporter) -> Result<()> {
        let (start, chunk) = (Instant::now(), i128::from(ballast.chunk_bytes));
        let mut last_refresh = start;
        loop {
            // Taken first, so that any growth from here on is noticed.
            let glanced = self.gauge.glance()?;
            let reading = self.gauge.read()?;
            let wanted = self.level.shortfall(ballast.bytes(), reading.used, reading.limit);
            let paced = match self.bytes_per_second {
                0 => i128::MAX,
                rate => {
                    i128::from(rate) * start.elapsed().as_millis().cast_signed() / 1000
                        - i128::from(ballast.bytes())
                }
            };
            // The cache never counts against the headroom, and cannot pass the limit.
            let ceiling = if ballast.file.is_some() {
                i128::from(reading.limit / 50 * 49) - i128::from(ballast.bytes())
            } else {
                i128::MAX
            };
            let change = wanted.min(reading.headroom).min(paced).min(ceiling);

            let (grow, shrink) = (
                change >= chunk,
                (change <= -chunk || reading.headroom < 0) && ballast.bytes() > 0,
            );
            if grow {
                (0..(change / chunk).min(8))
                    .try_for_each(|_| ballast.grow())
                    .doing("take memory")?;
            } else if shrink {
                (0..(-change / chunk).clamp(1, ballast.chunks.len() as i128))
                    .try_for_each(|_| ballast.shrink())
                    .doing("free memory")?;
            }
            reporter.publish(&Report {
                working: true,
                settled: !grow,
                giving_way: reading.headroom < chunk && wanted >= chunk,
                count: ballast.bytes(),
                ..Default::default()
            })?;
            if grow || shrink {
                continue;
            }

            let resting = Instant::now();
            let rest = if paced < wanted { PACE_EVERY } else { READ_EVERY };
            while resting.elapsed() < rest
                && self.gauge.glance()?.abs_diff(glanced) < ballast.chunk_bytes
            {
                std::thread::sleep(reading.glance_every().min(rest));
            }
            if last_refresh.elapsed() > 10 * READ_EVERY {
                ballast.refresh();
                last_refresh = Instant::now();
            }
        }
    }
}
