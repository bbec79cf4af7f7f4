//! `blade status`.

use std::cmp::Reverse;
use std::io::ErrorKind;

use faultd_proto::chaosblade::{Flags, ILLEGAL, MISSING, Mistake, UNSUPPORTED, mistake};
use faultd_proto::text::quoted;
use faultd_proto::v1::Experiment;
use serde_json::Value;

use super::notes::{self, Note};
use super::record::{self, Invocation};
use super::{Blade, cloud, k8s, prepare};
use crate::cli::connection::{Failure, Origin};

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
            shown: record::status(record),
        }
    }

    fn of_note(note: &Note, shown: Value) -> Self {
        let made = &note.invocation;
        Self {
            command: made.program_type().unwrap_or(&made.command).to_owned(),
            flags: made.flag_line(),
            action: made.subcommand.clone(),
            shown,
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
    pub async fn status_of(
        &self,
        uid: &str,
        is_starting: bool,
        mut flags: Flags,
    ) -> Result<Value, Mistake> {
        let is_said_to_be_k8s = flags.take("target").as_deref() == Some("k8s");
        let note = match Note::read(uid) {
            Some(mut note) if note.place.is_some() => {
                let standing = k8s::standing(&mut note, is_starting, flags)?;
                return Ok(note.status(&standing));
            }
            None if is_said_to_be_k8s => return k8s::status(uid, flags),
            note => note,
        };
        let on_agent = match flags.clone().finish("status") {
            Ok(()) => self.get(uid).await,
            Err(unsupported) => Err(unsupported),
        };
        let failure = match on_agent {
            Ok(found) => return Ok(record::status(&found)),
            Err(failure) => failure,
        };
        let noted = note.filter(|note| is_starting || note.explains(&failure));
        cloud::about("status", uid, &flags)?
            .or(noted.map(|note| note.status(&note.standing(is_starting))))
            .ok_or(failure)
    }

    /// Newest first.
    async fn rows(
        &self,
        lists_preparations: bool,
        target: Option<&str>,
    ) -> Result<Vec<Row>, Mistake> {
        // First, so that a start which ends meanwhile is among the records.
        let mut noted = Vec::new();
        for uid in notes::uids() {
            let is_starting = notes::is_starting(&uid);
            let is_listed = |note: &Note| {
                note.invocation.program_type().is_some() == lists_preparations
                    && (note.place.is_none() || target.is_none_or(|target| target == "k8s"))
            };
            if let Some(mut note) = Note::read(&uid).filter(is_listed) {
                let standing = k8s::standing_for_a_list(&mut note, is_starting);
                noted.push(Row::of_note(&note, note.status(&standing)));
            }
        }
        let mut rows = Vec::new();
        if !lists_preparations && target.is_none_or(cloud::is_provider) {
            rows.extend(cloud::statuses()?.into_iter().map(Row::of_cloud));
        }
        let has_other_rows = !rows.is_empty() || !noted.is_empty();
        if !target.is_some_and(|target| target == "k8s" || cloud::is_provider(target)) {
            let is_elsewhere = |row: &Row| row.command == "k8s" || cloud::is_provider(&row.command);
            let needs_no_agent = rows.iter().chain(&noted).any(is_elsewhere);
            let records = match self.records().await {
                // A machine that only runs faults in clouds and clusters has no agent.
                Err(failure) if needs_no_agent && has_no_socket(&failure) => Vec::new(),
                records => records?,
            };
            let is_listed =
                |record: &&Experiment| prepare::is_preparation(record) == lists_preparations;
            rows.extend(records.iter().filter(is_listed).map(Row::of_agent));
        }
        noted.retain(|note| rows.iter().all(|row| row.shown["Uid"] != note.shown["Uid"]));
        rows.extend(noted);
        if has_other_rows {
            rows.sort_by_cached_key(|row| Reverse(text(&row.shown["CreateTime"])));
        }
        Ok(rows)
    }

    pub async fn status(&self, uid: Option<&str>, mut flags: Flags) -> Result<Value, Mistake> {
        let kind = flags.take("type");
        if let Some(uid) = flags.take("uid").or(uid.map(str::to_owned)) {
            return self.status_of(&uid, notes::is_starting(&uid), flags).await;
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

        let mut rows = self.rows(lists_preparations, target.as_deref()).await?;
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
