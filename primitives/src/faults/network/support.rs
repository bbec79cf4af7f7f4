//! What the kernel can do to traffic, found by trying in a namespace of our own.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use super::dialect::Dialect;
use super::impairment::Impairment;
use super::{netem, rules};
use crate::Result;
use crate::linux::netlink::{Netlink, Request};
use crate::linux::netns::{self, OpenNetns};
use crate::linux::traffic::{self, Hook, Program, Selector, Side, VerdictKind, verdict};
use crate::linux::{host, modules};

#[derive(Clone)]
pub struct Support {
    pub dialect: Dialect,
    /// Corrupting inbound packets needs this.
    pub rechecksum: Result<()>,
    pub has_seed: bool,
}

pub const NO_SEED: &str = "a seed has no effect, because that takes Linux 6.6";

impl Support {
    pub fn limits(&self) -> Vec<String> {
        let mut limits = Vec::new();
        if !self.dialect.has_flower {
            limits
                .push("without cls_flower, each peer and port adds to every packet's cost".into());
        }
        if let Err(reason) = &self.rechecksum {
            limits.push(format!("inbound packets cannot be corrupted: {reason}"));
        }
        if !self.has_seed {
            limits.push(NO_SEED.into());
        }
        limits
    }
}

static KNOWN: Mutex<Option<Support>> = Mutex::new(None);

/// Apart from [`KNOWN`], so that an undo never waits for a probe.
static HAS_FLOWER: AtomicBool = AtomicBool::new(false);

pub fn has_seen_flower() -> bool {
    HAS_FLOWER.load(Ordering::Relaxed)
}

/// As it was at the last try that succeeded.
pub fn known() -> Result<Support> {
    probe_unless(|_| true)
}

/// Tries again for a module that was missing, because someone may have installed it.
pub fn current() -> Result<Support> {
    probe_unless(|support| support.dialect.has_flower && support.rechecksum.is_ok())
}

fn probe_unless(is_enough: fn(&Support) -> bool) -> Result<Support> {
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(support) = known.clone().filter(is_enough) {
        return Ok(support);
    }
    Ok(known.insert(probe_without_trace()?).clone())
}

/// Loading ifb puts two devices of its own on the node, which this removes.
fn probe_without_trace() -> Result<Support> {
    if host::reach(Path::new("/sys/module/ifb")).exists() {
        return netns::run_in_scratch(probe);
    }
    let mut node = OpenNetns::of_node()?.run(Netlink::open)?;
    let before = node.links()?;
    let probed = netns::run_in_scratch(probe);
    for link in node.links()? {
        let is_new = before.iter().all(|old| old.name != link.name);
        if is_new && link.kind == "ifb" && link.name.starts_with("ifb") && !link.up {
            node.delete_link(&link)?;
        }
    }
    probed
}

fn probe() -> Result<Support> {
    let mut netlink = Netlink::open()?;
    let link = netlink
        .add_ifb("probe")
        .map_err(|refusal| modules::explain("ifb", refusal))?;
    let mut attempt = |module: &str, request: Request| {
        netlink
            .change(&[request])
            .map_err(|refusal| modules::explain(module, refusal))
    };
    let seeded = Impairment {
        seed: Some(1),
        ..Impairment::default()
    };
    attempt(
        "sch_netem",
        traffic::add_netem(link, &netem::encode(&seeded)),
    )?;
    attempt("sch_ingress", traffic::add_clsact(link))?;

    let hook = Hook {
        link,
        side: Side::In,
    };
    // Each in a chain of its own, because all the filters of a priority are of one kind.
    let bare = |chain, selector| hook.put(chain, 1, 1, selector, &[]);
    let flower = attempt("cls_flower", bare(1, Selector::Flower(Vec::new())));
    let bpf = attempt("cls_bpf", bare(2, Selector::Bpf(Program::default())));
    let mut dialect = Dialect {
        has_flower: flower.is_ok(),
        has_bpf: bpf.is_ok(),
        verdicts: VerdictKind::Gact,
    };
    HAS_FLOWER.store(dialect.has_flower, Ordering::Relaxed);
    // Where the second choice is missing too, the first is the one to install.
    bpf.or(flower)?;
    let passing = |dialect: Dialect| {
        let pass = dialect.verdict(verdict::PASS, Vec::new());
        hook.put(0, 1, 1, dialect.select_all(), &[pass])
    };
    if let Err(reason) = attempt("act_gact", passing(dialect)) {
        dialect.verdicts = VerdictKind::Bpf;
        attempt("act_bpf", passing(dialect)).map_err(|_| reason)?;
    }
    attempt("act_mirred", rules::add_leaf(dialect, hook, link, false))?;
    let rechecksum = attempt("act_csum", rules::add_leaf(dialect, hook, link, true));

    // An older kernel ignores a seed, and so does not show it.
    let qdiscs = netlink.qdiscs()?;
    let mut netems = qdiscs.iter().filter(|qdisc| qdisc.kind == "netem");
    Ok(Support {
        dialect,
        rechecksum,
        has_seed: netems.any(|qdisc| netem::seed(&qdisc.options).is_some()),
    })
}
