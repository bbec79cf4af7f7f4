//! What the workload controls: its packets, its queries and its `resolv.conf`.

use std::time::Duration;

use domain::base::Message;
use faultd_proto::v1::DnsFault;

use super::datagram::Datagram;
use super::rule::{Rule, Treatment};
use super::search;
use crate::intercept::Session;

pub fn fuzz(input: &[u8]) {
    search::listed_in(&String::from_utf8_lossy(input));
    let datagram = Datagram::parse(input);
    let query = datagram.as_ref().map_or(input, Datagram::payload);
    let fault = DnsFault {
        names: vec!["*".into()],
        except_names: vec!["db".into()],
        answers: vec!["192.0.2.1".into(), "2001:db8::1".into()],
        ..DnsFault::default()
    };
    let rule = Rule::new(&fault, ["svc.local".to_owned()].into()).expect("a valid fault");
    let Treatment::Reply(_, reply) = rule.treat(query, &Session::new(Duration::MAX)) else {
        return;
    };
    let [asked, answered] = [query, &reply].map(|bytes| Message::from_octets(bytes).expect("DNS"));
    assert!(answered.is_answer(&asked));
    if let Some((packet, _)) = datagram.and_then(|datagram| datagram.answered_with(&reply)) {
        let returned = Datagram::parse(&packet).expect("a datagram");
        assert_eq!(returned.payload(), reply);
    }
}
