//! A record as ChaosBlade shows it. The command line is kept in the record's labels.

use std::collections::BTreeMap;

use faultd_proto::time;
use faultd_proto::v1::{Experiment, Outcome, State};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// On every record that `blade` has made.
pub const MARK: (&str, &str) = ("faultd.io/made-by", "blade");

const CHUNK_PREFIX: &str = "faultd.io/blade-";

/// The most that a label's value may have.
const CHUNK_BYTES: usize = 256;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Invocation {
    pub command: String,
    pub subcommand: String,
    pub flags: BTreeMap<String, String>,
}

impl Invocation {
    pub fn of(record: &Experiment) -> Self {
        let chunks = record
            .labels
            .iter()
            .filter(|(key, _)| key.starts_with(CHUNK_PREFIX));
        serde_json::from_str(&chunks.map(|(_, chunk)| chunk.as_str()).collect::<String>())
            .unwrap_or_default()
    }

    pub fn labels(&self) -> BTreeMap<String, String> {
        let whole = json!(self).to_string();
        let mut labels = BTreeMap::from([(MARK.0.to_owned(), MARK.1.to_owned())]);
        let mut rest = whole.as_str();
        while !rest.is_empty() {
            let (chunk, later) = rest.split_at(rest.floor_char_boundary(CHUNK_BYTES));
            labels.insert(
                format!("{CHUNK_PREFIX}{:02}", labels.len()),
                chunk.to_owned(),
            );
            rest = later;
        }
        labels
    }

    pub fn flag_line(&self) -> String {
        self.flags
            .iter()
            .map(|(name, value)| format!(" --{name}={value}"))
            .collect()
    }

    /// The result of `destroy`.
    pub fn model(&self) -> Value {
        match self.subcommand.split_once(' ') {
            Some((target, action)) => {
                json!({
                    "target": target,
                    "scope": self.command,
                    "action": action,
                    "flags": self.flags,
                    "ActionProcessHang": false,
                })
            }
            None => {
                json!({
                    "target": self.command,
                    "action": self.subcommand,
                    "flags": self.flags,
                    "ActionProcessHang": false,
                })
            }
        }
    }
}

pub fn status_word(record: &Experiment) -> &'static str {
    match (record.state(), record.outcome()) {
        (State::Injecting, _) => "Created",
        (State::Recovering, _) if record.miscarried() => "Error",
        (State::Active | State::Recovering, _) | (_, Outcome::Completed) => "Success",
        (_, Outcome::Failed | Outcome::Interrupted | Outcome::Disturbed) => "Error",
        _ => "Destroyed",
    }
}

pub fn status(record: &Experiment) -> Value {
    let stamp = |moment| {
        time::instant(moment)
            .map(|moment| humantime::format_rfc3339_nanos(moment).to_string())
            .unwrap_or_default()
    };
    let invocation = Invocation::of(record);
    json!({
        "Uid": record.uid,
        "Command": invocation.command,
        "SubCommand": invocation.subcommand,
        "Flag": invocation.flag_line(),
        "Status": status_word(record),
        "Error": if status_word(record) == "Error" { &record.cause } else { &record.error },
        "CreateTime": stamp(record.create_time),
        "UpdateTime": stamp(record.events.last().and_then(|event| event.time)),
    })
}
