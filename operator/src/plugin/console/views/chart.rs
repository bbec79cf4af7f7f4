//! Draws with plotters into SVG that follows the page's theme.

use maud::{Markup, PreEscaped, html};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::status::Tone;

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// What the pointer shows over a spot, by its place in the picture.
pub type Tips = Vec<((i32, i32), String)>;

/// The style sheet's colours. plotters knows only numbers, so each gets one that stands for it.
const INKS: [&str; 12] = [
    "good",
    "bad",
    "doubt",
    "fault",
    "busy",
    "quiet",
    "stopped",
    "soft",
    "line",
    "fault-bar",
    "fault-wash",
    "recovery-wash",
];

pub fn ink(name: &str) -> RGBColor {
    let position = (0..).zip(INKS).find(|(_, known)| *known == name);
    RGBColor(1, 2, position.map_or(0, |(position, _)| position))
}

pub fn tone_ink(tone: Tone) -> RGBColor {
    ink(tone.class())
}

pub fn text_style(side: HPos) -> TextStyle<'static> {
    TextStyle {
        font: ("sans-serif", 14).into(),
        color: ink("soft").to_backend_color(),
        pos: Pos::new(side, VPos::Center),
    }
}

/// A check's reading or a run, by its shape as much as by its colour.
pub fn mark(area: &Area, at: (i32, i32), tone: Tone) -> anyhow::Result<()> {
    let colour = tone_ink(tone);
    match tone {
        Tone::Good => area.draw(&Circle::new(at, 3, colour.filled()))?,
        Tone::Bad => area.draw(&Cross::new(at, 4, colour.stroke_width(2)))?,
        _ => area.draw(&TriangleMarker::new(at, 5, colour.filled()))?,
    }
    Ok(())
}

/// `description` says in words what the picture shows.
pub fn draw(
    size: (u32, u32),
    description: &str,
    paint: impl FnOnce(&Area) -> anyhow::Result<Tips>,
) -> Markup {
    let mut svg = String::new();
    let painted = paint(&SVGBackend::with_string(&mut svg, size).into_drawing_area());
    let tips = match painted {
        Ok(tips) => tips,
        Err(error) => return html! { p.soft { "It cannot be drawn: " (error) } },
    };
    for (position, name) in INKS.iter().enumerate() {
        svg = svg.replace(
            &format!("\"#0102{position:02X}\""),
            &format!("\"var(--{name})\""),
        );
    }
    html! {
        svg.chart viewBox={ "0 0 " (size.0) " " (size.1) } role="img"
            aria-label=(description) aria-hidden=(description.is_empty()) {
            // plotters is given numbers and times to write, and never a user's text.
            (PreEscaped(svg))
            @for ((x, y), tip) in tips {
                circle cx=(x) cy=(y) r="8" fill="transparent" { title { (tip) } }
            }
        }
    }
}

/// The key to [`mark`].
pub fn legend(entries: &[(Tone, &str)]) -> Markup {
    html! {
        @for (tone, meaning) in entries {
            li {
                (draw((14, 14), "", |area| {
                    mark(area, (7, 7), *tone)?;
                    Ok(Tips::new())
                }))
                (meaning)
            }
        }
    }
}
