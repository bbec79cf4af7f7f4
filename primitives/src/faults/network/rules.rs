//! Our filters on one hook: what the kernel has, and how to move it to a compiled tree.
//!
//! One entry filter, last in chain 0, jumps to the tree. A new tree is built in the other of two
//! banks of chains, and replacing the entry switches over in a single step. Each queue has a leaf
//! chain of its own that outlives the trees, and so keeps its counters.

use std::collections::{BTreeMap, BTreeSet};

use super::compile::{Members, Next, Tree};
use super::dialect::Dialect;
use super::queue::{Counts, Queue};
use super::support;
use crate::Result;
use crate::error::Doing;
use crate::linux::netlink::{Netlink, Request};
use crate::linux::traffic::{Filter, Hook, Step, verdict};

pub const ENTRY_PRIORITY: u16 = u16::MAX;
const ENTRY_MARK: &[u8] = b"faultd";
const BANKS: [u32; 2] = [0x0e00_0000, 0x0e01_0000];
const BANK_SIZE: u32 = 0x1_0000;
/// Plus the index of the queue's device.
const LEAVES: u32 = 0x0f00_0000;

pub struct Rules {
    pub hook: Hook,
    pub filters: Vec<Filter>,
}

fn jump(filter: &Filter) -> Option<u32> {
    filter
        .actions
        .first()?
        .verdict?
        .checked_sub(verdict::GOTO)
        .filter(|chain| *chain < verdict::GOTO)
}

fn bank_of(chain: u32) -> Option<u32> {
    BANKS
        .into_iter()
        .find(|bank| (*bank..bank + BANK_SIZE).contains(&chain))
}

/// An entry's cookie says how many rules its tree has.
fn entry_rule_count(filter: &Filter) -> Option<usize> {
    let is_in_place = filter.chain == 0 && filter.priority == ENTRY_PRIORITY;
    let cookie = &filter.actions.first().filter(|_| is_in_place)?.cookie;
    std::str::from_utf8(cookie.strip_prefix(ENTRY_MARK)?)
        .ok()?
        .parse()
        .ok()
}

pub fn is_ours(filter: &Filter) -> bool {
    entry_rule_count(filter).is_some() || bank_of(filter.chain).is_some() || filter.chain >= LEAVES
}

pub fn add_leaf(dialect: Dialect, hook: Hook, queue: u32, rechecksum: bool) -> Request {
    let steps: Vec<_> = rechecksum
        .then_some(Step::Rechecksum)
        .into_iter()
        .chain([Step::Redirect(queue)])
        .collect();
    hook.put(LEAVES + queue, 1, 1, dialect.select_all(), &steps)
}

impl Rules {
    pub fn read(netlink: &mut Netlink, hook: Hook) -> Result<Self> {
        Ok(Self {
            hook,
            filters: netlink.filters(hook)?,
        })
    }

    fn entry(&self) -> Option<&Filter> {
        self.filters
            .iter()
            .find(|filter| entry_rule_count(filter).is_some())
    }

    /// An entry can be replaced only by one of its own kind, whatever modules have come since.
    pub fn dialect(&self) -> Result<Dialect> {
        match self.entry() {
            Some(entry) => Ok(Dialect::of(entry, &self.filters)),
            None => Ok(support::known()?.dialect),
        }
    }

    fn live_bank(&self) -> Option<u32> {
        bank_of(jump(self.entry()?)?)
    }

    fn leaf(&self, queue: &Queue) -> Option<crate::linux::traffic::Stats> {
        let leaf = self
            .filters
            .iter()
            .find(|filter| filter.chain == LEAVES + queue.link.index)?;
        leaf.actions
            .iter()
            .find(|action| action.redirects_to == Some(queue.link.index))
            .map(|action| action.stats)
    }

    pub fn reaches(&self, queue: &Queue) -> bool {
        queue.hook == self.hook && queue.is_whole() && self.leaf(queue).is_some()
    }

    /// The queues that packets are sent to; `None` unless the rules and all of those queues are
    /// whole.
    pub fn live_queues<'a>(&self, queues: &'a [Queue]) -> Option<Vec<&'a Queue>> {
        let bank = self.live_bank()?;
        let tree: Vec<_> = self
            .filters
            .iter()
            .filter(|filter| bank_of(filter.chain) == Some(bank))
            .collect();
        if Some(tree.len()) != entry_rule_count(self.entry()?) {
            return None;
        }
        let used: BTreeSet<_> = tree
            .into_iter()
            .filter_map(|rule| jump(rule)?.checked_sub(LEAVES))
            .collect();
        used.into_iter()
            .map(|index| {
                queues
                    .iter()
                    .find(|queue| queue.link.index == index && self.reaches(queue))
            })
            .collect()
    }

    pub fn counts(&self, queue: &Queue) -> Counts {
        let sent = self.leaf(queue).unwrap_or_default();
        // netem counts both kinds of drop, and reports only an overflow to the redirect.
        let drops = queue.netem.as_ref().map_or(0, |netem| netem.stats.drops);
        Counts {
            packets: sent.packets,
            bytes: sent.bytes,
            dropped: drops.saturating_sub(sent.overlimits).into(),
            overflow: sent.overlimits.into(),
        }
    }

    fn flush(&self, chosen: impl Fn(u32) -> bool) -> Vec<Request> {
        let chains: BTreeSet<_> = self
            .filters
            .iter()
            .map(|filter| filter.chain)
            .filter(|chain| chosen(*chain))
            .collect();
        chains
            .into_iter()
            .map(|chain| self.hook.delete(chain, 0))
            .collect()
    }

    /// `devices` gives the index of each of the tree's queues, whose leaves must exist.
    pub fn install(
        &self,
        netlink: &mut Netlink,
        tree: &Tree,
        devices: &BTreeMap<Members, u32>,
        built: impl Fn() -> Result<()>,
    ) -> Result<()> {
        let dialect = self.dialect()?;
        let old = self.live_bank();
        let bank = BANKS[usize::from(old == Some(BANKS[0]))];
        let chain = |number: usize| bank + u32::try_from(number).unwrap_or_default();
        let mut requests =
            self.flush(|chain| bank_of(chain).is_some_and(|found| Some(found) != old));
        for (number, rules) in tree.chains.iter().enumerate() {
            let is_of_peers = number == tree.chains.len() - 1;
            let dialect = if is_of_peers {
                dialect.for_peers(rules.len())
            } else {
                dialect
            };
            for (handle, rule) in (1..).zip(rules) {
                let verdict = match rule.next {
                    Next::Pass => verdict::PASS,
                    Next::Chain(number) => verdict::GOTO + chain(number),
                    Next::Queue(members) => verdict::GOTO + LEAVES + devices[&members],
                };
                requests.push(self.hook.put(
                    chain(number),
                    rule.priority,
                    handle,
                    dialect.select(&rule.key, self.hook.side),
                    &[dialect.verdict(verdict, Vec::new())],
                ));
            }
        }
        netlink.change(&requests).doing("add the filters")?;
        built()?;

        self.set_entry(
            netlink,
            verdict::GOTO + chain(tree.chains.len() - 1),
            tree.rule_count(),
        )?;
        netlink
            .change(&self.flush(|chain| old.is_some() && bank_of(chain) == old))
            .doing("delete the old filters")
    }

    /// Frees the traffic, but keeps an entry that passes everything. The leaves stay too.
    ///
    /// A packet that comes back from an ifb is marked to skip the next filters. The entry uses that
    /// mark up. Without it the packet would skip those at the far end of a veth, where a CNI
    /// enforces its policy.
    pub fn park(&self, netlink: &mut Netlink) -> Result<()> {
        if self.entry().is_some_and(|entry| jump(entry).is_some()) {
            self.set_entry(netlink, verdict::PASS, 0)?;
        }
        netlink
            .change(&self.flush(|chain| bank_of(chain).is_some()))
            .doing("delete the filters")
    }

    pub fn has_entry(&self) -> bool {
        self.entry().is_some()
    }

    /// No queue of this hook may be able to give back a packet any more.
    pub fn delete_entry(&self, netlink: &mut Netlink) -> Result<()> {
        let entry = self.entry().map(|_| self.hook.delete(0, ENTRY_PRIORITY));
        netlink.change(entry.as_slice()).doing("delete the filters")
    }

    /// On its own, because the kernel goes on with a batch after it has refused a part.
    fn set_entry(&self, netlink: &mut Netlink, verdict: u32, rule_count: usize) -> Result<()> {
        let cookie = [ENTRY_MARK, rule_count.to_string().as_bytes()].concat();
        let dialect = self.dialect()?;
        let step = dialect.verdict(verdict, cookie);
        let entry = self
            .hook
            .put(0, ENTRY_PRIORITY, 1, dialect.select_all(), &[step]);
        netlink.change(&[entry]).doing("switch to the new filters")
    }

    /// Deletes what a crash left of a tree that is not in use.
    pub fn delete_spare_bank(&self, netlink: &mut Netlink) -> Result<()> {
        netlink
            .change(
                &self.flush(|chain| {
                    bank_of(chain).is_some_and(|bank| Some(bank) != self.live_bank())
                }),
            )
            .doing("delete the filters")
    }

    /// Deletes every leaf but those of `kept`.
    pub fn delete_leaves(&self, netlink: &mut Netlink, kept: &[&Queue]) -> Result<()> {
        let is_stale = |chain: u32| {
            chain
                .checked_sub(LEAVES)
                .is_some_and(|index| kept.iter().all(|queue| queue.link.index != index))
        };
        netlink
            .change(&self.flush(is_stale))
            .doing("delete the filters")
    }
}
