//! A plan kept on a cgroup, so that a scan can find its fault and undo it without the journal.
//!
//! A mark's value is the JSON `[UID, {NAME: PLAN}]`.

use std::collections::BTreeMap;

use faultd_proto::v1::Evidence;
use serde_json::Value;

use super::{Context, Fault, Scan, Undoing};
use crate::error::{Doing, error};
use crate::linux::cgroup::Cgroup;
use crate::linux::cgroup::marks;
pub use crate::linux::cgroup::marks::Mark;
use crate::{Error, Result};

pub fn encode<F: Fault>(uid: &str, plan: &F) -> Result<Vec<u8>> {
    serde_json::to_vec(&(uid, BTreeMap::from([(F::NAME, plan)]))).doing("encode the plan")
}

/// `None` for the mark of another kind of fault.
pub fn decode<F: Fault>(value: &[u8]) -> Option<(String, F)> {
    let (uid, plans): (String, Value) = serde_json::from_slice(value).ok()?;
    Some((uid, F::deserialize(plans.get(F::NAME)?).ok()?))
}

pub fn set<F: Fault>(cgroup: &Cgroup, plan: &F, context: &Context) -> Result<()> {
    let value = encode(context.uid, plan)?;
    if !cgroup.exists()? {
        return Err(error!(NotFound, "the target's cgroup is gone").before_acting());
    }
    cgroup
        .mark(&context.tag(), &value)
        .map_err(Error::before_acting)?;
    context.step("marked")
}

/// Updates a mark. One that an undo has removed stays removed.
pub fn replace<F: Fault>(cgroup: &Cgroup, plan: &F, context: &Context) -> Result<()> {
    cgroup.remark(&context.tag(), &encode(context.uid, plan)?)
}

/// The plan in this fault's mark.
pub fn read<F: Fault>(cgroup: &Cgroup, context: &Context) -> Result<Option<F>> {
    let value = cgroup.read_mark(&context.tag())?;
    Ok(value.and_then(|value| decode(&value)).map(|(_, plan)| plan))
}

/// Where `cgroup` is now, if it still bears this fault's mark.
pub fn find(cgroup: &Cgroup, context: &Context) -> Result<Option<Cgroup>> {
    match cgroup.follow()? {
        Some(found) if found.read_mark(&context.tag())?.is_some() => Ok(Some(found)),
        _ => Ok(None),
    }
}

pub fn unowned(scan: &Scan) -> Result<Vec<Mark>> {
    let mut marks = marks::all()?;
    marks.retain(|mark| !scan.seen.contains(&mark.tag) && !(scan.is_live)(&mark.tag));
    Ok(marks)
}

/// Reports a mark of this kind of fault, once. A sweep undoes its plan.
pub fn report<F: Fault>(scan: &mut Scan, mark: &Mark, kind: &str, describe: impl Fn(&F) -> String) {
    let Some((uid, plan)) = decode::<F>(&mark.value) else {
        return;
    };
    if !scan.seen.insert(mark.tag.clone()) {
        return;
    }
    let context = Undoing {
        context: Context {
            node: scan.node,
            uid: &uid,
            abandoned: None,
        },
        others: &[],
        last_evidence: None,
    };
    let mut evidence = None;
    scan.found(kind, &describe(&plan), || {
        evidence = plan.undo(&context)?.evidence;
        Ok(())
    });
    // It has no record that could say so.
    if let Some(evidence) = evidence.filter(Evidence::shows_remains)
        && let Some(leftover) = scan.report.leftovers.last_mut()
    {
        leftover.description += &format!("; {}", evidence.summary);
    }
}

pub fn scan<F: Fault>(scan: &mut Scan) -> Result<()> {
    for mark in unowned(scan)? {
        let describe = |_: &F| format!("a {} in {}", F::NAME, mark.folder.display());
        report(scan, &mark, "cgroup", describe);
    }
    Ok(())
}

/// For a fault that marks the root cgroup only because that outlives its target.
pub fn scan_as<F: Fault>(
    scan: &mut Scan,
    kind: &str,
    describe: impl Fn(&F) -> String,
) -> Result<()> {
    for mark in unowned(scan)? {
        report(scan, &mark, kind, &describe);
    }
    Ok(())
}

/// Reports the marks that no fault has answered for.
pub fn scan_unknown(scan: &mut Scan) -> Result<()> {
    for mark in unowned(scan)? {
        let description = format!("an unknown fault in {}", mark.folder.display());
        scan.found("cgroup", &description, || {
            Err(error!(
                Unsupported,
                "{description} is a newer release's; sweep with that one"
            ))
        });
    }
    Ok(())
}
