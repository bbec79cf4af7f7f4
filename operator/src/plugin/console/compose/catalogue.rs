//! Where a new drill starts: a template, a file, or any fault.

use maud::{Markup, html};

use super::templates;
use crate::plugin::console::faults::{self, Reach};

pub fn page() -> Markup {
    html! {
        div.heading {
            h1 { "New drill" }
            a.button href="/new/paste" { "Paste a file" }
        }
        section {
            h2 { "Start from a template" }
            ul.cards.links {
                @for template in &templates::ALL {
                    li { a.card href={ "/new/template/" (template.name) } {
                        strong { (template.title) }
                        span.soft { (template.summary) }
                    } }
                }
            }
        }
        @for reach in Reach::ALL {
            section {
                h2 { (reach.title()) }
                ul.cards.links.dense {
                    @for fault in faults::ALL.iter().filter(|fault| fault.reach == reach) {
                        li { a.card href={ "/new/fault/" (fault.name) } {
                            strong { (fault.name) }
                            span.soft { (fault.summary) }
                        } }
                    }
                }
            }
        }
    }
}
