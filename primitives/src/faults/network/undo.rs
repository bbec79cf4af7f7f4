//! Ends a network fault: frees its traffic, lets its queues drain, and removes them.

use std::time::Duration;

use rustix::io::Errno;

use super::impairment::Impairment;
use super::queue::{self, Queue};
use super::rules::{self, Rules};
use super::stack::{Stack, siblings};
use super::{Devices, Network, netem};
use crate::error::{Doing, error};
use crate::fault::{Context, Undoing, tag};
use crate::linux::netlink::Netlink;
use crate::linux::traffic::{self, Hook, Side};
use crate::{Result, Undo, clock};

/// How long a rate-limited queue may take to empty before its packets are given up.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(60);

pub fn delete_clsact_if_bare(netlink: &mut Netlink, link: u32) -> Result<()> {
    let mut filters = |side| netlink.filters(Hook { link, side });
    let is_bare = filters(Side::In)?.is_empty() && filters(Side::Out)?.is_empty();
    if is_bare
        && netlink
            .qdiscs()?
            .iter()
            .any(|qdisc| qdisc.link == link && qdisc.kind == "clsact")
    {
        netlink
            .change(&[traffic::delete_clsact(link)])
            .doing("delete clsact")?;
    }
    Ok(())
}

impl Network {
    /// Makes each of its queues do only what the other faults in it ask.
    ///
    /// That is one request for each queue, however many rules there are. It adds and removes
    /// nothing, so it is safe beside another thread that is rebuilding those rules.
    pub(super) fn lift_here(&self, devices: &mut Devices, context: &Undoing) -> Result<()> {
        let own = context.tag();
        for queue in devices
            .queues
            .iter()
            .filter(|queue| queue.serves(&own) && queue.is_whole())
        {
            let mut left = Impairment::default();
            for (other, fault) in siblings(context.others, self.netns.inode) {
                if other.active && queue.serves(&tag(other.uid)) {
                    left = left.and(&fault.impairment);
                }
            }
            let change = traffic::add_netem(queue.link.index, &netem::encode_change(&left));
            match devices.netlink.change(&[change]) {
                Err(refusal) if refusal.errno == Errno::NODEV => {}
                changed => changed.doing(format_args!("relax {}", queue.link.name))?,
            }
        }
        Ok(())
    }

    /// Takes the fault out of every tree, and leaves its queues to drain.
    fn free_traffic(&self, devices: &mut Devices, context: &Undoing) -> Result<()> {
        let tag = context.tag();
        for (_, hook) in self.hooks() {
            let rules = devices.rules(hook)?;
            if rules
                .live_queues(&devices.queues)
                .is_some_and(|live| live.iter().all(|queue| !queue.serves(&tag)))
            {
                rules.delete_spare_bank(&mut devices.netlink)?;
            } else {
                Stack::in_effect(context.others, self.netns.inode, &rules, &devices.queues)
                    .install(&mut devices.netlink, &rules, &devices.queues, context)?;
            }
        }
        context.step("traffic-freed")
    }

    /// Whether any of `queues` still has packets to deliver, and time to do it in.
    fn is_draining(&self, netlink: &mut Netlink, queues: &[&Queue]) -> Result<bool> {
        let mut draining = false;
        for queue in queues.iter().filter(|queue| queue.holds_packets()) {
            let mut queue = (*queue).clone();
            if queue.drain_until.is_none() {
                queue.drain_until =
                    Some(clock::since_boot() + self.impairment.longest_delay() + DRAIN_TIMEOUT);
                queue.save(netlink)?;
            }
            draining |= queue.drain_until > Some(clock::since_boot());
        }
        Ok(draining)
    }

    fn remove_queues(
        &self,
        devices: &mut Devices,
        hooks: &[Rules],
        context: &Context,
    ) -> Result<()> {
        let tag = context.tag();
        let (ours, kept): (Vec<_>, Vec<_>) =
            devices.queues.iter().partition(|queue| queue.serves(&tag));
        for queue in &ours {
            queue.close(&mut devices.netlink)?;
        }
        for rules in hooks {
            // Another fault may still be draining through the entry.
            if kept.iter().all(|queue| queue.hook != rules.hook) {
                rules.delete_entry(&mut devices.netlink)?;
            }
            rules.delete_leaves(&mut devices.netlink, &kept)?;
        }
        for interface in self
            .interfaces
            .iter()
            .filter(|interface| interface.owns_clsact)
        {
            let link = devices
                .links
                .iter()
                .find(|link| link.index == interface.index);
            let is_same = interface
                .address
                .as_ref()
                .is_none_or(|address| link.is_some_and(|link| link.address == *address));
            let mut on_it = hooks
                .iter()
                .filter(|rules| rules.hook.link == interface.index);
            // Its address may have been changed, but a successor has none of our filters.
            if is_same || on_it.any(|rules| rules.filters.iter().any(rules::is_ours)) {
                delete_clsact_if_bare(&mut devices.netlink, interface.index)?;
            }
        }
        context.step("hooks-cleared")?;

        let mut successors: Vec<_> = kept
            .into_iter()
            .filter(|queue| !queue.is_shared())
            .cloned()
            .collect();
        for queue in ours {
            devices.netlink.delete_link(&queue.link)?;
            let counts = hooks
                .iter()
                .find(|rules| rules.hook == queue.hook)
                .map(|rules| rules.counts(queue))
                .unwrap_or_default();
            for successor in successors.iter_mut().filter(|successor| {
                successor.hook == queue.hook && successor.tags().all(|member| queue.serves(member))
            }) {
                *successor.carried.get_or_insert_default() += counts;
                successor.save(&mut devices.netlink)?;
            }
        }
        Ok(())
    }

    pub(super) fn undo_here(&self, is_the_targets: bool, context: &Undoing) -> Result<Undo> {
        let tag = context.tag();
        let mut devices = Devices::here()?;
        // Under the namespace's lock nobody is making one, so these are what a crash left half
        // made.
        for link in devices
            .links
            .iter()
            .filter(|link| queue::is_ours(link) && link.alias.is_empty())
        {
            devices.netlink.delete_link(link)?;
        }
        let has_queues = devices.queues.iter().any(|queue| queue.serves(&tag));
        if !has_queues && !is_the_targets {
            return Ok(Undo::default());
        }
        // The others' rules are built afresh without this fault, and there may be thousands.
        if siblings(context.others, self.netns.inode).any(|(other, _)| other.active) {
            self.lift_here(&mut devices, context)?;
        }
        self.free_traffic(&mut devices, context)?;
        devices.refresh()?;
        let hooks = self.read_hooks(&mut devices)?;
        let evidence =
            has_queues.then(|| self.evidence(&hooks, &devices.queues, &tag, context.last_evidence));
        let ours: Vec<_> = devices
            .queues
            .iter()
            .filter(|queue| queue.serves(&tag))
            .collect();
        // Where someone has removed the entry, what is queued would skip others' rules, so it is
        // dropped.
        if hooks.iter().all(Rules::has_entry) && self.is_draining(&mut devices.netlink, &ours)? {
            let pause = (self.impairment.delay / 4)
                .clamp(Duration::from_millis(10), Duration::from_millis(250));
            return Ok(Undo {
                again_in: Some(pause),
                evidence,
            });
        }
        self.remove_queues(&mut devices, &hooks, context)?;
        match devices
            .netlink
            .links()?
            .iter()
            .filter_map(|link| Queue::read(link, &[]))
            .find(|queue| queue.serves(&tag))
        {
            Some(queue) => Err(error!(
                System,
                "{} is still there after its deletion", queue.link.name
            )),
            None => Ok(Undo {
                again_in: None,
                evidence,
            }),
        }
    }
}
