//! Chaos Mesh's Schedule, as a resource and as a step, and the `scheduler` of its 1.x releases.

use faultd_proto::quantity;
use serde_json::{Value, json};

use super::cron::{self, Seconds};
use super::{experiment, key_of, workflow};
use crate::api::now;
use crate::api::schedule::Timetable;
use crate::plugin::convert::Fallback;
use crate::plugin::convert::fields::{Fields, joined};

/// The fields `schedule` and `timeZone`, for the cron under `key`.
fn timetable(fields: &mut Fields, key: &str) -> Value {
    let text = fields.required_text(key).unwrap_or_default();
    let zoned = text
        .strip_prefix("CRON_TZ=")
        .or(text.strip_prefix("TZ="))
        .and_then(|rest| rest.split_once(' '));
    let zone = zoned.map(|(zone, _)| zone);
    let cron = match cron::without_seconds(zoned.map_or(&text, |(_, rest)| rest)) {
        Seconds::Same(cron) => cron,
        Seconds::Earlier(cron, seconds) => {
            fields.warn(key, format!("it runs on the minute, {seconds}s earlier"));
            cron
        }
        Seconds::Interval(every) => {
            fields.warn(
                key,
                format!("it becomes {every}, which counts from its start"),
            );
            every
        }
        Seconds::NoEqual => {
            fields.error(
                key,
                "faultd has no field of seconds; write five fields, or as in @every 10s",
            );
            String::new()
        }
    };
    let cron = cron::translate(&cron);
    if cron::can_fall_in_a_gap(&cron, zone, now()) {
        fields.warn(
            key,
            "on a day when the clocks skip its time, Chaos Mesh does not run it, \
             and faultd runs it just after the gap",
        );
    }
    json!({"schedule": cron, "timeZone": zone})
}

/// Chaos Mesh runs a forbidden tick as soon as the run before it has ended.
fn warn_of_overlap(spec: &Fields, timetable: &Value, runs: &[Value]) {
    let cron = timetable["schedule"].as_str().unwrap_or_default();
    let parsed = Timetable::parse(cron, timetable["timeZone"].as_str(), now()).ok();
    let Some(gap) = parsed.and_then(|ticks| ticks.shortest_gap(now())) else {
        return;
    };
    let lasts = |run: &Value| quantity::duration(run["duration"].as_str()?).ok();
    if !spec.is("concurrencyPolicy", "Allow")
        && runs.iter().filter_map(lasts).any(|time| time >= gap)
    {
        spec.warn(
            "concurrencyPolicy",
            "a run lasts until the next tick or longer; faultd skips that tick, where Chaos Mesh \
             runs it late; shorten the duration, or use Allow",
        );
    }
}

/// The experiments of the kind in `type`.
fn runs(spec: &mut Fields, timetable: &Value, fallback: Fallback) -> Vec<Value> {
    let kind = spec.text("type").unwrap_or_default();
    let inner = spec.required_object(&key_of(&kind));
    let runs = experiment::specs(&kind, inner, None, fallback);
    warn_of_overlap(spec, timetable, &runs);
    runs
}

/// The field of a Schedule that says what it runs.
fn body(specs: Vec<Value>) -> Value {
    if let [only] = &specs[..] {
        return json!({"experiment": only});
    }
    let templates = workflow::experiment_templates("all", specs, None);
    json!({"workflow": {"entry": "all", "templates": templates}})
}

pub fn schedule(mut spec: Fields, is_paused: bool, fallback: Fallback) -> Value {
    let timetable = timetable(&mut spec, "schedule");
    let body = if spec.is("type", "Workflow") {
        spec.take("type");
        if !spec.is("concurrencyPolicy", "Allow") {
            spec.warn(
                "concurrencyPolicy",
                "if a run lasts past a tick, faultd skips that tick, where Chaos Mesh runs it late",
            );
        }
        json!({"workflow": workflow::workflow(spec.required_object("workflow"), fallback)})
    } else {
        body(runs(&mut spec, &timetable, fallback))
    };
    let deadline = spec
        .number("startingDeadlineSeconds")
        .filter(|seconds| *seconds > 0);
    if deadline.is_none() {
        spec.warn(
            "startingDeadlineSeconds",
            "there is none; faultd skips a tick that it cannot start within 60 seconds",
        );
    }
    let settings = json!({
        "concurrencyPolicy": spec.text("concurrencyPolicy"),
        "startingDeadlineSeconds": deadline,
        "historyLimit": spec.number("historyLimit"),
        "suspend": is_paused.then_some(true),
    });
    joined([timetable, settings, body])
}

/// A template's `schedule`, and the experiments of each tick.
pub fn step(mut given: Fields, fallback: Fallback) -> (Value, Vec<Value>) {
    let timetable = timetable(&mut given, "schedule");
    let runs = runs(&mut given, &timetable, fallback);
    given.leave_out("historyLimit", "a workflow keeps each of its steps");
    given.leave_out(
        "startingDeadlineSeconds",
        "a step makes up for no tick that it has missed",
    );
    let policy = json!({"concurrencyPolicy": given.text("concurrencyPolicy")});
    (joined([timetable, policy]), runs)
}

/// The timetable of an experiment that repeats.
pub fn take_scheduler(spec: &mut Fields) -> Option<Value> {
    let mut scheduler = spec.object("scheduler").filter(|given| given.has("cron"))?;
    scheduler.warn(
        "cron",
        "it becomes a Schedule, since Chaos Mesh 1.x repeats it; \
         an @every starts after one interval, and not at once",
    );
    Some(timetable(&mut scheduler, "cron"))
}

pub fn from_scheduler(
    kind: &str,
    spec: Fields,
    timetable: Value,
    is_paused: bool,
    fallback: Fallback,
) -> Value {
    if spec
        .peek("target")
        .is_some_and(|target| target["mode"] == "fixed-percent")
    {
        spec.warn(
            "target",
            "faultd rounds this share up, and Chaos Mesh 1.x down",
        );
    }
    let mut runs = experiment::specs(kind, spec, None, fallback);
    for run in runs.iter_mut().filter(|run| run["mode"] == "percent") {
        // Chaos Mesh has rounded up only since 2.2.
        run["rounding"] = "down".into();
    }
    let settings = json!({"concurrencyPolicy": "Forbid", "suspend": is_paused.then_some(true)});
    joined([timetable, settings, body(runs)])
}
