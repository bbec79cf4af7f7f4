//! Writes log lines without ever waiting for their reader.
//!
//! In a pod that reader is the container runtime. If it hangs, a blocked write would stop the
//! engine's clock.

use std::io::{Result, Write};
use std::os::fd::AsFd;

use rustix::event::{PollFd, PollFlags, Timespec};

const MAX_BACKLOG_BYTES: usize = 1 << 20;

/// A pipe that polls as writable takes this much at once.
const PIPE_BYTES: usize = 4096;

/// Each write must be one whole line.
pub struct NonBlocking<F> {
    file: F,
    backlog: Vec<u8>,
    dropped: u64,
}

impl<F: AsFd> NonBlocking<F> {
    pub fn new(file: F) -> Self {
        Self {
            file,
            backlog: Vec::new(),
            dropped: 0,
        }
    }

    fn is_ready(&self) -> bool {
        let mut file = [PollFd::new(&self.file, PollFlags::OUT)];
        rustix::event::poll(&mut file, Some(&Timespec::default())) == Ok(1)
    }
}

impl<F: AsFd> Write for NonBlocking<F> {
    fn write(&mut self, line: &[u8]) -> Result<usize> {
        self.flush()?;
        if self.backlog.len() > MAX_BACKLOG_BYTES {
            self.dropped += 1;
            return Ok(line.len());
        }
        if let dropped @ 1.. = std::mem::take(&mut self.dropped) {
            let notice = serde_json::json!({
                "level": "WARN",
                "message": "the log's reader fell behind",
                "dropped": dropped,
            });
            writeln!(self.backlog, "{notice}")?;
        }
        self.backlog.extend(line);
        self.flush()?;
        Ok(line.len())
    }

    fn flush(&mut self) -> Result<()> {
        while !self.backlog.is_empty() && self.is_ready() {
            let part = &self.backlog[..self.backlog.len().min(PIPE_BYTES)];
            let written = rustix::io::write(&self.file, part)?;
            self.backlog.drain(..written);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn a_stalled_reader_blocks_nothing_and_later_learns_what_it_missed() {
        let (mut reader, writer) = std::io::pipe().unwrap();
        let mut writer = NonBlocking::new(writer);
        let line = format!("\"{}\"\n", "x".repeat(9000));
        (0..1000).for_each(|_| writer.write_all(line.as_bytes()).unwrap());

        let reading = std::thread::spawn(move || {
            let mut text = String::new();
            reader.read_to_string(&mut text).map(|_| text)
        });
        let drain = |writer: &mut NonBlocking<_>| {
            while !writer.backlog.is_empty() {
                writer.flush().unwrap();
            }
        };
        drain(&mut writer);
        writer.write_all(b"\"last\"\n").unwrap();
        drain(&mut writer);
        drop(writer);

        let text = reading.join().unwrap().unwrap();
        let lines: Vec<serde_json::Value> =
            text.lines().map(|line| line.parse().unwrap()).collect();
        let [kept @ .., notice, last] = &lines[..] else {
            panic!("{lines:?}")
        };
        assert_eq!(
            (&notice["dropped"], last),
            (&(1000 - kept.len()).into(), &"last".into())
        );
    }
}
