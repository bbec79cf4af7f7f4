//! What the buttons do. Each is the write that the plugin's command would make.

use anyhow::{Context as _, ensure};
use axum::Form;
use axum::extract::Path;
use axum::response::{IntoResponse, Response};
use futures_util::future::join_all;
use http::StatusCode;
use http::header::LOCATION;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Named, Refusal, Shared, presses};
use crate::api::Resource;
use crate::api::schedule::request_number;
use crate::cluster::{Kind, SCHEDULE, code_of, unless};
use crate::plugin::console::Console;
use crate::plugin::console::compose::draft;
use crate::plugin::console::live::Polled;
use crate::plugin::console::views::parts::address;
use crate::plugin::control::{Button, CLUSTER};
use crate::plugin::{files, lint, run};

const SUFFIX_LENGTH: usize = 8;

/// What any of the forms sends.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Order {
    /// Of the object that the page showed. Another may have its name by now.
    uid: String,
    /// Made up by the browser, once for each page.
    page: String,
    reason: String,
    scope: Scope,
    namespace: Option<String>,
    suspend: bool,
    draft: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Scope {
    Cluster,
    Namespace,
    /// Each open run by itself, for a user who may halt nothing.
    #[default]
    Runs,
}

type Outcome = Result<Response, Refusal>;

/// The work goes on if the browser goes away, so that no halt is left half made. It returns the
/// address to go to, or nothing to stay.
async fn carry_out(work: impl Future<Output = anyhow::Result<String>> + Send + 'static) -> Outcome {
    let address = tokio::spawn(work).await??;
    Ok((StatusCode::NO_CONTENT, [(LOCATION, address)]).into_response())
}

impl Console {
    async fn shown(&self, named: &Named, uid: &str) -> anyhow::Result<(Kind, Resource<Value>)> {
        let kind = named.kind()?;
        let cluster = &self.session.cluster;
        let found = cluster.get::<Resource<Value>>(kind, &named.namespace, &named.name);
        let found = found.await?.filter(|found| found.metadata.uid == uid);
        let found = found.with_context(|| format!("{} has been deleted", named.name))?;
        Ok((kind, found))
    }

    /// So that the next page shows what was just asked for.
    async fn reread_control(&self) {
        if let Ok(control) = self.session.control(CLUSTER).await {
            self.live.picture().control = Polled::Got(control);
        }
    }

    /// From a list of its own, because the picture may be behind.
    async fn stop_each_run(&self, reason: &str) -> anyhow::Result<()> {
        let scope = self.live.picture().experiments.namespace.clone();
        let session = &self.session;
        let runs = session.open_runs(&scope.unwrap_or_default()).await?;
        let stops = runs
            .iter()
            .map(|(kind, run)| session.ask_to_stop(*kind, run, reason));
        for result in join_all(stops).await {
            unless(&[404], result)?;
        }
        Ok(())
    }

    /// A run's name comes from the press, so a write whose answer was lost is not made twice.
    async fn create(&self, mut draft: Value, press: &str) -> anyhow::Result<String> {
        let kind = lint::kind_of(&draft)?;
        let namespace = draft::namespace(&draft).to_owned();
        let mut name = files::name_of(&draft).to_owned();
        if kind != SCHEDULE {
            draft["metadata"]["generateName"] = format!("{name}-").into();
            name = run::with_suffix(&name, &press[..SUFFIX_LENGTH]);
            draft["metadata"]["name"] = name.as_str().into();
        }
        let cluster = &self.session.cluster;
        if let Err(error) = cluster.create(kind, &namespace, draft).await {
            match code_of(&error) {
                // A quota answers so too.
                Some(409) if kind != SCHEDULE => {
                    let earlier = cluster.get::<Value>(kind, &namespace, &name).await?;
                    earlier.ok_or(error)?;
                }
                Some(400..500) => return Err(error),
                _ => {
                    let doubt = "it is not known whether it was made; another press is safe";
                    return Err(error.context(doubt));
                }
            }
        }
        Ok(address(kind, &namespace, &name))
    }

    async fn repeat(
        &self,
        kind: Kind,
        found: Resource<Value>,
        press: &str,
    ) -> anyhow::Result<String> {
        if kind == SCHEDULE {
            // If there has been a request since the first try, that try's answer was only lost.
            let latest = request_number(&found.metadata).to_string();
            let first_try = format!("{press} began");
            let at_first = self.presses.once(&first_try, async { Ok(latest.clone()) });
            if at_first.await? == latest {
                self.session.place_request(&found.metadata).await?;
            }
            return Ok(address(
                kind,
                &found.metadata.namespace,
                &found.metadata.name,
            ));
        }
        ensure!(
            found.spec["once"].is_null(),
            "its once key is used up; edit a copy, and give that a new key"
        );
        self.create(draft::copy_of(kind, &found), press).await
    }
}

pub async fn stop_all(console: Shared, Form(order): Form<Order>) -> Outcome {
    carry_out(async move {
        let session = &console.session;
        match order.scope {
            Scope::Cluster => {
                session.ask_to_halt(CLUSTER, &order.reason).await?;
                console.reread_control().await;
            }
            Scope::Namespace => {
                let button = Button::of(Some(&session.namespace))?;
                session.ask_to_halt(button, &order.reason).await?;
            }
            Scope::Runs => console.stop_each_run(&order.reason).await?,
        }
        Ok("/stop".into())
    })
    .await
}

pub async fn resume(console: Shared, Form(order): Form<Order>) -> Outcome {
    carry_out(async move {
        let button = Button::of(order.namespace.as_deref())?;
        console.session.ask_to_resume(button).await?;
        console.reread_control().await;
        Ok(String::new())
    })
    .await
}

pub async fn check(console: Shared) -> Outcome {
    console.session.ask_to_check().await?;
    console.reread_control().await;
    Ok(StatusCode::NO_CONTENT.into_response())
}

pub async fn verify(console: Shared) -> Outcome {
    console.session.ask_to_verify().await?;
    console.reread_control().await;
    Ok(StatusCode::NO_CONTENT.into_response())
}

pub async fn stop(console: Shared, Path(named): Path<Named>, Form(order): Form<Order>) -> Outcome {
    carry_out(async move {
        let (kind, run) = console.shown(&named, &order.uid).await?;
        let stop = console
            .session
            .ask_to_stop(kind, &run.metadata, &order.reason);
        stop.await?;
        Ok(String::new())
    })
    .await
}

pub async fn suspend(
    console: Shared,
    Path(named): Path<Named>,
    Form(order): Form<Order>,
) -> Outcome {
    named.kind()?;
    let patch = json!({"metadata": {"uid": order.uid}, "spec": {"suspend": order.suspend}});
    let cluster = &console.session.cluster;
    let patched = cluster.patch::<Value>(SCHEDULE, &named.namespace, &named.name, patch);
    patched.await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

/// Runs a copy of a run, or asks a Schedule for a run now.
pub async fn again(console: Shared, Path(named): Path<Named>, Form(order): Form<Order>) -> Outcome {
    carry_out(async move {
        let press = presses::identify(&order.page, &order.uid);
        let work = async {
            let (kind, found) = console.shown(&named, &order.uid).await?;
            console.repeat(kind, found, &press).await
        };
        console.presses.once(&press, work).await
    })
    .await
}

pub async fn start(console: Shared, Form(order): Form<Order>) -> Outcome {
    carry_out(async move {
        let draft = draft::read(&order.draft)?;
        let mistakes = draft::mistakes_in(&draft);
        ensure!(mistakes.is_empty(), mistakes.join("; "));
        let press = presses::identify(&order.page, &order.draft);
        let work = console.create(draft, &press);
        console.presses.once(&press, work).await
    })
    .await
}
