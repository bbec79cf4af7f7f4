use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

#[derive(Debug)]
struct Packet {
    peer: IpAddr,
    protocol: Protocol,
    local_port: u16,
    peer_port: u16,
    icmp_type: u8,
}

/// The documented meaning of a selection, written without regard to the compiler.
fn reference(selection: &Selection, packet: &Packet) -> bool {
    let has_ports = [Protocol::Tcp, Protocol::Udp, Protocol::Sctp].contains(&packet.protocol);
    let port_fits = |choice: &Choice<RangeInclusive<u16>>, port| {
        let among = |ranges: &[RangeInclusive<u16>]| {
            has_ports && ranges.iter().any(|range| range.contains(&port))
        };
        (choice.only.is_empty() || among(&choice.only)) && !among(&choice.except)
    };
    let matches = |matcher: &Matcher| {
        let Matcher {
            peers,
            protocols,
            local_ports,
            peer_ports,
            ..
        } = matcher;
        let among =
            |prefixes: &[IpNet]| prefixes.iter().any(|prefix| prefix.contains(&packet.peer));
        (peers.only.is_empty() || among(&peers.only))
            && !among(&peers.except)
            && (protocols.only.is_empty() || protocols.only.contains(&packet.protocol))
            && !protocols.except.contains(&packet.protocol)
            && port_fits(local_ports, packet.local_port)
            && port_fits(peer_ports, packet.peer_port)
    };
    let discovery = packet.peer.is_ipv6()
        && packet.protocol == Protocol::Icmp
        && matches!(packet.icmp_type, 130..=137 | 143);
    !discovery && selection.matchers.iter().any(matches) && !selection.spared.iter().any(matches)
}

/// Walks the tree as the kernel would.
fn classify(tree: &Tree, packet: &Packet) -> Members {
    let fits = |key: &Key| {
        key.ipv6.is_none_or(|ipv6| ipv6 == packet.peer.is_ipv6())
            && key.peer.is_none_or(|prefix| prefix.contains(&packet.peer))
            && key
                .protocol
                .is_none_or(|protocol| protocol == packet.protocol)
            && key
                .local_port
                .is_none_or(|Masked(value, mask)| packet.local_port & mask == value)
            && key
                .peer_port
                .is_none_or(|Masked(value, mask)| packet.peer_port & mask == value)
            && key
                .icmp_type
                .is_none_or(|Masked(value, mask)| packet.icmp_type & mask == value)
    };
    let mut chain = tree.chains.len() - 1;
    for _ in 0..3 {
        let mut hits: Vec<_> = tree.chains[chain]
            .iter()
            .filter(|rule| fits(&rule.key))
            .collect();
        hits.sort();
        assert!(
            hits.windows(2)
                .all(|pair| pair[0].priority != pair[1].priority),
            "ambiguous: {hits:?}"
        );
        match hits.first().map_or(Next::Pass, |rule| rule.next) {
            Next::Pass => return 0,
            Next::Queue(members) => return members,
            Next::Chain(next) => chain = next,
        }
    }
    panic!("older kernels allow four jumps, and the entry and the leaf take two");
}

/// Few enough values that rules and packets collide often.
fn address() -> impl Strategy<Value = IpAddr> {
    (any::<bool>(), 0..16u8).prop_map(|(ipv6, host)| match ipv6 {
        true => Ipv6Addr::new(0xfd00, 0, 0, 0, 0, 0, 0, host.into()).into(),
        false => Ipv4Addr::new(10, 0, 0, host).into(),
    })
}

fn port() -> impl Strategy<Value = u16> {
    prop_oneof![0..12u16, 65530..=65535u16, any::<u16>()]
}

fn choice<T: std::fmt::Debug, S: Strategy<Value = T>>(
    value: impl Fn() -> S,
) -> impl Strategy<Value = Choice<T>> {
    (vec(value(), 0..3), vec(value(), 0..2)).prop_map(|(only, except)| Choice { only, except })
}

fn matcher() -> impl Strategy<Value = Matcher> {
    let prefix = || {
        (address(), select(vec![0u8, 0, 1, 2, 3, 128])).prop_map(|(address, free)| {
            IpNet::new(
                address,
                IpNet::from(address).max_prefix_len().saturating_sub(free),
            )
            .unwrap()
            .trunc()
        })
    };
    let ports = || (port(), port()).prop_map(|(one, other)| one.min(other)..=one.max(other));
    (
        choice(prefix),
        choice(|| select(Protocol::NAMED.to_vec())),
        choice(ports),
        choice(ports),
    )
        .prop_map(|(peers, protocols, local_ports, peer_ports)| Matcher {
            side: None,
            peers,
            protocols,
            local_ports,
            peer_ports,
        })
}

fn packet() -> impl Strategy<Value = Packet> {
    let protocol = select([&Protocol::NAMED[..], &[Protocol::Other]].concat());
    (address(), protocol, port(), port(), 127..146u8).prop_map(
        |(peer, protocol, local_port, peer_port, icmp_type)| Packet {
            peer,
            protocol,
            local_port,
            peer_port,
            icmp_type,
        },
    )
}

proptest! {
    #![proptest_config(Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn the_tree_agrees_with_a_plain_matcher(
        faults in vec((vec(matcher(), 1..4), vec(matcher(), 0..2)), 1..6),
        packets in vec(packet(), 200),
    ) {
        let faults: Vec<_> = faults
            .into_iter()
            .map(|(matchers, spared)| Selection { matchers, spared })
            .collect();
        let tree = compile(&faults.iter().collect::<Vec<_>>()).unwrap();
        for packet in &packets {
            let expected = faults
                .iter()
                .enumerate()
                .map(|(position, fault)| Members::from(reference(fault, packet)) << position)
                .sum();
            prop_assert_eq!(classify(&tree, packet), expected, "{:?}", packet);
            prop_assert!(expected == 0 || tree.queues.contains(&expected));
        }
    }
}

fn of_peers(peers: impl IntoIterator<Item = String>) -> Selection {
    let peers = Choice::only(
        peers
            .into_iter()
            .map(|peer| peer.parse().unwrap())
            .collect(),
    );
    Selection {
        matchers: vec![Matcher {
            peers,
            ..Matcher::default()
        }],
        spared: Vec::new(),
    }
}

#[test]
fn peers_and_ports_add_rules_and_do_not_multiply_them() {
    let mut selection =
        of_peers((0..1000).map(|host| format!("10.{}.{}.1/32", host / 250, host % 250)));
    selection.matchers[0].peer_ports.only = (1..=10).map(|port| port * 100..=port * 100).collect();
    assert_eq!(
        compile(&[&selection]).unwrap().rule_count(),
        1000 + 3 + 3 * 10
    );
}

#[test]
fn an_overlap_that_no_packet_can_match_gets_no_queue() {
    let whole = of_peers(["10.0.0.0/24".into()]);
    let halves = of_peers(["10.0.0.0/25".into(), "10.0.0.128/25".into()]);
    assert_eq!(
        compile(&[&whole, &halves]).unwrap().queues,
        BTreeSet::from([0b11])
    );
}

#[test]
fn too_many_overlaps_are_refused() {
    let by_bit = |bit: u32| {
        of_peers(
            (0..64)
                .filter(|host| host >> bit & 1 == 1)
                .map(|host| format!("10.0.0.{host}/32")),
        )
    };
    let faults: Vec<_> = (0..6).map(by_bit).collect();
    assert!(
        compile(&faults.iter().collect::<Vec<_>>())
            .unwrap_err()
            .message
            .contains("32 ways")
    );
}

/// Each peer is named by another set of matchers, and each matcher has its own ports.
fn overlapping(matchers: u16) -> Selection {
    let matcher = |bit: u16| {
        let hosts = (0..1u16 << matchers).filter(|host| host >> bit & 1 == 1);
        let peers = hosts.map(|host| {
            IpNet::from(IpAddr::from([
                10,
                0,
                host.to_be_bytes()[0],
                host.to_be_bytes()[1],
            ]))
        });
        let ports: Vec<_> = (0..16)
            .map(|step| 1000 * step + 7 * bit + 1..=1000 * step + 500 + 11 * bit)
            .collect();
        Matcher {
            peers: Choice::only(peers.collect()),
            local_ports: Choice::only(ports.clone()),
            peer_ports: Choice::only(ports),
            ..Matcher::default()
        }
    };
    // One that matches everything leaves no rule to count.
    let matchers = (0..matchers)
        .map(matcher)
        .chain([Matcher::default()])
        .collect();
    Selection {
        matchers,
        spared: Vec::new(),
    }
}

#[test]
fn work_past_the_budget_is_refused_though_it_would_make_no_rule() {
    assert!(compile_new(&[&overlapping(3)]).is_ok());
    let error = compile_new(&[&overlapping(12)]).unwrap_err();
    assert!(error.message.contains("too many ways"), "{error}");
}

#[test]
fn the_largest_plain_requests_are_within_the_budget() {
    let mut many_peers =
        of_peers((0..16_384).map(|host| format!("10.{}.{}.1/32", host / 250, host % 250)));
    let ports = Choice::only((1..=64).map(|port| port * 100..=port * 100).collect());
    many_peers.matchers[0].peer_ports = ports.clone();
    many_peers.matchers[0].local_ports = ports;
    assert!(compile_new(&[&many_peers]).is_ok());
}
