//! How a state is shown: always a shape and a word, and a colour only besides.

use maud::{Markup, html};

use crate::api::Phase;
use crate::api::experiment::{Victim, VictimState};
use crate::api::verdict::Verdict;

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Good,
    Bad,
    Doubt,
    /// A fault is on.
    Fault,
    Busy,
    Quiet,
    Stopped,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Doubt => "doubt",
            Self::Fault => "fault",
            Self::Busy => "busy",
            Self::Quiet => "quiet",
            Self::Stopped => "stopped",
        }
    }

    pub fn icon(self) -> Markup {
        let path = match self {
            Self::Good => "M3 8.5l3.2 3.2L13 4.8",
            Self::Bad => "M4 4l8 8M12 4l-8 8",
            Self::Doubt => "M5.3 5.6a2.7 2.7 0 1 1 4.1 2.3C8.5 8.5 8 9 8 10M8 13v.1",
            Self::Fault => "M9 2L4 9h3.6L7 14l5-7H8.4z",
            Self::Busy => "M8 2.5a5.5 5.5 0 1 0 .01 0M8 5.3V8l1.9 1.3",
            Self::Quiet => "M4 8h8",
            Self::Stopped => "M4.2 4.2h7.6v7.6H4.2z",
        };
        drawn(path, matches!(self, Self::Fault | Self::Stopped))
    }

    pub fn badge(self, word: &str) -> Markup {
        html! { span.badge.(self.class()) { (self.icon()) (word) } }
    }

    pub fn of_verdict(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Passed => Self::Good,
            Verdict::Inconclusive => Self::Doubt,
            Verdict::Failed => Self::Bad,
        }
    }

    pub fn of_phase(phase: Phase) -> Self {
        match phase {
            Phase::Pending => Self::Quiet,
            Phase::Running | Phase::Recovering => Self::Busy,
            // That it ran to its end says nothing of what it proved.
            Phase::Completed => Self::Quiet,
            Phase::Failed => Self::Doubt,
            Phase::Aborted | Phase::Halted => Self::Stopped,
        }
    }
}

pub fn icon(path: &str) -> Markup {
    drawn(path, false)
}

fn drawn(path: &str, is_solid: bool) -> Markup {
    html! { svg.icon.solid[is_solid] viewBox="0 0 16 16" aria-hidden="true" { path d=(path) {} } }
}

/// The verdict of a run or a step, and its phase until it has one.
pub fn standing(phase: Phase, verdict: Option<Verdict>) -> (Tone, String) {
    match (verdict, phase) {
        (Some(verdict), _) => (Tone::of_verdict(verdict), format!("{verdict:?}")),
        // From a release that gave no verdicts. The bare word would read as one.
        (None, Phase::Failed) => (Tone::Doubt, "Ended in failure".into()),
        (None, _) => (Tone::of_phase(phase), format!("{phase:?}")),
    }
}

pub fn standing_badge(phase: Phase, verdict: Option<Verdict>) -> Markup {
    let (tone, word) = standing(phase, verdict);
    tone.badge(&word)
}

/// Nobody has seen the fault end on a victim with such an outcome.
pub fn is_unconfirmed(victim: &Victim) -> bool {
    ["UNREACHABLE", "LOST"].contains(&victim.outcome.as_str())
}

pub fn of_victim(victim: &Victim) -> (Tone, &str) {
    let outcome = victim.outcome.as_str();
    match (victim.state, outcome) {
        (VictimState::Chosen, _) if victim.may_have_acted => (Tone::Doubt, "UNANSWERED"),
        (VictimState::Chosen, _) => (Tone::Busy, "CHOSEN"),
        (VictimState::Active, _) => (Tone::Fault, "ACTIVE"),
        (_, "COMPLETED" | "EXPIRED") => (Tone::Good, outcome),
        (_, "RECOVERED" | "HALTED" | "CANCELLED") => (Tone::Stopped, outcome),
        _ => (Tone::Doubt, outcome),
    }
}
