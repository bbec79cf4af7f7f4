//! The pages that show the cluster.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::{FromRequestParts, Path, Query};
use axum::response::{Html, IntoResponse, Response};
use http::StatusCode;
use http::header::CONTENT_DISPOSITION;
use http::request::Parts;
use maud::html;
use serde_json::Value;

use super::access::Arrival;
use super::{Named, Refusal};
use crate::api::Resource;
use crate::cluster::{Kind, SCHEDULE};
use crate::plugin::console::Console;
use crate::plugin::console::live::{Picture, Trouble};
use crate::plugin::console::views::frame::{self, Frame, Page, Section};
use crate::plugin::console::views::paging::Filter;
use crate::plugin::console::views::{self, View, states};

/// A request for a page.
pub struct Visit {
    pub console: Arc<Console>,
    is_arrival: bool,
}

impl FromRequestParts<Arc<Console>> for Visit {
    type Rejection = Infallible;

    async fn from_request_parts(
        parts: &mut Parts,
        console: &Arc<Console>,
    ) -> Result<Self, Infallible> {
        Ok(Self {
            console: console.clone(),
            is_arrival: parts.extensions.get::<Arrival>().is_some(),
        })
    }
}

impl Visit {
    pub fn show(&self, draw: impl FnOnce(&Picture) -> Page) -> Response {
        let console = &self.console;
        let picture = console.live.look();
        let frame = Frame {
            picture: &picture,
            context: &console.context,
            namespace: &console.session.namespace,
            token: self.is_arrival.then_some(console.keys.token()),
        };
        Html(frame::around(&frame, draw(&picture))).into_response()
    }

    pub fn show_missing(&self, what: &str) -> Response {
        let body = states::missing(what);
        let page = self.show(|_| Page::live("Not found", Section::None, body));
        (StatusCode::NOT_FOUND, page).into_response()
    }

    /// From the API server. The error is the page that says why not.
    pub async fn fetch(&self, named: &Named) -> Result<(Kind, Resource<Value>), Box<Response>> {
        let Ok(kind) = named.kind() else {
            return Err(self.show_missing("such page").into());
        };
        let cluster = &self.console.session.cluster;
        match cluster.get(kind, &named.namespace, &named.name).await {
            Ok(Some(found)) => Ok((kind, found)),
            Ok(None) => {
                let what = format!("{} {} in {}", kind.name, named.name, named.namespace);
                Err(self.show_missing(&what).into())
            }
            Err(error) => Err(self.show_failure(&error).into()),
        }
    }

    fn show_failure(&self, error: &anyhow::Error) -> Response {
        let body = html! { h1 { "It cannot be shown" } (states::trouble(&Trouble::from(error))) };
        self.show(|_| Page::live("It cannot be shown", Section::None, body))
    }

    fn show_from_picture(&self, named: &Named, filter: &Filter) -> Option<Response> {
        let kind = named.kind().ok()?;
        let picture = self.console.live.picture();
        let view = View::live(picture.time());
        let page = if kind == SCHEDULE {
            let schedule = picture.schedules.get(&named.namespace, &named.name)?;
            views::schedule::page(schedule, view)
        } else {
            let run = picture.run(kind, &named.namespace, &named.name)?;
            views::run::page(run, &picture.children_of(run), filter, view)
        };
        drop(picture);
        Some(self.show(|_| page))
    }
}

pub async fn now(visit: Visit) -> Response {
    visit.show(views::now::page)
}

/// The frame alone, for a page that is being written in and must not be drawn again.
pub async fn pulse(visit: Visit) -> Response {
    visit.show(|_| Page::still("", Section::None, html! {}))
}

pub async fn history(visit: Visit, Query(filter): Query<Filter>) -> Response {
    visit.show(|picture| views::history::page(picture, &filter))
}

pub async fn schedules(visit: Visit, Query(filter): Query<Filter>) -> Response {
    visit.show(|picture| views::schedules::page(picture, &filter))
}

pub async fn nodes(visit: Visit, Query(filter): Query<Filter>) -> Response {
    visit.show(|picture| views::nodes::page(picture, &filter))
}

pub async fn stop(visit: Visit) -> Response {
    visit.show(views::stop::page)
}

pub async fn missing(visit: Visit) -> Response {
    visit.show_missing("such page")
}

pub async fn resource(
    visit: Visit,
    Path(named): Path<Named>,
    Query(filter): Query<Filter>,
) -> Response {
    if let Some(page) = visit.show_from_picture(&named, &filter) {
        return page;
    }
    // It is too new for the picture, or in a namespace that the picture leaves out.
    let (kind, found) = match visit.fetch(&named).await {
        Ok(found) => found,
        Err(page) => return *page,
    };
    let view = View::live(crate::api::now());
    let cluster = &visit.console.session.cluster;
    match views::page_of(cluster, kind, found, &filter, view).await {
        Ok(page) => visit.show(|_| page),
        Err(error) => visit.show_failure(&error),
    }
}

pub async fn report(visit: Visit, Path(named): Path<Named>) -> Result<Response, Refusal> {
    let (kind, found) = match visit.fetch(&named).await {
        Ok(found) => found,
        Err(page) => return Ok(*page),
    };
    let report = views::report::of(&visit.console.session.cluster, kind, found).await?;
    let disposition = format!("attachment; filename=\"{}.html\"", named.name);
    Ok(([(CONTENT_DISPOSITION, disposition)], Html(report)).into_response())
}
