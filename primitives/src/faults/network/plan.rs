//! Plans a network fault: which devices, which packets, and whether it can act.

use std::collections::BTreeSet;
use std::net::IpAddr;

use faultd_proto::phrases::OWN_ADDRESS;
use faultd_proto::text::quoted;
use faultd_proto::v1::{Direction, NetworkFault, NoteCode};

use super::compile::compile_new;
use super::impairment::Impairment;
use super::stack::{Stack, siblings};
use super::{Devices, Interface, Network, queue, support, uplinks};
use crate::Result;
use crate::error::error;
use crate::fault::Planning;
use crate::linux::links::Link;
use crate::linux::sockets;
use crate::linux::traffic::Side;
use crate::matching::mesh::AMBIENT_TUNNEL_PORT;
use crate::matching::{Matcher, Selection, spared};

impl Network {
    pub(super) fn draw_up(fault: &NetworkFault, planning: &mut Planning) -> Result<Self> {
        let (netns, opened) = planning.network()?;
        let on_node = netns.is_the_nodes()?;
        let sides = match fault.direction() {
            Direction::In => vec![Side::In],
            Direction::Both => vec![Side::In, Side::Out],
            Direction::Unspecified if fault.partition => vec![Side::In, Side::Out],
            Direction::Out | Direction::Unspecified => vec![Side::Out],
        };
        let spared = spared::unless(fault.include_node_traffic, planning.node, &netns)?;
        let (spared, spared_words) = spared.into_iter().unzip();
        let selection = select(fault, spared)?;
        let mut matched = Vec::new();
        for side in sides {
            matched
                .extend((!compile_new(&[&selection.on(side)])?.queues.is_empty()).then_some(side));
        }
        if matched.is_empty() {
            return Err(error!(
                Invalid,
                "no packet can match, because only-direction excludes the fault's direction; \
                 change one"
            ));
        }

        let mut plan = Self {
            netns,
            interfaces: Vec::new(),
            sides: matched,
            selection,
            impairment: Impairment::from_api(fault),
            spared_words,
        };
        plan.check_kernel(planning)?;
        opened.run(|| {
            if !on_node {
                plan.warn_of_tunnel(planning);
            }
            let mut devices = Devices::here()?;
            let mut secondary = BTreeSet::new();
            let mut routed = None;
            if on_node && fault.interfaces.is_empty() {
                let routes = devices.netlink.default_routes()?;
                secondary = uplinks::secondary(&devices.links, &routes);
                routed = Some(&routes.of_main_table | &secondary);
            }
            for link in choose_links(&devices, &fault.interfaces, routed)? {
                let is_secondary = secondary.contains(&link.index);
                plan.add_interface(link, is_secondary, &devices, planning)?;
            }
            for own in own_peers(&mut devices, &plan)? {
                planning.note(NoteCode::OwnAddress, format!("{own} {OWN_ADDRESS}"));
            }
            plan.check_hooks(&mut devices, planning)
        })?;
        Ok(plan)
    }

    fn check_kernel(&self, planning: &mut Planning) -> Result<()> {
        if self.impairment.corrupt.is_some() && self.sides.contains(&Side::In) {
            support::current()?.rechecksum?;
        }
        if self.impairment.seed.is_some() && !support::known()?.has_seed {
            planning.note(NoteCode::WeakerThanAsked, support::NO_SEED);
        }
        Ok(())
    }

    /// Must run inside the namespace.
    fn warn_of_tunnel(&self, planning: &mut Planning) {
        let names_ports = self.selection.matchers.iter().any(|matcher| {
            let mut ports = matcher
                .local_ports
                .values()
                .chain(matcher.peer_ports.values());
            ports.next().is_some()
        });
        if names_ports && sockets::listens_here(AMBIENT_TUNNEL_PORT) {
            planning.note(
                NoteCode::WeakerThanAsked,
                format!(
                    "a mesh tunnels this pod's traffic through port {AMBIENT_TUNNEL_PORT}, where \
                     no other port matches or is excepted; name peers instead"
                ),
            );
        }
    }

    fn add_interface(
        &mut self,
        link: Link,
        is_secondary: bool,
        devices: &Devices,
        planning: &Planning,
    ) -> Result<()> {
        let hooks = devices
            .qdiscs
            .iter()
            .find(|qdisc| qdisc.link == link.index && qdisc.has_hooks);
        let needs_egress = self.sides.contains(&Side::Out);
        if hooks.is_some_and(|qdisc| qdisc.shared || (qdisc.kind != "clsact" && needs_egress)) {
            return Err(error!(
                Refused,
                "{} has an ingress qdisc or a shared filter block, \
                 which leaves no hook for this fault; name another interface",
                link.name
            ));
        }
        let mut others =
            siblings(planning.others, self.netns.inode).flat_map(|(_, other)| &other.interfaces);
        let owns_clsact =
            hooks.is_none() || others.any(|other| other.index == link.index && other.owns_clsact);
        self.interfaces.push(Interface {
            index: link.index,
            name: link.name,
            owns_clsact,
            address: Some(link.address),
            is_secondary,
        });
        Ok(())
    }

    fn check_hooks(&self, devices: &mut Devices, planning: &Planning) -> Result<()> {
        for (interface, hook) in self.hooks() {
            if let Some(obstacle) = self.obstacle(interface, &devices.rules(hook)?)? {
                return Err(error!(Refused, "{}; {}", obstacle.what, obstacle.remedy));
            }
            let stack = Stack::planned(planning.others, self.netns.inode, hook);
            stack.with(planning.uid, self).check(hook.side)?;
        }
        Ok(())
    }
}

/// The peers that are addresses of the target, unless the fault is on loopback, where they can
/// match.
fn own_peers(
    devices: &mut Devices,
    plan: &Network,
) -> Result<impl Iterator<Item = IpAddr> + use<>> {
    let peers: BTreeSet<_> = plan
        .selection
        .matchers
        .iter()
        .flat_map(|matcher| matcher.peers.only.clone())
        .collect();
    let is_chosen = |link: &Link| {
        plan.interfaces
            .iter()
            .any(|interface| interface.index == link.index)
    };
    let own = if peers.is_empty()
        || devices
            .links
            .iter()
            .any(|link| link.loopback && is_chosen(link))
    {
        Vec::new()
    } else {
        devices.netlink.routable_addresses()?
    };
    // In IPVS mode a node has every Service's address, on a device that is down.
    let up: BTreeSet<_> = devices
        .links
        .iter()
        .filter(|link| link.up)
        .map(|link| link.index)
        .collect();
    Ok(own
        .into_iter()
        .filter(move |(link, address)| up.contains(link) && peers.contains(&(*address).into()))
        .map(|(_, address)| address))
}

fn select(fault: &NetworkFault, spared: Vec<Matcher>) -> Result<Selection> {
    let matchers = Matcher::list_from_api(&fault.matchers)?;
    let selection = Selection { matchers, spared };
    if !compile_new(&[&selection])?.queues.is_empty() {
        return Ok(selection);
    }
    Err(
        if compile_new(&[&Selection {
            spared: Vec::new(),
            ..selection
        }])?
        .queues
        .is_empty()
        {
            error!(
                Invalid,
                "no packet can match, because the matcher's fields exclude each other; widen it"
            )
        } else {
            error!(
                Refused,
                "this matches only node traffic, which is spared; add --include-node-traffic"
            )
        },
    )
}

/// `routed` narrows the choice where no interface is named.
fn choose_links(
    devices: &Devices,
    names: &[String],
    routed: Option<BTreeSet<u32>>,
) -> Result<Vec<Link>> {
    let candidates: Vec<_> = devices
        .links
        .iter()
        .filter(|link| !queue::is_ours(link))
        .collect();
    for name in names {
        match candidates.iter().find(|link| link.name == *name) {
            Some(link) if link.up => {}
            Some(_) => {
                return Err(error!(
                    Refused,
                    "interface {name} is down, so it has no traffic to shape; name another"
                ));
            }
            None => {
                let known: Vec<_> = candidates
                    .iter()
                    .take(20)
                    .map(|link| link.name.as_str())
                    .collect();
                return Err(error!(
                    NotFound,
                    "the target has no interface {}; name one of {}",
                    quoted(name),
                    known.join(", ")
                ));
            }
        }
    }
    let is_default = |link: &Link| {
        link.up
            && !link.loopback
            && link.kind != "ifb"
            && routed
                .as_ref()
                .is_none_or(|routed| routed.contains(&link.index))
    };
    let chosen: Vec<_> = candidates
        .into_iter()
        .filter(|link| {
            if names.is_empty() {
                is_default(link)
            } else {
                names.contains(&link.name)
            }
        })
        .cloned()
        .collect();
    if chosen.is_empty() {
        return Err(error!(
            Refused,
            "the target has no interface that leads anywhere; name one with --interface"
        ));
    }
    Ok(chosen)
}
