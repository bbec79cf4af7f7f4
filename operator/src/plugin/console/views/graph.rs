//! A workflow as a graph: all that it could run, and the way that it went.

use faultd_proto::time;
use maud::{Markup, html};
use serde_json::Value;

use super::status::{Tone, standing};
use crate::api::workflow::{Reference, Spec, Step, Template, TemplateType};
use crate::plugin::console::faults;

#[derive(Clone, Copy, PartialEq, Debug)]
enum Fate {
    /// Of a draft.
    Planned,
    Waiting,
    /// By its index among the steps.
    Started(usize),
    NotTaken,
    Skipped,
}

struct Graph<'a> {
    spec: &'a Spec,
    steps: &'a [Step],
}

pub fn of_draft(spec: &Value) -> Markup {
    draw(spec, &[], Fate::Planned)
}

pub fn of_run(spec: &Value, steps: &[Step], is_open: bool) -> Markup {
    draw(
        spec,
        steps,
        if is_open {
            Fate::Waiting
        } else {
            Fate::Skipped
        },
    )
}

fn draw(spec: &Value, steps: &[Step], unstarted: Fate) -> Markup {
    let spec = match Spec::parse(spec) {
        Ok(spec) => spec,
        Err(mistake) => return html! { p.soft { "It cannot be drawn: " (mistake) } },
    };
    let graph = Graph { spec: &spec, steps };
    let roots = graph.fates(&spec.roots, None, |_| unstarted);
    html! {
        div.graph tabindex="0" role="group" aria-label="The workflow's steps" {
            @for (position, (reference, fate)) in roots.into_iter().enumerate() {
                @if position == 1 { p.soft { "Finally" } }
                (graph.node(reference, fate))
            }
        }
    }
}

impl Graph<'_> {
    /// Pairs each entry of a plan with the step that ran it. One entry can be there several times.
    fn fates<'a>(
        &self,
        plan: &'a [Reference],
        parent: Option<usize>,
        unstarted: impl Fn(&Reference) -> Fate,
    ) -> Vec<(&'a Reference, Fate)> {
        let is_child =
            |index: &usize| self.steps[*index].parent == parent && !self.steps[*index].lifts;
        let mut started: Vec<_> = (0..self.steps.len()).filter(is_child).collect();
        let mut fate_of = |entry: &Reference| {
            let found = started
                .iter()
                .position(|index| self.steps[*index].reference() == *entry);
            found.map_or_else(|| unstarted(entry), |at| Fate::Started(started.remove(at)))
        };
        plan.iter().map(|entry| (entry, fate_of(entry))).collect()
    }

    fn beneath<'a>(&self, template: &'a Template, fate: Fate) -> Vec<(&'a Reference, Fate)> {
        let mut plan = match fate {
            Fate::Started(index) => {
                let step = &self.steps[index];
                let chosen = template.planned(step);
                self.fates(&template.plan, Some(index), |entry| {
                    if step.chosen.is_some() && !chosen.contains(&entry) {
                        Fate::NotTaken
                    } else if step.phase.is_final() {
                        Fate::Skipped
                    } else {
                        Fate::Waiting
                    }
                })
            }
            _ => template.plan.iter().map(|entry| (entry, fate)).collect(),
        };
        // A Schedule's plan has an entry for every tick that could come.
        if template.template_type == TemplateType::Schedule {
            let started = plan
                .iter()
                .filter(|(_, fate)| matches!(fate, Fate::Started(_)));
            plan.truncate(started.count().max(1));
        }
        plan
    }

    fn node(&self, reference: &Reference, fate: Fate) -> Markup {
        let Ok(template) = self.spec.instance(reference) else {
            return html! {};
        };
        let (tone, word) = match fate {
            Fate::Planned => (Tone::Quiet, String::new()),
            Fate::Waiting => (Tone::Quiet, "Waiting".into()),
            Fate::NotTaken => (Tone::Quiet, "Not taken".into()),
            Fate::Skipped => (Tone::Quiet, "Skipped".into()),
            Fate::Started(index) => {
                standing(self.steps[index].phase, self.steps[index].result.verdict)
            }
        };
        let beneath = self.beneath(template, fate);
        let is_in_turn = matches!(
            template.template_type,
            TemplateType::Serial | TemplateType::Schedule
        );
        let is_left_out = matches!(fate, Fate::NotTaken | Fate::Skipped);
        html! {
            div.step.group[!beneath.is_empty()].left-out[is_left_out] data-tone=(tone.class())
                role="group" aria-label=(reference) {
                div.title {
                    strong { (reference) }
                    span.soft { (purpose(template)) }
                    @if !word.is_empty() { span.word.(tone.class()) { (tone.icon()) (word) } }
                }
                @if !beneath.is_empty() {
                    ol.(if is_in_turn { "in-turn" } else { "side-by-side" }) {
                        @for (position, (entry, fate)) in beneath.iter().enumerate() {
                            li.left-out[*fate == Fate::NotTaken] {
                                @if let Some(branch) = template.conditional_branches.get(position) {
                                    code { @if branch.expression.is_empty() { "always" } @else { (branch.expression) } }
                                }
                                (self.node(entry, *fate))
                            }
                        }
                    }
                }
            }
        }
    }
}

fn purpose(template: &Template) -> String {
    let deadline = template.deadline.map(|span| time::show(span.0));
    match template.template_type {
        TemplateType::Serial => "in turn".into(),
        TemplateType::Parallel => "all at once".into(),
        TemplateType::Pick => "one at random".into(),
        TemplateType::Schedule => "at each tick".into(),
        TemplateType::Suspend => format!("wait {}", deadline.unwrap_or_default()),
        TemplateType::Experiment => {
            let spec = template.experiment.as_ref().unwrap_or(&Value::Null);
            faults::joined(&faults::named_in(spec))
        }
        other => format!("{other:?}").to_lowercase(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_branch_is_taken_passed_over_or_not_decided_yet() {
        let wait = |name| json!({"name": name, "templateType": "Suspend", "deadline": "1s"});
        let ask = json!({
            "name": "ask",
            "templateType": "Task",
            "task": {"container": {"image": "ask"}},
            "conditionalBranches": [{"target": "yes"}, {"target": "no"}],
        });
        let spec = json!({"entry": "ask", "templates": [ask, wait("yes"), wait("no")]});
        let spec = Spec::parse(&spec).unwrap();
        let fates = |steps: Value| {
            let steps: Vec<Step> = serde_json::from_value(steps).unwrap();
            let graph = Graph {
                spec: &spec,
                steps: &steps,
            };
            let task = spec.instance(&spec.roots[0]).unwrap();
            let beneath = graph.beneath(task, Fate::Started(0));
            Vec::from_iter(beneath.into_iter().map(|(_, fate)| fate))
        };
        let running = json!([{"template": "ask", "phase": "Running"}]);
        assert_eq!(fates(running), [Fate::Waiting; 2]);
        let failed = json!([{"template": "ask", "phase": "Failed"}]);
        assert_eq!(fates(failed), [Fate::Skipped; 2]);
        let decided = json!([
            {"template": "ask", "phase": "Running", "chosen": ["no"]},
            {"template": "no", "phase": "Running", "parent": 0},
        ]);
        assert_eq!(fates(decided), [Fate::NotTaken, Fate::Started(1)]);
    }
}
