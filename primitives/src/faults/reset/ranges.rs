//! A matcher's field as the plain ranges that an nftables set takes.

use std::ops::RangeInclusive;

use ipnet::IpNet;

use crate::linux::netfilter::Family;
use crate::matching::Choice;

pub type Ranges = Vec<RangeInclusive<u128>>;

pub fn of_ports(ports: &Choice<RangeInclusive<u16>>) -> Ranges {
    let widen = |range: &RangeInclusive<u16>| Some((*range.start()).into()..=(*range.end()).into());
    accepted(ports, u16::MAX.into(), widen)
}

pub fn of_peers(peers: &Choice<IpNet>, family: Family) -> Ranges {
    let widen = |network: &IpNet| match (network, family) {
        (IpNet::V4(v4), Family::Ipv4) => {
            Some(v4.network().to_bits().into()..=v4.broadcast().to_bits().into())
        }
        (IpNet::V6(v6), Family::Ipv6) => Some(v6.network().to_bits()..=v6.broadcast().to_bits()),
        _ => None,
    };
    match family {
        Family::Ipv4 => accepted(peers, u32::MAX.into(), widen),
        Family::Ipv6 => accepted(peers, u128::MAX, widen),
    }
}

/// In order, with gaps between them.
fn accepted<T>(
    choice: &Choice<T>,
    greatest: u128,
    widen: impl Fn(&T) -> Option<RangeInclusive<u128>>,
) -> Ranges {
    let mut unwanted: Ranges = choice.except.iter().filter_map(&widen).collect();
    if !choice.only.is_empty() {
        unwanted.extend(outside(
            choice.only.iter().filter_map(&widen).collect(),
            greatest,
        ));
    }
    outside(unwanted, greatest)
}

/// The values up to `greatest` that no range holds.
fn outside(mut ranges: Ranges, greatest: u128) -> Ranges {
    ranges.sort_by_key(|range| *range.start());
    let mut gaps = Vec::new();
    let mut next = 0;
    for range in ranges {
        if *range.start() > next {
            gaps.push(next..=range.start() - 1);
        }
        if *range.end() == greatest {
            return gaps;
        }
        next = next.max(range.end() + 1);
    }
    gaps.push(next..=greatest);
    gaps
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn port_ranges() -> impl Strategy<Value = Vec<RangeInclusive<u16>>> {
        let port = || prop_oneof![0..20u16, 65520..=65535u16];
        let range = (port(), port()).prop_map(|(one, other)| one.min(other)..=one.max(other));
        prop::collection::vec(range, 0..4)
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn the_ranges_hold_what_the_matcher_accepts(only in port_ranges(), except in port_ranges()) {
            let choice = Choice { only, except };
            let ranges = of_ports(&choice);
            for port in (0..22).chain(65518..=65535u16) {
                let is_held = ranges.iter().any(|range| range.contains(&port.into()));
                prop_assert_eq!(is_held, choice.accepts(|range| range.contains(&port)));
            }
            prop_assert!(ranges.windows(2).all(|pair| pair[0].end() + 1 < *pair[1].start()));
        }
    }

    #[test]
    fn peers_of_one_family_leave_none_of_the_other() {
        let peers = Choice::only(vec!["10.0.0.0/31".parse().unwrap()]);
        assert_eq!(of_peers(&peers, Family::Ipv4), [0x0a00_0000..=0x0a00_0001]);
        assert_eq!(of_peers(&peers, Family::Ipv6), []);
        assert_eq!(of_peers(&Choice::default(), Family::Ipv6), [0..=u128::MAX]);
    }
}
