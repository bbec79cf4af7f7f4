//! The button on every page. It offers the widest stop that the user's rights allow.

use maud::{Markup, html};

use super::frame::Frame;
use super::parts::counted;
use super::status::Tone;
use crate::plugin::console::live::{Control, Picture};

pub fn button(frame: &Frame) -> Markup {
    html! {
        button.danger type="button" popovertarget="stop-all" { (Tone::Stopped.icon()) "Stop everything" }
        div.dialog #stop-all popover role="dialog" aria-label="Stop everything" {
            form method="post" action="/stop" {
                h2 { "Stop everything" }
                label { "Why, if you have time to say" input name="reason" maxlength="200" autofocus; }
                div #stop-choices data-live { (choices(frame)) }
                button.plain type="button" popovertarget="stop-all" popovertargetaction="hide" { "Cancel" }
            }
        }
    }
}

fn choices(frame: &Frame) -> Markup {
    // Until the rights are known, every choice is offered, and the API server is left to refuse.
    let rights = frame.picture.rights.value();
    let lacks_cluster = rights.and_then(|rights| rights.cluster_halt.as_ref());
    let lacks_namespace = rights.and_then(|rights| rights.namespace_halt.as_ref());
    let namespace = frame.namespace;
    let is_narrow = frame.picture.experiments.namespace.is_some();
    let choice = |scope: &str, name: &str, effect: &str| {
        html! {
            div.choice id={ "stop-" (scope) } {
                button.danger name="scope" value=(scope) { (name) }
                p.soft { (effect) }
            }
        }
    };
    let lack = |what: &str, right: &str| {
        html! {
            p.soft {
                "To halt " (what) " you need the right to " code { (right) }
                ", which the ClusterRole faultd-stop-button gives."
            }
        }
    };
    let may_halt_all_in_view =
        rights.is_some() && (lacks_cluster.is_none() || (is_narrow && lacks_namespace.is_none()));
    html! {
        @if lacks_cluster.is_none() {
            (choice("cluster", "Halt the cluster",
                "Ends every run and every fault on every node. Nothing starts until someone resumes."))
        }
        @if lacks_namespace.is_none() && (is_narrow || !may_halt_all_in_view) {
            (choice("namespace", &format!("Halt {namespace}"),
                "Ends the runs that are in this namespace or hit its pods, and starts none."))
        }
        @if !may_halt_all_in_view {
            (choice("runs", "Stop every run",
                "Ends the runs that you see. Schedules go on, and so do faults that were injected by hand."))
        }
        @if let Some(right) = lacks_cluster {
            (lack("the cluster", right))
            @if let Some(right) = lacks_namespace { (lack(namespace, right)) }
        }
    }
}

/// Whether the status is about the latest change to the button.
pub fn is_answered(control: &Control) -> bool {
    control.status.observed_generation >= control.metadata.generation
}

/// Whether the nodes' answers in the status are about the halt that stands. A scan moves the
/// generation on too, and that is observed only once the scan is done.
pub fn is_halt_answered(control: &Control) -> bool {
    let status = &control.status;
    let is_scanning = control.spec["verify"].as_str().unwrap_or_default() != status.verified;
    let is_recorded = status.history.last().is_some_and(|last| last.halted);
    is_answered(control) || (is_scanning && is_recorded)
}

pub fn progress(picture: &Picture, control: &Control) -> String {
    if !is_halt_answered(control) {
        return "The operator has not answered yet.".into();
    }
    let status = &control.status;
    let nodes = counted(status.agents, "node");
    let mut text = format!("{} of {nodes} confirmed.", status.confirmations());
    let all = picture.nodes.value().map_or(0, |nodes| nodes.len());
    if all > status.agents {
        text += &format!(
            " No agent runs on {}.",
            counted(all - status.agents, "other node")
        );
    }
    if !status.stopping.is_empty() {
        text += &format!(" Waiting for {}.", counted(status.stopping.len(), "run"));
    }
    text
}
