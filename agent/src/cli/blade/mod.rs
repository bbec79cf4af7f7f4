//! `blade`: ChaosBlade's command line, translated onto the agent's API.

mod cloud;
mod container;
mod create;
mod destroy;
mod endpoint;
mod help;
mod helper;
mod host;
mod jvm;
mod k8s;
mod launch;
mod line;
mod notes;
mod occupy;
mod prepare;
mod record;
mod server;
mod status;
mod survey;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;
use faultd_proto::chaosblade::{Flags, ILLEGAL, Mistake, UNSUPPORTED, mistake};
use faultd_proto::output;
use faultd_proto::text::{printable_json, quoted};
use faultd_proto::v1::{
    Experiment, ExperimentFilter, GetExperimentRequest, Reason, RecoverRequest, State,
};
use futures_util::TryStreamExt;
use serde_json::{Value, json};

use self::line::Line;
#[cfg(feature = "fuzzing")]
pub use self::line::fuzz;
use self::record::MARK;
use super::connection::{Client, Connection, Failure, Origin};

const NOT_ROOT: u32 = 43000;
const INVALID: u32 = 47000;
const ACTION_FAILED: u32 = 63063;
const CONTAINER_ERROR: u32 = 63067;
const UID_REUSED: u32 = 67001;
const UNKNOWN_UID: u32 = 67002;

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

/// For what goes wrong in `blade` itself.
fn failed(error: impl Into<anyhow::Error>) -> Mistake {
    Mistake {
        code: ACTION_FAILED,
        message: format!("{:#}", error.into()),
    }
}

fn uid_reused<T>(uid: &str) -> Result<T, Mistake> {
    mistake(
        UID_REUSED,
        format!("the UID {uid} was used for another experiment; choose a new one"),
    )
}

fn envelope(answer: Result<Value, Mistake>) -> String {
    let envelope = match answer {
        Ok(result) => json!({"code": 200, "success": true, "result": result}),
        Err(Mistake { code, message }) => json!({"code": code, "success": false, "error": message}),
    };
    printable_json(&envelope.to_string()).to_string()
}

pub async fn main(arguments: impl IntoIterator<Item = String>) -> ExitCode {
    let text = match answer(arguments).await {
        Ok(Answer::Text(text)) => text,
        Ok(Answer::Result(result)) => envelope(Ok(result)),
        Err(mistake) => {
            eprintln!("{}", envelope(Err(mistake)));
            return ExitCode::FAILURE;
        }
    };
    let _ = output::print(&text);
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
    let client = Settings::parse_from(["blade"]).connection.client();
    let blade = Blade {
        client: client.map_err(failed)?,
    };
    let text = match words[..] {
        [] | ["help", ..] => help::help(),
        ["version" | "v"] => format!(
            "version: {0}\nenv: faultd {0}, with the interface of ChaosBlade 1.8",
            env!("CARGO_PKG_VERSION")
        ),
        ["completion", shell] => help::completion(shell)?,
        ["check" | "k"] | ["check" | "k", "os", ..] => blade.check(false, flags).await?,
        ["check" | "k", "java"] => blade.check(true, flags).await?,
        ["server" | "srv", "start" | "s"] => server::start(flags).await?,
        _ => return Ok(Answer::Result(blade.result(&words, flags).await?)),
    };
    Ok(Answer::Text(text))
}

impl Blade {
    /// For the verbs that answer in an envelope.
    async fn result(&self, words: &[&str], flags: Flags) -> Result<Value, Mistake> {
        match *words {
            ["create" | "c", ..] | ["prepare" | "p", "jvm" | "cplus"] => {
                self.launch(words, flags).await
            }
            ["destroy" | "d", ref rest @ ..] => self.destroy(rest, flags).await,
            ["status" | "s"] => self.status(None, flags).await,
            ["status" | "s", uid] => self.status(Some(uid), flags).await,
            ["revoke" | "r", uid] => {
                flags.finish("revoke")?;
                notes::await_start(uid).await;
                self.revoke(uid).await?;
                Ok("success".into())
            }
            ["query" | "q", "jvm", uid] => {
                flags.finish("query")?;
                Ok(self.hits(uid).await?.to_string().into())
            }
            [
                "query" | "q",
                "k8s",
                operation @ ("create" | "destroy"),
                uid,
            ] => k8s::query(operation, uid, flags),
            ["query" | "q", "disk", "mount-point"] => survey::mount_points(),
            ["query" | "q", "network" | "net", "interface"] => survey::interfaces(),
            ["server" | "srv", "status"] => server::status(flags),
            ["server" | "srv", "stop"] => server::stop(flags).await,
            _ => mistake(
                UNSUPPORTED,
                format!(
                    "{} is not supported by faultd; see `blade help`",
                    quoted(&words.join(" "))
                ),
            ),
        }
    }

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
}
