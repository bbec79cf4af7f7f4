//! From a pasted file to drafts: faultd's own, Chaos Mesh's or ChaosBlade's.

use faultd_proto::{Invalid, human, quantity};
use maud::{Markup, html};
use serde_json::Value;

use super::draft;
use crate::plugin::console::views::status::Tone;
use crate::plugin::console::views::{parts, states};
use crate::plugin::console::{faults, secrets};
use crate::plugin::convert::{self, Converted};
use crate::plugin::files;

const MAX_RESOURCES: usize = 100;

pub fn page() -> Markup {
    html! {
        p.crumbs { a href="/new" { "All faults and templates" } }
        h1 { "Paste a file" }
        div.columns.editor {
            form.panel #paste {
                div.field {
                    label for="text" { "A faultd, Chaos Mesh or ChaosBlade file, as YAML or JSON" }
                    textarea #text name="text" rows="22" spellcheck="false" autofocus {}
                }
                button.primary { "Read it" }
            }
            div #pasted role="status" {
                (states::empty("Nothing is pasted yet.", html! { "Each resource in the file appears here. Nothing runs." }))
            }
        }
    }
}

/// Read as the command for that kind of file reads it: `run` for faultd's, `convert` for the others.
pub fn read(text: &str) -> Result<Vec<(String, Converted)>, Invalid> {
    let mut resources = files::without_lists(human::documents(text.as_bytes())?);
    if resources.iter().any(files::is_faultds) {
        resources.retain(|resource| !files::is_faultds(resource));
        let own = files::without_lists(human::manifests(text.as_bytes())?);
        resources.splice(..0, own.into_iter().filter(files::is_faultds));
    }
    if resources.len() > MAX_RESOURCES {
        return Err(faultd_proto::invalid!(
            "it has over {MAX_RESOURCES} resources; use `kubectl faultd convert` for so many"
        ));
    }
    let fallback = quantity::duration(convert::DEFAULT_DURATION)?;
    let translate = |resource: Value| {
        let kind = resource["kind"]
            .as_str()
            .unwrap_or("Something with no kind");
        let title = format!("{kind} {}", files::name_of(&resource));
        if !files::is_faultds(&resource) {
            return (title, convert::convert(resource, fallback));
        }
        let own = Converted {
            resources: vec![resource],
            ..Converted::default()
        };
        (title, own)
    };
    Ok(resources.into_iter().map(translate).collect())
}

pub fn results(text: &str, namespace: &str) -> Markup {
    html! {
        div #pasted role="status" {
            @match read(text) {
                Err(mistake) => (states::note(Tone::Bad, &mistake.0)),
                Ok(all) if all.is_empty() => (states::note(Tone::Doubt, "There is no resource in that.")),
                Ok(all) => @for (title, converted) in all {
                    section.panel {
                        h2 { (title) }
                        @for error in &converted.errors { (states::note(Tone::Bad, error)) }
                        @for warning in &converted.warnings { (states::note(Tone::Doubt, warning)) }
                        @for resource in &converted.resources { (result(resource, namespace)) }
                    }
                },
            }
        }
    }
}

fn result(resource: &Value, namespace: &str) -> Markup {
    let draft = match draft::of_file(resource, namespace) {
        Ok(draft) => draft,
        Err(mistake) => return states::note(Tone::Bad, &mistake.0),
    };
    html! {
        div.heading {
            span { (parts::fault_tags(&faults::named_in(&draft["spec"]))) }
            button.primary type="button" data-open=(draft) { "Edit " (files::name_of(&draft)) }
        }
        pre tabindex="0" { (parts::yaml(&secrets::hidden(&draft))) }
    }
}
