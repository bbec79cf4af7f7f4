use std::time::Duration;

use domain::base::iana::Rcode;
use domain::base::{Message, MessageBuilder, Name, Rtype};
use domain::rdata::Aaaa;
use etherparse::PacketBuilder;
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::datagram::Datagram;
use super::rule::{Rule, Treatment};
use crate::intercept::Session;
use crate::seeded;

fn rule(spelled: Value) -> Rule {
    let suffixes = ["shop.svc.local", "svc.local"].map(str::to_owned);
    Rule::new(
        &faultd_proto::human::parse(&spelled).unwrap(),
        suffixes.into(),
    )
    .unwrap()
}

fn query(name: &str, kind: Rtype) -> Vec<u8> {
    let mut builder = MessageBuilder::new_vec().question();
    builder.header_mut().set_id(77);
    builder
        .push((Name::vec_from_str(name).unwrap(), kind))
        .unwrap();
    let mut builder = builder.additional();
    builder.opt(|_| Ok(())).unwrap();
    builder.finish()
}

fn reply(rule: &Rule, query: &[u8]) -> Option<Message<Vec<u8>>> {
    match rule.treat(query, &Session::new(Duration::MAX)) {
        Treatment::Reply(_, reply) => Some(Message::from_octets(reply).unwrap()),
        _ => None,
    }
}

#[test]
fn a_name_matches_in_any_case_and_with_any_search_suffix() {
    let rule = rule(json!({"name": ["DB.", "*.example.com"], "error": "refused"}));
    for (name, matches) in [
        ("db", true),
        ("Db.SHOP.svc.local", true),
        ("a.b.example.com.svc.local", true),
        ("example.com", false),
        ("dbshop.svc.local", false),
        ("db.other.svc.local", false),
        ("a.example.com.evil.org", false),
    ] {
        let code = reply(&rule, &query(name, Rtype::TXT)).map(|reply| reply.header().rcode());
        assert_eq!(code, matches.then_some(Rcode::REFUSED), "{name}");
    }
}

#[test]
fn the_largest_answer_fits_a_plain_datagram_and_is_not_cached() {
    let addresses: Vec<_> = (1..=8).map(|last| format!("2001:db8::{last}")).collect();
    let rule = rule(json!({"name": "*", "answer": addresses}));
    let name = &vec!["a".repeat(63); 4].join(".")[2..];
    let full = reply(&rule, &query(name, Rtype::AAAA)).unwrap();
    assert!(full.as_slice().len() <= 512);
    let records = full.answer().unwrap().limit_to::<Aaaa>();
    let lives: Vec<_> = records
        .map(|record| record.unwrap().ttl().as_secs())
        .collect();
    assert_eq!(lives, [0; 8]);

    let empty = reply(&rule, &query(name, Rtype::A)).unwrap();
    assert_eq!(empty.header_counts().ancount(), 0);
    assert!(reply(&rule, &query(name, Rtype::SRV)).is_none());
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_damaged_packet_passes_or_gets_a_reply_to_its_own_question(
        damage in vec((any::<prop::sample::Index>(), any::<u8>()), 0..4),
        missing in prop_oneof![4 => Just(0), 1 => 0..60usize],
    ) {
        let mut packet = Vec::new();
        let builder = PacketBuilder::ipv4([10, 0, 0, 1], [10, 0, 0, 2], 64).udp(4000, 53);
        builder.write(&mut packet, &query("dB.example.com", Rtype::A)).unwrap();
        for (place, byte) in &damage {
            *place.get_mut(&mut packet) = *byte;
        }
        packet.truncate(packet.len() - missing);

        let rule = rule(json!({"name": "*", "answer": "192.0.2.1"}));
        let datagram = Datagram::parse(&packet);
        let reply = datagram.as_ref().and_then(|datagram| reply(&rule, datagram.payload()));
        prop_assert!(reply.is_some() || !damage.is_empty() || missing > 0);
        if let (Some(datagram), Some(reply)) = (datagram, reply) {
            prop_assert!(reply.is_answer(&Message::from_octets(datagram.payload()).unwrap()));
            let (back, _) = datagram.answered_with(reply.as_slice()).unwrap();
            prop_assert_eq!(Datagram::parse(&back).unwrap().payload(), reply.as_slice());
        }
    }
}
