//! The suffixes that the target's resolvers add to a name.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::OFlags;

use crate::Result;
use crate::linux::netns::Netns;
use crate::linux::{host, process};

/// The workload may write these files.
const MAX_FILE_BYTES: u64 = 64 << 10;
const MAX_SUFFIXES: usize = 64;
const MAX_NAME_BYTES: usize = 253;

/// Of every container in the network, since each may have a file of its own, or none.
pub fn suffixes(netns: &Netns) -> Result<BTreeSet<String>> {
    let mut found = Vec::new();
    let mut seen = BTreeSet::new();
    for pid in process::all_pids()? {
        let namespace = |kind| {
            std::fs::metadata(format!("/proc/{pid}/ns/{kind}"))
                .ok()
                .map(|file| file.ino())
        };
        if namespace("net") == Some(netns.inode) && seen.insert(namespace("mnt")) {
            found.extend(listed_in(&resolv_conf(pid).unwrap_or_default()));
        }
    }
    Ok(found.into_iter().collect())
}

fn resolv_conf(pid: u32) -> io::Result<String> {
    // Only found at first, because opening a pipe or a device has effects.
    let found = host::open_in(
        host::open_root_of(pid)?,
        Path::new("/etc/resolv.conf"),
        OFlags::PATH,
    )?;
    let path = host::path_of(&found);
    let mut bytes = Vec::new();
    if path.metadata()?.is_file() {
        File::open(path)?
            .take(MAX_FILE_BYTES)
            .read_to_end(&mut bytes)?;
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub(super) fn listed_in(text: &str) -> Vec<String> {
    let lists = text.lines().filter_map(|line| {
        let mut words = line.split_whitespace();
        matches!(words.next()?, "search" | "domain").then_some(words)
    });
    let names = lists
        .flatten()
        .map(|name| name.trim_matches('.').to_ascii_lowercase());
    let is_name = |name: &String| {
        (1..=MAX_NAME_BYTES).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_graphic())
    };
    names.filter(is_name).take(MAX_SUFFIXES).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_keywords_count_and_comments_do_not() {
        let text = "# search no\r\nnameserver 10.0.0.10\r\nsearch\tShop.svc.local. svc.local .\r\ndomain lan";
        assert_eq!(listed_in(text), ["shop.svc.local", "svc.local", "lan"]);
    }
}
