//! The interfaces by which packets leave a node.

use std::collections::BTreeSet;

use crate::linux::links::{DefaultRoutes, Link};

/// Their packets go on through another interface, where they would get the fault a second time.
const TUNNELS: [&str; 12] = [
    "geneve",
    "gre",
    "ip6gre",
    "ip6tnl",
    "ipip",
    "sit",
    "tun",
    "vti",
    "vti6",
    "vxlan",
    "wireguard",
    "xfrm",
];

/// Those that only other tables than the main one lead to.
///
/// On EKS, each further network card has its default route in a table of its own. Proxies and
/// VPNs use such tables too, for interfaces that are no way out.
pub fn secondary(links: &[Link], routes: &DefaultRoutes) -> BTreeSet<u32> {
    let is_main = |index: u32| routes.of_main_table.contains(&index);
    let is_routed = |index: u32| is_main(index) || routes.of_other_tables.contains(&index);
    let carries_main = |link: &Link| {
        let mut above = links.iter().filter(|upper| upper.lower == Some(link.index));
        above.any(|upper| is_main(upper.index))
    };
    let leads_out = |link: &&Link| match link.lower {
        _ if TUNNELS.contains(&link.kind.as_str()) || carries_main(link) => false,
        Some(_) if link.kind == "veth" => false,
        Some(lower) => !is_routed(lower),
        None => true,
    };
    let others = links
        .iter()
        .filter(|link| is_routed(link.index) && !is_main(link.index));
    others.filter(leads_out).map(|link| link.index).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_tables_add_only_what_leaves_the_node_by_itself() {
        let link = |index, kind: &str, lower| Link {
            index,
            kind: kind.into(),
            lower,
            ..Link::default()
        };
        let links = [
            link(1, "", None),
            link(2, "", None),
            link(3, "wireguard", None),
            link(4, "veth", Some(9)),
            link(5, "vlan", Some(1)),
            link(6, "vlan", Some(7)),
            link(7, "", None),
            link(8, "", None),
            link(10, "vlan", Some(8)),
        ];
        let routes = DefaultRoutes {
            of_main_table: [1, 10].into(),
            of_other_tables: [1, 2, 3, 4, 5, 6, 8].into(),
        };
        assert_eq!(secondary(&links, &routes), [2, 6].into());
    }
}
