//! Gives names false addresses, by a copy of /etc/hosts that is mounted over the target's.

use std::path::Path;

use faultd_proto::v1::{HostsEvidence, HostsFault, NoteCode, evidence};
use faultd_proto::{patterns, values};
use serde::{Deserialize, Serialize};

use crate::fault::worker::NoWorker;
use crate::fault::{
    Applying, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing, mark, process_gone,
};
use crate::linux::cgroup::Cgroup;
use crate::storage::{self, Cover};
use crate::{Error, Health, Observation, Result, Target, Undo};

const HOSTS: &str = "/etc/hosts";
const MAX_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Hosts {
    cover: Cover,
    names: Vec<String>,
    addresses: Vec<String>,
}

/// A resolver may return the addresses of every line that has a name, so the true ones must go.
fn without_names(hosts: &[u8], names: &[String]) -> Vec<u8> {
    let is_named = |word: &[u8]| {
        let word = word.strip_suffix(b".").unwrap_or(word);
        names
            .iter()
            .any(|name| word.eq_ignore_ascii_case(name.as_bytes()))
    };
    let mut kept = Vec::new();
    for line in hosts.split_inclusive(|byte| *byte == b'\n') {
        let entry = line.split(|byte| *byte == b'#').next().unwrap_or_default();
        let words = entry.split(u8::is_ascii_whitespace);
        let words = words.filter(|word| !word.is_empty());
        let (named, others): (Vec<_>, Vec<_>) = words.partition(|word| is_named(word));
        if named.is_empty() {
            kept.extend(line);
        } else if others.len() > 1 {
            kept.extend(others.join(&b' '));
            kept.push(b'\n');
        }
    }
    kept
}

impl Hosts {
    /// One name to a line, because musl reads only 512 bytes of each.
    fn entries(&self) -> Vec<String> {
        let of_name = |name| {
            let addresses = self.addresses.iter();
            addresses.map(move |address| format!("{address} {name}"))
        };
        self.names.iter().flat_map(of_name).collect()
    }
}

impl Fault for Hosts {
    type Spec = HostsFault;
    type Job = NoWorker;
    const NAME: &str = "hosts";
    const REACH: Reach = Reach::Kernel;

    fn check_node() -> Result<()> {
        Ok(())
    }

    fn lock(_target: &Target) -> Result<String> {
        Ok(storage::PATHS_LOCK.into())
    }

    fn plan(fault: &HostsFault, planning: &mut Planning) -> Result<Self> {
        let cover = Cover::plan(planning, planning.target.process()?, Path::new(HOSTS))?;
        cover.read(MAX_BYTES)?;
        if planning.target.identity.node {
            let text = "a container that starts meanwhile in the node's network gets a copy of the entries, and keeps that until it is replaced";
            planning.note(NoteCode::NotUndone, text);
        }
        let name = |name: &String| Ok(patterns::dns_name(name)?);
        let address = |text: &String| Ok(values::address(text)?.to_string());
        Ok(Self {
            cover,
            names: fault.names.iter().map(name).collect::<Result<_>>()?,
            addresses: fault.answers.iter().map(address).collect::<Result<_>>()?,
        })
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        mark::set(&Cgroup::root()?, self, context)?;
        let original = self.cover.read(MAX_BYTES).map_err(Error::before_acting)?;
        let mut content = (self.entries().join("\n") + "\n").into_bytes();
        content.extend(without_names(&original, &self.names));
        self.cover.put(&content, None, context)?;
        Ok(())
    }

    fn observe(&self, context: &Observing) -> Result<Observation> {
        let is_on = self.cover.is_on(context);
        if !self.cover.process.is_alive()? {
            return Ok(process_gone(self.cover.process).into());
        }
        if !is_on? {
            let cause = format!("someone has unmounted or replaced the target's {HOSTS}");
            return Ok(Health::Disturbed(cause).into());
        }
        let entries = self.entries();
        Ok(Observation::new(
            Health::Working,
            format!("{HOSTS} has {} false entries", entries.len()),
            evidence::Kind::Hosts(HostsEvidence { entries }),
        ))
    }

    fn lift(&self, context: &Undoing) -> Result<()> {
        self.cover.remove_everywhere(context)
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        self.lift(context)?;
        context.step("uncovered")?;
        Cgroup::root()?.unmark(&context.tag())?;
        Ok(Undo::default())
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<Undo> {
        // No mount outlives a reboot.
        Ok(Undo::default())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        mark::scan_as(scan, "mount", |plan: &Self| plan.cover.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_lose_their_true_addresses() {
        let hosts =
            b"127.0.0.1\tlocalhost # db\r\n10.0.0.1 DB. cache # both\n10.0.0.2 db\n10.0.0.3 db2";
        assert_eq!(
            without_names(hosts, &["db".into()]),
            b"127.0.0.1\tlocalhost # db\r\n10.0.0.1 cache\n10.0.0.3 db2"
        );
    }
}
