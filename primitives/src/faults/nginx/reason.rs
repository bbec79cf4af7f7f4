//! Learns why a master has rejected a configuration, without running `nginx -t`.
//!
//! The master says so in its error log, and points its standard error at that. In a container it is
//! mostly a pipe, which only the runtime may read. But nginx composes each line on its stack, where
//! the last one stays while the master waits.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;

use faultd_proto::text::printable;
use procfs::process::{MMapPath, Process as Proc};
use rustix::fs::{Mode, OFlags};

use super::master::Master;
use crate::linux::host;
use crate::storage::regular;

const LEVEL: &[u8] = b"[emerg] ";

/// `2030/01/31 09:00:00 ` comes before the level.
const TIME_BYTES: usize = 20;

const MAX_READ_BYTES: u64 = 1 << 20;
const MAX_REASON_CHARACTERS: usize = 400;

pub struct Complaints {
    pid: u32,
    /// Read from where it ended.
    log: Option<File>,
    earlier_on_stack: Vec<Vec<u8>>,
}

/// Each line of that level, with its time.
fn lines(bytes: &[u8]) -> Vec<Vec<u8>> {
    let line = |at: usize| {
        let from_time = &bytes[at.checked_sub(TIME_BYTES)?..];
        Some(from_time[..memchr::memchr(b'\n', from_time)?].to_vec())
    };
    memchr::memmem::find_iter(bytes, LEVEL)
        .filter_map(line)
        .collect()
}

fn open_log(pid: u32) -> Option<File> {
    let path = format!("/proc/{pid}/fd/2");
    let handle = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty());
    let handle = File::from(handle.ok()?);
    let is_stored = regular::is_stored_file(&handle).ok()?;
    let mut log = is_stored
        .then(|| File::open(host::path_of(&handle)))?
        .ok()?;
    log.seek(SeekFrom::End(0)).ok()?;
    Some(log)
}

fn on_stack(pid: u32) -> Option<Vec<Vec<u8>>> {
    let process = Proc::new(pid.try_into().ok()?).ok()?;
    let mut mappings = process.maps().ok()?.into_iter();
    let (start, end) = mappings
        .find(|found| found.pathname == MMapPath::Stack)?
        .address;
    let length = (end - start).min(MAX_READ_BYTES);
    let mut bytes = vec![0; length.try_into().ok()?];
    process
        .mem()
        .ok()?
        .read_exact_at(&mut bytes, end - length)
        .ok()?;
    Some(lines(&bytes))
}

/// Without its time, its PID, and its place in a text that the user has never seen.
fn message(line: &[u8]) -> Option<String> {
    let line = String::from_utf8_lossy(line.get(TIME_BYTES + LEVEL.len()..)?);
    let (_, message) = line.split_once(": ")?;
    let is_place = |place: &str| place.ends_with(|c: char| c.is_ascii_digit());
    let message = match message.rsplit_once(" in /") {
        Some((message, place)) if is_place(place) => message,
        _ => message,
    };
    let shown: String = message.chars().take(MAX_REASON_CHARACTERS).collect();
    Some(printable(&shown))
}

impl Complaints {
    pub fn from_now_on(master: &Master) -> Self {
        let pid = master.process.pid;
        let log = open_log(pid);
        let earlier = log.is_none().then(|| on_stack(pid)).flatten();
        Self {
            pid,
            log,
            earlier_on_stack: earlier.unwrap_or_default(),
        }
    }

    pub fn reason(self) -> String {
        let new = match self.log {
            Some(log) => {
                let mut bytes = Vec::new();
                // Without the reason, the rejection still stands.
                let _ = log.take(MAX_READ_BYTES).read_to_end(&mut bytes);
                lines(&bytes)
            }
            None => {
                let mut now = on_stack(self.pid).unwrap_or_default();
                now.retain(|line| !self.earlier_on_stack.contains(line));
                now
            }
        };
        let first = new.iter().find_map(|line| message(line));
        first.unwrap_or_else(|| "see its error log".into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_message_is_cut_out_of_its_line() {
        let log = b"[emerg] x\n2030/01/31 09:00:00 [warn] 7#7: slow\n\
            2030/01/31 09:00:00 [emerg] 7#7: invalid value \"\x1b\" in \"gzip\" in /etc/nginx.conf:9\n";
        let messages: Vec<_> = lines(log).iter().filter_map(|line| message(line)).collect();
        assert_eq!(messages, [r#"invalid value "\u{1b}" in "gzip""#]);
    }
}
