//! Finds and removes what network faults have left in a namespace, without their plans.

use super::{Scene, queue, rules};
use crate::Result;
use crate::linux::netns::OpenNetns;
use crate::linux::traffic::{Hook, Side};

pub struct Trace {
    pub kind: &'static str,
    pub description: String,
}

/// With `sweep`, removes them too; then no fault may be live.
pub fn traces(
    netns: &OpenNetns,
    is_live: &(dyn Fn(&str) -> bool + Sync),
    sweep: bool,
) -> Result<Vec<Trace>> {
    netns.run(|| {
        let mut scene = Scene::here()?;
        let mut found = Vec::new();
        let hooked: Vec<_> = scene
            .qdiscs
            .iter()
            .filter(|qdisc| qdisc.has_hooks)
            .map(|qdisc| (qdisc.link, qdisc.kind == "clsact"))
            .collect();
        for (link, has_both) in hooked {
            for side in [Some(Side::In), has_both.then_some(Side::Out)].into_iter().flatten() {
                let rules = scene.rules(Hook { link, side })?;
                let count = rules.filters.iter().filter(|filter| rules::is_ours(filter)).count();
                if count > 0
                    && !scene
                        .queues
                        .iter()
                        .any(|queue| queue.hook == rules.hook && queue.tags().any(is_live))
                {
                    let name = scene
                        .links
                        .iter()
                        .find(|found| found.index == link)
                        .map_or("", |found| &found.name);
                    found.push(Trace {
                        kind: "filter",
                        description: format!(
                            "{count} filters on {name}, {}",
                            super::side_name(side)
                        ),
                    });
                    if sweep {
                        rules.uninstall(&mut scene.netlink)?;
                        rules.delete_leaves(&mut scene.netlink, &[])?;
                    }
                }
            }
        }
        let added: std::collections::BTreeSet<_> = scene
            .queues
            .iter()
            .filter(|queue| sweep && queue.owns_clsact)
            .map(|queue| queue.hook.link)
            .collect();
        added.into_iter().try_for_each(|link| {
            super::delete_clsact_if_bare(&mut scene.netlink, &scene.qdiscs, link)
        })?;
        for link in scene.links.iter().filter(|link| queue::is_ours(link)) {
            if !scene
                .queues
                .iter()
                .any(|queue| queue.link.index == link.index && queue.tags().all(is_live))
            {
                found.push(Trace { kind: "device", description: link.name.clone() });
                if sweep {
                    scene.netlink.delete_link(link)?;
                }
            }
        }
        Ok(found)
    })
}
