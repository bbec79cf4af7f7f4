//! Traffic control over netlink: qdiscs, and the filters on a device's two hooks.

mod action;
mod classic;
mod filter;
mod qdisc;
mod tcx;

use netlink_packet_route::tc::{TcAttribute, TcHandle, TcHeader, TcMessage, TcStats2};
use serde::{Deserialize, Serialize};

#[cfg(test)]
pub use self::action::Action;
pub use self::action::{Step, VerdictKind, verdict};
pub use self::classic::{Program, Width};
pub use self::filter::{ALL_PROTOCOLS, Classifier, Filter, Selector};
pub use self::qdisc::{Qdisc, add_clsact, add_netem, delete_clsact};
#[cfg(feature = "fuzzing")]
pub(crate) use self::{filter::read_filter, qdisc::read_qdisc};
use super::netlink::{self, Request};

/// The 64-bit count of packets, which follows the basic statistics once their own has overflowed.
const STATS_PACKETS_64: u16 = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    In,
    Out,
}

/// Where filters see the packets of one device in one direction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hook {
    pub link: u32,
    pub side: Side,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Stats {
    pub bytes: u64,
    pub packets: u64,
    pub queued: u32,
    pub drops: u32,
    pub overlimits: u32,
}

fn read_stats(parts: &[TcStats2]) -> Stats {
    let mut stats = Stats::default();
    let mut follows_basic = false;
    for part in parts {
        match part {
            TcStats2::Basic(basic) => {
                stats.bytes = basic.bytes;
                stats.packets = basic.packets.into();
            }
            TcStats2::Queue(queue) => {
                stats.queued = queue.qlen;
                stats.drops = queue.drops;
                stats.overlimits = queue.overlimits;
            }
            TcStats2::Other(other) if follows_basic => {
                let wide = netlink::value_if(other, STATS_PACKETS_64);
                let wide = wide
                    .and_then(|bytes| bytes.try_into().ok())
                    .map(u64::from_ne_bytes);
                stats.packets = wide.unwrap_or(stats.packets);
            }
            _ => {}
        }
        follows_basic = matches!(part, TcStats2::Basic(_));
    }
    stats
}

fn header(link: u32, parent: TcHandle, handle: TcHandle) -> TcHeader {
    TcHeader {
        index: link.cast_signed(),
        parent,
        handle,
        ..TcHeader::default()
    }
}

fn request(kind: u16, flags: u16, header: TcHeader, attributes: Vec<TcAttribute>) -> Request {
    Request::new(kind, flags, &TcMessage::from_parts(header, attributes))
}
