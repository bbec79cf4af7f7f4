//! An impairment as netem's options.

use faultd_proto::quantity::whole;

use super::impairment::{Impairment, Spread};
use crate::linux::netlink::{self, Attributes, View};

const FIXED_BYTES: usize = 24;
const CORRELATIONS: u16 = 1;
const DELAY_TABLE: u16 = 2;
const REORDER: u16 = 3;
const CORRUPT: u16 = 4;
const LOSS_MODEL: u16 = 5;
const GILBERT_ELLIOTT: u16 = 2;
const RATE: u16 = 6;
const RATE_64: u16 = 8;
const DELAY_64: u16 = 10;
const JITTER_64: u16 = 11;
const SEED: u16 = 14;

/// A table's entries are in 8192ths of the jitter.
const TABLE_SCALE: f64 = 8192.0;
const TABLE_ENTRIES: u32 = 4096;

/// Delayed packets count against the queue's limit, so it is sized for this rate, within bounds
/// that keep a flood from taking the node's memory.
const PACKETS_PER_SECOND: f64 = 250_000.0;
const QUEUE_PACKETS: (f64, f64) = (10_000.0, 500_000.0);

fn word(number: f64) -> u32 {
    whole(number).try_into().unwrap_or(u32::MAX)
}

fn chance(share: f64) -> u32 {
    word(share * f64::from(u32::MAX))
}

/// netem correlates a 32-bit number, but picks the delay by that number's remainder, which undoes
/// any ordinary correlation. So the number's steps are scaled down to the table: with steps of up
/// to a share `s` of it, successive delays have a rank correlation of about (1 - s)².
fn delay_correlation(wanted: f64) -> u32 {
    if wanted == 0.0 {
        0
    } else {
        u32::MAX - word((1.0 - wanted.sqrt()) * f64::from(TABLE_ENTRIES))
    }
}

fn queue_limit(impairment: &Impairment) -> u32 {
    let held_for = impairment.longest_delay().as_secs_f64();
    let packets = match impairment.bits_per_second.map(|bits| bits as f64 / 8.0) {
        // The smallest packets in flight, plus the 100 ms of buffer that a real bottleneck has.
        Some(bytes) => bytes * held_for / 64.0 + (bytes * 0.1 / 1500.0).max(16.0),
        None => (held_for * PACKETS_PER_SECOND).max(QUEUE_PACKETS.0),
    };
    word(packets.min(QUEUE_PACKETS.1))
}

pub fn encode(impairment: &Impairment) -> Vec<u8> {
    let mut options = encode_amounts(impairment);
    if let Some(jitter) = impairment.jitter
        && (jitter.spread != Spread::Uniform || jitter.correlation > 0.0)
    {
        let entries: Vec<_> = table(jitter.spread).flat_map(i16::to_ne_bytes).collect();
        options = options.bytes(DELAY_TABLE, &entries);
    }
    options.0
}

/// All but the jitter's table, which is slow to make and which the kernel never shows.
fn encode_amounts(impairment: &Impairment) -> Attributes {
    let nanoseconds = |time: std::time::Duration| {
        i64::try_from(time.as_nanos()).unwrap_or(i64::MAX).to_ne_bytes()
    };
    let gap = impairment.reorder.map_or(0, |reorder| reorder.gap);
    let fixed = [
        0,
        queue_limit(impairment),
        chance(impairment.loss),
        gap,
        impairment.duplicate.map_or(0, chance),
        0,
    ];
    let mut options =
        Attributes(netlink::words(&fixed)).bytes(DELAY_64, &nanoseconds(impairment.delay));
    let [loss, duplicate, corrupt_correlation] = impairment.correlations.map(chance);
    options = options.words(
        CORRELATIONS,
        &[
            impairment.jitter.map_or(0, |jitter| delay_correlation(jitter.correlation)),
            loss,
            duplicate,
        ],
    );
    if let Some(jitter) = impairment.jitter {
        options = options.bytes(JITTER_64, &nanoseconds(jitter.amount));
    }
    if let Some(bursts) = impairment.bursts {
        // The bad state loses everything, and the good one loses at random.
        let leave = 1.0 / f64::from(bursts.length);
        let enter = leave * bursts.loss / (1.0 - bursts.loss);
        let model = Attributes::default()
            .words(GILBERT_ELLIOTT, &[chance(enter), chance(leave), 0, chance(impairment.loss)]);
        options = options.nested(LOSS_MODEL, model);
    }
    if let Some(reorder) = impairment.reorder {
        options = options.words(REORDER, &[chance(reorder.chance), chance(reorder.correlation)]);
    }
    if let Some(corrupt) = impairment.corrupt {
        options = options.words(CORRUPT, &[chance(corrupt), corrupt_correlation]);
    }
    if let Some(bytes) = impairment.bits_per_second.map(|bits| bits / 8) {
        options = options
            .words(RATE, &[bytes.try_into().unwrap_or(u32::MAX), 0, 0, 0])
            .bytes(RATE_64, &bytes.to_ne_bytes());
    }
    if let Some(seed) = impairment.seed {
        options = options.bytes(SEED, &seed.to_ne_bytes());
    }
    options
}

/// Whether the options that the kernel shows still have each amount of this impairment.
pub fn does(shown: &[u8], impairment: &Impairment) -> bool {
    let amounts = |options: &[u8]| {
        let (fixed, more) = (View(options), View(options).after(FIXED_BYTES));
        let loss_gap_and_duplication = fixed.array_at::<12>(8);
        let bursts = more.get(LOSS_MODEL).get(GILBERT_ELLIOTT).u64_at(0);
        let times = [DELAY_64, JITTER_64].map(|kind| more.get(kind).u64_at(0));
        let others = [REORDER, CORRUPT, RATE].map(|kind| more.get(kind).u32_at(0));
        (loss_gap_and_duplication, bursts, times, others)
    };
    amounts(shown) == amounts(&encode_amounts(impairment).0)
}

pub fn seed(shown: &[u8]) -> Option<u64> {
    View(shown).after(FIXED_BYTES).find(SEED).map(|seed| seed.u64_at(0))
}

/// The quantiles of a distribution with mean 0: from -1 to 1, or with standard deviation 1 and cut off at 4.
fn table(spread: Spread) -> impl Iterator<Item = i16> {
    let (mut entry, mut below) = (i16::MIN, 0.0);
    (0..TABLE_ENTRIES).map(move |index| {
        let quantile = (f64::from(index) + 0.5) / f64::from(TABLE_ENTRIES);
        while below < quantile && entry < i16::MAX {
            entry += 1;
            let x = f64::from(entry) / TABLE_SCALE;
            below = match spread {
                // With shape 3, whose mean is 1.5 and whose variance is 0.75.
                Spread::Pareto => 1.0 - (x * 0.75f64.sqrt() + 1.5).max(1.0).powi(-3),
                Spread::Uniform => (x + 1.0) / 2.0,
                Spread::Normal => {
                    below + (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt() / TABLE_SCALE
                }
            };
        }
        entry
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_have_the_quantiles_of_their_distributions() {
        let at = |spread, quantile: f64| {
            f64::from(table(spread).nth(word(quantile * 4096.0) as usize).unwrap()) / TABLE_SCALE
        };
        assert!(at(Spread::Normal, 0.5).abs() < 0.01);
        assert!((at(Spread::Normal, 0.975) - 1.96).abs() < 0.01);
        assert!((at(Spread::Pareto, 0.0) + 0.577).abs() < 0.01);
        assert!((at(Spread::Pareto, 0.875) - 0.577).abs() < 0.01);
    }
}
