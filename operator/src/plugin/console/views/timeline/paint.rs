//! Each lane is a picture of its own, so that its name can be text beside it. All have one scale.

use jiff::Timestamp;
use maud::Markup;
use plotters::coord::types::{RangedCoordf64, RangedCoordi64};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::lanes::{Content, Lane, Stretch, Timeline, number_in, tone_of};
use crate::api::reading::{Outcome, Point};
use crate::plugin::console::views::chart::{self, Area, Tips, ink, tone_ink};
use crate::plugin::console::views::parts::clock;

const WIDTH: i32 = 940;

/// Room for half of a tick's label at each end, and for the scale of the readings on the right.
const LEFT: i32 = 30;
const RIGHT: i32 = WIDTH - 62;

const AXIS_HEIGHT: i32 = 22;
const BAR_HEIGHT: i32 = 36;
const READINGS_HEIGHT: i32 = 60;
const PADDING: i32 = 10;

/// A kill takes no time, and must still be seen.
const THINNEST: i32 = 3;

const MOST_TICKS: i64 = 9;
const TICK_SECONDS: [i64; 15] = [
    1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 10_800, 21_600,
];

impl Timeline<'_> {
    fn x(&self, time: Timestamp) -> i32 {
        let start = self.extent.start.as_millisecond();
        let end = self.extent.end.as_millisecond().max(start + 1000);
        RangedCoordi64::from(start..end).map(&time.as_millisecond(), (LEFT, RIGHT))
    }

    /// At round times of the clock.
    fn ticks(&self) -> impl Iterator<Item = Timestamp> {
        let start = self.extent.start.as_second() + 1;
        let end = self.extent.end.as_second();
        let least = (end - start) / MOST_TICKS + 1;
        let round = TICK_SECONDS.into_iter().find(|step| *step >= least);
        let step = round.unwrap_or((least / 43_200 + 1) * 43_200);
        let first = (start + step - 1) / step;
        (first..=end / step).filter_map(move |count| Timestamp::from_second(count * step).ok())
    }

    fn block(
        &self,
        stretch: &Stretch,
        top: i32,
        bottom: i32,
        style: ShapeStyle,
    ) -> Rectangle<(i32, i32)> {
        let left = self.x(stretch.start);
        let right = self.x(stretch.end).max(left + THINNEST);
        Rectangle::new([(left, top), (right, bottom)], style)
    }

    fn rule(&self, time: Timestamp, height: i32, style: ShapeStyle) -> PathElement<(i32, i32)> {
        PathElement::new([(self.x(time), 0), (self.x(time), height)], style)
    }
}

fn size(height: i32) -> (u32, u32) {
    (WIDTH.unsigned_abs(), height.unsigned_abs())
}

pub fn axis(timeline: &Timeline) -> Markup {
    let Stretch { start, end } = timeline.extent;
    let description = format!("From {} to {}", clock(start), clock(end));
    chart::draw(size(AXIS_HEIGHT), &description, |area| {
        for tick in timeline.ticks() {
            let at = (timeline.x(tick), AXIS_HEIGHT / 2);
            area.draw_text(&clock(tick), &chart::text_style(HPos::Center), at)?;
        }
        Ok(Tips::new())
    })
}

pub fn lane(timeline: &Timeline, lane: &Lane) -> Markup {
    let (height, recoveries) = match lane.content {
        Content::Bar { .. } => (BAR_HEIGHT, Vec::new()),
        Content::Readings(points) => (READINGS_HEIGHT, timeline.recoveries(points)),
    };
    chart::draw(
        size(height),
        &format!("{}: {}", lane.name, lane.detail),
        |area| {
            for stretch in &recoveries {
                area.draw(&timeline.block(stretch, 0, height, ink("recovery-wash").filled()))?;
            }
            // Every lane shows when a fault was on, so that an effect stands under its cause.
            for stretch in &timeline.faults {
                area.draw(&timeline.block(stretch, 0, height, ink("fault-wash").filled()))?;
            }
            for tick in timeline.ticks() {
                area.draw(&timeline.rule(tick, height, ink("line").into()))?;
            }
            if let Some(now) = timeline.now {
                area.draw(&timeline.rule(now, height, ink("busy").stroke_width(2)))?;
            }
            match &lane.content {
                Content::Readings(points) => readings(area, timeline, points),
                Content::Bar {
                    step,
                    fault,
                    planned,
                } => {
                    let middle = height / 2;
                    let bar = |stretch, half: i32, style| {
                        area.draw(&timeline.block(stretch, middle - half, middle + half, style))
                    };
                    if let Some(step) = step {
                        bar(step, 2, tone_ink(lane.tone).filled())?;
                    }
                    let rest = fault.as_ref().zip(*planned);
                    let rest = rest.map(|(fault, planned)| fault.end..planned.max(fault.end));
                    if let Some(rest) = &rest {
                        bar(rest, 7, ink("fault-bar").into())?;
                    }
                    if let Some(fault) = fault {
                        bar(fault, 7, ink("fault-bar").filled())?;
                    }
                    Ok(Tips::new())
                }
            }
        },
    )
}

/// Numbers are drawn to scale, and any other reading beneath them. A check with no numbers is high
/// while it holds.
fn readings(area: &Area, timeline: &Timeline, points: &[Point]) -> anyhow::Result<Tips> {
    let top = PADDING;
    let bottom = READINGS_HEIGHT - PADDING;
    let numbers: Vec<_> = points
        .iter()
        .filter_map(|point| number_in(&point.reading))
        .collect();
    let least = numbers
        .iter()
        .map(|(number, _)| *number)
        .fold(0.0, f64::min);
    let most = numbers
        .iter()
        .map(|(number, _)| *number)
        .fold(least, f64::max);
    let scale = RangedCoordf64::from(least..if most > least { most } else { least + 1.0 });
    let height_of = |point: &Point| match number_in(&point.reading) {
        Some((number, _)) => scale.map(&number, (bottom, top)),
        None if point.outcome == Outcome::Held => top,
        None => bottom,
    };
    let place = |point: &Point| (timeline.x(point.time), height_of(point));
    let is_on_the_line = |point: &&Point| numbers.is_empty() || number_in(&point.reading).is_some();
    let line: Vec<_> = points.iter().filter(is_on_the_line).map(place).collect();
    area.draw(&PathElement::new(line, ink("soft")))?;
    if let Some((_, unit)) = numbers.first() {
        let style = chart::text_style(HPos::Left);
        for number in [least, most] {
            let at = (RIGHT + PADDING, scale.map(&number, (bottom, top)));
            area.draw_text(&format!("{}{unit}", brief(number)), &style, at)?;
        }
    }
    let mut tips = Tips::new();
    for point in points {
        chart::mark(area, place(point), tone_of(point))?;
        tips.push((
            place(point),
            format!("{}: {}", clock(point.time), point.reading),
        ));
    }
    Ok(tips)
}

fn brief(number: f64) -> String {
    match number.abs() {
        0.0 | 100.0..1e5 => format!("{number:.0}"),
        0.01..100.0 => format!("{}", (number * 100.0).round() / 100.0),
        _ => format!("{number:.1e}"),
    }
}
