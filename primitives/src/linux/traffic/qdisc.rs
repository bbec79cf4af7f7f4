//! Qdiscs.

use libc::{RTM_DELQDISC, RTM_GETQDISC, RTM_NEWQDISC, TCA_KIND, TCA_OPTIONS, TCA_STATS2};
use netlink_packet_core::{
    DefaultNla, Emitable, NLM_F_CREATE, NLM_F_EXCL, NLM_F_REPLACE, NlasIterator,
    ParseableParametrized,
};
use netlink_packet_route::tc::{TcAttribute, TcHandle, TcHeader, TcStats2};

use super::{Stats, header, read_stats, request};
use crate::Result;
use crate::error::Doing;
use crate::linux::netlink::{self, Netlink, Request};

const TCA_INGRESS_BLOCK: u16 = 13;
const TCA_EGRESS_BLOCK: u16 = 14;

const CLSACT_HANDLE: TcHandle = TcHandle {
    major: 0xffff,
    minor: 0,
};
const NETEM_HANDLE: TcHandle = TcHandle { major: 1, minor: 0 };

#[derive(Debug, Clone)]
pub struct Qdisc {
    pub link: u32,
    pub kind: String,
    pub is_root: bool,
    /// It is the `clsact` or `ingress` qdisc that carries the hooks.
    pub has_hooks: bool,
    /// Its filters are those of other devices too.
    pub shared: bool,
    pub stats: Stats,
    pub options: Vec<u8>,
}

/// Its options stay bytes: the crates have no type for netem's, and no other qdisc's matter.
pub(crate) fn read_qdisc(message: &[u8]) -> Result<Qdisc> {
    let header = TcHeader::parse(message).doing("read a qdisc")?;
    let find = |kind| netlink::find(&message[header.buffer_len()..], kind);
    let stats = NlasIterator::new(find(TCA_STATS2).unwrap_or_default())
        .map(|part| TcStats2::parse_with_param(&part?, ""))
        .collect::<Result<Vec<_>, _>>();
    Ok(Qdisc {
        link: header.index.cast_unsigned(),
        kind: netlink::text(find(TCA_KIND).unwrap_or_default()),
        is_root: header.parent == TcHandle::ROOT,
        has_hooks: header.parent == TcHandle::CLSACT,
        shared: find(TCA_INGRESS_BLOCK).or(find(TCA_EGRESS_BLOCK)).is_some(),
        stats: read_stats(&stats.doing("read a qdisc's statistics")?),
        options: find(TCA_OPTIONS).unwrap_or_default().to_vec(),
    })
}

impl Netlink {
    pub fn qdiscs(&mut self) -> Result<Vec<Qdisc>> {
        let all = request(RTM_GETQDISC, 0, TcHeader::default(), Vec::new());
        let messages = self.dump(all).doing("list the qdiscs")?;
        messages.iter().map(|message| read_qdisc(message)).collect()
    }
}

fn clsact(kind: u16, flags: u16, link: u32) -> Request {
    let header = header(link, TcHandle::CLSACT, CLSACT_HANDLE);
    request(
        kind,
        flags,
        header,
        vec![TcAttribute::Kind("clsact".into())],
    )
}

pub fn add_clsact(link: u32) -> Request {
    clsact(RTM_NEWQDISC, NLM_F_CREATE | NLM_F_EXCL, link)
}

pub fn delete_clsact(link: u32) -> Request {
    clsact(RTM_DELQDISC, 0, link)
}

/// A netem that is there already is changed in place, and keeps its packets and its counts.
pub fn add_netem(link: u32, options: &[u8]) -> Request {
    let attributes = vec![
        TcAttribute::Kind("netem".into()),
        TcAttribute::Other(DefaultNla::new(TCA_OPTIONS, options.to_vec())),
    ];
    let header = header(link, TcHandle::ROOT, NETEM_HANDLE);
    request(
        RTM_NEWQDISC,
        NLM_F_CREATE | NLM_F_REPLACE,
        header,
        attributes,
    )
}
