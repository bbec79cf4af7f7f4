//! `blade status`.

use std::cmp::Reverse;
use std::io::ErrorKind;

use faultd_proto::chaosblade::{Flags, ILLEGAL, MISSING, Mistake, UNSUPPORTED, mistake};
use faultd_proto::text::quoted;
use faultd_proto::v1::Experiment;
use serde_json::Value;

use super::record::{self, Invocation};
use super::{Blade, cloud, prepare};
use crate::cli::connection::{Failure, Origin};

fn shown(record: &Experiment) -> Value {
    if prepare::is_preparation(record) {
        prepare::status(record)
    } else {
        record::status(record)
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// One entry of a list, with what its filters read.
struct Row {
    command: String,
    action: String,
    flags: String,
    shown: Value,
}

impl Row {
    fn of_agent(record: &Experiment) -> Self {
        let made = Invocation::of(record);
        Self {
            command: prepare::program_type(record)
                .unwrap_or(&made.command)
                .to_owned(),
            flags: made.flag_line(),
            action: made.subcommand,
            shown: shown(record),
        }
    }

    fn of_cloud(shown: Value) -> Self {
        Self {
            command: text(&shown["Command"]),
            action: text(&shown["SubCommand"]),
            flags: text(&shown["Flag"]),
            shown,
        }
    }
}

fn has_no_socket(failure: &Failure) -> bool {
    matches!(
        failure.origin,
        Origin::Connection(Some(ErrorKind::NotFound))
    )
}

impl Blade {
    pub async fn status(&self, uid: Option<&str>, mut flags: Flags) -> Result<Value, Mistake> {
        let kind = flags.take("type");
        if let Some(uid) = flags.take("uid").or(uid.map(str::to_owned)) {
            flags.finish("status")?;
            return Ok(shown(&self.get(&uid).await?));
        }
        let lists_preparations = match kind.as_deref() {
            Some("create" | "c" | "destroy" | "d") => false,
            Some("prepare" | "p" | "revoke" | "r") => true,
            Some(other) => {
                return mistake(
                    UNSUPPORTED,
                    format!(
                        "the type {} is not supported by faultd; use create or prepare",
                        quoted(other)
                    ),
                );
            }
            None => return mistake(MISSING, "less parameter: `type|uid`"),
        };
        let [target, action, word, flag, limit] =
            ["target", "action", "status", "flag-filter", "limit"].map(|name| flags.take(name));
        let ascending = flags.switch("asc")?;
        flags.finish("status")?;
        let window = limit.map_or(Some((0, usize::MAX)), |text| {
            let (offset, count) = text.split_once(',').unwrap_or(("0", &text));
            offset.trim().parse().ok().zip(count.trim().parse().ok())
        });
        let Some((offset, count)) = window else {
            return mistake(
                ILLEGAL,
                "illegal `limit` parameter value; give N, or OFFSET,N",
            );
        };

        let mut rows = Vec::new();
        if !lists_preparations && target.as_deref().is_none_or(cloud::is_provider) {
            rows.extend(cloud::statuses()?.into_iter().map(Row::of_cloud));
        }
        let has_cloud_rows = !rows.is_empty();
        if !target.as_deref().is_some_and(cloud::is_provider) {
            let records = match self.records().await {
                // A machine that only runs cloud faults has no agent.
                Err(failure) if has_cloud_rows && has_no_socket(&failure) => Vec::new(),
                records => records?,
            };
            let is_listed =
                |record: &&Experiment| prepare::is_preparation(record) == lists_preparations;
            rows.extend(records.iter().filter(is_listed).map(Row::of_agent));
        }
        if has_cloud_rows {
            rows.sort_by_cached_key(|row| Reverse(text(&row.shown["CreateTime"])));
        }
        rows.retain(|row| {
            target.as_ref().is_none_or(|target| *target == row.command)
                && action.as_ref().is_none_or(|action| *action == row.action)
                && word
                    .as_ref()
                    .is_none_or(|word| word.eq_ignore_ascii_case(&text(&row.shown["Status"])))
                && flag.as_ref().is_none_or(|flag| row.flags.contains(flag))
        });
        if ascending {
            rows.reverse();
        }
        let rows = rows.into_iter().skip(offset).take(count);
        Ok(rows.map(|row| row.shown).collect())
    }
}
