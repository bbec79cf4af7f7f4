//! What is around every page: the way to the others, the stop button, and whether it is all live.

use faultd_proto::text::printable_json;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::parts::{clock, counted};
use super::status::{Tone, icon};
use super::stop_button;
use crate::plugin::console::live::{Freshness, Picture};

#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Now,
    New,
    History,
    Schedules,
    Nodes,
    None,
}

const SECTIONS: [(Section, &str, &str); 5] = [
    (Section::Now, "/", "Now"),
    (Section::New, "/new", "New"),
    (Section::History, "/history", "History"),
    (Section::Schedules, "/schedules", "Schedules"),
    (Section::Nodes, "/nodes", "Nodes"),
];

pub struct Page {
    pub title: String,
    section: Section,
    pub body: Markup,
    is_live: bool,
}

pub struct Frame<'a> {
    pub picture: &'a Picture,
    pub context: &'a str,
    pub namespace: &'a str,
    /// Only for a request that has shown it.
    pub token: Option<&'a str>,
}

impl Page {
    /// One that is drawn again each second. It shows what others wrote, so whatever could reverse
    /// the text around it is escaped.
    pub fn live(title: &str, section: Section, body: Markup) -> Self {
        Self {
            is_live: true,
            ..Self::still(title, section, without_controls(body))
        }
    }

    pub fn still(title: &str, section: Section, body: Markup) -> Self {
        Self {
            title: title.to_owned(),
            section,
            body,
            is_live: false,
        }
    }
}

fn without_controls(markup: Markup) -> Markup {
    let spaced = markup.0.replace('\t', "    ").replace("\r\n", "\n");
    PreEscaped(printable_json(&spaced))
}

pub fn brand() -> Markup {
    html! { span.brand { (Tone::Fault.icon()) "faultd" } }
}

pub fn around(frame: &Frame, page: Page) -> String {
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                @if let Some(token) = frame.token { meta name="token" content=(token); }
                title { (page.title) " · faultd" }
                link rel="icon" href="/assets/icon.svg";
                link rel="stylesheet" href="/assets/console.css";
                script src="/assets/theme.js" {}
                script type="module" src="/assets/main.js" {}
            }
            body {
                a.skip href="#main" { "Skip to the page" }
                div.top {
                    (header(frame, page.section))
                    div.banner.bad #offline role="alert" hidden {
                        (Tone::Bad.icon())
                        span {
                            strong { "The console does not answer. " }
                            "This page is not live. To stop everything, run "
                            code { "kubectl faultd halt" } "."
                        }
                    }
                    div #banners data-live role="status" { (without_controls(banners(frame))) }
                    div.banner.bad #refusal role="alert" hidden {
                        (Tone::Bad.icon())
                        span {}
                        button.plain type="button" data-dismiss { "Dismiss" }
                    }
                }
                main #main data-live[page.is_live] tabindex="-1" { (page.body) }
            }
        }
    };
    document.into_string()
}

fn header(frame: &Frame, current: Section) -> Markup {
    html! {
        header {
            (brand())
            nav aria-label="Sections" {
                @for (section, address, name) in SECTIONS {
                    a href=(address) aria-current=[(section == current).then_some("page")] { (name) }
                }
            }
            div #connection data-live { (connection(frame)) }
            button.plain #theme type="button" aria-label="Switch between light and dark" {
                (icon("M8 2.5a5.5 5.5 0 1 0 .01 0M8 2.5v11M8 5h4.4M8 8h5.5M8 11h4.4"))
            }
            (stop_button::button(frame))
        }
    }
}

fn connection(frame: &Frame) -> Markup {
    let scope = frame.picture.experiments.namespace.as_deref();
    let badge = match frame.picture.freshness() {
        Freshness::Loading => Tone::Busy.badge("Loading"),
        Freshness::Live => Tone::Good.badge("Live"),
        Freshness::Stale { .. } => Tone::Bad.badge("Not live"),
    };
    html! {
        span.context {
            strong title=(frame.context) { (frame.context) }
            span { (scope.unwrap_or("all namespaces")) }
        }
        span.if-online { (badge) }
        span.if-offline { (Tone::Bad.badge("Not live")) }
    }
}

fn banners(frame: &Frame) -> Markup {
    let picture = frame.picture;
    let halted: Vec<_> = picture
        .namespace_halts()
        .map(|control| control.metadata.namespace.as_str())
        .collect();
    // It says again what the Control does, to someone who may not read that.
    let barrier = picture.answer.value().map(|answer| &answer.barrier);
    let is_told = picture.control.value().is_some() || halted.contains(&frame.namespace);
    let is_repeat = |text: &str| is_told && text.contains(" halted");
    let is_news = |text: &&String| !text.is_empty() && !is_repeat(text);
    html! {
        @if let Freshness::Stale { since, why } = picture.freshness() {
            div.banner.bad #stale {
                (Tone::Bad.icon())
                span {
                    strong {
                        "Not live"
                        @if let Some(since) = since { " since " (clock(since)) " UTC" }
                        ": "
                    }
                    (why)
                }
            }
        }
        @if let Some(control) = picture.cluster_halt() {
            (halt_banner(html! { strong { "The cluster is halted. " } (stop_button::progress(picture, control)) }))
        }
        @if !halted.is_empty() {
            (halt_banner(html! {
                strong { (counted(halted.len(), "namespace")) " halted: " } (halted.join(", "))
            }))
        }
        @if let Some(barrier) = barrier.filter(is_news) {
            (halt_banner(html! { strong { "No run starts in " (frame.namespace) ": " } (barrier) }))
        }
    }
}

fn halt_banner(text: Markup) -> Markup {
    html! { div.banner.stopped { (Tone::Stopped.icon()) span { (text) } a href="/stop" { "Details" } } }
}
