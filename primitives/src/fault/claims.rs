//! What a plan lays claim to, so that two faults that are each safe are safe together.

use serde::{Deserialize, Serialize};

/// Stored with the plan.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Claims {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) claims: Vec<Claim>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) bounds: Vec<Bound>,
    /// Room that it is about to take. Once it is applied, the kernel's own figures show that.
    #[serde(skip)]
    pub(super) reservations: Vec<(String, u64)>,
}

/// A setting or an object that two faults could fight over.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Claim {
    pub subject: String,
    pub exclusive: bool,
}

/// A quantity, such as a disk's bandwidth, that one fault lowers and another cannot do without.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Bound {
    pub subject: String,
    pub least: u64,
    pub most: u64,
}

impl Claims {
    pub(super) fn clash_with(&self, new: &Claim) -> bool {
        let mut same = self
            .claims
            .iter()
            .filter(|held| held.subject == new.subject);
        same.any(|held| held.exclusive || new.exclusive)
    }

    pub(super) fn exclude(&self, new: &Bound) -> bool {
        let mut same = self
            .bounds
            .iter()
            .filter(|held| held.subject == new.subject);
        same.any(|held| held.least > new.most || new.least > held.most)
    }

    pub(super) fn reserved(&self, subject: &str) -> u64 {
        let same = self.reservations.iter().filter(|(held, _)| held == subject);
        same.map(|(_, amount)| amount).sum()
    }

    pub fn release_reservations(&mut self) {
        self.reservations.clear();
    }
}
