//! Which classifier and which action our rules are written with.
//!
//! flower finds a rule among thousands by a hash, but takes each packet apart once for every
//! priority. Classic BPF tries a chain's rules one by one, which is quicker for a few. So the
//! filters that every packet meets are BPF while they are few, and the rest are flower.
//!
//! Either does for both where the other is missing: minikube's kernel has no flower and no gact,
//! and some of GKE's have no flower.

use super::compile::Key;
use super::{classic, flower, support};
use crate::linux::traffic::{Filter, Program, Selector, Side, Step, VerdictKind};

/// The most rules that the chain of peers has in BPF, where the kernel has flower too.
const SHORT_CHAIN: usize = 24;

#[derive(Debug, Clone, Copy)]
pub struct Dialect {
    pub has_flower: bool,
    pub has_bpf: bool,
    pub verdicts: VerdictKind,
}

impl Dialect {
    /// That of a hook with these filters, of which `entry` is our entry.
    pub fn of(entry: &Filter, filters: &[Filter]) -> Self {
        let has_gact = entry.actions.iter().any(|action| action.kind == "gact");
        let shows_flower = filters.iter().any(|filter| filter.kind == "flower");
        Self {
            has_flower: shows_flower || support::has_seen_flower(),
            has_bpf: entry.kind == "bpf",
            verdicts: if has_gact {
                VerdictKind::Gact
            } else {
                VerdictKind::Bpf
            },
        }
    }

    /// For the chain of peers, which is all that most unmatched packets meet.
    pub fn for_peers(self, rule_count: usize) -> Self {
        let suits_bpf = self.has_bpf && rule_count <= SHORT_CHAIN;
        Self {
            has_flower: self.has_flower && !suits_bpf,
            ..self
        }
    }

    pub fn select(self, key: &Key, side: Side) -> Selector {
        if self.has_flower {
            Selector::Flower(flower::encode(key, side))
        } else {
            Selector::Bpf(classic::encode(key, side))
        }
    }

    pub fn select_all(self) -> Selector {
        if self.has_bpf {
            Selector::Bpf(Program::default())
        } else {
            Selector::Flower(Vec::new())
        }
    }

    pub fn verdict(self, verdict: u32, cookie: Vec<u8>) -> Step {
        Step::Verdict {
            kind: self.verdicts,
            verdict,
            cookie,
        }
    }
}
