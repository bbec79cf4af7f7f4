//! Which classifier and which action our rules are written with.
//!
//! flower and gact are the first choice. minikube's kernel has neither, and some of GKE's have no
//! flower. Classic BPF does the same, but tries a chain's rules one by one.

use super::compile::Key;
use super::{classic, flower};
use crate::linux::traffic::{Filter, Selector, Side, Step, VerdictKind};

#[derive(Debug, Clone, Copy)]
pub struct Dialect {
    pub has_flower: bool,
    pub verdicts: VerdictKind,
}

impl Dialect {
    /// That of one of our filters that gives a verdict.
    pub fn of(filter: &Filter) -> Self {
        let has_gact = filter.actions.iter().any(|action| action.kind == "gact");
        Self {
            has_flower: filter.kind == "flower",
            verdicts: if has_gact {
                VerdictKind::Gact
            } else {
                VerdictKind::Bpf
            },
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
        self.select(&Key::default(), Side::Out)
    }

    pub fn verdict(self, verdict: u32, cookie: Vec<u8>) -> Step {
        Step::Verdict {
            kind: self.verdicts,
            verdict,
            cookie,
        }
    }
}
