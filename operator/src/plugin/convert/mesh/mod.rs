//! Chaos Mesh's resources.

mod aws;
mod check;
mod clock;
mod cron;
mod dns;
mod experiment;
mod expression;
mod http;
mod io;
mod jvm;
mod network;
mod peers;
mod pod;
mod schedule;
mod selector;
mod stress;
mod workflow;

use super::fields::Fields;
use super::{Fallback, Made};

pub(super) fn resources(
    kind: &str,
    mut spec: Fields,
    is_paused: bool,
    fallback: Fallback,
) -> Vec<Made> {
    let made = match kind {
        "Workflow" => Made::new("Workflow", workflow::workflow(spec, fallback)),
        "StatusCheck" => Made::new("Workflow", check::on_its_own(spec, fallback)),
        "Schedule" => Made::new("Schedule", schedule::schedule(spec, is_paused, fallback)),
        _ => match schedule::take_scheduler(&mut spec) {
            Some(timetable) => {
                let made = schedule::from_scheduler(kind, spec, timetable, is_paused, fallback);
                Made::new("Schedule", made)
            }
            None => {
                let specs = experiment::specs(kind, spec, None, fallback).into_iter();
                return specs.map(|spec| Made::new("Experiment", spec)).collect();
            }
        },
    };
    vec![made]
}

/// Where a template or a schedule has the spec of a kind: `networkChaos` for NetworkChaos.
fn key_of(kind: &str) -> String {
    let capitals = kind.chars().take_while(char::is_ascii_uppercase).count();
    let (head, tail) = kind.split_at(if capitals > 1 { capitals - 1 } else { capitals });
    head.to_lowercase() + tail
}
