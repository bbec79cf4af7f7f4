//! The console's addresses.

mod access;
mod actions;
pub mod assets;
mod drafts;
mod pages;
mod presses;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Router, middleware};
use http::StatusCode;

pub use self::access::Keys;
pub use self::presses::Presses;
use super::Console;
use super::live::Trouble;
use super::views::states;
use crate::api::check_label;
use crate::api::request::check_name;
use crate::cluster::Kind;
use crate::plugin::lint;

/// A form is larger than the text in it, and the API server takes no object over 1.5 MiB.
const MAX_FORM_BYTES: usize = 8 << 20;

type Shared = axum::extract::State<Arc<Console>>;

pub fn router(console: Arc<Console>) -> Router {
    let one = "/{kind}/{namespace}/{name}";
    Router::new()
        .route("/", get(pages::now))
        .route("/pulse", get(pages::pulse))
        .route("/history", get(pages::history))
        .route("/schedules", get(pages::schedules))
        .route("/nodes", get(pages::nodes))
        .route("/nodes/check", post(actions::check))
        .route("/nodes/verify", post(actions::verify))
        .route("/stop", get(pages::stop).post(actions::stop_all))
        .route("/resume", post(actions::resume))
        .route("/new", get(drafts::catalogue))
        .route("/new/fault/{name}", get(drafts::of_fault))
        .route("/new/template/{name}", get(drafts::of_template))
        .route("/new/paste", get(drafts::paste_page).post(drafts::paste))
        .route("/new/draft", get(drafts::blank).post(drafts::edit))
        .route("/new/start", post(actions::start))
        .route(one, get(pages::resource))
        .route(&format!("{one}/report"), get(pages::report))
        .route(&format!("{one}/copy"), get(drafts::of_resource))
        .route(&format!("{one}/stop"), post(actions::stop))
        .route(&format!("{one}/again"), post(actions::again))
        .route(&format!("{one}/suspend"), post(actions::suspend))
        .route("/assets/{name}", get(assets::serve))
        .fallback(pages::missing)
        .layer(DefaultBodyLimit::max(MAX_FORM_BYTES))
        .layer(middleware::from_fn_with_state(
            console.clone(),
            access::guard,
        ))
        .with_state(console)
}

/// A resource, as an address names it.
#[derive(serde::Deserialize)]
struct Named {
    kind: String,
    namespace: String,
    name: String,
}

impl Named {
    /// Also makes sure that the names can stand in the API server's URLs.
    fn kind(&self) -> anyhow::Result<Kind> {
        check_label("the namespace", &self.namespace)?;
        check_name("the name", &self.name)?;
        let mut kinds = lint::RUNS.into_iter();
        let kind = kinds.find(|kind| kind.plural == self.kind);
        kind.ok_or_else(|| anyhow::anyhow!("there is no such page"))
    }
}

/// Why a request was not carried out. The page shows it as text.
struct Refusal(Trouble);

impl<Error: Into<anyhow::Error>> From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(Trouble::from(&error.into()))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = if self.0.is_denial {
            StatusCode::FORBIDDEN
        } else {
            StatusCode::CONFLICT
        };
        (status, states::explanation(&self.0)).into_response()
    }
}
