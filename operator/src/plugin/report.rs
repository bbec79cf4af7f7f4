//! `report`: a run's record, read from its own status.

use faultd_proto::output::headed;
use faultd_proto::text::printable;
use faultd_proto::time;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Session, show};
use crate::api::reading::Reading;
use crate::api::verdict::Verdict;
use crate::api::workflow::{Step, Summary};
use crate::api::{Progress, Resource, clipped, experiment, now, parse, schedule, workflow};
use crate::cluster::{EXPERIMENT, Kind, Meta, SCHEDULE, WORKFLOW};

fn stamp(moment: Timestamp) -> String {
    moment.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

fn took(start: Option<Timestamp>, end: Option<Timestamp>) -> String {
    start
        .map(|start| {
            time::show(std::time::Duration::from_secs(
                end.unwrap_or_else(now)
                    .duration_since(start)
                    .unsigned_abs()
                    .as_secs(),
            ))
        })
        .unwrap_or_default()
}

/// Zones, victims, outcomes and check readings.
fn cells(summary: &Summary) -> [String; 4] {
    let more = summary
        .victim_count
        .checked_sub(summary.victims.len())
        .filter(|more| *more > 0)
        .map(|more| format!("+{more}"));
    [
        summary.zones.join(","),
        summary
            .victims
            .iter()
            .cloned()
            .chain(more)
            .collect::<Vec<_>>()
            .join(","),
        summary
            .outcomes
            .iter()
            .map(|(outcome, count)| format!("{count} {outcome}"))
            .collect::<Vec<_>>()
            .join(", "),
        summary
            .checks
            .iter()
            .map(reading_text)
            .collect::<Vec<_>>()
            .join("; "),
    ]
}

fn verdict_text(verdict: Option<Verdict>) -> String {
    verdict
        .map(|verdict| format!("{verdict:?}"))
        .unwrap_or_default()
}

/// The last reading, and the time to recover if it had to.
pub fn reading_text(check: &Reading) -> String {
    let mut text = format!("{}: {}", check.name, check.reading);
    if let Some(seconds) = check.recovery_seconds.filter(|seconds| *seconds > 0.0) {
        text += &format!(", recovered after {seconds:.1}s");
    }
    text
}

fn heading(name: &str, progress: &Progress) -> String {
    let took = took(progress.start_time, progress.end_time);
    let mut lines = vec![format!(
        "{name}: {:?}  {took}  {}",
        progress.phase, progress.message
    )];
    lines.extend(
        progress
            .verdict
            .map(|verdict| format!("Verdict: {verdict:?}")),
    );
    lines.extend(
        progress
            .reasons
            .iter()
            .map(|reason| format!("  - {reason}")),
    );
    lines.extend(
        progress
            .checks
            .iter()
            .map(|check| format!("Check {}", reading_text(check))),
    );
    let lines: Vec<_> = lines
        .iter()
        .map(|line| printable(line.trim_end()))
        .collect();
    lines.join("\n")
}

/// The lines that lead to a step, and to those beneath it.
fn twigs(is_last: bool) -> (&'static str, &'static str) {
    if is_last {
        ("└─ ", "   ")
    } else {
        ("├─ ", "│  ")
    }
}

fn tree(steps: &[Step], parent: Option<usize>, indent: &str, rows: &mut Vec<[String; 6]>) {
    let children: Vec<_> = (0..steps.len())
        .filter(|index| steps[*index].parent == parent)
        .collect();
    let skipped = parent.map_or(&[][..], |parent| &steps[parent].skipped);
    for index in children.iter().copied() {
        let step = &steps[index];
        let (twig, below) = match parent {
            None => (if index == 0 { "" } else { "finally: " }, ""),
            Some(_) => twigs(children.last() == Some(&index) && skipped.is_empty()),
        };
        let exit = step
            .exit_code
            .map(|code| format!("exit {code} {:?}", clipped(step.stdout.trim(), 60)))
            .unwrap_or_default();
        let facts = [exit, step.message.clone()]
            .into_iter()
            .chain(cells(&step.result))
            .filter(|fact| !fact.is_empty());
        rows.push([
            format!("{indent}{twig}{}", step.title()),
            format!("{:?}", step.phase),
            verdict_text(step.result.verdict),
            stamp(step.start_time),
            took(Some(step.start_time), step.end_time),
            facts.collect::<Vec<_>>().join("; "),
        ]);
        tree(steps, Some(index), &format!("{indent}{below}"), rows);
    }
    for (index, title) in skipped.iter().enumerate() {
        let (twig, _) = twigs(index + 1 == skipped.len());
        let mut row: [String; 6] = Default::default();
        row[0] = format!("{indent}{twig}{title}");
        row[1] = "Skipped".into();
        rows.push(row);
    }
}

fn render_workflow(name: &str, status: workflow::Status) -> String {
    let mut rows = Vec::new();
    tree(&status.steps, None, "", &mut rows);
    let table = headed(
        ["STEP", "PHASE", "VERDICT", "STARTED", "TOOK", "RESULT"],
        rows,
    );
    format!("{}\n{table}", heading(name, &status.progress))
}

fn render_experiment(name: &str, status: experiment::Status) -> String {
    let row = |victim: experiment::Victim| {
        let name = if victim.name.is_empty() {
            victim.uid.clone()
        } else {
            victim.title()
        };
        let state = if victim.outcome.is_empty() {
            format!("{:?}", victim.state)
        } else {
            victim.outcome
        };
        [name, victim.node, state, victim.evidence]
    };
    let rows = status.victims.into_iter().map(row);
    let mut table = headed(["VICTIM", "NODE", "STATE", "EVIDENCE"], rows);
    if status.opted_out > 0 {
        table += &format!("\n{} more opted out", status.opted_out);
    }
    format!("{}\n{table}", heading(name, &status.progress))
}

fn render_schedule(name: &str, status: schedule::Status) -> String {
    let row = |run: &schedule::Run| {
        let [zones, victims, outcomes, checks] = cells(&run.result);
        let reason = run.result.findings.first().map(|finding| &finding.reason);
        let (phase, note) = if run.skipped.is_empty() {
            (format!("{:?}", run.phase), reason.unwrap_or(&run.message))
        } else {
            ("Skipped".into(), &run.skipped)
        };
        let mut note = note.clone();
        if !run.by.is_empty() {
            note += &format!(" (asked for by {})", run.by);
        }
        [
            stamp(run.tick),
            run.name.clone(),
            phase,
            verdict_text(run.result.verdict),
            took(run.start_time, run.end_time),
            zones,
            victims,
            outcomes,
            checks,
            note,
        ]
    };
    let headings = [
        "TICK", "RUN", "PHASE", "VERDICT", "TOOK", "ZONE", "VICTIMS", "OUTCOMES", "CHECKS", "NOTE",
    ];
    let table = headed(headings, status.runs.iter().map(row));
    match status.mistake() {
        Some(mistake) => format!(
            "{name} is invalid, and runs nothing: {}\n{table}",
            printable(mistake)
        ),
        None => table,
    }
}

impl Session {
    pub async fn report(&self, resource: &str) -> anyhow::Result<bool> {
        let (kind, found) = self
            .find(resource, &[SCHEDULE, WORKFLOW, EXPERIMENT])
            .await?;
        self.show_report(kind, &found)?;
        Ok(true)
    }

    pub fn show_report(&self, kind: Kind, found: &Resource<Value>) -> anyhow::Result<()> {
        let Meta {
            namespace, name, ..
        } = &found.metadata;
        let status = match &found.status {
            Value::Null => &json!({}),
            status => status,
        };
        let title = format!("{} {namespace}/{name}", kind.name);
        let table = match kind {
            WORKFLOW => render_workflow(&title, parse(status)?),
            EXPERIMENT => render_experiment(&title, parse(status)?),
            _ => render_schedule(&title, parse(status)?),
        };
        let record =
            json!({"kind": kind.name, "namespace": namespace, "name": name, "status": status});
        Ok(show(self.format, &record, || table)?)
    }
}
