//! A run's steps, faults and readings on one time axis.

mod lanes;
mod paint;

use std::sync::Arc;

use maud::{Markup, html};

use self::lanes::{Content, Lane, Timeline};
use super::status::Tone;
use super::{View, chart, parts};
use crate::plugin::console::run::Run;

pub fn of(run: &Run, children: &[Arc<Run>], view: View) -> Markup {
    let timeline = Timeline::of(run, children, view.now);
    let marks = [
        (Tone::Good, "held"),
        (Tone::Bad, "failed"),
        (Tone::Doubt, "not read"),
    ];
    html! {
        section.panel #timeline {
            div.heading {
                h2 { "Timeline" }
                ul.legend {
                    li { span.swatch.fault {} "fault on" }
                    li { span.swatch.recovery {} "recovering" }
                    (chart::legend(&marks))
                }
            }
            @if timeline.lanes.is_empty() {
                p.soft {
                    @match (run.progress().start_time, run.is_open()) {
                        (None, true) => "It has not started yet.",
                        (None, false) => "It never started.",
                        (Some(_), _) => "Its status has no time at which a fault was seen to begin.",
                    }
                }
            } @else {
                div.lanes {
                    div.lane { span.soft { "UTC" } (paint::axis(&timeline)) }
                    @for lane in &timeline.lanes {
                        div.lane { (label(lane)) (paint::lane(&timeline, lane)) }
                    }
                }
                (readings(&timeline))
            }
        }
    }
}

fn label(lane: &Lane) -> Markup {
    html! {
        div.label {
            @for _ in 0..lane.depth { span.indent {} }
            span.(lane.tone.class()) { (lane.tone.icon()) }
            div { strong { (lane.name) } span.soft { (lane.detail) } }
        }
    }
}

/// The same readings as text, for a keyboard, a screen reader or a search.
fn readings(timeline: &Timeline) -> Markup {
    let mut rows = Vec::new();
    for lane in &timeline.lanes {
        if let Content::Readings(points) = lane.content {
            rows.extend(points.iter().map(|point| (&lane.name, point)));
        }
    }
    rows.sort_by_key(|(_, point)| point.time);
    html! {
        @if !rows.is_empty() {
            details #readings {
                summary { (parts::counted(rows.len(), "reading")) }
                table {
                    thead { tr { th { "Time" } th { "Check" } th { "Stage" } th { "Outcome" } th { "Reading" } } }
                    tbody {
                        @for (name, point) in rows {
                            tr {
                                td { (parts::clock(point.time)) }
                                td { (name) }
                                td { (format!("{:?}", point.stage)) }
                                td { (lanes::tone_of(point).badge(&format!("{:?}", point.outcome))) }
                                td { (point.reading) }
                            }
                        }
                    }
                }
            }
        }
    }
}
