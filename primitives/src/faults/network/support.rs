//! Whether the kernel can shape traffic, found by trying in a namespace of our own.

use std::path::Path;
use std::sync::Mutex;

use super::impairment::Impairment;
use super::{netem, rules};
use crate::Result;
use crate::error::error;
use crate::linux::host;
use crate::linux::netlink::{Netlink, Refusal};
use crate::linux::netns::{self, OpenNetns};
use crate::linux::traffic::{self, Hook, Side, Step, verdict};

pub fn check_support() -> Result<()> {
    static PROVEN: Mutex<bool> = Mutex::new(false);
    let mut proven = PROVEN
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner);
    if !*proven {
        let mut node = OpenNetns::of_node()?.run(Netlink::open)?;
        let was_loaded = host::reach(Path::new("/sys/module/ifb")).exists();
        let before = if was_loaded {
            None
        } else {
            Some(node.links()?)
        };
        let probed = netns::run_in_scratch(probe);
        // Loading ifb puts two devices of its own on the node.
        if let Some(before) = before {
            let is_new =
                |name: &str| name.starts_with("ifb") && before.iter().all(|link| link.name != name);
            for link in node
                .links()?
                .iter()
                .filter(|link| link.kind == "ifb" && !link.up && is_new(&link.name))
            {
                node.delete_link(link)?;
            }
        }
        probed?;
        *proven = true;
    }
    Ok(())
}

fn probe() -> Result<()> {
    let lacks = |module: &'static str| {
        move |refusal: Refusal| {
            error!(
                Unsupported,
                "this kernel cannot load {module}: {refusal}; install its extra modules (on \
                 RHEL, kernel-modules-extra), then run `faultctl check`"
            )
        }
    };
    let mut netlink = Netlink::open()?;
    let link = netlink.add_ifb("probe").map_err(lacks("ifb"))?;
    let hook = Hook {
        link,
        side: Side::In,
    };
    let filter = |steps: &[Step]| hook.put(0, 1, 1, Vec::new(), steps);
    let trials = [
        (
            "sch_netem",
            traffic::add_netem(link, &netem::encode(&Impairment::default())),
        ),
        ("sch_ingress", traffic::add_clsact(link)),
        ("cls_flower", filter(&[])),
        (
            "act_gact",
            filter(&[Step::Verdict {
                verdict: verdict::PASS,
                cookie: Vec::new(),
            }]),
        ),
        ("act_mirred", rules::add_leaf(hook, link, false)),
    ];
    trials
        .into_iter()
        .try_for_each(|(module, request)| netlink.change(&[request]).map_err(lacks(module)))
}
