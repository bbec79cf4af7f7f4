//! An experiment's decisions, with no I/O.

use std::time::Duration;

use faultd_proto::time;
use faultd_proto::v1::{self, Acted, InjectRequest, Reason, State, evidence, target};
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::super::agents::CallError;
use crate::api::experiment::{Experiment, Status, Victim, VictimState};
use crate::api::{EXPERIMENT_LABEL, Ending, Phase, after, clipped, peer};
use crate::cluster::Meta;
use crate::selection::Candidate;

/// How long after it was chosen a victim may still be hit.
pub const START_WINDOW: Duration = Duration::from_secs(30);

/// A fault starts by its deadline, unless that leaves it less time than this.
const SHORTEST_WINDOW: Duration = Duration::from_secs(5);

/// For a call in flight, and for clocks that differ.
pub const MARGIN: Duration = Duration::from_secs(10);

/// How long faults get to expire by themselves before they are recovered.
const EXPIRY_TIMEOUT: Duration = Duration::from_secs(5);

/// Bytes of the status for all the victims' names, and for all their evidence. The rest takes under
/// 270 bytes a victim with node names of 63 bytes, and the API server takes 1.5 MiB.
const NAME_BUDGET: usize = 100_000;
const EVIDENCE_BUDGET: usize = 75_000;

/// Less than this says nothing, and is left out.
const SHORTEST_EVIDENCE: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Call {
    Inject,
    /// The agent may be applying it still, and its lease runs meanwhile.
    InjectAndRenew,
    Renew,
    Recover,
}

/// The same for one resource and one victim, whichever process asks.
pub fn agent_uid(resource: &Meta, victim: &Victim) -> String {
    let digest = Sha256::digest(format!("{}/{}", resource.uid, victim.uid));
    let uid = format!("k8s-{}", hex::encode(&digest[..16]));
    match victim.part {
        0 => uid,
        part => format!("{uid}-{part}"),
    }
}

pub fn start(
    status: &mut Status,
    experiment: &Experiment,
    chosen: Vec<Candidate>,
    peers: Vec<String>,
    now: Timestamp,
) {
    status.progress.start_time = Some(now);
    status.peers = peers;
    status.deadline = experiment.spec.duration.map(|span| after(now, span.0));
    add_victims(status, chosen, None);
}

pub fn add_victims(status: &mut Status, chosen: Vec<Candidate>, joined: Option<Timestamp>) {
    let mut named: usize = status.victims.iter().map(|victim| victim.name.len()).sum();
    let mut previous = status
        .placed_victims()
        .last()
        .map(|(namespace, _)| namespace.to_owned());
    for Candidate {
        mut victim,
        zone,
        is_static,
        ..
    } in chosen
    {
        if is_static {
            status
                .static_pods
                .insert(victim.uid.clone(), victim.name.clone());
        }
        named += victim.name.len();
        let namespace = victim.named_namespace().to_owned();
        if named > NAME_BUDGET {
            victim.name.clear();
            if previous.as_ref() != Some(&namespace) {
                victim.namespace.clone_from(&namespace);
            }
        }
        previous = Some(namespace);
        status.victims.push(Victim { joined, ..victim });
        let new_zone = zone.filter(|zone| !status.zones.contains(zone));
        status.zones.extend(new_zone);
    }
    status.zones.sort();
}

pub fn takes_newcomers(status: &Status, experiment: &Experiment, now: Timestamp) -> bool {
    experiment.spec.include_new_pods
        && status.progress.ending.is_none()
        && status.deadline > Some(after(now, Duration::from_secs(1)))
}

pub fn chosen_at(status: &Status, victim: &Victim) -> Timestamp {
    victim
        .joined
        .or(status.progress.start_time)
        .unwrap_or_default()
}

pub fn start_by(status: &Status, experiment: &Experiment, victim: &Victim) -> Timestamp {
    let own = experiment.spec.start_by.filter(|_| victim.joined.is_none());
    let chosen = chosen_at(status, victim);
    let end = status
        .deadline
        .map(|deadline| deadline.max(after(chosen, SHORTEST_WINDOW)));
    own.into_iter()
        .chain(end)
        .fold(after(chosen, START_WINDOW), Timestamp::min)
}

/// Depends only on what is stored, so that a repeat is the same request.
pub fn request(
    resource: &Meta,
    status: &Status,
    experiment: &Experiment,
    victim: &Victim,
    lease: Duration,
    confined: bool,
) -> InjectRequest {
    let experiment = experiment.part_for(victim);
    let spec = &experiment.spec;
    let kind = if spec.selector.nodes.is_some() {
        target::Kind::Node(true)
    } else {
        // By its name, not by the UID in the mirror's annotation, which a tenant could write.
        let name = status.static_pods.get(&victim.uid);
        target::Kind::Pod(name.unwrap_or(&victim.uid).clone())
    };
    let container = match spec.container.as_str() {
        _ if !experiment.action.needs_container() => String::new(),
        "" => victim.container.clone(),
        named => named.to_owned(),
    };
    let action = &experiment.action;
    let mut fault = action.with_peers(&status.peers, &status.ported_peers, &status.services);
    if victim.is_peer
        && let Some(matchers) = fault.as_mut().and_then(v1::Fault::matchers_mut)
    {
        *matchers = peer::spare_inbound(matchers, &status.victim_peers);
    }
    let duration = status.deadline.map(|deadline| {
        time::proto_duration(
            deadline
                .duration_since(chosen_at(status, victim))
                .unsigned_abs(),
        )
    });
    let latest = start_by(status, experiment, victim);
    InjectRequest {
        uid: agent_uid(resource, victim),
        target: Some(v1::Target {
            kind: Some(kind),
            container,
            confined,
        }),
        fault,
        lease: duration.map(|_| time::proto_duration(lease)),
        duration,
        start_by: Some(prost_types::Timestamp {
            seconds: latest.as_second(),
            nanos: latest.subsec_nanosecond(),
        }),
        follow: spec.follow,
        labels: [(EXPERIMENT_LABEL.to_owned(), resource.full_name())].into(),
        dry_run: false,
    }
}

pub fn natural_end(status: &Status, experiment: &Experiment, now: Timestamp) -> Option<Ending> {
    let start = status.progress.start_time?;
    let grace = experiment.parts().map(|part| part.action.grace()).max();
    let latest = status.deadline.map_or(
        after(start, START_WINDOW + grace.unwrap_or_default() + MARGIN),
        |deadline| after(deadline, EXPIRY_TIMEOUT),
    );
    let is_spent = status
        .victims
        .iter()
        .all(|victim| victim.state == VictimState::Ended)
        && !takes_newcomers(status, experiment, now);
    (is_spent || now >= latest).then(|| Ending::new(Phase::Completed, "", now))
}

pub fn next_call(status: &Status, victim: &Victim) -> Option<Call> {
    match victim.state {
        VictimState::Ended => None,
        _ if status.progress.ending.is_some() => Some(Call::Recover),
        VictimState::Chosen if victim.may_have_acted && status.deadline.is_some() => {
            Some(Call::InjectAndRenew)
        }
        VictimState::Chosen => Some(Call::Inject),
        VictimState::Active => Some(Call::Renew),
    }
}

pub fn end(victim: &mut Victim, outcome: &str, evidence: &str) {
    victim.state = VictimState::Ended;
    victim.outcome = outcome.to_owned();
    victim.evidence = evidence.to_owned();
}

/// What came of a victim of `pod-delete`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Deletion {
    Done,
    /// Perhaps by an operator that died before it could say so.
    AlreadyGone,
    CalledOff,
    /// The policy no longer allows a look at the pod.
    Unseen,
}

pub fn note_deletion(victim: &mut Victim, deletion: Deletion) {
    let (outcome, evidence) = match deletion {
        Deletion::Done => ("COMPLETED", "deleted"),
        Deletion::AlreadyGone => ("TARGET_GONE", "already gone"),
        Deletion::CalledOff | Deletion::Unseen => ("CANCELLED", ""),
    };
    victim.acted = deletion == Deletion::Done;
    victim.touched = victim.acted;
    victim.may_have_acted = matches!(deletion, Deletion::AlreadyGone | Deletion::Unseen);
    end(victim, outcome, evidence);
}

/// Judged by the record's own times, because anyone on the node can recover a fault, and so does
/// the operator one that began late.
fn shortfall(record: &v1::Experiment) -> Option<String> {
    if record.outcome() != v1::Outcome::Recovered {
        return None;
    }
    let (Some(end), Some(deadline)) = (
        time::instant(record.end_time),
        time::instant(record.deadline),
    ) else {
        return Some("recovered at an unknown time".into());
    };
    let missing = deadline.duration_since(end).ok()?;
    let missing = Duration::from_secs(missing.as_secs().max(1));
    Some(format!("recovered {} early", time::show(missing)))
}

pub fn note(
    status: &mut Status,
    index: usize,
    call: Call,
    reply: Result<v1::Experiment, CallError>,
    lease: Duration,
    now: Timestamp,
) {
    // Nothing is renewed once the ending is stored, and nothing starts after its window.
    let window_end = after(chosen_at(status, &status.victims[index]), START_WINDOW);
    let surely_over = status
        .progress
        .ending
        .as_ref()
        .is_some_and(|ending| now > after(ending.time.max(window_end), lease + MARGIN));
    let room = match EVIDENCE_BUDGET / status.victims.len() {
        ..SHORTEST_EVIDENCE => 0,
        share => share.min(300),
    };
    let is_inject = matches!(call, Call::Inject | Call::InjectAndRenew);
    let is_called_off = status.progress.is_cut_short();
    let victim = &mut status.victims[index];
    victim.may_have_acted = match &reply {
        Ok(record) => record.acted() == Acted::Unknown,
        Err(error) if is_inject => matches!(error, CallError::Unsettled(_)),
        Err(_) => victim.may_have_acted,
    } && !victim.acted;
    match reply {
        Ok(record) => {
            victim.acted |= record.acted() == Acted::Yes;
            let network = record
                .evidence
                .as_ref()
                .and_then(|evidence| evidence.kind.as_ref());
            victim.no_packets = matches!(
                network,
                Some(evidence::Kind::Network(counted)) if counted.matched_packets == 0
            );
            victim.touched |= record
                .evidence
                .as_ref()
                .is_some_and(v1::Evidence::shows_effect);
            victim.evidence = record.findings().to_owned();
            match record.state() {
                State::Ended => {
                    end(victim, record.standing(), record.findings());
                    if let Some(shortfall) = shortfall(&record).filter(|_| !is_called_off) {
                        victim.cut_short = true;
                        victim.evidence = format!("{shortfall}; {}", victim.evidence);
                    }
                }
                _ if record.lease.is_some() => victim.state = VictimState::Active,
                _ => {}
            }
        }
        Err(CallError::Refused { reason, message }) if is_inject && reason != Reason::UidReused => {
            end(
                victim,
                if reason == Reason::Halted {
                    "HALTED"
                } else {
                    "REFUSED"
                },
                &message,
            );
        }
        Err(CallError::Refused {
            reason: Reason::UnknownUid,
            ..
        }) => end(
            victim,
            "LOST",
            "the agent has lost its journal; run `kubectl faultd verify`",
        ),
        Err(error) if surely_over => end(victim, "UNREACHABLE", error.message()),
        Err(error) => victim.evidence = error.message().to_owned(),
    }
    victim.evidence = clipped(&victim.evidence, room);
}

#[cfg(test)]
mod tests;
