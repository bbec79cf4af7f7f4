//! ChaosBlade's resource. `blade create k8s` makes the same of its flags.

mod io;
mod victims;

use faultd_proto::chaosblade::{self, Flags, Mistake, UNSUPPORTED, mistake};
use faultd_proto::v1::fault::Kind;
use faultd_proto::{human, time};
use serde_json::{Value, json};

use super::fields::{Fields, joined};
use super::{Fallback, Made, parts};
use crate::api::experiment::Action;

/// ChaosBlade's CLI describes its own resources so, and lists the flags that were not given too.
const MADE_BY_CLI: &str = "created by blade command";

/// They tell the CLI how to report, and end up in its resources all the same.
const CLI_FLAGS: [&str; 5] = ["debug", "async", "endpoint", "nohup", "uid"];

/// One of a resource's experiments.
#[derive(Default)]
pub struct Translated {
    /// None for nodes.
    pub namespace: Option<String>,
    pub spec: Value,
    /// It is a lasting fault, and no timeout was given.
    pub lacks_duration: bool,
    pub warnings: Vec<&'static str>,
}

pub(super) fn experiments(mut spec: Fields, fallback: Fallback) -> Vec<Made> {
    let experiments = spec.objects("experiments");
    if experiments.is_empty() {
        spec.error("experiments", "there are none");
    }
    let convert = |mut given: Fields| {
        experiment(&mut given, fallback)
            .inspect_err(|mistake| given.error("", mistake))
            .ok()
    };
    experiments.into_iter().filter_map(convert).collect()
}

fn experiment(given: &mut Fields, fallback: Fallback) -> Result<Made, Mistake> {
    let scope = given.text("scope").unwrap_or_default();
    let target = given.text("target").unwrap_or_default();
    let action = given.text("action").unwrap_or_default();
    let mut flags = Flags::default();
    for mut matcher in given.objects("matchers") {
        let name = matcher.text("name").unwrap_or_default();
        flags.0.insert(name, matcher.texts("value").join(","));
    }
    // An empty path asks for the action's default, as in ChaosBlade's own examples.
    let is_from_cli = given.is("desc", MADE_BY_CLI);
    flags
        .0
        .retain(|name, value| !value.is_empty() || !(is_from_cli || name == "path"));
    given.leave_out("desc", "a description is left out");

    let mut made = translate(&scope, &target, &action, flags)?;
    for warning in made.warnings {
        given.warn("", warning);
    }
    if made.lacks_duration {
        made.spec["duration"] = fallback.duration(given, "matchers.timeout").into();
    }
    Ok(Made {
        kind: "Experiment",
        spec: made.spec,
        namespace: made.namespace,
    })
}

pub fn translate(
    scope: &str,
    target: &str,
    action: &str,
    mut flags: Flags,
) -> Result<Translated, Mistake> {
    if !["node", "pod", "container"].contains(&scope) {
        return mistake(UNSUPPORTED, "the scope must be node, pod or container");
    }
    for name in CLI_FLAGS {
        flags.take(name);
    }
    flags.refuse_empty()?;
    let mut made = Translated::default();
    if flags.switch("ignore-not-found")? {
        made.warnings
            .push("ignore-not-found is left out, so a process that is not there fails the run");
    }
    let is_random = flags.switch("random")?;
    let victims = victims::choose(scope, is_random, &mut flags, &mut made)?;
    let mut containers = victims::containers(scope, &victims, &mut flags)?;
    let timeout = flags.timeout()?;

    let faults = match (scope, target, action) {
        ("pod", "pod", "delete") => {
            flags.finish("pod delete")?;
            vec![json!({"podDelete": {}})]
        }
        ("pod", "pod", "fail") => {
            made.warnings.push(
                "faultd cuts the pod off from the network, probes included, \
                 where ChaosBlade swaps its images",
            );
            flags.finish("pod fail")?;
            vec![json!({"podFailure": {}})]
        }
        ("pod", "pod", "IO") => io::faults(flags, is_random, &mut made.warnings)?,
        _ => {
            let mut fault = chaosblade::fault(target, action, flags)?;
            if let (Some(Kind::DiskFill(fill)), "node") = (&mut fault.kind, scope) {
                fill.allow_eviction = true;
            }
            vec![human::spell(&fault)]
        }
    };
    let action = faults.first().and_then(|fault| Action::parse(fault).ok());
    let has_ids = !victims["selector"]["pods"]["containerIds"].is_null();
    if !matches!(action, Some(Action::Agent(_))) {
        containers.clear();
    } else if !action.as_ref().is_some_and(Action::needs_container) {
        // The fault is the whole pod's. A name only keeps it from pods that lack that container.
        if containers.len() > 1 {
            made.warnings
                .push("only pods that have the first of container-names are hit");
        }
        containers.truncate(1);
    } else if scope != "node" && containers.is_empty() && !has_ids {
        made.warnings.push(
            "ChaosBlade takes the pod's first container by name, and faultd its default one; \
             give container-names to choose",
        );
    }
    let lasts = !action.is_some_and(|action| action.is_one_shot());
    made.lacks_duration = lasts && timeout.is_none();
    let duration = json!({"duration": timeout.filter(|_| lasts).map(time::show)});
    let parts = parts::together(parts::each(&faults, &containers));
    made.spec = joined([victims, duration, parts]);
    Ok(made)
}
