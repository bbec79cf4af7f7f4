//! What a button in the form does to the draft. The button's value is the edit, as JSON.

use faultd_proto::{Invalid, invalid};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::experiment_form::CHECK_KINDS;
use super::fields::{child, remove, slot};
use super::{draft, steps};
use crate::cluster::SCHEDULE;
use crate::plugin::console::faults::{self, Reach};

/// On Tuesdays, when people are at work.
const DEFAULT_TIMETABLE: &str = "0 10 * * 2";

/// Each `at` is a JSON pointer.
#[derive(Serialize, Deserialize)]
pub enum Edit {
    /// Only draws the form again.
    Refresh,
    /// Also asks who would be hit.
    Review,
    Put {
        at: String,
        value: Value,
    },
    Push {
        at: String,
        value: Value,
    },
    Remove {
        at: String,
    },
    /// Of the Experiment, or the entry of `also`, that is there.
    Fault {
        at: String,
        key: String,
    },
    Reach {
        at: String,
        reach: Reach,
    },
    CheckKind {
        at: String,
        key: String,
    },
    Mode {
        at: String,
        mode: String,
    },
    /// To the `children`, `conditionalBranches` or `finally` that are there.
    AddStep {
        at: String,
        kind: String,
    },
    MoveStepUp {
        list: String,
        index: usize,
    },
    RemoveStep {
        at: String,
    },
    MakeWorkflow,
    Schedule,
    Unschedule,
}

impl Edit {
    pub fn read(text: &str) -> Result<Self, Invalid> {
        serde_json::from_str(text).map_err(|error| invalid!("the edit: {error}"))
    }

    pub fn text(&self) -> String {
        json!(self).to_string()
    }

    pub fn apply(&self, draft: &mut Value) -> Result<(), Invalid> {
        match self {
            Self::Refresh | Self::Review => {}
            Self::Put { at, value } => *slot(draft, at)? = value.clone(),
            Self::Push { at, value } => push(draft, at, value.clone())?,
            Self::Remove { at } => remove(draft, at)?,
            Self::Fault { at, key } => set_fault(draft, at, key)?,
            Self::Reach { at, reach } => {
                if let Some(experiment) = slot(draft, at)?.as_object_mut() {
                    draft::clear_targets(experiment, *reach);
                }
            }
            Self::CheckKind { at, key } => {
                for (kind, _) in CHECK_KINDS {
                    remove(draft, &child(at, kind))?;
                }
                *slot(draft, &child(at, key))? = json!({});
            }
            Self::Mode { at, mode } => set_mode(draft, at, mode)?,
            Self::AddStep { at, kind } => steps::add(draft, at, kind)?,
            Self::MoveStepUp { list, index } => {
                let items = slot(draft, list)?.as_array_mut();
                if let Some(items) = items.filter(|items| (1..items.len()).contains(index)) {
                    items.swap(index - 1, *index);
                }
            }
            Self::RemoveStep { at } => steps::take_out(draft, at)?,
            Self::MakeWorkflow => steps::make_workflow(draft)?,
            Self::Schedule if draft["kind"] != SCHEDULE.name => {
                let (kind, _) = draft::body(draft);
                let body = slot(draft, "/spec")?.take();
                let spec = json!({"schedule": DEFAULT_TIMETABLE, kind.name.to_lowercase(): body});
                *slot(draft, "/spec")? = spec;
                *slot(draft, "/kind")? = SCHEDULE.name.into();
            }
            Self::Schedule => {}
            Self::Unschedule => {
                let (kind, at) = draft::body(draft);
                let body = slot(draft, at)?.take();
                *slot(draft, "/spec")? = body;
                *slot(draft, "/kind")? = kind.name.into();
            }
        }
        Ok(())
    }
}

pub fn push(draft: &mut Value, at: &str, value: Value) -> Result<(), Invalid> {
    match slot(draft, at)? {
        Value::Array(items) => items.push(value),
        other => *other = json!([value]),
    }
    Ok(())
}

fn set_fault(draft: &mut Value, at: &str, key: &str) -> Result<(), Invalid> {
    let fault = faults::find(key).ok_or_else(|| invalid!("there is no such fault"))?;
    *slot(draft, &child(at, "fault"))? = json!({key: {}});
    let owner = slot(draft, at)?;
    if owner["selector"].is_object() {
        draft::adapt_to(owner, fault);
    }
    Ok(())
}

fn set_mode(draft: &mut Value, at: &str, mode: &str) -> Result<(), Invalid> {
    remove(draft, &child(at, "count"))?;
    remove(draft, &child(at, "percent"))?;
    *slot(draft, &child(at, "mode"))? = mode.into();
    match mode {
        "count" => *slot(draft, &child(at, "count"))? = 1.into(),
        "percent" | "upToPercent" => *slot(draft, &child(at, "percent"))? = 25.into(),
        _ => {}
    }
    Ok(())
}
