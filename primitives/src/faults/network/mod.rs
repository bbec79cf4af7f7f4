//! Impairs traffic. Filters on `clsact` send matching packets through ifb devices that carry netem,
//! so the root qdisc is never touched and both directions work alike.

mod compile;
mod evidence;
mod flower;
mod foreign;
mod impairment;
mod netem;
mod plan;
mod queue;
mod rules;
mod selection;
mod spared;
mod stack;
mod support;
mod traces;

use std::time::Duration;

use faultd_proto::v1::NetworkFault;
use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use self::impairment::Impairment;
use self::queue::Queue;
use self::rules::Rules;
use self::selection::Selection;
use self::stack::Stack;

use crate::error::{Doing, error};
use crate::fault::worker::NoWorker;
use crate::fault::{
    Applying, Context, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing, network_gone,
};
use crate::linux::links::Link;
use crate::linux::netlink::Netlink;
use crate::linux::netns::Netns;
use crate::linux::traffic::{self, Hook, Qdisc, Side};
use crate::{Health, Observation, Result, Target, Undo, clock};

/// How long a rate-limited queue may take to empty before its packets are given up.
const DRAIN_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Network {
    netns: Netns,
    interfaces: Vec<Interface>,
    sides: Vec<Side>,
    selection: Selection,
    impairment: Impairment,
    spared_words: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Interface {
    index: u32,
    name: String,
    /// This fault or an earlier one added the `clsact` qdisc, so the last to leave removes it.
    owns_clsact: bool,
}

fn side_name(side: Side) -> &'static str {
    if side == Side::In { "ingress" } else { "egress" }
}

fn delete_clsact_if_bare(netlink: &mut Netlink, qdiscs: &[Qdisc], link: u32) -> Result<()> {
    let mut filters = |side| netlink.filters(Hook { link, side });
    let is_bare = filters(Side::In)?.is_empty() && filters(Side::Out)?.is_empty();
    if is_bare && qdiscs.iter().any(|qdisc| qdisc.link == link && qdisc.kind == "clsact") {
        netlink.change(&[traffic::delete_clsact(link)]).doing("delete clsact")?;
    }
    Ok(())
}

/// The devices of the calling thread's namespace.
struct Scene {
    netlink: Netlink,
    links: Vec<Link>,
    qdiscs: Vec<Qdisc>,
    queues: Vec<Queue>,
}

impl Scene {
    fn unread() -> Result<Self> {
        Ok(Self {
            netlink: Netlink::open()?,
            links: Vec::new(),
            qdiscs: Vec::new(),
            queues: Vec::new(),
        })
    }

    fn here() -> Result<Self> {
        let mut scene = Self::unread()?;
        scene.refresh().map(|()| scene)
    }

    fn refresh(&mut self) -> Result<()> {
        (self.links, self.qdiscs) = (self.netlink.links()?, self.netlink.qdiscs()?);
        self.queues =
            self.links.iter().filter_map(|link| Queue::read(link, &self.qdiscs)).collect();
        Ok(())
    }

    fn rules(&mut self, hook: Hook) -> Result<Rules> {
        Rules::read(&mut self.netlink, hook)
    }
}

impl Network {
    fn hooks(&self) -> impl Iterator<Item = (&Interface, Hook)> {
        self.interfaces.iter().flat_map(|interface| {
            self.sides
                .iter()
                .map(move |side| (interface, Hook { link: interface.index, side: *side }))
        })
    }

    fn read_hooks(&self, scene: &mut Scene) -> Result<Vec<Rules>> {
        self.hooks().map(|(_, hook)| scene.rules(hook)).collect()
    }

    /// Must run inside the namespace.
    fn obstacle(&self, interface: &Interface, rules: &Rules) -> Option<String> {
        let tcx = (rules.hook.tcx_programs() > 0).then(|| "a tcx BPF program".to_owned());
        let culprit =
            tcx.or_else(|| foreign::obstacle(rules, &self.selection.on(rules.hook.side)))?;
        Some(format!(
            "{culprit} on the {} of {} can keep packets from this fault",
            side_name(rules.hook.side),
            interface.name
        ))
    }

    fn health(&self, scene: &Scene, hooks: &[Rules], tag: &str) -> Health {
        for ((interface, _), rules) in self.hooks().zip(hooks) {
            if scene.links.iter().all(|link| link.index != interface.index) {
                return Health::TargetGone(format!("interface {} is gone", interface.name));
            }
            let live = rules.live_queues(&scene.queues).unwrap_or_default();
            let is_as_set = |queue: &&Queue| {
                queue.is_shared()
                    || queue
                        .netem
                        .as_ref()
                        .is_some_and(|shown| netem::does(&shown.options, &self.impairment))
            };
            let ours: Vec<_> = live.into_iter().filter(|queue| queue.serves(tag)).collect();
            if ours.is_empty() || !ours.iter().all(is_as_set) {
                return Health::Disturbed(format!(
                    "someone removed or changed the rules on {}",
                    interface.name
                ));
            }
            if let Some(obstacle) = self.obstacle(interface, rules) {
                return Health::Disturbed(obstacle);
            }
        }
        Health::Working
    }

    /// Takes the fault out of every tree, and leaves its queues to drain.
    fn free_traffic(&self, scene: &mut Scene, context: &Undoing) -> Result<()> {
        let tag = context.tag();
        for (_, hook) in self.hooks() {
            let rules = scene.rules(hook)?;
            if rules
                .live_queues(&scene.queues)
                .is_some_and(|live| live.iter().all(|queue| !queue.serves(&tag)))
            {
                rules.delete_spare_bank(&mut scene.netlink)?;
            } else {
                Stack::in_effect(context.others, self.netns.inode, &rules, &scene.queues).install(
                    &mut scene.netlink,
                    &rules,
                    &scene.queues,
                    context,
                )?;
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
                    Some(clock::since_boot() + self.impairment.longest_delay() + DRAIN_PATIENCE);
                queue.save(netlink)?;
            }
            draining |= queue.drain_until > Some(clock::since_boot());
        }
        Ok(draining)
    }

    fn remove_queues(&self, scene: &mut Scene, hooks: &[Rules], context: &Context) -> Result<()> {
        let tag = context.tag();
        let (ours, kept): (Vec<_>, Vec<_>) =
            scene.queues.iter().partition(|queue| queue.serves(&tag));
        for queue in &ours {
            queue.close(&mut scene.netlink)?;
        }
        for rules in hooks {
            // Another fault may still be draining through the entry.
            if kept.iter().all(|queue| queue.hook != rules.hook) {
                rules.delete_entry(&mut scene.netlink)?;
            }
            rules.delete_leaves(&mut scene.netlink, &kept)?;
        }
        for interface in self.interfaces.iter().filter(|interface| interface.owns_clsact) {
            delete_clsact_if_bare(&mut scene.netlink, &scene.qdiscs, interface.index)?;
        }
        context.step("hooks-cleared")?;

        let mut heirs: Vec<_> =
            kept.into_iter().filter(|queue| !queue.is_shared()).cloned().collect();
        for queue in ours {
            scene.netlink.delete_link(&queue.link)?;
            let counts = hooks
                .iter()
                .find(|rules| rules.hook == queue.hook)
                .map(|rules| rules.counts(queue))
                .unwrap_or_default();
            for heir in heirs.iter_mut().filter(|heir| {
                heir.hook == queue.hook && heir.tags().all(|member| queue.serves(member))
            }) {
                *heir.carried.get_or_insert_default() += counts;
                heir.save(&mut scene.netlink)?;
            }
        }
        Ok(())
    }

    fn undo_here(&self, is_the_targets: bool, context: &Undoing) -> Result<Undo> {
        let tag = context.tag();
        let mut scene = Scene::here()?;
        // Under the namespace's lock nobody is making one, so these are what a crash left half made.
        for link in scene.links.iter().filter(|link| queue::is_ours(link) && link.alias.is_empty())
        {
            scene.netlink.delete_link(link)?;
        }
        let has_queues = scene.queues.iter().any(|queue| queue.serves(&tag));
        if !has_queues && !is_the_targets {
            return Ok(Undo::default());
        }
        self.free_traffic(&mut scene, context)?;
        scene.refresh()?;
        let hooks = self.read_hooks(&mut scene)?;
        let evidence =
            has_queues.then(|| self.evidence(&hooks, &scene.queues, &tag, context.last_evidence));
        let ours: Vec<_> = scene.queues.iter().filter(|queue| queue.serves(&tag)).collect();
        // Where someone has removed the entry, what is queued would skip others' rules, so it is dropped.
        if hooks.iter().all(Rules::has_entry) && self.is_draining(&mut scene.netlink, &ours)? {
            let pause = (self.impairment.delay / 4)
                .clamp(Duration::from_millis(10), Duration::from_millis(250));
            return Ok(Undo { again_in: Some(pause), evidence });
        }
        self.remove_queues(&mut scene, &hooks, context)?;
        match scene
            .netlink
            .links()?
            .iter()
            .filter_map(|link| Queue::read(link, &[]))
            .find(|queue| queue.serves(&tag))
        {
            Some(queue) => {
                Err(error!(System, "{} is still there after its deletion", queue.link.name))
            }
            None => Ok(Undo { again_in: None, evidence }),
        }
    }
}

impl Fault for Network {
    type Spec = NetworkFault;
    type Job = NoWorker;
    const NAME: &str = "network";
    const REACH: Reach = Reach::Kernel;

    fn check_node() -> Result<()> {
        support::check_support()
    }

    fn lock(target: &Target) -> Result<String> {
        target.network_lock()
    }

    fn plan(fault: &NetworkFault, planning: &mut Planning) -> Result<Self> {
        Self::draw_up(fault, planning)
    }

    fn sharing(&self) -> Sharing {
        Sharing::State(self.netns.name())
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        let opened = self
            .netns
            .open()?
            .ok_or_else(|| error!(NotFound, "the target's network is gone").before_acting())?;
        opened.run(|| {
            let mut scene = Scene::unread()?;
            for (interface, hook) in self.hooks() {
                // Its own queue comes first and goes last, so that any trace of it bears its tag. It
                // has one even while others cover all of its packets, to keep its counts in.
                let own = Queue::create(
                    &mut scene.netlink,
                    hook,
                    &[&context.tag()],
                    interface.owns_clsact,
                    &self.impairment,
                )?;
                match scene.netlink.change(&[traffic::add_clsact(interface.index)]) {
                    Err(refusal) if refusal.errno == Errno::EXIST => {}
                    added => added.doing(format_args!("add clsact to {}", interface.name))?,
                }
                stack::connect(&mut scene.netlink, hook, own, &self.impairment)?;
                scene.refresh()?;
                let rules = scene.rules(hook)?;
                let stack =
                    Stack::in_effect(context.others, self.netns.inode, &rules, &scene.queues)
                        .with(context.uid, self);
                stack.install(&mut scene.netlink, &rules, &scene.queues, context)?;
            }
            Ok(())
        })
    }

    fn observe(&self, context: &Observing) -> Result<Observation> {
        let Some(opened) = self.netns.open()? else { return Ok(network_gone().into()) };
        opened.run(|| {
            let mut scene = Scene::here()?;
            let hooks = self.read_hooks(&mut scene)?;
            Ok(Observation {
                health: self.health(&scene, &hooks, &context.tag()),
                evidence: Some(self.evidence(
                    &hooks,
                    &scene.queues,
                    &context.tag(),
                    context.last_evidence,
                )),
            })
        })
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        match self.netns.open()? {
            Some(opened) => opened.run(|| self.undo_here(true, context)),
            None => self.netns.open_lingering()?.map_or(Ok(Undo::default()), |opened| {
                opened.run(|| self.undo_here(false, context))
            }),
        }
    }

    fn needs_last_reading(&self) -> bool {
        false
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<()> {
        // Network namespaces do not outlive a reboot.
        Ok(())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        traces::scan(scan)
    }
}
