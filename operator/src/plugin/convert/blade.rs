//! ChaosBlade's resource.

use faultd_proto::chaosblade::{self, Flags, Mistake, UNSUPPORTED, mistake};
use faultd_proto::v1::fault::Kind;
use faultd_proto::{human, time};
use serde_json::{Value, json};

use super::fields::{Fields, compact};
use super::{Fallback, Made};

pub fn experiments(mut spec: Fields, fallback: Fallback) -> Vec<Made> {
    let convert = |mut given: Fields| {
        experiment(&mut given, fallback)
            .inspect_err(|mistake| given.error("", mistake))
            .ok()
    };
    let experiments = spec.objects("experiments");
    if experiments.is_empty() {
        spec.error("experiments", "there are none");
    }
    experiments.into_iter().filter_map(convert).collect()
}

fn experiment(given: &mut Fields, fallback: Fallback) -> Result<Made, Mistake> {
    let [scope, target, action] =
        ["scope", "target", "action"].map(|key| given.text(key).unwrap_or_default());
    given.leave_out("desc", "a description is left out");
    let matchers = given.objects("matchers").into_iter().map(|mut matcher| {
        (
            matcher.text("name").unwrap_or_default(),
            matcher.texts("value").join(","),
        )
    });
    let mut flags = Flags(matchers.collect());
    flags.refuse_empty()?;
    if !["node", "pod", "container"].contains(&scope.as_str()) {
        return mistake(UNSUPPORTED, "the scope must be node, pod or container");
    }
    if flags.take("container-ids").is_some() {
        return mistake(
            UNSUPPORTED,
            "an Experiment chooses a container by its name, not by container-ids; \
             give container-names",
        );
    }
    let containers = flags.list("container-names");
    if containers.len() > 1
        || flags
            .number("container-index")?
            .is_some_and(|index| index > 0)
    {
        return mistake(
            UNSUPPORTED,
            "an Experiment hits one container of each pod, by its name; \
             give one in container-names",
        );
    }
    let namespace =
        Some(flags.take("namespace").unwrap_or("default".into())).filter(|_| scope != "node");
    let selector = selector(&mut flags)?;
    let count = flags.number("evict-count")?;
    let percent = flags.number("evict-percent")?;
    let timeout = flags.timeout()?;

    let (fault, acts_once) = match (scope.as_str(), target.as_str(), action.as_str()) {
        ("pod", "pod", "delete") => {
            flags.finish("pod delete")?;
            (json!({"podDelete": {"grace": "0s"}}), true)
        }
        ("pod", "pod", "fail") => {
            given.warn(
                "action",
                "faultd cuts the pod off from the network, probes included, \
                 where ChaosBlade swaps its images",
            );
            flags.finish("pod fail")?;
            (json!({"podFailure": {}}), false)
        }
        _ => {
            let mut fault = chaosblade::fault(&target, &action, flags)?;
            if let (Some(Kind::DiskFill(fill)), "node") = (&mut fault.kind, scope.as_str()) {
                fill.allow_eviction = true;
            }
            (human::spell(&fault), fault.is_one_shot())
        }
    };
    if scope == "node" {
        given.warn(
            "scope",
            "apply the result in a drill namespace that may target nodes",
        );
    }
    let duration = (!acts_once)
        .then(|| timeout.map_or_else(|| fallback.duration(given, "matchers.timeout"), time::show));
    let spec = compact(json!({
        "selector": {if scope == "node" { "nodes" } else { "pods" }: selector},
        "mode": if percent.is_some() { "percent" } else { "all" },
        "percent": percent,
        "maxVictims": count,
        "container": containers.first(),
        "duration": duration,
        "fault": fault,
    }));
    Ok(Made {
        kind: "Experiment",
        spec,
        namespace,
    })
}

fn selector(flags: &mut Flags) -> Result<Value, Mistake> {
    let names = flags.list("names");
    let pairs = flags.list("labels");
    if names.is_empty() && pairs.is_empty() {
        return mistake(
            chaosblade::MISSING,
            "it has neither names nor labels, and would select everything",
        );
    }
    let requirement = |pair: &String| match pair.split_once('=') {
        Some((key, value)) if !key.ends_with('!') && !value.starts_with('=') => {
            Ok(json!({"key": key, "operator": "In", "values": [value]}))
        }
        _ => mistake(UNSUPPORTED, format!("the label {pair} is not key=value")),
    };
    Ok(compact(json!({
        "names": names,
        "expressions": pairs.iter().map(requirement).collect::<Result<Vec<_>, _>>()?,
    })))
}
