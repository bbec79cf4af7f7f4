//! A schedule's time to recover, run after run.

use std::fmt;

use maud::{Markup, html};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::chart::{self, Area, Tips, ink};
use super::paging::distinct;
use super::status::Tone;
use crate::api::schedule::Run;

const SIZE: (u32, u32) = (1180, 200);

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Recovery {
    Took(f64),
    /// The check was breached, and was not seen to hold again.
    Never,
    Unknown,
}

impl fmt::Display for Recovery {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Took(seconds) => write!(out, "{seconds:.1}s"),
            Self::Never => write!(out, "breached"),
            Self::Unknown => write!(out, "–"),
        }
    }
}

pub fn check_names(runs: &[Run]) -> Vec<&str> {
    let checks = runs.iter().flat_map(|run| &run.result.checks);
    distinct(checks.map(|check| check.name.as_str()))
}

/// The worst, if several of a workflow's steps have a check of that name.
pub fn recovery(run: &Run, name: &str) -> Recovery {
    let checks = run.result.checks.iter().filter(|check| check.name == name);
    let mut worst = Recovery::Unknown;
    for check in checks {
        let is_breached = check.finding.as_ref().is_some_and(|found| found.breach);
        worst = match (check.recovery_seconds, worst) {
            _ if is_breached => return Recovery::Never,
            _ if check.failures > 0 => return Recovery::Unknown,
            (Some(seconds), Recovery::Took(known)) => Recovery::Took(seconds.max(known)),
            (Some(seconds), _) => Recovery::Took(seconds),
            (None, _) => worst,
        };
    }
    worst
}

pub fn of(all: &[Run]) -> Markup {
    let runs: Vec<_> = all.iter().filter(|run| run.end_time.is_some()).collect();
    let names = check_names(all);
    html! {
        section.panel #trend {
            div.heading {
                h2 { "Time to recover" }
                ul.legend { (chart::legend(&[(Tone::Good, "recovered"), (Tone::Bad, "breached")])) }
            }
            @if names.is_empty() || runs.is_empty() {
                p.soft { "It is drawn once a run with a check has finished." }
            } @else {
                div.trends {
                    @for name in names {
                        @let values: Vec<_> = runs.iter().map(|run| recovery(run, name)).collect();
                        @let words: Vec<_> = values.iter().map(Recovery::to_string).collect();
                        figure {
                            figcaption { (name) }
                            (chart::draw(SIZE, &format!("{name}, oldest run first: {}", words.join(", ")), |area| {
                                paint(area, &runs, &values)
                            }))
                        }
                    }
                }
            }
        }
    }
}

fn paint(area: &Area, runs: &[&Run], values: &[Recovery]) -> anyhow::Result<Tips> {
    let points = (0_i32..)
        .zip(values)
        .filter_map(|(index, value)| match value {
            Recovery::Took(seconds) => Some((index, *seconds)),
            _ => None,
        });
    let top = points
        .clone()
        .map(|(_, seconds)| seconds)
        .fold(1.0, f64::max)
        * 1.2;
    let mut plot = ChartBuilder::on(area)
        .margin(10)
        .x_label_area_size(20)
        .y_label_area_size(44)
        .build_cartesian_2d(-1..i32::try_from(runs.len())?, 0.0..top)?;
    let tick_of = |index: &i32| {
        let run = usize::try_from(*index)
            .ok()
            .and_then(|index| runs.get(index));
        run.map(|run| run.tick.strftime("%b %d, %H:%M").to_string())
            .unwrap_or_default()
    };
    plot.configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .bold_line_style(ink("line"))
        .axis_style(ink("line"))
        .set_all_tick_mark_size(4)
        .label_style(chart::text_style(HPos::Center))
        .x_labels(6)
        .y_labels(5)
        .x_label_formatter(&tick_of)
        .y_label_formatter(&|seconds| format!("{seconds:.1}s"))
        .draw()?;
    plot.draw_series(LineSeries::new(points, ink("busy").stroke_width(2)))?;
    let mut tips = Tips::new();
    for ((index, value), run) in (0..).zip(values).zip(runs) {
        let (height, tone) = match value {
            Recovery::Took(seconds) => (*seconds, Tone::Good),
            Recovery::Never => (top, Tone::Bad),
            Recovery::Unknown => continue,
        };
        let at = plot.backend_coord(&(index, height));
        chart::mark(area, at, tone)?;
        tips.push((at, format!("{}: {value}", run.name)));
    }
    Ok(tips)
}
