//! Compiles the faults on one hook into chains of rules that send each packet to one queue.
//!
//! The chains form a decision tree: the peer's address, then protocol and local port, then the
//! peer's port. So 1,000 peers and 10 ports cost 1,010 rules and not 10,000, and a packet needs a
//! few hash lookups whatever the number of rules.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use ipnet::{IpNet, Ipv4Net, Ipv6Net};

use crate::Result;
use crate::error::error;
use crate::matching::{Choice, Matcher, Protocol, Selection};

pub const MAX_FAULTS: usize = 16;
const MAX_QUEUES: usize = 32;
const MAX_RULES: usize = 20_000;

/// The comparisons that a new fault may cost, with those already on its hook. Matchers that overlap
/// multiply the work even where they add no rule. This is some tenths of a second on hardware.
const PLAN_BUDGET: usize = 30_000_000;

/// What a step costs beside its comparisons.
const STEP_COST: usize = 50;

/// ICMPv6 neighbour discovery and the multicast listener reports that it relies on, as value and
/// mask.
const NEIGHBOUR_DISCOVERY: [(u8, u8); 4] = [(130, 0xfe), (132, 0xfc), (136, 0xfe), (143, 0xff)];

/// A set of faults, as one bit for each by its position.
pub type Members = u32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Next {
    Pass,
    Queue(Members),
    Chain(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Masked<T>(pub T, pub T);

/// What a rule compares. An unset field matches anything.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// Which family of IP. A rule that compares anything else has one.
    pub ipv6: Option<bool>,
    pub peer: Option<IpNet>,
    pub protocol: Option<Protocol>,
    pub local_port: Option<Masked<u16>>,
    pub peer_port: Option<Masked<u16>>,
    pub icmp_type: Option<Masked<u8>>,
}

/// In a chain, the matching rule of lowest priority decides. No packet matches two of one priority.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    pub priority: u16,
    pub key: Key,
    pub next: Next,
}

#[derive(Debug)]
pub struct Tree {
    /// Packets start at the last one.
    pub chains: Vec<Vec<Rule>>,
    /// The sets of faults that some packet can match.
    pub queues: BTreeSet<Members>,
}

impl Tree {
    pub fn rule_count(&self) -> usize {
        self.chains.iter().map(Vec::len).sum()
    }
}

struct Candidate<'a> {
    matcher: &'a Matcher,
    fault: Members,
    spares: bool,
}

/// The candidates that still match, by position, once some fields are known.
type Alive = Vec<usize>;

type PortRules = Vec<(Masked<u16>, Next)>;

struct Compiler<'a> {
    candidates: Vec<Candidate<'a>>,
    chains: BTreeMap<Vec<Rule>, usize>,
    decided: HashMap<(bool, Alive), Next>,
    queues: BTreeSet<Members>,
    rule_count: usize,
    budget: usize,
}

/// For faults that were accepted. It has no budget, because an undo must not fail for cost.
pub fn compile(faults: &[&Selection]) -> Result<Tree> {
    compile_within(faults, usize::MAX)
}

/// For a fault that is being planned.
pub fn compile_new(faults: &[&Selection]) -> Result<Tree> {
    compile_within(faults, PLAN_BUDGET)
}

fn compile_within(faults: &[&Selection], budget: usize) -> Result<Tree> {
    if faults.len() > MAX_FAULTS {
        return Err(error!(
            Conflict,
            "an interface takes {MAX_FAULTS} faults at most in each direction"
        ));
    }
    let mut candidates = Vec::new();
    for (position, fault) in faults.iter().enumerate() {
        for (matchers, spares) in [(&fault.matchers, false), (&fault.spared, true)] {
            candidates.extend(matchers.iter().map(|matcher| Candidate {
                matcher,
                fault: 1 << position,
                spares,
            }));
        }
    }
    let mut compiler = Compiler {
        candidates,
        chains: BTreeMap::new(),
        decided: HashMap::new(),
        queues: BTreeSet::new(),
        rule_count: 0,
        budget,
    };
    let root = compiler.by_peer()?;
    let mut numbered: Vec<_> = compiler.chains.into_iter().collect();
    numbered.sort_unstable_by_key(|(_, number)| *number);
    let chains = numbered
        .into_iter()
        .map(|(rules, _)| rules)
        .chain([root])
        .collect();
    Ok(Tree {
        chains,
        queues: compiler.queues,
    })
}

impl Compiler<'_> {
    fn by_peer(&mut self) -> Result<Vec<Rule>> {
        let everywhere = [IpNet::V4(Ipv4Net::default()), IpNet::V6(Ipv6Net::default())];
        // For each prefix: who names it, and whether as an exception.
        let mut named: BTreeMap<IpNet, Vec<(usize, bool)>> =
            everywhere.iter().map(|all| (*all, Vec::new())).collect();
        for (index, Candidate { matcher, .. }) in self.candidates.iter().enumerate() {
            let only = if matcher.peers.only.is_empty() {
                &everywhere[..]
            } else {
                &matcher.peers.only
            };
            for (prefix, excepts) in only
                .iter()
                .map(|prefix| (prefix, false))
                .chain(matcher.peers.except.iter().map(|prefix| (prefix, true)))
            {
                named.entry(*prefix).or_default().push((index, excepts));
            }
        }
        let lengths: BTreeSet<_> = named.keys().map(IpNet::prefix_len).collect();
        let named = &named;
        // The prefix and the named ones around it, from the narrowest.
        let lineage = |prefix: IpNet| {
            let shorter = lengths.range(..=prefix.prefix_len()).rev();
            shorter
                .filter_map(move |length| IpNet::new(prefix.addr(), *length).ok())
                .map(|above| above.trunc())
                .filter(|above| named.contains_key(above))
        };
        let mut children: BTreeMap<IpNet, Vec<IpNet>> = BTreeMap::new();
        for prefix in named.keys() {
            lineage(*prefix)
                .nth(1)
                .into_iter()
                .for_each(|parent| children.entry(parent).or_default().push(*prefix));
        }

        // A prefix sorts before those inside it, so what would happen without its rule is known.
        let mut rules = Vec::new();
        let mut outcomes = BTreeMap::new();
        for prefix in named.keys().copied() {
            let inherited = lineage(prefix)
                .nth(1)
                .and_then(|parent| outcomes.get(&parent).copied())
                .unwrap_or(Next::Pass);
            let ipv6 = matches!(prefix, IpNet::V6(_));
            let next = if children
                .get(&prefix)
                .is_some_and(|inside| IpNet::aggregate(inside) == [prefix])
            {
                inherited
            } else {
                let mentions: BTreeSet<_> = lineage(prefix)
                    .flat_map(|above| named[&above].iter().copied())
                    .collect();
                self.spend(STEP_COST * (mentions.len() + lengths.len()))?;
                let alive = mentions
                    .iter()
                    .filter(|(index, _)| !mentions.contains(&(*index, true)))
                    .map(|(index, _)| *index);
                self.by_protocol(ipv6, alive.collect())?
            };
            outcomes.insert(prefix, next);
            if next != inherited {
                let key = Key {
                    ipv6: Some(ipv6),
                    peer: Some(prefix).filter(|prefix| prefix.prefix_len() > 0),
                    ..Key::default()
                };
                rules.push(Rule {
                    priority: 2 + u16::from(prefix.max_prefix_len() - prefix.prefix_len()),
                    key,
                    next,
                });
            }
        }
        if rules.iter().any(|rule| rule.key.ipv6 == Some(true)) {
            rules.extend(NEIGHBOUR_DISCOVERY.map(|(value, mask)| Rule {
                priority: 1,
                key: Key {
                    ipv6: Some(true),
                    protocol: Some(Protocol::Icmp),
                    icmp_type: Some(Masked(value, mask)),
                    ..Key::default()
                },
                next: Next::Pass,
            }));
        }
        self.count(rules.len())?;
        Ok(rules)
    }

    fn by_protocol(&mut self, ipv6: bool, alive: Alive) -> Result<Next> {
        if let Some(next) = self.decided.get(&(ipv6, alive.clone())) {
            return Ok(*next);
        }
        let others = self.narrow(&alive, |matcher| matcher.accepts_protocol(Protocol::Other));
        let otherwise = self.queue(&others)?;
        let mut rules = Vec::new();
        for protocol in Protocol::NAMED {
            let key = Key {
                ipv6: Some(ipv6),
                protocol: Some(protocol),
                ..Key::default()
            };
            let alive = self.narrow(&alive, |matcher| matcher.accepts_protocol(protocol));
            let (usual, exceptions) = if protocol.has_ports() {
                self.split(
                    &alive,
                    |matcher| &matcher.local_ports,
                    |compiler, alive| compiler.by_peer_port(&key, alive),
                )?
            } else {
                (self.queue(&alive)?, Vec::new())
            };
            rules.extend(exceptions.into_iter().map(|(port, next)| Rule {
                priority: 1,
                key: Key {
                    local_port: Some(port),
                    ..key.clone()
                },
                next,
            }));
            rules.extend((usual != otherwise).then_some(Rule {
                priority: 2,
                key,
                next: usual,
            }));
        }
        let next = self.chain(rules, otherwise)?;
        self.decided.insert((ipv6, alive), next);
        Ok(next)
    }

    fn by_peer_port(&mut self, key: &Key, alive: &Alive) -> Result<Next> {
        let (usual, exceptions) = self.split(alive, |matcher| &matcher.peer_ports, Self::queue)?;
        let rules = exceptions.into_iter().map(|(port, next)| Rule {
            priority: 1,
            key: Key {
                peer_port: Some(port),
                ..key.clone()
            },
            next,
        });
        self.chain(rules.collect(), usual)
    }

    /// Divides the ports by outcome. Returns the outcome that would take the most rules, and rules
    /// for the rest.
    fn split(
        &mut self,
        alive: &Alive,
        field: impl Fn(&Matcher) -> &Choice<RangeInclusive<u16>>,
        mut decide: impl FnMut(&mut Self, &Alive) -> Result<Next>,
    ) -> Result<(Next, PortRules)> {
        let ranges = alive
            .iter()
            .flat_map(|index| field(self.candidates[*index].matcher).values());
        let starts: BTreeSet<u16> = ranges
            .flat_map(|range| [*range.start(), range.end().wrapping_add(1)])
            .chain([0])
            .collect();
        let (mut outcomes, mut stretches): (HashMap<Alive, Next>, Vec<(u16, Next)>) =
            Default::default();
        let ranges = alive
            .iter()
            .flat_map(|index| field(self.candidates[*index].matcher).values());
        self.spend(starts.len() * (STEP_COST + alive.len() + ranges.count()))?;
        for start in starts {
            let alive = self.narrow(alive, |matcher| {
                field(matcher).accepts(|range| range.contains(&start))
            });
            let next = outcomes
                .get(&alive)
                .copied()
                .map_or_else(|| decide(self, &alive), Ok)?;
            outcomes.insert(alive, next);
            if stretches.last().is_none_or(|(_, last)| *last != next) {
                stretches.push((start, next));
            }
        }
        let ends = stretches
            .iter()
            .skip(1)
            .map(|(start, _)| start - 1)
            .chain([u16::MAX]);
        let mut rules: Vec<_> = stretches
            .iter()
            .zip(ends)
            .flat_map(|((start, next), end)| masks(*start, end).map(|port| (port, *next)))
            .collect();
        self.spend(rules.len() * outcomes.len())?;
        let uses = |next: &Next| rules.iter().filter(|(_, used)| used == next).count();
        let usual = outcomes
            .into_values()
            .max_by_key(|next| (uses(next), *next))
            .unwrap_or(Next::Pass);
        rules.retain(|(_, next)| *next != usual);
        Ok((usual, rules))
    }

    fn narrow(&self, alive: &Alive, keep: impl Fn(&Matcher) -> bool) -> Alive {
        alive
            .iter()
            .copied()
            .filter(|index| keep(self.candidates[*index].matcher))
            .collect()
    }

    fn queue(&mut self, alive: &Alive) -> Result<Next> {
        let faults = |spares| {
            let candidates = alive.iter().map(|index| &self.candidates[*index]);
            candidates
                .filter(|candidate| candidate.spares == spares)
                .fold(0, |all, candidate| all | candidate.fault)
        };
        let members = faults(false) & !faults(true);
        if members == 0 {
            return Ok(Next::Pass);
        }
        self.queues.insert(members);
        if self.queues.len() > MAX_QUEUES {
            return Err(error!(
                Conflict,
                "the faults would overlap in more than {MAX_QUEUES} ways"
            ));
        }
        Ok(Next::Queue(members))
    }

    fn chain(&mut self, mut rules: Vec<Rule>, otherwise: Next) -> Result<Next> {
        if rules.is_empty() {
            return Ok(otherwise);
        }
        rules.extend((otherwise != Next::Pass).then_some(Rule {
            priority: 3,
            key: Key::default(),
            next: otherwise,
        }));
        if !self.chains.contains_key(&rules) {
            self.count(rules.len())?;
        }
        let unused = self.chains.len();
        Ok(Next::Chain(*self.chains.entry(rules).or_insert(unused)))
    }

    fn spend(&mut self, cost: usize) -> Result<()> {
        self.budget = self.budget.checked_sub(cost).ok_or_else(|| {
            error!(
                Refused,
                "the matchers overlap in too many ways to work out; use fewer of them, \
                 or fewer port ranges"
            )
        })?;
        Ok(())
    }

    fn count(&mut self, rules: usize) -> Result<()> {
        self.rule_count += rules;
        if self.rule_count > MAX_RULES {
            return Err(error!(
                Refused,
                "the interface would need more than {MAX_RULES} rules; name fewer peers or ports"
            ));
        }
        Ok(())
    }
}

/// A range as aligned blocks, because flower's own ranges are searched one by one.
fn masks(first: u16, last: u16) -> impl Iterator<Item = Masked<u16>> {
    let mut start = Some(first);
    std::iter::from_fn(move || {
        let value = start.filter(|start| *start <= last)?;
        let mut spans = (0..=16).map(|fixed| u16::MAX.checked_shr(fixed).unwrap_or(0));
        let span = spans.find(|span| value & span == 0 && value | span <= last)?;
        start = (value | span).checked_add(1);
        Some(Masked(value, !span))
    })
}

#[cfg(test)]
mod tests;
