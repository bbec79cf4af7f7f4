//! The pages that make a new run. A draft lives in its page, and comes along with each request.

use axum::Form;
use axum::extract::Path;
use axum::response::{Html, IntoResponse, Response};
use faultd_proto::Invalid;
use http::StatusCode;
use maud::html;
use serde::Deserialize;
use serde_json::Value;

use super::pages::Visit;
use super::{Named, Refusal, Shared};
use crate::plugin::console::compose::edit::Edit;
use crate::plugin::console::compose::{self, draft, fields, review, templates};
use crate::plugin::console::views::frame::{Page, Section};
use crate::plugin::console::{faults, secrets};

impl Visit {
    async fn show_editor(&self, draft: Value) -> Response {
        let inventory = self.console.inventory_for(&draft).await;
        let body = compose::editor::whole(&draft, &inventory, None);
        self.show(|_| Page::still("New", Section::New, body))
    }

    fn namespace(&self) -> &str {
        &self.console.session.namespace
    }
}

pub async fn catalogue(visit: Visit) -> Response {
    visit.show(|_| Page::still("New", Section::New, compose::catalogue::page()))
}

pub async fn of_fault(visit: Visit, Path(name): Path<String>) -> Response {
    match faults::find(&name) {
        Some(fault) => {
            visit
                .show_editor(draft::of_fault(fault, visit.namespace()))
                .await
        }
        None => visit.show_missing("such fault"),
    }
}

pub async fn of_template(visit: Visit, Path(name): Path<String>) -> Result<Response, Refusal> {
    Ok(match templates::find(&name) {
        Some(template) => visit.show_editor(template.draft(visit.namespace())?).await,
        None => visit.show_missing("such template"),
    })
}

pub async fn of_resource(visit: Visit, Path(named): Path<Named>) -> Response {
    match visit.fetch(&named).await {
        Ok((kind, mut found)) => {
            found.spec = secrets::hidden(&found.spec);
            visit.show_editor(draft::copy_of(kind, &found)).await
        }
        Err(page) => *page,
    }
}

/// The page fills itself in, from the draft that the browser has kept.
pub async fn blank(visit: Visit) -> Response {
    visit.show(|_| Page::still("New", Section::New, compose::editor::empty()))
}

pub async fn paste_page(visit: Visit) -> Response {
    visit.show(|_| Page::still("Paste a file", Section::New, compose::paste::page()))
}

#[derive(Deserialize)]
pub struct Pasted {
    text: String,
}

pub async fn paste(console: Shared, Form(pasted): Form<Pasted>) -> Html<String> {
    let results = compose::paste::results(&pasted.text, &console.session.namespace);
    Html(results.into_string())
}

/// The draft as the form now has it, and what is to be done to it.
fn read_form(form: &[(String, String)]) -> Result<(Value, Option<Edit>), Invalid> {
    let given = |key: &str| {
        form.iter()
            .find(|(name, _)| name == key)
            .map(|(_, text)| text)
    };
    let mut draft = draft::read(given("draft").map_or("", String::as_str))?;
    fields::apply(&mut draft, form)?;
    let edit = given("edit").map(|text| Edit::read(text)).transpose()?;
    if let Some(edit) = &edit {
        edit.apply(&mut draft)?;
    }
    Ok((draft, edit))
}

/// Answers with the parts of the page that change. While someone types, the form is not one.
pub async fn edit(console: Shared, Form(form): Form<Vec<(String, String)>>) -> Response {
    let (draft, edit) = match read_form(&form) {
        Ok(read) => read,
        Err(mistake) => {
            let side = compose::side::unreadable(&mistake);
            return (StatusCode::UNPROCESSABLE_ENTITY, Html(side.into_string())).into_response();
        }
    };
    let parts = match edit {
        None => html! { (compose::side::of(&draft, None)) },
        Some(edit) => {
            let wants_review =
                matches!(edit, Edit::Review) && draft::mistakes_in(&draft).is_empty();
            let review = match wants_review {
                true => Some(review::of(&console.session, &draft).await),
                false => None,
            };
            let inventory = console.inventory_for(&draft).await;
            compose::editor::whole(&draft, &inventory, review.as_ref())
        }
    };
    Html(parts.into_string()).into_response()
}
