//! The pages, as functions from what is known to HTML. maud escapes every value.

mod chart;
pub mod frame;
pub mod graph;
pub mod history;
mod map;
pub mod nodes;
pub mod now;
pub mod paging;
pub mod parts;
pub mod report;
pub mod run;
pub mod schedule;
pub mod schedules;
pub mod states;
pub mod status;
pub mod stop;
mod stop_button;
mod timeline;
mod trend;
mod victims;

use jiff::Timestamp;
use maud::{Markup, Render, html};
use serde_json::Value;

use self::frame::Page;
use self::paging::Filter;
use super::live;
use super::run::Run;
use crate::api::Resource;
use crate::cluster::{Cluster, Kind, SCHEDULE};

/// For what is drawn both in the console and in a saved report.
#[derive(Clone, Copy)]
pub struct View {
    pub now: Timestamp,
    /// A saved file has no buttons, links or pages.
    pub is_saved: bool,
}

impl View {
    pub fn live(now: Timestamp) -> Self {
        Self {
            now,
            is_saved: false,
        }
    }

    pub fn link(self, address: &str, text: impl Render) -> Markup {
        html! {
            @if self.is_saved { (text) } @else { a href=(address) { (text) } }
        }
    }
}

/// The page of a resource that came straight from the API server. It fetches a workflow's steps.
pub async fn page_of(
    cluster: &Cluster,
    kind: Kind,
    found: Resource<Value>,
    filter: &Filter,
    view: View,
) -> anyhow::Result<Page> {
    if kind == SCHEDULE {
        return Ok(schedule::page(&live::typed(kind, found), view));
    }
    let run = Run::new(kind, found);
    let children = run.fetch_children(cluster).await?;
    Ok(run::page(&run, &children, filter, view))
}
