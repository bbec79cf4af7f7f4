//! The experiments inside a resource of any kind.

use faultd_proto::Invalid;
use serde_json::Value;

use super::experiment::Experiment;
use super::schedule::Schedule;
use super::{now, workflow};

/// Each experiment that a resource could run, with the name of its step.
pub fn experiments_in(kind: &str, spec: &Value) -> Result<Vec<(String, Experiment)>, Invalid> {
    match kind {
        "Experiment" => Ok(vec![(String::new(), Experiment::parse(spec)?)]),
        "Workflow" => {
            let steps = workflow::Spec::parse(spec)?
                .templates
                .into_iter()
                .filter(|template| template.experiment.is_some());
            steps
                .map(|template| {
                    Ok((
                        format!(", step {}", template.name),
                        Experiment::parse(&template.experiment_spec())?,
                    ))
                })
                .collect()
        }
        "Schedule" => {
            let (kind, spec) = Schedule::parse(spec, now())?.run_at(now());
            experiments_in(kind.name, &spec)
        }
        _ => Err(faultd_proto::invalid!(
            "it is not an Experiment, a Workflow or a Schedule"
        )),
    }
}
