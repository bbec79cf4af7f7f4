//! What happens to a matched packet, and what happens to one that several faults match.

use std::time::Duration;

use faultd_proto::time;
use faultd_proto::v1::{self, NetworkFault};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Spread {
    Uniform,
    Normal,
    Pareto,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Jitter {
    pub amount: Duration,
    pub correlation: f64,
    pub spread: Spread,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Bursts {
    pub loss: f64,
    pub length: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Reorder {
    pub chance: f64,
    pub correlation: f64,
    pub gap: u32,
}

/// Chances are from 0 to 1. A partition is a loss of 1.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Impairment {
    pub delay: Duration,
    pub loss: f64,
    pub jitter: Option<Jitter>,
    pub bursts: Option<Bursts>,
    pub duplicate: Option<f64>,
    pub corrupt: Option<f64>,
    pub reorder: Option<Reorder>,
    pub bits_per_second: Option<u64>,
    pub seed: Option<u64>,
    /// netem's own, for loss, duplication and corruption.
    pub correlations: [f64; 3],
}

impl Impairment {
    pub fn from_api(fault: &NetworkFault) -> Self {
        let chance = |percent: f64| (percent > 0.0).then_some(percent / 100.0);
        let spread = match fault.distribution() {
            v1::Distribution::Normal => Spread::Normal,
            v1::Distribution::Pareto => Spread::Pareto,
            v1::Distribution::Uniform | v1::Distribution::Unspecified => Spread::Uniform,
        };
        let jitter = Jitter {
            amount: time::duration(fault.jitter),
            correlation: fault.correlation_percent / 100.0,
            spread,
        };
        let reorder = |chance| Reorder {
            chance,
            correlation: fault.reorder_correlation_percent / 100.0,
            gap: fault.reorder_gap.max(1),
        };
        Self {
            delay: time::duration(fault.delay),
            loss: if fault.partition {
                1.0
            } else {
                fault.loss_percent / 100.0
            },
            jitter: Some(jitter).filter(|jitter| !jitter.amount.is_zero()),
            bursts: chance(fault.burst_loss_percent).map(|loss| Bursts {
                loss,
                length: fault.burst_length,
            }),
            duplicate: chance(fault.duplicate_percent),
            corrupt: chance(fault.corrupt_percent),
            reorder: chance(fault.reorder_percent).map(reorder),
            bits_per_second: Some(fault.rate_bits_per_second).filter(|rate| *rate > 0),
            seed: Some(fault.seed).filter(|seed| *seed > 0),
            correlations: [
                fault.loss_correlation_percent,
                fault.duplicate_correlation_percent,
                fault.corrupt_correlation_percent,
            ]
            .map(|percent| percent / 100.0),
        }
    }

    pub fn drops_all(&self) -> bool {
        self.loss >= 1.0
    }

    /// The longest that a packet is held, a rate limit aside.
    pub fn longest_delay(&self) -> Duration {
        self.delay
            + self
                .jitter
                .map_or(Duration::ZERO, |jitter| 4 * jitter.amount)
    }

    /// Why one queue could not do exactly what the two would do in turn.
    pub fn clash(&self, other: &Self) -> Option<&'static str> {
        if self.drops_all() || other.drops_all() {
            return None;
        }
        let overtakes = |one: &Self, other: &Self| one.reorder.is_some() && !other.delay.is_zero();
        let entangles = |one: &Self, other: &Self| {
            one.correlations[0] > 0.0 && (other.loss > 0.0 || other.bursts.is_some())
        };
        let clashes = [
            (
                entangles(self, other) || entangles(other, self),
                "both lose packets, one with a correlation",
            ),
            (
                self.jitter.is_some() && other.jitter.is_some(),
                "both have jitter",
            ),
            (
                self.bursts.is_some() && other.bursts.is_some(),
                "both have burst loss",
            ),
            (
                self.duplicate.is_some() && other.duplicate.is_some(),
                "both duplicate",
            ),
            (
                self.corrupt.is_some() && other.corrupt.is_some(),
                "both corrupt",
            ),
            (
                self.bits_per_second.is_some() && other.bits_per_second.is_some(),
                "both limit the rate",
            ),
            (
                self.seed.is_some() && other.seed.is_some(),
                "both have a seed",
            ),
            (
                overtakes(self, other) || overtakes(other, self),
                "a reordered packet would skip the other's delay",
            ),
        ];
        clashes
            .into_iter()
            .find(|(holds, _)| *holds)
            .map(|(_, why)| why)
    }

    /// Both at once. Exact unless they [`clash`](Self::clash).
    pub fn and(self, other: &Self) -> Self {
        if self.drops_all() || other.drops_all() {
            return Self {
                loss: 1.0,
                ..Self::default()
            };
        }
        Self {
            delay: self.delay + other.delay,
            loss: 1.0 - (1.0 - self.loss) * (1.0 - other.loss),
            jitter: self.jitter.or(other.jitter),
            bursts: self.bursts.or(other.bursts),
            duplicate: self.duplicate.or(other.duplicate),
            corrupt: self.corrupt.or(other.corrupt),
            reorder: self.reorder.or(other.reorder),
            bits_per_second: self.bits_per_second.or(other.bits_per_second),
            seed: self.seed.or(other.seed),
            correlations: [0, 1, 2]
                .map(|index| self.correlations[index].max(other.correlations[index])),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_add_losses_compound_and_a_partition_wins() {
        let one = Impairment {
            delay: Duration::from_millis(100),
            loss: 0.5,
            duplicate: Some(0.1),
            ..Default::default()
        };
        let other = Impairment {
            delay: Duration::from_millis(20),
            loss: 0.5,
            ..Default::default()
        };
        let partition = Impairment {
            loss: 1.0,
            ..Default::default()
        };
        assert_eq!(one.clash(&other), None);
        assert_eq!(
            one.clone().and(&other),
            Impairment {
                delay: Duration::from_millis(120),
                loss: 0.75,
                ..one.clone()
            }
        );
        assert_eq!(one.clone().and(&partition), partition);
        assert_eq!(one.clash(&one), Some("both duplicate"));
    }
}
