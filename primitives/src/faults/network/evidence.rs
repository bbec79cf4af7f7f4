//! What a network fault has done to packets.

use faultd_proto::quantity::about_bytes;
use faultd_proto::v1::{Direction, Evidence, NetworkEvidence, evidence};

use super::queue::{Counts, Queue};
use super::rules::Rules;
use super::{Network, netem};
use crate::linux::traffic::Side;

impl Network {
    pub(super) fn evidence(
        &self,
        hooks: &[Rules],
        queues: &[Queue],
        tag: &str,
        last: Option<&evidence::Kind>,
    ) -> Evidence {
        let mut own = Counts::default();
        let mut shared = Counts::default();
        let mut seeded = false;
        for rules in hooks {
            for queue in queues
                .iter()
                .filter(|queue| queue.hook == rules.hook && queue.serves(tag))
            {
                *(if queue.is_shared() {
                    &mut shared
                } else {
                    &mut own
                }) += rules.counts(queue);
                shared += queue.carried.unwrap_or_default();
                seeded |= self.impairment.seed.is_some()
                    && queue
                        .netem
                        .as_ref()
                        .and_then(|shown| netem::seed(&shown.options))
                        == self.impairment.seed;
            }
        }
        // Counters that someone has deleted do not unsay what was seen.
        let last = if let Some(evidence::Kind::Network(last)) = last {
            last.clone()
        } else {
            Default::default()
        };
        let counted = NetworkEvidence {
            matched_packets: last.matched_packets.max(own.packets + shared.packets),
            matched_bytes: last.matched_bytes.max(own.bytes + shared.bytes),
            dropped_packets: last.dropped_packets.max(own.dropped),
            overflow_packets: last.overflow_packets.max(own.overflow),
            shared_dropped_packets: last.shared_dropped_packets.max(shared.dropped),
            shared_overflow_packets: last.shared_overflow_packets.max(shared.overflow),
            spared: self.spared_words.clone(),
            interfaces: self
                .interfaces
                .iter()
                .map(|interface| interface.name.clone())
                .collect(),
            direction: match self.sides[..] {
                [Side::In] => Direction::In,
                [Side::Out] => Direction::Out,
                _ => Direction::Both,
            }
            .into(),
            seeded: seeded || last.seeded,
        };
        Evidence {
            summary: summarise(&counted),
            kind: Some(evidence::Kind::Network(counted)),
        }
    }
}

fn summarise(counted: &NetworkEvidence) -> String {
    if counted.matched_packets == 0 {
        return "no packet has matched".into();
    }
    let drops = [
        (counted.dropped_packets, "dropped"),
        (counted.overflow_packets, "lost to a full queue"),
        (counted.shared_dropped_packets, "dropped in a shared queue"),
        (
            counted.shared_overflow_packets,
            "lost to a full shared queue",
        ),
    ];
    let matched = format!(
        "{} packets matched ({})",
        counted.matched_packets,
        about_bytes(counted.matched_bytes)
    );
    drops
        .iter()
        .filter(|(count, _)| *count > 0)
        .fold(matched, |line, (count, fate)| {
            format!("{line}, {count} {fate}")
        })
}
