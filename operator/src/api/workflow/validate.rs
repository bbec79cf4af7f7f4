//! Finds a workflow's mistakes before anything runs.

use faultd_proto::{Invalid, invalid};
use serde_json::Value;

use super::{Spec, Template, TemplateType, call, variables};
use crate::api::check::{self, Check};
use crate::api::experiment::Experiment;
use crate::api::{check_label, once, parse, placeholder};

impl Spec {
    pub fn parse(spec: &Value) -> Result<Self, Invalid> {
        let mut spec: Self = parse(spec)?;
        spec.expand()?;
        spec.in_finally()
            .into_iter()
            .try_for_each(Template::validate_in_finally)?;
        spec.validate_variables()?;
        spec.exclusion_group
            .iter()
            .try_for_each(|group| check_label("exclusionGroup", group))?;
        spec.once.as_deref().map_or(Ok(()), once::check_key)?;
        check::validate_all(&spec.checks)?;
        check::check_wait("watch", spec.watch)?;
        Ok(spec)
    }

    fn validate_variables(&self) -> Result<(), Invalid> {
        let possible = variables::possible(self);
        for template in &self.instances {
            let Some(http) = &template.http else {
                continue;
            };
            let json = http.json.as_ref().map(Value::to_string);
            let body = json.or(http.body.clone()).unwrap_or_default();
            let mut used = placeholder::names(&body).filter(|name| name.starts_with("FAULTD_"));
            if let Some(unknown) = used.find(|name| !possible.contains(*name)) {
                return Err(invalid!(
                    "template {}: there is no variable {unknown}",
                    template.name
                ));
            }
        }
        Ok(())
    }
}

impl Template {
    fn validate_in_finally(&self) -> Result<(), Invalid> {
        let name = &self.name;
        let kind = self.template_type;
        if matches!(kind, TemplateType::Experiment | TemplateType::Silence) {
            return Err(invalid!(
                "finally leads to the {kind:?} {name}, and it runs even during a halt; \
                 move that step"
            ));
        }
        if self.deadline.is_some() && !self.plan.is_empty() {
            return Err(invalid!(
                "the deadline of {name} could skip the finally steps beneath it; \
                 give each of those its own"
            ));
        }
        Ok(())
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        use TemplateType as Type;
        check_label("the name", &self.name)?;
        let kind = self.template_type;
        let has_children = matches!(kind, Type::Serial | Type::Parallel | Type::Pick);
        let is_schedule = kind == Type::Schedule;
        let parts = [
            (
                "children",
                !self.children.is_empty(),
                has_children || is_schedule,
                true,
            ),
            ("schedule", self.schedule.is_some(), is_schedule, true),
            ("with", self.with.is_some(), has_children, false),
            ("http", self.http.is_some(), kind == Type::Http, true),
            (
                "silence",
                self.silence.is_some(),
                kind == Type::Silence,
                true,
            ),
            (
                "experiment",
                self.experiment.is_some(),
                kind == Type::Experiment,
                true,
            ),
            ("task", self.task.is_some(), kind == Type::Task, true),
            ("check", self.check.is_some(), kind == Type::Check, true),
            (
                "deadline",
                self.deadline.is_some(),
                true,
                kind == Type::Suspend || self.continuous || is_schedule,
            ),
            (
                "conditionalBranches",
                !self.conditional_branches.is_empty(),
                kind == Type::Task,
                false,
            ),
            (
                "idempotent",
                self.idempotent,
                matches!(kind, Type::Task | Type::Http),
                false,
            ),
            ("continuous", self.continuous, kind == Type::Check, false),
        ];
        for (field, given, allowed, needed) in parts {
            if (given && !allowed) || (!given && allowed && needed) {
                return Err(invalid!(
                    "this {kind:?} step {} {field}",
                    if given { "takes no" } else { "needs" }
                ));
            }
        }
        if self
            .task
            .as_ref()
            .is_some_and(|task| !task.container.contains_key("image"))
        {
            return Err(invalid!("task.container needs an image"));
        }
        if kind == Type::Experiment {
            let spec = Experiment::parse(&self.experiment_spec())?.spec;
            if spec.exclusion_group.is_some() || spec.once.is_some() {
                return Err(invalid!(
                    "put exclusionGroup and once on the workflow, not on a step"
                ));
            }
        }
        if is_schedule && self.children.len() > 1 {
            return Err(invalid!(
                "a Schedule step has one child; put these under a Parallel or a Serial"
            ));
        }
        if self.with.as_ref().is_some_and(Vec::is_empty) {
            return Err(invalid!("with is empty, so nothing would run"));
        }
        self.http.iter().try_for_each(call::Http::validate)?;
        self.silence.iter().try_for_each(call::Silence::validate)?;
        self.check.iter().try_for_each(Check::validate)?;
        if self
            .check
            .as_ref()
            .is_some_and(|check| check.recover_within.is_some())
        {
            return Err(invalid!(
                "a Check step takes no recoverWithin; put the check on the experiment or the workflow"
            ));
        }
        for branch in &self.conditional_branches {
            branch.compile()?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn mistakes_are_found_before_anything_runs() {
        let serial =
            |name, child| json!({"name": name, "templateType": "Serial", "children": [child]});
        let branching = |expression| {
            json!({
                "name": "a",
                "templateType": "Task",
                "task": {"container": {"image": "x"}},
                "conditionalBranches": [{"target": "b", "expression": expression}],
            })
        };
        let cases = [
            (
                json!([serial("a", "b"), serial("b", "a")]),
                "cycle: a -> b -> a",
            ),
            (json!([serial("a", "typo")]), "no template \"typo\""),
            (
                json!([{"name": "a", "templateType": "Suspend"}]),
                "needs deadline",
            ),
            (
                json!([{
                    "name": "a",
                    "templateType": "Http",
                    "http": {"url": "http://hooks", "body": "$(FAULTD_VERDICTS)"},
                }]),
                "no variable FAULTD_VERDICTS",
            ),
            (json!([branching("stdout ==")]), "is not CEL"),
            (json!([branching("stderr == ''")]), "uses stderr"),
            (json!([branching("[1, 2].all(stdout, true)")]), "has a loop"),
            (
                json!([
                    {
                        "name": "a",
                        "templateType": "Suspend",
                        "deadline": "18446744073709551615s 1000ms",
                    },
                ]),
                "too long",
            ),
        ];
        for (templates, words) in cases {
            let error = Spec::parse(&json!({"entry": "a", "templates": templates}))
                .unwrap_err()
                .0;
            assert!(error.contains(words), "{error}");
        }
    }

    #[test]
    fn no_deadline_can_skip_a_finally_step() {
        let wait = json!({"name": "wait", "templateType": "Suspend", "deadline": "1s"});
        let cleanup = json!({
            "name": "cleanup",
            "templateType": "Serial",
            "deadline": "1m",
            "children": ["wait"],
        });
        let spec = json!({"entry": "wait", "finally": ["cleanup"], "templates": [wait, cleanup]});
        assert!(Spec::parse(&spec).unwrap_err().0.contains("could skip"));
    }
}
