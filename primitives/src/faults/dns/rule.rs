//! Which queries a fault is for, and what becomes of them.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::time::Duration;

use domain::base::iana::{Class, Opcode, Rcode};
use domain::base::{Message, MessageBuilder, Rtype, StaticCompressor};
use domain::rdata::{A, Aaaa};
use faultd_proto::v1::{DnsError, DnsFault};
use faultd_proto::{patterns, time, values};
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use crate::Result;
use crate::intercept::{Hit, Session};

/// So that no cache keeps an answer after the fault has ended.
const TIME_TO_LIVE: u32 = 0;

/// What a reply says that it could take, if the query said so of itself.
const UDP_PAYLOAD_BYTES: u16 = 1232;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Rule {
    names: Vec<WildMatch>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    except_names: Vec<WildMatch>,
    /// Empty for any.
    types: Vec<u16>,
    pub search_suffixes: BTreeSet<String>,
    percent: f64,
    pub action: Action,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub enum Action {
    Delay(Duration),
    #[default]
    Drop,
    Reply {
        code: u8,
        addresses: Vec<IpAddr>,
    },
}

/// What to do with one query.
pub enum Treatment<'a> {
    Pass,
    Hold(Hit<'a>, Duration),
    Drop(Hit<'a>),
    Reply(Hit<'a>, Vec<u8>),
}

fn globs(names: &[String]) -> Result<Vec<WildMatch>> {
    let glob = |name: &String| Ok(WildMatch::new(&patterns::dns_name(name)?));
    names.iter().map(glob).collect()
}

impl Rule {
    pub fn new(fault: &DnsFault, search_suffixes: BTreeSet<String>) -> Result<Self> {
        let addresses = fault.answers.iter().map(|text| values::address(text));
        let addresses = addresses.collect::<Result<Vec<_>, _>>()?;
        let mut types: Vec<_> = fault.types().map(|kind| kind as u16).collect();
        if types.is_empty() && !addresses.is_empty() {
            types = vec![Rtype::A.to_int(), Rtype::AAAA.to_int()];
        }
        let action = if fault.error() != DnsError::Unspecified || !addresses.is_empty() {
            Action::Reply {
                code: fault.error() as u8,
                addresses,
            }
        } else if fault.drop {
            Action::Drop
        } else {
            Action::Delay(time::duration(fault.delay))
        };
        Ok(Self {
            names: globs(&fault.names)?,
            except_names: globs(&fault.except_names)?,
            types,
            search_suffixes,
            percent: fault.percent.unwrap_or(100.0),
            action,
        })
    }

    /// `name` is in lower case, and has no final dot.
    fn matches(&self, name: &str, kind: Rtype) -> bool {
        let suffixes = self.search_suffixes.iter();
        let as_typed = suffixes.filter_map(|suffix| name.strip_suffix(suffix)?.strip_suffix('.'));
        let spellings = std::iter::once(name).chain(as_typed);
        let is_among = |globs: &[WildMatch]| {
            let matches = |spelling| globs.iter().any(|glob| glob.matches(spelling));
            spellings.clone().any(matches)
        };
        (self.types.is_empty() || self.types.contains(&kind.to_int()))
            && is_among(&self.names)
            && !is_among(&self.except_names)
    }

    /// Anything but a query with one question passes.
    pub fn treat<'a>(&self, bytes: &[u8], session: &'a Session) -> Treatment<'a> {
        let Ok(query) = Message::from_octets(bytes) else {
            return Treatment::Pass;
        };
        let is_query = !query.header().qr() && query.header().opcode() == Opcode::QUERY;
        let (true, Ok(question)) = (is_query, query.sole_question()) else {
            return Treatment::Pass;
        };
        let name = question.qname().to_string().to_ascii_lowercase();
        let matches = question.qclass() == Class::IN && self.matches(&name, question.qtype());
        let describe = || format!("{} {name}", question.qtype());
        let Some(hit) = session.judge(matches, self.percent, describe) else {
            return Treatment::Pass;
        };
        match &self.action {
            Action::Delay(delay) => Treatment::Hold(hit, *delay),
            Action::Drop => Treatment::Drop(hit),
            Action::Reply { code, addresses } => match reply(&query, *code, addresses) {
                Some(reply) => Treatment::Reply(hit, reply),
                None => Treatment::Pass,
            },
        }
    }
}

/// It has no SOA record, without which a cache keeps no negative answer.
fn reply(query: &Message<&[u8]>, code: u8, addresses: &[IpAddr]) -> Option<Vec<u8>> {
    let question = query.sole_question().ok()?;
    let name = question.qname();
    // Compressed, the longest name with the most addresses fits in 512 bytes.
    let builder = MessageBuilder::from_target(StaticCompressor::new(Vec::new())).ok()?;
    let mut answer = builder
        .start_answer(query, Rcode::masked_from_int(code))
        .ok()?;
    // Resolvers take an empty answer without this for a referral, and ask their next server.
    answer.header_mut().set_ra(true);
    for address in addresses {
        match (*address, question.qtype()) {
            (IpAddr::V4(v4), Rtype::A) => answer.push((name, TIME_TO_LIVE, A::new(v4))).ok()?,
            (IpAddr::V6(v6), Rtype::AAAA) => {
                answer.push((name, TIME_TO_LIVE, Aaaa::new(v6))).ok()?
            }
            _ => {}
        }
    }
    let mut additional = answer.additional();
    if query.opt().is_some() {
        let pushed = additional.opt(|options| {
            options.set_udp_payload_size(UDP_PAYLOAD_BYTES);
            Ok(())
        });
        pushed.ok()?;
    }
    Some(additional.finish().into_target())
}
