//! From a selector to victims.

use std::collections::{BTreeSet, HashMap};
use std::net::IpAddr;

use faultd_proto::{Invalid, invalid};
use serde::de::IgnoredAny;

use crate::api::experiment::{Action, Experiment, MAX_VICTIMS, Mode, Rounding, Spec, Victim};
use crate::api::selector::Pods;
use crate::api::{OPT_OUT, Resource};
use crate::cluster::{Cluster, Meta, NAMESPACE, NODE, Node, POD, Pod};
use crate::guardrails::Room;

#[derive(Debug, Clone, Default)]
pub struct Candidate {
    pub victim: Victim,
    pub zone: Option<String>,
    pub addresses: Vec<IpAddr>,
    pub is_static: bool,
    /// It matches, and is never drawn.
    pub opts_out: bool,
    /// Why an outage must not hit it.
    pub refusal: Option<String>,
}

pub fn opts_out(meta: &Meta) -> bool {
    meta.annotations
        .get(OPT_OUT)
        .is_some_and(|value| !value.trim().eq_ignore_ascii_case("false"))
}

pub type NodesByName = HashMap<String, Node>;

pub async fn nodes(cluster: &Cluster) -> anyhow::Result<NodesByName> {
    Ok(cluster
        .list_metadata::<Node>(NODE)
        .await?
        .into_iter()
        .map(|node| (node.metadata.name.clone(), node))
        .collect())
}

/// The running pods that match.
pub async fn pods(
    cluster: &Cluster,
    selector: &Pods,
    own_namespace: &str,
    nodes: &NodesByName,
) -> anyhow::Result<Vec<Pod>> {
    // Only to shorten the list. What matches is decided below, so no label is ever read as syntax.
    let is_plain = |text: &str| {
        text.chars()
            .all(|c| c.is_ascii_alphanumeric() || "./-_".contains(c))
    };
    let narrowing: Vec<_> = selector
        .labels
        .iter()
        .filter(|(key, value)| is_plain(key) && is_plain(value))
        .map(|(key, value)| format!("{key}={value}"))
        .collect();
    let mut found = Vec::new();
    for namespace in selector.namespaces(own_namespace) {
        let listed = crate::cluster::unless(
            &[400],
            cluster
                .list::<Pod>(POD, namespace, &narrowing.join(","))
                .await,
        )?
        .unwrap_or_default();
        found.extend(listed.into_iter().filter(|pod| {
            pod.is_running() && selector.matches(pod, nodes.get(&pod.spec.node_name))
        }));
    }
    Ok(found)
}

pub async fn candidates(
    cluster: &Cluster,
    experiment: &Experiment,
    own_namespace: &str,
    nodes: &NodesByName,
) -> anyhow::Result<Vec<Candidate>> {
    let spec = &experiment.spec;
    let candidate = |meta: &Meta, node: &str, container: String| Candidate {
        victim: Victim {
            uid: meta.uid.clone(),
            name: meta.full_name(),
            node: node.to_owned(),
            container,
            ..Victim::default()
        },
        zone: nodes
            .get(node)
            .and_then(|node| node.metadata.zone())
            .cloned(),
        addresses: Vec::new(),
        is_static: false,
        opts_out: opts_out(meta) || nodes.get(node).is_some_and(|node| opts_out(&node.metadata)),
        refusal: None,
    };
    let Some(selector) = &spec.selector.pods else {
        let matching = nodes.values().filter(|node| {
            spec.selector
                .nodes
                .as_ref()
                .is_some_and(|selector| selector.matches(&node.metadata))
        });
        return Ok(matching
            .map(|node| candidate(&node.metadata, &node.metadata.name, String::new()))
            .collect());
    };
    let mut found = Vec::new();
    for pod in pods(cluster, selector, own_namespace, nodes).await? {
        // Cutting off a pod in the node's network would cut off the node.
        if pod.spec.host_network && matches!(experiment.action, Action::PodFailure) {
            continue;
        }
        // Deleting a static pod's mirror does nothing to the pod.
        if pod.metadata.is_static() && matches!(experiment.action, Action::PodDelete(_)) {
            continue;
        }
        // Named even where it is the only one, because `kubectl debug` can add another.
        let must_choose = experiment
            .parts()
            .any(|part| part.spec.container.is_empty() && part.action.needs_container());
        let container = must_choose.then(|| container_to_hit(&pod, experiment));
        let container = container.transpose()?.flatten();
        found.push(Candidate {
            addresses: pod.addresses().collect(),
            is_static: pod.metadata.is_static(),
            ..candidate(
                &pod.metadata,
                &pod.spec.node_name,
                container.unwrap_or_default(),
            )
        });
    }
    Ok(found)
}

fn container_to_hit(pod: &Pod, experiment: &Experiment) -> Result<Option<String>, Invalid> {
    let Some(ids) = experiment.container_ids() else {
        return Ok(pod.application().cloned());
    };
    match pod.containers_with_ids(ids)[..] {
        [first, second, ..] => Err(invalid!(
            "containerIds has both {first} and {second} of {}; name them, in container and also",
            pod.metadata.full_name()
        )),
        ref only => Ok(only.first().copied().cloned()),
    }
}

/// One that is gone does too.
pub async fn namespace_opts_out(cluster: &Cluster, namespace: &str) -> anyhow::Result<bool> {
    let found = cluster
        .get::<Resource<IgnoredAny>>(NAMESPACE, "", namespace)
        .await?;
    Ok(found.is_none_or(|found| opts_out(&found.metadata)))
}

/// Marks the candidates whose namespace opts out.
pub async fn heed_namespaces(
    cluster: &Cluster,
    candidates: &mut [Candidate],
) -> anyhow::Result<()> {
    let namespace_of = |candidate: &Candidate| candidate.victim.named_namespace().to_owned();
    let namespaces: BTreeSet<_> = candidates.iter().map(namespace_of).collect();
    for namespace in namespaces.iter().filter(|name| !name.is_empty()) {
        if namespace_opts_out(cluster, namespace).await? {
            for candidate in candidates.iter_mut() {
                candidate.opts_out |= candidate.victim.named_namespace() == namespace;
            }
        }
    }
    Ok(())
}

/// The most victims that the mode takes of `matching`.
pub fn wanted(spec: &Spec, matching: usize) -> usize {
    let by_mode = match spec.mode {
        Mode::One => 1,
        Mode::All => matching,
        Mode::Count => spec.count.unwrap_or_default(),
        Mode::Percent | Mode::UpToPercent => {
            let hundredths = matching * spec.percent.unwrap_or_default();
            match spec.rounding {
                Rounding::Up => hundredths.div_ceil(100),
                Rounding::Nearest => (hundredths + 50) / 100,
                Rounding::Down => hundredths / 100,
            }
        }
    };
    by_mode
        .min(matching)
        .min(spec.max_victims.unwrap_or(usize::MAX))
}

/// Takes out the refused candidates. If the mode needs one of them, the run is refused with it.
///
/// Returns the spec to draw by, in which a share is still one of all the matches.
pub fn drop_refused(spec: &Spec, candidates: &mut Vec<Candidate>) -> Result<Spec, Invalid> {
    let willing = |all: &[Candidate]| all.iter().filter(|one| !one.opts_out).count();
    let needed = match spec.mode {
        Mode::UpToPercent => 1,
        _ => wanted(spec, willing(candidates)),
    };
    let is_refused = |one: &mut Candidate| !one.opts_out && one.refusal.is_some();
    let refused: Vec<_> = candidates.extract_if(.., is_refused).collect();
    match refused.first() {
        Some(first) if willing(candidates) < needed => Err(invalid!(
            "{} is refused: {}",
            first.victim.name,
            first.refusal.as_deref().unwrap_or_default()
        )),
        Some(_) if spec.mode == Mode::Percent => Ok(Spec {
            mode: Mode::Count,
            count: Some(needed),
            percent: None,
            ..spec.clone()
        }),
        _ => Ok(spec.clone()),
    }
}

/// A run that cannot have all its victims is refused, because a smaller one would prove less than
/// its manifest says.
pub fn draw(
    spec: &Spec,
    mut candidates: Vec<Candidate>,
    room: Room,
    random: &mut fastrand::Rng,
) -> Result<Vec<Candidate>, Invalid> {
    let matching = candidates.len();
    candidates.retain(|candidate| !candidate.opts_out);
    // Each has an entry in the status for each of its faults.
    let most_victims = MAX_VICTIMS / (1 + spec.also.len());
    let (least, most) = match wanted(spec, candidates.len()) {
        0 if !candidates.is_empty() => {
            return Err(invalid!(
                "{}% of {} rounds to no victim; raise percent, or leave rounding out",
                spec.percent.unwrap_or_default(),
                candidates.len()
            ));
        }
        0 if matching > 0 => {
            return Err(invalid!(
                "all {matching} matches opt out, with the annotation {OPT_OUT}"
            ));
        }
        0 => {
            return Err(invalid!(
                "the selector matches no running pod or node; try it with `kubectl faultd preview`"
            ));
        }
        most if spec.mode == Mode::Count && most < wanted(spec, matching) => {
            return Err(invalid!(
                "{} of the {matching} matches opt out, which leaves too few for its count",
                matching - most
            ));
        }
        most if most > most_victims => {
            return Err(invalid!(
                "that is {most} victims, and the limit is {most_victims}; set maxVictims"
            ));
        }
        most if spec.mode == Mode::UpToPercent => (1, random.usize(1..=most)),
        most => (most, most),
    };
    if spec.in_order {
        candidates.sort_by(|one, other| one.victim.name.cmp(&other.victim.name));
    } else {
        random.shuffle(&mut candidates);
    }
    let (mut chosen, limit) = room.fill(candidates, most);
    if let Some(limit) = limit.filter(|_| chosen.len() < least) {
        return Err(invalid!(
            "{limit} leaves room for {} of its {least} victims",
            chosen.len()
        ));
    }
    chosen.sort_by(|one, other| one.victim.name.cmp(&other.victim.name));
    Ok(chosen)
}

/// Each victim once for each of the experiment's faults.
pub fn for_each_part(experiment: &Experiment, chosen: Vec<Candidate>) -> Vec<Candidate> {
    let mut all = Vec::new();
    for candidate in chosen {
        for (number, part) in experiment.parts().enumerate() {
            let mut entry = candidate.clone();
            entry.victim.part = number;
            if number > 0 {
                entry.victim.fault = part.action.name().to_owned();
            }
            if !experiment.spec.also.is_empty() && !part.spec.container.is_empty() {
                entry.victim.container.clone_from(&part.spec.container);
            }
            all.push(entry);
        }
    }
    all
}

/// The candidates that are not victims yet.
pub fn newcomers(victims: &[Victim], mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    let known: BTreeSet<_> = victims.iter().map(|victim| &victim.uid).collect();
    candidates.retain(|candidate| !candidate.opts_out && !known.contains(&candidate.victim.uid));
    candidates
}

/// How many more victims the spec allows.
pub fn vacancies(spec: &Spec, victims: &[Victim]) -> usize {
    let most = spec.max_victims.unwrap_or(MAX_VICTIMS).min(MAX_VICTIMS);
    most.saturating_sub(victims.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mode_draws_its_share_within_the_cap() {
        let drawn = |spec: Spec| {
            draw(
                &spec,
                vec![Candidate::default(); 10],
                Room::default(),
                &mut fastrand::Rng::with_seed(1),
            )
            .unwrap()
            .len()
        };
        assert_eq!(drawn(Spec::default()), 1);
        assert_eq!(
            drawn(Spec {
                mode: Mode::All,
                max_victims: Some(4),
                ..Spec::default()
            }),
            4
        );
        assert_eq!(
            drawn(Spec {
                mode: Mode::Count,
                count: Some(99),
                ..Spec::default()
            }),
            10
        );
        assert_eq!(
            drawn(Spec {
                mode: Mode::Percent,
                percent: Some(25),
                ..Spec::default()
            }),
            3
        );
        assert!(
            draw(
                &Spec::default(),
                Vec::new(),
                Room::default(),
                &mut fastrand::Rng::new()
            )
            .is_err()
        );
    }

    #[test]
    fn a_share_is_rounded_as_asked_and_one_of_nobody_is_refused() {
        let share = |percent, rounding| Spec {
            mode: Mode::Percent,
            percent: Some(percent),
            rounding,
            ..Spec::default()
        };
        let roundings = [Rounding::Up, Rounding::Nearest, Rounding::Down];
        assert_eq!(roundings.map(|way| wanted(&share(10, way), 1)), [1, 0, 0]);
        assert_eq!(roundings.map(|way| wanted(&share(50, way), 3)), [2, 2, 1]);
        let random = &mut fastrand::Rng::with_seed(1);
        let one = vec![Candidate::default()];
        let refusal = draw(&share(10, Rounding::Nearest), one, Room::default(), random);
        assert!(
            refusal
                .unwrap_err()
                .0
                .starts_with("10% of 1 rounds to no victim")
        );
    }

    #[test]
    fn a_refused_candidate_is_passed_over_unless_the_mode_needs_it() {
        for (mode, number, victims) in [
            (Mode::One, None, Some(1)),
            (Mode::Count, Some(2), Some(2)),
            (Mode::Count, Some(3), None),
            (Mode::Percent, Some(50), Some(2)),
            (Mode::Percent, Some(100), None),
            (Mode::All, None, None),
        ] {
            let spec = Spec {
                mode,
                count: number,
                percent: number,
                ..Spec::default()
            };
            let mut candidates = vec![Candidate::default(); 3];
            candidates[1].refusal = Some("no".into());
            let result = drop_refused(&spec, &mut candidates);
            let drawn = result.ok().map(|spec| wanted(&spec, candidates.len()));
            assert_eq!(drawn, victims, "{mode:?} {number:?}");
            assert!(candidates.iter().all(|one| one.refusal.is_none()));
        }
    }

    #[test]
    fn a_draw_passes_over_opt_outs_and_full_limits_and_never_shrinks() {
        let candidate = |uid: &str| Candidate {
            victim: Victim {
                uid: uid.into(),
                name: uid.into(),
                ..Victim::default()
            },
            opts_out: uid == "out",
            ..Candidate::default()
        };
        for seed in 0..50 {
            let drawn = |count| {
                let spec = Spec {
                    mode: Mode::Count,
                    count: Some(count),
                    ..Spec::default()
                };
                let mut room = Room::default();
                room.add_limit(
                    "the budget".into(),
                    1,
                    ["a", "b", "c"].map(String::from).into(),
                );
                let candidates = ["a", "b", "c", "free", "out"].map(candidate).into();
                draw(&spec, candidates, room, &mut fastrand::Rng::with_seed(seed))
            };
            let two = drawn(2).unwrap();
            assert!(two.len() == 2 && two[1].victim.uid == "free", "{two:?}");
            assert_eq!(
                drawn(3).unwrap_err().0,
                "the budget leaves room for 2 of its 3 victims"
            );
            assert!(
                drawn(5)
                    .unwrap_err()
                    .0
                    .contains("1 of the 5 matches opt out")
            );
        }
    }
}
