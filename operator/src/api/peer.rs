//! The other end of a network fault's traffic.

use faultd_proto::v1::{Direction, Matcher, Protocol};
use faultd_proto::{Invalid, invalid};

use super::experiment::MAX_VICTIMS;
use super::selector::Pods;
use super::{check_label, spec, status};

spec! {
    /// One of pods, service and host.
    pub struct Peer {
        /// Running pods. Different fields must all match.
        pub pods: Option<Pods>,
        /// Only this many of the pods, drawn at random.
        #[schemars(range(min = 1, max = MAX_VICTIMS))]
        pub count: Option<usize>,
        /// Only this share of them, rounded up.
        #[schemars(range(min = 1, max = 100))]
        pub percent: Option<usize>,
        /// A Service: name, or namespace/name.
        pub service: Option<String>,
        /// A host name, an address or a CIDR.
        pub host: Option<String>,
        /// Only TCP with this port of the peer's.
        #[schemars(range(min = 1))]
        pub port: Option<u16>,
        /// Only TCP with this port of the victim's.
        #[schemars(range(min = 1))]
        pub local_port: Option<u16>,
    }
}

status! {
    /// The addresses of the peers that have the same ports.
    pub struct PortedPeers {
        pub addresses: Vec<String>,
        pub port: Option<u16>,
        pub local_port: Option<u16>,
    }
}

impl Peer {
    pub fn has_port(&self) -> bool {
        self.port.or(self.local_port).is_some()
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        match (&self.pods, &self.service, &self.host) {
            (Some(pods), None, None) if self.count.and(self.percent).is_none() => pods.validate(),
            _ if self.count.or(self.percent).is_some() => {
                Err(invalid!("count or percent goes with pods alone"))
            }
            (None, Some(service), None) => service
                .splitn(2, '/')
                .try_for_each(|part| check_label("service", part)),
            (None, None, Some(_)) => Ok(()),
            _ => Err(invalid!("give each one of pods, service, host")),
        }
    }
}

impl PortedPeers {
    fn narrow(&self, matcher: &Matcher) -> Matcher {
        let listed = |port: Option<u16>| port.iter().map(ToString::to_string).collect();
        Matcher {
            peers: self.addresses.clone(),
            peer_ports: listed(self.port),
            local_ports: listed(self.local_port),
            protocols: vec![Protocol::Tcp.into()],
            ..matcher.clone()
        }
    }
}

/// Whether a peer's port could contradict it.
pub fn names_a_port(matcher: &Matcher) -> bool {
    !(matcher.peer_ports.is_empty()
        && matcher.local_ports.is_empty()
        && matcher.protocols.is_empty())
}

pub fn add_ported(matchers: &mut Vec<Matcher>, ported: &[PortedPeers]) {
    if ported.is_empty() {
        return;
    }
    matchers.resize_with(matchers.len().max(1), Default::default);
    let narrowed: Vec<_> = ported
        .iter()
        .flat_map(|peers| matchers.iter().map(|matcher| peers.narrow(matcher)))
        .collect();
    // One with no peers would match everyone.
    matchers.retain(|matcher| !matcher.peers.is_empty());
    matchers.extend(narrowed);
}

/// For a victim that is a peer too. What other such victims send it was hit as it left them.
pub fn spare_inbound(matchers: &[Matcher], senders: &[String]) -> Vec<Matcher> {
    let mut result = Vec::new();
    for matcher in matchers {
        let only = |direction: Direction| Matcher {
            only_direction: direction.into(),
            ..matcher.clone()
        };
        let mut inbound = only(Direction::In);
        inbound.peers.retain(|peer| !senders.contains(peer));
        result.push(only(Direction::Out));
        if !inbound.peers.is_empty() {
            result.push(inbound);
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use faultd_proto::human::describe;

    use super::*;

    fn to(peers: &[&str]) -> Matcher {
        Matcher {
            peers: peers.iter().map(ToString::to_string).collect(),
            ..Matcher::default()
        }
    }

    #[test]
    fn a_peers_port_narrows_that_peer_alone_and_widens_nothing() {
        let ported = [PortedPeers {
            addresses: vec!["10.0.0.2".into()],
            port: Some(443),
            local_port: None,
        }];
        let narrow = "peers=10.0.0.2 peerPorts=443 protocols=tcp";
        for (mut matchers, expected) in [
            (vec![], vec![narrow]),
            (vec![to(&["10.0.0.1"])], vec!["peers=10.0.0.1", narrow]),
        ] {
            add_ported(&mut matchers, &ported);
            assert_eq!(Vec::from_iter(matchers.iter().map(describe)), expected);
        }
    }

    #[test]
    fn a_victim_that_is_a_peer_still_hits_what_other_peers_send() {
        let senders = ["10.0.0.1".to_owned()];
        let shown =
            |peers| Vec::from_iter(spare_inbound(&[to(peers)], &senders).iter().map(describe));
        assert_eq!(shown(&["10.0.0.1"]), ["peers=10.0.0.1 onlyDirection=out"]);
        assert_eq!(
            shown(&["10.0.0.1", "10.0.0.2"])[1],
            "peers=10.0.0.2 onlyDirection=in"
        );
    }
}
