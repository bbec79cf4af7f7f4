//! `blade`: ChaosBlade's command line, translated onto the agent's API.

mod cloud;
mod create;
mod host;
mod jvm;
mod line;
mod prepare;
mod record;
mod status;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;
use faultd_proto::chaosblade::{self, Flags, ILLEGAL, Mistake, UNSUPPORTED, mistake};
use faultd_proto::output;
use faultd_proto::text::{printable_json, quoted};
use faultd_proto::v1::{
    CheckRequest, Experiment, ExperimentFilter, GetExperimentRequest, Reason, RecoverRequest, State,
};
use futures_util::TryStreamExt;
use indexmap::IndexMap;
use serde_json::{Value, json};

use self::line::{Line, Subject};
use self::record::{Invocation, MARK};
use super::connection::{Client, Connection, Failure, Origin};
use super::render;

const NOT_ROOT: u32 = 43000;
const INVALID: u32 = 47000;
const ACTION_FAILED: u32 = 63063;
const CONTAINER_ERROR: u32 = 63067;
const UID_REUSED: u32 = 67001;
const UNKNOWN_UID: u32 = 67002;

const HELP: &str = "ChaosBlade's command line, served by a faultd agent. FAULTD_SOCKET says where that is.

Usage:
  blade create [cri|docker] TARGET ACTION [flags] [--uid UID] [--timeout T]
  blade destroy UID | [cri|docker] TARGET ACTION [flags]
  blade status UID | --type create|prepare [--target T] [--action A] [--status S] [--flag-filter F] [--limit [OFFSET,]N] [--asc]
  blade prepare jvm --process TEXT | --pid N
  blade prepare cplus [--port N]
  blade revoke UID
  blade query disk mount-point | network interface | jvm UID
  blade check | version | help

Examples:
  blade create cri network delay --container-id 3f2a --interface eth0 --time 100 --timeout 60

Targets and actions, with ChaosBlade's flags:";

enum Answer {
    Result(Value),
    Text(String),
}

struct Blade {
    client: Client,
}

impl From<Failure> for Mistake {
    fn from(failure: Failure) -> Self {
        let code = match failure.origin {
            Origin::Connection(Some(ErrorKind::PermissionDenied)) => NOT_ROOT,
            Origin::Agent(cause) => match cause.reason {
                Reason::InvalidRequest => ILLEGAL,
                Reason::TargetNotFound => INVALID,
                Reason::UidReused | Reason::Journal => UID_REUSED,
                Reason::UnknownUid => UNKNOWN_UID,
                _ => ACTION_FAILED,
            },
            Origin::Connection(_) | Origin::Protocol => ACTION_FAILED,
        };
        Self {
            code,
            message: failure.message,
        }
    }
}

pub async fn main(arguments: impl IntoIterator<Item = String>) -> ExitCode {
    match answer(arguments).await {
        Ok(Answer::Text(text)) => {
            let _ = output::print(&text);
        }
        Ok(Answer::Result(result)) => {
            let envelope = json!({"code": 200, "success": true, "result": result});
            let _ = output::print(&printable_json(&envelope.to_string()));
        }
        Err(Mistake { code, message }) => {
            eprintln!(
                "{}",
                printable_json(
                    &json!({"code": code, "success": false, "error": message}).to_string()
                )
            );
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

async fn answer(arguments: impl IntoIterator<Item = String>) -> Result<Answer, Mistake> {
    /// The connection's settings come from the environment alone.
    #[derive(Parser)]
    struct Settings {
        #[command(flatten)]
        connection: Connection,
    }
    let Line { words, mut flags } = Line::parse(arguments)?;
    flags.switch("debug")?;
    let words: Vec<_> = if flags.switch("help")? {
        Vec::new()
    } else {
        words.iter().map(String::as_str).collect()
    };
    let blade = Blade {
        client: Settings::parse_from(["blade"])
            .connection
            .client()
            .or_else(|error| mistake(ACTION_FAILED, format!("{error:#}")))?,
    };
    Ok(match words[..] {
        [] | ["help", ..] => Answer::Text(help()),
        ["version" | "v"] => Answer::Text(format!(
            "version: {0}\nenv: faultd {0}, with the interface of ChaosBlade 1.8",
            env!("CARGO_PKG_VERSION")
        )),
        ["check" | "k"] | ["check" | "k", "os" | "java"] => {
            flags.take("object");
            flags.finish("check")?;
            Answer::Text(render::check(
                &blade
                    .client
                    .call(blade.client.api().check(CheckRequest::default()))
                    .await?,
            ))
        }
        ["create" | "c", provider, ..] if cloud::is_provider(provider) => {
            Answer::Result(cloud::ask("create", &words[1..], &flags)?)
        }
        ["destroy" | "d", provider, _]
            if cloud::is_provider(provider) && !flags.0.contains_key("uid") =>
        {
            Answer::Result(cloud::ask("destroy", &words[1..], &flags)?)
        }
        ["create" | "c", ref subject @ ..] => {
            Answer::Result(blade.create(Subject::parse(subject)?, flags).await?.into())
        }
        ["destroy" | "d", ref rest @ ..] => {
            let result = blade.destroy(rest, flags.clone()).await;
            Answer::Result(
                result.or_else(|failure| cloud::instead_of(failure, "destroy", rest, flags))?,
            )
        }
        ["status" | "s", ref rest @ ..] if rest.len() < 2 => {
            let result = blade.status(rest.first().copied(), flags.clone()).await;
            Answer::Result(
                result.or_else(|failure| cloud::instead_of(failure, "status", rest, flags))?,
            )
        }
        ["prepare" | "p", program @ ("jvm" | "cplus")] => {
            Answer::Result(blade.prepare(program, flags).await?.into())
        }
        ["revoke" | "r", uid] => {
            flags.finish("revoke")?;
            blade.revoke(uid).await?;
            Answer::Result("success".into())
        }
        ["query" | "q", "jvm", uid] => {
            flags.finish("query")?;
            Answer::Result(blade.hits(uid).await?.to_string().into())
        }
        ["query" | "q", "disk", "mount-point"] => Answer::Result(from_node("mounts", |line| {
            line.starts_with('/').then(|| line.split(' ').nth(1))?
        })?),
        ["query" | "q", "network", "interface"] => Answer::Result(from_node("net/dev", |line| {
            Some(line.split_once(':')?.0.trim())
        })?),
        _ => {
            return mistake(
                UNSUPPORTED,
                format!(
                    "{} is not supported by faultd; see `blade help`",
                    quoted(&words.join(" "))
                ),
            );
        }
    })
}

fn help() -> String {
    let mut targets: IndexMap<_, Vec<_>> = IndexMap::new();
    for (target, actions) in chaosblade::all_actions() {
        let main_names = actions.iter().map(|names| names[0]);
        targets.entry(target).or_default().extend(main_names);
    }
    let line =
        |(target, actions): (&str, Vec<&str>)| format!("\n  {target:10} {}", actions.join(", "));
    HELP.to_owned() + &targets.into_iter().map(line).collect::<String>() + cloud::HELP
}

/// Through PID 1, so that it is the node's also from inside the agent's pod.
fn from_node(file: &str, pick: fn(&str) -> Option<&str>) -> Result<Value, Mistake> {
    let bytes = std::fs::read(format!("/proc/1/{file}")).or_else(|error| {
        mistake(
            ACTION_FAILED,
            format!("cannot read /proc/1/{file}: {error}"),
        )
    })?;
    Ok(String::from_utf8_lossy(&bytes)
        .lines()
        .filter_map(pick)
        .map(|name| name.replace("\\040", " "))
        .collect())
}

impl Blade {
    async fn get(&self, uid: &str) -> Result<Experiment, Mistake> {
        Ok(self
            .client
            .call(self.client.api().get_experiment(GetExperimentRequest {
                uid: uid.to_owned(),
            }))
            .await?
            .experiment
            .unwrap_or_default())
    }

    /// Newest first.
    async fn records(&self) -> Result<Vec<Experiment>, Failure> {
        let labels = [(MARK.0.to_owned(), MARK.1.to_owned())].into();
        let records = self.client.records(
            ExperimentFilter {
                labels,
                ..Default::default()
            },
            None,
        );
        records.try_collect().await
    }

    async fn live_records(&self) -> Result<Vec<Experiment>, Mistake> {
        let mut records = self.records().await?;
        records.retain(|record| record.state() != State::Ended);
        Ok(records)
    }

    async fn recover(&self, uid: String) -> Result<Experiment, Mistake> {
        Ok(self
            .client
            .call(self.client.api().recover(RecoverRequest {
                uid,
                allow_missing: false,
            }))
            .await?
            .experiment
            .unwrap_or_default())
    }

    async fn destroy(&self, words: &[&str], mut flags: Flags) -> Result<Value, Mistake> {
        if let Some(uid) = flags
            .take("uid")
            .or_else(|| (words.len() == 1).then(|| words[0].to_owned()))
        {
            if words.len() < 2 {
                flags.finish("destroy")?;
            }
            return Ok(Invocation::of(&self.recover(uid).await?).model());
        }
        let (command, subcommand) = Subject::parse(words)?.names();
        let wanted = Invocation {
            command,
            subcommand,
            flags: flags.0,
        };
        for record in self.live_records().await? {
            let made = Invocation::of(&record);
            if (&made.command, &made.subcommand) == (&wanted.command, &wanted.subcommand)
                && wanted
                    .flags
                    .iter()
                    .all(|(name, value)| made.flags.get(name) == Some(value))
            {
                self.recover(record.uid).await?;
            }
        }
        Ok(wanted.model())
    }
}
