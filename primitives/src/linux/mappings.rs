//! The code that a process has mapped.

use std::io;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Tells files apart as the table of mappings does, whatever they are named.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FileId {
    device: String,
    inode: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mapping {
    pub addresses: Range<u64>,
    /// Where in the file it starts.
    offset: u64,
    pub file: FileId,
    pub path: String,
}

impl Mapping {
    pub fn is_of_a_file(&self) -> bool {
        self.file.inode != 0
    }

    /// Where it has this byte of its file.
    pub fn address_of(&self, offset: u64) -> Option<u64> {
        let address = self
            .addresses
            .start
            .checked_add(offset.checked_sub(self.offset)?)?;
        self.addresses.contains(&address).then_some(address)
    }
}

/// The executable mappings of a process or a thread.
pub fn of(id: u32) -> io::Result<Vec<Mapping>> {
    let table = std::fs::read(format!("/proc/{id}/maps"))?;
    Ok(String::from_utf8_lossy(&table)
        .lines()
        .filter_map(parse)
        .collect())
}

fn parse(line: &str) -> Option<Mapping> {
    let fields: Vec<_> = line.splitn(6, ' ').collect();
    let [addresses, permissions, offset, device, inode, path] = fields[..] else {
        return None;
    };
    if !permissions.contains('x') {
        return None;
    }
    let hex = |digits: &str| u64::from_str_radix(digits, 16).ok();
    let (start, end) = addresses.split_once('-')?;
    Some(Mapping {
        addresses: hex(start)?..hex(end)?,
        offset: hex(offset)?,
        file: FileId {
            device: device.to_owned(),
            inode: inode.parse().ok()?,
        },
        path: path.trim_start().to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_of_a_file_is_found_only_where_it_is_mapped_as_code() {
        let code = parse("5000-7000 r-xp 00001000 00:2a 77     /my app (deleted)").unwrap();
        assert_eq!(code.path, "/my app (deleted)");
        assert_eq!(code.address_of(0x1010), Some(0x5010));
        assert_eq!(code.address_of(0xfff), None);
        assert_eq!(code.address_of(0x3000), None);
        assert_eq!(parse("7000-8000 rw-p 00003000 00:2a 77     /my app"), None);
    }
}
